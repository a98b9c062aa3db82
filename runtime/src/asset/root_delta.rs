//! Root motion: a move and a turn about the vertical.

use crate::math::{Transform, quat, vec3};

/// How far a character moved and turned, in the model space that it had before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootDelta {
    /// The move.
    pub translation: [f32; 3],
    /// The turn about +Y, in radians. It is not wrapped.
    pub yaw: f32,
}

impl RootDelta {
    /// The turn, as a quaternion.
    pub fn rotation(&self) -> [f32; 4] {
        quat::from_axis_angle([0.0, 1.0, 0.0], self.yaw)
    }

    /// Moves and turns a character that stands at `transform`, at that transform's scale.
    pub fn apply(&self, transform: &mut Transform) {
        let scaled = std::array::from_fn(|i| self.translation[i] * transform.scale[i]);
        let moved = quat::rotate(transform.rotation, scaled);
        transform.translation = vec3::add(transform.translation, moved);
        if self.yaw != 0.0 {
            // A mirrored character turns the other way.
            let yaw = self.yaw * (transform.scale[0] * transform.scale[2]).signum();
            let turn = Self { yaw, ..*self }.rotation();
            transform.rotation = quat::normalize(quat::mul(transform.rotation, turn));
        }
    }
}

/// Root motion in doubles, since a step is a small difference of large sums.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ExactRootDelta {
    pub offset: [f64; 3],
    pub yaw: f64,
}

impl ExactRootDelta {
    fn turned([x, y, z]: [f64; 3], yaw: f64) -> [f64; 3] {
        let (sin, cos) = if yaw == 0.0 { (0.0, 1.0) } else { libm::sincos(yaw) };
        [x * cos + z * sin, y, z * cos - x * sin]
    }

    /// This, and then `next` from where this ends.
    pub fn then(self, next: Self) -> Self {
        self.plus(Self { offset: Self::turned(next.offset, self.yaw), ..next }, 1.0)
    }

    pub fn inverse(self) -> Self {
        Self { offset: Self::turned(self.offset.map(|c| -c), -self.yaw), yaw: -self.yaw }
    }

    /// This so many times over, backwards if `times` is negative.
    pub fn repeated(self, times: i64) -> Self {
        let mut power = if times < 0 { self.inverse() } else { self };
        let (mut left, mut all) = (times.unsigned_abs(), Self::default());
        while left > 0 {
            all = if left & 1 == 1 { all.then(power) } else { all };
            (left, power) = (left >> 1, power.then(power));
        }
        all
    }

    pub fn times(self, weight: f64) -> Self {
        let [x, y, z] = self.offset;
        Self { offset: [x * weight, y * weight, z * weight], yaw: self.yaw * weight }
    }

    /// The sum with `other` at a weight, for blending.
    pub fn plus(self, other: Self, weight: f64) -> Self {
        let [x, y, z] = self.offset;
        let Self { offset: [dx, dy, dz], yaw } = other.times(weight);
        Self { offset: [x + dx, y + dy, z + dz], yaw: self.yaw + yaw }
    }
}

impl From<ExactRootDelta> for RootDelta {
    fn from(delta: ExactRootDelta) -> Self {
        Self { translation: delta.offset.map(|c| c as f32), yaw: delta.yaw as f32 }
    }
}
