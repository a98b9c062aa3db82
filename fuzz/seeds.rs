//! Fills `fuzz/corpus/` with small files that between them use every part of the formats.

use std::fs;
use std::path::Path;

use animbake::hecs::World;
use animbake::*;
use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::{Cubic, Linear, Step};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::json;

const TIMES: &[f32] = &[0.0, 0.1, 0.25];
const PLACES: &[[f32; 3]] = &[[0.0, 1.0, 0.0], [0.5, 2.0, 0.0], [1.0, 1.0, 3.0]];
const TURNS: &[[f32; 4]] = &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8], [0.6, 0.0, 0.0, -0.8]];
const EDITS: [&str; 3] = [
    "",
    "tolerance = '0'\nadditive = {}",
    "close-loop = true\nroot-motion = { node = 'hips', yaw = true }\nfoot-contacts = ['foot']",
];
const MATCHED: &[u8] = include_bytes!("../fixtures/frozen/matching/baked/walk.animblob");

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus");
    let (imports, blobs, scratch) =
        (corpus.join("import"), corpus.join("blob"), tempfile::tempdir()?);
    fs::create_dir_all(&imports)?;
    fs::write(imports.join("figure.bvh"), figure())?;
    fs::create_dir_all(corpus.join("graph"))?;
    fs::write(corpus.join("graph/hero"), include_str!("../fixtures/hero.graph.toml"))?;
    fs::write(corpus.join("graph/rest"), include_str!("rest.graph.toml"))?;
    fs::write(corpus.join("graph/matching"), include_str!("matching.graph.toml"))?;
    fs::create_dir_all(&blobs)?;
    fs::write(blobs.join("matching"), MATCHED)?;
    for (name, file) in [("curves", curves()), ("floats", floats()), ("packed", packed())] {
        file.save(imports.join(format!("{name}.gltf")));
        file.save(imports.join(format!("{name}.glb")));
        // The `import` target makes a GLB of JSON, a zero and a buffer.
        let mut json = file.json.clone();
        json["buffers"] = json!([{ "byteLength": 0 }]);
        fs::write(imports.join(name), [json.to_string().as_bytes(), &[0], &file.bin].concat())?;

        file.save(scratch.path().join("a.glb"));
        for (index, edits) in EDITS.iter().enumerate() {
            let manifest = scratch.path().join("animbake.toml");
            fs::write(&manifest, format!("[[asset]]\nsource = 'a.glb'\noutput = 'a'\n{edits}"))?;
            animbake_cli::build(&manifest, scratch.path())?;
            fs::copy(scratch.path().join("a"), blobs.join(format!("{name}{index}")))?;
        }
    }
    fs::create_dir_all(corpus.join("recording"))?;
    for (index, recording) in recordings(&blobs)?.iter().enumerate() {
        fs::write(corpus.join(format!("recording/{index}")), recording)?;
    }
    Ok(())
}

/// A few steps of the hero, of a matched character, and of each small blob with a machine, a mask, inertia and a retargeted clip.
fn recordings(blobs: &Path) -> Outcome<Vec<Vec<u8>>> {
    let hero = include_library!("../fixtures/baked/hero.animblob")?.graph("hero")?;
    let matched = Library::from_bytes(MATCHED.to_vec())?.graph("roam")?;
    let mut characters = vec![(hero.components(), "strike"), (matched.components(), "roam")];
    for name in ["curves0", "floats0", "packed0"] {
        let library = Library::open(blobs.join(name))?;
        let rig = library.rig();
        let clip = library.clips().next().ok_or("it has no clip")?;
        let retargeted = Retarget::new(&rig, &rig)?.clip(&clip)?;
        let machine = Machine::builder("a")
            .number("speed")
            .layer(Layer::model_space().masked(&Mask::new(&rig, 0.5)))
            .state("a", State::new(clip.looped()))
            .state("b", State::new(retargeted.once()).on_layer(1).fade(Fade::inertial(secs(0.3))))
            .transition("b", "a", When::number("speed", 1.0..).and(When::exit_time(0.5)))
            .transition_from_any("a", When::trigger("stop"));
        let (machine, player, mut pose, modifiers) = machine.build()?.components();
        pose.set_detail(Some(&Detail::ending_at(&rig, [rig.name(0)])?))?;
        let look = IkGoal::look_at(&rig, rig.name(0), [0.0, 0.0, 1.0])?.towards([1.0; 3], 0.5);
        characters.push(((machine, player, pose, modifiers.with(look)), "b"));
    }
    let record = |(components, state)| {
        let mut world = World::new();
        let mut animator = Animator::new();
        let mut snapshot = Snapshot::default();
        let entity = world.spawn(components);
        animator.record(entity, "seed", secs(1));
        for wanted in ["unknown", state, state, state] {
            animator.step(&mut world, secs(0.1));
            animator.capture(&mut world, &mut snapshot);
            let _ = world.get::<&mut Machine>(entity).map(|mut own| own.try_reset(wanted));
        }
        animator.restore(&mut world, &snapshot);
        animator.step(&mut world, secs(0.1));
        animator.recording()
    };
    Ok(characters.into_iter().map(record).collect())
}

