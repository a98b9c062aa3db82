//! Vectors along the ground.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Flat {
    pub x: f32,
    pub z: f32,
}

impl Flat {
    pub const ZERO: Self = Self { x: 0.0, z: 0.0 };
    pub const AHEAD: Self = Self { x: 0.0, z: 1.0 };

    /// Straight ahead, turned by `angle` about +Y.
    pub fn towards(angle: f32) -> Self {
        let (x, z) = libm::sincosf(angle);
        Self { x, z }
    }

    /// The level part of a game's vector. NaN becomes 0, and infinity very large.
    pub fn of([x, _, z]: [f32; 3]) -> Self {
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

    /// From the space in which `front` is straight ahead.
    pub fn out_of(self, front: Self) -> Self {
        Self { x: self.x * front.z + self.z * front.x, z: self.dot(Self { x: -front.x, ..front }) }
    }

    /// Into that space.
    pub fn seen_along(self, front: Self) -> Self {
        self.out_of(Self { x: -front.x, ..front })
    }
}

impl From<[f32; 2]> for Flat {
    fn from([x, z]: [f32; 2]) -> Self {
        Self { x, z }
    }
}

impl Add for Flat {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl Sub for Flat {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Mul<f32> for Flat {
    type Output = Self;
    fn mul(self, times: f32) -> Self {
        Self { x: self.x * times, z: self.z * times }
    }
}

/// A velocity, and a turn in radians a second. Changing this changes the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Movement {
    pub velocity: Flat,
    pub turn: f32,
}

impl Movement {
    /// So much of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self {
            velocity: self.velocity + (other.velocity - self.velocity) * share,
            turn: self.turn + (other.turn - self.turn) * share,
        }
    }
}

/// An angle of under a turn and a half, the short way round.
pub(super) fn wrapped(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
}
