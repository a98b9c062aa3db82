//! A warm frame of the plugin's systems allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::RefCell;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_animbake::BeforeModifiers;
use bevy_animbake::prelude::*;
use bevy_animbake::tweening::*;

use crate::support::*;

struct Tracing;

#[global_allocator]
static ALLOCATOR: Tracing = Tracing;

thread_local! {
    /// While it is `Some`, it gains the stack of each of this thread's allocations.
    static STACKS: RefCell<Option<Vec<Backtrace>>> = const { RefCell::new(None) };
}

#[allow(unsafe_code, reason = "an allocator has no safe interface")]
// SAFETY: it hands every request to the system's allocator.
unsafe impl GlobalAlloc for Tracing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // It is borrowed already when taking the stack allocates.
        _ = STACKS.try_with(|stacks| {
            if let Some(Some(stacks)) = stacks.try_borrow_mut().ok().as_deref_mut() {
                stacks.push(Backtrace::force_capture());
            }
        });
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The stacks of a frame's allocations that were made within a function of ours, but for Bevy's tasks.
fn ours(game: &mut Game) -> Vec<String> {
    STACKS.set(Some(Vec::new()));
    game.advance(0.02);
    let stacks = STACKS.take().unwrap().into_iter().map(|stack| stack.to_string());
    let is_ours = |stack: &String| {
        let mut functions =
            stack.lines().filter_map(|line| Some(line.split_once(": ")?.1.trim_start_matches('<')));
        let is_owner = |name: &&str| {
            ["animbake", "bevy_animbake", "bevy_tasks"].iter().any(|own| name.starts_with(own))
        };
        functions.find(is_owner).is_some_and(|name| !name.starts_with("bevy_tasks"))
    };
    stacks.filter(is_ours).collect()
}

fn spawn_character(game: &mut Game, x: f32, target: Entity) -> Entity {
    let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    let animated = game
        .animated("hero.animblob")
        .with_blend_space("gait", |clips| {
            BlendSpace::by_ground_speed("speed", clips.all(["walk", "run"])?)
        })
        .with_layer("arm", |rig| Ok(Layer::local().masked(&Mask::subtree(rig, "shoulder_r", 0)?)))
        .with_modifier("feet", move |rig| FootPlacement::new(rig, "hips", legs))
        .with_modifier("gaze", |rig| IkGoal::look_at(rig, "head", Vec3::Z));
    let place =
        (Transform::from_xyz(x, 0.0, -10.0), RootMotion::applied(), Facing::towards(target));
    let character = game.ready((
        game.scene("hero.glb"),
        animated,
        place,
        IkTargets::new().with("gaze", target),
    ));
    game.ready((ChildOf(character), Worn, game.scene("plate.glb")));
    game.ready((ChildOf(character), Attachment::to("hand_r"), game.scene("prop.glb")));
    character
}

#[test]
fn a_warm_frame_allocates_nothing_of_ours() {
    for plugin in [AnimbakePlugin::default(), AnimbakePlugin::fixed()] {
        let mut game = Game::with(Options { plugin, ..default() });
        game.insert_resource(LevelOfDetail::below(0.5));
        game.add_systems(Update, |mut all: Query<&mut Animated>, time: Res<Time>| {
            for mut animated in &mut all {
                animated
                    .keep_playing("gait")
                    .keep_playing(Play::new("wave").looped().on_layer("arm"));
                animated.ease_number("speed", 1.5 + 0.1 * time.elapsed_secs(), secs(0.2));
            }
        });
        game.add_systems(BeforeModifiers, |mut feet: Feet| {
            feet.find_ground(|foot| Some(Ground::level(foot.ray.origin.with_y(0.0))));
        });
        let camera = game.spawn(Camera3d::default());
        let [seen, with_joints, _culled] =
            [0.0, 1.0, 500.0].map(|x| spawn_character(&mut game, x, camera));
        game.world_mut().entity_mut(with_joints).insert((JointEntities, Riding::on(seen)));
        let flicker = tween(ALPHA).to(0.5, secs(9.0));
        game.world_mut().entity_mut(seen).play_motion(flicker);
        let menu = spawn_character(&mut game, -1.0, camera);
        game.world_mut().entity_mut(menu).insert(RealTime);
        game.world_mut().entity_mut(menu).play_motion(tween(TRANSLATION_Y).to(1.0, secs(9.0)));
        let follow = tween(TRANSLATION).follow(seen, Vec3::Z * 10.0, Spring::new(secs(0.3), 0.0));
        game.world_mut().entity_mut(camera).play_motion(follow);

        // So that each system runs on the thread that is traced.
        for (_, schedule) in game.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        (0..70).for_each(|_| game.advance(0.02));
        for _ in 0..3 {
            let found = ours(&mut game);
            assert!(found.is_empty(), "{} allocations, first at\n{}", found.len(), found[0]);
        }

        game.edit::<Animated>(seen).play("no such clip as this");
        assert!(!ours(&mut game).is_empty(), "the test would not see an allocation");
    }
}
