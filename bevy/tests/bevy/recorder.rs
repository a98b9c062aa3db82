//! The recorder, from before a character has loaded.

use animbake::replay::Recording;
use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::modifiers::left_arm;
use crate::support::*;

#[test]
fn a_recording_ends_on_the_pose_that_was_drawn() {
    let mut game = Game::new();
    let animated = game.animated("hero.animblob").playing("walk").with_modifier("arm", left_arm);
    let targets = IkTargets::new().with("arm", vec3(0.35, 1.25, 0.35));
    let hero = game.spawn((animated, targets, RootMotion::applied()));
    game.world_mut().resource_mut::<Animator>().record(hero, "hero", secs(0.25));
    game.until(|game| game.world().get::<Pose>(hero).is_some());
    (0..10).for_each(|_| game.advance(0.05));
    game.world().resource::<Animator>().save_recording(game.path("hero.animrec")).unwrap();

    let recording =
        Recording::from_bytes(&std::fs::read(game.path("hero.animrec")).unwrap()).unwrap();
    let mut steps = Vec::new();
    let replayed = recording.characters[0].replay(|step| {
        steps.push((step.place.translation, step.pose.matrices().to_vec(), step.targets.len()));
        true
    });
    assert_eq!((replayed, steps.len()), (Ok(()), 5));
    let place = game.get::<Transform>(hero).translation.to_array();
    assert_eq!(steps[4], (place, game.get::<Pose>(hero).matrices().to_vec(), 1));
}

#[test]
fn a_character_on_real_time_is_recorded_by_that_clock_while_the_game_is_paused() {
    let mut game = Game::new();
    let hero = game.spawn((game.animated("hero.animblob").playing("walk"), RealTime));
    game.world_mut().resource_mut::<Animator>().record(hero, "hero", secs(0.25));
    game.until(|game| game.world().get::<Pose>(hero).is_some());
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    (0..10).for_each(|_| game.advance(0.05));

    let recording =
        Recording::from_bytes(&game.world().resource::<Animator>().recording()).unwrap();
    let mut steps = Vec::new();
    let replayed = recording.characters[0].replay(|step| {
        steps.push((step.time, step.time_scale));
        true
    });
    assert_eq!((replayed, steps.len(), recording.characters.len()), (Ok(()), 5, 1));
    assert_eq!((steps[4].0 - steps[0].0, steps[4].1), (secs(0.2), 1.0));
}
