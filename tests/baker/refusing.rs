//! Broken files are refused with their place and a mend, and cost nothing that was there.

use animbake_cli::{Bake, ErrorKind};
use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::Linear;
use serde_json::{Value, json};

use crate::reading::compress;
use crate::support::*;

fn ramp() -> Gltf {
    slider(&[0.0, 1.0], &[0.0, 4.0])
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let folder = Folder::new();
    folder.write("a.glb", bytes);
    folder.write("a.animblob", "old");
    let run = folder.run("bake a.glb").fails(3, words);
    assert!(run.err.starts_with("error: a.glb: ") && run.err.contains("; "), "{}", run.err);
    assert_eq!(run.err.lines().count(), 1, "{}", run.err);
    assert_eq!(folder.read("a.animblob"), b"old");
}

/// The ramp, with `value` at a path such as `nodes/0/mesh`.
fn ramp_with(path: &str, value: Value) -> Vec<u8> {
    let mut file = ramp();
    let place = path.split('/').fold(&mut file.json, |place, step| match step.parse::<usize>() {
        Ok(index) => &mut place[index],
        Err(_) => &mut place[step],
    });
    *place = value;
    file.glb()
}

#[test]
fn a_file_cut_at_any_length_is_refused() {
    let folder = Folder::new();
    for whole in [ramp().glb(), ramp().embedded().trim_end().into()] {
        for length in 0..whole.len() {
            let error = Bake::new(folder.write("cut", &whole[..length])).to_bytes().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Input);
            assert!(length < 4 || error.to_string().contains("truncated"), "{length}: {error}");
        }
    }
    folder.write("a.gltf", ramp().gltf("a.bin"));
    folder.write("a.bin", &ramp().bin[..31]);
    folder.run("bake a.gltf").fails(3, &["a.gltf", "a.bin", "truncated", "31 of 32"]);
}

#[test]
fn a_glb_whose_lengths_are_wrong_is_refused() {
    for (at, length) in [(8, 0u32), (8, 11), (12, u32::MAX)] {
        let mut bytes = ramp().glb();
        bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
        refused(bytes, &["GLB"]);
    }
}

#[test]
fn an_index_out_of_range_is_refused_with_its_place() {
    for (path, value, words) in [
        ("animations/0/channels/0/target/node", json!(7), ["channels[0]", "nodes[7]"]),
        ("animations/0/channels/0/sampler", json!(7), ["animations[0]", "samplers[7]"]),
        ("animations/0/samplers/0/output", json!(7), ["animations[0]", "accessors[7]"]),
        ("accessors/1/bufferView", json!(7), ["accessors[1]", "bufferViews[7]"]),
        ("bufferViews/1/buffer", json!(7), ["bufferViews[1]", "buffers[7]"]),
        ("nodes/0/children", json!([7]), ["nodes[0].children", "nodes[7]"]),
        ("nodes/0/mesh", json!(7), ["nodes[0]", "meshes[7]"]),
        ("skins", json!([{ "joints": [7] }]), ["skins[0]", "nodes[7]"]),
        ("accessors/1/byteOffset", json!(4), ["accessors[1]", "byte 28 of a view of 24"]),
        ("accessors/1/byteOffset", json!(u64::MAX), ["accessors[1]", "a view of 24"]),
        ("bufferViews/1/byteLength", json!(99), ["bufferViews[1]", "has 32"]),
    ] {
        refused(ramp_with(path, value), &words);
    }
    let mut file = ramp();
    let indices = json!({ "bufferView": file.view(&[2]), "componentType": 5121 });
    file.json["accessors"][1]["sparse"] =
        json!({ "count": 1, "indices": indices, "values": { "bufferView": 1 } });
    refused(file.glb(), &["accessors[1]: sparse: index 2"]);
}

#[test]
fn a_cycle_or_a_second_parent_is_refused() {
    refused(ramp_with("nodes/0/children", json!([0])), &["nodes[0] is its own ancestor"]);
    let ring = json!([{}, { "children": [2, 0] }, { "children": [1] }]);
    refused(ramp_with("nodes", ring), &["is its own ancestor"]);
    let shared = json!([{}, { "children": [0] }, { "children": [0] }]);
    refused(ramp_with("nodes", shared), &["nodes[0] is a child of both"]);
}

#[test]
fn unequal_counts_are_refused() {
    refused(slider(&[0.0, 1.0, 2.0], &[0.0, 1.0]).glb(), &["samplers[0]", "3 keys need 9"]);
    refused(slider(&[], &[0.0]).glb(), &["samplers[0]", "0 keys"]);
    refused(ramp_with("animations/0/samplers/0/interpolation", json!("CUBICSPLINE")), &["need 18"]);
    let mut file = ramp();
    file.morphs(0, &[("a", 0.0), ("b", 0.0)]);
    file.linear("talk", 0, "weights", &[0.0], &[[0.0; 3]]);
    refused(file.glb(), &["animations[1]", "need 2"]);
    let mut file = ramp();
    file.skin(&[0, 0], &[[0.0; 16]]);
    refused(file.glb(), &["skins[0]", "2 joints but 1"]);
}

