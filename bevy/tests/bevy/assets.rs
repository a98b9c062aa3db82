//! Blobs as assets: labels, other files' clips, baking, reloads and damage.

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

/// Where a node is in model space.
fn node(game: &Game, character: Entity, name: &str) -> Vec3 {
    let pose = game.get::<Pose>(character);
    pose.matrices()[pose.rig().node(name).unwrap()].translation().into()
}

#[test]
fn clips_of_a_humanoid_with_other_names_are_retargeted_by_body_parts() {
    let bytes = std::fs::read(fixture("sources/humanoid.glb")).unwrap();
    let mut file = gltf::Glb::from_slice(&bytes).unwrap();
    let mut json = String::from_utf8(file.json.to_vec()).unwrap().replace("\"walk\"", "\"stride\"");
    for (end, side) in [("l", "Left"), ("r", "Right")] {
        let parts = ["shoulder", "upper_arm", "forearm", "hand", "thigh", "shin", "foot"];
        for (old, new) in
            parts.iter().zip(["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"])
        {
            json = json.replace(&format!("\"{old}_{end}\""), &format!("\"mixamorig:{side}{new}\""));
        }
    }
    file.json = json.into_bytes().into();
    let mut game = Game::new();
    game.write("mixamo.glb", file.to_vec().unwrap());

    let lent = game.animated("humanoid.glb").with_clips(game.load("mixamo.glb")).playing("stride");
    let borrower = game.ready(lent);
    let owner = game.ready(game.animated("humanoid.glb").playing("walk"));
    assert_eq!(game.playing(borrower), ["stride"]);
    for _ in 0..5 {
        game.advance(0.15);
        for name in ["foot_l", "foot_r", "hand_l", "head"] {
            let gap = node(&game, borrower, name).distance(node(&game, owner, name));
            assert!(gap < 0.01, "{name} is {gap} away");
        }
    }
}

