//! One rig's clips, baked on to another.

use animbake::{Library, secs};
use animbake_fixtures::Interpolation::{Linear, Step};
use animbake_fixtures::{Gltf, humanoid};
use animbake_tests::seeded;
use glam::{Quat, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use serde_json::json;

use crate::figure::*;
use crate::support::*;

const RETARGET: &str = "clip-files = 'b.glb'\n";

fn with_clips(character: &Gltf, clips: &Gltf) -> Folder {
    let folder = Folder::with(character);
    folder.write("b.glb", clips.glb());
    folder
}

#[track_caller]
fn retargeted(character: &Gltf, clips: &Gltf, settings: &str) -> Library {
    let folder = with_clips(character, clips);
    folder.build(&format!("{RETARGET}{settings}")).ok();
    folder.open("a.animblob")
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_copy_in_other_axes_pose_and_unit_puts_every_joint_in_the_same_place(
        own in styles(), theirs in styles(), keys in keys(),
    ) {
        let library = retargeted(&own.file(&[]), &theirs.file(&keys), "");
        let (miss, joint) = worst_miss(&keys, |time, joint| own.place(&library, "move", time, joint));
        prop_assert!(miss < CLOSE, "{joint} is {miss} off");
    }
}

#[test]
fn the_usual_rigs_names_are_understood() {
    let words = ["Hips", "Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase"];
    let rigs = [
        ("{}_@", "lr", "pelvis clavicle upperarm lowerarm hand thigh calf foot ball"),
        ("DEF-{}.@", "LR", "hips shoulder upper_arm forearm hand thigh shin foot toe"),
        ("Bip01 @ {}", "LR", "Pelvis Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0"),
        ("J_Bip_@_{}", "LR", "Hips Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase"),
        ("@{}", "lr", "root clavicle humerus radius hand femur tibia foot toes"),
    ];
    for (pattern, sides, parts) in rigs {
        let parts: Vec<&str> = parts.split(' ').collect();
        let name = |name: &str| {
            let side = ["Left", "Right"].iter().position(|side| name.starts_with(side));
            let word = name.trim_start_matches("Left").trim_start_matches("Right");
            let word = words.iter().position(|known| *known == word).map_or(word, |at| parts[at]);
            side.map_or(word.into(), |at| pattern.replace("{}", word).replace('@', &sides[at..=at]))
        };
        let character = renamed(Style::plain().file(&[]), |_, old| name(old));
        let library = retargeted(&character, &Style::plain().file(&salute()), "");
        let place = |time, joint: &str| Style::plain().place(&library, "move", time, &name(joint));
        let (miss, joint) = worst_miss(&salute(), place);
        assert!(miss < CLOSE, "{pattern}: {joint} is {miss} off");
    }
}

#[test]
fn a_rig_that_is_not_matched_gets_a_bone_map_to_fill_in() {
    let mut arm = Gltf::new();
    let base = arm.node("base").id();
    let boom = arm.node("boom").t([0.0, 1.0, 0.0]).parent(base).id();
    arm.linear("swing", boom, "rotation", &[0.0, 1.0], &[about_x(0.0), about_x(90.0)]);
    let folder = with_clips(&Style::plain().file(&[]), &arm);
    let words = ["b.glb", "left-upper-arm", "[[source]]", "--bone-map"];
    folder.run("bake a.glb b.glb").fails(3, &words);
    assert!(!folder.path("a.animblob").exists());
}

#[test]
fn a_bone_map_or_a_vrm_table_names_the_parts_of_a_rig_whose_names_say_nothing() {
    let parts = [("UpperArm", "Arm"), ("LowerArm", "ForeArm"), ("Hand", "Hand")];
    let parts = [parts, [("UpperLeg", "UpLeg"), ("LowerLeg", "Leg"), ("Foot", "Foot")]].concat();
    let node = node_named;
    let (mut map, mut table) =
        ("[character]\nhips = 'n0'\n".to_owned(), json!({ "hips": { "node": 0 } }));
    for side in ["Left", "Right"] {
        for (part, joint) in &parts {
            let (key, node) =
                (format!("{}{part}", side.to_lowercase()), node(&format!("{side}{joint}")));
            map += &format!("{key} = 'n{node}'\n");
            table[key] = json!({ "node": node });
        }
    }
    let nameless = renamed(Style::plain().file(&[]), |index, _| format!("n{index}"));
    let mut vrm = nameless.clone();
    vrm.json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"] = table;

    for (character, option) in [(nameless, " --bone-map bones.toml"), (vrm, "")] {
        let folder = with_clips(&character, &Style::plain().file(&salute()));
        folder.write("bones.toml", &map);
        folder.run(&format!("bake a.glb b.glb{option}")).ok();
        let library = folder.open("a.animblob");
        let place = |time, joint: &str| {
            Style::plain().place(&library, "move", time, &format!("n{}", node(joint)))
        };
        let (miss, joint) = worst_miss(&salute(), place);
        assert!(miss < CLOSE, "{option}: {joint} is {miss} off");
        let shown = folder.run(&format!("inspect a.glb --json{option}")).ok().json();
        let arm = json!({ "part": "left-upper-arm", "nodes": [format!("n{}", node("LeftArm"))] });
        assert!(shown["humanoid"]["parts"].as_array().unwrap().contains(&arm));
    }
}

#[test]
fn a_bone_map_pairs_the_nodes_of_rigs_that_are_not_human() {
    let crane = |names: [&str; 3], length: f32| {
        let mut file = Gltf::new();
        let base = file.node(names[0]).id();
        let boom = file.node(names[1]).t([0.0, length, 0.0]).parent(base).id();
        file.node(names[2]).t([0.0, length, 0.0]).parent(boom);
        file
    };
    let mut clips = crane(["x", "y", "z"], 1.0);
    clips.linear("dip", 1, "rotation", &[0.0, 1.0], &[about_x(0.0), about_x(90.0)]);
    let folder = with_clips(&crane(["base", "boom", "hook"], 2.0), &clips);
    folder.write("bones.toml", "[nodes]\nbase = 'x'\nboom = 'y'\nhook = 'z'\n");
    folder.build(&format!("{RETARGET}bone-map = 'bones.toml'")).ok();
    let hook = model(&pose(&folder.open("a.animblob"), "dip", 1.0), "hook").w_axis;
    near(&hook.to_array(), &[0.0, 2.0, 2.0, 1.0], 2e-3);

    folder.write("bones.toml", "[character]\nhips = 'base'\n[nodes]\nboom = 'y'\n");
    assert!(folder.run("build").ok().err.contains("no humanoid"));

    folder.write("bones.toml", "[nodes]\nbom = 'y'\n");
    folder.run("build").fails(3, &["bones.toml", "\"bom\"", "\"boom\""]);
}

#[test]
fn a_rig_of_other_axes_or_proportions_is_retargeted_unless_that_is_turned_off() {
    let clips = Style::plain().file(&salute());
    let axes = (0..JOINTS).map(|node| Quat::from_rotation_z(node as f32)).collect();
    let larger = Style { unit: 1.05, ..Style::plain() }.file(&[]);
    for character in [Style { axes, ..Style::plain() }.file(&[]), with_legs(0.43, 0.25), larger] {
        let folder = with_clips(&character, &clips);
        let run = folder.run("bake a.glb b.glb --deny-warnings").ok();
        assert!(run.out.contains("b.glb: retargeted"), "{}", run.out);
        folder
            .run("bake a.glb b.glb --no-retarget --deny-warnings")
            .fails(1, &["another skeleton"]);
        let bound = folder.build(&format!("{RETARGET}retarget = false")).ok();
        assert!(bound.err.contains("another skeleton"), "{}", bound.err);
    }
    let in_a_pose = Style { droop: 0.8, ..Style::plain() }.file(&[]);
    let run = with_clips(&in_a_pose, &clips).run("bake a.glb b.glb --deny-warnings").ok();
    assert!(run.out.contains("b.glb: bound by name"), "{}", run.out);
}

#[test]
fn a_character_keeps_its_bones_and_travels_by_the_length_of_its_legs() {
    let settings = "include = 'walk'\nloop = true\nroot-motion.node = 'Hips'\n\
                    foot-contacts = ['LeftFoot', 'RightFoot']\nevents = [{ name = 'hum', time = 0.5 }]";
    let library = retargeted(&with_legs(0.21, 0.21), &humanoid(), settings);
    let walk = library.clip("walk").unwrap();
    // The source goes 1.2 m on legs of 0.84 m, and lands at 0.2 s and 0.7 s.
    near(&walk.root_motion(secs(1)).translation, &[0.0, 0.0, 0.6], 0.005);
    let times: Vec<f32> = walk.events().iter().map(|event| event.time().as_secs() as f32).collect();
    near(&times, &[0.2, 0.5, 0.7], 0.07);
    let place = |joint| Style::plain().place(&library, "walk", 0.3, joint);
    near(&[place("LeftUpLeg").distance(place("LeftLeg"))], &[0.21], 1e-4);
}

#[test]
fn planted_feet_stay_planted_on_legs_of_other_proportions() {
    let (thigh, shin) = (0.15, 0.45);
    // The source's left ankle stands still, flat on the floor, over these frames.
    let (source, frames) = (bake(&humanoid()), || (10..=17).map(|frame| frame as f32 / 30.0));
    let path = |library: &Library, foot: &str| -> Vec<Vec3> {
        frames().map(|time| Style::plain().place(library, "walk", time, foot)).collect()
    };
    let fault = |path: &[Vec3]| {
        let off = |at: &Vec3| at.xz().distance(path[0].xz()).max((at.y - 0.08).abs());
        path.iter().map(off).fold(0.0, f32::max)
    };
    assert!(fault(&path(&source, "foot_l")) < 0.001);
    let [loose, planted] = ["plant-feet = false", ""].map(|setting| {
        let library = retargeted(&with_legs(thigh, shin), &humanoid(), setting);
        fault(&path(&library, "LeftFoot")) / (thigh + shin)
    });
    assert!(planted < 0.01 && loose > 0.03, "{planted} of a leg, and {loose} without");
}

#[test]
fn planting_jerks_no_knee_and_one_clip_can_go_without_it() {
    // The most that the left knee's angle changes from one frame's change to the next.
    let jerk = |library: &Library| {
        let knee = |frame: usize| {
            let place = |joint| Style::plain().place(library, "walk", frame as f32 / 30.0, joint);
            (place("LeftLeg") - place("LeftUpLeg"))
                .angle_between(place("LeftFoot") - place("LeftLeg"))
        };
        let angles: Vec<f32> = (0..=30).map(knee).collect();
        angles.windows(3).map(|at| (at[0] - 2.0 * at[1] + at[2]).abs()).fold(0.0, f32::max)
    };
    // A short thigh must turn farther than the source's to put its foot in the same place.
    for (thigh, shin) in [(0.15, 0.45), (0.5, 0.3), (0.21, 0.21)] {
        let build = |settings| retargeted(&with_legs(thigh, shin), &humanoid(), settings);
        let loose = jerk(&build("plant-feet = false"));
        let planted = jerk(&build(""));
        assert!(planted < 2.0 * loose, "{thigh}, {shin}: {planted} radians, and {loose} without");
        assert_eq!(jerk(&build("clips.walk.plant-feet = false")), loose);
    }
}

#[test]
fn pose_offsets_spread_the_limbs_and_turn_a_part() {
    let clips = Style { unit: 100.0, ..Style::plain() }.file(&salute());
    let offsets = "[asset.pose-offsets]\narm-spacing = 30\nleg-spacing = 30\nhead = [90, 0, 0]";
    let library = retargeted(&Style::plain().file(&[]), &clips, offsets);
    let bone = |from, to| {
        let place = |joint| Style::plain().place(&library, "move", 0.0, joint);
        (place(to) - place(from)).to_array()
    };
    let cos = 0.75f32.sqrt();
    near(&bone("RightArm", "RightHand"), &[-0.53 * cos, 0.265, 0.0], CLOSE);
    near(&bone("LeftUpLeg", "LeftFoot"), &[0.43, -0.86 * cos, 0.0], CLOSE);
    near(&bone("LeftFoot", "LeftToeBase"), &[0.0, -0.08, 0.12], CLOSE);
    near(&bone("Head", "HeadTop_End"), &[0.0, 0.0, 0.2], CLOSE);

    let folder = with_clips(&Style::plain().file(&[]), &clips);
    let refused = |offset| folder.build(&format!("{RETARGET}pose-offsets = {{ {offset} }}"));
    refused("arm-spaceing = 3").fails(3, &["animbake.toml:5", "arm-spacing"]);
    refused("head = 3").fails(3, &["`head`", "three numbers"]);
}

#[test]
fn a_retargeted_clip_keeps_its_steps_scales_morph_weights_and_named_tracks() {
    let mut clips = Style { unit: 100.0, ..Style::plain() }.file(&salute());
    let head = node_named("Head");
    clips.channel("move", head, "scale", Step, &[0.0, 0.11], &[[1.0; 3], [1.0, 2.0, 1.0]]);
    clips.morphs(head, &[("blink", 0.0)]);
    clips.linear("move", head, "weights", &[0.0], &[[0.75]]);
    clips.pointer("move", "/nodes/4/extras/glow", Linear, &[0.0], &[[0.5]]);
    let mut character = Style::plain().file(&[]);
    character.morphs(node_named("Neck"), &[("blink", 0.0)]);
    let library = retargeted(&character, &clips, "");

    for (seconds, top) in [(0.105, 1.8), (0.115, 2.0)] {
        near(&[Style::plain().place(&library, "move", seconds, "HeadTop_End").y], &[top], CLOSE);
    }
    let pose = pose(&library, "move", 0.0);
    assert_eq!(pose.weights(library.rig().node("Neck").unwrap()), [0.75]);
    assert_eq!(pose.track("/nodes/4/extras/glow").unwrap(), [0.5]);
}

#[test]
fn a_file_that_moves_only_controls_is_refused() {
    let mut clips = Style::plain().file(&[]);
    let control = clips.node("hand_ik_l").id();
    clips.linear("wave", control, "translation", &[0.0, 1.0], &along_x(&[0.0, 1.0]));
    let folder = with_clips(&Style::plain().file(&[]), &clips);
    folder.run("bake a.glb b.glb").fails(3, &["b.glb", "hand_ik_l", "bake the animation"]);
}

#[test]
fn a_node_that_hangs_from_another_parent_goes_where_the_source_has_it() {
    let crane = |hook_hangs_from_boom: bool| {
        let mut file = Gltf::new();
        let base = file.node("base").id();
        let boom = file.node("boom").t([0.0, 1.0, 0.0]).parent(base).id();
        let (parent, y) = if hook_hangs_from_boom { (boom, 1.0) } else { (base, 2.0) };
        file.node("hook").t([0.0, y, 0.0]).parent(parent);
        file
    };
    let mut clips = crane(false);
    clips.linear("out", 2, "translation", &[0.0, 1.0], &[[0.0, 2.0, 0.0], [0.0, 2.0, 1.0]]);
    let hook = model(&pose(&retargeted(&crane(true), &clips, ""), "out", 1.0), "hook").w_axis;
    near(&hook.to_array(), &[0.0, 2.0, 1.0, 1.0], 2e-3);
}

#[test]
fn inspect_lists_no_human_parts_for_an_animal_on_four_legs() {
    let mut crawl = Key::t_pose();
    crawl.turns[node_named("Hips")] = Quat::from_rotation_x(1.5);
    for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
        crawl.turns[node_named(&format!("{side}UpLeg"))] = Quat::from_rotation_x(-2.5);
        crawl.turns[node_named(&format!("{side}Leg"))] = Quat::from_rotation_x(1.8);
        crawl.turns[node_named(&format!("{side}Arm"))] = Quat::from_rotation_y(-1.5 * sign);
    }
    let animal = Style::odd().resting_in(&[crawl]);
    assert!(Folder::with(&animal).run("inspect a.glb --json").ok().json()["humanoid"].is_null());
}

