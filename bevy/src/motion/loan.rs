//! Stand-ins for the components that the runtime's own properties name: `Transform`, `Color` and
//! `Visible`. Each is a copy of what Bevy has, and is written back before the world is next used.

use std::any::Any;
use std::sync::Arc;

use animbake::host::ComponentType;
use animbake::motion::{Color as Rgba, Visible};
use bevy::prelude::*;

use crate::convert::{bevy_transform, runtime_transform};

pub(crate) enum Loan {
    Transform(animbake::Transform),
    /// A tween of Bevy's own type. It is lent too, so that fixed steps know what it moves.
    BevyTransform(Transform),
    Color(Rgba),
    Visible(Visible),
}

impl Loan {
    #[inline]
    pub fn of(world: &World, entity: Entity, kind: &ComponentType) -> Option<Self> {
        if kind.is::<animbake::Transform>() {
            Some(Self::Transform(runtime_transform(world.get(entity)?)))
        } else if kind.is::<Transform>() {
            Some(Self::BevyTransform(*world.get(entity)?))
        } else if kind.is::<Rgba>() {
            Some(Self::Color(color_of(world, entity)?))
        } else if kind.is::<Visible>() {
            Some(Self::Visible(is_visible(world.get(entity)?)))
        } else {
            None
        }
    }

    #[inline]
    pub fn value(&mut self) -> &mut dyn Any {
        match self {
            Self::Transform(value) => value,
            Self::BevyTransform(value) => value,
            Self::Color(value) => value,
            Self::Visible(value) => value,
        }
    }

    /// Writes it only if it has changed. If that moved the entity, it gives the `Transform` before.
    #[inline]
    pub fn write_back(self, world: &mut World, entity: Entity) -> Option<Transform> {
        match self {
            Self::Transform(new) => {
                world.get_mut::<Transform>(entity)?.replace_if_neq(bevy_transform(new))
            }
            Self::BevyTransform(new) => world.get_mut::<Transform>(entity)?.replace_if_neq(new),
            Self::Color(new) => {
                if color_of(world, entity)? != new {
                    set_color(world, entity, Srgba::from_f32_array(new.0).into());
                }
                None
            }
            Self::Visible(new) => {
                let mut visibility = world.get_mut::<Visibility>(entity)?;
                if is_visible(&visibility) != new {
                    *visibility = if new.0 { Visibility::Inherited } else { Visibility::Hidden };
                }
                None
            }
        }
    }
}

fn is_visible(visibility: &Visibility) -> Visible {
    Visible(visibility != Visibility::Hidden)
}

fn color_of(world: &World, entity: Entity) -> Option<Rgba> {
    let color = material(world, entity).map(|material| material.base_color);
    #[cfg(feature = "ui")]
    let color = color
        .or_else(|| Some(world.get::<TextColor>(entity)?.0))
        .or_else(|| Some(world.get::<ImageNode>(entity)?.color))
        .or_else(|| Some(world.get::<BackgroundColor>(entity)?.0));
    Some(Rgba(color?.to_srgba().to_f32_array()))
}

/// It looks in the same order as [`color_of`].
fn set_color(world: &mut World, entity: Entity, color: Color) {
    #[cfg(feature = "ui")]
    if material(world, entity).is_none() {
        if let Some(mut text) = world.get_mut::<TextColor>(entity) {
            text.0 = color;
        } else if let Some(mut image) = world.get_mut::<ImageNode>(entity) {
            image.color = color;
        } else if let Some(mut background) = world.get_mut::<BackgroundColor>(entity) {
            background.0 = color;
        }
    }
    if let Some(material) = own_material(world, entity) {
        material.base_color = color;
    }
}

type MaterialHandle = MeshMaterial3d<StandardMaterial>;

fn material(world: &World, entity: Entity) -> Option<&StandardMaterial> {
    let handle = world.get::<MaterialHandle>(entity)?;
    world.get_resource::<Assets<StandardMaterial>>()?.get(handle)
}

/// The entity's material, to change. One that is shared is copied first, so that a tween on one enemy
/// does not colour them all.
pub(crate) fn own_material(world: &mut World, entity: Entity) -> Option<&mut StandardMaterial> {
    let handle = &world.get::<MaterialHandle>(entity)?.0;
    if !matches!(handle, Handle::Strong(strong) if Arc::strong_count(strong) == 1) {
        let copy = material(world, entity)?.clone();
        let handle = world.resource_mut::<Assets<StandardMaterial>>().add(copy);
        world.get_mut::<MaterialHandle>(entity)?.0 = handle;
    }
    let id = world.get::<MaterialHandle>(entity)?.id();
    let materials = world.get_resource_mut::<Assets<StandardMaterial>>()?.into_inner();
    Some(materials.get_mut(id)?.into_inner())
}
