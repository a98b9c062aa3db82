//! Places the feet of a batch, with a character in each lane.

use arrayvec::ArrayVec;

use super::heights::{FootHeight, Ground};
use super::leg::{Body, Foothold, Leg, Posture};
use super::lock::{Foot, LOW, Lock};
use super::state::{self, MOST_LEGS, Memory};
use super::stride::{Stride, between};
use crate::math::{Quad, Real, Transform, affine, quat, vec3};
use crate::modify::kernel::{Each, Place, of_each_lane};
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, MOST_LANES, Values};

/// These are shares of the leg's length. A foot that is lifted so far no longer tilts with the ground.
const CLEAR_OF_GROUND: f32 = 0.15;
/// The hips sink before a leg is stretched further than this, but by no more than the second.
const STRAIGHTEST: f32 = 0.99;
const DEEPEST_SAG: f32 = 0.08;
/// A foot may miss its ground by so many times its own lift before it pulls the hips down.
const LEEWAY: f32 = 2.0;

/// One character's part in a run.
pub(super) struct Walker<'a> {
    /// Its weight, its reach, 1 if its feet lock, and the seconds since its last run or else -1.
    pub settings: Quad,
    /// How it has turned since then.
    pub turn: Quad,
    pub memory: &'a mut Memory,
}

struct Placing<R> {
    posture: Posture<R>,
    /// How far a change of its stride moves it.
    warp: [R; 3],
    ground: Ground<R>,
    lock: Lock<R>,
    height: FootHeight<R>,
    /// How much the foot tilts with the ground, from 0 to 1.
    contact: R,
    shift: [R; 3],
    /// How much higher it may be left while it is lifted.
    leeway: R,
    /// How far it is off the ground, from 0 to 1.
    lifted: R,
    /// How far the hips may sink to keep it locked.
    sag: R,
}

/// Gives each lane a number that is finite if all that it keeps is.
#[inline(always)]
pub(super) fn apply<L: Lanes>(
    body: &Body,
    walkers: &mut [Walker],
    places: &Each<Transform>,
    pose: &mut LanePose<L>,
) -> L::Value {
    let lanes = pose.lanes;
    let zero = lanes.splat(0.0);
    let place = Place::of(lanes, places);
    let [weight, reach, locks, seconds] = read(lanes, walkers, |own| own.settings);
    let origin = vec3::xyz(read(lanes, walkers, |own| vec3::padded(own.memory.origin)));
    let vertical = affine::column(&place.axes, 1);
    let stride = &Stride {
        is_live: seconds + 0.5,
        seconds: seconds.at_least(zero),
        shift: vec3::sub(place.origin, origin),
        turn: read(lanes, walkers, |own| own.turn),
        up: vec3::unit(vertical),
        scale: vec3::length(vertical),
    };
    let reach = reach * stride.scale;
    let warp = read(lanes, walkers, |own| own.memory.treadmill.map_or([0.0; 4], |own| own.warp));
    let [stoop, ..] =
        read(lanes, walkers, |own| [own.memory.treadmill.map_or(1.0, |own| own.stoop); 4]);

    let (above_hips, below_hips) = body.legs[0].limb.path.split_at(body.hips_at);
    let hips_parent = pose.descend(place.axes, above_hips);
    let hips_matrix = pose.descend(hips_parent, &below_hips[..1]);
    let mut feet = ArrayVec::<_, MOST_LEGS>::new();
    let mut highest = lanes.splat(f32::MIN);
    let mut may_step = lanes.splat(1.0);
    for (index, leg) in body.legs.iter().enumerate() {
        let above = pose.descend(hips_matrix, &leg.limb.above()[body.hips_at + 1..]);
        let posture = leg.posture(pose, above);
        let warp = warped(&place.axes, warp, posture.ankle);
        let given = read(lanes, walkers, |own| own.memory.grounds[index]);
        let ground =
            Ground::new(stride, posture.ankle, given[3] - place.origin[1], vec3::xyz(given));
        let (lock, height) =
            state::unpack_foot(read_all(lanes, walkers, |own| &own.memory.feet[index]));
        highest = ground.rise.at_least(highest);
        may_step = may_step.at_most(lock.is_standing());
        feet.push(Placing {
            posture,
            warp,
            ground,
            lock,
            height,
            contact: zero,
            shift: [zero; 3],
            leeway: zero,
            lifted: zero,
            sag: zero,
        });
    }

    let mut hips = state::unpack_hips(read_all(lanes, walkers, |own| &own.memory.hips));
    let length = stride.scale * body.legs[0].length;
    let [sudden, abrupt] = hips.climb(stride, -highest, reach, length);
    let mut snap = zero;
    let mut lowest = reach;
    let mut ceiling = reach;
    let mut limit = reach;
    for (leg, foot) in body.legs.iter().zip(&mut feet) {
        let support = foot.ground.support(reach, hips.flight);
        let change = foot.follow(stride, leg, [support, reach, locks, may_step, abrupt]);
        foot.sag = foot.sag * stoop;
        // A lift that starts takes all the ground along, and a stair leaves some behind.
        let left = between(-change, zero, sudden);
        snap = (left.abs() - snap.abs()).select(left, snap);
        may_step = may_step.at_most(foot.lock.is_standing());
        // A foot that swings up from behind has left its ground, and any other is coming down to it.
        let trailing = foot.leeway * foot.height.swing;
        let wanted = foot.height.wanted;
        lowest = lowest.at_most((wanted + trailing).at_most(wanted.at_least(zero)));
        let own = foot.ceiling(stride, leg);
        ceiling = ceiling.at_most(own + trailing);
        limit = limit.at_most(own + foot.leeway);
    }
    hips.follow(stride, [lowest, ceiling, limit], snap, length);

    let hips_shift = vec3::scale(stride.up, hips.rise * weight);
    let node = below_hips[0] as usize;
    let local_shift = affine::vector(&affine::inverse(&hips_parent), hips_shift);
    let translation = vec3::add(pose.translation(node), local_shift);
    let is_for_gpu = walkers[0].memory.left.is_wanted;
    let each = of_each_lane(lanes, vec3::padded(translation));
    for (walker, own) in walkers.iter_mut().zip(each) {
        let left = &mut walker.memory.left;
        left.hips = std::mem::take(&mut left.is_wanted).then_some(vec3::xyz(own));
        left.legs.clear();
    }
    if !is_for_gpu {
        pose.set_translation(node, translation);
    }
    let mut sum = write_all(lanes, walkers, state::pack_hips(&hips), |own| &mut own.hips);
    let side = stride.level(affine::column(&place.axes, 0));
    for (index, (leg, foot)) in body.legs.iter().zip(&feet).enumerate() {
        let foothold = foot.foothold(stride, leg, hips_shift, side, weight);
        if is_for_gpu {
            let each = leg.planting(lanes, &foot.posture, &foothold).of_each_lane(lanes);
            walkers
                .iter_mut()
                .zip(each)
                .for_each(|(walker, own)| walker.memory.left.legs.push(own));
        } else if foothold.length.any_positive() {
            leg.planting(lanes, &foot.posture, &foothold).apply(&leg.limb, pose);
        }
        let quads = state::pack_foot(&foot.lock, &foot.height);
        sum = sum + write_all(lanes, walkers, quads, |own| &mut own.feet[index]);
    }
    sum + vec3::dot(place.origin, stride.up)
}

