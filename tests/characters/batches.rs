//! A step skips what it wrote before, and what the last batch left. None of that may show.

use animbake::hecs::World;
use animbake::write::Skin as StoredSkin;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{baked, pose_bits, seeded};
use glam::Quat;
use proptest::prelude::*;

/// Clips that move different nodes of a chain, and hold others alike or not. The last is additive.
fn chain() -> Library {
    let names = ["root", "a", "spine", "b", "c", "d", "e", "f", "g", "h"];
    let mut blob = Blob::chain(&names, [0.0, 0.3, 0.1]).with_floats("glow");
    let inverse_binds = vec![Transform::at([0.5, -1.0, 0.0]).to_matrix().rows; 5];
    blob.rig.skins.push(StoredSkin {
        name: "skin".into(),
        joints: vec![7, 0, 3, 3, 9],
        inverse_binds,
    });
    let (held, turning) = (|_| Quat::from_rotation_z(0.4), Quat::from_rotation_x);
    let blob = blob.clip("tip", 1.0).rotation(8, turning).rotation(1, held).float(0, |time| time);
    let blob = blob.clip("middle", 0.7).rotation(4, turning).rotation(1, held).rotation(6, held);
    let blob = blob.clip("root", 0.5).x(|time| time).scale(5, |time| [1.0, 1.0 + time, 2.0]);
    let blob = blob.clip("still", 1.0).rotation(2, held).float(1, |_| 0.5);
    blob.clip("nod", 0.4).rotation(3, turning).translation(9, |_| [0.1; 3]).additive().load()
}

/// Does the change numbered `kind` to a character. What a player refuses is no change.
fn change(kind: usize, clip: &Clip, other: &Clip, player: &mut Player, pose: &mut Pose) {
    let rig = pose.rig();
    let playback = clip.looped().starting_at(player.position());
    let mut layered = |layer: Layer| {
        let layer = player.add_layer(layer.weight(0.6))?;
        player.fade_layer(layer, playback.clone(), Time::ZERO)
    };
    let _ = match kind {
        0 => layered(if clip.is_additive() { Layer::additive() } else { Layer::local() }),
        1 => layered(Layer::model_space().masked(&Mask::subtree(&rig, "spine", 1).unwrap())),
        2 => player.fade_to(playback, secs(0.25)),
        3 => player.stop_layer(0, secs(0.15)),
        4 => BlendSpace::line(0, [(-1.0, clip.clone()), (2.0, other.clone())])
            .and_then(|space| player.play(space.looped())),
        5 => return pose.set_local(0, Transform::at([9.0; 3])),
        6 => pose.sample(other, secs(0.2)),
        7 => return pose.weights_mut(0).fill(7.0),
        8 => player
            .add_layer(Layer::local().masked(&Mask::subtree(&rig, "spine", 1).unwrap()))
            .and_then(|layer| player.fade_layer(layer, playback, secs(0.15))),
        _ => return player.clone_from(&Player::new(playback)),
    };
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_crowd_with_a_past_shows_what_new_poses_show_alone(
        baked_clips: bool,
        count in prop::sample::select(vec![1, 2, 7, 24, 290]),
        changes in prop::collection::vec((0..13usize, 0..5usize, 0..5usize, 1..5usize), 1..8),
    ) {
        let library = if baked_clips { baked("humanoid") } else { chain() };
        let (rig, clips) = (library.rig(), library.clips().collect::<Vec<_>>());
        let trunk = Detail::ending_at(&rig, ["spine"]).unwrap();
        for simd in Simd::available() {
            let mut world = World::new();
            let mut animator = Animator::new().with_simd(simd);
            world.spawn_batch((0..count).map(|index| {
                let playback = clips[0].looped().starting_at(secs(f64::from(index) * 0.037));
                (Player::new(playback), Pose::new(&rig), Skin::new(&rig), None::<Detail>)
            }));
            for &(kind, clip, other, stride) in &changes {
                let crowd = world.query_mut::<(&mut Player, &mut Pose, &mut Option<Detail>)>();
                for (player, pose, detail) in crowd.into_iter().step_by(stride) {
                    if kind < 11 {
                        change(kind, &clips[clip], &clips[other], player, pose);
                    } else {
                        *detail = detail.is_none().then(|| trunk.clone());
                        pose.set_detail(detail.as_ref()).unwrap();
                    }
                }
                for _ in 0..2 {
                    animator.step(&mut world, secs(0.1));
                    let crowd = world.query_mut::<(&Player, &Pose, &Skin, &Option<Detail>)>();
                    for (player, pose, skin, detail) in crowd.into_iter().step_by(count as usize / 20 + 1) {
                        let mut new = Pose::new(&rig);
                        new.set_detail(detail.as_ref()).unwrap();
                        Sampler::new().with_simd(Simd::SCALAR).sample([(player, &mut new)]);
                        let mut new_skin = Skin::new(&rig);
                        new_skin.update(&new);
                        // The matrices of dropped nodes are not kept up, but the skin covers the others.
                        let same = detail.is_some() || pose_bits(pose) == pose_bits(&new);
                        prop_assert!(same, "{simd}: {player}");
                        prop_assert!(skin.as_bytes() == new_skin.as_bytes(), "{simd}: {player}");
                        prop_assert_eq!(pose.weights(0), new.weights(0));
                    }
                }
            }
        }
    }
}

