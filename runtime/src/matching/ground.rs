//! Vectors along the ground.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Flat"))]
pub(super) struct Vec2 {
    pub x: f32,
    pub z: f32,
}

impl Vec2 {
    pub const ZERO: Self = Self { x: 0.0, z: 0.0 };
    pub const FORWARD: Self = Self { x: 0.0, z: 1.0 };

    /// Straight ahead, turned by `angle` about +Y.
    pub fn from_angle(angle: f32) -> Self {
        let (x, z) = libm::sincosf(angle);
        Self { x, z }
    }

    /// The level part of a game's vector. NaN becomes 0, and infinity very large.
    pub fn from_xyz([x, _, z]: [f32; 3]) -> Self {
        let sound = |number: f32| if number.is_nan() { 0.0 } else { number.clamp(-1e12, 1e12) };
        Self { x: sound(x), z: sound(z) }
    }

    pub fn angle(self) -> f32 {
        libm::atan2f(self.x, self.z)
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.z * other.z
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    pub fn direction(self) -> Option<Self> {
        let length = self.length();
        length.is_normal().then(|| self * length.recip())
    }

    /// Shortened to `most`, if it is longer.
    pub fn at_most(self, most: f32) -> Self {
        if self.dot(self) > most * most { self * (most / self.length()) } else { self }
    }

    /// Turned as straight ahead must be to face `front`, which is of unit length.
    pub fn rotated_by(self, front: Self) -> Self {
        Self { x: self.x * front.z + self.z * front.x, z: self.dot(Self { x: -front.x, ..front }) }
    }

    /// In the space in which `front` is straight ahead.
    pub fn relative_to(self, front: Self) -> Self {
        self.rotated_by(Self { x: -front.x, ..front })
    }
}

impl From<[f32; 2]> for Vec2 {
    fn from([x, z]: [f32; 2]) -> Self {
        Self { x, z }
    }
}

impl Add for Vec2 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl Sub for Vec2 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;
    fn mul(self, times: f32) -> Self {
        Self { x: self.x * times, z: self.z * times }
    }
}

/// A velocity, and a turn in radians a second. Changing this changes the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Movement {
    pub velocity: Vec2,
    pub turn: f32,
}

impl Movement {
    /// So much of the way to `other`.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            velocity: self.velocity + (other.velocity - self.velocity) * share,
            turn: self.turn + (other.turn - self.turn) * share,
        }
    }
}

/// An angle of under a turn and a half, the short way round.
pub(super) fn wrap_angle(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
}
