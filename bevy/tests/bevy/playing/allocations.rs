//! Counts what a warm frame allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_animbake::prelude::*;

use super::{arm_layer, gait};
use crate::modifiers::{LEGS, left_arm};
use crate::support::library;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

#[allow(unsafe_code, reason = "an allocator has no safe form")]
// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Those of this thread from `Update` to the end of the step, in 20 warm frames of a crowd of that size.
fn allocations(size: usize) -> usize {
    #[derive(Resource, Default)]
    struct Total(usize);

    fn call(mut crowd: Query<&mut Animated>, time: Res<Time>) {
        for (index, mut animated) in crowd.iter_mut().enumerate() {
            animated.keep_playing(Play::new(["idle", "gait", "vault"][index % 3]).looped());
            animated.keep_playing(Play::new("wave").looped().on_layer("arm"));
            animated.ease_number("speed", time.elapsed_secs().sin(), secs(0.2));
        }
    }
    fn stand(mut feet: Feet) {
        feet.find_ground(|foot| Some(Ground::level(foot.ray.origin.with_y(0.1))));
    }
    let begin = || COUNT.set(0);
    let end = |mut total: ResMut<Total>| total.0 += COUNT.get();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), AnimbakePlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)))
        .init_resource::<Total>()
        .add_systems(Update, (begin, call, end).chain())
        .add_systems(
            PostUpdate,
            (
                begin.before(AnimbakeSystems::Prepare),
                end.after(AnimbakeSystems::Step).before(AnimbakeSystems::Apply),
            ),
        )
        .add_systems(BeforeModifiers, stand.in_set(ModifierSystems::Ground));
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }

    let mut blobs = app.world_mut().resource_mut::<Assets<Blob>>();
    let animated = Animated::new(blobs.add(library("humanoid")))
        .with_clips(blobs.add(library("hero")))
        .with_blend_space("gait", gait)
        .with_layer("arm", arm_layer)
        .with_modifier("arm", left_arm)
        .with_modifier("feet", |rig| FootPlacement::new(rig, "hips", LEGS));
    let world = app.world_mut();
    let leader = world.spawn(animated.clone()).id();
    let hand = world.spawn((Attachment::to("hand_r"), ChildOf(leader))).id();
    for _ in 1..size {
        let targets = IkTargets::new().with("arm", hand);
        world.spawn((animated.clone(), targets, Riding::on(hand), Facing::towards(leader)));
    }
    (0..60).for_each(|_| app.update());
    app.insert_resource(Total(0));
    (0..20).for_each(|_| app.update());
    app.world().resource::<Total>().0
}

#[test]
fn calls_targets_feet_and_platforms_allocate_nothing_in_a_warm_frame() {
    assert_eq!(allocations(12), 0);
}
