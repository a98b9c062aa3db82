//! Runs a program's ops in turn, to a local pose.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::blend::{Add, Mix, ShowThrough, Weight};
use super::decode::{Decode, WordPairs};
use super::inertia::{AddOffset, Measure, carry_on};
use super::model_space::FaceAs;
use crate::asset::{Block, BlockSet, Clip, PACKED_WORDS, Rig};
use crate::math::lerp;
use crate::pose::{Detail, Locals, Mask};
use crate::program::{Inertia, Mode, OldPose, Op, PoseOffset, Program, Request};
use crate::simd::{Simd, prefetch_lines};

/// One thread's working memory for that. It grows to fit, and nothing in it outlasts a call.
#[derive(Default)]
pub(crate) struct Evaluator {
    pub simd: Simd,
    words: Option<Box<WordPairs>>,
    /// A layer's blend of its clips, a clip on its way into that, and the layer's first clip.
    buffers: [Vec<Block>; 3],
    /// For kernels with a character in each lane.
    pub batch: Vec<Block>,
    /// The poses that an inertial transition starts from.
    measured: [Locals; 4],
}

/// What is wanted of a pose.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub rig: &'a Rig,
    /// The nodes that it drops come out at rest.
    pub detail: Option<&'a Detail>,
    /// Other blocks may come out as anything. With any node that matters, these hold its ancestors.
    pub blocks: BlockSet,
}

impl<'a> Part<'a> {
    #[inline(always)]
    pub fn whole(rig: &'a Rig, detail: Option<&'a Detail>) -> Self {
        Self { rig, detail, blocks: detail.map_or(BlockSet::ALL, Detail::kept_blocks) }
    }
}

