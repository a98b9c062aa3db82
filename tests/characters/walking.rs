//! Foot placement in motion: stairs, jumps, locks and platforms.

use animbake::*;
use animbake_tests::{Game, assert_near, baked};
use glam::{Affine3A, Quat, Vec3};

const LEGS: [[&str; 3]; 2] = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
const UP: [f32; 3] = [0.0, 1.0, 0.0];

/// The hips and the ankles in the world.
type Frame = [Vec3; 3];

struct Walker {
    game: Game,
    entity: hecs::Entity,
    /// That of the ground.
    normal: [f32; 3],
}

impl Walker {
    /// The game moves it, and its walk covers 1.2 a second.
    fn new(clip: &str, locks: bool) -> Self {
        let library = baked("hero");
        let mut feet = FootPlacement::new(&library.rig(), "hips", LEGS).unwrap();
        feet.locks = locks;
        let mut game = Game::default();
        let player = Player::new(library.clip(clip).unwrap());
        let entity = game.character(player, (Modifiers::new().with_named("feet", feet),));
        Self { game, entity, normal: UP }
    }

    fn feet(&mut self) -> &mut FootPlacement {
        self.game.get::<Modifiers>(self.entity).get_mut("feet").unwrap()
    }

    /// The ground's height is given under each of the clip's ankles, by their z.
    fn step(&mut self, place: Transform, ground: impl Fn(f32) -> f32) -> Frame {
        *self.game.get(self.entity) = place;
        let entity = self.entity;
        self.game.animator.step_with(&mut self.game.world, Time::hz(60), |world| {
            let (pose, modifiers) = world.query_one_mut::<(&Pose, &mut Modifiers)>(entity).unwrap();
            for (leg, [.., foot]) in LEGS.into_iter().enumerate() {
                let foot = place.to_matrix() * pose.matrices()[pose.rig().node(foot).unwrap()];
                let height = ground(foot.translation()[2]);
                let feet = modifiers.get_mut::<FootPlacement>("feet").unwrap();
                feet.set_ground(leg, height, self.normal);
            }
        });
        let place = Affine3A::from(place.to_matrix());
        ["hips", "foot_l", "foot_r"]
            .map(|node| place.transform_point3(self.game.at(entity, node).into()))
    }

    fn play(
        &mut self,
        seconds: u32,
        place: impl Fn(f32) -> Transform,
        ground: impl Fn(f32) -> f32,
    ) -> Vec<Frame> {
        (1..=60 * seconds).map(|frame| self.step(place(frame as f32 / 60.0), &ground)).collect()
    }
}

fn fastest(frames: &[Frame], measure: impl Fn(Frame, Frame) -> f32) -> f32 {
    frames.windows(2).map(|pair| measure(pair[0], pair[1])).fold(0.0, f32::max)
}

fn fastest_foot(frames: &[Frame]) -> f32 {
    fastest(frames, |a, b| a[1].distance(b[1]).max(a[2].distance(b[2])))
}

#[test]
fn the_hips_rise_and_fall_smoothly_on_stairs_whether_the_entity_ramps_or_snaps() {
    let flat = Walker::new("walk", false).play(4, |t| Transform::at([0.0, 0.0, 1.2 * t]), |_| 0.0);
    for step in [0.2, -0.2, 0.1] {
        let stairs = |z: f32| step * (z / 0.4).round();
        let ramp = |z: f32| step * z / 0.4;
        for (height, locks) in
            [(&ramp as &dyn Fn(f32) -> f32, false), (&ramp, true), (&stairs, true)]
        {
            let place = |time: f32| Transform::at([0.0, height(1.2 * time), 1.2 * time]);
            let frames = Walker::new("walk", locks).play(4, place, stairs);
            // The ramp alone takes 0.01 a frame.
            let rise = fastest(&frames, |a, b| (b[0].y - a[0].y).abs());
            assert!(rise < 0.035, "{rise} on steps of {step}");
            assert!(fastest_foot(&frames) < fastest_foot(&flat) + 0.03);

            // A foot that has stood for a while is on its stair.
            for (frames, flat) in frames.windows(12).zip(flat.windows(12)) {
                for foot in [1, 2].into_iter().filter(|&i| flat[0][i].distance(flat[11][i]) < 0.005)
                {
                    let height = frames[11][foot].y - stairs(flat[11][foot].z);
                    assert_near([height], [flat[11][foot].y], 0.02);
                }
            }
        }
    }
}

