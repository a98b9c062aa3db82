//! How far the feet and the hips are raised or lowered.
//!
//! Whatever is continuous is followed with no lag: a slope, a lift, or the entity's own climb past a
//! planted foot. Only a jump in the ground or in the entity's height is smoothed.

use super::stride::{Stride, between};
use crate::math::{Real, vec3};
use crate::modify::damping::{decay, settle};

/// Ground counts for less from a foot's reach on, and for nothing this many times as far.
const OUT_OF_REACH: f32 = 1.25;
/// The rates of the springs, a second. A foot rises faster than it sinks, to keep out of a stair.
const FOOT_RISES: f32 = 24.0;
const FOOT_SINKS: f32 = 14.0;
const FOOT_TILTS: f32 = 14.0;
const HIPS_FOLLOW: f32 = 11.0;
/// These are in legs' lengths a second. Ground may change so fast with no cause that can be seen.
const DRIFT: f32 = 0.5;
/// A character that leaves the ground so fast has jumped, unless it is so fast that it was put on a stair
/// that it had walked up to.
const TAKE_OFF: f32 = 2.0;
const SNAP: f32 = 6.5;
/// The hips sink no faster than this for a foot that has yet to land.
const STOOP: f32 = 0.9;
/// It touches the ground within this share of a leg.
const TOUCHING: f32 = 0.02;
/// The seconds for which it is then in the air, unless it touches the ground or is far above it.
const FLIGHT: f32 = 0.6;

/// The ground under one foot.
pub(super) struct Ground<R> {
    /// How far above the clips' floor it is, along the character's vertical.
    pub rise: R,
    pub normal: [R; 3],
    /// How that changes with a move along the floor.
    pub gradient: [R; 3],
}

impl<R: Real> Ground<R> {
    /// `height` is that straight below `ankle` in the world, or NaN for the clips' own floor.
    #[inline(always)]
    pub fn new(stride: &Stride<R>, ankle: [R; 3], height: R, normal: [R; 3]) -> Self {
        let is_known = height * 0.0 + 1.0;
        let normal = vec3::select(is_known, normal, stride.up);
        let facing = vec3::dot(normal, stride.up).within(STEEPEST, 1.0).recip();
        let to_ground = vec3::sub([ankle[0], height, ankle[2]], stride.level(ankle));
        let rise = is_known.select(vec3::dot(to_ground, normal) * facing, height.constant(0.0));
        Self { rise, normal, gradient: vec3::scale(stride.level(normal), -facing) }
    }

    /// How much it counts, from 0 to 1. A pit and a wall do not, and in a jump nothing below does.
    #[inline(always)]
    pub fn support(&self, reach: R, flight: R) -> R {
        let near = (reach * OUT_OF_REACH - self.rise.abs()) / (reach * (OUT_OF_REACH - 1.0));
        flight.select(reach.constant(0.0), near.within(0.0, 1.0))
    }
}

/// The upward part of the steepest normal that counts, which is a slope of 70°.
pub(super) const STEEPEST: f32 = 0.34;

/// One foot's height and tilt.
pub(super) struct FootHeight<R> {
    /// How far it should be raised, and how far from that it is, at what speed.
    pub wanted: R,
    pub lag: R,
    pub speed: R,
    /// From the vertical to the normal that it stands on.
    pub tilt: [R; 3],
    /// From 0 for a foot that is still to 1 for one that swings up from behind.
    pub swing: R,
}

impl<R: Real> FootHeight<R> {
    #[inline(always)]
    pub fn rise(&self) -> R {
        self.wanted + self.lag
    }

