//! Files as exporters and editors really write them.

use animbake::{Library, Matrix, Pose, Skin, Time, secs};
use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::{Linear, Step};
use glam::{Mat4, Quat, Vec3};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::json;

use crate::support::*;

fn ramp() -> Gltf {
    slider(&[0.0, 1.0], &[0.0, 4.0])
}

#[track_caller]
fn is_ramp(library: &Library) {
    near(&[0.0, 0.5, 1.0].map(|time| x_at(library, time)), &[0.0, 2.0, 4.0], 1e-4);
}

#[test]
fn the_contents_tell_the_format_whatever_the_extension() {
    let folder = Folder::new();
    for (name, bytes) in
        [("a.gltf", ramp().glb()), ("b.GLB", ramp().embedded().into()), ("c", ramp().glb())]
    {
        folder.write(name, bytes);
        folder.run(&format!("bake {name} -o out")).ok();
        is_ramp(&folder.open("out"));
    }
}

#[test]
fn text_may_be_saved_as_windows_does() {
    let mut file = ramp();
    file.json["nodes"][0]["name"] = "épée".into();
    let text = file.embedded().replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let library = bake_bytes(bytes);
        is_ramp(&library);
        assert_eq!(library.rig().name(0), "épée");
    }
}

#[test]
fn whole_floats_serve_as_indices_and_null_as_nothing() {
    let mut file = ramp();
    file.json["accessors"][1]["count"] = 2.0.into();
    file.json["animations"][0]["channels"][0]["target"]["node"] = 0.0.into();
    file.json["skins"] = json!(null);
    is_ramp(&bake(&file));
}

#[test]
fn a_glb_may_have_unknown_chunks_and_bytes_after_its_end() {
    let text = ramp().embedded() + "\0\0";
    let chunk =
        |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks = [chunk(b"JSON", text.as_bytes()), chunk(b"MINE", b"data")].concat();
    let length = (12 + chunks.len() as u32).to_le_bytes();
    is_ramp(&bake_bytes([b"glTF\x02\0\0\0", &length[..], &chunks].concat()));
    is_ramp(&bake_bytes([ramp().glb(), vec![0; 5]].concat()));
}

#[test]
fn a_buffer_is_found_however_its_name_is_spelt() {
    for (name, uri) in [
        ("my data.bin", "my%20data.bin"),
        ("my data.bin", "my data.bin"),
        ("歩く.bin", "%E6%AD%A9%E3%81%8F.bin"),
        ("100%25.bin", "100%25.bin"),
        ("%FF.bin", "%FF.bin"),
        ("data/a.bin", "data\\a.bin"),
        ("../beside/a.bin", "../beside/a.bin"),
    ] {
        let folder = Folder::new();
        folder.write("art/a.gltf", ramp().gltf(uri));
        folder.write(&format!("art/{name}"), ramp().bin);
        folder.run("bake art/a.gltf").ok();
        is_ramp(&folder.open("art/a.animblob"));
    }
}

#[test]
fn what_does_not_touch_animation_never_matters() {
    let mut file = ramp();
    let extensions = json!(["KHR_draco_mesh_compression", "KHR_texture_basisu", "ACME_secret"]);
    file.json["extensionsRequired"] = extensions;
    file.json["images"] = json!([{ "uri": "missing.png" }]);
    file.json["materials"] = json!([{ "alphaMode": 7 }]);
    file.json["buffers"] =
        json!([{ "byteLength": file.bin.len() }, { "byteLength": 9, "uri": "mesh.bin" }]);
    let bare = file.push("accessors", json!({ "componentType": 5126, "count": 3, "type": "VEC3" }));
    file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": bare, "X": 99 } }] }));
    file.json["nodes"][0]["mesh"] = 0.into();
    file.json["scenes"] = json!([{}]);
    file.raw_channel("move", json!({ "path": "rotation" }), Linear, 0, 1);
    is_ramp(&bake(&file));
}

#[test]
fn sparse_values_replace_those_of_a_view_or_of_zeros() {
    let sparse = |file: &mut Gltf| {
        let (indices, values) =
            (file.view(&[1, 0]), file.view(bytemuck::cast_slice(&[4f32, 0.0, 0.0])));
        let indices = json!({ "bufferView": indices, "componentType": 5123 });
        file.json["accessors"][1]["sparse"] =
            json!({ "count": 1, "indices": indices, "values": { "bufferView": values } });
    };
    let mut file = slider(&[0.0, 1.0], &[0.0, 99.0]);
    sparse(&mut file);
    is_ramp(&bake(&file));
    let mut file = slider(&[0.0, 1.0], &[99.0, 99.0]);
    sparse(&mut file);
    file.json["accessors"][1].as_object_mut().unwrap().remove("bufferView");
    is_ramp(&bake(&file));
}

