//! Root motion, reported and applied.

use std::f32::consts::FRAC_PI_2;

use animbake::hecs::World;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, assert_same_turn};
use glam::Quat;

use crate::clips;

fn walked(player: Player, from: Transform, steps: impl IntoIterator<Item = Time>) -> Transform {
    let mut world = World::new();
    let mut animator = Animator::new();
    let walker = world.spawn((player, from, RootMotion::applied()));
    steps.into_iter().for_each(|step| _ = animator.step(&mut world, step));
    *world.query_one_mut::<&Transform>(walker).unwrap()
}

/// Goes 1 along z and turns a quarter.
fn corner() -> Clip {
    let [clip] =
        clips(&Blob::prop().clip("corner", 1.0).travel(|t| [0.0, 0.0, t, t * FRAC_PI_2]).load());
    clip
}

#[test]
fn a_turn_comes_out_the_same_in_steps_of_any_size() {
    for (step, count) in [(Time::hz(60), 70), (secs(0.37), 3), (secs(5), 1)] {
        let end = walked(Player::new(corner().once()), Transform::IDENTITY, vec![step; count]);
        assert_same_turn(end.rotation, Quat::from_rotation_y(FRAC_PI_2));
        assert_near(end.translation, [0.0, 0.0, 1.0], 1e-5);
    }
}

#[test]
fn four_corners_in_one_step_come_back_to_the_start() {
    let after = |loops| walked(Player::new(corner().looped()), Transform::IDENTITY, [secs(loops)]);
    assert_near(after(2).translation, [1.0, 0.0, 1.0], 1e-6);
    assert_near(after(4).translation, [0.0; 3], 1e-6);
    assert_same_turn(after(4).rotation, Quat::IDENTITY);
    assert_near(after(-1).translation, [1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn it_follows_the_heading_and_scale_of_the_entity() {
    let from = Transform::new([5.0, 0.0, 0.0], Quat::from_rotation_y(FRAC_PI_2), [2.0; 3]);
    assert_near(walked(Player::new(corner()), from, [secs(1)]).translation, [7.0, 0.0, 0.0], 1e-6);
}

#[test]
fn a_blend_travels_by_its_weights_and_a_seek_not_at_all() {
    let blob = Blob::prop().clip("slow", 1.0).travel(|t| [0.0, 0.0, t, 0.0]);
    let [slow, fast] = clips(&blob.clip("fast", 1.0).travel(|t| [0.0, 0.0, 3.0 * t, 0.0]).load());
    let mut player = Player::new(BlendSpace::line(0, [(0.0, slow), (1.0, fast)]).unwrap());
    player.set_parameter(0, 0.25);
    player.seek(secs(10.8));
    let mut world = World::new();
    let walker = world.spawn((player, Transform::IDENTITY, RootMotion::reported()));
    Animator::new().step(&mut world, secs(0.5));
    let (root, place) = world.query_one_mut::<(&RootMotion, &Transform)>(walker).unwrap();
    assert_near(root.delta.translation, [0.0, 0.0, 0.75], 1e-6);
    assert_eq!(*place, Transform::IDENTITY);
}
