//! Ray casts against meshes as they are drawn, skinned and morphed.

use animbake::{Bounds, Matrix};
use bevy::camera::primitives::Aabb;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::{InfluenceIterator, SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::picking::mesh_picking::ray_cast::{
    Backfaces, RayCastBackfaces, RayMeshHit, SimplifiedMesh, ray_aabb_intersection_3d,
    ray_mesh_intersection,
};
use bevy::prelude::*;
use bevy::shape::Aabb3d;

use super::geometry::{joint_bounds, morph_targets};
use super::skinning::SkinnedBy;
use crate::convert::matrix;
use crate::step::interpolation::Poses;

/// Bevy's `MeshRayCast`, but it hits a skinned or morphed mesh where that was last drawn, and not in its
/// bind pose.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn shoot(mut rays: PosedRayCast, gun: Single<&GlobalTransform, With<Camera3d>>) {
///     let ray = Ray3d::new(gun.translation(), gun.forward());
///     if let Some((mesh, hit)) = rays.cast_ray(ray, &default()).first() {
///         info!("{mesh} was hit at {}", hit.point);
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct PosedRayCast<'w, 's> {
    rigid: MeshRayCast<'w, 's>,
    deformed: Deformed<'w, 's>,
    scratch: Local<'s, Scratch>,
    hits: Local<'s, Vec<(Entity, RayMeshHit)>>,
}

#[derive(SystemParam)]
struct Deformed<'w, 's> {
    primitives: Query<'w, 's, Primitive, IsDeformed>,
    poses: Query<'w, 's, Poses>,
    places: Query<'w, 's, &'static GlobalTransform>,
    weights: Query<'w, 's, &'static MorphWeights>,
    meshes: Res<'w, Assets<Mesh>>,
    binds: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
}

/// The meshes of which Bevy's own ray cast takes the bind pose.
pub(super) type IsDeformed =
    (Or<(With<SkinnedMesh>, With<MeshMorphWeights>)>, Without<SimplifiedMesh>);

#[derive(QueryData)]
struct Primitive {
    entity: Entity,
    mesh: &'static Mesh3d,
    place: &'static GlobalTransform,
    aabb: Option<&'static Aabb>,
    inherited: &'static InheritedVisibility,
    view: &'static ViewVisibility,
    skinned_by: Option<&'static SkinnedBy>,
    skinned: Option<&'static SkinnedMesh>,
    weights: Option<&'static MeshMorphWeights>,
    has_backfaces: Has<RayCastBackfaces>,
}

/// One primitive, in its own space.
#[derive(Default)]
struct Scratch {
    joints: Vec<[f32; 16]>,
    morphed: Vec<Vec3>,
    skinned: Vec<Vec3>,
    /// For a character that is posed on the GPU.
    pose: Option<animbake::Pose>,
}

impl PosedRayCast<'_, '_> {
    /// What `ray` hits, nearest first.
    pub fn cast_ray(
        &mut self,
        ray: Ray3d,
        settings: &MeshRayCastSettings,
    ) -> &[(Entity, RayMeshHit)] {
        let Self { rigid, deformed, scratch, hits } = self;
        let is_rigid = |own| !deformed.primitives.contains(own) && (settings.filter)(own);
        hits.clear();
        hits.extend_from_slice(rigid.cast_ray(ray, &settings.clone().with_filter(&is_rigid)));
        for primitive in &deformed.primitives {
            let is_shown = match settings.visibility {
                RayCastVisibility::Any => true,
                RayCastVisibility::Visible => primitive.inherited.get(),
                RayCastVisibility::VisibleInView => primitive.view.get(),
            };
            let is_near =
                |own: &Aabb| meets(ray, Aabb3d::new(own.center, own.half_extents), &primitive);
            if is_shown && primitive.aabb.is_none_or(is_near) && (settings.filter)(primitive.entity)
            {
                hits.extend(
                    deformed.hit(ray, &primitive, scratch).map(|hit| (primitive.entity, hit)),
                );
            }
        }
        hits.sort_unstable_by(|one, other| one.1.distance.total_cmp(&other.1.distance));
        let blocking = hits.iter().position(|hit| (settings.early_exit_test)(hit.0));
        &hits[..blocking.map_or(hits.len(), |last| last + 1)]
    }
}

fn meets(ray: Ray3d, bounds: Aabb3d, primitive: &PrimitiveItem) -> bool {
    ray_aabb_intersection_3d(ray, &bounds, &primitive.place.affine()).is_some()
}

impl Deformed<'_, '_> {
    fn hit(
        &self,
        ray: Ray3d,
        primitive: &PrimitiveItem,
        scratch: &mut Scratch,
    ) -> Option<RayMeshHit> {
        let Scratch { joints, morphed, skinned, pose } = scratch;
        let mesh = self.meshes.get(primitive.mesh)?;
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return None;
        }
        self.find_joints(primitive, joints, pose)?;
        let weights = match primitive.weights {
            Some(MeshMorphWeights::Value { weights }) => weights,
            Some(MeshMorphWeights::Reference(node)) => self.weights.get(*node).ok()?.weights(),
            None => &[],
        };
        // A character's bounds allow for every pose, so a ray through a crowd meets many that it misses.
        if weights.iter().all(|&weight| weight == 0.0)
            && let Some(Bounds { min, max }) = posed_bounds(mesh, joints)
            && !meets(ray, Aabb3d { min: min.into(), max: max.into() }, primitive)
        {
            return None;
        }

        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
        morphed.clear();
        morphed.extend(positions.iter().copied().map(Vec3::from));
        for (target, &weight) in morph_targets(mesh).zip(weights).filter(|own| *own.1 != 0.0) {
            morphed.iter_mut().zip(target).for_each(|(own, by)| *own += weight * by.position);
        }
        let posed = if joints.is_empty() { morphed } else { skin(mesh, joints, morphed, skinned)? };
        hit_triangles(ray, mesh, bytemuck::cast_slice(posed), primitive)
    }

    /// The skinning matrices in the primitive's own space. There are none if it is only morphed.
    fn find_joints(
        &self,
        primitive: &PrimitiveItem,
        joints: &mut Vec<[f32; 16]>,
        spare: &mut Option<animbake::Pose>,
    ) -> Option<()> {
        let from_world = primitive.place.affine().inverse();
        let place = |entity| Some(from_world * self.places.get(entity).ok()?.affine());
        joints.clear();
        if let Some(SkinnedBy { character, root, skin }) = primitive.skinned_by {
            joints.resize(skin.joint_count(), [0.0; 16]);
            skin.write(
                self.poses.get(*character).ok()?.whole(spare),
                matrix(place(*root)?),
                joints,
            );
        } else if let Some(skin) = primitive.skinned {
            for (&joint, &bind) in
                skin.joints.iter().zip(self.binds.get(&skin.inverse_bindposes)?.iter())
            {
                joints.push((place(joint)? * bind).to_cols_array());
            }
        }
        Some(())
    }
}

