//! A rotation.

use std::ops::Mul;

use super::DVec3;

/// A unit quaternion.
#[derive(Clone, Copy, Debug)]
pub struct DQuat {
    pub xyz: DVec3,
    pub w: f64,
}

impl DQuat {
    pub const IDENTITY: Self = Self { xyz: DVec3::ZERO, w: 1.0 };

    /// About the unit vector `axis`.
    pub const fn half_turn(axis: DVec3) -> Self {
        Self { xyz: axis, w: 0.0 }
    }

    /// `axis` is of unit length.
    pub fn from_axis_angle(axis: DVec3, radians: f64) -> Self {
        let (sin, cos) = libm::sincos(radians / 2.0);
        Self { xyz: axis * sin, w: cos }
    }

    /// The rotation onto three right-handed unit axes.
    pub fn from_axes(x: DVec3, y: DVec3, z: DVec3) -> Self {
        // Each row is the quaternion times one of its components; the largest is the most precise.
        let rows = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let best = (0..4).max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b])).unwrap_or(3);
        let [x, y, z, w] = rows[best];
        Self { xyz: DVec3::new(x, y, z), w }.normalize()
    }

    /// The mean of rotations that lie near `guess`.
    pub fn mean(rotations: impl Iterator<Item = Self>, guess: Self) -> Self {
        let nothing = Self { xyz: DVec3::ZERO, w: 0.0 };
        rotations.fold(nothing, |sum, each| sum.plus(each.on_side_of(guess))).normalize()
    }

    pub fn to_array(self) -> [f64; 4] {
        [self.xyz.x, self.xyz.y, self.xyz.z, self.w]
    }

    pub fn to_f32(self) -> [f32; 4] {
        [self.xyz.x as f32, self.xyz.y as f32, self.xyz.z as f32, self.w as f32]
    }

    #[inline]
    pub fn conjugate(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.xyz.dot(other.xyz) + self.w * other.w
    }

    /// One with no length becomes the identity.
    #[inline]
    pub fn normalize(self) -> Self {
        match self.dot(self).sqrt() {
            0.0 => Self::IDENTITY,
            length => self.times(1.0 / length),
        }
    }

    /// The same rotation, with the sign that is nearer to `other`.
    #[inline]
    pub fn on_side_of(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { self.times(-1.0) } else { self }
    }

    pub fn angle_between(self, other: Self) -> f64 {
        let between = self.conjugate() * other;
        2.0 * libm::atan2(between.xyz.length(), between.w.abs())
    }

    /// A share of the same turn, by the short way.
    pub fn share(self, share: f64) -> Self {
        let axis = self.on_side_of(Self::IDENTITY).xyz.normalize_or_zero();
        Self::from_axis_angle(axis, share * self.angle_between(Self::IDENTITY))
    }

    pub fn slerp(self, other: Self, share: f64) -> Self {
        self * (self.conjugate() * other).share(share)
    }

    #[inline]
    fn times(self, by: f64) -> Self {
        Self { xyz: self.xyz * by, w: self.w * by }
    }

    fn plus(self, other: Self) -> Self {
        Self { xyz: self.xyz + other.xyz, w: self.w + other.w }
    }
}

impl From<[f32; 4]> for DQuat {
    #[inline]
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { xyz: [x, y, z].into(), w: w.into() }.normalize()
    }
}

impl Mul for DQuat {
    type Output = Self;

    /// Turns by `first`, and then by this.
    #[inline]
    fn mul(self, first: Self) -> Self {
        Self {
            xyz: first.xyz * self.w + self.xyz * first.w + self.xyz.cross(first.xyz),
            w: self.w * first.w - self.xyz.dot(first.xyz),
        }
    }
}

impl Mul<DVec3> for DQuat {
    type Output = DVec3;

    #[inline]
    fn mul(self, vector: DVec3) -> DVec3 {
        let twice = self.xyz.cross(vector) * 2.0;
        vector + twice * self.w + self.xyz.cross(twice)
    }
}

/// The least turn from one direction to another. A vector of no length has none, and gives none.
pub fn arc(from: DVec3, to: DVec3) -> DQuat {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else {
        return DQuat::IDENTITY;
    };
    match 1.0 + from.dot(to) {
        ..1e-12 => DQuat::half_turn(from.any_orthonormal_vector()),
        w => DQuat { xyz: from.cross(to), w }.normalize(),
    }
}

/// The turn about `axis` that brings `from` nearest to `to`.
pub fn twist(axis: DVec3, from: DVec3, to: DVec3) -> DQuat {
    let Some(axis) = axis.try_normalize() else { return DQuat::IDENTITY };
    let [from, to] =
        [from, to].map(|vector| vector.normalize_or_zero().reject_from_normalized(axis));
    // A vector that lies along the axis says nothing of the turn about it.
    if from.length() < 0.1 || to.length() < 0.1 {
        return DQuat::IDENTITY;
    }
    DQuat::from_axis_angle(axis, libm::atan2(from.cross(to).dot(axis), from.dot(to)))
}
