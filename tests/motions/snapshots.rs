//! Capturing and restoring running motions.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

use animbake::MotionEventKind::{Cancelled, Finished};
use animbake::motion::*;
use animbake::{
    Animator, Cancellation, Ease, Modifiers, MotionGroup, MotionSelection, NodeEdit, Player,
    RootMotion, Snapshot, TimeScale, Transform, secs,
};
use animbake_tests::{Game, baked, pool, seeded};
use proptest::prelude::*;

use crate::random::{Channels, Tree, Writers};
use crate::scene::{Scene, X};

fn capture(scene: &mut Scene) -> Snapshot {
    let mut snapshot = Snapshot::default();
    scene.animator.capture(&mut scene.world, &mut snapshot);
    snapshot
}

#[test]
fn a_restore_brings_back_handles_values_and_callbacks() {
    let mut scene = Scene::playing(tween(X).by(8.0, secs(1.0)));
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    scene.control().on_finish(move |_, _, _| _ = counter.fetch_add(1, Relaxed));
    scene.step(secs(0.25));
    let snapshot = capture(&mut scene);
    for replay in 1..=3 {
        assert_eq!(
            (scene.step(secs(1.0)), scene.x(), calls.load(Relaxed)),
            (vec![Finished], 8.0, replay)
        );
        scene.step(secs(1.0));
        assert_eq!(scene.animator.status(scene.handle), None);
        scene.animator.restore(&mut scene.world, &snapshot);
        assert_eq!(
            (scene.x(), scene.animator.status(scene.handle).unwrap().position),
            (2.0, secs(0.25))
        );
    }
}

#[test]
fn a_restore_ends_the_waits_for_later_motions_and_no_others() {
    let mut scene = Scene::playing(wait(secs(1.0)));
    let snapshot = capture(&mut scene);
    let later = scene.play(wait(secs(1.0)));
    let (mut old, mut new) =
        (pin!(scene.animator.finished(scene.handle)), pin!(scene.animator.finished(later)));
    let context = &mut Context::from_waker(Waker::noop());

    scene.animator.restore(&mut scene.world, &snapshot);
    assert_eq!(new.as_mut().poll(context), Poll::Ready(Err(Cancellation::Gone)));
    assert_eq!(old.as_mut().poll(context), Poll::Pending);
    scene.step(secs(1.0));
    assert_eq!(old.as_mut().poll(context), Poll::Ready(Ok(())));
}

#[test]
fn a_despawned_entitys_motion_goes_on_only_if_it_is_brought_back() {
    let mut scene = Scene::playing(tween(X).to(8.0, secs(1.0)).yoyo());
    scene.step(secs(0.25));
    let snapshot = capture(&mut scene);
    scene.world.despawn(scene.entity).unwrap();
    scene.animator.restore(&mut scene.world, &snapshot);
    assert_eq!(scene.step(secs(0.25)), [Cancelled(Cancellation::Despawned)]);

    scene.world.spawn_at(scene.entity, (Transform::IDENTITY,));
    scene.animator.restore(&mut scene.world, &snapshot);
    assert_eq!([scene.x(), scene.x_after(0.25)], [2.0, 4.0]);
}

#[derive(Clone, Debug)]
enum Move {
    Step(f64),
    Tree(Tree),
    Lone(u8),
    Control(u8),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        4 => (0.0..0.4).prop_map(Move::Step),
        1 => Tree::any(Writers::Mixed).prop_map(Move::Tree),
        2 => (0..5_u8).prop_map(Move::Lone),
        1 => (0..6_u8).prop_map(Move::Control),
    ];
    prop::collection::vec(one, 0..24)
}

