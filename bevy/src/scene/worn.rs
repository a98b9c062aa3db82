//! Scenes of other files that take a character's pose.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use animbake::{Pose, Rig};
use bevy::camera::visibility::VisibilityRange;
use bevy::math::Affine3A;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;

use super::attachment::Attachment;
use super::bound::Bound;
use super::nodes::{SceneNode, is_node};
use crate::control::animated::Animated;
use crate::convert::{affine, bevy_transform};
use crate::hierarchy::ancestors;

/// Has the pose of the character above this entity skin its `WorldAssetRoot`, as armour, hair, a head or
/// another level of detail.
///
/// Joints and morph targets are matched by name. A joint that the wearer lacks follows the one above it.
/// A skinned scene that fits the character above it, and has no transform of its own, gets this by itself.
/// To change what is worn, insert another `WorldAssetRoot` or despawn the entity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn dress(commands: &mut Commands, knight: Entity, armour: Handle<WorldAsset>) {
///     commands.spawn((ChildOf(knight), Worn, WorldAssetRoot(armour)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_animbake"]
#[require(Transform, Visibility, Wearing)]
pub struct Worn;

/// On a scene that is or was [`Worn`], so that a game can take that off.
#[derive(Component, Default)]
pub(super) struct Wearing {
    /// The game did not ask for it, so a scene that does not fit is no mistake.
    pub is_guess: bool,
}

/// Has a character wear a scene that stands in its very place, if that has a skin or the character has no
/// scene. Nothing else would ever move it.
pub(super) fn guess(world: &mut World, holder: Entity) -> Option<()> {
    let is_plain = |&own: &Entity| {
        let entity = world.entity(own);
        !(entity.contains::<Animated>() || entity.contains::<Attachment>() || is_node(world, own))
    };
    let above = || std::iter::once(holder).chain(ancestors(world, holder));
    let instance = **world.get::<WorldInstance>(holder).filter(|_| is_plain(&holder))?;
    let wearer = above().find(|own| !is_plain(own))?;
    world.get::<Animated>(wearer).filter(|own| !own.is_prop)?;
    let is_in_place = |own| world.get::<Transform>(own) == Some(&Transform::IDENTITY);
    let mut entities =
        world.get_resource::<WorldInstanceSpawner>()?.iter_instance_entities(instance);
    let is_armour = above().take_while(is_plain).all(is_in_place)
        && entities.any(|own| world.get::<SkinnedMesh>(own).is_some());
    drop(entities);
    if world.get::<Wearing>(holder).is_none()
        && (is_armour || world.get::<WorldAssetRoot>(wearer).is_none())
    {
        world.entity_mut(holder).insert((Worn, Wearing { is_guess: true }));
    }
    Some(())
}

/// How far apart two skeletons' joints may rest and still be in one posture, as a share of the rig's size.
const SAME_PLACE: f32 = 0.01;

/// For each of `nodes`: the rig's node of its name, and its own frame in that node's.
pub(super) fn match_joints(
    nodes: &[SceneNode],
    rig: &Rig,
) -> Result<Vec<Option<(usize, Affine3A)>>, String> {
    let by_plain_name: HashMap<String, usize> =
        (0..rig.node_count()).rev().map(|node| (plain(rig.name(node)), node)).collect();
    let has_skin = nodes.iter().any(|node| node.is_joint);
    let find = |node: &SceneNode| {
        let is_bone = if has_skin { node.is_joint } else { !node.has_mesh };
        if is_bone {
            return rig
                .node(&node.name)
                .ok()
                .or_else(|| by_plain_name.get(&plain(&node.name)).copied());
        }
        // Two files may each have a mesh of the same name, in other places.
        let is_in_place = |&found: &usize| {
            let rest = bevy_transform(rig.rest(found)).to_matrix();
            rig.parent(found).map(|own| rig.name(own)) == node.parent.map(|own| &*nodes[own].name)
                && rest.abs_diff_eq(node.rest.to_matrix(), 1e-4 * rig.size())
        };
        rig.node(&node.name).ok().filter(is_in_place)
    };
    let matches: Vec<Option<usize>> = nodes.iter().map(find).collect();
    if !nodes.iter().zip(&matches).any(|(node, found)| found.is_some() && node.is_joint == has_skin)
    {
        return Err(match nodes.iter().find(|node| node.is_joint) {
            Some(joint) => format!("the wearer has none of its joints, such as {:?}", joint.name),
            None => "it has no joints".into(),
        });
    }

    check_skeleton(nodes, &matches, rig)?;

    let mut own_rest: Vec<Affine3A> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let above = node.parent.map_or(Affine3A::IDENTITY, |parent| own_rest[parent]);
        own_rest.push(above * node.rest.compute_affine());
    }
    let pose = Pose::new(rig);
    let rest = |node: usize| affine(pose.matrices()[node]);
    // Joints in the same places may have other axes or units, from another exporter. Joints in other places
    // are of another build or posture, and the mesh bends to the wearer's.
    let is_same_posture = matches.iter().zip(&own_rest).all(|(found, own)| {
        found.is_none_or(|node| {
            rest(node).translation.distance(own.translation) < SAME_PLACE * rig.size()
        })
    });
    let with_frame = |(found, own): (Option<usize>, Affine3A)| {
        let frame = Some(rest(found?).inverse() * own);
        Some((found?, frame.filter(|own| is_same_posture && own.is_finite()).unwrap_or_default()))
    };
    Ok(matches.into_iter().zip(own_rest).map(with_frame).collect())
}

/// Two skeletons may share a name or two, such as `root`. A cape has joints of its own too, but those hang
/// from further down, or it has most of the wearer's as well.
fn check_skeleton(nodes: &[SceneNode], matches: &[Option<usize>], rig: &Rig) -> Result<(), String> {
    let wearers: HashSet<usize> = (0..rig.skin_count()).flat_map(|skin| rig.joints(skin)).collect();
    let is_top = |node| rig.parent(node).is_none_or(|parent| !wearers.contains(&parent));
    let is_stray = |&index: &usize| {
        let mut above = successors(Some(index), |&own| nodes[own].parent);
        matches[index].is_none() && above.find_map(|own| matches[own]).is_none_or(is_top)
    };
    let joints = || (0..nodes.len()).filter(|&index| nodes[index].is_joint);
    let found = joints().filter(|&index| matches[index].is_some()).count();
    match joints().find(is_stray) {
        Some(stray) if joints().filter(is_stray).count() > found && 2 * found < wearers.len() => {
            let (count, name) = (joints().count(), &nodes[stray].name);
            Err(format!("the wearer has only {found} of its {count} joints, and not {name:?}"))
        }
        _ => Ok(()),
    }
}

/// A name without what exporters change: its namespace, case and punctuation.
fn plain(name: &str) -> String {
    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    name.chars().filter(|own| own.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Bevy reads a `VisibilityRange` only on the entity of a mesh.
pub(super) fn share_ranges(
    mut commands: Commands,
    changed: Query<(&Bound, &VisibilityRange), Or<(Added<Bound>, Changed<VisibilityRange>)>>,
    mut removed: RemovedComponents<VisibilityRange>,
    scenes: Query<&Bound>,
) {
    for mesh in scenes.iter_many(removed.read()).flatten().flat_map(Bound::meshes) {
        commands.entity(mesh).try_remove::<VisibilityRange>();
    }
    for (bound, range) in &changed {
        bound.meshes().for_each(|mesh| _ = commands.entity(mesh).try_insert(range.clone()));
    }
}
