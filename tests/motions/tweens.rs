//! Single tweens: their properties, values and shapes.

use std::f32::consts::{PI, TAU};

use animbake::MotionEventKind::{Cancelled, Finished};
use animbake::motion::*;
use animbake::{Animator, Cancellation, Ease, Time, Transform, secs};
use glam::{Quat, Vec3};

use crate::scene::{Scene, X, assert_near, refusal};

#[track_caller]
fn assert_turned(transform: Transform, expected: Quat) {
    let actual = Quat::from_array(transform.rotation);
    assert_near(transform.rotation, (expected * actual.dot(expected).signum()).to_array(), 1e-5);
}

/// The value of an unbound tween at `count` even steps after its start.
fn values<V: Value>(tween: Tween<(), V>, count: u32) -> Vec<V> {
    let motion = Motion::from(tween);
    let duration = motion.duration().unwrap().unwrap().as_secs();
    let mut timeline = Timeline::new(motion).unwrap();
    let value = |step| {
        timeline.seek(secs(duration * f64::from(step) / f64::from(count)), &mut ()).unwrap();
        timeline.value().unwrap()
    };
    (1..=count).map(value).collect()
}

#[test]
fn a_tween_to_a_value_starts_from_what_it_finds_on_entry() {
    let slide = tween(X).to(10.0, secs(1.0));
    let mut lone = Scene::playing(&slide);
    let mut delayed = Scene::playing(slide.delay(secs(1.0)));
    delayed.step(secs(0.9));
    lone.set_x(2.0);
    delayed.set_x(2.0);
    assert_eq!([lone.x_after(0.5), delayed.x_after(0.6)], [6.0, 6.0]);
}

#[test]
fn relative_tweens_stack_with_each_other_and_with_the_game() {
    let mut scene = Scene::playing(tween(X).by(4.0, secs(1.0)));
    scene.play(tween(X).by(16.0, secs(2.0)));
    assert_eq!(scene.x_after(0.5), 2.0 + 4.0);
    scene.set_x(106.0);
    assert_eq!(scene.xs(0.75), [114.0, 120.0]);
}

#[test]
fn a_relative_tween_rounds_once_however_many_steps_it_takes() {
    let mut scene = Scene::playing(tween(X).by(0.7, secs(10.0)));
    scene.set_x(1000.1);
    assert_eq!(scene.xs::<1000>(0.01)[999], 1000.1 + 0.7);
}

#[test]
fn a_single_axis_leaves_the_others_to_other_tweens() {
    let mut scene = Scene::playing(tween(TRANSLATION_Y).to(2.0, secs(1.0)));
    for (property, end) in
        [(X, 1.0), (TRANSLATION_Z, 3.0), (SCALE_X, 5.0), (SCALE_Y, 7.0), (SCALE_Z, 9.0)]
    {
        scene.play(tween(property).to(end, secs(1.0)));
    }
    assert_eq!(scene.after(0.5), Transform::new([0.5, 1.0, 1.5], Quat::IDENTITY, [3.0, 4.0, 5.0]));
}

#[test]
fn a_rotation_goes_the_short_way_at_an_even_rate() {
    let end = Rotation((-Quat::from_rotation_y(2.0)).into());
    let mut scene = Scene::playing(tween(ROTATION).to(end, secs(1.0)));
    assert_turned(scene.after(0.25), Quat::from_rotation_y(0.5));
    assert_eq!(scene.after(0.75).rotation, end.0);
}

#[test]
fn a_turn_may_go_round_several_times() {
    let tilted = Quat::from_rotation_x(0.4);
    let spin = tween(ROTATION).turn(Vec3::Y * 3.0, 2.5 * TAU, per_second(TAU));
    let mut scene = Scene::playing(sequence![set(ROTATION, Rotation(tilted.into())), spin]);
    for quarter in 1..=10 {
        assert_turned(scene.after(0.25), Quat::from_rotation_y(quarter as f32 * PI / 2.0) * tilted);
    }
    assert_turned(scene.after(0.25), Quat::from_rotation_y(PI) * tilted);
}