    /// It gives the change in where it should be. The `ankle` has made `travel` over the ground, and its lock holds it `offset` from the clips' place.
    #[inline(always)]
    pub fn follow(
        &mut self,
        stride: &Stride<R>,
        ground: &Ground<R>,
        [support, reach, leg, snap]: [R; 4],
        [ankle, travel, offset]: [[R; 3]; 3],
    ) -> R {
        let Stride { is_live, seconds, .. } = *stride;
        let zero = seconds.constant(0.0);
        let rise = ground.rise + vec3::dot(ground.gradient, offset);
        let wanted = between(rise, -reach, reach) * support;

        let climb = stride.climb();
        let slack = vec3::dot(ground.gradient, travel).abs() + leg * seconds * DRIFT;
        let change = wanted - self.wanted;
        // The ground has stayed still or, as a lift's does, has come along with all but a `snap`.
        let unexplained = change - between(change, -climb, -snap);
        let jump = unexplained - between(unexplained, -slack, slack);
        let lag = self.lag - jump;
        let rate = lag.select(zero + FOOT_SINKS, zero + FOOT_RISES);
        let (lag, speed) = settle(lag, self.speed, rate, seconds);
        // A falling character does not push it through the ground.
        let floor = rise.at_most(wanted).at_most(self.rise() - climb);
        self.lag = is_live.select(lag.at_least(floor - wanted), zero);
        self.speed = is_live.select(speed, zero);
        self.wanted = wanted;

        let tilt = vec3::scale(vec3::sub(ground.normal, stride.up), support);
        // With this in place of an exponential, it lags as far behind a rounded hill at any size of step.
        let kept = (seconds * FOOT_TILTS + 1.0).recip();
        self.tilt = vec3::select(is_live, vec3::lerp(tilt, self.tilt, kept), tilt);
        let nearing = -vec3::dot(stride.level(ankle), travel) / (leg * leg * seconds);
        let swing = (nearing * 4.0).within(0.0, 1.0);
        // That is the mean over the step, for which the exponential is exact.
        let kept = decay(seconds * FOOT_TILTS);
        self.swing = is_live.select((self.swing - swing) * kept + swing, zero);
        change
    }
}

/// The hips' height, and whether the character is in the air.
pub(super) struct Hips<R> {
    pub rise: R,
    pub speed: R,
    /// How far above the highest ground the character was, and how fast it was rising.
    pub clearance: R,
    pub climb_speed: R,
    /// The seconds for which it is still in the air.
    pub flight: R,
    /// How far above the lowest ground they were.
    pub lag: R,
}

impl<R: Real> Hips<R> {
    /// Takes in the character's climb, and gives the part of that which may have been a snap to another
    /// stair, and the part which surely was.
    #[inline(always)]
    pub fn climb(&mut self, stride: &Stride<R>, clearance: R, reach: R, leg: R) -> [R; 2] {
        let Stride { is_live, seconds, .. } = *stride;
        let zero = seconds.constant(0.0);
        let climb = stride.climb();
        let sudden = climb - between(climb, zero, self.climb_speed * seconds);
        let is_clear = clearance - leg * TOUCHING;
        let walks = vec3::length(stride.level(stride.shift)) - leg * seconds * 0.1;
        let is_abrupt = (sudden.abs() - leg * seconds * SNAP).at_most(walks);
        let is_snap = is_abrupt.at_least(-is_clear);

        let parting = climb.at_most(clearance - self.clearance);
        let takes_off = (parting - leg * seconds * TAKE_OFF).at_most(-is_snap).at_most(is_live);
        let is_high = clearance - reach * OUT_OF_REACH;
        let left = is_live.select(self.flight - seconds, zero).at_least(zero);
        let flight = takes_off.at_least(is_high).select(zero + FLIGHT, left);
        self.flight = is_clear.select(flight, zero);
        self.clearance = clearance;
        let speed = seconds.select(climb / seconds, self.climb_speed);
        self.climb_speed = is_live.select(speed, zero);
        [is_snap.select(sudden, zero), is_abrupt.select(sudden, zero)]
    }

    /// They follow the `lowest` ground, and sink under the `ceiling` from which the legs reach theirs. A
    /// lifted foot can wait for that, so they are held only under the higher `limit`. They do not go along
    /// with the entity's `snap` to another stair.
    #[inline(always)]
    pub fn follow(
        &mut self,
        stride: &Stride<R>,
        [lowest, ceiling, limit]: [R; 3],
        snap: R,
        leg: R,
    ) {
        let Stride { is_live, seconds, .. } = *stride;
        let zero = snap.constant(0.0);
        let last = self.rise - snap;
        // The ground halfway through the step. That at its end would have a long step run ahead.
        let goal = (last - self.lag + lowest) * 0.5;
        let (lag, speed) = settle(last - goal, self.speed, zero + HIPS_FOLLOW, seconds);
        let rise = is_live.select(goal + lag, lowest);
        let stooped = ceiling.at_least(last - leg * seconds * STOOP).at_most(limit);
        let ceiling = is_live.select(stooped, ceiling);
        self.speed = is_live.select(speed, zero);
        self.speed = (rise - ceiling).select(self.speed.at_most(zero), self.speed);
        self.rise = rise.at_most(ceiling);
        self.lag = self.rise - lowest;
    }
}
