//! From one local pose to model-space matrices, and from those to skinning matrices.

use super::blend::parts;
use crate::asset::{Block, Hierarchy, Rig};
use crate::math::{Matrix, Quad, affine, quat, vec3};
use crate::pose::{Locals, Pose, Skin};
use crate::simd::{Cells, Kernel, Lanes, Simd, prefetch};

/// The kernel for a pose's matrices. They have the bits of `Transform::to_matrix` and of `Matrix`'s product.
pub(super) struct ToModelSpace<'a> {
    pub rig: &'a Rig,
    pub hierarchy: &'a Hierarchy,
    pub locals: &'a Locals,
    pub matrices: &'a mut [Matrix],
}

impl Kernel for ToModelSpace<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, hierarchy, locals, matrices } = self;
        let (count, rest) = (rig.layout().node_blocks(), rig.rest_pose());
        // What is at rest is read from the rig, which is in the cache.
        let read = |block: usize| {
            let from =
                if locals.changed.contains(block) { &locals.blocks[..] } else { &rest.blocks };
            &from[block]
        };
        let scaled = locals.changed | rest.scaled;
        for block in hierarchy.blocks.within(0..count) {
            let (rotations, translations) = (read(block), read(count + block));
            let out = matrices[block * Block::QUADS..][..Block::QUADS].chunks_exact_mut(L::COUNT);
            for (part, out) in out.enumerate() {
                let turn = quat::to_rows(lanes.load_nodes(&parts::<L>(rotations)[part]));
                let at = vec3::xyz(lanes.load_nodes(&parts::<L>(translations)[part]));
                let rows = match scaled.contains(2 * count + block) {
                    true => {
                        let scale = lanes.load_nodes(&parts::<L>(read(2 * count + block))[part]);
                        affine::from_rows(turn, vec3::xyz(scale), at)
                    }
                    false => affine::unscaled(turn, at),
                };
                let rows: [Cells<L>; 3] = [
                    lanes.store_nodes(rows[0]),
                    lanes.store_nodes(rows[1]),
                    lanes.store_nodes(rows[2]),
                ];
                let rows: &[Quad] = bytemuck::cast_slice(&rows);
                for (node, matrix) in out.iter_mut().enumerate() {
                    matrix.rows = [rows[node], rows[L::COUNT + node], rows[2 * L::COUNT + node]];
                }
            }
        }
        for &(node, parent) in &hierarchy.children {
            let node = node as usize;
            let (above, own) = (matrices[parent as usize], matrices[node]);
            lanes.product(&above, &own, &mut matrices[node]);
        }
    }
}

/// The kernel for a skin.
pub(super) struct ToSkin<'a> {
    pub hierarchy: &'a Hierarchy,
    pub matrices: &'a [Matrix],
    pub out: &'a mut [Matrix],
}

impl Kernel for ToSkin<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        for (out, (node, inverse_bind)) in self.out.iter_mut().zip(&self.hierarchy.joints) {
            lanes.product(&self.matrices[*node as usize], inverse_bind, out);
        }
    }
}

impl Pose {
    /// Each node's transform in model space, which is that of the glTF's scene.
    #[inline]
    pub fn matrices(&self) -> &[Matrix] {
        if self.is_empty() {
            return &self.rig.rest_pose().models;
        }
        let make = |matrices: &mut [Matrix]| {
            let Self { rig, locals, .. } = self;
            Simd::default().run(ToModelSpace {
                rig,
                hierarchy: self.hierarchy(),
                locals,
                matrices,
            });
        };
        &self.matrices.get_or_make(make)[..self.rig.node_count()]
    }

    /// A node's model-space matrix, even if its detail drops it. `None` if there is no such node.
    #[inline(always)]
    pub fn model_matrix(&self, node: usize) -> Option<Matrix> {
        let matrix = *self.matrices().get(node)?;
        Some(if self.detail.is_some() {
            self.dropped_matrix(node).unwrap_or(matrix)
        } else {
            matrix
        })
    }

    /// It is kept out of line, so that a loop over a whole pose's matrices stays tight.
    #[inline(never)]
    fn dropped_matrix(&self, node: usize) -> Option<Matrix> {
        self.detail.as_ref()?.anchor(node).map(|(kept, rest)| self.matrices()[kept] * rest)
    }

    /// Makes the matrices of an edited pose now, and on this thread. Otherwise their first reader does.
    pub fn update_matrices(&mut self) {
        self.matrices();
    }

    /// Writes the skinning matrices that a [`Skin`] would hold straight into `out`, such as a mapped
    /// GPU buffer. [`Rig::joint_count`](crate::Rig::joint_count) are written, or as many as fit.
    pub fn write_skin(&self, out: &mut [Matrix]) {
        Simd::default().run(ToSkin { hierarchy: self.hierarchy(), matrices: self.matrices(), out });
    }
}

impl Skin {
    /// Follows `pose`, as the animator has it do each step. A pose of another rig does nothing.
    pub fn update(&mut self, pose: &Pose) {
        if *self.own_rig() == pose.rig {
            pose.write_skin(self.matrices_mut());
        }
    }
}

/// Hints that a part is about to be read. For `bevy_animbake` alone, and outside the compatibility promise.
#[doc(hidden)]
impl Pose {
    #[inline]
    pub fn prefetch_local(&self, node: usize) {
        for quad in self.rig.layout().of_node(node) {
            prefetch(self.locals.quads().as_ptr().wrapping_add(quad));
        }
    }

    #[inline]
    pub fn prefetch_matrices(&self) {
        self.matrices().iter().for_each(|matrix| prefetch(matrix));
    }
}
