//! The way that a character should go: springs that draw its velocity and heading to those that are wanted.
//!
//! It is all in the character's own space, with its front along +z.

use super::ground::{Movement, Vec2, wrap_angle};
use crate::blob::matching::Database;
use crate::math::Real;
use crate::modify::settle;

/// The rates of the springs, a second.
const SPEEDING: f32 = 7.0;
const TURNING: f32 = 7.0;
/// The most that each is stretched by, in legs' lengths a second and in radians. So a sprint takes
/// longer to stop than a walk, as it does for an actor.
const HARDEST_PULL: f32 = 1.9;
const WIDEST_PULL: f32 = 1.2;
/// A prediction goes so many frames at a time.
const STRIDE: usize = 3;

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Course"))]
pub(super) struct Trajectory {
    pub velocity: Vec2,
    acceleration: Vec2,
    /// In radians from the character's own.
    pub heading: f32,
    pub turn: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub velocity: Vec2,
    /// With none, any will do.
    pub heading: Option<f32>,
}

/// The place and the heading at each of a database's horizons.
pub(super) type Path = [(Vec2, f32); 3];

impl Trajectory {
    pub fn of(Movement { velocity, turn }: Movement) -> Self {
        Self { velocity, turn, ..Self::default() }
    }

    /// Takes in that the character has turned by `angle`.
    pub fn follow_turn(&mut self, angle: f32) {
        let front = Vec2::from_angle(angle);
        self.velocity = self.velocity.relative_to(front);
        self.acceleration = self.acceleration.relative_to(front);
        self.heading = wrap_angle(self.heading - angle);
    }

    #[inline]
    pub fn advance(&mut self, goal: Goal, leg: f32, seconds: f32) {
        let pull = (self.velocity - goal.velocity).at_most(HARDEST_PULL * leg);
        let (x, along_x) = settle(pull.x, self.acceleration.x, SPEEDING, seconds);
        let (z, along_z) = settle(pull.z, self.acceleration.z, SPEEDING, seconds);
        self.velocity = self.velocity - pull + Vec2 { x, z };
        self.acceleration = Vec2 { x: along_x, z: along_z };

        let pull = wrap_angle(self.heading - goal.heading.unwrap_or(0.0));
        let pull = pull.within(-WIDEST_PULL, WIDEST_PULL);
        let (left, turn) = settle(pull, self.turn, TURNING, seconds);
        self.heading += left - pull;
        self.turn = turn;
    }

    /// The same trajectory for one who goes so many `times` as fast.
    pub fn scaled(self, times: f32) -> Self {
        Self { velocity: self.velocity * times, acceleration: self.acceleration * times, ..self }
    }

    /// The same trajectory and `goal` with no turn, as if it faced the right way already.
    pub fn straightened(self, goal: Goal) -> (Self, Goal) {
        let velocity = goal.velocity.relative_to(Vec2::from_angle(goal.heading.unwrap_or(0.0)));
        let present = velocity.direction().unwrap_or(Vec2::ZERO) * self.velocity.length();
        (Self { velocity: present, ..Self::default() }, Goal { velocity, heading: None })
    }

    pub fn predict(mut self, goal: Goal, leg: f32) -> Path {
        let seconds = STRIDE as f32 * Database::INTERVAL.as_secs() as f32;
        let (mut place, mut frames) = (Vec2::ZERO, 0);
        Database::HORIZONS.map(|horizon| {
            while frames < horizon {
                let before = self.velocity;
                self.advance(goal, leg, seconds);
                place = place + (before + self.velocity) * (seconds / 2.0);
                frames += STRIDE;
            }
            (place, self.heading)
        })
    }
}