#[test]
fn a_clip_that_would_move_nothing_logs_one_error() {
    let mut game = Game::new();
    // Only a node that the arm lacks moves.
    let flag = GLTF
        .replace("\"tip\"", "\"flag\"")
        .replace(r#""node": 1, "path": "rotation""#, r#""node": 4, "path": "rotation""#);
    game.write("flag.gltf", flag.replace("\"turn\"", "\"flutter\""));
    game.write("gem.gltf", GLTF.replace("\"name\": \"", "\"name\": \"gem_x"));
    for (file, clip, why) in
        [("flag.gltf", "flutter", "flag"), ("gem.gltf", "gem_xturn", "gem_xshoulder")]
    {
        let arm = game.ready(game.animated("arm.gltf").with_clips(game.load(file)));
        for _ in 0..3 {
            game.edit::<Animated>(arm).keep_playing(clip);
            game.advance(0.1);
        }
        let [error] = &errors(clip)[..] else { panic!("{:?}", errors(clip)) };
        assert!(error.contains("arm.gltf") && error.contains(why), "{error}");
        assert_eq!(game.playing(arm), [""; 0]);
    }
}

#[test]
#[ignore = "needs the corpus, whose folder ANIMBAKE_CORPUS names"]
fn the_knight_walks_by_the_universal_library() {
    let corpus =
        std::path::PathBuf::from(std::env::var("ANIMBAKE_CORPUS").expect("ANIMBAKE_CORPUS"));
    let mut game = Game::new();
    game.write("knight.glb", std::fs::read(corpus.join("kaykit-knight.glb")).unwrap());
    let mut moves = String::new();
    for file in std::fs::read_dir(corpus.join("universal-animation-library")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        game.write(name, std::fs::read(&path).unwrap());
        if name.ends_with(".gltf") {
            moves = name.to_owned();
        }
    }
    let walk = Play::new("Walk_Loop").looped();
    let knight =
        game.ready(game.animated("knight.glb").with_clips(game.load(&moves)).playing(walk));
    assert_eq!(game.playing(knight), ["Walk_Loop"]);

    let leg = node(&game, knight, "upperleg.l").distance(node(&game, knight, "foot.l"));
    let mut leads = Vec::new();
    for _ in 0..30 {
        game.advance(0.05);
        leads.push(node(&game, knight, "foot.l").z - node(&game, knight, "foot.r").z);
        let arm = node(&game, knight, "hand.l") - node(&game, knight, "upperarm.l");
        assert!(arm.normalize().y < -0.5, "his arm is held out, along {arm}");
    }
    assert!(leads.iter().any(|&lead| lead > leg / 2.0), "{leads:?}");
    assert!(leads.iter().any(|&lead| lead < -leg / 2.0), "{leads:?}");
}

/// The arm, with its hand so far from its shoulder.
fn of_length(length: u32) -> String {
    GLTF.replacen("[0, 1, 0]", &format!("[0, {length}, 0]"), 1)
}

#[test]
fn a_reload_that_changes_the_rig_logs_no_error_and_keeps_the_scenes_settings() {
    let mut game = Game::new();
    game.write("growing.gltf", GLTF);
    let turned = |settings: &mut GltfLoaderSettings| {
        settings.convert_coordinates.get_or_insert_default().rotate_scene_entity = true;
    };
    let scene = game.assets().load_builder().with_settings(turned).load("growing.gltf#Scene0");
    let sliding = Play::new("slide").starting_at(secs(0.5));
    let arm = game.ready((WorldAssetRoot(scene), game.animated("growing.gltf").playing(sliding)));
    for length in 2..5 {
        game.write("growing.gltf", of_length(length));
        game.assets().reload("growing.gltf");
        wait_for_sword(&mut game, arm, [-5.0, length as f32 + 1.0, 0.0]);
    }
    assert_eq!(errors("growing.gltf"), [""; 0]);
}

#[test]
fn a_scene_waits_for_a_blob_that_another_program_bakes_but_not_for_ever() {
    let mut game = Game::new();
    let bake = |game: &Game| {
        let bake = animbake_cli::Bake::new(game.path("assets/apart.gltf"));
        bake.write(game.path("assets/apart.animblob")).unwrap();
    };
    let export = |game: &mut Game, arm, length| {
        // Bevy ignores a scene's change that comes right after its last.
        (0..6).for_each(|_| game.advance(0.0));
        game.write("apart.gltf", of_length(length));
        game.assets().reload("apart.gltf#Scene0");
        let hand = |game: &Game| game.named(arm, "hand").map(|own| game.place(own).y);
        game.until(|game| hand(game) == Some(length as f32));
    };
    game.write("apart.gltf", GLTF);
    bake(&game);
    let sliding = Play::new("slide").starting_at(secs(0.5)).speed(0.0);
    let arm =
        game.ready((game.scene("apart.gltf"), game.animated("apart.animblob").playing(sliding)));

    export(&mut game, arm, 3);
    game.advance(1.0);
    bake(&game);
    game.assets().reload("apart.animblob");
    wait_for_sword(&mut game, arm, [5.0, 4.0, 0.0]);
    assert_eq!(errors("apart."), [""; 0]);

    export(&mut game, arm, 6);
    (0..3).for_each(|_| game.advance(3.0));
    assert_eq!(errors("apart.").len(), 1);
}

#[test]
fn a_file_that_is_saved_again_while_it_loads_ends_as_it_was_last_saved() {
    for holds_whole_file in [false, true] {
        let mut game = Game::new();
        game.write("hasty.gltf", GLTF);
        let _whole = holds_whole_file.then(|| game.load::<Gltf>("hasty.gltf"));
        let sliding = Play::new("slide").starting_at(secs(0.5));
        let arm =
            game.ready((game.scene("hasty.gltf"), game.animated("hasty.gltf").playing(sliding)));

        // The second save of each pair falls in another stage of the first one's reload.
        let mut length = 1;
        for frames in [1, 4, 7, 9] {
            for wait in [frames, 0] {
                length += 1;
                let size = if wait == 0 { 0 } else { 200_000 };
                game.write("next", of_length(length) + &" ".repeat(size));
                std::fs::rename(game.path("assets/next"), game.path("assets/hasty.gltf")).unwrap();
                game.assets().reload("hasty.gltf");
                (0..wait).for_each(|_| game.advance(0.0));
            }
            wait_for_sword(&mut game, arm, [5.0, length as f32 + 1.0, 0.0]);
        }
        assert_eq!(errors("hasty.gltf"), [""; 0]);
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
