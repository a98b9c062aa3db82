//! What glTF's extensions animate: the expressions and gaze of VRMA files, and the rest.

use animbake_fixtures::{Gltf, Interpolation};
use glam::Quat;
use serde_json::json;

use crate::support::*;

/// `happy` is keyed from 0 to 2, `wink` steps to 1, and the gaze goes from 10° down to 40° left of that.
fn face() -> Gltf {
    let mut file = slider(&[0.0, 1.0], &[0.0, 1.0]);
    let [happy, wink, gaze] = ["a", "b", "c"].map(|name| file.node(name).id());
    file.linear("move", happy, "translation", &[0.0, 1.0], &along_x(&[0.0, 2.0]));
    file.channel(
        "move",
        wink,
        "translation",
        Interpolation::Step,
        &[0.0, 0.5],
        &along_x(&[0.0, 1.0]),
    );
    let down = Quat::from_array(about_x(10.0));
    let turns = [down, Quat::from_array(about_y(40.0)) * down].map(|turn| turn.to_array());
    file.linear("move", gaze, "rotation", &[0.0, 1.0], &turns);
    file.json["extensions"]["VRMC_vrm_animation"] = json!({
        "specVersion": "1.0",
        "expressions": { "preset": { "happy": { "node": happy } }, "custom": { "wink": { "node": wink } } },
        "lookAt": { "node": gaze },
    });
    file
}

#[test]
fn expressions_and_gaze_are_named_tracks_alone_and_on_a_character() {
    let mut character = Gltf::new();
    character.node("box");
    let folder = Folder::with(&character);
    folder.write("face.vrma", face().glb());
    for files in ["face.vrma", "a.glb face.vrma"] {
        folder.run(&format!("bake {files} --deny-warnings -o out")).ok();
        let library = folder.open("out");
        let at = |name, seconds| pose(&library, "move", seconds).track(name).unwrap()[0];
        near(&[0.25, 0.5, 0.9].map(|time| at("expressions.happy", time)), &[0.5, 1.0, 1.0], 3e-3);
        assert_eq!([0.49, 0.5].map(|time| at("expressions.wink", time)), [0.0, 1.0]);
        near(&[at("lookAt.yaw", 0.75), at("lookAt.pitch", 0.75)], &[30.0, 10.0], 0.1);
    }
}

#[test]
fn weights_and_named_tracks_past_the_limit_are_refused_before_their_keys_are_read() {
    let mut file = slider(&[0.0], &[0.0]);
    // These keys would be refused as not there, if they were read.
    let wide =
        json!({ "componentType": 5126, "type": "SCALAR", "count": 600_000, "bufferView": 99 });
    file.json["animations"][0]["samplers"][0]["output"] = file.push("accessors", wide).into();
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/extras/many" } });
    file.json["animations"][0]["channels"] = json!([
        { "sampler": 0, "target": { "node": 0, "path": "weights" } },
        { "sampler": 0, "target": { "path": "pointer", "extensions": pointer } },
    ]);
    Folder::with(&file).run("bake a.glb").fails(3, &["1200000 float tracks", "limit"]);
}

#[test]
fn what_an_unknown_extension_animates_is_named_in_a_warning() {
    let mut own_channels = slider(&[0.0, 1.0], &[0.0, 1.0]);
    own_channels.json["animations"][0]["extensions"]["EXT_other"] = json!({ "channels": [{}] });
    let mut own_target = slider(&[0.0, 1.0], &[0.0, 1.0]);
    own_target.json["animations"][0]["channels"][0]["target"] =
        json!({ "path": "glow", "extensions": { "EXT_other": {} } });
    for file in [own_channels, own_target] {
        Folder::with(&file).run("bake a.glb --deny-warnings").fails(1, &["EXT_other", "left out"]);
    }
}
