//! What FBX files animate, and how their curves run between and beyond their keys.

use animbake::{Library, secs};
use glam::Quat;

use crate::fbx_text::*;
use crate::support::*;

/// One node, `box`, with these keys on one component of a property.
fn one_curve(last_frame: f64, property: &str, component: &str, keys: Keys) -> Fbx {
    let mut file = Fbx::new([0.0, last_frame]);
    let node = file.node("box", "");
    file.key(LAYER, node, property, component, keys);
    file
}

fn sliding(last_frame: f64, keys: Keys) -> Fbx {
    one_curve(last_frame, "Lcl Translation", "X", keys)
}

#[track_caller]
fn baked(file: &Fbx, options: &str) -> Library {
    let folder = Folder::new();
    folder.write("a.fbx", file.text());
    folder.run(&format!("bake a.fbx --deny-warnings {options}")).ok();
    folder.open("a.animblob")
}

fn xs<const N: usize>(library: &Library, frames: [f64; N]) -> [f32; N] {
    frames.map(|frame| model(&pose(library, "move", frame / 24.0), "box").w_axis.x)
}

#[test]
fn a_stepped_key_holds_from_its_frame_even_when_it_is_the_last() {
    let at = &[[0.0, 1.0], [5.0, 2.0], [10.0, 3.0]];
    let frames = [0.0, 4.5, 5.0, 9.5, 10.0];
    // Exporters round a take's end otherwise than its keys.
    for end in [10.0, 9.999, 50.0] {
        let held = baked(&sliding(end, Keys { at, flags: STEP, ..Keys::default() }), "--fps 24");
        near(&xs(&held, frames), &[1.0, 1.0, 2.0, 2.0, 3.0], 1e-3);
    }
    let early = baked(&sliding(10.0, Keys { at, flags: STEP_NEXT, ..Keys::default() }), "--fps 24");
    near(&xs(&early, frames), &[1.0, 2.0, 2.0, 3.0, 3.0], 1e-3);
}

#[test]
fn curves_cycle_or_run_on_before_and_after_their_keys() {
    let frames = [1.0, 7.0, 10.0, 13.0, 19.0];
    for (letter, values) in [
        ('R', [1.0, 3.0, 2.0, 1.0, 3.0]),
        ('M', [1.0, 1.0, 2.0, 3.0, 3.0]),
        ('A', [-7.0, -1.0, 2.0, 5.0, 11.0]),
        ('K', [-7.0, -1.0, 2.0, 5.0, 11.0]),
    ] {
        let keys = Keys { beyond: Some(letter), ..Keys::linear(&[[8.0, 0.0], [12.0, 4.0]]) };
        let library = baked(&sliding(24.0, keys), "--fps 24");
        assert_eq!(library.clip("move").unwrap().duration(), secs(1));
        near(&xs(&library, frames), &values, 2e-3);
    }
}

#[test]
fn cubic_keys_keep_their_shape_between_frames() {
    // With flat tangents, a cubic is 3t² − 2t³.
    for last in [1.0, 3.0] {
        let keys = Keys { at: &[[0.0, 0.0], [last, 1.0]], flags: CUBIC, ..Keys::default() };
        let library = baked(&sliding(last, keys), "--fps 960");
        let shares = [0.1, 0.23, 0.6, 0.9];
        let eased = shares.map(|t: f64| (t * t * (3.0 - 2.0 * t)) as f32);
        near(&xs(&library, shares.map(|share| share * last)), &eased, 1e-3);
    }
}

fn turn_at(library: &Library, seconds: f64) -> [f32; 4] {
    Quat::from_mat4(&model(&pose(library, "move", seconds), "box")).to_array()
}

#[test]
fn a_fast_rotor_turns_the_way_that_its_keys_say() {
    let every_frame = Vec::from_iter((0..=24).map(f64::from).map(|frame| [frame, 225.0 * frame]));
    let whole_turns = [[0.0, 0.0], [24.0, 24.0 * 720.0]];
    for (at, degrees) in
        [(&[[0.0, 0.0], [24.0, 5400.0]][..], 22.5), (&every_frame, 22.5), (&whole_turns, 72.0)]
    {
        let library = baked(&one_curve(24.0, "Lcl Rotation", "Y", Keys::linear(at)), "--fps 240");
        for frame in [1, 2, 7, 101] {
            same_rotation(
                turn_at(&library, f64::from(frame) / 240.0),
                about_y(degrees * frame as f32),
            );
        }
    }
}

