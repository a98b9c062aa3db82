//! Any bytes, such as glTF or BVH, are either refused or baked to a blob that loads.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the commands are left out")]

#[path = "../../bake-cli/src/bake/mod.rs"]
mod bake;
#[path = "../../bake-cli/src/error.rs"]
mod error;
#[path = "../../bake-cli/src/graph/mod.rs"]
mod graph;
#[path = "../../bake-cli/src/import/mod.rs"]
mod import;
#[path = "../../bake-cli/src/retarget/mod.rs"]
mod retarget;
#[path = "../../bake-cli/src/table.rs"]
mod table;
#[path = "../../bake-cli/src/toml_text.rs"]
mod toml_text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bake::settings::{Additive, Axis, RootMotion};
use bake::{Plan, Rate, Settings};
use error::{Error, ErrorKind};
use import::{Importer, Scene};

/// Handing each clip to another thread would take longer than baking it.
static THIS_THREAD: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = THIS_THREAD.install(|| run(&as_file(bytes), bytes.len())) {
        assert!(!error.to_string().contains("malformed"), "the baker wrote a bad blob: {error}");
    }
});

/// JSON, a zero and a buffer become a GLB, so that a change of length does not end the run there.
fn as_file(bytes: &[u8]) -> Vec<u8> {
    let Some(zero) = bytes.iter().position(|&b| b == 0).filter(|_| bytes[0] == b'{') else {
        return bytes.to_vec();
    };
    let (json, binary) = (&bytes[..zero], &bytes[zero + 1..]);
    let [all, of_json, of_binary] =
        [27 + bytes.len(), json.len(), binary.len()].map(|length| (length as u32).to_le_bytes());
    [b"glTF\x02\0\0\0", &all[..], &of_json, b"JSON", json, &of_binary, b"BIN\0", binary].concat()
}

fn run(bytes: &[u8], choices: usize) -> Result<(), Error> {
    let (path, mut files) = (Path::new("fuzz"), Vec::new());
    let given = BTreeMap::from([(PathBuf::from(path), bytes.to_vec())]);
    let importer = Importer::new(&[], &mut files);
    let mut importer = Importer { allowance: 1 << 16, given: Some(&given), ..importer };
    let scene = importer.open(path)?;
    // A long clip is within the limits but slow. One far past them must be refused quickly.
    let seconds = |clip: &import::Clip| clip.duration.as_secs() - clip.first_key.as_secs().min(0.0);
    if scene
        .clips
        .iter()
        .any(|clip| (4.0..200_000.0).contains(&seconds(clip)) || clip.first_key.as_secs() < -4.0)
    {
        return Ok(());
    }
    // The file may also serve as its own clip file, which a bone map has retargeted.
    let mut settings = settings(&scene, choices / 3);
    let bone_map = match &scene.nodes[..] {
        [first, .., last] => format!("[nodes]\n{:?} = {:?}", last.name, first.name),
        _ => String::new(),
    };
    settings.clip_files.extend((choices % 3 < 2).then(|| path.into()));
    settings.bone_map = (choices % 3 == 1).then(|| "bones".into());
    let mut given = given.clone();
    given.insert("bones".into(), bone_map.into());
    let importer = Importer { allowance: 1 << 17, given: Some(&given), ..importer };
    let baked = Plan::import(importer, path, &settings)?.bake()?;
    animbake::Library::from_bytes(baked.bytes).unwrap();
    #[cfg(feature = "cli")]
    baked.report.to_string();
    Ok(())
}

fn settings(scene: &Scene, choices: usize) -> Settings {
    let (chosen, mut settings) = (|bit: u32| choices >> bit & 1 != 0, Settings::default());
    let clips = &mut settings.all_clips;
    clips.close_loop = Some(chosen(0));
    clips.additive = chosen(1).then(Additive::default);
    clips.mirror = Some(chosen(5));
    clips.plant_feet = Some(chosen(6));
    clips.start_at_origin = Some(choices.is_multiple_of(5));
    clips.fps = choices.is_multiple_of(7).then_some(Rate::Auto);
    if let [first, .., last] = &scene.nodes[..] {
        let (node, axes) = (last.name.clone(), vec![Axis::X, Axis::Z]);
        clips.foot_contacts = chosen(2).then(|| vec![node.clone()]);
        clips.root_motion = chosen(3).then_some(RootMotion { node, axes, yaw: true });
        settings.strip.extend(chosen(4).then(|| first.name.clone()));
    }
    settings
}
