//! Stand-ins for the components that properties name, such as the runtime's `Transform` and `Color`. Each is
//! a copy of what Bevy has, and is written back before the world is next used.

use std::any::Any;

use animbake::host::ComponentType;
use animbake::motion::{Color as Rgba, Visible};
use bevy::prelude::*;

#[cfg(any(feature = "sprite", feature = "ui"))]
use super::atlas::{self, AtlasIndex};
use super::materials::Kinds;
use super::properties::{Glow, Intensity, Opacity, Tint};
use super::surface::{Look, Surface};
use super::{colors, looks};
use crate::convert::{bevy_transform, runtime_transform};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loan {
    Transform(animbake::Transform),
    /// A tween of Bevy's own type. It is lent too, so that fixed steps know what it moves.
    BevyTransform(Transform),
    Visible(Visible),
    Color(Rgba, Owner),
    Opacity(Opacity, Owner),
    Glow(Glow, Owner),
    Tint(Tint),
    Intensity(Intensity),
    #[cfg(any(feature = "sprite", feature = "ui"))]
    AtlasIndex(AtlasIndex),
}

/// Where a lent colour came from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Material,
    /// A sprite, text or a UI node.
    Component,
    Light,
    Look,
}

impl Loan {
    #[inline]
    pub fn of_transform(
        transform: impl FnOnce() -> Option<Transform>,
        kind: &ComponentType,
    ) -> Option<Self> {
        if kind.is::<animbake::Transform>() {
            Some(Self::Transform(runtime_transform(&transform()?)))
        } else if kind.is::<Transform>() {
            Some(Self::BevyTransform(transform()?))
        } else {
            None
        }
    }

    /// Any other.
    pub fn of(world: &mut World, entity: Entity, kind: &ComponentType) -> Option<Self> {
        #[cfg(any(feature = "sprite", feature = "ui"))]
        if kind.is::<AtlasIndex>() {
            return Some(Self::AtlasIndex(AtlasIndex(*atlas::index(world, entity)?)));
        }
        if kind.is::<Visible>() {
            Some(Self::Visible(Visible(world.get::<Visibility>(entity)? != Visibility::Hidden)))
        } else if kind.is::<Intensity>() {
            with_light(world, entity, |_, intensity| Self::Intensity(Intensity(*intensity)))
        } else if looks::COLORING.iter().any(|own| own.id() == kind.id()) {
            Drawn::of(world, entity).lend(world, entity, kind)
        } else {
            None
        }
    }

    #[inline]
    pub fn value(&mut self) -> &mut dyn Any {
        match self {
            Self::Transform(value) => value,
            Self::BevyTransform(value) => value,
            Self::Visible(value) => value,
            Self::Color(value, _) => value,
            Self::Opacity(value, _) => value,
            Self::Glow(value, _) => value,
            Self::Tint(value) => value,
            Self::Intensity(value) => value,
            #[cfg(any(feature = "sprite", feature = "ui"))]
            Self::AtlasIndex(value) => value,
        }
    }

    /// For one that has changed. If that moved the entity, it gives the `Transform` before.
    #[inline]
    pub fn write_back(self, world: &mut World, entity: Entity) -> Option<Transform> {
        match self {
            Self::Transform(new) => {
                return world.get_mut::<Transform>(entity)?.replace_if_neq(bevy_transform(new));
            }
            Self::BevyTransform(new) => {
                return world.get_mut::<Transform>(entity)?.replace_if_neq(new);
            }
            Self::Visible(Visible(true)) => *world.get_mut(entity)? = Visibility::Inherited,
            Self::Visible(Visible(false)) => *world.get_mut(entity)? = Visibility::Hidden,
            Self::Color(new, Owner::Look) | Self::Tint(Tint(new)) => {
                looks::edit(world, entity).tint = new
            }
            Self::Opacity(new, Owner::Look) => looks::edit(world, entity).opacity = new.0,
            Self::Glow(new, Owner::Look) => looks::edit(world, entity).glow = new.0,
            Self::Color(new, owner) => {
                recolor(world, entity, owner, |_| Srgba::from_f32_array(new.0).into())?
            }
            Self::Opacity(new, owner) => {
                recolor(world, entity, owner, |old| old.with_alpha(new.0))?
            }
            Self::Glow(Glow([red, green, blue]), _) => edit_surface(world, entity, |surface| {
                surface.emissive =
                    surface.emissive.map(|old| LinearRgba { red, green, blue, ..old });
            })?,
            Self::Intensity(new) => with_light(world, entity, |_, intensity| *intensity = new.0)?,
            #[cfg(any(feature = "sprite", feature = "ui"))]
            Self::AtlasIndex(new) => *atlas::index(world, entity)? = new.0,
        }
        None
    }
}

