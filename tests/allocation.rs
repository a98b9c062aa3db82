//! A warm step allocates nothing. The test is alone here because it counts on every thread.

use animbake::hecs::World;
use animbake::motion::{SCALE, clip, translation_offset, tween};
use animbake::*;
use animbake_tests::{Counting, baked, graphs, pool};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Props, plain characters, and characters with everything that a character can have.
fn scene(animator: &mut Animator) -> World {
    let library = baked("humanoid");
    let spin = baked("prop").clip("spin").unwrap();
    let mut world = World::new();
    let [walk, run, wave, attack] =
        ["walk", "run", "wave", "attack"].map(|name| library.clip(name).unwrap());
    let rig = library.rig();
    let gait = BlendSpace::line(0, [(0.0, walk.clone()), (1.0, run)]).unwrap();
    let machine = Machine::builder(0)
        .layer(Layer::model_space().masked(&Mask::subtree(&rig, "spine", 1).unwrap()))
        .state(0, State::new(gait).fade(secs(0.2)))
        .state(1, State::new(attack.once()).fade(secs(0.2)))
        .state(2, State::new(wave.once().speed(4.0)).on_layer(1).fade(secs(0.2)))
        .transition(0, 1, When::exit_time(0.7))
        .successor(1, 2)
        .build()
        .unwrap();
    let look =
        IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0]).unwrap().towards([1.0, 1.0, -3.0], 0.5);
    for index in 0..1000 {
        let (mut player, phase) = (machine.player(), secs(f64::from(index) / 999.0));
        player.set_parameter(0, 0.5);
        player.seek(phase);
        let drawn = (Pose::new(&rig), Skin::new(&rig), Transform::IDENTITY);
        let hero = world.spawn((
            player,
            machine.clone(),
            RootMotion::applied(),
            Modifiers::new().with(look.clone()),
        ));
        world.insert(hero, drawn).unwrap();
        animator.play(hero, tween(SCALE).to([2.0; 3], secs(1000))).unwrap();
        world.spawn((Attachment::new(hero, 3), Transform::IDENTITY));
        world.spawn((BoundNode::new(hero, 3), Transform::IDENTITY));
        world.spawn((Player::new(walk.looped().starting_at(phase)), Pose::new(&rig)));
        world.spawn_batch((0..12).map(|_| (Player::new(spin.looped()), Transform::IDENTITY)));
    }
    spawn_heroes(&mut world, animator, 200);
    world
}

/// Characters that go from state to state by inertial transitions, with every modifier, and some on a timeline.
fn spawn_heroes(world: &mut World, animator: &mut Animator, count: u32) {
    let library = baked("hero");
    let (rig, named) = (library.rig(), |name| library.clip(name).unwrap());
    let gaits = BlendSpace::by_ground_speed(0, ["idle", "walk", "run"].map(named)).unwrap();
    let inertial = Fade::inertial(secs(0.3)).synced();
    let arms = Machine::builder("free")
        .state("free", State::new(named("attack")).fade(secs(0.2)))
        .state("wave", State::new(named("wave").once().speed(4.0)).fade(inertial))
        .successor("free", "wave");
    let machine = Machine::builder("move")
        .layer_machine(Layer::local().masked(&Mask::subtree(&rig, "chest", 0).unwrap()), arms)
        .state("move", State::new(gaits).fade(inertial))
        .state("vault", State::new(named("vault")).fade(inertial))
        .transition("move", "vault", When::phase(0.9))
        .build()
        .unwrap();
    let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    let mut feet = FootPlacement::new(&rig, "hips", legs).unwrap().locked();
    feet.set_ground(0, -0.1, [0.0, 1.0, 0.0]);
    let tail = SpringChain::new(&rig, "tail_1", "tail_4").unwrap();
    let modifiers = Modifiers::new()
        .with(PoseOverride::new(&Pose::new(&rig)).masked(&Mask::new(&rig, 0.5)).unwrap())
        .with_named("feet", feet)
        .with(IkChain::new(&rig, "spine", "head").unwrap().towards([0.2, 1.4, 0.0], 0.5))
        .with(tail.sphere("head", [0.0; 3], 0.2).unwrap());
    let mut warp = RootWarp::default();
    warp.set("leap", [1.0, 0.0, 3.0], Some(1.0));
    let recoil = tween(translation_offset(3)).punch([0.1; 3], 3, secs(0.5)).repeat(Repeat::Forever);
    let cutscene = clip(&named("walk")).fade_in(secs(0.2)).duration(secs(1000));

    for index in 0..count {
        let mut player = machine.player();
        player.set_parameter(0, 2.0);
        player.seek(secs(f64::from(index) / 200.0));
        let moving =
            (RootMotion::applied(), warp.clone(), TimeScale::new(1.5), Transform::IDENTITY);
        let hero = world.spawn((player, machine.clone(), Pose::new(&rig), modifiers.clone()));
        world.insert(hero, moving).unwrap();
        match index % 4 {
            0 => _ = animator.play(hero, recoil.clone()).unwrap(),
            1 => _ = animator.play(hero, cutscene.clone()).unwrap(),
            _ => {}
        }
    }
}

