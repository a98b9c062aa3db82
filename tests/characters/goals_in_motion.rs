//! IK goals whose targets and characters move, and how modifiers are found.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};
use glam::{Affine3A, Quat, Vec3};

const SPINE: [&str; 3] = ["chest", "neck", "head"];

fn still(step: [f32; 3]) -> Clip {
    let [clip] = Blob::chain(&SPINE, step).clip("still", 1.0).looping().into_clips();
    clip
}

fn gaze() -> IkGoal {
    IkGoal::look_at(&still([0.0; 3]).rig(), "head", [0.0, 0.0, 1.0]).unwrap()
}

/// Each node's rotation after each step at 60 Hz, as `aim` gives the target and the weight.
fn turns(clip: Clip, goal: IkGoal, aim: impl Fn(f32) -> (Vec3, f32)) -> Vec<[Quat; 3]> {
    let mut game = Game::default();
    let entity = game.character(Player::new(clip), (Modifiers::new().with_named("goal", goal),));
    let frames = (0..720).map(|frame| {
        let (target, weight) = aim(frame as f32);
        let goal = game.get::<Modifiers>(entity).get_mut::<IkGoal>("goal").unwrap();
        goal.target = target.into();
        goal.weight = weight;
        game.animator.step(&mut game.world, Time::hz(60));
        SPINE.map(|node| Quat::from_affine3a(&game.matrix(entity, node)).normalize())
    });
    frames.collect()
}

fn fastest(turns: &[[Quat; 3]]) -> f32 {
    let steps =
        turns.windows(2).flat_map(|pair| (0..3).map(|i| pair[0][i].angle_between(pair[1][i])));
    steps.fold(0.0, f32::max).to_degrees()
}

fn round(degrees: f32, elevation: f32) -> Vec3 {
    let up = Quat::from_rotation_x(-elevation.to_radians());
    Quat::from_rotation_y(degrees.to_radians()) * up * Vec3::Z * 5.0
}

#[test]
fn a_partial_or_spread_look_turns_a_few_degrees_a_step_as_its_target_passes_behind() {
    let spread = gaze().spread([("chest", 0.3), ("neck", 0.3)]).unwrap();
    let limited = gaze().limit(3.0).unwrap().spread([("chest", 0.5)]).unwrap();
    for (which, goal) in [gaze(), spread, limited].into_iter().enumerate() {
        for weight in [0.2, 0.5, 0.6, 0.8, 0.9, 0.99, 1.0] {
            for elevation in [0.0, 30.0, -60.0, 78.0] {
                let aim = |frame| (round(frame, elevation), weight);
                let fastest = fastest(&turns(still([0.0; 3]), goal.clone(), aim));
                assert!(fastest < 10.0, "{fastest}° at {weight} and {elevation}° for goal {which}");
            }
        }
    }
}

#[test]
fn a_look_that_has_swung_across_is_where_its_weight_puts_it() {
    let aim = |frame: f32| (round(frame.min(270.0), 0.0), 0.5);
    let head = turns(still([0.0; 3]), gaze(), aim)[719][2];
    assert!(head.angle_between(Quat::from_rotation_y(-45f32.to_radians())) < 2e-3);
}

#[test]
fn a_look_swings_across_at_240_degrees_a_second_however_far_that_is() {
    let aim = |frame: f32| (round(if frame < 100.0 { 175.0 } else { 185.0 }, 0.0), 0.75);
    // It has over 260° to go, and so takes a second.
    for pair in turns(still([0.0; 3]), gaze(), aim)[100..160].windows(2) {
        assert_near([fastest(pair) * 60.0], [240.0], 2.0);
    }
}

#[test]
fn a_whole_look_stays_on_a_target_behind_it() {
    for goal in [gaze(), gaze().spread([("chest", 0.4)]).unwrap()] {
        let turns = turns(still([0.0; 3]), goal, |frame| (round(frame, 20.0), 1.0));
        for (frame, [.., head]) in turns.into_iter().enumerate() {
            assert_near((head * Vec3::Z * 5.0).into(), round(frame as f32, 20.0).into(), 1e-3);
        }
    }
}

#[test]
fn a_look_fades_in_and_out_smoothly_on_a_target_that_wavers_behind() {
    let aim = |frame: f32| {
        (round(180.0 + 5.0 * (frame / 7.0).sin(), 0.0), (0.5 - 0.6 * (frame / 50.0).cos()).min(1.0))
    };
    assert!(fastest(&turns(still([0.0; 3]), gaze(), aim)) < 8.0);
}

