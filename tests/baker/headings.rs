//! The way that a take is turned to face.

use std::f32::consts::TAU;

use animbake::secs;
use animbake_fixtures::Gltf;

use crate::support::*;

/// Two strides of 1.5 from the origin towards `bearing`, with hips that swing by 15° round one heading and a
/// head that keeps to another. Angles are in degrees.
fn strides(bearing: f32, hips: f32, head: f32) -> Gltf {
    let mut file = Gltf::new();
    let body = file.node("hips").t([0.0, 1.0, 0.0]).id();
    let neck = file.node("neck").t([0.0, 0.4, 0.0]).parent(body).id();
    let top = file.node("head").t([0.0, 0.2, 0.0]).parent(neck).id();
    file.node("foot").t([0.0, -1.0, 0.0]).parent(body);
    let times: Vec<f32> = (0..=60).map(|frame| frame as f32 / 30.0).collect();
    let swung = |time: &f32| hips + 15.0 * (TAU * time).cos();
    let (sin, cos) = bearing.to_radians().sin_cos();
    file.linear(
        "move",
        body,
        "translation",
        &[0.0, 2.0],
        &[[0.0, 1.0, 0.0], [3.0 * sin, 1.0, 3.0 * cos]],
    );
    file.linear(
        "move",
        body,
        "rotation",
        &times,
        &Vec::from_iter(times.iter().map(swung).map(about_y)),
    );
    let half_way_back =
        Vec::from_iter(times.iter().map(|time| about_y((head - swung(time)) / 2.0)));
    file.linear("move", neck, "rotation", &times, &half_way_back);
    file.linear("move", top, "rotation", &times, &half_way_back);
    file
}

#[track_caller]
fn assert_travels(file: &Gltf, settings: &str, expected: [f32; 3]) {
    let library = edited(file, &format!("root-motion.node = 'hips'\n{settings}"));
    near(&library.clip("move").unwrap().root_motion(secs(2)).translation, &expected, 2e-3);
}

#[test]
fn a_straight_take_goes_straight_however_its_hips_stand_in_its_first_frame() {
    for (bearing, expected) in
        [(40.0, [0.0, 0.0, 3.0]), (220.0, [0.0, 0.0, -3.0]), (130.0, [3.0, 0.0, 0.0])]
    {
        assert_travels(&strides(bearing, 45.0, 40.0), "start-at-origin = true", expected);
    }
}

#[test]
fn a_loop_that_faces_away_is_turned_back_unasked() {
    let file = strides(135.0, 135.0, 135.0);
    assert_travels(&file, "loop = true", [0.0, 0.0, 3.0]);
    let far = 1.5 * 2f32.sqrt();
    assert_travels(&file, "loop = true\nstart-at-origin = false", [far, 0.0, -far]);
}

#[test]
fn a_strafe_that_turns_only_its_hips_keeps_its_way_forwards_and_backwards() {
    let file = strides(90.0, 80.0, 0.0);
    assert_travels(&file, "loop = true", [3.0, 0.0, 0.0]);
    assert_travels(&file, "loop = true\nspeed = -1", [-3.0, 0.0, 0.0]);
}
