//! New targets, replacing, taking back, offsets over clips, and tweens from a value.

use animbake::motion::*;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near, assert_same_turn};

const X: Property<Transform, f32> = TRANSLATION_X;

fn cube(x: f32) -> (Game, hecs::Entity) {
    let mut game = Game::default();
    let entity = game.world.spawn((Transform::at([x, 0.0, 0.0]),));
    (game, entity)
}

fn cancellations(events: &[Event]) -> Vec<(MotionHandle, Cancellation)> {
    let cancellation = |event: &Event| match event {
        Event::Motion(MotionEvent { handle, kind: MotionEventKind::Cancelled(cause), .. }) => {
            Some((*handle, *cause))
        }
        _ => None,
    };
    events.iter().filter_map(cancellation).collect()
}

#[test]
fn a_tween_goes_from_where_it_is_to_a_new_target() {
    let slide = || tween(X).to(10.0, secs(1));
    for form in 0..3 {
        let (mut game, entity) = cube(0.0);
        let handle = match form {
            0 => game.play(entity, slide()),
            1 => game.play(entity, slide().ease(Ease::Custom(|progress| progress))),
            _ => game.play(entity, slide().delay(Time::ZERO)),
        };
        game.run(0.5, 10);
        for _ in 0..5 {
            game.animator.motions(handle).set_target(-5.0f32).unwrap();
            game.step(0.1);
        }
        assert_near([game.place(entity)[0]], [0.0], 1e-6);
        assert!(
            game.animator
                .motions(handle)
                .set_target(1.0f64)
                .unwrap_err()
                .to_string()
                .contains("f64")
        );
        assert_eq!((game.run(0.5, 10).len(), game.place(entity)[0]), (1, -5.0));
    }
}

#[test]
fn a_motion_replaces_only_those_that_drive_its_property() {
    let (mut game, entity) = cube(0.0);
    let first = game.play(entity, tween(X).to(10.0, secs(1)));
    let whole =
        game.play(entity, sequence![wait(secs(0.8)), tween(TRANSLATION).to([7.0; 3], secs(1))]);
    game.play(entity, tween(TRANSLATION_Y).to(2.0, secs(1)));
    game.play(entity, tween(SCALE_X).to(2.0, secs(1)));
    game.step(0.5);
    let second = game.play(entity, tween(X).to(0.0, secs(0.2)));
    game.animator.motions(second).replace_others(&mut game.world);
    assert_eq!(
        cancellations(&game.run(0.2, 10)),
        [first, whole].map(|handle| (handle, Cancellation::Replaced))
    );
    assert_eq!(game.place(entity)[0], 0.0);
    assert_eq!(cancellations(&game.run(2.0, 10)), []);
    assert_eq!(
        (game.place(entity), game.get::<Transform>(entity).scale[0]),
        ([0.0, 2.0, 0.0], 2.0)
    );
}

#[test]
fn a_punch_that_is_reverted_or_replaced_takes_its_offset_back() {
    let punch = tween(SCALE).punch([0.3; 3], 3, secs(0.5));
    let (mut game, entity) = cube(0.0);
    let handle = game.play(entity, &punch);
    game.step(0.1);
    assert!(game.get::<Transform>(entity).scale[0] > 1.2);
    game.animator.motions(handle).revert(&mut game.world);
    assert_eq!(game.get::<Transform>(entity).scale, [1.0; 3]);
    assert_eq!(cancellations(&game.step(0.1)), [(handle, Cancellation::Requested)]);

    for _ in 0..4 {
        let handle = game.play(entity, &punch);
        game.animator.motions(handle).replace_others(&mut game.world);
        game.step(0.1);
    }
    game.step(1.0);
    assert_eq!(game.get::<Transform>(entity).scale, [1.0; 3]);
}

#[test]
fn punches_about_two_axes_end_unturned() {
    let about = |axis: [f32; 3]| {
        Motion::from(tween(ROTATION).punch(Rotation::about(axis, 15f32.to_radians()), 4, secs(0.6)))
    };
    let angle = |property| Motion::from(tween(property).punch(15f32.to_radians(), 4, secs(0.6)));
    for punches in
        [[about([1.0, 0.0, 0.0]), about([0.0, 1.0, 0.0])], [angle(ROTATION_X), angle(ROTATION_Y)]]
    {
        let (mut game, entity) = cube(0.0);
        for punch in punches {
            game.play(entity, punch);
            game.run(0.05, 60);
        }
        game.run(1.0, 60);
        assert_same_turn(game.get::<Transform>(entity).rotation, glam::Quat::IDENTITY);
    }
}

