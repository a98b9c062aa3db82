//! The types of material that motions can drive.

use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
#[cfg(feature = "sprite")]
use bevy::sprite_render::{self, AlphaMode2d, Material2d};

use super::materials::{self, Access};
use super::surface::Surface;

/// Lets motions drive materials of your own, by [`field!`](crate::motion::field) on the mesh's entity.
///
/// The mesh gets a copy of its material. If that derives `Reflect`, the copy goes once it is the same again.
pub trait AnimateMaterials {
    /// For a `MeshMaterial3d<M>`.
    fn animate_material<M: Material>(&mut self) -> &mut Self;

    /// For `StandardMaterial` extended by `E`, which then also takes `ALPHA`, `COLOR`, `EMISSIVE` and `TINT`.
    fn animate_extended_material<E: MaterialExtension>(&mut self) -> &mut Self;

    /// For a `MeshMaterial2d<M>`.
    #[cfg(feature = "sprite")]
    fn animate_material_2d<M: Material2d>(&mut self) -> &mut Self;
}

impl AnimateMaterials for App {
    fn animate_material<M: Material>(&mut self) -> &mut Self {
        materials::register::<MeshMaterial3d<M>, M>(self, None)
    }

    fn animate_extended_material<E: MaterialExtension>(&mut self) -> &mut Self {
        let access = Access::<ExtendedMaterial<StandardMaterial, E>> {
            read: |material| read_standard(&material.base),
            write: |material, surface| write_standard(&mut material.base, surface),
            is_bevys: false,
        };
        materials::register::<MeshMaterial3d<_>, _>(self, Some(access))
    }

    #[cfg(feature = "sprite")]
    fn animate_material_2d<M: Material2d>(&mut self) -> &mut Self {
        let marks = sprite_render::mark_2d_meshes_as_changed_if_their_materials_changed::<M>;
        self.configure_sets(PostUpdate, crate::AnimbakeSystems::Apply.before(marks));
        materials::register::<MeshMaterial2d<M>, M>(self, None)
    }
}

pub(super) fn plugin(app: &mut App) {
    let access = Access { read: read_standard, write: write_standard, is_bevys: true };
    app.register_type::<StandardMaterial>();
    materials::register::<MeshMaterial3d<StandardMaterial>, _>(app, Some(access));

    #[cfg(feature = "sprite")]
    {
        let access = Access { read: read_flat, write: write_flat, is_bevys: true };
        app.register_type::<ColorMaterial>();
        materials::register::<MeshMaterial2d<ColorMaterial>, _>(app, Some(access));
        app.animate_material_2d::<ColorMaterial>();
        run_before_sprite_materials(app);
    }
}

/// Bevy makes a material of each changed `Sprite` in systems that are private and in no set. They are found as
/// those that it has ordered before a public one.
#[cfg(feature = "sprite")]
fn run_before_sprite_materials(app: &mut App) {
    let next =
        sprite_render::mark_2d_meshes_as_changed_if_their_materials_changed::<SpriteMeshMaterial>;
    let Some(graph) = app.get_schedule(PostUpdate).map(Schedule::graph) else { return };
    let Some(next) = graph.system_sets.get_key(next.into_system_set().intern()) else { return };
    let edges = graph.dependency().graph().all_edges();
    let earlier = edges.filter(|edge| edge.1 == next.into()).filter_map(|edge| edge.0.as_system());
    let systems = earlier.filter_map(|key| graph.systems.get(key));
    let sets: Vec<_> = systems.flat_map(|own| own.system().default_system_sets()).collect();
    for set in sets {
        app.configure_sets(PostUpdate, crate::AnimbakeSystems::Apply.before(set));
    }
}

fn read_standard(material: &StandardMaterial) -> Surface {
    Surface {
        color: material.base_color,
        emissive: (!material.unlit).then_some(material.emissive),
        has_emissive_texture: material.emissive_texture.is_some(),
        mode: material.alpha_mode,
    }
}

fn write_standard(material: &mut StandardMaterial, surface: Surface) {
    material.base_color = surface.color;
    material.emissive = surface.emissive.unwrap_or(material.emissive);
    material.alpha_mode = surface.mode;
}

#[cfg(feature = "sprite")]
fn read_flat(material: &ColorMaterial) -> Surface {
    let mode = match material.alpha_mode {
        AlphaMode2d::Opaque => AlphaMode::Opaque,
        AlphaMode2d::Mask(cutoff) => AlphaMode::Mask(cutoff),
        AlphaMode2d::Blend => AlphaMode::Blend,
    };
    Surface { color: material.color, emissive: None, has_emissive_texture: false, mode }
}

#[cfg(feature = "sprite")]
fn write_flat(material: &mut ColorMaterial, surface: Surface) {
    material.color = surface.color;
    material.alpha_mode = match surface.mode {
        AlphaMode::Opaque => AlphaMode2d::Opaque,
        AlphaMode::Mask(cutoff) => AlphaMode2d::Mask(cutoff),
        _ => AlphaMode2d::Blend,
    };
}
