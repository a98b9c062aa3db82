//! A modifier that stands a character on uneven ground, and locks its feet to that.

mod heights;
mod leg;
mod lock;
mod offload;
mod planting;
mod solver;
mod state;
mod stride;
mod treadmill;

use std::sync::Arc;

use arrayvec::ArrayVec;

pub use state::FootState;
pub(crate) use treadmill::Treadmill;

use super::two_bone::{Limb, depth_above};
use crate::asset::Rig;
use crate::error::Error;
use crate::math::{Matrix, Quad, Real, Transform, Vec3, affine, quat, vec3};
use crate::modify::kernel::{Each, LONGEST_WAIT, LaneModifier};
use crate::modify::lane_pose::LanePose;
use crate::modify::trail::{Carry, Trail};
use crate::pose::{Pose, Stage};
use crate::simd::{Lanes, MOST_LANES, prefetch_slice};
use crate::time::Time;
use heights::STEEPEST;
use leg::{Body, Leg};
use solver::Walker;
use state::{MOST_LEGS, Memory};

const NO_GROUND: Quad = [0.0, 1.0, 0.0, f32::NAN];
/// A swinging foot looks for a stair so many seconds ahead, but no further than this share of its leg.
const FORESIGHT: f32 = 0.08;
const FURTHEST_SIGHT: f32 = 0.3;
/// Ground ahead is a stair if it is higher than the foot's own by this share of the leg.
const LOWEST_STAIR: f32 = 0.06;

/// Stands a character on uneven ground: it lowers the hips, and plants, tilts and locks the feet.
///
/// Clips are taken to be made on a flat floor through the character's origin, with +Y up. Each foot
/// keeps its height above that floor, but now above its own ground, so a lifted foot stays lifted.
/// The hips follow the lowest ground smoothly, and let go of it in a jump.
///
/// ```
/// use animbake::{FootPlacement, Modifiers, Pose, Transform};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
/// # let pose = Pose::new(&rig);
/// # let place = Transform::IDENTITY;
///
/// let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
/// let feet = FootPlacement::new(&rig, "hips", legs)?.locked();
/// let mut modifiers = Modifiers::new().with_named("feet", feet);
///
/// // Each frame, with a ray cast down through the point:
/// if let Some(feet) = modifiers.get_mut::<FootPlacement>("feet") {
///     feet.find_ground(&pose, &place, |[x, _, _]| Some((0.5 * x, [-0.5, 1.0, 0.0])));
/// }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct FootPlacement {
    /// From 0, which changes nothing, to 1, where it starts.
    pub weight: f32,
    /// The furthest that a foot is raised or lowered, in the rig's units. It starts at half a leg.
    /// Ground that is a quarter further off is a pit or a wall, and is ignored.
    pub reach: f32,
    /// Whether a planted foot stays where it came down. A foot that is let go eases back to the clips.
    pub locks: bool,
    /// How long ago it last ran, unless it is to start afresh.
    waited: Option<Time>,
    memory: Box<Memory>,
    /// These two are here so that listing a crowd's modifiers reads no more memory.
    rig: Rig,
    hips: usize,
    body: Arc<Body>,
    /// Each foot's matrix as the clips have it, in place of a pose that is on the GPU.
    shown: Vec<Matrix>,
}

impl FootPlacement {
    /// For one to eight legs below `hips`, each named as its thigh, its shin and its foot.
    pub fn new<'a>(
        rig: &Rig,
        hips: &str,
        legs: impl IntoIterator<Item = [&'a str; 3]>,
    ) -> Result<Self, Error> {
        let hips = rig.node(hips)?;
        let legs = legs.into_iter().map(|[thigh, shin, foot]| {
            depth_above(rig, hips, rig.node(thigh)?)?;
            Ok(Leg::new(rig, Limb::new(rig, thigh, shin, foot)?))
        });
        let legs: Vec<Leg> = legs.collect::<Result<_, Error>>()?;
        if !(1..=MOST_LEGS).contains(&legs.len()) {
            return Err(Error::Invalid(format!(
                "foot placement takes 1 to {MOST_LEGS} legs, not {}",
                legs.len()
            )));
        }
        let memory = Memory {
            grounds: legs.iter().map(|_| NO_GROUND).collect(),
            feet: legs.iter().map(|_| Default::default()).collect(),
            ..Memory::default()
        };
        Ok(Self {
            weight: 1.0,
            reach: legs[0].length / 2.0,
            locks: false,
            waited: None,
            memory: Box::new(memory),
            rig: rig.clone(),
            hips,
            body: rig.share(Body { hips_at: rig.ancestry(hips).count() - 1, legs }),
            shown: Vec::new(),
        })
    }

    /// Sets [`locks`](Self::locks).
    pub fn locked(self) -> Self {
        Self { locks: true, ..self }
    }

