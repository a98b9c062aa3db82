//! Runs programs with a character in each lane, where they differ only in their times and weights.
//!
//! It gives the bits of the evaluator, and was measured to take a quarter off the step of a layered crowd
//! that plays the same clips. It has only the usual ops: layers that override local transforms.

use std::cell::Cell;

use arrayvec::ArrayVec;

use super::batch_decode::{decode_the_rest, transpose_rows, unpack};
use super::scratch::sized;
use crate::asset::{Block, BlockSet, Clip, Moment, Rig};
use crate::math::{Quad, Real, quat};
use crate::pose::{Locals, Mask};
use crate::program::{Mode, Op, Program};
use crate::simd::{Cells, Kernel, Lanes, MOST_LANES};

type Borrowed<'a> = Program<'a, &'a Clip, &'a Mask>;

/// Whether the kernel can run the ops of the `first` beside each of the `others`.
#[inline(always)]
pub(crate) fn are_alike<'a>(first: Borrowed, mut others: impl Iterator<Item = &'a [Op]>) -> bool {
    let mask = |mask: Option<u32>| mask.map(|mask| first.masks[mask as usize]);
    let is_alike = |pair: (&Op, &Op)| match (pair.0, pair.1) {
        (&Op::Sample { clip: own, .. }, &Op::Sample { clip: other, .. }) => {
            first.clips[own as usize] == first.clips[other as usize]
        }
        (
            &Op::Layer { mode: mode @ (Mode::Whole | Mode::Local), mask: own, .. },
            &Op::Layer { mode: other_mode, mask: other, .. },
        ) => mode == other_mode && mask(own) == mask(other),
        _ => false,
    };
    matches!(first.ops.first(), Some(Op::Layer { mode: Mode::Whole, .. }))
        && others.all(|ops| ops.len() == first.ops.len() && first.ops.iter().zip(ops).all(is_alike))
}

/// The kernel, for characters of one rig with no detail.
pub(crate) struct BatchSample<'a> {
    pub rig: &'a Rig,
    /// The first character's.
    pub program: Borrowed<'a>,
    /// Spare lanes repeat the first.
    pub ops: [&'a [Op]; MOST_LANES],
    pub poses: ArrayVec<&'a mut Locals, MOST_LANES>,
    pub scratch: &'a mut Vec<Block>,
}

impl Kernel for BatchSample<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, program, ops, mut poses, scratch } = self;
        let layout = rig.layout();
        let longest_row = program.samples().map(|(clip, ..)| clip.plan().stride).max().unwrap_or(0);
        let scratch =
            bytemuck::cast_slice_mut(sized(scratch, 4 * layout.quads() + longest_row.div_ceil(2)));
        let (result, scratch) = scratch.split_at_mut(layout.quads());
        let (layer, scratch) = scratch.split_at_mut(layout.quads());
        let (sampled, scratch) = scratch.split_at_mut(layout.quads());
        let (reference, words) = scratch.split_at_mut(layout.quads());
        let batch = Batch { lanes, rig, ops };

        // The blocks of `result` that are written. The others are at rest.
        let mut changed = BlockSet::NONE;
        for (index, op) in program.ops.iter().enumerate() {
            let Op::Layer { mode, mask, samples, .. } = *op else { continue };
            let clips = Program { ops: &program.ops[index + 1..][..samples as usize], ..program };
            let mask = mask.map(|mask| program.masks[mask as usize]);
            let blocks = clips.samples().fold(changed, |set, (clip, ..)| set | clip.plan().changed);
            let blocks = blocks & mask.map_or(BlockSet::ALL, Mask::covered);
            let (blend, below) = match mode {
                Mode::Whole => (&mut *result, None),
                _ => {
                    batch.fill(blocks & !changed, &rig.rest_pose().blocks, result);
                    (&mut *layer, Some(&*result))
                }
            };
            for (number, (clip, ..)) in clips.samples().enumerate() {
                let out = if number == 0 { &mut *blend } else { &mut *sampled };
                batch.decode(clip, index + 1 + number, blocks, words, out);
                if let Some(below) = below.filter(|_| program.up_to(index).shows_through(clip)) {
                    batch.show_through(clip, blocks, below, out);
                }
                if number > 0 {
                    let reference = (samples > 2).then_some(&*reference);
                    batch.mix(index + 1 + number, None, blocks, reference, sampled, blend);
                } else if samples > 2 {
                    let count = Block::QUADS * layout.node_blocks();
                    reference[..count].copy_from_slice(&blend[..count]);
                }
            }
            if mode != Mode::Whole {
                batch.mix(index, mask, blocks, None, layer, result);
            }
            changed |= blocks;
        }

        poses.iter_mut().for_each(|pose| pose.rest_all_but(rig, changed));
        batch.store(changed, result, &mut poses);
        poses.iter_mut().for_each(|pose| rig.round_switches(Block::quads_mut(&mut pose.blocks)));
    }
}

struct Batch<'a, L> {
    lanes: L,
    rig: &'a Rig,
    ops: [&'a [Op]; MOST_LANES],
}

