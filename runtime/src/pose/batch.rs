//! Groups characters into batches that fill the SIMD lanes, and runs the kernels on each.

use std::cell::RefCell;

use super::alone::{Alone, evaluate_one};
use super::evaluate::Batch;
use super::lanes::{MOST_LANES, One};
use super::scratch::Scratch;
use super::together::Together;
use super::union::{Live, Union};
use super::{Detail, Job, Op, Simd, Skin};
use crate::Rig;
use crate::asset::Quad;

/// Runs jobs on one thread.
#[derive(Default)]
pub(crate) struct Batcher {
    pub(super) simd: Simd,
    pub(super) scratch: Scratch,
    union: Union,
    /// How many of the last jobs are alike.
    streak: usize,
    /// Whether the poses are known to be few enough to stay in the cache. Fetching ahead then loses.
    pub cached: bool,
}

/// A batch costs as much as two or three characters do alone.
fn worth_batching(count: usize) -> usize {
    if count < 3 { 1 } else { count }
}

impl Batcher {
    /// Enough jobs that few batches have none after them to fetch, and few enough to stay cached.
    const STREAK: usize = 16 * MOST_LANES;

    pub fn new(simd: Simd) -> Self {
        Self { simd, ..Self::default() }
    }

    /// Lends this thread's own batcher, for calls that work on one character.
    pub fn with_local<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LOCAL: RefCell<Batcher> = RefCell::default());
        LOCAL.with_borrow_mut(work)
    }

    /// Runs the last jobs and removes them, if many in a row are alike.
    ///
    /// Call it as each job is added: that spares a crowd that is already in order from being sorted.
    #[inline(always)]
    pub fn run_if_alike(&mut self, ops: &mut Vec<Op>, jobs: &mut Vec<Job>) {
        let follows = matches!(&jobs[..], [.., before, last] if before.recipe == last.recipe);
        self.streak = if follows { self.streak + 1 } else { 1 };
        if self.streak == Self::STREAK {
            let start = jobs.len() - std::mem::take(&mut self.streak);
            self.run_alike(ops, &mut jobs[start..]);
            ops.truncate(jobs[start].ops.start as usize);
            jobs.truncate(start);
        }
    }

    #[inline(never)]
    fn run_alike(&mut self, ops: &[Op], jobs: &mut [Job]) {
        for next in (0..jobs.len()).step_by(self.simd.lanes()) {
            self.run_batch(ops, &mut jobs[next..], self.simd.lanes());
        }
    }

    pub fn run(&mut self, ops: &[Op], jobs: &mut [Job]) {
        jobs.sort_unstable_by_key(|job| job.recipe);
        // Lanes that play different clips are read one by one. So jobs with the same clips go
        // together first, and only the few left over from each set of clips are mixed.
        let (width, mut next, mut left_over) = (self.simd.lanes(), 0, 0);
        while let Some(first) = jobs.get(next) {
            let alike =
                jobs[next..].iter().take(width).take_while(|job| job.recipe == first.recipe);
            let count = alike.count();
            if 2 * count > width || count == jobs.len() {
                self.run_batch(ops, &mut jobs[next..], worth_batching(count));
                next += worth_batching(count);
            } else {
                (0..count).for_each(|i| jobs.swap(left_over + i, next + i));
                (left_over, next) = (left_over + count, next + count);
            }
        }
        let mut jobs = &mut jobs[..left_over];
        jobs.sort_unstable_by_key(|job| (job.roles, job.ops(ops).first().map(|op| op.clip.0.id)));
        while let Some(first) = jobs.first() {
            let count = jobs.iter().take(width).take_while(|job| job.roles == first.roles).count();
            self.run_batch(ops, jobs, worth_batching(count));
            jobs = &mut jobs[worth_batching(count)..];
        }
    }

    /// Runs the first `count` of `jobs`. The others are those that will probably run next.
    fn run_batch(&mut self, ops: &[Op], jobs: &mut [Job], count: usize) {
        let (jobs, later) = jobs.split_at_mut(count);
        let later = if self.cached { &[] } else { &*later };
        let (next, later) = later.split_at(count.min(later.len()));
        later.iter().take(count).for_each(|job| job.prefetch(ops));

        let (recipe, mut lanes) = (jobs[0].recipe, [jobs[0].ops(ops); MOST_LANES]);
        lanes.iter_mut().zip(&*jobs).for_each(|(lane, job)| *lane = job.ops(ops));
        let uniform = jobs.iter().all(|job| job.recipe == recipe);

        let [Job { pose, skin, .. }, others @ ..] = jobs else { return };
        let (rig, detail, pose) = pose.split();
        let one_clip = Live::of_one_clip(lanes[0], detail).filter(|_| uniform);
        // What is worked out for a recipe is kept only where the next batch is likely to use it.
        let likely = one_clip.is_some() || count == 1 || count == self.simd.lanes();
        let kept = (uniform && likely).then_some(recipe);
        let live = one_clip.unwrap_or_else(|| self.union.live(rig, detail, &lanes[..count], kept));
        // A batch samples into scratch memory, and a lone character straight into its pose.
        let filled = self.scratch.begin(kept.filter(|_| count > 1))
            || count == 1 && one_clip.is_some() && pose.is_written_for(recipe);
        let hierarchy = detail.map_or(&rig.0.hierarchy, Detail::hierarchy);
        let batch = &Batch { rig, ops: &lanes, live, reduced: detail.is_some(), uniform, filled };
        let pose = pose.open(recipe, live.still, hierarchy);
        let (first, scratch) =
            ((pose, skin.as_deref_mut().map(Skin::quads_mut)), &mut self.scratch);
        match others {
            [] => self.simd.run(Alone { batch, hierarchy, scratch, out: first }),
            _ => self.simd.run(Together { batch, hierarchy, scratch, first, others, next }),
        }
    }

    /// The local pose of one character, as a function from a quad's index to the quad.
    pub fn locals<'a>(&'a mut self, rig: &'a Rig, ops: &'a [Op]) -> impl Fn(usize) -> Quad {
        let live = self.union.live(rig, None, &[ops], None);
        self.scratch.begin(None);
        let quads = self.scratch.result.quads::<One>(rig.0.shape.quads());
        let ops = &[ops; MOST_LANES];
        let batch = Batch { rig, ops, live, reduced: false, uniform: true, filled: false };
        evaluate_one(&batch, &mut self.scratch.spare, quads);
        move |quad| if live.quads.has[quad] { quads[quad] } else { live.still.quads[quad] }
    }

    /// Grows to be as large as `other`, so that neither allocates when they swap jobs.
    #[cfg(feature = "ecs")]
    pub fn match_size(&mut self, other: &mut Self) {
        self.scratch.match_size(&mut other.scratch);
        self.union.reserve(other.union.room);
    }
}
