//! What each feature of a character costs, beside a character without it.

use animbake::motion::{SCALE, tween};
use animbake::*;
use anyhow::Result;

use crate::Args;
use crate::hero::Hero;
use crate::table::{print_cost, print_cost_header, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::{FRAME, Scene, at_phase, bake};

const ROUNDS: usize = 60;

pub fn run(args: &Args) -> Result<()> {
    print_cost_header();
    let hero = Hero::new(args)?;
    for &count in &args.characters {
        with_modifiers(&hero, count)?;
        edits(&hero, count)?;
        for (own, frames) in [(false, 18), (true, 18), (false, 60), (true, 60)] {
            transitions(&hero, count, own, frames)?;
        }
    }
    props(args)
}

fn compare(name: &str, scene: &mut Scene, other_name: &str, other: &mut Scene) {
    let count = scene.entities.len();
    let timings =
        in_turn(ROUNDS, count, [&mut || timed(|| scene.step()), &mut || timed(|| other.step())]);
    print_cost(&format!("{name}, {}", thousands(count)), other_name, timings);
}

fn with_modifiers(hero: &Hero, count: usize) -> Result<()> {
    let layered = &mut hero.scene(count, |index, _| hero.layered(index, false))?;
    for (name, own) in [("hero", false), ("hero on its own clips", true)] {
        let mut scene = hero.scene(count, |index, entity| {
            entity.add(hero.ik(index)?);
            hero.layered(index, own)
        })?;
        compare(name, &mut scene, "layered", layered);
    }
    for (name, chains) in [("a spring chain", 1), ("two spring chains", 2)] {
        let mut scene = hero.scene(count, |index, entity| {
            entity.add(hero.modifiers(index, chains)?);
            hero.layered(index, false)
        })?;
        compare(&format!("locked feet, spine look-at and {name}"), &mut scene, "layered", layered);
    }
    Ok(())
}

fn edits(hero: &Hero, count: usize) -> Result<()> {
    let crowd = || hero.scene(count, |index, _| Ok(hero.walking(index)));
    let (skinned, mut edited, mut beside_tween) = (&mut crowd()?, crowd()?, crowd()?);
    let lower_hips = |world: &mut hecs::World| {
        for pose in world.query_mut::<&mut Pose>() {
            let mut hips = pose.local(hero.hips);
            hips.translation[1] -= 0.1;
            pose.set_local(hero.hips, hips);
        }
    };
    let mut edit = || timed(|| edited.animator.step_with(&mut edited.world, FRAME, lower_hips));
    let timings = in_turn(ROUNDS, count, [&mut edit, &mut || timed(|| skinned.step())]);
    print_cost(&format!("edit, {}", thousands(count)), "skinned crowd", timings);

    let mut modified = hero.scene(count, |index, entity| {
        entity
            .add(Modifiers::new().with(NodeEdit::offset(hero.hips).translation([0.0, -0.1, 0.0])));
        Ok(hero.walking(index))
    })?;
    compare("the edit as a modifier", &mut modified, "skinned crowd", skinned);

    let cube = beside_tween.world.spawn((Transform::IDENTITY,));
    beside_tween.animator.play(cube, tween(SCALE).to([2.0; 3], secs(1e5)))?;
    compare("beside one running tween", &mut beside_tween, "skinned crowd", skinned);
    Ok(())
}

/// Every character changes gait as soon as its last change has ended, so starting a transition counts too.
fn transitions(hero: &Hero, count: usize, own: bool, frames: usize) -> Result<()> {
    let side = |fade: Fade| {
        let (mut scene, mut frame) = (hero.scene(count, |index, _| Ok(hero.walking(index)))?, 0);
        anyhow::Ok(move || {
            frame += 1;
            timed(|| {
                for (index, &entity) in
                    scene.entities.iter().enumerate().skip(frame % frames).step_by(frames)
                {
                    let player =
                        scene.world.query_one_mut::<&mut Player>(entity).expect("a player");
                    let next = if own {
                        hero.drawn(index + frame * count)
                    } else {
                        &hero.clips[1 - frame / frames % 2]
                    };
                    player.fade_to(next.looped(), fade).expect("a clip of its rig");
                }
                scene.step();
            })
        })
    };
    let duration = FRAME * frames as i64;
    let (mut inertial, mut crossfade) = (side(Fade::inertial(duration))?, side(duration.into())?);
    (0..2 * frames).for_each(|_| _ = (inertial(), crossfade()));
    let timings = in_turn(ROUNDS, count, [&mut inertial, &mut crossfade]);
    let clips = if own { "their own clips" } else { "two gaits" };
    print_cost(
        &format!("inertial transitions of {duration} between {clips}, {}", thousands(count)),
        "crossfades",
        timings,
    );
    Ok(())
}

fn props(args: &Args) -> Result<()> {
    let count = args.props[0];
    let clips: Vec<Clip> = (0..4)
        .map(|_| Ok(bake(args.prop[0].as_ref())?.clip(&args.prop[1])?))
        .collect::<Result<_>>()?;
    let mut faded = Scene::props(&clips[0], count);
    for player in faded.world.query_mut::<&mut Player>() {
        player.fade_to(clips[0].looped().starting_at(player.position()), FRAME)?;
    }
    faded.step();
    compare("props after a fade", &mut faded, "fresh ones", &mut Scene::props(&clips[0], count));

    let spawned = |clip: &dyn Fn(usize) -> usize| {
        Scene::of(count, |index| {
            (at_phase(Player::new(clips[clip(index)].looped()), index), Transform::IDENTITY)
        })
    };
    compare(
        "props of four clips in turn",
        &mut spawned(&|index| index % 4),
        "sorted ones",
        &mut spawned(&|index| 4 * index / count),
    );
    Ok(())
}
