//! What the CPU still does for a character that is posed on the GPU.

use animbake::hecs::{Entity, World};
use animbake::*;
use animbake_tests::{assert_near, baked, pose_bits};

fn slope([x, _, z]: [f32; 3]) -> Option<(f32, [f32; 3])> {
    Some((0.1 * x + 0.05 * z, [-0.1, 1.0, -0.05]))
}

fn find_ground(world: &mut World) {
    for (modifiers, pose, place) in world.query_mut::<(&mut Modifiers, &Pose, &Transform)>() {
        modifiers.get_mut::<FootPlacement>(0).unwrap().find_ground(pose, place, slope);
    }
}

fn shown(animator: &Animator, world: &mut World, entity: Entity) -> Pose {
    let mut pose = Pose::empty(&baked("prop").rig());
    assert!(animator.read_pose(world, entity, &mut pose));
    pose
}

#[test]
fn locked_feet_find_the_same_ground_with_no_pose() {
    let hero = baked("hero");
    let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    let feet =
        Modifiers::new().with(FootPlacement::new(&hero.rig(), "hips", legs).unwrap().locked());
    for is_inside_step in [true, false] {
        let mut world = World::new();
        let mut animator = Animator::new();
        let [on_cpu, on_gpu] = [(); 2].map(|()| {
            let player = Player::new(hero.clip("walk").unwrap());
            world.spawn((
                player,
                Pose::new(&hero.rig()),
                feet.clone(),
                RootMotion::applied(),
                Transform::IDENTITY,
            ))
        });
        world.insert_one(on_gpu, OnGpu).unwrap();
        for _ in 0..90 {
            if is_inside_step {
                animator.step_with(&mut world, Time::hz(60), find_ground);
            } else {
                find_ground(&mut world);
                animator.step(&mut world, Time::hz(60));
            }
            let [expected, found] =
                [on_cpu, on_gpu].map(|own| pose_bits(&shown(&animator, &mut world, own)));
            assert!(found == expected);
        }
        assert!(world.get::<&Pose>(on_gpu).unwrap().is_empty());
    }
}

#[test]
fn a_pose_that_the_game_edits_comes_back_to_the_cpu() {
    let hero = baked("hero");
    let mut world = World::new();
    let mut animator = Animator::new();
    let entity =
        world.spawn((Player::new(hero.clip("walk").unwrap()), Pose::empty(&hero.rig()), OnGpu));
    let raised = Transform::at([0.0, 3.0, 0.0]);
    for _ in 0..2 {
        animator.step_with(&mut world, Time::hz(60), |world| {
            world.get::<&mut Pose>(entity).unwrap().set_local(1, raised);
        });
    }
    assert_eq!(shown(&animator, &mut world, entity).local(1), raised);
}

#[test]
fn an_empty_pose_reads_as_the_rest_pose() {
    let rig = baked("morph").rig();
    let (empty, rest) = (Pose::empty(&rig), Pose::new(&rig));
    assert_eq!(pose_bits(&empty), pose_bits(&rest));
    assert_eq!(empty.weights(0), rest.weights(0));
    let mut player = Player::at_rest(&rig);
    player.fade_from(&empty, secs(1)).unwrap();
    let mut pose = empty.clone();
    Sampler::new().sample([(&player, &mut pose)]);
    assert_eq!(pose_bits(&pose), pose_bits(&rest));
}

#[test]
fn a_skin_beside_a_pose_that_was_never_filled_is_emptied_too() {
    let (hero, mut world) = (baked("hero"), World::new());
    let player = Player::new(hero.clip("walk").unwrap());
    let entity = world.spawn((player, Pose::empty(&hero.rig()), Skin::new(&hero.rig()), OnGpu));
    Animator::new().step(&mut world, Time::hz(60));
    assert!(world.get::<&Skin>(entity).unwrap().matrices().is_empty());
}

#[test]
fn outside_a_step_the_ground_is_sought_under_the_clips_feet_and_not_under_the_placed_ones() {
    let hero = baked("hero");
    let legs = [["thigh_l", "shin_l", "foot_l"]];
    let mut feet = FootPlacement::new(&hero.rig(), "hips", legs).unwrap();
    feet.set_ground(0, 0.3, [0.0, 1.0, 0.0]);
    let mut world = World::new();
    let parts = (Player::at_rest(&hero.rig()), Pose::new(&hero.rig()), Modifiers::new().with(feet));
    let entity = world.spawn(parts);
    Animator::new().step(&mut world, Time::hz(60));

    let (modifiers, pose) = world.query_one_mut::<(&mut Modifiers, &Pose)>(entity).unwrap();
    let moved = Transform::new([2.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [1.0; 3]);
    let mut asked = Vec::new();
    modifiers.get_mut::<FootPlacement>(0).unwrap().find_ground(pose, &moved, |point| {
        asked.push(point);
        None
    });
    let foot = hero.rig().node("foot_l").unwrap();
    let [x, y, z] = Pose::new(&hero.rig()).matrices()[foot].translation();
    assert!(pose.matrices()[foot].translation()[1] > y + 0.2);
    assert_near(asked[0], [2.0 - x, y, -z], 1e-5);
    // The entity has moved along x, which says nothing of where its foot is going.
    assert_near([asked[1][0]], [2.0 - x], 1e-5);
}
