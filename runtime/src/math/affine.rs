//! Arithmetic on the rows of affine matrices: of one, or of one in each SIMD lane.

use super::{Real, quat, vec3};

/// Laid out as a [`Matrix`](super::Matrix) is.
pub type Affine<R> = [[R; 4]; 3];

#[inline(always)]
pub fn new<R: Real>(translation: [R; 3], rotation: [R; 4], scale: [R; 3]) -> Affine<R> {
    from_rows(quat::to_rows(rotation), scale, translation)
}

/// From the rows of a rotation.
#[inline(always)]
pub fn from_rows<R: Real>(rows: [[R; 3]; 3], scale: [R; 3], at: [R; 3]) -> Affine<R> {
    unscaled(scaled(rows, scale), at)
}

/// Rows that apply a scale first.
#[inline(always)]
pub fn scaled<R: Real>([a, b, c]: [[R; 3]; 3], [x, y, z]: [R; 3]) -> [[R; 3]; 3] {
    [[a[0] * x, a[1] * y, a[2] * z], [b[0] * x, b[1] * y, b[2] * z], [c[0] * x, c[1] * y, c[2] * z]]
}

/// [`from_rows`] with a scale of 1, and to the same bits.
#[inline(always)]
pub fn unscaled<R: Real>([a, b, c]: [[R; 3]; 3], at: [R; 3]) -> Affine<R> {
    [[a[0], a[1], a[2], at[0]], [b[0], b[1], b[2], at[1]], [c[0], c[1], c[2], at[2]]]
}

/// The matrix that applies `inner` first.
#[inline(always)]
pub fn mul<R: Real>(outer: &Affine<R>, inner: &Affine<R>) -> Affine<R> {
    [mul_row(outer[0], inner), mul_row(outer[1], inner), mul_row(outer[2], inner)]
}

/// One row of [`mul`], by the same sums in the same order as the product of two `Matrix` values.
#[inline(always)]
pub fn mul_row<R: Real>(row: [R; 4], [a, b, c]: &Affine<R>) -> [R; 4] {
    let [x, y, z] = mul_turn(row, [vec3::xyz(*a), vec3::xyz(*b), vec3::xyz(*c)]);
    [x, y, z, mul_point(row, [a[3], b[3], c[3]])]
}

/// The first three numbers of [`mul_row`].
#[inline(always)]
pub fn mul_turn<R: Real>([x, y, z, _]: [R; 4], [a, b, c]: [[R; 3]; 3]) -> [R; 3] {
    [
        (x * a[0] + y * b[0]) + z * c[0],
        (x * a[1] + y * b[1]) + z * c[1],
        (x * a[2] + y * b[2]) + z * c[2],
    ]
}

/// The last number of [`mul_row`].
#[inline(always)]
pub fn mul_point<R: Real>([x, y, z, last]: [R; 4], at: [R; 3]) -> R {
    (x * at[0] + y * at[1]) + (z * at[2] + last)
}

#[inline(always)]
pub fn column<R: Real>(matrix: &Affine<R>, index: usize) -> [R; 3] {
    [matrix[0][index], matrix[1][index], matrix[2][index]]
}

#[inline(always)]
pub fn translation<R: Real>(matrix: &Affine<R>) -> [R; 3] {
    column(matrix, 3)
}

/// Where a direction goes.
#[inline(always)]
pub fn vector<R: Real>([a, b, c]: &Affine<R>, v: [R; 3]) -> [R; 3] {
    [vec3::dot(vec3::xyz(*a), v), vec3::dot(vec3::xyz(*b), v), vec3::dot(vec3::xyz(*c), v)]
}

/// Where a point goes.
#[inline(always)]
pub fn point<R: Real>(matrix: &Affine<R>, p: [R; 3]) -> [R; 3] {
    vec3::add(vector(matrix, p), translation(matrix))
}

/// Undoes the `rows` of a rotation.
#[inline(always)]
pub fn inverse_rotate<R: Real>([a, b, c]: [[R; 3]; 3], [x, y, z]: [R; 3]) -> [R; 3] {
    vec3::add_scaled(vec3::add_scaled(vec3::scale(a, x), b, y), c, z)
}

/// It is not finite if `matrix` flattens space.
#[inline(always)]
pub fn inverse<R: Real>(matrix: &Affine<R>) -> Affine<R> {
    let [x, y, z] = [column(matrix, 0), column(matrix, 1), column(matrix, 2)];
    let per_volume = vec3::dot(x, vec3::cross(y, z)).recip();
    let a = vec3::scale(vec3::cross(y, z), per_volume);
    let b = vec3::scale(vec3::cross(z, x), per_volume);
    let c = vec3::scale(vec3::cross(x, y), per_volume);
    let at = translation(matrix);
    [
        [a[0], a[1], a[2], -vec3::dot(a, at)],
        [b[0], b[1], b[2], -vec3::dot(b, at)],
        [c[0], c[1], c[2], -vec3::dot(c, at)],
    ]
}
