//! Reads one moment of a clip, straight from its packed rows.

use rkyv::rend::u32_le;

use super::blocks::{Block, BlockSet};
use super::clip::{Clip, ClipData};
use super::plan::{LooseChannel, PackedPair};
use super::timing::Moment;
use crate::blob::layout::WINDOW;
use crate::math::{Quad, lerp};
use crate::simd::{Kernel, Lanes, Simd, prefetch_lines};

/// The kernel that writes `blocks` of `out`. It may write other quads that the clip moves.
pub(crate) struct Decode<'a> {
    pub clip: &'a ClipData,
    pub at: &'a Moment,
    pub blocks: BlockSet,
    pub out: &'a mut [Block],
}

impl Kernel for Decode<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { clip, at, blocks, out } = self;
        let plan = clip.plan();
        let rows = &clip.rows()[at.frame as usize * plan.stride..];
        // With one length for both, one bounds check serves them.
        let after = &rows[plan.stride..];
        let before = &rows[..after.len()];
        let still = &plan.still[..out.len()];
        for block in blocks.within(0..out.len()) {
            out[block] = still[block];
        }

        let out = Block::quads_mut(out);
        let share = lanes.splat(at.share);
        for pair in &plan.packed {
            if pair.blocks & blocks != BlockSet::NONE {
                let [first, second] = unpack(lanes, pair, [before, after], share);
                out[pair.quads[0] as usize] = first;
                out[pair.quads[1] as usize] = second;
            }
        }

        let out = out.as_flattened_mut();
        for channel @ &LooseChannel { cell, word, .. } in &plan.loose {
            out[cell] = channel.between([before[word], after[word]], at.share);
        }
        for track in &plan.stepped {
            let values = track.at(at.ticks);
            out[track.cell..][..values.len()].copy_from_slice(values);
        }
    }
}

#[inline(always)]
fn unpack<L: Lanes>(
    lanes: L,
    pair: &PackedPair,
    rows: [&[u32_le]; 2],
    share: L::Value,
) -> [Quad; 2] {
    let [before, after] = rows.map(|row| {
        let words = &row[pair.window as usize..pair.window as usize + WINDOW];
        std::array::from_fn(|index| words[index].to_native())
    });
    let masks: &[L::Cell] = bytemuck::cast_slice(&pair.masks);
    let steps: &[L::Cell] = bytemuck::cast_slice(&pair.steps);
    let bases: &[L::Cell] = bytemuck::cast_slice(&pair.bases);
    let mut quads = [[0.0; 4]; 2];
    for (i, cell) in bytemuck::cast_slice_mut::<_, L::Cell>(&mut quads).iter_mut().enumerate() {
        let places = &pair.words[i * L::COUNT..][..L::COUNT];
        let mask = lanes.load(&masks[i]);
        let before = lanes.field(lanes.pick(&before, places), mask);
        let after = lanes.field(lanes.pick(&after, places), mask);
        *cell =
            lanes.store(lerp(before, after, share) * lanes.load(&steps[i]) + lanes.load(&bases[i]));
    }
    quads
}

/// The local pose of one baked `frame`, with the tracks that step as they are at `ticks`.
pub(super) fn baked_frame(clip: &Clip, frame: usize, ticks: i64) -> Box<[Block]> {
    // The last frame has no row after it, so it is the end of the pair before.
    let first = frame.min(clip.frame_count().saturating_sub(2));
    let at = &Moment { ticks, frame: first as u32, share: f32::from(frame > first) };
    let mut out = clip.plan().still.clone();
    Simd::default().run(Decode { clip: clip.data(), at, blocks: BlockSet::ALL, out: &mut out });
    out
}

/// Starts to fetch what decoding this moment will read.
#[inline(always)]
pub(crate) fn prefetch_clip(clip: &ClipData, at: Moment) {
    let plan = clip.plan();
    let row = clip.rows().as_ptr().wrapping_add(at.frame as usize * plan.stride);
    prefetch_lines(row, 5);
    // The processor sees that these are read in order, and fetches the rest.
    prefetch_lines(plan.packed.as_ptr(), 3);
    prefetch_lines(plan.still.as_ptr(), 3);
}
