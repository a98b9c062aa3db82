//! Reads a clip for one character: a lone one, or one whose neighbours in a batch play other clips.
//!
//! It gives the same bits as `sample`, but its SIMD runs across the channels of a word.

use super::lanes::One;
use super::sample;
use crate::Clip;
use crate::math::lerp;

/// Calls `put` with each cell that `clip` moves and its value at `ticks`, for some more than once.
#[inline(always)]
pub(super) fn decode(clip: &Clip, ticks: i64, mut put: impl FnMut(usize, f32)) {
    let (plan, (frame, share)) = (&clip.0.plan, clip.0.timing.locate(ticks));
    let (before, after) = clip.rows()[frame as usize * plan.stride..].split_at(plan.stride);
    let after = &after[..plan.stride];
    let ends = |word: u32| [before[word as usize].to_native(), after[word as usize].to_native()];
    for fields in &plan.by_word {
        let ([from, to], mut values) = (ends(fields.word), [0.0; 4]);
        for (i, value) in values.iter_mut().enumerate() {
            let level = |word: u32| (word & fields.masks[i]) as i32 as f32;
            *value = lerp(level(from), level(to), share) * fields.steps[i] + fields.bases[i];
        }
        // Hidden, or the compiler sees four scalar stores and does all the arithmetic one by one.
        for (cell, value) in fields.cells.into_iter().zip(std::hint::black_box(values)) {
            put(cell as usize, value);
        }
    }
    for channel in &plan.raw {
        let ends = ends(channel.word).map(f32::from_bits);
        put(channel.cell as usize, sample::raw(One, channel, ends, share));
    }
    for track in &plan.stepped {
        (track.cell..).zip(track.at(ticks)).for_each(|(cell, &value)| put(cell, value));
    }
}
