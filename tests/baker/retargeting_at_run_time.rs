//! `Retarget`, between blobs that were baked apart.

use animbake::{Clip, Layer, Library, Player, Pose, Reload, Retarget, Sampler, Time, secs};
use animbake_fixtures::Interpolation::Step;
use animbake_fixtures::humanoid;
use animbake_tests::{baked, seeded};
use glam::{Quat, Vec3};
use proptest::prelude::*;

use crate::figure::*;
use crate::support::*;

fn retargeted(moves: &Library, clip: &str, character: &Library) -> Clip {
    let retarget = Retarget::new(&moves.rig(), &character.rig()).unwrap();
    retarget.clip(&moves.clip(clip).unwrap()).unwrap()
}

fn shown(player: &Player) -> Pose {
    let mut pose = Pose::new(&player.rig());
    Sampler::new().sample([(player, &mut pose)]);
    pose
}

fn place(clip: &Clip, seconds: f32, joint: &str) -> Vec3 {
    let mut pose = Pose::new(&clip.rig());
    pose.sample(clip, secs(seconds)).unwrap();
    model(&pose, joint).w_axis.truncate()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_copy_in_other_axes_pose_and_unit_puts_every_joint_in_the_same_place(
        own in styles(), theirs in styles(), keys in keys(),
    ) {
        let clip = retargeted(&bake(&theirs.file(&keys)), "move", &bake(&own.file(&[])));
        let (miss, joint) = worst_miss(&keys, |time, joint| own.plainly(place(&clip, time, joint)));
        prop_assert!(miss < CLOSE, "{joint} is {miss} off");
    }
}

#[test]
fn pairs_bind_nodes_of_other_names_and_root_motion_and_events_come_along() {
    let (moves, character) = (baked("humanoid"), bake(&Style::odd().file(&[])));
    let mut pairs =
        vec![("hips", "Hips"), ("upper_arm_l", "LeftArm"), ("forearm_l", "LeftForeArm")];
    pairs.extend([("hand_l", "LeftHand"), ("thigh_l", "LeftUpLeg"), ("thigh_r", "RightUpLeg")]);
    let retarget = Retarget::aligned(&moves.rig(), &character.rig(), &pairs).unwrap();
    let walk = moves.clip("walk").unwrap();
    let borrowed = retarget.clip(&walk).unwrap();

    let forearm = Style::odd()
        .plainly(place(&borrowed, 0.5, "LeftHand") - place(&borrowed, 0.5, "LeftForeArm"));
    let theirs = place(&walk, 0.5, "hand_l") - place(&walk, 0.5, "forearm_l");
    near(&forearm.to_array(), &(0.25 * theirs.normalize()).to_array(), 1e-3);
    // The legs are 86 and 0.84 long, and the figure faces +X.
    near(&borrowed.root_motion(secs(1)).translation, &[1.2 * 86.0 / 0.84, 0.0, 0.0], 0.05);
    assert_eq!((borrowed.events().len(), borrowed.index()), (2, walk.index()));

    let wrong = Retarget::aligned(&moves.rig(), &character.rig(), &[("hips", "Hipz")]);
    assert!(wrong.unwrap_err().to_string().contains("\"Hips\""));
}

#[test]
fn a_clip_of_one_finger_leaves_the_rest_of_the_body_to_the_layer_below() {
    let finger = joints().iter().position(|joint| joint.name == "LeftHandIndex1").unwrap();
    let mut bent = Key::t_pose();
    bent.turns.iter_mut().take(finger).for_each(|turn| *turn = Quat::from_rotation_y(0.1));
    let mut file = Style::plain().file(&[bent.clone()]);
    file.linear("point", finger, "rotation", &[0.0, 1.0], &[about_y(0.0), about_y(60.0)]);
    let character = bake(&Style::odd().file(&[]));
    bent.turns[finger] = Quat::from_array(about_y(60.0));

    for (settings, layer) in
        [("", Layer::local()), ("clips.point.additive = {}", Layer::additive())]
    {
        let moves = edited(&file, settings);
        let mut player = Player::new(retargeted(&moves, "move", &character));
        let layer = player.add_layer(layer).unwrap();
        player.fade_layer(layer, retargeted(&moves, "point", &character), Time::ZERO).unwrap();
        player.step(secs(1), |_| {});
        let pose = shown(&player);
        let place = |_, joint: &str| Style::odd().plainly(model(&pose, joint).w_axis.truncate());
        let (miss, joint) = worst_miss(&[bent.clone()], place);
        assert!(miss < CLOSE, "{settings}: {joint} is {miss} off");
    }
}

