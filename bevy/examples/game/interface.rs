//! The health bar and the pause menu.

use bevy::prelude::*;
use bevy_animbake::{prelude::*, tweening::*};

use crate::hero::Hero;

const HELP: &str =
    "Paused\n\nW A S D: walk\nShift: run\nClick: strike a guard\nTab: change armour\nEsc: go on";

#[derive(Component)]
pub struct HealthBar;

#[derive(Component)]
pub struct Menu;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (show_health, pause));
}

fn spawn(mut commands: Commands) {
    let frame = Node { left: px(16), top: px(16), width: percent(30), height: px(14), ..default() };
    let bar = Node { width: percent(100), ..default() };
    commands.spawn((
        (frame, BackgroundColor(Color::BLACK)),
        children![(HealthBar, bar, BackgroundColor(Color::srgb(0.8, 0.1, 0.1)))],
    ));
}

fn show_health(
    hero: Single<&Hero, Changed<Hero>>,
    bar: Single<Entity, With<HealthBar>>,
    mut commands: Commands,
) {
    commands.entity(*bar).play_motion(tween(UI_WIDTH).to(100.0 * hero.health, secs(0.3)));
}

fn pause(
    keys: Res<ButtonInput<KeyCode>>,
    mut time: ResMut<Time<Virtual>>,
    menus: Query<Entity, With<Menu>>,
    mut commands: Commands,
) {
    if !keys.just_pressed(KeyCode::Escape) {
        return;
    }
    if time.is_paused() {
        time.unpause();
        menus.iter().for_each(|menu| commands.entity(menu).despawn());
        return;
    }
    time.pause();
    let screen = Node {
        width: percent(100),
        height: percent(100),
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        ..default()
    };
    commands
        .spawn((Menu, RealTime, screen, BackgroundColor(Color::BLACK.with_alpha(0.7))))
        .with_child(Text::new(HELP))
        .play_motion(tween(ALPHA).from_to(0.0, 1.0, secs(0.3)));
}
