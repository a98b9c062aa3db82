//! A warm frame's steps allocate nothing. It is a program of its own for its allocator.

#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_animbake::motion::{TRANSLATION_Y, tween};
use bevy_animbake::prelude::*;

thread_local! {
    static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

struct Counter;

// SAFETY: it hands every call on to the system's allocator.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + usize::from(IS_COUNTING.get()));
        // SAFETY: the caller's promises are those that it needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static COUNTER: Counter = Counter;

#[test]
fn preparing_stepping_and_blending_allocate_nothing_on_any_clock() {
    use AnimbakeSystems::{Apply, Prepare, Step};
    for plugin in [AnimbakePlugin::default(), AnimbakePlugin::fixed()] {
        let mut app = App::new();
        let assets = AssetPlugin { file_path: "../fixtures/baked".into(), ..default() };
        app.add_plugins((MinimalPlugins, assets, plugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        let count = || {
            let start = |_: &mut World| IS_COUNTING.set(true);
            let stop = |_: &mut World| IS_COUNTING.set(false);
            (start.before(Prepare), stop.after(Step).after(Prepare).before(Apply))
        };
        app.add_systems(PostUpdate, count()).add_systems(FixedPostUpdate, count());
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.finish();
        app.cleanup();

        let blob = app.world().resource::<AssetServer>().load("humanoid.animblob");
        let walk = Animated::new(blob.clone()).playing(Play::new("walk").looped());
        let world = app.world_mut();
        let menu = world.spawn((RealTime, Transform::IDENTITY)).id();
        let level = world.spawn(Transform::IDENTITY).id();
        let walkers = [menu, level].map(|parent| {
            world.entity_mut(parent).play_motion(tween(TRANSLATION_Y).to(1.0, secs(1e4)));
            world.spawn((ChildOf(parent), walk.clone(), RootMotion::applied())).id()
        });
        while !app.world().entity(walkers[0]).contains::<Player>() {
            assert!(!app.world().resource::<AssetServer>().load_state(&blob).is_failed());
            app.update();
        }

        (0..200).for_each(|_| app.update());
        COUNT.set(0);
        (0..200).for_each(|_| app.update());
        assert_eq!(COUNT.get(), 0);
        for walker in walkers {
            assert!(app.world().get::<Player>(walker).unwrap().position() > secs(7.9));
        }
    }
}
