//! Handles, groups, callbacks, awaits, and who wins a property.

use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use animbake::MotionEventKind::{Cancelled, Finished, Started};
use animbake::hecs::World;
use animbake::motion::*;
use animbake::{
    Animator, Cancellation, Ease, Event, MotionGroup, MotionSelection, Repeat, Time, Transform,
    secs,
};
use animbake_tests::{pool, seeded};
use proptest::prelude::*;

use crate::scene::{Scene, X, passed};

/// x from 0 to 8 over a second: as a lone tween, and as a tree.
fn both_ways() -> [Scene; 2] {
    let slide = tween(X).to(8.0, secs(1.0));
    [Scene::playing(&slide), Scene::playing(Motion::from(slide))]
}

#[test]
fn a_handle_pauses_resumes_and_changes_speed() {
    for mut scene in both_ways() {
        assert_eq!(scene.x_after(0.25), 2.0);
        scene.control().pause().set_speed(2.0).set_speed(f32::NAN);
        assert_eq!(scene.x_after(5.0), 2.0);
        let status = scene.animator.status(scene.handle).unwrap();
        assert_eq!((status.position, status.duration), (secs(0.25), Some(secs(1.0))));
        assert_eq!((status.speed, status.paused, status.finished), (2.0, true, false));
        scene.control().resume();
        assert_eq!(scene.x_after(0.25), 6.0);
        scene.control().set_speed(-1.0);
        assert_eq!(scene.x_after(0.25), 4.0);
        assert_eq!((scene.step(secs(9.0)), scene.x()), (vec![Finished], 0.0));
    }
}

#[test]
fn seeking_restarting_and_completing_write_at_once() {
    for mut scene in both_ways() {
        scene.seek(0.75);
        assert_eq!((scene.x(), scene.step(secs(0.125)), scene.x()), (6.0, vec![Started], 7.0));
        scene.animator.motions(scene.handle).pause().restart(&mut scene.world);
        assert_eq!((scene.x(), scene.step(secs(0.125)), scene.x()), (0.0, vec![Started], 1.0));
        scene.animator.motions(scene.handle).complete(&mut scene.world).cancel();
        assert_eq!((scene.x(), scene.step(Time::ZERO)), (8.0, vec![Finished]));
    }
}

#[test]
fn completing_reports_the_markers_on_the_way_and_spares_an_endless_motion() {
    let mut scene = Scene::playing(sequence![wait(secs(1.0)), marker("m"), wait(secs(1.0))]);
    let endless = scene.play(tween(X).by(1.0, secs(1.0)).repeat(Repeat::Forever));
    scene.step(secs(0.5));
    scene.animator.motions(scene.entity).complete(&mut scene.world);
    assert_eq!(scene.step(Time::ZERO), [passed("m"), Finished]);
    assert_eq!(scene.animator.motions(scene.entity).handles(), [endless]);
}

#[test]
fn a_kept_motion_can_be_played_to_and_fro() {
    for mut scene in both_ways() {
        scene.control().keep();
        assert_eq!(scene.step(secs(2.0)), [Started, Finished]);
        scene.control().set_speed(1.0).resume();
        assert_eq!(scene.step(secs(2.0)), []);
        for (speed, xs) in [(-1.0, [2.0, 0.0]), (1.0, [6.0, 8.0])] {
            scene.control().set_speed(speed);
            assert_eq!(scene.xs(0.75), xs);
            assert!(scene.animator.status(scene.handle).unwrap().finished);
        }
        scene.world.despawn(scene.entity).unwrap();
        assert_eq!((scene.step(secs(1.0)), scene.animator.status(scene.handle)), (vec![], None));
    }
}