    /// Sets the ground under every foot of `pose`, whose entity stands at `place`.
    ///
    /// `cast` gives the height and the normal of the ground below or above a point of the world, if
    /// there is any. It is asked twice a foot: where that stands, and just ahead, for a stair to clear.
    /// Once the modifiers have run it goes by where the clips had the feet, and sees no further than the toes.
    pub fn find_ground(
        &mut self,
        pose: &Pose,
        place: &Transform,
        mut cast: impl FnMut([f32; 3]) -> Option<(f32, [f32; 3])>,
    ) {
        if pose.rig != self.rig {
            return;
        }
        let place = place.turned(pose.is_turned);
        let scale = place.scale[1].abs();
        let Memory { grounds, origin, trail, feet, .. } = &mut *self.memory;
        // A finished pose has its feet where they were put, and not where the clips had them.
        let last = trail.rotation.filter(|_| pose.stage > Stage::Sampled && self.waited.is_some());
        let turn = last.map(|last| quat::mul(place.rotation, quat::inverse(last)));
        let mut shown = self.shown.iter().filter(|_| pose.is_empty());
        for ((leg, ground), quads) in self.body.legs.iter().zip(grounds).zip(&*feet) {
            let (lock, _) = state::unpack_foot(*quads);
            let [ankle, toe] = match turn {
                Some(turn) => [lock.ankle, lock.toe]
                    .map(|point| vec3::add(place.translation, quat::rotate(turn, point))),
                None => {
                    let foot = shown.next().unwrap_or(&pose.matrices()[leg.limb.joints()[2]]);
                    let foot = place.to_matrix() * *foot;
                    [foot.translation(), affine::point(&foot.rows, leg.toe)]
                }
            };
            let mut offset = [0.0; 3];
            let mut sight = [0.0; 3];
            if let Some(waited) = self.waited {
                offset = lock.offset;
                let moved = vec3::sub(ankle, vec3::add(*origin, lock.ankle));
                let most = FURTHEST_SIGHT * leg.length * scale / vec3::length(moved);
                // With no time since its last run, a foot has no speed.
                let seconds = waited.as_secs() as f32;
                let times = if seconds > 0.0 { (FORESIGHT / seconds).min(most) } else { 0.0 };
                // A foot that its lock holds goes nowhere.
                sight = vec3::scale(moved, times * lock.looseness);
            }
            // The height that the ground's plane at `point` has at the clips' ankle.
            let mut ground_at = |point: Vec3| {
                let point = vec3::add(point, offset);
                let (height, normal) = cast(point)?;
                let [x, y, z, height] = checked(height, normal);
                let climb = (x * (point[0] - ankle[0]) + z * (point[2] - ankle[2])) / y;
                Some([x, y, z, height + climb])
            };
            let below = ground_at(ankle).unwrap_or(NO_GROUND);
            let ahead = ground_at(vec3::add(toe, sight));
            let is_stair = |ahead: &Quad| {
                (ahead[3] - place.translation[1]).abs() <= self.reach * scale
                    && ahead[3] > below[3] + LOWEST_STAIR * leg.length * scale
            };
            *ground = ahead.filter(is_stair).unwrap_or(below);
        }
    }

    /// Gives the height and the normal of the ground under a foot, counted from 0. They are in world
    /// space if the entity has a `Transform`. Numbers that are not finite clear it.
    pub fn set_ground(&mut self, leg: usize, height: f32, normal: impl Into<[f32; 3]>) {
        if let Some(ground) = self.memory.grounds.get_mut(leg) {
            *ground = checked(height, normal.into());
        }
    }

    /// Has a foot stand on the clips' own floor again, as it does at first.
    pub fn clear_ground(&mut self, leg: usize) {
        self.set_ground(leg, f32::NAN, vec3::xyz(NO_GROUND));
    }

    /// How it holds the feet and the hips. The ground is not part of that.
    pub fn state(&self) -> FootState {
        FootState::new(&self.memory, self.waited)
    }

    /// Goes on from `state`. After that of another number of legs it starts afresh.
    pub fn set_state(&mut self, state: &FootState) {
        self.waited = state.load(&mut self.memory).filter(|&waited| waited <= LONGEST_WAIT);
    }

    #[inline(always)]
    pub(crate) fn treadmill(&mut self) -> &mut Option<Treadmill> {
        &mut self.memory.treadmill
    }

    pub(crate) fn start_afresh(&mut self) {
        self.waited = None;
    }

    /// Each foot's node, and whether it stood when it last ran, for an entity at `place`.
    pub(in crate::modify) fn stances(
        &self,
        place: Transform,
    ) -> impl Iterator<Item = (usize, bool)> {
        let up = quat::rotate(place.rotation, [0.0, place.scale[1].recip(), 0.0]);
        self.body.legs.iter().zip(&self.memory.feet).map(move |(leg, quads)| {
            let (lock, _) = state::unpack_foot(*quads);
            let ankle_lift = vec3::dot(lock.ankle, up) - leg.ankle_height;
            let lift = ankle_lift.min(vec3::dot(lock.toe, up) - leg.toe_height);
            let stands = match self.locks {
                true => lock.is_standing() > 0.0,
                false => lift < lock::LOW * leg.length,
            };
            (leg.limb.joints()[2], stands && self.waited.is_some())
        })
    }

