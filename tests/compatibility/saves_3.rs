//! Version 3 of saved players, in which each layer has its own inertial transition.

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, fixture};

/// Clips that hold the hips at x = 0 and x = 4, and the arm at x = 1.
fn figure() -> Library {
    let blob = Blob::chain(&["hips", "arm"], [0.0; 3]);
    let blob = blob.clip("near", 4.0).x(|_| 0.0).clip("far", 4.0).x(|_| 4.0);
    blob.clip("wave", 4.0).translation(1, |_| [1.0, 0.0, 0.0]).load()
}

/// The calls that led to `player.json`.
fn busy(figure: &Library) -> Result<Player, Error> {
    let mut player = Player::new(figure.clip("near")?);
    let arm = player.add_layer(Layer::local().masked(&Mask::subtree(&figure.rig(), "arm", 0)?))?;
    player.fade_to(figure.clip("far")?, Fade::inertial(secs(1)))?;
    player.fade_layer(arm, figure.clip("wave")?, Fade::inertial(secs(2)))?;
    player.step(secs(0.25), drop);
    Ok(player)
}

#[test]
fn each_layer_goes_on_with_its_own_transition() -> Result<(), Error> {
    let figure = figure();
    let text = std::fs::read(fixture("frozen/saves-3/player.json")).unwrap();
    let saved: SavedPlayer = serde_json::from_slice(&text).unwrap();
    for mut player in [saved.load(&figure)?, busy(&figure)?] {
        player.step(secs(0.25), drop);
        let mut pose = Pose::new(&figure.rig());
        Sampler::new().sample([(&player, &mut pose)]);
        // From rest, a transition has gone 3u² - 2u³ of the way: u is a half, and a quarter.
        assert_near([0, 1].map(|node| pose.local(node).translation[0]), [2.0, 0.15625], 1e-4);
    }
    Ok(())
}
