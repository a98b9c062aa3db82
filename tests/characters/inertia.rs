//! Inertial transitions, and fades from a pose that the game gives.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near, baked, pose_bits};
use glam::Quat;

use crate::pose_of;

fn x(player: &Player) -> f32 {
    pose_of(player).local(0).translation[0]
}

/// A node that has moved at 2 a second for a second, as it starts a transition of 0.3 to a still pose 1 further on.
fn transition() -> (Player, Clip) {
    let [moving, still] = Blob::prop()
        .clip("moving", 2.0)
        .x(|time| 2.0 * time)
        .clip("still", 1.0)
        .x(|_| 3.0)
        .into_clips();
    let mut player = Player::new(moving);
    player.step(secs(1), drop);
    player.fade_to(&still, Fade::inertial(secs(0.3))).unwrap();
    (player, still)
}

#[test]
fn position_and_speed_go_on_unbroken_and_only_the_new_clip_plays() {
    let (mut player, still) = transition();
    assert_eq!(player.playing().iter().map(|playing| &playing.clip).collect::<Vec<_>>(), [&still]);
    assert_near([x(&player)], [2.0], 1e-6);
    player.step(secs(0.0005), drop);
    assert_near([(x(&player) - 2.0) / 0.0005], [2.0], 0.02);
}

#[test]
fn it_is_the_same_at_any_rate_and_ends_on_the_bits_of_the_new_clip() {
    for rate in [30, 60, 144] {
        let (mut player, still) = transition();
        (0..rate / 6).for_each(|_| _ = player.step(Time::hz(rate), drop));
        // Hermite's cubic from an offset of -1 at a speed of 2, at 5/9 of the way.
        let u = 5.0f32 / 9.0;
        assert_near(
            [x(&player)],
            [3.0 - (2.0 * u.powi(3) - 3.0 * u * u + 1.0) + 0.6 * (u.powi(3) - 2.0 * u * u + u)],
            1e-4,
        );
        player.step(secs(0.3) - Time::hz(6), drop);
        assert_eq!(pose_bits(&pose_of(&player)), pose_bits(&pose_of(&Player::new(still))));
    }
}

#[test]
fn leaving_a_clip_that_has_just_ended_stirs_nothing_outside_its_mask() {
    let [below, above, still] = Blob::chain(&["body", "arm"], [0.0; 3])
        .clip("below", 0.5)
        .x(|time| 4.0 * time)
        .clip("above", 1.0)
        .translation(1, |time| [2.0 * time, 0.0, 0.0])
        .clip("still", 1.0)
        .translation(1, |_| [3.0, 0.0, 0.0])
        .into_clips();
    let arm = Mask::subtree(&below.rig(), "arm", 0).unwrap();
    let mut player = Player::new(below.once());
    let layer = player.add_layer(Layer::local().masked(&arm)).unwrap();
    player.fade_layer(layer, above.once(), Time::ZERO).unwrap();
    player.step(secs(1), drop);
    player.fade_layer(layer, still, Fade::inertial(secs(0.3))).unwrap();
    player.step(secs(0.0005), drop);
    assert_near([(pose_of(&player).local(1).translation[0] - 2.0) / 0.0005], [2.0], 0.05);
    // The body stopped half a second ago.
    for _ in 0..10 {
        player.step(Time::hz(60), drop);
        assert_near([x(&player)], [2.0], 1e-5);
    }
}

#[test]
fn a_hundred_interruptions_never_pop() {
    let library = baked("humanoid");
    let clips: Vec<_> = library.clips().collect();
    let mut player = Player::new(&clips[0]);
    let joints = |player: &Player| {
        pose_of(player)
            .matrices()
            .iter()
            .map(|matrix| glam::Vec3::from(matrix.translation()))
            .collect::<Vec<_>>()
    };
    let after_a_moment = |player: &Player| {
        let mut later = player.clone();
        later.step(secs(0.0002), drop);
        joints(&later)
    };
    for index in 1..=100 {
        player.step(secs(0.071), drop);
        let before = [joints(&player), after_a_moment(&player)];
        let fade = if index % 7 == 0 { secs(0.2).into() } else { Fade::inertial(secs(0.3)) };
        player.fade_to(&clips[index % clips.len()], fade).unwrap();
        let gap = |a: &[glam::Vec3], b: &[glam::Vec3]| {
            a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
        };
        assert!(gap(&before[0], &joints(&player)) < 1e-5, "{index}");
        // Within half a metre a second, where hands move at ten and the clips bend at every frame.
        assert!(
            index % 7 == 0 || gap(&before[1], &after_a_moment(&player)) < 0.0002 * 1.5,
            "{index}"
        );
    }
}