#[test]
fn an_angle_about_one_axis_passes_a_full_turn_and_keeps_the_others() {
    let (yaw, pitch) = (Quat::from_rotation_y, Quat::from_rotation_x);
    let start = set(ROTATION, Rotation((yaw(0.5) * pitch(0.3)).into()));
    let mut yawing =
        Scene::playing(sequence![start.clone(), tween(ROTATION_Y).to(10.5, secs(1.0))]);
    let mut pitching = Scene::playing(sequence![start, tween(ROTATION_X).by(10.0, secs(1.0))]);
    let mut rolling = Scene::playing(tween(ROTATION_Z).to(-10.0, secs(1.0)));
    for angle in (1..=10).map(|step| step as f32) {
        assert_turned(yawing.after(0.1), yaw(0.5 + angle) * pitch(0.3));
        assert_turned(pitching.after(0.1), yaw(0.5) * pitch(0.3 + angle));
        assert_turned(rolling.after(0.1), Quat::from_rotation_z(-angle));
    }
}

#[test]
fn colours_and_their_alpha_are_tweened() {
    let red = tween(COLOR).to(Color::rgb(1.0, 0.0, 0.5), secs(1.0));
    let mut scene = Scene::playing(together![red, tween(ALPHA).to(0.0, secs(2.0))]);
    scene.step(secs(0.5));
    assert_eq!(*scene.world.get::<&Color>(scene.entity).unwrap(), Color([1.0, 0.5, 0.75, 0.75]));
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Zoom(f32);

impl Value for Zoom {
    fn towards(&self, to: &Self, amount: f32) -> Self {
        Self(self.0 * (to.0 / self.0).powf(amount))
    }
}

#[test]
fn a_users_fields_accessors_and_types_are_tweened() {
    #[derive(Debug, PartialEq)]
    struct Panel {
        score: (u32, i64),
        corner: Vec3,
        title: String,
        zoom: Zoom,
        radius: f64,
    }
    let diameter =
        Property::new(|p: &Panel| p.radius * 2.0, |p, diameter| p.radius = diameter / 2.0);
    let second = secs(1.0);
    let mut scene = Scene::playing(together![
        tween(field!(Panel, score.0)).to(100, second),
        tween(field!(Panel, score.1)).by(-10, second),
        tween(field!(Panel, corner as [f32; 3])).to(Vec3::X.into(), second),
        tween(field!(Panel, title as Text)).to("Go on".into(), second),
        tween(field!(Panel, zoom)).to(Zoom(16.0), second),
        tween(diameter).to(6.0, second),
    ]);
    let panel = |score, corner, title: &str, zoom, radius| Panel {
        score,
        corner,
        title: title.into(),
        zoom: Zoom(zoom),
        radius,
    };
    scene.world.insert_one(scene.entity, panel((0, 1), Vec3::Y, "G", 1.0, 1.0)).unwrap();
    scene.step(secs(0.5));
    let expected = panel((50, -4), Vec3::new(0.5, 0.5, 0.0), "Go ", 4.0, 2.0);
    assert_eq!(*scene.world.get::<&Panel>(scene.entity).unwrap(), expected);
}

#[test]
fn integers_round_and_stop_at_their_limits() {
    assert_eq!(values(tween_value(10_u8).to(0, secs(1.0)), 3), [7, 3, 0]);
    assert_eq!(values(tween_value(0_u8).to(255, secs(1.0)).ease(Ease::OutBack), 2), [255, 255]);
    assert_eq!(
        values(tween_value(u64::MAX - 4).to(u64::MAX, secs(1.0)), 2),
        [u64::MAX - 2, u64::MAX]
    );
}

#[test]
fn text_is_typed_and_erased_by_whole_characters() {
    let shown = |from: &str, to: &str| {
        let tween = tween_value(Text::from(from)).to(to.into(), per_second(10.0));
        values(tween, 4).iter().map(Text::to_string).collect::<Vec<_>>()
    };
    assert_eq!(shown("", "né日🦀"), ["n", "né", "né日", "né日🦀"]);
    assert_eq!(shown("né日🦀!", "n"), ["né日🦀", "né日", "né", "n"]);
    assert_eq!(shown("old", "once!"), ["on", "onc", "once", "once!"]);
}

#[test]
fn an_unbound_tween_is_read_by_handle_up_to_its_last_value() {
    let mut scene = Scene::playing(wait(secs(9.0)));
    let count = tween_value(2.0_f32).to(4.0, secs(1.0));
    let handles = [scene.animator.play(None, &count).unwrap(), scene.play(count.speed(1.0))];
    assert_eq!(scene.animator.value(handles[0]), Some(2.0_f32));
    for expected in [Some(3.0_f32), Some(4.0), None] {
        scene.step(secs(0.5));
        assert_eq!(handles.map(|handle| scene.animator.value(handle)), [expected; 2]);
        assert_eq!(handles.map(|handle| scene.animator.value::<u8>(handle)), [None; 2]);
    }
}

#[test]
fn a_punch_swings_less_and_less_and_ends_where_it_began() {
    let swings = values(tween_value(0.1_f32).punch(2.0, 3, secs(1.0)), 6);
    assert_near(swings[..5].try_into().unwrap(), [2.1, 0.1, -1.1, 0.1, 0.5], 1e-5);
    assert_eq!(swings[5], 0.1);
}

#[test]
fn a_shake_is_seeded_bounded_and_ends_where_it_began() {
    let shake =
        |seed| values(tween_value([5.1_f32; 3]).shake([1.0, 1.0, 0.0], 20, seed, secs(1.0)), 200);
    let path = shake(7);
    assert_eq!(path, shake(7));
    assert_ne!(path, shake(8));
    assert_eq!(path[199], [5.1; 3]);
    for (step, &[x, y, z]) in path.iter().enumerate() {
        let bound = 1.05 - step as f32 / 200.0;
        assert_near([x, y], [5.1; 2], bound);
        assert_eq!(z, 5.1);
    }
    assert!(path.iter().any(|p| p[0] > 5.4) && path.iter().any(|p| p[0] < 4.8));
    assert!(path.iter().any(|p| (p[0] - p[1]).abs() > 0.3), "the axes move as one");
}

#[test]
fn a_jump_hops_in_parabolas() {
    let path = values(tween_value([0.0_f32; 2]).jump([8.0, 0.0], 4.0, 2, secs(1.0)), 8);
    let heights = [3.0, 4.0, 3.0, 0.0, 3.0, 4.0, 3.0, 0.0];
    assert_eq!(path, (1..=8).zip(heights).map(|(x, y)| [x as f32, y]).collect::<Vec<_>>());

    let mut scene =
        Scene::playing(tween(TRANSLATION).jump([2.0, 0.0, 0.0], 1.0, 1, secs(1.0)).relative());
    scene.set_x(10.0);
    assert_eq!(scene.after(0.5).translation, [11.0, 1.0, 0.0]);
}

#[test]
fn a_bezier_path_is_followed_at_even_speed() {
    // A quarter of the unit circle, to within 0.0003.
    let arc = [[1.0, 0.0], [1.0, 0.552_285], [0.552_285, 1.0], [0.0, 1.0]];
    for (step, point) in (1..).zip(values(tween_value([0.0; 2]).bezier(arc, secs(1.0)), 10)) {
        let (sin, cos) = (step as f32 * PI / 20.0).sin_cos();
        assert_near(point, [cos, sin], 1e-3);
    }
    let bunched = tween_value([0.0]).bezier([[0.0], [9.0], [10.0]], per_second(5.0));
    assert!(
        (Motion::from(bunched.clone()).duration().unwrap().unwrap().as_secs() - 2.0).abs() < 1e-5
    );
    assert_near(values(bunched, 4).concat().try_into().unwrap(), [2.5, 5.0, 7.5, 10.0], 1e-3);
}

#[test]
fn a_catmull_rom_path_passes_through_its_points_at_even_speed() {
    let points = [
        Vec3::ZERO,
        Vec3::X,
        Vec3::X,
        Vec3::new(6.0, 4.0, 0.0),
        Vec3::new(0.0, 5.0, 1.0),
        Vec3::ZERO,
    ];
    let path = values(tween_value([0.0; 3]).catmull_rom(points, secs(1.0)), 2000);
    let path: Vec<Vec3> = path.into_iter().map(Vec3::from).collect();
    let strides: Vec<Vec3> = path.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let mean = strides.iter().map(|stride| stride.length()).sum::<f32>() / strides.len() as f32;
    assert!(strides.iter().all(|stride| (stride.length() / mean - 1.0).abs() < 0.03));
    assert!(points.iter().all(|point| path.iter().any(|p| p.distance(*point) < mean)));
    assert!(strides[0].angle_between(strides[1998]) < 0.15, "the seam has a corner");
    assert_eq!(path[1999], Vec3::ZERO);
}

#[test]
fn a_speed_sets_the_duration_from_where_the_tween_starts() {
    let mut scene = Scene::playing(tween(TRANSLATION).to([4.0, 4.0, 0.0], per_second(2.0)));
    scene.set_x(1.0);
    assert_eq!(scene.animator.status(scene.handle).unwrap().duration, None);
    assert_eq!(scene.after(1.25).translation, [2.5, 2.0, 0.0]);
    assert_eq!(scene.step(secs(1.25)), [Finished]);

    let there = tween(X).by(-6.0, per_second(2.0));
    assert_eq!(there.yoyo().duration().unwrap(), Some(secs(6.0)));
}

#[test]
fn the_default_ease_is_for_tweens_that_name_none() {
    let mut scene = Scene::playing(tween(SCALE_X).to(2.0, secs(1.0)));
    scene.animator.set_default_ease(Ease::InQuad);
    scene.play(tween(X).to(1.0, secs(1.0)));
    scene.play(tween(TRANSLATION_Y).to(1.0, secs(1.0)).repeat(2));
    scene.play(tween(TRANSLATION_Z).to(1.0, secs(1.0)).ease(Ease::InCubic));
    assert_eq!(
        scene.after(0.5),
        Transform::new([0.25, 0.25, 0.125], Quat::IDENTITY, [1.5, 1.0, 1.0])
    );
}

#[test]
fn a_missing_component_cancels_the_motion_and_is_named() {
    struct Health(f32);
    let drain = tween(field!(Health, 0)).to(0.0, secs(1.0));
    for mut scene in [Scene::playing(&drain), Scene::playing(drain.delay(secs(0.1)))] {
        let events = scene.step(secs(2.0));
        let [.., Cancelled(Cancellation::MissingComponent(name))] = events[..] else {
            panic!("{events:?}")
        };
        assert!(name.ends_with("Health"));
    }
}

#[test]
fn tweens_that_make_no_sense_are_refused_with_the_reason() {
    let (second, zoom) = (secs(1.0), || tween_value(Zoom(1.0)));
    let refusals = [
        (refusal(tween(X).to(f32::NAN, second)), "NaN"),
        (refusal(tween(X).to(1.0, -second)), "negative"),
        (refusal(tween(X).by(1.0, per_second(0.0))), "above zero"),
        (refusal(tween(X).to(1.0, per_second(1.0)).yoyo()), "only be played alone"),
        (refusal(zoom().to(Zoom(2.0), per_second(1.0))), "no `distance`"),
        (refusal(zoom().by(Zoom(2.0), second)), "no `shifted`"),
        (refusal(tween(X).punch(1.0, 0, second)), "one swing"),
        (refusal(tween(ROTATION).turn([0.0; 3], 1.0, second)), "no direction"),
        (refusal(tween(TRANSLATION).bezier([[0.0; 3]; 5], second)), "4, 7, 10"),
        (refusal(tween(TRANSLATION).catmull_rom([[0.0; 3]], second)), "two points"),
        (refusal(tween(SCALE).catmull_rom([[0.0; 3], [f32::NAN; 3], [1.0; 3]], second)), "finite"),
    ];
    for (refusal, cause) in refusals {
        assert!(refusal.contains(cause), "{refusal:?} does not say {cause:?}");
    }
    let slide = tween(X).to(1.0, Time::ZERO);
    for error in [Animator::new().play(None, &slide), Animator::new().play(None, slide.yoyo())] {
        assert!(error.unwrap_err().to_string().contains("needs an entity"));
    }
}

#[test]
fn a_delayed_tween_from_a_value_shows_that_again_once_it_is_restarted() {
    for steps in [0, 1, 9] {
        let mut scene = Scene::playing(tween(X).from(5.0, secs(0.2)).delay(secs(0.5)));
        scene.control().keep();
        (0..steps).for_each(|_| _ = scene.step(secs(0.1)));
        scene.animator.motions(scene.handle).restart(&mut scene.world);
        assert_eq!(scene.x_after(0.1), 5.0);
    }
}
