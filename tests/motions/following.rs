//! Springs that follow another entity.

use std::f32::consts::PI;

use animbake::motion::*;
use animbake::*;
use animbake_tests::{Game, assert_near, assert_same_turn};
use glam::Quat;

const X: Property<Transform, f32> = TRANSLATION_X;

/// It lags by its damping over its stiffness: 0.2 s.
fn spring() -> Spring {
    Spring::physical(100.0, 20.0)
}

fn camera_and_hero(game: &mut Game) -> [hecs::Entity; 2] {
    [(); 2].map(|()| game.world.spawn((Transform::IDENTITY,)))
}

#[test]
fn a_follower_keeps_the_same_gap_at_any_rate() {
    for (spring, lag) in
        [(spring(), 0.2), (Spring::physical(1e4, 200.0), 0.02), (Spring::physical(16.0, 4.0), 0.25)]
    {
        for rate in [2400, 240, 60, 30, 5] {
            let mut game = Game::default();
            let [camera, hero] = camera_and_hero(&mut game);
            game.play(hero, tween(X).to(40.0, secs(10)));
            game.play(camera, tween(X).follow(hero, 0.0, spring));
            game.run(5.0, rate);
            assert_near([game.place(camera)[0]], [4.0 * (5.0 - lag)], 0.005);
        }
    }
}

#[test]
fn a_follower_sets_out_for_a_still_leader_as_a_spring_does_for_its_target() {
    let mut game = Game::default();
    let [camera, hero] = camera_and_hero(&mut game);
    game.play(camera, tween(X).follow(hero, 1.0, spring()));
    game.run(0.3, 10);
    assert_near([game.place(camera)[0]], [1.0 - 4.0 * (-3f32).exp()], 1e-5);
}

#[test]
fn a_followed_angle_goes_the_short_way_past_half_a_turn() {
    for (angle, turn) in [
        (ROTATION_Y, Quat::from_rotation_y as fn(f32) -> Quat),
        (ROTATION_Z, Quat::from_rotation_z),
    ] {
        let mut game = Game::default();
        let [camera, hero] = camera_and_hero(&mut game);
        game.play(hero, tween(angle).by(-4.0 * PI, per_second(1.0)));
        game.play(camera, tween(angle).follow(hero, 0.0, spring()));
        game.run(2.0, 60);
        for tenths in 21..100 {
            game.run(0.1, 60);
            let rotation = Quat::from_array(game.get::<Transform>(camera).rotation);
            assert!(
                rotation.dot(turn(0.2 - 0.1 * tenths as f32)).abs() > 1.0 - 1e-5,
                "at {tenths}"
            );
        }
    }

    let mut game = Game::default();
    let [camera, hero] = camera_and_hero(&mut game);
    game.get::<Transform>(camera).rotation = Quat::from_rotation_y(3.0).into();
    game.get::<Transform>(hero).rotation = Quat::from_rotation_y(-3.0).into();
    game.play(camera, tween(ROTATION_Y).follow(hero, 0.0, spring()));
    game.run(0.3, 60);
    let expected = 3.0 + (2.0 * PI - 6.0) * (1.0 - 4.0 * (-3f32).exp());
    assert_same_turn(game.get::<Transform>(camera).rotation, Quat::from_rotation_y(expected));
}

#[test]
fn a_follower_waits_while_its_leader_is_not_finite() {
    for wild in [f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
        let mut game = Game::default();
        let [camera, hero] = camera_and_hero(&mut game);
        game.get::<Transform>(camera).translation = [7.0; 3];
        game.play(camera, tween(TRANSLATION).follow(hero, [0.0; 3], spring()));
        for (leader, seconds, follower) in
            [(wild, 0.1, 7.0), (3.0, 9.0, 3.0), (wild, 0.1, 3.0), (5.0, 9.0, 5.0)]
        {
            game.get::<Transform>(hero).translation = [leader; 3];
            game.run(seconds, 60);
            assert_eq!(game.place(camera), [follower; 3]);
        }
    }
}