#[test]
fn poses_that_pass_half_a_turn_apart_do_not_flip() {
    let turning = |time: f32| Quat::from_rotation_y((170.0 + 60.0 * time).to_radians());
    let [from, to] = Blob::prop()
        .clip("from", 1.0)
        .rotation(0, |_| Quat::IDENTITY)
        .clip("to", 1.0)
        .rotation(0, turning)
        .into_clips();
    let largest_step = |fade: Fade| {
        let mut player = Player::new(&from);
        player.fade_to(&to, fade).unwrap();
        let turns: Vec<_> = (0..70)
            .map(|_| {
                player.step(Time::hz(60), drop);
                Quat::from_array(pose_of(&player).local(0).rotation)
            })
            .collect();
        turns.windows(2).map(|pair| pair[0].angle_between(pair[1]).to_degrees()).fold(0.0, f32::max)
    };
    assert!(largest_step(Fade::inertial(secs(1))) < 7.0);
    assert!(largest_step(secs(1).into()) > 30.0);
}

#[test]
fn a_state_that_ends_hands_on_the_speed_that_it_had() {
    let [lunge, idle] = Blob::prop()
        .clip("lunge", 1.0)
        .x(|time| 2.0 * time)
        .clip("idle", 1.0)
        .looping()
        .x(|_| 2.0)
        .into_clips();
    let builder =
        Machine::builder("idle").state("idle", State::new(idle).fade(Fade::inertial(secs(0.3))));
    let mut machine = builder.state("lunge", State::new(lunge)).build().unwrap();
    let mut player = machine.player();
    machine.try_set("lunge").unwrap();
    machine.step(&mut player, secs(1.001), drop);
    assert!(machine.is_in("idle"));
    assert_near([x(&player)], [2.002], 5e-5);
}

#[test]
fn root_motion_gathers_speed_through_any_fade_at_any_rate() {
    let [idle, run] = Blob::prop()
        .clip("idle", 1.0)
        .looping()
        .clip("run", 1.0)
        .looping()
        .travel(|time| [0.0, 0.0, 4.0 * time, 0.0])
        .into_clips();
    for fade in [secs(0.5).into(), Fade::inertial(secs(0.5))] {
        for rate in [120, 30, 4] {
            let (mut game, mut player) = (Game::default(), Player::new(&idle));
            player.fade_to(&run, fade).unwrap();
            let entity = game.character(player, (RootMotion::applied(),));
            game.step(0.0001);
            assert!(game.place(entity)[2] < 1e-5);
            game.run(2.0, rate);
            assert_near(game.place(entity), [0.0, 0.0, 7.0004], 1e-4);
        }
    }
}

#[test]
fn a_fade_from_a_given_pose_rises_steadily() {
    let [stand] = Blob::prop().clip("stand", 1.0).translation(0, |_| [0.0, 1.0, 0.0]).into_clips();
    let mut ragdoll = Pose::new(&stand.rig());
    let mut player = Player::new(&stand);
    ragdoll.set_local(0, Transform::at([0.0, 0.1, 0.0]));
    player.fade_from(&ragdoll, secs(0.5)).unwrap();
    for tenth in 0..=6 {
        assert_near(
            pose_of(&player).local(0).translation,
            [0.0, (0.1 + 0.18 * tenth as f32).min(1.0), 0.0],
            1e-6,
        );
        player.step(secs(0.1), drop);
    }

    assert!(player.fade_from(&Pose::new(&baked("humanoid").rig()), secs(0.5)).is_err());
    ragdoll.set_local(0, Transform::at([f32::NAN; 3]));
    player.fade_from(&ragdoll, secs(0.5)).unwrap();
    assert_eq!(pose_of(&player).local(0).translation, [0.0, 1.0, 0.0]);
}

