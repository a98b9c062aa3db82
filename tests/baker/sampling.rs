//! What curves become, and what the baker says that they lost.

use animbake::hecs::World;
use animbake::{Animator, Matrix, Player, Pose, Skin, Time, Transform, secs};
use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::{Cubic, Linear, Step};
use glam::{Mat4, Vec3};
use serde_json::json;

use crate::support::*;

fn zigzag_at_60() -> Folder {
    Folder::with(&slider(&frames(5, 60), &[0.0, 1.0, 0.0, 1.0, 0.0]))
}

#[test]
fn peaks_between_frames_are_reported_and_fail_a_budget() {
    let folder = zigzag_at_60();
    let clip = &folder.run("bake a.glb --fps 30 --json").ok().json()["clips"][0];
    assert_eq!((&clip["error"], &clip["worst_node"]), (&json!(1.0), &json!("box")));
    assert_eq!(clip["worst_time"], 1.0 / 60.0);

    folder.write("a.animblob", "old");
    folder
        .run("bake a.glb --fps 30 --max-error 1mm")
        .fails(1, &["a.glb", "move", "box", "1000 mm", "0.017 s"]);
    assert_eq!(folder.read("a.animblob"), b"old");
}

#[test]
fn the_auto_rate_is_that_of_the_keys_and_is_exact() {
    let folder = zigzag_at_60();
    let clip = &folder.run("bake a.glb --fps auto --max-error 1mm --json").ok().json()["clips"][0];
    assert_eq!(clip["fps"], 60);
    assert!(clip["error"].as_f64().unwrap() < 1e-6);
    assert_eq!(x_at(&folder.open("a.animblob"), 3.0 / 60.0), 1.0);
    for (keyed, baked) in [(24, 24), (12, 24), (15, 30), (25, 25), (72, 72), (120, 120)] {
        let folder = Folder::with(&slider(&frames(6, keyed), &[0.0, 1.0, 0.0, 1.0, 0.0, 1.0]));
        assert_eq!(
            folder.run("bake a.glb --fps auto --json").ok().json()["clips"][0]["fps"],
            baked
        );
    }
}

