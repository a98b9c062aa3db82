//! Attachments, edits between sampling and matrices, and IK.

use std::f32::consts::FRAC_PI_2;

use animbake::hecs::{Entity, World};
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, assert_same_turn, baked, pose_bits, seeded};
use glam::{Quat, Vec3};
use proptest::prelude::*;

use crate::clips;

/// A straight arm up y, with bones of 1, whose shoulder moves 1 along x each second.
fn arm() -> Clip {
    let [clip] = clips(
        &Blob::chain(&["shoulder", "elbow", "hand"], [0.0, 1.0, 0.0])
            .clip("slide", 9.0)
            .x(|t| t)
            .load(),
    );
    clip
}

fn character(world: &mut World, place: Transform) -> Entity {
    let clip = arm();
    world.spawn((Pose::new(&clip.rig()), Player::new(clip), place))
}

fn place(world: &World, entity: Entity) -> Transform {
    *world.get::<&Transform>(entity).unwrap()
}

#[test]
fn a_riders_sword_is_at_its_hand_in_the_same_step() {
    let mut world = World::new();
    let mut animator = Animator::new();
    let sword = world.spawn((Transform::IDENTITY,));
    let rider = character(&mut world, Transform::IDENTITY);
    let turn = Quat::from_rotation_y(FRAC_PI_2);
    let horse = character(&mut world, Transform::new([10.0, 0.0, 0.0], turn, [1.0; 3]));
    world
        .insert_one(sword, Attachment::new(rider, 2).offset(Transform::at([0.0, 0.5, 0.0])))
        .unwrap();
    world.insert_one(rider, Attachment::new(horse, 1)).unwrap();
    for step in [1.0, 2.0, 3.0] {
        animator.step(&mut world, secs(1));
        assert_near(place(&world, rider).translation, [10.0, 1.0, -step], 1e-5);
        assert_near(place(&world, sword).translation, [10.0, 3.5, -2.0 * step], 1e-5);
        assert_same_turn(place(&world, sword).rotation, turn);
    }
}

#[test]
fn a_shared_pose_carries_attachments_at_its_own_place() {
    let mut world = World::new();
    let leader = character(&mut world, Transform::IDENTITY);
    let follower = world.spawn((SharedPose(leader), Transform::at([0.0, 0.0, 7.0])));
    let sword = world.spawn((Attachment::new(follower, 2), Transform::IDENTITY));
    Animator::new().step(&mut world, secs(1));
    assert_near(place(&world, sword).translation, [1.0, 2.0, 7.0], 1e-6);
}

#[test]
fn a_ring_a_lost_carrier_and_a_missing_node_leave_transforms_alone() {
    let mut world = World::new();
    let start = Transform::at([4.0; 3]);
    let [a, b, gone, whole] = [(); 4].map(|()| character(&mut world, start));
    world.despawn(gone).unwrap();
    world.insert_one(a, Attachment::new(b, 1)).unwrap();
    world.insert_one(b, Attachment::new(a, 1)).unwrap();
    let [orphan, astray] =
        [(gone, 1), (whole, 3)].map(|(on, node)| world.spawn((Attachment::new(on, node), start)));
    Animator::new().step(&mut world, secs(1));
    assert_eq!([a, b, orphan, astray].map(|entity| place(&world, entity)), [start; 4]);
}

#[test]
fn an_edit_reaches_matrices_and_attachments_and_lasts_one_step() {
    let mut world = World::new();
    let mut animator = Animator::new();
    let body = character(&mut world, Transform::IDENTITY);
    let sword = world.spawn((Attachment::new(body, 2), Transform::IDENTITY));
    animator.step_with(&mut world, secs(1), |world| {
        let pose = world.query_one_mut::<&mut Pose>(body).unwrap();
        pose.set_local(
            1,
            Transform { rotation: Quat::from_rotation_z(FRAC_PI_2).into(), ..pose.local(1) },
        );
    });
    assert_near(place(&world, sword).translation, [0.0, 1.0, 0.0], 1e-6);
    animator.step(&mut world, secs(1));
    assert_near(place(&world, sword).translation, [2.0, 2.0, 0.0], 1e-6);
}

