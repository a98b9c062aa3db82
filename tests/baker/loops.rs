//! What the baker mends in a loop unasked: its pause, its seam and its travel.

use std::f32::consts::TAU;

use animbake::{Library, Time, secs};
use animbake_fixtures::Gltf;

use crate::edits::walker;
use crate::support::*;

/// One cycle of a sine on the frames from `first`, at 24 fps. `drift` is added by its 25th key.
fn wave(first: usize, keys: usize, drift: f32) -> Gltf {
    let x = |key: usize| 0.5 * (TAU * key as f32 / 24.0).sin() + drift * key as f32 / 24.0;
    slider(&frames(first + keys, 24)[first..], &Vec::from_iter((0..keys).map(x)))
}

fn duration(library: &Library) -> Time {
    library.clip("move").unwrap().duration()
}

/// The blob and the report of a build that has nothing to warn of.
fn mended(file: &Gltf, settings: &str) -> (Library, String) {
    let folder = Folder::with(file);
    let run = folder.build(settings).ok();
    assert_eq!(run.err, "");
    (folder.open("a.animblob"), run.out)
}

#[test]
fn a_loop_that_is_keyed_from_frame_1_has_no_pause() {
    for library in [bake(&wave(1, 25, 0.0)), edited(&wave(1, 25, 0.0), "loop = true")] {
        assert_eq!(duration(&library), secs(1));
        near(&[x_at(&library, 0.25)], &[0.5], 1e-3);
    }
    assert_eq!(duration(&edited(&wave(100, 25, 0.0), "loop = true")), secs(1));
    assert_eq!(
        duration(&edited(&wave(1, 25, 0.0), "loop = true\ntrim = false")),
        Time::hz(24) * 25
    );
}

#[test]
fn an_event_stays_on_its_pose_when_a_pause_is_left_out() {
    let settings = "loop = true\nevents = [{ name = 'a', time = 0 }, { name = 'b', time = '7f', end = '25f' }]";
    let clip = edited(&wave(1, 25, 0.0), settings).clip("move").unwrap();
    let times = Vec::from_iter(clip.events().iter().map(|it| (it.time(), it.end())));
    assert_eq!(times, [(Time::ZERO, None), (secs(0.25), Some(secs(1)))]);
}

#[test]
fn keys_before_time_0_are_baked_too() {
    let library = bake(&slider(&[-1.0, 1.0], &[0.0, 2.0]));
    assert_eq!(duration(&library), secs(2));
    near(&[x_at(&library, 0.5)], &[0.5], 1e-3);
}

#[test]
fn a_loop_that_lacks_its_closing_key_gains_it() {
    for first in [0, 1] {
        let (library, report) = mended(&wave(first, 24, 0.0), "loop = true");
        assert_eq!(duration(&library), secs(1));
        near(&[x_at(&library, 1.0)], &[0.0], 1e-3);
        assert!(report.contains("frame is added"), "{report}");
    }
}

#[test]
fn a_loop_that_ends_a_little_off_keeps_its_length_and_has_its_seam_spread() {
    let (library, report) = mended(&wave(0, 25, 0.007), "loop = true");
    assert_eq!(duration(&library), secs(1));
    near(&[0.0, 0.25, 0.5, 1.0].map(|time| x_at(&library, time)), &[0.0, 0.5, 0.0, 0.0], 2e-4);
    assert!(report.contains("7.00 mm") && report.contains("spread"), "{report}");
    assert!(library.clip("move").unwrap().error() < 1e-3);

    for settings in ["loop = true\nspread-seam = false", "loop = true\nmax-seam = '1cm'"] {
        near(&[x_at(&edited(&wave(0, 25, 0.007), settings), 1.0)], &[0.007], 2e-4);
    }
}

#[test]
fn a_wheel_that_goes_part_way_round_is_not_stopped_to_close_a_seam() {
    let mut file = wave(0, 25, 0.007);
    let wheel = file.node("wheel").id();
    file.linear("move", wheel, "rotation", &[0.0, 1.0], &[about_y(0.0), about_y(90.0)]);
    let library = edited(&file, "loop = true");
    same_rotation(pose(&library, "move", 1.0).local(wheel).rotation, about_y(90.0));
    near(&[x_at(&library, 1.0)], &[0.0], 2e-4);
}

#[test]
fn a_gait_that_loops_and_travels_gets_root_motion_and_a_mere_prop_does_not() {
    let settings = "loop = true\nfoot-contacts = ['left', 'right']";
    let (library, report) = mended(&walker([0.2, 0.7], false), settings);
    near(&library.clip("move").unwrap().root_motion(secs(1)).translation, &[0.0, 0.0, 1.0], 1e-4);
    near(&pose(&library, "move", 1.0).local(0).translation, &[0.0, 1.0, 0.0], 1e-4);
    assert!(report.contains("root motion is taken from \"hips\""), "{report}");

    let kept = edited(&walker([0.2, 0.7], false), &format!("{settings}\nin-place = false"));
    near(&pose(&kept, "move", 1.0).local(0).translation, &[0.0, 1.0, 1.0], 1e-4);
    near(&[x_at(&edited(&slider(&[0.0, 1.0], &[0.0, 3.0]), "loop = true"), 1.0)], &[3.0], 1e-4);
}

#[test]
fn root_motion_of_a_root_that_stays_behind_is_taken_from_the_node_that_travels() {
    let mut file = walker([0.2, 0.7], false);
    file.node("root").set("children", vec![0]);
    let (library, report) = mended(&file, "root-motion = { node = 'root' }");
    near(&library.clip("move").unwrap().root_motion(secs(1)).translation, &[0.0, 0.0, 1.0], 1e-4);
    assert!(report.contains("\"root\" stays in place"), "{report}");
}

#[test]
fn a_walk_made_in_place_travels_at_its_ground_speed() {
    let settings = "foot-contacts = ['left', 'right']\nroot-motion = { node = 'hips' }";
    let (library, _) = mended(&walker([0.2, 0.7], true), settings);
    let clip = library.clip("move").unwrap();
    near(&clip.root_motion(secs(0.5)).translation, &[0.0, 0.0, 0.5], 1e-3);
    near(&pose(&library, "move", 0.5).local(0).translation, &[0.0, 1.0, 0.0], 1e-4);
    assert!(clip.error() < 1e-3, "{}", clip.error());
}

#[test]
fn a_limb_that_ends_far_from_its_start_has_its_seam_spread() {
    let mut file = wave(0, 25, 0.007);
    let limb = file.node("limb").id();
    let angles = [0.0, 30.0, -10.0, 25.0].map(about_y);
    file.linear("move", limb, "rotation", &[0.0, 0.25, 0.75, 1.0], &angles);
    let library = edited(&file, "loop = true");
    same_rotation(pose(&library, "move", 1.0).local(limb).rotation, about_y(0.0));
}
