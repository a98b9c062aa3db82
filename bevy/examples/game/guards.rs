//! Enemies that watch the hero, strike it when it is near, and are struck by a click.

use bevy::prelude::*;
use bevy_animbake::animbake::{self, Error, State};
use bevy_animbake::{prelude::*, tweening::*};

use crate::hero::Hero;
use crate::level;

const REACH: f32 = 1.8;

#[derive(Component)]
pub struct Guard {
    pub lives: u8,
}

/// On the hero: the guard that its blow is meant for.
#[derive(Component)]
struct Aim(Entity);

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, spawn)
        .add_systems(Update, threaten)
        .add_observer(aim)
        .add_observer(hit_guard)
        .add_observer(hit_hero);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>, hero: Single<Entity, With<Hero>>) {
    let head = commands.spawn((ChildOf(*hero), Attachment::to("head"))).id();
    for at in [vec3(-1.2, 0.0, -1.0), vec3(1.3, 0.0, -6.0)] {
        commands.spawn((
            Guard { lives: 2 },
            WorldAssetRoot(assets.load("sources/hero.glb#Scene0")),
            Animated::new(assets.load("baked/hero.animblob"))
                .with_machine(machine)
                .with_modifier("gaze", |rig| IkGoal::look_at(rig, "head", Vec3::Z)?.limit(1.0))
                .with_modifier("hair", |rig| SpringChain::new(rig, "tail_1", "tail_4")),
            (IkTargets::new().with("gaze", head), Facing::towards(*hero).at_speed(2.0)),
            Transform::from_translation(level::ground(at)),
        ));
    }
}

fn machine(clips: &Clips) -> Result<animbake::Machine, Error> {
    let state = |name| Ok::<_, Error>(State::new(clips.get(name)?).fade(secs(0.2)));
    animbake::Machine::builder("watch")
        .state("watch", state("idle")?)
        .state("strike", state("attack")?)
        .state("dead", state("death")?.holds())
        .transition("watch", "strike", When::flag("near", true).and(When::phase(0.5)))
        .transition_from_any("dead", When::flag("dead", true))
        .build()
}

fn is_in_reach(one: &Transform, other: &Transform) -> bool {
    one.translation.distance(other.translation) < REACH
}

fn threaten(
    hero: Single<&Transform, With<Hero>>,
    mut guards: Query<(&mut Animated, &Transform), With<Guard>>,
) {
    for (mut animated, place) in &mut guards {
        animated.set_flag("near", is_in_reach(place, &hero));
    }
}

/// A click on any of a guard's meshes rises to the guard.
fn aim(
    click: On<PointerClick>,
    guards: Query<(), With<Guard>>,
    hero: Single<(Entity, &mut Animated), With<Hero>>,
    mut commands: Commands,
) {
    let (hero, mut animated) = hero.into_inner();
    if guards.contains(click.entity) {
        animated.set_flag("strike", true);
        commands
            .entity(hero)
            .insert((Aim(click.entity), Facing::towards(click.entity).at_speed(10.0)));
    }
}

fn is_blow(event: &ClipEvent) -> bool {
    event.name() == "hit" && event.kind != ClipEventKind::End
}

fn hit_guard(
    event: On<ClipEvent>,
    heroes: Query<(&Aim, &Transform)>,
    mut guards: Query<(&mut Guard, &mut Animated, &Transform)>,
    mut commands: Commands,
) {
    let Ok((&Aim(entity), from)) = heroes.get(event.entity) else { return };
    let Ok((mut guard, mut animated, place)) = guards.get_mut(entity) else { return };
    if !is_blow(&event) || !is_in_reach(from, place) {
        return;
    }
    let mut entity = commands.entity(entity);
    entity.play_motion(tween(EMISSIVE).to(LinearRgba::RED, secs(0.12)).yoyo());
    guard.lives -= 1;
    if guard.lives == 0 {
        animated.set_flag("dead", true);
        let despawn = call(|_, world, guard| _ = guard.map(|guard| world.despawn(guard)));
        entity
            .remove::<(Guard, Facing)>()
            .insert(IkTargets::new())
            .play_motion(sequence![tween(ALPHA).to(0.0, secs(0.8)).delay(secs(1.2)), despawn]);
    }
}

fn hit_hero(
    event: On<ClipEvent>,
    guards: Query<&Transform, With<Guard>>,
    hero: Single<(&mut Hero, &Transform)>,
) {
    let (mut hero, place) = hero.into_inner();
    if is_blow(&event) && guards.get(event.entity).is_ok_and(|from| is_in_reach(from, place)) {
        hero.health = (hero.health - 0.1).max(0.0);
    }
}
