//! The local poses of a batch, as a modifier sees them.

use std::cell::Cell;

use crate::asset::{Block, BlockSet, Rig};
use crate::math::affine::{self, Affine};
use crate::math::{Quad, Real, quat, vec3};
use crate::pose::{Detail, Edited};
use crate::simd::{Lanes, MOST_LANES, Values};

/// One character's local pose in each lane. Rotations may be of any length.
///
/// The poses stay where they are, and only the few quads that a modifier asks for go through the lanes.
pub(super) struct LanePose<'a, L: Lanes> {
    pub lanes: L,
    pub rig: &'a Rig,
    pub detail: Option<&'a Detail>,
    /// They are cells so that a spare lane can repeat the first, and need no branch.
    pub quads: [&'a [Cell<Quad>]; MOST_LANES],
    /// The blocks that may not be at rest in some lane, and what has been written.
    pub changed: BlockSet,
    pub written: Edited,
}

impl<L: Lanes> LanePose<'_, L> {
    /// Whether the characters' detail keeps the node that `quad` belongs to.
    #[inline(always)]
    pub fn keeps(&self, quad: usize) -> bool {
        self.detail.is_none_or(|detail| detail.kept_cells().contains_quad(quad))
    }

    #[inline(always)]
    pub fn quad(&self, quad: usize) -> Values<L> {
        if !self.changed.contains(quad / Block::QUADS) {
            return self.lanes.splat_quad(self.rig.rest_pose().quads()[quad]);
        }
        self.lanes.gather(
            #[inline(always)]
            |lane| self.quads[lane][quad].get(),
        )
    }

    /// A quad that the detail drops stays as it is.
    #[inline(always)]
    pub fn set_quad(&mut self, quad: usize, values: Values<L>) {
        if self.keeps(quad) {
            self.written.add(quad);
            self.changed |= self.written.blocks;
            self.lanes.scatter(
                values,
                #[inline(always)]
                |lane, values| self.quads[lane][quad].set(values),
            );
        }
    }

    #[inline(always)]
    pub fn rotation(&self, node: usize) -> Values<L> {
        self.quad(node)
    }

    #[inline(always)]
    pub fn translation(&self, node: usize) -> [L::Value; 3] {
        vec3::xyz(self.quad(self.rig.layout().of_node(node)[1]))
    }

    #[inline(always)]
    pub fn scale(&self, node: usize) -> [L::Value; 3] {
        vec3::xyz(self.quad(self.rig.layout().of_node(node)[2]))
    }

    /// Takes `rotation` at unit length in each lane where it has a length, and so never takes a NaN.
    #[inline(always)]
    pub fn set_rotation(&mut self, node: usize, rotation: Values<L>) {
        let mut unit = quat::unit(rotation);
        let is_sound = quat::dot(unit, unit) - 0.5;
        if !is_sound.all_positive() {
            unit = quat::select(is_sound, unit, self.rotation(node));
        }
        self.set_quad(node, unit);
    }

    /// Takes `translation` in each lane where it is finite.
    #[inline(always)]
    pub fn set_translation(&mut self, node: usize, translation: [L::Value; 3]) {
        self.set_if_finite(self.rig.layout().of_node(node)[1], translation);
    }

    /// Takes `scale` in each lane where it is finite.
    #[inline(always)]
    pub fn set_scale(&mut self, node: usize, scale: [L::Value; 3]) {
        self.set_if_finite(self.rig.layout().of_node(node)[2], scale);
    }

    /// The same for the quad of either.
    #[inline(always)]
    pub fn set_if_finite(&mut self, quad: usize, [x, y, z]: [L::Value; 3]) {
        // Infinity times zero is NaN.
        let is_finite = (x * 0.0 + y * 0.0) + (z * 0.0 + 1.0);
        self.set_quad(quad, quat::select(is_finite, vec3::padded([x, y, z]), self.quad(quad)));
    }

    #[inline(always)]
    pub fn local_matrix(&self, node: usize) -> Affine<L::Value> {
        let (turn, at) = (quat::to_rows(self.rotation(node)), self.translation(node));
        match self.may_be_scaled(node) {
            true => affine::from_rows(turn, self.scale(node), at),
            false => affine::unscaled(turn, at),
        }
    }

    #[inline(always)]
    fn may_be_scaled(&self, node: usize) -> bool {
        let scale = self.rig.layout().of_node(node)[2];
        (self.changed | self.rig.rest_pose().scaled).contains(scale / Block::QUADS)
    }

    /// Takes `points` from the space above `nodes` to that of the last. For two, that is half the work of
    /// inverting the matrix that [`descend`](Self::descend) gives.
    #[inline(always)]
    pub fn points_in<const N: usize>(
        &self,
        nodes: &[u32],
        mut points: [[L::Value; 3]; N],
    ) -> [[L::Value; 3]; N] {
        for node in nodes.iter().map(|&node| node as usize) {
            points = self.points_in_unscaled(node, points);
            if self.may_be_scaled(node) {
                let scale = self.scale(node);
                for point in &mut points {
                    *point = vec3::div(*point, scale);
                }
            }
        }
        points
    }

    /// Takes `points` from the space of a node's parent to the node's own, but for its scale.
    #[inline(always)]
    pub fn points_in_unscaled<const N: usize>(
        &self,
        node: usize,
        mut points: [[L::Value; 3]; N],
    ) -> [[L::Value; 3]; N] {
        let (turn, at) = (quat::to_rows(self.rotation(node)), self.translation(node));
        for point in &mut points {
            *point = affine::inverse_rotate(turn, vec3::sub(*point, at));
        }
        points
    }

    /// `above`, times the local matrix of each of `nodes` in turn.
    #[inline(always)]
    pub fn descend(&self, mut above: Affine<L::Value>, nodes: &[u32]) -> Affine<L::Value> {
        for &node in nodes {
            above = affine::mul(&above, &self.local_matrix(node as usize));
        }
        above
    }

    /// The same for rotations alone. The result may be of any length.
    #[inline(always)]
    pub fn descend_rotations(&self, mut above: Values<L>, nodes: &[u32]) -> Values<L> {
        for &node in nodes {
            above = quat::mul(above, self.rotation(node as usize));
        }
        above
    }
}
