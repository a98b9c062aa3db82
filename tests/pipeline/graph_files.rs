//! What the commands say of graph files.

use animbake_tests::graphs::{CLIPS, figure};
use serde_json::json;

use crate::project::{Project, assert_has};

pub const GRAPH: &str = r#"start = "move"

[parameters]
speed = 0.0
grounded = true
attack = "trigger"

[states.move]
blend = { by = "speed", clips = { one = 0.0, two = 1.2 } }

[states.strike]
clip = "go"

[[transitions]]
from = "move"
to = "strike"
when = "attack and speed < 2"
fade = 0.1
"#;

pub fn project(graph: impl AsRef<[u8]>, more: &str) -> Project {
    let head = "[[asset]]\nsource = 'a.glb'\noutput = 'a.animblob'\ngraphs = ['hero.graph.toml']";
    let project = Project::new(format!("{head}\n{CLIPS}{more}"));
    figure().save(project.path("a.glb"));
    project.write("hero.graph.toml", graph);
    project
}

#[test]
fn a_mistake_is_told_with_its_line_and_the_nearest_right_word() {
    let project = project("", "");
    let changed = [
        ("start = \"move\"", "start = \"mov\"", 1, "\"mov\"; did you mean \"move\""),
        ("start = \"move\"", "", 1, "missing key `start`"),
        ("\"trigger\"", "\"triger\"", 6, "did you mean `trigger`"),
        ("speed = 0.0", "speed = nan", 4, "out of range"),
        ("speed = 0.0", "'move speed' = 0.0", 4, "one word"),
        ("by = \"speed\"", "by = \"sped\"", 9, "\"sped\"; did you mean \"speed\""),
        ("by = \"speed\"", "by = \"grounded\"", 9, "no number"),
        ("two = 1.2", "tow = 1.2", 9, "\"tow\"; did you mean"),
        ("two = 1.2", "two = 0", 8, "place of its own"),
        ("two = 1.2", "two = [1, 2]", 9, "a number for each parameter"),
        ("{ one = 0.0, two = 1.2 }", "[\n'one',\n'two']", 11, "ground speed"),
        ("clip = \"go\"", "clip = \"Go\"", 12, "\"Go\"; did you mean \"go\""),
        ("clip = \"go\"", "clips = \"go\"", 12, "`clips`; did you mean `clip`"),
        ("clip = \"go\"", "clip = \"lift\"", 11, "is additive"),
        ("clip = \"go\"", "", 11, "plays nothing"),
        ("clip = \"go\"", "clip = \"go\"\nrandom = ['one']", 11, "only one of"),
        ("clip = \"go\"", "random = { go = 0 }", 11, "chance above 0"),
        ("clip = \"go\"", "clip = \"go\"\nnext = 'mve'", 13, "did you mean \"move\""),
        ("clip = \"go\"", "clip = \"go\"\nlayer = 'arm'", 13, "no layer is named \"arm\""),
        ("from = \"move\"", "from = [\n'strike',\n'moev']", 17, "\"moev\"; did you mean \"move\""),
        ("to = \"strike\"", "to = \"strik\"", 16, "did you mean \"strike\""),
        ("attack and", "atack and", 17, "\"atack\"; did you mean \"attack\""),
        ("speed < 2", "speed", 17, "compare it"),
        ("speed < 2", "speed < 2,5", 17, "write 0.5"),
        ("speed < 2", "(speed < 2", 17, "needs `)`"),
        ("speed < 2", "grounded > 2", 17, "no number"),
        ("attack and", "attack", 17, "\"speed\" where it needs `and` or `or`"),
        ("fade = 0.1", "fade = -0.1", 18, "seconds from 0"),
        ("fade = 0.1", "fade = '0.1'", 18, "seconds from 0"),
        ("fade = 0.1", "fade = { time = 1, ease = 'in-out-sin' }", 18, "`in-out-sine`"),
        ("fade = 0.1", "exit_time = 1", 18, "did you mean `exit-time`"),
        ("fade = 0.1", "window = 'combo'", 18, "no single clip"),
    ];
    let changed = changed.map(|(from, to, line, words)| (GRAPH.replace(from, to), line, words));
    let added = [
        (
            "[[transitions]]\nfrom = 'strike'\nto = 'move'\nwindow = 'comb'",
            22,
            "did you mean \"combo\"",
        ),
        ("[[transitions]]\nfrom = ['any', 'strke']\nto = 'move'", 20, "did you mean \"strike\""),
        (
            "[[transitions]]\nfrom = ['strike', 'x']\nto = 'move'\n[states.x]\nclip = 'go'\nrepeat = 2",
            19,
            "of its own",
        ),
        ("[groups]\na = ['b']\nb = ['a']", 20, "no state or group is named \"b\""),
        ("[layers.arm]\nmask = 'hnad'", 20, "did you mean \"hand\""),
        ("[layers.arm]\nstates.w.clip = 'wave'", 19, "needs a `start`"),
        ("[layers.arm]\nstart = 'move'", 20, "belongs to the base layer"),
        ("[layers.arm]\nstart = 'move'\nstates.move = {}", 21, "is a state already"),
        ("[layers.arm]\nweight = 'attack'", 20, "no trigger"),
        ("[modifiers.m]\nlook-at.node = 'bdy'", 20, "did you mean \"body\""),
        ("[modifiers.m]\nchain = { from = 'hand', to = 'body' }", 19, "in the modifier \"m\""),
        ("[modifiers.m]\nweight.states = 'strke'", 20, "did you mean \"strike\""),
        (
            "[clips]\ngo = ['Run']\nfast = ['Sprint_Fwd', 'Two']\n[states.x]\nclip = 'fast'",
            21,
            "did you mean \"two\"",
        ),
    ];
    let added = added.map(|(more, line, words)| (format!("{GRAPH}{more}"), line, words));
    for (text, line, words) in changed.into_iter().chain(added) {
        project.write("hero.graph.toml", &text);
        assert_has(&project.run(3, "build").err, &[&format!("hero.graph.toml:{line}: "), words]);
    }
    assert!(!project.path("a.animblob").exists());
    project.run(3, "check");
}

