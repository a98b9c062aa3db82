//! Characters whose programs are written, and the order in which they are computed.
//!
//! They are sorted by their [`Output`], then by their modifiers and then by their clips, and cut into batches.
//! So a batch has one rig, and as much else in common as its rig's characters allow.

use super::batch::Batch;
use super::job::{Character, Job, Output, Written};
use super::order::{MOST_GROUPS, MOST_JOBS, Order};
use crate::eval::Evaluator;
use crate::program::recycle;

#[derive(Default)]
pub(crate) struct Queue<'a> {
    written: Written<'a>,
    /// As they came. Each is taken out when its batch is the next to run.
    jobs: Vec<Option<Job<'a>>>,
    order: Vec<Order>,
    groups: Vec<Group>,
}

/// Jobs that are alike in their output and their modifiers.
struct Group {
    output: Output,
    modifiers_key: u32,
    /// The first job, and the first group of this output.
    first_job: usize,
    first_group: usize,
}

impl<'a> Queue<'a> {
    #[inline(always)]
    pub fn push(&mut self, evaluator: &mut Evaluator, character: Character<'a>) {
        let first_clip = self.written.programs.clips.len();
        let job = Job::new(character, &mut self.written);
        let output = job.output();
        let modifiers_key = job.modifiers_key(&self.written);
        let found = self.groups.iter().position(|group| {
            let modifies_with =
                |partner: &Job| partner.modifies_with(job.modifying(), &self.written);
            group.output == output
                && group.modifiers_key == modifiers_key
                && (modifiers_key == 0
                    || self.jobs[group.first_job].as_ref().is_some_and(modifies_with))
        });
        let group = found.unwrap_or_else(|| self.add_group(output, modifiers_key));
        let clips = &self.written.programs.clips[first_clip..];
        self.order.push(Order::new(self.groups[group].first_group, group, clips, self.jobs.len()));
        self.jobs.push(Some(job));
        if self.jobs.len() == MOST_JOBS || self.groups.len() == MOST_GROUPS {
            self.run(evaluator);
        }
    }

    /// For the job that comes next. It gives the group's number.
    #[cold]
    fn add_group(&mut self, output: Output, modifiers_key: u32) -> usize {
        // How jobs fall into groups changes from step to step, and a warm one allocates nothing.
        self.reserve();
        let new = self.groups.len();
        let first_group = self.groups.iter().position(|own| own.output == output).unwrap_or(new);
        self.groups.push(Group { output, modifiers_key, first_job: self.jobs.len(), first_group });
        new
    }

    /// Computes all that wait.
    #[inline(never)]
    pub fn run(&mut self, evaluator: &mut Evaluator) {
        let Self { written, jobs, order, groups } = self;
        order.sort_unstable();
        let mut left = &order[..];
        let [mut batch, mut upcoming] = [&mut Batch::default(), &mut Batch::default()];
        batch.refill(&mut left, jobs, evaluator.simd);
        batch.fetch_by(written, &mut evaluator.fetcher);
        while !batch.is_empty() {
            upcoming.refill(&mut left, jobs, evaluator.simd);
            upcoming.fetch_by(written, &mut evaluator.fetcher);
            let mut in_lanes = batch.sample(written, evaluator);
            in_lanes.blocks = in_lanes.blocks & !batch.modify(written, evaluator.simd);
            batch.finish(evaluator, in_lanes);
            std::mem::swap(&mut batch, &mut upcoming);
        }
        order.clear();
        jobs.clear();
        groups.clear();
        written.clear();
    }

    fn reserve(&mut self) {
        self.jobs.reserve_exact(MOST_JOBS - self.jobs.len());
        self.order.reserve_exact(MOST_JOBS - self.order.len());
        self.groups.reserve_exact(MOST_GROUPS - self.groups.len());
    }

    /// An empty queue in the same memory, for borrowing anew.
    #[inline(always)]
    pub fn recycle<'b>(self) -> Queue<'b> {
        let Self { written, jobs, order, groups } = self;
        Queue { written: written.recycle(), jobs: recycle(jobs), order, groups }
    }

    /// Grows to be as large as `other`. Both are empty.
    pub fn match_size(&mut self, other: &Self) {
        self.written.match_size(&other.written);
        if other.jobs.capacity() > 0 {
            self.reserve();
        }
    }
}
