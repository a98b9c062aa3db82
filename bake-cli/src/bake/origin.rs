//! Moves and turns a whole clip: to the origin, to another height, or to another heading.

use std::sync::Arc;

use animbake::Time;
use glam::{DAffine3, DQuat, DVec3};

use super::curves::Sampler;
use super::pose::{self, Pose};
use super::rig::{Rig, SourceRig};
use crate::import::{Clip, Curve, Part, Space, Target};

/// A clip as it starts, and the node of the source that carries it.
pub struct Start<'a> {
    source: &'a SourceRig,
    clip: &'a Clip,
    pose: Pose,
    body: usize,
}

impl<'a> Start<'a> {
    pub fn new(rig: &'a Rig, clip: &'a Clip, start: Time, body: usize) -> Self {
        Self { source: &rig.source, clip, pose: Sampler::new(rig, clip).at(start).clone(), body }
    }

    fn model(&self, pose: &Pose, node: usize) -> DAffine3 {
        pose::model_affine(pose, &self.source.parents, Some(node))
    }

    /// The point of the ground under the body.
    pub fn place(&self) -> DVec3 {
        self.model(&self.pose, self.body).translation.with_y(0.0)
    }

    /// How far the body is from where it belongs.
    pub fn astray(&self) -> f64 {
        self.place().distance(self.home())
    }

    /// The point of the ground that the body belongs over.
    fn home(&self) -> DVec3 {
        let Self { source, body, .. } = *self;
        let at_rest = self.model(&source.rest, body).translation;
        let reach = source
            .below(body)
            .map(|node| self.model(&source.rest, node).translation.distance(at_rest));
        // A capture's rest pose may itself be anywhere in the studio.
        let home = at_rest.with_y(0.0);
        if home.length() < reach.fold(0.0, f64::max) { home } else { DVec3::ZERO }
    }

    /// In model space, the level move that takes the body home, and the turn that undoes its `heading`.
    pub fn way_home(&self, heading: f64) -> DAffine3 {
        let yaw = about_y(-heading);
        DAffine3::from_rotation_translation(yaw, self.home() - yaw * self.place())
    }

    /// The clip, with the body moved by `change` in model space.
    pub fn moved(&self, change: DAffine3) -> Clip {
        let Self { source, clip, body, .. } = *self;
        // Only a node whose parent stands still can take a change that stays the same.
        let lineage = std::iter::successors(Some(body), |&node| source.parents[node]);
        let top = lineage.filter(|&node| curves_of(clip, node).any(|curve| curve.moves)).last();
        let top = top.unwrap_or(body);
        let parent = source.parents[top];
        let above = pose::model_affine(&self.pose, &source.parents, parent);
        // Feet and IK controls that hang beside the body go with it.
        let siblings = (0..source.parents.len()).filter(|&node| source.parents[node] == parent);
        let nodes = siblings.filter(|&node| node == top || curves_of(clip, node).next().is_some());
        with_nodes_moved(source, clip, nodes, above.inverse() * change * above)
    }
}

/// `clip`, with every node moved by `change` in model space.
pub fn all_moved(source: &SourceRig, clip: &Clip, change: DAffine3) -> Clip {
    let roots = (0..source.parents.len()).filter(|&node| source.parents[node].is_none());
    with_nodes_moved(source, clip, roots, change)
}

/// Lifts by `height`, and turns by `degrees` about the upright through `pivot`.
pub fn lift_and_turn(height: f32, degrees: f64, pivot: DVec3) -> DAffine3 {
    let turn = about_y(degrees.to_radians());
    DAffine3::from_rotation_translation(turn, pivot - turn * pivot + DVec3::Y * f64::from(height))
}

fn about_y(angle: f64) -> DQuat {
    let (sin, cos) = libm::sincos(angle / 2.0);
    DQuat::from_xyzw(0.0, sin, 0.0, cos)
}

/// `change` is in the space of the nodes' parent.
fn with_nodes_moved(
    source: &SourceRig,
    clip: &Clip,
    nodes: impl Iterator<Item = usize>,
    change: DAffine3,
) -> Clip {
    let change = Space::new(change);
    let mut moved = clip.clone();
    for node in nodes {
        for part in [Part::Translation, Part::Rotation] {
            let target = Target::Node { node, part };
            let place = moved.curves.iter().position(|curve| curve.target == target);
            if place.is_none() {
                let rest = source.rest[source.track(target)][..part.components()].to_vec();
                moved.curves.push(Curve::linear(target, Arc::new(vec![clip.first_key]), rest));
            }
            let place = place.unwrap_or(moved.curves.len() - 1);
            change.convert_curve(&Space::SAME, &mut moved.curves[place]);
        }
    }
    moved
}

fn curves_of(clip: &Clip, node: usize) -> impl Iterator<Item = &Curve> {
    let drives = move |target| matches!(target, Target::Node { node: own, .. } if own == node);
    clip.curves.iter().filter(move |curve| drives(curve.target))
}
