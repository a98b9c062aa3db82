//! Crossfades, layers, blend spaces and shared clips.

use std::f32::consts::FRAC_PI_2;

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, assert_same_turn, pose_bits};
use glam::Quat;

use crate::{clips, pose_of};

const UP: [f32; 3] = [0.0, 1.0, 0.0];

/// Clips that hold x, the morph weight and the named track at 0, 10 and 20.
fn constants() -> [Clip; 3] {
    let add = |blob: Blob, (name, v): (&str, f32)| {
        blob.clip(name, 1.0).x(|_| v).float(0, |_| v).float(1, |_| v)
    };
    let all = [("a", 0.0), ("b", 10.0), ("c", 20.0)];
    clips(&all.into_iter().fold(Blob::prop().with_floats("glow"), add).load())
}

fn x_after(player: &mut Player, seconds: f64) -> f32 {
    player.step(secs(seconds), drop);
    pose_of(player).local(0).translation[0]
}

fn layered(base: &Clip, layer: Layer, clip: &Clip) -> Pose {
    let mut player = Player::new(base);
    let layer = player.add_layer(layer).unwrap();
    player.fade_layer(layer, clip, Time::ZERO).unwrap();
    pose_of(&player)
}

#[test]
fn an_interrupted_fade_goes_on_from_where_it_was() {
    let [a, b, c] = constants();
    let mut player = Player::new(a);
    player.fade_to(b, secs(1)).unwrap();
    assert_eq!(x_after(&mut player, 0.5), 5.0);
    player.fade_to(c, secs(1)).unwrap();
    assert_near([0.0, 0.5, 0.5].map(|step| x_after(&mut player, step)), [5.0, 12.5, 20.0], 1e-5);
    assert_eq!(player.to_string(), "layer 0: c at 1.000 s, weight 1.00");
}

#[test]
fn a_hundred_interruptions_bring_no_pop_and_few_clips() {
    let all = constants();
    let (mut player, mut last) = (Player::new(&all[0]), 0.0);
    for round in 1..=100 {
        player.fade_to(all[round % 3].looped(), secs(1)).unwrap();
        assert_near([x_after(&mut player, 0.0)], [last], 1e-4);
        for _ in 0..1 + round % 17 {
            // A fade of 1 between values 20 apart moves 0.2 in 0.01. Draining a share of at most
            // a fifth at that pace moves the others by a quarter more.
            let now = x_after(&mut player, 0.01);
            assert_near([now], [std::mem::replace(&mut last, now)], 0.251);
            assert!(player.playing().len() <= 5);
        }
    }
    assert_eq!(x_after(&mut player, 1.2), 10.0);
}

#[test]
fn a_fade_follows_its_ease_and_blends_weights_and_tracks() {
    let [a, b, _] = constants();
    let mut player = Player::new(a);
    player.fade_to(b, Fade::new(secs(1), Ease::InQuad)).unwrap();
    assert_eq!(x_after(&mut player, 0.5), 2.5);
    let pose = pose_of(&player);
    assert_eq!((pose.weights(0), pose.track("glow").unwrap()), (&[2.5][..], &[2.5][..]));
    assert_eq!(player.track("glow").unwrap(), [2.5]);
    assert!(player.track::<3>("glow").is_err());
    let mut prop = [Transform::IDENTITY];
    Sampler::new().sample_props(&[player], &mut prop);
    assert_eq!(prop[0], Transform::at([2.5, 0.0, 0.0]));
}

#[test]
fn what_a_clip_leaves_alone_comes_from_below_and_never_from_before() {
    let blob =
        Blob::chain(&["a", "b", "c"], UP).clip("stretch", 1.0).translation(1, |_| [0.0, 5.0, 0.0]);
    let [stretch, turn] = clips(&blob.clip("turn", 1.0).rotation(2, Quat::from_rotation_x).load());
    let mut pose = Pose::new(&turn.rig());
    [&stretch, &turn].into_iter().for_each(|clip| pose.sample(clip, secs(0.5)).unwrap());
    assert_eq!(pose.matrices()[2].translation(), [0.0, 2.0, 0.0]);
    pose.set_local(1, Transform::at([9.0; 3]));
    pose.sample(&turn, secs(0.5)).unwrap();
    assert_eq!(pose.matrices()[2].translation(), [0.0, 2.0, 0.0]);
    assert_eq!(
        layered(&stretch, Layer::local(), &turn).matrices()[2].translation(),
        [0.0, 6.0, 0.0]
    );
}

