//! Finds the scenes that have been spawned, and binds each once its character is ready.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{Allow, QueryFilter};
use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceReady};

use super::bind::{Scene, Shared};
use super::bound::{Bound, JointEntities};
use super::fit::Fit;
use super::nodes::Instance;
use super::prune::Unpruned;
use super::sight::Sight;
use super::worn::{self, Wearing, Worn};
use crate::assets::blob::Blob;
use crate::assets::libraries::Libraries;
use crate::control::animated::Animated;
use crate::control::components::Pose;
use crate::hierarchy::ancestors;
use crate::report::{Reporter, name_of};

/// On the holder of a scene that cannot be bound, which has been logged. The scene is drawn as it is.
#[derive(Component)]
pub(super) struct Refused;

pub(super) type Unbound = (Or<(With<Animated>, With<Worn>)>, Without<Bound>, Without<Refused>);

pub(super) fn plugin(app: &mut App) {
    app.add_observer(unbind);
    app.add_observer(|ready: On<WorldInstanceReady>, mut commands: Commands| {
        let holder = ready.entity;
        commands.queue(move |world: &mut World| _ = worn::guess(world, holder));
    });
    app.add_observer(|on: On<Add<JointEntities>>, all: Settled| respawn(on.entity, all));
    app.add_observer(|on: On<Remove<JointEntities>>, all: Settled| respawn(on.entity, all));
    app.add_observer(|on: On<Remove<Worn>>, all: Settled| respawn(on.entity, all));
    // What is worn may have another wearer.
    app.add_observer(|on: On<Insert<ChildOf>>, all: Settled<With<Worn>>| respawn(on.entity, all));
    app.add_observer(|on: On<Remove<ChildOf>>, all: Settled<With<Worn>>| respawn(on.entity, all));
    app.add_observer(|on: On<Remove<Disabled>>, all: Settled<With<Worn>>| respawn(on.entity, all));
}

type Settled<'w, 's, F = ()> = Query<
    'w,
    's,
    &'static mut WorldAssetRoot,
    (Or<(With<Bound>, With<Refused>)>, Allow<Disabled>, F),
>;

/// Has a new scene bound. Bevy also spawns one that was replaced while it loaded, which must go.
fn unbind(
    ready: On<WorldInstanceReady>,
    holders: Query<&WorldInstance, Or<(With<Animated>, With<Worn>, With<Bound>)>>,
    mut commands: Commands,
) {
    let Ok(current) = holders.get(ready.entity) else { return };
    let instance = ready.instance_id;
    if **current == instance {
        commands.entity(ready.entity).try_remove::<(Bound, Refused)>();
    } else {
        commands.queue(move |world: &mut World| {
            let Some(mut spawner) = world.get_resource_mut::<WorldInstanceSpawner>() else {
                return;
            };
            let entities: Vec<Entity> = spawner.iter_instance_entities(instance).collect();
            spawner.unregister_instance(instance);
            for entity in entities {
                world.get_entity_mut(entity).into_iter().for_each(EntityWorldMut::despawn);
            }
        });
    }
}

/// Binding takes entities out of a scene, so it can be done only once to each instance.
fn respawn<F: QueryFilter>(holder: Entity, mut scenes: Settled<F>) {
    scenes.get_mut(holder).into_iter().for_each(|mut scene| scene.set_changed());
}

/// For a character that may have another blob or rig than before.
pub(crate) fn bind_again(character: &mut EntityWorldMut) {
    let id = character.id();
    let blob = character.get::<Animated>().map(|animated| animated.blob().id());
    let rig = character.get::<Pose>().map(|pose| pose.rig());
    let is_stale = |bound: &Bound| Some(bound.blob) != blob || Some(&bound.rig) != rig.as_ref();
    character.get_mut::<Sight>().into_iter().for_each(|mut sight| sight.level = None);
    character.world_scope(|world| rebind(world, id, &is_stale));
}

/// Has the scene of `holder` and those that are worn below it bound anew, if they are stale or were refused.
fn rebind(world: &mut World, holder: Entity, is_stale: &dyn Fn(&Bound) -> bool) {
    let mut entity = world.entity_mut(holder);
    if entity.contains::<Refused>() {
        entity.remove::<Refused>();
    }
    if entity.get::<Bound>().is_some_and(is_stale) {
        entity.get_mut::<WorldAssetRoot>().into_iter().for_each(|mut scene| scene.set_changed());
    }
    let root = entity.get::<Bound>().map(|bound| bound.root);
    let children = entity.get::<Children>().map(|own| own.to_vec()).unwrap_or_default();
    for child in children {
        if Some(child) != root && world.get::<Animated>(child).is_none() {
            rebind(world, child, is_stale);
        }
    }
}

/// The fits that were made in this frame, by scene, blob and whether the scene is worn.
type Fits = HashMap<(AssetId<WorldAsset>, AssetId<Blob>, bool), Arc<Fit>>;