#[test]
fn keys_may_be_interleaved() {
    let mut file = slider(&[0.0, 9.0], &[9.0, 9.0]);
    let view = file.view(bytemuck::cast_slice(&[0f32, 0.0, 0.0, 0.0, 1.0, 4.0, 0.0, 0.0]));
    file.json["bufferViews"][view]["byteStride"] = 16.into();
    for accessor in 0..2 {
        file.json["accessors"][accessor]["bufferView"] = view.into();
        file.json["accessors"][accessor]["byteOffset"] = (4 * accessor).into();
    }
    is_ramp(&bake(&file));
}

#[test]
fn each_kind_of_normalised_integer_is_scaled_as_the_specification_says() {
    let cases: [(u32, &[u8], [f32; 2]); 4] = [
        (5120, &[0x80, 127], [-1.0, 1.0]),
        (5121, &[51, 255], [0.2, 1.0]),
        (5122, &[0x00, 0x80, 0xff, 0x7f], [-1.0, 1.0]),
        (5123, &[0x33, 0x33, 0xff, 0xff], [0.2, 1.0]),
    ];
    for (component, bytes, want) in cases {
        let mut file = Gltf::new();
        let node = file.node("face").id();
        file.morphs(node, &[("a", 0.0), ("b", 0.0)]);
        let (input, output) =
            (file.floats("SCALAR", &[0.0]), file.accessor("SCALAR", component, bytes));
        file.json["accessors"][output]["normalized"] = true.into();
        file.raw_channel("talk", json!({ "node": node, "path": "weights" }), Linear, input, output);
        near(pose(&bake(&file), "talk", 0.0).weights(0), &want, 1e-6);
    }
}

/// Replaces the view of `accessor` with a compressed one that has no fallback.
pub fn compress(file: &mut Gltf, accessor: usize, data: &[u8], version: u8, filter: &str) {
    let count = file.json["accessors"][accessor]["count"].as_u64().unwrap() as usize;
    let (stride, encoding) = (data.len() / count, codec::VertexEncoding::new(version, 2).unwrap());
    let packed =
        codec::encode_vertex_buffer(data, count, stride, encoding, &mut Workspace::default());
    let view = file.view(&packed.unwrap());
    let mut inner = file.json["bufferViews"][view].take();
    (inner["byteStride"], inner["count"]) = (stride.into(), count.into());
    (inner["mode"], inner["filter"]) = ("ATTRIBUTES".into(), filter.into());
    let name = ["EXT_meshopt_compression", "KHR_meshopt_compression"][usize::from(version)];
    file.json["bufferViews"][view] =
        json!({ "buffer": 1, "byteLength": data.len(), "extensions": { name: inner } });
    file.json["buffers"] = json!([{ "byteLength": file.bin.len() }, { "byteLength": 99 }]);
    file.json["accessors"][accessor]["bufferView"] = view.into();
}

#[test]
fn both_meshopt_extensions_are_decoded_with_their_filters() {
    for version in [0, 1] {
        let mut file = slider(&[0.0, 9.0], &[9.0, 9.0]);
        compress(&mut file, 0, bytemuck::cast_slice(&[0f32, 1.0]), version, "NONE");
        // A mantissa of 1 under an exponent of 2.
        let exponential = [0u32, 0, 0, 0x0200_0001, 0, 0];
        compress(&mut file, 1, bytemuck::cast_slice(&exponential), version, "EXPONENTIAL");

        let (turn, work) = (about_y(-60.0), &mut Workspace::default());
        let (input, output) = (file.floats("SCALAR", &[0.0]), file.accessor("VEC4", 5122, &[0; 8]));
        let filtered = codec::encode_filter_quat(1, 8, 16, &turn, work).unwrap();
        compress(&mut file, output, &filtered, version, "QUATERNION");
        file.raw_channel("move", json!({ "node": 0, "path": "rotation" }), Linear, input, output);

        let library = bake(&file);
        is_ramp(&library);
        same_rotation(pose(&library, "move", 0.0).local(0).rotation, turn);
    }
}

#[test]
fn pointers_to_a_node_are_ordinary_channels() {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    file.morphs(node, &[("a", 0.0), ("b", 0.25)]);
    file.pointer("move", "/nodes/0/translation", Linear, &[0.0, 1.0], &along_x(&[0.0, 4.0]));
    file.pointer("move", "/nodes/0/weights", Linear, &[0.0], &[[0.5, 0.75]]);
    file.pointer("one", "/nodes/0/weights/0", Linear, &[0.0], &[[1.0]]);
    let library = bake(&file);
    is_ramp(&library);
    assert_eq!(pose(&library, "move", 0.0).weights(0), [0.5, 0.75]);
    assert_eq!(pose(&library, "one", 0.0).weights(0), [1.0, 0.25]);
    assert_eq!(library.rig().tracks().len(), 0);
}

