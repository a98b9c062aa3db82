//! Tells a character's travel from a teleport, for modifiers that remember places in the world.

use crate::math::{Quat, Transform, Vec3, quat, vec3};

/// A step may take a character this many times its size from where it was heading, and so many more
/// for each second. Any more is a teleport.
const LONGEST_LEAP: f32 = 0.25;
const FASTEST_START: f32 = 6.0;
/// The same for a turn, as a distance between quaternions: about 60°, and 720° a second.
const WIDEST_TURN: f32 = 0.5;
const FASTEST_TURN: f32 = 6.3;

/// A move of a character that what it remembers goes along with, as if the world had moved too.
pub(super) struct Carry {
    /// It turns about `from`, which goes `to`.
    from: Vec3,
    to: Vec3,
    turn: Quat,
}

impl Carry {
    /// The move from one place to another, if both are finite.
    pub fn between(before: &Transform, after: &Transform) -> Option<Self> {
        let turn = match before.rotation == after.rotation {
            true => quat::IDENTITY,
            false => quat::unit(quat::mul(after.rotation, quat::inverse(before.rotation))),
        };
        let (from, to) = (before.translation, after.translation);
        let is_finite = from.iter().chain(&to).chain(&turn).all(|number| number.is_finite());
        is_finite.then_some(Self { from, to, turn })
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        vec3::add(self.to, quat::rotate(self.turn, vec3::sub(point, self.from)))
    }

    /// Turns the vector in the first three numbers of each of `vectors`.
    pub fn turn<'a, const N: usize>(&self, vectors: impl IntoIterator<Item = &'a mut [f32; N]>) {
        for vector in vectors.into_iter().filter(|_| self.turn != quat::IDENTITY) {
            let turned = quat::rotate(self.turn, [vector[0], vector[1], vector[2]]);
            vector[..3].copy_from_slice(&turned);
        }
    }
}

/// How a character has been moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trail {
    /// At the last run, if that is known.
    pub rotation: Option<Quat>,
    /// Over the last step that was no teleport, and over the last of all. A second step like the
    /// first shows that it was only a fast start.
    velocity: Vec3,
    last_velocity: Vec3,
}

impl Trail {
    /// Takes in that a character of this `size` has gone from `origin` to `place`. For a teleport, it gives
    /// what leaves only the travel that the character would have had anyway.
    #[inline(always)]
    pub fn follow(
        &mut self,
        origin: Vec3,
        place: &Transform,
        size: f32,
        seconds: f32,
    ) -> Option<Carry> {
        let square = |vector| vec3::dot(vector, vector);
        let shift = vec3::sub(place.translation, origin);
        let leap = size * place.scale[1] * (LONGEST_LEAP + FASTEST_START * seconds);
        let has_leapt = square(shift) > leap * leap
            && square(vec3::add_scaled(shift, self.last_velocity, -seconds)) > leap * leap;
        let rotation = self.rotation.replace(place.rotation).unwrap_or(place.rotation);
        let swing = WIDEST_TURN + FASTEST_TURN * seconds;
        let has_spun = 2.0 - 2.0 * quat::dot(rotation, place.rotation).abs() > swing * swing;

        let mut carry = None;
        if has_leapt || has_spun {
            let before = Transform { translation: origin, rotation, ..*place };
            carry = Carry::between(&before, place);
        }
        if let Some(carry) = &mut carry {
            carry.turn([&mut self.velocity]);
            carry.to = match has_leapt {
                true => vec3::add_scaled(place.translation, self.velocity, -seconds),
                false => origin,
            };
        }
        if seconds > 0.0 && square(shift).is_finite() {
            self.last_velocity = vec3::scale(shift, seconds.recip());
            if !has_leapt {
                self.velocity = self.last_velocity;
            }
        }
        carry
    }

    /// Goes along with a platform.
    pub fn carry(&mut self, carry: &Carry) {
        self.rotation = self.rotation.map(|own| quat::mul(carry.turn, own));
        carry.turn([&mut self.velocity, &mut self.last_velocity]);
    }
}
