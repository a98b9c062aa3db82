//! Operations that could be quadratic. Ten times the size should cost about ten times as much.

use std::time::Duration;

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::*;
use anyhow::Result;

use crate::blobs::Blob;
use crate::memory::{Counting, start_counting};
use crate::table::{print_cost, print_cost_header, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::{FRAME, Scene};

/// It sets up so many, and times the operation alone.
type Operation = fn(usize) -> Result<Duration>;

pub fn run() -> Result<()> {
    print_cost_header();
    let operations: [(&str, usize, Operation); 16] = [
        ("Stepping a `stagger` over entities", 2_000, |count| {
            step_parts(count, |parts| stagger(secs(0.5 / parts.len() as f64), parts), true)
        }),
        ("Stepping a `stagger` on one value", 2_000, |count| {
            step_parts(count, |parts| stagger(secs(0.5 / parts.len() as f64), parts), false)
        }),
        ("Stepping a `together` of unequal lengths", 2_000, |count| {
            step_parts(count, Motion::together, true)
        }),
        ("Cancelling motions made with `on`, by entity", 8_000, cancel_by_entity),
        ("Cancelling motions by tag, two to a tag", 6_000, cancel_by_tag),
        ("Calls of `insert`", 3_000, |count| {
            Ok(timed(|| {
                (0..count).fold(wait(FRAME), |all, at| all.insert(FRAME * at as i64, marker("m")))
            }))
        }),
        ("Calls of `finished` on one handle", 30_000, await_often),
        ("Loading a saved mask, by its nodes", 3_000, load_mask),
        ("Reloading clips", 6_000, |count| {
            reload(count, |library| {
                Ok(library.clips().map(|clip| (Player::new(clip), None)).collect())
            })
        }),
        ("Reloading machines that were built apart", 50_000, reload_machines),
        ("Reloading distinct blend spaces", 8_000, reload_spaces),
        ("Restoring motions of a group that is left out", 10_000, |count| {
            restore_left_out(count, Time::ZERO, false)
        }),
        ("The same with callbacks", 10_000, |count| restore_left_out(count, Time::ZERO, true)),
        ("The same when they have just finished", 10_000, |count| {
            restore_left_out(count, secs(1), false)
        }),
        ("Building a machine with a transition from any state to each", 5_000, |count| {
            let builder = from_any_to_each(count)?;
            Ok(timed(|| builder.build()))
        }),
        ("Its `to_dot`", 5_000, |count| {
            let machine = from_any_to_each(count)?.build()?;
            Ok(timed(|| machine.to_dot()))
        }),
    ];
    for (name, count, operation) in operations {
        operation(10)?;
        let side = |count| move || operation(count).expect("it worked at a smaller size");
        print_cost(
            &format!("{name}: {}", thousands(count)),
            "a tenth as many",
            in_turn(5, 1, [&mut side(count), &mut side(count / 10)]),
        );
    }

    start_counting();
    let mut animator = Animator::new();
    let before = Counting::live_bytes();
    animator.play(None, marker("m").on(Entity::DANGLING))?;
    println!("\nA marker on `Entity::DANGLING` takes {} bytes.", Counting::live_bytes() - before);
    Ok(())
}

fn cubes(count: usize) -> Scene {
    Scene::of(count, |_| (Transform::IDENTITY,))
}

fn slide(seconds: f64) -> Tween<Transform, f32> {
    tween(TRANSLATION_X).to(1.0, secs(seconds))
}

fn step_parts(count: usize, group: fn(Vec<Motion>) -> Motion, are_apart: bool) -> Result<Duration> {
    let mut scene = cubes(count);
    let part = |(index, &entity): (usize, &Entity)| {
        let part = Motion::from(slide(0.2 + 0.3 * index as f64 / count as f64));
        if are_apart { part.on(entity) } else { part }
    };
    scene
        .animator
        .play(scene.entities[0], group(scene.entities.iter().enumerate().map(part).collect()))?;
    Ok(timed(|| (0..60).for_each(|_| scene.step())))
}

fn cancel_by_entity(count: usize) -> Result<Duration> {
    let Scene { mut animator, entities, .. } = cubes(count);
    entities.iter().try_for_each(|&entity| animator.play(None, slide(1.0).on(entity)).map(drop))?;
    Ok(timed(|| entities.iter().for_each(|&entity| animator.motions(entity).cancel())))
}

fn cancel_by_tag(count: usize) -> Result<Duration> {
    let mut animator = Animator::new();
    for index in 0..count as u64 {
        let handle = animator.play(None, wait(FRAME))?;
        animator.motions(handle).set_tag(MotionTag(index / 2));
    }
    Ok(timed(|| (0..count as u64 / 2).for_each(|tag| animator.motions(MotionTag(tag)).cancel())))
}

fn await_often(count: usize) -> Result<Duration> {
    let mut animator = Animator::new();
    let handle = animator.play(None, wait(FRAME))?;
    Ok(timed(|| (0..count).map(|_| animator.finished(handle)).collect::<Vec<_>>()))
}

fn load_mask(count: usize) -> Result<Duration> {
    let names: Vec<String> = (0..count).map(|index| format!("node{index}")).collect();
    let library = Blob::chain(&names.iter().map(String::as_str).collect::<Vec<_>>(), [0.0; 3])
        .clip("still", 1.0)
        .load();
    let mut player = Player::new(library.clip("still")?);
    player.add_layer(Layer::local().masked(&Mask::new(&library.rig(), 0.5)))?;
    let saved = player.save();
    saved.load(&library)?;
    Ok(timed(|| saved.load(&library)))
}

fn reload(
    clips: usize,
    entities: impl FnOnce(&Library) -> Result<Vec<(Player, Option<Machine>)>>,
) -> Result<Duration> {
    let blob = (0..clips).fold(Blob::prop(), |blob, index| blob.clip(&format!("clip{index}"), 0.1));
    let old = blob.load();
    let new = blob.load();
    let mut world = World::new();
    for (player, machine) in entities(&old)? {
        let entity = world.spawn((player,));
        machine.map(|machine| world.insert_one(entity, machine)).transpose()?;
    }
    Ok(timed(|| Reload::new(&old, &new).expect("the rigs are the same").world(&mut world)))
}

fn reload_machines(count: usize) -> Result<Duration> {
    reload(1, |library| {
        let build =
            |_| Ok(Machine::builder(0).state(0, State::new(library.clip("clip0")?)).build()?);
        (0..count)
            .map(build)
            .map(|machine: Result<Machine>| {
                machine.map(|machine| (machine.player(), Some(machine)))
            })
            .collect()
    })
}

fn reload_spaces(count: usize) -> Result<Duration> {
    reload(2, |library| {
        let space = |index: usize| {
            BlendSpace::line(0, [0.0, 1.0 + index as f32].into_iter().zip(library.clips()))
        };
        (0..count).map(|index| Ok((Player::new(space(index)?), None))).collect()
    })
}

fn restore_left_out(count: usize, played: Time, has_callbacks: bool) -> Result<Duration> {
    let Scene { mut animator, mut world, entities, .. } = cubes(count);
    let mut snapshot = Snapshot::default();
    for entity in entities {
        let handle = animator.play(entity, slide(1.0))?;
        if has_callbacks {
            animator.motions(handle).on_finish(|_, _, _| {});
        }
    }
    animator.set_group_captured(MotionGroup(0), false);
    animator.capture(&mut world, &mut snapshot);
    animator.step(&mut world, played);
    Ok(timed(|| animator.restore(&mut world, &snapshot)))
}

fn from_any_to_each(count: usize) -> Result<MachineBuilder<usize>> {
    let clip = Blob::prop().clip("still", 1.0).load().clip("still")?;
    Ok((0..count).fold(Machine::builder(0usize), |builder, state| {
        let when = When::above(0, state as f32);
        builder.state(state, State::new(&clip)).transition_from_any(state, when)
    }))
}
