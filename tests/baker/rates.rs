//! The rate that a clip gets when none is asked for.

use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::Cubic;

use crate::support::*;

/// x is 0 and 1 by turns, at each of `times`.
fn zigzag(times: &[f32]) -> Gltf {
    slider(times, &Vec::from_iter((0..times.len()).map(|key| (key % 2) as f32)))
}

fn fps(file: &Gltf) -> f64 {
    bake(file).clip("move").unwrap().fps()
}

#[test]
fn a_clip_stays_at_30_where_that_holds_it_whatever_its_keys_rate() {
    for keyed in [24, 30, 60, 120] {
        let times = frames(keyed as usize + 1, keyed);
        assert_eq!(fps(&slider(&times, &times)), 30.0);
    }
}

#[test]
fn a_clip_that_30_would_spoil_gets_the_rate_of_its_keys() {
    for keyed in [24, 25, 60, 72, 120] {
        let library = bake(&zigzag(&frames(9, keyed)));
        near(&[library.clip("move").unwrap().fps() as f32], &[keyed as f32], 1e-3);
        near(&[x_at(&library, 3.0 / f64::from(keyed))], &[1.0], 1e-3);
    }
    let television = Vec::from_iter((0..600).map(|key| (f64::from(key) * 1.001 / 30.0) as f32));
    near(&[fps(&zigzag(&television)) as f32], &[30.0 / 1.001], 1e-3);
}

#[test]
fn one_peak_in_a_long_calm_clip_is_enough() {
    let times = frames(1201, 60);
    let xs = Vec::from_iter((0..times.len()).map(|key| if key == 607 { 0.002 } else { 0.0 }));
    assert_eq!(fps(&slider(&times, &xs)), 60.0);
}

#[test]
fn each_clip_has_its_own_rate_which_a_note_tells_and_a_given_rate_is_forced() {
    let mut file = zigzag(&frames(9, 24));
    file.linear("calm", 0, "translation", &[0.0, 1.0], &along_x(&[0.0, 1.0]));
    let folder = Folder::with(&file);
    let report = folder.run("bake a.glb --json --deny-warnings").ok().json();
    assert_eq!([&report["clips"][0]["fps"], &report["clips"][1]["fps"]], [24, 30]);
    assert!(report["advice"].as_str().unwrap().contains("\"move\" at 24 fps"));
    assert_eq!(folder.run("bake a.glb --json --fps 30").ok().json()["clips"][0]["fps"], 30);

    folder.build("fps = 30").ok();
    assert_eq!(folder.open("a.animblob").clip("move").unwrap().fps(), 30.0);
    folder.write("animbake.toml", "[[asset]]\nsource = 'a.glb'\noutput = 'a.animblob'");
    folder.run("check").fails(1, &["build again"]);
    assert!(folder.run("build").ok().out.contains("24 fps"));
    folder.run("check").ok();
}

#[test]
fn a_curve_that_bends_between_its_keys_gets_a_multiple_of_their_rate() {
    // The second derivative peaks at 6 × 3, so a chord over 1/n s is 2.25/n² from the curve.
    let mut file = Gltf::new();
    let node = file.node("box").id();
    let keys = along_x(&[0.0, 0.0, 0.0, 0.0, 3.0, 0.0]);
    file.channel("move", node, "translation", Cubic, &[0.0, 1.0], &keys);
    assert_eq!(fps(&file), 60.0);
}

#[test]
fn a_wide_turn_within_one_frame_keeps_its_even_speed() {
    let mut file = Gltf::new();
    let hub = file.node("hub").id();
    file.node("tip").t([1.0, 0.0, 0.0]).parent(hub);
    file.linear("move", hub, "rotation", &frames(3, 30), &[0.0, 120.0, 120.0].map(about_y));
    let tip = model(&pose(&bake(&file), "move", 0.2 / 30.0), "tip").w_axis;
    let (sin, cos) = 24f32.to_radians().sin_cos();
    near(&[tip.x, tip.z], &[cos, -sin], 1e-3);
}

#[test]
fn a_morph_weight_raises_the_rate_as_a_node_does() {
    let mut file = Gltf::new();
    let node = file.node("face").id();
    file.morphs(node, &[("blink", 0.0)]);
    file.linear("move", node, "weights", &frames(5, 60), &[[0.0], [1.0], [0.0], [0.0], [0.0]]);
    near(pose(&bake(&file), "move", 1.0 / 60.0).weights(0), &[1.0], 2e-3);
}

#[test]
fn keys_on_no_grid_are_held_within_half_a_percent() {
    let times = [0.0, 0.13791, 0.31417, 0.57721, 0.69415, 1.0];
    let library = bake(&zigzag(&times));
    for (key, time) in times.into_iter().enumerate() {
        near(&[x_at(&library, time.into())], &[(key % 2) as f32], 0.005);
    }
}

#[test]
fn what_no_rate_mends_costs_no_frames() {
    assert_eq!(fps(&slider(&[0.0, 0.5, 0.5, 1.0], &[0.0, 0.0, 1.0, 1.0])), 30.0);
    let times = frames(61, 30);
    let wave = slider(&times, &Vec::from_iter(times.iter().map(|time| (5.0 * time).sin())));
    assert_eq!(edited(&wave, "tolerance = '2%'").clip("move").unwrap().fps(), 30.0);
}

#[test]
fn a_few_keys_that_lie_hours_apart_are_not_given_gigabytes_of_frames() {
    let mut file = Gltf::new();
    for node in 0..76 {
        file.node(&format!("box {node}"));
        file.linear("move", node, "translation", &[0.0, 36_000.0], &along_x(&[0.0, 1.0]));
    }
    let library = bake(&file);
    assert_eq!(library.clip("move").unwrap().frame_count(), 36_001);
    near(&[x_at(&library, 9_000.5)], &[0.25], 1e-3);
}

#[test]
fn a_rate_that_would_pass_a_limit_is_not_taken() {
    // At 240 fps, its 20,000 s would pass the limit of four million frames.
    let mut times = frames(4, 240);
    times.push(20_000.0);
    assert_eq!(fps(&slider(&times, &[0.0, 1.0, 0.0, 1.0, 1.0])), 30.0);
}
