//! Carries characters on moving platforms.

use bevy::prelude::*;

use crate::control::steering::{Steering, StepSpan};
use crate::convert::runtime_transform;

/// Carries a character with a platform, which may be anywhere in the hierarchy. The character turns with it
/// and stays upright. Its locked feet stay on it, and its spring bones rest as they do on the ground.
///
/// Remove it as the character steps off. It remembers where the platform was, so a rollback must rewind it
/// as it does your own components.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bevy_animbake"]
#[require(Transform)]
pub struct Riding {
    #[entities]
    platform: Entity,
    moves_character: bool,
    #[reflect(ignore)]
    last: Option<Sighting>,
}

/// Where a platform was, in the space of the character's parent.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sighting {
    platform: Entity,
    parent: Option<Entity>,
    translation: Vec3,
    rotation: Quat,
}

impl Riding {
    /// Rides `platform` from the next step on.
    pub fn on(platform: Entity) -> Self {
        Self { platform, moves_character: true, last: None }
    }

    /// Leaves the character's `Transform` alone, for one that physics or a controller carries.
    #[must_use]
    pub fn carried_by_game(self) -> Self {
        Self { moves_character: false, ..self }
    }

    /// What it rides.
    pub fn platform(&self) -> Entity {
        self.platform
    }
}

pub(super) fn ride(
    mut riders: Query<(Entity, &mut Riding)>,
    span: StepSpan,
    mut steering: Steering,
) {
    for (character, mut riding) in riders.iter_mut().filter(|own| span.seconds(own.0).is_some()) {
        let Riding { platform, moves_character, last } = riding.bypass_change_detection();
        let mut places = steering.places();
        let now = places.of(*platform).map(|place| {
            let place = places.space_of(character).inverse() * place;
            let (_, rotation, translation) = place.to_scale_rotation_translation();
            let parent = places.parent(character);
            Sighting { platform: *platform, parent, translation, rotation: rotation.normalize() }
        });
        let now = now.filter(|own| own.translation.is_finite() && own.rotation.is_finite());
        let (Some(last), Some(now)) = (std::mem::replace(last, now), now) else { continue };
        if last == now || (last.platform, last.parent) != (now.platform, now.parent) {
            continue;
        }

        let turn = now.rotation * last.rotation.inverse();
        let about_vertical = vec4(0.0, turn.y, 0.0, turn.w).normalize_or(Vec4::W);
        let about_vertical = Quat::from_vec4(about_vertical);
        let here = places.model(character).translation;
        let [from, to] = match moves_character {
            true => [here, now.translation + turn * (here - last.translation)],
            false => [last.translation + turn.inverse() * (here - now.translation), here],
        };
        if let Ok(mut modifiers) = places.modifiers.get_mut(character) {
            let before = Transform::from_translation(from);
            let after = Transform::from_translation(to).with_rotation(about_vertical);
            modifiers.ride(&runtime_transform(&before), &runtime_transform(&after));
        }
        if *moves_character {
            steering.steer(character, |own| {
                own.translation += to - from;
                own.rotation = (about_vertical * own.rotation).normalize();
            });
            // On fixed time, this has the two drawn between the same steps.
            steering.steer(*platform, |_| {});
        }
    }
}
