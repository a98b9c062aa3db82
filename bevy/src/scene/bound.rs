//! What is kept of a scene once it follows a pose, and its bounds.

use animbake::{Bounds, Matrix, Rig, RigBounds};
use bevy::camera::primitives::Aabb;
use bevy::prelude::*;

use super::sight::Need;
use crate::assets::blob::Blob;
use crate::assets::libraries::Libraries;

/// Keeps an entity for each joint of a character and drives its `Transform`, for ragdolls and for other
/// plugins that look for joints.
///
/// Adding or removing it later spawns the scene again.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_animbake"]
pub struct JointEntities;

/// On the entity of a `WorldAssetRoot` whose scene follows a pose: a character, or what one wears.
#[derive(Component)]
pub(crate) struct Bound {
    /// The entity with the pose.
    pub character: Entity,
    pub(super) is_worn: bool,
    pub(super) blob: AssetId<Blob>,
    /// The rig that the scene's entities index.
    pub(super) rig: Rig,
    /// The scene's own root, whose space is model space, and its transform under this entity.
    pub root: Entity,
    pub root_transform: Transform,
    /// With [`JointEntities`], the entity of each node of the rig.
    pub(super) joints: Vec<Option<Entity>>,
    /// Each skinned primitive, with the way into its space from model space if we give it its `Aabb`.
    pub(super) skinned: Vec<(Entity, Option<Matrix>)>,
    /// Each other primitive. While the character is culled, its own `Aabb` is kept here.
    pub(super) rigid: Vec<(Entity, Aabb)>,
    /// How far geometry lies from each node, and from the origin if no node moves it.
    pub(super) radii: Vec<Option<f32>>,
    pub(super) still_radius: Option<f32>,
    /// All that it can reach, in model space.
    pub bounds: Bounds,
    /// What it needs of the pose even while its meshes are unseen.
    pub(super) least_need: Need,
    /// Whether `rigid` has the parts' own bounds.
    pub(super) is_culled: bool,
    /// Its bounds have changed, and its rigid parts take them as it is next culled.
    pub(super) has_grown: bool,
}

impl Bound {
    pub(super) fn meshes(&self) -> impl Iterator<Item = Entity> {
        self.skinned.iter().map(|own| own.0).chain(self.rigid.iter().map(|own| own.0))
    }

    /// Notes geometry within `radius` of a node, or of the origin.
    pub(super) fn cover(&mut self, node: Option<usize>, radius: f32) {
        let known = node.map_or(&mut self.still_radius, |node| &mut self.radii[node]);
        *known = Some(known.unwrap_or(0.0).max(radius));
    }

    pub(super) fn fit_bounds(&mut self, reach: &RigBounds) {
        let still = self.still_radius.map(|radius| Bounds::default().grown(radius));
        let all = reach.around(&self.radii).into_iter().chain(still).reduce(Bounds::merged);
        self.bounds = all.unwrap_or_default();
    }

    /// The `Aabb` of each skinned primitive that takes ours.
    pub(super) fn skinned_bounds(&self) -> impl Iterator<Item = (Entity, Aabb)> {
        let in_mesh = |&(mesh, mesh_from_model): &(Entity, Option<Matrix>)| {
            Some((mesh, aabb(self.bounds.transformed(mesh_from_model?))))
        };
        self.skinned.iter().filter_map(in_mesh)
    }
}

/// Follows a reload, or a clip from another blob that reaches farther.
pub(super) fn refit_bounds(
    libraries: Res<Libraries>,
    mut scenes: Query<&mut Bound>,
    mut aabbs: Query<&mut Aabb>,
) {
    for (&blob, loaded) in &libraries.blobs {
        let mut guests = loaded.guests();
        if !std::mem::take(&mut guests.has_grown) {
            continue;
        }
        let rig = loaded.library.rig();
        for mut bound in scenes.iter_mut().filter(|own| own.blob == blob && own.rig == rig) {
            let before = bound.bounds;
            bound.fit_bounds(&guests.reach);
            bound.has_grown |= bound.bounds != before;
            for (mesh, new) in bound.skinned_bounds() {
                aabbs.get_mut(mesh).into_iter().for_each(|mut aabb| _ = aabb.set_if_neq(new));
            }
        }
    }
}

pub(super) fn aabb(bounds: Bounds) -> Aabb {
    Aabb::from_min_max(bounds.min.into(), bounds.max.into())
}
