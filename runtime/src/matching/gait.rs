//! Chooses which of the takes' steady speeds stands in for the one that is wanted.
//!
//! Takes hold a walk and a run, and little between. A search for a speed between them would find only
//! moments of speeding up and slowing down, and hop among those. So it is asked for the nearest steady
//! speed, and the adjustment makes up the rest.

use super::ground::{Vec2, wrap_angle};
use crate::blob::matching::ArchivedDatabase;

/// From this many legs' lengths a second, a gait is a run.
const RUNS: f32 = 2.4;
/// The least and the most that a gait's speed is multiplied by.
const WALK_RANGE: [f32; 2] = [0.25, 1.5];
const RUN_RANGE: [f32; 2] = [0.25, 1.25];
/// A gait looks as wrong when it is hurried by a share as when it is slowed by so many times that.
const HASTE: f32 = 2.0;
/// What each share costs by which it would fall short.
const OUT_OF_RANGE: f32 = 20.0;
/// The cosine of the widest angle at which two ways are alike, and what each 1 less of a cosine costs.
const WIDEST: f32 = 0.6;
const ASKEW: f32 = 4.0;
/// The gait in use costs this share, so that a speed between two does not flip between them.
const HABIT: f32 = 0.8;
/// In radians. A stride can be bent so far from its own way.
const ASLANT: f32 = 0.28;

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Gait {
    /// In the takes. It is zero for standing.
    pub speed: f32,
    /// The way that it goes, of unit length.
    pub way: Vec2,
    /// How many times as fast the character is to go, and how many times as fast it plays for that.
    pub factor: f32,
    pub rate: f32,
    /// The speeds that it can be bent to.
    pub range: [f32; 2],
}

impl Gait {
    pub const STANDING: Self =
        Self { speed: 0.0, way: Vec2::FORWARD, factor: 1.0, rate: 1.0, range: [0.0; 2] };

    /// The gait after this one for a `velocity`, with the way to face if that is not the way that it goes.
    pub fn next(
        self,
        database: &ArchivedDatabase,
        velocity: Vec2,
        facing: Option<Vec2>,
        tags: u8,
    ) -> Self {
        // A stop is made in the gait that led to it.
        let Some(going) = velocity.direction() else {
            return Self { factor: self.factor, ..Self::STANDING };
        };
        let wanted_way = facing.map_or(Vec2::FORWARD, |front| going.relative_to(front));
        let wanted = velocity.length();
        let is_run = |speed: f32| speed > RUNS * database.leg();
        let range = |speed: f32| if is_run(speed) { RUN_RANGE } else { WALK_RANGE };
        let mut best = ((true, f32::INFINITY), 0.0, Vec2::FORWARD);
        let tags = database.nearest_tags(tags, true);
        for frame in database.gaits_that(true).filter(|&frame| database.tags_of(frame) == tags) {
            let own = database.movement(frame).velocity;
            let Some(way) = own.direction() else { continue };
            let speed = own.length();
            let (ratio, cosine) = (wanted / speed, way.dot(wanted_way));
            let cost = if ratio > 1.0 { HASTE * (ratio - 1.0) } else { ratio.recip() - 1.0 };
            let is_alike = is_run(speed) == is_run(self.speed) && way.dot(self.way) > WIDEST;
            let habit = if self.speed > 0.0 && is_alike { HABIT } else { 1.0 };
            let cost = (cost + ASKEW * (1.0 - cosine)) * habit;
            let cost = cost + OUT_OF_RANGE * (ratio - range(speed)[1]).max(0.0);
            // One that faces the way that it goes has another gait only if none goes forwards.
            let is_forwards = facing.is_none() && cosine > WIDEST;
            if (!is_forwards, cost) < best.0 {
                best = ((!is_forwards, cost), speed, if is_forwards { Vec2::FORWARD } else { way });
            }
        }
        let (_, speed, way) = best;
        if speed == 0.0 {
            return Self::STANDING;
        }
        let [least, most] = range(speed);
        let factor = (wanted / speed).clamp(least, most);
        // A slower walk has fewer steps and shorter ones alike. A slower run hardly changes its beat.
        let rate = if is_run(speed) { factor.sqrt().sqrt() } else { factor.sqrt() };
        Self { speed, way, factor, rate, range: [least * speed, most * speed] }
    }

    /// The heading nearest to `facing` at which it can go at `velocity`. To get there matters more.
    pub fn heading(self, velocity: Vec2, facing: Vec2) -> f32 {
        if velocity == Vec2::ZERO || velocity == facing && self.way == Vec2::FORWARD {
            return facing.angle();
        }
        let miss = velocity.relative_to(facing).relative_to(self.way).angle();
        wrap_angle(facing.angle() + miss - miss.clamp(-ASLANT, ASLANT))
    }

    /// The nearest to `velocity` that it can go at.
    pub fn limit(self, velocity: Vec2) -> Vec2 {
        let [least, most] = self.range;
        let speed = velocity.length();
        if speed > 0.0 { velocity * (speed.max(least).min(most) / speed) } else { velocity }
    }
}
