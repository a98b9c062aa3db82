//! A player character on the keyboard: a graph, root motion, warping, feet, IK, springs and a shield.
//!
//! `fixtures/hero.graph.toml` has its states and its modifiers, and this program sets the parameters.
//! It steps by fixed time, and is drawn between steps. Run it with `cargo run --example hero`.

use animbake::FootPlacement;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_animbake::BeforeModifiers;
use bevy_animbake::prelude::*;

const HELP: &str = "W walk, Shift run, A D turn, Space vault, J strike, E wave, K die or get up";
/// How far along Z the wall stands.
const WALL: f32 = 6.5;
/// What the hero looks at when it is near.
const LAMP: Vec3 = vec3(2.5, 2.2, 4.0);

fn main() {
    let fixtures = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures").into(),
        ..default()
    };
    let window = WindowPlugin {
        primary_window: Some(Window { title: HELP.into(), ..default() }),
        ..default()
    };
    App::new()
        .add_plugins((DefaultPlugins.set(fixtures).set(window), AnimbakePlugin::fixed()))
        .add_systems(Startup, (spawn_hero, spawn_level))
        .add_systems(Update, press_buttons)
        .add_systems(FixedUpdate, (steer, end_hit_stop))
        .add_systems(BeforeModifiers, stand_on_ground)
        .add_systems(
            PostUpdate,
            follow.after(AnimbakeSystems::Apply).before(TransformSystems::Propagate),
        )
        .run();
}

#[derive(Component, Default)]
struct Hero {
    /// How many more seconds a blow freezes it for.
    hit_stop: f32,
}

fn spawn_hero(mut commands: Commands, assets: Res<AssetServer>) {
    let buckler = (
        Attachment::to("forearm_l").unscaled().offset(Transform::from_xyz(0.06, -0.12, 0.0)),
        Mesh3d(assets.add(Cuboid::new(0.02, 0.25, 0.25).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from(Color::WHITE))),
    );
    let animated = Animated::new(assets.load("baked/hero.animblob")).with_graph("hero");
    commands
        .spawn((
            WorldAssetRoot(assets.load("sources/hero.glb#Scene0")),
            animated,
            children![buckler],
        ))
        .insert((Hero::default(), RootMotion::applied(), RootWarp(default()), TimeScale::new(1.0)))
        .observe(|event: On<ClipEvent>, mut hero: Single<&mut Hero>| {
            if event.name() == "hit" {
                hero.hit_stop = 0.12;
            }
        })
        .observe(|event: On<StateEvent>| info!("{:?}", event.event));
}

/// It runs in each frame and not in each step, so that no press is missed.
fn press_buttons(
    keys: Res<ButtonInput<KeyCode>>,
    hero: Single<(&mut Player, &Machine, &mut RootWarp, &Transform)>,
) -> Result {
    let (mut player, machine, mut warp, place) = hero.into_inner();
    if keys.just_pressed(KeyCode::KeyJ) {
        player.set_flag("attack", true)?;
    }
    if keys.just_pressed(KeyCode::KeyE) {
        player.set_flag("wave", true)?;
    }
    if keys.just_pressed(KeyCode::Space) && machine.is_in("move") {
        // Near the wall, the leap is stretched to land just past it.
        let (ahead, to_wall) = (place.rotation * Vec3::Z, WALL - place.translation.z);
        let is_near = (0.0..2.5).contains(&(to_wall / ahead.z));
        let length = if is_near { to_wall / ahead.z + 1.2 } else { 2.5 };
        warp.set("leap", place.translation + ahead * length, None);
        player.set_flag("vault", true)?;
    }
    if keys.just_pressed(KeyCode::KeyK) {
        let was_dead = machine.is_in("dead");
        player.set_flag("alive", was_dead)?;
    }
    Ok(())
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    hero: Single<(&mut Player, &Machine, &mut Transform)>,
) -> Result {
    let (mut player, machine, mut place) = hero.into_inner();
    let held = |key| f32::from(keys.pressed(key));
    player.set_number("speed", held(KeyCode::KeyW) * (1.2 + 2.3 * held(KeyCode::ShiftLeft)))?;
    player.set_flag("curious", place.translation.distance(LAMP) < 4.5)?;
    if machine.is_in("move") {
        place.rotate_y(2.5 * (held(KeyCode::KeyA) - held(KeyCode::KeyD)) * time.delta_secs());
    }
    Ok(())
}

fn end_hit_stop(time: Res<Time>, hero: Single<(&mut Hero, &mut TimeScale)>) {
    let (mut hero, mut scale) = hero.into_inner();
    scale.set(f32::from(hero.hit_stop <= 0.0));
    hero.hit_stop -= time.delta_secs();
}

/// The height of the hills. A game would cast a ray.
fn height(at: Vec3) -> f32 {
    0.16 * (1.2 * at.z).sin() + 0.14 * (2.4 * at.x + 0.5 * at.z).sin()
}

/// It runs before the modifiers, so it finds the feet where the clips put them.
fn stand_on_ground(hero: Single<(&mut Transform, &Pose, &mut Modifiers)>) {
    let (mut place, pose, mut modifiers) = hero.into_inner();
    place.translation.y = height(place.translation);
    let cast_ray_down = |point: [f32; 3]| {
        let at = Vec3::from(point);
        let fall = |along: Vec3| height(at) - height(at + 0.01 * along);
        Some((height(at), [fall(Vec3::X), 0.01, fall(Vec3::Z)]))
    };
    let place = animbake::Transform::new(place.translation, place.rotation, place.scale);
    modifiers.get_mut::<FootPlacement>("feet").unwrap().find_ground(pose, &place, cast_ray_down);
}

/// Here in the frame, the hero's `Transform` is the one that is drawn.
fn follow(
    hero: Single<&Transform, With<Hero>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Hero>)>,
) {
    let target = hero.translation.with_y(0.9);
    **camera =
        Transform::from_translation(target + vec3(-3.6, 1.3, 2.0)).looking_at(target, Vec3::Y);
}

fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
    let mut hills = Plane3d::default().mesh().size(40.0, 40.0).subdivisions(160).build();
    if let Some(VertexAttributeValues::Float32x3(points)) =
        hills.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        points.iter_mut().for_each(|point| point[1] = height(Vec3::from(*point)));
    }
    for (mesh, color, at) in [
        (hills.with_computed_normals(), Color::srgb(0.35, 0.5, 0.3), Vec3::ZERO),
        (Cuboid::new(6.0, 1.6, 0.3).into(), Color::srgb(0.6, 0.55, 0.5), Vec3::Z * WALL),
        (Sphere::new(0.12).into(), Color::srgb(1.0, 0.85, 0.3), LAMP),
    ] {
        let material = MeshMaterial3d(assets.add(StandardMaterial::from(color)));
        commands.spawn((Mesh3d(assets.add(mesh)), material, Transform::from_translation(at)));
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(-1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted));
}
