//! Groups, repeats and warps.

use animbake::MotionEventKind::{Cancelled, Finished, Looped, Started};
use animbake::motion::*;
use animbake::{Cancellation, Ease, Repeat, Time, Transform, secs};

use crate::scene::{Scene, X, assert_near, passed, refusal};

fn to(end: f32) -> Tween<Transform, f32> {
    tween(X).to(end, secs(1.0))
}

#[test]
fn parts_are_placed_in_sequence_together_or_at_a_time() {
    let rise = tween(TRANSLATION_Y).to(4.0, secs(2.0));
    let motion = sequence![together![to(2.0), rise], wait(secs(1.0)), to(0.0)]
        .insert(secs(3.5), tween(TRANSLATION_Z).to(8.0, secs(2.0)));
    assert_eq!(motion.duration().unwrap(), Some(secs(5.5)));
    let mut scene = Scene::playing(motion);
    let path = [0.5, 2.0, 1.25, 9.0].map(|span| scene.after(span).translation);
    assert_eq!(path, [[1.0, 1.0, 0.0], [2.0, 4.0, 0.0], [0.5, 4.0, 1.0], [0.0, 4.0, 8.0]]);
}

#[test]
fn a_stagger_drives_many_entities_and_ends_if_one_is_despawned() {
    let mut scene = Scene::playing(wait(secs(99.0)));
    let row: Vec<_> = (0..20).map(|_| scene.world.spawn((Transform::IDENTITY,))).collect();
    let wave = stagger(secs(0.25), row.iter().map(|&entity| to(4.0).on(entity)));
    let handle = scene.animator.play(None, wave).unwrap();
    scene.step(secs(2.0));
    for (place, &entity) in row.iter().enumerate() {
        assert_eq!(scene.transform_of(entity).translation[0], (8.0 - place as f32).clamp(0.0, 4.0));
    }
    assert_eq!(scene.animator.motions(row[19]).handles(), [handle]);
    scene.world.despawn(row[19]).unwrap();
    assert_eq!(scene.step(secs(1.0)), [Cancelled(Cancellation::Despawned)]);
}

#[test]
fn one_definition_keeps_a_start_for_each_entity() {
    let mut scene = Scene::playing(wait(secs(99.0)));
    let home = sequence![to(0.0), to(1.0)];
    let crowd: Vec<_> =
        (0..3000).map(|i| scene.world.spawn((Transform::at([i as f32, 0.0, 0.0]),))).collect();
    for &entity in &crowd {
        scene.animator.play(entity, &home).unwrap();
    }
    scene.step(secs(0.5));
    assert!((0..3000).all(|i| scene.transform_of(crowd[i]).translation[0] == i as f32 / 2.0));
}

#[test]
fn passes_restart_turn_back_or_add_up() {
    let slide = || tween(X).from_to(2.0, 6.0, secs(1.0));
    assert_eq!(Scene::playing(slide().repeat(3)).xs(0.75), [5.0, 4.0, 3.0, 6.0]);
    assert_eq!(Scene::playing(slide().repeat_yoyo(4)).xs(0.75), [5.0, 4.0, 3.0, 6.0, 3.0, 2.0]);
    assert_eq!(Scene::playing(slide().repeat_incremental(3)).xs(0.75), [5.0, 8.0, 11.0, 14.0]);
    assert_eq!(Scene::playing(tween(X).by(4.0, secs(1.0)).repeat(2)).xs(0.75), [3.0, 2.0, 4.0]);
    let stairs = sequence![to(1.0), to(3.0)].repeat_incremental(2);
    assert_eq!(Scene::playing(stairs).xs(1.0), [1.0, 3.0, 4.0, 6.0]);
    assert_eq!(Scene::playing(slide().repeat(0)).xs(1.0), [0.0]);
}

#[test]
fn only_the_outermost_repeat_reports_its_loops() {
    let mut scene = Scene::playing(sequence![to(1.0).yoyo(), marker("m")].repeat(3));
    let events = [Started, passed("m"), Looped(1), passed("m"), Looped(2), passed("m"), Finished];
    assert_eq!(scene.step(secs(6.0)), events);
}

#[test]
fn a_marker_at_the_turn_of_a_yoyo_is_reported_once() {
    let mut scene = Scene::playing(sequence![marker("a"), to(1.0), marker("b")].repeat_yoyo(3));
    let events = [
        Started,
        passed("a"),
        passed("b"),
        Looped(1),
        passed("a"),
        Looped(2),
        passed("b"),
        Finished,
    ];
    assert_eq!(scene.step(secs(3.0)), events);
}

#[test]
fn markers_in_different_branches_come_in_order_of_time() {
    let at = |time, name: &str| marker(name).delay(secs(time));
    let slow = together![at(0.1, "2"), at(0.4, "5")].speed(0.5);
    // A quarter of the way is reached at half of the time.
    let eased = together![at(0.25, "3"), wait(secs(1.0))].ease(Ease::InQuad);
    let backwards = together![at(0.9, "1"), at(0.4, "4"), wait(secs(1.0))].reverse();
    let events = Scene::playing(together![slow, eased, backwards]).step(secs(1.0));
    assert_eq!(events[1..6], ["1", "2", "3", "4", "5"].map(passed));
}

#[test]
fn a_reversed_motion_comes_back_through_the_same_values() {
    assert_eq!(Scene::playing(sequence![to(2.0), to(6.0)].reverse()).xs(0.5), [4.0, 2.0, 1.0, 0.0]);
    assert_eq!(Scene::playing(tween(X).from_to(2.0, 6.0, secs(1.0)).reverse()).xs(0.5), [4.0, 2.0]);
    let step = tween(X).by(4.0, secs(1.0)).ease(Ease::InQuad);
    assert_eq!(Scene::playing(step.reverse()).xs(0.5), [-3.0, -4.0]);
}

