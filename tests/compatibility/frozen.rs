//! The frozen blobs, manifest and saves open whole, and give the poses worked out from their sources.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use animbake::*;
use animbake_tests::{assert_near, fixture};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::support::{GLOW, LAMP, Project, ROBOT, files, frozen, robot};

/// The clips' 0.01 mm, as a turn of a node's shell, with room for a blend of several.
const CLOSE: f32 = 5e-4;

#[derive(Deserialize)]
struct ExpectedClip {
    name: String,
    duration: f32,
    fps: f64,
    r#loop: bool,
    additive: bool,
    events: Vec<ExpectedMarker>,
    sync_markers: Vec<ExpectedMarker>,
    samples: Vec<Sample>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct ExpectedMarker {
    name: String,
    time: f32,
    end: Option<f32>,
    payload: String,
}

#[derive(Deserialize)]
struct Sample {
    time: f64,
    root_motion: [f32; 4],
    #[serde(flatten)]
    pose: ExpectedPose,
}

#[derive(Deserialize)]
struct ExpectedPose {
    locals: BTreeMap<String, [f32; 10]>,
    weights: BTreeMap<String, [f32; 2]>,
    tracks: BTreeMap<String, [f32; 3]>,
    skinned: Vec<[f32; 3]>,
}

fn read<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&fs::read(frozen(name)).unwrap()).unwrap()
}

fn expected<T: DeserializeOwned>(key: &str) -> T {
    serde_json::from_value(read::<serde_json::Value>("expected.json")[key].take()).unwrap()
}

fn assert_pose(pose: &Pose, expected: &ExpectedPose) {
    let rig = pose.rig();
    assert_eq!(rig.node_count(), expected.locals.len());
    for (name, local) in &expected.locals {
        let mut got = pose.local(rig.node(name).unwrap());
        got.rotation = got.rotation.map(|c| c * got.rotation[3].signum());
        assert_near(bytemuck::cast(got), *local, CLOSE);
    }
    // Floats are stored within a thousandth of their range.
    for (name, weights) in &expected.weights {
        assert_near(pose.weights(rig.node(name).unwrap()).try_into().unwrap(), *weights, 1e-3);
    }
    for (name, track) in &expected.tracks {
        assert_near(pose.track(name).unwrap().try_into().unwrap(), *track, 1e-3);
    }
    let mut skin = Skin::new(&rig);
    skin.update(pose);
    assert_eq!(skin.matrices().len(), expected.skinned.len());
    for (matrix, point) in skin.matrices().iter().zip(&expected.skinned) {
        assert_near(matrix.transform_point([0.1, 1.0, 0.2]), *point, CLOSE);
    }
}

fn described(markers: &[Marker]) -> Vec<ExpectedMarker> {
    let described = markers.iter().map(|marker| ExpectedMarker {
        name: marker.name().into(),
        time: marker.time().as_secs() as f32,
        end: marker.end().map(|end| end.as_secs() as f32),
        payload: marker.payload().into(),
    });
    described.collect()
}

