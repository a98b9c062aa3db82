//! Retargeting and the animator's terms: their manifest keys, flags, JSON fields and Rust calls.
//!
//! `fixtures/frozen/retargeting/figures.py` gives the numbers. The giant's unit is 2 m.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fs;
use std::path::Path;

use animbake::{Library, Pose, Retarget, Rig, secs};
use animbake_cli::Bake;
use animbake_tests::{assert_near, fixture};
use serde_json::json;

use crate::support::Project;

const GIANT: &str = "baked/giant.animblob";
const FOLDER: &str = "frozen/retargeting";

fn place(library: &Library, clip: &str, seconds: f64, node: &str) -> [f32; 3] {
    let mut pose = Pose::new(&library.rig());
    pose.sample(&library.clip(clip).unwrap(), secs(seconds)).unwrap();
    pose.model_matrix(library.rig().node(node).unwrap()).unwrap().translation()
}

fn assert_blobs(folder: &Path) {
    let giant = Library::open(folder.join(GIANT)).unwrap();
    let clip = |name| giant.clip(name).unwrap();
    assert_eq!(giant.clips().len(), 5);

    assert_near(place(&giant, "wave", 1.0, "LeftHand"), [1.0, 10.0, 0.0], 5e-3);
    assert_near(clip("wave").root_motion(secs(1)).translation, [0.0, 0.0, 6.0], 5e-3);
    assert_near(place(&giant, "other_wave", 1.0, "RightHand"), [-1.0, 10.0, 0.0], 5e-3);
    for (name, hand) in [("wave", "LeftHand"), ("other_wave", "RightHand")] {
        let hit = clip(name).events()[0].clone();
        assert_eq!((hit.time(), hit.end(), hit.payload()), (secs(0.25), Some(secs(0.5)), hand));
    }

    let half_way = 4.0 * FRAC_1_SQRT_2;
    assert_eq!(clip("late").duration(), secs(0.5));
    assert_near(
        place(&giant, "late", 0.0, "LeftHand"),
        [1.0 + half_way, 6.0 + half_way, 0.0],
        5e-3,
    );

    let mut pose = Pose::new(&giant.rig());
    pose.sample(&clip("greet"), secs(1)).unwrap();
    let head = pose.local(giant.rig().node("Head").unwrap());
    assert_near([head.rotation[0].abs()], [12f32.to_radians().sin()], 5e-3);
    assert_near(place(&giant, "greet", 1.0, "LeftHand"), [1.0, 10.0, 6.0], 5e-3);
    assert_near([clip("greet").fps() as f32], [30_000.0 / 1001.0], 1e-4);

    assert_near(place(&giant, "planted", 0.5, "LeftFoot"), [0.5, 0.0, 0.0], 5e-3);

    let treadmill = Library::open(folder.join("baked/treadmill.animblob")).unwrap();
    assert_near(place(&treadmill, "treadmill", 0.0, "foot"), [0.25, 0.0, 0.5], 1e-3);
    assert_near(treadmill.clip("treadmill").unwrap().ground_velocity(), [0.0, 0.0, 2.0], 0.02);
}

#[test]
fn the_frozen_blobs_hold_their_sources_poses() {
    assert_blobs(&fixture(FOLDER));
}

#[test]
fn the_frozen_manifest_accepts_its_blobs_and_bakes_the_same_poses() {
    let project = Project::of(&fixture(FOLDER));
    assert_eq!(project.json(0, "check --deny-warnings")["assets"][0]["warnings"], json!([]));
    fs::remove_dir_all(project.path("baked")).unwrap();
    let built = project.json(0, &format!("build --only {GIANT} --depfile giant.d --deny-warnings"));
    assert_eq!((&built["baked"], &built["assets"][0]["warnings"]), (&json!(1), &json!([])));
    assert!(String::from_utf8(project.read("giant.d")).unwrap().contains("bones.toml"));
    project.run(0, "build");
    assert_blobs(&project.path(""));
}

#[test]
fn the_frozen_reference_poses_and_pose_offsets_hold() {
    let project = Project::of(&fixture("frozen/reference-poses"));
    project.run(0, "build --deny-warnings");
    // The source nods by 24°, of which 12° are its neutral pose.
    for (blob, degrees) in [("named", 12.0 + 20.0), ("own", 12f32), ("first", 24.0)] {
        let giant = Library::open(project.path(format!("baked/{blob}.animblob"))).unwrap();
        let mut pose = Pose::new(&giant.rig());
        pose.sample(&giant.clip("nod").unwrap(), secs(1)).unwrap();
        let head = pose.local(giant.rig().node("Head").unwrap()).rotation;
        assert_near([head[0].abs()], [(degrees / 2.0).to_radians().sin()], 5e-3);
    }
    let giant = Library::open(project.path("baked/named.animblob")).unwrap();
    let reach = 4.0 * 0.75f32.sqrt();
    assert_near(place(&giant, "nod", 0.0, "LeftHand"), [1.0 + reach, 8.0, 0.0], 5e-3);
    assert_near(place(&giant, "nod", 0.0, "LeftFoot"), [2.5, 4.0 - reach, 0.0], 5e-3);
}

