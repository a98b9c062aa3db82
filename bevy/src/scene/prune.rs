//! Has the nodes that hold something follow the pose, and despawns the others.
//!
//! They go at the end of the frame after their scene was bound. So each of the game's systems has seen them
//! once, and may have given them something to hold.

use std::any::TypeId;
use std::collections::HashMap;

use bevy::ecs::archetype::ArchetypeId;
use bevy::ecs::component::ComponentId;
use bevy::prelude::*;

use super::bind::Scene;
use super::bound::Bound;
use super::bound_node::{BoundNode, Space};
use super::nodes::parts;
use super::sight::Need;
use super::{morphs, visibility};
use crate::convert::{bevy_transform, matrix};

#[derive(Resource, Default)]
pub(super) struct Unpruned {
    /// The scenes of this frame and of the last, each with which of its nodes are kept.
    new: Vec<(Scene, Vec<bool>)>,
    due: Vec<(Scene, Vec<bool>)>,
    /// Whether an archetype has only what Bevy's loader gives every node.
    is_bare: HashMap<ArchetypeId, bool>,
}

pub(super) fn has_work(unpruned: Res<Unpruned>) -> bool {
    !unpruned.new.is_empty() || !unpruned.due.is_empty()
}

pub(super) fn prune_scenes(world: &mut World) {
    world.resource_scope(|world, mut unpruned: Mut<Unpruned>| {
        let new = std::mem::take(&mut unpruned.new);
        for (scene, mut kept) in std::mem::replace(&mut unpruned.due, new) {
            // The scene may have been despawned or replaced since.
            if world.get_entity(scene.instance.root).is_err() {
                continue;
            }
            let need = unpruned.keep(world, &scene, &mut kept);
            if let Some(mut bound) = world.get_mut::<Bound>(scene.holder) {
                bound.least_need = bound.least_need.max(need);
            }
            for (&entity, _) in scene.instance.entities.iter().zip(kept).filter(|own| !own.1) {
                // It may have gone with its parent.
                world.get_entity_mut(entity).into_iter().for_each(EntityWorldMut::despawn);
            }
        }
    });
}

impl Unpruned {
    /// Binds the nodes of a new scene. Tells what they need of the pose while no mesh is seen.
    pub fn add(&mut self, world: &mut World, scene: Scene) -> Need {
        let mut kept = vec![false; scene.fit.nodes.len()];
        let need = self.keep(world, &scene, &mut kept);
        self.new.push((scene, kept));
        need
    }

    /// The same for the nodes that are needed and not yet `kept`.
    fn keep(&mut self, world: &mut World, scene: &Scene, kept: &mut [bool]) -> Need {
        let Scene { instance, fit, .. } = scene;
        let keeps_all = !fit.is_worn && scene.has_joint_entities(world);
        let mut needed = kept.to_vec();
        let mut need = Need::NoPose;
        for (index, node) in fit.nodes.iter().enumerate().rev() {
            let Ok(entity) = world.get_entity(instance.entities[index]) else { continue };
            let mut parts = parts(world, entity.id()).peekable();
            let has_parts = parts.peek().is_some();
            // A camera, a light or a hitbox counts while it is unseen.
            let has_more = !self.is_bare(world, entity)
                || has_parts && !node.has_mesh
                || parts.any(|part| world.get::<Mesh3d>(part).is_none());
            let has_extras = entity.contains::<GltfExtras>() && !node.is_joint;
            needed[index] |= keeps_all || node.has_mesh || has_parts || has_more || has_extras;
            if has_more {
                need = Need::WholePose;
            }
            // The plain nodes above stay too, so that the game can still move or hide a group.
            if let Some(parent) = node.parent.filter(|&parent| !fit.nodes[parent].is_joint) {
                needed[parent] |= needed[index];
            }
        }
        for index in (0..kept.len()).filter(|&index| needed[index] && !kept[index]) {
            if world.get_entity(instance.entities[index]).is_ok() {
                bind_transform(world, scene, index, &needed);
                morphs::bind(world, scene, index);
                // With its meshes hidden it would be culled, and no pose would ever show them again.
                if visibility::bind(world, scene, index) {
                    need = need.max(Need::PoseToDraw);
                }
            }
        }
        kept.copy_from_slice(&needed);
        need
    }

    fn is_bare(&mut self, world: &World, node: EntityRef) -> bool {
        let archetype = node.archetype();
        let is_bare = || archetype.iter_components().all(|id| comes_with_a_node(world, id));
        *self.is_bare.entry(archetype.id()).or_insert_with(is_bare)
    }
}

fn comes_with_a_node(world: &World, component: ComponentId) -> bool {
    let plain = [
        TypeId::of::<Transform>(),
        TypeId::of::<Visibility>(),
        TypeId::of::<Name>(),
        TypeId::of::<ChildOf>(),
        TypeId::of::<Children>(),
        TypeId::of::<GltfExtras>(),
        TypeId::of::<MorphWeights>(),
        TypeId::of::<morphs::BoundMorphs>(),
        TypeId::of::<visibility::BoundVisibility>(),
    ];
    let components = world.components();
    let brings = |own: ComponentId| {
        let required = components.get_info(own).map(|info| info.required_components());
        own == component || required.is_some_and(|all| all.iter_ids().any(|id| id == component))
    };
    // By name, since the game may or may not have bevy_animation.
    let registry = world.resource::<AppTypeRegistry>().read();
    let type_id = components.get_info(component).and_then(|info| info.type_id());
    let from = type_id.and_then(|id| registry.get_type_info(id)?.type_path_table().crate_name());
    matches!(from, Some("bevy_animation" | "bevy_animbake"))
        || plain.into_iter().filter_map(|own| components.get_id(own)).any(brings)
}

/// A node whose parent is not `kept`, or is not its parent in the rig, moves under the scene's root.
fn bind_transform(world: &mut World, scene: &Scene, index: usize, kept: &[bool]) {
    let Scene { character, instance, fit, .. } = scene;
    let parent = fit.nodes[index].parent;
    let anchor = fit.anchors[index];
    let has_parent = parent.is_none_or(|parent| kept[parent]);
    let has_same_parent = |node| match parent {
        Some(parent) => fit.exact(parent).is_some_and(|own| Some(own) == fit.rig.parent(node)),
        None => fit.rig.parent(node).is_none(),
    };
    let space = match fit.exact(index) {
        Some(node) if has_parent && has_same_parent(node) => Space::Local,
        Some(_) => Space::Model(None),
        None if has_parent && !anchor.is_own => return,
        None => Space::Model(Some(Box::new(matrix(anchor.offset)))),
    };
    let mut entity = world.entity_mut(instance.entities[index]);
    let is_local = matches!(space, Space::Local);
    if !is_local {
        let offset = bevy_transform(matrix(anchor.offset).to_transform());
        entity.insert((ChildOf(instance.root), offset));
    }
    if let Some(node) = anchor.node {
        // One in model space also goes with all that is above it.
        let above = |&own: &usize| fit.rig.parent(own).filter(|_| !is_local);
        let is_still = std::iter::successors(Some(node), above).all(|own| !fit.reach.moves(own));
        let untouched =
            (is_still && is_local).then(|| Box::new(bevy_transform(fit.rig.rest(node))));
        entity.insert(BoundNode { character: *character, node, space, is_still, untouched });
    }
}
