//! Footsteps of jumps, and the ground speed of gaits.

use std::f32::consts::{PI, TAU};

use animbake_fixtures::Gltf;

use crate::edits::walker;
use crate::support::*;

/// A figure 1.8 m tall whose foot follows `place` for `seconds`.
fn figure(seconds: f32, place: impl Fn(f32) -> [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.node("head").t([0.0, 1.8, 0.0]);
    let foot = file.node("foot").id();
    let times = frames((seconds * 60.0).round() as usize + 1, 60);
    let places: Vec<_> = times.iter().map(|&time| place(time)).collect();
    file.linear("move", foot, "translation", &times, &places);
    file
}

fn footsteps(file: &Gltf) -> Vec<f32> {
    let clip = edited(file, "foot-contacts = 'foot'").clip("move").unwrap();
    clip.events().iter().map(|event| event.time().as_secs() as f32).collect()
}

fn arc(time: f32, start: f32, end: f32, height: f32) -> f32 {
    let share = (time - start) / (end - start);
    (4.0 * height * share * (1.0 - share)).max(0.0)
}

#[test]
fn hops_of_any_height_land_when_they_reach_the_ground() {
    for (first, second, seconds) in
        [(0.1, 0.7, 2.0), (0.7, 0.1, 2.0), (0.3, 0.3, 2.0), (0.1, 0.7, 1.6)]
    {
        let hop = |time| arc(time, 0.25, 0.55, first) + arc(time, 0.85, 1.6, second);
        near(&footsteps(&figure(seconds, |time| [0.0, hop(time), 0.0])), &[0.55, 1.6], 1e-4);
    }
}

#[test]
fn a_foot_that_bobs_in_the_air_never_lands() {
    for (height, bob) in [(0.5, 0.03), (0.3, 0.08)] {
        let file = figure(2.0, |time| [0.0, height + bob / 2.0 * (TAU * time).sin(), 0.0]);
        assert!(footsteps(&file).is_empty());
    }
}

#[test]
fn a_walk_on_a_platform_still_has_footsteps() {
    let mut file = walker([0.2, 0.7], true);
    let platform = file.node("platform").set("children", vec![0]).id();
    file.linear("move", platform, "translation", &[0.0], &[[0.0, 0.5, 0.0]]);
    let clip = edited(&file, "foot-contacts = 'left'").clip("move").unwrap();
    near(&[clip.events()[0].time().as_secs() as f32], &[0.2], 0.02);
}

#[test]
fn a_walk_made_in_place_has_the_speed_of_its_planted_foot() {
    let file = figure(1.0, |time| match time {
        ..0.6 => [0.0, 0.0, -1.4 * time],
        _ => [0.0, 0.1 * (PI * (time - 0.6) / 0.4).sin(), -0.84 * (1.0 - time) / 0.4],
    });
    let folder = Folder::with(&file);
    folder.build("foot-contacts = 'foot'").ok();
    let clip = folder.open("a.animblob").clip("move").unwrap();
    near(&clip.ground_velocity(), &[0.0, 0.0, 1.4], 1e-4);
    let listed = &folder.run("inspect a.animblob --json").json()["clips"][0]["ground_speed"];
    near(&[listed.as_f64().unwrap() as f32], &[1.4], 1e-4);
}

#[test]
fn a_walk_has_one_speed_whether_it_travels_or_not_and_a_hop_has_none() {
    for in_place in [true, false] {
        for root_motion in ["", "root-motion = { node = 'hips' }"] {
            let settings = format!("foot-contacts = ['left', 'right']\n{root_motion}");
            let clip = edited(&walker([0.2, 0.7], in_place), &settings).clip("move").unwrap();
            near(&clip.ground_velocity(), &[0.0, 0.0, 1.0], 1e-4);
        }
    }
    let hop = figure(1.0, |time| [0.0, arc(time, 0.2, 0.6, 0.3), 0.0]);
    assert_eq!(edited(&hop, "foot-contacts = 'foot'").clip("move").unwrap().ground_speed(), 0.0);
}

#[test]
fn a_foot_steps_only_at_the_floor_and_not_as_it_dangles_down_to_it() {
    let dangling = |time: f32| arc(time, 0.0, 0.4, 0.5).max(0.15 - 0.1 * time);
    assert!(footsteps(&figure(1.5, |time| [0.0, dangling(time), 0.0])).is_empty());
}

#[test]
fn a_figure_that_lies_down_takes_no_steps() {
    let mut file = walker([0.2, 0.7], true);
    file.linear("move", 0, "rotation", &[0.0, 1.0], &[about_x(88.0), about_x(89.0)]);
    let clip = edited(&file, "foot-contacts = ['left', 'right']").clip("move").unwrap();
    assert!(clip.events().is_empty() && clip.ground_speed() == 0.0);
}