/// What an entity draws, which decides whether a motion drives its own colour or its look.
struct Drawn {
    color: Option<(Color, Owner)>,
    emissive: Option<LinearRgba>,
    /// Whether it shows other colours too, as a border or a shadow does.
    has_others: bool,
}

impl Drawn {
    fn of(world: &mut World, entity: Entity) -> Self {
        if let Some(surface) = surface(world, entity) {
            let color = Some((surface.color, Owner::Material));
            return Self { color, emissive: surface.emissive, has_others: false };
        }
        let main = colors::main(world, entity);
        Self {
            color: main.map(|(color, _)| (color, Owner::Component)),
            emissive: None,
            has_others: main.is_some_and(|(_, has_others)| has_others),
        }
    }

    fn lend(self, world: &mut World, entity: Entity, kind: &ComponentType) -> Option<Loan> {
        let look = looks::of(world, entity);
        let neutral = Look::default();
        let has_parts = looks::has_parts(world, entity);
        let is_single = !has_parts && !self.has_others;
        let loan = if kind.is::<Rgba>() {
            // Every UI node has a background, which by default is none.
            let is_layout = has_parts && self.color == Some((Color::NONE, Owner::Component));
            let light = || with_light(world, entity, |color, _| (*color, Owner::Light));
            match self.color.filter(|_| !is_layout).or_else(light) {
                Some((color, owner)) => {
                    return Some(Loan::Color(Rgba(color.to_srgba().to_f32_array()), owner));
                }
                None => Loan::Color(look.tint, Owner::Look),
            }
        } else if kind.is::<Opacity>() {
            let is_own = is_single
                && look.opacity == neutral.opacity
                && !colors::is_hard_sprite(world, entity);
            match self.color.filter(|_| is_own) {
                Some((color, owner)) => Loan::Opacity(Opacity(color.alpha()), owner),
                None => Loan::Opacity(Opacity(look.opacity), Owner::Look),
            }
        } else if kind.is::<Glow>() {
            match self.emissive.filter(|_| is_single && look.glow == neutral.glow) {
                Some(own) => Loan::Glow(Glow(own.to_f32_array_no_alpha()), Owner::Material),
                None => Loan::Glow(Glow(look.glow), Owner::Look),
            }
        } else {
            Loan::Tint(Tint(look.tint))
        };
        // A look that has begun goes on, even through a moment with nothing under it.
        (self.color.is_some() || has_parts || look != neutral).then_some(loan)
    }
}

fn surface(world: &World, entity: Entity) -> Option<Surface> {
    world.resource::<Kinds>().iter().find_map(|kind| kind.surface(world, entity))
}

fn edit_surface(world: &mut World, entity: Entity, edit: impl FnOnce(&mut Surface)) -> Option<()> {
    let mut surface = surface(world, entity)?;
    edit(&mut surface);
    Kinds::of(world).iter().find_map(|kind| kind.set_surface(world, entity, surface))
}

fn recolor(
    world: &mut World,
    entity: Entity,
    owner: Owner,
    new: impl Fn(Color) -> Color,
) -> Option<()> {
    match owner {
        Owner::Material => {
            edit_surface(world, entity, |surface| surface.color = new(surface.color))
        }
        Owner::Light => with_light(world, entity, |color, _| *color = new(*color)),
        Owner::Component | Owner::Look => {
            let (old, _) = colors::main(world, entity)?;
            colors::set_main(world, entity, new(old));
            Some(())
        }
    }
}

/// Gives `work` the colour and intensity of the entity's light, which counts as changed only if they do.
fn with_light<R>(
    world: &mut World,
    entity: Entity,
    work: impl FnOnce(&mut Color, &mut f32) -> R,
) -> Option<R> {
    macro_rules! lights {
        ($($light:ident.$intensity:ident),*) => {$(
            if let Some(mut light) = world.get_mut::<$light>(entity) {
                let mut values = (light.color, light.$intensity);
                let result = work(&mut values.0, &mut values.1);
                if values != (light.color, light.$intensity) {
                    (light.color, light.$intensity) = values;
                }
                return Some(result);
            }
        )*};
    }
    lights!(PointLight.intensity, SpotLight.intensity, RectLight.intensity);
    lights!(DirectionalLight.illuminance, AmbientLight.brightness);
    None
}
