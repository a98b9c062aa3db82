//! Runs a batch's ops, to a local pose in each lane.

use super::blend::{self, Weight};
use super::lanes::{Lanes, MOST_LANES};
use super::scratch::{Area, Cells, Spare};
use super::{Mode, Op, sample, single, union::Live};
use crate::asset::LiveSet;
use crate::math::lerp;
use crate::{Clip, Rig};

/// Characters of one rig whose ops have the same roles.
pub(super) struct Batch<'a> {
    pub rig: &'a Rig,
    /// Spare lanes repeat a used one.
    pub ops: &'a [&'a [Op<'a>]; MOST_LANES],
    pub live: Live<'a>,
    /// Whether the clips move quads that are not live.
    pub reduced: bool,
    /// Whether every lane is known to play the same clips.
    pub uniform: bool,
    /// Whether the memory that it samples into was last used for the same recipe.
    pub filled: bool,
}

impl Batch<'_> {
    /// Whether what op `index` does not move is still in its place from the last time.
    ///
    /// That holds for the last of one or two ops, whose place nothing else samples or blends into.
    #[inline(always)]
    fn is_filled(&self, index: usize) -> bool {
        let ops = self.ops[0];
        self.filled && index < 2 && index + 1 == ops.len() && ops[0].role.mode == Mode::Whole
    }
}

/// Writes the live quads of `result`.
#[inline(always)]
pub(super) fn evaluate<L: Lanes>(
    lanes: L,
    batch: &Batch,
    spare: &mut Spare,
    result: &mut [Cells<L>],
) {
    let (shape, live) = (batch.rig.0.shape, batch.live.quads);
    let Spare { layer, clip, words, parents } = spare;
    if batch.ops[0].first().is_none_or(|op| op.role.mode != Mode::Whole) {
        for &quad in &live.list {
            let rest = lanes.splat_quad(batch.rig.0.rest.quads[quad as usize]);
            result[quad as usize] = lanes.store_quad(rest);
        }
    }
    let mut first = 0;
    for (index, &Op { role, .. }) in batch.ops[0].iter().enumerate() {
        let (mixed, below) = match role.mode {
            Mode::Whole => (&mut *result, None),
            Mode::Local => (layer.quads::<L>(shape.quads()), Some((&*result, 0))),
            // A model-space rotation is the clip's own, whatever turns its ancestors below.
            Mode::Model => (layer.quads::<L>(shape.quads()), Some((&*result, shape.nodes))),
            Mode::Additive => (layer.quads::<L>(shape.quads()), None),
        };
        let sampled = if index == first { &mut *mixed } else { clip.quads::<L>(shape.quads()) };
        sample_op(lanes, batch, index, below, words, sampled);
        if index > first {
            let share =
                Weight { lanes: lanes.each(|lane| batch.ops[lane][index].share), mask: None };
            blend::mix(lanes, shape, &live.list, share, clip.quads::<L>(shape.quads()), mixed);
        }
        if role.ends_layer && role.mode != Mode::Whole {
            let layer = layer.quads::<L>(shape.quads());
            apply_layer(lanes, batch, first..index + 1, layer, parents, result);
        }
        first = if role.ends_layer { index + 1 } else { first };
    }
}

/// Samples op `index` of every lane.
///
/// What a clip does not animate at all comes from `below`, from that quad on.
#[inline(always)]
fn sample_op<L: Lanes>(
    lanes: L,
    batch: &Batch,
    index: usize,
    below: Option<(&[Cells<L>], usize)>,
    words: &mut Area,
    out: &mut [Cells<L>],
) {
    let (live, clip) = (batch.live.quads, batch.ops[0][index].clip);
    let wanted = batch.reduced.then_some(&*live.has);
    let same = |ops: &&[Op]| ops[index].clip == clip;
    if L::COUNT == 1 || !batch.uniform && !batch.ops[..L::COUNT].iter().all(same) {
        return sample_lane_by_lane(lanes, batch, index, below, out);
    }
    let mut times = [0; MOST_LANES];
    for (ticks, ops) in times.iter_mut().zip(batch.ops).take(L::COUNT) {
        *ticks = ops[index].ticks;
    }
    if !batch.is_filled(index) {
        sample::fill(lanes, clip, live, out);
    }
    sample::decode(lanes, clip, &times, wanted, words, out);
    if let Some((below, first)) = below {
        unanimated(clip, live, first, |quad, i| out[quad][i] = below[quad][i]);
    }
}

