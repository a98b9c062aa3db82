//! Fits an avatar's spring bones to the baked rig, in the runtime's units.

use animbake::write::{self, Collider, SpringBone};
use glam::{DAffine3, DVec3, Vec3};

use super::pose;
use super::rig::Rig;
use crate::import::springs::{SpringChain, SpringJoint, Springs};

/// VRM's numbers say what happens in a frame, and avatars are tuned at this rate.
const FRAME_RATE: f32 = 60.0;
/// The length of a bone that nothing ends.
const LAST_BONE: f64 = 0.07;
/// A shorter bone has no direction to swing.
const SHORTEST: f64 = 1e-5;

/// A stripped node does not swing, and what is fixed to one moves to its nearest kept ancestor.
pub fn fit(rig: &Rig, springs: &Springs, warnings: &mut Vec<String>) -> write::Springs {
    if springs.chains.is_empty() {
        return write::Springs::default();
    }
    let fitter = Fitter::new(rig);
    let mut chains: Vec<_> = springs.chains.iter().flat_map(|own| fitter.chains(own)).collect();
    chains.sort_by_key(|chain| chain.bones[0].node);
    if chains.len() > write::Springs::MOST {
        let (count, most) = (chains.len(), write::Springs::MOST);
        warnings.push(format!("spring bones: only {most} of the {count} chains are kept"));
        chains.truncate(most);
    }
    let colliders = springs.colliders.iter().map(|own| fitter.collider(own)).collect();
    write::Springs { chains, colliders }
}

struct Fitter<'a> {
    rig: &'a Rig,
    /// For each of the source's nodes: its rest matrix, and the nearest kept one at or above it.
    models: Vec<DAffine3>,
    nearest_kept: Vec<usize>,
}

impl<'a> Fitter<'a> {
    fn new(rig: &'a Rig) -> Self {
        let mut fitter = Self { rig, models: Vec::new(), nearest_kept: Vec::new() };
        for (node, &parent) in rig.source.parents.iter().enumerate() {
            let above = parent.map_or(DAffine3::IDENTITY, |parent| fitter.models[parent]);
            fitter.models.push(above * pose::affine(pose::node(&rig.source.rest, node)));
            let above = parent.map_or(0, |parent| fitter.nearest_kept[parent]);
            fitter.nearest_kept.push(rig.kept.binary_search(&node).unwrap_or(above));
        }
        fitter
    }

    fn origin(&self, node: usize) -> DVec3 {
        self.models[node].translation
    }

    /// A point of model space, in the space of a node of the baked rig.
    fn seen_from(&self, node: usize, point: DVec3) -> [f32; 3] {
        let point = self.models[self.rig.kept[node]].inverse().transform_point3(point).as_vec3();
        if point.is_finite() { point.into() } else { [0.0; 3] }
    }

    fn collider(&self, collider: &Collider) -> Collider {
        let source = collider.node as usize;
        let node = self.nearest_kept[source];
        let end = |end| self.models[source].transform_point3(Vec3::from(end).as_dvec3());
        let scale = |node: usize| self.models[node].x_axis.length();
        let radius = collider.radius * (scale(source) / scale(self.rig.kept[node])) as f32;
        Collider {
            node: node as u32,
            ends: collider.ends.map(|own| self.seen_from(node, end(own))),
            radius: if radius.is_finite() { radius } else { 0.0 },
        }
    }

    /// More than one if it is longer than the runtime's.
    fn chains(&self, chain: &SpringChain) -> Vec<write::SpringChain> {
        let last = chain.joints[chain.joints.len() - 1].node;
        let onwards = self.rig.source.parents[last].map_or(DVec3::ZERO, |parent| {
            (self.origin(last) - self.origin(parent)).normalize_or_zero()
        });
        let mut end =
            chain.tail.map_or(self.origin(last) + onwards * LAST_BONE, |tail| self.origin(tail));

        // From the last bone up, each with its end.
        let mut bones = Vec::new();
        for joint in chain.joints.iter().rev() {
            let Ok(node) = self.rig.kept.binary_search(&joint.node) else { continue };
            let length = end.distance(self.origin(joint.node));
            if length > SHORTEST {
                bones.push((bone(node, joint, length as f32), end));
                end = self.origin(joint.node);
            }
        }
        bones.reverse();
        let stored = |bones: &[(SpringBone, DVec3)]| {
            let (last, end) = &bones[bones.len() - 1];
            write::SpringChain {
                bones: bones.iter().map(|(bone, _)| bone.clone()).collect(),
                tip: self.seen_from(last.node as usize, *end),
                center: chain.center.map(|node| self.nearest_kept[node] as u32),
                colliders: chain.colliders.clone(),
            }
        };
        bones.chunks(write::Springs::MOST_BONES).map(stored).collect()
    }
}

/// In each frame, VRM's reference adds a frame's worth of its stiffness along the bone's pose and of
/// its gravity to the step that the bone's end takes, and keeps all but `drag_force` of the last step.
fn bone(node: usize, joint: &SpringJoint, length: f32) -> SpringBone {
    SpringBone {
        node: node as u32,
        stiffness: FRAME_RATE * joint.stiffness / length,
        // Each of a frame's two substeps loses half as much.
        drag: 2.0 * FRAME_RATE * joint.drag_force / (2.0 - joint.drag_force),
        gravity: joint.gravity.map(|own| FRAME_RATE * own),
        radius: joint.hit_radius,
    }
}
