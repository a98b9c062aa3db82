//! One thread's means of running programs.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::blend::ShowThrough;
use super::inertia::{Measure, carry_on};
use super::lane_blocks::LaneMemory;
use super::layers::Layers;
use super::scratch::sized;
use crate::asset::{Block, BlockSet, ClipData, Rig};
use crate::pose::{Detail, Locals, MaskData};
use crate::program::{Inertia, OldPose, Op, PoseOffset, Program, Request};
use crate::simd::{Simd, prefetch_lines};

/// Its working memory. It grows to fit, and nothing in it outlasts a call.
#[derive(Default)]
pub(crate) struct Evaluator {
    pub simd: Simd,
    /// For kernels with a node in each lane.
    layers: Vec<Block>,
    /// For kernels with a character in each lane.
    pub batch: LaneMemory,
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
    pub fn run<C: Borrow<ClipData>, M: Borrow<MaskData>>(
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
        let program = Program::<&ClipData, &MaskData> { ops, clips: &[], masks: &[] };
        let offsets = &inertia.offsets;
        let layers = Layers { simd: self.simd, program, offsets, rig, wanted: BlockSet::ALL };
        layers.run_from(0, &mut self.layers, pose);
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
    fn run_ops<C: Borrow<ClipData>, M: Borrow<MaskData>>(
        &mut self,
        program: Program<C, M>,
        offsets: &[PoseOffset],
        part: Part,
        pose: &mut Locals,
    ) {
        let Part { rig, blocks: wanted, .. } = part;
        Layers { simd: self.simd, program, offsets, rig, wanted }.run(&mut self.layers, pose);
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
        sized(&mut self.layers, other.layers.len());
        sized(&mut self.batch.0, other.batch.0.len());
        self.measured
            .iter_mut()
            .zip(&other.measured)
            .for_each(|(own, other)| own.match_size(other));
    }
}
