//! Runs the modifiers that remember anything, for characters that have no pose to run them on.

use arrayvec::ArrayVec;

use crate::eval::Evaluator;
use crate::math::{Matrix, Transform};
use crate::modify::{Modifiers, Posed};
use crate::player::Player;
use crate::pose::{Pose, Stage};
use crate::sampler::ChainSampler;
use crate::simd::MOST_LANES;

/// One thread's poses to work in.
#[derive(Default)]
pub(crate) struct ChainMemory(Vec<ChainSampler>);

impl ChainMemory {
    /// Grows to be as large as `other`.
    pub fn match_size(&mut self, other: &Self) {
        self.0.resize_with(self.0.len().max(other.0.len()), ChainSampler::default);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| own.match_size(other));
    }
}

pub(crate) struct ChainJob<'a> {
    pub pose: &'a Pose,
    pub player: &'a Player,
    pub modifiers: &'a mut Modifiers,
    pub place: &'a Transform,
}

/// Neighbours that are alike wait here, until they fill the lanes.
pub(crate) struct Chains<'a> {
    memory: &'a mut ChainMemory,
    jobs: ArrayVec<ChainJob<'a>, MOST_LANES>,
}

impl<'a> Chains<'a> {
    #[inline(always)]
    pub fn new(memory: &'a mut ChainMemory) -> Self {
        Self { memory, jobs: ArrayVec::new() }
    }

    /// If its modifiers are still to come, its feet are only found, for the game to look under.
    #[inline(never)]
    pub fn push(&mut self, evaluator: &mut Evaluator, job: ChainJob<'a>, is_modified: bool) {
        let Pose { rig, detail, stage, .. } = job.pose;
        if !(is_modified || *stage == Stage::Sampled) || !job.modifiers.split(rig, job.place) {
            return;
        }
        let is_alike = |first: &ChainJob| {
            (&first.pose.rig, &first.pose.detail) == (rig, detail)
                && first.pose.stage == *stage
                && first.modifiers.solve_with(job.modifiers, rig)
        };
        if self.jobs.len() == evaluator.simd.lanes() || !self.jobs.first().is_none_or(is_alike) {
            self.run(evaluator);
        }
        self.jobs.push(job);
    }

    /// Works out all that wait.
    #[inline(always)]
    pub fn run(&mut self, evaluator: &mut Evaluator) {
        if !self.jobs.is_empty() {
            self.run_batch(evaluator);
        }
    }

    #[inline(never)]
    fn run_batch(&mut self, evaluator: &mut Evaluator) {
        let Pose { rig, detail, stage, .. } = self.jobs[0].pose;
        let detail = detail.as_ref();
        let blocks = self.jobs[0].modifiers.blocks_to_solve(rig);
        let samplers = &mut self.memory.0;
        samplers.resize_with(MOST_LANES, ChainSampler::default);

        let mut each = ArrayVec::<_, MOST_LANES>::new();
        let mut characters = ArrayVec::new();
        for (job, sampler) in self.jobs.drain(..).zip(&mut *samplers) {
            sampler.sample(evaluator, job.player, detail, blocks);
            characters.push((&mut sampler.locals, job.place));
            each.push(job.modifiers);
        }
        let mut posed = Posed { rig, detail, characters };
        if *stage > Stage::Sampled {
            return Modifiers::solve(evaluator.simd, &mut each, &mut posed);
        }
        drop(posed);
        for (modifiers, sampler) in each.into_iter().zip(samplers) {
            let matrix = |node| sampler.model_matrix(rig, detail, node).unwrap_or(Matrix::IDENTITY);
            modifiers.note_feet(rig, matrix);
        }
    }
}
