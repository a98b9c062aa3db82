//! Graph files, the blob's section for them, scripted runs, and the saves of a graph's character.
//!
//! The hips stand at a height of 1. Their x is 0 in `low`, 2 in `high` and 4 in `far`.

use std::path::Path;

use animbake::*;
use animbake_tests::{Game, assert_near, fixture};
use serde_json::json;

use crate::json::assert_shape;
use crate::support::Project;

const FOLDER: &str = "frozen/graphs";
const BLOB: &str = "baked/figure.animblob";

fn hips(game: &mut Game, figure: hecs::Entity) -> [f32; 3] {
    game.get::<Pose>(figure).local(0).translation
}

/// The calls that led to `figure.json`. The strike has had a quarter of its fade.
fn striking(library: &Library) -> Result<(Game, hecs::Entity), Error> {
    let mut game = Game::default();
    let figure = game.world.spawn(library.graph("plain")?.components());
    game.get::<Player>(figure).set_number("speed", 1.0)?;
    for x in [1.0, 2.0] {
        game.animator.step(&mut game.world, secs(0.5));
        assert_near(hips(&mut game, figure), [x, 1.0, 0.0], 1e-3);
    }
    game.get::<Player>(figure).set_number("lean", 1.0)?;
    game.get::<Player>(figure).set_flag("attack", true)?;
    game.animator.step(&mut game.world, secs(0.125));
    Ok((game, figure))
}

/// The fade and the lift come to a half. The lean goes by 3u² - 2u³, with u at 1/4.
fn assert_strike_goes_on(mut game: Game, figure: hecs::Entity) -> Result<(), Error> {
    game.animator.step(&mut game.world, secs(0.125));
    assert_near(hips(&mut game, figure), [3.0, 1.5, 0.0], 1e-3);
    assert_near([game.get::<Player>(figure).number("lean")?], [0.15625], 1e-4);
    game.animator.step(&mut game.world, secs(2));
    assert_eq!(game.get::<Machine>(figure).state(), Some("move"));
    game.get::<Player>(figure).set_number("speed", 0.0)?;
    game.animator.step(&mut game.world, secs(0.5));
    assert_near(hips(&mut game, figure), [1.0, 1.0, 0.0], 1e-3);
    Ok(())
}

fn assert_blob(folder: &Path) -> Result<(), Error> {
    let library = Library::open(folder.join(BLOB))?;
    library.graph("full")?;
    let (game, figure) = striking(&library)?;
    assert_strike_goes_on(game, figure)
}

#[test]
fn the_frozen_blob_plays_its_graph() -> Result<(), Error> {
    assert_blob(&fixture(FOLDER))
}

/// `check` holds each setting in the frozen blob to what the graph files say, and plays the run.
#[test]
fn the_frozen_graphs_accept_their_blob_and_bake_the_same() -> Result<(), Error> {
    let project = Project::of(&fixture(FOLDER));
    project.run(0, "check");
    std::fs::remove_dir_all(project.path("baked")).unwrap();
    project.run(0, "build");
    project.edit_manifest("\"1:attack\"", "\"0.1:attack\"");
    project.run(1, "check");
    assert_blob(&project.path(""))
}

#[test]
fn the_frozen_save_goes_on_from_where_it_was() -> Result<(), Error> {
    let library = Library::open(fixture(FOLDER).join(BLOB))?;
    let text = std::fs::read(fixture(FOLDER).join("figure.json")).unwrap();
    let saved: (SavedMachine, SavedPlayer) = serde_json::from_slice(&text).unwrap();
    let (machine, _, pose, modifiers) = library.graph("plain")?.components();
    let mut game = Game::default();
    let figure =
        game.world.spawn((saved.0.load(&machine)?, saved.1.load(&library)?, pose, modifiers));
    assert_strike_goes_on(game, figure)
}

#[test]
fn run_takes_its_flags_and_keeps_its_fields() {
    let project = Project::of(&fixture(FOLDER));
    let script = "--seconds 2 --hz 4 --set 0:speed=1 --set 1:attack --trace hips";
    let played = project.json(0, &format!("run {BLOB} --graph plain {script}"));
    let hips = |step: usize| played["steps"][step]["nodes"]["hips"].clone();
    assert_near(serde_json::from_value::<[f32; 3]>(hips(4)).unwrap(), [3.0, 1.5, 0.0], 1e-3);
    let shape = json!({
        "events": [{ "time": "number", "kind": "text", "name": "text" }],
        "steps": [{
            "time": "number", "position": "3 numbers", "yaw": "number",
            "nodes": { "hips": "3 numbers" },
        }],
    });
    assert_shape(&[played], shape);
    for wrong in ["--graph other", "--set 0:sped=1", "--trace hip", "--hz 0"] {
        project.run(2, &format!("run {BLOB} {wrong}"));
    }
}

#[test]
fn bake_inspect_and_schema_take_graphs() {
    let project = Project::of(&fixture(FOLDER));
    project.run(3, "bake art/figure.bvh --graph plain.graph.toml");
    std::fs::write(project.path("one.toml"), "start = 'a'\nstates.a.clip = 'figure'").unwrap();
    project.run(0, "bake art/figure.bvh --graph one.toml");
    assert_eq!(project.json(0, "inspect art/figure.animblob")["graphs"][0]["name"], "one");
    for (kind, key) in [("graph", "states"), ("manifest", "asset")] {
        assert!(project.json(0, &format!("schema {kind}"))["properties"][key].is_object());
    }
}

#[test]
fn a_graphs_machine_keeps_its_calls() {
    typed! {
        Library::graph => fn(&Library, &str) -> Result<Machine, Error>;
        Machine::components => fn(Machine) -> (Machine, Player, Pose, Modifiers);
        Machine::set_seed => fn(&mut Machine, u64);
    }
}
