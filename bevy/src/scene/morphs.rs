//! Writes a pose's morph weights to the scene's entities.

use animbake::{Pose, Rig};
use bevy::camera::primitives::Aabb;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::prelude::*;

use super::bind::Scene;
use super::geometry;
use super::nodes::{parts, weights_of};
use crate::step::interpolation::Poses;

/// Sets a node entity's `MorphWeights`.
#[derive(Component)]
pub(super) struct BoundMorphs {
    pub character: Entity,
    targets: Vec<Target>,
}

struct Target {
    /// Its place among the entity's weights.
    own: usize,
    /// What has the weight, and its place there.
    source: (Source, usize),
    /// A weight that stays the same is not written, so the game can set it.
    last: f32,
}

enum Source {
    Node(usize),
    /// One that points to a mesh's weights.
    Track(String),
}

pub(super) fn bind(world: &mut World, scene: &Scene, index: usize) {
    let entity = scene.instance.entities[index];
    let Some(weights) = world.get::<MorphWeights>(entity) else { return };
    let fit = &scene.fit;
    let mesh = parts(world, entity).find_map(|part| geometry::mesh(world, part));
    let names = mesh.and_then(|mesh| mesh.try_morph_target_names().ok()?).unwrap_or_default();
    let source = |own: usize| match fit.is_worn {
        true => by_name(&fit.rig, &fit.nodes[index].name, names.get(own)?),
        false => {
            Some((fit.exact(index).filter(|&node| own < fit.rig.morph_targets(node).len())?, own))
        }
    };
    let mesh = weights_of(world, entity).filter(|_| !fit.is_worn);
    let track = |own: usize| {
        let all = format!("/meshes/{}/weights", mesh?);
        let is_there = |(name, _): &(String, usize)| fit.rig.tracks().any(|own| own.0 == name);
        [(format!("{all}/{own}"), 0), (all, own)].into_iter().find(is_there)
    };
    let mut targets = Vec::new();
    for (own, &last) in weights.weights().iter().enumerate() {
        let of_track = track(own).map(|(name, place)| (Source::Track(name), place));
        let of_node = source(own).map(|(node, place)| (Source::Node(node), place));
        targets.extend(of_track.into_iter().chain(of_node).map(|source| Target {
            own,
            source,
            last,
        }));
    }
    if !targets.is_empty() {
        world.entity_mut(entity).insert(BoundMorphs { character: scene.character, targets });
    }
}

/// The target of that name on the node of that name, or else on any node.
fn by_name(rig: &Rig, node: &str, target: &str) -> Option<(usize, usize)> {
    let mut nodes = rig.node(node).into_iter().chain(0..rig.node_count());
    nodes.find_map(|node| Some((node, rig.morph_targets(node).position(|own| own == target)?)))
}

impl BoundMorphs {
    pub fn follow(&mut self, pose: &Pose, mut weights: Mut<MorphWeights>) {
        // The pose may be of a changed rig, whose scene is on its way.
        let count = pose.rig().node_count();
        for Target { own, source: (source, place), last } in &mut self.targets {
            let all = match source {
                Source::Node(node) => (*node < count).then(|| pose.weights(*node)),
                Source::Track(name) => pose.track(name).ok(),
            };
            if let Some(&new) = all.and_then(|all| all.get(*place)).filter(|&new| new != last) {
                *last = new;
                weights.weights_mut().get_mut(*own).into_iter().for_each(|weight| *weight = new);
            }
        }
    }
}

pub(super) fn follow_poses<const DRAWN: bool>(
    mut nodes: Query<(&mut BoundMorphs, &mut MorphWeights)>,
    characters: Query<Poses>,
    mut spare: Local<Option<Pose>>,
) {
    for (mut bound, weights) in &mut nodes {
        if let Some(poses) =
            characters.get(bound.character).ok().filter(|own| !own.stepped.is_culled())
        {
            bound.follow(poses.weights::<DRAWN>(&mut spare), weights);
        }
    }
}

/// Bevy links a mesh to its weights only if the mesh changes after the frame in which it appears. One that
/// stood still would never morph.
pub(super) fn touch_those_that_appeared(
    appeared: Query<Entity, (With<MeshMorphWeights>, Changed<ViewVisibility>)>,
    mut aabbs: Query<&mut Aabb>,
    mut last_frame: Local<Vec<Entity>>,
) {
    for mesh in last_frame.drain(..) {
        aabbs.get_mut(mesh).into_iter().for_each(|mut aabb| aabb.set_changed());
    }
    last_frame.extend(&appeared);
}