#[test]
fn motions_are_selected_by_entity_tag_and_group() {
    let [mut scene, _] = both_ways();
    let (a, b) = (scene.handle, scene.play(wait(secs(1.0))));
    let other = scene.world.spawn((Transform::IDENTITY,));
    let c = scene.animator.play(other, tween(X).to(8.0, secs(1.0))).unwrap();
    scene.animator.motions(b).set_tag("menu").set_group(MotionGroup(7));
    scene.animator.motions(other).set_tag("menu");

    assert_eq!(scene.animator.motions(scene.entity).handles(), [a, b]);
    assert_eq!(scene.animator.motions(MotionGroup(0)).handles(), [a, c]);
    assert_eq!(scene.animator.motions("menu").handles(), [b, c]);
    scene.animator.motions("menu").cancel();
    assert_eq!(scene.animator.motions(MotionSelection::All).handles(), [a]);
    let cancelled = Cancelled(Cancellation::Requested);
    assert_eq!(scene.step(secs(0.5)), [cancelled.clone(), cancelled, Started]);
    assert_eq!(scene.transform_of(other), Transform::IDENTITY);
}

#[test]
fn groups_have_their_own_time_and_can_be_stepped_apart() {
    const UI: MotionGroup = MotionGroup(3);
    for mut scene in both_ways() {
        let menu = scene.play(tween(TRANSLATION_Y).to(8.0, secs(1.0)));
        scene.animator.motions(menu).set_group(UI);
        scene.animator.set_group_speed(MotionGroup(0), 0.5);
        assert_eq!(scene.after(0.25).translation, [1.0, 2.0, 0.0]);
        scene.animator.set_group_separate(UI, true);
        assert_eq!(scene.after(0.25).translation, [2.0, 2.0, 0.0]);
        assert_eq!(scene.animator.step_group(&mut scene.world, UI, secs(1.0)).len(), 1);
        assert_eq!(scene.transform().translation, [2.0, 8.0, 0.0]);
    }
}

#[test]
fn a_motion_that_a_call_finds_despawned_ends_in_its_own_group() {
    const UI: MotionGroup = MotionGroup(3);
    for mut scene in both_ways() {
        scene.control().set_group(UI);
        scene.animator.set_group_separate(UI, true);
        scene.world.despawn(scene.entity).unwrap();
        scene.animator.motions(scene.handle).complete(&mut scene.world);
        assert_eq!(scene.step(Time::ZERO), []);
        let events = scene.animator.step_group(&mut scene.world, UI, Time::ZERO);
        let ending = Cancelled(Cancellation::Despawned);
        assert!(
            matches!(&events[..], [Event::Motion(event)] if event.kind == ending),
            "{events:?}"
        );
    }
}

#[test]
fn a_steps_events_are_in_order_of_time_then_of_starting() {
    let mut scene = Scene::playing(wait(secs(0.9)));
    let slow = scene.handle;
    let quick = scene.play(tween(X).to(1.0, secs(0.8)));
    scene.animator.motions(quick).set_speed(2.0);
    let middle = scene.play(tween(SCALE_X).to(1.0, secs(0.5)));
    let events = scene.animator.step(&mut scene.world, secs(1.0));
    let handles = events.iter().filter_map(|event| match event {
        Event::Motion(event) if event.entity == Some(scene.entity) => Some(event.handle),
        _ => None,
    });
    assert_eq!(handles.collect::<Vec<_>>(), [slow, quick, middle, quick, middle, slow]);
}

#[test]
fn callbacks_get_each_value_and_then_each_event() {
    for mut scene in both_ways() {
        let log = Arc::new(Mutex::new(Vec::new()));
        let (values, events) = (log.clone(), log.clone());
        scene
            .control()
            .on_event(move |_, _, event| events.lock().unwrap().push(format!("{:?}", event.kind)))
            .on_value(move |_, _, x: f32| values.lock().unwrap().push(x.to_string()));
        scene.xs::<2>(0.25);
        scene.control().pause();
        scene.step(secs(0.25));
        scene.animator.motions(scene.handle).complete(&mut scene.world);
        scene.xs::<2>(0.25);
        assert_eq!(*log.lock().unwrap(), ["2", "Started", "4", "8", "Finished"]);
    }
}

#[derive(Default)]
struct Wakes(AtomicUsize);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Relaxed);
    }
}