#[test]
fn an_additive_clip_is_retargeted() {
    let own = Style {
        unit: 100.0,
        facing: Quat::from_rotation_y(std::f32::consts::PI),
        ..Style::plain()
    };
    let folder = with_clips(&own.file(&[]), &Style::plain().file(&salute()));
    folder.build(&format!("{RETARGET}additive = {{}}")).ok();
    let sampled = folder.run("sample a.animblob --clip move --time 0.2 --json").ok().json();
    let nodes = sampled["samples"][0]["nodes"].as_array().unwrap();
    let hand = &nodes.iter().find(|node| node["name"] == "LeftHand").unwrap()["world"];
    let hand = own.plainly([12, 13, 14].map(|i| hand[i].as_f64().unwrap() as f32).into());
    near(&hand.to_array(), &[0.2 + 0.53 * 1f32.cos(), 1.45 + 0.53 * 1f32.sin(), 0.0], CLOSE);
}

#[test]
fn a_bone_map_with_a_limb_out_of_order_or_on_the_wrong_side_is_refused() {
    let mut clips = Style::plain().file(&salute());
    // Rigs whose names all agree would be paired by those instead.
    for node in clips.json["nodes"].as_array_mut().unwrap() {
        node["name"] = format!("{}_jnt", node["name"].as_str().unwrap()).into();
    }
    let folder = with_clips(&Style::plain().file(&[]), &clips);
    for map in [
        "left-upper-leg = 'LeftLeg'\nleft-lower-leg = 'LeftUpLeg'",
        "left-upper-arm = 'RightArm'\nright-upper-arm = 'LeftArm'\nleft-lower-arm = 'LeftForeArm'",
    ] {
        folder.write("bones.toml", format!("[character]\n{map}"));
        let run = folder.run("bake a.glb b.glb --bone-map bones.toml");
        run.fails(3, &["left-lower-", "hangs from"]);
    }
}
