//! Blobs as assets: labels, baking, `.meta` files and damage.

mod borrowed;
mod graphs;
mod reloads;

use bevy::asset::AssetPath;
use bevy::gltf::{GltfLoader, GltfLoaderSettings};
use bevy::prelude::*;
use bevy_animbake::BlobClip;
use bevy_animbake::prelude::*;

use crate::arm::{GLTF, buffer};
use crate::support::*;

fn hand(game: &Game, arm: Entity) -> Vec3 {
    let pose = game.get::<Pose>(arm);
    pose.matrices()[pose.rig().node("hand").unwrap()].translation().into()
}

/// The arm, with its hand so far from its shoulder.
fn of_length(length: u32) -> String {
    GLTF.replacen("[0, 1, 0]", &format!("[0, {length}, 0]"), 1)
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

/// The arm, whose "turn" also has a channel that points at a material.
fn with_pointer(lists: &str) -> String {
    let channel = r#"{ "sampler": 1, "target": { "path": "pointer", "extensions": {
        "KHR_animation_pointer": { "pointer": "/materials/0/alphaCutoff" } } } }, "#;
    GLTF.replace(r#""output": 4 }"#, r#""output": 4 }, { "input": 2, "output": 2 }"#)
        .replace(r#""channels": [{ "#, &format!(r#""channels": [{channel}{{ "#))
        .replace(r#""name": "hat","#, r#""name": "hat", "extras": {"z": 1.50, "a": 2},"#)
        .replace(r#""scenes""#, &format!(r#"{lists}, "materials": [{{}}], "scenes""#))
}

const USED: &str = r#""extensionsUsed": ["KHR_animation_pointer", "KHR_node_visibility"]"#;

pub fn glb(json: &str) -> Vec<u8> {
    let json = json.replace(r#""uri": "arm.bin", "#, "").into_bytes();
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: json.into(), bin: Some(buffer(10.0).into()) }.to_vec().unwrap()
}

/// A `.meta` file as Bevy writes it.
fn meta(settings: &str) -> Vec<u8> {
    let loader = GltfLoader::type_path();
    format!(
        r#"(meta_format_version: "1.0", asset: Load(loader: "{loader}", settings: ({settings})))"#
    )
    .into()
}

fn sword(game: &Game, arm: Entity) -> Option<Vec3> {
    game.named(arm, "sword").map(|sword| game.place(sword))
}

#[track_caller]
fn wait_for_sword(game: &mut Game, arm: Entity, place: [f32; 3]) {
    game.until(|game| sword(game, arm).is_some_and(|at| at.distance(place.into()) < 0.01));
}

#[test]
fn a_gltf_with_pointer_channels_loads_as_a_scene() {
    let required = format!("{USED}, {}", USED.replace("Used", "Required"));
    let mut game = Game::new();
    game.write("with-meta.gltf.meta", meta(""));
    for (file, bytes) in [
        ("used.gltf", with_pointer(USED).into()),
        ("required.gltf", with_pointer(&required).into()),
        ("used.glb", glb(&with_pointer(USED))),
        ("required.glb", glb(&with_pointer(&required))),
        ("with-meta.gltf", with_pointer(USED).into()),
    ] {
        game.write(file, bytes);
        let arm = game.ready(game.scene(file));
        assert_near(sword(&game, arm).unwrap(), [0.0, 2.0, 0.0]);
        let extras = game.get::<GltfExtras>(game.named(arm, "hat").unwrap());
        assert_eq!(extras.value, r#"{"z": 1.50, "a": 2}"#);

        let whole = game.load::<Gltf>(file);
        game.until(|game| game.assets().is_loaded_with_dependencies(&whole));
        let whole = game.world().resource::<Assets<Gltf>>().get(&whole).unwrap();
        let clips = game.world().resource::<Assets<AnimationClip>>();
        assert_eq!(clips.get(&whole.named_animations["turn"]).unwrap().curves().len(), 1);
        assert_eq!(errors(file), [""; 0]);
    }
    let ball = game.ready((game.scene("morph.glb"), game.animated("morph.glb").playing("pulse")));
    assert!(game.named(ball, "ball").is_some());
}

/// An app that has yet to finish, with no renderer.
fn bare_app(folder: std::path::PathBuf) -> App {
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.display().to_string(), ..default() };
    app.add_plugins((MinimalPlugins, assets, bevy::mesh::MeshPlugin))
        .add_plugins(bevy::world_serialization::WorldSerializationPlugin)
        .init_asset::<AnimationClip>();
    app
}

#[test]
fn the_gltf_plugins_settings_hold_in_either_order_and_for_loads_before_the_app_starts() {
    use bevy::gltf::{GltfPlugin, convert_coordinates::GltfConvertCoordinates};
    let mut game = Game::new();
    game.write("early.gltf", with_pointer(USED));
    for is_first in [true, false] {
        let convert_coordinates = GltfConvertCoordinates { rotate_scene_entity: true, ..default() };
        let gltf = GltfPlugin { convert_coordinates, ..default() };
        let mut app = bare_app(game.path("assets"));
        match is_first {
            true => app.add_plugins((gltf, AnimbakePlugin::default())),
            false => app.add_plugins((AnimbakePlugin::default(), gltf)),
        };
        let server = app.world().resource::<AssetServer>().clone();
        let scene = server.load::<WorldAsset>("early.gltf#Scene0");
        app.finish();
        app.cleanup();
        game.until(|_| {
            app.update();
            server.is_loaded(&scene)
        });
        let scene = &app.world().resource::<Assets<WorldAsset>>().get(&scene).unwrap().world;
        let root = scene
            .iter_entities()
            .find(|own| own.contains::<Children>() && !own.contains::<ChildOf>());
        assert_near(root.unwrap().get::<Transform>().unwrap().rotation * Vec3::Z, [0.0, 0.0, -1.0]);
    }
}

const TURNED: &str = "convert_coordinates: Some((rotate_scene_entity: true, rotate_meshes: false))";

#[test]
fn a_gltf_with_a_meta_file_gives_its_blob_and_keeps_its_settings() {
    for processes in [false, true] {
        let files = vec![("arm.gltf.meta", meta(TURNED))];
        let mut game = Game::with(Options { processes, files, ..default() });
        let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
        game.advance(0.5);
        assert_near(sword(&game, arm).unwrap(), [-5.0, 2.0, 0.0]);

        if !processes {
            game.write("arm.bin", buffer(20.0));
            game.assets().reload("arm.gltf");
            wait_for_sword(&mut game, arm, [-10.0, 2.0, 0.0]);
        }
    }
}

#[test]
fn a_gltf_gives_its_blob_under_the_asset_processor_with_no_scene() {
    let mut game = Game::with(Options { processes: true, ..default() });
    let lent = game.load("arm.gltf");
    let arm = game.ready(Animated::new(lent).playing("slide"));
    game.advance(0.5);
    assert_near(hand(&game, arm), [5.0, 1.0, 0.0]);
}

#[test]
fn a_bad_gltf_with_a_meta_file_says_why_and_keeps_no_calls() {
    let files = vec![
        ("holed.gltf.meta", meta("")),
        ("holed.gltf", GLTF.replace("arm.bin", "hole.bin").into()),
    ];
    let mut game = Game::with(Options { files, ..default() });
    let arm = game.spawn(game.animated("holed.gltf").playing("slide"));
    game.until(|_| !errors("holed.gltf was not baked").is_empty());
    game.edit::<Animated>(arm).play("turn");
    game.advance(0.1);
    let [error] = &errors("holed.gltf was not baked")[..] else { panic!("{:?}", errors("holed")) };
    assert!(error.contains("hole.bin"), "{error}");

    game.write("holed.gltf", GLTF);
    game.assets().reload("holed.gltf");
    game.until(|game| !game.get::<Animated>(arm).is_loading());
    assert_eq!(game.playing(arm), ["slide"]);
}

#[test]
fn meta_files_of_an_earlier_release_still_name_the_loader_and_the_processor() {
    let load = r#"Load(loader: "bevy_animbake::blob::BlobLoader", settings: ())"#;
    let process = r#"Process(processor: "bevy_asset::processor::process::LoadTransformAndSave<bevy_animbake::blob::BlobLoader, bevy_asset::transformer::IdentityAssetTransformer<bevy_animbake::blob::Blob>, bevy_animbake::bake::BlobSaver>", settings: (loader_settings: (), transformer_settings: (), saver_settings: ()))"#;
    for (processes, action) in [(false, load), (true, process)] {
        let meta = format!(r#"(meta_format_version: "1.0", asset: {action})"#);
        let files = vec![("arm.animbake", RECIPE.into()), ("arm.animbake.meta", meta.into())];
        let mut game = Game::with(Options { processes, files, ..default() });
        let arm = game.ready(game.animated("arm.animbake").playing("slide"));
        assert_eq!(game.playing(arm), ["slide"]);
    }
}

#[test]
fn a_clip_of_any_name_loads_by_label() {
    let mut game = Game::new();
    for (number, (name, labels)) in [
        ("Walk#7", &["Walk%237", "Walk#7"][..]),
        ("#a#b", &["%23a%23b", "#a#b"]),
        ("last#", &["last%23"]),
        ("rig://walk", &["rig%3A//walk"]),
        ("Armature|mixamo.com/Layer 0?.glb%23", &["Armature|mixamo.com/Layer 0?.glb%23"]),
    ]
    .into_iter()
    .enumerate()
    {
        game.write(&format!("{number}.gltf"), GLTF.replace("\"turn\"", &format!("{name:?}")));
        let file = format!("{number}.animbake");
        game.write(&file, format!("source = '{number}.gltf'"));
        let paths = labels.iter().map(|label| AssetPath::from(format!("{file}#{label}")));
        for path in paths.chain([AssetPath::from(file.clone()).with_label(name)]) {
            let clip = game.assets().load::<BlobClip>(path);
            let arm = game.ready(game.animated("arm.gltf").playing(clip));
            game.until(|game| game.playing(arm) == [name]);
        }
    }
}

/// A process has one log, so this runs itself again to read all of it.
#[test]
fn the_bakers_notes_reach_the_log_and_no_warning_does() {
    const FOLDER: &str = "ANIMBAKE_TEST_ASSETS";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let mut app = bare_app(folder.into());
        app.insert_resource(bevy::image::CompressedImageFormatSupport(default()));
        app.add_plugins((bevy::log::LogPlugin::default(), bevy::gltf::GltfPlugin::default()));
        app.add_plugins(AnimbakePlugin::default()).finish();
        let server = app.world().resource::<AssetServer>().clone();
        let blob = server.load::<Blob>("noted.animbake");
        while server.load_state(&blob).is_loading() {
            app.update();
        }
        return;
    }
    let game = Game::new();
    game.write("long.gltf", of_length(3).replace("turn", "swing").replace("slide", "skid"));
    game.write("noted.animbake", "source = 'arm.gltf'\nclip-files = ['long.gltf']");
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["the_bakers_notes_reach_the_log", "--nocapture"]).env_remove("RUST_LOG");
    let output = again.env(FOLDER, game.path("assets")).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !log.contains("WARN"), "{log}");
    let is_note = |line: &str| {
        ["INFO", "noted.animbake", "long.gltf: bound by name"].iter().all(|own| line.contains(own))
    };
    assert!(log.lines().any(is_note), "{log}");
}
