//! Motions: the faults that other libraries are known for, and laws that every tree obeys.

mod clearing;
mod composition;
mod control;
mod costs;
mod cutscene_edges;
mod cutscene_laws;
mod cutscenes;
mod eases;
mod engines;
mod following;
mod independence;
mod interrupting;
mod over_clips;
mod overlapping;
mod players;
mod random;
mod routes;
mod scene;
mod snapshots;
mod springs;
mod tweens;

use std::sync::{Arc, Mutex};

use animbake::MotionEventKind::{Cancelled, Finished, Started};
use animbake::motion::*;
use animbake::{Cancellation, Ease, Event, Repeat, Time, Transform, secs};
use animbake_tests::seeded;
use proptest::prelude::*;
use random::{Channels, Tree, Writers};
use scene::{Scene, X, refusal};

#[test]
fn every_ease_starts_and_ends_on_exactly_the_tweens_values() {
    for ease in eases::all() {
        for (start, end) in [(0.0, 10_000.0), (100.0, 0.1)] {
            let lone = tween(X).from_to(start, end, secs(1.0)).ease(ease);
            let warped = Motion::from(tween(X).from_to(start, end, secs(1.0))).ease(ease);
            for mut scene in [Scene::playing(&lone), Scene::playing(&warped)] {
                assert_eq!(scene.x_after(0.0), start, "{ease:?}");
                (0..60).for_each(|_| drop(scene.step(Time::hz(60))));
                assert_eq!(scene.x(), end, "{ease:?}");
            }
        }
    }
}

#[test]
fn a_tween_starts_from_what_an_instant_one_before_it_wrote() {
    let motion = sequence![tween(X).to(5.0, Time::ZERO), tween(X).to(7.0, secs(1.0))];
    assert_eq!(Scene::playing(motion).x_after(0.5), 6.0);
}

#[test]
fn a_delayed_instant_tween_waits_and_finishes_once() {
    let mut scene = Scene::playing(tween(X).to(5.0, Time::ZERO).delay(secs(0.5)));
    assert_eq!((scene.step(secs(0.49)), scene.x()), (vec![Started], 0.0));
    assert_eq!((scene.step(secs(0.01)), scene.x()), (vec![Finished], 5.0));
    assert_eq!(scene.step(secs(1.0)), []);
}

#[test]
fn leftover_time_carries_through_a_sequence() {
    let motion = Motion::sequence((1..=10).map(|i| tween(X).to(i as f32, secs(0.11))));
    for (steps, span) in [(66, Time::hz(60)), (1, secs(1.1))] {
        let mut scene = Scene::playing(&motion);
        (1..steps).for_each(|_| assert!(!scene.step(span).contains(&Finished)));
        assert!(!scene.step(span - Time::from_ticks(1)).contains(&Finished));
        assert_eq!((scene.step(Time::from_ticks(1)), scene.x()), (vec![Finished], 10.0));
    }
}

#[test]
fn an_overshooting_ease_round_a_repeated_scale_and_its_reverse_ends_at_one() {
    let multiplied = tween(SCALE).scale_by([2.0; 3], secs(0.3));
    let added = tween(SCALE).by([2.0; 3], secs(0.3));
    for grow in [multiplied, added] {
        for ease in [Ease::OutElastic, Ease::InOutBack, Ease::OutBounce] {
            let pulse = sequence![grow.clone(), grow.clone().reverse()];
            let mut scene = Scene::playing(pulse.repeat(3).ease(ease));
            let mut largest = 0.0_f32;
            while !scene.step(Time::hz(60)).contains(&Finished) {
                largest = largest.max(scene.transform().scale[0]);
            }
            assert!(largest > 1.5, "{ease:?} only reached {largest}");
            assert_eq!(scene.transform().scale, [1.0; 3], "{ease:?}");
        }
    }
}

