//! Where a leader stands, as its follower sees it.

use std::iter::successors;

use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::convert::{bevy_transform, matrix};
use crate::hierarchy::{ancestors, parent};
use crate::scene::offloaded;
use crate::{Attachment, BoundNode, Pose};

/// The leader's transform in the space of the follower's parent.
///
/// It goes by `Transform`s, since a `GlobalTransform` is a frame old during the step.
pub(crate) fn seen_by(world: &World, leader: Entity, follower: Entity) -> Option<Transform> {
    let (own, leaders) = place(world, leader)?;
    let followers = parent(world, follower);
    if leaders == followers {
        return Some(own);
    }
    let (above, turn) = in_world(world, leaders);
    let (home, home_turn) = in_world(world, followers);
    let seen = home.inverse() * above * own.compute_affine();
    let axes = [seen.x_axis, seen.y_axis, seen.z_axis];
    // The rotation is not taken from the matrix, which has none if the leader's scale is zero.
    Some(Transform {
        translation: seen.translation.into(),
        rotation: (home_turn.inverse() * turn * own.rotation).normalize(),
        scale: Vec3::from(axes.map(Vec3A::length)).copysign(own.scale),
    })
}

/// An entity's transform, and the entity that this is relative to.
fn place(world: &World, entity: Entity) -> Option<(Transform, Option<Entity>)> {
    let plain = || Some((*world.get::<Transform>(entity)?, parent(world, entity)));
    on_node(world, entity).or_else(plain)
}

/// That of a joint or an attachment, whose `Transform` is set only after the step.
fn on_node(world: &World, entity: Entity) -> Option<(Transform, Option<Entity>)> {
    let pose_of = |character| world.get::<Pose>(character).filter(|pose| !pose.is_culled());
    if let Some(bound) = world.get::<BoundNode>(entity) {
        return Some((joint(bound, pose_of(bound.character)?)?, parent(world, entity)));
    }
    let attachment = world.get::<Attachment>(entity)?;
    let character = ancestors(world, entity).find(|&own| world.get::<Pose>(own).is_some())?;
    let pose = pose_of(character)?;
    let node = pose.rig().node(&attachment.node).ok()?;
    let node = match pose.is_empty() {
        true => offloaded::node_matrix(world.entity(character), node)?,
        false => pose.model_matrix(node)?,
    };
    let place = matrix(attachment.place(node, world.get(character)));
    Some((bevy_transform(place.to_transform()), Some(character)))
}

/// `None` for a node that is still the game's to move.
fn joint(bound: &BoundNode, pose: &animbake::Pose) -> Option<Transform> {
    let mut copy = BoundNode { space: bound.space.clone(), untouched: None, ..*bound };
    copy.follow(pose).filter(|new| bound.untouched.as_deref() != Some(new))
}

fn in_world(world: &World, entity: Option<Entity>) -> (Affine3A, Quat) {
    let places = successors(entity.and_then(|own| place(world, own)), |own| place(world, own.1?));
    places.fold((Affine3A::IDENTITY, Quat::IDENTITY), |(matrix, turn), (above, _)| {
        (above.compute_affine() * matrix, above.rotation * turn)
    })
}
