//! The part of the file's timeline that a take covers.

use animbake::{Time, secs};
use ufbx::ExtrapolationMode::Constant;

use super::drivers::moves;
use crate::Error;
use crate::error::refuse;
use crate::import::{limits, times};

/// Seconds. A take's stated end is often rounded otherwise than its keys are.
const ROUNDING: f64 = 1e-3;

/// In seconds.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    /// The take's span, and the time in it at which its curves begin, unless it has no keys.
    ///
    /// It ends at its last key if that comes first, since many takes state their editor's timeline.
    pub fn of(take: &ufbx::AnimStack) -> Result<Option<(Self, Time)>, Error> {
        let values = (&take.layers).into_iter().flat_map(|layer| &layer.anim_values);
        let curves = values.flat_map(|value| value.curves.iter().flatten());
        let mut keys = Self { start: f64::INFINITY, end: f64::NEG_INFINITY };
        let mut runs_before = false;
        let mut runs_on = false;
        for curve in curves.filter(|curve| !curve.keyframes.is_empty()) {
            keys.start = keys.start.min(curve.min_time);
            keys.end = keys.end.max(curve.max_time);
            runs_before |= curve.pre_extrapolation.mode != Constant && moves(curve);
            runs_on |= curve.post_extrapolation.mode != Constant && moves(curve);
        }
        if keys.start > keys.end {
            return Ok(None);
        }
        let stated = Self { start: take.time_begin, end: take.time_end };
        let misses_keys =
            stated.end < keys.start && !runs_before || stated.start > keys.end && !runs_on;
        let span = if stated.start >= stated.end || misses_keys {
            keys
        } else if keys.end < stated.end + ROUNDING && !runs_on {
            Self { end: keys.end, ..stated }
        } else {
            stated
        };
        if !(0.0..=limits::SECONDS).contains(&(span.end.max(keys.end) - span.start.min(keys.start)))
        {
            refuse!("its keys pass the limit of {} s; delete the stray ones", limits::SECONDS);
        }
        let begins = if runs_before { span.start } else { keys.start.max(span.start) };
        Ok(Some((span, span.time(begins))))
    }

    /// The time in the clip of a time in the file.
    pub fn time(self, seconds: f64) -> Time {
        let seconds = seconds - self.start;
        // An f32 tells frames apart only early on. Later keys are exact enough as they are.
        if seconds.abs() < 1000.0 { times::ticks(seconds as f32) } else { secs(seconds) }
    }
}
