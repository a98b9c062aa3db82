//! The contract of `bake`, `inspect`, `sample` and `play`, and of the builder.

use std::collections::BTreeSet;

use animbake::Simd;
use animbake_cli::{Bake, ErrorKind};
use animbake_fixtures::Gltf;
use animbake_tests::fixture;
use serde_json::json;

use crate::support::*;

fn humanoid() -> Folder {
    let folder = Folder::new();
    folder.write("a.glb", std::fs::read(fixture("sources/humanoid.glb")).unwrap());
    folder
}

#[test]
fn a_bake_is_the_same_bytes_in_any_folder_and_at_any_thread_count() {
    let blobs = ["1", "2", "7"].map(|threads| {
        let folder = humanoid();
        let words = ["bake", "a.glb", "--fps", "auto"];
        run_in(&folder.path(""), &words, &[("RAYON_NUM_THREADS", threads)]).ok();
        folder.read("a.animblob")
    });
    assert!(blobs[0] == blobs[1] && blobs[0] == blobs[2]);
    assert_eq!(Bake::new(fixture("sources/humanoid.glb")).auto_fps().to_bytes().unwrap(), blobs[0]);
}

#[test]
fn play_gives_one_hash_at_every_thread_count_and_simd_level() {
    let folder = humanoid();
    folder.run("bake a.glb").ok();
    let play = |rest: &str| {
        let played = folder.run(&format!("play --clip walk --entities 2003 --json {rest}"));
        played.ok().json()
    };
    let mut hashes = BTreeSet::from([play("a.glb --frames 5")["hash"].to_string()]);
    for simd in Simd::available().map(Simd::name) {
        for threads in [1, 2, 5] {
            let played = play(&format!("a.animblob --frames 5 --threads {threads} --simd {simd}"));
            assert_eq!((&played["threads"], &played["simd"]), (&json!(threads), &json!(simd)));
            hashes.insert(played["hash"].to_string());
        }
    }
    assert_eq!(hashes.len(), 1, "{hashes:?}");
    assert!(!hashes.contains(&play("a.animblob --frames 6")["hash"].to_string()));
}

#[test]
fn sample_lists_nodes_by_their_index_in_the_gltf_and_clamps_time() {
    let mut file = Gltf::new();
    let child = file.node("child").id();
    file.node("parent").t([0.0, 2.0, 0.0]).set("children", vec![child]);
    file.morphs(child, &[("smile", 0.5)]);
    file.skin(&[child], &[]);
    file.linear("move", child, "translation", &[0.0, 1.0], &along_x(&[1.0, 3.0]));
    let folder = Folder::with(&file);
    folder.run("bake a.glb").ok();
    let got = folder.run("sample a.animblob --clip move --time -1,9 --json").ok().json();
    assert_eq!(got["clip"], json!({ "index": 0, "name": "move", "duration": 1.0, "fps": 30.0 }));
    let world = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 3., 2., 0., 1.];
    let want = json!({ "node": 0, "name": "child", "parent": 1, "t": [3., 0., 0.],
        "r": [0., 0., 0., 1.], "s": [1., 1., 1.], "weights": [0.5], "world": world });
    assert_eq!(got["samples"][1]["nodes"][0], want);
    assert_eq!(got["samples"][1]["skins"], json!([{ "matrices": [world] }]));
    assert_eq!(got["samples"][0]["nodes"][0]["t"][0], 1.0);
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_would_do() {
    let folder = Folder::with(&slider(&[0.0, 1.0], &[0.0, 1.0]));
    folder.run("bake a.glb").ok();
    for (line, words) in [
        ("bake a.glb --fps 0", "from 1 to 1000"),
        ("bake a.glb --tolerance 0.5", "0.5mm"),
        ("bake a.glb --max-error=-1mm", "not a length"),
        ("bake a.glb -o a.glb", "is a source file"),
        ("bake a.glb --depfile a.glb", "is a source file"),
        ("sample a.animblob --clip mvoe --time 0", "did you mean \"move\""),
        ("sample a.animblob --clip-index 1 --time 0", "the last is 0"),
        ("sample a.animblob --clip move --time NaN", "seconds"),
        ("sample a.animblob --time 0", "--clip"),
        ("play a.animblob --entities 0", "--entities"),
        ("play a.animblob --simd mmx", "mmx"),
    ] {
        folder.run(line).fails(2, &[words]);
    }
}

#[test]
fn a_missing_truncated_or_foreign_blob_gets_its_exit_code() {
    let folder = Folder::with(&slider(&[0.0, 1.0], &[0.0, 1.0]));
    folder.run("bake a.glb").ok();
    folder.write("cut.animblob", &folder.read("a.animblob")[..100]);
    for command in ["inspect", "sample --clip move --time 0", "play"] {
        folder.run(&format!("{command} none.animblob")).fails(4, &["none.animblob"]);
        let run = folder.run(&format!("{command} cut.animblob --json"));
        assert_eq!(run.fails(3, &["cut.animblob", "truncated"]).json()["exit_code"], 3);
    }
    folder.write("a.png", b"\x89PNG");
    folder.run("inspect a.png").fails(3, &["a.png", "glTF"]);
}

#[test]
fn a_depfile_lists_the_sources_and_buffers_with_makes_escapes() {
    let (folder, file) = (Folder::with(&slider(&[0.0], &[1.0])), slider(&[0.0], &[2.0]));
    file.save_with_bin(folder.path("art/my #1 $.gltf"));
    let words = ["bake", "a.glb", "art/my #1 $.gltf", "-o", "out/a b", "--depfile", "a.d"];
    run_in(&folder.path(""), &words, &[]).ok();
    let art = "art/my\\ \\#1\\ $$";
    let want = format!("out/a\\ b: a.glb {art}.gltf {art}.bin\na.glb:\n{art}.gltf:\n{art}.bin:\n");
    assert_eq!(String::from_utf8(folder.read("a.d")).unwrap(), want);
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let mut file = slider(&frames(3, 60), &[0.0, 1.0, 0.0]);
    file.json["nodes"][0]["name"] = "a\u{1b}[2J".into();
    file.json["animations"][0]["name"] = "b\u{1b}[2J".into();
    let folder = Folder::with(&file);
    for line in ["bake a.glb", "inspect a.animblob", "sample a.animblob --clip-index 0 --time 0"] {
        let out = folder.run(line).ok().out;
        assert!(out.contains("[2J") && !out.contains('\u{1b}'), "{out}");
    }
}

#[test]
fn the_builder_writes_a_blob_and_names_its_inputs() {
    let folder = Folder::new();
    let source = slider(&frames(3, 60), &[0.0, 1.0, 0.0]).save_with_bin(folder.path("a.gltf"));
    let (bake, output) = (Bake::new(&source).max_error("1mm"), folder.path("out/a.animblob"));
    assert_eq!(bake.clone().fps(30).write(&output).unwrap_err().kind(), ErrorKind::Failed);
    assert_eq!(bake.clone().tolerance("fine").write(&output).unwrap_err().kind(), ErrorKind::Usage);
    assert!(!output.exists());
    assert_eq!(bake.fps(60).write(&output).unwrap().inputs(), [source, folder.path("a.bin")]);
    assert_eq!(x_at(&folder.open("out/a.animblob"), 1.0 / 60.0), 1.0);
}