    /// Its hips, and the joints of each leg.
    pub(super) fn hips_and_legs(&self) -> (usize, impl Iterator<Item = [usize; 3]>) {
        (self.hips, self.body.legs.iter().map(|leg| leg.limb.joints()))
    }

    /// Notes where its feet are, for [`find_ground`](Self::find_ground).
    pub(super) fn note_feet(&mut self, matrix: impl FnMut(usize) -> Matrix) {
        self.shown.clear();
        self.shown.extend(self.body.legs.iter().map(|leg| leg.limb.joints()[2]).map(matrix));
    }

    /// The node of each foot that has a ground, and the height of that.
    #[inline]
    pub(in crate::modify) fn ground_heights(&self) -> impl Iterator<Item = (usize, f32)> {
        let grounds = self.body.legs.iter().zip(&self.memory.grounds);
        grounds.map(|(leg, ground)| (leg.limb.joints()[2], ground[3])).filter(|own| !own.1.is_nan())
    }

    /// Starts a run for an entity that is at `place` now.
    #[inline(always)]
    fn walker(&mut self, place: &Transform) -> (&Body, Walker<'_>) {
        let memory = &mut *self.memory;
        let seconds = self.waited.map_or(-1.0, |waited| waited.as_secs() as f32);
        if self.waited.is_none() {
            memory.origin = place.translation;
            memory.trail = Trail::default();
        }
        let last = memory.trail.rotation.unwrap_or(place.rotation);
        let mut turn = quat::mul(place.rotation, quat::inverse(last));
        if let Some(teleport) =
            memory.trail.follow(memory.origin, place, self.rig.size(), seconds.max(0.0))
        {
            memory.carry(&teleport);
            turn = quat::IDENTITY;
        }
        let reach = self.reach.within(0.0, 1e9);
        let settings = [self.weight.min(1.0), reach, self.locks.into(), seconds];
        (&self.body, Walker { settings, turn, memory })
    }
}

/// A ground as it is kept: a unit normal that is not too steep, and a height.
fn checked(height: f32, normal: Vec3) -> Quad {
    match vec3::direction(normal).filter(|_| height.is_finite()) {
        Some([x, y, z]) if y >= STEEPEST => [x, y, z, height],
        Some(_) => [0.0, 1.0, 0.0, height],
        None => NO_GROUND,
    }
}

impl LaneModifier for FootPlacement {
    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        (self.weight > 0.0 && self.rig == *rig).then_some(self.hips)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.body, &other.body) || self.body == other.body
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>) {
        let mut own_places = [Transform::IDENTITY; MOST_LANES];
        for (lane, place) in own_places.iter_mut().enumerate().take(L::COUNT) {
            let treadmill = &batch.get(lane).unwrap_or(&batch[0]).memory.treadmill;
            *place = treadmill.as_ref().map_or(*places[lane], Treadmill::place);
        }
        let places = &own_places.each_ref();
        let mut walkers = ArrayVec::<_, MOST_LANES>::new();
        let mut shared = None;
        for (own, place) in batch.iter_mut().zip(places) {
            let (body, walker) = own.walker(place);
            shared = Some(body);
            walkers.push(walker);
        }
        let Some(body) = shared else { return };
        let mut sums = pose.lanes.store(solver::apply(body, &mut walkers, places, pose));
        drop(walkers);
        for ((own, place), sum) in batch.iter_mut().zip(places).zip(L::numbers(&mut sums)) {
            own.memory.origin = place.translation;
            if let Some(treadmill) = &mut own.memory.treadmill {
                treadmill.shift = [0.0; 2];
                own.memory.origin = [0.0; 3];
            }
            // A NaN would stay for good, so it starts afresh instead.
            own.waited = sum.is_finite().then_some(Time::ZERO);
        }
    }

    #[inline]
    fn wait(&mut self, span: Time) {
        let waited = self.waited.map(|waited| waited + span.max(Time::ZERO));
        self.waited = waited.filter(|&waited| waited <= LONGEST_WAIT);
    }

    #[inline]
    fn prefetch(&self) {
        prefetch_slice(std::slice::from_ref(&*self.memory));
    }

    fn carry(&mut self, carry: &Carry) {
        self.memory.carry(carry);
        self.memory.trail.carry(carry);
    }
}

impl Clone for FootPlacement {
    fn clone(&self) -> Self {
        let memory = self.memory.clone();
        let shown = self.shown.clone();
        Self { memory, shown, rig: self.rig.clone(), body: self.body.clone(), ..*self }
    }

    /// Keeps its memory's room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let Self { weight, reach, locks, waited, memory, rig, hips, body, shown } = self;
        (*weight, *reach, *locks) = (other.weight, other.reach, other.locks);
        *waited = other.waited;
        *hips = other.hips;
        memory.clone_from(&other.memory);
        rig.clone_from(&other.rig);
        body.clone_from(&other.body);
        shown.clone_from(&other.shown);
    }
}
