//! The time and peak memory of a bake, at ten times the frames, the nodes and the clips.
//!
//! `cargo bench -p animbake-tests --bench bake_scaling [-- FILE...]` measures those, or each file.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use animbake_cli::Bake;
use animbake_fixtures::{Gltf, Interpolation::Linear};
use glam::{EulerRot, Quat};
use serde_json::json;

const RUNS: usize = 5;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &words[..] {
        [] => scaling(),
        [flag, file] if flag == "--once" => bake_once(file),
        files => files.iter().for_each(|file| {
            let [ms, mb] = measure(Path::new(file));
            println!("{file}: {ms:.1} ms, {mb:.1} MB");
        }),
    }
}

fn scaling() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = None;
    println!("| Frames | Nodes | Clips | Time | Peak memory |\n| --: | --: | --: | --: | --: |");
    for (frames, nodes, clips) in
        [(600, 100, 10), (6000, 100, 10), (600, 1000, 10), (600, 100, 100)]
    {
        let [ms, mb] = measure(&figure(frames, nodes, clips).save(folder.path().join("a.glb")));
        let [first_ms, first_mb] = *first.get_or_insert([ms, mb]);
        let (time, memory) = (ms / first_ms, mb / first_mb);
        println!(
            "| {frames} | {nodes} | {clips} | {ms:.0} ms ({time:.1}×) | {mb:.0} MB ({memory:.1}×) |"
        );
    }
}

/// Limbs of ten joints on one root, every joint swinging on three axes with a key at every frame.
fn figure(frames: usize, nodes: usize, clips: usize) -> Gltf {
    let mut file = Gltf::new();
    file.node("root");
    for node in 1..nodes {
        let parent = if node % 10 == 1 { 0 } else { node - 1 };
        file.node(&format!("joint{node}")).t([0.02, 0.1, 0.0]).parent(parent);
    }
    let times: Vec<f32> = (0..frames).map(|frame| frame as f32 / 30.0).collect();
    let input = file.floats("SCALAR", &times);
    for (clip, node) in (0..clips).flat_map(|clip| (0..nodes).map(move |node| (clip, node))) {
        let turn = |time: &f32| {
            let [x, y, z] =
                [2.0, 3.0, 5.0].map(|rate| 0.4 * (rate * time + (clip + node) as f32).sin());
            Quat::from_euler(EulerRot::XYZ, x, y, z).to_array()
        };
        let output = file.floats("VEC4", &times.iter().flat_map(turn).collect::<Vec<_>>());
        let target = json!({ "node": node, "path": "rotation" });
        file.raw_channel(&format!("clip{clip}"), target, Linear, input, output);
    }
    file
}

/// The least milliseconds and megabytes of several bakes, each in a process of its own.
fn measure(file: &Path) -> [f64; 2] {
    let once = |_| {
        let program = std::env::current_exe().unwrap();
        let done = Command::new(program).arg("--once").arg(file).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        let [ms, mb]: [Option<f64>; 2] = serde_json::from_slice(&done.stdout).unwrap();
        [ms, mb].map(|figure| figure.unwrap_or(f64::NAN))
    };
    (0..RUNS).map(once).reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap()
}

/// Peak memory is known on Linux alone.
fn bake_once(file: &str) {
    let start = Instant::now();
    Bake::new(file).to_bytes().unwrap();
    let ms = start.elapsed().as_secs_f64() * 1e3;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let mb = peak.and_then(|kb| kb.trim().parse::<f64>().ok()).map(|kb| kb * 1024.0 / 1e6);
    println!("{}", json!([ms, mb]));
}
