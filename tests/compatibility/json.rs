//! Every field of `--json`, with its type. Later releases may add fields.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{GLOW, LAMP, Project, ROBOT};

/// Checks values against a shape: an object, a list of one shape, or the name of a type.
///
/// A type that ends in `?` may be null, and a key that ends in `?` may be absent. So that no part
/// goes unchecked, each must be met, and not as null, in one of the values at least.
#[track_caller]
pub fn assert_shape(values: &[Value], shape: Value) {
    check(values.iter().collect(), &shape, "");
}

fn check(values: Vec<&Value>, shape: &Value, path: &str) {
    assert!(values.iter().any(|value| !value.is_null()), "{path} was never given");
    match shape {
        Value::Object(fields) => {
            for (key, shape) in fields {
                let name = key.trim_end_matches('?');
                let objects = values.iter().filter(|value| !value.is_null());
                let found: Vec<_> = objects.clone().filter_map(|value| value.get(name)).collect();
                assert!(name != key || found.len() == objects.count(), "{path}.{name} is missing");
                check(found, shape, &format!("{path}.{name}"));
            }
        }
        Value::Array(item) => {
            let items = values.iter().flat_map(|value| value.as_array().expect(path));
            check(items.collect(), &item[0], &format!("{path}[]"));
        }
        name => {
            let name = name.as_str().unwrap();
            for value in values.into_iter().filter(|v| !(v.is_null() && name.ends_with('?'))) {
                let right = match name.trim_end_matches('?') {
                    "text" => value.is_string(),
                    "bool" => value.is_boolean(),
                    "count" => value.is_u64(),
                    "number" => value.is_number(),
                    numbers => value.as_array().is_some_and(|list| {
                        numbers == format!("{} numbers", list.len())
                            && list.iter().all(Value::is_number)
                    }),
                };
                assert!(right, "{path} is {value}, not {name}");
            }
        }
    }
}

fn report() -> Value {
    json!({
        "source": "text", "nodes": "count", "size": "number", "bytes": "count",
        "advice": "text?", "warnings": ["text"],
        "clips": [{
            "name": "text", "duration": "number", "fps": "count", "frames": "count",
            "bytes": "count", "tolerance": "number", "max_error": "number?", "error": "number",
            "worst_node": "text?", "worst_time": "number", "float_error": "number", "seam": "number",
        }],
    })
}

fn differences() -> Value {
    json!([{
        "kind": "text", "subject": "text", "name": "text", "clip": "text?", "message": "text",
        "time": "number?", "distance": "number?", "limit": "number?",
    }])
}

/// A clip whose peak at 24 fps brings advice, and whose node that the rig lacks brings a warning.
fn add_zigzag(project: &Project) {
    let numbers = [0.0f32, 1.0 / 24.0, 2.0 / 24.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let channel = |node| json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "root" }, { "name": "tail" }],
        "animations": [{
            "channels": [channel(0), channel(1)], "samplers": [{ "input": 0, "output": 1 }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR" },
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "byteOffset": 12 },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [{ "uri": "zigzag.bin", "byteLength": 48 }],
    });
    fs::write(project.path("art/robot/zigzag.gltf"), file.to_string()).unwrap();
    fs::write(project.path("art/robot/zigzag.bin"), numbers.map(f32::to_le_bytes).concat())
        .unwrap();
}

#[test]
fn bake_keeps_its_fields() {
    let project = Project::new();
    add_zigzag(&project);
    let baked = [
        project.json(0, "bake art/robot.gltf art/robot/zigzag.gltf"),
        project.json(0, "bake art/robot.gltf --max-error 1cm"),
    ];
    assert_shape(&baked, report());
    assert_shape(&baked, json!({ "output": "text" }));
}

#[test]
fn inspect_keeps_its_fields() {
    let shape = json!({
        "bytes": "count", "size": "number",
        "nodes": [{ "node": "count", "name": "text", "parent": "count?", "morph_targets": ["text"] }],
        "skins": [{ "joints": ["count"] }],
        "tracks": [{ "name": "text", "components": "count" }],
        "clips": [{
            "index": "count", "name": "text", "duration": "number", "fps": "number",
            "frames": "count", "bytes": "count", "tolerance": "number", "error": "number",
            "loop": "bool", "additive": "bool",
            "events": [{ "name": "text", "time": "number", "end?": "number", "payload?": "text" }],
            "sync_markers": [{ "name": "text", "time": "number" }],
            "root_motion": {
                "node": "text", "axes": ["text"], "translation": "3 numbers", "yaw": "number",
            },
        }],
    });
    let contents = Project::new().json(0, &format!("inspect {ROBOT}"));
    assert_eq!(contents["clips"][3]["root_motion"]["axes"], json!(["x", "y", "z", "yaw"]));
    assert_eq!(contents["skins"][0]["joints"], json!([4, 0, 1]));
    assert_shape(&[contents], shape);
}

