//! What the recorder adds to the step of a lone hero, and how much it keeps.

use animbake::*;
use anyhow::Result;

use crate::Args;
use crate::hero::Hero;
use crate::table::{print_cost, print_cost_header, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::{FRAME, Scene};

const ROUNDS: usize = 300;
/// A turn goes once through the script.
const STEPS: usize = 240;
const MINUTE: usize = 3600;

/// What a game does before each step.
type Script = fn(&mut Scene, usize);

pub fn run(args: &Args) -> Result<()> {
    print_cost_header();
    let hero = Hero::new(args)?;
    let with_ik = || {
        hero.scene(1, |index, entity| {
            entity.add(hero.ik(index)?);
            hero.layered(index, false)
        })
    };
    let sizes =
        [compare("The examples' hero", &of_examples, play)?, compare("hero", &with_ik, |_, _| {})?];
    println!("\nA minute of each takes {} and {} bytes.", thousands(sizes[0]), thousands(sizes[1]));
    Ok(())
}

/// Gives the size of a minute's recording.
fn compare(name: &str, scene: &dyn Fn() -> Result<Scene>, script: Script) -> Result<usize> {
    let mut recorded = scene()?;
    let mut plain = scene()?;
    recorded.animator.record(recorded.entities[0], name, FRAME * MINUTE as i64);
    let turn = |scene: &mut Scene| {
        timed(|| {
            for step in 0..STEPS {
                script(scene, step);
                scene.step();
            }
        })
    };
    let timings = in_turn(ROUNDS, STEPS, [&mut || turn(&mut recorded), &mut || turn(&mut plain)]);
    print_cost(&format!("{name}, recorded"), "not recorded", timings);
    Ok(recorded.animator.recording().len())
}

/// Its graph has two machines, locked feet, a gaze, a grip and a ponytail.
fn of_examples() -> Result<Scene> {
    let library = include_library!("../../fixtures/baked/hero.animblob")?;
    let (machine, mut player, pose, modifiers) = library.graph("hero")?.components();
    player.set_flag("curious", true)?;
    let skin = Skin::new(&library.rig());
    let parts =
        (machine, player, pose, modifiers, RootMotion::applied(), skin, Transform::IDENTITY);
    Ok(Scene::of(1, |_| parts.clone()))
}

/// It walks, waves, runs and strikes.
fn play(scene: &mut Scene, step: usize) {
    if !step.is_multiple_of(60) {
        return;
    }
    let player = scene.world.query_one_mut::<&mut Player>(scene.entities[0]).expect("it has one");
    let outcome = match step / 60 {
        0 => player.set_number("speed", 1.2),
        1 => player.set_flag("wave", true),
        2 => player.set_number("speed", 3.0),
        _ => player.set_flag("attack", true),
    };
    outcome.expect("the graph has these parameters");
}