#[test]
fn what_is_too_large_or_too_deep_is_refused() {
    let project = project("", "");
    let when = |text: String| GRAPH.replace("attack and speed < 2", &text);
    let numbers: String = (0..17).map(|index| format!("n{index} = 0\n")).collect();
    let flags: String = (0..14).map(|index| format!("f{index} = true\n")).collect();
    let pairs = Vec::from_iter((0..7).map(|index| format!("(f{index} or f{})", index + 7)));
    let states = Vec::from_iter((0..1100).map(|index| format!("s{index}")));
    let defined: String =
        states.iter().map(|name| format!("[states.{name}]\nclip = 'one'\n")).collect();
    let crossed =
        format!("[groups]\nall = {states:?}\n[[fades]]\nfrom = 'all'\nto = 'all'\nfade = 0");
    for (text, words) in [
        (when(format!("{}attack{}", "(".repeat(17), ")".repeat(17))), "16 deep"),
        (when("not ".repeat(2000)), "4096 letters"),
        (
            when(pairs.join(" and ")).replace("[parameters]\n", &format!("[parameters]\n{flags}")),
            "64 ways",
        ),
        (GRAPH.replace("speed = 0.0\n", &numbers), "16 numbers"),
        (format!("{GRAPH}{defined}{crossed}"), "1048576"),
        (format!("start = {}", "[".repeat(100_000)), "hero.graph.toml:1"),
        (" ".repeat(17 << 20), "16 MiB"),
    ] {
        project.write("hero.graph.toml", text);
        assert_has(&project.run(3, "build").err, &["hero.graph.toml:", words]);
    }
}