#[test]
fn other_pointers_become_named_tracks_that_rest_at_the_files_value() {
    const COLOUR: &str = "/materials/0/emissiveFactor";
    const METAL: &str = "/materials/0/pbrMetallicRoughness/metallicFactor";
    const VISIBLE: &str = "/nodes/0/extensions/KHR_node_visibility/visible";
    let mut file = ramp();
    file.push("materials", json!({ "emissiveFactor": [0.5, 0.5, 0.25] }));
    file.pointer("glow", COLOUR, Linear, &[0.0, 1.0], &[[0.0; 3], [1.0, 0.5, 0.0]]);
    file.pointer("glow", METAL, Linear, &[0.0], &[[0.5]]);
    let (input, output) =
        (file.floats("SCALAR", &[0.0, 0.51]), file.accessor("SCALAR", 5121, &[1, 0]));
    let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": VISIBLE } } });
    file.raw_channel("glow", target, Step, input, output);

    let library = bake(&file);
    let track = |clip, time, name| pose(&library, clip, time).track(name).unwrap().to_vec();
    near(&track("glow", 0.5, COLOUR), &[0.5, 0.25, 0.0], 1e-3);
    assert_eq!([track("glow", 0.509, VISIBLE), track("glow", 0.51, VISIBLE)], [[1.0], [0.0]]);
    assert_eq!(track("move", 0.0, COLOUR), [0.5, 0.5, 0.25]);
    assert_eq!([track("glow", 0.0, METAL), track("move", 0.0, METAL)], [[0.5], [1.0]]);
}

