//! Finds what a rate would cost a take at a few telling moments, without baking it.
//!
//! The true cost is no less, so a rate that fails here need not be tried.

use animbake::{Matrix, Time};

use super::changes::{Change, changes};
use super::curves::lerp;
use super::pose::{self, Pose, Value, dot, weighted_sum};
use super::poser::Poser;
use super::resample::Frames;
use super::rig::Rig;
use super::take::Take;
use super::verify::{Float, moving_floats};
use crate::import::{self, Curve, Fps, Interpolation, Part, Target};

/// Of the keys between frames, one in so many is looked at, and no fewer than so many.
const ONE_KEY_IN: usize = 12;
const LEAST_KEYS: usize = 6;
/// A turn from key to key whose quaternions have a greater product is under 15°.
const SLOW_TURN: f32 = 0.9914;

/// How far a clip is from its source, or may be.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub distance: f32,
    /// Of morph weights and named tracks, as a share of a track's range.
    pub floats: f32,
}

impl Cost {
    pub fn is_within(self, goal: Self) -> bool {
        self.distance <= goal.distance && self.floats <= goal.floats
    }

    fn max(self, other: Self) -> Self {
        Self { distance: self.distance.max(other.distance), floats: self.floats.max(other.floats) }
    }
}

pub struct Probe<'a> {
    rig: &'a Rig,
    take: &'a Take,
    poser: Poser<'a>,
    smooth: Vec<usize>,
    floats: Vec<Float<'a>>,
    keys: &'a [Time],
    /// Moments that are likely to be the worst at any rate.
    pub suspects: Vec<Time>,
    wanted: Vec<Matrix>,
    played: Vec<Matrix>,
}

impl<'a> Probe<'a> {
    /// `keys` are the times at which the take's curves may have corners.
    pub fn new(rig: &'a Rig, take: &'a Take, keys: &'a [Time]) -> Self {
        let changes = changes(rig, take);
        Self {
            rig,
            take,
            poser: Poser::new(rig, take),
            smooth: (0..changes.len()).filter(|&track| changes[track] == Change::Smooth).collect(),
            floats: moving_floats(rig, take),
            keys,
            suspects: fastest_turn(take).into_iter().collect(),
            wanted: Vec::new(),
            played: Vec::new(),
        }
    }

    /// The worst that is seen at `fps`. It stops looking once that is over `enough`.
    pub fn cost(&mut self, fps: Fps, enough: Cost) -> Cost {
        let frames = Frames::new(self.take.duration(), fps);
        let interval = frames.interval.ticks();
        // Between two frames, a rotation strays most a fifth of the way along, and a curve halfway.
        let in_frame = |&time: &Time| {
            let frame = time.ticks() / interval * interval;
            [frame + interval / 5, frame + interval / 2, time.ticks()].map(Time::from_ticks)
        };
        let mut moments: Vec<Time> = self.suspects.iter().flat_map(in_frame).collect();
        let off_frame = |key: &&Time| (key.ticks() + interval / 100) % interval > interval / 50;
        let keys: Vec<&Time> = self.keys.iter().filter(off_frame).collect();
        moments
            .extend(keys.iter().copied().step_by((keys.len() / LEAST_KEYS).clamp(1, ONE_KEY_IN)));

        let mut worst = Cost::default();
        for time in moments {
            worst = worst.max(self.cost_at(frames, time));
            if !worst.is_within(enough) {
                break;
            }
        }
        worst
    }

    /// Plays the two frames round `time` as the runtime would.
    pub fn cost_at(&mut self, frames: Frames, time: Time) -> Cost {
        let frame = (time.ticks() / frames.interval.ticks()) as usize;
        let [from, to] = [frame, frame + 1].map(|frame| frames.time(frame));
        if time <= from || time >= to {
            return Cost::default();
        }
        let share = ((time - from).as_secs() / (to - from).as_secs()) as f32;
        let before: Pose = self.poser.whole_pose(from).clone();
        let travel_before = self.poser.travel;
        let wanted: Pose = self.poser.placed(time, &mut self.wanted).clone();
        let after = self.poser.whole_pose(to);

        let mut played = wanted.clone();
        for &track in &self.smooth {
            played[track] = match pose::part_of(track, self.rig.kept.len()) {
                Some(Part::Rotation) => nlerp(before[track], after[track], share),
                _ => lerp(before[track], after[track], share),
            };
        }
        pose::to_model(&played, &self.rig.parents, &mut self.played);
        if let Some(motion) = self.take.stored_root_motion() {
            let travel = lerp(travel_before, self.poser.travel, share);
            motion.put_back(self.rig, travel, &mut self.played);
        }
        let off = |it: &Float| (played[it.track][0] - wanted[it.track][0]).abs() / it.range;
        Cost {
            distance: self.rig.measure.farthest(&self.played, &self.wanted).1,
            floats: self.floats.iter().map(off).fold(0.0, f32::max),
        }
    }
}

fn nlerp(a: Value, b: Value, share: f32) -> Value {
    import::unit(weighted_sum(a, 1.0 - share, b, share.copysign(dot(a, b))))
}

/// The middle of the take's fastest wide turn from one key to the next.
fn fastest_turn(take: &Take) -> Option<Time> {
    let turns = |curve: &&Curve| {
        let is_rotation = matches!(curve.target, Target::Node { part: Part::Rotation, .. });
        is_rotation && curve.moves && curve.interpolation != Interpolation::Step
    };
    let mut fastest = None;
    for curve in take.clip.curves.iter().filter(turns) {
        let first = curve.times.partition_point(|&time| time <= take.start).max(1);
        let end = curve.times.partition_point(|&time| time <= take.start + take.length);
        for key in first..end {
            let cos = dot(curve.value(key - 1), curve.value(key)).abs();
            if cos < SLOW_TURN {
                let span = curve.times[key] - curve.times[key - 1];
                let squared_speed = f64::from(1.0 - cos) / (span.as_secs() * span.as_secs());
                if fastest.is_none_or(|(most, _)| squared_speed > most) {
                    let middle = curve.times[key] - Time::from_ticks(span.ticks() / 2 + 1);
                    fastest = Some((squared_speed, middle - take.start));
                }
            }
        }
    }
    fastest.map(|(_, time)| take.after_offset(time.max(Time::ZERO)))
}