#[test]
fn a_held_rotation_of_no_usable_length_is_no_turn_in_any_batch() {
    for (w, count) in [0.0, 1e-30, 1e30].into_iter().flat_map(|w| [(w, 1), (w, 3), (w, 16)]) {
        let held = |_| Quat::from_xyzw(0.0, 0.0, 0.0, w);
        let blob = Blob::chain(&["a", "b"], [0.0, 1.0, 0.0]).clip("p", 1.0).rotation(1, held);
        let library = blob.clip("q", 1.0).rotation(1, held).load();
        let player =
            Player::new(BlendSpace::line(0, [-1.0, 1.0].into_iter().zip(library.clips())).unwrap());
        let mut poses = vec![Pose::new(&library.rig()); count];
        Sampler::new().sample(poses.iter_mut().map(|pose| (&player, pose)));
        assert_eq!(
            poses[0].matrices()[1],
            Transform::at([0.0, 1.0, 0.0]).to_matrix(),
            "{w} in {count}"
        );
    }
}

#[test]
fn an_edit_reaches_the_matrices_of_a_pose_that_the_step_does_not_sample() {
    let (library, other) = (chain(), baked("prop").clip("spin").unwrap());
    for (clip, culled) in [(library.clip("tip").unwrap(), true), (other, false)] {
        let mut world = World::new();
        let mut pose = Pose::new(&library.rig());
        pose.set_culled(culled);
        pose.set_local(0, Transform::at([9.0; 3]));
        let character = world.spawn((Player::new(clip), pose));
        Animator::new().step(&mut world, secs(0.1));
        assert_eq!(world.get::<&Pose>(character).unwrap().matrices()[0].translation(), [9.0; 3]);
    }
}

#[test]
fn a_crowd_too_large_for_the_cache_has_the_same_skins() {
    let library = baked("humanoid");
    let rig = library.rig();
    let walk = library.clip("walk").unwrap();
    // Past 24 MB of matrices, skins are written with other stores.
    let count = 30_000_000 / (2 * rig.node_count() * size_of::<Matrix>());
    let mut world = World::new();
    for index in 0..count {
        let mut player = Player::new(&walk);
        player.seek(secs(index as f64 / count as f64));
        world.spawn((player, Pose::new(&rig), Skin::new(&rig)));
    }
    Animator::new().step(&mut world, secs(0.1));
    let mut alone = Skin::new(&rig);
    for (pose, skin) in world.query_mut::<(&Pose, &Skin)>() {
        alone.update(pose);
        assert_eq!(skin.as_bytes(), alone.as_bytes());
    }
}
