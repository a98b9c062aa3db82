//! Arithmetic on quaternions. What is generic works on one, or on one in each SIMD lane.

use super::{Quat, Real, Vec3, vec3};

pub const IDENTITY: Quat = [0.0, 0.0, 0.0, 1.0];

/// Turns by `b`, then by `a`.
#[inline(always)]
pub fn mul<R: Real>([ax, ay, az, aw]: [R; 4], [bx, by, bz, bw]: [R; 4]) -> [R; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

#[inline(always)]
pub fn inverse<R: Real>([x, y, z, w]: [R; 4]) -> [R; 4] {
    [-x, -y, -z, w]
}

#[inline(always)]
pub fn dot<R: Real>(a: [R; 4], b: [R; 4]) -> R {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
pub fn scale<R: Real>([x, y, z, w]: [R; 4], by: R) -> [R; 4] {
    [x * by, y * by, z * by, w * by]
}

#[inline(always)]
pub fn add<R: Real>(a: [R; 4], b: [R; 4]) -> [R; 4] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]
}

#[inline(always)]
pub fn sub<R: Real>(a: [R; 4], b: [R; 4]) -> [R; 4] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]
}

/// The sum of the components' sizes, which is 0 only if they all are.
#[inline(always)]
pub fn size<R: Real>([x, y, z, w]: [R; 4]) -> R {
    (x.abs() + y.abs()) + (z.abs() + w.abs())
}

/// Component by component.
#[inline(always)]
pub fn lerp<R: Real>(a: [R; 4], b: [R; 4], share: R) -> [R; 4] {
    add(a, scale(sub(b, a), share))
}

/// `q` at unit length. It is NaN for a quaternion with no direction.
#[inline(always)]
pub fn unit<R: Real>(q: [R; 4]) -> [R; 4] {
    let length = dot(q, q).sqrt();
    [q[0] / length, q[1] / length, q[2] / length, q[3] / length]
}

/// `q` at unit length, or the identity for a quaternion with no direction.
#[inline]
pub fn normalize(q: Quat) -> Quat {
    let square = dot(q, q);
    if square > 0.0 && square.is_finite() { unit(q) } else { IDENTITY }
}

/// `yes` where `test` is above zero, and `no` elsewhere.
#[inline(always)]
pub fn select<R: Real>(test: R, yes: [R; 4], no: [R; 4]) -> [R; 4] {
    [
        test.select(yes[0], no[0]),
        test.select(yes[1], no[1]),
        test.select(yes[2], no[2]),
        test.select(yes[3], no[3]),
    ]
}

/// The factor that makes `b` as long as `a`, and puts it on the same side.
#[inline(always)]
pub fn factor_to_meet<R: Real>(a: [R; 4], b: [R; 4]) -> R {
    (dot(a, a) / dot(b, b)).sqrt().copysign(dot(a, b))
}

/// The short way from `a` to `b`, which may be of any lengths. The result is about as long as `a`.
#[inline(always)]
pub fn nlerp<R: Real>(a: [R; 4], b: [R; 4], share: R) -> [R; 4] {
    lerp(a, scale(b, factor_to_meet(a, b)), share)
}

/// `axis` is of unit length.
pub fn from_axis_angle(axis: Vec3, radians: f32) -> Quat {
    let (sin, cos) = libm::sincosf(radians * 0.5);
    [axis[0] * sin, axis[1] * sin, axis[2] * sin, cos]
}

/// The turn about a unit `axis` by the angle with this cosine and sine. It is not of unit length.
#[inline(always)]
pub fn about<R: Real>(axis: [R; 3], cos: R, sin: R) -> [R; 4] {
    // Both (1 + cos, sin) and (sin, 1 - cos) point along half the angle, and their sum is never short.
    let size = sin.abs();
    let [x, y, z] = vec3::scale(axis, (size - cos + 1.0).copysign(sin));
    [x, y, z, cos + size + 1.0]
}

