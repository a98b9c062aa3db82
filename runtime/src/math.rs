//! Transforms and matrices, and the arithmetic on them.
//!
//! This is not glam because any crate in a user's build can switch glam's arithmetic through
//! features, and results here must be the same bits everywhere.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};

pub(crate) type Vec3 = [f32; 3];
pub(crate) type Quat = [f32; 4];

/// One number, or one in each SIMD lane. A formula written once over it gives the same bits in both.
pub(crate) trait Float:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}

impl<T> Float for T where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>
{
}

#[inline(always)]
pub(crate) fn lerp<F: Float>(from: F, to: F, share: F) -> F {
    from + (to - from) * share
}

/// Translation, rotation and scale. A point is scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Transform {
    /// Along x, y and z.
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Along x, y and z.
    pub scale: [f32; 3],
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: quat::IDENTITY, scale: [1.0; 3] };

    /// From arrays, or from glam's, nalgebra's or mint's vectors and quaternions.
    pub fn new(
        translation: impl Into<[f32; 3]>,
        rotation: impl Into<[f32; 4]>,
        scale: impl Into<[f32; 3]>,
    ) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }

    /// A translation alone.
    pub fn at(translation: impl Into<[f32; 3]>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// Translation, rotation and scale as types that convert from arrays, such as mint's.
    pub fn into_parts<V: From<[f32; 3]>, Q: From<[f32; 4]>>(self) -> (V, Q, V) {
        (self.translation.into(), self.rotation.into(), self.scale.into())
    }

    /// The matrix that does the same.
    #[inline]
    pub fn to_matrix(&self) -> Matrix {
        let ([x, y, z], turn) = (self.scale, quat::to_rows(self.rotation, 1.0));
        let row = |i: usize| [turn[i][0] * x, turn[i][1] * y, turn[i][2] * z, self.translation[i]];
        Matrix { rows: [row(0), row(1), row(2)] }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// An affine matrix: the top three rows of a 4×4, row by row, in 48 bytes.
///
/// In WGSL or GLSL it is a `mat3x4`, and a point is moved by `vec4(point, 1.0) * matrix`. It
/// is `Pod`, so `bytemuck::cast_slice` gives the bytes of a slice of them.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Matrix {
    /// Each row ends with its share of the translation.
    pub rows: [[f32; 4]; 3],
}

impl Matrix {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]] };

    /// The 4×4 matrix, column by column, as glTF lists it.
    pub fn to_cols_array(&self) -> [f32; 16] {
        std::array::from_fn(|i| self.rows.get(i % 4).map_or(f32::from(i == 15), |row| row[i / 4]))
    }

    /// Where the origin goes.
    pub fn translation(&self) -> [f32; 3] {
        self.column(3)
    }

    /// Where `point` goes.
    pub fn transform_point(&self, point: impl Into<[f32; 3]>) -> [f32; 3] {
        let [x, y, z] = point.into();
        self.rows.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
    }

    /// The nearest translation, rotation and scale. A shear is lost, and a mirror goes to x.
    pub fn to_transform(&self) -> Transform {
        let [x, y, z] = [0, 1, 2].map(|i| self.column(i));
        let mirror = if self.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = [vec3::length(x) * mirror, vec3::length(y), vec3::length(z)];
        let rotation = quat::from_axes(vec3::scale(x, mirror), y, z);
        Transform { translation: self.translation(), rotation, scale }
    }

    pub(crate) fn column(&self, index: usize) -> Vec3 {
        self.rows.map(|row| row[index])
    }

    fn determinant(&self) -> f32 {
        vec3::dot(self.column(0), vec3::cross(self.column(1), self.column(2)))
    }

    /// The point that goes to `point`, or `None` if the matrix flattens space.
    pub(crate) fn inverse_point(&self, point: Vec3) -> Option<Vec3> {
        let offset = vec3::sub(point, self.translation());
        let across = |i: usize| vec3::cross(self.column((i + 1) % 3), self.column((i + 2) % 3));
        let local = [0, 1, 2].map(|i| vec3::dot(across(i), offset) / self.determinant());
        local.iter().all(|c| c.is_finite()).then_some(local)
    }
}

impl Mul for Matrix {
    type Output = Self;

    /// The matrix that applies `inner` first.
    #[inline(always)]
    fn mul(self, inner: Self) -> Self {
        let [a, b, c] = inner.rows;
        let mut rows = self.rows;
        for row in &mut rows {
            // Adding -0 changes no bit, and lets the compiler do a row in one vector.
            let ([x, y, z, _], last) = (*row, [-0.0, -0.0, -0.0, row[3]]);
            for i in 0..4 {
                row[i] = (x * a[i] + y * b[i]) + (z * c[i] + last[i]);
            }
        }
        Self { rows }
    }
}

/// Column by column, as glam's `from_cols_array_2d` and mint's `ColumnMatrix4` take it.
impl From<Matrix> for [[f32; 4]; 4] {
    fn from(matrix: Matrix) -> Self {
        bytemuck::cast(matrix.to_cols_array())
    }
}

