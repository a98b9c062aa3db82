//! Transitions that look right with no tuning: no swing, no slide back, no snap and no stumble.

use animbake::*;
use animbake_tests::assert_near;
use animbake_tests::blobs::Blob;
use glam::Quat;

use crate::{heard, pose_of};

fn ahead(speed: f32) -> impl Fn(f32) -> [f32; 4] {
    move |time| [0.0, 0.0, speed * time, 0.0]
}

fn x(player: &Player) -> f32 {
    pose_of(player).local(0).translation[0]
}

/// The speed along z in each of so many steps at 60 Hz.
fn speeds(steps: usize, mut step: impl FnMut(Time) -> RootDelta) -> Vec<f32> {
    (0..steps).map(|_| step(Time::hz(60)).translation[2] * 60.0).collect()
}

#[test]
fn what_is_about_to_reach_the_new_pose_comes_to_rest_there() {
    for (short, speed, fade) in [(5.0, 400.0, 0.4), (1.0, 700.0, 0.3), (30.0, 300.0, 1.0)] {
        // A turn in degrees, a place in centimetres and a morph weight in hundredths.
        let value = move |time: f32| speed * (time - 0.2) - short;
        let [swing, hold] = Blob::prop()
            .with_floats("glow")
            .clip("swing", 1.0)
            .rotation(0, |time| Quat::from_rotation_z(value(time).to_radians()))
            .x(|time| value(time) / 100.0)
            .float(0, |time| value(time) / 100.0)
            .clip("hold", 1.0)
            .into_clips();
        let mut player = Player::new(swing);
        player.step(secs(0.2), drop);
        player.fade_to(hold, Fade::inertial(secs(fade))).unwrap();
        for step in 0..1000 {
            player.step(secs(0.001) * i64::from(step > 0), drop);
            let pose = pose_of(&player);
            let degrees = 2.0 * pose.local(0).rotation[2].asin().to_degrees();
            for value in [degrees, x(&player) * 100.0, pose.weights(0)[0] * 100.0] {
                assert!((-short - 0.01..0.2).contains(&value), "{value} at {step} from {short}");
            }
        }
    }
}

#[test]
fn what_is_leaving_the_new_pose_turns_back_soon_however_long_the_fade() {
    let [swing, hold] =
        Blob::prop().clip("swing", 1.0).x(|time| 4.0 * time).clip("hold", 1.0).into_clips();
    let mut player = Player::new(swing);
    player.fade_to(hold, Fade::inertial(secs(2))).unwrap();
    player.step(secs(0.1 / 3.0), drop);
    // The top of a cubic that sets off from 0 at 4 a second, and lasts a tenth of a second.
    assert_near([x(&player)], [4.0 * 0.1 * 4.0 / 27.0], 1e-4);
}

#[test]
fn a_start_that_is_given_up_never_travels_backwards() {
    let [idle, sprint, burst] = Blob::prop()
        .clip("idle", 1.0)
        .looping()
        .clip("sprint", 1.0)
        .looping()
        .travel(ahead(8.0))
        .clip("burst", 1.0)
        .travel(|time| [0.0, 0.0, 8.0 * time.min(0.1), 0.0])
        .into_clips();
    let space = BlendSpace::line("speed", [(0.0, idle.clone()), (8.0, sprint.clone())]).unwrap();
    type GiveUp<'a> = &'a dyn Fn(&mut Player);
    let ways: [(Playback, GiveUp); 5] = [
        (sprint.looped(), &|player| player.fade_to(&idle, Fade::inertial(secs(0.3))).unwrap()),
        (sprint.looped(), &|player| player.fade_to(&idle, secs(0.05)).unwrap()),
        (sprint.looped(), &|player| player.set_speed(0.0)),
        (space.looped(), &|player| player.set_number("speed", 0.0).unwrap()),
        (burst.once(), &|_| {}),
    ];
    for (start, give_up) in ways {
        let mut player = Player::new(&idle);
        let speed = player.add_parameter("speed").unwrap();
        player.set_parameter(speed, 8.0);
        player.fade_to(start, Fade::inertial(secs(0.4))).unwrap();
        let mut all = speeds(3, |span| player.step(span, drop));
        give_up(&mut player);
        all.extend(speeds(40, |span| player.step(span, drop)));
        assert!(all.iter().all(|speed| (0.0..2.5).contains(speed)) && all[2] > 0.0, "{all:?}");
    }
}

#[test]
fn a_layer_that_is_turned_down_takes_its_transition_with_it() {
    let [stand, wave] = Blob::prop().clip("stand", 1.0).clip("wave", 1.0).x(|_| 1.0).into_clips();
    let mut player = Player::new(stand);
    let layer = player.add_layer(Layer::local()).unwrap();
    player.fade_layer(layer, wave, Fade::inertial(secs(1))).unwrap();
    player.step(secs(0.5), drop);
    for weight in [1.0, 0.5, 0.0] {
        player.set_layer_weight(layer, weight);
        assert_near([x(&player)], [0.5 * weight], 1e-5);
    }
}

