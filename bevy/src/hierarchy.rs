//! Walks up from an entity, for code that has the world and no query.

use bevy::prelude::*;

pub(crate) fn parent(world: &World, entity: Entity) -> Option<Entity> {
    Some(world.get::<ChildOf>(entity)?.parent())
}

/// Nearest first.
pub(crate) fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(parent(world, entity), |&own| parent(world, own))
}
