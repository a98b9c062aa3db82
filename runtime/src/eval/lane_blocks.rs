//! A batch's local poses, with a character in each lane.

use super::scratch::sized;
use crate::asset::{Block, Layout, QuadSet};
use crate::simd::{Cells, Lanes};

/// Where sampling leaves them for the matrices. It grows to fit.
#[derive(Default)]
pub(crate) struct LaneMemory(pub(super) Vec<Block>);

/// Clips leave most quads still, and those are the same in every lane. Only the others are held.
pub(super) struct LaneBlocks<'a, L: Lanes> {
    pub quads: &'a mut [Cells<L>],
    /// For each block, the quads that are held.
    pub held: &'a mut [QuadSet],
}

impl LaneMemory {
    /// The poses as they were left, and room for so many `more` quads in lanes.
    #[inline(always)]
    pub(super) fn split<L: Lanes>(
        &mut self,
        layout: Layout,
        more: usize,
    ) -> (LaneBlocks<'_, L>, &mut [Cells<L>]) {
        // A warm crowd may come to play alike at any time, so there is always room to sample it.
        let more = more.max(5 * layout.quads());
        let for_sets = layout.quads().div_ceil(size_of::<Block>());
        let (held, quads) =
            sized(&mut self.0, for_sets + layout.quads() + more).split_at_mut(for_sets);
        let (quads, more) = bytemuck::cast_slice_mut(quads).split_at_mut(layout.quads());
        (LaneBlocks { quads, held: &mut bytemuck::cast_slice_mut(held)[..layout.blocks()] }, more)
    }
}
