//! What binding needs to know of a scene's meshes.

use animbake::{Bounds, Matrix};
use bevy::camera::primitives::Aabb;
use bevy::mesh::morph::MorphAttributes;
use bevy::mesh::skinning::JointAabb;
use bevy::prelude::*;

pub(super) fn mesh(world: &World, primitive: Entity) -> Option<&Mesh> {
    world.get_resource::<Assets<Mesh>>()?.get(world.get::<Mesh3d>(primitive)?)
}

/// Each morph target's change to every vertex.
pub(super) fn morph_targets(mesh: &Mesh) -> impl Iterator<Item = &[MorphAttributes]> {
    let all = mesh.try_morph_targets().map_or(&[][..], |all| all);
    let vertices = if all.is_empty() { 1 } else { mesh.count_vertices().max(1) };
    all.chunks(vertices)
}

/// How far all of a primitive's morph targets together can move a vertex, at weights of 1.
pub(super) fn morph_reach(world: &World, primitive: Entity) -> f32 {
    let longest = |target: &[MorphAttributes]| {
        target.iter().map(|own| own.position.length()).fold(0.0, f32::max)
    };
    mesh(world, primitive).into_iter().flat_map(morph_targets).map(longest).sum()
}

/// The box round a primitive's vertices as the file has them.
pub(super) fn own_bounds(world: &World, primitive: Entity) -> Bounds {
    let aabb = world.get::<Aabb>(primitive).copied().unwrap_or_default();
    Bounds { min: aabb.min().into(), max: aabb.max().into() }
}

/// The box round the vertices that a joint moves, as the file has them.
pub(super) fn joint_bounds(joint: &JointAabb) -> Bounds {
    Bounds {
        min: (joint.center - joint.half_size).into(),
        max: (joint.center + joint.half_size).into(),
    }
}

/// Each node that moves vertices of a skinned primitive, with how far from it they lie.
pub(super) fn joint_radii(
    world: &World,
    primitive: Entity,
    joints: &[(Option<usize>, Matrix)],
) -> Vec<(Option<usize>, f32)> {
    let morph_reach = morph_reach(world, primitive);
    let radius = |&(node, inverse_bind): &(Option<usize>, Matrix), bounds: Bounds| {
        (node, bounds.grown(morph_reach).transformed(inverse_bind).farthest())
    };
    match mesh(world, primitive).and_then(Mesh::skinned_mesh_bounds) {
        Some(bounds) => bounds
            .iter()
            .filter_map(|(index, own)| {
                Some(radius(joints.get(usize::from(index.0))?, joint_bounds(own)))
            })
            .collect(),
        None => joints.iter().map(|joint| radius(joint, own_bounds(world, primitive))).collect(),
    }
}
