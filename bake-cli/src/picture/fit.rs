//! Finds a source's nodes in a rig that was baked from it, though some be renamed or stripped.

use std::collections::BTreeSet;

use animbake::{Pose, Rig};
use glam::{Affine3A, Quat};

use crate::import::Node;
use crate::import::model::from_rows;

/// Where one of the source's nodes is: at an offset from a node of the rig, or from the origin.
#[derive(Clone, Copy, Default)]
pub struct Anchor {
    pub node: Option<usize>,
    pub offset: Affine3A,
    /// Whether `node` is the source's node itself, and not the nearest that was kept above it.
    pub is_own: bool,
}

impl Anchor {
    pub fn matrix(&self, pose: &Pose) -> Affine3A {
        self.node.map_or(self.offset, |node| from_rows(&pose.matrices()[node].rows) * self.offset)
    }

    /// The same place, for vertices that `inner` takes to it.
    pub fn holding(self, inner: Affine3A) -> Self {
        Self { offset: self.offset * inner, ..self }
    }
}

/// One for each of `nodes`, or `None` if most of the rig is not of this source.
pub fn anchors(nodes: &[Node], rig: &Rig) -> Option<Vec<Anchor>> {
    let mut anchors: Vec<Anchor> = Vec::with_capacity(nodes.len());
    let names: BTreeSet<&str> = nodes.iter().map(|node| &*node.name).collect();
    for node in nodes {
        let above = node.parent.map_or_else(Anchor::default, |parent| anchors[parent]);
        let is_renamed = |&own: &usize| {
            let rests_alike = above.node.is_none() || rig.rest(own) == node.rest;
            !names.contains(rig.name(own)) && rig.parent(own) == above.node && rests_alike
        };
        let own = rig.node(&node.name).ok().or(rig.node_of_source(node.source).filter(is_renamed));
        let rest = Affine3A::from_scale_rotation_translation(
            node.rest.scale.into(),
            Quat::from_array(node.rest.rotation),
            node.rest.translation.into(),
        );
        anchors.push(match own {
            Some(_) => Anchor { node: own, offset: Affine3A::IDENTITY, is_own: true },
            None => Anchor { is_own: false, ..above.holding(rest) },
        });
    }
    let found = anchors.iter().filter(|anchor| anchor.is_own).count();
    (2 * found > rig.node_count()).then_some(anchors)
}