#[test]
fn what_can_never_happen_is_a_warning() {
    let project = project(GRAPH, "");
    project.run(0, "build --deny-warnings");
    let back = |keys| format!("[[transitions]]\nfrom = 'strike'\nto = 'move'\n{keys}");
    for (more, line, words) in [
        ("[states.lost]\nclip = 'one'".into(), 19, "\"lost\" is never reached"),
        (back("when = 'speed > 2 and speed <= 2'"), 19, "contradicts itself"),
        (back("when = 'grounded and not grounded'"), 19, "contradicts itself"),
        (back("exit-time = 1.5"), 19, "ends before"),
        (
            back("window = 'combo'").replace("strike", "x")
                + "\n[states.x]\nclip = 'go'\nstart-at = 0.8\nfrom-code = true",
            19,
            "starts after its window",
        ),
        (
            back("when = 'speed > 1'\n") + &back("when = 'speed > 2 and grounded'"),
            23,
            "line 19 always wins",
        ),
        (
            back("when = 'attack'").replace("'strike'", "'any'") + "\n" + &back("when = 'attack'"),
            23,
            "line 19",
        ),
        (
            "[states.x]\nclip = 'one'\nloop = true\nnext = 'move'\nfrom-code = true".into(),
            19,
            "never ends",
        ),
    ] {
        project.write("hero.graph.toml", format!("{GRAPH}{more}"));
        assert_has(&project.run(0, "build").err, &[&format!("hero.graph.toml:{line}: "), words]);
        project.run(1, "check --deny-warnings");
    }
    let fine = back("when = 'speed > 2'\n")
        + &back("when = 'speed > 1'\n[states.x]\nclip = 'one'\nfrom-code = true");
    project.write("hero.graph.toml", format!("{GRAPH}{fine}"));
    project.run(0, "build --deny-warnings");
}

#[test]
fn a_file_from_notepad_bakes_the_same() {
    let project = project(GRAPH, "");
    project.run(0, "build");
    let plain = project.read("a.animblob");
    let text = format!("\u{feff}{}", GRAPH.replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        project.write("hero.graph.toml", bytes);
        assert_eq!(project.rebuilt(), ["a.animblob"]);
        assert_eq!(project.read("a.animblob"), plain);
    }
}

#[test]
fn bake_takes_graphs_and_inspect_lists_them() {
    let project = project(GRAPH, "");
    project.write("other/second.v2.toml", "start = 'a'\nstates.a.clip = 'one'");
    project.write("other/hero.toml", GRAPH);
    project.run(0, "bake a.glb --graph hero.graph.toml --graph other/second.v2.toml --depfile a.d");
    assert_has(&String::from_utf8(project.read("a.d")).unwrap(), &["hero.graph.toml"]);
    assert!(project.open("a.animblob").graph_names().eq(["hero", "second"]));
    assert_has(
        &project.run(3, "bake a.glb --graph hero.graph.toml --graph other/hero.toml").err,
        &["two graphs"],
    );
    project.run(4, "bake a.glb --graph none.toml");

    let graph = &project.json(0, "inspect a.animblob")["graphs"][0];
    assert_eq!(
        graph["parameters"][1],
        json!({ "name": "grounded", "kind": "flag", "value": true })
    );
    assert_eq!(graph["states"][0]["clips"], json!(["one", "two"]));
    assert_eq!(graph["transitions"][0]["when"], "attack and speed < 2");
    assert_has(&project.run(0, "inspect a.animblob").out, &["graph \"hero\"", "strike"]);
}

#[test]
fn check_and_diff_tell_what_changed_in_a_graph() {
    let project = project(GRAPH, "");
    project.run(0, "build");
    project.write(
        "hero.graph.toml",
        format!("# A comment changes nothing.\n{}", GRAPH.replace("< 2", "<2.0")),
    );
    project.run(0, "check");
    for (from, to, words) in [
        ("speed < 2", "speed < 3", "gained the transition"),
        ("fade = 0.1", "fade = 0.3", "fading 0.3 s"),
        ("clip = \"go\"", "clip = \"four\"", "changed the state \"strike\""),
        ("two = 1.2", "two = 1.3", "changed the state \"move\""),
        ("grounded = true", "grounded = false", "changed the parameter \"grounded\""),
        ("grounded = true", "", "lost the parameter \"grounded\""),
        (
            "fade = 0.1",
            "fade = 0.1\n[modifiers.m.edit]\nnode = 'hand'",
            "gained the modifier \"m\"",
        ),
    ] {
        project.write("hero.graph.toml", GRAPH.replace(from, to));
        assert_has(&project.run(1, "check").out, &["graph \"hero\"", words]);
    }
    project.write("old.animblob", project.read("a.animblob"));
    project.run(0, "build");
    assert_eq!(
        project.json(1, "diff old.animblob a.animblob")["differences"][0]["subject"],
        "graph"
    );
}

