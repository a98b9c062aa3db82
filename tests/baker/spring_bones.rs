//! Spring bones from a VRM's own description.

use animbake::{Library, Modifiers, Player, SpringChain, Time, Transform, write};
use animbake_fixtures::Gltf;
use animbake_tests::Game;
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::support::*;

const HAIR: [&str; 4] = ["a", "b", "c", "d"];

/// A head at the origin, which is node 0, with bones of 0.1 that stick out along x from nodes 1 to 4.
fn avatar(extension: &str, description: Value) -> Gltf {
    let mut file = Gltf::new();
    let head = file.node("head").id();
    HAIR.iter().fold(head, |parent, name| file.node(name).t([0.1, 0.0, 0.0]).parent(parent).id());
    file.json["extensions"][extension] = description;
    file
}

fn version_1(stiffness: f32, gravity: f32, more: Value) -> Gltf {
    let joint = |node| json!({ "node": node, "stiffness": stiffness, "gravityPower": gravity, "dragForce": 0.4, "hitRadius": 0.02 });
    let mut spring = json!({ "joints": [joint(1), joint(2), joint(3), { "node": 4 }] });
    spring.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let floor =
        json!({ "capsule": { "offset": [-1, -0.15, 0], "tail": [1, -0.15, 0], "radius": 0.05 } });
    let description = json!({
        "specVersion": "1.0",
        "colliders": [{ "node": 0, "shape": floor }],
        "colliderGroups": [{ "colliders": [0] }],
        "springs": [spring],
    });
    avatar("VRMC_springBone", description)
}

/// The hair's nodes in model space after each step of 1/60 s, as the avatar goes along `path`.
fn played(library: &Library, steps: u32, path: impl Fn(f32) -> Vec3) -> Vec<[Vec3; 4]> {
    let mut game = Game::default();
    let entity = game.character(Player::at_rest(&library.rig()), (Modifiers::baked(library),));
    let frames = (0..steps).map(|frame| {
        game.get::<Transform>(entity).translation = path(frame as f32 / 60.0).into();
        game.animator.step(&mut game.world, Time::hz(60));
        HAIR.map(|node| game.at(entity, node).into())
    });
    frames.collect()
}

/// The same by the algorithm in the specification of `VRMC_springBone`.
fn specified(
    stiffness: f32,
    gravity: f32,
    steps: u32,
    path: impl Fn(f32) -> Vec3,
) -> Vec<[Vec3; 4]> {
    let mut tails = [0.2, 0.3, 0.4].map(|x| [Vec3::X * x; 2]);
    let frames = (0..steps).map(|frame| {
        let origin = path(frame as f32 / 60.0);
        let mut joints = [origin + Vec3::X * 0.1; 4];
        let mut parent = Quat::IDENTITY;
        for (bone, [tail, before]) in tails.iter_mut().enumerate() {
            let forces = parent * Vec3::X * stiffness + Vec3::NEG_Y * gravity;
            let way = (*tail + (*tail - *before) * 0.6 + forces / 60.0 - joints[bone]).normalize();
            *before = std::mem::replace(tail, joints[bone] + way * 0.1);
            parent = Quat::from_rotation_arc(parent * Vec3::X, way) * parent;
            joints[bone + 1] = *tail;
        }
        joints.map(|joint| joint - origin)
    });
    frames.collect()
}

#[test]
fn hair_hangs_and_swings_as_the_specifications_algorithm_has_it() {
    for (stiffness, gravity) in [(1.0, 0.5), (0.4, 0.0), (3.0, 1.0)] {
        let library = bake(&version_1(stiffness, gravity, json!({})));
        let path = |time: f32| Vec3::Z * 0.2 * (1.0 - (4.0 * time.min(1.571)).cos());
        let [ours, theirs] =
            [played(&library, 300, path), specified(stiffness, gravity, 300, path)];
        let swing = theirs.iter().map(|joints| joints[3].z.abs()).fold(0.0, f32::max);
        assert!(swing > 0.03);
        for (ours, theirs) in ours.iter().zip(&theirs).skip(20) {
            assert!(ours[3].distance(theirs[3]) < 0.2 * swing, "{ours:?} {theirs:?}");
        }
        (0..4).for_each(|i| near(&ours[299][i].to_array(), &theirs[299][i].to_array(), 1e-4));
    }
}

#[test]
fn hair_lies_on_its_collider_at_its_own_radius() {
    let library = bake(&version_1(0.2, 1.0, json!({ "colliderGroups": [0, 0] })));
    let joints = played(&library, 200, |_| Vec3::ZERO)[199];
    near(&joints.map(|joint| joint.y)[1..], &[-0.08; 3], 1e-3);
}

