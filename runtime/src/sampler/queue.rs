//! Characters whose programs are written, and the order in which they are computed.
//!
//! Those that are alike in their rig and their modifiers form a batch, whatever they play. A batch is
//! computed from its clips to its skins while its memory is in the nearest caches.

use std::ops::Range;
use std::sync::Mutex;

use arrayvec::ArrayVec;

use crate::asset::Clip;
use crate::eval::{BatchMatrices, BatchSample, Evaluator, Part, are_alike, prefetch_clip};
use crate::math::{Matrix, Transform};
use crate::modify::{AnyModifier, Modifiers, Posed};
use crate::player::Player;
use crate::pose::{Detail, Mask, Pose, Skin};
use crate::program::{Inertia, Op, Programs, recycle};
use crate::simd::{MOST_LANES, Simd, prefetch_lines};

/// So many wait at most: enough to fill the lanes for several rigs, and few enough to stay cached.
const MOST_JOBS: usize = 1024;

/// What is to be done to one pose.
pub(crate) struct Character<'a> {
    pub pose: &'a mut Pose,
    /// It is of the pose's rig. With none, the pose is taken as it stands.
    pub player: Option<&'a Player>,
    /// With where the character stands.
    pub modifiers: Option<(&'a mut Modifiers, &'a Transform)>,
    /// Whether to make its matrices and its skin.
    pub finishes: bool,
    pub skin: Option<&'a mut Skin>,
}

#[derive(Default)]
pub(crate) struct Queue<'a> {
    programs: Programs<&'a Clip, &'a Mask>,
    /// Those that the ops name. A batch takes its own out.
    modifiers: Vec<Option<&'a mut AnyModifier>>,
    jobs: Vec<Job<'a>>,
    /// Each job, with its `sort_key`.
    order: Vec<(u64, u32)>,
}

struct Job<'a> {
    pose: &'a mut Pose,
    skin: Option<&'a mut Skin>,
    place: &'a Transform,
    inertia: Option<&'a Mutex<Inertia>>,
    /// The player's ops, if it is to be sampled, and the modifiers'.
    sampling: Option<Range<usize>>,
    modifying: Range<usize>,
    finishes: bool,
}

impl<'a> Queue<'a> {
    #[inline(always)]
    pub fn push(&mut self, evaluator: &mut Evaluator, character: Character<'a>) {
        let Character { pose, player, modifiers, finishes, skin } = character;
        let start = self.programs.ops.len();
        let inertia = player.and_then(|player| player.push_ops(&mut self.programs));
        let middle = self.programs.ops.len();
        let mut place = &Transform::IDENTITY;
        if let Some((modifiers, own_place)) = modifiers {
            modifiers.push_ops(&pose.rig, &mut self.programs.ops, &mut self.modifiers);
            place = own_place;
        }
        let (sampling, modifying) =
            (player.map(|_| start..middle), middle..self.programs.ops.len());
        let skin = skin.filter(|skin| finishes && *skin.own_rig() == pose.rig);
        let job = Job { pose, skin, place, inertia, sampling, modifying, finishes };
        self.order.push((self.sort_key(&job), self.jobs.len() as u32));
        self.jobs.push(job);
        if self.jobs.len() == MOST_JOBS {
            self.run(evaluator);
        }
    }

    /// Computes all that wait.
    #[inline(never)]
    pub fn run(&mut self, evaluator: &mut Evaluator) {
        let mut order = std::mem::take(&mut self.order);
        order.sort_unstable();
        let mut start = 0;
        while start < order.len() {
            let end = start + self.gather_batch(&mut order[start..], evaluator.simd.lanes());
            order[start..end].sort_unstable_by_key(|&(_, job)| job);
            if self.play_alike(&order[start..end], evaluator.simd) {
                order[end..]
                    .iter()
                    .take(end - start)
                    .for_each(|&(_, next)| self.prefetch_pose(next));
                self.sample_in_lanes(evaluator, &order[start..end]);
            } else {
                for place in start..end {
                    order.get(place + 1).into_iter().for_each(|&(_, next)| self.prefetch(next));
                    self.sample(evaluator, order[place].1);
                }
            }
            self.modify(evaluator.simd, &order[start..end]);
            self.finish(evaluator, &order[start..], end - start);
            start = end;
        }
        self.order = recycle(order);
        self.jobs.clear();
        self.modifiers.clear();
        self.programs.clear();
    }

    /// Fetches what sampling a job will touch.
    #[inline(always)]
    fn prefetch(&self, job: u32) {
        let program =
            self.programs.program(self.jobs[job as usize].sampling.clone().unwrap_or_default());
        program.samples().for_each(|(clip, at, _)| prefetch_clip(clip, at));
        self.prefetch_pose(job);
    }

    #[inline(always)]
    fn prefetch_pose(&self, job: u32) {
        prefetch_lines(self.jobs[job as usize].pose.locals.blocks.as_ptr(), 16);
    }