/// Characters that go round the states of a graph, whose layer and modifier follow those.
fn graph_scene(_: &mut Animator) -> World {
    let library = graphs::bake(
        "start = 'a'
        states = { a = { random = ['one', 'two'], next = 'b' }, b = { clip = 'go', fade = { time = 0.2, inertial = true } } }
        layers.arm = { start = 'w', states.w.clip = 'wave', weight.states = 'a' }
        modifiers.push = { edit = { node = 'hand', translation = [0, 0, 1] }, weight.states = 'b' }",
    );
    let mut world = World::new();
    world.spawn_batch((0..500).map(|_| library.graph("a").unwrap().components()));
    world
}

/// Matched characters that start, turn and stop. Some are recorded, and some are on the GPU.
fn matching_allocates_nothing() {
    let machine = baked("roam").graph("roam").unwrap();
    let mut world = World::new();
    let mut animator = Animator::new();
    let mut snapshot = Snapshot::default();
    for index in 0..300u16 {
        let hero = world.spawn(machine.clone().components());
        let place = Transform::at([f32::from(index), 0.0, 0.0]);
        world.insert(hero, (RootMotion::applied(), place)).unwrap();
        match index % 100 {
            0 => animator.record(hero, "hero", secs(2)),
            50.. => world.insert_one(hero, OnGpu).unwrap(),
            _ => {}
        }
    }
    let mut events = 0;
    let mut play = || {
        for velocity in [[0.0, 0.0, 1.2], [3.5, 0.0, 0.0], [0.0; 3], [-1.0, 0.0, 0.0]] {
            world.query_mut::<&mut Machine>().into_iter().for_each(|own| own.steer(velocity));
            for _ in 0..20 {
                events += animator.step(&mut world, secs(0.1)).len();
                animator.capture(&mut world, &mut snapshot);
            }
            animator.restore(&mut world, &snapshot);
        }
    };
    // The second time has the most events in one step, as their feet then land together.
    play();
    play();
    assert_eq!(Counting::during(&mut play), 0, "while matching");
    assert!(events > 3000);
}

/// It goes round each ring several times, and rolls back.
fn recording_allocates_nothing() {
    let mut world = World::new();
    let mut animator = Animator::new();
    let mut snapshot = Snapshot::default();
    spawn_heroes(&mut world, &mut animator, 4);
    for (hero, _) in world.query_mut::<(hecs::Entity, &Machine)>() {
        animator.record(hero, "hero", secs(20));
    }
    let mut play = || {
        for turn in 0..300 {
            animator.capture(&mut world, &mut snapshot);
            animator.step(&mut world, secs(0.1));
            if turn % 50 == 0 {
                animator.restore(&mut world, &snapshot);
            }
        }
    };
    play();
    assert_eq!(Counting::during(&mut play), 0, "while recording");
}

#[test]
fn a_warm_step_and_a_reused_snapshot_allocate_nothing() {
    let scenes = [graph_scene as fn(&mut Animator) -> World, scene];
    for (scene, threads) in scenes.into_iter().flat_map(|scene| [(scene, 1), (scene, 2)]) {
        pool(threads).install(|| {
            let mut animator = Animator::new();
            let mut snapshot = Snapshot::default();
            let mut events = 0;
            let mut world = scene(&mut animator);
            let mut play = || {
                for _ in 0..60 {
                    events += animator.step(&mut world, secs(0.1)).len();
                    animator.capture(&mut world, &mut snapshot);
                }
            };
            assert!(Counting::during(&mut play) > 0, "the counter counts");
            assert_eq!(Counting::during(&mut play), 0, "on {threads} threads");
            assert!(events > 10_000);
        });
    }
    // Only one test can count at a time.
    pool(1).install(recording_allocates_nothing);
    [1, 2].into_iter().for_each(|threads| pool(threads).install(matching_allocates_nothing));
}
