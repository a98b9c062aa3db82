//! Computes a few characters from their clips to their skins, while their memory is in the nearest caches.

use arrayvec::ArrayVec;

use super::job::{Job, Written};
use super::order::Order;
use crate::asset::{BlockSet, prefetch_clip};
use crate::eval::{BatchMatrices, BatchSample, Evaluator, InLanes, Part, are_alike};
use crate::lazy::Lazy;
use crate::modify::{AnyModifier, Posed};
use crate::pose::Pose;
use crate::program::{Op, PoseOffset};
use crate::simd::{Fetcher, MOST_LANES, Simd};

/// Jobs of one output, and no more than the lanes.
#[derive(Default)]
pub(super) struct Batch<'a, 'o> {
    jobs: ArrayVec<Job<'a>, MOST_LANES>,
    order: &'o [Order],
}

impl<'a, 'o> Batch<'a, 'o> {
    /// Takes the `jobs` that come first in what is `left` of their order.
    #[inline(always)]
    pub fn refill(&mut self, left: &mut &'o [Order], jobs: &mut [Option<Job<'a>>], simd: Simd) {
        let is_alike = |order: &&Order| order.output() == left[0].output();
        let count = left.iter().take(simd.lanes()).take_while(is_alike).count();
        (self.order, *left) = left.split_at(count);
        self.jobs.clear();
        for order in self.order {
            if let Some(job) = jobs[order.job()].take() {
                self.jobs.push(job);
            }
        }
    }

    /// Starts to fetch its clips, and gives `fetcher` the characters' own memory in the order that it will be used.
    #[inline(never)]
    pub fn fetch_by(&self, written: &Written, fetcher: &mut Fetcher) {
        let mut last = std::ptr::null();
        for job in &self.jobs {
            for (clip, at, _) in written.programs.program(job.sampling()).samples() {
                if !std::ptr::eq(std::mem::replace(&mut last, clip), clip) {
                    prefetch_clip(clip, at);
                }
            }
        }
        fetcher.clear();
        for Job { pose, inertia, .. } in &self.jobs {
            let unscaled = &pose.locals.blocks[..2 * pose.rig.layout().node_blocks()];
            fetcher.add(pose.locals.changed.up_to_last(unscaled));
            if let Some(inertia) = inertia.and_then(Lazy::get) {
                for PoseOffset { blocks, moved } in &inertia.offsets {
                    fetcher.add(moved.up_to_last(blocks));
                }
            }
        }
        for Job { pose, skin, stores_matrices, .. } in &self.jobs {
            if *stores_matrices {
                fetcher.add(pose.matrices.last_made().unwrap_or(&[]));
            }
            if let Some(skin) = skin {
                fetcher.add(skin.matrices());
            }
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    #[inline(always)]
    fn first(&self) -> &Job<'a> {
        &self.jobs[0]
    }

    /// With over half of the lanes empty, one by one is quicker.
    #[inline(always)]
    fn fills_lanes(&self, simd: Simd) -> bool {
        2 * self.jobs.len() >= simd.lanes() && self.jobs.len() > 2
    }

    /// Runs the players' ops, and gives what this has left in the evaluator's lanes.
    #[inline(always)]
    pub fn sample(&mut self, written: &Written<'a>, evaluator: &mut Evaluator) -> InLanes<'a> {
        if self.plays_alike(written, evaluator.simd) {
            return self.sample_in_lanes(written, evaluator);
        }
        for job in self.jobs.iter_mut().filter(|job| job.is_sampled) {
            evaluator.fetcher.fetch_for_a_pose();
            let program = written.programs.program(job.sampling());
            let Pose { rig, detail, locals, .. } = job.pose;
            evaluator.run(program, job.inertia, Part::whole(rig, detail.as_ref()), locals);
        }
        InLanes::default()
    }

    /// Whether it is worth sampling with a character in each lane, and can be.
    #[inline(always)]
    fn plays_alike(&self, written: &Written, simd: Simd) -> bool {
        let first = written.programs.program(self.first().layers());
        self.fills_lanes(simd)
            && self.first().pose.detail.is_none()
            && are_alike(
                first,
                self.jobs[1..].iter().map(|job| &written.programs.ops[job.layers()]),
            )
    }

    #[inline(never)]
    fn sample_in_lanes(&mut self, written: &Written<'a>, evaluator: &mut Evaluator) -> InLanes<'a> {
        let program = written.programs.program(self.first().layers());
        let clip = program.first_clip();
        let mut ops = [program.ops; MOST_LANES];
        let mut poses = ArrayVec::<_, MOST_LANES>::new();
        let mut shared = None;
        for (job, ops) in self.jobs.iter_mut().zip(&mut ops) {
            *ops = &written.programs.ops[job.layers()];
            shared = Some(&job.pose.rig);
            poses.push(&mut job.pose.locals);
        }
        let Some(rig) = shared else { return InLanes::default() };
        let Evaluator { simd, batch: memory, fetcher, .. } = evaluator;
        simd.run(BatchSample { rig, program, ops: &ops, poses: &mut poses, memory, fetcher });
        drop(poses);

        let mut in_lanes = InLanes { blocks: self.first().pose.locals.changed, clip };
        for job in &mut self.jobs {
            if let Some(inertia) = job.inertia {
                evaluator.fetcher.fetch_for_a_pose();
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
        let mut blocks = BlockSet::NONE;
        let mut left = &mut self.jobs[..];
        for group in self.order.chunk_by(|a, b| a.modifiers() == b.modifiers()) {
            let jobs;
            (jobs, left) = left.split_at_mut(group.len());
            if !jobs[0].modifying().is_empty() {
                blocks |= modify(jobs, written, simd);
            }
        }
        blocks
    }

    /// Makes the matrices and skins.
    #[inline(never)]
    pub fn finish(&mut self, evaluator: &mut Evaluator, in_lanes: InLanes) {
        let stores_matrices = self.first().stores_matrices;
        if !stores_matrices {
            self.jobs.iter_mut().for_each(|job| job.pose.matrices.forget());
            if self.first().skin.is_none() {
                return;
            }
        }
        if !self.fills_lanes(evaluator.simd) {
            for Job { pose, skin, .. } in &mut self.jobs {
                evaluator.finish(pose, skin.as_deref_mut(), stores_matrices);
            }
            return;
        }
        let mut locals = ArrayVec::<_, MOST_LANES>::new();
        let mut matrices = ArrayVec::<_, MOST_LANES>::new();
        let mut skins = ArrayVec::<_, MOST_LANES>::new();
        let mut shared = None;
        for Job { pose, skin, .. } in &mut self.jobs {
            let Pose { rig, detail, locals: own, matrices: stored, .. } = &mut **pose;
            shared = Some((&*rig, detail.as_ref()));
            locals.push(&*own);
            if stores_matrices {
                matrices.push(stored.overwrite());
            }
            if let Some(skin) = skin {
                skins.push(skin.matrices_mut());
            }
        }
        let Some((rig, detail)) = shared else { return };
        let Evaluator { simd, batch: memory, fetcher, .. } = evaluator;
        simd.run(BatchMatrices {
            rig,
            hierarchy: detail.map_or(rig.hierarchy(), |detail| detail.hierarchy()),
            locals: &locals,
            matrices: &mut matrices,
            skins: &mut skins,
            memory,
            in_lanes,
            fetcher,
        });
    }
}

/// Runs the modifiers of `jobs` side by side, and gives the blocks that they wrote.
#[inline(never)]
fn modify(jobs: &mut [Job], written: &mut Written, simd: Simd) -> BlockSet {
    let count = jobs[0].modifying().len();
    let mut starts = ArrayVec::<_, MOST_LANES>::new();
    let mut characters = ArrayVec::new();
    let mut shared = None;
    for job in jobs {
        starts.push(job.modifying().start);
        let Pose { rig, detail, locals, .. } = &mut *job.pose;
        shared = Some((&*rig, detail.as_ref()));
        characters.push((locals, job.place));
    }
    let Some((rig, detail)) = shared else { return BlockSet::NONE };
    let posed = &mut Posed { rig, detail, characters };
    (0..count).fold(BlockSet::NONE, |blocks, index| {
        let mut each = ArrayVec::<_, MOST_LANES>::new();
        each.extend(starts.iter().filter_map(|start| match written.programs.ops[start + index] {
            Op::Modify { modifier, .. } => written.modifiers[modifier as usize].take(),
            _ => None,
        }));
        blocks | AnyModifier::apply(simd, &mut each, posed)
    })
}
