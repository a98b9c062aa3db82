//! A clip's speed, offset, height and heading, and how they work with the other edits.

use std::f32::consts::{FRAC_PI_2, TAU};

use animbake::{Clip, Library, secs};
use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::{Cubic, Step};
use serde_json::json;

use crate::edits::walker;
use crate::figure::{Key, Style};
use crate::support::*;

const FEET: &str = "foot-contacts = ['left', 'right']";
const ROOT: &str = "root-motion = { node = 'hips' }";

/// The blob, which `check` has accepted.
#[track_caller]
fn checked(file: &Gltf, settings: &str) -> Library {
    let folder = Folder::with(file);
    folder.build(&format!("max-error = '0.2%'\n{settings}")).ok();
    folder.run("check").ok();
    folder.open("a.animblob")
}

/// The start and the end of each event.
fn spans(clip: &Clip) -> Vec<f32> {
    let ends = clip.events().iter().flat_map(|it| [it.time(), it.end().unwrap_or(it.time())]);
    ends.map(|time| time.as_secs() as f32).collect()
}

fn place(library: &Library, clip: &str, seconds: f64, node: &str) -> [f32; 3] {
    model(&pose(library, clip, seconds), node).w_axis.truncate().into()
}

#[test]
fn a_clip_is_baked_faster_slower_or_backwards_with_its_events_on_their_poses() {
    let mut file = slider(&[0.0, 4.0], &[0.0, 4.0]);
    file.json["animations"][0]["extras"] = json!({ "events": [{ "name": "own", "time": 1.25 }] });
    let cut = "start = 1\nend = 3\nevents = [{ name = 'hit', time = 0.5, end = 1 }]";
    for (speed, seconds, xs, events) in [
        (2.0, 1.0, [1.0, 1.5], [0.125, 0.125, 0.25, 0.5]),
        (0.5, 4.0, [1.0, 1.125], [0.5, 0.5, 1.0, 2.0]),
        (-1.0, 2.0, [3.0, 2.75], [1.0, 1.5, 1.75, 1.75]),
    ] {
        let library = checked(&file, &format!("{cut}\nspeed = {speed}"));
        let clip = library.clip("move").unwrap();
        assert_eq!(clip.duration(), secs(seconds));
        near(&[x_at(&library, 0.0), x_at(&library, 0.25)], &xs, 1e-3);
        near(&spans(&clip), &events, 1e-6);
    }
}

#[test]
fn steps_and_tangents_run_backwards_too() {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    // From 0 with a slope of 2, to 1 with none: the parabola 2t - t².
    let keys = along_x(&[9.0, 0.0, 2.0, 0.0, 1.0, 9.0]);
    file.channel("move", node, "translation", Cubic, &[0.0, 1.0], &keys);
    file.channel("move", node, "scale", Step, &[0.0, 0.25, 0.75], &[[1.0; 3], [2.0; 3], [3.0; 3]]);
    let library = checked(&file, "speed = -2");
    near(&[x_at(&library, 0.1), x_at(&library, 0.4)], &[0.96, 0.36], 2e-3);
    let scales =
        [0.0, 0.124, 0.126, 0.374, 0.376].map(|at| pose(&library, "move", at).local(0).scale[0]);
    assert_eq!(scales, [3.0, 3.0, 2.0, 2.0, 1.0]);
}

#[test]
fn speed_changes_root_motion_and_ground_speed() {
    for speed in [2.0, -0.5] {
        let settings = format!("{FEET}\n{ROOT}\nloop = true\nspeed = {speed}");
        let clip = checked(&walker([0.2, 0.7], false), &settings).clip("move").unwrap();
        near(&clip.ground_velocity(), &[0.0, 0.0, speed], 1e-3);
        near(&clip.root_motion(secs(0.25)).translation, &[0.0, 0.0, speed / 4.0], 1e-3);
        assert_eq!(clip.sync_markers().len(), 2);
    }
}

#[test]
fn a_cycles_offset_moves_its_poses_footsteps_and_windows() {
    let file = walker([0.2, 0.7], false);
    let settings = format!("{FEET}\n{ROOT}\nevents = [{{ name = 'w', time = 0.4, end = 0.6 }}]");
    let plain = checked(&file, &settings);
    for offset in ["'50%'", "0.5", "'30f'"] {
        let library = checked(&file, &format!("{settings}\ncycle-offset = {offset}"));
        let clip = library.clip("move").unwrap();
        assert!(clip.is_looping());
        for (time, was) in [(0.0, 0.5), (0.4, 0.9), (0.8, 0.3), (1.0, 0.5)] {
            near(&place(&library, "move", time, "left"), &place(&plain, "move", was, "left"), 1e-3);
            near(&clip.root_motion(secs(time)).translation, &[0.0, 0.0, time as f32], 1e-3);
        }
        near(&spans(&clip), &[0.0, 0.1, 0.2, 0.2, 0.7, 0.7, 0.9, 1.0], 0.02);
        assert_eq!(clip.sync_markers()[0].name(), "right");
    }
}

