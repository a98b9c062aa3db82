//! Bends a take's speed and heading towards the trajectory, as far as still looks right.

use super::ground::{Movement, Vec2};
use super::trajectory::{Goal, Trajectory};
use crate::blob::matching::Database;
use crate::math::{Quad, Real, lerp};

/// The shares of a take's stride by which it may be shortened, lengthened, and pushed to the side.
const SHORTER: f32 = 0.6;
const LONGER: f32 = 0.15;
const ASIDE: f32 = 0.35;
/// What a longer stride cannot give, playing up to this much faster may.
const FASTEST_RATE: f32 = 1.35;
/// In legs' lengths a second. A take that is slower than the first stands, and from the second it steps.
const STANDS: f32 = Database::STANDS;
const STEPS: f32 = 0.5;
/// The most radians a second that a stepping character is turned by, and one that stands. A take's own
/// turn may also be changed by a share.
const VEER: f32 = 1.6;
const PIVOT: f32 = 0.9;
const TIGHTER: f32 = 0.5;
/// One that stands within this angle of its heading stays as it is.
const SQUARE: f32 = 0.2;
/// The rate a second at which the heading closes on the trajectory's.
const CLOSING: f32 = 6.0;
/// Between these legs' lengths a second, the hips stop sinking to keep a foot down. In a run that would be a jolt.
const STOOPS: [f32; 2] = [2.0, 3.0];
/// The share of a change in its rate or its stride that a beat takes in.
const EASING: f32 = 0.35;

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Bend"))]
pub(super) struct Adjustment {
    /// How fast the take plays.
    pub rate: f32,
    /// How the character moves.
    pub movement: Movement,
    /// The rows of a matrix, which gives how far to move a foot from its x and z in model space.
    pub warp: Quad,
    /// How far the hips may sink to keep a foot locked, from 0 to 1.
    pub stoop: f32,
}

/// Whether a take that moves as `own` neither steps nor turns.
pub(super) fn stands(own: Movement, leg: f32) -> bool {
    own.velocity.length() < STANDS * leg && own.turn.abs() < PIVOT / 2.0
}

/// What a take is to be bent to.
pub(super) struct Target<'a> {
    pub trajectory: &'a Trajectory,
    pub goal: Goal,
    /// What is added to the trajectory's velocity.
    pub haste: Vec2,
    /// The rate of the gait.
    pub rate: f32,
    pub leg: f32,
    /// That of the rig, in model space.
    pub front: Vec2,
}

impl Adjustment {
    pub const NONE: Self = Self {
        rate: 1.0,
        movement: Movement { velocity: Vec2::ZERO, turn: 0.0 },
        warp: [0.0; 4],
        stoop: 1.0,
    };

    /// The adjustment of the next beat, for a take that moves as `own`.
    #[inline]
    pub fn next(self, own: Movement, target: Target) -> Self {
        let Target { trajectory, goal, haste, leg, front, .. } = target;
        let speed = own.velocity.length();
        let way = own.velocity.direction().unwrap_or(Vec2::FORWARD);
        let stepping = ((speed / leg - STANDS) / (STEPS - STANDS)).within(0.0, 1.0);
        let wanted = (trajectory.velocity + haste).relative_to(way);

        let needed = wanted.z / (speed.max(STEPS * leg) * (1.0 + LONGER));
        let rate = lerp(self.rate, needed.min(FASTEST_RATE).max(target.rate), EASING);
        let change = Vec2 {
            x: (wanted.x / rate).within(-ASIDE * speed, ASIDE * speed),
            z: (wanted.z / rate - speed).within(-SHORTER * speed, LONGER * speed),
        };
        let change = change.rotated_by(way);
        // An actor who stands still sways, and that must not add up to a drift.
        let going = if goal.velocity == Vec2::ZERO { stepping } else { 1.0 };
        let velocity = (own.velocity + change) * (rate * going);

        let turn = own.turn * rate;
        let (wanted, least) = match goal.heading {
            Some(heading) if heading.abs() > SQUARE || going > 0.0 => {
                (trajectory.turn + CLOSING * trajectory.heading, PIVOT)
            }
            _ => (turn * stepping, turn.abs()),
        };
        let most = (VEER * stepping + TIGHTER * turn.abs()).max(least);
        let turn = turn + (wanted - turn).within(-most, most);

        // A planted foot then moves back as fast as the ground does.
        let by = (change * (stepping / speed.max(STANDS * leg))).rotated_by(front);
        let along = way.rotated_by(front);
        let warp = [by.x * along.x, by.x * along.z, by.z * along.x, by.z * along.z];
        let warp = std::array::from_fn(|cell| lerp(self.warp[cell], warp[cell], EASING));
        let stoop = (STOOPS[1] - velocity.length() / leg) / (STOOPS[1] - STOOPS[0]);
        Self { rate, movement: Movement { velocity, turn }, warp, stoop: stoop.within(0.0, 1.0) }
    }
}
