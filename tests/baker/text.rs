//! Every text file is decoded in one way.

use crate::support::*;

const BVH: &str = "HIERARCHY\nROOT épée\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\n\
                   MOTION\nFrames: 2\nFrame Time: 0.5\n0\n1\n";
const MANIFEST: &str = "[[asset]]\n# épée\nsource = 'a.gltf'\noutput = 'a.animblob'\n";
const BONE_MAP: &str = "[character]\n# épée\n";

/// Each kind of text file, and the command that reads it.
fn files() -> [(&'static str, String, &'static str); 4] {
    let mut gltf = slider(&[0.0, 1.0], &[0.0, 1.0]);
    gltf.json["nodes"][0]["name"] = "épée".into();
    [
        ("a.gltf", gltf.embedded(), "bake a.gltf"),
        ("a.bvh", BVH.into(), "bake a.bvh"),
        ("animbake.toml", MANIFEST.into(), "build"),
        ("map.toml", BONE_MAP.into(), "bake a.gltf --retarget --bone-map map.toml"),
    ]
}

#[test]
fn text_may_be_saved_in_any_of_notepads_unicode_encodings() {
    let folder = Folder::new();
    for (name, text, command) in files() {
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes()]
        {
            folder.write(name, bytes);
            folder.run(command).ok();
            assert_eq!(folder.open("a.animblob").rig().name(0), "épée");
        }
    }
}

#[test]
fn bytes_that_are_no_unicode_are_refused_with_their_line_and_the_mend() {
    let folder = Folder::new();
    for (name, text, command) in files() {
        let line = 1 + text.lines().position(|line| line.contains('é')).unwrap();
        folder.write(name, Vec::from_iter(text.chars().map(|c| c as u8)));
        let place = format!("{line}: its bytes");
        folder.run(command).fails(3, &[name, &place, "not UTF-8", "save it as UTF-8"]);
        folder.write(name, text);
    }
}
