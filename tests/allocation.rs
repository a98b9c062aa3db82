//! A warm step allocates nothing. The test is alone here because it counts on every thread.

use animbake::hecs::World;
use animbake::motion::{SCALE, tween};
use animbake::*;
use animbake_tests::{Counting, baked, pool};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Props, plain characters, and characters with everything that a character can have.
fn scene(animator: &mut Animator) -> World {
    let (library, spin, mut world) =
        (baked("humanoid"), baked("prop").clip("spin").unwrap(), World::new());
    let [walk, run, wave, attack] =
        ["walk", "run", "wave", "attack"].map(|name| library.clip(name).unwrap());
    let (rig, gait) =
        (library.rig(), BlendSpace::line(0, [(0.0, walk.clone()), (1.0, run)]).unwrap());
    let machine = Machine::builder(0)
        .layer(Layer::model_space().masked(&Mask::subtree(&rig, "spine", 1).unwrap()))
        .state(0, State::new(gait).fade(secs(0.2)))
        .state(1, State::new(attack.once()).fade(secs(0.2)))
        .state(2, State::new(wave.once().speed(4.0)).on_layer(1).fade(secs(0.2)))
        .transition(0, 1, When::exit_time(0.7))
        .successor(1, 2)
        .build()
        .unwrap();
    let look = IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0]).unwrap().towards([1.0; 3], 0.5);
    for index in 0..1000 {
        let (mut player, phase) = (machine.player(), secs(f64::from(index) / 999.0));
        player.set_parameter(0, 0.5);
        player.seek(phase);
        let drawn = (Pose::new(&rig), Skin::new(&rig), Transform::IDENTITY);
        let hero =
            world.spawn((player, machine.clone(), RootMotion::applied(), Ik::new([look.clone()])));
        world.insert(hero, drawn).unwrap();
        animator.play(hero, tween(SCALE).to([2.0; 3], secs(1000))).unwrap();
        world.spawn((Attachment::new(hero, 3), Transform::IDENTITY));
        world.spawn((BoundNode::new(hero, 3), Transform::IDENTITY));
        world.spawn((Player::new(walk.looped().starting_at(phase)), Pose::new(&rig)));
        world.spawn_batch((0..12).map(|_| (Player::new(spin.looped()), Transform::IDENTITY)));
    }
    world
}

#[test]
fn a_warm_step_and_a_reused_snapshot_allocate_nothing() {
    for threads in [1, 2] {
        pool(threads).install(|| {
            let (mut animator, mut snapshot, mut events) =
                (Animator::new(), Snapshot::default(), 0);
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
}
