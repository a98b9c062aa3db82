//! What the debug plugin draws, and what it tells inspectors.

use std::any::TypeId;
use std::path::Path;
use std::sync::{Arc, Mutex};

use bevy::camera::RenderTarget;
use bevy::color::palettes::basic::{AQUA, BLUE, FUCHSIA, LIME, RED, WHITE, YELLOW};
use bevy::color::palettes::css::ORANGE;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::gizmos::GizmoHandles;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_animbake::prelude::*;

use crate::modifiers::{LEGS, joint, left_arm};
use crate::support::*;

const COLORS: [Srgba; 8] = [WHITE, ORANGE, FUCHSIA, YELLOW, LIME, RED, AQUA, BLUE];
const HAND: Vec3 = vec3(1.35, 1.25, 0.35);
const POLE: Vec3 = vec3(1.8, 0.9, -0.2);
const SIGHT: Vec3 = vec3(0.3, 1.9, 0.9);

fn game(options: Options) -> Game {
    let mut game = Game::with(options);
    AnimbakeDebugPlugin.build(&mut game);
    game
}

/// One of each modifier, under a parent, with one foot in the air.
fn hero(game: &mut Game) -> Entity {
    let animated = game
        .animated("hero.animblob")
        .playing("walk")
        .with_modifier("feet", |rig| Ok(FootPlacement::new(rig, "hips", LEGS)?.locked()))
        .with_modifier("arm", left_arm)
        .with_modifier("gaze", |rig| IkGoal::look_at(rig, "head", Vec3::Z))
        .with_modifier("hair", |rig| {
            let hair =
                SpringChain::new(rig, "tail_1", "tail_4")?.sphere("head", Vec3::Y * 0.1, 0.12)?;
            hair.capsule("chest", [[0.0, -0.2, 0.0], [0.0, 0.05, 0.0]], 0.14)
        });
    let targets = IkTargets::new().with("arm", IkTarget::new(HAND).pole(POLE)).with("gaze", SIGHT);
    let parent = game.spawn((Transform::from_xyz(1.0, 0.0, -0.3), Visibility::default()));
    let hero = game.ready((
        game.scene("hero.glb"),
        animated,
        targets,
        RootMotion::applied(),
        ChildOf(parent),
    ));
    (0..24).for_each(|_| game.advance(1.0 / 60.0));
    hero
}

/// The points of the last frame's lines of that colour.
fn points(game: &Game, color: Srgba) -> Vec<Vec3> {
    let handles = game.world().resource::<GizmoHandles>().handles();
    let Some(handle) = &handles[&TypeId::of::<AnimbakeGizmos>()] else { return Vec::new() };
    let lines = game.world().resource::<Assets<GizmoAsset>>().get(handle).unwrap().buffer();
    let lists = lines.list_positions.iter().zip(&lines.list_colors);
    let all = lists.chain(lines.strip_positions.iter().zip(&lines.strip_colors));
    all.filter(|(point, own)| point.is_finite() && **own == color.into())
        .map(|own| *own.0)
        .collect()
}

fn has(points: &[Vec3], point: Vec3) -> bool {
    points.iter().any(|own| own.distance(point) < 1e-3)
}

#[test]
fn gizmos_are_where_joints_targets_feet_and_colliders_are() {
    let mut game = game(default());
    let hero = hero(&mut game);
    let at = |name| joint(&game, hero, name);
    assert!(
        ["hips", "head", "hand_r", "foot_l"]
            .iter()
            .all(|name| has(&points(&game, WHITE), at(name)))
    );
    for (color, node, target) in
        [(ORANGE, "hand_l", HAND), (FUCHSIA, "forearm_l", POLE), (YELLOW, "head", SIGHT)]
    {
        assert!(
            has(&points(&game, color), at(node)) && has(&points(&game, color), target),
            "{node}"
        );
    }

    let mut feet = [at("foot_l"), at("foot_r")];
    feet.sort_by(|one, other| one.y.total_cmp(&other.y));
    for (color, foot) in [LIME, RED].into_iter().zip(feet) {
        let ring = points(&game, color);
        let radius = ring[0].distance(foot);
        assert!(
            ring.iter()
                .all(|own| (own.distance(foot) - radius).abs() + (own.y - foot.y).abs() < 1e-3)
        );
    }
    let top = points(&game, AQUA).iter().map(|own| own.y).fold(0.0, f32::max);
    assert!((top - at("head").y - 0.22).abs() < 0.02, "{top}");

    let corners = points(&game, BLUE);
    let [min, max] =
        [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().reduce(pick).unwrap());
    assert!(points(&game, WHITE).iter().all(|own| own.clamp(min, max) == *own));
}

