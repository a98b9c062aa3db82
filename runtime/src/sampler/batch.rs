//! Computes a few characters from their clips to their skins, while their memory is in the nearest caches.

use arrayvec::ArrayVec;

use super::job::{Job, Written};
use crate::asset::{BlockSet, prefetch_clip};
use crate::eval::{BatchMatrices, BatchSample, Evaluator, InLanes, Part, are_alike};
use crate::lazy::Lazy;
use crate::modify::{AnyModifier, Posed};
use crate::pose::{Detail, Pose, Skin};
use crate::program::{Inertia, Op};
use crate::simd::{Fetcher, MOST_LANES, Simd, prefetch_lines};

/// Jobs that can run side by side, and no more than the lanes.
#[derive(Default)]
pub(super) struct Batch<'a>(ArrayVec<Job<'a>, MOST_LANES>);

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn first(&self) -> &Job<'a> {
        &self.0[0]
    }

    #[inline(always)]
    pub fn is_full(&self, simd: Simd) -> bool {
        self.0.len() == simd.lanes()
    }

    #[inline(always)]
    pub fn push(&mut self, job: Job<'a>) {
        self.0.push(job);
    }

    /// With over half of the lanes empty, one by one is quicker.
    #[inline(always)]
    fn fills_lanes(&self, simd: Simd) -> bool {
        2 * self.0.len() >= simd.lanes() && self.0.len() > 2
    }

    /// Runs the players' ops, and gives what this has left in the evaluator's lanes.
    #[inline(always)]
    pub fn sample(
        &mut self,
        written: &Written<'a>,
        evaluator: &mut Evaluator,
        upcoming: Option<&Self>,
    ) -> InLanes<'a> {
        if self.plays_alike(written, evaluator.simd) {
            return self.sample_in_lanes(written, evaluator);
        }
        let mut jobs = &mut self.0[..];
        while let Some(job) = jobs.split_off_first_mut() {
            if let Some(next) = jobs.first().or(upcoming.map(Self::first)) {
                let samples = written.programs.program(next.sampling()).samples();
                samples.for_each(|(clip, at, _)| prefetch_clip(clip, at));
                prefetch_pose(next);
            }
            if job.is_sampled {
                let program = written.programs.program(job.sampling());
                let Pose { rig, detail, locals, .. } = job.pose;
                evaluator.run(program, job.inertia, Part::whole(rig, detail.as_ref()), locals);
            }
        }
        InLanes::default()
    }

    /// Whether it is worth sampling with a character in each lane, and can be.
    #[inline(always)]
    fn plays_alike(&self, written: &Written, simd: Simd) -> bool {
        let first = written.programs.program(self.first().layers());
        self.fills_lanes(simd)
            && self.first().pose.detail.is_none()
            && are_alike(first, self.0[1..].iter().map(|job| &written.programs.ops[job.layers()]))
    }

    #[inline(never)]
    fn sample_in_lanes(&mut self, written: &Written<'a>, evaluator: &mut Evaluator) -> InLanes<'a> {
        let program = written.programs.program(self.first().layers());
        let clip = program.first_clip();
        let mut ops = [program.ops; MOST_LANES];
        let mut poses = ArrayVec::new();
        let mut shared = None;
        for (job, ops) in self.0.iter_mut().zip(&mut ops) {
            *ops = &written.programs.ops[job.layers()];
            shared = Some(&job.pose.rig);
            poses.push(&mut job.pose.locals);
        }
        let Some(rig) = shared else { return InLanes::default() };
        evaluator.simd.run(BatchSample { rig, program, ops, poses, memory: &mut evaluator.batch });

        let mut in_lanes = InLanes { blocks: self.first().pose.locals.changed, clip };
        for job in &mut self.0 {
            if let Some(inertia) = job.inertia {
                let ops = &written.programs.ops[job.last_inertia()];
                evaluator.add_inertia(ops, inertia, &job.pose.rig, &mut job.pose.locals);
                in_lanes = InLanes::default();
            }
        }
        in_lanes
    }

    /// Runs the modifiers, and gives the blocks that they wrote.
    #[inline(always)]
    pub fn modify(&mut self, written: &mut Written, simd: Simd) -> BlockSet {
        let count = self.first().modifying().len();
        if count == 0 {
            return BlockSet::NONE;
        }
        let starts: ArrayVec<_, MOST_LANES> =
            self.0.iter().map(|job| job.modifying().start).collect();
        let mut characters = ArrayVec::new();
        let mut shared = None;
        for job in &mut self.0 {
            let Pose { rig, detail, locals, .. } = &mut *job.pose;
            shared = Some((&*rig, detail.as_ref()));
            characters.push((locals, job.place));
        }
        let Some((rig, detail)) = shared else { return BlockSet::NONE };
        let posed = &mut Posed { rig, detail, characters };
        (0..count).fold(BlockSet::NONE, |blocks, index| {
            let each =
                starts.iter().filter_map(|start| match written.programs.ops[start + index] {
                    Op::Modify { modifier, .. } => written.modifiers[modifier as usize].take(),
                    _ => None,
                });
            blocks | AnyModifier::apply(simd, &mut each.collect::<ArrayVec<_, MOST_LANES>>(), posed)
        })
    }

    /// Takes in jobs that have only their matrices to come, and finishes its own to make room.
    pub fn take_in(&mut self, other: Self, evaluator: &mut Evaluator) {
        for job in other.0 {
            let is_apart = self.0.first().is_some_and(|first| first.output() != job.output());
            if is_apart || self.is_full(evaluator.simd) {
                self.finish_alone(evaluator);
            }
            self.push(job);
        }
    }

    /// [`finish`](Self::finish), for one that has no batch before or after it.
    pub fn finish_alone(&mut self, evaluator: &mut Evaluator) {
        self.finish(evaluator, InLanes::default(), false, None);
    }

    /// Makes the matrices and skins, and so becomes empty. Meanwhile it fetches those of the `upcoming` batch,
    /// which has the same output, and its own unless that `is_fetched`.
    #[inline(never)]
    pub fn finish(
        &mut self,
        evaluator: &mut Evaluator,
        in_lanes: InLanes,
        is_fetched: bool,
        upcoming: Option<&Self>,
    ) {
        let is_in_lanes = self.fills_lanes(evaluator.simd);
        let mut locals = ArrayVec::new();
        let mut matrices = ArrayVec::new();
        let mut skins = ArrayVec::new();
        let mut shared = None;
        for Job { pose, skin, stores_matrices, .. } in self.0.drain(..) {
            if !stores_matrices {
                pose.matrices.forget();
                if skin.is_none() {
                    continue;
                }
            }
            if !is_in_lanes {
                pose.finish(evaluator.simd, skin);
                continue;
            }
            shared = Some((&pose.rig, pose.detail.as_ref()));
            locals.push(&pose.locals);
            if stores_matrices {
                matrices.push(pose.matrices.overwrite());
            }
            skins.extend(skin.map(Skin::matrices_mut));
        }
        if let Some((rig, detail)) = shared {
            let hierarchy = detail.map_or(rig.hierarchy(), Detail::hierarchy);
            let Evaluator { simd, batch: memory, .. } = evaluator;
            let jobs = || upcoming.map_or(&[][..], |batch| &batch.0).iter();
            let stored = jobs().filter(|job| job.stores_matrices);
            let upcoming = [
                Fetcher::new(stored.filter_map(|job| job.pose.matrices.last_made())),
                Fetcher::new(jobs().filter_map(|job| job.skin.as_deref()).map(Skin::matrices)),
            ];
            simd.run(BatchMatrices {
                rig,
                hierarchy,
                locals,
                matrices,
                skins,
                memory,
                in_lanes,
                is_fetched,
                upcoming,
            });
        }
    }
}

#[inline(always)]
fn prefetch_pose(job: &Job) {
    prefetch_lines(job.pose.locals.blocks.as_ptr(), 16);
    job.inertia.and_then(Lazy::get).into_iter().for_each(Inertia::prefetch);
}