#[test]
fn motions_that_could_never_play_are_refused_when_built() {
    let endless = tween(X).by(1.0, secs(1.0)).repeat(Repeat::Forever);
    assert_eq!(endless.duration().unwrap(), None);
    assert!(refusal(set(X, 1.0).repeat(Repeat::Forever)).contains("takes no time"));
    assert!(refusal(sequence![endless.clone(), marker("never")]).contains("follow an endless"));
    let buried = together![wait(secs(1.0)), endless].delay(secs(1.0));
    assert!(refusal(sequence![buried, show()].repeat(2)).contains("follow an endless"));
}

#[test]
fn a_completion_may_cancel_and_start_motions() {
    let mut scene = Scene::playing(tween(X).to(1.0, secs(1.0)));
    let (a, b) = (scene.handle, scene.play(tween(TRANSLATION_Y).to(4.0, secs(4.0))));
    let crowd = Arc::new(Mutex::new(Vec::new()));
    let spawned = crowd.clone();
    scene.animator.motions(a).on_finish(move |animator, world, _| {
        animator.motions(a).cancel();
        animator.motions(b).cancel();
        for _ in 0..1000 {
            let entity = world.spawn((Transform::IDENTITY,));
            animator.play(entity, tween(X).from_to(8.0, 10.0, secs(2.0))).unwrap();
            spawned.lock().unwrap().push(entity);
        }
    });
    let crowd_is_at = |scene: &Scene, x| {
        let crowd = crowd.lock().unwrap();
        crowd.len() == 1000
            && crowd.iter().all(|&entity| scene.transform_of(entity).translation[0] == x)
    };

    let mut events = scene.animator.step(&mut scene.world, secs(1.0)).to_vec();
    assert!(crowd_is_at(&scene, 0.0));
    for stale in [a, b] {
        scene.animator.motions(stale).pause().restart(&mut scene.world).cancel();
    }
    events.extend_from_slice(&scene.animator.step(&mut scene.world, secs(1.0)));
    assert!(crowd_is_at(&scene, 9.0));
    events.extend_from_slice(&scene.animator.step(&mut scene.world, secs(9.0)));

    let of = |handle| {
        let kinds = events.iter().filter_map(|event| match event {
            Event::Motion(event) if event.handle == handle => Some(event.kind.clone()),
            _ => None,
        });
        kinds.collect::<Vec<_>>()
    };
    assert_eq!(of(a), [Started, Finished]);
    assert_eq!(of(b), [Started, Cancelled(Cancellation::Requested)]);
    assert_eq!(scene.transform().translation, [1.0, 1.0, 0.0]);
}

#[test]
fn a_despawned_target_cancels_its_motion_and_the_next_in_its_slot_is_untouched() {
    let slide = tween(X).to(1.0, secs(1.0));
    let unbound = tween_value(0.0_f32).to(1.0, secs(1.0));
    for paused in [false, true] {
        let waiting = Scene::playing(slide.clone().delay(secs(9.0)));
        for mut scene in [Scene::playing(&slide), Scene::playing(&unbound), waiting] {
            scene.step(secs(0.5));
            if paused {
                scene.control().pause();
            }
            scene.world.despawn(scene.entity).unwrap();
            let heir = scene.world.spawn((Transform::IDENTITY,));
            assert_eq!(heir.id(), scene.entity.id());

            assert_eq!(scene.step(secs(0.1)), [Cancelled(Cancellation::Despawned)]);
            assert_eq!(scene.step(secs(99.0)), []);
            assert_eq!(scene.transform_of(heir), Transform::IDENTITY);
            assert_eq!(scene.animator.status(scene.handle), None);
        }
    }
}

/// Plays `tree` up to each of `cuts` in turn, which are shares of its duration.
fn play(tree: &Tree, cuts: &[f64]) -> (Scene, Vec<animbake::MotionEventKind>) {
    let motion = tree.motion();
    let duration = motion.duration().unwrap().unwrap();
    let mut scene = Scene::playing(motion);
    scene.world.insert_one(scene.entity, Channels::START).unwrap();
    scene.control().keep();
    let (mut events, mut position) = (Vec::new(), Time::ZERO);
    for cut in cuts {
        let next = secs(duration.as_secs() * cut);
        events.extend(scene.step(next - position));
        position = next;
    }
    (scene, events)
}

