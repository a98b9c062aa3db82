//! Reads one clip for every lane, each at its own time.

use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Area, Cells};
use crate::Clip;
use crate::asset::{Channel, LiveSet};
use crate::math::lerp;

/// Writes the cells of the `live` quads that `clip` does not move.
#[inline(always)]
pub(super) fn fill<L: Lanes>(lanes: L, clip: &Clip, live: &LiveSet, out: &mut [Cells<L>]) {
    let plan = &clip.0.plan;
    let (moving, still) = (&plan.moving.has[..out.len()], &plan.still.quads[..out.len()]);
    for quad in live.list.iter().map(|&quad| quad as usize).filter(|&quad| !moving[quad]) {
        out[quad] = lanes.store_quad(lanes.splat_quad(still[quad]));
    }
    let out = out.as_flattened_mut();
    for &(cell, value) in &plan.constants {
        out[cell as usize] = lanes.store(lanes.splat(value));
    }
}

/// Writes the cells that `clip` moves, at `times` in ticks. If `wanted` is given, other quads are left alone.
#[inline(always)]
pub(super) fn decode<L: Lanes>(
    lanes: L,
    clip: &Clip,
    times: &[i64],
    wanted: Option<&[bool]>,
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
            unpack(lanes, std::array::from_ref(channel), (before, after), share, out);
        }
    } else {
        let (pairs, odd) = plan.packed.as_chunks::<2>();
        for channels in pairs {
            unpack(lanes, channels, (before, after), share, out);
        }
        if let Some(channel) = odd.first_chunk::<1>() {
            unpack(lanes, channel, (before, after), share, out);
        }
    }
    for channel in plan.raw.iter().filter(|channel| is_wanted(channel.cell as usize)) {
        let word = channel.word as usize;
        let ends = [lanes.load(&before[word]), lanes.load(&after[word])];
        out[channel.cell as usize] = lanes.store(raw(lanes, channel, ends, share));
    }
    for track in plan.stepped.iter().filter(|track| is_wanted(track.cell)) {
        let mut steps: [&[f32]; MOST_LANES] = [&[]; MOST_LANES];
        for lane in 0..L::COUNT {
            steps[lane] = track.at(times[lane]);
        }
        for i in 0..steps[0].len() {
            out[track.cell + i] = lanes.store(lanes.each(|lane| steps[lane][i]));
        }
    }
}

/// The value of a channel of whole floats.
#[inline(always)]
pub(super) fn raw<L: Lanes>(
    lanes: L,
    channel: &Channel,
    [from, to]: [L::Value; 2],
    share: L::Value,
) -> L::Value {
    // Unlike whole levels, floats may not lerp all the way to the last frame.
    let value = lanes.select(lanes.splat(1.0) - share, lerp(from, to, share), to);
    value * lanes.splat(channel.step) + lanes.splat(channel.base)
}

/// It takes several channels stage by stage, since each alone is one long chain of waiting.
#[inline(always)]
fn unpack<L: Lanes, const N: usize>(
    lanes: L,
    channels: &[Channel; N],
    (before, after): (&[L::Cell], &[L::Cell]),
    share: L::Value,
    out: &mut [L::Cell],
) {
    let (mut from, mut to) = ([share; N], [share; N]);
    for (i, &Channel { word, mask, .. }) in channels.iter().enumerate() {
        from[i] = lanes.field(lanes.load(&before[word as usize]), mask);
        to[i] = lanes.field(lanes.load(&after[word as usize]), mask);
    }
    for (i, &Channel { step, base, .. }) in channels.iter().enumerate() {
        to[i] = lerp(from[i], to[i], share) * lanes.splat(step) + lanes.splat(base);
    }
    for (channel, value) in channels.iter().zip(to) {
        out[channel.cell as usize] = lanes.store(value);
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
        pairs[lane] = rows[start..start + 4 * words.len()].as_chunks().0;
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
