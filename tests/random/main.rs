//! Random games that use every feature of the runtime at once, on random rigs.
//!
//! They are the same games in every run. Set `ANIMBAKE_SEED` to a number for others.

mod calls;
mod cast;
mod crowds;
mod game;
mod gpu;
mod hosts;
mod masks;
mod player_games;
mod player_properties;
mod recordings;
mod rigs;
mod smooth_modifiers;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use animbake::hecs::World;
use animbake::host::Threads;
use animbake::*;
use animbake_tests::seeded;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use calls::{Call, STILL_MOTIONS, Subject};
use game::Game;
use hosts::{Plain, Store};
use rigs::{Species, Troupe, troupe};

/// What the games' own code panics with.
struct Failure;

fn fail<T>() -> T {
    std::panic::resume_unwind(Box::new(Failure))
}

/// Calls, each with a number that says how to step after it.
fn script(length: std::ops::Range<usize>) -> impl Strategy<Value = Vec<(Call, u8)>> {
    use Subject::*;
    let subjects = &[Player, Player, Machine, Modifiers, Pose, Motion, Motion, Control, World];
    prop::collection::vec((Call::any(subjects), any::<u8>()), length)
}

/// Two threads, which count how often they were used.
struct TwoThreads(Arc<AtomicUsize>);

impl Threads for TwoThreads {
    fn count(&self) -> usize {
        2
    }

    fn run(&self, times: usize, work: &(dyn Fn() + Sync)) {
        self.0.fetch_add(1, Relaxed);
        std::thread::scope(|scope| (0..times).for_each(|_| _ = scope.spawn(work)));
    }
}

