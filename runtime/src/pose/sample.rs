//! Reads one clip for every lane, each at its own time.

use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Area, Cells};
use crate::Clip;
use crate::asset::{Channel, QuadSet};
use crate::math::lerp;

/// Decides what a cell keeps when a clip offers it a value.
pub(super) trait Keep<L: Lanes>: Copy {
    fn put(self, lanes: L, cell: &mut L::Cell, value: L::Value);
}

/// Every lane takes the value.
#[derive(Clone, Copy)]
pub(super) struct All;

/// The lanes whose bits are set here take the value, since the others play other clips.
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
        *cell = lanes.store(lanes.merge(self.0, value, lanes.load(cell)));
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
    let (still, animated) = (&*clip.0.plan.still.quads, &*clip.0.plan.animated);
    for &quad in &live.list {
        let values = lanes.splat_quad(still[quad as usize]);
        for (cell, value) in out[quad as usize].iter_mut().zip(values) {
            keep.put(lanes, cell, value);
        }
    }
    let Some((below, first)) = below else { return };
    for quad in live.list.iter().map(|&quad| quad as usize).filter(|&quad| quad >= first) {
        if animated[quad] != [true; 4] {
            for i in (0..4).filter(|&i| !animated[quad][i]) {
                keep.put(lanes, &mut out[quad][i], lanes.load(&below[quad][i]));
            }
        }
    }
}

/// Writes the cells that `clip` moves, at `times` in ticks. If `wanted` is given, other quads are left alone.
#[inline(always)]
pub(super) fn decode<L: Lanes>(
    lanes: L,
    clip: &Clip,
    times: &[i64],
    wanted: Option<&[bool]>,
    keep: impl Keep<L>,
    words: &mut Area,
    out: &mut [Cells<L>],
) {
    let (plan, out) = (&clip.0.plan, out.as_flattened_mut());
    let times = &times[..L::COUNT];
    let (mut frames, mut shares) = ([0; MOST_LANES], [0.0; MOST_LANES]);
    for lane in 0..L::COUNT {
        (frames[lane], shares[lane]) = clip.0.timing.locate(times[lane]);
    }
    let share = lanes.each(|lane| shares[lane]);
    let (before, after) = rows(lanes, clip, &frames, words);
    let is_wanted = |cell: usize| wanted.is_none_or(|wanted| wanted[cell / 4]);
    if wanted.is_some() {
        for channel in plan.packed.iter().filter(|channel| is_wanted(channel.cell as usize)) {
            unpack(lanes, std::array::from_ref(channel), (before, after), share, keep, out);
        }
    } else {
        let (pairs, odd) = plan.packed.as_chunks::<2>();
        for channels in pairs {
            unpack(lanes, channels, (before, after), share, keep, out);
        }
        if let Some(channel) = odd.first_chunk::<1>() {
            unpack(lanes, channel, (before, after), share, keep, out);
        }
    }
    for channel in plan.raw.iter().filter(|channel| is_wanted(channel.cell as usize)) {
        let word = channel.word as usize;
        let (from, to) = (lanes.load(&before[word]), lanes.load(&after[word]));
        // Unlike whole levels, floats may not lerp all the way to the last frame.
        let value = lanes.select(lanes.splat(1.0) - share, lerp(from, to, share), to);
        let value = value * lanes.splat(channel.step) + lanes.splat(channel.base);
        keep.put(lanes, &mut out[channel.cell as usize], value);
    }
    for track in plan.stepped.iter().filter(|track| is_wanted(track.cell)) {
        let mut steps: [&[f32]; MOST_LANES] = [&[]; MOST_LANES];
        for lane in 0..L::COUNT {
            steps[lane] = track.at(times[lane]);
        }
        for i in 0..steps[0].len() {
            keep.put(lanes, &mut out[track.cell + i], lanes.each(|lane| steps[lane][i]));
        }
    }
}

/// It takes several channels stage by stage, since each alone is one long chain of waiting.
#[inline(always)]
fn unpack<L: Lanes, const N: usize>(
    lanes: L,
    channels: &[Channel; N],
    (before, after): (&[L::Cell], &[L::Cell]),
    share: L::Value,
    keep: impl Keep<L>,
    out: &mut [L::Cell],
) {
    let (mut from, mut to) = ([share; N], [share; N]);
    for (i, &Channel { word, shift, mask, .. }) in channels.iter().enumerate() {
        from[i] = lanes.field(lanes.load(&before[word as usize]), shift, mask);
        to[i] = lanes.field(lanes.load(&after[word as usize]), shift, mask);
    }
    for (i, &Channel { step, base, .. }) in channels.iter().enumerate() {
        to[i] = lerp(from[i], to[i], share) * lanes.splat(step) + lanes.splat(base);
    }
    for (channel, value) in channels.iter().zip(to) {
        keep.put(lanes, &mut out[channel.cell as usize], value);
    }
}

/// Each lane's row and the one after it, a word to a cell.
#[inline(always)]
fn rows<'a, L: Lanes>(
    lanes: L,
    clip: &'a Clip,
    frames: &[u32; MOST_LANES],
    words: &'a mut Area,
) -> (&'a [L::Cell], &'a [L::Cell]) {
    let (stride, rows) = (clip.0.plan.stride, clip.rows());
    let words = words.quads::<L>(stride.div_ceil(2));
    let mut pairs: [&[[_; 4]]; MOST_LANES] = [&[]; MOST_LANES];
    for lane in 0..L::COUNT {
        let start = frames[lane] as usize * stride;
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
