//! A character goes where it is told, on its feet.

use animbake::*;
use glam::{Quat, Vec2, Vec3};

use crate::baking::{bake, takes};
use crate::character::{Character, FRAME, along, roam};

#[test]
fn it_takes_up_each_velocity_and_faces_that_way_with_its_feet_planted() {
    let mut hero = Character::new(roam());
    // The takes keep up only 1.2 and 3.5 m/s, and turn only to the left.
    let course =
        [[0.0, 1.2], [-1.2, 0.0], [0.3, 0.4], [0.0, 0.0], [1.0, -1.1], [-2.0, 1.5], [3.8, 0.0]];
    for velocity in course.into_iter().chain([[0.0, 0.0], [-0.8, 0.0]]) {
        let change = hero.steer(along(velocity)).watch(1.5);
        let steady = hero.assert_goes(velocity);
        let speed = Vec2::from(velocity).length();
        let least = if speed < 1.6 { 0.85 } else { 0.2 };
        assert!(steady.planted > least, "{velocity:?}: planted in {}", steady.planted);
        assert!(
            change.jolt.max(steady.jolt) < 1.0,
            "{velocity:?}: {} {}",
            change.jolt,
            steady.jolt
        );
        assert!(speed == 0.0 || hero.front().angle_to(velocity.into()).abs() < 0.1, "{velocity:?}");
    }
}

#[test]
fn it_does_not_hop_between_frames_that_are_as_good() {
    for speed in [0.0, 0.7, 1.2, 1.5] {
        let jumps = Character::new(roam()).steer(along([0.0, speed])).play(2.0).watch(10.0).jumps;
        assert!(jumps <= 10, "{jumps} jumps in 10 s at {speed} m/s");
    }
}

#[test]
fn with_a_facing_it_walks_backwards_and_turns_on_the_spot() {
    let mut hero = Character::new(roam());
    hero.steer(Steering::new([0.0, 0.0, -0.9]).facing(Vec3::Z)).play(1.5);
    assert!(hero.assert_goes([0.0, -0.9]).planted > 0.85);
    assert!(hero.front().y > 0.99 && hero.playing().clip.name().starts_with("WalkBack"));

    let before = hero.steer(Vec3::ZERO).play(2.0).position();
    hero.steer(Steering::default().facing(Vec3::X)).play(3.0).assert_goes([0.0, 0.0]);
    assert!(hero.front().x > 0.97 && hero.position().distance(before) < 0.5);
}

#[test]
fn where_no_take_strafes_its_facing_gives_way_and_its_velocity_does_not() {
    // The takes go only forwards and backwards, and a stride is bent by 16°.
    for (degrees, speed, off) in
        [(10.0, 1.2, 0.0), (60.0, 1.2, 44.0), (120.0, 1.0, 44.0), (90.0, 3.5, 74.0)]
    {
        let (x, z) = f32::to_radians(degrees).sin_cos();
        let velocity = [x * speed, z * speed];
        let mut hero = Character::new(roam());
        hero.steer(Steering::new(along(velocity)).facing(Vec3::Z)).play(2.5).assert_goes(velocity);
        let found = hero.front().angle_to(Vec2::Y).abs().to_degrees();
        assert!((found - off).abs() < 4.0, "{found}° off at {degrees}°");
    }
}

#[test]
fn it_sets_off_and_turns_though_no_take_does() {
    let library = bake(&takes(), "match = ['Stand', 'Walk', 'Run']").unwrap();
    let mut hero = Character::new(library.graph("roam").unwrap());
    for velocity in [[1.2, 0.0], [0.0, 0.0], [-3.5, 0.0], [0.0, 0.0], [0.0, 0.6]] {
        hero.steer(along(velocity)).play(2.5).assert_goes(velocity);
    }
}

#[test]
fn a_wish_that_is_nan_or_far_too_fast_gives_the_nearest_motion() {
    let mut hero = Character::new(roam());
    hero.steer(Steering::new([f32::NAN; 3]).facing([f32::NAN; 3]).led_by([f32::NAN; 3]));
    hero.assert_goes([0.0, 0.0]);
    for speed in [100.0, f32::MAX, f32::INFINITY] {
        // A run is hurried by a quarter at most.
        hero.steer([speed, 0.0, 0.0]).play(2.0).assert_goes([3.5 * 1.25, 0.0]);
        assert!(hero.node("head").is_finite());
    }
}