#[test]
fn a_fade_from_a_given_pose_leads_to_the_state_that_a_machine_enters_in_that_step() {
    let [lie, stand] =
        Blob::prop().clip("lie", 1.0).x(|_| -5.0).clip("stand", 1.0).x(|_| 1.0).into_clips();
    for fade in [Time::ZERO.into(), secs(0.2).into(), Fade::inertial(secs(0.2))] {
        let mut machine = Machine::builder("dead")
            .state("dead", State::new(&lie).holds())
            .state("up", State::new(&stand).fade(fade))
            .build()
            .unwrap();
        let mut ragdoll = Pose::new(&stand.rig());
        let mut player = machine.player();
        machine.step(&mut player, secs(2.0), drop);
        ragdoll.set_local(0, Transform::at([0.1, 0.0, 0.0]));
        machine.try_set("up").unwrap();
        player.fade_from(&ragdoll, secs(0.5)).unwrap();
        for tenth in 1..=6 {
            machine.step(&mut player, secs(0.1), drop);
            assert_near([x(&player)], [(0.1 + 0.18 * tenth as f32).min(1.0)], 1e-5);
        }
    }
}

#[test]
fn a_transition_goes_on_in_a_prop_and_after_a_save() {
    let library = Blob::prop().clip("a", 1.0).x(|time| time).clip("b", 1.0).x(|_| 3.0).load();
    let mut player = Player::new(library.clip("a").unwrap());
    player.fade_to(library.clip("b").unwrap(), Fade::inertial(secs(0.3))).unwrap();
    player.step(secs(0.1), drop);
    let saved: SavedPlayer =
        serde_json::from_str(&serde_json::to_string(&player.save()).unwrap()).unwrap();

    let mut game = Game::default();
    let prop = game.world.spawn((saved.load(&library).unwrap(), Transform::IDENTITY));
    game.step(0.05);
    player.step(secs(0.05), drop);
    assert_near([x(&player)], [1.5 + 0.3 / 8.0], 1e-4);
    assert_eq!(game.place(prop)[0], x(&player));
}

/// A run of 4 a second that sways an arm, a stand, and a wave that holds the arm at x = 1.
fn runner() -> Result<(Player, [Clip; 2]), Error> {
    let [run, stand, wave] = Blob::chain(&["hips", "arm"], [0.0; 3])
        .clip("run", 4.0)
        .x(|time| time)
        .travel(|time| [0.0, 0.0, 4.0 * time, 0.0])
        .clip("stand", 4.0)
        .x(|_| 5.0)
        .clip("wave", 4.0)
        .translation(1, |_| [1.0, 0.0, 0.0])
        .into_clips();
    let mut player = Player::new(run);
    player.add_layer(Layer::local().masked(&Mask::subtree(&wave.rig(), "arm", 0)?))?;
    player.step(secs(1), drop);
    Ok((player, [stand, wave]))
}

#[test]
fn a_stop_slides_as_far_while_another_layer_starts_a_longer_transition() -> Result<(), Error> {
    let (mut player, [stand, wave]) = runner()?;
    player.fade_to(stand, Fade::inertial(secs(0.25)))?;
    player.fade_layer(1, wave, Fade::inertial(secs(0.8)))?;
    let slide: f32 = (0..60).map(|_| player.step(Time::hz(60), drop).translation[2]).sum();
    // Half of the speed, for the fade's length.
    assert_near([slide], [0.5], 1e-3);
    Ok(())
}

#[test]
fn a_layers_transition_goes_on_through_a_cut_of_the_base_layer() -> Result<(), Error> {
    let (mut player, [stand, wave]) = runner()?;
    player.fade_layer(1, wave, Fade::inertial(secs(0.8)))?;
    player.step(secs(0.2), drop);
    player.play(stand)?;
    player.step(secs(0.2), drop);
    let pose = pose_of(&player);
    // Hermite's cubic from rest is halfway at half the time.
    assert_near([0, 1].map(|node| pose.local(node).translation[0]), [5.0, 0.5], 1e-4);
    Ok(())
}
