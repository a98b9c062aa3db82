//! Skinning matrices.

use super::Pose;
use super::lanes::Lanes;
use super::simd::Kernel;
use crate::asset::{Hierarchy, Quad};
use crate::{Matrix, Rig};

/// A character's skinning matrices: each joint's model-space matrix times its inverse bind matrix.
///
/// They are in the order of the glTF's `skin.joints`, one skin after another.
#[derive(Clone, Debug)]
pub struct Skin {
    pub(super) rig: Rig,
    matrices: Box<[Matrix]>,
}

impl Skin {
    /// The skinning matrices of `rig` at rest.
    pub fn new(rig: &Rig) -> Self {
        let at_rest = |&(node, bind): &(u32, Matrix)| rig.0.rest.models[node as usize] * bind;
        Self { rig: rig.clone(), matrices: rig.0.hierarchy.joints.iter().map(at_rest).collect() }
    }

    /// Follows `pose`, as the animator has it do each step. A pose of another rig does nothing.
    pub fn update(&mut self, pose: &Pose) {
        if self.rig == pose.rig {
            pose.write_skin(&mut self.matrices);
        }
    }

    /// The matrices of every skin.
    pub fn matrices(&self) -> &[Matrix] {
        &self.matrices
    }

    /// The matrices of one skin. It panics unless `skin` is under [`Rig::skin_count`].
    pub fn matrices_of(&self, skin: usize) -> &[Matrix] {
        let start = (0..skin).map(|earlier| self.rig.joints(earlier).len()).sum();
        &self.matrices[start..][..self.rig.joints(skin).len()]
    }

    /// The matrices of every skin, ready to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.matrices)
    }

    #[inline(always)]
    pub(super) fn quads_mut(&mut self) -> &mut [Quad] {
        bytemuck::cast_slice_mut::<Matrix, [Quad; 3]>(&mut self.matrices).as_flattened_mut()
    }
}

/// The kernel for the skin of one character.
pub(super) struct Skinning<'a> {
    pub hierarchy: &'a Hierarchy,
    pub matrices: &'a [Matrix],
    pub out: &'a mut [Matrix],
}

impl Kernel for Skinning<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        for (out, (node, inverse_bind)) in self.out.iter_mut().zip(&self.hierarchy.joints) {
            *out = lanes.product(&self.matrices[*node as usize], inverse_bind);
        }
    }
}