fn on_one_thread<H: Store>() -> Animator<H> {
    Animator::for_host().in_pool(Arc::new(animbake_tests::pool(1)))
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn a_crowd_has_the_same_bits_on_one_thread_and_two(
        script in script(20..40),
        troupe in troupe(),
        may_panic: bool,
    ) {
        // Small rigs are worth a second thread only in greater numbers.
        let nodes = troupe.iter().map(|species| species.libraries[0].rig().node_count());
        let crowd = (60_000 / (2 + nodes.sum::<usize>() / troupe.len())).max(1200) as u32;
        let expected = Game::<World>::new(on_one_thread(), &troupe, crowd, may_panic).play(&script);
        let uses = Arc::new(AtomicUsize::new(0));
        let threads = || TwoThreads(uses.clone());
        let mut in_hecs = Game::new(Animator::new().on_threads(threads()), &troupe, crowd, may_panic);
        prop_assert!(in_hecs.play(&script) == expected);
        let uncached = Animator::<Plain>::for_host().on_threads(threads()).without_caches();
        prop_assert!(Game::new(uncached, &troupe, crowd, may_panic).play(&script) == expected);
        prop_assert!(uses.load(Relaxed) >= expected.len());
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn every_host_and_simd_level_gives_the_same_bits_with_caches_or_without(
        script in script(10..80),
        troupe in troupe(),
        may_panic: bool,
    ) {
        assert_same_bits_everywhere(&troupe, &script, may_panic);
    }
}

fn assert_same_bits_everywhere(troupe: &Troupe, script: &[(Call, u8)], may_panic: bool) {
    /// Enough for some of each rig to fill the lanes.
    const CROWD: u32 = 70;
    let reference = Animator::new().with_simd(Simd::SCALAR).without_caches();
    let expected = Game::new(reference, troupe, CROWD, may_panic).play(script);
    for simd in Simd::available() {
        let frames =
            Game::new(Animator::new().with_simd(simd), troupe, CROWD, may_panic).play(script);
        assert_eq!(frames.iter().zip(&expected).find(|(a, b)| a != b), None, "{simd}");
    }
    let plain = Animator::<Plain>::for_host();
    assert!(Game::new(plain, troupe, CROWD, may_panic).play(script) == expected);
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn every_subtree_mask_plays(troupe in troupe()) {
        for species in troupe {
            let [base, over] = ["walk", "wave"].map(|name| species.libraries[0].clip(name).unwrap());
            masks::assert_every_subtree_plays(&base, &over);
        }
    }
}

/// The files in the folder that `ANIMBAKE_CORPUS` names, baked.
fn corpus() -> impl Iterator<Item = Library> {
    let folder = std::env::var("ANIMBAKE_CORPUS").expect("ANIMBAKE_CORPUS names a folder");
    let mut files = Vec::new();
    for pattern in ["*.glb", "*.gltf", "*/*.glb", "*/*.gltf"] {
        files.extend(glob::glob(&format!("{folder}/{pattern}")).unwrap().map(Result::unwrap));
    }
    assert!(files.len() >= 2, "{folder} has no glTF files");
    files.into_iter().map(|file| {
        println!("{}", file.display());
        Library::from_bytes(animbake_cli::Bake::new(&file).to_bytes().unwrap()).unwrap()
    })
}

#[test]
#[ignore = "it needs a folder of real glTF files, named by ANIMBAKE_CORPUS"]
fn real_rigs_play_every_subtree_mask_and_random_games() {
    let mut runner = TestRunner::new(seeded(1));
    let mut troupe = Troupe::new();
    for library in corpus() {
        let species = Species::like(&library.rig(), runner.rng());
        let own: Vec<_> = library.clips().collect();
        let clips = if own.is_empty() { species.libraries[0].clips().collect() } else { own };
        masks::assert_every_subtree_plays(&clips[0], &clips[clips.len() - 1]);
        troupe.push(Arc::new(species));
    }
    for troupe in troupe.chunks(3) {
        let script = script(40..80).new_tree(&mut runner).unwrap();
        assert_same_bits_everywhere(
            &troupe.to_vec(),
            &proptest::strategy::ValueTree::current(&script),
            false,
        );
    }
}

#[test]
#[ignore = "it needs a folder of real glTF files, named by ANIMBAKE_CORPUS"]
#[cfg(feature = "gpu")]
fn real_files_play_on_the_gpu() {
    let mut runner = TestRunner::new(seeded(1));
    for library in corpus() {
        gpu::assert_every_clip_plays(&library);
        let troupe = vec![Arc::new(Species::like(&library.rig(), runner.rng()))];
        let script = gpu::script(15..16).new_tree(&mut runner).unwrap();
        gpu::assert_shows_what_the_cpu_does(
            &troupe,
            &proptest::strategy::ValueTree::current(&script),
        );
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_restore_shows_what_was_captured_and_replays_to_the_same_bits(
        (before, mut after) in (script(0..60), script(1..40)),
        troupe in troupe(),
        may_panic: bool,
    ) {
        // A restore does not undo a reload.
        after.retain(|(call, _)| call.subject != Subject::World || call.action % 4 != 1);
        let mut game = Game::new(Animator::new(), &troupe, 0, may_panic);
        let mut snapshot = Snapshot::default();
        // Used once already, so that stale slots would show.
        game.capture(&mut snapshot);
        game.play(&before);
        let (inputs, shown) = (game.capture(&mut snapshot), game.hashes());
        let expected = game.play(&after);
        game.restore(&snapshot, inputs);
        prop_assert_eq!(game.hashes(), shown);
        let frames = game.play(&after);
        prop_assert_eq!(frames.iter().zip(&expected).find(|(a, b)| a != b), None);
    }

    #[test]
    fn each_motion_and_window_ends_once(script in script(10..100), troupe in troupe(), may_panic: bool) {
        let mut game = Game::new(Animator::new(), &troupe, 0, may_panic);
        let mut frames = game.play(&script);

        game.animator.motions(MotionSelection::All).cancel();
        for &entity in game.inputs.cast.keys() {
            let idle = game.library(entity).clip("idle").unwrap();
            _ = game.host.remove_one::<Machine>(entity);
            _ = game.host.remove_one::<TimeScale>(entity);
            if let Some(player) = game.host.find::<Player>(entity) {
                _ = player.play(&idle);
                (1..4).for_each(|layer| _ = player.stop_layer(layer, Time::ZERO));
            }
        }
        frames.push(game.step(secs(0.1), game::NO_EDIT));
        prop_assert!(game.endings.lock().unwrap().iter().all(|&count| count == 1), "{:?}", game.endings);

        // A step that panics returns no events to count.
        let Some(events) = frames.into_iter().map(|frame| frame.events).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        let mut open = HashMap::new();
        for event in events.concat() {
            let Event::Clip(entity, event) = event else { continue };
            let count = open.entry((entity, event.layer, event.name().to_owned())).or_insert(0);
            *count += i32::from(event.kind == ClipEventKind::Begin);
            *count -= i32::from(event.kind == ClipEventKind::End);
            prop_assert!(*count >= 0, "{:?} ends a window that is not open", event);
        }
        open.retain(|(entity, ..), count| *count != 0 && game.host.contains(*entity));
        prop_assert!(open.is_empty(), "{:?} never end", open);
    }

    /// The manual promises it of clocks, fades and motions whose targets hold still.
    #[test]
    fn one_large_step_lands_where_many_small_ones_do(
        turns in prop::collection::vec((Call::any(&[Subject::Player, Subject::Motion]), 2..9_i64), 1..20),
        troupe in troupe(),
    ) {
        // A plain character, a layered one with IK, and a prop.
        let cast = [2, 3, 4].map(|id| host::entity(id, 0));
        let [mut large, mut small] = [(); 2].map(|()| Game::new(Animator::new(), &troupe, 0, false));
        for (call, count) in turns {
            for (game, steps) in [(&mut large, 1), (&mut small, count)] {
                let entity = cast[usize::from(call.who % 3)];
                let library = &game.library(entity);
                if call.subject == Subject::Player {
                    call.on_player(game.host.find(entity).unwrap(), library);
                } else if entity != cast[2] {
                    // Two motions of one property would read each other's values at each step.
                    game.animator.motions(entity).cancel();
                    let motion = Call { action: call.action % STILL_MOTIONS, ..call }.motion(library, entity);
                    _ = game.animator.play(entity, motion);
                }
                (0..steps).for_each(|_| _ = game.step(Time::hz(20) * (count / steps), game::NO_EDIT));
            }
            for entity in cast {
                prop_assert_eq!(large.numbers(entity), small.numbers(entity), "{:?}", entity);
            }
        }
    }
}

#[test]
fn one_small_rig_at_the_head_of_a_crowd_does_not_keep_it_on_one_thread() {
    let character = |name: &str, clip: &str| {
        let clip = animbake_tests::baked(name).clip(clip).unwrap();
        (Pose::new(&clip.rig()), Player::new(clip))
    };
    let mut world = World::new();
    world.spawn(character("prop", "spin"));
    world.spawn_batch(vec![character("hero", "walk"); 2000]);
    let uses = Arc::new(AtomicUsize::new(0));
    Animator::new().on_threads(TwoThreads(uses.clone())).step(&mut world, Time::hz(60));
    assert_eq!(uses.load(Relaxed), 1);
}