#[test]
fn each_switch_turns_off_its_own_gizmos_alone() {
    let mut game = game(default());
    hero(&mut game);
    for (switch, colors) in [
        ("skeletons", &[WHITE][..]),
        ("ik_targets", &[ORANGE]),
        ("poles", &[FUCHSIA]),
        ("look_ats", &[YELLOW]),
        ("feet", &[LIME, RED]),
        ("colliders", &[AQUA]),
        ("bounds", &[BLUE]),
    ] {
        let mut store = game.world_mut().resource_mut::<GizmoConfigStore>();
        let (_, switches) = store.config_mut::<AnimbakeGizmos>();
        *switches = default();
        *switches.get_field_mut(switch).unwrap() = false;
        game.advance(0.0);
        let missing: Vec<_> =
            COLORS.into_iter().filter(|&own| points(&game, own).is_empty()).collect();
        assert_eq!(missing, colors);
    }
}

#[test]
fn on_fixed_time_the_skeleton_is_drawn_between_steps() {
    let mut game = game(Options { plugin: AnimbakePlugin::fixed(), ..default() });
    game.insert_resource(Time::<Fixed>::from_hz(4.0));
    game.ready(game.animated("arm.gltf").playing("slide"));
    game.advance(0.625);
    assert_eq!(points(&game, WHITE).len(), 2);
    assert_near(points(&game, WHITE)[1], [3.75, 1.0, 0.0]);
}

#[test]
fn the_status_has_the_clips_the_state_and_the_time_scale() {
    let mut game = game(default());
    let animated = game.animated("humanoid.animblob").with_machine(|clips| {
        animbake::Machine::builder("resting")
            .state("resting", animbake::State::new(clips.get("idle")?))
            .build()
    });
    let hero = game.ready((animated, TimeScale::new(0.5)));
    game.advance(0.5);
    let AnimationStatus { clips, state, time_scale, .. } = game.get(hero);
    assert_eq!(
        (clips.len(), &*clips[0].name, clips[0].seconds, clips[0].weight),
        (1, "idle", 0.25, 1.0)
    );
    assert_eq!((state.as_deref(), *time_scale), (Some("resting"), 0.5));
}

/// With `ANIMBAKE_PICTURES` set to a folder, the picture is saved there.
#[test]
fn every_gizmo_shows_in_a_picture_through_the_mesh() {
    let mut game = game(Options { renders: true, ..default() });
    let image = Image::new_target_texture(640, 640, TextureFormat::Rgba8UnormSrgb, None);
    let image = game.assets().add(image);
    let view = Transform::from_xyz(3.6, 1.7, 2.8).looking_at(vec3(1.0, 0.95, 0.0), Vec3::Y);
    game.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Msaa::Off,
        RenderTarget::Image(image.clone().into()),
        view,
    ));
    game.spawn((DirectionalLight { illuminance: 800.0, ..default() }, view));
    hero(&mut game);

    let taken = Arc::new(Mutex::new(None));
    let slot = taken.clone();
    game.world_mut().spawn(Screenshot::image(image)).observe(
        move |captured: On<ScreenshotCaptured>| {
            *slot.lock().unwrap() = Some(captured.image.clone());
        },
    );
    game.until(|_| taken.lock().unwrap().is_some());
    let picture = taken.lock().unwrap().take().unwrap().try_into_dynamic().unwrap().to_rgba8();
    if let Some(folder) = std::env::var_os("ANIMBAKE_PICTURES") {
        picture.save(Path::new(&folder).join("gizmos.png")).unwrap();
    }
    for color in COLORS {
        let is_it = |pixel: &[u8; 4]| {
            pixel.iter().zip(color.to_u8_array()).all(|(own, wanted)| own.abs_diff(wanted) < 4)
        };
        assert!(picture.pixels().filter(|own| is_it(&own.0)).count() > 30, "{color:?}");
    }
}
