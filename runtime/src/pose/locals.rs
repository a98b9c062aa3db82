//! A local pose, which knows where it differs from the rest pose.

use crate::asset::{Block, BlockSet, Rig};
use crate::math::Quad;

/// Most translations and scales never leave their rest values. Knowing that, a step neither writes
/// nor reads them, so they take no room in the caches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Locals {
    pub blocks: Vec<Block>,
    /// Every other block is at rest. Whoever writes one adds it here.
    pub changed: BlockSet,
}

impl Locals {
    /// Makes it the rest pose of `rig`, whichever rig it was of.
    pub fn reset(&mut self, rig: &Rig) {
        self.blocks.clear();
        self.blocks.extend_from_slice(&rig.rest_pose().blocks);
        self.changed = BlockSet::NONE;
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.blocks.clone_from(&other.blocks);
        self.changed = other.changed;
    }

    /// Puts every block at rest but those that are about to be `overwritten`.
    #[inline(always)]
    pub fn rest_all_but(&mut self, rig: &Rig, overwritten: BlockSet) {
        for block in (self.changed & !overwritten).within(0..self.blocks.len()) {
            self.blocks[block] = rig.rest_pose().blocks[block];
        }
        self.changed = overwritten;
    }

    #[inline(always)]
    pub fn quads(&self) -> &[Quad] {
        Block::quads(&self.blocks)
    }

    /// All the quads, of which only the `written` ones may be changed.
    #[inline(always)]
    pub fn quads_mut(&mut self, written: impl IntoIterator<Item = usize>) -> &mut [Quad] {
        self.changed |= BlockSet::of_quads(written);
        Block::quads_mut(&mut self.blocks)
    }

    /// Grows to be as large as `other`.
    pub fn match_size(&mut self, other: &Self) {
        self.blocks.reserve_exact(other.blocks.capacity().saturating_sub(self.blocks.len()));
    }
}