#[test]
fn speed_and_ease_warp_a_whole_sequence() {
    let both = sequence![to(4.0), to(8.0)];
    assert_eq!(Scene::playing(both.clone().speed(4.0)).xs(0.125), [2.0, 4.0, 6.0, 8.0]);
    assert_eq!(Scene::playing(both.clone().ease(Ease::InQuad)).xs(0.5), [0.5, 2.0, 4.5, 8.0]);
    assert_eq!(Scene::playing(both.repeat(Repeat::Forever).speed(0.5)).xs(3.0), [6.0, 4.0]);
}

#[test]
fn showing_and_hiding_are_undone_by_going_back() {
    let mut scene = Scene::playing(sequence![wait(secs(1.0)), show(), to(1.0), hide(), to(2.0)]);
    for (time, visible) in [(0.9, false), (1.0, true), (2.5, false), (1.5, true), (0.5, false)] {
        scene.seek(time);
        assert_eq!(
            *scene.world.get::<&Visible>(scene.entity).unwrap(),
            Visible(visible),
            "at {time}"
        );
    }
}

#[test]
fn a_callback_in_a_sequence_may_despawn_its_entity() {
    let remove = call(|_, world, entity| world.despawn(entity.unwrap()).unwrap());
    let mut scene = Scene::playing(sequence![to(1.0), remove, to(2.0)]);
    scene.seek(1.5);
    scene.seek(0.5);
    assert!(scene.world.contains(scene.entity), "seeking made the call");
    scene.step(secs(1.0));
    assert_eq!(scene.step(secs(1.0)), [Cancelled(Cancellation::Despawned)]);
}

#[test]
fn a_users_action_is_composed_like_any_other() {
    struct Double;
    impl Action for Double {
        type Target = Transform;
        type Start = f32;
        fn start(&self, target: &Transform) -> f32 {
            target.translation[0]
        }
        fn update(&self, target: &mut Transform, start: &f32, progress: f32) {
            target.translation[0] = start * (1.0 + progress);
        }
    }
    let motion = sequence![
        set(X, 4.0),
        action(Double, secs(1.0)).yoyo(),
        action(Double, Time::ZERO),
        to(0.0)
    ];
    assert_eq!(Scene::playing(&motion).xs(0.5), [6.0, 8.0, 6.0, 8.0, 4.0]);
    assert_eq!(Scene::playing(&motion).x_after(2.5), 4.0);
}

#[test]
fn a_week_of_tiny_loops_is_leapt_over_and_lands_in_phase() {
    let (quick, week) = (|| tween(X).to(8.0, secs(0.001)), 7.0 * 86_400.0);
    let xs = |motion: Motion| Scene::playing(motion).xs(week + 0.001_25);
    assert_eq!(xs(quick().repeat(Repeat::Forever)), [2.0, 4.0]);
    assert_eq!(xs(quick().repeat_yoyo(Repeat::Forever)), [6.0, 4.0]);
    assert_eq!(xs(quick().repeat(1000).repeat(1000).repeat(Repeat::Forever)), [2.0, 4.0]);
    let climbed =
        xs(quick().repeat_incremental(Repeat::Forever)).map(|x| x / (8000.0 * week) as f32);
    // An f32 this large is too coarse to count single passes.
    assert_near(climbed, [1.0, 2.0], 1e-4);
}

#[test]
fn a_timeline_plays_without_a_world() {
    let mut timeline = Timeline::new(sequence![to(4.0), marker("half"), to(0.0)]).unwrap();
    let (mut cube, mut markers) = (Transform::IDENTITY, Vec::new());
    for (span, x) in [(1.25, 3.0), (-0.75, 2.0)] {
        timeline.step(secs(span), &mut cube, |name| markers.push(name.to_owned())).unwrap();
        assert_eq!((cube.translation[0], timeline.value()), (x, Some(x)));
    }
    assert_eq!(markers, ["half", "half"]);
    let error = timeline.seek(secs(2.0), &mut Color::default()).unwrap_err();
    assert!(error.to_string().contains("Transform"), "{error}");
}

#[test]
fn compositions_that_make_no_sense_are_refused_with_the_reason() {
    let (one, endless) = (Motion::from(to(1.0)), || to(1.0).repeat(Repeat::Forever));
    let refusals = [
        (refusal(endless().reverse()), "reversed"),
        (refusal(endless().yoyo()), "repeated"),
        (refusal(endless().ease(Ease::InQuad)), "eased"),
        (refusal(to(1.0).speed(0.0)), "above zero"),
        (refusal(to(1.0).speed(f32::NAN)), "above zero"),
        (refusal(to(1.0).delay(secs(-1.0))), "negative"),
        (refusal(wait(secs(-1.0))), "negative"),
        (refusal(marker("flood").repeat(u32::MAX)), "million parts"),
        (
            refusal(
                (0..64).fold(one.clone(), |m, _| together![m.clone().speed(2.0), m.speed(1.0)]),
            ),
            "million parts",
        ),
        (refusal((0..200).fold(one.clone(), |m, _| m.speed(1.0))), "100 deep"),
    ];
    for (refusal, cause) in refusals {
        assert!(refusal.contains(cause), "{refusal:?} does not say {cause:?}");
    }
    let deep = (0..98).fold(one.clone(), |m, _| m.speed(1.0));
    let long = (0..500).fold(one, |m, _| sequence![m, to(1.0)]);
    assert_eq!([deep, long].map(|motion| Scene::playing(motion).x_after(0.5)), [0.5; 2]);
}
