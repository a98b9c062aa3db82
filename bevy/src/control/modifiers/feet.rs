//! Lets a system of the game's give feet their ground, in world space.

use animbake::FootPlacement;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::control::components::{Modifiers, Pose};
use crate::control::places::Places;
use crate::convert::runtime_transform;

/// Ground counts for nothing from this many times a `FootPlacement`'s reach.
const FURTHEST: f32 = 1.25;

/// Gives every `FootPlacement` its ground. Use it in [`BeforeModifiers`](crate::BeforeModifiers), where
/// the feet are as this step's clips put them.
///
/// It reads every `Transform` and writes every `Modifiers`, so move characters in a system before it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn stand_on_stairs(mut feet: Feet) {
///     feet.find_ground(|foot| {
///         let at = foot.ray.origin;
///         Some(Ground::level(at.with_y(0.2 * (at.z / 0.5).floor())))
///     });
/// }
///
/// App::new().add_systems(BeforeModifiers, stand_on_stairs.in_set(ModifierSystems::Ground));
/// ```
#[derive(SystemParam)]
pub struct Feet<'w, 's> {
    characters: Query<'w, 's, (Entity, &'static Pose), With<Modifiers>>,
    places: Places<'w, 's>,
}

/// Asks for the ground under a foot, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FootRay {
    /// Whose foot it is, so that you can leave out its own collider.
    pub character: Entity,
    /// It points down, from the highest ground that the foot could stand on.
    pub ray: Ray3d,
    /// How far along it the lowest such ground is.
    pub length: f32,
}

/// What a [`FootRay`] hit, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The point that it hit.
    pub point: Vec3,
    /// The normal there, of any length.
    pub normal: Vec3,
}

impl Ground {
    /// The ground through `point`.
    pub fn new(point: Vec3, normal: impl Into<Vec3>) -> Self {
        Self { point, normal: normal.into() }
    }

    /// Ground that faces +Y.
    pub fn level(point: Vec3) -> Self {
        Self::new(point, Vec3::Y)
    }
}

impl Feet<'_, '_> {
    /// Asks `cast` twice for each foot: where it stands, and just ahead, for a stair to clear. With `None`
    /// the foot stands on the clips' own floor.
    pub fn find_ground(&mut self, mut cast: impl FnMut(FootRay) -> Option<Ground>) {
        for (character, pose) in &self.characters {
            let modifiers = self.places.modifiers.get(character);
            if !modifiers.is_ok_and(|own| own.get::<FootPlacement>(0).is_some()) {
                continue;
            }
            let place = self.places.transform(character);
            let to_world = self.places.space_of(character);
            let from_world = to_world.inverse();
            let Ok((down, unit)) = Dir3::new_and_length(to_world.transform_vector3(Vec3::NEG_Y))
            else {
                continue;
            };
            let Ok(mut modifiers) = self.places.modifiers.get_mut(character) else { continue };
            for index in 0.. {
                let Some(feet) = modifiers.get_mut::<FootPlacement>(index) else { break };
                if feet.weight <= 0.0 {
                    continue;
                }
                let reach = FURTHEST * feet.reach * place.scale.y.abs();
                feet.find_ground(pose, &runtime_transform(&place), |[x, _, z]| {
                    let origin = to_world.transform_point3(vec3(x, place.translation.y + reach, z));
                    let ray = Ray3d::new(origin, down);
                    let ground = cast(FootRay { character, ray, length: 2.0 * reach * unit })?;
                    let normal = to_world.matrix3.transpose() * ground.normal;
                    Some((from_world.transform_point3(ground.point).y, normal.into()))
                });
            }
        }
    }
}