    /// A job's layers, and the inertial transitions that come after the last of them.
    #[inline(always)]
    fn layers_and_inertia(&self, job: u32) -> [Range<usize>; 2] {
        let Job { sampling, inertia, .. } = &self.jobs[job as usize];
        let Range { start, end } = sampling.clone().unwrap_or_default();
        let last = self.programs.ops[start..end].iter().rev();
        let count =
            inertia.map_or(0, |_| last.take_while(|op| matches!(op, Op::Inertia { .. })).count());
        [start..end - count, end - count..end]
    }

    #[inline(always)]
    fn layers(&self, job: u32) -> &[Op] {
        let [layers, _] = self.layers_and_inertia(job);
        &self.programs.ops[layers]
    }

    /// Whether a batch is worth sampling with a character in each lane, and can be.
    #[inline]
    fn play_alike(&self, batch: &[(u64, u32)], simd: Simd) -> bool {
        let (key, first) = batch[0];
        let (all, first_ops) = (&self.programs.program(0..0), self.layers(first));
        fills_lanes(batch.len(), simd)
            && self.jobs[first as usize].pose.detail.is_none()
            && batch[1..]
                .iter()
                .all(|&(own, job)| own == key && are_alike(all, first_ops, self.layers(job)))
    }

    fn sample_in_lanes(&mut self, evaluator: &mut Evaluator, batch: &[(u64, u32)]) {
        let ranges: ArrayVec<_, MOST_LANES> =
            batch.iter().map(|&(_, job)| self.layers_and_inertia(job)).collect();
        let program = self.programs.program(ranges[0][0].clone());
        let mut ops = [program.ops; MOST_LANES];
        let mut poses = ArrayVec::new();
        let mut rig = None;
        for (lane, Job { pose, inertia, .. }) in pick(&mut self.jobs, batch).enumerate() {
            inertia.iter().for_each(|inertia| evaluator.prefetch_inertia(&pose.rig, inertia));
            ops[lane] = &self.programs.ops[ranges[lane][0].clone()];
            rig = Some(&pose.rig);
            poses.push(&mut pose.locals);
        }
        let Some(rig) = rig else { return };
        evaluator.simd.run(BatchSample { rig, program, ops, poses, scratch: &mut evaluator.batch });

        for (&(_, job), [_, ops]) in batch.iter().zip(ranges) {
            if let Job { pose, inertia: Some(inertia), .. } = &mut self.jobs[job as usize] {
                evaluator.add_inertia(
                    &self.programs.ops[ops],
                    inertia,
                    &pose.rig,
                    &mut pose.locals,
                );
            }
        }
    }

    #[inline(always)]
    fn sample(&mut self, evaluator: &mut Evaluator, job: u32) {
        let Job { pose, inertia, sampling, .. } = &mut self.jobs[job as usize];
        if let Some(ops) = sampling.clone() {
            let part = Part::whole(&pose.rig, pose.detail.as_ref());
            evaluator.run(self.programs.program(ops), *inertia, part, &mut pose.locals);
        }
    }

    /// Makes the matrices and skins of the first `count` jobs in `order`.
    fn finish(&mut self, evaluator: &mut Evaluator, order: &[(u64, u32)], count: usize) {
        let is_in_lanes = fills_lanes(count, evaluator.simd);
        let ahead = if is_in_lanes { count } else { 1 };
        let mut upcoming = [[std::ptr::null::<Matrix>(); MOST_LANES]; 2];
        let [next_matrices, next_skins] = &mut upcoming;
        for (lane, (matrices, joints)) in next_matrices.iter_mut().zip(next_skins).enumerate() {
            // Past the end, fetching what is here already is quicker than asking at each node.
            let Job { pose, skin, .. } =
                &mut self.jobs[order.get(lane + ahead).unwrap_or(&order[0]).1 as usize];
            *matrices = pose.matrices.address();
            *joints = skin.as_ref().map_or(*matrices, |skin| skin.matrices().as_ptr());
        }

        let (mut locals, mut matrices, mut skins) =
            (ArrayVec::new(), ArrayVec::new(), ArrayVec::new());
        let mut shared = None;
        for (lane, Job { pose, skin, finishes, .. }) in
            pick(&mut self.jobs, &order[..count]).enumerate()
        {
            if !*finishes {
                pose.matrices.forget();
            } else if !is_in_lanes {
                pose.finish(evaluator.simd, skin.as_deref_mut(), upcoming.map(|each| each[lane]));
            } else {
                shared = Some((&pose.rig, pose.detail.as_ref()));
                locals.push(&pose.locals);
                matrices.push(pose.matrices.overwrite());
                skins.extend(skin.as_deref_mut().map(Skin::matrices_mut));
            }
        }
        if let Some((rig, detail)) = shared {
            let hierarchy = detail.map_or(rig.hierarchy(), Detail::hierarchy);
            let (upcoming, scratch) = (&upcoming, &mut evaluator.batch);
            evaluator.simd.run(BatchMatrices {
                rig,
                hierarchy,
                locals,
                matrices,
                skins,
                upcoming,
                scratch,
            });
        }
    }