/// Arithmetic on vectors.
pub(crate) mod vec3 {
    use super::Vec3;

    pub fn add(a: Vec3, b: Vec3) -> Vec3 {
        [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
    }

    pub fn sub(a: Vec3, b: Vec3) -> Vec3 {
        [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
    }

    pub fn scale(a: Vec3, by: f32) -> Vec3 {
        a.map(|c| c * by)
    }

    pub fn dot(a: Vec3, b: Vec3) -> f32 {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    pub fn cross(a: Vec3, b: Vec3) -> Vec3 {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    pub fn length(a: Vec3) -> f32 {
        dot(a, a).sqrt()
    }

    /// Some unit vector at right angles to the unit vector `a`.
    pub fn perpendicular(a: Vec3) -> Vec3 {
        let other = if a[0].abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] };
        direction(cross(a, other)).unwrap_or(other)
    }

    /// `None` for a vector too short to have a direction.
    pub fn direction(a: Vec3) -> Option<Vec3> {
        let inverse = 1.0 / length(a);
        (inverse > 0.0 && inverse < 1e15).then(|| scale(a, inverse))
    }
}

/// Arithmetic on quaternions.
pub(crate) mod quat {
    use super::{Float, Quat, Vec3, vec3};

    pub const IDENTITY: Quat = [0.0, 0.0, 0.0, 1.0];

    /// Turns by `b`, then by `a`.
    #[inline(always)]
    pub fn mul<F: Float>([ax, ay, az, aw]: [F; 4], [bx, by, bz, bw]: [F; 4]) -> [F; 4] {
        [
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        ]
    }

    pub fn inverse([x, y, z, w]: Quat) -> Quat {
        [-x, -y, -z, w]
    }

    #[inline(always)]
    pub fn dot<F: Float>(a: [F; 4], b: [F; 4]) -> F {
        (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
    }

    /// The identity, for a quaternion with no direction.
    pub fn normalize(q: Quat) -> Quat {
        let length = dot(q, q).sqrt();
        if length > 0.0 && length.is_finite() { q.map(|c| c / length) } else { IDENTITY }
    }

    /// `axis` is of unit length.
    pub fn from_axis_angle(axis: Vec3, radians: f32) -> Quat {
        let (sin, cos) = libm::sincosf(radians * 0.5);
        [axis[0] * sin, axis[1] * sin, axis[2] * sin, cos]
    }

    /// The rotation's 3×3 matrix. `q` may be of any length, which saves a square root.
    #[inline(always)]
    pub fn to_rows<F: Float>(q: [F; 4], one: F) -> [[F; 3]; 3] {
        to_rows_by(q, factor(q, one), one)
    }

    /// The slow part of [`to_rows`].
    #[inline(always)]
    pub fn factor<F: Float>(q: [F; 4], one: F) -> F {
        (one + one) / dot(q, q)
    }

    /// The rest of [`to_rows`].
    #[inline(always)]
    pub fn to_rows_by<F: Float>([x, y, z, w]: [F; 4], factor: F, one: F) -> [[F; 3]; 3] {
        let (x2, y2, z2) = (x * factor, y * factor, z * factor);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz, wx, wy, wz) = (x * y2, x * z2, y * z2, w * x2, w * y2, w * z2);
        [
            [one - (yy + zz), xy - wz, xz + wy],
            [xy + wz, one - (xx + zz), yz - wx],
            [xz - wy, yz + wx, one - (xx + yy)],
        ]
    }

    /// The rotation onto three right-handed axes of any length, one of which may be zero.
    pub fn from_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat {
        let unit =
            |axis, a, b| vec3::direction(axis).or_else(|| vec3::direction(vec3::cross(a, b)));
        let (Some(x), Some(y), Some(z)) = (unit(x, y, z), unit(y, z, x), unit(z, x, y)) else {
            return IDENTITY;
        };
        // Each row is the quaternion times one of its components; the largest is the most precise.
        let rows = [
            [1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
            [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
            [x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]],
            [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]],
        ];
        let best = (0..4).max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b])).unwrap_or(3);
        normalize(rows[best])
    }

    /// The shortest turn from one unit vector to another.
    pub fn between(from: Vec3, to: Vec3) -> Quat {
        if vec3::dot(from, to) < -0.999 {
            // Near a half turn, the cross product is mostly rounding.
            let [x, y, z] = vec3::perpendicular(from);
            return mul(between(vec3::scale(from, -1.0), to), [x, y, z, 0.0]);
        }
        let [x, y, z] = vec3::cross(from, to);
        normalize([x, y, z, 1.0 + vec3::dot(from, to)])
    }

    pub fn rotate([x, y, z, w]: Quat, v: Vec3) -> Vec3 {
        let twice = vec3::scale(vec3::cross([x, y, z], v), 2.0);
        vec3::add(vec3::add(v, vec3::scale(twice, w)), vec3::cross([x, y, z], twice))
    }
}
