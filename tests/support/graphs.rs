//! Bakes graph files onto a figure whose poses can be worked out by hand.

use animbake::Library;
use animbake_fixtures::Gltf;

/// What the figure's clips need in a manifest.
pub const CLIPS: &str = "\
clips.go.events = [{ name = 'hit', time = 0.25 }, { name = 'combo', time = 0.5, end = 0.75 }]
clips.lift.additive = { rest = true }
";

/// A body with a hand, and clips of a second. The body stands at x = 1 in `one`, at 2 in `two` and at 4 in
/// `four`, and goes from 0 to 1 in `go`. The hand is at x = 8 in `wave`, and `lift` adds 1 to its y.
pub fn figure() -> Gltf {
    let mut file = Gltf::new();
    let body = file.node("body").id();
    let hand = file.node("hand").t([0.0, 1.0, 0.0]).parent(body).id();
    for (clip, ends) in
        [("one", [1.0; 2]), ("two", [2.0; 2]), ("four", [4.0; 2]), ("go", [0.0, 1.0])]
    {
        file.linear(clip, body, "translation", &[0.0, 1.0], &ends.map(|x| [x, 0.0, 0.0]));
    }
    file.linear("wave", hand, "translation", &[0.0, 1.0], &[[8.0, 1.0, 0.0]; 2]);
    file.linear("lift", hand, "translation", &[0.0, 1.0], &[[0.0, 2.0, 0.0]; 2]);
    file
}

/// The bundled humanoid, with no travel in any clip.
pub fn humanoid_in_place() -> Gltf {
    let mut file = animbake_fixtures::humanoid();
    let root = file.json["nodes"].as_array().unwrap().iter().position(|own| own["name"] == "root");
    for clip in file.json["animations"].as_array_mut().unwrap() {
        clip["channels"]
            .as_array_mut()
            .unwrap()
            .retain(|own| own["target"]["node"] != root.unwrap());
    }
    file
}

/// The figure's blob, with `graph` as "a".
pub fn bake(graph: &str) -> Library {
    bake_onto(&figure(), CLIPS, graph)
}

/// The same for any source, with its `settings`.
#[track_caller]
pub fn bake_onto(source: &Gltf, settings: &str, graph: &str) -> Library {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let manifest =
        format!("[[asset]]\nsource = 'a.glb'\noutput = 'a'\ngraphs = 'a.graph.toml'\n{settings}");
    source.save(path("a.glb"));
    std::fs::write(path("a.graph.toml"), graph).unwrap();
    std::fs::write(path("animbake.toml"), manifest).unwrap();
    animbake_cli::build(path("animbake.toml"), folder.path()).unwrap();
    Library::open(path("a")).unwrap()
}
