//! Turns a game's steering into what to search for, and into the root velocity of each beat.

use super::adjustment::{Adjustment, Target};
use super::database::{Cursor, MotionDatabase};
use super::gait::Gait;
use super::ground::{Movement, Vec2};
use super::steering::{GroundTransform, Steering};
use super::trajectory::{Goal, Trajectory};
use crate::blob::matching::{ArchivedDatabase, Database};
use crate::math::{Quad, lerp};
use crate::player::{Player, RootVelocity};
use crate::time::Time;

pub(super) const BEAT: Time = Database::INTERVAL;
/// It searches once in so many beats, and no sooner than the second after a jump or for a new wish.
const SEARCH_BEATS: u8 = 6;
pub(super) const PATIENCE: u8 = 3;
/// A jump is hidden over so many beats.
pub(super) const JUMP_BEATS: u8 = 7;
/// These are in legs' lengths, or those a second. A slower wish is to stand, and one that changes by
/// more than the second is new.
const CREEP: f32 = 0.15;
const NEW_WISH: f32 = 0.35;
/// It keeps this near to a leader, and does not set off for one that is within the second.
const LEASH: f32 = 1.0 / 3.0;
const SLACK: f32 = 0.2;
/// The rate a second at which it closes on a leader.
const CATCHING_UP: f32 = 2.5;

/// All that a matcher remembers, but for its feet. Changing this changes the saved format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Driver {
    pub steering: Steering,
    #[cfg_attr(feature = "serde", serde(rename = "bearings"))]
    pub transform: GroundTransform,
    /// Whether any state has been entered with it.
    pub has_begun: bool,
    /// Since its state was entered.
    pub elapsed: Time,
    pub until_beat: Time,
    /// These count beats, and stop at the most that they hold.
    pub until_search: u8,
    pub since_search: u8,
    pub since_jump: u8,
    /// What it last searched for.
    pub sought: Steering,
    pub tags: u8,
    #[cfg_attr(feature = "serde", serde(rename = "course"))]
    pub trajectory: Trajectory,
    pub gait: Gait,
    /// The gait's factor, as far as the trajectory has come to it.
    pub factor: f32,
    /// How the takes were moving in the last beat, and before the last jump.
    pub taken: Movement,
    pub left: Movement,
    #[cfg_attr(feature = "serde", serde(rename = "bend"))]
    pub adjustment: Adjustment,
    /// The warp that the last beat led from, and how much of the base layer shows.
    pub warp: Quad,
    pub share: f32,
    /// The angle that it has turned by since the last beat.
    pub turned: f32,
}

pub(super) fn in_model_space(
    database: &ArchivedDatabase,
    Movement { velocity, turn }: Movement,
) -> RootVelocity {
    let Vec2 { x, z } = velocity.rotated_by(database.front());
    RootVelocity { velocity: [x, z], turn, ..RootVelocity::default() }
}

impl Driver {
    pub fn new(steering: Steering, transform: GroundTransform, movement: Movement) -> Self {
        // Characters of a crowd stand in different places, and so take turns.
        let Vec2 { x, z } = transform.origin * 64.0;
        let mixed = ((x as i32).wrapping_mul(0x2c1b_3c6d) ^ z as i32).wrapping_mul(0x297a_2d39);
        let turn = ((mixed as u32 >> 16) % (2 * u32::from(SEARCH_BEATS))) as u8;
        Self {
            steering,
            transform,
            has_begun: false,
            elapsed: Time::ZERO,
            until_beat: Time::from_ticks(BEAT.ticks() / 2 * i64::from(turn % 2)),
            until_search: PATIENCE + turn / 2,
            since_search: 0,
            since_jump: 0,
            sought: steering,
            tags: 0,
            trajectory: Trajectory::of(movement),
            gait: Gait::STANDING,
            factor: 1.0,
            taken: movement,
            left: movement,
            adjustment: Adjustment { movement, ..Adjustment::NONE },
            warp: [0.0; 4],
            share: 1.0,
            turned: 0.0,
        }
    }

    /// A vector of the world, with the character's front along +z.
    fn seen(&self, database: &ArchivedDatabase, vector: Vec2) -> Vec2 {
        self.transform.to_model(vector).relative_to(database.front())
    }

    fn gap_to_leader(&self, database: &ArchivedDatabase) -> Option<Vec2> {
        Some(self.seen(database, self.steering.leader? - self.transform.origin))
    }

