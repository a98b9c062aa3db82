//! Arithmetic on vectors. What is generic works on one, or on one in each SIMD lane.

use super::{Real, Vec3};

#[inline(always)]
pub fn add<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub fn sub<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// Axis by axis.
#[inline(always)]
pub fn mul<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2]]
}

/// Axis by axis.
#[inline(always)]
pub fn div<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] / b[0], a[1] / b[1], a[2] / b[2]]
}

#[inline(always)]
pub fn scale<R: Real>(a: [R; 3], by: R) -> [R; 3] {
    [a[0] * by, a[1] * by, a[2] * by]
}

/// `a + b * times`.
#[inline(always)]
pub fn add_scaled<R: Real>(a: [R; 3], b: [R; 3], times: R) -> [R; 3] {
    add(a, scale(b, times))
}

#[inline(always)]
pub fn lerp<R: Real>(from: [R; 3], to: [R; 3], share: R) -> [R; 3] {
    add_scaled(from, sub(to, from), share)
}

#[inline(always)]
pub fn dot<R: Real>(a: [R; 3], b: [R; 3]) -> R {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn cross<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub fn length<R: Real>(a: [R; 3]) -> R {
    dot(a, a).sqrt()
}

/// `a` at unit length. It is NaN for a vector of no length.
#[inline(always)]
pub fn unit<R: Real>(a: [R; 3]) -> [R; 3] {
    scale(a, length(a).recip())
}

/// `a` at unit length, or `None` for a vector too short to have a direction.
pub fn direction(a: Vec3) -> Option<Vec3> {
    let inverse = 1.0 / length(a);
    (inverse > 0.0 && inverse < 1e15).then(|| scale(a, inverse))
}

/// The part of `a` at right angles to the unit vector `axis`.
#[inline(always)]
pub fn reject<R: Real>(a: [R; 3], axis: [R; 3]) -> [R; 3] {
    add_scaled(a, axis, -dot(a, axis))
}

/// The direction of that part, or what `otherwise` gives if `a` lies along `axis` or is not finite.
#[inline(always)]
pub fn side_of<R: Real>(a: [R; 3], axis: [R; 3], otherwise: impl FnOnce() -> [R; 3]) -> [R; 3] {
    // Twice, since the first leaves a rounding error that may be as large as the result.
    let aside = reject(reject(a, axis), axis);
    let has_side = dot(aside, aside) - dot(a, a) * 1e-8;
    if has_side.all_positive() { unit(aside) } else { select(has_side, unit(aside), otherwise()) }
}

/// Some unit vector at right angles to the unit vector `a`.
#[inline(always)]
pub fn perpendicular<R: Real>([x, y, z]: [R; 3]) -> [R; 3] {
    let zero = x.constant(0.0);
    unit(select(x.abs() - 0.7, [-z, zero, x], [zero, z, -y]))
}

/// `yes` where `test` is above zero, and `no` elsewhere.
#[inline(always)]
pub fn select<R: Real>(test: R, yes: [R; 3], no: [R; 3]) -> [R; 3] {
    [test.select(yes[0], no[0]), test.select(yes[1], no[1]), test.select(yes[2], no[2])]
}

/// The first three numbers of four.
#[inline(always)]
pub fn xyz<R: Copy>([x, y, z, _]: [R; 4]) -> [R; 3] {
    [x, y, z]
}

/// With a fourth number of zero.
#[inline(always)]
pub fn padded<R: Real>([x, y, z]: [R; 3]) -> [R; 4] {
    [x, y, z, x.constant(0.0)]
}
