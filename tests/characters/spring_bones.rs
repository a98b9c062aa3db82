//! Spring chains.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};
use glam::{Quat, Vec3};

const NODES: [&str; 5] = ["body", "a", "b", "c", "d"];

/// Four bones of 0.2 that hang from a body.
fn tail(set_up: impl FnOnce(SpringChain) -> SpringChain) -> (Game, hecs::Entity) {
    let [still] = Blob::chain(&NODES, [0.0, -0.2, 0.0]).clip("still", 1.0).into_clips();
    let chain = set_up(SpringChain::new(&still.rig(), "a", "d").unwrap());
    let mut game = Game::default();
    let entity = game.character(Player::new(still), (Modifiers::new().with(chain),));
    game.step(0.0);
    (game, entity)
}

/// The joints after each step, as the entity goes along x at 2 a second and stops dead at 1.
fn swing(game: &mut Game, entity: hecs::Entity, rate: u32, seconds: u32) -> Vec<[Vec3; 5]> {
    let frames = (1..=rate * seconds).map(|frame| {
        game.get::<Transform>(entity).translation[0] = 2.0 * (frame as f32 / rate as f32).min(1.0);
        game.animator.step(&mut game.world, Time::hz(rate));
        NODES.map(|node| game.at(entity, node).into())
    });
    frames.collect()
}

#[test]
fn a_chain_swings_alike_at_any_rate_keeps_its_lengths_and_comes_to_rest() {
    let [slow, usual, fast] = [30, 60, 144].map(|rate| {
        let (mut game, entity) = tail(|chain| chain);
        let frames = swing(&mut game, entity, rate, 6);
        for joints in &frames {
            joints
                .windows(2)
                .for_each(|bone| assert_near([bone[0].distance(bone[1])], [0.2], 1e-5));
        }
        frames.chunks(rate as usize / 6).map(|sixth| sixth[sixth.len() - 1][4]).collect::<Vec<_>>()
    });
    assert!(usual[4].x < -0.1, "it trails while the entity moves");
    assert!(usual[6..9].iter().any(|tip| tip.x > 0.02), "it swings on when that stops");
    for other in [slow, fast] {
        other.iter().zip(&usual).for_each(|(a, b)| assert!(a.distance(*b) < 1e-3, "{a} {b}"));
    }
    assert_near(usual[35].into(), [0.0, -0.8, 0.0], 1e-4);
}

#[test]
fn gravity_and_stiffness_balance() {
    let (mut game, entity) = tail(|mut chain| {
        chain.gravity = [0.0, 0.0, 10.0];
        chain
    });
    game.run(5.0, 60);
    // A bone of 0.2 settles along its pull of 100 × 0.2 plus the sideways 10.
    let bone = Vec3::from(game.at(entity, "b")) - Vec3::from(game.at(entity, "a"));
    assert_near(bone.into(), (Vec3::new(0.0, -20.0, 10.0).normalize() * 0.2).into(), 1e-3);
}

