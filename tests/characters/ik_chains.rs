//! IK for chains of any length.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};
use glam::{Quat, Vec3};

/// A straight chain of length 1 up y, whose nodes are named by their numbers.
struct Tentacle {
    game: Game,
    entity: hecs::Entity,
    bones: usize,
}

impl Tentacle {
    fn new(bones: usize, set_up: impl FnOnce(IkChain) -> Result<IkChain, Error>) -> Self {
        Self::shaped(bones, |_| {}, set_up)
    }

    /// `shape` changes its rest pose.
    fn shaped(
        bones: usize,
        shape: impl FnOnce(&mut [write::Node]),
        set_up: impl FnOnce(IkChain) -> Result<IkChain, Error>,
    ) -> Self {
        let names: Vec<_> = (0..=bones).map(|node| node.to_string()).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let mut blob = Blob::chain(&names, [0.0, 1.0 / bones as f32, 0.0]);
        shape(&mut blob.rig.nodes);
        let [still] = blob.clip("still", 1.0).looping().into_clips();
        let chain = set_up(IkChain::new(&still.rig(), "0", names[bones]).unwrap()).unwrap();
        let mut game = Game::default();
        let entity = game.character(Player::new(still), (Modifiers::new().with(chain),));
        Self { game, entity, bones }
    }

    fn chain(&mut self) -> &mut IkChain {
        self.game.get::<Modifiers>(self.entity).get_mut(0).unwrap()
    }

    /// Gives where the end is after a step.
    fn reach(&mut self, target: Vec3, weight: f32, rate: u32) -> Vec3 {
        let chain = self.chain();
        chain.target = target.into();
        chain.weight = weight;
        self.game.animator.step(&mut self.game.world, Time::hz(rate));
        self.joint(self.bones)
    }

    fn joint(&mut self, node: usize) -> Vec3 {
        self.game.at(self.entity, &node.to_string()).into()
    }

    fn turn(&mut self, node: usize) -> Quat {
        Quat::from_array(self.game.get::<Pose>(self.entity).local(node).rotation)
    }

    fn widest_turn(&mut self) -> f32 {
        (0..self.bones)
            .map(|node| self.turn(node).angle_between(Quat::IDENTITY))
            .fold(0.0, f32::max)
    }
}

#[test]
fn a_chain_of_any_length_reaches_in_one_step_or_points_at_what_is_too_far() {
    let within =
        [[0.4, 0.5, 0.2], [0.0, 0.6, 0.0], [0.0, -0.5, 0.0], [-0.9, 0.1, 0.3], [0.1, 0.97, 0.0]];
    for bones in [2, 3, 8, 200] {
        for target in within {
            let end = Tentacle::new(bones, Ok).reach(target.into(), 1.0, 60);
            assert_near(end.into(), target, 1e-3);
        }
        for far in [3.0, 1e6] {
            let end = Tentacle::new(bones, Ok).reach(Vec3::new(0.6, 0.0, 0.8) * far, 1.0, 60);
            assert_near(end.into(), [0.6, 0.0, 0.8], 0.02);
        }
    }
    assert_near(Tentacle::new(1, Ok).reach(Vec3::X, 1.0, 60).into(), [1.0, 0.0, 0.0], 1e-3);
}

#[test]
fn joints_keep_to_their_limits_and_the_others_make_up_for_them() {
    let mut limited = Tentacle::new(8, |chain| chain.limit(0.4)?.limit_joint("0", 0.0));
    assert_near(limited.reach(Vec3::new(0.6, 0.55, 0.0), 1.0, 60).into(), [0.6, 0.55, 0.0], 1e-3);
    assert!(limited.widest_turn() < 0.401 && limited.turn(0) == Quat::IDENTITY);

    // With three joints at their limits of 0.3, the bones point 0.3, 0.6 and 0.9 from the vertical.
    let end = Tentacle::new(3, |chain| chain.limit(0.3)).reach(Vec3::new(5.0, -2.0, 0.0), 1.0, 60);
    let bones = [0.3f32, 0.6, 0.9].map(|angle| Vec3::new(angle.sin(), angle.cos(), 0.0) / 3.0);
    assert_near(end.into(), bones.iter().sum::<Vec3>().into(), 1e-3);
}

#[test]
fn a_hinge_bends_only_about_its_axis_and_within_its_range() {
    let knee = |chain: IkChain| chain.hinge("1", [1.0, 0.0, 0.0], -2.0..=0.0);
    let mut leg = Tentacle::new(2, knee);
    // Bones of 0.5 that reach √½ are at a right angle.
    assert_near(leg.reach(Vec3::new(0.3, 0.5, 0.4), 1.0, 60).into(), [0.3, 0.5, 0.4], 1e-3);
    assert!(leg.turn(1).angle_between(Quat::from_rotation_x(-90f32.to_radians())) < 5e-3);
    let mut leg = Tentacle::new(2, knee);
    assert_near([leg.reach(Vec3::Y * 0.1, 1.0, 60).length()], [1f32.cos()], 1e-3);
}

#[test]
fn a_chain_stays_on_a_target_that_circles_it_and_never_pops() {
    let path = |time: f32| Vec3::new(time.sin(), time.cos(), 0.1 * (0.7 * time).sin()) * 0.6;
    for weight in [1.0, 0.5] {
        let mut tentacle = Tentacle::new(6, Ok);
        let mut last = None;
        for frame in 0..900 {
            let target = path(frame as f32 / 60.0);
            let end = tentacle.reach(target, weight, 60);
            assert!(weight < 1.0 || end.distance(target) < 1e-3, "at {frame}");
            let joints: Vec<_> = (0..=6).map(|node| tentacle.joint(node)).collect();
            for (before, now) in last.replace(joints.clone()).into_iter().flatten().zip(joints) {
                assert!(now.distance(before) < 0.08, "at {frame}");
            }
        }
    }
}

