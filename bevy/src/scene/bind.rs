//! Has the meshes of a spawned scene follow the pose.

use std::collections::HashMap;
use std::sync::Arc;

use animbake::Matrix;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{DynamicSkinnedMeshBounds, NoAutoAabb};
use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::bound::{Bound, JointEntities, aabb};
use super::culling::AlwaysPosed;
use super::fit::{Anchor, Fit, RecentSkins, Skin};
use super::geometry;
use super::nodes::{Instance, parts};
use super::sight::Need;
use super::skinning::SkinnedBy;
use super::visibility::ShownWith;
use crate::assets::blob::Blob;
use crate::convert::matrix;

pub(super) struct Scene {
    /// The entity with the `WorldAssetRoot`.
    pub holder: Entity,
    pub character: Entity,
    pub instance: Instance,
    pub fit: Arc<Fit>,
}

/// What the scenes of a crowd have in common.
#[derive(Default)]
pub(super) struct Shared {
    skins: RecentSkins,
    /// It is emptied for each frame, since a mesh may have been reloaded.
    pub morph_reaches: HashMap<AssetId<Mesh>, f32>,
}

impl Scene {
    pub fn has_joint_entities(&self, world: &World) -> bool {
        world.entity(self.character).contains::<JointEntities>()
    }

    pub fn bind_meshes(
        &self,
        world: &mut World,
        blob: AssetId<Blob>,
        shared: &mut Shared,
    ) -> Bound {
        let Self { character, instance, fit, .. } = self;
        let mut bound = Bound {
            character: *character,
            is_worn: fit.is_worn,
            blob,
            rig: fit.rig.clone(),
            root: instance.root,
            root_transform: world.get(instance.root).copied().unwrap_or_default(),
            joints: self.joint_entities(world),
            skinned: Vec::new(),
            rigid: Vec::new(),
            radii: vec![None; fit.rig.node_count()],
            still_radius: None,
            bounds: default(),
            least_need: Need::NoPose,
            is_culled: false,
            has_grown: false,
        };
        for (&node, anchor) in instance.entities.iter().zip(&fit.anchors) {
            let is_mesh = |&part: &Entity| world.get::<Mesh3d>(part).is_some();
            for part in parts(world, node).filter(is_mesh).collect::<Vec<_>>() {
                if let Some(skin) = fit.skin(world, instance, part, &mut shared.skins) {
                    bound.skinned.push((part, self.bind_skin(world, part, node, anchor, &skin)));
                    skin.radii.iter().for_each(|&(node, radius)| bound.cover(node, radius));
                } else {
                    bound.rigid.push((part, default()));
                    bound.cover(anchor.node, bind_rigid_part(world, part, anchor, shared));
                }
            }
        }
        bound.fit_bounds(&fit.reach);
        for (mesh, aabb) in bound.skinned_bounds() {
            world.entity_mut(mesh).insert(aabb);
        }
        if bound.meshes().next().is_none() {
            bound.least_need = Need::WholePose;
        }
        bound
    }

    fn joint_entities(&self, world: &World) -> Vec<Option<Entity>> {
        if self.fit.is_worn || !self.has_joint_entities(world) {
            return Vec::new();
        }
        let mut joints = vec![None; self.fit.rig.node_count()];
        for (index, &entity) in self.instance.entities.iter().enumerate() {
            self.fit.exact(index).into_iter().for_each(|node| joints[node] = Some(entity));
        }
        joints
    }

    /// Gives the way from model space into the primitive's, unless its bounds are left to Bevy.
    fn bind_skin(
        &self,
        world: &mut World,
        primitive: Entity,
        node: Entity,
        anchor: &Anchor,
        skin: &Skin,
    ) -> Option<Matrix> {
        let has_joints = match self.fit.is_worn {
            true => self.skin_by_wearers_joints(world, primitive, skin).is_some(),
            false => self.has_joint_entities(world),
        };
        // Physics may carry such joints anywhere, and they are never stale.
        if has_joints && world.entity(self.character).contains::<AlwaysPosed>() {
            return None;
        }
        let root = self.instance.root;
        let mut primitive = world.entity_mut(primitive);
        primitive.remove::<DynamicSkinnedMeshBounds>();
        if has_joints {
            primitive.insert(NoAutoAabb);
        } else {
            let placeholders = vec![Entity::PLACEHOLDER; skin.joints.len()];
            primitive.insert((
                NoAutoAabb,
                SkinnedMesh { inverse_bindposes: Handle::default(), joints: placeholders },
                SkinnedBy { character: self.character, root, skin: skin.shared.clone() },
            ));
        }

        // A skinned mesh is drawn where its joints are, but is culled by where its own entity is.
        let own = primitive.get::<Transform>().copied().unwrap_or_default().compute_affine();
        let above = anchor.fixed.filter(|above| above.inverse().is_finite()).unwrap_or_else(|| {
            primitive.insert((ChildOf(root), ShownWith { node, root, was_shown: true }));
            Affine3A::IDENTITY
        });
        Some(matrix((above * own).inverse()))
    }

    /// So that armour stays on a ragdoll. `None` if the wearer has no such entities.
    fn skin_by_wearers_joints(
        &self,
        world: &mut World,
        primitive: Entity,
        skin: &Skin,
    ) -> Option<()> {
        let wearer = world.get::<Bound>(self.character).filter(|own| !own.joints.is_empty())?;
        let entity =
            |node: Option<usize>| node.map_or(Some(wearer.root), |node| wearer.joints[node]);
        let joints = skin.joints.iter().map(|&(node, _)| entity(node)).collect::<Option<_>>()?;
        let binds =
            skin.joints.iter().map(|(_, bind)| Mat4::from_cols_array(&bind.to_cols_array()));
        let binds = SkinnedMeshInverseBindposes::from(binds.collect::<Vec<_>>());
        let inverse_bindposes = world.resource_mut::<Assets<_>>().add(binds);
        world.entity_mut(primitive).insert(SkinnedMesh { inverse_bindposes, joints });
        Some(())
    }
}

/// Grows its bounds by its morph targets, and gives how far it reaches from its anchor.
fn bind_rigid_part(world: &mut World, part: Entity, anchor: &Anchor, shared: &mut Shared) -> f32 {
    let mesh = world.get::<Mesh3d>(part).map(|mesh| mesh.id()).unwrap_or_default();
    let morph_reach =
        *shared.morph_reaches.entry(mesh).or_insert_with(|| geometry::morph_reach(world, part));
    let bounds = geometry::own_bounds(world, part).grown(morph_reach);
    let mut part = world.entity_mut(part);
    // Bevy would fit them to the mesh again whenever its material changes, even while it is culled.
    if part.contains::<Aabb>() {
        part.insert((aabb(bounds), NoAutoAabb));
    }
    let own = part.get::<Transform>().copied().unwrap_or_default().compute_affine();
    bounds.transformed(matrix(anchor.offset * own)).farthest()
}