#[inline(always)]
fn sample_lane_by_lane<L: Lanes>(
    lanes: L,
    batch: &Batch,
    index: usize,
    below: Option<(&[Cells<L>], usize)>,
    out: &mut [Cells<L>],
) {
    let (live, mut stills) = (batch.live.quads, [&[][..]; MOST_LANES]);
    if !batch.is_filled(index) {
        for (still, ops) in stills.iter_mut().zip(batch.ops).take(L::COUNT) {
            *still = &ops[index].clip.0.plan.still.quads[..out.len()];
        }
        for quad in live.list.iter().map(|&quad| quad as usize) {
            out[quad] = lanes.store_quad(lanes.gather(
                #[inline(always)]
                |lane| stills[lane][quad],
            ));
        }
    }
    let out: &mut [L::Cell] = out.as_flattened_mut();
    for (lane, ops) in batch.ops.iter().enumerate().take(L::COUNT) {
        let Op { clip, ticks, .. } = ops[index];
        let mut put = |cell: usize, value| L::numbers(&mut out[cell])[lane] = value;
        // A lone character's result is its pose, whose dropped nodes must stay at rest.
        match L::COUNT == 1 && batch.reduced {
            true => single::decode(clip, ticks, |cell, value| {
                if live.has[cell / 4] {
                    put(cell, value)
                }
            }),
            false => single::decode(clip, ticks, put),
        }
        if let Some((below, first)) = below {
            unanimated(clip, live, first, |quad, i| {
                L::numbers(&mut out[4 * quad + i])[lane] =
                    L::numbers(&mut { below[quad][i] })[lane];
            });
        }
    }
}

/// Visits each cell of the `live` quads from `first` on that `clip` does not animate.
#[inline(always)]
fn unanimated(clip: &Clip, live: &LiveSet, first: usize, mut visit: impl FnMut(usize, usize)) {
    let animated = &*clip.0.plan.animated;
    for quad in live.list.iter().map(|&quad| quad as usize) {
        if animated[quad] != [true; 4] && quad >= first {
            (0..4).filter(|&i| !animated[quad][i]).for_each(|i| visit(quad, i));
        }
    }
}

/// Puts the layer that `ops` made onto `result`.
#[inline(always)]
fn apply_layer<L: Lanes>(
    lanes: L,
    batch: &Batch,
    ops: std::ops::Range<usize>,
    layer: &[Cells<L>],
    chains: &mut Area,
    result: &mut [Cells<L>],
) {
    let (shape, role) = (batch.rig.0.shape, batch.ops[0][ops.start].role);
    let weights = lanes.each(|lane| batch.ops[lane][ops.start].layer_weight);
    let weight = Weight { lanes: weights, mask: role.mask };
    if role.mode == Mode::Additive {
        return blend::add(lanes, shape, batch.live.quads, weight, layer, result);
    }
    let mut local = &batch.live.quads.list[..];
    if role.mode == Mode::Model {
        let nodes;
        (nodes, local) = local.split_at(local.partition_point(|&q| shape.is_rotation(q as usize)));
        let coverage = |lane: usize, node: usize| {
            let animates = |op: &Op| f32::from(op.clip.0.plan.animated[node][0]);
            batch.ops[lane][ops.clone()].iter().fold(0.0, |c, op| lerp(c, animates(op), op.share))
        };
        blend::mix_in_model_space(
            lanes,
            batch.rig,
            nodes,
            weight,
            #[inline(always)]
            |node| lanes.each(|lane| coverage(lane, node)),
            layer,
            chains.quads::<L>(3 * shape.nodes),
            result,
        );
    }
    blend::mix(lanes, shape, local, weight, layer, result);
}