#[test]
fn a_matrix_may_mirror_or_flatten() {
    let turn = Quat::from_euler(glam::EulerRot::XYZ, 0.3, 2.0, -1.0);
    let scales = [[2.0, 3.0, 4.0], [1.0, -2.0, 1.0], [-1.0; 3], [0.0, 1.0, 2.0], [1.0, 0.0, -2.0]];
    for scale in scales.into_iter().chain([[0.0, 0.0, 2.0], [0.0; 3]]) {
        let matrix = Mat4::from_scale_rotation_translation(scale.into(), turn, Vec3::X);
        let mut file = Gltf::new();
        let parent = file.node("parent").set("matrix", matrix.to_cols_array().to_vec()).id();
        let child = file.node("child").parent(parent).id();
        file.linear("move", child, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
        let want = matrix * Mat4::from_translation(Vec3::ONE);
        same_matrix(model(&pose(&bake(&file), "move", 1.0), "child"), want, 1e-4);
    }
}

#[test]
fn children_may_come_first_among_several_roots_scenes_and_skins() {
    let mut file = Gltf::new();
    let child = file.node("child").t([0.0, 1.0, 0.0]).id();
    let parent = file.node("parent").t([1.0, 0.0, 0.0]).set("children", vec![child]).id();
    let other = file.node("other").t([0.0, 0.0, 5.0]).id();
    file.node("in no scene");
    file.json["scenes"] = json!([{ "nodes": [parent] }, { "nodes": [other] }]);
    file.skin(&[child, parent], &[]);
    file.skin(&[other], &[]);

    let library = bake(&file);
    let (rig, skin) = (library.rig(), Skin::new(&library.rig()));
    assert_eq!((rig.node_count(), library.clips().len()), (4, 0));
    assert_eq!(rig.source_index(rig.node("child").unwrap()), child);
    let places =
        |index| skin.matrices_of(index).iter().map(Matrix::translation).collect::<Vec<_>>();
    assert_eq!(places(0), [[1.0, 1.0, 0.0], [1.0, 0.0, 0.0]]);
    assert_eq!(places(1), [[0.0, 0.0, 5.0]]);
}

#[test]
fn a_file_a_clip_or_a_channel_may_be_empty() {
    assert_eq!(bake(&Gltf::new()).rig().node_count(), 0);
    let mut file = slider(&[], &[]);
    file.clip("empty");
    let library = bake(&file);
    for name in ["move", "empty"] {
        assert_eq!(library.clip(name).unwrap().duration(), Time::ZERO);
        assert_eq!(pose(&library, name, 1.0).matrices(), Pose::new(&library.rig()).matrices());
    }
}

#[test]
fn weights_need_no_mesh() {
    let mut file = Gltf::new();
    let node = file.node("face").id();
    file.linear("talk", node, "weights", &[0.0, 1.0], &[[0.0, 0.0], [1.0, 0.5]]);
    assert_eq!(pose(&bake(&file), "talk", 1.0).weights(0), [1.0, 0.5]);
}

#[test]
fn a_repeated_time_is_a_jump_whose_cost_is_reported() {
    let library = bake(&slider(&[0.0, 0.5, 0.5, 1.0], &[0.0, 0.0, 3.0, 4.0]));
    near(&[14.0 / 30.0, 0.5, 1.0].map(|time| x_at(&library, time)), &[0.0, 3.0, 4.0], 1e-4);
    near(&[library.clip("move").unwrap().error()], &[3.0], 1e-3);
}

#[test]
fn keys_one_rounding_apart_stay_on_their_sides_of_a_frame() {
    for (times, want) in
        [([0.5, 0.5f32.next_up(), 1.0], 0.0), ([0.5f32.next_down(), 0.5, 1.0], 3.0)]
    {
        assert_eq!(x_at(&bake(&slider(&times, &[0.0, 3.0, 3.0])), 0.5), want);
    }
}

#[test]
fn keys_before_zero_are_left_out_only_if_trimming_is_off() {
    let file = slider(&[-1.0, 1.0], &[0.0, 2.0]);
    assert_eq!(x_at(&edited(&file, "trim = false"), 0.0), 1.0);
    assert_eq!(x_at(&edited(&file, "trim = true"), 0.0), 0.0);
}

#[test]
fn every_node_and_clip_is_reachable_by_a_name() {
    let mut file = Gltf::new();
    for (index, name) in ["骨", "骨", "", "node2", "骨#1"].into_iter().enumerate() {
        let node = file.node(name).id();
        file.linear(&index.to_string(), node, "translation", &[0.0], &[[1.0; 3]]);
    }
    for (clip, name) in ["бег", "бег", "", "", "clip3"].into_iter().enumerate() {
        file.json["animations"][clip]["name"] = name.into();
    }
    let library = bake(&file);
    assert_eq!(clip_names(&library), ["бег", "бег#1", "clip2", "clip3#", "clip3"]);
    for (index, name) in ["骨", "骨#1#", "node2#", "node2", "骨#1"].into_iter().enumerate() {
        assert_eq!(library.rig().node(name).unwrap(), index);
    }
}

#[test]
fn events_come_from_extras_and_what_is_not_one_is_a_warning() {
    let mut file = ramp();
    let events = json!([
        { "name": "hit", "time": 0.6, "end": 0.8, "payload": { "damage": 3 } },
        { "name": "step", "time": 0.25, "payload": "left" },
        { "name": "late", "time": 30 },
        "something else",
    ]);
    let markers = r#"[{ "name": "left", "time": 0.25 }]"#;
    file.json["animations"][0]["extras"] = json!({ "events": events, "syncMarkers": markers });
    let folder = Folder::with(&file);
    let warned = folder.run("bake a.glb").ok().err;
    assert!(warned.contains("events[2]") && warned.contains("events[3]"), "{warned}");

    let clip = folder.open("a.animblob").clip("move").unwrap();
    let found: Vec<_> =
        clip.events().iter().map(|e| (e.name(), e.time(), e.end(), e.payload())).collect();
    let hit = ("hit", secs(0.6), Some(secs(0.8)), r#"{"damage":3}"#);
    assert_eq!(found, [("step", secs(0.25), None, "left"), hit]);
    assert_eq!(clip.sync_markers()[0].name(), "left");
}

#[test]
fn an_hour_of_keys_and_ten_thousand_nodes_bake() {
    let times = frames(3600 * 30 + 1, 30);
    let xs: Vec<f32> = (0..times.len()).map(|frame| (frame % 7) as f32).collect();
    let hour = bake(&slider(&times, &xs));
    assert_eq!(hour.clip("move").unwrap().frame_count(), times.len());
    near(&[x_at(&hour, 107_999.0 / 30.0)], &[(107_999 % 7) as f32], 1e-4);

    let mut file = Gltf::new();
    let link = |node: usize| json!({ "translation": [0, 1, 0], "children": [node + 1] });
    file.json["nodes"] = (0..9_999).map(link).chain([json!({ "name": "tip" })]).collect();
    file.linear("move", 0, "translation", &[0.0, 0.1], &along_x(&[0.0, 9.0]));
    let tip = model(&pose(&bake(&file), "move", 0.1), "tip");
    assert_eq!(tip.w_axis.truncate(), Vec3::new(9.0, 9_998.0, 0.0));
}
