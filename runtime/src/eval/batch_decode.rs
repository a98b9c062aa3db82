//! Reads one clip with a character or a prop in each lane, each at its own time.
//!
//! It gives the bits of `asset/decode.rs`. `batch_sample.rs` says what it gains.

use crate::asset::{ClipData, Moment, PackedPair};
use crate::math::lerp;
use crate::simd::{Cells, Lanes, MOST_LANES, Values};

/// Each lane's row and the one after it, a word to a cell. `room` has a cell for each word of both.
#[inline(always)]
pub(super) fn transpose_rows<'a, L: Lanes>(
    lanes: L,
    clip: &ClipData,
    frames: &[u32],
    room: &'a mut [Cells<L>],
) -> [&'a [L::Cell]; 2] {
    let (stride, rows) = (clip.plan().stride, clip.rows());
    let room = &mut room[..stride.div_ceil(2)];
    let mut pairs: [&[[_; 4]]; MOST_LANES] = [&[]; MOST_LANES];
    for lane in 0..L::COUNT {
        let start = frames[lane] as usize * stride;
        pairs[lane] = rows[start..start + 4 * room.len()].as_chunks().0;
    }
    for (index, cells) in room.iter_mut().enumerate() {
        *cells = lanes.store_quad(lanes.gather(
            #[inline(always)]
            |lane| pairs[lane][index].map(|word| f32::from_bits(word.to_native())),
        ));
    }
    [&room.as_flattened()[..stride], &room.as_flattened()[stride..][..stride]]
}

/// The quad in one `half` of `pair`.
#[inline(always)]
pub(super) fn unpack<L: Lanes>(
    lanes: L,
    pair: &PackedPair,
    half: usize,
    [before, after]: [&[L::Cell]; 2],
    share: L::Value,
) -> Values<L> {
    // Read as numbers, they go straight from memory to every lane.
    let masks: &[f32; 8] = bytemuck::cast_ref(&pair.masks);
    let mut values = [share; 4];
    for (value, cell) in values.iter_mut().zip(4 * (half % 2)..) {
        let word = pair.word(cell);
        let mask = lanes.splat(masks[cell]);
        let before = lanes.field(lanes.load(&before[word]), mask);
        let after = lanes.field(lanes.load(&after[word]), mask);
        *value = lerp(before, after, share) * pair.steps[cell] + pair.bases[cell];
    }
    values
}

/// Gives `put` each loose or stepped cell of one lane, with its value.
#[inline(never)]
pub(super) fn decode_the_rest(clip: &ClipData, at: Moment, put: &mut dyn FnMut(usize, f32)) {
    let plan = clip.plan();
    let rows = &clip.rows()[at.frame as usize * plan.stride..];
    for loose in &plan.loose {
        put(
            loose.cell,
            loose.between([rows[loose.word], rows[plan.stride + loose.word]], at.share),
        );
    }
    for track in &plan.stepped {
        (track.cell..).zip(track.at(at.ticks)).for_each(|(cell, &value)| put(cell, value));
    }
}