/// Everything that can be seen after each move.
fn perform(scene: &mut Scene, moves: &[Move]) -> Vec<String> {
    let perform = |action: &Move| {
        let (second, mut events) = (secs(1.0), None);
        match *action {
            Move::Step(span) => events = Some(scene.animator.step(&mut scene.world, secs(span))),
            Move::Tree(ref tree) => scene.handle = scene.play(tree.motion()),
            Move::Lone(0) => {
                scene.handle = scene.play(tween(X).to(7.0, second).ease(Ease::OutSine))
            }
            Move::Lone(1) => scene.handle = scene.play(tween(ROTATION_Y).by(9.0, second)),
            Move::Lone(2) => scene.handle = scene.play(tween(SCALE).shake([0.5; 3], 9, 1, second)),
            Move::Lone(3) => scene.handle = scene.play(tween_value(1.0_f32).to(2.0, second).yoyo()),
            Move::Lone(_) => scene.handle = scene.play(tween(X).to(-3.0, per_second(4.0))),
            Move::Control(0) => scene.control().cancel(),
            Move::Control(1) => _ = scene.control().set_speed(-0.37).keep(),
            Move::Control(2) => _ = scene.control().set_group(MotionGroup(2)),
            Move::Control(3) => scene.animator.set_group_speed(MotionGroup(2), 0.123),
            Move::Control(4) => _ = scene.animator.motions(scene.handle).complete(&mut scene.world),
            Move::Control(_) => {
                _ = scene.control().on_finish(|animator, _, event| {
                    animator.play(event.entity, tween(X).by(1.0, secs(0.3))).unwrap();
                })
            }
        }
        let value = scene.animator.value::<f32>(scene.handle);
        let handles = scene.animator.motions(MotionSelection::All).handles().to_vec();
        format!(
            "{events:?} {value:?} {handles:?} {:?} {:?}",
            scene.transform(),
            Channels::of(scene)
        )
    };
    moves.iter().map(perform).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_replay_is_identical_on_this_animator_or_another(before in moves(), after in moves()) {
        // It will drive everything, so the snapshot holds all that later motions write.
        let every_channel = (0..32).map(|i| set(Property::indexed(i, |c: &Channels, i| c.0[i], |c, i, v| c.0[i] = v), 0.0));
        let mut scene = Scene::playing(sequence![wait(secs(999.0)), set(X, 0.0), Motion::together(every_channel)]);
        scene.world.insert_one(scene.entity, Channels::START).unwrap();
        scene.handle = scene.play(wait(secs(1.0)));
        let mut snapshot = capture(&mut scene);
        perform(&mut scene, &before);
        scene.animator.capture(&mut scene.world, &mut snapshot);
        let handle = scene.handle;

        let first = perform(&mut scene, &after);
        for fresh in [false, true] {
            if fresh {
                scene.animator = Animator::new().in_pool(pool(2).into());
                scene.play(tween(ALPHA).to(0.0, secs(1.0)));
            }
            scene.animator.restore(&mut scene.world, &snapshot);
            scene.handle = handle;
            prop_assert_eq!(&perform(&mut scene, &after), &first);
        }
    }
}

#[test]
fn what_an_uncaptured_tween_wrote_stays_beside_what_a_captured_one_rewinds() {
    for motion in [tween(X).to(8.0, secs(4)).into(), sequence![tween(X).to(8.0, secs(4))]] {
        let mut scene = Scene::playing(motion);
        scene.animator.set_group_captured(MotionGroup(1), false);
        let menu = scene.play(together![
            tween(TRANSLATION_Y).to(3.0, secs(2)),
            tween(SCALE).to([2.0; 3], secs(2))
        ]);
        scene.animator.motions(menu).set_group(MotionGroup(1));
        scene.step(secs(1));
        let snapshot = capture(&mut scene);
        scene.xs::<3>(0.5);
        scene.animator.restore(&mut scene.world, &snapshot);
        assert_eq!(
            scene.transform(),
            Transform::new([2.0, 3.0, 0.0], glam::Quat::IDENTITY, [2.0; 3])
        );
    }
}

#[test]
fn an_uncaptured_tweens_scale_stays_on_a_character_that_root_motion_moves() {
    let mut game = Game::default();
    let walk = baked("humanoid").clip("walk").unwrap();
    let hero = game.character(Player::new(walk), (RootMotion::applied(),));
    game.animator.set_group_captured(MotionGroup(1), false);
    let grow = game.play(hero, tween(SCALE).to([2.0; 3], secs(1)));
    game.animator.motions(grow).set_group(MotionGroup(1));
    let snapshot = game.capture();
    game.run(2.0, 10);
    game.restore(&snapshot);
    assert_eq!(*game.get::<Transform>(hero), Transform { scale: [2.0; 3], ..Transform::IDENTITY });
}

#[test]
fn a_time_scale_or_modifiers_that_came_after_a_capture_do_nothing_after_the_restore() {
    let library = baked("humanoid");
    let mut game = Game::default();
    let hero = game.character(Player::new(library.clip("walk").unwrap()), ());
    let cube = game.world.spawn((Transform::IDENTITY,));
    let slow = game.character(Player::new(library.clip("walk").unwrap()), (TimeScale::new(0.5),));
    game.play(cube, tween(X).to(8.0, secs(1)));
    let snapshot = game.capture();
    game.step(0.25);
    let expected = [hero, slow].map(|entity| game.bits(entity));

    let crouch = NodeEdit::offset(1).translation([0.0, -0.5, 0.0]);
    game.world.insert(hero, (TimeScale::new(0.0), Modifiers::new().with(crouch))).unwrap();
    game.world.insert_one(cube, TimeScale::new(0.0)).unwrap();
    let newcomer = game.world.spawn((TimeScale::new(0.25),));
    game.step(0.25);
    game.restore(&snapshot);
    game.step(0.25);
    assert_eq!([hero, slow].map(|entity| game.bits(entity)), expected);
    assert_eq!(game.place(cube)[0], 2.0);
    assert_eq!(game.get::<TimeScale>(newcomer).get(), 0.25);
}
