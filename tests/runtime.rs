//! Clocks, players, and the step that runs them.

use std::sync::Arc;

use animbake::hecs::{Entity, World};
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, baked, pool, pose_bits};
use glam::{Mat4, Quat, Vec3};

/// A clip of one second whose x is its time.
fn ramp() -> Clip {
    Blob::prop().clip("ramp", 1.0).x(|time| time).load().clip("ramp").unwrap()
}

fn x_of(player: &Player) -> f32 {
    let mut transform = [Transform::IDENTITY];
    Sampler::new().sample_props(std::slice::from_ref(player), &mut transform);
    transform[0].translation[0]
}

/// The x of a prop after each of `steps`.
fn xs<const N: usize>(playback: Playback, steps: [f64; N]) -> [f32; N] {
    let mut world = World::new();
    let mut animator = Animator::new();
    let prop = world.spawn((Player::new(playback), Transform::IDENTITY));
    steps.map(|step| {
        animator.step(&mut world, secs(step));
        world.get::<&Transform>(prop).unwrap().translation[0]
    })
}

#[test]
fn each_way_of_repeating_follows_its_rule() {
    assert_near(xs(ramp().once(), [0.75; 3]), [0.75, 1.0, 1.0], 1e-6);
    assert_near(xs(ramp().looped(), [0.75; 4]), [0.75, 0.5, 0.25, 0.0], 1e-6);
    assert_near(xs(ramp().ping_pong(), [0.75; 4]), [0.75, 0.5, 0.25, 1.0], 1e-6);
    assert_near(xs(ramp().looped().repeat(2), [0.75; 3]), [0.75, 0.5, 1.0], 1e-6);
    assert_near(xs(ramp().ping_pong().repeat(2), [0.75; 3]), [0.75, 0.5, 0.0], 1e-6);
    assert_near(xs(ramp().once().repeat(0), [0.75]), [0.0], 0.0);
}

#[test]
fn a_negative_speed_plays_back_from_the_end() {
    assert_near(xs(ramp().once().speed(-2.0), [0.0, 0.2, 1.0]), [1.0, 0.6, 0.0], 1e-6);
    assert_near(xs(ramp().looped().speed(-1.0), [0.25, 1.0]), [0.75, 0.75], 1e-6);
}

#[test]
fn held_frames_show_nothing_between() {
    let held = ramp().once().held_on_frames();
    assert_eq!(xs(held, [0.03, 0.02, 0.94, 0.01]), [0.0, 1.0 / 30.0, 29.0 / 30.0, 1.0]);
}

#[test]
fn a_paused_player_stands_still_and_still_seeks() {
    let mut player = Player::new(ramp().once());
    player.pause();
    player.step(secs(0.5), drop);
    assert_eq!(x_of(&player), 0.0);
    player.seek(secs(0.5));
    assert_eq!(x_of(&player), 0.5);
    player.resume();
    player.step(secs(9), drop);
    assert!(player.is_finished() && player.time() == secs(1));
}

#[test]
fn a_week_of_play_loses_no_tick() {
    let mut player = Player::new(ramp().looped().starting_at(secs(0.25)));
    player.step(secs(7 * 86_400), drop);
    let before = (player.position(), x_of(&player));
    (0..1000).for_each(|_| _ = player.step(secs(0.016), drop));
    assert_eq!((player.position() - secs(16), x_of(&player)), before);
    assert_eq!(player.time(), secs(0.25));
}

#[test]
fn a_speed_carries_its_remainder() {
    let mut player = Player::new(ramp().looped().speed(1.0 / 3.0));
    (0..3000).for_each(|_| _ = player.step(Time::from_ticks(1), drop));
    assert_eq!(player.position().ticks(), 1000);
}