    /// Each of a job's modifiers: its number, its kind and its node.
    #[inline]
    fn modifiers_of<'s>(
        ops: &'s [Op],
        job: &Job,
    ) -> impl Iterator<Item = (usize, u8, u32)> + use<'s> {
        ops[job.modifying.clone()].iter().filter_map(|op| match *op {
            Op::Modify { modifier, kind, node } => Some((modifier as usize, kind, node)),
            _ => None,
        })
    }

    /// The high half stands for its rig and modifiers, and the low half for its clips. It only brings
    /// likely partners together: whether they batch is found by comparing them.
    #[inline(always)]
    fn sort_key(&self, job: &Job) -> u64 {
        let modifiers = Self::modifiers_of(&self.programs.ops, job);
        let shape = modifiers.fold(job.pose.rig.fingerprint() as u32, |key, (_, kind, node)| {
            key.rotate_left(11) ^ node << 3 ^ u32::from(kind)
        });
        let clips = self.programs.program(job.sampling.clone().unwrap_or_default()).samples();
        let clips =
            clips.fold(0, |key: u32, (clip, ..)| key.rotate_right(10) ^ (clip.id() as u32) << 16);
        u64::from(shape) << 32 | u64::from(clips)
    }

    #[inline(always)]
    fn can_batch(&self, job: &Job, other: &Job) -> bool {
        let own = |job| {
            Self::modifiers_of(&self.programs.ops, job)
                .flat_map(|(number, ..)| &self.modifiers[number])
        };
        job.pose.rig == other.pose.rig
            && job.pose.detail == other.pose.detail
            && (job.finishes, job.skin.is_some()) == (other.finishes, other.skin.is_some())
            && job.modifying.len() == other.modifying.len()
            && own(job).zip(own(other)).all(|(own, other)| own.batches_with(other))
    }

    /// Brings those that can batch with the first to the front, and says how many they are.
    fn gather_batch(&self, order: &mut [(u64, u32)], lanes: usize) -> usize {
        let (key, first) = order[0];
        let mut count = 1;
        // Looking no further keeps the cost in proportion, even if no two are alike.
        for place in 1..order.len().min(8 * lanes) {
            if count == lanes || order[place].0 >> 32 != key >> 32 {
                break;
            }
            if self.can_batch(&self.jobs[first as usize], &self.jobs[order[place].1 as usize]) {
                if place > count {
                    order[count..=place].rotate_right(1);
                }
                count += 1;
            }
        }
        count
    }

    fn modify(&mut self, simd: Simd, batch: &[(u64, u32)]) {
        if self.jobs[batch[0].1 as usize].modifying.is_empty() {
            return;
        }
        let mut characters = ArrayVec::new();
        let mut lists = ArrayVec::<_, MOST_LANES>::new();
        let mut shared = None;
        for job in pick(&mut self.jobs, batch) {
            lists.push(Self::modifiers_of(&self.programs.ops, job));
            let Pose { rig, detail, locals, .. } = &mut *job.pose;
            shared = Some((&*rig, detail.as_ref()));
            characters.push((locals, job.place));
        }
        let Some((rig, detail)) = shared else { return };
        let posed = &mut Posed { rig, detail, characters };
        loop {
            let next = lists.iter_mut().filter_map(|list| self.modifiers[list.next()?.0].take());
            let mut modifiers: ArrayVec<_, MOST_LANES> = next.collect();
            if modifiers.is_empty() {
                return;
            }
            AnyModifier::apply(simd, &mut modifiers, posed);
        }
    }

    /// An empty queue in the same memory, for borrowing anew.
    #[inline(always)]
    pub fn recycle<'b>(self) -> Queue<'b> {
        let Self { programs, modifiers, jobs, order } = self;
        Queue {
            programs: programs.recycle(),
            modifiers: recycle(modifiers),
            jobs: recycle(jobs),
            order,
        }
    }

    /// Grows to be as large as `other`. Both are empty.
    pub fn match_size(&mut self, other: &Self) {
        self.programs.reserve(other.programs.ops.capacity());
        self.modifiers.reserve_exact(other.modifiers.capacity());
        self.jobs.reserve_exact(other.jobs.capacity());
        self.order.reserve_exact(other.order.capacity());
    }
}

/// With half the lanes empty, one by one is quicker.
#[inline(always)]
fn fills_lanes(count: usize, simd: Simd) -> bool {
    2 * count > simd.lanes() && count > 1
}

/// The jobs of a batch, which names them in order.
#[inline(always)]
fn pick<'s, 'a>(
    jobs: &'s mut [Job<'a>],
    batch: &[(u64, u32)],
) -> impl Iterator<Item = &'s mut Job<'a>> {
    let (mut jobs, mut passed) = (jobs.iter_mut(), 0);
    batch.iter().filter_map(move |&(_, index)| {
        jobs.nth((index - std::mem::replace(&mut passed, index + 1)) as usize)
    })
}