fn posed_bounds(mesh: &Mesh, joints: &[[f32; 16]]) -> Option<Bounds> {
    let as_matrix = |joint| -> Matrix { matrix(Affine3A::from_mat4(Mat4::from_cols_array(joint))) };
    let boxes = mesh.skinned_mesh_bounds()?.iter().filter_map(|(joint, bounds)| {
        Some(joint_bounds(bounds).transformed(as_matrix(joints.get(usize::from(joint.0))?)))
    });
    boxes.reduce(Bounds::merged)
}

fn skin<'a>(
    mesh: &Mesh,
    joints: &[[f32; 16]],
    positions: &[Vec3],
    out: &'a mut Vec<Vec3>,
) -> Option<&'a mut Vec<Vec3>> {
    out.clear();
    out.resize(positions.len(), Vec3::ZERO);
    for influence in InfluenceIterator::new(mesh).ok()? {
        let joint = Mat4::from_cols_array(joints.get(usize::from(influence.joint_index.0))?);
        let moved = joint.transform_point3(*positions.get(influence.vertex_index)?);
        out[influence.vertex_index] += influence.joint_weight * moved;
    }
    Some(out)
}

fn hit_triangles(
    ray: Ray3d,
    mesh: &Mesh,
    positions: &[[f32; 3]],
    primitive: &PrimitiveItem,
) -> Option<RayMeshHit> {
    let place = &primitive.place.affine();
    let faces = if primitive.has_backfaces { Backfaces::Include } else { Backfaces::Cull };
    let uvs = match mesh.try_attribute(Mesh::ATTRIBUTE_UV_0) {
        Ok(VertexAttributeValues::Float32x2(uvs)) => Some(&uvs[..]),
        _ => None,
    };
    match mesh.try_indices().ok() {
        Some(Indices::U16(own)) => {
            ray_mesh_intersection(ray, place, positions, None, Some(own), uvs, faces)
        }
        Some(Indices::U32(own)) => {
            ray_mesh_intersection(ray, place, positions, None, Some(own), uvs, faces)
        }
        None => ray_mesh_intersection::<u32>(ray, place, positions, None, None, uvs, faces),
    }
}
