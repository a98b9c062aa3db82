//! Where a mesh finds what moves it, among the results that `animbake-gpu` leaves for one character.
//!
//! Those are its skinning matrices, its nodes' matrices, and then its morph weights. A rigid mesh is drawn as if
//! skinned to its node alone, so one shader draws both kinds.

use animbake::{Matrix, Pose, Rig, Skin};

/// A character's matrices at rest.
pub fn at_rest(rig: &Rig) -> Vec<Matrix> {
    [Skin::new(rig).matrices(), Pose::new(rig).matrices()].concat()
}

/// Where a skin's matrices start among a character's.
pub fn first_joint(rig: &Rig, skin: usize) -> u32 {
    (0..skin).map(|skin| rig.joints(skin).len() as u32).sum()
}

/// Where a node's matrix is among a character's.
pub fn node_matrix(rig: &Rig, node: usize) -> u32 {
    (rig.joint_count() + node) as u32
}

/// Where a node's morph weights start among a character's.
pub fn first_weight(rig: &Rig, node: usize) -> u32 {
    (0..node).map(|node| rig.morph_targets(node).len() as u32).sum()
}