#[test]
fn times_and_speeds_that_are_not_finite_do_nothing() {
    let mut player = Player::new(ramp().looped().speed(f32::NAN));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        player.set_speed(bad);
        player.step(secs(bad), drop);
    }
    assert_eq!((player.speed(), player.position()), (1.0, Time::ZERO));
    player.set_speed(f32::MAX);
    (0..3).for_each(|_| _ = player.step(Time::MAX, drop));
    assert!((0.0..=1.0).contains(&x_of(&player)));
}

#[test]
fn a_clip_of_another_rig_is_refused_and_an_unknown_name_gets_a_hint() {
    let (humanoid, mut player) = (baked("humanoid"), Player::new(ramp()));
    let walk = humanoid.clip("walk").unwrap();
    assert!(matches!(player.play(&walk), Err(Error::WrongRig(_))));
    assert!(matches!(Pose::new(&ramp().rig()).sample(&walk, Time::ZERO), Err(Error::WrongRig(_))));
    let mut pose = Pose::new(&humanoid.rig());
    Sampler::new().sample([(&player, &mut pose)]);
    assert_eq!(pose_bits(&pose), pose_bits(&Pose::new(&humanoid.rig())));

    let unknown = humanoid.clip("Wlak").unwrap_err().to_string();
    assert_eq!(unknown, r#"no clip is named "Wlak"; did you mean "walk"?"#);
    Player::new(&walk)
        .play(baked("humanoid").clip("run").unwrap())
        .expect("the same rig, opened twice");
}

#[test]
fn matrices_and_skins_agree_with_glam() {
    let library = baked("humanoid");
    let mut world = World::new();
    let rig = library.rig();
    let run = Player::new(library.clip("run").unwrap());
    let character = world.spawn((run, Pose::new(&rig), Skin::new(&rig)));
    let shin = rig.node("shin_l").unwrap();
    let bound = world.spawn((BoundNode::new(character, shin), Transform::IDENTITY));
    Animator::new().step(&mut world, secs(0.21));

    let (pose, skin) =
        (world.get::<&Pose>(character).unwrap(), world.get::<&Skin>(character).unwrap());
    let mut expected: Vec<Mat4> = Vec::new();
    for node in 0..rig.node_count() {
        let (translation, rotation, scale) = pose.local(node).into();
        let local = Mat4::from_scale_rotation_translation(scale, rotation, translation);
        expected.push(rig.parent(node).map_or(local, |parent| expected[parent] * local));
        assert_near(pose.matrices()[node].to_cols_array(), expected[node].to_cols_array(), 1e-5);
    }
    for ((node, bind), got) in rig.joints(0).zip(rig.inverse_binds(0)).zip(skin.matrices()) {
        let expected = expected[node] * Mat4::from(*bind);
        assert_near(got.to_cols_array(), expected.to_cols_array(), 1e-5);
    }
    assert_eq!(skin.as_bytes().len(), 48 * rig.joint_count());
    assert_ne!(pose.local(shin), rig.rest(shin));
    assert_eq!(*world.get::<&Transform>(bound).unwrap(), pose.local(shin));
}

#[test]
fn a_matrix_comes_apart_into_what_made_it() {
    for (turn, scale) in [(0.3, [1.0, 2.0, 3.0]), (3.1, [-2.0, 1.0, 1.0]), (2.0, [1.0, 0.0, 1.0])] {
        for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
            let made = Transform::new([1.0, 2.0, 3.0], Quat::from_axis_angle(axis, turn), scale)
                .to_matrix();
            assert_near(
                made.to_transform().to_matrix().to_cols_array(),
                made.to_cols_array(),
                1e-5,
            );
        }
    }
}

