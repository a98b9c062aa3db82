//! Runs a program's ops in turn, to a local pose, with a node in each lane.

use std::borrow::Borrow;

use super::blend::{Add, Mix, ShowThrough, Weight};
use super::inertia::AddOffset;
use super::model_space::FaceAs;
use super::scratch::sized;
use crate::asset::{Block, BlockSet, ClipData, Decode, Rig};
use crate::math::lerp;
use crate::pose::{Locals, MaskData};
use crate::program::{Mode, Op, PoseOffset, Program};
use crate::simd::Simd;

/// A layer's blend of its clips, a clip on its way into that, the layer's first clip, and what mixing needs.
const SCRATCH_POSES: usize = 4;

pub(super) struct Layers<'a, C, M> {
    pub simd: Simd,
    pub program: Program<'a, C, M>,
    pub offsets: &'a [PoseOffset],
    pub rig: &'a Rig,
    /// Other blocks may come out as anything.
    pub wanted: BlockSet,
}

/// What a layer's clips take the cells that they do not animate from.
struct Below<'a> {
    pose: &'a [Block],
    /// Earlier blocks are left alone.
    first_block: usize,
    /// How many ops made it.
    ops: usize,
}

impl<C: Borrow<ClipData>, M: Borrow<MaskData>> Layers<'_, C, M> {
    /// Makes `pose` the result of the ops before the first modifier.
    #[inline(always)]
    pub fn run(&self, scratch: &mut Vec<Block>, pose: &mut Locals) {
        let mut next = 0;
        match self.program.ops.first() {
            Some(&Op::Layer { mode: Mode::Whole, samples, .. }) => {
                next = 1 + samples as usize;
                self.lowest_layer(&self.program.ops[1..next], scratch, pose);
            }
            _ => pose.rest_all_but(self.rig, BlockSet::NONE),
        }
        self.run_from(next, scratch, pose);
    }

    /// The same, on a pose that the ops before the `next` have made.
    #[inline(always)]
    pub fn run_from(&self, mut next: usize, scratch: &mut Vec<Block>, pose: &mut Locals) {
        while let Some(op) = self.program.ops.get(next) {
            match *op {
                Op::Layer { samples, .. } => {
                    self.upper_layer(next, scratch, pose);
                    next += samples as usize;
                }
                Op::Inertia { slot, shares } => {
                    let offset = &self.offsets[slot as usize];
                    self.simd.run(AddOffset { layout: self.rig.layout(), offset, shares, pose });
                }
                Op::Sample { .. } | Op::Modify { .. } => {}
            }
            next += 1;
        }
        // The rest pose's own switches are round already, so this changes no block that was at rest.
        self.rig.round_switches(Block::quads_mut(&mut pose.blocks));
    }

    /// It is blended where it will stay.
    #[inline(always)]
    fn lowest_layer(&self, clips: &[Op], scratch: &mut Vec<Block>, pose: &mut Locals) {
        let changed = self.changed_by(clips);
        let blocks = changed & self.wanted;
        pose.rest_all_but(self.rig, blocks);
        pose.changed = changed;
        let scratch = sized(scratch, SCRATCH_POSES * pose.blocks.len());
        self.blend_clips(clips, blocks, None, scratch, &mut pose.blocks);
    }

    /// Blends the clips of the layer at op number `index`, and puts the blend onto `pose`.
    #[inline(never)]
    fn upper_layer(&self, index: usize, scratch: &mut Vec<Block>, pose: &mut Locals) {
        let Self { simd, ref program, rig, wanted, .. } = *self;
        let Op::Layer { mode, mask, weight, samples } = program.ops[index] else { return };
        let clips = &program.ops[index + 1..][..samples as usize];
        let mask = mask.map(|mask| program.masks[mask as usize].borrow());
        let weight = Weight { whole: weight, mask };
        let layout = rig.layout();
        let count = pose.blocks.len();
        let (layer, scratch) = sized(scratch, SCRATCH_POSES * count).split_at_mut(count);

        let covered = mask.map_or(wanted, |mask| mask.covered() & wanted);
        let blocks = match mode {
            Mode::Additive => self.changed_by(clips) & covered,
            Mode::Whole | Mode::Local => (self.changed_by(clips) | pose.changed) & covered,
            // A node's model-space rotation depends on ancestors that the mask leaves out.
            Mode::Model => {
                (self.changed_by(clips) | pose.changed) & covered | rig.hierarchy().blocks & wanted
            }
        };
        pose.changed |= blocks;
        let pose = &mut pose.blocks[..];
        // A model-space rotation is the clip's own.
        let first_block = if mode == Mode::Model { layout.node_blocks() } else { 0 };
        let below = (mode != Mode::Additive).then_some(Below { pose, first_block, ops: index });
        self.blend_clips(clips, blocks, below, scratch, layer);

        let rotations = match mode {
            Mode::Additive => return simd.run(Add { layout, blocks, weight, deltas: layer, pose }),
            Mode::Whole | Mode::Local => blocks,
            Mode::Model => {
                let animated = &|node: usize| {
                    let animates =
                        |clip: &ClipData| f32::from(clip.plan().animated.contains_quad(node));
                    let samples = program.with_ops(clips).samples();
                    samples.fold(0.0, |all, (clip, _, share)| lerp(all, animates(clip), share))
                };
                let scratch = scratch.split_at_mut(count).into();
                simd.run(FaceAs { rig, blocks, weight, animated, layer, scratch, pose });
                BlockSet::NONE
            }
        };
        let blocks = [rotations, blocks];
        simd.run(Mix {
            layout,
            blocks,
            weight,
            reference: None,
            other: layer,
            factors: scratch,
            pose,
        });
    }

    #[inline(always)]
    fn changed_by(&self, clips: &[Op]) -> BlockSet {
        let samples = self.program.with_ops(clips).samples();
        samples.fold(BlockSet::NONE, |set, (clip, ..)| set | clip.plan().changed)
    }

    /// Makes `blocks` of `out` the blend of `clips`. `scratch` has room for three poses.
    #[inline(always)]
    fn blend_clips(
        &self,
        clips: &[Op],
        blocks: BlockSet,
        below: Option<Below>,
        scratch: &mut [Block],
        out: &mut [Block],
    ) {
        let Some((first, others)) = clips.split_first() else { return };
        self.sample(first, blocks, below.as_ref(), out);
        if others.is_empty() {
            return;
        }
        let layout = self.rig.layout();
        let (sampled, scratch) = scratch.split_at_mut(out.len());
        let (reference, factors) = scratch.split_at_mut(out.len());
        let reference = (others.len() > 1).then(|| {
            reference[..layout.node_blocks()].copy_from_slice(&out[..layout.node_blocks()]);
            &*reference
        });
        for op in others {
            let weight =
                Weight { whole: self.sample(op, blocks, below.as_ref(), sampled), mask: None };
            let blocks = [blocks; 2];
            self.simd.run(Mix {
                layout,
                blocks,
                weight,
                reference,
                other: sampled,
                factors,
                pose: out,
            });
        }
    }

    /// Runs one op that samples a clip, and gives its share.
    #[inline(always)]
    fn sample(&self, op: &Op, blocks: BlockSet, below: Option<&Below>, out: &mut [Block]) -> f32 {
        let Op::Sample { clip, at, share } = op else { return 0.0 };
        let clip = self.program.clips[*clip as usize].borrow();
        self.simd.run(Decode { clip, at, blocks, out });
        let gaps = blocks & clip.plan().unanimated;
        if let Some(&Below { pose: below, first_block, ops }) = below
            && gaps != BlockSet::NONE
            && self.program.with_ops(&self.program.ops[..ops]).shows_through(clip)
        {
            let own = &clip.plan().animated;
            self.simd.run(ShowThrough { blocks: gaps, first_block, own, below, pose: out });
        }
        *share
    }
}
