//! Springs on values.

use animbake::motion::*;
use animbake::*;
use animbake_tests::{Game, assert_near, assert_same_turn};
use glam::Quat;

const X: Property<Transform, f32> = TRANSLATION_X;

fn playing(motion: impl Playable) -> (Game, hecs::Entity, MotionHandle) {
    let mut game = Game::default();
    let entity = game.world.spawn((Transform::IDENTITY, Color::WHITE));
    let handle = game.play(entity, motion);
    (game, entity, handle)
}

/// Integrates the equation of motion in small steps, from a place and a speed.
fn integrated(
    [mut x, mut speed]: [f64; 2],
    target: f64,
    [stiffness, damping]: [f32; 2],
    seconds: f64,
) -> [f64; 2] {
    for _ in 0..(seconds * 1e6).round() as u32 {
        speed += (f64::from(stiffness) * (target - x) - f64::from(damping) * speed) * 1e-6;
        x += speed * 1e-6;
    }
    [x, speed]
}

#[test]
fn a_critically_damped_spring_follows_its_closed_form_in_steps_of_any_size() {
    for spring in
        [Spring::physical(100.0, 20.0), Spring::new(secs(std::f64::consts::TAU / 10.0), 0.0)]
    {
        let tween = tween(X).spring_to(1.0, spring);
        let [one, many] = [1, 18].map(|steps| {
            let (mut game, entity, _) = playing(&tween);
            (0..steps).for_each(|_| _ = game.step(0.3 / f64::from(steps)));
            game.place(entity)[0]
        });
        assert_eq!(one, many);
        assert_near([one], [1.0 - 4.0 * (-3f32).exp()], 1e-6);
        let (mut game, entity, _) = playing(sequence![wait(secs(1)), tween]);
        game.step(1.3);
        assert_near([game.place(entity)[0]], [one], 1e-6);
    }
}

#[test]
fn a_spring_that_gets_new_targets_keeps_its_value_and_its_speed() {
    for constants @ [stiffness, damping] in
        [[100.0, 20.0], [100.0, 4.0], [100.0, 50.0], [100.0, 20.01]]
    {
        let (mut game, entity, handle) =
            playing(tween(X).spring_to(1.0, Spring::physical(stiffness, damping)));
        let mut expected = [0.0; 2];
        for target in [1.0, -2.0, -2.0, 0.5] {
            game.animator.motions(handle).set_target(target as f32).unwrap();
            game.run(0.1, 60);
            expected = integrated(expected, target, constants, 0.1);
            assert_near([game.place(entity)[0]], [expected[0] as f32], 1e-4);
        }
    }
}

#[test]
fn a_spring_finishes_on_its_target_once_it_has_settled() {
    for bounce in [-0.8, 0.0, 0.3, 0.9] {
        let (mut game, entity, handle) =
            playing(tween(X).spring_to(100.0, Spring::new(secs(0.5), bounce)));
        let settles = game.animator.status(handle).unwrap().duration.unwrap().as_secs();
        game.step(0.5 * settles);
        assert!(game.run(0.05 * settles, 600).is_empty());
        game.animator.motions(handle).keep().seek(&mut game.world, secs(settles - 0.001));
        assert_near([game.place(entity)[0]], [100.0], 0.0105);
        assert_eq!((game.step(0.002).len(), game.place(entity)[0]), (1, 100.0));

        game.animator.motions(handle).set_target(0.0f32).unwrap();
        assert_eq!((game.step(settles + 0.01).len(), game.place(entity)[0]), (1, 0.0));
    }
}

#[test]
fn vectors_colours_and_rotations_spring_as_numbers_do() {
    let (spring, share) = (Spring::physical(100.0, 20.0), 1.0 - 4.0 * (-3f32).exp());
    let (mut game, entity, turn) =
        playing(tween(ROTATION).spring_to(Rotation::about([0.0, 1.0, 0.0], 3.0), spring));
    game.play(entity, tween(TRANSLATION).spring_to([1.0, 2.0, 3.0], spring));
    game.play(entity, tween(COLOR).spring_to(Color::rgb(0.0, 0.0, 1.0), spring));
    game.run(0.3, 60);
    assert_near(game.place(entity), [share, 2.0 * share, 3.0 * share], 1e-5);
    assert_near(game.get::<Color>(entity).0, [1.0 - share, 1.0 - share, 1.0, 1.0], 1e-5);
    assert_same_turn(game.get::<Transform>(entity).rotation, Quat::from_rotation_y(3.0 * share));

    game.animator.motions(turn).set_target(Rotation::about([0.0, 1.0, 0.0], 1.0)).unwrap();
    game.run(0.1, 60);
    let [angle, _] =
        integrated(integrated([0.0; 2], 3.0, [100.0, 20.0], 0.3), 1.0, [100.0, 20.0], 0.1);
    assert_same_turn(game.get::<Transform>(entity).rotation, Quat::from_rotation_y(angle as f32));
}

#[test]
fn a_spring_follows_another_entity_until_that_is_despawned() {
    let mut game = Game::default();
    let [camera, hero] = [(); 2].map(|()| game.world.spawn((Transform::IDENTITY,)));
    let handle = game.play(camera, tween(X).follow(hero, -5.0, Spring::physical(100.0, 20.0)));
    game.play(hero, tween(X).to(6.0, secs(3)));
    game.run(3.0, 60);
    // It lags by damping over stiffness.
    assert_near([game.place(camera)[0]], [6.0 - 5.0 - 2.0 * 0.2], 1e-3);
    game.animator.motions(hero).cancel();
    game.run(9.0, 60);
    assert_eq!(game.place(camera)[0], 1.0);

    game.world.despawn(hero).unwrap();
    let events = game.step(0.1);
    assert!(
        matches!(&events[..], [Event::Motion(event)] if (event.handle, &event.kind) == (handle, &MotionEventKind::Cancelled(Cancellation::Despawned)))
    );
}

#[test]
fn a_spring_that_would_never_rest_is_refused() {
    for spring in [
        Spring::physical(100.0, 0.0),
        Spring::physical(-1.0, 1.0),
        Spring::new(Time::ZERO, 0.0),
        Spring::new(secs(1), 1.0),
        Spring::new(secs(1), -1.0),
        Spring::new(secs(1), f32::NAN),
    ] {
        assert!(
            Motion::from(tween(X).spring_to(1.0, spring))
                .duration()
                .unwrap_err()
                .to_string()
                .contains("must come to rest"),
            "{spring:?}"
        );
    }
}