impl Evaluator {
    /// Lends this thread's own, for calls outside a step that work on one character.
    pub fn with_local<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LOCAL: RefCell<Evaluator> = RefCell::default());
        LOCAL.with_borrow_mut(work)
    }

    /// Makes `pose` the result of the ops before the first modifier. `inertia` is their player's.
    #[inline]
    pub fn run<C: Borrow<Clip>, M: Borrow<Mask>>(
        &mut self,
        program: Program<C, M>,
        inertia: Option<&Mutex<Inertia>>,
        part: Part,
        pose: &mut Locals,
    ) {
        let inertia = inertia.map(|inertia| self.served(part.rig, inertia));
        self.run_ops(program, inertia.as_ref().map_or(&[], |inertia| &inertia.offsets), part, pose);
        if let Some(detail) = part.detail {
            self.simd.run(ShowThrough {
                blocks: detail.dropped_blocks() & pose.changed,
                first_block: 0,
                own: detail.kept_cells(),
                below: &part.rig.rest_pose().blocks,
                pose: &mut pose.blocks,
            });
        }
    }

    /// Runs the `ops` of inertia that end a program, on a whole pose that its layers have made.
    pub fn add_inertia(
        &mut self,
        ops: &[Op],
        inertia: &Mutex<Inertia>,
        rig: &Rig,
        pose: &mut Locals,
    ) {
        let inertia = self.served(rig, inertia);
        for &op in ops {
            if let Op::Inertia { slot, shares } = op {
                let offset = &inertia.offsets[slot as usize];
                self.simd.run(AddOffset { layout: rig.layout(), offset, shares, pose });
            }
        }
    }

    /// Starts to fetch the offsets that [`add_inertia`](Self::add_inertia) will read.
    pub fn prefetch_inertia(&mut self, rig: &Rig, inertia: &Mutex<Inertia>) {
        for PoseOffset { blocks, moved } in &self.served(rig, inertia).offsets {
            moved.within(0..blocks.len()).for_each(|block| prefetch_lines(&blocks[block], 4));
        }
    }

    #[inline]
    fn served<'a>(&mut self, rig: &Rig, inertia: &'a Mutex<Inertia>) -> MutexGuard<'a, Inertia> {
        let mut inertia = inertia.lock().unwrap_or_else(PoisonError::into_inner);
        if !inertia.requests.is_empty() {
            self.serve(rig, &mut inertia);
        }
        inertia
    }

    #[inline]
    fn run_ops<C: Borrow<Clip>, M: Borrow<Mask>>(
        &mut self,
        program: Program<C, M>,
        offsets: &[PoseOffset],
        part: Part,
        pose: &mut Locals,
    ) {
        let mut ops = program.ops;
        if !matches!(ops.first(), Some(Op::Layer { mode: Mode::Whole, .. })) {
            pose.rest_all_but(part.rig, BlockSet::NONE);
        }
        while let Some(&op) = ops.split_off_first() {
            match op {
                Op::Layer { mode, mask, weight, samples } => {
                    let own;
                    (own, ops) = ops.split_at(samples as usize);
                    let mask = mask.map(|mask| program.masks[mask as usize].borrow());
                    let weight = Weight { whole: weight, mask };
                    self.run_layer(Program { ops: own, ..program }, mode, weight, part, pose);
                }
                Op::Inertia { slot, shares } => {
                    let offset = &offsets[slot as usize];
                    self.simd.run(AddOffset { layout: part.rig.layout(), offset, shares, pose });
                }
                Op::Sample { .. } | Op::Modify { .. } => {}
            }
        }
        // The rest pose's own switches are round already, so this changes no block that was at rest.
        part.rig.round_switches(Block::quads_mut(&mut pose.blocks));
    }

    #[inline]
    fn run_layer<C: Borrow<Clip>, M>(
        &mut self,
        clips: Program<C, M>,
        mode: Mode,
        weight: Weight,
        Part { rig, blocks: wanted, .. }: Part,
        pose: &mut Locals,
    ) {
        let Self { simd, words, buffers, .. } = self;
        let layout = rig.layout();
        let words = words.get_or_insert_with(new_word_pairs);
        let [layer, sampled, reference] = buffers;
        let count = layout.blocks();
        let (layer, sampled, reference) =
            (sized(layer, count), sized(sampled, count), sized(reference, count));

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
            if let Some((below, first_block)) = below.filter(|_| gaps != BlockSet::NONE) {
                simd.run(ShowThrough {
                    blocks: gaps,
                    first_block,
                    own: &clip.plan().animated,
                    below,
                    pose: out,
                });
            }
            if index > 0 {
                let reference = has_reference.then_some(&*reference);
                let weight = Weight { whole: share, mask: None };
                simd.run(Mix {
                    layout,
                    blocks: [blocks; 2],
                    weight,
                    reference,
                    other: sampled,
                    pose: blend,
                });
            } else if has_reference {
                reference[..layout.node_blocks()].copy_from_slice(&blend[..layout.node_blocks()]);
            }
        }

        pose.changed |= blocks;
        let pose = &mut pose.blocks[..];
        match mode {
            Mode::Whole => {}
            Mode::Additive => simd.run(Add { layout, blocks, weight, deltas: layer, pose }),
            Mode::Local => simd.run(Mix {
                layout,
                blocks: [blocks; 2],
                weight,
                reference: None,
                other: layer,
                pose,
            }),
            Mode::Model => {
                let animated = &|node: usize| {
                    let animates = |clip: &Clip| f32::from(clip.plan().animated[node][0]);
                    clips
                        .samples()
                        .fold(0.0, |all, (clip, _, share)| lerp(all, animates(clip), share))
                };
                simd.run(FaceAs {
                    rig,
                    blocks,
                    weight,
                    animated,
                    layer,
                    scratch: [sampled, reference],
                    pose,
                });
                simd.run(Mix {
                    layout,
                    blocks: [BlockSet::NONE, blocks],
                    weight,
                    reference: None,
                    other: layer,
                    pose,
                });
            }
        }
    }

    /// Measures the offset of each inertial transition that has started since the last call.
    #[inline(never)]
    pub fn serve(&mut self, rig: &Rig, inertia: &mut Inertia) {
        let mut poses = std::mem::take(&mut self.measured);
        poses.iter_mut().for_each(|pose| pose.reset(rig));
        let Inertia { offsets, requests, programs, given } = &mut *inertia;
        for Request { slot, old, new, pace } in requests.iter() {
            let mut read = |ops: &[Range<usize>; 2], [now, then]: [&mut Locals; 2]| {
                self.run_ops(
                    programs.program(ops[0].clone()),
                    offsets,
                    Part::whole(rig, None),
                    now,
                );
                self.run_ops(
                    programs.program(ops[1].clone()),
                    offsets,
                    Part::whole(rig, None),
                    then,
                );
                // A track that steps has no speed.
                let clips = programs.program(ops[1].clone()).samples();
                for quad in
                    clips.flat_map(|(clip, ..)| &clip.plan().stepped).map(|track| track.cell / 4)
                {
                    then.quads_mut([quad])[quad] = now.quads()[quad];
                }
            };
            let [old_now, old_then, new_now, new_then] = &mut poses;
            match old {
                OldPose::Ahead(ops) | OldPose::Behind(ops) => read(ops, [old_now, old_then]),
                OldPose::Given => {
                    [&mut *old_now, old_then].into_iter().for_each(|pose| pose.copy_from(given))
                }
            }
            if let OldPose::Behind(_) = old {
                carry_on(rig.layout(), old_now, old_then);
            }
            read(new, [new_now, new_then]);
            self.simd.run(Measure { rig, poses: &poses, pace: *pace, offset: &mut offsets[*slot] });
        }
        inertia.forget_requests();
        self.measured = poses;
    }

    /// Grows to be as large as `other`, so that neither allocates when they swap work.
    pub fn match_size(&mut self, other: &Self) {
        if other.words.is_some() {
            self.words.get_or_insert_with(new_word_pairs);
        }
        self.buffers
            .iter_mut()
            .zip(&other.buffers)
            .for_each(|(own, other)| _ = sized(own, other.len()));
        sized(&mut self.batch, other.batch.len());
        self.measured
            .iter_mut()
            .zip(&other.measured)
            .for_each(|(own, other)| own.match_size(other));
    }
}

#[cold]
fn new_word_pairs() -> Box<WordPairs> {
    vec![0; PACKED_WORDS].try_into().expect("it has that length")
}

#[inline(always)]
pub(super) fn sized(buffer: &mut Vec<Block>, blocks: usize) -> &mut [Block] {
    if buffer.len() < blocks {
        buffer.resize(blocks, bytemuck::Zeroable::zeroed());
    }
    &mut buffer[..blocks]
}
