//! Drives idle, move and attack from scripted input, and rolls back once for an input that came late.

use animbake::hecs::{Entity, World};
use animbake::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Idle,
    Move,
    Attack,
}

fn main() -> Outcome {
    let library = include_library!("../../fixtures/baked/humanoid.animblob")?;
    let gait =
        BlendSpace::line("speed", [(1.2, library.clip("walk")?), (3.5, library.clip("run")?)])?;
    let machine = Machine::builder(Mode::Idle)
        .state(Mode::Idle, State::new(library.clip("idle")?).fade(secs(0.2)))
        .state(Mode::Move, State::new(gait).fade(secs(0.2)))
        .state(Mode::Attack, State::new(library.clip("attack")?).fade(secs(0.1)).priority(1))
        .transition(Mode::Idle, Mode::Move, When::number("speed", 0.1..))
        .transition(Mode::Move, Mode::Idle, When::number("speed", ..0.1).fade(secs(0.4)))
        .build()?;

    let mut world = World::new();
    let mut animator = Animator::new();
    let body = (Pose::new(&library.rig()), Transform::IDENTITY, RootMotion::applied());
    let hero = world.spawn((machine.player(), machine));
    world.insert(hero, body)?;

    let mut snapshot = Snapshot::default();
    play(&mut animator, &mut world, hero, 0..60, &[])?;
    animator.capture(&mut world, &mut snapshot);
    play(&mut animator, &mut world, hero, 60..90, &[])?;

    println!("-- word comes that the hero attacked at frame 65: back to frame 60");
    animator.restore(&mut world, &snapshot);
    play(&mut animator, &mut world, hero, 60..260, &[65, 110])
}

/// The stick is held from frame 20 to frame 220, and attack is pressed at each of `attacks`.
fn play(
    animator: &mut Animator,
    world: &mut World,
    hero: Entity,
    frames: std::ops::Range<u32>,
    attacks: &[u32],
) -> Outcome {
    for frame in frames {
        let (machine, player) = world.query_one_mut::<(&mut Machine, &mut Player)>(hero)?;
        player.set_number("speed", if (20..220).contains(&frame) { 2.0 } else { 0.0 })?;
        if attacks.contains(&frame)
            && let Err(refusal) = machine.buffer(Mode::Attack, secs(0.5))
        {
            println!("{frame:3}  attack buffered: {refusal}");
        }
        for event in &animator.step(world, Time::hz(60)) {
            match event {
                Event::State(_, event) => println!("{frame:3}  {event:?}"),
                Event::Clip(_, event) => println!("{frame:3}    {:?} {}", event.kind, event.name()),
                _ => {}
            }
        }
    }
    println!("     the hero is at {:.3?}", world.get::<&Transform>(hero)?.translation);
    Ok(())
}
