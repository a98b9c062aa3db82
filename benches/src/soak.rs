//! A million steps with entities, fades and tweens coming and going. It fails if memory grows.

use std::collections::VecDeque;

use animbake::hecs::World;
use animbake::motion::{SCALE, sequence, tween};
use animbake::*;
use anyhow::{Result, ensure};

use crate::memory::{Counting, start_counting};
use crate::workload::{FRAME, phase};

const CHARACTERS: usize = 48;

pub fn run() -> Result<()> {
    start_counting();
    let library = include_library!("../../fixtures/baked/humanoid.animblob")?;
    let (rig, clips) = (library.rig(), library.clips().collect::<Vec<_>>());
    let state = |builder: MachineBuilder<usize>, (key, clip)| {
        builder.state(key, State::new(clip).fade(secs(0.4)))
    };
    let machine = clips.iter().enumerate().fold(Machine::builder(0), state).build()?;
    let grow = |to: f32| tween(SCALE).to([to; 3], secs(0.3));

    let mut world = World::new();
    let mut animator = Animator::new();
    let mut snapshot = Snapshot::default();
    let (mut alive, mut samples, mut events) = (VecDeque::new(), Vec::with_capacity(10), 0);
    for step in 1..=1_000_000 {
        let pick = |salt: usize, count: usize| (phase(4 * step + salt) * count as f64) as usize;
        if step % 4 == 1 {
            let body = (
                machine.player(),
                machine.clone(),
                Pose::new(&rig),
                Transform::IDENTITY,
                RootMotion::applied(),
            );
            let hero = world.spawn(body);
            alive.push_back([hero, world.spawn((Attachment::new(hero, 5), Transform::IDENTITY))]);
        }
        if alive.len() > CHARACTERS {
            alive
                .remove(pick(0, CHARACTERS))
                .into_iter()
                .flatten()
                .try_for_each(|e| world.despawn(e))?;
        }
        let [hero, _] = alive[pick(1, alive.len())];
        world.query_one_mut::<&mut Machine>(hero)?.force(pick(2, clips.len()))?;
        match pick(3, 2) {
            0 => animator.play(hero, grow(2.0))?,
            _ => animator.play(hero, sequence![grow(0.5), grow(1.0)].repeat(Repeat::Forever))?,
        };
        events += animator.step(&mut world, FRAME).len();
        if step % 50 == 0 {
            animator.capture(&mut world, &mut snapshot);
        }
        if step % 100_000 == 0 {
            samples.push(Counting::live_bytes());
            println!("step {step:7}: {} bytes, {events} events", Counting::live_bytes());
        }
    }
    // What is alive varies a little, but a leak of one byte a step would be far more.
    let (early, last) = (samples[1], samples[9]);
    ensure!(last < early + early / 10, "memory grew from {early} to {last} bytes");
    Ok(())
}