#[test]
fn a_mask_falls_off_down_its_subtree() {
    let blob = Blob::chain(&["a", "b", "c", "d"], UP).clip("rest", 1.0).clip("wide", 1.0);
    let [rest, wide] =
        clips(&(0..4).fold(blob, |blob, node| blob.translation(node, |_| [6.0, 1.0, 0.0])).load());
    let xs = |mask: &Mask, weight| {
        let pose = layered(&rest, Layer::local().masked(mask).weight(weight), &wide);
        [0, 1, 2, 3].map(|node| pose.local(node).translation[0])
    };
    let mask = Mask::subtree(&rest.rig(), "b", 2).unwrap();
    assert_near(xs(&mask, 1.0), [0.0, 2.0, 4.0, 6.0], 1e-6);
    assert_near(xs(&mask.with_node("c", 0.0).unwrap(), 0.5), [0.0, 1.0, 0.0, 3.0], 1e-6);
}

#[test]
fn a_layer_fades_in_from_below_and_out_again() {
    let [_, b, c] = constants();
    let mut player = Player::new(b);
    let layer = player.add_layer(Layer::local()).unwrap();
    player.fade_layer(layer, &c, secs(1)).unwrap();
    assert_eq!([0.5, 0.5].map(|step| x_after(&mut player, step)), [15.0, 20.0]);
    player.stop_layer(layer, secs(1)).unwrap();
    assert_eq!([0.25, 0.75].map(|step| x_after(&mut player, step)), [17.5, 10.0]);
    assert!(player.fade_layer(2, &c, Time::ZERO).is_err());
}

#[test]
fn a_model_space_layer_ignores_the_turn_of_the_hips() {
    let thirty = Quat::from_rotation_y(30f32.to_radians());
    let blob =
        Blob::chain(&["hips", "chest", "head"], UP).clip("base", 1.0).rotation(0, |_| thirty);
    let [base, aim] = clips(&blob.clip("aim", 1.0).rotation(1, |_| Quat::IDENTITY).load());
    let chest = Mask::subtree(&base.rig(), "chest", 0).unwrap();
    let facing =
        |layer, node: usize| layered(&base, layer, &aim).matrices()[node].to_transform().rotation;
    assert_same_turn(facing(Layer::local().masked(&chest), 1), thirty);
    for layer in [Layer::model_space(), Layer::model_space().masked(&chest)] {
        assert_same_turn(facing(layer.clone(), 0), thirty);
        assert_same_turn(facing(layer.clone(), 1), Quat::IDENTITY);
        assert_same_turn(facing(layer.weight(0.5), 2), Quat::from_rotation_y(15f32.to_radians()));
    }
}

