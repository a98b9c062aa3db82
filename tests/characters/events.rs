//! Each crossing fires once, in order, and each window that opens closes.

use animbake::hecs::World;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, seeded};
use proptest::prelude::*;

use crate::{clips, heard};

fn second() -> Blob {
    Blob::prop().clip("clip", 1.0)
}

fn only(blob: Blob) -> Clip {
    blob.load().clip("clip").unwrap()
}

/// Such as `a0 [w1 w1] end1`: a point in pass 0, and a window and the finish in pass 1.
fn text(events: &[ClipEvent]) -> String {
    let words = events.iter().map(|event| match (event.kind, event.name(), event.pass) {
        (ClipEventKind::Point, name, pass) => format!("{name}{pass}"),
        (ClipEventKind::Begin, name, pass) => format!("[{name}{pass}"),
        (ClipEventKind::End, name, pass) => format!("{name}{pass}]"),
        (_, _, pass) => format!("end{pass}"),
    });
    words.collect::<Vec<_>>().join(" ")
}

fn played(playback: Playback, steps: &[f64]) -> String {
    text(&heard(&mut Player::new(playback), steps))
}

#[test]
fn a_clip_played_once_finishes_once() {
    assert_eq!(played(only(second()).once(), &[1.0 / 60.0; 200]), "end0");
    assert_eq!(played(only(Blob::prop().clip("clip", 0.0)).once(), &[0.1; 3]), "end0");
}

#[test]
fn small_steps_and_one_large_step_fire_the_same_events() {
    let clip = only(second().event("a", 0.5));
    assert_eq!(played(clip.looped(), &[0.25; 12]), "a0 a1 a2");
    assert_eq!(played(clip.looped(), &[3.0]), "a0 a1 a2");
}

#[test]
fn an_event_at_the_start_fires_on_the_first_pass_too() {
    assert_eq!(played(only(second().event("a", 0.0)).looped(), &[0.5; 5]), "a0 a1 a2");
    assert_eq!(played(only(second().event("z", 1.0)).looped(), &[0.5; 5]), "z0 z1");
}

#[test]
fn a_hitch_fires_events_in_time_order() {
    let clip = only(second().event("a", 0.1).event("b", 0.3).event("c", 0.6).event("d", 0.9));
    assert_eq!(played(clip.looped(), &[2.0]), "a0 b0 c0 d0 a1 b1 c1 d1");
}

#[test]
fn a_hitch_over_a_whole_fade_fires_what_the_old_clip_crossed_in_it() {
    let [old, new] = clips(&second().event("a", 0.05).event("b", 0.22).clip("new", 1.0).load());
    for steps in [&[0.25][..], &[0.01; 25]] {
        let mut player = Player::new(&old);
        player.fade_to(&new, secs(0.2)).unwrap();
        assert_eq!(text(&heard(&mut player, steps)), "a0");
    }
}

#[test]
fn reverse_play_fires_events_backwards() {
    let clip = only(second().event("a", 0.25).event("b", 0.75));
    assert_eq!(played(clip.looped().speed(-1.0).starting_at(secs(0.9)), &[1.5]), "b0 a0 b-1");
}

#[test]
fn a_point_where_ping_pong_turns_fires_once() {
    let clip = only(second().event("a", 0.0).event("m", 0.5).event("z", 1.0));
    assert_eq!(played(clip.ping_pong(), &[0.5; 5]), "a0 m0 z0 m1 a1 m2");
}

#[test]
fn advancing_fires_and_seeking_does_not() {
    let playback = only(second().event("a", 0.5)).once().starting_at(secs(0.4));
    assert_eq!(played(playback.clone(), &[0.2]), "a0");
    let mut player = Player::new(playback);
    player.seek(secs(0.6));
    assert_eq!(text(&heard(&mut player, &[0.0, 0.1])), "");
}

#[test]
fn a_loop_of_no_length_or_a_huge_step_brings_no_flood() {
    let still = only(Blob::prop().clip("clip", 0.0).event("a", 0.0));
    assert_eq!(played(still.looped(), &[0.1; 5]), "a0");
    let events = heard(&mut Player::new(only(second().event("a", 0.5)).looped()), &[1e9]);
    assert!(events.len() <= 4097 && events.last().unwrap().pass == 999_999_999);
}

#[test]
fn a_window_closes_however_it_is_left() {
    let [clip, other] = clips(&second().window("w", 0.2, 0.6).clip("other", 1.0).load());
    assert_eq!(played(clip.once(), &[0.7]), "[w0 w0]");
    assert_eq!(played(clip.once().speed(-1.0), &[0.5, 0.5]), "[w0 w0] end0");
    assert_eq!(played(clip.once().starting_at(secs(0.3)), &[0.5]), "");
    let interruptions: [&dyn Fn(&mut Player); 5] = [
        &|player| player.play(other.looped()).unwrap(),
        &|player| player.fade_to(other.looped(), secs(1)).unwrap(),
        &|player| player.stop_layer(0, secs(1)).unwrap(),
        &|player| player.seek(secs(0.7)),
        &|player| player.set_speed(-1.0),
    ];
    for interrupt in interruptions {
        let mut player = Player::new(clip.looped());
        assert_eq!(text(&heard(&mut player, &[0.4])), "[w0");
        interrupt(&mut player);
        assert_eq!(text(&heard(&mut player, &[0.1; 4])), "w0]");
    }
}

