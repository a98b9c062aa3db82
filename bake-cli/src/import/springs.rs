//! An avatar's spring bones as a VRM describes them, with the nodes of its scene.

use animbake::write::Collider;

#[derive(Clone, Default)]
pub struct Springs {
    pub chains: Vec<SpringChain>,
    pub colliders: Vec<Collider>,
}

#[derive(Clone)]
pub struct SpringChain {
    /// Those that turn, one at least. Each descends from the one before, and is in no other chain.
    pub joints: Vec<SpringJoint>,
    /// The descendant that ends the last bone. With none, that is 7 cm long.
    pub tail: Option<usize>,
    pub center: Option<usize>,
    pub colliders: Vec<u32>,
}

/// Its numbers are in VRM's terms.
#[derive(Clone, Copy)]
pub struct SpringJoint {
    pub node: usize,
    pub stiffness: f32,
    pub drag_force: f32,
    /// Its direction times its power.
    pub gravity: [f32; 3],
    pub hit_radius: f32,
}
