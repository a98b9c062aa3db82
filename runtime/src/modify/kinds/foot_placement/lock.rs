//! Holds a planted foot where it came down.
//!
//! A lock is an offset from where the clips have the foot. It takes up the foot's slip while that is
//! planted, and fades once it is lifted. A standing foot that is strained too far takes a step.

use super::stride::Stride;
use crate::math::{Real, lerp, quat, vec3};
use crate::modify::damping::decay;

/// These are shares of the leg's length. A foot is on the floor up to the first height, may be
/// planted up to the second, and is lifted from the third.
const ON_FLOOR: f32 = 0.012;
pub(super) const LOW: f32 = 0.03;
const LIFTED: f32 = 0.06;
/// A low foot is swinging from this speed on, and one on the floor from the second.
const SWINGS: f32 = 0.8;
const SCUFFS: f32 = 3.0;
/// A character that is slower than this is hardly walking.
const STROLL: f32 = 0.3;
/// The offset at which a standing foot takes a step, and the one at which any foot is dragged.
const STRAINED: f32 = 0.3;
const FURTHEST: f32 = 0.45;
/// The same for the swivel, as tangents of half of 35° and of 55°.
const TWISTED: f32 = 0.315;
const WIDEST: f32 = 0.52;
const STEP_HEIGHT: f32 = 0.06;
const STEP_SECONDS: f32 = 0.3;
/// The rate a second at which an offset fades, and the seconds that it takes to reach that.
const RELEASE: f32 = 18.0;
const LOOSENING: f32 = 0.12;

pub(super) struct Lock<R> {
    /// Where the clips had them.
    pub ankle: [R; 3],
    pub toe: [R; 3],
    /// The ankle's offset along the floor, and the tangent of half the foot's turn about the vertical.
    pub offset: [R; 3],
    pub swivel: R,
    /// From 0 while it is held to 1 once it is quite free.
    pub looseness: R,
    /// The share of a step of its own that is left.
    pub step: R,
}

/// A foot as the clips have it now.
pub(super) struct Foot<R> {
    pub ankle: [R; 3],
    pub toe: [R; 3],
    /// How far each is above its height at rest, as a share of the leg.
    pub ankle_lift: R,
    pub toe_lift: R,
    pub leg: R,
}

impl<R: Real> Foot<R> {
    /// How far it has rolled onto its toes as its heel rises, from 0 to 1.
    #[inline(always)]
    pub fn roll(&self) -> R {
        ((self.ankle_lift - self.toe_lift) * (1.0 / LOW)).within(0.0, 1.0)
    }
}

impl<R: Real> Lock<R> {
    /// `vector`, turned as the foot is.
    #[inline(always)]
    pub fn swivelled(&self, up: [R; 3], vector: [R; 3]) -> [R; 3] {
        let square = self.swivel * self.swivel;
        let aside = vec3::scale(vec3::cross(up, vector), self.swivel * 2.0);
        vec3::scale(vec3::add_scaled(aside, vector, -square + 1.0), (square + 1.0).recip())
    }

    /// How high its step lifts it, as a share of the leg.
    #[inline(always)]
    pub fn lift(&self) -> R {
        let arc = self.step * (-self.step + 1.0);
        arc * arc * (16.0 * STEP_HEIGHT)
    }

    /// Above zero if it bears weight, so that another may take a step.
    #[inline(always)]
    pub fn is_standing(&self) -> R {
        (-self.looseness + 0.5).at_most(-self.step + 1e-6)
    }

    /// Follows `foot`, and holds it by `grip`, from 0 to 1. It takes a step only where `may_step`.
    #[inline(always)]
    pub fn follow(&mut self, stride: &Stride<R>, foot: &Foot<R>, grip: R, may_step: R) {
        let Stride { is_live, seconds, up, .. } = *stride;
        let zero = seconds.constant(0.0);
        self.step = (self.step - seconds * (1.0 / STEP_SECONDS)).at_least(zero);
        let roll = foot.roll();
        let hold = self.step.select(zero, self.planted(stride, foot, roll) * grip);

        let sole = stride.level(vec3::sub(foot.toe, foot.ankle));
        let shown = self.swivelled(up, stride.level(vec3::sub(self.toe, self.ankle)));
        let lengths = (vec3::dot(sole, sole) * vec3::dot(shown, shown)).sqrt();
        let swivel = vec3::dot(vec3::cross(sole, shown), up) / (lengths + vec3::dot(sole, shown));
        // A foot that points straight down has no heading.
        let has_heading = lengths - foot.leg * foot.leg * 1e-3;
        let swivel = has_heading.select(swivel.within(-1.0, 1.0), self.swivel);
        self.looseness = (self.looseness + seconds * (1.0 / LOOSENING)).at_most(-hold + 1.0);
        let kept = decay(self.looseness * seconds * RELEASE);
        self.swivel = (lerp(self.swivel, swivel, hold) * kept).within(-WIDEST, WIDEST);

        let moved = vec3::add(vec3::sub(foot.ankle, self.ankle), stride.shift);
        let slip = vec3::add_scaled(moved, vec3::sub(self.swivelled(up, sole), shown), roll);
        let offset = stride.level(vec3::add_scaled(self.offset, slip, -hold));
        let distance = vec3::length(offset) * kept / foot.leg;
        self.offset = vec3::scale(offset, kept * (distance.recip() * FURTHEST).within(0.0, 1.0));

        let is_strained = (distance - STRAINED).at_least(self.swivel.abs() - TWISTED);
        self.step = is_strained.at_most(may_step).at_most(hold).select(zero + 1.0, self.step);

        self.offset = vec3::select(is_live, self.offset, [zero; 3]);
        self.swivel = is_live.select(self.swivel, zero);
        self.looseness = is_live.select(self.looseness, zero);
        self.step = is_live.select(self.step, zero);
    }

    /// How surely the clips mean the foot to stand, from 0 to 1: it is low, and they do not swing it
    /// along. A foot that slips the other way is standing however fast that is.
    #[inline(always)]
    fn planted(&self, stride: &Stride<R>, foot: &Foot<R>, roll: R) -> R {
        let lift = foot.ankle_lift.at_most(foot.toe_lift);
        let low = ((-lift + LIFTED) * (1.0 / (LIFTED - LOW))).within(0.0, 1.0);
        let on_floor = (-lift * (1.0 / ON_FLOOR) + 2.0).within(0.0, 1.0);

        let now = vec3::lerp(foot.ankle, foot.toe, roll);
        let last = vec3::lerp(self.ankle, self.toe, roll);
        let in_world = stride.level(vec3::add(vec3::sub(now, last), stride.shift));
        let in_model = vec3::sub(now, quat::rotate(stride.turn, last));
        let distance = vec3::length(in_world);
        let swing = (vec3::dot(in_model, in_world) / distance).at_most(distance);
        let pace = foot.leg * stride.seconds;
        let travel = vec3::length(stride.level(stride.shift));
        let most = (on_floor * (SCUFFS - SWINGS) + SWINGS) * pace + travel * 0.3;
        let is_not_swung = (-swing / most + 2.0).within(0.0, 1.0);

        // However low it is, a foot that keeps up with a walking character has left the ground.
        let ahead = vec3::dot(in_world, stride.shift) / (travel + pace * STROLL);
        let most = travel * 0.55 + pace * STROLL;
        low * is_not_swung * (-ahead / most + 2.0).within(0.0, 1.0)
    }
}