/// The shortest turn from one unit vector to another. It is not of unit length.
///
/// If they are opposite it is about `aside`, a unit vector at right angles to `from`.
#[inline(always)]
pub fn between<R: Real>(from: [R; 3], to: [R; 3], aside: [R; 3]) -> [R; 4] {
    // Adding `from` changes nothing but the rounding, which near a half turn is most of the product.
    let axis = vec3::cross(from, vec3::add(from, to));
    let sin = vec3::length(axis);
    let axis = vec3::select(sin - 1e-12, vec3::scale(axis, sin.recip()), aside);
    about(axis, vec3::dot(from, to), sin)
}

/// The same for vectors of any length. It is quicker, but has no direction if they are opposite.
#[inline(always)]
pub fn towards<R: Real>(from: [R; 3], to: [R; 3]) -> [R; 4] {
    let [x, y, z] = vec3::cross(from, to);
    [x, y, z, (vec3::dot(from, from) * vec3::dot(to, to)).sqrt() + vec3::dot(from, to)]
}

/// The rotation's 3×3 matrix. `q` may be of any length, which saves a square root.
#[inline(always)]
pub fn to_rows<R: Real>(q: [R; 4]) -> [[R; 3]; 3] {
    to_rows_by(q, row_factor(q))
}

/// The slow part of [`to_rows`].
#[inline(always)]
pub fn row_factor<R: Real>(q: [R; 4]) -> R {
    q[0].constant(2.0) / dot(q, q)
}

/// The rest of [`to_rows`].
#[inline(always)]
pub fn to_rows_by<R: Real>([x, y, z, w]: [R; 4], factor: R) -> [[R; 3]; 3] {
    let one = x.constant(1.0);
    let (x2, y2, z2) = (x * factor, y * factor, z * factor);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [one - (yy + zz), xy - wz, xz + wy],
        [xy + wz, one - (xx + zz), yz - wx],
        [xz - wy, yz + wx, one - (xx + yy)],
    ]
}

/// The rotation onto three right-handed axes of any length, one of which may be zero.
pub fn from_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat {
    let unit = |axis, a, b| vec3::direction(axis).or_else(|| vec3::direction(vec3::cross(a, b)));
    let (Some(x), Some(y), Some(z)) = (unit(x, y, z), unit(y, z, x), unit(z, x, y)) else {
        return IDENTITY;
    };
    normalize(from_unit_axes([x, y, z]))
}

/// A quaternion of any length for the rotation onto three unit axes.
#[inline(always)]
fn from_unit_axes<R: Real>([x, y, z]: [[R; 3]; 3]) -> [R; 4] {
    // Each row is the quaternion times one of its components; the largest is the most precise.
    let (more, less) = (x[0] + 1.0, -x[0] + 1.0);
    let a = [more - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]];
    let b = [x[1] + y[0], less + y[1] - z[2], y[2] + z[1], z[0] - x[2]];
    let c = [x[2] + z[0], y[2] + z[1], less - y[1] + z[2], x[1] - y[0]];
    let d = [y[2] - z[1], z[0] - x[2], x[1] - y[0], more + y[1] + z[2]];
    let is_early = a[0].at_least(b[1]) - c[2].at_least(d[3]);
    select(is_early, select(a[0] - b[1], a, b), select(c[2] - d[3], c, d))
}

/// The turn that takes two unit vectors at right angles to two others. It is not of unit length.
#[inline(always)]
pub fn aligning<R: Real>([a, b]: [[R; 3]; 2], [new_a, new_b]: [[R; 3]; 2]) -> [R; 4] {
    let (c, new_c) = (vec3::cross(a, b), vec3::cross(new_a, new_b));
    let mut axes = [a; 3];
    for (i, axis) in axes.iter_mut().enumerate() {
        *axis = vec3::add_scaled(vec3::scale(new_a, a[i]), new_b, b[i]);
        *axis = vec3::add_scaled(*axis, new_c, c[i]);
    }
    from_unit_axes(axes)
}

/// `v` turned by a unit quaternion.
#[inline(always)]
pub fn rotate<R: Real>([x, y, z, w]: [R; 4], v: [R; 3]) -> [R; 3] {
    let twice = vec3::scale(vec3::cross([x, y, z], v), w.constant(2.0));
    vec3::add(vec3::add(v, vec3::scale(twice, w)), vec3::cross([x, y, z], twice))
}
