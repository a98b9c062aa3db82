//! Entities that hang from a character's nodes.

use std::borrow::Cow;

use animbake::Matrix;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::bound::Bound;
use super::spawned::{Refused, is_awaited};
use crate::control::animated::Animated;
use crate::control::components::Pose;
use crate::convert::{affine, bevy_transform, from_bevy, matrix, runtime_transform};
use crate::hierarchy::ancestors;
use crate::host::Host;
use crate::report::{Reporter, name_of};
use crate::step::animator::Animator;
use crate::step::interpolation::Poses;

/// Keeps an entity on a node of the nearest character above it, by setting the entity's `Transform`.
///
/// It follows a culled character too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn arm(commands: &mut Commands, knight: Entity, sword: Handle<WorldAsset>) {
///     commands.spawn((ChildOf(knight), Attachment::to("hand_r"), WorldAssetRoot(sword)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone)]
#[type_path = "bevy_animbake"]
#[require(Transform, Attached)]
#[non_exhaustive]
pub struct Attachment {
    /// The name of a node of the character's rig.
    pub node: Cow<'static, str>,
    /// Where the entity sits in the node's space.
    pub offset: Transform,
    /// Whether it takes the scale that the node has in model space. It does at first.
    pub scaled: bool,
}

impl Attachment {
    /// Follows the node of that name, with no offset.
    pub fn to(node: impl Into<Cow<'static, str>>) -> Self {
        Self { node: node.into(), offset: Transform::IDENTITY, scaled: true }
    }

    /// Sets the offset.
    #[must_use]
    pub fn offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }

    /// Leaves out the node's scale, so that a sword keeps its size on an armature of scale 0.01.
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { scaled: false, ..self }
    }

    /// Its place under its character, from its node's matrix in model space and the character's own scene.
    pub(crate) fn place(&self, node: Matrix, scene: Option<&Bound>) -> Affine3A {
        let mut own = animbake::Attachment::new(from_bevy(Entity::PLACEHOLDER), 0);
        own.offset = runtime_transform(&self.offset);
        own.scaled = self.scaled;
        let scene = scene.map(|own| matrix(own.root_transform.compute_affine()));
        affine(own.place(scene.unwrap_or(Matrix::IDENTITY), node))
    }
}

/// What was last found out about an attachment.
#[derive(Component, Default)]
pub(super) struct Attached {
    /// Its character, and its place under that.
    pub place: Option<(Entity, Affine3A)>,
    /// Its character has yet to be drawn.
    pub is_waiting: bool,
}

pub(super) fn place_attachments<const DRAWN: bool>(
    world: &mut World,
    attachments: &mut QueryState<Entity, With<Attachment>>,
    poses: &mut QueryState<Poses>,
    mut by_depth: Local<Vec<(usize, Entity, Option<Entity>)>>,
) {
    by_depth.extend(attachments.iter(world).map(|entity| {
        let found = ancestors(world, entity).enumerate().find(|own| is_character(world, own.1));
        (found.map_or(0, |own| own.0), entity, found.map(|own| own.1))
    }));
    // One may hang below another of the same character.
    by_depth.sort_unstable_by_key(|&(depth, ..)| depth);
    Animator::scope(world, |animator, host| {
        for (_, entity, character) in by_depth.drain(..) {
            let found = find::<DRAWN>(animator, host, poses, entity, character);
            let world = host.world();
            let attached = found.unwrap_or_else(|why| {
                world.resource::<Reporter>().error(why);
                Attached::default()
            });
            if let Some((character, place)) = attached.place {
                put(world, entity, character, place);
            }
            world.get_mut(entity).into_iter().zip([attached]).for_each(|(mut own, new)| *own = new);
        }
    });
}

fn is_character(world: &World, entity: Entity) -> bool {
    world.get::<Pose>(entity).is_some()
        || world.get::<Animated>(entity).is_some_and(|own| !own.is_prop)
}

fn find<const DRAWN: bool>(
    animator: &mut animbake::Animator<Host>,
    host: &mut Host,
    poses: &mut QueryState<Poses>,
    entity: Entity,
    character: Option<Entity>,
) -> Result<Attached, String> {
    let world = &*host.world();
    let Some(Attachment { node: name, .. }) = world.get(entity) else {
        return Ok(Attached::default());
    };
    let Some(character) = character else {
        return Err(format!(
            "an attachment to {name:?} has no character above it; make it a child of one, or remove its \
             `Attachment`"
        ));
    };
    let is_waiting = is_awaited(world.entity(character));
    let Ok(poses) = poses.get(world, character) else {
        return Ok(Attached { place: None, is_waiting: world.get::<Refused>(character).is_none() });
    };
    let pose = poses.pose::<DRAWN>();
    let node = pose.rig().node(name).map_err(|error| {
        let animated = world.get::<Animated>(character);
        let blob = animated.map_or("a pose".into(), |animated| name_of(animated.blob()));
        format!("an attachment to {blob}: {error}")
    })?;
    let in_model = match poses.stepped.is_culled() || poses.stepped.is_empty() {
        true => animator.node_matrix(host, from_bevy(character), node),
        false => pose.model_matrix(node),
    };
    let world = &*host.world();
    let place = |node| {
        Some((character, world.get::<Attachment>(entity)?.place(node, world.get(character))))
    };
    Ok(Attached { place: in_model.and_then(place), is_waiting })
}

fn put(world: &mut World, entity: Entity, character: Entity, place: Affine3A) {
    let between = ancestors(world, entity).take_while(|&own| own != character);
    let between = between.filter_map(|own| Some(world.get::<Transform>(own)?.compute_affine()));
    let parent = between.reduce(|below, above| above * below);
    if let Some(mut transform) = world.get_mut::<Transform>(entity) {
        set_place(&mut transform, parent.map_or(place, |parent| parent.inverse() * place));
    }
}

/// Under a parent of no size there is no such place, and the transform stays as it is.
pub(super) fn set_place(transform: &mut Mut<Transform>, place: Affine3A) {
    if place.is_finite() {
        transform.set_if_neq(bevy_transform(matrix(place).to_transform()));
    }
}
