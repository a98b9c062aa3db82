//! Version 2 of saved players and machines, and the state of a spring chain.

use animbake::hecs::World;
use animbake::*;
use animbake_tests::{assert_near, fixture};

use crate::support::robot;

type Save = (SavedMachine, SavedPlayer, SpringState);
type Parts = (Machine, Player, Modifiers);

fn unplayed(robot: &Library) -> Result<Parts, Error> {
    let gaits = [(0.0, "hop"), (1.0, "walk"), (3.0, "run")]
        .map(|(at, name)| (at, robot.clip(name).unwrap()));
    let gait = BlendSpace::line(0, gaits)?.with_speed(1, -1.5)?.outside_cycle(0)?.paced();
    let arms = Machine::builder("free")
        .state("free", State::empty())
        .state("wave", State::new(robot.clip("wave")?).holds().fade(secs(0.2)))
        .transition("free", "wave", When::trigger("greet"));
    let machine = Machine::builder("turn")
        .parameter(0, "speed")
        .layer_machine(Layer::local().masked(&Mask::subtree(&robot.rig(), "arm", 0)?), arms)
        .state("turn", State::new(robot.clip("turn")?.looped()))
        .state("move", State::new(gait).fade(Fade::inertial(secs(1))))
        .transition("turn", "move", When::number("speed", 0.1..).and(When::flag("fit", true)))
        .build()?;
    let mut chain = SpringChain::new(&robot.rig(), "arm", "hand")?;
    chain.gravity = [0.0, -9.0, 0.0];
    Ok((machine.clone(), machine.player(), Modifiers::new().with(chain)))
}

fn play(parts: Parts, steps: u32) -> (Parts, Pose) {
    let mut world = World::new();
    let mut animator = Animator::new();
    let hero = world.spawn((Pose::new(&parts.1.rig()),));
    world.insert(hero, parts).unwrap();
    (0..steps).for_each(|_| _ = animator.step(&mut world, Time::hz(40)));
    (world.remove(hero).unwrap(), world.remove_one(hero).unwrap())
}

/// The calls that led to `hero.json`.
fn busy(robot: &Library) -> Result<Parts, Error> {
    let (mut parts, _) = play(unplayed(robot)?, 8);
    parts.1.set_number("speed", 0.75)?;
    parts.1.set_flag("fit", true)?;
    parts.1.set_flag("greet", true)?;
    let own = parts.1.add_layer(Layer::additive())?;
    parts.1.fade_layer(own, robot.clip("lean")?, Time::ZERO)?;
    Ok(play(parts, 4).0)
}

#[test]
fn a_saved_character_plays_on_as_one_never_saved_does() -> Result<(), Error> {
    let robot = robot();
    let text = std::fs::read(fixture("frozen/saves-2/hero.json")).unwrap();
    let (machine, player, swing): Save = serde_json::from_slice(&text).unwrap();
    let (definition, _, mut modifiers) = unplayed(&robot)?;
    modifiers.get_mut::<SpringChain>(0).unwrap().set_state(&swing);
    let loaded = (machine.load(&definition)?, player.load(&robot)?, modifiers);
    assert!(loaded.0.is_in("move") && loaded.0.is_in("wave"));
    assert!(loaded.1.number("speed")? == 0.75 && loaded.1.flag("fit")? && !loaded.1.flag("greet")?);

    // When this was saved, the legs' transition also moved the waving arm, and so its spring.
    let mut live = busy(&robot)?;
    live.2.get_mut::<SpringChain>(0).unwrap().set_state(&swing);
    let [loaded, live] = [loaded, live].map(|parts| play(parts, 8).1);
    for (loaded, live) in loaded.matrices().iter().zip(live.matrices()) {
        assert_near(loaded.to_cols_array(), live.to_cols_array(), 1e-4);
    }
    Ok(())
}
