//! Groups characters into batches that fill the SIMD lanes, and runs the kernels on each.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::evaluate::{Batch, evaluate};
use super::lanes::{Lanes, MOST_LANES, One};
use super::model::{self, Targets};
use super::scratch::Scratch;
use super::simd::Kernel;
use super::{Detail, Mode, Op, Pose, Simd, Skin};
use crate::Rig;
use crate::asset::{Locals, Quad, QuadSet};

/// One character's work.
pub(crate) struct Job<'a> {
    /// Hashes of what a batch must have in common, and of the clips, which it had better.
    key: (u64, u64),
    ops: Range<usize>,
    pose: &'a mut Pose,
    skin: Option<&'a mut Skin>,
}

#[inline(always)]
fn hash(state: u64, value: u64) -> u64 {
    let mixed = (state ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

impl<'a> Job<'a> {
    /// The job of `ops[first..]`, which are of the same rig as `pose`.
    #[inline(always)]
    pub fn new(ops: &[Op], first: usize, pose: &'a mut Pose, skin: Option<&'a mut Skin>) -> Self {
        let detail = pose.detail().map_or(0, Detail::id);
        let mut key = (hash(pose.rig.0.fingerprint, detail), 0u64);
        for Op { clip, role, .. } in &ops[first..] {
            let mask = role.mask.map_or(0, |mask| mask.id());
            key.0 = hash(key.0, mask << 8 | (role.mode as u64) << 1 | u64::from(role.ends_layer));
            // Not mixed, so that sorting brings together jobs that share only their first clip.
            key.1 = key.1.rotate_left(16) ^ clip.0.id;
        }
        Self { key, ops: first..ops.len(), pose, skin }
    }

    /// Whether the two can share a batch. Equal hashes alone could be an accident.
    #[inline(always)]
    fn fits(&self, other: &Self, ops: &[Op]) -> bool {
        let (own, others) = (&ops[self.ops.clone()], &ops[other.ops.clone()]);
        self.key.0 == other.key.0
            && self.pose.rig == other.pose.rig
            && self.pose.detail() == other.pose.detail()
            && own.len() == others.len()
            && own.iter().zip(others).all(|(a, b)| a.role == b.role)
    }
}

/// Runs jobs on one thread.
#[derive(Default)]
pub(crate) struct Batcher {
    pub simd: Simd,
    pub(super) scratch: Scratch,
    union: Union,
}

impl Batcher {
    /// Lends this thread's own batcher, for calls that work on one character.
    pub fn with_local<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LOCAL: RefCell<Batcher> = RefCell::default());
        LOCAL.with_borrow_mut(work)
    }

    pub fn run(&mut self, ops: &[Op], jobs: &mut [Job]) {
        if !jobs.is_sorted_by_key(|job| job.key) {
            jobs.sort_unstable_by_key(|job| (job.key, job.ops.start));
        }
        // Each further clip in a batch costs one more sampling. So jobs with the same clips go
        // together first, and only the few left over from each set of clips are mixed.
        let (width, mut next, mut left_over) = (self.simd.lanes(), 0, 0);
        while let Some(first) = jobs.get(next) {
            let same = |job: &&Job| job.key == first.key && job.fits(first, ops);
            let count = 1 + jobs[next + 1..].iter().take(width - 1).take_while(same).count();
            if 2 * count >= width {
                self.run_batch(ops, &mut jobs[next..next + count]);
            } else {
                (0..count).for_each(|i| jobs.swap(left_over + i, next + i));
                left_over += count;
            }
            next += count;
        }
        for fitting in jobs[..left_over].chunk_by_mut(|a, b| a.fits(b, ops)) {
            for jobs in fitting.chunks_mut(width) {
                // A vector costs as much as two or three characters do alone.
                let size = if jobs.len() < 3 { 1 } else { width };
                jobs.chunks_mut(size).for_each(|jobs| self.run_batch(ops, jobs));
            }
        }
    }

    fn run_batch(&mut self, ops: &[Op], jobs: &mut [Job]) {
        let mut lanes = [&ops[jobs[0].ops.clone()]; MOST_LANES];
        lanes.iter_mut().zip(&*jobs).for_each(|(lane, job)| *lane = &ops[job.ops.clone()]);
        let (count, mut targets): (_, Targets) = (jobs.len(), [&[]; MOST_LANES]);
        let mut poses = jobs.iter_mut().map(|job| job.pose.open());
        let Some(first) = poses.next() else { return };
        let (rig, detail) = (first.rig, first.detail);
        let (live, still, key) = self.union.live(rig, detail, &lanes[..count]);
        for (target, pose) in targets.iter_mut().zip([first].into_iter().chain(poses)) {
            // What is not live was written by an earlier step, unless other quads were live then.
            if std::mem::replace(pose.written_for, key) != key {
                pose.quads[..still.quads.len()].copy_from_slice(&still.quads);
            }
            *target = Cell::from_mut(pose.quads).as_slice_of_cells();
        }
        let spare = targets[0];
        targets[count..].fill(spare);

        let batch = &Batch { rig, ops: lanes, live, still, reduced: detail.is_some() };
        let kernel = Characters { batch, detail, scratch: &mut self.scratch, targets };
        if count == 1 { Simd::SCALAR } else { self.simd }.run(kernel);
        for job in jobs {
            job.skin.iter_mut().for_each(|skin| skin.update(job.pose));
        }
    }

    /// The local pose of one character, as a function from a quad's index to the quad.
    pub fn locals<'a>(&'a mut self, rig: &'a Rig, ops: &'a [Op]) -> impl Fn(usize) -> Quad {
        let (live, still, _) = self.union.live(rig, None, &[ops]);
        let batch = Batch { rig, ops: [ops; MOST_LANES], live, still, reduced: false };
        evaluate(One, &batch, &mut self.scratch);
        let quads = &*self.scratch.result.quads::<One>(rig.0.shape.quads());
        move |quad| if live.has[quad] { quads[quad] } else { still.quads[quad] }
    }

    /// Grows to be as large as `other`, so that neither allocates when they swap jobs.
    #[cfg(feature = "ecs")]
    pub fn match_size(&mut self, other: &Self) {
        self.scratch.match_size(&other.scratch);
        self.union.reserve(other.union.room);
    }
}