#[test]
fn check_names_the_topmost_node_and_a_wide_seam() {
    let project = Project::of(&fixture(FOLDER));
    project.edit_manifest("mirror = true", "loop = true\nmax-seam = \"1mm\"");
    let checked = project.json(1, "check");
    let differences = checked["assets"][0]["differences"].as_array().unwrap();
    assert!(differences.iter().any(|difference| difference["kind"] == "over-seam-budget"));
    let moved = differences.iter().find(|difference| difference["kind"] == "moved").unwrap();
    // The clip is no mirror image now, so it has lost its original's root motion.
    assert_eq!(moved["topmost_node"], "Bone");
    project.run(1, "build");
}

#[test]
fn bake_inspect_sample_and_preview_take_their_flags() {
    let project = Project::of(&fixture(FOLDER));
    let flags = "--retarget --bone-map bones.toml --scale 0.01 --up y --fps 23.976 --deny-warnings";
    let baked = project.json(0, &format!("bake art/giant.bvh art/wave.bvh {flags}"));
    assert_eq!(baked["clips"][0]["fps"], 23.976);
    let giant = Library::open(project.path("art/giant.animblob")).unwrap();
    assert_near(place(&giant, "wave", 1.0, "LeftHand"), [1.0, 10.0, 6.0], 5e-3);
    project.run(1, "bake art/giant.bvh art/wave.bvh --no-retarget --deny-warnings");

    let body = &project.json(0, "inspect art/giant.bvh --bone-map bones.toml")["humanoid"];
    assert!(
        body["parts"].as_array().unwrap().contains(&json!({ "part": "hips", "nodes": ["Bone"] }))
    );
    assert_eq!(body["missing"], json!([]));
    assert!(
        project.json(0, "inspect baked/treadmill.animblob")["clips"][0]["ground_speed"].is_f64()
    );
    assert_eq!(project.json(0, "sample art/wave.bvh --clip wave --time 0")["clip"]["fps"], 24.0);
    project.run(0, "preview art/nod.bvh --beside art/wave.bvh --beside-clip wave -o both.png");
    assert!(project.read("both.png").starts_with(b"\x89PNG"));
}

#[test]
fn init_writes_a_manifest_once() {
    let project = Project::of(&fixture(FOLDER));
    let written = project.json(0, "init art");
    assert!(written["manifest"].is_string() && written["warnings"].is_array());
    let asset = &written["assets"][0];
    assert!(asset["source"].is_string() && asset["output"].is_string());
    assert!(asset["retarget"].is_boolean());
    assert!(["clip_files", "clips", "loops"].iter().all(|list| asset[list].is_array()));
    project.run(0, "build art");
    project.run(2, "init");
}

#[test]
fn a_build_script_and_a_game_retarget() -> Result<(), Box<dyn std::error::Error>> {
    type Aligned = fn(&Rig, &Rig, &[(&str, &str)]) -> Result<Retarget, animbake::Error>;
    typed! {
        Retarget::aligned => Aligned;
        [Bake::scale, Bake::fractional_fps] => [fn(Bake, f64) -> Bake; 2];
    }
    let file = |name| fixture(FOLDER).join(name);
    let bake = Bake::new(file("art/giant.bvh")).clip_file(file("art/wave.bvh")).retarget();
    let bake = bake.bone_map(file("bones.toml")).scale(0.01).up("y").fractional_fps(29.97);
    let giant = Library::from_bytes(bake.to_bytes()?)?;
    assert_near(place(&giant, "wave", 1.0, "LeftHand"), [1.0, 10.0, 6.0], 5e-3);

    let capture = Library::from_bytes(Bake::new(file("art/wave.bvh")).to_bytes()?)?;
    let onto_giant = Retarget::aligned(&capture.rig(), &giant.rig(), &[("Hips", "Bone")])?;
    let mut pose = Pose::new(&giant.rig());
    pose.sample(&onto_giant.clip(&capture.clip("wave")?)?, secs(1))?;
    assert_near(
        pose.matrices()[giant.rig().node("LeftHand")?].translation(),
        [1.0, 10.0, 6.0],
        0.01,
    );
    Ok(())
}
