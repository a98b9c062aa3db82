//! Root-motion warping.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near, assert_same_turn};
use glam::Quat;

/// It travels 2 in its window, from 0.5 to 1.5, and stands still outside it.
fn vault(start: Transform, place: [f32; 3], heading: Option<f32>) -> (Game, hecs::Entity) {
    let travel = |time: f32| [0.0, 0.0, 2.0 * (time - 0.5).clamp(0.0, 1.0), 0.0];
    let [idle, vault] = Blob::prop()
        .clip("idle", 1.0)
        .clip("vault", 2.0)
        .travel(travel)
        .window("over", 0.5, 1.5)
        .into_clips();
    let (mut game, mut player, mut warp) =
        (Game::default(), Player::new(idle), RootWarp::default());
    player.fade_to(vault, secs(0.7)).unwrap();
    warp.set("over", place, heading);
    let entity = game.character(player, (RootMotion::applied(), warp, start));
    (game, entity)
}

#[test]
fn a_window_ends_on_its_target_and_at_its_heading_in_steps_of_any_size() {
    let (heading, target) = (30f32.to_radians(), [1.5, 0.4, 3.0 * 0.75f32.sqrt()]);
    let elsewhere = Transform::new([1.0, 0.0, -1.0], Quat::from_rotation_y(-0.4), [2.0; 3]);
    for start in [Transform::IDENTITY, elsewhere] {
        for step in [1.0 / 60.0, 0.37, 5.0] {
            let (mut game, entity) = vault(start, target, Some(heading));
            (0..(2.0f64 / step).ceil() as usize).for_each(|_| _ = game.step(step));
            assert_near(game.place(entity), target, 1e-4);
            assert_same_turn(
                game.get::<Transform>(entity).rotation,
                Quat::from_rotation_y(heading),
            );
        }
    }
}

#[test]
fn the_way_is_stretched_evenly_and_only_inside_the_window() {
    let (mut game, entity) = vault(Transform::IDENTITY, [0.0, 0.0, 3.0], None);
    game.step(0.5);
    assert_eq!(game.place(entity), [0.0; 3]);
    game.step(0.5);
    assert_near(game.place(entity), [0.0, 0.0, 1.5], 0.05);
}

#[test]
fn a_target_may_move_and_one_that_is_nan_does_nothing() {
    let (mut game, entity) = vault(Transform::IDENTITY, [0.0; 3], None);
    for frame in 1..=90 {
        game.get::<RootWarp>(entity).set("over", [frame as f32 / 90.0, 0.0, 3.0], None);
        game.animator.step(&mut game.world, Time::hz(60));
    }
    assert_near(game.place(entity), [1.0, 0.0, 3.0], 1e-4);

    let (mut game, entity) = vault(Transform::IDENTITY, [f32::NAN; 3], Some(1.0));
    game.step(10.0);
    // The fade takes a little from the first fifth of a second of travel.
    assert_near(game.place(entity), [0.0, 0.0, 2.0 - 0.2 * 0.2 / 0.7], 1e-4);
}

#[test]
fn a_target_serves_one_window_whether_that_ends_or_is_interrupted() {
    for played in [0.3, 1.0, 2.0] {
        let (mut game, entity) = vault(Transform::IDENTITY, [0.0, 0.0, 3.0], None);
        game.step(played);
        let player = game.get::<Player>(entity);
        let vault = player.playing().pop().unwrap().clip;
        player.stop_layer(0, Time::ZERO).unwrap();
        game.step(0.1);
        let start = game.place(entity)[2];
        game.get::<Player>(entity).play(vault).unwrap();
        game.run(2.0, 60);
        assert_near([game.place(entity)[2] - start], [2.0], 1e-4);
        assert_eq!(
            serde_json::to_string(game.get::<RootWarp>(entity)).unwrap(),
            r#"{"targets":[]}"#
        );
    }
}
