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
    /// What has been written since its program ran. The recorder keeps those values.
    pub edited: Edited,
}

/// Some quads of a pose. As with a [`BlockSet`], it may hold more than was put in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edited {
    pub blocks: BlockSet,
    /// Quads that are 64 apart share a bit.
    quads: u64,
}

impl Edited {
    pub const NONE: Self = Self { blocks: BlockSet::NONE, quads: 0 };
    pub const ALL: Self = Self { blocks: BlockSet::ALL, quads: u64::MAX };

    #[inline(always)]
    pub fn add(&mut self, quad: usize) {
        self.blocks |= BlockSet::of_quads([quad]);
        self.quads |= 1 << (quad % 64);
    }

    /// Those of a pose of `count` quads, in order.
    pub fn quads(self, count: usize) -> impl Iterator<Item = usize> {
        let holds = move |quad: &usize| self.quads >> (quad % 64) & 1 == 1;
        let blocks = self.blocks.within(0..count / Block::QUADS);
        blocks.flat_map(|block| Block::QUADS * block..Block::QUADS * (block + 1)).filter(holds)
    }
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
        let mut edited = Edited::NONE;
        written.into_iter().for_each(|quad| edited.add(quad));
        self.note_written(edited);
        Block::quads_mut(&mut self.blocks)
    }

    #[inline(always)]
    pub fn note_written(&mut self, written: Edited) {
        self.changed |= written.blocks;
        self.edited.blocks |= written.blocks;
        self.edited.quads |= written.quads;
    }

    /// Grows to be as large as `other`.
    pub fn match_size(&mut self, other: &Self) {
        self.blocks.reserve_exact(other.blocks.capacity().saturating_sub(self.blocks.len()));
    }
}