/// How far a treadmill's `warp` moves an ankle. A treadmill's axes are level, and of unit length.
#[inline(always)]
fn warped<R: Real>(axes: &affine::Affine<R>, [xx, xz, zx, zz]: [R; 4], ankle: [R; 3]) -> [R; 3] {
    let (side, front) = (affine::column(axes, 0), affine::column(axes, 2));
    let (x, z) = (vec3::dot(ankle, side), vec3::dot(ankle, front));
    vec3::add_scaled(vec3::scale(side, xx * x + xz * z), front, zx * x + zz * z)
}

impl<R: Real> Placing<R> {
    /// Gives the change in how far the foot should be raised.
    #[inline(always)]
    fn follow(
        &mut self,
        stride: &Stride<R>,
        leg: &Leg,
        [support, reach, locks, may_step, snap]: [R; 5],
    ) -> R {
        let ankle = vec3::add(self.posture.ankle, self.warp);
        let toe = vec3::add(self.posture.toe, self.warp);
        let length = stride.scale * leg.length;
        let per_length = length.recip();
        let foot = Foot {
            ankle,
            toe,
            ankle_lift: vec3::dot(ankle, stride.up) * per_length - leg.ankle_height / leg.length,
            toe_lift: vec3::dot(toe, stride.up) * per_length - leg.toe_height / leg.length,
            leg: length,
        };
        let last = vec3::add(self.lock.ankle, self.lock.offset);
        self.lock.follow(stride, &foot, support * locks, may_step);
        self.lock.ankle = ankle;
        self.lock.toe = toe;
        let offset = self.lock.offset;
        let travel = vec3::add(vec3::sub(vec3::add(ankle, offset), last), stride.shift);
        let change = self.height.follow(
            stride,
            &self.ground,
            [support, reach, length, snap],
            [ankle, travel, offset],
        );

        // On a slope the ankle stands further above the ground that is straight below it.
        self.contact = (-foot.ankle_lift * (1.0 / CLEAR_OF_GROUND) + 1.0).within(0.0, 1.0);
        let normal = vec3::add(stride.up, self.height.tilt);
        let secant = (vec3::length(normal) / vec3::dot(normal, stride.up)).within(1.0, 3.0);
        let slope = (secant - 1.0) * self.contact * stride.scale * leg.ankle_height;
        // A blend of two clips may have the toes lower than either.
        let sunk = (-vec3::dot(toe, stride.up) * per_length).within(0.0, leg.toe_room);
        let rise = self.height.rise() + slope + (self.lock.lift() + sunk) * length;
        let lift = foot.ankle_lift.at_most(foot.toe_lift).within(0.0, 1.0);
        // A foot that is pushing off is pulled along instead, or the hips would dip at every step.
        self.sag = (-foot.roll() + 1.0) * length * DEEPEST_SAG;
        self.leeway = lift * length * LEEWAY;
        self.lifted = (lift * (1.0 / LOW)).within(0.0, 1.0);
        self.shift = vec3::add_scaled(vec3::add(offset, self.warp), stride.up, rise);
        change
    }

