//! `animbake run`, and the runs that a manifest keeps.

use animbake_fixtures::Gltf;
use serde_json::{Value, json};

use crate::graph_files::{GRAPH, project};
use crate::project::{Project, assert_has, assert_near};

fn events(run: &Value) -> Vec<String> {
    let line =
        |own: &Value| format!("{} {} {}", own["time"], own["kind"], own["name"]).replace('"', "");
    run["events"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_set_acts_before_the_first_step_that_starts_at_or_after_its_time() {
    let project = project(GRAPH, "");
    project.run(0, "build");
    let run = project.json(
        0,
        "run a.animblob --hz 10 --seconds 2 --set 0.55:attack --set 0.3:speed=0.6 --trace hand",
    );
    let expected = [
        "0.1 enter move",
        "0.7 exit move",
        "0.7 enter strike",
        "0.9 point hit",
        "1.1 begin combo",
        "1.4 end combo",
        "1.6 finished go",
        "1.6 exit strike",
        "1.6 enter move",
    ];
    assert_eq!(events(&run), expected);
    assert_eq!(run["steps"].as_array().unwrap().len(), 20);
    for (step, x) in [(2, 1.0), (3, 1.5), (9, 0.4), (19, 1.5)] {
        assert_near(&run["steps"][step]["time"], (step + 1) as f64 / 10.0, 1e-9);
        assert_near(&run["steps"][step]["nodes"]["hand"][0], x, 1e-3);
    }
    assert_eq!(project.json(0, "run a.animblob")["steps"].as_array().unwrap().len(), 300);
}

/// It goes 2 m along +Z in a second, and turns a quarter to its left.
fn turner(runs: &str) -> Project {
    let clips = "clips.go = { loop = false, root-motion = { node = 'root', yaw = true } }";
    let project = Project::new(format!(
        "[[asset]]\nsource = 'a.glb'\noutput = 'a.animblob'\ngraphs = 'a.toml'\n{clips}\n{runs}"
    ));
    let mut file = Gltf::new();
    let root = file.node("root").id();
    file.node("nose").t([0.0, 1.0, 1.0]).parent(root);
    file.linear("go", root, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 2.0]]);
    let turns =
        [0.0, 90_f32].map(|degrees| glam::Quat::from_rotation_y(degrees.to_radians()).to_array());
    file.linear("go", root, "rotation", &[0.0, 1.0], &turns);
    file.save(project.path("a.glb"));
    project.write("a.toml", "start = 'a'\nstates.a = { clip = 'go', holds = true }");
    project.run(0, "build");
    project
}

#[test]
fn a_run_applies_root_motion_and_traces_in_the_world() {
    let run = turner("").json(0, "run a.animblob --seconds 1 --hz 7 --trace nose");
    let last = &run["steps"][6];
    assert_near(&last["yaw"], std::f64::consts::FRAC_PI_2, 1e-3);
    for (axis, (place, nose)) in [(0.0, 1.0), (0.0, 1.0), (2.0, 2.0)].into_iter().enumerate() {
        assert_near(&last["position"][axis], place, 2e-3);
        assert_near(&last["nodes"]["nose"][axis], nose, 2e-3);
    }
}

#[test]
fn a_run_that_makes_no_sense_is_refused() {
    let project = project(GRAPH, "");
    project.run(0, "build");
    for (flags, words) in [
        ("--set 0:sped=1", "did you mean \"speed\""),
        ("--set 0:speed", "is a number"),
        ("--set 0:grounded=2", "is a flag"),
        ("--set speed=1", "TIME:NAME"),
        ("--set 0:speed=nan", "TIME:NAME"),
        ("--graph hreo", "did you mean \"hero\""),
        ("--trace hnd", "did you mean \"hand\""),
        ("--hz 0", "steps a second"),
        ("--seconds 1e9", "a million"),
        ("--seconds nan", "a million"),
    ] {
        assert_has(&project.run(2, &format!("run a.animblob {flags}")).err, &[words]);
    }
    project.run(0, "bake a.glb -o plain.animblob");
    assert_has(&project.run(3, "run plain.animblob").err, &["plain.animblob", "no graph"]);
}

#[test]
fn check_holds_a_run_to_its_states_its_events_and_no_pop() {
    let run = |keys: &str| {
        format!("[[asset.runs]]\nname = 'strike'\nseconds = 2\nset = '0.5:attack'\n{keys}")
    };
    let good = run("states = ['move', 'strike', 'move']\nevents = ['hit', 'combo']");
    let check = |code, graph: &str, runs: &str| {
        let project = project(graph, runs);
        project.run(0, "build");
        project.run(code, "check")
    };
    check(0, GRAPH, &good);
    assert_has(
        &check(1, &GRAPH.replace("< 2", "> 2"), &good).out,
        &["run \"strike\" entered the states [\"move\"]"],
    );
    assert_has(
        &check(1, GRAPH, &run("events = ['combo', 'hit']")).out,
        &["lacks the event \"hit\""],
    );
    let cut = GRAPH.replace("fade = 0.1", "fade = 0");
    assert_has(&check(1, &cut, &good).out, &["pops at 0.517 s"]);
    check(0, &cut, &run("allow-pops = true"));
    assert_has(
        &check(3, GRAPH, &good.replace(":attack", ":atack")).out,
        &["animbake.toml:7", "\"attack\""],
    );
}

#[test]
fn check_holds_a_run_to_its_distance() {
    let runs = |range| format!("runs = [{{ name = 'walk', distance = {range} }}]");
    turner(&runs("[1.99, 2.01]")).run(0, "check");
    let found = &turner(&runs("[2.1, 3]")).json(1, "check")["assets"][0]["differences"][0];
    assert_eq!(
        json!([found["kind"], found["subject"], found["name"]]),
        json!(["misplayed", "run", "walk"])
    );
}

#[test]
fn a_jump_that_a_clip_has_by_itself_is_no_pop() {
    let project = project(
        "start = 'a'\nstates.a.clip = 'jab'",
        "[[asset.runs]]\nname = 'jab'\nseconds = 0.9",
    );
    let mut file = animbake_tests::graphs::figure();
    let places = [0.0, 0.0, 1.0, 1.0].map(|z| [0.0, 1.0, z]);
    file.linear("jab", 1, "translation", &[0.0, 0.5, 0.5 + 1.0 / 60.0, 1.0], &places);
    file.save(project.path("a.glb"));
    project.run(0, "build");
    project.run(0, "check");
}
