//! Groups characters into batches that fill the SIMD lanes, and runs the kernels on each.

use std::cell::RefCell;
use std::ops::Range;

use super::alone::{Alone, evaluate_one};
use super::evaluate::Batch;
use super::lanes::{MOST_LANES, One};
use super::model::Together;
use super::op::hash;
use super::scratch::Scratch;
use super::union::{Live, Union};
use super::{Detail, Op, Pose, Simd, Skin};
use crate::Rig;
use crate::asset::Quad;

/// One character's work.
pub(crate) struct Job<'a> {
    key: Key,
    ops: Range<u32>,
    pub(super) pose: &'a mut Pose,
    skin: Option<&'a mut Skin>,
}

/// Sorting by this brings together the jobs that batch best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// A hash of what a batch must have in common: the rig, the detail and the ops' roles.
    roles: u64,
    first_clip: u64,
    /// A hash of the roles and all the clips.
    whole: u64,
}

impl<'a> Job<'a> {
    /// The job of `ops[first..]`, which are of the same rig as `pose`.
    #[inline(always)]
    pub fn new(ops: &[Op], first: usize, pose: &'a mut Pose, skin: Option<&'a mut Skin>) -> Self {
        let detail = pose.detail().map_or(0, Detail::id);
        let (mut roles, mut clips) = (pose.rig.0.fingerprint.wrapping_add(detail << 8), !0);
        for Op { clip, role, .. } in &ops[first..] {
            let mask = role.mask.map_or(0, |mask| mask.id());
            roles = hash(roles, mask ^ (role.mode as u64) << 1 ^ u64::from(role.ends_layer));
            clips = hash(clips, clip.0.id);
        }
        let first_clip = ops.get(first).map_or(0, |op| op.clip.0.id);
        let key = Key { roles, first_clip, whole: roles ^ clips };
        Self { key, ops: first as u32..ops.len() as u32, pose, skin }
    }

    #[inline(always)]
    fn ops<'b>(&self, all: &'b [Op<'b>]) -> &'b [Op<'b>] {
        &all[self.ops.start as usize..self.ops.end as usize]
    }
}

/// Runs jobs on one thread.
#[derive(Default)]
pub(crate) struct Batcher {
    pub(super) simd: Simd,
    pub(super) scratch: Scratch,
    union: Union,
    /// How many of the last jobs are alike.
    streak: usize,
}

impl Batcher {
    pub fn new(simd: Simd) -> Self {
        Self { simd, ..Self::default() }
    }

    /// Lends this thread's own batcher, for calls that work on one character.
    pub fn with_local<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LOCAL: RefCell<Batcher> = RefCell::default());
        LOCAL.with_borrow_mut(work)
    }

    /// Runs the last jobs and removes them, if they are alike and fill a batch.
    ///
    /// Call it as each job is added: that spares a crowd that is already in order from being sorted.
    #[inline(always)]
    pub fn run_if_full(&mut self, ops: &mut Vec<Op>, jobs: &mut Vec<Job>) {
        let follows = matches!(&jobs[..], [.., before, last] if before.key.whole == last.key.whole);
        self.streak = if follows { self.streak + 1 } else { 1 };
        if self.streak == self.simd.lanes() {
            let start = jobs.len() - std::mem::take(&mut self.streak);
            let first = jobs[start].ops.start;
            self.run_batch(ops, &mut jobs[start..]);
            jobs.truncate(start);
            ops.truncate(first as usize);
        }
    }

    pub fn run(&mut self, ops: &[Op], jobs: &mut [Job]) {
        jobs.sort_unstable_by_key(|job| (job.key, job.ops.start));
        // Each further clip in a batch costs one more sampling. So jobs with the same clips go
        // together first, and only the few left over from each set of clips are mixed.
        let (width, mut next, mut left_over) = (self.simd.lanes(), 0, 0);
        while let Some(first) = jobs.get(next) {
            let count =
                jobs[next..].iter().take(width).take_while(|job| job.key == first.key).count();
            if 2 * count > width {
                self.run_batch(ops, &mut jobs[next..next + count]);
            } else {
                (0..count).for_each(|i| jobs.swap(left_over + i, next + i));
                left_over += count;
            }
            next += count;
        }
        for fitting in jobs[..left_over].chunk_by_mut(|a, b| a.key.roles == b.key.roles) {
            for jobs in fitting.chunks_mut(width) {
                // A batch costs as much as two or three characters do alone.
                let size = if jobs.len() < 3 { 1 } else { width };
                jobs.chunks_mut(size).for_each(|jobs| self.run_batch(ops, jobs));
            }
        }
    }

    fn run_batch(&mut self, ops: &[Op], jobs: &mut [Job]) {
        let (key, mut lanes) = (jobs[0].key, [jobs[0].ops(ops); MOST_LANES]);
        lanes.iter_mut().zip(&*jobs).for_each(|(lane, job)| *lane = job.ops(ops));
        let recipe = jobs.iter().all(|job| job.key.whole == key.whole).then_some(key.whole);

        let (count, [first, others @ ..]) = (jobs.len(), &mut *jobs) else { return };
        let (rig, detail, first) = first.pose.split();
        let one_clip = recipe.and_then(|_| Live::of_one_clip(lanes[0], detail));
        let live =
            one_clip.unwrap_or_else(|| self.union.live(rig, detail, &lanes[..count], recipe));
        let result_of = one_clip.filter(|_| count > 1).map(|live| live.key);
        let filled = std::mem::replace(&mut self.scratch.result_of, result_of)
            .is_some_and(|key| Some(key) == result_of);
        let hierarchy = detail.map_or(&rig.0.hierarchy, Detail::hierarchy);
        let batch = &Batch { rig, ops: &lanes, live, reduced: detail.is_some(), filled };
        let (first, scratch) = (first.open(live), &mut self.scratch);
        match others {
            [] => self.simd.run(Alone { batch, hierarchy, scratch, pose: first }),
            _ => self.simd.run(Together { batch, hierarchy, scratch, first, others }),
        }
        for job in jobs {
            job.skin.iter_mut().for_each(|skin| skin.update_at(self.simd, job.pose));
        }
    }

    /// The local pose of one character, as a function from a quad's index to the quad.
    pub fn locals<'a>(&'a mut self, rig: &'a Rig, ops: &'a [Op]) -> impl Fn(usize) -> Quad {
        let live = self.union.live(rig, None, &[ops], None);
        self.scratch.result_of = None;
        let quads = self.scratch.result.quads::<One>(rig.0.shape.quads());
        let batch = Batch { rig, ops: &[ops; MOST_LANES], live, reduced: false, filled: false };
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
