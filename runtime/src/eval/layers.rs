//! Runs a program's ops in turn, to a local pose, with a node in each lane.

use std::borrow::Borrow;

use super::blend::{Add, Mix, ShowThrough, Weight};
use super::decode::{Decode, WordPairs};
use super::inertia::AddOffset;
use super::model_space::FaceAs;
use super::scratch::sized;
use crate::asset::{Block, BlockSet, Clip, Rig};
use crate::math::lerp;
use crate::pose::{Locals, Mask};
use crate::program::{Mode, Op, PoseOffset, Program};
use crate::simd::{Kernel, Lanes, Simd};

/// The kernel that makes `pose` the result of the ops before the first modifier.
pub(super) struct Layers<'a, C, M> {
    /// Its own level, for the unusual ops, which are kept out of line.
    pub simd: Simd,
    pub program: Program<'a, C, M>,
    pub offsets: &'a [PoseOffset],
    pub rig: &'a Rig,
    /// Other blocks may come out as anything.
    pub wanted: BlockSet,
    pub words: &'a mut WordPairs,
    pub scratch: &'a mut Vec<Block>,
    pub pose: &'a mut Locals,
}

impl<C: Borrow<Clip>, M: Borrow<Mask>> Kernel for Layers<'_, C, M> {
    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        let ops = self.program.ops;
        if !matches!(ops.first(), Some(Op::Layer { mode: Mode::Whole, .. })) {
            self.pose.rest_all_but(self.rig, BlockSet::NONE);
        }
        let mut next = 0;
        while let Some(&op) = ops.get(next) {
            match op {
                Op::Layer { mode, mask, weight, samples } => {
                    let mask = mask.map(|mask| self.program.masks[mask as usize].borrow());
                    let clips =
                        Program { ops: &ops[next + 1..][..samples as usize], ..self.program };
                    let weight = Weight { whole: weight, mask };
                    self.layer(lanes, self.program.up_to(next), clips, mode, weight);
                    next += samples as usize;
                }
                Op::Inertia { slot, shares } => self.simd.run(AddOffset {
                    layout: self.rig.layout(),
                    offset: &self.offsets[slot as usize],
                    shares,
                    pose: self.pose,
                }),
                Op::Sample { .. } | Op::Modify { .. } => {}
            }
            next += 1;
        }
        // The rest pose's own switches are round already, so this changes no block that was at rest.
        self.rig.round_switches(Block::quads_mut(&mut self.pose.blocks));
    }
}

impl<C: Borrow<Clip>, M> Layers<'_, C, M> {
    /// Blends `clips`, and puts the blend onto what the `earlier` ops have made.
    #[inline(always)]
    fn layer<L: Lanes>(
        &mut self,
        lanes: L,
        earlier: Program<C, M>,
        clips: Program<C, M>,
        mode: Mode,
        weight: Weight,
    ) {
        let Self { simd, rig, wanted, ref mut words, ref mut pose, .. } = *self;
        let layout = rig.layout();
        let count = pose.blocks.len();
        // The layer's blend of its clips, a clip on its way into that, and its first clip.
        let (layer, scratch) = sized(self.scratch, 3 * count).split_at_mut(count);
        let (sampled, reference) = scratch.split_at_mut(count);

        let changed =
            clips.samples().fold(BlockSet::NONE, |set, (clip, ..)| set | clip.plan().changed);
        let covered = weight.mask.map_or(wanted, |mask| mask.covered() & wanted);
        let blocks = match mode {
            Mode::Whole | Mode::Additive => changed & covered,
            Mode::Local => (changed | pose.changed) & covered,
            // A node's model-space rotation depends on ancestors that the mask leaves out.
            Mode::Model => (changed | pose.changed) & covered | rig.hierarchy().blocks & wanted,
        };
        // The lowest layer is blended where it will stay. Others take what their clips do not
        // animate from below, but a model-space rotation is the clip's own.
        let (blend, below) = match mode {
            Mode::Whole => {
                pose.rest_all_but(rig, blocks);
                pose.changed = changed;
                (&mut pose.blocks[..], None)
            }
            Mode::Local => (&mut *layer, Some((&pose.blocks[..], 0))),
            Mode::Model => (&mut *layer, Some((&pose.blocks[..], layout.node_blocks()))),
            Mode::Additive => (&mut *layer, None),
        };
        let has_reference = clips.ops.len() > 2;
        for (index, (clip, at, share)) in clips.samples().enumerate() {
            let out = if index == 0 { &mut *blend } else { &mut *sampled };
            simd.run(Decode { clip, at, blocks, words, out });
            let gaps = blocks & clip.plan().unanimated;
            if let Some((below, first_block)) = below
                && gaps != BlockSet::NONE
                && earlier.shows_through(clip)
            {
                let own = &clip.plan().animated;
                simd.run(ShowThrough { blocks: gaps, first_block, own, below, pose: out });
            }
            if index > 0 {
                let reference = has_reference.then_some(&*reference);
                let weight = Weight { whole: share, mask: None };
                Mix { layout, blocks: [blocks; 2], weight, reference, other: sampled, pose: blend }
                    .run(lanes);
            } else if has_reference {
                reference[..layout.node_blocks()].copy_from_slice(&blend[..layout.node_blocks()]);
            }
        }

        pose.changed |= blocks;
        let pose = &mut pose.blocks[..];
        let rotations = match mode {
            Mode::Whole => return,
            Mode::Additive => return simd.run(Add { layout, blocks, weight, deltas: layer, pose }),
            Mode::Local => blocks,
            Mode::Model => {
                let animated = &|node: usize| {
                    let animates =
                        |clip: &Clip| f32::from(clip.plan().animated.contains_quad(node));
                    let samples = clips.samples();
                    samples.fold(0.0, |all, (clip, _, share)| lerp(all, animates(clip), share))
                };
                let scratch = [sampled, reference];
                simd.run(FaceAs { rig, blocks, weight, animated, layer, scratch, pose });
                BlockSet::NONE
            }
        };
        Mix { layout, blocks: [rotations, blocks], weight, reference: None, other: layer, pose }
            .run(lanes);
    }
}
