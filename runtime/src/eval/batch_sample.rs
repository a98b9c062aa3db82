//! Runs programs with a character in each lane, where they differ only in their times and weights.
//!
//! It gives the bits of the evaluator, and was measured to take a quarter off the step of a layered crowd
//! that plays the same clips. It has only the usual ops: layers that override local transforms.

use std::cell::Cell;

use super::batch_decode::{decode_the_rest, transpose_rows, unpack};
use super::lane_blocks::{LaneBlocks, LaneMemory};
use crate::asset::{Block, BlockSet, ClipData, Moment, QuadSet, Rig};
use crate::math::quat;
use crate::pose::{Locals, MaskData};
use crate::program::{Mode, Op, Program};
use crate::simd::{Cells, Fetcher, Kernel, Lanes, MOST_LANES};

type Borrowed<'a> = Program<'a, &'a ClipData, &'a MaskData>;

/// Whether the kernel can run the ops of the `first` beside each of the `others`.
#[inline(always)]
pub(crate) fn are_alike<'a>(first: Borrowed, others: impl Iterator<Item = &'a [Op]>) -> bool {
    let mask = |mask: Option<u32>| mask.map(|mask| first.masks[mask as usize]);
    let is_alike = |pair: (&Op, &Op)| match (pair.0, pair.1) {
        (&Op::Sample { clip: own, .. }, &Op::Sample { clip: other, .. }) => {
            std::ptr::eq(first.clips[own as usize], first.clips[other as usize])
        }
        (
            &Op::Layer { mode: mode @ (Mode::Whole | Mode::Local), mask: own, .. },
            &Op::Layer { mode: other_mode, mask: other, .. },
        ) => mode == other_mode && mask(own) == mask(other),
        _ => false,
    };
    for ops in others {
        if ops.len() != first.ops.len() || !first.ops.iter().zip(ops).all(is_alike) {
            return false;
        }
    }
    matches!(first.ops.first(), Some(Op::Layer { mode: Mode::Whole, .. }))
}

/// The kernel, for characters of one rig with no detail.
pub(crate) struct BatchSample<'a, 'b> {
    pub rig: &'a Rig,
    /// The first character's.
    pub program: Borrowed<'a>,
    /// Spare lanes repeat the first.
    pub ops: &'a [&'a [Op]; MOST_LANES],
    pub poses: &'a mut [&'b mut Locals],
    pub memory: &'a mut LaneMemory,
    pub fetcher: &'a mut Fetcher,
}

impl Kernel for BatchSample<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, program, ops, poses, memory, fetcher } = self;
        let Some(first) = program.first_clip() else { return };
        let layout = rig.layout();
        let longest_row = program.samples().map(|(clip, ..)| clip.plan().stride).max().unwrap_or(0);
        let (LaneBlocks { quads: result, held }, scratch) =
            memory.split::<L>(layout, 3 * layout.quads() + longest_row.div_ceil(2));
        let (layer, scratch) = scratch.split_at_mut(layout.quads());
        let (sampled, scratch) = scratch.split_at_mut(layout.quads());
        let (reference, words) = scratch.split_at_mut(layout.quads());

        let still = &first.plan().still[..];
        let changed =
            program.samples().fold(BlockSet::NONE, |set, (clip, ..)| set | clip.plan().changed);
        held.copy_from_slice(&first.plan().moving);
        let mut batch = Batch { lanes, rig, ops, held, fetcher };

        for (index, op) in program.ops.iter().enumerate() {
            let Op::Layer { mode, mask, samples, .. } = *op else { continue };
            let clips = program.with_ops(&program.ops[index + 1..][..samples as usize]);
            let mask = mask.map(|mask| program.masks[mask as usize]);
            let blocks = changed & mask.map_or(BlockSet::ALL, MaskData::covered);
            for (clip, ..) in clips.samples().filter(|&(clip, ..)| !std::ptr::eq(clip, first)) {
                batch.hold(clip, blocks, still, result);
            }
            let (blend, below) = match mode {
                Mode::Whole => (&mut *result, None),
                _ => (&mut *layer, Some(&*result)),
            };
            for (number, (clip, ..)) in clips.samples().enumerate() {
                let out = if number == 0 { &mut *blend } else { &mut *sampled };
                batch.decode(clip, index + 1 + number, blocks, words, out);
                if let Some(below) =
                    below.filter(|_| program.with_ops(&program.ops[..index]).shows_through(clip))
                {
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
        }

        poses.iter_mut().for_each(|pose| pose.rest_all_but(rig, changed));
        batch.store(changed, still, result, poses);
        poses.iter_mut().for_each(|pose| rig.round_switches(Block::quads_mut(&mut pose.blocks)));
    }
}

struct Batch<'a, L> {
    lanes: L,
    rig: &'a Rig,
    ops: &'a [&'a [Op]; MOST_LANES],
    /// As in [`LaneBlocks`].
    held: &'a mut [QuadSet],
    fetcher: &'a mut Fetcher,
}