#[test]
fn a_chain_lets_go_of_turns_that_it_no_longer_needs() {
    let mut tentacle = Tentacle::new(5, Ok);
    tentacle.reach(Vec3::new(0.3, -0.2, 0.1), 1.0, 60);
    (0..180).for_each(|_| _ = tentacle.reach(Vec3::Y, 1.0, 60));
    assert!(tentacle.widest_turn() < 0.02);
}

#[test]
fn a_chain_that_is_folded_back_under_an_uneven_scale_comes_to_its_full_reach() {
    for (stretched, stretch) in [(0, 1.15), (0, 1.3), (2, 1.3)] {
        // Past the stretched bone it doubles back, and then curls.
        let shape = |nodes: &mut [write::Node]| {
            nodes[stretched].rest[8] = stretch;
            nodes[stretched + 1].rest[3..7].copy_from_slice(&Quat::from_rotation_z(2.2).to_array());
            for node in &mut nodes[stretched + 2..] {
                node.rest[3..7].copy_from_slice(&Quat::from_rotation_z(0.3).to_array());
            }
        };
        let reach = 0.1 * (stretched as f32 + (10 - stretched) as f32 * stretch);
        let way = Vec3::new(-0.6, -0.8, 0.0);
        for rate in [10, 60, 240] {
            let mut drawn_out = Tentacle::shaped(10, shape, Ok);
            for frame in 0..=2 * rate {
                let target = way * reach * (0.4 + 0.29 * frame as f32 / rate as f32);
                assert_near(drawn_out.reach(target, 1.0, rate).into(), target.into(), 5e-3);
            }
        }
        let end = Tentacle::shaped(10, shape, Ok).reach(way * 9.0, 1.0, 60);
        assert_near(end.into(), (way * reach).into(), 0.02);
    }
}

#[test]
fn a_chain_goes_on_from_a_save_as_it_would_have() {
    let path = |frame: u32| Quat::from_rotation_z(0.05 * frame as f32) * Vec3::new(0.0, 0.6, 0.1);
    let go_on = |tentacle: &mut Tentacle| {
        let joints =
            (90..120).map(|frame| [tentacle.reach(path(frame), 0.7, 60), tentacle.joint(3)]);
        Vec::from_iter(joints)
    };
    let mut saved = Tentacle::new(6, Ok);
    (0..90).for_each(|frame| _ = saved.reach(path(frame), 0.7, 60));
    let text = serde_json::to_string(&saved.chain().state()).unwrap();
    let load = |bones: usize, text: &str| {
        let mut loaded = Tentacle::new(bones, Ok);
        loaded.chain().set_state(&serde_json::from_str(text).unwrap());
        go_on(&mut loaded)
    };
    let expected = go_on(&mut saved);
    let afresh = go_on(&mut Tentacle::new(6, Ok));
    assert!(load(6, &text) == expected && afresh[0][1].distance(expected[0][1]) > 0.1);

    // One that does not fit is passed over.
    assert!(load(5, &text) == go_on(&mut Tentacle::new(5, Ok)));
    assert!(load(6, &text.replace("0.7}", "7.0}")) == afresh);
}

#[test]
fn a_hopeless_chain_is_refused_or_leaves_the_pose_alone() {
    let mut tentacle = Tentacle::new(4, Ok);
    for target in [Vec3::NAN, Vec3::INFINITY, Vec3::splat(1e38)] {
        assert!(tentacle.reach(target, 1.0, 60).is_finite());
    }
    assert_near(tentacle.reach(Vec3::X * 0.7, 1.0, 60).into(), [0.7, 0.0, 0.0], 1e-3);

    let rig = tentacle.game.get::<Pose>(tentacle.entity).rig();
    let chain = || IkChain::new(&rig, "1", "3").unwrap();
    let refusals = [
        (IkChain::new(&rig, "3", "1"), "from the top down"),
        (chain().limit(f32::NAN), "angle from 0"),
        (chain().limit_joint("3", 1.0), "does not turn"),
        (chain().hinge("2", [0.0; 3], 0.0..=1.0), "needs an axis"),
    ];
    for (refusal, words) in refusals {
        assert!(refusal.unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_chain_takes_the_same_shape_in_long_steps_as_in_short_ones() {
    let corners =
        [[0.0, 0.9, 0.1], [0.5, 0.4, 0.0], [0.2, -0.1, 0.5], [-0.4, 0.2, 0.2]].map(Vec3::from);
    let [coarse, fine] = [10, 50].map(|rate| {
        let mut tentacle = Tentacle::new(8, Ok);
        tentacle.reach(corners[0], 1.0, rate);
        let steps = rate / 5;
        for (pair, step) in
            corners.windows(2).flat_map(|pair| (1..=steps).map(move |step| (pair, step)))
        {
            tentacle.reach(pair[0].lerp(pair[1], step as f32 / steps as f32), 1.0, rate);
        }
        [2, 4, 6].map(|node| tentacle.joint(node))
    });
    coarse
        .into_iter()
        .zip(fine)
        .for_each(|(own, other)| assert_near(own.into(), other.into(), 2e-3));
}
