//! Turns the times that a manifest gives into those of the baked clip.

use std::ops::RangeInclusive;

use animbake::{Time, secs};

use super::units::ClipTime;
use crate::Error;
use crate::error::refuse;
use crate::import::{Fps, time_within};

/// A manifest times its events on the cut, at the source's speed, so that each stays on its pose
/// whatever else is done to the clip.
#[derive(Clone, Copy)]
pub struct Timeline {
    /// The rate that the source was made at, if that is known.
    pub source_fps: Option<Fps>,
    /// The time of the first key, if the baker has started there unasked.
    pub skipped: Time,
    /// How much of the source is taken.
    pub length: Time,
    /// It is negative for a clip that is baked backwards.
    pub speed: f64,
}

impl Timeline {
    /// When the baked clip shows what the source has `time` into the span that is taken.
    pub fn baked(&self, time: Time) -> Time {
        let time = if self.speed < 0.0 { self.length - time } else { time };
        Time::from_ticks((time.ticks() as f64 / self.speed.abs()).round() as i64)
    }

    /// The baked time of `what`, in a clip that has gained `closing` at its end.
    pub fn place(&self, what: &str, time: ClipTime, closing: Time) -> Result<Time, Error> {
        let closing_in_source = secs(closing.as_secs() * self.speed.abs());
        let span = Time::ZERO..=self.skipped + self.length + closing_in_source;
        let time = within(what, time, self.source_fps, &span)? - self.skipped;
        let end = self.baked(Time::ZERO).max(self.baked(self.length)) + closing;
        Ok(self.baked(time).clamp(Time::ZERO, end))
    }
}

pub fn within(
    what: &str,
    time: ClipTime,
    source_fps: Option<Fps>,
    span: &RangeInclusive<Time>,
) -> Result<Time, Error> {
    match (time, source_fps) {
        (ClipTime::Seconds(seconds), _) => match time_within(seconds as f32, span) {
            Ok(time) => Ok(time),
            Err(why) => {
                refuse!("{what}: {why}; give seconds in that span, or a frame as in \"12f\"")
            }
        },
        (ClipTime::Frames(frames), Some(fps)) => {
            let frame_of = |time: &Time| (time.as_secs() / fps.seconds(1.0)).round();
            let (first, last) = (frame_of(span.start()), frame_of(span.end()));
            if !(first..=last).contains(&frames) {
                refuse!(
                    "{what}: {time} is not within {first}f to {last}f at {fps} fps; frames count \
                     from the start of the take or, for an event or a marker, of the cut"
                );
            }
            Ok(secs(fps.seconds(frames)).clamp(*span.start(), *span.end()))
        }
        (ClipTime::Frames(_), None) => refuse!(
            "{what}: {time} is a frame, and the source's keys do not tell its rate; \
             add that, as in `source-fps = 24`"
        ),
    }
}
