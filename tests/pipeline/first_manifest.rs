//! What `init` and then `build` make of files as people have them, with no edit between.

use std::f32::consts::{PI, TAU};

use animbake::{Clip, Library, Pose, Time, secs};
use animbake_fixtures::{Gltf, humanoid};
use glam::{Quat, Vec3};
use serde_json::json;

use crate::project::{ALL_ART, Project, arm, assert_has};

const NOD: &str = "HIERARCHY ROOT lid { OFFSET 0 0 0 CHANNELS 1 Xrotation End Site { OFFSET 0 1 0 } }\n\
                   MOTION Frames: 2 Frame Time: 0.04\n0\n5\n";

fn empty_project() -> Project {
    let project = Project::new("");
    std::fs::remove_file(project.path("animbake.toml")).unwrap();
    project
}

fn character() -> Gltf {
    let mut file = humanoid();
    file.json["animations"] = json!([]);
    file
}

/// Keys one part of a node at 30 fps. `value` is given the share of the clip that has passed.
fn key<const N: usize>(
    file: &mut Gltf,
    clip: &str,
    [node, part]: [&str; 2],
    seconds: usize,
    value: impl Fn(f32) -> [f32; N],
) {
    let nodes = file.json["nodes"].as_array().unwrap();
    let node = nodes.iter().position(|it| it["name"] == node).unwrap();
    let times = Vec::from_iter((0..=30 * seconds).map(|frame| frame as f32 / 30.0));
    let values = Vec::from_iter(times.iter().map(|time| value(time / seconds as f32)));
    file.linear(clip, node, part, &times, &values);
}

/// Swings the left leg through so many cycles, and on by `slip` radians.
fn swing(file: &mut Gltf, clip: &str, seconds: usize, cycles: f32, slip: f32) {
    let turn =
        |share: f32| Quat::from_rotation_x(0.5 * (TAU * cycles * share).sin() + slip * share);
    key(file, clip, ["thigh_l", "rotation"], seconds, |share| turn(share).to_array());
}

fn built(file: &Gltf) -> Library {
    let project = empty_project();
    file.save(project.path("hero.glb"));
    project.run(0, "init");
    project.run(0, "build --deny-warnings");
    project.open("baked/hero.animblob")
}

fn place(clip: &Clip, time: Time, node: &str) -> Vec3 {
    let mut pose = Pose::new(&clip.rig());
    pose.sample(clip, time).unwrap();
    pose.matrices()[clip.rig().node(node).unwrap()].translation().into()
}

#[test]
fn a_walk_that_has_its_closing_key_keeps_its_length_though_a_limb_is_a_little_off() {
    let mut file = character();
    swing(&mut file, "Walking", 1, 1.0, 0.008);
    let walk = built(&file).clip("Walking").unwrap();
    assert!(walk.is_looping() && walk.duration() == secs(1));
    assert!(place(&walk, secs(1), "foot_l").distance(place(&walk, Time::ZERO, "foot_l")) < 5e-4);
}

#[test]
fn neither_a_raw_take_nor_a_gesture_that_ends_where_it_began_loops() {
    let mut file = character();
    swing(&mut file, "Walk", 6, 5.0, 0.2);
    swing(&mut file, "RunAttack", 1, 1.0, 0.0);
    swing(&mut file, "Uppercut", 1, 0.5, 0.0);
    swing(&mut file, "Samba", 1, 1.0, 0.0);
    swing(&mut file, "Jump_Idle", 1, 0.5, 0.0);
    let loops = built(&file).clips().filter(Clip::is_looping).collect::<Vec<_>>();
    assert_eq!(Vec::from_iter(loops.iter().map(Clip::name)), ["Samba", "Jump_Idle"]);
}

#[test]
fn a_take_that_turns_back_stays_over_its_entity_which_travels_and_turns() {
    let mut file = character();
    let there_and_back = |share: f32| [4.0, 0.0, 3.0 * (PI * share).sin()];
    key(&mut file, "take", ["root", "translation"], 2, there_and_back);
    key(&mut file, "take", ["root", "rotation"], 2, |it| {
        Quat::from_rotation_y(3.0 * it).to_array()
    });
    let take = built(&file).clip("take").unwrap();
    let moved = take.root_motion(secs(1));
    assert!(Vec3::from(moved.translation).distance(3.0 * Vec3::Z) < 1e-3);
    assert!((moved.yaw - 1.5).abs() < 1e-3);
    assert!(place(&take, secs(1), "root").length() < 1e-3);
}

#[test]
fn a_clip_that_ends_lying_down_has_no_footsteps_and_no_ground_speed() {
    let mut file = character();
    swing(&mut file, "end", 2, 2.0, 0.0);
    key(&mut file, "end", ["root", "translation"], 2, |share| [0.0, 0.0, -2.0 * share]);
    let tilt = |share: f32| Quat::from_rotation_x(-PI / 2.0 * share.powi(4)).to_array();
    key(&mut file, "end", ["root", "rotation"], 2, tilt);
    let end = built(&file).clip("end").unwrap();
    assert!(end.events().is_empty() && end.ground_speed() == 0.0);
}

#[test]
fn a_characters_take_of_no_length_is_left_out() {
    let mut file = character();
    file.linear("T-Pose", 0, "translation", &[0.0], &[[0.0; 3]]);
    swing(&mut file, "idle", 1, 1.0, 0.0);
    assert_eq!(Vec::from_iter(built(&file).clips().map(|it| it.name().to_owned())), ["idle"]);
}

#[cfg(unix)]
#[test]
fn a_name_with_a_quote_gives_a_manifest_that_builds() {
    let project = empty_project();
    character().save(project.path("6\" hero.glb"));
    let mut walk = character();
    swing(&mut walk, "my \"walk\"", 1, 1.0, 0.0);
    walk.save(project.path("a \"walk\".glb"));
    project.run(0, "init");
    assert_eq!(project.rebuilt(), ["baked/6\" hero.animblob"]);
    assert!(project.open("baked/6\" hero.animblob").clips().next().unwrap().is_looping());
}

#[test]
fn a_clip_file_that_cannot_be_baked_costs_the_character_no_other() {
    let project = empty_project();
    character().save(project.path("hero.glb"));
    for name in ["idle", "walk"] {
        let mut file = character();
        swing(&mut file, name, 1, 1.0, 0.0);
        file.save(project.path(&format!("{name}.glb")));
    }
    let mut endless = character();
    endless.linear("endless", 0, "translation", &[0.0, 300_000.0], &[[0.0; 3], [1.0; 3]]);
    endless.save(project.path("endless.glb"));
    assert_has(&project.run(0, "init").err, &["left out", "endless"]);
    project.run(0, "build");
    assert_eq!(project.open("baked/hero.animblob").clips().len(), 2);
}

#[test]
fn a_glob_takes_every_format_and_a_gltf_before_the_file_that_it_was_exported_from() {
    let project = Project::new(ALL_ART);
    arm(0.5).save(project.path("art/arm.glb"));
    project.write("art/arm.bvh", NOD);
    project.write("art/nod.BVH", NOD);
    project.write("art/notes.txt", "");
    assert_eq!(project.rebuilt(), ["baked/arm.animblob", "baked/nod.animblob"]);
    assert!(project.open("baked/arm.animblob").clip("reach").is_ok());
}