    /// The most that the hips may rise, for the leg to reach its foothold.
    #[inline(always)]
    fn ceiling(&self, stride: &Stride<R>, leg: &Leg) -> R {
        let length = stride.scale * leg.length;
        let line = vec3::sub(self.posture.ankle, self.posture.hip);
        let straightest = length * STRAIGHTEST;
        let square = vec3::dot(line, line).at_least(straightest * straightest);
        let aside = stride.level(vec3::add(line, self.shift));
        let depth = (square - vec3::dot(aside, aside)).at_least(length.constant(0.0)).sqrt();
        // The last term keeps a straight leg from pulling on the hips by a rounding.
        let slack = depth + vec3::dot(line, stride.up) + length * 1e-6;
        vec3::dot(self.shift, stride.up) + slack.at_least(-self.sag)
    }

    /// `side` is any direction along the floor.
    #[inline(always)]
    fn foothold(
        &self,
        stride: &Stride<R>,
        leg: &Leg,
        hips_shift: [R; 3],
        side: [R; 3],
        weight: R,
    ) -> Foothold<R> {
        let length = stride.scale * leg.length;
        let ankle_shift = vec3::scale(self.shift, weight);
        let tilt = vec3::scale(self.height.tilt, self.contact * weight);
        let moves = vec3::dot(ankle_shift, ankle_shift) + vec3::dot(hips_shift, hips_shift);
        let turns = vec3::dot(tilt, tilt) + self.lock.swivel * self.lock.swivel;
        let is_changed = moves + (turns - 1e-12) * length * length;
        Foothold {
            hips_shift,
            ankle_shift,
            swivel: [side, vec3::lerp(side, self.lock.swivelled(stride.up, side), weight)],
            tilt: [stride.up, vec3::add(stride.up, tilt)],
            lifted: self.lifted,
            length: is_changed.select(length, length.constant(f32::NAN)),
        }
    }
}

/// Spare lanes repeat the first.
#[inline(always)]
fn read<L: Lanes>(lanes: L, walkers: &[Walker], quad: impl Fn(&Walker) -> Quad) -> Values<L> {
    lanes.gather(
        #[inline(always)]
        |lane| quad(walkers.get(lane).unwrap_or(&walkers[0])),
    )
}

#[inline(always)]
fn read_all<L: Lanes, const N: usize>(
    lanes: L,
    walkers: &[Walker],
    quads: impl for<'a> Fn(&'a Walker) -> &'a [Quad; N],
) -> [Values<L>; N] {
    let mut each = [quads(&walkers[0]); MOST_LANES];
    each.iter_mut().zip(walkers).for_each(|(own, walker)| *own = quads(walker));
    let mut all = [lanes.splat_quad([0.0; 4]); N];
    for (index, values) in all.iter_mut().enumerate() {
        *values = lanes.gather(
            #[inline(always)]
            |lane| each[lane][index],
        );
    }
    all
}

/// Gives the sum of the numbers' sizes.
#[inline(always)]
fn write_all<L: Lanes, const N: usize>(
    lanes: L,
    walkers: &mut [Walker],
    all: [Values<L>; N],
    quads: impl Fn(&mut Memory) -> &mut [Quad; N],
) -> L::Value {
    let mut each = [[[0.0; 4]; N]; MOST_LANES];
    let mut sum = lanes.splat(0.0);
    for (index, values) in all.into_iter().enumerate() {
        sum = sum + quat::size(values);
        lanes.scatter(
            values,
            #[inline(always)]
            |lane, quad| each[lane][index] = quad,
        );
    }
    walkers.iter_mut().zip(&each).for_each(|(walker, own)| *quads(walker.memory) = *own);
    sum
}
