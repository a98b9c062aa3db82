//! A point or a direction.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl DVec3 {
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    pub fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    pub fn to_f32(self) -> [f32; 3] {
        [self.x as f32, self.y as f32, self.z as f32]
    }

    pub fn with_x(self, x: f64) -> Self {
        Self { x, ..self }
    }

    pub fn with_y(self, y: f64) -> Self {
        Self { y, ..self }
    }

    /// Axis by axis.
    pub fn zip_with(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(combine(self.x, other.x), combine(self.y, other.y), combine(self.z, other.z))
    }

    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    pub fn lerp(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    pub fn midpoint(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    /// `None` for a vector with no direction.
    pub fn try_normalize(self) -> Option<Self> {
        let inverse = 1.0 / self.length();
        (inverse.is_finite() && inverse > 0.0).then(|| self * inverse)
    }

    pub fn normalize_or(self, otherwise: Self) -> Self {
        self.try_normalize().unwrap_or(otherwise)
    }

    pub fn normalize_or_zero(self) -> Self {
        self.normalize_or(Self::ZERO)
    }

    /// The part of it at right angles to the unit vector `axis`.
    pub fn reject_from_normalized(self, axis: Self) -> Self {
        self - axis * self.dot(axis)
    }

    /// Some unit vector at right angles to this unit vector.
    pub fn any_orthonormal_vector(self) -> Self {
        let aside = if self.x.abs() < 0.9 { Self::X } else { Self::Y };
        aside.reject_from_normalized(self).normalize_or(Self::Z)
    }

    pub fn angle_between(self, other: Self) -> f64 {
        libm::atan2(self.cross(other).length(), self.dot(other))
    }
}

impl From<[f32; 3]> for DVec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl Add for DVec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for DVec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for DVec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f64> for DVec3 {
    type Output = Self;

    #[inline]
    fn mul(self, by: f64) -> Self {
        Self::new(self.x * by, self.y * by, self.z * by)
    }
}

impl Div<f64> for DVec3 {
    type Output = Self;

    #[inline]
    fn div(self, by: f64) -> Self {
        Self::new(self.x / by, self.y / by, self.z / by)
    }
}

impl Sum for DVec3 {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Add::add)
    }
}
