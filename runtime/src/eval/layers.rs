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
use crate::simd::{Kernel, Lanes, Simd};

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

/// The kernel. The usual ops are all inside it, since going to a SIMD level for each was measured to cost more.
struct Run<'a, 'b, C, M> {
    layers: &'a Layers<'b, C, M>,
    scratch: &'a mut [Block],
    pose: &'a mut Locals,
}

/// What a layer's clips take the cells that they do not animate from.
struct Below<'a> {
    pose: &'a [Block],
    /// Earlier blocks are left alone.
    first_block: usize,
    /// How many ops made it.
    ops: usize,
}

impl<C: Borrow<ClipData>, M: Borrow<MaskData>> Kernel for Run<'_, '_, C, M> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { layers, scratch, pose } = self;
        let mut next = 0;
        while let Some(op) = layers.program.ops.get(next) {
            match *op {
                Op::Layer { samples, .. } => {
                    layers.layer(lanes, next, scratch, pose);
                    next += samples as usize;
                }
                Op::Inertia { slot, shares } => {
                    let (layout, offset) = (layers.rig.layout(), &layers.offsets[slot as usize]);
                    AddOffset { layout, offset, shares, pose }.run(lanes);
                }
                Op::Sample { .. } | Op::Modify { .. } => {}
            }
            next += 1;
        }
        // The rest pose's own switches are round already, so this changes no block that was at rest.
        layers.rig.round_switches(Block::quads_mut(&mut pose.blocks));
    }
}

impl<C: Borrow<ClipData>, M: Borrow<MaskData>> Layers<'_, C, M> {
    /// Makes `pose` the result of the ops before the first modifier.
    #[inline(always)]
    pub fn run(&self, scratch: &mut Vec<Block>, pose: &mut Locals) {
        if !matches!(self.program.ops.first(), Some(Op::Layer { mode: Mode::Whole, .. })) {
            pose.rest_all_but(self.rig, BlockSet::NONE);
        }
        self.run_on(scratch, pose);
    }

    /// The same, on a pose that earlier ops have made.
    #[inline(always)]
    pub fn run_on(&self, scratch: &mut Vec<Block>, pose: &mut Locals) {
        let scratch = sized(scratch, SCRATCH_POSES * pose.blocks.len());
        self.simd.run(Run { layers: self, scratch, pose });
    }

    /// Blends the clips of the layer at op number `index`, and puts the blend onto `pose`.
    #[inline(always)]
    fn layer<L: Lanes>(&self, lanes: L, index: usize, scratch: &mut [Block], pose: &mut Locals) {
        let Self { simd, ref program, rig, wanted, .. } = *self;
        let Op::Layer { mode, mask, weight, samples } = program.ops[index] else { return };
        let clips = &program.ops[index + 1..][..samples as usize];
        let samples = program.with_ops(clips).samples();
        let changed = samples.clone().fold(BlockSet::NONE, |set, own| set | own.0.plan().changed);
        let (layout, count) = (rig.layout(), pose.blocks.len());
        let (layer, scratch) = scratch.split_at_mut(count);
        if mode == Mode::Whole && index == 0 {
            // The lowest layer is blended where it will stay.
            pose.rest_all_but(rig, changed & wanted);
            pose.changed = changed;
            return self.blend_clips(
                lanes,
                clips,
                changed & wanted,
                None,
                scratch,
                &mut pose.blocks,
            );
        }

        let mask = mask.map(|mask| program.masks[mask as usize].borrow());
        let weight = Weight { whole: weight, mask };
        let covered = mask.map_or(wanted, |mask| mask.covered() & wanted);
        let blocks = match mode {
            Mode::Additive => changed & covered,
            Mode::Whole | Mode::Local => (changed | pose.changed) & covered,
            // A node's model-space rotation depends on ancestors that the mask leaves out.
            Mode::Model => (changed | pose.changed) & covered | rig.hierarchy().blocks & wanted,
        };
        pose.changed |= blocks;
        let pose = &mut pose.blocks[..];
        // A model-space rotation is the clip's own.
        let first_block = if mode == Mode::Model { layout.node_blocks() } else { 0 };
        let below = (mode != Mode::Additive).then_some(Below { pose, first_block, ops: index });
        self.blend_clips(lanes, clips, blocks, below, scratch, layer);

        let rotations = match mode {
            Mode::Additive => return simd.run(Add { layout, blocks, weight, deltas: layer, pose }),
            Mode::Whole | Mode::Local => blocks,
            Mode::Model => {
                let animated = &|node: usize| {
                    let animates =
                        |clip: &ClipData| f32::from(clip.plan().animated.contains_quad(node));
                    samples
                        .clone()
                        .fold(0.0, |all, (clip, _, share)| lerp(all, animates(clip), share))
                };
                let scratch = scratch.split_at_mut(count).into();
                simd.run(FaceAs { rig, blocks, weight, animated, layer, scratch, pose });
                BlockSet::NONE
            }
        };
        let (blocks, other, factors) = ([rotations, blocks], &*layer, scratch);
        Mix { layout, blocks, weight, reference: None, other, factors, pose }.run(lanes);
    }

    /// Makes `blocks` of `out` the blend of `clips`. `scratch` has room for three poses.
    #[inline(always)]
    fn blend_clips<L: Lanes>(
        &self,
        lanes: L,
        clips: &[Op],
        blocks: BlockSet,
        below: Option<Below>,
        scratch: &mut [Block],
        out: &mut [Block],
    ) {
        let layout = self.rig.layout();
        for (number, op) in clips.iter().enumerate() {
            let Op::Sample { clip, ref at, share } = *op else { continue };
            let clip = self.program.clips[clip as usize].borrow();
            let (other, scratch) = scratch.split_at_mut(out.len());
            let sampled = if number == 0 { &mut *out } else { &mut *other };
            Decode { clip, at, blocks, out: sampled }.run(lanes);
            let gaps = blocks & clip.plan().unanimated;
            if let Some(Below { pose: below, first_block, ops }) = below
                && gaps != BlockSet::NONE
                && self.program.with_ops(&self.program.ops[..ops]).shows_through(clip)
            {
                let own = &clip.plan().animated;
                ShowThrough { blocks: gaps, first_block, own, below, pose: sampled }.run(lanes);
            }

            let (reference, factors) = scratch.split_at_mut(out.len());
            if number > 0 {
                let reference = (clips.len() > 2).then_some(&*reference);
                let (blocks, weight) = ([blocks; 2], Weight { whole: share, mask: None });
                Mix { layout, blocks, weight, reference, other, factors, pose: out }.run(lanes);
            } else if clips.len() > 2 {
                reference[..layout.node_blocks()].copy_from_slice(&out[..layout.node_blocks()]);
            }
        }
    }
}