#[test]
fn scales_follow_the_bones_axes_and_morph_weights_keep_their_steps() {
    let mut file = Style::plain().file(&[]);
    file.morphs(4, &[("blink", 0.0)]);
    file.channel("wink", 4, "weights", Step, &[0.0, 0.51, 1.0], &[[0.0], [1.0], [1.0]]);
    file.linear("wink", 4, "scale", &[0.0], &[[1.0, 2.0, 1.0]]);
    let mut character =
        Style { axes: vec![Quat::from_array(about_x(90.0)); JOINTS], ..Style::plain() }.file(&[]);
    character.morphs(4, &[("smile", 0.25), ("blink", 0.0)]);
    let wink = retargeted(&bake(&file), "wink", &bake(&character));

    near(&place(&wink, 0.0, "HeadTop_End").to_array(), &[0.0, 2.0, 0.0], 1e-3);
    let mut pose = Pose::new(&wink.rig());
    for (seconds, blink) in [(0.505, 0.0), (0.515, 1.0)] {
        pose.sample(&wink, secs(seconds)).unwrap();
        assert_eq!(pose.weights(wink.rig().node("Head").unwrap()), [0.25, blink]);
    }
}

#[test]
fn a_retargeted_clip_follows_a_reload_of_its_library() {
    let [old, new] = [0.1, 0.3]
        .map(|z| bake(&Style::plain().file(&[Key { travel: z * Vec3::Z, ..Key::t_pose() }])));
    let mut player = Player::new(retargeted(&old, "move", &bake(&Style::odd().file(&[]))));
    Reload::new(&old, &new).unwrap().player(&mut player);
    let hips = Style::odd().plainly(model(&shown(&player), "Hips").w_axis.truncate());
    near(&hips.to_array(), &[0.0, 1.0, 0.3], 1e-3);
}

#[test]
fn body_parts_are_found_and_feet_planted_as_in_the_bake() {
    let character = with_legs(0.15, 0.45);
    let folder = Folder::with(&character);
    folder.write("b.glb", humanoid().glb());
    for settings in ["", "clips.walk.root-motion.node = 'HIPS'"] {
        let own = settings.replace("HIPS", "Hips");
        folder.build(&format!("clip-files = 'b.glb'\n{own}")).ok();
        let in_bake = folder.open("a.animblob").clip("walk").unwrap();
        let moves = edited(&humanoid(), &settings.replace("HIPS", "hips"));
        let in_game = retargeted(&moves, "walk", &bake(&character));
        for seconds in [0.0, 0.3, 0.5, 0.8] {
            for joint in ["LeftFoot", "RightLeg", "LeftHand", "HeadTop_End"] {
                let [got, want] = [&in_game, &in_bake].map(|clip| {
                    place(clip, seconds, joint)
                        + Vec3::from(clip.root_motion(secs(seconds)).translation)
                });
                near(&got.to_array(), &want.to_array(), CLOSE);
            }
        }
    }
}

#[test]
fn a_rig_whose_hips_rest_at_the_origin_gives_feet_on_the_floor_and_the_same_stride() {
    let keys = [Key::t_pose(), Key { travel: Vec3::Z, ..Key::t_pose() }];
    let mut hanging = Style::plain().resting_in(&keys);
    hanging.json["nodes"][0]["translation"] = vec![0.0; 3].into();
    let moves = bake(&hanging);
    for style in [Style::plain(), Style { unit: 2.0, ..Style::plain() }, Style::odd()] {
        let clip = retargeted(&moves, "move", &bake(&style.file(&[])));
        let (miss, joint) =
            worst_miss(&keys, |time, joint| style.plainly(place(&clip, time, joint)));
        assert!(miss < CLOSE, "at {} units a metre, {joint} is {miss} off", style.unit);
    }
}

#[test]
fn a_node_that_steps_goes_on_stepping_while_another_moves() {
    let mut file = Style::plain().file(&[]);
    let turns = [about_x(0.0), about_x(90.0)];
    file.channel("nod", node_named("Head"), "rotation", Step, &[0.0, 0.51], &turns);
    file.linear("nod", node_named("LeftLeg"), "rotation", &[0.0, 1.0], &turns);
    let nod = retargeted(&bake(&file), "nod", &bake(&Style::odd().file(&[])));
    for (seconds, top) in [(0.505, [0.0, 1.8, 0.0]), (0.515, [0.0, 1.6, 0.2])] {
        near(&Style::odd().plainly(place(&nod, seconds, "HeadTop_End")).to_array(), &top, CLOSE);
    }
}

#[test]
fn a_rig_of_another_size_alone_reads_the_same_rotations() {
    let moves = bake(&Style::plain().file(&salute()));
    let giant = bake(&Style { unit: 2.0, ..Style::plain() }.file(&[]));
    let mut shared = Pose::new(&giant.rig());
    shared.sample(&retargeted(&moves, "move", &giant), secs(0.15)).unwrap();
    let own = pose(&moves, "move", 0.15);
    assert!((0..JOINTS).all(|node| shared.local(node).rotation == own.local(node).rotation));
    near(&shared.local(0).translation, &[0.0, 2.0, 0.0], 1e-6);
}

#[test]
fn rigs_that_share_only_a_name_or_two_are_refused() {
    let nameless =
        |index: usize, name: &str| if index == 0 { name.into() } else { format!("n{index}") };
    let character = bake(&renamed(Style::plain().file(&[]), nameless));
    let refusal = Retarget::new(&bake(&Style::plain().file(&[])).rig(), &character.rig());
    let refusal = refusal.unwrap_err().to_string();
    assert!(
        refusal.contains("left-upper-arm") && refusal.contains("Retarget::aligned"),
        "{refusal}"
    );
}
