//! A blob with spring bones, and the saved states of a locked foot and of an IK chain.
//!
//! In `avatar.vrm` the hips are at a height of 0.9. A ribbon of 0.2 sticks out along x from 0.5 above
//! them, and a tail of 0.2 sticks out behind them, over a sphere.

use std::path::Path;

use animbake::*;
use animbake_tests::{Game, assert_near, fixture};

use crate::support::Project;

const FOLDER: &str = "frozen/springs";

fn avatar(folder: &Path) -> Library {
    Library::open(folder.join("baked/avatar.animblob")).unwrap()
}

fn assert_blob(folder: &Path) {
    let library = avatar(folder);
    let mut game = Game::default();
    let entity = game.character(Player::at_rest(&library.rig()), (Modifiers::baked(&library),));
    game.run(4.0, 60);
    // A stiffness of 0.8 and a gravity of 0.6 point it along (0.8, -0.6).
    assert_near(game.at(entity, "ribbon_end"), [0.16, 1.28, 0.0], 1e-4);
    // With the two radii, which add up to its length, the tail can sink no lower than level.
    assert_near(game.at(entity, "tail_end"), [0.0, 0.9, -0.2], 1e-3);
}

#[test]
fn the_frozen_blobs_springs_hang_as_its_source_says() {
    assert_blob(&fixture(FOLDER));
}

#[test]
fn the_frozen_manifest_accepts_its_blob_and_bakes_the_same_springs() {
    let project = Project::of(&fixture(FOLDER));
    project.run(0, "check");
    std::fs::remove_dir_all(project.path("baked")).unwrap();
    project.run(0, "build");
    assert_blob(&project.path(""));
}

/// It was saved after the entity had gone from the origin to 0.1 along x, in half a second.
#[test]
fn a_saved_lock_holds_its_foot_where_it_came_down() {
    let rig = avatar(&fixture(FOLDER)).rig();
    let mut feet = FootPlacement::new(&rig, "hips", [["thigh", "shin", "foot"]]).unwrap().locked();
    let text = std::fs::read(fixture(FOLDER).join("feet.json")).unwrap();
    feet.set_state(&serde_json::from_slice(&text).unwrap());
    let mut game = Game::default();
    let parts = (Modifiers::new().with(feet), Transform::at([0.1, 0.0, 0.0]));
    let entity = game.character(Player::at_rest(&rig), parts);
    game.run(0.5, 60);
    assert_near(game.at(entity, "foot"), [-0.1, 0.1, 0.0], 1e-3);
}

/// At rest the knee is 0.05 ahead of the line from the hip to the foot. The save has it to the side.
#[test]
fn a_saved_chain_keeps_its_bend() {
    let rig = avatar(&fixture(FOLDER)).rig();
    let mut leg = IkChain::new(&rig, "thigh", "foot").unwrap().towards([0.0, 0.1, 0.0], 1.0);
    let text = std::fs::read(fixture(FOLDER).join("chain.json")).unwrap();
    leg.set_state(&serde_json::from_slice(&text).unwrap());
    let mut game = Game::default();
    let entity = game.character(Player::at_rest(&rig), (Modifiers::new().with(leg),));
    game.run(0.001, 1000);
    assert_near(game.at(entity, "shin"), [0.05, 0.5, 0.0], 5e-3);
}
