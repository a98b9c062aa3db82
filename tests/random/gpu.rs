//! The same games, with characters that move to the GPU and back.
//!
//! With the feature `gpu`, compute shaders pose each of their frames too.

use animbake::hecs::World;
use animbake::host::Entity;
use animbake::*;
use animbake_tests::seeded;
use proptest::prelude::*;

use crate::calls::{Call, Subject};
use crate::game::Game;
use crate::hosts::{Plain, Store};
use crate::rigs::{Troupe, troupe};

pub fn script(length: std::ops::Range<usize>) -> impl Strategy<Value = Vec<(Call, u8)>> {
    use Subject::*;
    let subjects =
        &[Player, Player, Machine, Modifiers, Pose, Motion, Control, World, Gpu, Gpu, Gpu];
    prop::collection::vec((Call::any(subjects), any::<u8>()), length)
}

/// Most of its characters start on the GPU, and some of those have modifiers of any kind that it has.
fn game<H: Store>(animator: Animator<H>, troupe: &Troupe, has_gpu: bool) -> Game<H> {
    let mut game = Game::new(animator, troupe, 14, false);
    game.has_gpu = has_gpu;
    for entity in cast(&game) {
        game.move_to_gpu(entity, entity.id() % 5 != 4);
    }
    for who in [1, 14, 30] {
        game.make(Call {
            subject: Subject::Gpu,
            action: 0,
            who,
            choice: 0,
            amount: f32::from(who),
        });
    }
    game
}

fn cast<H>(game: &Game<H>) -> Vec<Entity> {
    game.inputs.cast.keys().copied().collect()
}

/// Those of its nodes, even where its detail drops them.
fn bits(pose: &Pose) -> Vec<u32> {
    let nodes = (0..pose.rig().node_count()).filter_map(|node| pose.model_matrix(node));
    bytemuck::cast_slice(&Vec::from_iter(nodes)).to_vec()
}

/// Plays `script` with the GPU, and beside that on one lane of the CPU.
pub fn assert_shows_what_the_cpu_does(troupe: &Troupe, script: &[(Call, u8)]) {
    let mut on_cpu = game::<World>(Animator::new().with_simd(Simd::SCALAR), troupe, false);
    let mut game = game::<World>(Animator::new(), troupe, true);
    // The CPU leaves a pose stale while that is culled or waits, and the GPU takes an edit from the next step on.
    let script =
        script.iter().filter(|(call, _)| call.subject != Subject::Pose || call.action % 3 == 2);
    on_cpu.may_edit = false;
    game.may_edit = false;
    let mut empty = 0;
    for turn in script {
        let [expected, found] = [&mut on_cpu, &mut game].map(|own| own.play(&[*turn]).pop());
        let (Some(expected), Some(found)) = (expected, found) else { continue };
        assert_eq!(found.events, expected.events);
        let mut poses = Vec::new();
        for entity in cast(&game) {
            assert_eq!(
                game.host.find::<Transform>(entity),
                on_cpu.host.find(entity),
                "{entity:?}, {turn:?}"
            );
            let Some(expected) = on_cpu.pose(entity) else { continue };
            let found = game.pose(entity).unwrap();
            assert!(
                bits(&found) == bits(&expected),
                "{entity:?}, {turn:?}: {:?}, {:?}",
                (0..found.rig().node_count())
                    .map(|node| (node, found.local(node), expected.local(node)))
                    .find(|(_, found, expected)| found != expected),
                [&mut game, &mut on_cpu].map(|own| own.host.find::<Modifiers>(entity).cloned())
            );
            let node = usize::from(turn.1) % expected.rig().node_count();
            assert_eq!(
                game.animator.node_matrix(&mut game.host, entity, node),
                expected.model_matrix(node)
            );
            empty += usize::from(game.host.find::<Pose>(entity).unwrap().is_empty());
            match game.host.find::<OnGpu>(entity) {
                Some(_) => poses.push((entity, expected)),
                None => {
                    assert_eq!(game.numbers(entity), on_cpu.numbers(entity), "{entity:?}, {turn:?}")
                }
            }
        }
        assert_shaders_give(&mut game.host, &poses);
    }
    assert!(empty > 0);
}

/// Each at three moments, of which one is its end.
#[cfg(feature = "gpu")]
pub fn assert_every_clip_plays(library: &Library) {
    let mut world = World::new();
    let mut poses = Vec::new();
    for (clip, share) in
        library.clips().flat_map(|clip| [0.13, 0.61, 1.0].map(|share| (clip.clone(), share)))
    {
        let time = secs(clip.duration().as_secs() * share);
        let mut pose = Pose::new(&library.rig());
        pose.sample(&clip, time).unwrap();
        let player = Player::new(clip.once().starting_at(time));
        poses.push((world.spawn((player, Pose::empty(&library.rig()), OnGpu)), pose));
    }
    assert_shaders_give(&mut world, &poses);
}

#[cfg(not(feature = "gpu"))]
fn assert_shaders_give(_: &mut impl Store, _: &[(Entity, Pose)]) {}

#[cfg(feature = "gpu")]
fn assert_shaders_give(host: &mut impl Store, poses: &[(Entity, Pose)]) {
    use std::sync::{LazyLock, Mutex, PoisonError};

    use animbake_tests::gpu::{Gpu, TOLERANCE};

    // One crowd sees every game, and so has rigs and clips come and go. It keeps the worst error so far.
    static GPU: LazyLock<Mutex<(Gpu, f32)>> =
        LazyLock::new(|| (Gpu::new(Default::default()), 0.0).into());
    let (gpu, worst) = &mut *GPU.lock().unwrap_or_else(PoisonError::into_inner);
    let results = gpu.pose(host);
    assert_eq!(results.len(), poses.len());
    for (entity, pose) in poses {
        let error = results[entity].error(pose);
        if error > *worst {
            println!("a joint is off by {:.5}% of its rig's size", 100.0 * error);
            *worst = error;
        }
        assert!(
            error < TOLERANCE,
            "{entity:?} of {:?}: {error}, {:?}",
            pose.rig(),
            host.find::<Modifiers>(*entity)
        );
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_character_is_the_same_on_the_gpu_and_moves_with_no_pop(script in script(30..70), troupe in troupe()) {
        assert_shows_what_the_cpu_does(&troupe, &script);
    }

    #[test]
    fn a_game_on_the_gpu_has_the_same_bits_in_any_host_and_after_a_restore(
        (before, mut after) in (script(0..30), script(10..30)),
        troupe in troupe(),
    ) {
        // A restore does not undo a reload.
        after.retain(|(call, _)| call.subject != Subject::World || call.action % 4 != 1);
        let mut in_hecs = game(Animator::new().with_simd(Simd::SCALAR), &troupe, true);
        let mut game = game(Animator::<Plain>::for_host(), &troupe, true);
        prop_assert!(game.play(&before) == in_hecs.play(&before));

        let mut snapshot = Snapshot::default();
        let (inputs, shown) = (game.capture(&mut snapshot), game.hashes());
        let expected = in_hecs.play(&after);
        prop_assert!(game.play(&after) == expected);
        game.restore(&snapshot, inputs);
        prop_assert_eq!(game.hashes(), shown);

        let mut poses = Vec::new();
        for entity in cast(&game) {
            let is_drawn = game.host.find::<Pose>(entity).is_some_and(|pose| !pose.is_culled());
            if is_drawn && game.host.find::<OnGpu>(entity).is_some() {
                poses.extend(game.pose(entity).map(|pose| (entity, pose)));
            }
        }
        assert_shaders_give(&mut game.host, &poses);
        prop_assert!(game.play(&after) == expected);
    }
}
