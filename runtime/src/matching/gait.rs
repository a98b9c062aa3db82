//! Chooses which of the takes' steady speeds stands in for the one that is wanted.
//!
//! Takes hold a walk and a run, and little between. A search for a speed between them would find only
//! moments of speeding up and slowing down, and hop among those. So it is asked for the nearest steady
//! speed, and the bend makes up the rest.

use super::flat::Flat;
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
/// The cosine of the widest angle from the wanted way, and what each 1 less of it costs.
const WIDEST: f32 = 0.6;
const ASKEW: f32 = 2.0;
/// The gait in use costs this share, so that a speed between two does not flip between them.
const HABIT: f32 = 0.8;

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Gait {
    /// In the takes. It is zero for standing.
    pub speed: f32,
    /// How many times as fast the character is to go, and how many times as fast it plays for that.
    pub factor: f32,
    pub rate: f32,
    /// The speeds that it can be bent to.
    pub range: [f32; 2],
}

impl Gait {
    pub const STANDING: Self = Self { speed: 0.0, factor: 1.0, rate: 1.0, range: [0.0; 2] };

    /// The gait after this one for a `velocity`, which is seen from the way that the character is to face.
    pub fn next(self, database: &ArchivedDatabase, velocity: Flat) -> Self {
        // A stop is made in the gait that led to it.
        let Some(way) = velocity.direction() else {
            return Self { factor: self.factor, ..Self::STANDING };
        };
        let wanted = velocity.length();
        let is_run = |speed: f32| speed > RUNS * database.leg();
        let range = |speed: f32| if is_run(speed) { RUN_RANGE } else { WALK_RANGE };
        let mut best = (f32::INFINITY, 0.0);
        let mut slowest = f32::INFINITY;
        for frame in &database.gaits[1..] {
            let own = database.movement(frame.to_native()).velocity;
            let speed = own.length();
            let (ratio, cosine) = (wanted / speed, own.dot(way) / speed);
            let cost = if ratio > 1.0 { HASTE * (ratio - 1.0) } else { ratio.recip() - 1.0 };
            let is_in_use = self.speed > 0.0 && is_run(speed) == is_run(self.speed);
            let cost = (cost + ASKEW * (1.0 - cosine)) * if is_in_use { HABIT } else { 1.0 };
            let cost = cost + OUT_OF_RANGE * (ratio - range(speed)[1]).max(0.0);
            if cosine > WIDEST && cost < best.0 {
                best = (cost, speed);
            }
            slowest = slowest.min(speed);
        }
        // Where no gait goes that way, single steps may.
        let speed = if best.1 > 0.0 { best.1 } else { slowest };
        if !speed.is_normal() {
            return Self::STANDING;
        }
        let [least, most] = range(speed);
        let factor = (wanted / speed).clamp(least, most);
        // A slower walk has fewer steps and shorter ones alike. A slower run hardly changes its beat.
        let rate = if is_run(speed) { factor.sqrt().sqrt() } else { factor.sqrt() };
        Self { speed, factor, rate, range: [least * speed, most * speed] }
    }

    /// The nearest to `velocity` that it can go at.
    pub fn limit(self, velocity: Flat) -> Flat {
        let [least, most] = self.range;
        let speed = velocity.length();
        if speed > 0.0 { velocity * (speed.max(least).min(most) / speed) } else { velocity }
    }
}
