//! Two-bone IK and look-at, as modifiers of a step.

use std::f32::consts::FRAC_PI_2;

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near, assert_same_turn};
use glam::{Quat, Vec3, Vec3A};

/// Bones of 0.4 that hang from the origin, with the knee a little ahead.
fn leg(change: impl FnOnce(Blob) -> Blob) -> (Player, IkGoal) {
    let blob =
        Blob::chain(&["thigh", "shin", "foot"], [0.0, -0.4, 0.0]).node("grip", "thigh", [0.0; 3]);
    let [clip] =
        change(blob.clip("stand", 1.0).rotation(1, |_| Quat::from_rotation_x(0.1))).into_clips();
    (Player::new(&clip), IkGoal::two_bone(&clip.rig(), "thigh", "shin", "foot").unwrap())
}

fn solved(player: Player, goal: IkGoal) -> (Game, hecs::Entity) {
    let mut game = Game::default();
    let entity = game.character(player, (Modifiers::new().with(goal),));
    game.step(0.1);
    (game, entity)
}

#[test]
fn a_limb_with_an_uneven_scale_reaches_its_target() {
    let (player, goal) = leg(|blob| blob.scale(0, |_| [1.0, 0.7, 1.0]));
    let (mut game, entity) = solved(player, goal.towards([0.0, -0.28, 0.4], 1.0));
    assert_near(game.at(entity, "foot"), [0.0, -0.28, 0.4], 1e-4);
}

#[test]
fn a_folded_limb_with_a_long_lower_bone_does_not_spin_as_its_target_passes_below() {
    let thigh = |[x, z]: [f32; 2]| {
        let (player, goal) = leg(|blob| blob.translation(2, |_| [0.0, -3.0, 0.0]));
        let (mut game, entity) = solved(player, goal.towards([x, -1.0, z], 1.0));
        Quat::from_affine3a(&game.matrix(entity, "thigh"))
    };
    // These targets are within 0.02 radians of each other.
    let [first, others @ ..] = [[0.01, 0.0], [0.0, 0.01], [-0.01, 0.0], [0.0, -0.01]].map(thigh);
    assert!(others.iter().all(|other| first.angle_between(*other) < 0.03), "{first} {others:?}");
}

#[test]
fn half_the_weight_takes_the_end_half_way_round_and_half_way_in() {
    let (player, goal) = leg(|blob| blob);
    // The posed end is 0.8 cos 0.05 away, and 0.05 radians behind straight down.
    let (mut game, entity) = solved(player, goal.towards([0.0, 0.0, 0.4], 0.5));
    let distance = (0.8 * 0.05f32.cos() + 0.4) / 2.0;
    let (sin, cos) = ((FRAC_PI_2 - 0.05) / 2.0).sin_cos();
    assert_near(game.at(entity, "foot"), [0.0, -distance * cos, distance * sin], 1e-4);
}

#[test]
fn two_bones_can_set_the_rotation_of_their_end() {
    let (player, mut goal) = leg(|blob| blob);
    let turn = Quat::from_rotation_y(0.7);
    goal.rotation = Some(turn.to_array());
    let (mut game, entity) = solved(player, goal.towards([0.2, -0.5, 0.1], 1.0));
    assert_same_turn(Quat::from_affine3a(&game.matrix(entity, "foot")).to_array(), turn);
    assert_near(game.at(entity, "foot"), [0.2, -0.5, 0.1], 1e-4);
}

#[test]
fn a_soft_limb_is_exact_near_by_and_never_snaps_straight() {
    let reached = |distance: f32| {
        let (player, mut goal) = leg(|blob| blob);
        goal.softness = 0.1;
        let (mut game, entity) = solved(player, goal.towards([0.0, -distance, 0.0], 1.0));
        -game.at(entity, "foot")[1]
    };
    assert_near([reached(0.7)], [0.7], 1e-4);
    assert!([0.72, 0.76, 0.8, 0.9, 1.5].map(reached).is_sorted_by(|a, b| a < b));
    assert!(reached(0.8) < 0.78 && reached(1.5) < 0.8);
}

#[test]
fn a_target_may_be_in_the_space_of_another_node() {
    let blob = Blob::chain(&["chest", "arm", "forearm", "hand"], [0.3, 0.0, 0.0]).node(
        "rifle",
        "chest",
        [0.3, 0.0, 0.3],
    );
    let [clip] =
        blob.clip("aim", 1.0).rotation(4, |_| Quat::from_rotation_y(FRAC_PI_2)).into_clips();
    let goal = IkGoal::two_bone(&clip.rig(), "arm", "forearm", "hand")
        .unwrap()
        .in_space_of("rifle")
        .unwrap();
    let (mut game, entity) = solved(Player::new(&clip), goal.towards([0.0, 0.0, 0.1], 1.0));
    assert_near(game.at(entity, "hand"), [0.4, 0.0, 0.3], 1e-4);
}

