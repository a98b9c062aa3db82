//! What follows a clip to its next bake: through a reload, a rollback and a save.

use std::sync::Arc;

use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};

/// An idle at `x`, a walk of 1 a second, and a run of `speed` that loops or not.
fn bake(x: f32, speed: f32, loops: bool) -> Blob {
    let ahead = |speed: f32| move |time: f32| [0.0, 0.0, speed * time, 0.0];
    let blob = Blob::prop().clip("idle", 1.0).looping().x(move |_| x);
    let mut blob = blob.clip("walk", 1.0).travel(ahead(1.0)).clip("run", 1.0).travel(ahead(speed));
    blob.last().looping = loops;
    blob
}

fn saved(player: &Player) -> SavedPlayer {
    serde_json::from_str(&serde_json::to_string(&player.save()).unwrap()).unwrap()
}

/// The player after a reload, and after a save that is loaded against the new bake.
fn moved(mut player: Player, old: &Library, new: &Library) -> Result<[Player; 2], Error> {
    let loaded = saved(&player).load(new)?;
    Reload::new(old, new)?.player(&mut player);
    Ok([player, loaded])
}

#[test]
fn a_restore_goes_back_in_time_but_not_to_the_old_clips() -> Result<(), Error> {
    let bytes: Arc<[u8]> = bake(1.0, 4.0, true).bytes().into();
    let old = Library::from_bytes(bytes.clone())?;
    let [newer, newest] = [2.0, 3.0].map(|x| bake(x, 4.0, true).load());
    let machine = Machine::builder("a")
        .state("a", State::new(old.clip("idle")?))
        .state("b", State::new(old.clip("idle")?))
        .build()?;
    let mut game = Game::default();
    let prop = game.world.spawn((Player::new(old.clip("idle")?), Transform::IDENTITY));
    let driven = game.world.spawn((machine.player(), machine, Transform::IDENTITY));
    let mut elsewhere = Game::default();
    let untouched = elsewhere.world.spawn((Player::new(old.clip("idle")?), Transform::IDENTITY));
    game.step(0.25);
    let snapshots = [game.capture(), elsewhere.capture()];

    game.get::<Player>(prop).stop_layer(0, Time::ZERO)?;
    Reload::new(&old, &newer)?.world(&mut game.world);
    Reload::new(&newer, &newest)?.world(&mut game.world);
    for _ in 0..2 {
        game.restore(&snapshots[0]);
        game.get::<Machine>(driven).try_set("b").unwrap();
        game.step(0.25);
        assert_eq!([prop, driven].map(|entity| game.place(entity)[0]), [3.0; 2]);
        assert_eq!(game.get::<Player>(prop).position(), secs(0.5));
    }
    elsewhere.restore(&snapshots[1]);
    elsewhere.step(0.25);
    assert_eq!(elsewhere.place(untouched)[0], 1.0);

    drop((old, snapshots, elsewhere));
    assert_eq!(Arc::strong_count(&bytes), 1);
    Ok(())
}

#[test]
fn a_blend_by_ground_speed_follows_the_new_speeds() -> Result<(), Error> {
    let [old, new] = [5.0, 3.5].map(|speed| bake(0.0, speed, true).load());
    let mut player = Player::new(BlendSpace::by_ground_speed("speed", old.clips())?);
    player.set_number("speed", 3.0)?;
    for mut player in moved(player, &old, &new)? {
        assert_near([player.step(secs(2), drop).translation[2]], [6.0], 1e-4);
    }
    Ok(())
}

#[test]
fn a_clip_loops_as_its_new_bake_says_unless_the_game_chose() -> Result<(), Error> {
    for loops in [false, true] {
        let [old, new] = [!loops, loops].map(|loops| bake(0.0, 4.0, loops).load());
        let run = old.clip("run")?;
        for (playback, expected) in
            [((&run).into(), loops), (run.looped(), true), (run.once(), false)]
        {
            let mut player = Player::new(Playback::clone(&playback));
            player.step(secs(2.5), drop);
            let time = player.time();
            for mut player in moved(player, &old, &new)? {
                assert!(player.time() == time || expected && time == secs(1));
                player.step(secs(3), drop);
                assert_eq!(player.is_finished(), !expected);
            }

            let builder = Machine::builder("idle").state("idle", State::new(old.clip("idle")?));
            let mut machine = builder.state("run", State::new(playback)).build()?;
            let mut player = machine.player();
            machine.try_set("run").unwrap();
            machine.step(&mut player, secs(0.5), drop);
            let mut reload = Reload::new(&old, &new)?;
            reload.player(&mut player);
            reload.machine(&mut machine);
            machine.step(&mut player, secs(3), drop);
            assert_eq!(machine.is_in("run"), expected);
        }
    }
    Ok(())
}

#[test]
fn two_clips_of_one_name_both_load_or_the_error_says_how() -> Result<(), Error> {
    let [first, second, rebaked] = [1.0, 2.0, 3.0].map(|x| bake(x, 4.0, true).load());
    let clips =
        |player: Player| player.playing().into_iter().map(|own| own.clip).collect::<Vec<_>>();
    let mut player = Player::new(first.clip("idle")?);
    player.fade_to(second.clip("idle")?, secs(1))?;
    player.step(secs(0.5), drop);
    let both = saved(&player);
    for other in [&second, &rebaked] {
        assert_eq!(
            clips(both.load_from(&[other, &first])?),
            [first.clip("idle")?, other.clip("idle")?]
        );
    }
    let by_name = both.load_with(&first.rig(), |name| first.clip(name));
    for outcome in [both.load(&first), both.load(&rebaked), by_name] {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains("\"idle\"") && error.contains("load_from"), "{error}");
    }

    player.step(secs(1), drop);
    assert_eq!(clips(saved(&player).load_from(&[&first, &second])?), [second.clip("idle")?]);
    Ok(())
}
