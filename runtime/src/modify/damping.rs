//! Closed forms of coming to rest, so that the size of a step hardly matters.

use crate::math::Real;

/// Close to `exp(-x)` for `x` from 0, in arithmetic that every processor rounds alike.
#[inline(always)]
pub(super) fn decay<R: Real>(x: R) -> R {
    (((x * 0.235 + 0.48) * x + 1.0) * x + 1.0).recip()
}

/// The offset and the speed of a critically damped spring, `seconds` later.
#[inline(always)]
pub(crate) fn settle<R: Real>(offset: R, speed: R, rate: R, seconds: R) -> (R, R) {
    let left = decay(rate * seconds);
    let coasted = (speed + rate * offset) * seconds;
    ((offset + coasted) * left, (speed - rate * coasted) * left)
}