#[test]
fn an_additive_clip_baked_against_a_reference_turns_any_base() {
    let [x, y, z] =
        [Quat::from_rotation_x, Quat::from_rotation_y, Quat::from_rotation_z].map(|f| f(FRAC_PI_2));
    let (mut file, folder) = (animbake_fixtures::Gltf::new(), tempfile::tempdir().unwrap());
    let node = file.node("node").id();
    for (name, turn) in [("x", x), ("z", z), ("lean", x * y)] {
        file.linear(name, node, "rotation", &[0.0, 1.0], &[turn.to_array(); 2]);
    }
    file.save(folder.path().join("a.glb"));
    let manifest = "[[asset]]\nsource = 'a.glb'\noutput = 'a.animblob'\n[asset.clips.lean]\nadditive = { clip = 'x' }";
    std::fs::write(folder.path().join("animbake.toml"), manifest).unwrap();
    let mut build = std::process::Command::new(env!("CARGO_BIN_EXE_animbake-under-test"));
    let built = build.arg("build").current_dir(&folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let [on_x, on_z, lean] = clips(&Library::open(folder.path().join("a.animblob")).unwrap());
    let added =
        |base, weight| layered(base, Layer::additive().weight(weight), &lean).local(0).rotation;
    assert_same_turn(added(&on_x, 1.0), x * y);
    assert_same_turn(added(&on_x, 0.0), x);
    assert_same_turn(added(&on_z, 1.0), z * y);
}

#[test]
fn additive_translations_add_and_scales_multiply() {
    let blob = Blob::prop().clip("base", 1.0).x(|_| 1.0).scale(0, |_| [2.0; 3]);
    let [base, more] =
        clips(&blob.clip("more", 1.0).additive().x(|_| 4.0).scale(0, |_| [3.0, 1.0, 1.0]).load());
    let got = layered(&base, Layer::additive().weight(0.5), &more).local(0);
    assert_eq!((got.translation, got.scale), ([3.0, 0.0, 0.0], [4.0, 2.0, 2.0]));

    let mut player = Player::new(&base);
    let layer = player.add_layer(Layer::additive()).unwrap();
    assert!(
        player
            .fade_layer(layer, &base, Time::ZERO)
            .unwrap_err()
            .to_string()
            .contains("bake it as additive")
    );
    assert!(player.fade_to(&more, secs(1)).is_err());
    assert_eq!(pose_bits(&pose_of(&player)), pose_bits(&pose_of(&Player::new(&base))));
}

#[test]
fn a_line_blends_its_two_nearest_and_a_plane_its_three() {
    let [a, b, c] = constants();
    let at = |space: &BlendSpace, [x, y]: [f32; 2]| {
        let mut player = Player::new(space);
        player.set_parameter(3, x);
        player.set_parameter(5, y);
        x_after(&mut player, 0.1)
    };
    let line = BlendSpace::line(3, [(4.0, c.clone()), (0.0, a.clone()), (1.0, b.clone())]).unwrap();
    assert_near(
        [-1.0, 0.5, 1.0, 2.5, 9.0].map(|x| at(&line, [x, 7.0])),
        [0.0, 5.0, 10.0, 15.0, 20.0],
        1e-5,
    );

    // These corners make the blend 10x + 20y inside, and outside its value on the nearest edge.
    let plane =
        BlendSpace::plane([3, 5], [([0.0, 0.0], a.clone()), ([1.0, 0.0], b), ([0.0, 1.0], c)])
            .unwrap();
    let points = [[0.2, 0.3], [0.0, 0.0], [0.5, -4.0], [1.0, 1.0], [-1.0, 3.0]];
    assert_near(points.map(|point| at(&plane, point)), [8.0, 0.0, 5.0, 15.0, 20.0], 1e-5);

    assert!(BlendSpace::line(0, []).is_err() && BlendSpace::line(16, [(0.0, a.clone())]).is_err());
    assert!(BlendSpace::line(0, [(1.0, a.clone()), (1.0, a)]).is_err());
}

#[test]
fn a_clip_plays_on_a_taller_rig_with_other_prefixes() {
    let small = Blob::chain(&["a:root", "a:hips", "a:tail"], UP)
        .clip("bob", 1.0)
        .translation(1, |t| [0.0, 1.0 - 0.2 * t, 0.0]);
    let [bob] =
        clips(&small.rotation(1, Quat::from_rotation_x).travel(|t| [0.0, 0.0, t, 0.0]).load());
    let tall = Blob::chain(&["extra", "b:root", "b:hips"], [0.0, 2.0, 0.0]);
    let mut rest = tall.clone();
    rest.rig.nodes[1].rest[1] = 0.0;
    let tall = rest.load().rig();

    let retarget = Retarget::new(&bob.rig(), &tall).unwrap();
    assert_eq!(retarget.unmatched().collect::<Vec<_>>(), ["a:tail"]);
    let mut player = Player::new(retarget.clip(&bob).unwrap());
    assert_near(player.step(secs(0.5), drop).translation, [0.0, 0.0, 1.0], 1e-6);
    assert_near(pose_of(&player).local(2).translation, [0.0, 1.8, 0.0], 1e-6);
    assert_same_turn(pose_of(&player).local(2).rotation, Quat::from_rotation_x(0.5));
    assert!(Retarget::new(&Blob::prop().load().rig(), &tall).is_err());
}
