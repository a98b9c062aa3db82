//! Any bytes are either refused as a graph, at a line, or give a machine that plays without a panic.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the commands are left out")]

#[path = "../../bake-cli/src/bake/mod.rs"]
mod bake;
#[path = "../../tests/support/blobs.rs"]
mod blobs;
#[path = "../../bake-cli/src/error.rs"]
mod error;
#[path = "../../bake-cli/src/graph/mod.rs"]
mod graph;
#[path = "../../bake-cli/src/import/mod.rs"]
mod import;
#[path = "../../bake-cli/src/retarget/mod.rs"]
mod retarget;
#[path = "../../bake-cli/src/table.rs"]
mod table;
#[path = "../../bake-cli/src/toml_text.rs"]
mod toml_text;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use animbake::stored_graph::ParameterKind;
use animbake::{Library, secs, write};
use bake::{Plan, Settings};
use blobs::Blob;
use error::{Error, ErrorKind};
use import::Importer;

/// It has the names that the hero's graph uses.
static FIGURE: LazyLock<(Blob, Library)> = LazyLock::new(|| {
    let trunk = ["hips", "spine", "chest", "neck", "head", "tail_1", "tail_4"];
    let mut blob = Blob::chain(&trunk, [0.0, 0.2, 0.0]);
    for limb in [
        ["hips", "thigh_l", "shin_l", "foot_l"],
        ["hips", "thigh_r", "shin_r", "foot_r"],
        ["chest", "upper_arm_l", "forearm_l", "hand_l"],
        ["chest", "shoulder_r", "forearm_r", "hand_r"],
    ] {
        blob =
            limb.windows(2).fold(blob, |blob, pair| blob.node(pair[1], pair[0], [0.0, -0.3, 0.1]));
    }
    blob = blob.with_floats("glow").clip("idle", 0.1).looping();
    for (gait, speed) in [("walk", 1.0), ("run", 3.0)] {
        blob = blob.clip(gait, 0.1).looping().travel(|time| [0.0, 0.0, speed * time, 0.0]);
    }
    blob = blob.clip("attack", 0.1).window("combo", 0.0, 0.05).clip("flinch", 0.1).additive();
    blob = blob.clip("vault", 0.0).clip("death", 0.1).clip("wave", 0.1);
    (blob.clone(), blob.load())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (figure, plain) = &*FIGURE;
    let file = graph::GraphFile::parse(Path::new("a"), bytes);
    if file.as_ref().is_ok_and(|file| file.matching().is_ok_and(|asked| !asked.is_empty())) {
        return match_motion(bytes);
    }
    let graph = match file.and_then(|file| file.compile(plain, &mut Vec::new())) {
        Ok(graph) => graph,
        Err(error) => return assert!(error.to_string().starts_with("a:"), "{error}"),
    };
    let extras = write::Extras { graphs: vec![graph.clone()], ..Default::default() };
    let blob = write::blob_with(&figure.rig, &figure.clips, &extras).unwrap();
    let machine = Library::from_bytes(blob).unwrap().graph("a");
    let (mut machine, mut player, ..) = machine.expect("the bake finds every fault").components();
    for (turn, parameter) in graph.parameters.iter().cycle().take(12).enumerate() {
        match parameter.kind {
            ParameterKind::Number { .. } => player.set_number(&parameter.name, turn as f32 / 4.0),
            _ => player.set_flag(&parameter.name, turn % 3 != 1),
        }
        .unwrap();
        machine.step(&mut player, secs(0.07), drop);
    }
    machine.step(&mut player, secs(1), drop);
});

/// A graph with `match` needs a whole bake. That has one take, called `walk`.
fn match_motion(graph: &[u8]) {
    let take = include_bytes!("../../fixtures/sources/takes/WalkTurn.bvh");
    let given = BTreeMap::from([("walk.bvh".into(), take.to_vec()), ("a".into(), graph.to_vec())]);
    let mut files = Vec::new();
    let importer = Importer { given: Some(&given), ..Importer::new(&[], &mut files) };
    let settings = Settings { graphs: vec!["a".into()], ..Settings::default() };
    let plan = Plan::import(importer, Path::new("walk.bvh"), &settings);
    let blob = match plan.and_then(|plan| plan.bake()) {
        Ok(baked) => baked.bytes,
        Err(error) => return assert!(!error.to_string().contains("malformed"), "{error}"),
    };
    let library = Library::from_bytes(blob).unwrap();
    let (mut machine, mut player, ..) = library.graph("a").unwrap().components();
    for database in library.motion_databases() {
        machine.steer([1.0, 0.0, 2.0]);
        machine.step(&mut player, secs(0.5), drop);
        database.tags().for_each(|tag| player.set_flag(tag, true).unwrap());
        machine.step(&mut player, secs(0.5), drop);
    }
}
