//! A node's local transform where it does not move, ready for a matrix.

use super::layout::Layout;
use crate::math::{Quad, Vec3, quat};

#[repr(C, align(64))]
pub(crate) struct StillNode {
    /// The rows of its rotation.
    pub turn: [Vec3; 3],
    pub translation: Vec3,
    pub scale: Vec3,
    /// Whether that is other than 1.
    pub is_scaled: bool,
}

impl StillNode {
    /// One for each node of a local pose.
    pub fn list(layout: Layout, quads: &[Quad]) -> Box<[Self]> {
        let nodes = (0..layout.nodes).map(|node| layout.stored(quads, node));
        nodes
            .map(|own| Self {
                turn: quat::to_rows(own.rotation),
                translation: own.translation,
                scale: own.scale,
                is_scaled: own.scale != [1.0; 3],
            })
            .collect()
    }
}
