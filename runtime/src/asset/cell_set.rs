//! Sets of a local pose's single numbers.

use super::blocks::{Block, BlockSet};

/// A bit for each cell, and so a word for each block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CellSet(Box<[u32]>);

impl CellSet {
    /// `quads` is a whole number of blocks.
    pub fn new(quads: &[[bool; 4]]) -> Self {
        let word = |cells: &[bool]| cells.iter().rfold(0, |word, &has| word << 1 | u32::from(has));
        Self(quads.as_flattened().chunks(Block::CELLS).map(word).collect())
    }

    #[inline(always)]
    pub fn of_block(&self, block: usize) -> u32 {
        self.0[block]
    }

    #[inline(always)]
    pub fn contains(&self, cell: usize) -> bool {
        self.0[cell / Block::CELLS] >> (cell % Block::CELLS) & 1 != 0
    }

    /// Whether it has the first cell of `quad`, which for a node's part stands for them all.
    #[inline(always)]
    pub fn contains_quad(&self, quad: usize) -> bool {
        self.contains(4 * quad)
    }

    /// The blocks with a cell that it lacks.
    pub fn gaps(&self) -> BlockSet {
        let blocks = (0..self.0.len()).filter(|&block| self.0[block] != u32::MAX);
        blocks.fold(BlockSet::NONE, |set, block| set | BlockSet::of_block(block))
    }
}