#[test]
fn a_window_closes_before_its_neighbour_opens() {
    let clip = only(second().window("a", 0.0, 0.5).window("b", 0.5, 1.0).window("c", 0.7, 0.7));
    assert_eq!(played(clip.looped(), &[1.0]), "[a0 a0] [b0 [c0 c0] b0] [a1");
}

#[test]
fn an_event_tells_its_entity_clip_payload_and_weight() {
    let [first, next] = clips(&second().event("a", 0.25).clip("next", 1.0).event("b", 0.25).load());
    let mut world = World::new();
    let mut player = Player::new(&first);
    player.fade_to(&next, secs(1)).unwrap();
    world.spawn((Transform::IDENTITY,));
    let entity = world.spawn((player,));
    let events = Animator::new().step(&mut world, secs(0.25));
    let told = events.iter().map(|event| match event {
        Event::Clip(entity, event) => (*entity, event.clip.clone(), event.payload(), event.weight),
        other => panic!("{other:?}"),
    });
    assert_eq!(told.collect::<Vec<_>>(), [(entity, first, "a!", 0.75), (entity, next, "b!", 0.25)]);
}

/// A walk of 1 and a run of 0.6 that starts on the other foot, with root motion along a curve.
fn gaits() -> (BlendSpace, Clip) {
    let walk = Blob::prop().clip("walk", 1.0).footstep("l", 0.1).footstep("r", 0.6);
    let walk = walk.travel(|t| [0.1 * (t * 9.0).sin(), 0.0, t, 0.3 * t]);
    let run = walk
        .clip("run", 0.6)
        .footstep("r", 0.2)
        .footstep("l", 0.5)
        .travel(|t| [0.0, t * t, 3.0 * t, -t]);
    let busy = run
        .clip("busy", 0.7)
        .event("a", 0.0)
        .window("w", 0.1, 0.7)
        .event("b", 0.35)
        .event("z", 0.7);
    let [walk, run, busy] = clips(&busy.travel(|t| [t, 0.0, t * t, 2.0 * t]).load());
    (BlendSpace::line(0, [(0.0, walk), (1.0, run)]).unwrap(), busy)
}

#[test]
fn an_even_blend_of_walk_and_run_has_a_cycle_of_their_mean_and_two_footsteps() {
    let mut player = Player::new(gaits().0);
    player.set_parameter(0, 0.5);
    assert_eq!(player.duration(), secs(0.8));
    assert_eq!(text(&heard(&mut player, &[0.1; 8])), "l0 r0");
    // From the start to the left foot is 0.1 of the walk and, by the same share, 0.06 of the run.
    player.seek(secs(0.08));
    let times: Vec<Time> = player.playing().iter().map(|playing| playing.time).collect();
    assert_eq!(times, [secs(0.1), secs(0.5)]);
    player.seek(secs(0.48));
    let times: Vec<Time> = player.playing().iter().map(|playing| playing.time).collect();
    assert_eq!(times, [secs(0.6), secs(0.2)]);
}

#[test]
fn feet_alternate_while_the_weights_swing() {
    let (mut player, mut feet) = (Player::new(gaits().0), String::new());
    for step in 0..600 {
        player.set_parameter(0, 0.5 + 0.6 * (step as f32 * 1.7).sin());
        let span = if step % 7 == 0 { Time::ZERO } else { Time::hz(50) };
        player.step(span, |event| feet += event.name());
    }
    assert!(feet.len() > 20);
    assert_eq!(feet, "lr".repeat(20)[..feet.len()]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_split_of_a_span_gives_the_same_events_and_root_motion(
        // In twentieths of a second too, so that steps often end exactly on an event.
        steps in prop::collection::vec(prop_oneof![0..300_000_000i64, (0..8i64).prop_map(|n| n * 35_280_000)], 1..12),
        kind in 0..6usize,
        speed in prop::sample::select(vec![1.0, -1.0, 0.37, -1.9]),
        parameter in 0.0..1.0f32,
    ) {
        let (space, busy) = gaits();
        let kinds = [busy.once(), busy.looped(), busy.ping_pong(), busy.ping_pong().repeat(3), space.looped(), space.once()];
        let run = |steps: &[i64]| {
            let mut player = Player::new(&busy);
            player.set_parameter(0, parameter);
            player.play(kinds[kind].clone().speed(speed)).unwrap();
            let (mut events, mut place) = (Vec::new(), Transform::IDENTITY);
            for &step in steps {
                player.step(Time::from_ticks(step), |event| events.push(event)).apply(&mut place);
            }
            (text(&events), place.to_matrix().to_cols_array())
        };
        let (split, whole) = (run(&steps), run(&[steps.iter().sum()]));
        prop_assert_eq!(split.0, whole.0);
        assert_near(split.1, whole.1, 1e-5);
    }
}

#[test]
fn a_loaded_player_closes_the_windows_of_its_layers_in_the_same_order() {
    let library = second().window("w", 0.2, 0.9).load();
    let clip = library.clip("clip").unwrap();
    let mut player = Player::new(clip.once());
    let layer = player.add_layer(Layer::local().weight(0.5)).unwrap();
    // The upper layer's opens first.
    player.fade_layer(layer, clip.once().starting_at(secs(0.15)), Time::ZERO).unwrap();
    (0..3).for_each(|_| _ = player.step(secs(0.1), drop));
    for mut player in [player.save().load(&library).unwrap(), player] {
        (0..2).for_each(|layer| player.stop_layer(layer, Time::ZERO).unwrap());
        let ends = heard(&mut player, &[0.1]);
        assert_eq!(Vec::from_iter(ends.iter().map(|end| end.layer)), [0, 1]);
    }
}