#[test]
fn poses_that_skip_steps_take_even_turns_and_keep_their_clocks() {
    let clip = ramp();
    let mut world = World::new();
    let mut animator = Animator::new();
    let mut pose = Pose::new(&clip.rig());
    pose.set_interval(4);
    let crowd: Vec<Entity> =
        (0..40).map(|_| world.spawn((Player::new(&clip), pose.clone()))).collect();
    pose.set_culled(true);
    let culled = world.spawn((Player::new(&clip), pose));
    let x = |world: &World, entity| world.get::<&Pose>(entity).unwrap().local(0).translation[0];
    for step in 1..=8 {
        animator.step(&mut world, secs(0.1));
        let now = crowd.iter().filter(|&&e| (x(&world, e) - 0.1 * step as f32).abs() < 1e-6);
        // A new pose does not wait for its turn.
        assert_eq!(now.count(), if step == 1 { 40 } else { 10 });
    }
    assert_eq!(x(&world, culled), 0.0);
    let finished = animator.step(&mut world, secs(0.2));
    assert!(
        finished.iter().any(|event| matches!(event, Event::Clip(entity, _) if *entity == culled))
    );
}

#[test]
fn less_detail_keeps_the_kept_nodes_and_skins_the_rest_rigidly() {
    let library = baked("humanoid");
    let rig = library.rig();
    let run = library.clip("run").unwrap();
    let [thigh, shin, hand] = ["thigh_l", "shin_l", "hand_r"].map(|name| rig.node(name).unwrap());
    let (mut full, mut less) = (Pose::new(&rig), Pose::new(&rig));
    less.set_detail(Some(&Detail::ending_at(&rig, ["thigh_l"]).unwrap())).unwrap();
    [&mut full, &mut less].into_iter().for_each(|pose| pose.sample(&run, secs(0.2)).unwrap());
    assert_eq!(
        [thigh, hand].map(|n| less.matrices()[n]),
        [thigh, hand].map(|n| full.matrices()[n])
    );
    assert!(less.local(shin) == rig.rest(shin) && full.local(shin) != rig.rest(shin));

    let mut skin = vec![Matrix::IDENTITY; rig.joint_count()];
    less.write_skin(&mut skin);
    let of = |node| skin[rig.joints(0).position(|joint| joint == node).unwrap()].to_cols_array();
    assert_near(of(shin), of(thigh), 1e-5);

    less.set_detail(None).unwrap();
    less.sample(&run, secs(0.2)).unwrap();
    assert_eq!(pose_bits(&less), pose_bits(&full));
}

#[test]
fn a_dropped_node_rests_whatever_kind_of_track_moves_it() {
    let mut blob =
        Blob::chain(&["hand", "finger"], [1.0; 3]).clip("flex", 1.0).translation(1, |t| [t; 3]);
    let steps = write::Steps { times: vec![0], values: vec![2.0; 3] };
    blob.last().tracks[5] = write::Track::Stepped(steps);
    let rig = blob.load().rig();
    let clip = blob.load().clip("flex").unwrap();
    let mut pose = Pose::new(&rig);
    pose.set_detail(Some(&Detail::ending_at(&rig, ["hand"]).unwrap())).unwrap();
    pose.sample(&clip, secs(0.5)).unwrap();
    assert_eq!(pose.local(1), rig.rest(1));
}

#[test]
fn the_skin_follows_an_edit_whose_matrices_were_already_updated() {
    let library = baked("humanoid");
    let mut world = World::new();
    let rig = library.rig();
    let hero =
        world.spawn((Player::new(library.clip("idle").unwrap()), Pose::new(&rig), Skin::new(&rig)));
    Animator::new().step_with(&mut world, Time::ZERO, |world| {
        let pose = world.query_one_mut::<&mut Pose>(hero).unwrap();
        pose.set_local(rig.joints(0).next().unwrap(), Transform::at([50.0, 0.0, 0.0]));
        pose.update_matrices();
    });
    assert_near(
        world.get::<&Skin>(hero).unwrap().matrices()[0].translation(),
        [50.0, 0.0, 0.0],
        1e-5,
    );
}

