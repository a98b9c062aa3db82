//! The names of clips that come from several files.

use animbake_fixtures::Gltf;

use crate::support::*;

fn with_clips(names: &[&str]) -> Gltf {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    for (index, name) in names.iter().enumerate() {
        file.linear(&index.to_string(), node, "translation", &[0.0, 1.0], &along_x(&[0.0, 1.0]));
        file.json["animations"][index]["name"] = (*name).into();
    }
    file
}

#[test]
fn a_taken_name_gains_its_files_path_and_no_number_that_other_clips_could_move() {
    for own in [&["walk"][..], &["idle", "walk", "run"]] {
        let folder = Folder::with(&with_clips(own));
        folder.write("walk.gltf", with_clips(&["mixamo.com"]).embedded());
        for name in ["art/man/walk.glb", "art/woman/walk.glb"] {
            folder.write(name, with_clips(&["mixamo.com"]).glb());
        }
        folder.write("kicks.glb", with_clips(&["kick", "kick"]).glb());
        let files = "a.glb walk.gltf art/man/walk.glb art/woman/walk.glb kicks.glb";
        folder.run(&format!("bake {files} --deny-warnings")).ok();
        let added = ["walk.gltf", "man/walk.glb", "woman/walk.glb", "kick", "kick#1"];
        assert_eq!(clip_names(&folder.open("a.animblob")), [own, &added].concat());
    }
}

#[test]
fn a_manifest_that_calls_a_clip_by_its_number_still_reaches_it() {
    let folder = Folder::with(&with_clips(&["idle", "walk"]));
    folder.write("walk.glb", with_clips(&["mixamo.com"]).glb());
    for (setting, name) in
        [("rename = { 'walk#2' = 'stroll' }", "stroll"), ("clips.'walk#2'.fps = 60", "walk#2")]
    {
        folder.build(&format!("clip-files = ['walk.glb']\n{setting}")).ok();
        assert_eq!(clip_names(&folder.open("a.animblob")), ["idle", "walk", name]);
    }
}
