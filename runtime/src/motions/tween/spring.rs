//! Springs, in closed form, so that the size of a step does not matter.

use std::f32::consts::{LN_2, LOG2_E, PI, TAU};

use crate::motions::convert::Takes;
use crate::motions::property::{Color, Rotation, Value};
use crate::time::Time;

/// How a value springs to its target. Give it to [`spring_to`](crate::motion::TweenBuilder::spring_to).
///
/// It has settled, and snaps to its target, once it stays within a ten-thousandth of the way that it had to go.
///
/// ```
/// use animbake::motion::{SCALE, Spring, tween};
/// use animbake::secs;
///
/// let hover = tween(SCALE).spring_to([1.1; 3], Spring::new(secs(0.3), 0.4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// In radians a second, with no damping.
    pub(crate) frequency: f32,
    /// The rate at which its swing dies away.
    decay: f32,
    /// Its frequency as it is damped. It is zero if that is critical, and negative if it is heavier.
    wave: f32,
    /// The seconds until it has settled. NaN for a spring that makes no sense.
    pub(crate) settles: f32,
}

/// A [`Value`] that can spring: one whose `default` is zero, and that goes both ways from there with no rounding.
pub trait SpringValue: Value + Default {}

impl SpringValue for f32 {}
impl SpringValue for f64 {}
impl SpringValue for Color {}
impl SpringValue for Rotation {}
impl<V: SpringValue, const N: usize> SpringValue for [V; N] where Self: Default {}

impl Spring {
    /// A spring that is nearly there after `duration`, which is one swing's time with no damping.
    ///
    /// At a `bounce` of 0 it arrives as fast as it can with no overshoot. Towards 1 it rings longer, and
    /// towards -1 it creeps.
    pub fn new<D, E>(duration: D, bounce: f32) -> Self
    where
        Time: Takes<D, E>,
    {
        let frequency = TAU / Time::take(duration).as_secs() as f32;
        Self::damped(frequency, if bounce < 0.0 { 1.0 / (1.0 + bounce) } else { 1.0 - bounce })
    }

    /// A spring on a mass of 1. It is critically damped where `damping` is `2 * stiffness.sqrt()`.
    pub fn physical(stiffness: f32, damping: f32) -> Self {
        Self::damped(stiffness.sqrt(), damping / (2.0 * stiffness.sqrt()))
    }

    fn damped(frequency: f32, ratio: f32) -> Self {
        let decay = frequency * ratio;
        // Near 1 the other two forms lose their precision.
        let square = if (ratio - 1.0).abs() < 1e-4 { 0.0 } else { 1.0 - ratio * ratio };
        let wave = (frequency * square.abs().sqrt()).copysign(square);
        let slowest = if wave < 0.0 { frequency * frequency / (decay - wave) } else { decay };
        // The swing stays under a factor times its slowest decay, and that factor grows slowly with time.
        let factor = |seconds: f32| (1.0 + decay * seconds).min(decay.max(frequency) / wave.abs());
        let settles = (0..4).fold(0.0, |seconds, _| libm::logf(1e4 * factor(seconds)) / slowest);
        let makes_sense = frequency > 0.0 && ratio > 0.0 && frequency < 1e6 && settles < 1e6;
        Self { frequency, decay, wave, settles: if makes_sense { settles } else { f32::NAN } }
    }

    /// After `seconds`: the share that is left of its first offset, and how far each unit of its first speed has moved it.
    #[inline(always)]
    pub(crate) fn response(&self, seconds: f32) -> [f32; 2] {
        let Self { frequency, decay, wave, .. } = *self;
        let (even, odd) = if wave > 0.0 {
            let envelope = exp_minus(decay * seconds);
            let (sin, cos) = sin_cos(wave * seconds);
            (envelope * cos, envelope * sin / wave)
        } else if wave == 0.0 {
            let envelope = exp_minus(decay * seconds);
            (envelope, envelope * seconds)
        } else {
            let slow = exp_minus(frequency * frequency / (decay - wave) * seconds);
            let fast = exp_minus((decay - wave) * seconds);
            (0.5 * (slow + fast), 0.5 * (fast - slow) / wave)
        };
        [even + decay * odd, odd]
    }

    /// How fast those two are changing.
    pub(crate) fn rates(&self, [left, moved]: [f32; 2]) -> [f32; 2] {
        [-self.frequency * self.frequency * moved, left - 2.0 * self.decay * moved]
    }

    /// For a target that moved evenly by one unit over the last `seconds`: how far that has moved the
    /// value, and the speed that it has given it.
    pub(crate) fn response_to_ramp(&self, seconds: f32) -> [f32; 2] {
        let stiffness = self.frequency * self.frequency;
        // Over so short a time, the closed form would be lost in rounding.
        if self.frequency * seconds < 0.02 && self.decay * seconds < 0.02 {
            return [stiffness * seconds * seconds / 6.0, stiffness * seconds / 2.0];
        }
        let [left, moved] = self.response(seconds);
        let speed = (1.0 - left) / seconds;
        [1.0 - moved / seconds - speed * 2.0 * self.decay / stiffness, speed]
    }

    /// The share of the way that it has gone from rest, at `progress` of its time to settle.
    pub(crate) fn amount(&self, progress: f32) -> f32 {
        if 0.0 < progress && progress < 1.0 {
            1.0 - self.response(progress * self.settles)[0]
        } else {
            progress.clamp(0.0, 1.0)
        }
    }
}

// The two below are within a millionth, and several times quicker than libm's.

/// Adding this rounds a number to a whole one, which is then in its low bits.
const ROUND: f32 = 1.5 * (1 << 23) as f32;

/// e to the power of minus `x`, which is not negative.
#[inline(always)]
fn exp_minus(x: f32) -> f32 {
    let power = (-x * LOG2_E).max(-120.0);
    let whole = power + ROUND;
    let r = (power - (whole - ROUND)) * LN_2;
    let square = r * r;
    let series = (1.0 + r)
        + square
            * ((0.5 + r * (1.0 / 6.0))
                + square * ((1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0)));
    series * f32::from_bits(whole.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
fn sin_cos(radians: f32) -> (f32, f32) {
    let turns = radians * (1.0 / TAU);
    let half = (turns - ((turns + ROUND) - ROUND)) * PI;
    let x = half * half;
    let xx = x * x;
    let sin = half
        * ((1.0 - x * (1.0 / 6.0))
            + xx * ((1.0 / 120.0 - x * (1.0 / 5040.0))
                + xx * (1.0 / 362_880.0 - x * (1.0 / 39_916_800.0))));
    let cos = (1.0 - x * 0.5)
        + xx * ((1.0 / 24.0 - x * (1.0 / 720.0)) + xx * (1.0 / 40_320.0 - x * (1.0 / 3_628_800.0)));
    (2.0 * sin * cos, 1.0 - 2.0 * sin * sin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_libm() {
        for x in (0..4000).map(|step| step as f32 / 200.0) {
            let (sin, cos) = sin_cos(x);
            assert!((exp_minus(x) - libm::expf(-x)).abs() < 1e-6, "{x}");
            assert!((sin - libm::sinf(x)).abs() + (cos - libm::cosf(x)).abs() < 5e-6, "{x}");
        }
    }
}
