//! Punches and flashes that overlap other writers of their value.

use animbake::motion::*;
use animbake::*;

use crate::scene::{Scene, X, assert_near};

#[test]
fn a_punch_shows_in_full_on_a_value_that_follows_or_is_tweened() {
    let punch = tween(TRANSLATION).punch([1.0, 0.0, 0.0], 1, secs(1));
    for form in 0..4 {
        let mut scene = Scene::playing(wait(secs(1)));
        let hero = scene.world.spawn((Transform::IDENTITY,));
        let hold = tween(X).to(0.0, secs(9));
        match form {
            0 => scene.play(tween(X).follow(hero, 0.0, Spring::new(secs(0.3), 0.0))),
            1 => scene.play(&hold),
            2 => scene.play(together![punch.clone(), hold.clone()]),
            _ => scene.play(&punch),
        };
        match form {
            0 | 1 => _ = scene.play(&punch),
            2 => {}
            _ => _ = scene.play(&hold),
        }
        assert_near([scene.xs::<5>(0.1)[4]], [1.0], 1e-6);
        assert_eq!(scene.xs::<5>(0.1)[4], 0.0);
    }
}

#[test]
fn a_punch_that_outlasts_a_tween_ends_on_that_tweens_value() {
    let grow = Motion::from(tween(SCALE).to([1.2; 3], secs(0.2)));
    let punch = Motion::from(tween(SCALE).punch([0.3; 3], 3, secs(0.5)));
    for [first, second] in [[&grow, &punch], [&punch, &grow]] {
        let mut scene = Scene::playing(first);
        scene.step(secs(0.05));
        scene.play(second);
        scene.xs::<60>(0.01);
        assert_eq!(scene.transform().scale, [1.2; 3]);

        let mut cube = Transform::IDENTITY;
        let mut timeline = Timeline::new(together![first.clone(), second.clone()]).unwrap();
        (0..60).for_each(|_| timeline.step(secs(0.01), &mut cube, |_| {}).unwrap());
        assert_eq!(cube.scale, [1.2; 3]);
    }
}

#[test]
fn a_seek_or_a_revert_beneath_a_punch_leaves_the_punch_on_top() {
    let mut scene = Scene::playing(tween(X).to(8.0, secs(4)));
    scene.play(tween(X).punch(1.0, 1, secs(1)));
    assert_eq!(scene.x_after(0.5), 2.0);
    scene.seek(2.0);
    assert_eq!(scene.x(), 5.0);
    scene.animator.motions(scene.handle).revert(&mut scene.world);
    assert_eq!([scene.x(), scene.x_after(0.5)], [1.0, 0.0]);
}

#[test]
fn a_flash_that_is_started_again_ends_where_the_first_began() {
    let out = || tween(X).to(10.0, secs(0.2));
    let flashes = [
        out().yoyo(),
        out().yoyo().delay(secs(0.1)),
        out().repeat_yoyo(4),
        tween(X).by(8.0, secs(0.2)).yoyo(),
        tween(X).from(10.0, secs(0.4)).into(),
        sequence![out(), tween(X).to(9.0, secs(0.1))].yoyo(),
        sequence![out(), wait(secs(0.2)), tween(X).to(-5.0, secs(0.05))].yoyo(),
        sequence![set(X, 10.0), wait(secs(0.2))].yoyo(),
        sequence![tween(X).by(8.0, secs(0.2)), wait(secs(0.1)), tween(X).by(1.0, secs(0.1))].yoyo(),
        sequence![out().yoyo(), wait(secs(0.05)), out().yoyo()],
        tween(X).from(10.0, secs(0.2)).delay(secs(0.3)),
        sequence![wait(secs(0.3)), tween(X).from(10.0, secs(0.2))],
        sequence![together![out(), tween(ALPHA).to(0.0, secs(0.2))].yoyo(), marker("done")],
    ];
    for (form, flash) in flashes.iter().enumerate() {
        for (gap, replaces) in
            [(0, false), (1, false), (5, false), (7, false), (3, true), (7, true)]
        {
            let mut scene = Scene::playing(flash);
            scene.set_x(2.0);
            for _ in 0..3 {
                (0..gap).for_each(|_| _ = scene.step(secs(0.05)));
                let again = scene.play(flash);
                if replaces {
                    scene.animator.motions(again).replace_others(&mut scene.world);
                }
            }
            let xs = scene.xs::<30>(0.05);
            assert!(
                xs.iter().any(|&x| x > 8.0) && (xs[29] - 2.0).abs() < 1e-5,
                "{form}, {gap}: {xs:?}"
            );
        }
    }
}

#[test]
fn a_flash_that_is_completed_at_once_during_another_ends_where_that_began() {
    let flash = sequence![tween(X).to(10.0, secs(0.2)), tween(X).to(5.0, secs(0.2))].yoyo();
    let mut scene = Scene::playing(&flash);
    scene.step(secs(0.3));
    let again = scene.play(&flash);
    scene.animator.motions(again).complete(&mut scene.world);
    assert_eq!(scene.x(), 0.0);
}

#[test]
fn a_flash_that_starts_after_another_has_come_back_ends_where_it_finds_the_value() {
    let flash = tween(X).to(10.0, secs(0.1)).yoyo();
    let mut scene = Scene::playing(sequence![flash.clone(), set(X, 3.0), wait(secs(9))]);
    scene.step(secs(0.5));
    scene.play(&flash);
    assert_eq!(scene.xs::<3>(0.1), [10.0, 3.0, 3.0]);
}

#[test]
fn a_punch_that_was_alone_shows_in_full_over_a_tween_that_joins_it() {
    let mut scene = Scene::playing(tween(X).punch(1.0, 1, secs(1)));
    scene.xs::<2>(0.125);
    scene.play(tween(X).to(8.0, secs(0.5)));
    assert_eq!([scene.x_after(0.25), scene.x_after(0.5)], [5.0, 8.0]);
}

#[test]
fn a_plain_tween_that_starts_during_a_flash_goes_on_from_what_shows() {
    let mut scene = Scene::playing(tween(X).to(8.0, secs(1)).yoyo());
    scene.step(secs(0.5));
    scene.play(tween(X).to(0.0, secs(2)));
    assert_eq!([scene.x_after(0.0), scene.x_after(1.0)], [4.0, 2.0]);
}

#[test]
fn a_punch_that_began_after_a_capture_is_gone_after_the_restore() {
    let mut scene = Scene::playing(wait(secs(9)));
    let mut snapshot = Snapshot::default();
    scene.animator.capture(&mut scene.world, &mut snapshot);
    scene.play(tween(X).punch(1.0, 1, secs(1)));
    scene.play(sequence![wait(secs(0.1)), tween(TRANSLATION).shake([1.0; 3], 9, 1, secs(1))]);
    scene.xs::<5>(0.1);
    scene.animator.restore(&mut scene.world, &snapshot);
    assert_eq!(scene.transform(), Transform::IDENTITY);
}

#[test]
fn a_restore_takes_no_punch_off_a_value_that_the_game_has_rewound() {
    let mut scene = Scene::playing(wait(secs(9)));
    let mut snapshot = Snapshot::default();
    scene.animator.capture(&mut scene.world, &mut snapshot);
    scene.play(tween(X).punch(1.0, 1, secs(1)));
    scene.step(secs(0.5));
    scene.set_x(0.0);
    scene.animator.restore(&mut scene.world, &snapshot);
    assert_eq!(scene.x(), 0.0);
}