#[test]
fn a_run_fades_out_as_it_was_when_the_stick_is_let_go() {
    let [idle, run] = Blob::prop()
        .clip("idle", 1.0)
        .looping()
        .x(|_| 0.0)
        .clip("run", 1.0)
        .looping()
        .x(|_| 1.0)
        .travel(ahead(4.0))
        .into_clips();
    let gait = BlendSpace::by_ground_speed("speed", [idle.clone(), run]).unwrap();
    for fade in [secs(0.25).into(), Fade::inertial(secs(0.25))] {
        let mut machine = Machine::builder("move")
            .state("move", State::new(&gait))
            .state("idle", State::new(&idle).fade(fade))
            .transition("move", "idle", When::number("speed", ..0.1))
            .build()
            .unwrap();
        let mut player = machine.player();
        player.set_number("speed", 4.0).unwrap();
        machine.step(&mut player, secs(1), drop);
        let mut by_hand = player.clone();

        let mut covered = player.clone();
        let layer = covered.add_layer(Layer::local()).unwrap();
        covered.set_number("speed", 0.0).unwrap();
        covered.fade_layer(layer, &idle, Fade::inertial(secs(1))).unwrap();
        machine.clone().step(&mut covered, secs(0.001), drop);
        assert_near([x(&covered)], [1.0], 0.01);

        player.set_number("speed", 0.0).unwrap();
        let first = machine.step(&mut player, secs(0.125), drop).translation[2];
        assert_near([x(&player)], [0.5], 1e-4);
        let second = machine.step(&mut player, secs(1), drop).translation[2];
        assert_near([first + second], [0.5], 1e-4);

        by_hand.fade_to(&idle, fade).unwrap();
        by_hand.set_number("speed", 0.0).unwrap();
        by_hand.step(secs(0.125), drop);
        assert_near([x(&by_hand)], [0.5], 1e-4);
    }
}

/// A walk of 1.1 and a run of 0.7, which limps if they have markers.
fn gaits(has_markers: bool) -> [Clip; 2] {
    let mark = |blob: Blob, [left, right]: [f64; 2]| match has_markers {
        true => blob.footstep("left", left).footstep("right", right),
        false => blob,
    };
    let walk = mark(Blob::prop().clip("walk", 1.1).looping().travel(ahead(1.0)), [0.0, 0.55]);
    mark(walk.clip("run", 0.7).looping().travel(ahead(3.0)), [0.0, 0.28]).into_clips()
}

#[test]
fn a_synced_crossfade_keeps_the_feet_in_step_throughout() {
    for has_markers in [false, true] {
        let [walk, run] = gaits(has_markers);
        // How many strides a gait has made.
        let strides = |playing: &Playing| {
            let [time, length] = [playing.time, playing.clip.duration()].map(Time::as_secs);
            let right =
                playing.clip.sync_markers().get(1).map_or(length / 2.0, |own| own.time().as_secs());
            if time < right { time / right } else { 1.0 + (time - right) / (length - right) }
        };
        let ends = [10, 60, 240].map(|rate| {
            let mut player = Player::new(walk.looped().starting_at(secs(0.4)));
            player.fade_to(&run, Fade::from(secs(0.4)).synced()).unwrap();
            let mut travel = 0.0;
            for _ in 0..rate / 2 {
                travel += player.step(Time::hz(rate), drop).translation[2];
                if let [old, new] = &player.playing()[..] {
                    let apart = (strides(old) - strides(new) + 1.0).rem_euclid(2.0) - 1.0;
                    assert!(apart.abs() < 0.01, "{apart} of a stride");
                }
                assert_eq!(player.speed(), 1.0);
            }
            [travel, player.position().as_secs() as f32]
        });
        assert_near(ends[0], ends[1], 1e-5);
        assert_near(ends[0], ends[2], 0.003);
        if !has_markers {
            // The cycle shortens evenly from 1.1 to 0.7, so the fade takes ln(1.1 / 0.7) of one.
            assert_near([ends[0][1]], [0.7 * (0.4 / 1.1 + (1.1f32 / 0.7).ln()) + 0.1], 1e-4);
        }
    }
}

#[test]
fn a_dodge_that_ends_hands_its_speed_on_but_does_not_slide_past_its_end() {
    for (next_speed, fade, layer) in [
        (4.0, secs(0.3).into(), 0),
        (4.0, Fade::inertial(secs(0.3)), 0),
        (4.0, secs(0.3).into(), 1),
        (1.0, secs(0.3).into(), 0),
        (0.0, secs(0.3).into(), 0),
    ] {
        let blob = Blob::prop().clip("dodge", 0.5).travel(ahead(4.0));
        let [dodge, next] = blob.clip("next", 1.0).looping().travel(ahead(next_speed)).into_clips();
        let mut machine = Machine::builder("next")
            .layer(Layer::local())
            .state("next", State::new(next).fade(fade))
            .state("dodge", State::new(dodge).on_layer(layer))
            .build()
            .unwrap();
        let mut player = machine.player();
        machine.try_set("dodge").unwrap();
        for (step, speed) in
            speeds(60, |span| machine.step(&mut player, span, drop)).into_iter().enumerate()
        {
            assert_near([speed], [if step < 30 { 4.0 } else { next_speed }], 1e-3);
        }
    }
}