#[test]
fn the_hips_do_not_drop_at_once_for_a_foot_that_is_coming_down_a_slope() {
    let speed = baked("hero").clip("run").unwrap().ground_speed();
    let [flat, downhill] = [0.0, -0.3].map(|slope| {
        let place = |time: f32| Transform::at([0.0, slope * speed * time, speed * time]);
        let mut walker = Walker::new("run", true);
        walker.normal = [0.0, 1.0, -slope];
        let frames = walker.play(3, place, |z| slope * z);
        Vec::from_iter(frames.iter().map(|[hips, ..]| hips.y - slope * hips.z))
    });
    // The feet are at most 0.3 of the speed higher or lower in each second, as they pass the hips.
    for (flat, downhill) in flat.windows(2).zip(downhill.windows(2)) {
        let drop = (downhill[0] - downhill[1]) - (flat[0] - flat[1]);
        assert!(drop < 0.3 * speed / 60.0, "{drop} at {speed}");
    }
}

#[test]
fn the_hips_and_a_foot_lag_as_far_behind_changing_ground_at_any_size_of_step() {
    let lags = [10, 60, 240].map(|rate| {
        let mut walker = Walker::new("idle", false);
        walker.game.get::<Player>(walker.entity).set_speed(0.0);
        walker.game.step(0.0);
        let hips = walker.game.at(walker.entity, "hips")[1];
        let sole = walker.game.matrix(walker.entity, "foot_l").y_axis;
        for frame in 1..=rate {
            let share = frame as f32 / rate as f32;
            let normal = Quat::from_rotation_x(0.3 * share) * Vec3::Y;
            (0..2).for_each(|leg| walker.feet().set_ground(leg, 0.2 * share, normal));
            walker.game.animator.step(&mut walker.game.world, Time::hz(rate));
        }
        let tilt = walker.game.matrix(walker.entity, "foot_l").y_axis.angle_between(sole);
        [0.2 - (walker.game.at(walker.entity, "hips")[1] - hips), 0.3 - tilt]
    });
    // Behind a steady change, a spring of rate 11 lags by 2/11 s, and an easing of rate 14 by 1/14 s.
    lags.into_iter().for_each(|lags| assert_near(lags, [0.2 * 2.0 / 11.0, 0.3 / 14.0], 3e-3));
}

#[test]
fn a_character_does_not_squat_in_a_jump_or_land_with_its_feet_in_the_ground() {
    let standing = Walker::new("idle", false).play(2, |_| Transform::IDENTITY, |_| 0.0);
    for speed in [2.5, 4.0, 6.0] {
        let height = |time: f32| ((time - 0.2) * (speed - 4.9 * (time - 0.2))).max(0.0);
        let frames =
            Walker::new("idle", true).play(2, |t| Transform::at([0.0, height(t), 0.0]), |_| 0.0);
        for (frame, (jumping, standing)) in (1..).zip(frames.iter().zip(&standing)) {
            let lift = Vec3::Y * height(frame as f32 / 60.0);
            (0..3).for_each(|i| assert_near(jumping[i].into(), (standing[i] + lift).into(), 0.01));
        }
    }
}

#[test]
fn the_feet_and_the_hips_go_with_a_lift_with_no_lag() {
    let standing = Walker::new("idle", false).play(2, |_| Transform::IDENTITY, |_| 0.0);
    let mut walker = Walker::new("idle", true);
    for (frame, standing) in standing.into_iter().enumerate() {
        let height = 0.05 * (frame as f32 - 30.0).clamp(0.0, 60.0);
        let riding = walker.step(Transform::at([0.0, height, 0.0]), |_| height);
        (0..3).for_each(|i| assert_near([riding[i].y - height], [standing[i].y], 2e-3));
    }
}

/// How far the feet slide in all, in the frames in which the clip at its own speed has them still.
fn sliding(frames: &[Frame]) -> f32 {
    let own = Walker::new("walk", false).play(4, |t| Transform::at([0.0, 0.0, 1.2 * t]), |_| 0.0);
    let steps = frames.windows(2).zip(own.windows(2)).flat_map(|(frames, own)| {
        let is_still = move |&foot: &usize| own[0][foot].distance(own[1][foot]) < 5e-4;
        [1, 2]
            .into_iter()
            .filter(is_still)
            .map(|foot| (frames[1][foot] - frames[0][foot]).with_y(0.0).length())
    });
    steps.sum()
}

