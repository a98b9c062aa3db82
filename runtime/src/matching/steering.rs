//! What a game wants of a matched character, and how the character sees that.

use super::ground::Vec2;
use crate::asset::ExactRootDelta;
use crate::math::{Transform, quat, vec3};

/// Where a motion-matched character is to go. Give it to [`Machine::steer`](crate::Machine::steer).
///
/// Its vectors are in the space of the entity's `Transform`, which is the world's unless the entity has a
/// parent. Their heights are ignored. A velocity converts to one.
///
/// ```
/// use animbake::Steering;
///
/// let backing_away = Steering::new([0.0, 0.0, -1.0]).facing([0.0, 0.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Steering {
    pub(super) velocity: Vec2,
    pub(super) facing: Option<Vec2>,
    pub(super) leader: Option<Vec2>,
}

impl Steering {
    /// Goes at `velocity`, and faces the way that it goes. With zero or NaN it stands.
    pub fn new(velocity: impl Into<[f32; 3]>) -> Self {
        Self { velocity: Vec2::from_xyz(velocity.into()), ..Self::default() }
    }

    /// Faces along `direction`, whichever way it goes. Zero or NaN is no direction.
    pub fn facing(self, direction: impl Into<[f32; 3]>) -> Self {
        Self { facing: Vec2::from_xyz(direction.into()).direction(), ..self }
    }

    /// Keeps within a third of a leg's length of the game's own controller, which is at `position` and goes on
    /// at the velocity. A position that is not finite is none.
    pub fn led_by(self, position: impl Into<[f32; 3]>) -> Self {
        let [x, _, z] = position.into();
        Self { leader: (x + z).is_finite().then(|| Vec2::from_xyz([x, 0.0, z])), ..self }
    }
}

impl<V: Into<[f32; 3]>> From<V> for Steering {
    fn from(velocity: V) -> Self {
        Self::new(velocity)
    }
}

/// Where a character stands on the ground, and its model's axes there. Changing this changes the saved format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Bearings"))]
pub(super) struct GroundTransform {
    pub origin: Vec2,
    x: Vec2,
    z: Vec2,
}

impl GroundTransform {
    pub const IDENTITY: Self =
        Self { origin: Vec2::ZERO, x: Vec2 { x: 1.0, z: 0.0 }, z: Vec2::FORWARD };

    #[inline]
    pub fn of(place: &Transform) -> Self {
        let axis = |own| Vec2::from_xyz(quat::rotate(place.rotation, vec3::mul(own, place.scale)));
        Self {
            origin: Vec2::from_xyz(place.translation),
            x: axis([1.0, 0.0, 0.0]),
            z: axis([0.0, 0.0, 1.0]),
        }
    }

    pub fn to_world(self, vector: Vec2) -> Vec2 {
        self.x * vector.x + self.z * vector.z
    }

    /// A model that has no extent along the ground sees nothing.
    pub fn to_model(self, vector: Vec2) -> Vec2 {
        let cross = |a: Vec2, b: Vec2| a.x * b.z - a.z * b.x;
        let area = cross(self.x, self.z);
        let seen = [cross(vector, self.z) / area, 0.0, cross(self.x, vector) / area];
        if area.is_normal() { Vec2::from_xyz(seen) } else { Vec2::ZERO }
    }

    /// Goes on by `moved`, whose turn has this `front`.
    #[inline]
    pub fn move_by(&mut self, moved: ExactRootDelta, front: Vec2) {
        let [x, _, z] = moved.offset;
        *self = Self {
            origin: self.origin + self.to_world(Vec2 { x: x as f32, z: z as f32 }),
            x: self.to_world(Vec2 { x: front.z, z: -front.x }),
            z: self.to_world(front),
        };
    }
}