#[test]
fn a_shake_as_an_offset_sits_on_top_of_a_clip() {
    let [slide] = Blob::prop().clip("slide", 2.0).x(|time| 3.0 * time).into_clips();
    let (mut game, alone) = cube(0.0);
    let prop = game.world.spawn((Player::new(&slide), Transform::IDENTITY, Modifiers::new()));
    let character = game.character(Player::new(&slide), (Modifiers::new(),));
    game.play(alone, tween(TRANSLATION).shake([0.5; 3], 9, 1, secs(1)));
    let shake = tween(translation_offset(0)).shake([0.5; 3], 9, 1, secs(1));
    [prop, character].into_iter().for_each(|entity| _ = game.play(entity, &shake));
    for frame in 1..=30 {
        game.step(1.0 / 30.0);
        let [x, y, z] = game.place(alone);
        assert!(frame == 30 || y != 0.0);
        assert_near(game.place(prop), [0.1 * frame as f32 + x, y, z], 1e-5);
        assert_eq!(game.at(character, "node"), game.place(prop));
    }
    assert_eq!(game.place(prop), [3.0, 0.0, 0.0]);
}

#[test]
fn a_tween_from_a_value_shows_its_start_during_its_delay() {
    let enter = || tween(X).from(0.0, secs(1));
    for motion in [
        enter().delay(secs(1)),
        sequence![wait(secs(1)), enter()],
        stagger(secs(1), [marker("go"), enter().into()]),
    ] {
        let (mut game, entity) = cube(5.0);
        game.play(entity, motion);
        let places = [0.0, 0.9, 0.6, 0.5].map(|seconds| {
            game.step(seconds);
            game.place(entity)[0]
        });
        assert_eq!(places, [0.0, 0.0, 2.5, 5.0]);
    }
    let (mut game, entity) = cube(5.0);
    game.play(entity, enter());
    game.step(0.2);
    assert_near([game.place(entity)[0]], [1.0], 1e-6);
}

#[test]
fn a_clone_of_a_timeline_goes_on_from_the_same_place() {
    let mut timeline = Timeline::new(tween(X).to(10.0, secs(1))).unwrap();
    let mut cube = Transform::at([2.0, 0.0, 0.0]);
    timeline.step(secs(0.25), &mut cube, |_| {}).unwrap();
    timeline.clone().step(secs(0.25), &mut cube, |_| {}).unwrap();
    assert_eq!((cube.translation[0], timeline.position()), (6.0, secs(0.25)));
}

#[test]
fn an_unbound_value_is_current_whenever_it_is_read() {
    let mut game = Game::default();
    let handle = game.play(None, tween_value(0.0f32).to(10.0, secs(1)));
    game.animator.motions(handle).seek(&mut game.world, secs(0.1));
    game.run(0.4, 10);
    assert_eq!(game.animator.value(handle), Some(5.0f32));
    game.animator.motions(handle).set_target(0.0f32).unwrap();
    game.run(0.5, 10);
    assert_eq!(game.animator.value(handle), Some(2.5f32));
}

#[test]
fn a_tween_that_got_new_targets_is_reverted_to_where_it_first_started() {
    let slide = || tween(X).to(10.0, secs(1));
    for form in 0..5 {
        let (mut game, entity) = cube(2.0);
        let handle = match form {
            0 => game.play(entity, slide()),
            1 => game.play(entity, slide().ease(Ease::Custom(|progress| progress))),
            2 => game.play(entity, slide().delay(secs(0.1))),
            3 => game.play(entity, tween(X).to(10.0, per_second(3.0))),
            _ => game.play(entity, tween(X).spring_to(10.0, Spring::new(secs(1), 0.3))),
        };
        for target in [20.0f32, 7.0] {
            game.run(0.3, 10);
            game.animator.motions(handle).set_target(target).unwrap();
        }
        game.run(0.2, 10);
        game.animator.motions(handle).revert(&mut game.world);
        assert_eq!(game.place(entity)[0], 2.0, "{form}");
    }
}

#[test]
fn a_tween_at_a_speed_keeps_it_for_a_new_target() {
    let pace = per_second(2.0);
    for (tween, reached) in [
        (tween(X).to(4.0, pace), 2.0),
        (tween(X).from_to(0.0, 4.0, pace), 2.0),
        (tween(X).to(0.0, pace), 0.0),
    ] {
        for seconds in [None, Some(1.0)] {
            let (mut game, entity) = cube(0.0);
            let handle = game.play(entity, &tween);
            game.animator.motions(handle).keep();
            seconds.into_iter().for_each(|seconds| _ = game.run(seconds, 10));
            game.animator.motions(handle).set_target(-20.0f32).unwrap();
            game.run(3.0, 10);
            assert_near([game.place(entity)[0]], [seconds.map_or(0.0, |_| reached) - 6.0], 1e-5);
        }
    }
}

#[test]
fn a_time_scale_slows_a_motion_that_names_its_entity() {
    let (mut game, other) = cube(0.0);
    let slowed = [(); 3].map(|()| game.world.spawn((Transform::IDENTITY, TimeScale::new(0.25))));
    let slide = |entity| tween(X).to(8.0, secs(2)).on(entity);
    game.play(None, slide(slowed[0]));
    game.play(other, slide(slowed[1]));
    game.play(None, together![slide(slowed[2]), slide(other)]);
    game.run(1.0, 10);
    assert_eq!(slowed.map(|entity| game.place(entity)[0]), [1.0; 3]);
    assert_eq!(game.place(other)[0], 1.0, "the parts of one motion keep pace");
}
