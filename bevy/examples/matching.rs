//! A character made of raw capture, on the keyboard.
//!
//! `cargo run --release --example matching -- FOLDER CHARACTER.glb` matches motion from the BVH and FBX
//! takes in a folder. Leave out the character, or both, for those of the fixtures.

use std::path::{Path, PathBuf};

use animbake::Library;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_animbake::prelude::*;

const HELP: &str = "W A S D walk, Shift run, Space keep facing away";
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/sources");
const WALK: f32 = 1.2;
const RUN: f32 = 3.2;

fn main() -> Result {
    let path = |place: usize, usual: &str| {
        let given = std::env::args_os().nth(place).map(PathBuf::from);
        std::path::absolute(given.unwrap_or(Path::new(FIXTURES).join(usual)))
    };
    let (takes, character) = (path(1, "takes")?, path(2, "humanoid.glb")?);
    let library = bake(&character, &takes)?;
    let (folder, file) = character.parent().zip(character.file_name()).ok_or("no character")?;
    let scene = GltfAssetLabel::Scene(0).from_asset(PathBuf::from(file));

    let assets = AssetPlugin { file_path: folder.display().to_string(), ..default() };
    let window = WindowPlugin {
        primary_window: Some(Window { title: HELP.into(), ..default() }),
        ..default()
    };
    let spawn_hero = move |mut commands: Commands, assets: Res<AssetServer>| {
        commands.spawn((WorldAssetRoot(assets.load(scene.clone())), hero(&assets, &library)));
    };
    App::new()
        .add_plugins((DefaultPlugins.set(assets).set(window), AnimbakePlugin::default()))
        .add_systems(Startup, (spawn_hero, spawn_level))
        .add_systems(Update, (steer, draw_path))
        .add_systems(
            PostUpdate,
            follow.after(AnimbakeSystems::Apply).before(TransformSystems::Propagate),
        )
        .run();
    Ok(())
}

/// A game would bake once, with `animbake bake`, and load the blob.
pub fn bake(character: &Path, folder: &Path) -> Result<Library> {
    let files = folder.read_dir().map_err(|cause| format!("{}: {cause}", folder.display()))?;
    let mut takes = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    takes.retain(|take| {
        let kind = take.extension().unwrap_or_default().to_ascii_lowercase();
        kind == "bvh" || kind == "fbx"
    });
    takes.sort();
    let bake =
        takes.iter().fold(animbake_cli::Bake::new(character), |own, take| own.clip_file(take));

    // The takes are the clips that the character does not have by itself.
    let own = Library::from_bytes(animbake_cli::Bake::new(character).to_bytes()?)?;
    let all = Library::from_bytes(bake.to_bytes()?)?;
    let names: Vec<_> =
        all.clips().skip(own.clips().len()).map(|it| it.name().to_owned()).collect();
    if names.is_empty() {
        return Err(format!("{} has no BVH or FBX takes", folder.display()).into());
    }
    let scratch = tempfile::tempdir()?;
    let graph = scratch.path().join("roam.graph.toml");
    let names = serde_json::to_string(&names)?;
    std::fs::write(&graph, format!("start = 'roam'\nstates.roam.match = {names}"))?;
    Ok(Library::from_bytes(bake.graph(graph).to_bytes()?)?)
}

/// A character that `steer` moves.
pub fn hero(assets: &AssetServer, library: &Library) -> impl Bundle {
    (Animated::new(assets.add(library.clone().into())).with_graph("roam"), RootMotion::applied())
}

/// The camera looks along -Z.
pub fn steer(keys: Res<ButtonInput<KeyCode>>, mut machine: Single<&mut Machine>) {
    let held = |key| f32::from(keys.pressed(key));
    let way = vec3(
        held(KeyCode::KeyD) - held(KeyCode::KeyA),
        0.0,
        held(KeyCode::KeyS) - held(KeyCode::KeyW),
    );
    let speed = if keys.pressed(KeyCode::ShiftLeft) { RUN } else { WALK };
    let facing = Vec3::NEG_Z * held(KeyCode::Space);
    machine.steer(Steering::new(way.normalize_or_zero() * speed).facing(facing));
}

fn draw_path(hero: Single<(&Machine, &Transform)>, mut gizmos: Gizmos) {
    let (machine, place) = *hero;
    let path = machine.last_match().into_iter().flat_map(|found| found.path);
    let points = [place.translation].into_iter().chain(path.map(|[x, z, _]| vec3(x, 0.0, z)));
    gizmos.linestrip(points.map(|point| point.with_y(0.02)), Color::srgb(1.0, 0.5, 0.8));
    let flat = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let floor = Isometry3d::new(place.translation.round().with_y(0.01), flat);
    gizmos.grid(floor, UVec2::splat(40), Vec2::ONE, Color::srgb(0.2, 0.3, 0.2));
}

fn follow(
    hero: Single<&Transform, With<Animated>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Animated>)>,
) {
    let target = hero.translation.with_y(0.9);
    **camera =
        Transform::from_translation(target + vec3(0.0, 1.8, 4.5)).looking_at(target, Vec3::Y);
}

fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
    let floor = assets.add(Plane3d::default().mesh().size(1000.0, 1000.0).build());
    let grass = assets.add(StandardMaterial::from(Color::srgb(0.35, 0.5, 0.3)));
    commands.spawn((Mesh3d(floor), MeshMaterial3d(grass)));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted));
}
