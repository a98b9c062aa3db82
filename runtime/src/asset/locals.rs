//! How a local pose lies in memory: every value in groups of four, which SIMD moves whole.

use super::Hierarchy;
use crate::blob::layout::{NODE_CHANNELS, ROTATION, SCALE};
use crate::math::quat;
use crate::{Matrix, Transform};

pub(crate) type Quad = [f32; 4];

/// A rig's quads are its rotations, translations and scales, then its floats four to a quad.
///
/// A cell is one number of a quad: cell `4 * quad + component`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub nodes: usize,
    pub floats: usize,
}

impl Shape {
    #[inline(always)]
    pub fn quads(self) -> usize {
        3 * self.nodes + self.floats.div_ceil(4)
    }

    /// The quads of a node's rotation, translation and scale.
    #[inline(always)]
    pub fn of_node(self, node: usize) -> [usize; 3] {
        [node, self.nodes + node, 2 * self.nodes + node]
    }

    #[inline(always)]
    pub fn is_rotation(self, quad: usize) -> bool {
        quad < self.nodes
    }

    #[inline(always)]
    pub fn is_scale(self, quad: usize) -> bool {
        (2 * self.nodes..3 * self.nodes).contains(&quad)
    }

    pub fn float_cell(self, float: usize) -> usize {
        12 * self.nodes + float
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

    pub fn transform(self, quads: &[Quad], node: usize) -> Transform {
        let stored = self.stored(quads, node);
        Transform { rotation: quat::normalize(stored.rotation), ..stored }
    }

    pub fn set_transform(self, quads: &mut [Quad], node: usize, transform: Transform) {
        let [rotation, translation, scale] = self.of_node(node);
        let ([x, y, z], [sx, sy, sz]) = (transform.translation, transform.scale);
        quads[rotation] = quat::normalize(transform.rotation);
        (quads[translation], quads[scale]) = ([x, y, z, 0.0], [sx, sy, sz, 0.0]);
    }

    /// The pose that changes nothing when added to another.
    pub fn no_change(self) -> Vec<Quad> {
        let mut quads = vec![[0.0; 4]; self.quads()];
        (0..self.nodes).for_each(|node| self.set_transform(&mut quads, node, Transform::IDENTITY));
        quads
    }
}

/// A pose that stands still, with its matrices worked out once.
pub(crate) struct Locals {
    pub quads: Box<[Quad]>,
    pub matrices: Box<[Matrix]>,
    /// The same in model space.
    pub models: Box<[Matrix]>,
    /// Whether each node's scale is other than 1.
    pub scaled: Box<[bool]>,
}

impl Locals {
    pub fn new(shape: Shape, hierarchy: &Hierarchy, mut quads: Vec<Quad>) -> Self {
        // With no -0 here, blending a value with itself keeps its bits, so a batch may skip that.
        quads.as_flattened_mut().iter_mut().for_each(|value| *value += 0.0);
        let matrices: Box<[Matrix]> =
            (0..shape.nodes).map(|n| shape.stored(&quads, n).to_matrix()).collect();
        let mut models = matrices.clone();
        for &(node, parent) in &hierarchy.levels {
            if let Some(&parent) = models.get(parent as usize) {
                models[node as usize] = parent * matrices[node as usize];
            }
        }
        let scaled = (0..shape.nodes).map(|n| shape.stored(&quads, n).scale != [1.0; 3]).collect();
        Self { quads: quads.into(), matrices, models, scaled }
    }
}
