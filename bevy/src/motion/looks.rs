//! Lays fades, flashes and tints over all that is under an entity.
//!
//! A motion writes only the [`Look`] of the entity that it is played on. It is laid on afresh in each frame, so
//! it reaches descendants that arrive later, and lets go of those that leave.

use std::mem;

use animbake::host::ComponentType;
use animbake::motion::Color as Rgba;
use bevy::asset::AssetEventSystems;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::colors::{self, OwnColors};
use super::errors::describe;
use super::materials::{Kinds, is_driven};
use super::properties::{Glow, Opacity, Tint};
use super::surface::Look;
use crate::AnimbakeSystems;
use crate::hierarchy::ancestors;
use crate::report::Reporter;

/// The stand-ins through which motions colour things.
pub(crate) const COLORING: [ComponentType; 4] = [
    ComponentType::of::<Rgba>(),
    ComponentType::of::<Opacity>(),
    ComponentType::of::<Glow>(),
    ComponentType::of::<Tint>(),
];

#[derive(Resource, Default)]
struct Looks {
    roots: EntityHashMap<Look>,
    /// The sprites, text and UI nodes under those.
    covered: EntityHashMap<Covered>,
    /// The root that was last reported for a mesh that it cannot colour.
    reported: Option<Entity>,
}

#[derive(Default)]
struct Covered {
    colors: OwnColors,
    look: Look,
    /// Whether this frame has found it under a root.
    is_reached: bool,
}

pub(super) fn plugin(app: &mut App) {
    // Bevy draws a new or changed material only once its event is out.
    app.init_resource::<Looks>()
        .add_systems(PostUpdate, paint.in_set(AnimbakeSystems::Apply).before(AssetEventSystems));
}

pub(super) fn of(world: &World, entity: Entity) -> Look {
    world.resource::<Looks>().roots.get(&entity).copied().unwrap_or_default()
}

pub(super) fn edit(world: &mut World, entity: Entity) -> &mut Look {
    world.resource_mut::<Looks>().into_inner().roots.entry(entity).or_default()
}

/// Whether any of its descendants draws something, or will once a scene has loaded.
pub(super) fn has_parts(world: &World, entity: Entity) -> bool {
    let draws = |own: EntityRef| {
        own.contains::<Mesh3d>() || own.contains::<Mesh2d>() || colors::has_any(own)
    };
    let mut children = world.get::<Children>(entity).into_iter().flatten();
    world.get::<WorldAssetRoot>(entity).is_some()
        || children.any(|&own| world.get_entity(own).is_ok_and(draws) || has_parts(world, own))
}

/// Gives an entity its own colours, for a motion to read and write. It tells whether it had others.
pub(crate) fn uncover(world: &mut World, entity: Entity) -> bool {
    show_again(world, entity, |_| Look::default())
}

/// Undoes [`uncover`].
pub(crate) fn cover(world: &mut World, entity: Entity) {
    show_again(world, entity, |look| look);
}

fn show_again(world: &mut World, entity: Entity, look: fn(Look) -> Look) -> bool {
    let looks = world.resource_mut::<Looks>().into_inner();
    let Some(mut covered) = looks.covered.get_mut(&entity).map(mem::take) else { return false };
    covered.colors.show(world, entity, look(covered.look));
    world.resource_mut::<Looks>().covered.insert(entity, covered);
    true
}

pub(crate) fn paint(world: &mut World) {
    let kinds = Kinds::of(world);
    let mut looks = mem::take(&mut *world.resource_mut::<Looks>());
    let Looks { roots, covered, reported } = &mut looks;
    roots.retain(|&root, look| {
        world.get_entity(root).is_ok() && (!look.is_neutral() || is_driven(world, root, &COLORING))
    });

    kinds.iter().for_each(|kind| kind.begin_frame(world));
    let mut painter = Painter { world, kinds: &kinds, roots, covered, unpainted: None };
    for &root in roots.keys() {
        if !ancestors(painter.world, root).any(|own| roots.contains_key(&own)) {
            painter.paint(root, root, Look::default());
        }
    }
    let unpainted = painter.unpainted;
    if let Some(root) = unpainted.filter(|_| mem::replace(reported, unpainted) != unpainted) {
        world.resource::<Reporter>().error(format_args!(
            "a motion on {} cannot fade or colour one of its meshes, which has no `StandardMaterial` or \
             `ColorMaterial`; call `app.animate_extended_material` for an extension, or tween a `field!` \
             of that material",
            describe(world.get(root)),
        ));
    }

    covered.retain(|&entity, own| {
        if !own.is_reached {
            own.colors.show(world, entity, Look::default());
        }
        mem::take(&mut own.is_reached)
    });
    kinds.iter().for_each(|kind| kind.end_frame(world));
    *world.resource_mut::<Looks>() = looks;
}

struct Painter<'a> {
    world: &'a mut World,
    kinds: &'a Kinds,
    roots: &'a EntityHashMap<Look>,
    covered: &'a mut EntityHashMap<Covered>,
    /// A root with a mesh whose material is of a kind that has no known colour.
    unpainted: Option<Entity>,
}

impl Painter<'_> {
    /// `root` is the nearest ancestor that has a look, and `above` is what all of those come to.
    fn paint(&mut self, entity: Entity, root: Entity, above: Look) {
        let (root, look) =
            self.roots.get(&entity).map_or((root, above), |own| (entity, own.under(above)));
        let Ok(own) = self.world.get_entity(entity) else { return };
        if colors::has_any(own) {
            let covered = self.covered.entry(entity).or_default();
            covered.look = look;
            covered.is_reached = true;
            covered.colors.show(self.world, entity, look);
        } else if own.contains::<Mesh3d>() || cfg!(feature = "sprite") && own.contains::<Mesh2d>() {
            let is_painted =
                self.kinds.iter().any(|kind| kind.paint(self.world, entity, root, look));
            // A server has meshes, and no materials at all.
            if !is_painted && self.world.contains_resource::<Assets<StandardMaterial>>() {
                self.unpainted = Some(root);
            }
        }
        let mut place = 0;
        while let Some(&child) = self.world.get::<Children>(entity).and_then(|own| own.get(place)) {
            self.paint(child, root, look);
            place += 1;
        }
    }
}
