//! The player's character, what it wears and holds, and the camera that follows it.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_animbake::animbake::{self, Error, State};
use bevy_animbake::{prelude::*, tweening::*};

use crate::cutscene::Ending;
use crate::level;

#[derive(Component)]
pub struct Hero {
    /// From 0 to 1.
    pub health: f32,
}

#[derive(Resource)]
struct Wardrobe([WorldAssetRoot; 2]);

pub fn plugin(app: &mut App) {
    let is_in_control = |time: Res<Time<Virtual>>, ending: Option<Res<Ending>>| {
        !time.is_paused() && ending.is_none()
    };
    app.add_systems(Startup, spawn)
        .add_systems(Update, (steer, change_armour).run_if(is_in_control));
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let clothes = ["sources/tunic.glb#Scene0", "sources/plate.glb#Scene0"];
    let wardrobe = Wardrobe(clothes.map(|file| WorldAssetRoot(assets.load(file))));
    let sword = (
        Attachment::to("hand_r").offset(Transform::from_xyz(0.0, -0.08, 0.3)),
        Mesh3d(assets.add(Cuboid::new(0.015, 0.05, 0.8).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from(Color::WHITE))),
    );
    let hero = commands
        .spawn((
            Hero { health: 1.0 },
            WorldAssetRoot(assets.load("sources/humanoid.glb#Scene0")),
            Animated::new(assets.load("baked/humanoid.animblob"))
                .with_machine(machine)
                .with_modifier("feet", level::feet),
            (RootMotion::applied(), Facing::along(Vec3::NEG_Z).at_speed(10.0)),
            Transform::from_xyz(0.0, 0.0, 2.0),
            children![(Worn, wardrobe.0[0].clone()), sword],
        ))
        .id();
    commands.insert_resource(wardrobe);

    // The boom follows the hero, which leaves the camera on it free for a cutscene.
    let view = Transform::from_xyz(2.0, 2.2, 4.5).looking_at(Vec3::Y, Vec3::Y);
    commands
        .spawn((Transform::from_xyz(0.0, 0.0, 2.0), Visibility::default()))
        .with_child((Camera3d::default(), Tonemapping::AcesFitted, view))
        .play_motion(tween(TRANSLATION).follow(hero, Vec3::ZERO, Spring::new(secs(0.4), 0.0)));
}

fn machine(clips: &Clips) -> Result<animbake::Machine, Error> {
    let gait = BlendSpace::by_ground_speed("speed", clips.all(["idle", "walk", "run"])?)?;
    animbake::Machine::builder("move")
        .state("move", State::new(gait).fade(secs(0.2)))
        .state("strike", State::new(clips.get("attack")?).fade(secs(0.15)))
        .transition("move", "strike", When::trigger("strike"))
        .build()
}

fn steer(keys: Res<ButtonInput<KeyCode>>, hero: Single<(&mut Animated, &mut Facing), With<Hero>>) {
    use KeyCode::*;
    let (mut animated, mut facing) = hero.into_inner();
    let held = |key| f32::from(keys.pressed(key));
    let stick = vec3(held(KeyD) - held(KeyA), 0.0, held(KeyS) - held(KeyW)).normalize_or_zero();
    if stick != Vec3::ZERO {
        facing.turn_along(stick);
    }
    animated.ease_number("speed", stick.length() * (1.2 + 2.3 * held(ShiftLeft)), secs(0.2));
}

fn change_armour(
    keys: Res<ButtonInput<KeyCode>>,
    mut wardrobe: ResMut<Wardrobe>,
    mut worn: Single<&mut WorldAssetRoot, With<Worn>>,
) {
    if keys.just_pressed(KeyCode::Tab) {
        wardrobe.0.rotate_left(1);
        **worn = wardrobe.0[0].clone();
    }
}
