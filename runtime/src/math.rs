//! Transforms and matrices, and the arithmetic on them.
//!
//! This is not glam because any crate in a user's build can switch glam's arithmetic through
//! features, and results here must be the same bits everywhere.

use bytemuck::{Pod, Zeroable};

pub(crate) type Vec3 = [f32; 3];
pub(crate) type Quat = [f32; 4];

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
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// An affine matrix: the top three rows of a 4×4, row by row, in 48 bytes.
///
/// In WGSL or GLSL it is a `mat3x4`, and a point is moved by `vec4(point, 1.0) * matrix`.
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

    pub(crate) fn column(&self, index: usize) -> Vec3 {
        self.rows.map(|row| row[index])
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

    /// `None` for a vector too short to have a direction.
    pub fn direction(a: Vec3) -> Option<Vec3> {
        let inverse = 1.0 / length(a);
        (inverse > 0.0 && inverse < 1e15).then(|| scale(a, inverse))
    }
}

/// Arithmetic on quaternions.
pub(crate) mod quat {
    use super::{Quat, Vec3, vec3};

    pub const IDENTITY: Quat = [0.0, 0.0, 0.0, 1.0];

    /// Turns by `b`, then by `a`.
    pub fn mul([ax, ay, az, aw]: Quat, [bx, by, bz, bw]: Quat) -> Quat {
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

    pub fn dot(a: Quat, b: Quat) -> f32 {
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

    pub fn rotate([x, y, z, w]: Quat, v: Vec3) -> Vec3 {
        let twice = vec3::scale(vec3::cross([x, y, z], v), 2.0);
        vec3::add(vec3::add(v, vec3::scale(twice, w)), vec3::cross([x, y, z], twice))
    }
}
