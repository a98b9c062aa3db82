//! Reads one clip for every lane, each at its own time.

use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Area, Cells};
use crate::Clip;
use crate::asset::{Cursor, QuadSet};
use crate::math::lerp;

/// Decides what a cell keeps when a clip offers it a value.
pub(super) trait Keep<L: Lanes>: Copy {
    fn put(self, lanes: L, cell: &mut L::Cell, value: L::Value);
}

/// Every lane takes the value.
#[derive(Clone, Copy)]
pub(super) struct All;

/// The lanes that are above zero here take the value, since the others play other clips.
#[derive(Clone, Copy)]
pub(super) struct Only<V>(pub V);

impl<L: Lanes> Keep<L> for All {
    #[inline(always)]
    fn put(self, lanes: L, cell: &mut L::Cell, value: L::Value) {
        *cell = lanes.store(value);
    }
}

impl<L: Lanes> Keep<L> for Only<L::Value> {
    #[inline(always)]
    fn put(self, lanes: L, cell: &mut L::Cell, value: L::Value) {
        *cell = lanes.store(lanes.select(self.0, value, lanes.load(cell)));
    }
}

/// Writes the `live` quads as they are where `clip` does not move.
///
/// What it does not animate at all comes from `below`, from that quad on.
#[inline(always)]
pub(super) fn fill<L: Lanes>(
    lanes: L,
    clip: &Clip,
    live: &QuadSet,
    below: Option<(&[Cells<L>], usize)>,
    keep: impl Keep<L>,
    out: &mut [Cells<L>],
) {
    let plan = &clip.0.plan;
    for &quad in &live.list {
        let quad = quad as usize;
        let mut values = lanes.splat_quad(plan.still.quads[quad]);
        if let Some((below, first)) = below
            && quad >= first
        {
            for i in 0..4 {
                if !plan.animated[quad][i] {
                    values[i] = lanes.load(&below[quad][i]);
                }
            }
        }
        for (cell, value) in out[quad].iter_mut().zip(values) {
            keep.put(lanes, cell, value);
        }
    }
}

/// Writes the cells that `clip` moves. If `wanted` is given, other quads may be skipped.
#[inline(always)]
pub(super) fn decode<L: Lanes>(
    lanes: L,
    clip: &Clip,
    cursors: &[Cursor; MOST_LANES],
    wanted: Option<&[bool]>,
    keep: impl Keep<L>,
    words: &mut Area,
    out: &mut [Cells<L>],
) {
    let (plan, out) = (&clip.0.plan, out.as_flattened_mut());
    let (before, after) = rows(lanes, clip, cursors, words);
    let share = lanes.each(|lane| cursors[lane].share);
    for channel in &plan.packed {
        let (cell, word) = (channel.cell as usize, channel.word as usize);
        if wanted.is_some_and(|wanted| !wanted[cell / 4]) {
            continue;
        }
        let from = lanes.field(lanes.load(&before[word]), channel.shift, channel.mask);
        let to = lanes.field(lanes.load(&after[word]), channel.shift, channel.mask);
        let value = lerp(from, to, share) * lanes.splat(channel.step) + lanes.splat(channel.base);
        keep.put(lanes, &mut out[cell], value);
    }
    for channel in &plan.raw {
        let word = channel.word as usize;
        let (from, to) = (lanes.load(&before[word]), lanes.load(&after[word]));
        // Unlike whole levels, floats may not lerp all the way to the last frame.
        let value = lanes.select(lanes.splat(1.0) - share, lerp(from, to, share), to);
        let value = value * lanes.splat(channel.step) + lanes.splat(channel.base);
        keep.put(lanes, &mut out[channel.cell as usize], value);
    }
    for track in &plan.stepped {
        let mut steps: [&[f32]; MOST_LANES] = [&[]; MOST_LANES];
        for lane in 0..L::COUNT {
            steps[lane] = track.at(cursors[lane].ticks);
        }
        for i in 0..steps[0].len() {
            keep.put(lanes, &mut out[track.cell + i], lanes.each(|lane| steps[lane][i]));
        }
    }
}

/// The rows before and after each lane's cursor, a word to a cell.
#[inline(always)]
fn rows<'a, L: Lanes>(
    lanes: L,
    clip: &'a Clip,
    cursors: &[Cursor; MOST_LANES],
    words: &'a mut Area,
) -> (&'a [L::Cell], &'a [L::Cell]) {
    let (stride, rows) = (clip.0.plan.stride, clip.rows());
    let words = words.quads::<L>(stride.div_ceil(2));
    let mut pairs: [&[[_; 4]]; MOST_LANES] = [&[]; MOST_LANES];
    for lane in 0..L::COUNT {
        let start = cursors[lane].frame as usize * stride;
        pairs[lane] = &rows[start..].as_chunks().0[..words.len()];
    }
    for (index, cells) in words.iter_mut().enumerate() {
        *cells = lanes.store_quad(lanes.gather(
            #[inline(always)]
            |lane| pairs[lane][index].map(|word| f32::from_bits(word.to_native())),
        ));
    }
    let (before, after) = words.as_flattened().split_at(stride);
    (before, &after[..stride])
}
