//! Binds a spawned glTF scene to its character's pose.

mod bind;
mod geometry;
mod matching;
mod nodes;

use bevy::camera::primitives::Aabb;
use bevy::math::Affine3A;
use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceReady};

use crate::animated::Animated;
use crate::blob::Blob;
use crate::components::Pose;
use crate::libraries::Libraries;
use crate::reach::transformed;
use crate::report::{Reporter, name_of};

/// Keeps an entity for each joint of a character and drives its `Transform`, for ragdolls and for other
/// plugins that look for joints.
///
/// Adding or removing it later spawns the scene again.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct JointEntities;

/// On a character whose scene follows its pose.
#[derive(Component)]
pub(crate) struct Bound {
    blob: AssetId<Blob>,
    /// The rig that the scene's entities index.
    rig: animbake::Rig,
    /// The scene's own root, whose space is model space, and its transform under the character.
    pub root: Entity,
    pub root_transform: Transform,
    /// Each skinned primitive, with the way into its space from model space if we give it its `Aabb`.
    skinned: Vec<(Entity, Option<Affine3A>)>,
    /// Each other primitive. While the character is culled, its own `Aabb` is kept here.
    pub rigid: Vec<(Entity, Aabb)>,
    /// How far geometry lies from each node.
    radii: Vec<Option<f32>>,
    /// All that it can reach, in model space.
    pub bounds: Aabb3d,
    pub can_cull: bool,
    pub is_culled: bool,
    /// Whether it needs a pose in this frame, even if none of its meshes is seen.
    pub is_wanted: bool,
}

impl Bound {
    pub fn meshes(&self) -> impl Iterator<Item = Entity> {
        self.skinned.iter().map(|own| own.0).chain(self.rigid.iter().map(|own| own.0))
    }
}

/// On a character whose scene is not of its blob's rig.
#[derive(Component)]
pub(crate) struct Refused;

pub(crate) fn plugin(app: &mut App) {
    nodes::mark_as_they_load(app);
    app.add_observer(|ready: On<WorldInstanceReady>, mut commands: Commands| {
        commands.entity(ready.entity).try_remove::<(Bound, Refused)>();
    });
    app.add_observer(|added: On<Add, JointEntities>, scenes: BoundScenes| {
        respawn(added.entity, scenes)
    });
    app.add_observer(|gone: On<Remove, JointEntities>, scenes: BoundScenes| {
        respawn(gone.entity, scenes)
    });
}

type BoundScenes<'w, 's> = Query<'w, 's, &'static mut WorldAssetRoot, With<Bound>>;

/// Binding takes entities out of a scene, so it can be done only once to each instance.
fn respawn(character: Entity, mut scenes: BoundScenes) {
    scenes.get_mut(character).into_iter().for_each(|mut scene| scene.set_changed());
}

/// For a character that may have another blob or rig than before.
pub(crate) fn bind_again(character: &mut EntityWorldMut) {
    character.remove::<Refused>();
    let blob = character.get::<Animated>().map(|animated| animated.blob().id());
    let rig = character.get::<Pose>().map(|pose| pose.rig());
    let is_stale = |bound: &Bound| Some(bound.blob) != blob || Some(&bound.rig) != rig.as_ref();
    if character.get::<Bound>().is_some_and(is_stale) {
        character.get_mut::<WorldAssetRoot>().into_iter().for_each(|mut scene| scene.set_changed());
    }
}

type Unbound = (With<Pose>, Without<Bound>, Without<Refused>);

pub(crate) fn bind_scenes(
    world: &mut World,
    unbound: &mut QueryState<(Entity, &Animated, &WorldInstance), Unbound>,
    mut shared: Local<geometry::Shared>,
) {
    let Some(spawner) = world.get_resource::<WorldInstanceSpawner>() else { return };
    let mut ready = Vec::new();
    for (character, animated, instance) in unbound.iter(world) {
        let is_root = |entity: &Entity| world.get::<ChildOf>(*entity) == Some(&ChildOf(character));
        if animated.started_on == Some(character) {
            let root = spawner.iter_instance_entities(**instance).find(is_root);
            ready.extend(root.map(|root| (character, root, animated.blob().clone())));
        }
    }
    shared.begin_frame();
    for (character, root, blob) in ready {
        let Some(loaded) = world.resource::<Libraries>().blobs.get(&blob.id()) else { continue };
        let rig = loaded.library.rig();
        let reach = loaded.guests().reach.clone();
        let nodes = nodes::read(world, root);
        match matching::match_nodes(&nodes, &rig, &reach) {
            Ok(matches) => {
                let scene = bind::Scene { character, root, nodes: &nodes, matches: &matches };
                let bound = scene.bind(world, blob.id(), &rig, &reach, &mut shared);
                set_skinned_bounds(world, &bound.skinned, bound.bounds);
                world
                    .get_mut::<Pose>(character)
                    .into_iter()
                    .for_each(|mut pose| pose.set_culled(false));
                world.entity_mut(character).insert(bound);
            }
            Err(why) => {
                let scene = world.get::<WorldAssetRoot>(character).map(|scene| name_of(&scene.0));
                world.resource::<Reporter>().error(format_args!(
                    "{blob} is of another rig than {scene}: {why}; give `Animated::new` the scene's own \
                     blob, and add this one with `with_clips` to retarget its clips",
                    blob = name_of(&blob),
                    scene = scene.unwrap_or_default(),
                ));
                world.entity_mut(character).insert(Refused);
            }
        }
    }
}

fn set_skinned_bounds(world: &mut World, skinned: &[(Entity, Option<Affine3A>)], bounds: Aabb3d) {
    for &(mesh, mesh_from_model) in skinned {
        if let (Some(mesh_from_model), Ok(mut mesh)) = (mesh_from_model, world.get_entity_mut(mesh))
        {
            mesh.insert(aabb_in(bounds, mesh_from_model));
        }
    }
}

/// Follows a reload, or a clip from another blob that reaches farther.
pub(crate) fn refit_bounds(
    libraries: Res<Libraries>,
    mut characters: Query<&mut Bound>,
    mut aabbs: Query<&mut Aabb>,
) {
    for (&blob, loaded) in &libraries.blobs {
        let mut guests = loaded.guests();
        if !std::mem::take(&mut guests.has_grown) {
            continue;
        }
        let rig = loaded.library.rig();
        for mut bound in characters.iter_mut().filter(|own| own.blob == blob && own.rig == rig) {
            let bounds = guests.reach.bounds(&bound.radii).unwrap_or(bound.bounds);
            // Its rigid parts take the new bounds as it is next culled.
            bound.is_wanted |= bounds != bound.bounds;
            bound.bounds = bounds;
            for &(mesh, mesh_from_model) in &bound.skinned {
                if let (Some(mesh_from_model), Ok(mut aabb)) =
                    (mesh_from_model, aabbs.get_mut(mesh))
                {
                    aabb.set_if_neq(aabb_in(bounds, mesh_from_model));
                }
            }
        }
    }
}

/// `bounds` in a mesh's space.
pub(crate) fn aabb_in(bounds: Aabb3d, mesh_from_model: Affine3A) -> Aabb {
    let Aabb3d { min, max } = transformed(bounds, mesh_from_model);
    Aabb::from_min_max(min.into(), max.into())
}
