//! The last stage: entities that follow a node of another entity's pose.

use hecs::{Archetype, Entity, Ref, World};

use super::columns::has;
use crate::{Matrix, Pose, Transform};

/// Puts an entity's `Transform` where a node of another entity is, in the same step.
///
/// It becomes the carrier's `Transform`, if it has one, times the node's model-space matrix, times
/// the offset. A carrier may itself be attached, up to 64 deep. If the carrier or the node is not
/// there, or the chain is a ring, the `Transform` stays as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attachment {
    /// An entity with a [`Pose`] or a [`SharedPose`].
    pub carrier: Entity,
    /// A node of its rig.
    pub node: usize,
    /// Where the entity sits in the node's space.
    pub offset: Transform,
}

impl Attachment {
    /// Follows `node` of `carrier` with no offset.
    pub fn new(carrier: Entity, node: usize) -> Self {
        Self { carrier, node, offset: Transform::IDENTITY }
    }

    /// Sets the offset.
    #[must_use]
    pub fn offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }
}

/// Gives an entity's `Transform` the local transform of a node, for engines whose scene graph has
/// an entity a node. If the character or the node is not there, the `Transform` stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoundNode {
    /// An entity with a [`Pose`] or a [`SharedPose`].
    pub character: Entity,
    /// A node of its rig.
    pub node: usize,
}

impl BoundNode {
    /// Mirrors `node` of `character`.
    pub fn new(character: Entity, node: usize) -> Self {
        Self { character, node }
    }
}

/// Has an entity use another's [`Pose`] in place of a player and a pose of its own, at no cost.
///
/// Attachments and bound nodes follow it. To draw it, use the other entity's [`Skin`](crate::Skin).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedPose(pub Entity);

const DEEPEST: usize = 64;

#[derive(Default)]
pub(super) struct Attachments {
    /// Each attachment with its depth. It is kept for its room.
    order: Vec<(usize, Entity, Attachment)>,
}

fn pose_of(world: &World, entity: Entity) -> Option<Ref<'_, Pose>> {
    let entity = world.entity(entity).ok()?;
    entity.get::<&Pose>().or_else(|| world.get::<&Pose>(entity.get::<&SharedPose>()?.0).ok())
}

impl Attachments {
    pub fn step(&mut self, world: &mut World) {
        let follows = |each: &Archetype| has::<Attachment>(each) || has::<BoundNode>(each);
        if !world.archetypes().any(|each| !each.is_empty() && follows(each)) {
            return;
        }
        bind_nodes(world);
        self.sort_by_depth(world);
        for &(_, entity, Attachment { carrier, node, offset }) in &self.order {
            let node = pose_of(world, carrier).and_then(|pose| pose.matrices().get(node).copied());
            let place = world.query_one_mut::<&Transform>(carrier);
            let place = place.map_or(Matrix::IDENTITY, Transform::to_matrix);
            if let (Some(node), Ok(own)) = (node, world.query_one_mut::<&mut Transform>(entity)) {
                *own = (place * node * offset.to_matrix()).to_transform();
            }
        }
    }

    /// Lists the attachments with each carrier before what it carries.
    fn sort_by_depth(&mut self, world: &mut World) {
        self.order.clear();
        let attached = world.query_mut::<(Entity, &Attachment)>().into_iter();
        self.order.extend(attached.map(|(entity, attachment)| (0, entity, *attachment)));
        self.order.retain_mut(|(depth, _, attachment)| {
            let above = |at: &Entity| Some(world.query_one_mut::<&Attachment>(*at).ok()?.carrier);
            let carriers = std::iter::successors(Some(attachment.carrier), above);
            *depth = carriers.take(DEEPEST + 1).count();
            *depth <= DEEPEST
        });
        self.order.sort_unstable_by_key(|(depth, ..)| *depth);
    }
}

fn bind_nodes(world: &World) {
    // A character's nodes are usually spawned together, so one look-up serves many.
    let mut last = (Entity::DANGLING, None);
    for (bound, transform) in &mut world.query::<(&BoundNode, &mut Transform)>() {
        if last.0 != bound.character {
            last = (bound.character, pose_of(world, bound.character));
        }
        if let Some(pose) = last.1.as_ref().filter(|pose| bound.node < pose.rig.node_count()) {
            *transform = pose.local(bound.node);
        }
    }
}