#[test]
fn an_angle_that_wraps_round_between_frames_takes_the_short_way() {
    let at = &[[0.0, 150.0], [1.0, 170.0], [2.0, -170.0], [3.0, -150.0]];
    let library = baked(&one_curve(3.0, "Lcl Rotation", "Y", Keys::linear(at)), "--fps 96");
    same_rotation(turn_at(&library, 1.25 / 24.0), about_y(175.0));
}

#[test]
fn a_muted_layer_is_not_played() {
    for (mute, x) in [(0, 11.0), (1, 1.0)] {
        let mut file = Fbx::new([0.0, 24.0]);
        let node = file.node("box", "");
        let layer = file.layer(&format!("P: \"Mute\", \"bool\", \"\", \"\",{mute}"));
        for (layer, end) in [(LAYER, 1.0), (layer, 10.0)] {
            file.key(layer, node, "Lcl Translation", "X", Keys::linear(&[[0.0, 0.0], [24.0, end]]));
        }
        near(&xs(&baked(&file, "--fps 24"), [24.0]), &[x], 2e-3);
    }
}

/// A node `face`, and its geometry's id.
fn face(file: &mut Fbx, more: &str) -> usize {
    let node = file.child(0, "Model", "Model::face", "Mesh", "");
    let triangle = "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }";
    file.child(node, "Geometry", "Geometry::", "Mesh", &format!("{triangle}\n{more}"))
}

const OFFSETS: &str = "Indexes: *1 { a: 0 }\nVertices: *3 { a: 0,0,1 }";

/// A channel of a new deformer, with a shape at each of `percents`.
fn channel(
    file: &mut Fbx,
    geometry: usize,
    deformer: &str,
    name: &str,
    percents: &[&str],
) -> usize {
    let deformer =
        file.child(geometry, "Deformer", &format!("Deformer::{deformer}"), "BlendShape", "");
    let body = format!(
        "DeformPercent: 0\nFullWeights: *{} {{ a: {} }}",
        percents.len(),
        percents.join(",")
    );
    let channel = file.child(
        deformer,
        "Deformer",
        &format!("SubDeformer::{name}"),
        "BlendShapeChannel",
        &body,
    );
    for _ in percents {
        file.child(channel, "Geometry", "Geometry::shape", "Shape", OFFSETS);
    }
    channel
}

fn morph_names(library: &Library) -> Vec<String> {
    let rig = library.rig();
    rig.morph_targets(rig.node("face").unwrap()).map(String::from).collect()
}

#[track_caller]
fn weights_are(library: &Library, seconds: f64, weights: &[f32]) {
    near(
        pose(library, "move", seconds).weights(library.rig().node("face").unwrap()),
        weights,
        2e-3,
    );
}

#[test]
fn a_morph_target_loses_its_deformers_name_where_it_needs_none() {
    let mut file = Fbx::new([0.0, 24.0]);
    let geometry = face(&mut file, "");
    for (deformer, name) in [
        ("blendShape1", "blendShape1.smile"),
        ("eye", "eye.L"),
        ("Cube", "brow.up"),
        ("upper", "upper.pout"),
        ("lower", "lower.pout"),
    ] {
        channel(&mut file, geometry, deformer, name, &["100"]);
    }
    let names = ["smile", "eye.L", "brow.up", "upper.pout", "lower.pout"];
    assert_eq!(morph_names(&baked(&file, "--fps 24")), names);
}

#[test]
fn each_in_between_shape_has_a_weight_of_its_own() {
    let mut file = Fbx::new([0.0, 24.0]);
    let geometry = face(&mut file, "");
    let blink = channel(&mut file, geometry, "eyes", "eyes.blink", &["25", "100"]);
    file.key(
        LAYER,
        blink,
        "DeformPercent",
        "DeformPercent",
        Keys::linear(&[[0.0, 0.0], [24.0, 100.0]]),
    );
    let library = baked(&file, "--fps 24");
    assert_eq!(morph_names(&library), ["blink@25", "blink"]);
    for (seconds, weights) in
        [(0.125, [0.5, 0.0]), (0.25, [1.0, 0.0]), (0.625, [0.5, 0.5]), (1.0, [0.0, 1.0])]
    {
        weights_are(&library, seconds, &weights);
    }
}

#[test]
fn an_old_file_keys_a_blend_shape_as_a_property_of_its_mesh() {
    let mut file = Fbx::new([0.0, 24.0]);
    let own = properties("P: \"smile\", \"Number\", \"\", \"A+\",0");
    let geometry = face(&mut file, &format!("{own}\nShape: \"smile\" {{\n{OFFSETS}\n}}"));
    file.key(LAYER, geometry, "smile", "smile", Keys::linear(&[[0.0, 0.0], [24.0, 80.0]]));
    let folder = Folder::new();
    folder.write("a.fbx", file.text().replace("7400", "7100").replace("7.4.0", "7.1.0"));
    folder.run("bake a.fbx").ok();
    let library = folder.open("a.animblob");
    weights_are(&library, 0.5, &[0.4]);
    assert_eq!(library.rig().tracks().len(), 0);
}