pub(super) fn bind_scenes(
    world: &mut World,
    unbound: &mut QueryState<(Entity, &WorldInstance, Option<&Animated>), Unbound>,
    mut spawned: Local<Vec<(bool, Entity, Entity)>>,
    mut shared: Local<Shared>,
) {
    let Some(spawner) = world.get_resource::<WorldInstanceSpawner>() else { return };
    for (holder, instance, animated) in unbound.iter(world) {
        if animated.is_none_or(|animated| !animated.is_prop) {
            let is_root = |own: &Entity| world.get::<ChildOf>(*own) == Some(&ChildOf(holder));
            let root = spawner.iter_instance_entities(**instance).find(is_root);
            spawned.extend(root.map(|root| (animated.is_none(), holder, root)));
        }
    }
    // A character comes before what it wears.
    spawned.sort_by_key(|&(is_worn, ..)| is_worn);
    shared.morph_reaches.clear();
    let mut fits = Fits::new();
    for (_, holder, root) in spawned.drain(..) {
        if let Err(why) = bind_if_ready(world, holder, root, &mut fits, &mut shared) {
            let is_guess = world.get::<Wearing>(holder).is_some_and(|own| own.is_guess);
            why.filter(|_| !is_guess)
                .into_iter()
                .for_each(|why| world.resource::<Reporter>().error(why));
            world.entity_mut(holder).insert(Refused);
        }
    }
}

/// The error has what is to be logged, unless that has been done.
fn bind_if_ready(
    world: &mut World,
    holder: Entity,
    root: Entity,
    fits: &mut Fits,
    shared: &mut Shared,
) -> Result<(), Option<String>> {
    let Some(WorldAssetRoot(file)) = world.get(holder) else { return Ok(()) };
    let above = || std::iter::once(holder).chain(ancestors(world, holder));
    let with_animated = |own| Some((own, world.get::<Animated>(own).filter(|own| !own.is_prop)?));
    let Some((character, animated)) = above().find_map(with_animated) else {
        let file = name_of(file);
        return Err(Some(format!("{file} is `Worn` by nobody; make it a child of a character")));
    };
    let blob = animated.blob().id();
    let libraries = world.resource::<Libraries>();
    // Its first clip may be of another file, which it is not drawn without.
    let is_drawn = world.get::<Sight>(character).is_some() && !animated.is_loading();
    let is_started = is_drawn || animated.is_ready_on(character);
    let Some(loaded) = libraries.blobs.get(&blob).filter(|_| is_started) else {
        let has_failed = libraries.has_failed(blob, world.resource());
        return if has_failed { Err(None) } else { Ok(()) };
    };
    let is_worn = holder != character;
    if is_worn && is_awaited(world.entity(character)) {
        return Ok(());
    }

    let instance = Instance::read(world, root);
    let key = (file.id(), blob, is_worn);
    let fit = match fits.get(&key).filter(|fit| fit.has_shape_of(&instance)) {
        Some(fit) => fit.clone(),
        None => {
            let reach = loaded.guests().reach.clone();
            match Fit::new(instance.nodes(world), loaded.library.rig(), reach, is_worn) {
                Ok(fit) => fits.entry(key).insert_entry(Arc::new(fit)).get().clone(),
                Err(_) if libraries.is_settling(blob) => return Ok(()),
                Err(why) => {
                    return Err(Some(misfit(
                        &name_of(animated.blob()),
                        &name_of(file),
                        &why,
                        is_worn,
                    )));
                }
            }
        }
    };
    bind(world, Scene { holder, character, instance, fit }, blob, shared);
    Ok(())
}

/// Whether a character has a scene that is yet to be bound.
pub(super) fn is_awaited(character: EntityRef) -> bool {
    character.contains::<WorldAssetRoot>()
        && character.contains::<Animated>()
        && !character.contains::<Bound>()
        && !character.contains::<Refused>()
}

fn misfit(blob: &str, scene: &str, why: &str, is_worn: bool) -> String {
    match is_worn {
        true => format!(
            "{scene} cannot be worn by {blob}: {why}; export it with the wearer's skeleton, or hang it \
             from a node with an `Attachment`"
        ),
        false => format!(
            "{blob} is of another rig than {scene}: {why}; give `Animated::new` the scene's own blob, and \
             add this one with `with_clips` to retarget its clips"
        ),
    }
}

fn bind(world: &mut World, scene: Scene, blob: AssetId<Blob>, shared: &mut Shared) {
    let Scene { holder, character, .. } = scene;
    if holder != character {
        // The two files may have been loaded with other coordinates.
        let wearer = world.get::<Bound>(character).map(|own| own.root_transform);
        world.entity_mut(scene.instance.root).insert(wearer.unwrap_or_default());
    }
    let mut bound = scene.bind_meshes(world, blob, shared);
    let need = world.resource_scope(|world, mut all: Mut<Unpruned>| all.add(world, scene));
    bound.least_need = bound.least_need.max(need);
    world.get_mut::<Pose>(character).into_iter().for_each(|mut pose| pose.set_culled(false));
    if holder == character {
        // Bevy's `convert_coordinates` gives the scene's root a half turn.
        let is_turned = bound.root_transform.rotation.y.abs() == 1.0;
        world
            .get_mut::<Pose>(character)
            .into_iter()
            .for_each(|mut pose| pose.set_turned(is_turned));
        world.entity_mut(holder).insert_if_new((bound, Sight::default()));
        // What it wears may be skinned by the joint entities of its last scene.
        rebind(world, holder, &|other| other.character == character && other.is_worn);
    } else {
        world.entity_mut(holder).insert(bound);
        world.entity_mut(character).insert_if_new(Sight::default());
    }
}
