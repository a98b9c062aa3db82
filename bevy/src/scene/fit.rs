//! How a scene hangs from a rig. It is worked out once for all the copies that are bound together.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use animbake::{Matrix, MeshSkin, Rig, RigBounds};
use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::geometry;
use super::nodes::{Instance, SceneNode};
use super::{matching, worn};
use crate::convert::matrix;

pub(super) struct Fit {
    pub rig: Rig,
    pub reach: RigBounds,
    pub is_worn: bool,
    pub nodes: Vec<SceneNode>,
    /// One for each of `nodes`.
    pub anchors: Vec<Anchor>,
    skins: Mutex<HashMap<SkinKey, Arc<Skin>>>,
}

type SkinKey = (AssetId<Mesh>, AssetId<SkinnedMeshInverseBindposes>);

/// What moves a scene node: itself if the rig has it, or else its nearest ancestor that the rig has.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    /// A node of the rig, or `None` for model space.
    pub node: Option<usize>,
    /// Whether that is the scene node itself, and not an ancestor.
    pub is_own: bool,
    pub offset: Affine3A,
    /// The scene node's matrix in model space, if nothing ever moves it.
    pub fixed: Option<Affine3A>,
}

/// A skinned primitive's joints. Its bind matrices are the scene's, so they fit the mesh whichever file
/// the blob was baked from.
pub(super) struct Skin {
    pub joints: Joints,
    pub shared: MeshSkin,
    /// Each node that moves vertices, with how far from it they lie.
    pub radii: Vec<(Option<usize>, f32)>,
}

pub(super) type Joints = Vec<(Option<usize>, Matrix)>;

/// The skins that were lately made. A crowd that shares one keeps it in the cache, however it was spawned.
#[derive(Default)]
pub(super) struct RecentSkins(Vec<(Joints, MeshSkin)>);

impl RecentSkins {
    const MOST: usize = 64;

    fn share(&mut self, joints: &Joints) -> MeshSkin {
        if let Some((_, known)) = self.0.iter().find(|(known, _)| known == joints) {
            return known.clone();
        }
        let skin = MeshSkin::new(joints.iter().copied());
        self.0.truncate(Self::MOST - 1);
        self.0.insert(0, (joints.clone(), skin.clone()));
        skin
    }
}

impl Fit {
    /// The error tells why the scene is not of the rig.
    pub fn new(
        nodes: Vec<SceneNode>,
        rig: Rig,
        reach: RigBounds,
        is_worn: bool,
    ) -> Result<Self, String> {
        let found = match is_worn {
            true => worn::match_joints(&nodes, &rig)?,
            false => {
                let matches = matching::match_nodes(&nodes, &rig, &reach)?;
                matches.into_iter().map(|node| Some((node?, Affine3A::IDENTITY))).collect()
            }
        };
        let identity = Affine3A::IDENTITY;
        let model = Anchor { node: None, is_own: false, offset: identity, fixed: Some(identity) };
        let mut anchors: Vec<Anchor> = Vec::with_capacity(nodes.len());
        for (node, found) in nodes.iter().zip(found) {
            let above = node.parent.map_or(model, |parent| anchors[parent]);
            let rest = node.rest.compute_affine();
            let moves =
                node.is_joint || found.is_some_and(|(found, _)| is_worn || reach.moves(found));
            let fixed = above.fixed.filter(|_| !moves).map(|above| above * rest);
            anchors.push(match found {
                Some((node, offset)) => Anchor { node: Some(node), is_own: true, offset, fixed },
                None => Anchor { is_own: false, offset: above.offset * rest, fixed, ..above },
            });
        }
        Ok(Self { rig, reach, is_worn, nodes, anchors, skins: default() })
    }

    /// Whether it was made for a scene like `instance`, of which the game may have despawned parts.
    pub fn has_shape_of(&self, instance: &Instance) -> bool {
        self.nodes.iter().map(|node| (node.source, node.parent)).eq(instance.shape.iter().copied())
    }

    /// The rig's node that a scene node stands for, in the same frame.
    pub fn exact(&self, index: usize) -> Option<usize> {
        let anchor = &self.anchors[index];
        anchor.node.filter(|_| anchor.is_own && !self.is_worn)
    }

    /// `None` if `primitive` is not skinned by joints of `instance`.
    pub fn skin(
        &self,
        world: &World,
        instance: &Instance,
        primitive: Entity,
        recent: &mut RecentSkins,
    ) -> Option<Arc<Skin>> {
        let skinned = world.get::<SkinnedMesh>(primitive)?;
        let key = (world.get::<Mesh3d>(primitive)?.id(), skinned.inverse_bindposes.id());
        let mut skins = self.skins.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = skins.get(&key) {
            return Some(known.clone());
        }
        let binds = world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(key.1)?;
        let joint = |(entity, &bind): (&Entity, &Mat4)| {
            let anchor = self.anchors[instance.entities.iter().position(|own| own == entity)?];
            Some((anchor.node, matrix(anchor.offset * Affine3A::from_mat4(bind))))
        };
        let joints: Joints =
            skinned.joints.iter().zip(binds.iter()).map(joint).collect::<Option<_>>()?;
        let radii = geometry::joint_radii(world, primitive, &joints);
        let skin = Skin { shared: recent.share(&joints), joints, radii };
        Some(skins.entry(key).or_insert(Arc::new(skin)).clone())
    }
}
