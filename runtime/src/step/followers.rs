//! The components that have an entity follow another's pose.

use crate::entity::Entity;
use crate::math::{Matrix, Transform};

/// Puts an entity's `Transform` where a node of another entity is, in the same step.
///
/// It becomes the carrier's `Transform`, if it has one, times the node's model-space matrix, times
/// the offset. It follows a culled carrier too. A carrier may itself be attached, up to 64 deep. If the
/// carrier or the node is not there, or the chain is a ring, the `Transform` stays as it is.
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Attachment, Player, Pose, Transform, hecs::World};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
/// # let rig = library.rig();
/// # let mut world = World::new();
///
/// let hero = world.spawn((Player::new(library.clip("attack")?), Pose::new(&rig)));
/// let sword = world.spawn((Attachment::new(hero, rig.node("hand_r")?), Transform::IDENTITY));
/// # }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attachment {
    /// An entity with a [`Pose`](crate::Pose) or a [`SharedPose`].
    pub carrier: Entity,
    /// A node of its rig.
    pub node: usize,
    /// Where the entity sits in the node's space.
    pub offset: Transform,
    /// Whether it takes the scale that the node has in model space. It does at first.
    pub scaled: bool,
}

impl Attachment {
    /// Follows `node` of `carrier` with no offset.
    pub fn new(carrier: Entity, node: usize) -> Self {
        Self { carrier, node, offset: Transform::IDENTITY, scaled: true }
    }

    /// Sets the offset.
    #[must_use]
    pub fn offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }

    /// Leaves out the node's scale, so that a sword keeps its size on an armature of scale 0.01. The
    /// offset is then in the carrier's units, and the carrier's own scale still counts.
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { scaled: false, ..self }
    }

    /// Where it goes, given where its carrier is and its node's model-space matrix. It is for a host that
    /// has a hierarchy of its own.
    pub fn place(&self, carrier: Matrix, mut node: Matrix) -> Matrix {
        if !self.scaled {
            node = Transform { scale: [1.0; 3], ..node.to_transform() }.to_matrix();
        }
        carrier * node * self.offset.to_matrix()
    }
}

/// Gives an entity's `Transform` the local transform of a node, for engines whose scene graph has
/// an entity a node. If the character or the node is not there, the `Transform` stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoundNode {
    /// An entity with a [`Pose`](crate::Pose) or a [`SharedPose`].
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

/// Has an entity use another's [`Pose`](crate::Pose) in place of a player and a pose of its own, at no cost.
///
/// Attachments and bound nodes follow it. To draw it, use the other entity's [`Skin`](crate::Skin).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedPose(pub Entity);