#[test]
fn any_other_property_that_changes_is_a_named_track() {
    let mut file = Fbx::new([0.0, 24.0]);
    let own = "P: \"Visibility\", \"Visibility\", \"\", \"A+\",1\nP: \"grip\", \"Number\", \"\", \"A+U\",2";
    let [shown, still] = ["box", "still"].map(|name| file.node(name, own));
    let lamp = file.child(0, "Model", "Model::lamp", "Light", "");
    let colour = properties("P: \"Color\", \"Color\", \"\", \"A+\",0.25,0.5,0.75");
    let light = file.child(lamp, "NodeAttribute", "NodeAttribute::", "Light", &colour);
    let blink = Keys { at: &[[0.0, 1.0], [6.0, 0.0]], flags: STEP, ..Keys::default() };
    file.key(LAYER, shown, "Visibility", "Visibility", blink);
    file.key(LAYER, still, "Visibility", "Visibility", Keys::linear(&[[0.0, 1.0], [24.0, 1.0]]));
    file.key(LAYER, shown, "grip", "grip", Keys::linear(&[[0.0, 2.0], [24.0, 4.0]]));
    file.key(LAYER, light, "Color", "X", Keys::linear(&[[0.0, 0.0], [24.0, 1.0]]));

    let library = baked(&file, "--fps 24");
    let rig = library.rig();
    assert_eq!(
        Vec::from_iter(rig.tracks()),
        [("box.Visibility", 1), ("box.grip", 1), ("lamp.Color", 3)]
    );
    let track = |name, seconds| pose(&library, "move", seconds).track(name).unwrap().to_vec();
    assert_eq!([0.24, 0.25].map(|seconds| track("box.Visibility", seconds)), [[1.0], [0.0]]);
    near(&track("box.grip", 0.5), &[3.0], 3e-3);
    near(&track("lamp.Color", 0.5)[..1], &[0.5], 2e-3);
}

#[test]
fn a_node_that_only_a_constraint_moves_is_named_in_a_warning() {
    let mut file = Fbx::new([0.0, 24.0]);
    let [hand, sword] = ["hand", "sword"].map(|name| file.node(name, ""));
    file.key(LAYER, hand, "Lcl Translation", "X", Keys::linear(&[[0.0, 0.0], [24.0, 1.0]]));
    let body = "Type: \"Position From Positions\"";
    let constraint = file.object("Constraint", "Constraint::hold", "Position From Positions", body);
    file.connect(sword, constraint, "Constrained Object");
    file.connect(hand, constraint, "Source");
    let folder = Folder::new();
    folder.write("a.fbx", file.text());
    folder.run("bake a.fbx --deny-warnings").fails(1, &["constraints move", "sword"]);
}

#[test]
fn a_file_that_is_cut_at_any_line_or_within_its_last_name_is_refused() {
    let text = sliding(24.0, Keys::linear(&[[0.0, 0.0], [24.0, 1.0]])).text();
    let folder = Folder::new();
    for length in text.match_indices('\n').map(|(at, _)| at + 1).chain(text.len() - 10..text.len())
    {
        folder.write("a.fbx", &text[..length]);
        folder.run("bake a.fbx").fails(3, &["a.fbx", "truncated"]);
    }
}

#[test]
fn an_ascii_file_may_have_any_line_ends_and_be_utf_16_or_hold_a_comment_in_a_code_page() {
    let text = sliding(24.0, Keys::linear(&[[0.0, 0.0], [24.0, 1.0]])).text();
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [wide, text.replace('\n', "\r").into(), [text.as_bytes(), b"\n; \xe9p\xe9e\n"].concat()]
    {
        near(&xs(&bake_bytes(bytes), [12.0]), &[0.5], 1e-3);
    }
}

#[test]
fn a_cycle_that_would_make_too_many_keys_is_refused() {
    let keys = Keys { beyond: Some('M'), ..Keys::linear(&[[0.0, 0.0], [1e-4, 1.0]]) };
    let folder = Folder::new();
    folder.write("a.fbx", sliding(24_000.0, keys).text());
    folder.run("bake a.fbx").fails(3, &["a.fbx", "move", "limit"]);
}
