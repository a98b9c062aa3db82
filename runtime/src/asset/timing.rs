//! From a time to the two rows of a clip that it lies between.

use crate::blob::schema::ArchivedClip;
use crate::time::{Clock, Length, Time};

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub length: Length,
    /// Ticks from one row to the next. A double holds any count of ticks within a clip exactly.
    pub interval: f64,
    /// The first of the last two frames.
    last_pair: f64,
    /// One over the ticks of a usual interval, and of the last one.
    per_tick: f64,
    per_last_tick: f64,
}

/// A time within a clip, as its rows see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub ticks: i64,
    /// The row before it, and the share of the way to the next.
    pub frame: u32,
    pub share: f32,
}

/// From here to 2^53 the doubles are the whole numbers, and their low bits count them.
const WHOLE: f64 = (1u64 << 52) as f64;

impl Timing {
    pub(super) fn new(clip: &ArchivedClip) -> Self {
        let (duration, interval) = (clip.duration.to_native(), clip.interval.to_native());
        let last_pair = (i64::from(clip.frames.to_native()) - 2).max(0);
        Self {
            length: Length::new(Time::from_ticks(duration)),
            interval: interval as f64,
            last_pair: last_pair as f64,
            per_tick: 1.0 / interval as f64,
            per_last_tick: 1.0 / (duration - last_pair * interval).max(1) as f64,
        }
    }

    /// The row before `ticks`, which is within the clip, and the share of the way to the next.
    ///
    /// It converts through bits and has no branch, so a loop over lanes compiles to SIMD.
    #[inline(always)]
    pub fn locate(&self, ticks: i64) -> (u32, f32) {
        let ticks = f64::from_bits(WHOLE.to_bits() | ticks as u64) - WHOLE;
        // The middle of the tick is never on a frame, so to round half a frame less is to round down.
        let near = (ticks + 0.5) * self.per_tick - 0.5;
        let rounded = 1.5 * WHOLE + if near < self.last_pair { near } else { self.last_pair };
        let frame = rounded - 1.5 * WHOLE;
        let per_tick = if frame < self.last_pair { self.per_tick } else { self.per_last_tick };
        (rounded.to_bits() as u32, ((ticks - frame * self.interval) * per_tick) as f32)
    }

    #[inline(always)]
    pub fn moment(&self, ticks: i64) -> Moment {
        let (frame, share) = self.locate(ticks);
        Moment { ticks, frame, share }
    }

    /// The ticks to show for `ticks`: if `held`, those of the frame before.
    #[inline(always)]
    pub fn shown(&self, ticks: i64, held: bool) -> i64 {
        match held && ticks < self.length.time.ticks() {
            true => i64::from(self.locate(ticks).0) * self.interval as i64,
            false => ticks,
        }
    }

    /// The ticks that a clock over this clip shows.
    #[inline(always)]
    pub fn shown_by(&self, clock: &Clock) -> i64 {
        self.shown(clock.fold(clock.playhead.position, self.length).1, clock.held)
    }
}
