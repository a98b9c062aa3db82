//! Time as a whole number of ticks.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// A moment or a span, in whole ticks, so that sums never drift.
///
/// It holds about ±100 years, and its arithmetic saturates there.
///
/// ```
/// use animbake::{Time, secs};
///
/// assert_eq!(Time::hz(60) * 30, secs(0.5));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Ticks"))]
pub struct Time(i64);

/// The time nearest to `seconds`. NaN and the infinities give zero, so a step by them does nothing.
pub fn secs(seconds: impl Into<f64>) -> Time {
    let seconds = seconds.into();
    if !seconds.is_finite() {
        return Time::ZERO;
    }
    Time::from_ticks((seconds * Time::TICKS_PER_SECOND as f64).round() as i64)
}

impl Time {
    /// Every usual frame rate divides this.
    pub const TICKS_PER_SECOND: i64 = 705_600_000;
    /// No time.
    pub const ZERO: Self = Self(0);
    /// The longest time. It leaves room to add two times without overflow.
    pub const MAX: Self = Self(1 << 61);

    /// One frame at `rate` frames a second. A rate of 0 gives zero.
    pub const fn hz(rate: u32) -> Self {
        match rate as i64 {
            0 => Self::ZERO,
            rate => Self((Self::TICKS_PER_SECOND + rate / 2) / rate),
        }
    }

    /// So many ticks.
    #[inline]
    pub const fn from_ticks(ticks: i64) -> Self {
        match ticks {
            // One test for the usual case.
            _ if ticks.wrapping_add(Self::MAX.0) as u64 <= 2 * Self::MAX.0 as u64 => Self(ticks),
            _ => Self::saturated(ticks),
        }
    }

    #[cold]
    #[inline]
    const fn saturated(ticks: i64) -> Self {
        if ticks > 0 { Self::MAX } else { Self(-Self::MAX.0) }
    }

    /// The number of ticks.
    #[inline]
    pub const fn ticks(self) -> i64 {
        self.0
    }

    /// The number of seconds.
    #[inline]
    pub fn as_secs(self) -> f64 {
        self.0 as f64 / Self::TICKS_PER_SECOND as f64
    }
}

/// Saved ticks, which may be out of range.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Time")]
struct Ticks(i64);

#[cfg(feature = "serde")]
impl From<Ticks> for Time {
    fn from(ticks: Ticks) -> Self {
        Self::from_ticks(ticks.0)
    }
}

/// The nearest time.
impl From<std::time::Duration> for Time {
    fn from(duration: std::time::Duration) -> Self {
        const NANOS: u128 = 1_000_000_000;
        let ticks = (duration.as_nanos() * Self::TICKS_PER_SECOND as u128 + NANOS / 2) / NANOS;
        Self::from_ticks(ticks.try_into().unwrap_or(i64::MAX))
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_secs(), f)?;
        f.write_str(" s")
    }
}

impl Add for Time {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::from_ticks(self.0 + other.0)
    }
}

impl Sub for Time {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::from_ticks(self.0 - other.0)
    }
}

impl Neg for Time {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<i64> for Time {
    type Output = Self;
    #[inline]
    fn mul(self, times: i64) -> Self {
        Self::from_ticks(self.0.saturating_mul(times))
    }
}

impl AddAssign for Time {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Time {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
