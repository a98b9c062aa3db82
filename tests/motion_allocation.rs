//! Motions allocate nothing once warm. The test is alone here, since it counts on every thread.

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::*;
use animbake_tests::{Counting, baked, pool};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Label(String);

struct Game {
    world: World,
    animator: Animator,
    crowd: Vec<Entity>,
    bounce: Motion,
    hero: Entity,
    cutscene: Motion,
    snapshot: Snapshot,
}

impl Game {
    fn new() -> Self {
        let mut world = World::new();
        let mut animator = Animator::new();
        let crowd = (0..12_000).map(|_| world.spawn((Transform::IDENTITY, Color::WHITE))).collect();
        let rise = tween(SCALE_Y).by(1.0, secs(0.02)).yoyo();
        let bounce =
            sequence![rise, marker("down"), call(|_, _, _| {})].repeat(2).ease(Ease::OutBounce);

        let text = tween_value(Text::from("")).to("Once upon a time".into(), secs(0.1));
        let handle = animator.play(None, text.repeat_yoyo(Repeat::Forever)).unwrap();
        let label = world.spawn((Label(String::with_capacity(16)),));
        animator.motions(handle).on_event(|_, _, _| {}).on_value(move |_, world, text: Text| {
            world.get::<&mut Label>(label).unwrap().0.replace_range(.., &text);
        });

        let library = baked("humanoid");
        let [idle, walk, attack] =
            ["idle", "walk", "attack"].map(|name| library.clip(name).unwrap());
        let body = (Player::new(idle), Pose::new(&library.rig()), Transform::IDENTITY);
        let hero = world.spawn(body);
        world.insert_one(hero, RootMotion::applied()).unwrap();
        world.spawn((Attachment::new(hero, 1), Transform::IDENTITY));
        let strike = clip(&attack).fade_in(secs(0.2)).delay(secs(0.3));
        let cutscene =
            together![clip(&walk), tween(ROTATION_Y).by(1.0, secs(1)), strike].speed(12.0);
        Self { world, animator, crowd, bounce, hero, cutscene, snapshot: Snapshot::default() }
    }

    /// Motions start, and then finish, are cancelled or lose their entity. Returns the events.
    fn round(&mut self) -> usize {
        let Self { world, animator, crowd, bounce, hero, cutscene, snapshot } = self;
        let scene = animator.play(*hero, &*cutscene).unwrap();
        animator.motions(scene).seek(world, secs(0.01));
        for _ in 0..2 {
            animator.play(*hero, tween(SCALE).to([2.0; 3], secs(0.03)).yoyo()).unwrap();
        }
        for (index, &entity) in crowd.iter().enumerate() {
            let time = secs(0.03 + 0.01 * (index % 5) as f64);
            animator.play(entity, tween(TRANSLATION).to([index as f32; 3], time)).unwrap();
            let fade = tween(ALPHA).to(0.5, secs(0.03));
            match index % 7 {
                0 => animator.play(entity, &*bounce),
                1 => animator.play(entity, tween(TRANSLATION).punch([1.0; 3], 3, time)),
                2 => animator.play(entity, tween(ALPHA).to(0.0, time).ease(Ease::Steps(2))),
                3 => animator.play(entity, fade.delay(secs(0.02))),
                4 => animator.play(entity, fade.yoyo()),
                5 => animator
                    .play(entity, tween(SCALE).spring_to([2.0; 3], Spring::new(secs(0.03), 0.2))),
                _ => animator.play(None, tween_value(0_u32).to(100, time)),
            }
            .unwrap();
        }
        let mut events = animator.step(world, Time::hz(60)).len();
        animator.capture(world, snapshot);
        animator.step(world, Time::hz(60));
        animator.restore(world, snapshot);
        for pair in crowd.chunks_mut(50) {
            animator.motions(pair[0]).cancel();
            world.despawn(pair[1]).unwrap();
            pair[1] = world.spawn((Transform::IDENTITY, Color::WHITE));
        }
        for _ in 0..20 {
            events += animator.step(world, Time::hz(60)).len();
        }
        events
    }
}

#[test]
fn starting_stepping_ending_and_rewinding_motions_allocate_nothing_once_warm() {
    for threads in [1, 2] {
        pool(threads).install(|| {
            let mut game = Game::new();
            (0..3).for_each(|_| _ = game.round());
            let (before, mut events) = (Counting::live_bytes(), 0);
            let allocations = Counting::during(|| (0..5).for_each(|_| events += game.round()));
            assert!(events > 5 * 48_000, "only {events} events");
            assert_eq!(
                (allocations, Counting::live_bytes() - before),
                (0, 0),
                "on {threads} threads"
            );
        });
    }
}