#[test]
fn locked_feet_stay_put_when_the_entity_is_too_fast_too_slow_or_turning_and_let_go_smoothly() {
    let paths: [fn(f32) -> Transform; 3] = [
        |time| Transform::at([0.0, 0.0, 1.55 * time]),
        |time| Transform::at([0.1 * time, 0.0, 0.9 * time]),
        |time| {
            let turn = Quat::from_rotation_y(time);
            Transform::new(turn * Vec3::NEG_X * 1.2, turn, [1.0; 3])
        },
    ];
    for path in paths {
        let [free, locked] =
            [false, true].map(|locks| Walker::new("walk", locks).play(4, path, |_| 0.0));
        let [slid, held] = [&free, &locked].map(|frames| sliding(frames));
        assert!(slid > 0.25 && held < 0.1 * slid, "{slid} and {held}");
        assert!(fastest_foot(&locked) < 1.5 * fastest_foot(&free));
    }
}

#[test]
fn locked_feet_stay_put_through_a_blend_to_another_stance() {
    let moved = |locks| {
        let mut walker = Walker::new("idle", locks);
        let before = walker.step(Transform::IDENTITY, |_| 0.0);
        let attack =
            baked("hero").clip("attack").unwrap().once().starting_at(secs(0.45)).speed(0.0);
        let player = walker.game.get::<Player>(walker.entity);
        let layer = player.add_layer(Layer::local().weight(0.4)).unwrap();
        player.fade_layer(layer, attack, secs(0.3)).unwrap();
        let after = walker.play(1, |_| Transform::IDENTITY, |_| 0.0)[59];
        [1, 2].map(|foot| (after[foot] - before[foot]).with_y(0.0).length()).iter().sum::<f32>()
    };
    assert!(moved(false) > 0.05 && moved(true) < 2e-3, "{} {}", moved(false), moved(true));
}

#[test]
fn a_character_that_turns_on_the_spot_moves_one_foot_at_a_time() {
    let turning =
        |time: f32| Transform::new([0.0; 3], Quat::from_rotation_y(1.5 * time.min(2.0)), [1.0; 3]);
    let frames = Walker::new("idle", true).play(3, turning, |_| 0.0);
    let moves = |pair: &[Frame]| [1, 2].map(|foot| pair[0][foot].distance(pair[1][foot]) > 1e-3);
    assert!(frames.windows(2).filter(|pair| moves(pair) == [true; 2]).count() < 5);
    assert!(fastest_foot(&frames) < 0.03);
    // It has come round: its left foot is on the other side.
    assert!(frames[0][1].x > 0.05 && frames[179][1].x < -0.05);
}

#[test]
fn locked_feet_go_along_with_a_platform_and_a_teleport() {
    let standing = Walker::new("idle", false).play(2, |_| Transform::IDENTITY, |_| 0.0);
    let platform = |frame: usize| {
        let time = frame as f32 / 60.0;
        Transform::new([2.0 * time, time, 0.0], Quat::from_rotation_y(time), [1.0; 3])
    };
    let mut walker = Walker::new("idle", true);
    for (frame, standing) in standing.into_iter().enumerate() {
        let spot = Transform::at([if frame < 60 { 1.0 } else { 30.0 }, 0.0, 0.0]);
        let place = platform(frame + 1).to_matrix() * spot.to_matrix();
        walker.game.get::<Modifiers>(walker.entity).ride(&platform(frame), &platform(frame + 1));
        let riding = walker.step(place.to_transform(), |_| place.translation()[1]);
        let expected = standing.map(|joint| Affine3A::from(place).transform_point3(joint));
        (0..3).for_each(|i| assert_near(riding[i].into(), expected[i].into(), 5e-3));
    }
}

#[test]
fn locks_hold_through_a_hit_stop_and_a_rollback_and_go_on_from_a_save() {
    let path = |frame: u32| Transform::at([0.0, 0.0, 0.027 * frame as f32]);
    let stairs = |z: f32| 0.15 * z.floor();
    let mut walker = Walker::new("walk", true);
    let before = (0..50).map(|frame| walker.step(path(frame), stairs)).last().unwrap();
    walker.game.world.insert_one(walker.entity, TimeScale::new(0.0)).unwrap();
    (0..30).for_each(|_| assert_eq!(walker.step(path(49), stairs), before));
    walker.game.get::<TimeScale>(walker.entity).set(1.0);

    let mut loaded = Walker::new("walk", true);
    let text = serde_json::to_string(&walker.feet().state()).unwrap();
    loaded.feet().set_state(&serde_json::from_str(&text).unwrap());
    *loaded.game.get(loaded.entity) = walker.game.get::<Player>(walker.entity).clone();
    let snapshot = walker.game.capture();
    let go_on =
        |walker: &mut Walker| Vec::from_iter((50..90).map(|at| walker.step(path(at), stairs)));
    let expected = go_on(&mut walker);
    walker.game.restore(&snapshot);
    assert!(go_on(&mut walker) == expected && go_on(&mut loaded) == expected);
}
