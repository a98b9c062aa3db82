//! A rig's hierarchy, and the arithmetic of posing it in 64-bit floats.

use std::collections::BTreeMap;

use super::geometry::{DAffine3, DQuat, DVec3};
use crate::math::Transform;
use crate::names::without_namespace;

/// Its lists hold one item a node, and parents come before their children.
#[derive(Clone)]
pub struct Skeleton {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    pub rest: Vec<Local>,
    /// The rest pose, in model space.
    pub at_rest: Vec<Placed>,
    /// Whether each node is a joint of some skin.
    pub skinned: Vec<bool>,
    /// Each skin's joints, with their inverse bind matrices.
    pub skins: Vec<Vec<(usize, DAffine3)>>,
}

/// A node's transform within its parent.
#[derive(Clone, Copy)]
pub struct Local {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// A node's transform in model space.
#[derive(Clone, Copy)]
pub struct Placed {
    pub matrix: DAffine3,
    /// The matrix's axes or, if it mirrors, their opposites.
    pub rotation: DQuat,
}

impl Skeleton {
    /// From each node's name, parent and rest transform.
    pub fn new(
        nodes: Vec<(String, Option<usize>, Transform)>,
        skins: Vec<Vec<(usize, DAffine3)>>,
    ) -> Self {
        let mut skeleton = Self {
            names: Vec::new(),
            parents: Vec::new(),
            children: vec![Vec::new(); nodes.len()],
            rest: Vec::new(),
            at_rest: Vec::new(),
            skinned: vec![false; nodes.len()],
            skins,
        };
        for (node, (name, parent, rest)) in nodes.into_iter().enumerate() {
            skeleton.names.push(name);
            skeleton.parents.push(parent);
            skeleton.rest.push(rest.into());
            parent.into_iter().for_each(|parent| skeleton.children[parent].push(node));
        }
        skeleton.skins.iter().flatten().for_each(|&(joint, _)| skeleton.skinned[joint] = true);
        skeleton.at_rest = skeleton.place(&skeleton.rest, DQuat::IDENTITY);
        skeleton
    }

    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.names.len()
    }

    /// Its parent first, and a root last.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.parents[node], |&above| self.parents[above])
    }

    pub fn is_below(&self, node: usize, ancestor: usize) -> bool {
        self.ancestors(node).take_while(|&above| above >= ancestor).any(|above| above == ancestor)
    }

    /// The lowest node that is, or is above, each of the two.
    pub fn common_ancestor(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            (a, b) = (self.parents[a.max(b)]?, a.min(b));
        }
        Some(a)
    }

    /// The nodes below `top`, down to and with `bottom`.
    pub fn path(&self, top: usize, bottom: usize) -> Vec<usize> {
        let upward = [bottom].into_iter().chain(self.ancestors(bottom));
        let mut path: Vec<usize> = upward.take_while(|&node| node > top).collect();
        path.reverse();
        path
    }

    /// For each node, whether it or one of its ancestors is picked.
    pub fn subtrees(&self, is_picked: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut within: Vec<bool> = Vec::with_capacity(self.parents.len());
        for (node, parent) in self.parents.iter().enumerate() {
            within.push(parent.is_some_and(|parent| within[parent]) || is_picked(node));
        }
        within
    }

    /// For each node, whether one of its descendants is picked.
    pub fn holders(&self, is_picked: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut holds = vec![false; self.parents.len()];
        for node in self.nodes().rev() {
            if let Some(parent) = self.parents[node] {
                holds[parent] |= holds[node] || is_picked(node);
            }
        }
        holds
    }

    /// Its nodes that `other` has too, each with the other's. A prefix counts only if it must.
    pub fn namesakes(&self, other: &Self) -> Vec<(usize, usize)> {
        let mut partners = vec![None; self.names.len()];
        let mut is_taken = vec![false; other.names.len()];
        let spellings: [fn(&str) -> &str; 2] = [|name| name, without_namespace];
        for spelling in spellings {
            let open = other.nodes().rev().filter(|&node| !is_taken[node]);
            let mut by_name = BTreeMap::from_iter(open.map(|n| (spelling(&other.names[n]), n)));
            for (partner, name) in partners.iter_mut().zip(&self.names) {
                *partner = partner.or_else(|| by_name.remove(spelling(name)));
                partner.iter().for_each(|&node| is_taken[node] = true);
            }
        }
        self.nodes().filter_map(|node| Some((node, partners[node]?))).collect()
    }

    /// Where a node rests in model space.
    pub fn position(&self, node: usize) -> DVec3 {
        self.at_rest[node].position()
    }

    /// How far apart two nodes rest.
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        self.position(a).distance(self.position(b))
    }

    /// The diagonal of the box round the nodes at rest.
    pub fn size(&self) -> f64 {
        let positions = || self.at_rest.iter().map(Placed::position);
        let low = positions().reduce(|a, b| a.zip_with(b, f64::min));
        let high = positions().reduce(|a, b| a.zip_with(b, f64::max));
        low.zip(high).map_or(0.0, |(low, high)| low.distance(high))
    }

    /// A pose in model space, with the whole model turned by `turn`.
    pub fn place(&self, locals: &[Local], turn: DQuat) -> Vec<Placed> {
        let mut placed: Vec<Placed> = Vec::with_capacity(locals.len());
        let origin = Placed::turned(turn);
        for (local, parent) in locals.iter().zip(&self.parents) {
            placed.push(parent.map_or(&origin, |parent| &placed[parent]).child(local));
        }
        placed
    }
}