#[test]
fn a_wish_is_in_the_world_however_the_character_is_turned_scaled_or_mirrored() {
    for scale in [[1.0; 3], [2.0; 3], [-1.0, 1.0, 1.0]] {
        let place = Transform::new([500.0, 3.0, -80.0], Quat::from_rotation_y(2.0), scale);
        let mut hero = Character::at(roam(), place);
        hero.steer(along([0.0, 1.2 * scale[1]])).play(2.0).assert_goes([0.0, 1.2 * scale[1]]);
        assert!(hero.playing().clip.name().starts_with("Walk"));
    }
}

#[test]
fn a_controller_that_leads_has_it_within_a_third_of_a_leg() {
    let mut hero = Character::new(roam());
    let mut leader = Vec3::ZERO;
    for velocity in [[0.0, 1.2], [3.0, 0.0], [-3.0, 0.0], [0.0, 0.0]].map(along) {
        for _ in 0..150 {
            hero.steer(Steering::new(velocity).led_by(leader)).step(FRAME);
            leader += velocity / 60.0;
            // A turn back between two beats takes the leader 0.1 m from where it was heading.
            let gap = along(hero.position().into()).distance(leader);
            assert!(gap < 0.84 / 3.0 + 0.11, "{gap} m from it at {velocity}");
        }
    }
    assert!(hero.assert_goes([0.0, 0.0]).planted > 0.99);
}

#[test]
fn a_platform_or_a_teleport_does_not_drag_its_feet() {
    let [mut carried, mut left] = [(); 2].map(|()| Character::new(roam()));
    for hero in [&mut carried, &mut left] {
        hero.steer(along([0.0, 1.2])).step(FRAME);
    }
    for step in 0..120 {
        carried.get::<Transform>().translation[0] += if step == 50 { 30.0 } else { 0.05 };
        carried.step(FRAME);
        left.step(FRAME);
    }
    let [carried, left] = [carried, left].map(|mut hero| animbake_tests::pose_bits(hero.get()));
    assert!(carried == left);
}

#[test]
fn steps_of_any_size_and_a_time_scale_lead_to_the_same_place() {
    let played = |span: Time, scale: f32| {
        let mut hero = Character::new(roam());
        hero.world.insert_one(hero.entity, TimeScale::new(scale)).unwrap();
        for velocity in [[0.0, 1.2], [3.0, 0.0], [0.0, 0.0]] {
            hero.steer(along(velocity));
            let steps = 2.0 / f64::from(scale) / span.as_secs();
            (0..steps.round() as usize).for_each(|_| _ = hero.step(span));
        }
        (hero.position(), hero.playing())
    };
    let (position, playing) = played(FRAME, 1.0);
    for (span, scale) in [(Time::hz(144), 1.0), (Time::hz(7), 1.0), (secs(2), 1.0), (FRAME, 0.5)] {
        let (other, theirs) = played(span, scale);
        assert!(other.distance(position) < 0.002, "{span}: {other} and {position}");
        assert!(theirs.clip.name() == playing.clip.name());
        assert!((theirs.time - playing.time).as_secs().abs() < 0.002);
    }
}

#[test]
fn with_no_world_it_goes_by_its_own_root_motion_and_outlives_any_step() {
    let mut machine = roam();
    let mut player = machine.player();
    let mut place = Transform::IDENTITY;
    machine.steer([-1.2, 0.0, 0.0]);
    machine.step(&mut player, secs(2), drop).apply(&mut place);
    let before = place.translation[0];
    machine.step(&mut player, secs(10), drop).apply(&mut place);
    assert!((place.translation[0] - before + 12.0).abs() < 0.2, "{place:?}");

    machine.step(&mut player, Time::MAX, drop);
    machine.step(&mut player, secs(3), drop);
    let speed = Vec3::from(machine.step(&mut player, secs(1), drop).translation).length();
    assert!((speed - 1.2).abs() < 0.1, "{speed}");
}
