//! How one playback gives way to the next.

use std::time::Duration;

use crate::math::clamp_weight;
use crate::time::{Ease, Time};

/// How one playback gives way to the next. A [`Time`] converts to a linear crossfade.
///
/// ```
/// use animbake::{Ease, Fade, secs};
///
/// let eased = Fade::new(secs(0.3), Ease::InOutQuad);
/// let on_the_same_foot = Fade::inertial(secs(0.2)).synced();
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fade {
    pub(super) duration: Time,
    pub(super) ease: Ease,
    pub(crate) is_inertial: bool,
    pub(super) is_synced: bool,
}

impl Fade {
    /// A fade whose weight follows `ease`, clamped to 0..=1.
    pub fn new(duration: Time, ease: Ease) -> Self {
        Self { duration, ease, is_inertial: false, is_synced: false }
    }

    /// An inertial transition: only the new clip plays, and the old pose's difference from it dies away.
    ///
    /// Each node's position and speed go on unbroken, and so does root motion, even if it interrupts
    /// another transition. From `duration` on, the pose is the new clip's alone.
    pub fn inertial(duration: Time) -> Self {
        Self { is_inertial: true, ..duration.into() }
    }

    /// Starts the new playback on the foot that the old one is on, by their sync markers. If they have
    /// none in common, it starts as far through its cycle. A playback with a start of its own keeps that.
    ///
    /// Through a crossfade the two gaits then keep in step, at a pace that goes from the old one's to the new one's.
    #[must_use]
    pub fn synced(self) -> Self {
        Self { is_synced: true, ..self }
    }

    pub(crate) fn duration(self) -> Time {
        self.duration
    }

    /// How much of it goes by in a second.
    pub(super) fn rate(self) -> f32 {
        (1.0 / self.duration.as_secs()) as f32
    }

    pub(crate) fn is_plain(self) -> bool {
        !self.is_inertial && !self.is_synced
    }

    /// The weight of what is fading in, when `elapsed` has gone by.
    pub(crate) fn progress(self, elapsed: Time) -> f32 {
        let even = elapsed.ticks() as f64 / self.duration.ticks() as f64;
        clamp_weight(self.ease.apply(even as f32))
    }
}

impl From<Time> for Fade {
    fn from(duration: Time) -> Self {
        Self::new(duration, Ease::Linear)
    }
}

impl From<Duration> for Fade {
    fn from(duration: Duration) -> Self {
        Time::from(duration).into()
    }
}

/// The area under a cubic from 1 to 0 that is level at both ends, as far as the share `done`.
#[inline]
pub(super) fn area_under_fade_out(done: f64) -> f64 {
    done + done * done * done * (done / 2.0 - 1.0)
}