#[test]
fn a_joint_is_never_inside_a_collider() {
    let (centre, ends) = (Vec3::new(0.17, -0.75, 0.01), [[-0.16, -0.4, -1.0], [-0.16, -0.7, 1.0]]);
    let clearances = |joint: Vec3| {
        let [a, b] = ends.map(Vec3::from);
        let nearest = a.lerp(b, ((joint - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0));
        [joint.distance(centre) - 0.15, joint.distance(nearest) - 0.12]
    };
    let least = |with_colliders: bool, rate: u32| {
        let (mut game, entity) = tail(|chain| match with_colliders {
            true => {
                chain.sphere("body", centre, 0.15).unwrap().capsule("body", ends, 0.12).unwrap()
            }
            false => chain,
        });
        let frames = swing(&mut game, entity, rate, 3);
        [0, 1].map(|which| {
            frames.as_flattened().iter().map(|&joint| clearances(joint)[which]).fold(1.0, f32::min)
        })
    };
    assert!(least(false, 60).iter().all(|&clearance| clearance < -0.01));
    for rate in [30, 60, 144] {
        assert!(
            least(true, rate).iter().all(|&clearance| clearance > -1e-5),
            "{:?}",
            least(true, rate)
        );
    }
}

#[test]
fn a_reset_a_long_step_or_a_nan_starts_it_again_from_its_pose() {
    let jolts: [fn(&mut Game, hecs::Entity); 3] = [
        |game, entity| game.get::<Modifiers>(entity).get_mut::<SpringChain>(0).unwrap().reset(),
        |game, _| _ = game.step(10.0),
        |game, entity| {
            game.get::<Transform>(entity).translation = [f32::NAN; 3];
            game.step(0.1);
            assert!(game.bits(entity).into_iter().all(|bits| f32::from_bits(bits).is_finite()));
        },
    ];
    for jolt in jolts {
        let (mut game, entity) = tail(|chain| chain);
        swing(&mut game, entity, 60, 1);
        game.get::<Transform>(entity).translation = [500.0; 3];
        jolt(&mut game, entity);
        game.get::<Transform>(entity).translation = [500.0; 3];
        game.run(0.1, 60);
        assert_near(game.at(entity, "d"), [0.0, -0.8, 0.0], 1e-5);
    }
}

#[test]
fn a_saved_swing_goes_on_with_the_same_bits() {
    let ((mut game, entity), (mut loaded, other)) = (tail(|chain| chain), tail(|chain| chain));
    swing(&mut game, entity, 144, 1);
    let text =
        serde_json::to_string(game.get::<Modifiers>(entity).get::<SpringChain>(0).unwrap().state())
            .unwrap();
    loaded
        .get::<Modifiers>(other)
        .get_mut::<SpringChain>(0)
        .unwrap()
        .set_state(&serde_json::from_str(&text).unwrap());
    *loaded.get::<Transform>(other) = *game.get(entity);
    [&mut game, &mut loaded].into_iter().for_each(|game| _ = game.step(0.1));
    assert_eq!(game.bits(entity), loaded.bits(other));
}

#[test]
fn a_chain_that_cannot_swing_is_refused() {
    let rig = Blob::chain(&NODES, [0.0; 3]).load().rig();
    assert!(SpringChain::new(&rig, "a", "d").unwrap_err().to_string().contains("no length"));
    assert!(
        SpringChain::new(&rig, "d", "a").unwrap_err().to_string().contains("from the top down")
    );
}

/// The tip after each step, as the entity goes along x at `speed` and is `moved` after a second.
fn tips(speed: f32, rate: u32, moved: impl Fn(&mut Transform)) -> Vec<Vec3> {
    let (mut game, entity) = tail(|mut chain| {
        chain.gravity = [0.0, -9.0, 0.0];
        chain
    });
    let frames = (0..2 * rate).map(|frame| {
        let place = game.get::<Transform>(entity);
        if frame == rate {
            moved(place);
        }
        let ahead = Quat::from_array(place.rotation) * Vec3::X * speed / rate as f32;
        place.translation = (Vec3::from(place.translation) + ahead).into();
        game.animator.step(&mut game.world, Time::hz(rate));
        game.at(entity, "d").into()
    });
    frames.collect()
}

#[test]
fn a_teleport_flings_no_chain_whether_it_stood_or_ran() {
    let teleports: [fn(&mut Transform); 3] = [
        |place| place.translation[2] += 50.0,
        |place| place.translation[1] -= 2.0,
        |place| *place = Transform::new([9.0, 0.0, 4.0], Quat::from_rotation_y(2.5), [1.0; 3]),
    ];
    for rate in [10, 60, 240] {
        for speed in [0.0, 3.0] {
            let expected = tips(speed, rate, |_| {});
            assert!(speed == 0.0 || expected[rate as usize].x < -0.2, "it trails");
            for teleport in teleports {
                let pairs = tips(speed, rate, teleport).into_iter().zip(&expected);
                pairs.for_each(|(tip, &expected)| assert_near(tip.into(), expected.into(), 2e-3));
            }
        }
    }
}

#[test]
fn a_chain_trails_a_character_that_starts_as_fast_as_a_teleport() {
    assert!(tips(60.0, 60, |_| {})[30].x < -0.5);
}

#[test]
fn a_chain_rests_on_a_platform_that_moves_and_turns() {
    let platform = |time: f32| {
        Transform::new([3.0 * time, time.sin(), 0.0], Quat::from_rotation_y(2.0 * time), [1.0; 3])
    };
    let sway = |rides: bool| {
        let (mut game, entity) = tail(|chain| chain);
        let sways = (0..120).map(|frame| {
            let [before, after] = [frame, frame + 1].map(|frame| platform(frame as f32 / 60.0));
            let beside = Transform::at([0.2, 0.0, 0.0]).to_matrix();
            *game.get::<Transform>(entity) = (after.to_matrix() * beside).to_transform();
            if frame == 0 {
                game.get::<Modifiers>(entity).get_mut::<SpringChain>(0).unwrap().reset();
            }
            if rides {
                game.get::<Modifiers>(entity).ride(&before, &after);
            }
            game.animator.step(&mut game.world, Time::hz(60));
            Vec3::from(game.at(entity, "d")).distance(Vec3::NEG_Y * 0.8)
        });
        sways.fold(0.0, f32::max)
    };
    assert!(sway(true) < 1e-4 && sway(false) > 0.2);
}

#[test]
fn a_bone_stays_out_of_a_collider_that_lies_between_its_joints() {
    let centre = Vec3::new(-0.06, -0.3, 0.0);
    for half in [Vec3::ZERO, Vec3::new(0.0, 0.1, 1.0)] {
        let least = |collides: bool, rate: u32| {
            let ends = [centre - half, centre + half].map(Vec3::into);
            let (mut game, entity) = tail(|chain| match collides {
                true => chain.capsule("body", ends, 0.04).unwrap(),
                false => chain,
            });
            let frames = swing(&mut game, entity, rate, 3);
            let along =
                |[.., a, b, _, _]: [Vec3; 5]| (0..=50).map(move |at| a.lerp(b, at as f32 / 50.0));
            let clearance = |point: Vec3| {
                let share = (point - centre).dot(half) / half.length_squared().max(1e-9);
                point.distance(centre + half * share.clamp(-1.0, 1.0)) - 0.04
            };
            frames.into_iter().flat_map(along).map(clearance).fold(1.0, f32::min)
        };
        assert!(least(false, 60) < -0.03);
        for rate in [30, 60, 144] {
            assert!((-1e-4..0.01).contains(&least(true, rate)), "{}", least(true, rate));
        }
    }
}
