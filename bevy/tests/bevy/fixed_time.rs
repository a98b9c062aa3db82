//! Fixed steps, what is drawn between them, and snapshots.

use bevy::prelude::*;
use bevy_animbake::motion::{TRANSLATION_Z, tween};
use bevy_animbake::prelude::*;

use crate::support::*;

/// It steps ten times a second.
fn game() -> Game {
    let mut game = Game::with(Options { plugin: AnimbakePlugin::fixed(), ..default() });
    game.insert_resource(Time::<Fixed>::from_hz(10.0));
    game
}

#[test]
fn what_is_drawn_lies_between_the_last_two_steps_and_the_game_sees_the_last() {
    let mut game = game();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    let held = game.spawn((ChildOf(arm), Attachment::to("tip")));
    game.world_mut().entity_mut(arm).play_motion(tween(TRANSLATION_Z).to(3.0, secs(0.3)));
    let sword = game.named(arm, "sword").unwrap();

    game.advance(0.225);
    assert_near(game.place(sword), [1.25, 2.0, 1.25]);
    game.advance(0.05);
    assert_near(game.place(sword), [1.75, 2.0, 1.75]);
    assert_near(game.place(held), [1.75, 3.0, 1.75]);
    assert!((game.get::<MorphWeights>(sword).weights()[0] - 0.175).abs() < 1e-3);
    assert_near(game.get::<Transform>(arm).translation, [0.0, 0.0, 2.0]);
    assert_near(game.get::<Transform>(held).translation, [2.0, 3.0, 0.0]);

    // The tween ends, and is drawn at its end.
    game.advance(0.05);
    game.advance(0.1);
    assert_near(game.place(arm), [0.0, 0.0, 3.0]);
}

#[test]
fn a_teleport_between_steps_is_drawn_at_once() {
    let mut game = game();
    let walker =
        game.ready((game.animated("humanoid.animblob").playing("walk"), RootMotion::applied()));
    game.advance(0.225);
    game.edit::<Transform>(walker).translation = vec3(50.0, 0.0, 0.0);
    game.advance(0.025);
    assert_eq!(game.place(walker), vec3(50.0, 0.0, 0.0));
}

#[test]
fn a_restored_snapshot_plays_the_same_bits_again() {
    let mut game = game();
    let walker =
        game.ready((game.animated("humanoid.animblob").playing("walk"), RootMotion::applied()));
    let cube = game.spawn(Transform::IDENTITY);
    game.world_mut().entity_mut(cube).play_motion(tween(TRANSLATION_Z).to(3.0, secs(2)));
    game.advance(0.3);
    let state = |game: &Game| {
        let places = [walker, cube].map(|entity| *game.get::<Transform>(entity));
        (game.get::<Pose>(walker).matrices().to_vec(), places)
    };
    let mut snapshot = animbake::Snapshot::default();
    let captured = state(&game);
    Animator::capture(game.world_mut(), &mut snapshot);
    game.edit::<Animated>(walker).play(Play::new("run").fade(secs(1)));
    game.advance(0.5);
    let first_time = state(&game);
    assert_ne!(first_time, captured);

    Animator::restore(game.world_mut(), &snapshot);
    assert_eq!(state(&game), captured);
    game.edit::<Animated>(walker).play(Play::new("run").fade(secs(1)));
    (0..5).for_each(|_| game.world_mut().run_schedule(FixedPostUpdate));
    assert_eq!(state(&game), first_time);
}
