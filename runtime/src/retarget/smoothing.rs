//! Smooths a value that is known at each frame of a clip.

use std::iter::Sum;
use std::ops::Mul;

use super::contacts::median;

/// No window reaches farther than so many frames each way.
const WIDEST: f64 = 60.0;

/// The frames round each frame.
pub struct Window {
    radius: isize,
    last: isize,
    /// Whether the last frame is the first again.
    is_cycle: bool,
}

impl Window {
    /// It reaches about `reach` seconds each way. `seconds` are those between frames.
    pub fn new(reach: f64, seconds: &[f64], is_cycle: bool) -> Self {
        let radius = (reach / median(seconds.iter().copied()) + 0.5).min(WIDEST) as isize;
        Self { radius, last: seconds.len() as isize, is_cycle }
    }

    /// A mean in which nearer frames count for more. It keeps a straight line as it is.
    pub fn blurred<T: Copy + Sum + Mul<f64, Output = T>>(&self, values: &[T]) -> Vec<T> {
        let whole = ((self.radius + 1) * (self.radius + 1)) as f64;
        let mean = |frame| self.near(frame).map(|(at, weight)| values[at] * (weight / whole)).sum();
        (0..=self.last).map(mean).collect()
    }

    /// A smooth curve that is nowhere under `values`, nor under zero.
    pub fn envelope(&self, values: &[f64]) -> Vec<f64> {
        let greatest = |frame| self.near(frame).map(|(at, _)| values[at]).fold(0.0, f64::max);
        self.blurred(&(0..=self.last).map(greatest).collect::<Vec<_>>())
    }

    /// Each with its weight.
    fn near(&self, frame: isize) -> impl Iterator<Item = (usize, f64)> {
        (-self.radius..=self.radius).map(move |apart| {
            let at = match self.is_cycle {
                true => (frame + apart).rem_euclid(self.last.max(1)),
                false => (frame + apart).clamp(0, self.last),
            };
            (at as usize, (self.radius + 1 - apart.abs()) as f64)
        })
    }
}