#[test]
fn sample_keeps_its_fields() {
    let shape = json!({
        "clip": { "index": "count", "name": "text", "duration": "number", "fps": "number" },
        "samples": [{
            "time": "number",
            "nodes": [{
                "node": "count", "name": "text", "parent": "count?", "weights?": "2 numbers",
                "t": "3 numbers", "r": "4 numbers", "s": "3 numbers", "world": "16 numbers",
            }],
            "skins": [{ "matrices": ["16 numbers"] }],
            "tracks": { GLOW: "3 numbers" },
            "root_motion": { "translation": "3 numbers", "yaw": "number" },
        }],
    });
    assert_shape(
        &[Project::new().json(0, &format!("sample {ROBOT} --clip turn --time 0.5"))],
        shape,
    );
}

#[test]
fn play_preview_completions_and_errors_keep_their_fields() {
    let project = Project::new();
    let played = json!({
        "clip": "text", "entities": "count", "joints": "count", "frames": "count",
        "threads": "count", "simd": "text", "ms_per_frame": "number", "ns_per_joint": "number",
        "hash": "text",
    });
    assert_shape(&[project.json(0, &format!("play {ROBOT} --entities 2"))], played);
    let drawn = json!({ "output": "text", "clip": "text", "frames": "count" });
    assert_shape(&[project.json(0, &format!("preview {LAMP} -o lamp.png"))], drawn);
    assert_shape(&[project.json(0, "completions bash")], json!({ "script": "text" }));
    let failed = json!({ "error": "text", "exit_code": "count" });
    assert_shape(&[project.json(4, "inspect missing.animblob")], failed);
}

#[test]
fn build_keeps_its_fields() {
    let project = Project::new();
    add_zigzag(&project);
    project.edit_manifest("max-error = \"0.5%\"", "");
    project.edit_manifest("\"wave\"]", "\"wave\", \"zigzag\"]");
    let first = project.json(0, "build");
    fs::write(project.path("art/robot.gltf"), "{").unwrap();
    let second = project.json(3, "build");
    let statuses = [&first["assets"][0], &second["assets"][0], &second["assets"][1]];
    assert_eq!(statuses.map(|asset| &asset["status"]), ["baked", "failed", "unchanged"]);
    let shape = json!({
        "baked": "count", "unchanged": "count", "failed": "count",
        "assets": [{
            "source": "text", "output": "text", "status": "text",
            "report?": report(), "error?": "text",
        }],
    });
    assert_shape(&[first, second], shape);
}

#[test]
fn check_and_diff_keep_their_fields_and_their_words() {
    let project = Project::new();
    project.edit_manifest("payload = \"sword\"", "payload = \"axe\"");
    project.edit_manifest("start = 0.5\nend = 1.5", "start = 0.4\nend = 1.4");
    project.edit_manifest("name = \"left\"", "name = \"heel\"");
    project.edit_manifest(", axes = \"z\"", "");
    project.edit_manifest("fps = \"auto\"", "fps = 48");
    fs::write(project.path(LAMP), "damaged").unwrap();
    let changed = project.json(1, "check");
    fs::write(project.path("old.animblob"), project.read(ROBOT)).unwrap();
    project.run(0, "build");
    let rebaked = project.json(1, &format!("diff old.animblob {ROBOT}"));
    let unrelated = project.json(1, &format!("diff {ROBOT} {LAMP}"));

    let source = String::from_utf8(project.read("art/robot.gltf")).unwrap();
    fs::write(project.path("art/robot.gltf"), source.replace("[0.1, -1, 0]", "[0.2, -1, 0]"))
        .unwrap();
    fs::write(project.path("art/props/lights/lamp.gltf"), "{").unwrap();
    let broken = project.json(3, "check");

    let strict = Project::new();
    strict.edit_manifest("\"0.5%\"", "\"1um\"");

    let checks = [changed, broken, strict.json(1, "check")];
    let assets = checks.iter().flat_map(|check| check["assets"].as_array().unwrap());
    let all =
        assets.chain([&rebaked, &unrelated]).flat_map(|d| d["differences"].as_array().unwrap());
    let words: BTreeSet<_> = all.flat_map(|d| ["kind", "subject"].map(|k| d[k].as_str())).collect();
    let kinds = "added removed changed moved over-budget unreadable";
    let subjects = "blob node rest-pose skin morph-target track clip event sync-marker root-motion";
    for word in kinds.split(' ').chain(subjects.split(' ')) {
        assert!(words.contains(&Some(word)), "{word} is not among {words:?}");
    }

    let diff = json!({ "passed": "bool", "differences": differences(), "notes": ["text"] });
    assert_shape(&[rebaked, unrelated], diff);
    let check = json!({
        "passed": "bool",
        "assets": [{
            "source": "text", "output": "text", "passed": "bool", "error?": "text",
            "differences": differences(), "notes": ["text"],
        }],
    });
    assert_shape(&checks, check);
}
