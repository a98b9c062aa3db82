//! What the characters of a batch have in common: a chain's bones and its colliders.

use std::sync::Arc;

use crate::math::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Chain {
    /// From a root down to the last node that turns.
    pub path: Vec<u32>,
    pub bones: Vec<Bone>,
    /// The end of the last bone, in the space of its node.
    pub tip: Vec3,
    pub colliders: Vec<Collider>,
    /// The path to a node whose own movement does not swing the chain.
    pub centre: Option<Vec<u32>>,
    /// Whether a bone is drawn as a VRM's is: the way that it points from its swinging parent. Otherwise
    /// it is drawn to where the clips point it from the character.
    pub bends_with_parents: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bone {
    /// Where its node is in the path. Nodes between two bones go along.
    pub at: usize,
    /// They multiply those of the chain.
    pub stiffness: f32,
    pub drag: f32,
    /// It adds to that of the chain.
    pub gravity: Vec3,
    pub radius: f32,
}

/// A capsule in the space of the last node of `path`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Collider {
    pub path: Arc<[u32]>,
    pub ends: [Vec3; 2],
    pub radius: f32,
}