fn at(pose: &Pose, node: usize) -> Vec3 {
    pose.matrices()[node].translation().into()
}

#[test]
fn two_bones_bend_towards_the_pole_and_stretch_towards_what_is_too_far() {
    let rig = arm().rig();
    let solved = |target: [f32; 3], pole, weight| {
        let mut goal =
            IkGoal::two_bone(&rig, "shoulder", "elbow", "hand").unwrap().towards(target, weight);
        goal.pole = pole;
        let mut pose = Pose::new(&rig);
        goal.solve(&mut pose);
        pose
    };
    // Bones of 1 and a reach of 1.2 make two triangles of 0.6, 0.8 and 1.
    let bent = solved([1.2, 0.0, 0.0], Some([0.0, 0.0, -5.0]), 1.0);
    assert_near(at(&bent, 1).into(), [0.6, 0.0, -0.8], 1e-5);
    assert_near(at(&bent, 2).into(), [1.2, 0.0, 0.0], 1e-5);
    assert_near(at(&solved([0.0, -9.0, 0.0], None, 1.0), 2).into(), [0.0, -2.0, 0.0], 1e-3);
    assert_near(
        at(&solved([9.0, 0.0, 0.0], None, 0.5), 2).into(),
        [2f32.sqrt(), 2f32.sqrt(), 0.0],
        1e-3,
    );
    for (target, weight) in [([1.0; 3], 0.0), ([f32::NAN; 3], 1.0), ([0.0; 3], 1.0)] {
        assert_eq!(pose_bits(&solved(target, None, weight)), pose_bits(&Pose::new(&rig)));
    }
    assert!(IkGoal::two_bone(&rig, "hand", "elbow", "shoulder").is_err());
}

#[test]
fn a_look_is_in_world_space_and_does_not_build_up() {
    let mut world = World::new();
    let mut animator = Animator::new();
    let body = character(&mut world, Transform::at([0.0, 0.0, 5.0]));
    let look = IkGoal::look_at(&arm().rig(), "hand", [0.0, 0.0, 1.0]).unwrap();
    world.insert_one(body, Modifiers::new().with(look.towards([3.0, 2.0, 5.0], 0.5))).unwrap();
    for culled in [false, false, true] {
        world.get::<&mut Pose>(body).unwrap().set_culled(culled);
        animator.step(&mut world, Time::ZERO);
        assert_same_turn(
            world.get::<&Pose>(body).unwrap().local(2).rotation,
            Quat::from_rotation_y(FRAC_PI_2 / 2.0),
        );
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_leg_reaches_any_point_in_range_under_any_root(
        way in prop::array::uniform3(-1.0..1.0f32),
        reach in 0.3..0.98f32,
        time in 0.0..0.6,
        scale in prop::sample::select(vec![[1.0; 3], [0.01; 3], [-2.0, 2.0, 2.0]]),
    ) {
        let library = baked("humanoid");
        let rig = library.rig();
        let names = ["thigh_l", "shin_l", "foot_l"];
        let [thigh, shin, foot] = names.map(|name| rig.node(name).unwrap());
        let mut pose = Pose::new(&rig);
        pose.sample(&library.clip("run").unwrap(), secs(time)).unwrap();
        pose.set_local(rig.node("root").unwrap(), Transform::new([0.0; 3], Quat::from_rotation_x(1.0), scale));
        pose.update_matrices();
        let length = at(&pose, thigh).distance(at(&pose, shin)) + at(&pose, shin).distance(at(&pose, foot));
        let target = at(&pose, thigh) + Vec3::from(way).normalize() * length * reach;
        let mut goal = IkGoal::two_bone(&rig, names[0], names[1], names[2]).unwrap().towards(target, 1.0);
        goal.pole = Some([0.0, 0.0, 10.0]);
        goal.solve(&mut pose);
        assert_near(at(&pose, foot).into(), target.into(), 1e-4 * length);
    }
}
