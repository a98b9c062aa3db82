//! How a local pose lies in memory: every value in quads, and the quads in blocks.

use std::ops::Range;

use super::blocks::Block;
use crate::blob::layout::{NODE_CHANNELS, ROTATION, SCALE};
use crate::math::{Quad, Transform, quat};

/// A rig's quads are its rotations, translations and scales, then its floats four to a quad. Each
/// of those four runs is padded to whole blocks.
///
/// A cell is one number of a quad: cell `4 * quad + component`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub nodes: usize,
    pub floats: usize,
}

impl Layout {
    /// How many blocks hold rotations. As many hold translations, and scales.
    #[inline(always)]
    pub fn node_blocks(self) -> usize {
        self.nodes.div_ceil(Block::QUADS)
    }

    #[inline(always)]
    pub fn blocks(self) -> usize {
        3 * self.node_blocks() + self.floats.div_ceil(4 * Block::QUADS)
    }

    #[inline(always)]
    pub fn quads(self) -> usize {
        Block::QUADS * self.blocks()
    }

    /// The blocks of the rotations, and all the others.
    #[inline(always)]
    pub fn rotations_and_others(self) -> [Range<usize>; 2] {
        [0..self.node_blocks(), self.node_blocks()..self.blocks()]
    }

    /// The quads of a node's rotation, translation and scale.
    #[inline(always)]
    pub fn of_node(self, node: usize) -> [usize; 3] {
        let run = Block::QUADS * self.node_blocks();
        [node, run + node, 2 * run + node]
    }

    #[inline(always)]
    pub fn is_rotation(self, quad: usize) -> bool {
        quad < self.nodes
    }

    #[inline(always)]
    pub fn is_scale(self, quad: usize) -> bool {
        (2 * self.node_blocks()..3 * self.node_blocks()).contains(&(quad / Block::QUADS))
    }

    pub fn float_cell(self, float: usize) -> usize {
        12 * Block::QUADS * self.node_blocks() + float
    }

    /// The cell of a channel as the blob numbers them.
    pub fn cell(self, channel: usize) -> usize {
        if let Some(float) = channel.checked_sub(NODE_CHANNELS * self.nodes) {
            return self.float_cell(float);
        }
        let [rotation, translation, scale] = self.of_node(channel / NODE_CHANNELS);
        match channel % NODE_CHANNELS {
            at @ ..ROTATION => 4 * translation + at,
            at @ ..SCALE => 4 * rotation + at - ROTATION,
            at => 4 * scale + at - SCALE,
        }
    }

    /// A node's transform, with its rotation as stored: not always of unit length.
    #[inline(always)]
    pub fn stored(self, quads: &[Quad], node: usize) -> Transform {
        let [rotation, translation, scale] = self.of_node(node);
        let ([x, y, z, _], [sx, sy, sz, _]) = (quads[translation], quads[scale]);
        Transform { translation: [x, y, z], rotation: quads[rotation], scale: [sx, sy, sz] }
    }

    #[inline]
    pub fn transform(self, quads: &[Quad], node: usize) -> Transform {
        let stored = self.stored(quads, node);
        Transform { rotation: quat::normalize(stored.rotation), ..stored }
    }

    #[inline]
    pub fn set_transform(self, quads: &mut [Quad], node: usize, transform: Transform) {
        let [rotation, translation, scale] = self.of_node(node);
        let ([x, y, z], [sx, sy, sz]) = (transform.translation, transform.scale);
        quads[rotation] = quat::normalize(transform.rotation);
        (quads[translation], quads[scale]) = ([x, y, z, 0.0], [sx, sy, sz, 0.0]);
    }

    /// The pose that changes nothing when added to another.
    pub fn no_change(self) -> Vec<Quad> {
        let mut quads = vec![[0.0; 4]; self.quads()];
        for node in 0..Block::QUADS * self.node_blocks() {
            self.set_transform(&mut quads, node, Transform::IDENTITY);
        }
        quads
    }
}