#[test]
fn hair_with_a_centre_is_not_swung_by_that_nodes_movement() {
    let library = bake(&version_1(1.0, 0.0, json!({ "center": 0 })));
    for joints in played(&library, 60, |time| Vec3::Z * (6.0 * time).sin()) {
        near(&joints[3].to_array(), &[0.4, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn nodes_that_a_spring_skips_or_that_are_stripped_go_along() {
    let joints = json!({ "joints": [{ "node": 1, "gravityPower": 1 }, { "node": 3, "stiffness": 1000 }, { "node": 4 }] });
    let file = version_1(1.0, 0.0, joints);
    let joints = played(&bake(&file), 300, |_| Vec3::ZERO)[299];
    let way = Vec3::new(1.0, -1.0, 0.0).normalize();
    (0..4).for_each(|i| {
        near(&joints[i].to_array(), &(Vec3::X * 0.1 + way * 0.1 * i as f32).to_array(), 1e-3)
    });

    let stripped = edited(&file, "strip = ['c', 'd']");
    let [chain] = &stripped.springs().chains[..] else { panic!("one chain") };
    assert_eq!(chain.bones.len(), 1);
    near(&chain.tip, &[0.3, 0.0, 0.0], 1e-6);
}

#[test]
fn version_0_swings_whole_subtrees_and_has_its_colliders_z_the_other_way() {
    let group = json!({ "stiffiness": 2, "gravityPower": 0.5, "gravityDir": { "x": 0, "y": -1, "z": 0 }, "dragForce": 1, "center": -1, "hitRadius": 0.01, "bones": [2, 3], "colliderGroups": [0] });
    let sphere = json!({ "node": 0, "colliders": [{ "offset": { "x": 0, "y": 0.1, "z": 0.3 }, "radius": 0.05 }] });
    let mut file = avatar(
        "VRM",
        json!({ "secondaryAnimation": { "boneGroups": [group], "colliderGroups": [sphere] } }),
    );
    file.node("branch").t([0.0, 0.0, 0.2]).parent(2);
    let library = bake(&file);
    let write::Springs { chains, colliders } = library.springs();
    let names = |chain: &write::SpringChain| {
        Vec::from_iter(
            chain.bones.iter().map(|bone| library.rig().name(bone.node as usize).to_owned()),
        )
    };
    assert_eq!(Vec::from_iter(chains.iter().map(names)), [&["b", "c", "d"][..], &["branch"]]);
    near(&chains[0].tip, &[0.07, 0.0, 0.0], 1e-6);
    near(&chains[1].tip, &[0.0, 0.0, 0.07], 1e-6);
    near(&colliders[0].ends[1], &[0.0, 0.1, -0.3], 1e-6);
    assert!(Modifiers::baked(&library).get::<SpringChain>("branch").is_some());

    let [_, b, c, _] = played(&library, 300, |_| Vec3::ZERO)[299];
    near(&(c - b).to_array(), &(Vec3::new(2.0, -0.5, 0.0).normalize() * 0.1).to_array(), 1e-4);
}

#[test]
fn a_bad_spring_is_left_out_with_a_warning() {
    for (joints, words) in [([1, 99], "is no node"), ([3, 1], "not below"), ([1, -1], "is no node")]
    {
        let folder = Folder::with(&version_1(
            1.0,
            0.0,
            json!({ "joints": joints.map(|node| json!({ "node": node })) }),
        ));
        let run = folder.run("bake a.glb -o out").ok();
        assert!(run.err.contains("springs[0]") && run.err.contains(words), "{}", run.err);
        assert!(folder.open("out").springs().chains.is_empty());
    }
}

#[test]
fn inspect_lists_chains_and_diff_sees_a_change_in_one() {
    let folder = Folder::with(&version_1(1.0, 0.0, json!({ "colliderGroups": [0] })));
    folder.write("b.glb", version_1(1.1, 0.0, json!({ "colliderGroups": [0] })).glb());
    let listed = folder.run("inspect a.glb --json").json();
    assert_eq!(listed["spring_chains"], json!([{ "name": "a", "bones": 3, "colliders": 1 }]));
    ["a", "b"]
        .iter()
        .for_each(|name| _ = folder.run(&format!("bake {name}.glb -o {name}.animblob")).ok());
    let run = folder.run("diff a.animblob b.animblob");
    assert!(
        run.code == 1 && run.out.contains("spring chain \"a\" changed its settings"),
        "{}",
        run.out
    );
}

#[test]
fn a_crafted_section_is_refused_or_plays_without_panic() {
    let bytes = bake(&version_1(1.0, 0.5, json!({ "colliderGroups": [0], "center": 0 })))
        .as_bytes()
        .to_vec();
    let entry = bytes.windows(4).position(|tag| tag == b"SPRG").unwrap();
    let start = u32::from_le_bytes(bytes[entry + 8..][..4].try_into().unwrap()) as usize;
    let mut outcomes = [0; 2];
    for (at, value) in (start..bytes.len()).flat_map(|at| [0, 1, 3, 127, 255].map(|own| (at, own)))
    {
        let mut crafted = bytes.clone();
        crafted[at] = value;
        let sum = crc32fast::hash(&crafted[16..]);
        crafted[12..16].copy_from_slice(&sum.to_le_bytes());
        let library = Library::from_bytes(crafted);
        outcomes[usize::from(library.is_ok())] += 1;
        for joints in library.iter().flat_map(|library| played(library, 3, |time| Vec3::Z * time)) {
            assert!(joints.iter().all(|joint| joint.is_finite()));
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
