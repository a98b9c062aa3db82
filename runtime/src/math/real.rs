//! One number, or one in each SIMD lane.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A formula written once over this gives the same bits for an `f32` and for a vector of them.
///
/// It has only operations that every processor rounds alike, and `select` in place of branches.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// `value` in as many lanes as this has.
    fn constant(self, value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    /// `yes` where this is above zero, and `no` elsewhere, NaN included.
    fn select(self, yes: Self, no: Self) -> Self;
    /// Whether any lane is above zero. Use it only to skip work whose result `select` would drop.
    fn any_positive(self) -> bool;
    /// The same for every lane.
    fn all_positive(self) -> bool;
    /// NaN gives `limit`.
    fn at_least(self, limit: Self) -> Self;
    /// NaN gives `limit`.
    fn at_most(self, limit: Self) -> Self;

    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// NaN gives `low`.
    #[inline(always)]
    fn within(self, low: f32, high: f32) -> Self {
        self.at_least(self.constant(low)).at_most(self.constant(high))
    }
}

impl Real for f32 {
    #[inline(always)]
    fn constant(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn abs(self) -> f32 {
        f32::abs(self)
    }
    #[inline(always)]
    fn copysign(self, sign: f32) -> f32 {
        f32::copysign(self, sign)
    }
    #[inline(always)]
    fn select(self, yes: f32, no: f32) -> f32 {
        if self > 0.0 { yes } else { no }
    }
    #[inline(always)]
    fn any_positive(self) -> bool {
        self > 0.0
    }
    #[inline(always)]
    fn all_positive(self) -> bool {
        self > 0.0
    }
    #[inline(always)]
    fn at_least(self, limit: f32) -> f32 {
        if self > limit { self } else { limit }
    }
    #[inline(always)]
    fn at_most(self, limit: f32) -> f32 {
        if self < limit { self } else { limit }
    }
}

#[inline(always)]
pub(crate) fn lerp<T>(from: T, to: T, share: T) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    from + (to - from) * share
}

/// `weight` within 0..=1, with NaN as 0.
#[inline]
pub(crate) fn clamp_weight(weight: f32) -> f32 {
    if weight > 0.0 { weight.min(1.0) } else { 0.0 }
}
