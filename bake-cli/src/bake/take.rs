//! A take: one source clip with its settings worked out, from which a clip is baked.

use std::sync::Arc;

use animbake::Time;
use animbake::write::{Gait, Marks};

use super::Rate;
use super::pose::{Pose, Value};
use super::root_motion::RootMotion;
use super::timeline::Timeline;
use crate::Error;
use crate::import::{self, Fps};

#[derive(Clone)]
pub struct Take {
    pub name: String,
    pub clip: Arc<import::Clip>,
    /// Among the keys of `clip`.
    pub start: Time,
    /// How much of `clip` is taken.
    pub length: Time,
    /// The time added after `length` to return to the first pose.
    pub closing: Time,
    pub looping: bool,
    pub timeline: Timeline,
    /// `None` leaves the rate to the baker.
    pub rate: Option<Rate>,
    pub tolerance: f32,
    pub budget: Option<f32>,
    pub seam_budget: Option<f32>,
    pub root_motion: Option<RootMotion>,
    /// Tracks, each with a change that grows from nothing at the start to all of it at `length`.
    pub spread: Vec<(usize, Value)>,
    pub offset: Option<Offset>,
    /// The pose that an additive clip is a change from.
    pub reference: Option<Pose>,
    pub marks: Marks,
    pub gait: Gait,
    /// Before it was mended.
    pub seam: Gap,
    /// How far it jumps as it starts again, if it is a loop that no added frame closes.
    pub open_seam: Option<Gap>,
}

/// The node that is farthest apart in two poses.
#[derive(Clone, Copy, Default)]
pub struct Gap {
    pub node: usize,
    pub distance: f32,
}

/// Where in its cycle a loop begins.
#[derive(Clone, Copy)]
pub struct Offset {
    pub time: Time,
    /// The root motion up to there.
    pub travel: Value,
    /// The root motion of the whole cycle.
    pub cycle_travel: Value,
}

/// Says which clip `error` is about.
pub fn of_clip(error: Error, clip: &str) -> Error {
    let error = if error.name().is_some() { error } else { error.about(clip) };
    error.within(format_args!("clip {clip:?}"))
}

impl Take {
    pub fn duration(&self) -> Time {
        self.length + self.closing
    }

    /// The root motion that the blob holds.
    pub fn stored_root_motion(&self) -> Option<&RootMotion> {
        self.root_motion.as_ref().filter(|motion| !motion.is_discarded)
    }

    /// Whether its poses are meant to differ from those of `clip`.
    pub fn is_reshaped(&self) -> bool {
        let moves_otherwise = self.root_motion.as_ref().is_some_and(RootMotion::changes_the_path);
        moves_otherwise || !self.spread.is_empty() || self.offset.is_some()
    }

    /// The rate that its keys were made at, if that is known, at the speed that it is baked at.
    pub fn keyed_fps(&self) -> Option<Fps> {
        Fps::new(self.timeline.speed.abs() / self.timeline.source_fps?.seconds(1.0))
    }

    /// When the baked clip shows what its cycle has at `time`.
    pub fn after_offset(&self, time: Time) -> Time {
        match self.offset {
            Some(offset) if time < offset.time => time + self.duration() - offset.time,
            Some(offset) => time - offset.time,
            None => time,
        }
    }

    /// The usual time between two keys of the curve that has the most.
    pub fn key_spacing(&self) -> Time {
        let moving = self.clip.curves.iter().filter(|curve| curve.moves);
        let times = moving.map(|curve| &curve.times[..]).max_by_key(|times| times.len());
        let gaps = times.unwrap_or_default().windows(2).map(|pair| pair[1] - pair[0]);
        let mut gaps: Vec<Time> = gaps.filter(|&gap| gap > Time::ZERO).collect();
        gaps.sort();
        gaps.get(gaps.len() / 2).copied().unwrap_or(Time::hz(30))
    }

    /// The times in the baked clip, in order, of the span's ends and of the keys of the moving
    /// curves that `counts` picks.
    pub fn key_times(&self, counts: impl Fn(&import::Curve) -> bool) -> Vec<Time> {
        let curves = self.clip.curves.iter().filter(|curve| curve.moves && counts(curve));
        // Most curves share their times.
        let mut lists: Vec<&[Time]> = curves.map(|curve| &curve.times[..]).collect();
        lists.sort_by_key(|list| list.as_ptr());
        lists.dedup_by(|a, b| a.as_ptr() == b.as_ptr() || a == b);
        let keys = lists.into_iter().flatten().map(|&time| time - self.start);
        let keys = keys.filter(|time| (Time::ZERO..=self.length).contains(time));
        let times = [Time::ZERO].into_iter().chain(keys).chain([self.length]);
        let mut times: Vec<Time> = times.map(|time| self.after_offset(time)).collect();
        times.sort();
        times.dedup();
        times
    }
}
