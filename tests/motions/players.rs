//! Motions beside clips.

use animbake::MotionEventKind::Cancelled;
use animbake::motion::*;
use animbake::{BlendSpace, Cancellation, Layer, Library, Player, Pose, Time, secs};
use animbake_tests::fixture;

use crate::scene::Scene;

fn library(name: &str) -> Library {
    Library::open(fixture(&format!("baked/{name}.animblob"))).unwrap()
}

/// The name and weight of each clip that shows.
fn playing(scene: &Scene) -> Vec<(String, f32)> {
    let playing = scene.world.get::<&Player>(scene.entity).unwrap().playing();
    playing.iter().map(|part| (part.clip.name().into(), part.weight)).collect()
}

#[test]
fn a_tween_over_a_clip_wins_its_own_property_while_it_runs() {
    let spin = library("prop").clip("spin").unwrap();
    let stepped = Motion::from(tween(TRANSLATION_Y).from_to(50.0, 60.0, secs(1.0)))
        .ease(animbake::Ease::Steps(1));
    let held = tween(TRANSLATION_Y).from_to(50.0, 50.0, secs(1.0));
    for mut tweened in [Scene::playing(held), Scene::playing(stepped)] {
        let mut plain = Scene::playing(wait(Time::ZERO));
        for scene in [&mut tweened, &mut plain] {
            scene.world.insert_one(scene.entity, Player::new(spin.looped())).unwrap();
        }
        for span in [0.3, 0.0, 0.3] {
            let mut expected = plain.after(span);
            expected.translation[1] = 50.0;
            assert_eq!(tweened.after(span), expected);
        }
        (0..2).for_each(|_| drop((tweened.step(secs(0.5)), plain.step(secs(0.5)))));
        assert_eq!(tweened.transform(), plain.transform());
    }
}

#[test]
fn a_sequence_starts_a_clip_with_a_fade() {
    let hero = library("humanoid");
    let [idle, wave] = ["idle", "wave"].map(|name| hero.clip(name).unwrap());
    let mut scene = Scene::playing(
        play_clip(wave.once(), secs(1.0)).delay(secs(1.0)).insert(secs(9.0), show()),
    );
    scene.world.insert(scene.entity, (Player::new(idle.looped()), Pose::new(&hero.rig()))).unwrap();
    scene.seek(2.0);
    scene.seek(0.0);
    scene.step(secs(0.5));
    assert_eq!(playing(&scene), [("idle".into(), 1.0)]);
    scene.step(secs(0.5));
    scene.step(secs(0.25));
    assert_eq!(playing(&scene), [("idle".into(), 0.75), ("wave".into(), 0.25)]);
}

#[test]
fn a_clip_of_another_rig_cancels_the_motion() {
    let mut scene =
        Scene::playing(play_clip(library("humanoid").clip("wave").unwrap(), Time::ZERO));
    scene
        .world
        .insert_one(scene.entity, Player::new(library("prop").clip("spin").unwrap()))
        .unwrap();
    let events = scene.step(secs(1.0));
    let [_, Cancelled(cause @ Cancellation::MissingComponent(_))] = events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(cause.to_string(), "the motion's entity has no Player that can play the clip");
}

#[test]
fn tweens_drive_layer_weights_and_blend_parameters() {
    let hero = library("humanoid");
    let [walk, run, wave] = ["walk", "run", "wave"].map(|name| hero.clip(name).unwrap());
    let mut player = Player::new(BlendSpace::line(2, [(0.0, walk), (4.0, run)]).unwrap());
    let layer = player.add_layer(Layer::local()).unwrap();
    player.fade_layer(layer, wave.looped(), Time::ZERO).unwrap();

    let mut scene = Scene::playing(tween(parameter(2)).to(4.0, secs(1.0)));
    scene.play(tween(layer_weight(layer)).to(0.0, secs(0.5)));
    scene.world.insert(scene.entity, (player, Pose::new(&hero.rig()))).unwrap();
    scene.step(secs(0.25));
    assert_eq!(
        playing(&scene),
        [("walk".into(), 0.75), ("run".into(), 0.25), ("wave".into(), 0.5)]
    );
}