fn assert_blobs(folder: &Path) {
    for blob in [ROBOT, LAMP] {
        let library = Library::open(folder.join(blob)).unwrap();
        let clips: Vec<ExpectedClip> = expected(blob);
        assert_eq!(library.clips().len(), clips.len());
        let mut pose = Pose::new(&library.rig());
        for expected in clips {
            let clip = library.clip(&expected.name).unwrap();
            assert_near([clip.duration().as_secs() as f32], [expected.duration], 1e-6);
            assert_eq!(clip.fps(), expected.fps);
            assert_eq!(
                (clip.is_looping(), clip.is_additive()),
                (expected.r#loop, expected.additive)
            );
            assert_eq!(described(clip.events()), expected.events);
            assert_eq!(described(clip.sync_markers()), expected.sync_markers);
            for sample in expected.samples {
                println!("{} at {}", expected.name, sample.time);
                pose.sample(&clip, secs(sample.time)).unwrap();
                assert_pose(&pose, &sample.pose);
                let moved = clip.root_motion(secs(sample.time));
                let [x, y, z] = moved.translation;
                assert_near([x, y, z, moved.yaw], sample.root_motion, CLOSE);
            }
        }
    }
}

fn assert_shows(player: &Player, expected: &ExpectedPose) {
    let mut pose = Pose::new(&player.rig());
    Sampler::new().sample([(player, &mut pose)]);
    assert_pose(&pose, expected);
}

#[test]
fn no_frozen_file_has_changed() {
    let root = fixture("frozen");
    let line = |file: &Path| {
        let name = file.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        format!("{:08x}  {name}", crc32fast::hash(&fs::read(file).unwrap()))
    };
    let files = files(&root).into_iter().filter(|file| file.parent() != Some(&root));
    let found: BTreeSet<_> = files.map(|file| line(&file)).collect();
    let list = fs::read_to_string(root.join("checksums.txt")).unwrap();
    let listed: BTreeSet<_> = list.lines().map(String::from).collect();
    let lost: Vec<_> = listed.difference(&found).collect();
    assert!(lost.is_empty(), "these were changed or removed; restore them: {lost:#?}");
    let new: Vec<_> = found.difference(&listed).collect();
    assert!(new.is_empty(), "add these to fixtures/frozen/checksums.txt: {new:#?}");
}

#[test]
fn the_frozen_blobs_hold_their_sources_poses() {
    assert_blobs(&frozen(""));
    assert_blobs(&fixture("frozen/format-2"));
}

#[test]
fn the_frozen_blobs_keep_their_rig_and_their_report() {
    let rig = robot().rig();
    let walk = robot().clip("walk").unwrap();
    let sources = ["hand", "arm", "foot", "face", "hips", "root"].map(|n| rig.node(n).unwrap());
    assert_eq!(sources.map(|node| rig.source_index(node)), [0, 1, 2, 3, 4, 5]);
    assert!(rig.morph_targets(sources[3]).eq(["smile", "blink"]));
    // The box reaches from the root to the hand's x and the face's y.
    assert_near([rig.size()], [(0.2 + 0.3 * 0.3f32.cos()).hypot(1.6)], 1e-5);
    assert_near([walk.tolerance()], [1e-5], 1e-9);
    assert!(walk.error() > 0.0 && walk.error() < 0.005 * rig.size());
}

#[test]
fn the_frozen_manifest_accepts_its_blobs_and_bakes_the_same_poses() {
    let project = Project::new();
    project.run(0, "check");
    fs::remove_dir_all(project.path("baked")).unwrap();
    project.run(0, "build");
    assert_blobs(&project.path(""));
}

/// The calls that led to `player.json`.
fn busy_player(robot: &Library) -> Result<Player, Error> {
    let gait = BlendSpace::line(2, [(1.0, robot.clip("walk")?), (3.0, robot.clip("run")?)])?;
    let mut player = Player::new(&gait);
    player.set_parameter(2, 1.5);
    let arm = Mask::subtree(&robot.rig(), "arm", 0)?;
    let layer = player.add_layer(Layer::local().masked(&arm).weight(0.75))?;
    player.fade_layer(layer, robot.clip("attack")?, Time::ZERO)?;
    let layer = player.add_layer(Layer::additive())?;
    player.fade_layer(layer, robot.clip("lean")?, Time::ZERO)?;
    player.step(secs(0.4), |_| {});
    player.fade_to(robot.clip("turn")?, Fade::new(secs(0.4), Ease::Linear))?;
    player.step(secs(0.1), |_| {});
    Ok(player)
}

#[test]
fn the_saved_player_plays_on_as_one_never_saved_does() {
    let [at_once, later]: [ExpectedPose; 2] = expected("player");
    let loaded = read::<SavedPlayer>("player.json").load(&robot()).unwrap();
    for mut player in [busy_player(&robot()).unwrap(), loaded] {
        assert_shows(&player, &at_once);
        let mut heard = Vec::new();
        player.step(secs(0.2), |event| {
            heard.push((event.kind, event.layer, event.name().to_owned()))
        });
        assert_eq!(heard, [(ClipEventKind::End, 1, "hit".to_owned())]);
        assert_shows(&player, &later);
    }
}

/// The calls that led to `paused-player.json`, which fills the fields that `player.json` does not.
fn paused_player(robot: &Library) -> Result<Player, Error> {
    let corners = [([0.0, 0.0], "hop"), ([1.0, 0.0], "walk"), ([0.0, 1.0], "run")];
    let plane = BlendSpace::plane([0, 15], corners.map(|(at, n)| (at, robot.clip(n).unwrap())))?;
    let mut player = Player::new(plane.looped().speed(0.7));
    player.set_parameter(0, 0.25);
    player.set_parameter(15, 0.125);
    let mask = Mask::subtree(&robot.rig(), "arm", 1)?.with_track(GLOW, 0.5)?;
    let layer = player.add_layer(Layer::model_space().masked(&mask))?;
    let attack = robot.clip("attack")?.ping_pong().repeat(3).held_on_frames();
    player.fade_layer(layer, attack, Fade::new(secs(0.1), Ease::Steps(2)))?;
    player.step(secs(0.45), |_| {});
    let wave = robot.clip("wave")?.once().speed(-1.0);
    player.fade_layer(layer, wave, Fade::new(secs(1), Ease::CubicBezier(0.4, 0.0, 0.6, 1.0)))?;
    player.pause();
    Ok(player)
}

#[test]
fn the_paused_player_resumes_as_one_never_saved_does() {
    let robot = robot();
    let loaded = read::<SavedPlayer>("paused-player.json").load(&robot).unwrap();
    assert!(loaded.is_paused());
    let [loaded, live] = [loaded, paused_player(&robot).unwrap()].map(|mut player| {
        let mut heard = Vec::new();
        let mut pose = Pose::new(&robot.rig());
        player.resume();
        player.step(secs(0.7), |event| heard.push((event.kind, event.name().to_owned())));
        Sampler::new().sample([(&player, &mut pose)]);
        (heard, pose)
    });
    assert_eq!(loaded.0, live.0);
    assert!(loaded.0.contains(&(ClipEventKind::End, "hit".into())));
    for (loaded, live) in loaded.1.matrices().iter().zip(live.1.matrices()) {
        assert_near(loaded.to_cols_array(), live.to_cols_array(), 1e-5);
    }
    let glow = |pose: &Pose| <[f32; 3]>::try_from(pose.track(GLOW).unwrap()).unwrap();
    assert_near(glow(&loaded.1), glow(&live.1), 1e-5);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Walk,
    Attack,
    Wave,
}

fn fighter(robot: &Library) -> Result<Machine, Error> {
    Machine::builder(Mode::Walk)
        .state(Mode::Walk, State::new(robot.clip("walk")?))
        .state(Mode::Attack, State::new(robot.clip("attack")?).priority(1).fade(Time::ZERO))
        .state(Mode::Wave, State::new(robot.clip("wave")?).fade(Time::ZERO))
        .build()
}

/// The calls that led to `machine.json`.
fn busy_machine(robot: &Library) -> (Machine, Player) {
    let mut machine = fighter(robot).unwrap();
    let mut player = machine.player();
    machine.try_set(Mode::Attack).unwrap();
    machine.step(&mut player, secs(0.5), |_| {});
    let _ = machine.buffer(Mode::Wave, secs(1.0));
    (machine, player)
}

#[test]
fn the_saved_machine_ends_its_attack_and_takes_its_buffered_request() {
    let [at_once, later]: [ExpectedPose; 2] = expected("machine");
    let (robot, (machine, player)) = (robot(), read::<(SavedMachine, SavedPlayer)>("machine.json"));
    let loaded = (machine.load(&fighter(&robot).unwrap()).unwrap(), player.load(&robot).unwrap());
    for (mut machine, mut player) in [busy_machine(&robot), loaded] {
        assert_eq!(machine.state(), Some(Mode::Attack));
        assert_shows(&player, &at_once);
        machine.step(&mut player, secs(0.75), |_| {});
        assert_eq!(machine.state(), Some(Mode::Wave));
        assert_shows(&player, &later);
    }
}