#[test]
fn two_bones_at_part_weight_do_not_flip_as_their_target_passes_behind() {
    let clip = still([0.0, 0.0, 1.0]);
    let mut goal = IkGoal::two_bone(&clip.rig(), "chest", "neck", "head").unwrap();
    goal.pole = Some([0.0, 9.0, 0.0]);
    assert!(fastest(&turns(clip, goal, |frame| (0.3 * round(frame, 0.0), 0.6))) < 8.0);
}

/// An arm that rides a mount, which runs along x at 6 a second, and has a target in the world.
#[test]
fn a_riders_hand_is_on_its_target_in_the_world_while_the_mount_runs() {
    let arm = still([0.0, 0.0, 1.0]);
    let [gallop] = Blob::prop().clip("run", 9.0).travel(|t| [6.0 * t, 0.0, 0.0, 0.0]).into_clips();
    let goal = IkGoal::two_bone(&arm.rig(), "chest", "neck", "head").unwrap();
    let mut modifiers = Modifiers::new();
    let reach = modifiers.insert("reach", goal.towards([0.0; 3], 1.0));

    let mut game = Game::default();
    // The last to be placed is the first in the world.
    let riders = [(); 2].map(|()| game.character(Player::new(&arm), (modifiers.clone(),)));
    let mount = game.character(Player::new(gallop), (RootMotion::applied(),));
    game.world.insert_one(riders[1], Attachment::new(mount, 0)).unwrap();
    game.world.insert_one(riders[0], Attachment::new(riders[1], 2)).unwrap();
    let sword = game.world.spawn((Attachment::new(riders[0], 2), Transform::IDENTITY));
    let hand = |world: &hecs::World, rider| {
        let place = Affine3A::from(world.get::<&Transform>(rider).unwrap().to_matrix());
        let hand = world.get::<&Pose>(rider).unwrap().matrices()[2].translation();
        place.transform_point3(hand.into()).to_array()
    };
    for step in 1..10 {
        let targets = [[0.1 * step as f32, 1.0, 2.0], [0.1 * step as f32, 0.5, 1.0]];
        for (rider, target) in riders.into_iter().zip(targets) {
            game.get::<Modifiers>(rider).get_mut(reach).unwrap().target = target;
        }
        let check = |world: &mut hecs::World| {
            (0..2).for_each(|i| assert_near(hand(world, riders[i]), targets[i], 1e-4));
        };
        match step % 3 {
            0 => game.animator.step(&mut game.world, Time::hz(60)),
            1 => game.animator.step_with(&mut game.world, Time::hz(60), |_| {}),
            _ => game.animator.step_around(&mut game.world, Time::hz(60), |_| {}, check),
        };
        check(&mut game.world);
        assert_near(game.place(sword), targets[0], 1e-4);
    }
}

#[test]
fn the_modifiers_of_a_rider_whose_mount_is_gone_or_in_a_ring_still_run() {
    let lift = Modifiers::new().with(NodeEdit::offset(0).translation([0.0, 2.0, 0.0]));
    let mut game = Game::default();
    let [ringed, orphan, gone] =
        [(); 3].map(|()| game.character(Player::new(still([0.0; 3])), (lift.clone(),)));
    game.world.despawn(gone).unwrap();
    game.world.insert_one(ringed, Attachment::new(ringed, 0)).unwrap();
    game.world.insert_one(orphan, Attachment::new(gone, 0)).unwrap();
    game.step(0.1);
    assert_eq!([ringed, orphan].map(|entity| game.at(entity, "head")), [[0.0, 2.0, 0.0]; 2]);
}

#[test]
fn a_modifier_is_found_by_name_handle_or_index() {
    let mut modifiers = Modifiers::new().with(gaze()).with_named("crouch", NodeEdit::offset(0));
    let aim = modifiers.insert("aim", gaze().towards([1.0; 3], 0.5));
    let mut clone = modifiers.clone();
    clone.get_mut(aim).unwrap().weight = 0.25;
    assert_eq!(clone.get::<IkGoal>("aim").unwrap().weight, 0.25);
    assert_eq!(modifiers.get::<IkGoal>(1).unwrap().weight, 0.5);
    assert_eq!(modifiers.get(modifiers.handle::<IkGoal>("aim").unwrap()).unwrap().weight, 0.5);

    modifiers.insert("aim", gaze().towards([1.0; 3], 0.75));
    assert_eq!(modifiers.get(aim).unwrap().weight, 0.75);
    assert!(modifiers.get::<IkGoal>(2).is_none() && modifiers.get::<IkGoal>("crouch").is_none());
    let refusal = |name| modifiers.handle::<IkGoal>(name).unwrap_err().to_string();
    assert!(refusal("aims").contains("did you mean \"aim\""));
    assert!(refusal("crouch").contains("`IkGoal`"));
}