/// The least that is taken for a humanoid, as BVH.
fn figure() -> String {
    let joint = |name: &str, offset: &str, children: &str| {
        format!("JOINT {name}\n{{ OFFSET {offset} CHANNELS 1 Xrotation\n{children}}}\n")
    };
    let limb = |side: &str, [upper, lower, end]: [&str; 3], root: &str| {
        let end = joint(&format!("{side}{end}"), "0 -4 0", "End Site\n{ OFFSET 0 -1 1 }\n");
        joint(&format!("{side}{upper}"), root, &joint(&format!("{side}{lower}"), "0 -4 0", &end))
    };
    let (arm, leg) = (["Arm", "ForeArm", "Hand"], ["UpLeg", "Leg", "Foot"]);
    let chest =
        limb("Left", arm, "2 4 0") + &limb("Right", arm, "-2 4 0") + &joint("Head", "0 6 0", "");
    let body = joint("Spine", "0 1 0", &chest)
        + &limb("Left", leg, "1 0 0")
        + &limb("Right", leg, "-1 0 0");
    let frames: String =
        (0..3).map(|frame| format!("{} 9\n", format!("{frame} ").repeat(16))).collect();
    format!(
        "HIERARCHY\nROOT Hips\n{{ OFFSET 0 9 0 CHANNELS 3 Zposition Yrotation Xposition\n{body}}}\n\
         MOTION\nFrames: 3\nFrame Time: 0.04\n{frames}"
    )
}

fn rig() -> Gltf {
    let mut file = Gltf::new();
    let armature =
        file.node("armature").set("matrix", Matrix::IDENTITY.to_cols_array().to_vec()).id();
    let hips = file.node("hips").t([0.0, 1.0, 0.0]).s([1.0, 2.0, 1.0]).parent(armature).id();
    file.node("foot").r(TURNS[1]).parent(hips);
    file
}

fn curves() -> Gltf {
    let mut file = rig();
    file.skin(&[2, 1], &[Matrix::IDENTITY.to_cols_array(); 2]);
    file.linear("walk", 1, "translation", TIMES, PLACES);
    file.linear("walk", 2, "rotation", TIMES, TURNS);
    file.channel("run", 0, "scale", Step, TIMES, &[[1.0; 3], [0.0; 3], [2.0; 3]]);
    file.channel("run", 1, "rotation", Cubic, &TIMES[..2], &TURNS.repeat(2));
    let events =
        json!([{ "name": "a", "time": 0.1 }, { "name": "b", "time": 0, "end": 0.1, "payload": 1 }]);
    for clip in 0..2 {
        file.json["animations"][clip]["extras"] =
            json!({ "events": events, "syncMarkers": events });
    }
    file
}

fn floats() -> Gltf {
    let mut file = rig();
    file.morphs(2, &[("smile", 0.5), ("blink", 0.0), ("frown", 0.0)]);
    file.push("materials", json!({ "emissiveFactor": [1, 0, 0] }));
    file.linear("talk", 2, "weights", TIMES, PLACES);
    file.pointer("talk", "/materials/0/emissiveFactor", Step, TIMES, PLACES);
    file.pointer("pose", "/nodes/2/weights/1", Linear, &[0.0], &[[1.0]]);
    file
}

fn packed() -> Gltf {
    let mut file = rig();
    let (input, output) = (file.floats("SCALAR", TIMES), file.accessor("VEC4", 5122, &[9; 24]));
    file.raw_channel("turn", json!({ "node": 1, "path": "rotation" }), Linear, input, output);
    let indices = json!({ "bufferView": file.view(&[1]), "componentType": 5121 });
    file.json["accessors"][output]["sparse"] =
        json!({ "count": 1, "indices": indices, "values": { "bufferView": 0, "byteOffset": 4 } });

    let (encoding, work) = (codec::VertexEncoding::DEFAULT, &mut Workspace::default());
    let filtered = codec::encode_filter_quat(3, 8, 12, TURNS.as_flattened(), work).unwrap();
    let view = file.view(&codec::encode_vertex_buffer(&filtered, 3, 8, encoding, work).unwrap());
    let mut compressed = file.json["bufferViews"][view].clone();
    (compressed["byteStride"], compressed["count"]) = (8.into(), 3.into());
    (compressed["mode"], compressed["filter"]) = ("ATTRIBUTES".into(), "QUATERNION".into());
    file.json["bufferViews"][1]["extensions"] = json!({ "KHR_meshopt_compression": compressed });
    file
}
