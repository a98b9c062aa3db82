//! Linear and affine maps.

use std::ops::Mul;

use super::{DQuat, DVec3};
use crate::math::Matrix;

/// Where each axis goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DMat3(pub [DVec3; 3]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DAffine3 {
    pub matrix3: DMat3,
    pub translation: DVec3,
}

impl DMat3 {
    pub const IDENTITY: Self = Self([DVec3::X, DVec3::Y, DVec3::Z]);

    #[inline]
    pub fn from_quat(DQuat { xyz: DVec3 { x, y, z }, w }: DQuat) -> Self {
        let (x2, y2, z2) = (x + x, y + y, z + z);
        Self([
            DVec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            DVec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            DVec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        ])
    }

    pub fn determinant(self) -> f64 {
        let [x, y, z] = self.0;
        x.dot(y.cross(z))
    }

    /// The rotation onto its axes or, if it mirrors, onto their opposites.
    pub fn rotation(self) -> DQuat {
        let sign = if self.determinant() < 0.0 { -1.0 } else { 1.0 };
        let x = (self.0[0] * sign).normalize_or(DVec3::X);
        let y = (self.0[1] * sign).reject_from_normalized(x);
        let y = y.normalize_or(x.any_orthonormal_vector());
        DQuat::from_axes(x, y, x.cross(y))
    }

    fn inverse(self) -> Self {
        let [x, y, z] = self.0;
        let per_volume = 1.0 / self.determinant();
        let [a, b, c] = [y.cross(z) * per_volume, z.cross(x) * per_volume, x.cross(y) * per_volume];
        Self([DVec3::new(a.x, b.x, c.x), DVec3::new(a.y, b.y, c.y), DVec3::new(a.z, b.z, c.z)])
    }
}

impl Mul<DVec3> for DMat3 {
    type Output = DVec3;

    #[inline]
    fn mul(self, vector: DVec3) -> DVec3 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }
}

impl DAffine3 {
    pub const IDENTITY: Self = Self { matrix3: DMat3::IDENTITY, translation: DVec3::ZERO };

    #[inline]
    pub fn new(translation: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        let [x, y, z] = DMat3::from_quat(rotation).0;
        Self { matrix3: DMat3([x * scale.x, y * scale.y, z * scale.z]), translation }
    }

    #[inline]
    pub fn transform_point(&self, point: DVec3) -> DVec3 {
        self.matrix3 * point + self.translation
    }

    /// It is not finite if this flattens space.
    pub fn inverse(&self) -> Self {
        let matrix3 = self.matrix3.inverse();
        Self { matrix3, translation: -(matrix3 * self.translation) }
    }

    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.matrix3.0.iter().all(|axis| axis.is_finite())
    }
}

impl From<Matrix> for DAffine3 {
    fn from(matrix: Matrix) -> Self {
        let [x, y, z, translation] = [0, 1, 2, 3].map(|index| matrix.column(index).into());
        Self { matrix3: DMat3([x, y, z]), translation }
    }
}

impl Mul for DAffine3 {
    type Output = Self;

    /// The map that applies `inner` first.
    #[inline]
    fn mul(self, inner: Self) -> Self {
        let [x, y, z] = inner.matrix3.0;
        Self {
            matrix3: DMat3([self.matrix3 * x, self.matrix3 * y, self.matrix3 * z]),
            translation: self.transform_point(inner.translation),
        }
    }
}