    /// The velocity that the game wants, and the way to face if it cares.
    fn wish(&self, database: &ArchivedDatabase) -> (Vec2, Option<Vec2>) {
        let leg = database.leg();
        let mut velocity = self.seen(database, self.steering.velocity);
        if let Some(gap) = self.gap_to_leader(database) {
            let ahead = velocity.direction().unwrap_or(Vec2::ZERO);
            let behind = (gap.dot(ahead) - SLACK * leg).max(0.0).min(LEASH * leg);
            velocity = velocity + ahead * (behind * CATCHING_UP);
        }
        let moves = velocity.length() > CREEP * leg;
        let facing = self.steering.facing.map(|own| self.seen(database, own));
        let facing = facing.and_then(Vec2::direction);
        (if moves { velocity } else { Vec2::ZERO }, facing)
    }

    pub fn goal(&self, database: &ArchivedDatabase) -> Goal {
        let (velocity, facing) = self.wish(database);
        let velocity = self.gait.limit(velocity);
        let facing = facing.or((velocity != Vec2::ZERO).then_some(velocity));
        Goal { velocity, heading: facing.map(|own| self.gait.heading(velocity, own)) }
    }

    pub fn has_new_wish(&self, database: &MotionDatabase, player: &Player) -> bool {
        let (stored, Self { steering, sought, .. }) = (database.stored(), self);
        let has_changed = || {
            let change = self.transform.to_model(steering.velocity - sought.velocity).length();
            let turn = steering.facing.unwrap_or_default() - sought.facing.unwrap_or_default();
            let starts_or_stops = (self.wish(stored).0 == Vec2::ZERO) != (self.gait.speed == 0.0);
            change > NEW_WISH * stored.leg() || turn.length() > NEW_WISH || starts_or_stops
        };
        let is_other = steering.velocity != sought.velocity || steering.facing != sought.facing;
        let is_new = is_other && has_changed() || wanted_tags(database, player) != self.tags;
        is_new && self.since_search >= PATIENCE
    }

    /// Settles what the next search is for.
    pub fn take_wish(&mut self, database: &MotionDatabase, player: &Player) -> Goal {
        let stored = database.stored();
        let (velocity, facing) = self.wish(stored);
        self.tags = wanted_tags(database, player);
        self.gait = self.gait.next(stored, velocity, facing, self.tags);
        self.sought = self.steering;
        self.since_search = 0;
        if self.until_search == 0 {
            self.until_search = SEARCH_BEATS;
        }
        self.goal(stored)
    }

    /// Goes on by a beat, in which the take plays on from `cursor`, and gives the root velocity for that.
    #[inline]
    pub fn drive(
        &mut self,
        database: &ArchivedDatabase,
        cursor: Cursor,
        goal: Goal,
    ) -> RootVelocity {
        let (leg, seconds) = (database.leg(), BEAT.as_secs() as f32);
        self.trajectory.advance(goal, leg, seconds);
        self.factor = lerp(self.factor, self.gait.factor, 0.15);
        self.until_search = self.until_search.saturating_sub(1);
        self.since_search = self.since_search.saturating_add(1);
        self.since_jump = self.since_jump.saturating_add(1);

        // The old take's speed gives way as its pose does.
        let done = ((f32::from(self.since_jump) - 0.5) / f32::from(JUMP_BEATS)).min(1.0);
        let along = cursor.along + self.adjustment.rate / 2.0;
        let own = database.movement_at(Cursor { along, ..cursor });
        self.taken = self.left.lerp(own, done * done * (3.0 - 2.0 * done));
        let gap = self.gap_to_leader(database);
        let haste = gap.map_or(Vec2::ZERO, |gap| gap.at_most(LEASH * leg) * CATCHING_UP);
        let (rate, front) = (self.gait.rate, database.front());
        self.warp = self.adjustment.warp;
        let target = Target { trajectory: &self.trajectory, goal, haste, rate, leg, front };
        self.adjustment = self.adjustment.next(self.taken, target);

        let mut root = in_model_space(database, self.adjustment.movement);
        if let Some(gap) = gap {
            let gaining =
                self.seen(database, self.steering.velocity) - self.adjustment.movement.velocity;
            let later = gap + gaining * seconds;
            let excess = later - later.at_most(LEASH * leg);
            let Vec2 { x, z } = (excess * seconds.recip()).rotated_by(front);
            root.tug = [x, z];
        }
        root
    }
}

/// A bit for each tag whose flag is on.
fn wanted_tags(database: &MotionDatabase, player: &Player) -> u8 {
    (0..).zip(database.tags()).fold(0, |bits, (bit, tag)| bits | u8::from(player.is_on(tag)) << bit)
}