impl<L: Lanes> Batch<'_, L> {
    #[inline(always)]
    fn blocks(&self, set: BlockSet) -> impl Iterator<Item = usize> + use<L> {
        set.within(0..self.rig.layout().blocks())
    }

    #[inline(always)]
    fn fill(&self, blocks: BlockSet, values: &[Block], out: &mut [Cells<L>]) {
        for block in self.blocks(blocks) {
            for (out, &quad) in
                out[block * Block::QUADS..][..Block::QUADS].iter_mut().zip(&values[block].0)
            {
                *out = self.lanes.store_quad(self.lanes.splat_quad(quad));
            }
        }
    }

    /// Samples `clip`, at the moment of each lane's op number `op`.
    #[inline(always)]
    fn decode(
        &self,
        clip: &Clip,
        op: usize,
        blocks: BlockSet,
        words: &mut [Cells<L>],
        out: &mut [Cells<L>],
    ) {
        let (lanes, plan) = (self.lanes, clip.plan());
        let at = |lane: usize| match self.ops[lane][op] {
            Op::Sample { at, .. } => at,
            _ => Moment { ticks: 0, frame: 0, share: 0.0 },
        };
        let frames: [u32; MOST_LANES] = std::array::from_fn(|lane| at(lane).frame);
        let share = lanes.each(|lane| at(lane).share);
        let words = &mut words[..plan.stride.div_ceil(2)];
        transpose_rows(lanes, clip, &frames, words);
        self.fill(blocks, &plan.still, out);
        for pair in plan.packed.iter().filter(|pair| pair.blocks & blocks != BlockSet::NONE) {
            for (half, quad) in pair.quads.into_iter().enumerate() {
                out[quad as usize] = lanes.store_quad(unpack(
                    lanes,
                    pair,
                    half,
                    words.as_flattened(),
                    plan.stride,
                    share,
                ));
            }
        }
        for lane in (0..L::COUNT).filter(|_| !plan.loose.is_empty() || !plan.stepped.is_empty()) {
            decode_the_rest(clip, at(lane), &mut |cell, value| {
                L::numbers(&mut out[cell / 4][cell % 4])[lane] = value
            });
        }
    }

    #[inline(always)]
    fn show_through(
        &self,
        clip: &Clip,
        blocks: BlockSet,
        below: &[Cells<L>],
        out: &mut [Cells<L>],
    ) {
        let plan = clip.plan();
        for block in self.blocks(blocks & plan.unanimated) {
            let mut gaps = !plan.animated.of_block(block);
            while gaps != 0 {
                let cell = block * Block::CELLS + gaps.trailing_zeros() as usize;
                out[cell / 4][cell % 4] = below[cell / 4][cell % 4];
                gaps &= gaps - 1;
            }
        }
    }

    /// Moves `pose` towards `other`, by the weight or the share of each lane's op number `op`.
    #[inline(always)]
    fn mix(
        &self,
        op: usize,
        mask: Option<&Mask>,
        blocks: BlockSet,
        reference: Option<&[Cells<L>]>,
        other: &[Cells<L>],
        pose: &mut [Cells<L>],
    ) {
        let lanes = self.lanes;
        let weight = lanes.each(|lane| match self.ops[lane][op] {
            Op::Layer { weight, .. } | Op::Sample { share: weight, .. } => weight,
            _ => 0.0,
        });
        for block in self.blocks(blocks) {
            let quads = block * Block::QUADS..(block + 1) * Block::QUADS;
            let (other, weights) = (
                &other[quads.clone()],
                mask.map_or(&[[1.0; 4]; Block::QUADS], |mask| &mask.weights()[block].0),
            );
            let is_rotation = block < self.rig.layout().node_blocks();
            // In two passes, since a division and a root are a long wait for what follows them.
            let mut factors = [None; Block::QUADS];
            let sides = &reference.unwrap_or(pose)[quads.clone()];
            for i in 0..Block::QUADS {
                let (side, to) = (lanes.load_quad(&sides[i]), lanes.load_quad(&other[i]));
                // Clips often hold a hand alike, and blending that would change no bit.
                let is_covered = bytemuck::cast::<_, u128>(weights[i]) != 0;
                if is_covered
                    && (reference.is_some() || quat::size(quat::sub(to, side)).any_positive())
                {
                    factors[i] = Some(if is_rotation {
                        quat::factor_to_meet(side, to)
                    } else {
                        lanes.splat(1.0)
                    });
                }
            }
            for (i, own) in pose[quads].iter_mut().enumerate() {
                let Some(factor) = factors[i] else { continue };
                let from = lanes.load_quad(own);
                let [x, y, z, w] = quat::sub(quat::scale(lanes.load_quad(&other[i]), factor), from);
                let [a, b, c, d] = weights[i];
                let change =
                    [x * (weight * a), y * (weight * b), z * (weight * c), w * (weight * d)];
                *own = lanes.store_quad(quat::add(from, change));
            }
        }
    }

    #[inline(always)]
    fn store(&self, blocks: BlockSet, result: &[Cells<L>], poses: &mut [&mut Locals]) {
        // They are cells so that a spare lane can repeat the first, and need no branch.
        let mut used = poses
            .iter_mut()
            .map(|pose| Cell::from_mut(Block::quads_mut(&mut pose.blocks)).as_slice_of_cells());
        let Some(first) = used.next() else { return };
        let mut lists: [&[Cell<Quad>]; MOST_LANES] = [&first[..result.len()]; MOST_LANES];
        for list in &mut lists[1..L::COUNT] {
            *list = &used.next().unwrap_or(first)[..result.len()];
        }
        for block in self.blocks(blocks) {
            for quad in (block * Block::QUADS..).take(Block::QUADS) {
                self.lanes.scatter(
                    self.lanes.load_quad(&result[quad]),
                    #[inline(always)]
                    |lane, values| lists[lane][quad].set(values),
                );
            }
        }
    }
}
