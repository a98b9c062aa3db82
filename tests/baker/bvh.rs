//! BVH files, as capture studios and people write them.

use animbake::{Library, secs};

use crate::support::*;

/// In its second frame the hips are at (1, 20, 3), turned a quarter about each of their first two axes.
const TURN: &str = "\
HIERARCHY
ROOT Hips
{
  OFFSET 0 10 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm
  {
    OFFSET 0 2 0
    CHANNELS 1 Xposition
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0333333
0 10 0 0 0 0 0
1 20 3 90 90 0 4
";

#[track_caller]
fn baked(text: impl AsRef<[u8]>, options: &str) -> Library {
    let folder = Folder::new();
    folder.write("turn.bvh", text);
    folder.run(&format!("bake turn.bvh --tolerance 0{options}")).ok();
    folder.open("turn.animblob")
}

fn tip(library: &Library) -> [f32; 3] {
    pose(library, "turn", 1.0).matrices()[2].translation()
}

#[test]
fn channels_apply_in_their_own_order_and_any_joint_may_slide() {
    // The tip is at (4, 3, 0) from the hips. Rz·Rx takes that to (0, 4, 3), and Rx·Rz to (−3, 0, 4).
    let library = baked(TURN, "");
    near(&tip(&library), &[1.0, 24.0, 6.0], 1e-4);
    assert_eq!(library.clip("turn").unwrap().duration(), secs(1.0 / 30.0));
    assert_eq!(
        [1, 2].map(|node| library.rig().name(node).to_owned()),
        ["Left Arm", "Left Arm_end"]
    );
    let other_order = TURN.replace("Zrotation Xrotation", "Xrotation Zrotation");
    near(&tip(&baked(other_order, "")), &[-2.0, 20.0, 7.0], 1e-4);
}

#[test]
fn line_ends_tabs_letter_case_and_encodings_change_nothing() {
    let utf16: Vec<u8> =
        format!("\u{feff}{TURN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        TURN.replace('\n', "\r\n"),
        TURN.replace('\n', "\r"),
        TURN.replace('\n', " \n\n").replace("  ", "\t"),
        TURN.to_lowercase(),
        TURN.to_uppercase(),
        TURN.replace("Hips\n{", "Hips {").replace("Frames:", "Frames :"),
        format!("\u{feff}{}", TURN.trim_end()),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        near(&tip(&baked(text, "")), &[1.0, 24.0, 6.0], 1e-4);
    }
}

#[test]
fn scale_and_up_put_a_source_right() {
    near(&tip(&baked(TURN, " --scale 0.01")), &[0.01, 0.24, 0.06], 1e-6);
    near(&tip(&baked(TURN, " --up z")), &[1.0, 6.0, -24.0], 1e-4);
    near(&tip(&baked(TURN, " --up x")), &[-24.0, 1.0, 6.0], 1e-4);
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    let folder = Folder::new();
    let faults = [
        ("OFFSET 0 2 0", "OFFSET 0 two 0", "line 8"),
        ("1 Xposition", "1 Wposition", "line 9"),
        ("90 0 4", "90 nan 4", "line 20"),
        ("0 0 0 0 0\n", "0 0 0 0 0 0\n", "line 19"),
        ("Frames: 2", "Frames: 9", "truncated"),
        ("Frames: 2", "Frames: 99999999999", "limit"),
        ("0.0333333", "0", "frame time"),
    ];
    for (right, wrong, words) in faults {
        folder.write("a.bvh", TURN.replace(right, wrong));
        folder.run("bake a.bvh").fails(3, &["a.bvh", words]);
    }
}

#[test]
fn every_row_is_a_frame_though_the_count_be_too_low() {
    for count in ["Frames: 0", "Frames: 1"] {
        let library = baked(TURN.replace("Frames: 2", count), " --deny-warnings");
        near(&tip(&library), &[1.0, 24.0, 6.0], 1e-4);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let rows = "0.00 10.00 0.00 0.00 0.00 0.00 0.00\n1.00 20.00 3.00 90.00 90.00 0.00 14.25";
    let text = format!("{}{rows}", &TURN[..TURN.find("0 10 0 0").unwrap()]);
    let folder = Folder::new();
    // A whole hierarchy, with or without its line end, is a skeleton alone.
    let skeleton = TURN.find("\nMOTION").unwrap();
    folder.write("a.bvh", &text[..skeleton]);
    assert!(folder.run("bake a.bvh").ok().out.contains("skeleton alone"));
    for length in (0..skeleton).chain(skeleton + 2..text.len()) {
        folder.write("a.bvh", &text[..length]);
        folder.run("bake a.bvh").fails(3, &["a.bvh"]);
    }
    for stump in ["-", "1e", "."] {
        folder.write("a.bvh", text.replace("14.25", stump));
        folder.run("bake a.bvh").fails(3, &["truncated"]);
    }
    folder.write("a.bvh", TURN.replace("Frames: 2", "Frames: 3"));
    folder.run("bake a.bvh").fails(3, &["2 of 3 frames"]);
    folder.write("a.bvh", text);
    folder.run("bake a.bvh").ok();
}

#[test]
fn a_glob_takes_bvh_unless_it_names_another_format() {
    let folder = Folder::with(&slider(&[0.0, 1.0], &[0.0, 1.0]));
    folder.write("turn.BVH", TURN);
    for (glob, is_taken) in [("*.glb", false), ("*", true)] {
        folder.write("animbake.toml", format!("[[asset]]\nsource = '{glob}'\noutput = 'out/'"));
        folder.run("build").ok();
        assert_eq!(folder.path("out/turn.animblob").exists(), is_taken);
    }
    folder.run("check").ok();
    folder.write("turn.BVH", TURN.replace("90 0 4", "90 0 5"));
    assert!(folder.run("check").fails(1, &[]).out.contains("Left Arm"));
}
