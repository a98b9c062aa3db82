//! Writes poses to the scene's entities that stand for their nodes.

use animbake::{Matrix, Pose};
use bevy::ecs::change_detection::{ContiguousMut, Tick};
use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;

use super::tasks;
use crate::convert::bevy_transform;
use crate::step::interpolation::Poses;

/// Sets the `Transform` of a scene's entity from a node of its character's pose.
///
/// The plugin adds it as it binds a scene. Remove it to take a joint entity over, as a ragdoll does,
/// and insert it again to hand the joint back.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone)]
#[type_path = "bevy_animbake"]
pub struct BoundNode {
    #[entities]
    pub(crate) character: Entity,
    pub(crate) node: usize,
    #[reflect(ignore)]
    pub(crate) space: Space,
    /// Whether no clip moves it.
    #[reflect(ignore)]
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only the choice of the GPU asks"))]
    pub(crate) is_still: bool,
    /// Its transform at rest, until the pose first differs. A node that nothing animates is the game's
    /// to move.
    #[reflect(ignore)]
    pub(crate) untouched: Option<Box<Transform>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Space {
    /// The entity's parent stands for the node's parent.
    #[default]
    Local,
    /// Its parent is the scene's root. It has an offset if it stands for a node that the blob lacks.
    Model(Option<Box<Matrix>>),
}

impl BoundNode {
    /// The entity with the pose.
    pub fn character(&self) -> Entity {
        self.character
    }

    /// The node of its rig.
    pub fn node(&self) -> usize {
        self.node
    }

    /// Whether the rest pose will not do for it.
    #[cfg(feature = "gpu")]
    pub(crate) fn needs_pose(&self) -> bool {
        !self.is_still || matches!(self.space, Space::Local) && self.untouched.is_none()
    }

    /// `None` if the pose lacks the node, as it may while a changed rig's scene is on its way.
    #[inline]
    fn transform(&self, pose: &Pose) -> Option<Transform> {
        let matrix = || pose.model_matrix(self.node);
        Some(bevy_transform(match &self.space {
            Space::Local => (self.node < pose.matrices().len()).then(|| pose.local(self.node))?,
            Space::Model(None) => matrix()?.to_transform(),
            Space::Model(Some(offset)) => (matrix()? * **offset).to_transform(),
        }))
    }

    /// What the entity's transform is to be, or `None` to leave it as it is.
    #[inline]
    pub(crate) fn follow(&mut self, pose: &Pose) -> Option<Transform> {
        let new = self.transform(pose).filter(|new| self.untouched.as_deref() != Some(new))?;
        self.untouched = None;
        Some(new)
    }
}

/// How many entities a task takes.
const BATCH: usize = 2048;

/// How many entities' poses are asked for before any is read, so that their waits for memory overlap.
const BLOCK: usize = 32;

/// It takes slices, because `par_iter_mut` cannot look ahead. It asks for the main thread, which would
/// otherwise only wait.
pub(super) fn place_nodes<const DRAWN: bool>(
    _main_thread: NonSendMarker,
    mut nodes: Query<(&mut BoundNode, &mut Transform)>,
    characters: Query<Poses>,
) {
    let Ok(tables) = nodes.contiguous_iter_mut() else {
        // The game has a disabling component that is not stored in tables.
        for (mut node, mut transform) in &mut nodes {
            let poses = characters.get(node.character).ok();
            let new = poses.and_then(|own| node.follow(own.unless_culled::<DRAWN>()?));
            new.into_iter().for_each(|new| _ = transform.set_if_neq(new));
        }
        return;
    };
    for (nodes, transforms) in tables {
        let (nodes, _) = ContiguousMut::bypass_change_detection_split(nodes);
        let (transforms, mut ticks) = ContiguousMut::bypass_change_detection_split(transforms);
        let now = ticks.this_run();
        let batches = nodes.chunks_mut(BATCH).zip(transforms.chunks_mut(BATCH));
        let batches = batches.zip(ticks.changed_mut().chunks_mut(BATCH));
        tasks::for_each(batches, |((nodes, transforms), changed)| {
            place_batch::<DRAWN>(nodes, transforms, changed, now, &characters);
        });
    }
}

/// `changed` has the tick at which each of `transforms` last changed.
fn place_batch<const DRAWN: bool>(
    nodes: &mut [BoundNode],
    transforms: &mut [Transform],
    changed: &mut [Tick],
    now: Tick,
    characters: &Query<Poses>,
) {
    let (mut character, mut pose) = (Entity::PLACEHOLDER, None);
    for (start, block) in (0..).step_by(BLOCK).zip(nodes.chunks_mut(BLOCK)) {
        let mut poses = [None; BLOCK];
        for (bound, own_pose) in block.iter().zip(&mut poses) {
            // A character's nodes are spawned together, so one look-up serves many.
            if character != bound.character {
                character = bound.character;
                pose = characters.get(character).ok().and_then(|own| own.unless_culled::<DRAWN>());
            }
            pose.inspect(|pose| pose.prefetch_local(bound.node));
            *own_pose = pose;
        }
        for (row, (bound, pose)) in (start..).zip(block.iter_mut().zip(poses)) {
            if let Some(new) = pose.and_then(|pose| bound.follow(pose))
                && transforms[row] != new
            {
                (transforms[row], changed[row]) = (new, now);
            }
        }
    }
}
