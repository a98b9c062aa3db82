//! Blobs as assets: labels, other files' clips, baking, reloads and damage.

use bevy::prelude::*;
use bevy_animbake::BlobClip;
use bevy_animbake::prelude::*;

use crate::arm::{GLTF, buffer};
use crate::support::*;

fn hand(game: &Game, arm: Entity) -> Vec3 {
    let pose = game.get::<Pose>(arm);
    pose.matrices()[pose.rig().node("hand").unwrap()].translation().into()
}

#[test]
fn a_labelled_clip_plays_once_it_has_loaded() {
    let mut game = Game::new();
    let hero = game.ready(game.animated("humanoid.glb"));
    let wave = game.load::<BlobClip>("humanoid.animblob#wave");
    game.edit::<Animated>(hero).play(wave).player(|player| player.seek(secs(0.5)));
    game.until(|game| game.playing(hero) == ["wave"]);
    assert_eq!(game.get::<Player>(hero).position(), secs(0.5));
}

#[test]
fn clips_of_another_rig_are_retargeted_by_name() {
    let mut game = Game::new();
    game.write(
        "long.gltf",
        GLTF.replacen("[0, 1, 0]", "[0, 3, 0]", 1).replace("\"turn\"", "\"swing\""),
    );
    let arm =
        game.ready(game.animated("arm.gltf").with_clips(game.load("long.gltf")).playing("swing"));
    game.advance(1.0);
    assert_near(hand(&game, arm), [-1.0, 0.0, 0.0]);
}

#[test]
fn a_gltf_bakes_as_it_loads_to_the_bytes_that_the_baker_gives() {
    let mut game = Game::new();
    for file in ["humanoid.glb", "arm.gltf"] {
        let blob = game.load::<Blob>(file);
        game.until(|game| game.assets().is_loaded(&blob));
        let expected = animbake_cli::Bake::new(game.path("assets").join(file)).to_bytes().unwrap();
        assert_eq!(
            game.world().resource::<Assets<Blob>>().get(&blob).unwrap().as_bytes(),
            expected
        );
    }
}

const RECIPE: &str = "source = 'arm.gltf'\nloop = true\nclips.slide.root-motion.node = 'shoulder'";

#[test]
fn a_recipe_bakes_as_it_loads_or_in_the_asset_processor() {
    for processes in [false, true] {
        let files = vec![("arm.animbake", RECIPE.into())];
        let mut game = Game::with(Options { processes, files, ..default() });
        let sliding = game.animated("arm.animbake").playing("slide");
        let arm = game.ready((game.scene("arm.gltf"), sliding, RootMotion::applied()));
        game.advance(1.5);
        assert_near(game.place(game.named(arm, "sword").unwrap()), [15.0, 2.0, 0.0]);
        assert_eq!(animbake::Library::open(game.path("processed/arm.animbake")).is_ok(), processes);
    }
}

#[test]
fn a_reload_keeps_the_phase_and_a_changed_rig_starts_again() {
    let mut game = Game::new();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    game.advance(0.5);
    game.write("arm.bin", buffer(20.0));
    game.assets().reload("arm.gltf");
    game.until(|game| hand(game, arm).x > 6.0);
    assert_near(hand(&game, arm), [10.0, 1.0, 0.0]);
    // Of two loads of one file that overlap, Bevy may keep the older.
    game.until(|game| {
        let source = game.assets().get_handle::<Gltf>("arm.gltf");
        source.is_some_and(|source| game.assets().is_loaded_with_dependencies(&source))
    });

    game.write("arm.gltf", GLTF.replacen("[0, 1, 0]", "[0, 4, 0]", 1));
    game.assets().reload("arm.gltf");
    game.until(|game| hand(game, arm).y > 2.0);
    game.advance(0.25);
    let sword = |game: &Game| game.named(arm, "sword").map(|sword| game.place(sword));
    game.until(|game| sword(game).is_some_and(|at| at.distance(vec3(5.0, 5.0, 0.0)) < 0.01));
}

#[test]
fn a_bad_file_logs_one_error_and_plays_once_it_is_mended() {
    let good = std::fs::read(fixture("baked/humanoid.animblob")).unwrap();
    let mut damaged = good.clone();
    damaged[good.len() / 2] ^= 1;
    let mut game = Game::new();
    for (file, bytes, why) in [
        ("damaged.animblob", damaged, "damaged"),
        ("short.animblob", good[..100].to_vec(), "truncated"),
        (
            "pointer.animblob",
            b"version https://git-lfs.github.com/spec/v1\n".into(),
            "git lfs pull",
        ),
        ("cut.glb", b"glTF\x02\0\0\0".into(), "truncated"),
        ("no-buffer.gltf", GLTF.replace("arm.bin", "gone.bin").into(), "gone.bin"),
        ("typo.animbake", b"source = 'arm.gltf'\nlopo = true".into(), "typo.animbake:2"),
        ("no-source.animbake", b"source = 'gone.glb'".into(), "gone.glb"),
    ] {
        game.write(file, bytes);
        let blob = game.load::<Blob>(file);
        let [hero, _] = [(); 2].map(|()| game.spawn(Animated::new(blob.clone()).playing("run")));
        game.until(|game| game.assets().load_state(&blob).is_failed() && !errors(file).is_empty());
        game.advance(0.1);
        let [error] = &errors(file)[..] else { panic!("{:?}", errors(file)) };
        assert!(error.contains(why), "{error}");

        game.write(file, &good);
        game.assets().reload(file);
        game.until(|game| !game.get::<Animated>(hero).is_loading());
        assert_eq!(game.playing(hero), ["run"]);
    }
}
