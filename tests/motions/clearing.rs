//! A hecs world that is cleared gives out the same entities again.

use animbake::MotionEventKind::Cancelled;
use animbake::hecs::World;
use animbake::motion::*;
use animbake::*;
use animbake_tests::Game;

use crate::scene::{Scene, X};

#[test]
fn no_old_motion_drives_a_new_entity_in_a_cleared_or_replaced_world() {
    let slide = || tween(X).to(8.0, secs(1));
    let motions = [slide().into(), sequence![slide()], tween(X).punch(1.0, 1, secs(1)).into()];
    for motion in &motions {
        for (count, is_replaced) in [(1, false), (5000, false), (1, true)] {
            let mut scene = Scene::playing(motion);
            scene.step(secs(0.25));
            match is_replaced {
                true => scene.world = World::new(),
                false => scene.world.clear(),
            }
            let new: Vec<_> =
                (0..count).map(|_| scene.world.spawn((Transform::IDENTITY,))).collect();
            assert_eq!(new[0], scene.entity);
            scene.play(tween(TRANSLATION_Y).to(4.0, secs(1)));

            assert!(scene.step(secs(0.25)).contains(&Cancelled(Cancellation::Despawned)));
            assert_eq!(scene.transform().translation, [0.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn a_seek_after_a_clearing_writes_nothing_and_a_motion_with_no_entity_plays_on() {
    let mut scene = Scene::playing(tween(X).to(8.0, secs(1)));
    let music = scene.animator.play(None, tween_value(0.0_f32).to(1.0, secs(1))).unwrap();
    scene.step(secs(0.25));
    scene.world.clear();
    scene.world.spawn((Transform::IDENTITY,));
    scene.seek(0.5);
    assert_eq!([scene.x(), scene.x_after(0.25)], [0.0; 2]);
    assert_eq!(scene.animator.value(music), Some(0.5_f32));
}

#[test]
fn a_callback_may_clear_the_world_and_start_the_next_levels_motions() {
    let mut scene = Scene::playing(tween(X).to(8.0, secs(4)));
    scene.play(call(|animator, world, _| {
        world.clear();
        let new = world.spawn((Transform::IDENTITY,));
        animator.play(new, tween(TRANSLATION_Y).to(4.0, secs(1))).unwrap();
    }));
    scene.step(secs(0.25));
    assert_eq!(scene.after(0.25).translation, [0.0, 1.0, 0.0]);
}

#[test]
fn a_game_may_rewind_its_entities_by_clearing_its_world() {
    let mut game = Game::default();
    let cube = game.world.spawn((Transform::IDENTITY,));
    game.play(cube, tween(X).to(8.0, secs(1)));
    game.step(0.25);
    let snapshot = game.capture();
    game.world.clear();
    game.world.spawn_at(cube, (Transform::IDENTITY,));
    game.restore(&snapshot);
    game.step(0.25);
    assert_eq!(game.place(cube)[0], 4.0);
}

#[test]
fn watching_a_world_changes_none_of_its_entities_and_cancels_nothing() {
    let mut scene = Scene::playing(tween(X).to(64.0, secs(64)));
    let mut unwatched = World::new();
    unwatched.spawn(());
    for round in 0..32 {
        scene.step(secs(1));
        for index in 0..300 {
            let entity = scene.world.spawn(());
            assert_eq!(entity, unwatched.spawn(()));
            if (index + round) % 3 == 0 {
                scene.world.despawn(entity).unwrap();
                unwatched.despawn(entity).unwrap();
            }
        }
        assert_eq!(scene.world.len(), unwatched.len());
    }
    for despawns in [false, true] {
        let burst: Vec<_> = (0..5000).map(|_| scene.world.spawn(())).collect();
        burst.into_iter().filter(|_| despawns).for_each(|own| scene.world.despawn(own).unwrap());
        scene.step(secs(1));
    }
    assert_eq!(scene.x(), 34.0);
}
