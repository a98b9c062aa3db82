//! The ending: the camera swings round, the hero waves, and the gate sinks.

use bevy::prelude::*;
use bevy_animbake::{prelude::*, tweening::*};

use crate::guards::Guard;
use crate::hero::Hero;
use crate::level::{self, Gate};

/// It is there once the ending has begun.
#[derive(Resource)]
pub struct Ending;

pub fn plugin(app: &mut App) {
    let is_due = not(any_with_component::<Guard>).and_then(not(resource_exists::<Ending>));
    app.add_systems(Update, begin.run_if(is_due));
}

fn begin(
    mut commands: Commands,
    hero: Single<(&mut Animated, &mut Facing, &Transform), With<Hero>>,
    camera: Single<Entity, With<Camera3d>>,
    gate: Single<Entity, With<Gate>>,
) {
    let (mut animated, mut facing, place) = hero.into_inner();
    if place.translation.y < level::TOP {
        return;
    }
    commands.insert_resource(Ending);
    let (camera, gate) = (*camera, *gate);
    let close_up = Transform::from_xyz(-1.5, 1.4, 2.6).looking_at(Vec3::Y * 1.1, Vec3::Y);
    facing.turn_along(close_up.translation);
    animated.ease_number("speed", 0.0, secs(0.3)).then(move |hero, clips| {
        let swing = together![
            tween(TRANSLATION).to(close_up.translation, secs(1.5)).ease(EaseFunction::SineInOut),
            tween(ROTATION).to(close_up.rotation, secs(1.5)).ease(EaseFunction::SineInOut),
        ];
        let wave = clip(&clips.get("wave")?).fade_in(secs(0.3)).fade_out(secs(0.3));
        let sink = tween(TRANSLATION_Y).by(-2.4, per_second(1.2));
        hero.play_motion(sequence![swing.on(camera), together![wave, sink.on(gate)]]);
        Ok(())
    });
}
