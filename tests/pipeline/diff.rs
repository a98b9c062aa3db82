//! `animbake diff`.

use animbake_fixtures::{Gltf, Interpolation};
use serde_json::Value;

use crate::project::{Project, arm, assert_has, assert_near};

/// A project with old.animblob and new.animblob, each from a file and its manifest settings.
fn pair(old: (&Gltf, &str), new: (&Gltf, &str)) -> Project {
    let table = |name, settings| {
        format!("[[asset]]\nsource = \"{name}.glb\"\noutput = \"{name}.animblob\"\n{settings}\n")
    };
    let project = Project::new(table("old", old.1) + &table("new", new.1));
    old.0.save(project.path("old.glb"));
    new.0.save(project.path("new.glb"));
    project.run(0, "build");
    project
}

const DIFF: &str = "diff old.animblob new.animblob";

#[track_caller]
fn differences(old: (&Gltf, &str), new: (&Gltf, &str)) -> Vec<Value> {
    pair(old, new).json(1, DIFF)["differences"].as_array().unwrap().clone()
}

/// Each difference as "kind subject name".
#[track_caller]
fn summary(old: (&Gltf, &str), new: (&Gltf, &str)) -> Vec<String> {
    let words =
        |d: &Value| ["kind", "subject", "name"].map(|key| d[key].as_str().unwrap()).join(" ");
    differences(old, new).iter().map(words).collect()
}

#[test]
fn the_same_motion_agrees_across_rates_and_tolerances() {
    let project = pair((&arm(0.5), "fps = 24"), (&arm(0.5), "fps = 60\ntolerance = \"2mm\""));
    assert_has(&project.run(0, DIFF).out, &["24", "60"]);
    project.run(1, &format!("{DIFF} --tolerance 1um"));
}

#[test]
fn a_peak_that_one_rate_misses_is_found_from_either_side() {
    let (coarse, fine) = ((&arm(0.3), "fps = 3"), (&arm(0.3), "fps = 30"));
    for found in [differences(coarse, fine), differences(fine, coarse)] {
        assert_near(&found[0]["distance"], 0.1, 0.0003);
        assert_near(&found[0]["time"], 0.5, 0.0);
    }
}

#[test]
fn a_given_tolerance_decides() {
    let project = pair((&arm(0.5), ""), (&arm(0.521), ""));
    project.run(1, &format!("{DIFF} --tolerance 20mm"));
    project.run(0, &format!("{DIFF} --tolerance 22mm"));
    // The rig's size is 1 m.
    project.run(1, &format!("{DIFF} --tolerance 2%"));
    project.run(0, &format!("{DIFF} --tolerance 2.2%"));
}

#[test]
fn a_turn_of_a_leaf_shows_though_no_origin_moves() {
    let mut turned = arm(0.5);
    turned.linear("reach", 1, "rotation", &[0.0], &[[0.0, 1.0, 0.0, 0.0]]);
    // Half a turn carries a point at 2% of the rig's size to the other side.
    assert_near(&differences((&arm(0.5), ""), (&turned, ""))[0]["distance"], 0.04, 0.0003);
}

#[test]
fn a_switch_that_moves_between_two_frames_shows() {
    let hides_at = |time| {
        let mut file = arm(0.5);
        let scales = [[1.0; 3], [0.0; 3]];
        file.channel("reach", 1, "scale", Interpolation::Step, &[0.0, time], &scales);
        file
    };
    let found = differences((&hides_at(0.51), ""), (&hides_at(0.52), ""));
    assert_near(&found[0]["time"], 0.515, 0.00501);
    // The next f32 is only another export's rounding.
    pair((&hides_at(0.51), ""), (&hides_at(0.51f32.next_up()), "")).run(0, DIFF);
}

#[test]
fn clips_nodes_and_tracks_added_or_removed_are_listed() {
    let mut more = arm(0.5);
    more.node("sword").parent(1);
    more.morphs(1, &[("fist", 0.0)]);
    more.push("materials", serde_json::json!({}));
    more.pointer("glow", "/materials/0/alphaCutoff", Interpolation::Linear, &[0.0], &[[0.25]]);
    let added =
        ["node sword", "morph-target hand/fist", "track /materials/0/alphaCutoff", "clip glow"];
    assert_eq!(summary((&arm(0.5), ""), (&more, "")), added.map(|what| format!("added {what}")));
    assert_eq!(summary((&more, ""), (&arm(0.5), "")), added.map(|what| format!("removed {what}")));
}

