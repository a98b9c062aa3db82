//! The keys for a clip's speed, seam, offset, height, heading and travel, and a bake's notes.
//!
//! In `stride.bvh`, the hips go 2 along +Z in a second, at a height of 1. The hand is 1 above them.
//! Its x goes from 0 to 0.4 and back, with a drift of 0.04 on top.

use std::path::Path;

use animbake::{Library, Pose, secs};
use animbake_cli::{Bake, Outcome};
use animbake_tests::{assert_near, fixture};

use crate::support::Project;

const FOLDER: &str = "frozen/timing";

fn assert_blob(folder: &Path) {
    let library = Library::open(folder.join("baked/stride.animblob")).unwrap();
    let clip = |name| library.clip(name).unwrap();
    let hand = |name, seconds: f64| {
        let mut pose = Pose::new(&library.rig());
        pose.sample(&clip(name), secs(seconds)).unwrap();
        pose.model_matrix(library.rig().node("hand").unwrap()).unwrap().translation()
    };
    for (seconds, x) in [(0.0, 0.2), (0.25, 0.4), (0.75, 0.0), (1.0, 0.2)] {
        assert_near(hand("cycle", seconds), [x, 2.0, 0.0], 1e-3);
    }
    assert_near(clip("cycle").root_motion(secs(1)).translation, [0.0, 0.0, 2.0], 1e-3);
    assert!(clip("cycle").is_looping() && clip("cycle").events()[0].time() == secs(0.25));

    // It starts where the source ends, and is turned about that place.
    assert_eq!(clip("back").duration(), secs(0.5));
    assert_near(hand("back", 0.25), [-1.0, 1.9, 2.0 - 0.42], 1e-3);

    assert_near(hand("spot", 0.5), [0.42, 2.0, 0.0], 1e-3);
    assert_near(clip("spot").ground_velocity(), [0.0, 0.0, 2.0], 1e-3);
}

#[test]
fn the_frozen_blob_holds_its_sources_poses() {
    assert_blob(&fixture(FOLDER));
}

#[test]
fn the_frozen_manifest_accepts_its_blob_and_bakes_the_same_poses() {
    let project = Project::of(&fixture(FOLDER));
    project.run(0, "check --deny-warnings");
    std::fs::remove_dir_all(project.path("baked")).unwrap();
    assert!(project.json(0, "build")["assets"][0]["notes"].is_array());
    assert_blob(&project.path(""));
}

#[test]
fn a_bake_has_notes_and_can_refuse_to_retarget() {
    typed! {
        Bake::no_retarget => fn(Bake) -> Bake;
        Outcome::notes => fn(&Outcome) -> &[String];
    }
    let project = Project::of(&fixture(FOLDER));
    assert!(project.json(0, "bake art/stride.bvh --no-retarget")["notes"].is_array());
}
