//! Quaternions as tweened values, and the angle of one about an axis.

use std::any::Any;
use std::f32::consts::TAU;

use super::value::Value;
use crate::math::{Quat, Transform, Vec3, quat, vec3};

/// A unit quaternion (x, y, z, w), tweened the short way at an even rate.
///
/// Relative rotations are applied in the parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rotation(pub [f32; 4]);

impl Rotation {
    /// A turn by `radians` about `axis`, of any length. An axis of no length gives no turn.
    pub fn about(axis: impl Into<[f32; 3]>, radians: f32) -> Self {
        let turn = |axis| Self(quat::from_axis_angle(axis, radians));
        vec3::direction(axis.into()).map_or_else(Self::default, turn)
    }

    /// The short turn from here to `to`, as its axis times its angle.
    fn turn_to(&self, to: &Self) -> Vec3 {
        let [x, y, z, w] = quat::mul(to.0, quat::inverse(self.0));
        let angle = 2.0 * libm::atan2f(vec3::length([x, y, z]), w.abs());
        vec3::scale(vec3::direction([x, y, z]).unwrap_or_default(), angle.copysign(w))
    }

    fn turned(&self, turn: Vec3) -> Self {
        Self(quat::normalize(quat::mul(Self::about(turn, vec3::length(turn)).0, self.0)))
    }
}

/// No turn.
impl Default for Rotation {
    fn default() -> Self {
        Self(quat::IDENTITY)
    }
}

impl Value for Rotation {
    fn towards(&self, to: &Self, amount: f32) -> Self {
        self.turned(vec3::scale(self.turn_to(to), amount))
    }

    fn shifted(&self, from: &Self, to: &Self) -> Self {
        if from == to {
            return *self;
        }
        Self(quat::normalize(quat::mul(quat::mul(to.0, quat::inverse(from.0)), self.0)))
    }

    /// In radians.
    fn distance(&self, to: &Self) -> Option<f32> {
        Some(vec3::length(self.turn_to(to)))
    }

    fn towards_each(&self, to: &Self, amount: impl Fn(usize) -> f32) -> Self {
        self.turned([0.0; 3].towards_each(&self.turn_to(to), amount))
    }
}

/// Part by part, with the rotation going the short way.
impl Value for Transform {
    fn towards(&self, to: &Self, amount: f32) -> Self {
        Self {
            translation: self.translation.towards(&to.translation, amount),
            rotation: Rotation(self.rotation).towards(&Rotation(to.rotation), amount).0,
            scale: self.scale.towards(&to.scale, amount),
        }
    }

    fn shifted(&self, from: &Self, to: &Self) -> Self {
        Self {
            translation: self.translation.shifted(&from.translation, &to.translation),
            rotation: Rotation(self.rotation)
                .shifted(&Rotation(from.rotation), &Rotation(to.rotation))
                .0,
            scale: self.scale.shifted(&from.scale, &to.scale),
        }
    }

    /// That between the translations.
    fn distance(&self, to: &Self) -> Option<f32> {
        self.translation.distance(&to.translation)
    }
}

/// `value`; or, if it `is_angle`, the same angle within half a turn of `near`.
#[inline]
pub(crate) fn nearest<V: Value>(mut value: V, near: &V, is_angle: bool) -> V {
    let angle = (&mut value as &mut dyn Any).downcast_mut::<f32>().filter(|_| is_angle);
    if let (Some(angle), Some(near)) = (angle, (near as &dyn Any).downcast_ref::<f32>()) {
        *angle += TAU * ((near - *angle) / TAU).round();
    }
    value
}

/// How far `rotation` twists about an axis, from -π to π.
///
/// Unlike an Euler angle, a twist can go all the way round without flipping the other axes.
pub(crate) fn twist(rotation: Quat, axis: usize) -> f32 {
    2.0 * libm::atan2f(rotation[axis] * rotation[3].signum(), rotation[3].abs())
}

/// `rotation` with another twist: about the parent's y axis, or about its own x or z.
pub(crate) fn with_twist(rotation: Quat, axis: usize, radians: f32) -> Quat {
    let apply = |to, twist| if axis == 1 { quat::mul(twist, to) } else { quat::mul(to, twist) };
    let unit = std::array::from_fn(|i| f32::from(i == axis));
    let mut rest = apply(rotation, quat::from_axis_angle(unit, -twist(rotation, axis)));
    // Clearing what rounding left keeps errors from adding up over steps.
    rest[axis] = 0.0;
    let sign = rest[3].signum();
    apply(quat::normalize(rest.map(|c| c * sign)), quat::from_axis_angle(unit, radians))
}