#[test]
fn a_track_that_only_holds_the_rest_value_is_a_note() {
    let mut held = arm(0.5);
    held.linear("reach", 1, "scale", &[0.0], &[[1.0; 3]]);
    let project = pair((&arm(0.5), ""), (&held, ""));
    assert_has(&project.run(0, DIFF).out, &["tracks added: \"hand\" scale"]);
    assert_has(&project.run(0, "diff new.animblob old.animblob").out, &["tracks removed"]);
}

#[test]
fn a_changed_weight_or_track_is_named_with_its_time() {
    let flexing = |weight: f32, cutoff: f32| {
        let mut file = arm(0.5);
        file.morphs(1, &[("open", 0.0), ("fist", 0.0)]);
        file.linear("reach", 1, "weights", &[0.0, 0.2, 1.0], &[[0.0; 2], [1.0, weight], [0.0; 2]]);
        file.push("materials", serde_json::json!({}));
        let pointer = "/materials/0/alphaCutoff";
        file.pointer("reach", pointer, Interpolation::Linear, &[0.0, 1.0], &[[0.0], [cutoff]]);
        file
    };
    let found = differences((&flexing(0.5, 1.0), ""), (&flexing(0.51, 0.9), ""));
    assert_eq!(found.len(), 2);
    assert!(found[0]["name"] == "hand/fist" && found[1]["name"] == "/materials/0/alphaCutoff");
    assert_near(&found[0]["time"], 0.2, 0.07);
    assert_near(&found[1]["time"], 1.0, 0.04);
}

#[test]
fn changes_to_the_rig_show_even_where_no_clip_does() {
    let skinned = |joints: &[usize], bind_y: f32| {
        let mut file = arm(0.5);
        let bind = glam::Mat4::from_translation(glam::Vec3::Y * bind_y).to_cols_array();
        file.skin(joints, &[bind; 2]);
        file.node("lamp").parent(0);
        file
    };
    let original = (&skinned(&[0, 1], 0.0), "");
    assert_eq!(summary(original, (&skinned(&[1, 0], 0.0), "")), ["changed skin 0"]);
    assert_eq!(summary(original, (&skinned(&[0, 1], 0.002), "")), ["changed skin 0"]);

    let mut lowered = original.0.clone();
    lowered.json["nodes"][1]["translation"][1] = 0.9.into();
    assert_eq!(summary(original, (&lowered, "")), ["moved rest-pose hand"]);

    let mut adopted = original.0.clone();
    adopted.json["nodes"][0]["children"] = serde_json::json!([1]);
    adopted.json["scenes"][0]["nodes"] = serde_json::json!([0, 2]);
    assert_eq!(summary(original, (&adopted, "")), ["changed node lamp"]);
}

#[test]
fn a_clips_settings_events_and_markers_show() {
    let file = arm(0.5);
    let event = |rest| format!("events = {{ name = \"grab\", time = 0.25{rest} }}");
    let marker = |time| format!("sync-markers = {{ name = \"top\", time = {time} }}");
    for (old, new, expected) in [
        ("", "loop = true", "changed clip reach"),
        ("", "end = 0.5", "changed clip reach"),
        ("", "additive = {}", "changed clip reach"),
        ("", &event(""), "added event grab"),
        (&event(""), "", "removed event grab"),
        (&event(""), &event(", end = 0.5"), "changed event grab"),
        (&event(""), &event(", payload = \"left\""), "changed event grab"),
        (&marker(0.5), &marker(0.6), "changed sync-marker top"),
        ("", "root-motion = { node = \"hand\" }", "added root-motion hand"),
    ] {
        assert_eq!(summary((&file, old), (&file, new))[0], expected, "{old} against {new}");
    }
}

#[test]
fn root_motion_that_changes_under_an_unchanged_pose_shows() {
    let settings = "root-motion = { node = \"hand\" }";
    let found = differences((&arm(0.5), settings), (&arm(0.51), settings));
    assert_eq!((found.len(), &found[0]["subject"]), (1, &"root-motion".into()));
    assert_near(&found[0]["distance"], 0.01, 1e-5);
}

#[test]
fn a_change_to_an_additive_clip_shows() {
    let found = differences((&arm(0.5), "additive = {}"), (&arm(0.51), "additive = {}"));
    assert_near(&found[0]["distance"], 0.01, 0.0003);
}

#[test]
fn a_missing_or_foreign_file_gets_its_exit_code() {
    let project = Project::built(&arm(0.5), "");
    assert_has(&project.run(4, "diff arm.animblob gone.animblob").err, &["gone.animblob"]);
    assert_has(&project.run(3, "diff arm.glb arm.animblob").err, &["arm.glb", "animbake bake"]);
}