impl<L: Lanes> Batch<'_, L> {
    /// Starts to hold the quads in which `clip` differs from those that are `still` so far. Clips often
    /// hold a hand alike, and blending that would change no bit.
    #[inline(always)]
    fn hold(
        &mut self,
        clip: &ClipData,
        blocks: BlockSet,
        still: &[Block],
        result: &mut [Cells<L>],
    ) {
        let plan = clip.plan();
        for block in blocks.within(0..self.held.len()) {
            let differences = still[block].differences(&plan.still[block]);
            let new = plan.moving[block].with(differences).without(self.held[block]);
            self.fill(block, new, still, result);
            self.held[block] = self.held[block].with(new);
        }
    }

    /// Gives every lane the same `values`, in some quads of a block.
    #[inline(always)]
    fn fill(&self, block: usize, quads: QuadSet, values: &[Block], out: &mut [Cells<L>]) {
        let (values, out) = (&values[block].0, &mut out[block * Block::QUADS..][..Block::QUADS]);
        for i in quads.iter() {
            out[i] = self.lanes.store_quad(self.lanes.splat_quad(values[i]));
        }
    }

    /// Samples `clip`, at the moment of each lane's op number `op`.
    #[inline(always)]
    fn decode(
        &mut self,
        clip: &ClipData,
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
        let rows = transpose_rows(lanes, clip, &frames, words);
        for block in blocks.within(0..self.held.len()) {
            self.fill(block, self.held[block].without(plan.packed_quads[block]), &plan.still, out);
        }
        for pair in plan.packed.iter().filter(|pair| pair.blocks & blocks != BlockSet::NONE) {
            self.fetcher.fetch_some();
            for (half, quad) in pair.quads.into_iter().enumerate() {
                out[quad as usize] = lanes.store_quad(unpack(lanes, pair, half, rows, share));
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
        clip: &ClipData,
        blocks: BlockSet,
        below: &[Cells<L>],
        out: &mut [Cells<L>],
    ) {
        let plan = clip.plan();
        for block in (blocks & plan.unanimated).within(0..self.held.len()) {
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
        mask: Option<&MaskData>,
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
        let [rotations, _] = self.rig.layout().rotations_and_others();
        for block in blocks.within(0..self.held.len()) {
            let first = block * Block::QUADS;
            let other = &other[first..][..Block::QUADS];
            let weights = mask.map_or(&[[1.0; 4]; Block::QUADS], |mask| &mask.weights()[block].0);
            let held = self.held[block];
            // In two passes, since a division and a root are a long wait for what follows them.
            let mut factors = [lanes.splat(1.0); Block::QUADS];
            if rotations.contains(&block) {
                let sides = &reference.unwrap_or(pose)[first..][..Block::QUADS];
                for i in held.iter() {
                    let side = lanes.load_quad(&sides[i]);
                    factors[i] = quat::factor_to_meet(side, lanes.load_quad(&other[i]));
                }
            }
            let pose = &mut pose[first..][..Block::QUADS];
            for i in held.iter() {
                let from = lanes.load_quad(&pose[i]);
                let to = quat::scale(lanes.load_quad(&other[i]), factors[i]);
                let ([x, y, z, w], [a, b, c, d]) = (quat::sub(to, from), weights[i]);
                let change = match mask {
                    None => [x * weight, y * weight, z * weight, w * weight],
                    Some(_) => {
                        [x * (weight * a), y * (weight * b), z * (weight * c), w * (weight * d)]
                    }
                };
                pose[i] = lanes.store_quad(quat::add(from, change));
            }
        }
    }

    /// Gives each of `poses` the quads that are held, and the others of their blocks from `still`.
    #[inline(always)]
    fn store(
        &self,
        blocks: BlockSet,
        still: &[Block],
        result: &[Cells<L>],
        poses: &mut [&mut Locals],
    ) {
        // They are cells so that a spare lane can repeat the first, and need no branch.
        let mut used = poses.iter_mut().map(|pose| {
            let blocks = Block::quads_mut(&mut pose.blocks).as_chunks_mut::<{ Block::QUADS }>().0;
            Cell::from_mut(blocks).as_slice_of_cells()
        });
        let Some(first) = used.next() else { return };
        let mut lists = [&first[..still.len()]; MOST_LANES];
        for list in &mut lists[1..L::COUNT] {
            *list = &used.next().unwrap_or(first)[..still.len()];
        }
        for block in blocks.within(0..still.len()) {
            if self.held[block] != QuadSet::ALL {
                let still = still[block].0;
                lists[..L::COUNT].iter().for_each(|list| list[block].set(still));
            }
            let result = &result[block * Block::QUADS..][..Block::QUADS];
            for i in self.held[block].iter() {
                self.lanes.scatter(
                    self.lanes.load_quad(&result[i]),
                    #[inline(always)]
                    |lane, values| lists[lane][block].as_array_of_cells()[i].set(values),
                );
            }
        }
    }
}
