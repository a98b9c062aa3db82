//! What characters on the GPU take of main memory. The test is alone here because it counts on every thread.

use animbake::gpu::{Frame, Settings, collect};
use animbake::hecs::World;
use animbake::*;
use animbake_tests::{Counting, baked, pool};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const COUNT: usize = 1000;

#[test]
fn a_character_gives_up_its_pose_and_a_warm_frame_allocates_nothing() {
    let hero = baked("hero");
    let rig = hero.rig();
    let [walk, run] = ["walk", "run"].map(|name| hero.clip(name).unwrap());
    let settings = Settings {
        has_skins: true,
        has_nodes: false,
        buffer_bytes: 1 << 27,
        dispatch: 400,
        workgroup_quads: 1000,
    };
    let mut frame = Frame::new(settings);
    let mut world = World::new();
    let mut animator = Animator::new();
    let mut step = |world: &mut World| {
        animator.step(world, Time::hz(60));
        collect(world, &mut frame);
    };
    pool(1).install(|| {
        let before = Counting::live_bytes();
        world.spawn_batch(
            (0..COUNT).map(|_| (Player::new(&walk), Pose::new(&rig), Skin::new(&rig), OnGpu)),
        );
        step(&mut world);
        let each = (Counting::live_bytes() - before) as usize / COUNT;
        assert!(each < 512, "{each} bytes");

        let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
        let look = IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0]).unwrap().towards([1.0; 3], 1.0);
        let modifiers =
            Modifiers::new().with(FootPlacement::new(&rig, "hips", legs).unwrap()).with(look);
        for _ in 0..20 {
            let mut player = Player::new(&walk);
            player.fade_to(&run, Fade::inertial(secs(5))).unwrap();
            world.spawn((player, Pose::empty(&rig), modifiers.clone(), OnGpu));
        }
        // A whole loop, with its events.
        (0..70).for_each(|_| step(&mut world));
        assert_eq!(Counting::during(|| (0..10).for_each(|_| step(&mut world))), 0);
    });
}