/// Rising shares, many of which fall on the very starts and ends of a tree's parts.
fn cuts() -> impl Strategy<Value = Vec<f64>> {
    let share = prop_oneof![0.0..1.0, (0..=24).prop_map(|i| f64::from(i) / 24.0)];
    prop::collection::vec(share, 1..24).prop_map(|mut cuts| {
        cuts.sort_by(f64::total_cmp);
        cuts
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_split_of_a_span_gives_the_same_values_and_events(
        tree in Tree::any(Writers::Mixed), cuts in cuts(),
    ) {
        let (many, many_events) = play(&tree, &cuts);
        let (one, one_events) = play(&tree, &cuts[cuts.len() - 1..]);
        prop_assert_eq!(many_events, one_events);
        prop_assert!(Channels::of(&many).near(&Channels::of(&one)), "{:?}", Channels::both(&many, &one));
    }

    #[test]
    fn absolute_tweens_give_the_very_same_bits_however_a_span_is_split(
        tree in Tree::any(Writers::Absolute), cuts in cuts(),
    ) {
        let (many, one) = (play(&tree, &cuts).0, play(&tree, &cuts[cuts.len() - 1..]).0);
        prop_assert_eq!(Channels::of(&many), Channels::of(&one));
    }

    #[test]
    fn forward_then_back_returns_to_the_start(tree in Tree::any(Writers::Mixed), mut cuts in cuts()) {
        // The wait gives the start a time at which no tween has been entered.
        let tree = Tree::Sequence(vec![Tree::Wait(4), tree]);
        let back: Vec<f64> = cuts.iter().rev().map(|cut| cut * 0.9).chain([0.0]).collect();
        cuts.truncate(cuts.partition_point(|&cut| cut < 1.0));
        cuts.push(0.999);
        cuts.sort_by(f64::total_cmp);
        let (scene, _) = play(&tree, &[cuts, back].concat());
        prop_assert!(Channels::of(&scene).near(&Channels::START), "{:?}", Channels::of(&scene));
    }

    #[test]
    fn scrubbing_shows_what_playing_would(
        tree in Tree::any(Writers::Absolute), cuts in cuts().prop_shuffle(),
    ) {
        let duration = tree.motion().duration().unwrap().unwrap().as_secs();
        let (mut scrubbed, _) = play(&tree, &[]);
        for cut in &cuts {
            scrubbed.animator.motions(scrubbed.handle).seek(&mut scrubbed.world, secs(duration * cut));
        }
        let (played, _) = play(&tree, &cuts[cuts.len() - 1..]);
        prop_assert_eq!(Channels::of(&scrubbed), Channels::of(&played));
    }

    #[test]
    fn relative_tweens_add_up_as_arithmetic_says(tree in Tree::any(Writers::Relative), cut in 0.0..1.0) {
        let (scene, _) = play(&tree, &[cut * 0.3, cut]);
        let expected = f64::from(Channels::START.0[0]) + tree.change(tree.seconds() * cut);
        let actual = f64::from(Channels::of(&scene).0[0]);
        prop_assert!((actual - expected).abs() < 0.01, "{actual} is not {expected}");
    }

    #[test]
    fn each_marker_is_reported_once_a_pass_whatever_the_ease(
        tree in Tree::any(Writers::WithoutYoyo), mut cuts in cuts(),
    ) {
        cuts.push(1.0);
        let (_, events) = play(&tree, &cuts);
        let markers = events.iter().filter(|kind| matches!(kind, animbake::MotionEventKind::Marker(_)));
        prop_assert_eq!(markers.count(), tree.markers());
    }
}
