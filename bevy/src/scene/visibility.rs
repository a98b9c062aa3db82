//! Hides what a track hides, and what has no pose to be drawn in yet.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;

use super::attachment::Attached;
use super::bind::Scene;
use super::spawned::Unbound;
use crate::control::animated::Animated;
use crate::control::components::Pose;

/// Hides a node entity while any of these tracks of `KHR_node_visibility` is 0: its own, and those of its
/// ancestors.
#[derive(Component)]
pub(super) struct BoundVisibility {
    character: Entity,
    tracks: Vec<String>,
    was_shown: bool,
}

/// On a skinned primitive that was moved from under its node to the scene's root.
#[derive(Component)]
pub(super) struct ShownWith {
    pub node: Entity,
    pub root: Entity,
    pub was_shown: bool,
}

/// Tells whether any track bears on the node.
pub(super) fn bind(world: &mut World, scene: &Scene, index: usize) -> bool {
    let fit = &scene.fit;
    if fit.rig.tracks().len() == 0 {
        return false;
    }
    // A worn scene's own indices are of another file than the tracks'.
    let source = |own: usize| match fit.anchors[own].node.filter(|_| fit.anchors[own].is_own) {
        Some(node) => Some(fit.rig.source_index(node)),
        None => (!fit.is_worn).then_some(fit.nodes[own].source),
    };
    let tracks: Vec<String> = std::iter::successors(Some(index), |&own| fit.nodes[own].parent)
        .filter_map(source)
        .map(|source| format!("/nodes/{source}/extensions/KHR_node_visibility/visible"))
        .filter(|track| fit.rig.tracks().any(|(name, _)| name == track))
        .collect();
    let has_tracks = !tracks.is_empty();
    if has_tracks {
        let bound = BoundVisibility { character: scene.character, tracks, was_shown: true };
        world.entity_mut(scene.instance.entities[index]).insert(bound);
    }
    has_tracks
}

pub(super) fn follow_tracks(
    mut nodes: Query<(&mut BoundVisibility, &mut Visibility)>,
    characters: Query<&Pose>,
) {
    for (mut bound, visibility) in &mut nodes {
        let Ok(pose) = characters.get(bound.character) else { continue };
        let is_off = |name: &String| pose.track(name).is_ok_and(|value| value == [0.0]);
        let is_shown = !bound.tracks.iter().any(is_off);
        show(visibility, is_shown, &mut bound.was_shown);
    }
}

pub(super) fn follow_nodes(
    mut primitives: Query<(&mut ShownWith, &mut Visibility)>,
    nodes: Query<(&Visibility, &ChildOf), Without<ShownWith>>,
) {
    for (mut with, visibility) in &mut primitives {
        let node = |entity| nodes.get(entity).ok().filter(|_| entity != with.root);
        let mut above = std::iter::successors(node(with.node), |(_, parent)| node(parent.0));
        let is_shown = nodes.contains(with.node) && !above.any(|own| own.0 == Visibility::Hidden);
        show(visibility, is_shown, &mut with.was_shown);
    }
}

/// It writes only a change, so the game can set the visibility too.
fn show(mut visibility: Mut<Visibility>, is_shown: bool, was_shown: &mut bool) {
    if std::mem::replace(was_shown, is_shown) != is_shown {
        *visibility = if is_shown { Visibility::Inherited } else { Visibility::Hidden };
    }
}

type Meshes<'w, 's> =
    Query<'w, 's, (&'static mut Visibility, &'static mut InheritedVisibility), With<Mesh3d>>;

/// A scene that waits for its blob would be drawn in its rest pose, and an attachment at its feet.
pub(super) fn hide_unready(
    spawner: Option<Res<WorldInstanceSpawner>>,
    scenes: Query<(&WorldInstance, Option<&Animated>), Unbound>,
    attachments: Query<(Entity, &Attached)>,
    children: Query<&Children>,
    mut meshes: Meshes,
) {
    for (instance, _) in scenes.iter().filter(|own| own.1.is_none_or(|own| !own.is_prop)) {
        for entity in spawner.iter().flat_map(|own| own.iter_instance_entities(**instance)) {
            hide_for_a_frame(entity, &mut meshes);
        }
    }
    for (attachment, _) in attachments.iter().filter(|own| own.1.is_waiting) {
        for entity in children.iter_descendants(attachment).chain([attachment]) {
            hide_for_a_frame(entity, &mut meshes);
        }
    }
}

/// The game's own `Visibility` keeps its value. Marking it has Bevy work out the other again in the next frame.
fn hide_for_a_frame(entity: Entity, meshes: &mut Meshes) {
    if let Ok((mut own, mut inherited)) = meshes.get_mut(entity) {
        own.set_changed();
        *inherited = InheritedVisibility::HIDDEN;
    }
}
