//! How far one joint of a chain may turn.

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use crate::math::{Quat, Vec3, quat, vec3};

/// A joint is at its limit within this much of the sine of half its angle.
const AT_LIMIT: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Limit {
    /// It turns any way from the clips' pose, up to an angle whose half has this sine.
    Cone(f32),
    /// It turns about an axis of its own, between angles from its `rest` whose halves have these sines.
    Hinge { axis: Vec3, rest: Quat, sines: [f32; 2] },
}

fn half_sine(radians: f32) -> f32 {
    libm::sinf(0.5 * radians.clamp(-PI, PI))
}

fn with_sine(axis: Vec3, sine: f32) -> Quat {
    let [x, y, z] = vec3::scale(axis, sine);
    [x, y, z, (1.0 - sine * sine).max(0.0).sqrt()]
}

/// The sine of half of the part of `turn` that is about `axis`.
fn twist(axis: Vec3, turn: Quat) -> f32 {
    let along = vec3::dot(vec3::xyz(turn), axis) * 1f32.copysign(turn[3]);
    along / (along * along + turn[3] * turn[3]).sqrt().max(1e-9)
}

/// In each call, `turn` comes after `posed`, which is the rotation that the clips give the joint.
impl Limit {
    pub const NONE: Self = Self::Cone(2.0);

    pub fn cone(radians: f32) -> Self {
        if radians >= PI { Self::NONE } else { Self::Cone(half_sine(radians)) }
    }

    pub fn hinge(axis: Vec3, rest: Quat, radians: RangeInclusive<f32>) -> Self {
        Self::Hinge { axis, rest, sines: [*radians.start(), *radians.end()].map(half_sine) }
    }

    /// The nearest turn that it allows. `turn` is of unit length, and has no negative w.
    pub fn clamp(&self, posed: Quat, turn: Quat) -> Quat {
        match *self {
            Self::Cone(most) => {
                let sine = vec3::length(vec3::xyz(turn));
                if sine > most { with_sine(vec3::unit(vec3::xyz(turn)), most) } else { turn }
            }
            Self::Hinge { axis, rest, sines: [least, most] } => {
                let own = with_sine(axis, twist(axis, quat::mul(quat::inverse(rest), posed)));
                let sine = twist(axis, quat::mul(own, turn));
                quat::mul(quat::inverse(own), with_sine(axis, sine.max(least).min(most)))
            }
        }
    }

    /// The part of a small turn, as a vector in the joint's space, that its kind lets it make.
    pub fn allowed(&self, spin: Vec3) -> Vec3 {
        match *self {
            Self::Cone(_) => spin,
            Self::Hinge { axis, .. } => vec3::scale(axis, vec3::dot(axis, spin)),
        }
    }

    /// The axis that it can turn no further about, if `spin` would take it past its limit.
    pub fn stop(&self, posed: Quat, turn: Quat, spin: Vec3) -> Option<Vec3> {
        match *self {
            Self::Cone(most) => {
                let sine = vec3::length(vec3::xyz(turn));
                let outwards = vec3::direction(vec3::xyz(turn)).or(vec3::direction(spin))?;
                (sine > most - AT_LIMIT && vec3::dot(outwards, spin) > 0.0).then_some(outwards)
            }
            Self::Hinge { axis, rest, sines: [least, most] } => {
                let sine = twist(axis, quat::mul(quat::mul(quat::inverse(rest), posed), turn));
                let is_stopped = match vec3::dot(axis, spin) > 0.0 {
                    true => sine > most - AT_LIMIT,
                    false => sine < least + AT_LIMIT,
                };
                is_stopped.then_some(axis)
            }
        }
    }

    /// The axis to bend a straight chain about at this joint, if the chain as a whole would take `axis`.
    pub fn bend(&self, axis: Vec3) -> Vec3 {
        match *self {
            Self::Cone(_) => axis,
            // To the side where it has more room or, with as much on each, to the chain's.
            Self::Hinge { axis: own, sines: [least, most], .. } => {
                vec3::scale(own, 1f32.copysign(least + most + 1e-3 * vec3::dot(own, axis)))
            }
        }
    }
}