#[test]
fn the_schemas_have_the_keys_that_the_files_take() {
    let project = Project::new("");
    let graph = project.json(0, "schema graph");
    assert_eq!(graph["required"], json!(["start", "states"]));
    assert!(
        graph["definitions"]["Transition"]["properties"]["exit-time"]["description"].is_string()
    );
    assert_eq!(graph["definitions"]["State"]["additionalProperties"], false);

    let manifest = project.json(0, "schema manifest");
    let keys = manifest["definitions"]["Asset"]["properties"].as_object().unwrap();
    assert!(
        project.json(0, "schema recipe")["properties"].as_object().unwrap().keys().eq(keys.keys())
    );
    // The error for a key like no other lists all that there are.
    project.write("animbake.toml", "[[asset]]\nzzz = 1");
    let error = project.run(3, "build").err;
    let mut taken: Vec<&str> = error.split('`').skip(3).step_by(2).collect();
    taken.sort_unstable();
    assert_eq!(Vec::from_iter(keys.keys()), taken);
}

#[test]
fn init_writes_a_graph_that_plays_each_clip_and_spares_a_file_of_the_users() {
    let project = Project::new("");
    std::fs::remove_file(project.path("animbake.toml")).unwrap();
    animbake_fixtures::humanoid().save(project.path("hero.glb"));
    project.write("hero.graph.toml", "# mine");
    assert_eq!(project.json(0, "init")["assets"][0]["graph"], "hero-2.graph.toml");
    assert_eq!(project.read("hero.graph.toml"), b"# mine");
    project.run(0, "build --deny-warnings");

    let run = project
        .json(0, "run baked/hero.animblob --set 0:attack --set 0:speed=1.2 --seconds 4 --hz 1");
    let events = run["events"].as_array().unwrap().iter().filter(|own| own["kind"] == "enter");
    assert_eq!(Vec::from_iter(events.map(|own| &own["name"])), ["move", "attack", "move"]);
    let [before, after] = [2, 3].map(|step| run["steps"][step]["position"][2].as_f64().unwrap());
    assert!((after - before - 1.2).abs() < 0.01);
}

#[test]
fn init_places_gaits_that_were_made_in_place_at_the_speed_of_their_feet() {
    let project = Project::new("");
    std::fs::remove_file(project.path("animbake.toml")).unwrap();
    let mut file = animbake_tests::graphs::humanoid_in_place();
    let run = file.clip("run");
    file.json["animations"][run]["name"] = "jog".into();
    file.save(project.path("hero.glb"));
    project.run(0, "init");
    let graph = String::from_utf8(project.read("hero.graph.toml")).unwrap();
    let place = graph.split_once("\"jog\" = ").unwrap().1.split([' ', ',']).next().unwrap();
    // It covers 2.1 m in 0.6 s.
    assert!((place.parse::<f32>().unwrap() - 3.5).abs() < 0.05 * 3.5, "{graph}");
}

#[test]
fn the_manuals_examples_make_one_graph_that_bakes_with_no_warning() {
    let blocks = include_str!("../../docs/graphs.md").split("```toml").skip(1);
    let project = Project::new("");
    project.write(
        "hero.graph.toml",
        String::from_iter(blocks.filter_map(|block| block.split("```").next())),
    );
    animbake_fixtures::humanoid().save(project.path("hero.glb"));
    project.run(0, "bake hero.glb --graph hero.graph.toml --deny-warnings");
    assert_has(
        &project.run(0, "run hero.animblob --set 2:attack --set 2:wave").out,
        &["strike", "waving"],
    );
}
