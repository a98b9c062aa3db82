//! Version 4 of saved players: names, eased parameters and waiting triggers.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, fixture};

/// An idle at x = 0, a run of 4 a second at x = 2, and a wave that holds the arm at x = 1.
fn figure() -> Library {
    let blob = Blob::chain(&["hips", "arm"], [0.0; 3]).clip("idle", 1.0).looping().x(|_| 0.0);
    let blob =
        blob.clip("run", 1.0).looping().x(|_| 2.0).travel(|time| [0.0, 0.0, 4.0 * time, 0.0]);
    blob.clip("wave", 4.0).translation(1, |_| [1.0, 0.0, 0.0]).load()
}

fn machine(figure: &Library) -> Result<Machine, Error> {
    let gait = BlendSpace::by_ground_speed("speed", [figure.clip("idle")?, figure.clip("run")?])?;
    Machine::builder("move")
        .number("lean")
        .state("move", State::new(gait))
        .state("stand", State::new(figure.clip("idle")?).fade(secs(1)))
        .transition("move", "stand", When::number("speed", ..0.1))
        .transition("stand", "move", When::trigger("go").and(When::flag("fit", true)))
        .build()
}

/// The calls that led to `hero.json`. The run is fading out as it was when the stick was let go.
fn busy(figure: &Library) -> Result<(Machine, Player), Error> {
    let mut machine = machine(figure)?;
    let mut player = machine.player();
    player
        .add_layer(Layer::local().masked(&Mask::subtree(&figure.rig(), "arm", 0)?).named("arm"))?;
    player.set_number("speed", 4.0)?;
    machine.step(&mut player, secs(1), drop);
    player.set_number("speed", 0.0)?;
    player.ease_number("lean", 1.0, secs(1))?;
    player.set_trigger("go", secs(0.6))?;
    player.fade_layer("arm", figure.clip("wave")?, Fade::inertial(secs(2)))?;
    machine.step(&mut player, secs(0.25), drop);
    Ok((machine, player))
}

#[test]
fn a_fade_an_ease_and_a_trigger_go_on_from_where_they_were() -> Result<(), Error> {
    let figure = figure();
    let text = std::fs::read(fixture("frozen/saves-4/hero.json")).unwrap();
    let saved: (SavedMachine, SavedPlayer) = serde_json::from_slice(&text).unwrap();
    let loaded = (saved.0.load(&machine(&figure)?)?, saved.1.load(&figure)?);
    for (mut machine, mut player) in [loaded, busy(&figure)?] {
        let travel = machine.step(&mut player, secs(0.25), drop).translation[2];
        let mut pose = Pose::new(&figure.rig());
        Sampler::new().sample([(&player, &mut pose)]);
        let [hips, arm] = [0, 1].map(|node| pose.local(node).translation[0]);
        // The run's weight falls from 3/4 to 1/2. The arm and the lean go by 3u² - 2u³: u is 1/4 and 1/2.
        assert_near([travel, hips, arm, player.number("lean")?], [0.625, 1.0, 0.15625, 0.5], 1e-4);
        assert!(player.layer("arm")? == 1 && player.flag("go")?);
        machine.step(&mut player, secs(0.15), drop);
        assert!(!player.flag("go")?);
    }
    Ok(())
}
