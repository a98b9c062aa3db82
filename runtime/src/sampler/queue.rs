//! Characters whose programs are written, and the order in which they are computed.
//!
//! Those that are alike in their [`Output`] and their modifiers form a group, whatever they play, and each
//! group fills batches. A rig's batches run one after another, so its clips stay in the cache.

use super::batch::Batch;
use super::job::{Character, Job, Output, Written};
use crate::eval::Evaluator;
use crate::program::recycle;

/// So many wait at most: enough to fill the lanes for several rigs, and few enough to stay cached.
const MOST_BATCHES: usize = 128;

#[derive(Default)]
pub(crate) struct Queue<'a> {
    written: Written<'a>,
    /// Each with the number of the batch to run after it.
    batches: Vec<(Batch<'a>, usize)>,
    groups: Vec<Group>,
}

struct Group {
    /// Those of its jobs.
    output: Output,
    modifiers_key: u32,
    /// Its first batch, and the one that it is filling.
    first: usize,
    last: usize,
}

const NO_BATCH: usize = usize::MAX;

impl<'a> Queue<'a> {
    #[inline(always)]
    pub fn push(&mut self, evaluator: &mut Evaluator, character: Character<'a>) {
        let job = Job::new(character, &mut self.written);
        let output = job.output();
        let modifiers_key = job.modifiers_key(&self.written);
        let group = self.groups.iter_mut().find(|group| {
            let partner = || self.batches[group.last].0.first();
            group.output == output
                && group.modifiers_key == modifiers_key
                && (modifiers_key == 0 || partner().modifies_with(&job, &self.written))
        });
        let new = self.batches.len();
        match group {
            Some(group) => {
                let (batch, next) = &mut self.batches[group.last];
                if !batch.is_full(evaluator.simd) {
                    return batch.push(job);
                }
                *next = new;
                group.last = new;
            }
            None => {
                // How jobs fall into groups changes from step to step, and a warm one allocates nothing.
                self.reserve();
                self.groups.push(Group { output, modifiers_key, first: new, last: new });
            }
        }
        self.batches.push((Batch::default(), NO_BATCH));
        self.batches[new].0.push(job);
        if self.batches.len() == MOST_BATCHES {
            self.run(evaluator);
        }
    }

    /// Computes all that wait.
    #[inline(never)]
    pub fn run(&mut self, evaluator: &mut Evaluator) {
        let Self { written, batches, groups } = self;
        groups.sort_unstable_by_key(|group| group.output);
        let mut next = NO_BATCH;
        for group in groups.drain(..).rev() {
            batches[group.last].1 = std::mem::replace(&mut next, group.first);
        }

        // The few that a group has left over share their matrices' lanes with others of their rig.
        let mut leftovers = Batch::default();
        let mut is_fetched = false;
        while let Some((batch, after)) = batches.get_mut(next) {
            let mut batch = std::mem::take(batch);
            next = *after;
            let upcoming = batches.get(next).map(|(batch, _)| batch);
            let mut in_lanes = batch.sample(written, evaluator, upcoming);
            in_lanes.blocks = in_lanes.blocks & !batch.modify(written, evaluator.simd);
            if !batch.is_full(evaluator.simd) {
                leftovers.take_in(batch, evaluator);
                continue;
            }
            let upcoming = upcoming.filter(|upcoming| {
                upcoming.is_full(evaluator.simd)
                    && upcoming.first().output() == batch.first().output()
            });
            batch.finish(evaluator, in_lanes, is_fetched, upcoming);
            is_fetched = upcoming.is_some();
        }
        leftovers.finish_alone(evaluator);
        batches.clear();
        written.clear();
    }

    fn reserve(&mut self) {
        self.batches.reserve_exact(MOST_BATCHES - self.batches.len());
        self.groups.reserve_exact(MOST_BATCHES - self.groups.len());
    }

    /// An empty queue in the same memory, for borrowing anew.
    #[inline(always)]
    pub fn recycle<'b>(self) -> Queue<'b> {
        let Self { written, batches, groups } = self;
        Queue { written: written.recycle(), batches: recycle(batches), groups }
    }

    /// Grows to be as large as `other`. Both are empty.
    pub fn match_size(&mut self, other: &Self) {
        self.written.match_size(&other.written);
        if other.batches.capacity() > 0 {
            self.reserve();
        }
    }
}
