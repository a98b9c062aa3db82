//! Affine matrices, as a game and its GPU take them.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};

use super::{Vec3, vec3};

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

    pub(crate) fn column(&self, index: usize) -> Vec3 {
        self.rows.map(|row| row[index])
    }

    pub(super) fn determinant(&self) -> f32 {
        vec3::dot(self.column(0), vec3::cross(self.column(1), self.column(2)))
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
