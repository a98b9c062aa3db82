//! Where entities are during the step, when `GlobalTransform` still has the last frame's answer.

use animbake::ModifierPreview;
use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::components::{Modifiers, Pose};
use crate::convert::{affine, runtime_transform};
use crate::scene::Bound;
use crate::scene::offloaded::PoseSource;
use crate::{Attachment, BoundNode};

/// What a character faces, looks at or reaches for. Calls take an `Entity` or a `Vec3` in its place.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum Target {
    /// Wherever this is in the hierarchy.
    Entity(Entity),
    /// In world space.
    Point(Vec3),
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Vec3> for Target {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl MapEntities for Target {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Entity(entity) = self {
            entity.map_entities(mapper);
        }
    }
}

type Link = (
    &'static Transform,
    Option<&'static ChildOf>,
    Option<&'static Attachment>,
    Option<&'static BoundNode>,
);

#[derive(SystemParam)]
pub(crate) struct Places<'w, 's> {
    links: Query<'w, 's, Link>,
    poses: Query<'w, 's, &'static Pose>,
    sources: Query<'w, 's, &'static PoseSource>,
    spare: Local<'s, Option<animbake::Pose>>,
    scenes: Query<'w, 's, &'static Bound>,
    /// They are here for previews, and are the system's to change.
    pub modifiers: Query<'w, 's, &'static mut Modifiers>,
    /// One for each character that something hangs from. Those of despawned ones go as another is added.
    previews: Local<'s, EntityHashMap<ModifierPreview>>,
}

impl Places<'_, '_> {
    pub fn of_target(&mut self, target: Target) -> Option<Affine3A> {
        match target {
            Target::Entity(entity) => self.of(entity),
            Target::Point(point) => Some(Affine3A::from_translation(point)),
        }
    }

    /// What its `GlobalTransform` will be. `None` if it is despawned, is disabled or has no `Transform`.
    pub fn of(&mut self, entity: Entity) -> Option<Affine3A> {
        let own = self.links.get(entity).ok()?.0.compute_affine();
        Some(self.on_node(entity).unwrap_or_else(|| self.of_parent(entity) * own))
    }

    /// From what the runtime calls a character's world, to Bevy's.
    pub fn space_of(&mut self, character: Entity) -> Affine3A {
        // One that hangs from a node has the last step's `Transform`, which is the one that modifiers see.
        let own = self.links.get(character).map(|link| link.0.compute_affine());
        match (self.on_node(character), own) {
            (Some(place), Ok(own)) => place * own.inverse(),
            _ => self.of_parent(character),
        }
    }

    /// From a character's model space to the space of its `Transform`.
    pub fn model(&self, character: Entity) -> Transform {
        let own = self.transform(character);
        self.scenes.get(character).map_or(own, |bound| own * bound.root_transform)
    }

    pub fn transform(&self, entity: Entity) -> Transform {
        self.links.get(entity).map_or(Transform::IDENTITY, |link| *link.0)
    }

    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        Some(self.links.get(entity).ok()?.1?.parent())
    }

    /// A node's matrix in model space, as the character's modifiers will leave it.
    pub fn node(&mut self, character: Entity, node: usize) -> Option<Affine3A> {
        let fresh = self.with_pose(character, |pose| pose.model_matrix(node));
        fresh.or_else(|| self.poses.get(character).ok()?.model_matrix(node)).map(affine)
    }

    fn of_parent(&mut self, entity: Entity) -> Affine3A {
        self.parent(entity).and_then(|parent| self.of(parent)).unwrap_or_default()
    }

    /// The place of an entity that follows a pose, and so gets its `Transform` only after the step.
    fn on_node(&mut self, entity: Entity) -> Option<Affine3A> {
        let (_, _, attachment, bound) = self.links.get(entity).ok()?;
        if let Some(mut bound) = bound.filter(|own| own.untouched.is_none()).cloned() {
            let own = self.with_pose(bound.character(), |pose| bound.follow(pose))?;
            return Some(self.of_parent(entity) * own.compute_affine());
        }
        let name = &attachment?.node;
        let mut ancestors = std::iter::successors(self.parent(entity), |&own| self.parent(own));
        let character = ancestors.find(|&own| self.poses.contains(own))?;
        let node = self.poses.get(character).ok()?.rig().node(name).ok()?;
        let node = self.with_pose(character, |pose| pose.model_matrix(node))?;
        let own = self.links.get(entity).ok()?.2?.place(node, self.scenes.get(character).ok());
        Some(self.of(character)? * own)
    }

    /// `None` if the pose is culled or waits for its turn. What follows it then stays where it was put.
    fn with_pose<R>(
        &mut self,
        character: Entity,
        read: impl FnOnce(&animbake::Pose) -> Option<R>,
    ) -> Option<R> {
        let pose = self.poses.get(character).ok()?;
        let pose = match self.sources.get(character) {
            Ok(source) if pose.is_empty() => source.before_modifiers(pose, &mut self.spare),
            _ => pose.is_just_sampled().then_some(&pose.0)?,
        };
        let Ok(modifiers) = self.modifiers.get(character) else { return read(pose) };
        if !self.previews.contains_key(&character) {
            self.previews.retain(|&own, _| self.poses.contains(own));
        }
        let place = runtime_transform(self.links.get(character).ok()?.0);
        read(self.previews.entry(character).or_default().of(pose, modifiers, &place))
    }
}