struct Characters<'a> {
    batch: &'a Batch<'a>,
    detail: Option<&'a Detail>,
    scratch: &'a mut Scratch,
    targets: Targets<'a>,
}

impl Kernel for Characters<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let hierarchy = self.detail.map_or(&self.batch.rig.0.hierarchy, Detail::hierarchy);
        evaluate(lanes, self.batch, self.scratch);
        model::write(lanes, self.batch, hierarchy, self.scratch, self.targets);
    }
}

/// The quads that any clip of a batch changes.
#[derive(Default)]
struct Union {
    quads: QuadSet,
    room: usize,
    /// Hashes of what it was made from, and of what it holds.
    made_from: u64,
    key: u64,
}

impl Union {
    /// The quads to compute, the values of the others, and a key that stands for both.
    fn live<'a>(
        &'a mut self,
        rig: &'a Rig,
        detail: Option<&Detail>,
        lanes: &[&'a [Op]],
    ) -> (&'a QuadSet, &'a Locals, u64) {
        if let ([op], None) = (lanes[0], detail)
            && op.role.mode == Mode::Whole
            && lanes.iter().all(|lane| lane[0].clip == op.clip)
        {
            return (&op.clip.0.plan.moving, &op.clip.0.plan.still, op.clip.0.id);
        }
        let clips = || (0..lanes[0].len()).flat_map(|i| lanes.iter().map(move |lane| lane[i].clip));
        let distinct = || {
            let mut last = None;
            clips().filter(move |&clip| last.replace(clip) != Some(clip))
        };
        let in_model_space = lanes[0].iter().any(|op| op.role.mode == Mode::Model);
        let start =
            hash(rig.0.fingerprint, detail.map_or(0, Detail::id) << 1 | u64::from(in_model_space));
        let made_from = distinct().fold(start, |state, clip| hash(state, clip.0.id));
        let count = rig.0.shape.quads();
        if made_from != self.made_from || count != self.quads.has.len() {
            self.reserve(count);
            let has = &mut self.quads.has;
            has.clear();
            has.resize(count, false);
            has[..rig.0.shape.nodes].fill(in_model_space);
            for clip in distinct() {
                has.iter_mut().zip(&clip.0.plan.changed).for_each(|(has, changed)| *has |= changed);
            }
            if let Some(detail) = detail {
                has.iter_mut().zip(detail.quads()).for_each(|(has, kept)| *has &= kept);
            }
            self.quads.relist();
            // The top bit keeps it apart from the keys that are clips' ids.
            self.key = self.quads.list.iter().fold(1, |key, &q| hash(key, q.into())) | 1 << 63;
            self.made_from = made_from;
        }
        (&self.quads, &rig.0.rest, self.key)
    }

    fn reserve(&mut self, room: usize) {
        self.room = self.room.max(room);
        self.quads.has.reserve(room.saturating_sub(self.quads.has.len()));
        self.quads.list.reserve(room.saturating_sub(self.quads.list.len()));
    }
}
