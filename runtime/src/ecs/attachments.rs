//! The last stage: entities that follow a node of another entity's pose.

use hecs::{Entity, PreparedQuery, PreparedView, World};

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

type Posed<'a> = (Option<&'a Pose>, Option<&'a SharedPose>);

/// Prepared queries, since the plain ones allocate to look up an entity.
#[derive(Default)]
pub(super) struct Attachments {
    poses: PreparedQuery<Posed<'static>>,
    attached: PreparedQuery<(Entity, &'static Attachment)>,
    transforms: PreparedQuery<&'static mut Transform>,
    order: Vec<(usize, Entity, Attachment)>,
}

fn pose_of<'a>(poses: &'a PreparedView<Posed<'static>>, entity: Entity) -> Option<&'a Pose> {
    let (own, shared) = poses.get(entity)?;
    own.or_else(|| poses.get(shared?.0)?.0)
}

impl Attachments {
    pub fn step(&mut self, world: &mut World) {
        if !world.archetypes().any(|each| each.has::<Attachment>() || each.has::<BoundNode>()) {
            return;
        }
        self.sort_by_depth(world);
        let mut poses = self.poses.query(world);
        let poses = poses.view();
        for (bound, transform) in &mut world.query::<(&BoundNode, &mut Transform)>() {
            let pose = pose_of(&poses, bound.character);
            if let Some(pose) = pose.filter(|pose| bound.node < pose.rig.node_count()) {
                *transform = pose.local(bound.node);
            }
        }
        let mut transforms = self.transforms.query(world);
        let mut transforms = transforms.view();
        for &(_, entity, Attachment { carrier, node, offset }) in &self.order {
            let node = pose_of(&poses, carrier).and_then(|pose| pose.matrices().get(node));
            let place = transforms.get_mut(carrier).map_or(Matrix::IDENTITY, |at| at.to_matrix());
            if let (Some(&node), Some(transform)) = (node, transforms.get_mut(entity)) {
                *transform = (place * node * offset.to_matrix()).to_transform();
            }
        }
    }

    /// Lists the attachments with each carrier before what it carries.
    fn sort_by_depth(&mut self, world: &mut World) {
        self.order.clear();
        let attached = self.attached.query_mut(world);
        self.order.extend(attached.map(|(entity, attachment)| (0, entity, *attachment)));
        let attached = self.attached.view_mut(world);
        self.order.retain_mut(|(depth, _, attachment)| {
            let above = |carrier: &Entity| Some(attached.get(*carrier)?.1.carrier);
            *depth =
                std::iter::successors(Some(attachment.carrier), above).take(DEEPEST + 1).count();
            *depth <= DEEPEST
        });
        self.order.sort_unstable_by_key(|(depth, ..)| *depth);
    }
}
