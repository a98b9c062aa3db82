//! A parameter on its way to a new value.

use crate::time::Time;

/// Its value depends only on how long it has run. Changing this changes the saved format.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Easing {
    pub index: usize,
    pub from: f32,
    /// How fast it was changing as it set off, per second.
    pub rate: f32,
    pub to: f32,
    pub duration: Time,
    pub elapsed: Time,
}

impl Easing {
    /// It sets off at `rate`, or as much slower as keeps it from passing `to`.
    pub fn new(index: usize, from: f32, rate: f64, to: f32, duration: Time) -> Self {
        let fastest = 3.0 * (f64::from(to) - f64::from(from)) / duration.as_secs();
        let rate = if rate * fastest >= fastest * fastest { fastest } else { rate };
        let rate = (rate as f32).clamp(f32::MIN, f32::MAX);
        Self { index, from, rate, to, duration, elapsed: Time::ZERO }
    }

    /// Hermite's cubic, which comes to rest at `to`.
    pub fn value_at(&self, elapsed: Time) -> f32 {
        let (done, gap, drift) = self.terms(elapsed);
        let left = (1.0 - done) * (1.0 - done) * (gap + done * (2.0 * gap + drift));
        ((f64::from(self.to) + left) as f32).clamp(f32::MIN, f32::MAX)
    }

    /// How fast it is changing now, per second.
    pub fn rate_now(&self) -> f64 {
        let (done, gap, drift) = self.terms(self.elapsed);
        (1.0 - done) * (drift * (1.0 - 3.0 * done) - 6.0 * gap * done) / self.duration.as_secs()
    }

    fn terms(&self, elapsed: Time) -> (f64, f64, f64) {
        let done = (elapsed.ticks() as f64 / self.duration.ticks() as f64).min(1.0);
        let gap = f64::from(self.from) - f64::from(self.to);
        (done, gap, f64::from(self.rate) * self.duration.as_secs())
    }
}
