//! Makes a take of the span of a source clip that is to be baked, at the speed that it is to have.

use std::sync::Arc;

use animbake::Time;
use animbake::write::{Gait, Marks};

use super::measure::NOTICEABLE;
use super::retime::retimed;
use super::rig::Rig;
use super::seam::{self, Seam};
use super::select::Choice;
use super::take::{Gap, Take};
use super::timeline::{Timeline, within};
use super::{Length, travel};
use crate::Error;
use crate::error::refuse;
use crate::import::{Clip, limits};

/// Frame 1 comes no later than this, at any rate that people animate at.
const FIRST_FRAME: Time = Time::hz(10);

pub fn cut(rig: &Rig, clip: Arc<Clip>, choice: &Choice) -> Result<Take, Error> {
    let settings = &choice.settings;
    let whole = clip.first_key.min(Time::ZERO)..=clip.duration;
    let source_fps = settings.source_fps.or(clip.fps);
    let place = |what, time| within(what, time, source_fps, &whole);
    let start = match settings.start {
        Some(start) => place("`start`", start)?,
        None if settings.trim == Some(true) => clip.first_key,
        None => Time::ZERO,
    };
    let end = settings.end.map_or(Ok(clip.duration), |end| place("`end`", end))?;
    if end < start {
        refuse!("it ends at {end:.3}, before its start at {start:.3}; swap `start` and `end`");
    }
    let size = rig.stored.size;
    let budget = settings.max_error.map(|budget| budget.metres(size));
    let tolerance = settings.tolerance.unwrap_or(Length::DEFAULT_TOLERANCE).metres(size);
    let mut take = Take {
        name: choice.name.clone(),
        clip,
        start,
        length: end - start,
        closing: Time::ZERO,
        looping: settings.loops(),
        timeline: Timeline { source_fps, skipped: Time::ZERO, length: end - start, speed: 1.0 },
        rate: settings.fps,
        // Storage must leave most of a tight budget to resampling.
        tolerance: budget.map_or(tolerance, |budget| tolerance.min(budget / 4.0)),
        budget,
        seam_budget: settings.max_seam.map(|budget| budget.metres(size)),
        root_motion: None,
        spread: Vec::new(),
        offset: None,
        reference: None,
        marks: Marks::default(),
        gait: Gait::default(),
        seam: Gap::default(),
        open_seam: None,
    };
    if settings.start.is_none() && settings.trim.is_none() {
        take = with_early_keys(take);
        take = without_pause(rig, &take, settings.looping == Some(false)).unwrap_or(take);
    }
    if let Some(speed) = settings.speed.filter(|speed| speed.0 != 1.0) {
        take.timeline.speed = speed.0;
        let seconds = take.length.as_secs() / speed.0.abs();
        limits::check("seconds", seconds as u64, limits::SECONDS as u64, "raise its `speed`")?;
        take.clip = Arc::new(retimed(&take.clip, take.start, &take.timeline));
        take.start = Time::ZERO;
        take.length = take.clip.duration;
    }
    Ok(take)
}

/// A take that begins at its first key, if that comes before time 0.
fn with_early_keys(take: Take) -> Take {
    let start = take.clip.first_key.min(Time::ZERO);
    let length = take.length - start;
    Take { start, length, timeline: Timeline { skipped: start, length, ..take.timeline }, ..take }
}

/// A loop that holds still until its first key, as one keyed from frame 1 does, without that pause.
fn without_pause(rig: &Rig, take: &Take, plays_once: bool) -> Option<Take> {
    let pause = take.clip.first_key;
    if pause <= Time::ZERO
        || pause >= take.length
        || !take.looping && (plays_once || pause > FIRST_FRAME)
    {
        return None;
    }
    // An FBX curve may cycle before its first key too.
    let moves_in = |ticks| {
        let lead_in = Take { length: Time::from_ticks(ticks), ..take.clone() };
        seam::gap(rig, &lead_in).distance > NOTICEABLE * rig.stored.size
    };
    if moves_in(pause.ticks() / 3) || moves_in(pause.ticks() - 1) {
        return None;
    }
    let length = take.length - pause;
    let timeline = Timeline { skipped: pause, length, ..take.timeline };
    let mut trimmed = Take { start: pause, length, timeline, ..take.clone() };
    if !take.looping {
        // Nothing says that it loops, so its own motion has to.
        let in_place =
            Take { root_motion: travel::of_gait(rig, &trimmed, false), ..trimmed.clone() };
        let seam = Seam::of(rig, &in_place);
        if seam.shows(rig) || !seam.flows() {
            return None;
        }
    }
    // What the source marks in the pause is not lost with it.
    let marks = &mut Arc::make_mut(&mut trimmed.clip).marks;
    for mark in marks.events.iter_mut().chain(&mut marks.sync).filter(|mark| mark.start >= 0) {
        mark.start = mark.start.max(pause.ticks());
        mark.end = mark.end.map(|end| end.max(mark.start));
    }
    Some(trimmed)
}