fn neck() -> Clip {
    let [clip] = Blob::chain(&["spine", "neck", "head"], [0.0; 3]).clip("still", 1.0).into_clips();
    clip
}

/// The yaw in degrees of a node's +Z, when `goal` looks at a point that is so many degrees round.
fn yaw(goal: &IkGoal, node: &str, degrees: f32) -> f32 {
    let target = Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * 5.0;
    let (mut game, entity) = solved(Player::new(neck()), goal.clone().towards(target, 1.0));
    let ahead = game.matrix(entity, node).z_axis;
    ahead.x.atan2(ahead.z).to_degrees()
}

#[test]
fn a_head_that_looks_behind_it_stays_upright() {
    let goal = IkGoal::look_at(&neck().rig(), "head", [1.0, 0.0, 0.0]).unwrap();
    let (mut game, entity) = solved(Player::new(neck()), goal.towards([-5.0, -1.0, 0.2], 1.0));
    let head = game.matrix(entity, "head");
    assert_near(head.x_axis.into(), Vec3A::new(-5.0, -1.0, 0.2).normalize().into(), 1e-5);
    assert!(head.y_axis.y > 0.98 && head.z_axis.y.abs() < 1e-5);
}

#[test]
fn a_limited_look_stops_at_its_limit_and_eases_off_behind() {
    let goal = IkGoal::look_at(&neck().rig(), "head", [0.0, 0.0, 1.0])
        .unwrap()
        .limit(70f32.to_radians())
        .unwrap();
    assert_near(
        [yaw(&goal, "head", 50.0), yaw(&goal, "head", 120.0), yaw(&goal, "head", 180.0)],
        [50.0, 70.0, 0.0],
        0.05,
    );
    let round: Vec<f32> = (0..=360).map(|degrees| yaw(&goal, "head", degrees as f32)).collect();
    assert!(round.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 4.0), "{round:?}");
}

#[test]
fn a_look_spreads_over_a_chain_by_its_weights() {
    let goal = IkGoal::look_at(&neck().rig(), "head", [0.0, 0.0, 1.0])
        .unwrap()
        .spread([("spine", 0.25), ("neck", 0.25)])
        .unwrap();
    assert_near(
        ["spine", "neck", "head"].map(|node| yaw(&goal, node, 60.0)),
        [15.0, 30.0, 60.0],
        0.5,
    );
}

#[test]
fn hopeless_goals_leave_a_sound_pose() {
    let (player, goal) = leg(|blob| blob);
    let (mut game, entity) = solved(player.clone(), goal.clone());
    let untouched = game.bits(entity);
    let other_rig =
        IkGoal::look_at(&neck().rig(), "head", [0.0, 0.0, 1.0]).unwrap().towards([1.0; 3], 1.0);
    for goal in [
        goal.clone().towards([f32::NAN; 3], 1.0),
        goal.clone().towards([1.0; 3], f32::NAN),
        other_rig,
    ] {
        let (mut game, entity) = solved(player.clone(), goal);
        assert_eq!(game.bits(entity), untouched);
    }
    let no_length =
        IkGoal::two_bone(&neck().rig(), "spine", "neck", "head").unwrap().towards([1.0; 3], 1.0);
    for (player, goal) in [
        (Player::new(neck()), no_length),
        (player.clone(), goal.clone().towards([0.0; 3], 1.0)),
        (player, goal.towards([1e30; 3], 1.0)),
    ] {
        let (mut game, entity) = solved(player, goal);
        assert!(game.bits(entity).into_iter().all(|bits| f32::from_bits(bits).is_finite()));
    }
}

#[test]
fn a_soft_knee_has_the_bend_of_its_formula_however_far_its_target_is() {
    for distance in [0.8, 2.0, 10.0, 300.0] {
        let (player, mut goal) = leg(|blob| blob);
        goal.softness = 0.02;
        let (mut game, entity) = solved(player, goal.towards([0.0, -distance, 0.0], 1.0));
        // It falls short by the soft length, squared, over that plus how far the target is into it.
        let soft = 0.8 * 0.02f64;
        let half = (0.8 - soft * soft / (f64::from(distance) - 0.8 + 2.0 * soft)) / 2.0;
        let [x, _, z] = game.at(entity, "shin");
        assert_near([x.hypot(z)], [(0.4 * 0.4 - half * half).sqrt() as f32], 2e-6);
    }
}

#[test]
fn a_target_on_the_upper_joint_has_no_direction_and_leaves_the_limb_alone() {
    for (weight, off) in [(1.0, [0.0; 3]), (1.0, [1e-6, 0.0, -1e-6]), (0.5, [0.0, 1e-6, 1e-6])] {
        let (player, goal) = leg(|blob| blob.translation(2, |_| [0.0, -0.3, 0.0]));
        let (mut game, entity) = solved(player, goal.towards(off, weight));
        let (sin, cos) = 0.1f32.sin_cos();
        assert_near(game.at(entity, "foot"), [0.0, -0.4 - 0.3 * cos, -0.3 * sin], 1e-4);
    }
}
