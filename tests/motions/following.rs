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

#[test]
fn a_local_offset_turns_with_its_leader() {
    for rate in [240, 60, 10] {
        let mut game = Game::default();
        let [camera, hero] = camera_and_hero(&mut game);
        game.get::<Transform>(hero).translation = [1.0, 0.0, 0.0];
        game.play(hero, tween(ROTATION_Y).by(10.0, per_second(0.5)));
        game.play(camera, tween(TRANSLATION).follow_local(hero, [0.0, 2.0, -5.0], spring()));
        game.run(4.0, rate);
        // A spring's steady answer to a circle: 100 / (10 + 0.5i)².
        let yaw = 2.0 - 2.0 * 0.05f32.atan();
        let radius = 5.0 * 100.0 / 100.25;
        assert_near(
            game.place(camera),
            [1.0 - radius * yaw.sin(), 2.0, -radius * yaw.cos()],
            0.002,
        );
    }
}

#[test]
fn a_follower_does_not_follow_its_leaders_punch() {
    let mut game = Game::default();
    let [camera, hero] = camera_and_hero(&mut game);
    game.play(hero, tween(X).punch(1.0, 1, secs(1)));
    game.play(camera, tween(X).follow(hero, 0.0, spring()));
    game.run(0.5, 60);
    assert_eq!([game.place(hero)[0], game.place(camera)[0]], [1.0, 0.0]);
}

struct Heading(f32);

const HEADING: Property<Heading, f32> = field!(Heading, 0);

/// How far a critical spring of 10 radians a second has come from rest.
fn arrived(seconds: f32) -> f32 {
    1.0 - (1.0 + 10.0 * seconds) * (-10.0 * seconds).exp()
}

#[test]
fn a_spring_to_an_angle_goes_the_short_way_alone_or_in_a_sequence() {
    let turn = || tween(ROTATION_Y).spring_to_angle(-3.0, spring());
    for is_alone in [true, false] {
        let mut game = Game::default();
        let [needle, _] = camera_and_hero(&mut game);
        game.get::<Transform>(needle).rotation = Quat::from_rotation_y(3.0).into();
        match is_alone {
            true => game.play(needle, turn()),
            false => game.play(needle, sequence![turn()]),
        };
        for tenths in 1..20 {
            game.run(0.1, 60);
            let yaw = 3.0 + (2.0 * PI - 6.0) * arrived(0.1 * tenths as f32);
            assert_same_turn(game.get::<Transform>(needle).rotation, Quat::from_rotation_y(yaw));
        }
    }
}

#[test]
fn a_spring_on_an_angle_of_the_games_own_takes_each_new_target_the_short_way_and_keeps_its_speed() {
    let mut game = Game::default();
    let dial = game.world.spawn((Heading(0.0),));
    let handle = game.play(dial, tween(HEADING).spring_to_angle(2.0, spring()));
    game.run(0.2, 60);
    game.animator.motions(handle).set_target(4.0 - 2.0 * PI).unwrap();
    game.run(0.1, 60);
    // A spring is linear, so the answers to the two changes of target add up.
    let expected = 2.0 * arrived(0.3) + 2.0 * arrived(0.1) - 2.0 * PI;
    assert_near([game.get::<Heading>(dial).0], [expected], 1e-4);
    assert!(game.animator.motions(handle).set_target(f32::INFINITY).is_err());
    game.run(3.0, 60);
    assert_eq!(game.get::<Heading>(dial).0, 4.0 - 2.0 * PI);
}

#[test]
fn an_angle_of_the_games_own_is_followed_the_short_way() {
    let mut game = Game::default();
    let turret = game.world.spawn((Heading(3.0),));
    let tank = game.world.spawn((Heading(-3.0),));
    game.play(turret, tween(HEADING).follow_angle(tank, 0.0, spring()));
    game.run(0.3, 60);
    assert_near([game.get::<Heading>(turret).0], [3.0 + (2.0 * PI - 6.0) * arrived(0.3)], 1e-4);
}

#[test]
fn a_follower_that_is_sought_back_goes_on_from_where_it_is() {
    let mut game = Game::default();
    let [camera, hero] = camera_and_hero(&mut game);
    let handle = game.play(camera, tween(X).follow(hero, 1.0, spring()));
    game.run(0.2, 10);
    game.animator.motions(handle).seek(&mut game.world, secs(0.05));
    game.run(0.1, 10);
    assert_near([game.place(camera)[0]], [arrived(0.3)], 1e-5);
}
