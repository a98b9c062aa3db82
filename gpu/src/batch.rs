//! Where the results are.

use animbake::Rig;
use animbake::gpu::Group;
use animbake::host::Entity;

/// Characters of one rig whose results lie side by side in one buffer, to draw as instances.
///
/// The buffer is an `array<mat3x4f>`, laid out as [`animbake::Matrix`] is. Each character has
/// [`stride`](Self::stride) of those: its skinning matrices, its nodes' matrices, and then its morph weights,
/// twelve to a matrix. All are in model space.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub(crate) group: &'a Group,
    pub(crate) entities: &'a [Entity],
    pub(crate) buffer: &'a wgpu::Buffer,
}

/// Where one character's results are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// Its batch's place in [`Crowd::batches`](crate::Crowd::batches).
    pub batch: usize,
    /// Its first matrix in that batch's buffer.
    pub offset: u32,
}

impl<'a> Batch<'a> {
    /// The rig of its characters.
    pub fn rig(&self) -> &'a Rig {
        self.group.rig()
    }

    /// Its characters, of which there is one at least. The matrices of the `n`th start at `n * stride`.
    pub fn entities(&self) -> &'a [Entity] {
        self.entities
    }

    /// It is replaced as the batch grows, so compare it before you use a bind group again.
    pub fn buffer(&self) -> &'a wgpu::Buffer {
        self.buffer
    }

    /// The room that each character takes, in matrices.
    pub fn stride(&self) -> u32 {
        self.group.shape().stride as u32
    }

    /// Where among a character's matrices those of its nodes start, if the [`Output`](crate::Output) has them.
    pub fn first_node(&self) -> u32 {
        self.group.shape().joints as u32
    }

    /// The matrix at which its morph weights start. They go node by node.
    pub fn first_weights(&self) -> u32 {
        self.first_node() + self.group.shape().nodes as u32
    }
}

impl std::fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Batch({} of {:?})", self.entities.len(), self.rig())
    }
}