impl From<Transform> for Local {
    fn from(transform: Transform) -> Self {
        Self {
            translation: transform.translation.into(),
            rotation: transform.rotation.into(),
            scale: transform.scale.into(),
        }
    }
}

impl Local {
    /// The half turn that negative scales amount to, once any mirroring is set aside.
    pub fn flip(&self) -> DQuat {
        match [self.scale.x < 0.0, self.scale.y < 0.0, self.scale.z < 0.0] {
            [x, y, z] if x == y && y == z => DQuat::IDENTITY,
            [_, y, z] if y == z => DQuat::half_turn(DVec3::X),
            [x, _, z] if x == z => DQuat::half_turn(DVec3::Y),
            _ => DQuat::half_turn(DVec3::Z),
        }
    }

    /// Turns it so that, under `parent`, it has `rotation` in model space.
    pub fn turn_to(&mut self, parent: &Placed, rotation: DQuat) {
        self.rotation =
            (parent.rotation.conjugate() * rotation * self.flip().conjugate()).normalize();
    }

    /// Moves it to `position` in model space, unless `parent` is scaled to nothing.
    pub fn move_to(&mut self, parent: &Placed, position: DVec3) {
        let translation = parent.matrix.inverse().transform_point(position);
        if translation.is_finite() {
            self.translation = translation;
        }
    }
}

impl Placed {
    pub fn new(rotation: DQuat, position: DVec3) -> Self {
        Self { matrix: DAffine3::new(position, rotation, DVec3::new(1.0, 1.0, 1.0)), rotation }
    }

    pub fn turned(rotation: DQuat) -> Self {
        Self::new(rotation, DVec3::ZERO)
    }

    pub fn of_matrix(matrix: DAffine3) -> Self {
        Self { matrix, rotation: matrix.matrix3.rotation() }
    }

    pub fn child(&self, local: &Local) -> Self {
        Self {
            matrix: self.matrix * DAffine3::new(local.translation, local.rotation, local.scale),
            rotation: self.rotation * local.rotation * local.flip(),
        }
    }

    pub fn position(&self) -> DVec3 {
        self.matrix.translation
    }

    /// What a length of 1 in its space is in model space.
    pub fn unit(&self) -> f64 {
        self.matrix.matrix3.0[0].length()
    }

    /// Its rotation and position after a turn about `pivot`. Its scale is lost.
    pub fn turned_about(&self, pivot: DVec3, turn: DQuat) -> Self {
        Self::new(turn * self.rotation, pivot + turn * (self.position() - pivot))
    }
}
