//! A yard, stairs and a gate, and standing on them.

use bevy::prelude::*;
use bevy_animbake::animbake::{Error, Rig};
use bevy_animbake::prelude::*;

const STEPS: u8 = 6;
const RISE: f32 = 0.15;
const TREAD: f32 = 0.4;
/// The stairs climb towards -Z from here.
const FOOT_OF_STAIRS: f32 = -3.0;
pub const TOP: f32 = STEPS as f32 * RISE;

#[derive(Component)]
pub struct Gate;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(BeforeModifiers, (climb, place_feet).chain().in_set(ModifierSystems::Ground));
}

/// The point of the ground under `at`. A game with physics would cast a ray.
pub fn ground(at: Vec3) -> Vec3 {
    at.with_y((RISE * ((FOOT_OF_STAIRS - at.z) / TREAD).ceil()).clamp(0.0, TOP))
}

pub fn feet(rig: &Rig) -> Result<FootPlacement, Error> {
    let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    Ok(FootPlacement::new(rig, "hips", legs)?.locked())
}

fn climb(mut characters: Query<&mut Transform, With<RootMotion>>) {
    for mut place in &mut characters {
        place.translation = ground(place.translation);
    }
}

fn place_feet(mut feet: Feet) {
    feet.find_ground(|foot| Some(Ground::level(ground(foot.ray.origin))));
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let block = |size: Vec3, centre: Vec3, color: Color| {
        let material = MeshMaterial3d(assets.add(StandardMaterial::from(color)));
        (
            Mesh3d(assets.add(Cuboid::from_size(size).into())),
            material,
            Transform::from_translation(centre),
        )
    };
    commands.spawn(block(vec3(40.0, 1.0, 40.0), Vec3::Y * -0.5, Color::srgb(0.35, 0.5, 0.3)));
    for step in (0..STEPS).map(f32::from) {
        let centre = vec3(0.0, (step + 0.5) * RISE, FOOT_OF_STAIRS - step * TREAD - 10.0);
        commands.spawn(block(vec3(40.0, RISE, 20.0), centre, Color::srgb(0.6, 0.57, 0.52)));
    }
    let gate =
        block(vec3(3.0, 2.5, 0.2), vec3(0.0, TOP + 1.25, -9.0), Color::srgb(0.4, 0.25, 0.15));
    commands.spawn((Gate, gate));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
}