#[test]
fn a_clip_that_the_game_has_just_heard_end_hands_on_its_speed_and_one_that_ended_long_ago_has_none()
{
    let blob = Blob::prop().clip("dodge", 0.5).travel(ahead(4.0));
    let [dodge, run] = blob.clip("run", 1.0).looping().travel(ahead(4.0)).into_clips();
    for fade in [secs(0.5).into(), Fade::inertial(secs(0.5))] {
        for (steps, travel) in
            [(&[0.51][..], 2.0), (&[0.02; 28], 2.0), (&[0.02; 35], 1.0), (&[3.0], 1.0)]
        {
            let mut player = Player::new(&dodge);
            heard(&mut player, steps);
            player.fade_to(&run, fade).unwrap();
            assert_near([player.step(secs(0.5), drop).translation[2]], [travel], 1e-4);
        }
    }
}

#[test]
fn feet_alternate_however_the_heavier_gait_changes_between_their_footsteps() {
    let walk = Blob::prop().clip("walk", 1.0).event("l", 0.05).event("r", 0.5);
    let [walk, run] = walk.clip("run", 0.6).event("r", 0.42).event("l", 0.54).into_clips();
    let space = BlendSpace::line("speed", [(0.0, walk), (1.0, run)]).unwrap();
    for (speed, period) in
        [1.0, -1.0].into_iter().flat_map(|speed| (1..40).map(move |n| (speed, n)))
    {
        let mut player = Player::new(space.looped().speed(speed).starting_at(secs(0.3)));
        let mut feet = String::new();
        for step in 0..500 {
            player.set_number("speed", if step / period % 2 == 0 { 0.49 } else { 0.51 }).unwrap();
            feet.extend(heard(&mut player, &[0.016]).iter().map(ClipEvent::name));
        }
        // Ten cycles of 0.8.
        assert!((19..=21).contains(&feet.len()), "{feet} with a change every {period}");
        assert!(
            !feet.contains("ll") && !feet.contains("rr"),
            "{feet} with a change every {period}"
        );
    }
}

#[test]
fn an_event_has_the_weight_of_its_own_moment() {
    let [old, new] =
        Blob::prop().clip("old", 1.0).event("a", 0.1).clip("new", 1.0).event("b", 0.3).into_clips();
    for steps in [&[1.0][..], &[0.25; 4], &[0.01; 100]] {
        let mut player = Player::new(old.looped());
        player.fade_to(new.looped(), secs(0.5)).unwrap();
        let events = heard(&mut player, steps);
        assert_near([events[0].weight, events[1].weight], [0.8, 0.6], 1e-5);
    }
}

#[test]
fn footsteps_of_one_name_come_once_each_whatever_their_payloads() {
    let mut blob = Blob::prop().clip("walk", 1.0).event("step", 0.2).event("step", 0.7);
    blob.last().marks.events.iter_mut().for_each(|mark| mark.payload = "soft".into());
    let [walk, run] = blob.clip("run", 1.0).event("step", 0.3).event("step", 0.8).into_clips();
    let space = BlendSpace::line("speed", [(0.0, walk), (1.0, run)]).unwrap();
    for values in [[0.4, 0.6], [0.6, 0.4]] {
        let mut player = Player::new(&space);
        let counts = values.map(|value| {
            player.set_number("speed", value).unwrap();
            heard(&mut player, &[0.25]).len()
        });
        assert_eq!(counts[0] + counts[1], 1);
    }
}

#[test]
fn a_transition_sets_off_from_the_old_pose_though_the_new_clip_is_set_up_after_it_has_begun() {
    let blob = Blob::prop().clip("old", 1.0).x(|_| 1.0).clip("slow", 1.0).x(|time| 2.0 + time);
    let [old, slow, fast] = blob.clip("fast", 1.0).x(|_| 5.0).into_clips();
    let space = BlendSpace::line("speed", [(0.0, slow), (1.0, fast)]).unwrap();
    let changes: [fn(&mut Player); 3] = [
        |player| player.set_number("speed", 1.0).unwrap(),
        |player| player.seek(secs(0.5)),
        |player| player.set_speed(8.0),
    ];
    for (change, is_from_pose) in changes.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        let mut player = Player::new(&old);
        let pose = pose_of(&player);
        player.fade_to(&space, Fade::inertial(secs(1))).unwrap();
        if is_from_pose {
            player.fade_from(&pose, Fade::inertial(secs(1))).unwrap();
        }
        change(&mut player);
        player.step(secs(0.001), drop);
        assert_near([x(&player)], [1.0], 2e-4);
    }
}
