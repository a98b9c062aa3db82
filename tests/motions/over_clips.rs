//! Motions are stepped before clips, and still win over them.

use animbake::motion::*;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};

const X: Property<Transform, f32> = TRANSLATION_X;
const Y: Property<Transform, f32> = TRANSLATION_Y;

/// A clip that goes along x at 4 m/s.
fn slide() -> Clip {
    let [slide] = Blob::prop().clip("slide", 8.0).x(|time| 4.0 * time).into_clips();
    slide
}

fn sliding_prop(game: &mut Game) -> hecs::Entity {
    game.world.spawn((Player::new(slide()), Transform::IDENTITY, TimeScale::default()))
}

#[test]
fn a_frozen_prop_keeps_its_tweens_value() {
    let rise = || tween(Y).to(4.0, secs(2));
    for form in 0..4 {
        let mut game = Game::default();
        let prop = sliding_prop(&mut game);
        match form {
            0 => game.play(prop, rise()),
            1 => game.play(prop, rise().yoyo()),
            2 => game.play(prop, sequence![rise(), wait(secs(1))]),
            _ => game.play(prop, tween(Y).by(4.0, secs(2))),
        };
        game.run(1.0, 10);
        game.get::<TimeScale>(prop).set(0.0);
        game.run(0.5, 10);
        assert_near(game.place(prop), [4.0, 2.0, 0.0], 1e-3);
    }
}

#[test]
fn a_relative_tween_or_a_punch_shows_its_whole_change_on_top_of_a_clip() {
    let motions = [
        (tween(X).by(2.0, secs(3)).into(), 1.0),
        (tween(X).by(1.0, secs(0.2)).repeat_incremental(20), 7.5),
        (tween(X).by(1.0, secs(1)).repeat(3), 0.5),
        (sequence![tween(X).by(1.0, secs(1)), tween(X).by(4.0, secs(1))], 3.0),
        (tween(X).by(2.0, secs(3)).reverse(), -1.0),
        (tween(X).punch(1.0, 1, secs(3)).into(), 1.0),
    ];
    for (motion, change) in motions {
        let mut game = Game::default();
        let prop = sliding_prop(&mut game);
        game.play(prop, motion);
        game.run(1.5, 10);
        assert_near(game.place(prop), [6.0 + change, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn a_part_of_a_sequence_wins_over_a_clip_until_the_step_in_which_it_ends() {
    let mut game = Game::default();
    let prop = sliding_prop(&mut game);
    game.play(prop, sequence![tween(Y).to(3.0, secs(0.6)), wait(secs(5))]);
    let heights = [(); 3].map(|()| {
        game.step(0.4);
        game.place(prop)[1]
    });
    assert_near(heights, [2.0, 3.0, 0.0], 1e-5);
}

#[test]
fn a_follower_of_a_clip_keeps_the_same_gap_at_any_rate() {
    for rate in [240, 60, 30] {
        let mut game = Game::default();
        let prop = sliding_prop(&mut game);
        let camera = game.world.spawn((Transform::IDENTITY,));
        game.play(camera, tween(X).follow(prop, 0.0, Spring::physical(100.0, 20.0)));
        game.run(3.0, rate);
        // It lags by its damping over its stiffness.
        assert_near([game.place(camera)[0]], [4.0 * (3.0 - 0.2)], 0.005);
    }
}

#[test]
fn a_cued_clip_starts_at_its_very_moment_at_any_rate_and_time_scale() {
    for (rate, scale) in [(1, 1.0), (7, 1.0), (60, 1.0), (7, 0.5)] {
        let mut game = Game::default();
        let prop = sliding_prop(&mut game);
        game.get::<TimeScale>(prop).set(scale);
        let clip = game.get::<Player>(prop).playing()[0].clip.clone();
        game.play(prop, play_clip(clip, Time::ZERO).delay(secs(0.31)));
        game.run(1.0, rate);
        assert_eq!(game.get::<Player>(prop).time(), secs(scale) - secs(0.31));
    }
}
