//! Has named tracks drive the materials, lights and cameras that they point to.

mod bind;
mod drivers;
mod fields;
mod marks;

use std::mem;

use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;

use crate::motion::looks;
use crate::report::{Reporter, name_of};
use crate::scene::Bound;
use crate::{Animated, AnimbakeSystems, Player, Pose};

/// On a character whose tracks drive something in its scene.
#[derive(Component, Default)]
struct Tracked {
    targets: Vec<Box<dyn drivers::Target>>,
    has_failed: bool,
}

pub(crate) fn plugin(app: &mut App) {
    let drive = drive.run_if(any_with_component::<Tracked>);
    app.add_plugins(marks::plugin)
        .add_systems(PostUpdate, drive.in_set(AnimbakeSystems::Apply).before(looks::paint))
        .add_observer(
            |bound: On<Insert<Bound>>,
             characters: Query<(&Pose, Has<Tracked>)>,
             mut commands: Commands| {
                let character = bound.entity;
                let has_tracks = |(pose, had): (&Pose, bool)| had || pose.rig().tracks().len() > 0;
                if characters.get(character).is_ok_and(has_tracks) {
                    commands.queue(move |world: &mut World| _ = find_targets(world, character));
                }
            },
        );
}

/// It looks only in the character's own scene. What is attached to it has another file's indices.
fn find_targets(world: &mut World, character: Entity) -> Option<()> {
    let rig = world.get::<Pose>(character)?.rig();
    let instance = **world.get::<WorldInstance>(character)?;
    let entities: Vec<_> =
        world.get_resource::<WorldInstanceSpawner>()?.iter_instance_entities(instance).collect();
    let (targets, unknown) = bind::bind(world, &rig, &entities);
    for track in unknown {
        report(world, character, format_args!("Bevy has nothing for the track {track:?}"));
    }
    match targets.is_empty() {
        true => world.entity_mut(character).remove::<Tracked>(),
        false => world.entity_mut(character).insert(Tracked { targets, has_failed: false }),
    };
    Some(())
}

fn report(world: &World, character: Entity, problem: impl std::fmt::Display) {
    let blob = world.get::<Animated>(character).map(|animated| name_of(animated.blob()));
    world.resource::<Reporter>().error(format_args!(
        "{}: {problem}; apply it yourself from `Pose::track`, or take it out of the file",
        blob.unwrap_or_default(),
    ));
}

/// On fixed time it does not blend between steps, since that would smear a flipbook's jumps.
fn drive(
    world: &mut World,
    characters: &mut QueryState<(Entity, &mut Tracked, &Pose, &Player)>,
    mut entities: Local<Vec<Entity>>,
) {
    for (entity, mut tracked, pose, player) in characters.iter_mut(world) {
        // A culled character is seen again only after this frame's materials have gone to the renderer.
        let read = |name: &str, width| match pose.is_culled() || pose.is_empty() {
            true => of_player(player, name, width),
            false => of_pose(pose, name),
        };
        tracked.targets.iter_mut().for_each(|target| target.read(&read));
        entities.push(entity);
    }
    for character in entities.drain(..) {
        let Some(mut tracked) =
            world.get_mut::<Tracked>(character).map(|mut own| mem::take(&mut *own))
        else {
            continue;
        };
        for target in &mut tracked.targets {
            if let Err(why) = target.write(world)
                && !mem::replace(&mut tracked.has_failed, true)
            {
                report(world, character, format_args!("a track drives a material, but {why}"));
            }
        }
        if let Some(mut own) = world.get_mut::<Tracked>(character) {
            *own = tracked;
        }
    }
}

fn padded(numbers: &[f32]) -> [f32; 4] {
    std::array::from_fn(|place| numbers.get(place).copied().unwrap_or_default())
}

fn of_pose(pose: &animbake::Pose, track: &str) -> Option<[f32; 4]> {
    pose.track(track).ok().map(padded)
}

fn of_player(player: &animbake::Player, track: &str, width: usize) -> Option<[f32; 4]> {
    let numbers = match width {
        1 => player.track::<1>(track).map(|own| padded(&own)),
        2 => player.track::<2>(track).map(|own| padded(&own)),
        3 => player.track::<3>(track).map(|own| padded(&own)),
        _ => player.track::<4>(track),
    };
    numbers.ok()
}
