//! What does not show is not heard, and does not move the entity.

use animbake::motion::clip;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near, baked};

/// A walk of 1 a second, a roll of 3 that moves as much of the body, and a wave of the arm alone.
fn clips() -> [Clip; 3] {
    let whole = |blob: Blob| blob.x(|time| time).translation(1, |time| [time; 3]);
    let blob = whole(Blob::chain(&["hips", "arm"], [0.0; 3]).clip("walk", 1.0).looping());
    let blob = blob.event("step", 0.5).travel(|time| [0.0, 0.0, time, 0.0]);
    let blob = whole(blob.clip("roll", 1.0)).travel(|time| [0.0, 0.0, 3.0 * time, 0.0]);
    let blob = blob.window("tuck", 0.0, 1.0);
    blob.clip("wave", 1.0).translation(1, |time| [time; 3]).event("hello", 0.25).into_clips()
}

/// The travel of a second, and the weight of the event of this name.
fn second_of(player: &mut Player, name: &str, rate: u32) -> [f32; 2] {
    let mut weight = f32::NAN;
    let mut hear =
        |event: ClipEvent| weight = if event.name() == name { event.weight } else { weight };
    let travel = (0..rate).map(|_| player.step(Time::hz(rate), &mut hear).translation[2]).sum();
    [travel, weight]
}

#[test]
fn a_layer_takes_over_travel_and_mutes_events_as_far_as_it_hides_the_body() -> Result<(), Error> {
    let [walk, roll, wave] = clips();
    let [all, arm] = ["hips", "arm"].map(|node| Mask::subtree(&walk.rig(), node, 0).unwrap());
    let cut = Fade::from(Time::ZERO);
    for (layer, clip, fade, expected) in [
        (Layer::local(), &roll, cut, [3.0, 0.0]),
        (Layer::model_space().masked(&all), &roll, cut, [3.0, 0.0]),
        (Layer::local().weight(0.25), &roll, cut, [1.5, 0.75]),
        (Layer::local(), &roll, secs(1).into(), [2.0, 0.5]),
        (Layer::local(), &roll, Fade::inertial(secs(1)), [2.0, 0.0]),
        (Layer::local().masked(&arm), &roll, cut, [1.0, 1.0]),
        (Layer::local(), &wave, cut, [1.0, 1.0]),
    ] {
        for rate in [1, 10, 240] {
            let mut player = Player::new(&walk);
            player.add_layer(layer.clone().named("over"))?;
            player.fade_layer("over", clip, fade)?;
            assert_near(second_of(&mut player, "step", rate), expected, 1e-4);
        }
    }
    Ok(())
}

#[test]
fn a_layer_mutes_one_below_it_that_has_the_same_mask() -> Result<(), Error> {
    let [walk, roll, wave] = clips();
    let arm = Mask::subtree(&walk.rig(), "arm", 1)?;
    let mut player = Player::new(&walk);
    for clip in [wave, roll] {
        let layer = player.add_layer(Layer::local().masked(&arm))?;
        player.fade_layer(layer, clip, Time::ZERO)?;
    }
    assert_near(second_of(&mut player, "hello", 60), [1.0, 0.0], 1e-4);
    Ok(())
}

#[test]
fn a_mask_from_the_hips_down_is_the_whole_body_and_one_from_the_spine_is_not() -> Result<(), Error>
{
    let library = baked("humanoid");
    for (top, expected) in [("hips", [3.5, 0.0]), ("spine", [1.2, 1.0])] {
        let mut player = Player::new(library.clip("walk")?);
        let layer =
            player.add_layer(Layer::local().masked(&Mask::subtree(&library.rig(), top, 0)?))?;
        player.fade_layer(layer, library.clip("run")?, Time::ZERO)?;
        let mut weight = f32::NAN;
        let hear = |event: ClipEvent| weight = if event.layer == 0 { event.weight } else { weight };
        assert_near([player.step(secs(4), hear).translation[2] / 4.0, weight], expected, 1e-3);
    }
    Ok(())
}

#[test]
fn a_cutscene_mutes_the_clip_that_it_hides() {
    let [walk, roll, _] = clips();
    let mut game = Game::default();
    let actor = game.character(Player::new(&walk), ());
    game.play(actor, clip(&roll));
    let weights = game.run(2.0, 60).into_iter().filter_map(|event| match event {
        Event::Clip(_, event) if event.name() == "step" => Some(event.weight),
        _ => None,
    });
    assert_eq!(weights.collect::<Vec<_>>(), [0.0, 1.0]);
}

#[test]
fn a_warp_bends_the_clip_that_shows() -> Result<(), Error> {
    let [walk, roll, _] = clips();
    for (base, over, expected) in [(&walk, &roll, 5.0), (&roll, &walk, 1.0)] {
        let mut player = Player::new(base);
        let layer = player.add_layer(Layer::local())?;
        player.fade_layer(layer, over, Time::ZERO)?;
        let mut warp = RootWarp::default();
        warp.set("tuck", [0.0, 0.0, 5.0], None);
        let mut game = Game::default();
        let entity = game.character(player, (RootMotion::applied(), warp));
        game.run(1.0, 60);
        assert_near(game.place(entity), [0.0, 0.0, expected], 1e-4);
    }
    Ok(())
}