#[test]
fn the_auto_rate_rises_to_meet_a_budget() {
    // This curve's second derivative peaks at 6, so a chord over 1/n s is 0.75/n² from it.
    let mut file = Gltf::new();
    let node = file.node("box").id();
    let keys = along_x(&[0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    file.channel("move", node, "translation", Cubic, &[0.0, 1.0], &keys);
    let folder = Folder::with(&file);
    let clip = |options: &str| {
        folder.run(&format!("bake a.glb {options} --json")).ok().json()["clips"][0].take()
    };
    assert_eq!(clip("--fps auto")["fps"], 30);
    assert_eq!(clip("--fps auto --max-error 0.5mm")["fps"], 60);
    let error = clip("--tolerance 0")["error"].as_f64().unwrap();
    assert!((error * 900.0 / 0.75 - 1.0).abs() < 0.05, "{error}");
}

#[test]
fn the_report_says_in_one_line_when_another_rate_is_much_better() {
    let advice = |folder: Folder| -> Vec<String> {
        let out = folder.run("bake a.glb --fps 30").ok().out;
        out.lines().filter(|line| line.contains("set no rate")).map(String::from).collect()
    };
    let [line] = &advice(zigzag_at_60())[..] else { panic!("not one line") };
    assert!(line.contains("30 fps costs \"move\" 1000 mm") && line.contains("60 fps"), "{line}");
    assert!(advice(Folder::with(&slider(&frames(3, 30), &[0.0, 1.0, 0.0]))).is_empty());
    // Between frames, the runtime's rotations are not at an even speed, which shows on a fast arm.
    let mut spinner = Gltf::new();
    let hub = spinner.node("hub").id();
    spinner.node("tip").t([1.0, 0.0, 0.0]).parent(hub);
    spinner.linear("spin", hub, "rotation", &frames(2, 30), &[about_y(0.0), about_y(60.0)]);
    assert_eq!(advice(Folder::with(&spinner)).len(), 1);
    // No rate follows a jump.
    assert!(advice(Folder::with(&slider(&[0.0, 0.5, 0.5, 1.0], &[0.0, 0.0, 1.0, 1.0]))).is_empty());
}

#[test]
fn a_step_switches_at_its_exact_time_and_is_never_between() {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    file.channel("hide", node, "scale", Step, &[0.0, 0.51, 1.0], &[[1.0; 3], [0.0; 3], [0.0; 3]]);
    let library = bake(&file);
    for millisecond in 0..=1000 {
        let scale = pose(&library, "hide", f64::from(millisecond) / 1000.0).local(0).scale;
        assert_eq!(scale, [f32::from(millisecond < 510); 3], "at {millisecond} ms");
    }
    assert_eq!(library.clip("hide").unwrap().error(), 0.0);
}

#[test]
fn a_rotation_of_normalised_shorts_is_of_unit_length() {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    let input = file.floats("SCALAR", &[0.0]);
    let output = file.accessor("VEC4", 5122, bytemuck::cast_slice(&[0i16, 23170, 0, 23170]));
    file.json["accessors"][output]["normalized"] = true.into();
    file.raw_channel("turn", json!({ "node": node, "path": "rotation" }), Linear, input, output);
    near(&pose(&bake(&file), "turn", 0.0).local(0).rotation, &about_y(90.0), 1e-6);
}

#[test]
fn what_a_clip_leaves_alone_is_at_rest_whatever_played_before() {
    let mut file = Gltf::new();
    let first = file.node("first").t([0.0, 1.0, 0.0]).id();
    let second = file.node("second").t([0.0, 1.0, 0.0]).parent(first).id();
    let last = file.node("last").t([0.0, 1.0, 0.0]).parent(second).id();
    file.linear("turn", last, "rotation", &[0.0, 1.0], &[about_y(0.0), about_y(90.0)]);
    file.linear("other", second, "translation", &[0.0, 1.0], &along_x(&[5.0, 7.0]));
    let library = bake(&file);
    let mut pose = pose(&library, "other", 0.5);
    pose.sample(&library.clip("turn").unwrap(), secs(0.5)).unwrap();
    assert_eq!(pose.matrices()[last].translation(), [0.0, 3.0, 0.0]);
}

#[test]
fn one_key_holds_for_ever_when_looped() {
    let clip = bake(&slider(&[0.0], &[5.0])).clip("move").unwrap();
    let (mut world, mut animator) = (World::new(), Animator::new());
    let prop = world.spawn((Player::new(clip.looped()), Transform::IDENTITY));
    for span in [0.0, 0.016, 1.0, 1e6] {
        assert_eq!(animator.step(&mut world, secs(span)).into_iter().count(), 0);
        assert_eq!(*world.get::<&Transform>(prop).unwrap(), Transform::at([5.0, 0.0, 0.0]));
    }
}

#[test]
fn a_duration_between_frames_is_kept_and_ends_on_the_last_key() {
    let clip = bake(&slider(&[0.0, 17.0 / 24.0], &[0.0, 10.0])).clip("move").unwrap();
    assert_eq!((clip.duration(), clip.frame_count()), (Time::hz(24) * 17, 23));
    let (mut world, mut animator) = (World::new(), Animator::new());
    let prop = world.spawn((Player::new(clip.once()), Transform::IDENTITY));
    let xs = [(); 3].map(|()| {
        animator.step(&mut world, secs(0.3));
        world.get::<&Transform>(prop).unwrap().translation[0]
    });
    near(&xs[..2], &[72.0 / 17.0, 144.0 / 17.0], 1e-4);
    assert_eq!(xs[2], 10.0);
}

#[test]
fn a_duration_one_rounding_past_a_frame_gains_no_frame() {
    let clip = bake(&slider(&[0.0, 0.7f32.next_up()], &[0.0, 1.0])).clip("move").unwrap();
    assert_eq!((clip.duration(), clip.frame_count()), (Time::hz(30) * 21, 22));
}

#[test]
fn a_linear_rotation_takes_the_short_way_at_an_even_speed() {
    for (degrees, sign) in [(20.0, -1.0), (170.0, 1.0), (170.0, -1.0)] {
        let mut file = Gltf::new();
        let node = file.node("box").id();
        let keys = [about_y(0.0), about_y(degrees).map(|c| c * sign)];
        file.linear("turn", node, "rotation", &[0.0, 1.0], &keys);
        let library = bake(&file);
        for share in [0.2, 0.5] {
            let rotation = pose(&library, "turn", share.into()).local(0).rotation;
            same_rotation(rotation, about_y(degrees * share));
        }
    }
}

#[test]
fn a_cubic_rotation_is_of_unit_length() {
    let mut file = Gltf::new();
    let node = file.node("box").id();
    let keys = [[0.0; 4], about_y(0.0), [0.0; 4], [0.0; 4], about_y(90.0), [0.0; 4]];
    file.channel("turn", node, "rotation", Cubic, &[0.0, 1.0], &keys);
    same_rotation(pose(&bake(&file), "turn", 0.5).local(0).rotation, about_y(45.0));
}

#[test]
fn cubic_tangents_are_scaled_by_the_time_between_keys() {
    // Equal ends and slopes of 1 and -1 over 2 s make the parabola t - t²/2.
    let mut file = Gltf::new();
    let node = file.node("box").id();
    let keys = along_x(&[9.0, 0.0, 1.0, -1.0, 0.0, 9.0]);
    file.channel("move", node, "translation", Cubic, &[0.0, 2.0], &keys);
    let library = bake(&file);
    near(&[x_at(&library, 0.5), x_at(&library, 1.0)], &[0.375, 0.5], 1e-4);
}

#[test]
fn skinning_matrices_are_in_the_order_of_the_joints() {
    let mut file = Gltf::new();
    let root = file.node("root").id();
    let middle = file.node("middle").t([0.0, 1.0, 0.0]).parent(root).id();
    let child = file.node("child").t([0.0, 1.0, 0.0]).parent(middle).id();
    let binds = [2.0, 0.0, 1.0].map(|y| Mat4::from_translation(-y * Vec3::Y).to_cols_array());
    file.skin(&[child, root, middle], &binds);
    file.linear("move", child, "translation", &[0.0, 1.0], &[[0.0, 1.0, 0.0], [3.0, 1.0, 0.0]]);
    let library = bake(&file);
    let mut skin = Skin::new(&library.rig());
    skin.update(&pose(&library, "move", 1.0));
    assert_eq!(skin.matrices()[0].translation(), [3.0, 0.0, 0.0]);
    assert_eq!(skin.matrices()[1..], [Matrix::IDENTITY; 2]);
}

#[test]
fn a_late_first_key_of_a_one_shot_is_held_from_zero_unless_trimmed() {
    let file = slider(&[1.0 / 24.0, 25.0 / 24.0], &[2.0, 3.0]);
    let held = bake(&file);
    assert_eq!(held.clip("move").unwrap().duration(), Time::hz(24) * 25);
    assert_eq!([x_at(&held, 0.0), x_at(&held, 1.0 / 30.0)], [2.0; 2]);
    let trimmed = edited(&file, "trim = true");
    assert_eq!(trimmed.clip("move").unwrap().duration(), secs(1));
    near(&[x_at(&trimmed, 0.5)], &[2.5], 1e-4);
}

#[test]
fn a_loop_that_lacks_its_closing_frame_is_reported_and_can_be_closed() {
    let file = slider(&frames(4, 30), &[0.0, 1.0, 2.0, 1.0]);
    let folder = Folder::with(&file);
    assert_eq!(folder.run("bake a.glb --json").ok().json()["clips"][0]["seam"], 1.0);
    let warned = folder.build("loop = true\nclose-loop = false").ok().err;
    assert!(warned.contains("\"box\" jumps 1000 mm at its seam"), "{warned}");

    assert!(!folder.build("close-loop = true").ok().err.contains("seam"));
    let closed = folder.open("a.animblob");
    let clip = closed.clip("move").unwrap();
    assert_eq!((clip.duration(), clip.is_looping()), (Time::hz(30) * 4, true));
    near(&[x_at(&closed, 3.5 / 30.0)], &[0.5], 1e-4);

    let whole = edited(&slider(&frames(3, 30), &[0.0, 1.0, 0.0]), "close-loop = true");
    assert_eq!(whole.clip("move").unwrap().duration(), Time::hz(30) * 2);
}

#[test]
fn morph_weights_are_within_a_thousandth_of_their_range() {
    let mut file = Gltf::new();
    let node = file.node("face").id();
    file.morphs(node, &[("smile", 0.25), ("blink", 0.0)]);
    file.linear("talk", node, "weights", &[0.0, 1.0], &[[0.0, 0.5], [1.0, 0.51]]);
    let library = bake(&file);
    assert_eq!(Pose::new(&library.rig()).weights(0), [0.25, 0.0]);
    for time in frames(31, 30) {
        let pose = pose(&library, "talk", time.into());
        near(&pose.weights(0)[..1], &[time], 1e-3);
        near(&pose.weights(0)[1..], &[0.5 + 0.01 * time], 1e-5);
    }
}

#[test]
fn a_constant_track_is_stored_once_and_a_looser_tolerance_takes_fewer_bytes() {
    let bytes = |seconds: usize, x: fn(f32) -> f32, tolerance: &str| {
        let times = frames(30 * seconds + 1, 30);
        let folder =
            Folder::with(&slider(&times, &times.iter().map(|&t| x(t)).collect::<Vec<_>>()));
        folder.run(&format!("bake a.glb --tolerance {tolerance}")).ok();
        folder.read("a.animblob").len()
    };
    let noise = |time: f32| 5.0 + 1e-6 * time.sin();
    assert_eq!(bytes(1, noise, "0.01%"), bytes(100, noise, "0.01%"));
    assert!(bytes(100, noise, "0.01%") < bytes(100, noise, "0") / 10);
}

#[test]
fn an_exporters_noise_leaves_scales_at_one_and_held_rotations_alike() {
    let mut file = Gltf::new();
    let node = file.node("finger").s([1.0000001, 0.9999998, 1.00001]).id();
    for (clip, noise) in [("walk", 0.0), ("run", 2e-7)] {
        let held = about_x(70.0).map(|component| component + noise);
        file.linear(clip, node, "rotation", &[0.0, 1.0], &[held, held]);
    }
    let library = bake(&file);
    assert_eq!(library.rig().rest(0).scale, [1.0, 1.0, 1.00001]);
    let [walk, run] = ["walk", "run"].map(|clip| pose(&library, clip, 0.5).local(0).rotation);
    assert_eq!(walk, run);
    near(&walk, &about_x(70.0), 2e-5);
}