#[test]
fn an_offset_loop_that_turns_goes_on_round_its_circle() {
    // It goes a quarter round a circle whose centre is 1 to its left.
    let times = frames(31, 30);
    let angles = Vec::from_iter(times.iter().map(|time| time * FRAC_PI_2));
    let mut file = Gltf::new();
    let hips = file.node("hips").id();
    let places = Vec::from_iter(angles.iter().map(|it| [1.0 - it.cos(), 0.0, it.sin()]));
    file.linear("move", hips, "translation", &times, &places);
    let turns = Vec::from_iter(angles.iter().map(|it| about_y(it.to_degrees())));
    file.linear("move", hips, "rotation", &times, &turns);
    let settings = "root-motion = { node = 'hips', yaw = true }\ncycle-offset = 0.4";
    let clip = checked(&file, settings).clip("move").unwrap();
    for key in [9, 24, 30] {
        let moved = clip.root_motion(secs(times[key]));
        near(&moved.translation, &places[key], 1e-3);
        near(&[moved.yaw], &[angles[key]], 1e-3);
    }
}

#[test]
fn a_spread_seam_closes_any_clip_and_an_additive_one_too() {
    let file = slider(&[0.0, 0.5, 1.0], &[1.0, 3.0, 2.0]);
    let library = checked(&file, "spread-seam = true\nmax-seam = '1mm'");
    near(&[0.0, 0.5, 1.0].map(|time| x_at(&library, time)), &[1.0, 2.5, 1.0], 1e-3);
    let additive = checked(&file, "spread-seam = true\ncycle-offset = 0.5\nadditive = {}");
    near(&[0.0, 0.5, 1.0].map(|time| x_at(&additive, time)), &[0.0, -1.5, 0.0], 1e-3);
}

#[test]
fn a_cycle_that_plays_in_place_keeps_its_sway_and_its_ground_speed() {
    let times = frames(61, 60);
    let mut file = Gltf::new();
    let hips = file.node("hips").t([0.0, 1.0, 0.0]).id();
    file.node("head").t([0.0, 1.0, 0.0]).parent(hips);
    let places = Vec::from_iter(times.iter().map(|t| [0.1 * (TAU * t).sin(), 1.0, 2.0 * t]));
    file.linear("move", hips, "translation", &times, &places);
    for (settings, sway) in [("loop = true", 0.1), ("", 0.0)] {
        let library = checked(&file, &format!("in-place = true\n{settings}"));
        near(&place(&library, "move", 0.25, "hips"), &[sway, 1.0, 0.0], 1e-3);
        let clip = library.clip("move").unwrap();
        assert_eq!(clip.root_motion(secs(1)), Default::default());
        near(&clip.ground_velocity(), &[0.0, 0.0, 2.0], 1e-3);
    }
}

#[test]
fn a_root_is_lowered_and_turned_with_its_travel() {
    let settings = format!("{FEET}\n{ROOT}\nroot-height = '-5cm'\nroot-heading = 90");
    let library = checked(&walker([0.0, 0.5], false), &settings);
    near(&place(&library, "move", 0.0, "left"), &[0.3, -0.05, 0.0], 1e-3);
    near(&library.clip("move").unwrap().ground_velocity(), &[1.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_whole_figure_is_lifted_though_only_its_arm_moves() {
    let mut file = Style::plain().file(&[]);
    file.linear("move", 7, "rotation", &[0.0, 1.0], &[about_x(0.0), about_x(30.0)]);
    let library = checked(&file, "root-height = '1m'");
    near(&place(&library, "move", 0.5, "RightFoot"), &[-0.1, 1.08, 0.0], 1e-3);
}

#[test]
fn a_mirror_image_has_its_originals_speed_and_the_opposite_heading() {
    let step = Key { travel: glam::Vec3::Z, ..Key::t_pose() };
    let file = Style::plain().file(&[Key::t_pose(), step]);
    let settings = "clips.move = { speed = 0.2, root-heading = 90 }\nclips.image = { from = 'move', mirror = true }";
    let library = checked(&file, settings);
    near(&place(&library, "move", 1.0, "Hips"), &[1.0, 1.0, 0.0], 1e-3);
    near(&place(&library, "image", 1.0, "Hips"), &[-1.0, 1.0, 0.0], 1e-3);
}

#[test]
fn a_value_that_makes_no_sense_is_refused_with_its_line() {
    let folder = Folder::with(&slider(&[0.0, 1000.0], &[0.0, 1.0]));
    for (settings, words) in [
        ("speed = 0", "not a speed"),
        ("speed = nan", "not a speed"),
        ("root-height = 3", "not a length"),
        ("root-heading = inf", "not a heading"),
        ("cycle-offset = '120%'", "0% to 100%"),
    ] {
        folder.build(settings).fails(3, &["animbake.toml:4", words]);
    }
    folder.build("cycle-offset = 2000").fails(3, &["`cycle-offset`", "not within"]);
    folder.build("speed = 0.001").fails(3, &["limit", "`speed`"]);
}
