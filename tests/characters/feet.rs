//! Foot placement.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};
use glam::{Quat, Vec3};

const UP: [f32; 3] = [0.0, 1.0, 0.0];

/// Straight legs, with the hips at 0.9 and the ankles at 0.1, on an entity at a height of 5.
fn stand(clip: impl FnOnce(Blob) -> Blob, grounds: [(f32, [f32; 3]); 2]) -> (Game, hecs::Entity) {
    let mut blob = Blob::chain(&["root", "hips"], [0.0, 0.9, 0.0]);
    let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    for ([thigh, shin, foot], x) in legs.into_iter().zip([0.1, -0.1]) {
        blob = blob.node(thigh, "hips", [x, 0.0, 0.0]).node(shin, thigh, [0.0, -0.4, 0.0]).node(
            foot,
            shin,
            [0.0, -0.4, 0.0],
        );
    }
    let [clip] = clip(blob.clip("stand", 1.0)).into_clips();
    let mut feet = FootPlacement::new(&clip.rig(), "hips", legs).unwrap();
    (0..).zip(grounds).for_each(|(leg, (height, normal))| feet.set_ground(leg, height, normal));
    let mut game = Game::default();
    let entity = game.character(
        Player::new(clip),
        (Modifiers::new().with(feet), Transform::at([3.0, 5.0, 0.0])),
    );
    game.step(0.1);
    (game, entity)
}

#[test]
fn the_hips_drop_to_the_lower_ground_and_both_soles_are_on_it() {
    let (mut game, entity) = stand(|blob| blob, [(4.8, UP), (5.0, UP)]);
    assert_near(game.at(entity, "hips"), [0.0, 0.7, 0.0], 1e-5);
    assert_near(game.at(entity, "foot_l"), [0.1, -0.1, 0.0], 1e-4);
    assert_near(game.at(entity, "foot_r"), [-0.1, 0.1, 0.0], 1e-4);
    assert_near(game.at(entity, "shin_r"), [-0.1, 0.4, 0.07f32.sqrt()], 1e-3);
    assert_near(game.matrix(entity, "foot_r").y_axis.into(), UP, 1e-5);
}

#[test]
fn a_lifted_foot_stays_as_far_above_its_ground() {
    let bend = (0.7f32 / 0.8).acos();
    let lifted = |blob: Blob| {
        blob.rotation(2, |_| Quat::from_rotation_x(-bend))
            .rotation(3, |_| Quat::from_rotation_x(2.0 * bend))
    };
    let (mut game, entity) = stand(lifted, [(4.8, UP), (5.0, UP)]);
    assert_near(game.at(entity, "foot_l"), [0.1, -0.2 + 0.1 + 0.1, 0.0], 1e-4);
}

#[test]
fn a_planted_foot_tilts_with_the_slope() {
    let normal = Quat::from_rotation_x(0.4) * Vec3::Y;
    let (mut game, entity) = stand(|blob| blob, [(5.0, normal.into()), (5.0, UP)]);
    assert_near(game.matrix(entity, "foot_l").y_axis.into(), normal.into(), 1e-5);
    assert_near([(Vec3::from(game.at(entity, "foot_l")) - Vec3::X * 0.1).dot(normal)], [0.1], 1e-4);
}

#[test]
fn the_hips_stay_up_over_a_drop_and_in_the_air_and_a_wall_lifts_no_foot() {
    for grounds in [[3.0, 5.0], [3.5, 3.5], [-100.0, f32::NAN], [4.45, 5.0], [6.0, 5.0]] {
        let (mut game, entity) = stand(|blob| blob, grounds.map(|height| (height, UP)));
        assert_near(game.at(entity, "hips"), [0.0, 0.9, 0.0], 1e-5);
        assert_near(game.at(entity, "foot_l"), [0.1, 0.1, 0.0], 1e-5);
    }
}

#[test]
fn an_entity_that_is_tilted_to_its_slope_has_its_feet_as_the_clip_does() {
    for tilt in
        [Quat::from_rotation_z(0.262), Quat::from_rotation_x(-0.6) * Quat::from_rotation_y(2.0)]
    {
        let (mut game, entity) = stand(|blob| blob, [(f32::NAN, UP); 2]);
        game.get::<Transform>(entity).rotation = tilt.into();
        let normal = tilt * Vec3::Y;
        let feet = game.get::<Modifiers>(entity).get_mut::<FootPlacement>(0).unwrap();
        for (leg, x) in [(0, 0.1), (1, -0.1)] {
            let ankle = tilt * Vec3::new(x, 0.1, 0.0);
            feet.set_ground(
                leg,
                5.0 - (normal.x * ankle.x + normal.z * ankle.z) / normal.y,
                normal,
            );
        }
        game.step(1.0);
        assert_near(game.at(entity, "hips"), [0.0, 0.9, 0.0], 1e-5);
        assert_near(game.at(entity, "foot_l"), [0.1, 0.1, 0.0], 1e-5);
        assert_near(game.matrix(entity, "foot_r").y_axis.into(), UP, 1e-5);
    }
}

#[test]
fn nonsense_is_no_ground() {
    let (mut game, entity) = stand(|blob| blob, [(4.0, [0.0; 3]), (f32::INFINITY, UP)]);
    assert_eq!(game.at(entity, "hips"), [0.0, 0.9, 0.0]);

    let rig = game.get::<Pose>(entity).rig();
    assert!(FootPlacement::new(&rig, "shin_l", [["thigh_r", "shin_r", "foot_r"]]).is_err());
    assert!(FootPlacement::new(&rig, "hips", []).is_err());
}