fn poll<F: Future + Unpin>(future: &mut F, waker: &Waker) -> Poll<F::Output> {
    Pin::new(future).poll(&mut Context::from_waker(waker))
}

#[test]
fn awaiting_a_motion_wakes_once_with_how_it_ended() {
    let wakes = Arc::new(Wakes::default());
    let waker = Waker::from(wakes.clone());
    let poll = |future: &mut _| poll(future, &waker);
    let [mut scene, _] = both_ways();
    let handles = [scene.handle, scene.play(wait(secs(5.0))), scene.play(wait(secs(5.0)))];
    let mut futures = handles.map(|handle| scene.animator.finished(handle));

    scene.step(secs(0.5));
    assert_eq!(futures.each_mut().map(poll), [Poll::Pending; 3]);
    scene.step(secs(0.5));
    assert_eq!(wakes.0.load(Relaxed), 1);
    scene.animator.motions(handles[1]).cancel();
    assert_eq!(
        poll(&mut scene.animator.finished(handles[1])),
        Poll::Ready(Err(Cancellation::Gone))
    );
    drop(scene);
    assert_eq!(wakes.0.load(Relaxed), 3);
    let outcomes = [Ok(()), Err(Cancellation::Requested), Err(Cancellation::Gone)];
    assert_eq!(futures.each_mut().map(poll), outcomes.map(Poll::Ready));
}

#[test]
fn a_crowd_plays_the_same_on_any_number_of_threads() {
    let run = |threads| {
        let mut world = World::new();
        let mut animator = Animator::new().in_pool(pool(threads).into());
        for i in 0..20_000 {
            let (entity, time) =
                (world.spawn((Transform::IDENTITY,)), secs(0.1 + f64::from(i % 97) / 100.0));
            animator.play(entity, tween(X).to(i as f32, time).ease(Ease::OutSine)).unwrap();
            if i % 3 == 0 {
                animator
                    .play(entity, sequence![marker("m"), tween(X).by(1.0, time)].repeat(2))
                    .unwrap();
            }
            if i % 7 == 0 {
                animator.play(entity, tween(X).punch(1.0, 3, time)).unwrap();
            }
        }
        let events: Vec<_> = (0..4).map(|_| animator.step(&mut world, secs(0.2))).collect();
        (events, world.query_mut::<&Transform>().into_iter().copied().collect::<Vec<_>>())
    };
    let alone = run(1);
    assert!(alone.0.iter().all(|events| events.len() > 1000));
    assert!(alone == run(2) && alone == run(5));
}

#[test]
fn an_animator_and_its_motions_may_be_shared_between_threads() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let mut animator = shared(Animator::new());
    let motion = shared(wait(secs(1.0)));
    assert!(std::thread::spawn(move || animator.play(None, motion).is_ok()).join().unwrap());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_writer_that_was_started_last_wins(script in prop::collection::vec((0..7, 0..8_usize), 1..30)) {
        let mut scene = Scene::playing(wait(Time::ZERO));
        let (mut writers, hour) = (Vec::new(), secs(3600.0));
        for (number, (kind, which)) in script.into_iter().enumerate() {
            let x = number as f32;
            let hold = tween(X).from_to(x, x, hour);
            let handle = match kind {
                0 => scene.play(hold),
                1 => scene.play(tween(TRANSLATION).from_to([x; 3], [x; 3], hour)),
                2 => scene.play(hold.yoyo()),
                3 => scene.animator.play(None, hold.on(scene.entity)).unwrap(),
                _ if writers.is_empty() => continue,
                _ => {
                    let (handle, _) = writers.remove(which % writers.len());
                    scene.animator.motions(handle).cancel();
                    handle
                }
            };
            writers.extend((kind < 4).then_some((handle, x)));
            scene.set_x(-1.0);
            prop_assert_eq!(scene.x_after(0.1), writers.last().map_or(-1.0, |writer| writer.1));
            let handles: Vec<_> = writers.iter().map(|writer| writer.0).collect();
            prop_assert_eq!(scene.animator.motions(scene.entity).handles().to_vec(), handles);
        }
    }
}
