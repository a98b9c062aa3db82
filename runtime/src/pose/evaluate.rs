//! Runs a batch's ops, to a local pose in each lane.

use super::blend::{self, Weight};
use super::lanes::{Lanes, MOST_LANES};
use super::sample::{self, All, Only};
use super::scratch::{Area, Cells, Spare};
use super::{Mode, Op, union::Live};
use crate::Rig;
use crate::math::lerp;

/// Characters of one rig whose ops have the same roles.
pub(super) struct Batch<'a> {
    pub rig: &'a Rig,
    /// Spare lanes repeat a used one.
    pub ops: &'a [&'a [Op<'a>]; MOST_LANES],
    pub live: Live<'a>,
    /// Whether the clips move quads that are not live.
    pub reduced: bool,
    /// Whether the result already holds what does not move, from a batch of the same one clip.
    pub filled: bool,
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

/// Samples op `index` of every lane, once for each clip among them.
#[inline(always)]
fn sample_op<L: Lanes>(
    lanes: L,
    batch: &Batch,
    index: usize,
    below: Option<(&[Cells<L>], usize)>,
    words: &mut Area,
    out: &mut [Cells<L>],
) {
    let wanted = batch.reduced.then_some(&*batch.live.quads.has);
    let mut left = (1u32 << L::COUNT) - 1;
    while left != 0 {
        let lead = left.trailing_zeros() as usize;
        let clip = batch.ops[lead][index].clip;
        let (mut times, mut chosen) = ([0; MOST_LANES], 0);
        for (lane, ticks) in times.iter_mut().enumerate().take(L::COUNT) {
            let op = &batch.ops[lane][index];
            if op.clip == clip {
                (*ticks, chosen) = (op.ticks, chosen | 1 << lane);
            }
        }
        if L::COUNT == 1 || lead == 0 {
            if !batch.filled {
                sample::fill(lanes, clip, batch.live.quads, below, All, out);
            }
            sample::decode(lanes, clip, &times, wanted, All, words, out);
        } else {
            let mask = lanes.each(|lane| f32::from_bits(0u32.wrapping_sub(chosen >> lane & 1)));
            // Hidden, or the compiler makes masked stores, which AMD's processors do slowly.
            let only = Only(std::hint::black_box(mask));
            sample::fill(lanes, clip, batch.live.quads, below, only, out);
            sample::decode(lanes, clip, &times, wanted, only, words, out);
        }
        left &= !chosen;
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