#[test]
fn a_sampler_that_one_character_has_sized_can_take_a_batch() {
    let (clip, names) = (ramp(), (0..60).map(|node| node.to_string()).collect::<Vec<_>>());
    for (nodes, simd) in (50..60).flat_map(|nodes| Simd::available().map(move |simd| (nodes, simd)))
    {
        let names: Vec<&str> = names[..nodes].iter().map(String::as_str).collect();
        let lone =
            Player::new(Blob::chain(&names, [1.0; 3]).clip("a", 1.0).load().clip("a").unwrap());
        let mut sampler = Sampler::new().with_simd(simd);
        sampler.sample([(&lone, &mut Pose::new(&lone.rig()))]);

        let player = Player::new(clip.once().starting_at(secs(0.5)));
        let mut poses = vec![Pose::new(&clip.rig()); 16];
        sampler.sample(poses.iter_mut().map(|pose| (&player, pose)));
        assert!(poses.iter().all(|pose| pose.matrices()[0].translation() == [0.5, 0.0, 0.0]));
    }
}

/// Every sort of player on three rigs, in an order that leaves batches ragged and mixed.
fn medley() -> World {
    let humanoid = baked("humanoid");
    let mut world = World::new();
    let (rig, clips) = (humanoid.rig(), humanoid.clips().collect::<Vec<_>>());
    let [spin, pulse] = ["prop", "morph"].map(|name| baked(name).clips().next().unwrap());
    let arms = Mask::subtree(&rig, "spine", 1).unwrap();
    for i in 0..1500 {
        let playback = |clip: &Clip| clip.looped().starting_at(secs(i as f64 * 0.037));
        let clip = |salt: usize| playback(&clips[(i * i / 7 + salt) % clips.len()]);
        let mut player = Player::new(clip(0));
        for fade in 0..i % 4 {
            player.fade_to(clip(i / 5 + fade), secs(1)).unwrap();
            player.step(secs(0.1), drop);
        }
        if i % 5 == 0 {
            let kind = if i % 2 == 0 { Layer::local() } else { Layer::model_space() };
            let layer = player.add_layer(kind.masked(&arms).weight(0.7)).unwrap();
            player.fade_layer(layer, clip(i / 11), secs(0.2)).unwrap();
        }
        world.spawn((
            player,
            Pose::new(&rig),
            Skin::new(&rig),
            Transform::IDENTITY,
            RootMotion::applied(),
        ));
        world.spawn((Player::new(playback(&pulse)), Pose::new(&pulse.rig())));
        for copy in 0..10 {
            let prop =
                if copy == 3 && i % 3 == 0 { clip(1) } else { playback(&spin).speed(copy as f32) };
            world.spawn((Player::new(prop), Transform::IDENTITY));
        }
    }
    world
}

#[test]
fn every_simd_level_and_thread_count_gives_the_scalar_bits() {
    let run = |simd: Simd, threads: usize| {
        let mut world = medley();
        let mut animator = Animator::new().with_simd(simd).in_pool(Arc::new(pool(threads)));
        let events: Vec<_> =
            (0..4).map(|_| format!("{:?}", animator.step(&mut world, secs(0.13)))).collect();
        let mut bits: Vec<u32> = Vec::new();
        for (pose, skin, at) in
            world.query_mut::<(Option<&Pose>, Option<&Skin>, Option<&Transform>)>()
        {
            bits.extend(pose.into_iter().flat_map(pose_bits));
            bits.extend(
                pose.into_iter().flat_map(|pose| pose.weights(0)).map(|weight| weight.to_bits()),
            );
            bits.extend(
                skin.into_iter().flat_map(|skin| bytemuck::cast_slice::<_, u32>(skin.matrices())),
            );
            bits.extend(at.into_iter().flat_map(|at| bytemuck::cast::<_, [u32; 10]>(*at)));
        }
        (bits, events)
    };
    let scalar = run(Simd::SCALAR, 1);
    assert!(scalar.1[0].contains("Point"));
    for (simd, threads) in Simd::available().flat_map(|simd| [(simd, 1), (simd, 3)]) {
        assert!(run(simd, threads) == scalar, "{simd} on {threads} threads");
    }
}

#[test]
fn everything_can_be_shared_between_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Animator, Snapshot, Library, Player, Pose, Machine, Sampler, Events, Reload, Error)>(
    );
}
