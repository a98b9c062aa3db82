//! Turns a character's front to a target.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;

use super::places::{Places, Target};
use super::steering::{Steering, StepSpan};

/// Turns a character about the vertical until its front faces a target or a direction, just before each step.
///
/// Use it in place of `Transform::look_at`, which turns Bevy's front, -Z, while a glTF's is +Z. It finds the
/// front whatever Bevy's `convert_coordinates` settings are.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn chase(commands: &mut Commands, enemy: Entity, hero: Entity) {
///     commands.entity(enemy).insert((Facing::towards(hero).at_speed(5.0), RootMotion::applied()));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_animbake"]
#[require(Transform)]
pub struct Facing {
    #[entities]
    heading: Heading,
    /// The most radians that it turns in a second. With `None`, where it starts, it turns at once.
    pub speed: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
enum Heading {
    Towards(Target),
    Along(Vec3),
}

impl Facing {
    /// Faces an entity, or a point of the world. Once the entity is despawned, it stays as it is.
    pub fn towards(target: impl Into<Target>) -> Self {
        Self { heading: Heading::Towards(target.into()), speed: None }
    }

    /// Faces along a direction of the world. With zero, as from a stick at rest, it stays as it is.
    pub fn along(direction: impl Into<Vec3>) -> Self {
        Self { heading: Heading::Along(direction.into()), speed: None }
    }

    /// Sets the speed.
    #[must_use]
    pub fn at_speed(self, radians_a_second: f32) -> Self {
        Self { speed: Some(radians_a_second), ..self }
    }

    /// [`towards`](Self::towards), at the speed that it has.
    pub fn turn_towards(&mut self, target: impl Into<Target>) {
        self.heading = Heading::Towards(target.into());
    }

    /// [`along`](Self::along), at the speed that it has.
    pub fn turn_along(&mut self, direction: impl Into<Vec3>) {
        self.heading = Heading::Along(direction.into());
    }

    /// How far the character has yet to turn.
    fn angle(&self, character: Entity, places: &mut Places) -> Option<f32> {
        let model = places.model(character);
        let from_world = places.space_of(character).inverse();
        let wanted = match self.heading {
            Heading::Along(direction) => from_world.transform_vector3(direction),
            Heading::Towards(target) => {
                let target = places.of_target(target)?.translation.into();
                from_world.transform_point3(target) - model.translation
            }
        };
        let front = model.rotation * (model.scale * Vec3::Z);
        let angle = front.zx().try_normalize()?.angle_to(wanted.zx().try_normalize()?);
        // What is left of a turn by rounding must not count as a move in every frame.
        (angle.abs() > 1e-5).then_some(angle)
    }
}

/// It turns nothing until it is told where to.
impl Default for Facing {
    fn default() -> Self {
        Self::along(Vec3::ZERO)
    }
}

impl MapEntities for Heading {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Towards(target) = self {
            target.map_entities(mapper);
        }
    }
}

pub(super) fn turn(characters: Query<(Entity, &Facing)>, span: StepSpan, mut steering: Steering) {
    for (character, facing) in &characters {
        let Some(seconds) = span.seconds(character) else { continue };
        let Some(angle) = facing.angle(character, &mut steering.places()) else { continue };
        let most = facing.speed.map_or(f32::INFINITY, |speed| (speed * seconds).max(0.0));
        steering.steer(character, |own| own.rotate_y(angle.clamp(-most, most)));
    }
}