#[test]
fn wrong_types_are_refused() {
    for (path, value, words) in [
        ("accessors/0/componentType", json!(5125), ["accessors[0]", "not SCALAR floats"]),
        ("accessors/1/type", json!("VEC2"), ["accessors[1]", "not VEC3 floats"]),
        ("accessors/1/type", json!("VEC9"), ["accessors[1]", "`type`"]),
        ("accessors/1/count", json!("two"), ["accessors[1].count", "two"]),
        ("bufferViews/1/byteStride", json!(4), ["accessors[1]", "stride of 4"]),
        ("nodes/0/translation", json!([1, 2]), ["nodes[0].translation", "length 2"]),
        ("animations/0/channels/0/target/path", json!("rotation"), ["accessors[1]", "not VEC4"]),
        ("animations/0/channels/0/target/path", json!("position"), ["channels[0]", "position"]),
        ("animations/0/samplers/0/interpolation", json!("BEZIER"), ["channels[0]", "LINEAR"]),
    ] {
        refused(ramp_with(path, value), &words);
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    refused(slider(&[0.0, 1.0], &[0.0, f32::NAN]).glb(), &["accessors[1]: element 1 holds NaN"]);
    refused(slider(&[0.0, f32::INFINITY], &[0.0, 1.0]).glb(), &["accessors[0]", "inf"]);
    refused(ramp_with("nodes/0/scale", json!([1e99, 1, 1])), &["nodes[0]", "not finite"]);
    refused(slider(&[0.0, 1.0], &[-3e38, 3e38]).glb(), &["\"move\"", "overflow"]);

    let mut file = Gltf::new();
    let parent = file.node("parent").id();
    let child = file.node("child").parent(parent).id();
    for node in [parent, child] {
        file.linear("grow", node, "scale", &[0.0, 1.0], &[[1.0; 3], [1e30; 3]]);
    }
    refused(file.glb(), &["\"grow\"", "overflow"]);
}

#[test]
fn decreasing_times_are_refused() {
    refused(
        slider(&[0.0, 2.0, 1.0], &[0.0; 3]).glb(),
        &["accessors[0]", "from 2 s to 1 s at key 2"],
    );
}

#[test]
fn damaged_meshopt_data_is_refused() {
    for (count, words) in [(3u64, "damaged"), (1 << 28, "too short")] {
        let mut file = ramp();
        compress(&mut file, 1, &[7; 24], 0, "NONE");
        let view = &mut file.json["bufferViews"][2]["extensions"]["EXT_meshopt_compression"];
        (view["count"], view["byteLength"]) = (count.into(), 20.into());
        refused(file.glb(), &["bufferViews[2]", words]);
    }
}

#[test]
fn other_kinds_of_file_are_named_with_the_way_to_convert_them() {
    refused(
        r#"{ "asset": { "version": "1.0" }, "nodes": { "a": {} } }"#,
        &["glTF 1.0", "gltf-pipeline"],
    );
    refused(b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0", &["glTF 1.0"]);
    refused(ramp_with("asset/version", json!("3.0")), &["3.0"]);
    refused(b"Kaydara FBX Binary  \0\x1a\0", &["truncated"]);
    refused("; FBX 7.4.0 project file", &["export"]);
    refused(r#"{ "name": "a package" }"#, &["not glTF"]);
    refused("{ \"asset\": {},\n nodes }", &["line 2"]);
    refused(b"\x89PNG", &["not a glTF, FBX or BVH file"]);
    refused(bake(&ramp()).as_bytes(), &["a baked blob"]);

    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 32\n";
    refused(pointer, &["git lfs pull"]);
    let folder = Folder::new();
    folder.write("a.gltf", ramp().gltf("a.bin"));
    folder.write("a.bin", pointer);
    folder.run("bake a.gltf").fails(3, &["a.bin", "git lfs pull"]);
}

#[test]
fn input_past_a_limit_is_refused_before_it_is_worked_on() {
    refused(ramp_with("nodes", json!(vec![json!({}); 200_001])), &["200001 nodes", "limit"]);
    let chain = (1..=10_000).map(|next| json!({ "children": [next] })).chain([json!({})]);
    refused(ramp_with("nodes", chain.collect()), &["nodes[10000]", "depth", "limit"]);
    refused(slider(&[0.0, 1e30], &[0.0, 1.0]).glb(), &["accessors[0]", "limit"]);
    refused(slider(&[0.0, 200_000.0], &[0.0, 1.0]).glb(), &["\"move\"", "6000001 frames", "limit"]);
    for (count, words) in [(1u64 << 40, "decoded bytes"), (1 << 28, "without a buffer view")] {
        let zeros = json!({ "componentType": 5126, "count": count, "type": "SCALAR" });
        refused(ramp_with("accessors/0", zeros), &[words, "limit"]);
    }
    let mut file = slider(&[0.0, 100_000.0], &[0.0, 1.0]);
    (1..100).for_each(|node| {
        file.node("more");
        file.raw_channel("move", json!({ "node": node, "path": "translation" }), Linear, 0, 1);
    });
    refused(file.glb(), &["moving tracks times frames", "limit"]);
}

#[test]
fn an_accessor_counts_against_the_limit_for_each_channel_that_shares_it() {
    let times = frames(200_000, 30);
    let mut file = slider(&times, &times);
    let channel = file.json["animations"][0]["channels"][0].take();
    file.json["animations"][0]["channels"] = vec![channel; 4000].into();
    refused(file.glb(), &["decoded bytes", "limit"]);
}

#[test]
fn a_buffer_must_be_a_regular_file_and_no_url() {
    refused(ramp().gltf("ftp:a.bin"), &["buffers[0]", "is a URL"]);
    refused(ramp().gltf("file:a.bin"), &["buffers[0]", "is a URL"]);
    refused(ramp().gltf("."), &["buffers[0]", "not a regular file"]);
    refused(ramp().gltf("data:;base64,@@@@"), &["buffers[0]", "base64"]);
}

#[test]
fn a_buffer_outside_the_folders_is_read_only_where_that_root_is_allowed() {
    let folder = Folder::new();
    let outside = folder.write("private/a.bin", ramp().bin);
    let mut uris = vec!["../private/a.bin", "%2E%2E/private/a.bin", outside.to_str().unwrap()];
    folder.write("work/a.gltf", "");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("work/link.bin")).unwrap();
        uris.push("link.bin");
    }
    let run = |words: &[&str]| run_in(&folder.path("work"), words, &[]);
    for uri in uris {
        folder.write("work/a.gltf", ramp().gltf(uri));
        run(&["bake", "a.gltf"]).fails(3, &["a.gltf", "outside", "--buffer-root"]);
        run(&["bake", "a.gltf", "--buffer-root", "../private"]).ok();
    }
    // Whether a file outside exists is not given away.
    folder.write("work/a.gltf", ramp().gltf("nowhere/../../private/none.bin"));
    run(&["bake", "a.gltf"]).fails(3, &["outside"]);
}

#[test]
fn what_cannot_be_read_or_written_has_its_own_exit_code() {
    let folder = Folder::with(&ramp());
    folder.run("bake none.glb").fails(4, &["could not read none.glb"]);
    folder.write("b.gltf", ramp().gltf("none.bin"));
    folder.run("bake b.gltf").fails(4, &["b.gltf", "none.bin"]);
    folder.run("bake a.glb -o a.glb/under-a-file").fails(4, &["could not write"]);
}

#[test]
fn a_file_that_needs_a_later_reader_is_refused() {
    for version in [json!("2.3"), json!("2.10"), json!("3.0"), json!(2.1)] {
        refused(ramp_with("asset/minVersion", version), &["minVersion"]);
    }
    bake_bytes(ramp_with("asset/minVersion", json!("2.0")));
    bake_bytes(ramp_with("asset/version", json!("2.3")));
}

#[test]
fn an_interpolation_that_is_a_number_is_linear_with_a_note() {
    let folder = Folder::new();
    folder.write("a.glb", ramp_with("animations/0/samplers/0/interpolation", json!(0)));
    assert!(folder.run("bake a.glb --deny-warnings").ok().out.contains("taken as LINEAR"));
    near(&[x_at(&folder.open("a.animblob"), 0.25)], &[1.0], 1e-3);
}

#[test]
#[cfg(target_os = "linux")]
fn a_bake_whose_memory_cannot_be_had_is_refused() {
    let refused_under = |megabytes: u32, file: &Gltf, words: &str| {
        let folder = Folder::with(file);
        let script = format!("ulimit -v {megabytes}000 && exec \"$0\" bake a.glb --fps 30");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_animbake-under-test")]);
        let done =
            shell.current_dir(folder.path("")).env("RAYON_NUM_THREADS", "2").output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(3) && said.contains(words), "{done:?}");
    };
    let mut long = Gltf::new();
    let times = long.floats("SCALAR", &[0.0, 50_000.0]);
    let places = long.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 2.0, 3.0]);
    for _ in 0..120 {
        let target = json!({ "node": long.node("part").id(), "path": "translation" });
        long.raw_channel("move", target, Linear, times, places);
    }
    refused_under(4000, &long, "a.glb: the clips' frames need");

    let mut wide = Gltf::new();
    let zeros = |shape| json!({ "componentType": 5126, "count": 16_000_000, "type": shape });
    let times = wide.push("accessors", zeros("SCALAR"));
    for _ in 0..30 {
        let target = json!({ "node": wide.node("part").id(), "path": "translation" });
        let places = wide.push("accessors", zeros("VEC3"));
        wide.raw_channel("move", target, Linear, times, places);
    }
    refused_under(700, &wide, "its numbers need");

    // No estimate covers the JSON, so here an allocation fails.
    let mut wordy = ramp();
    wordy.json["animations"][0]["extras"] = vec![0; 3_000_000].into();
    refused_under(100, &wordy, "more memory than can be had");
}
