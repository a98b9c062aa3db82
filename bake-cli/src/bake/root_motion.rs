//! Takes a node's travel and turn out of its pose, in model space.
//!
//! The travel is x, y, z and yaw, such that translate(x, y, z) · rotate_y(yaw) · the node's baked
//! matrix is its source matrix.

use std::f64::consts::TAU;
use std::sync::Arc;

use animbake::{Matrix, Time, Transform};
use glam::{BVec3, DAffine3, DQuat, DVec3};

use super::curves::Sampler;
use super::ground_path::GroundPath;
use super::pose::{self, Pose, Value};
use super::rig::Rig;
use crate::Error;
use crate::error::refuse;
use crate::import::{self, decompose};

#[derive(Clone)]
pub struct RootMotion {
    pub node: usize,
    /// Whether x, y, z and yaw are taken.
    pub axes: [bool; 4],
    /// Whether the travel is thrown away, so that the clip plays in place.
    pub is_discarded: bool,
    /// A velocity to take out instead of the node's whole path, so that its sway stays in the pose.
    pub steady: Option<DVec3>,
    /// A velocity that is added to the travel of a gait that was made in place.
    pub added: DVec3,
    /// A path to take out instead of the node's own.
    pub path: Option<Arc<GroundPath>>,
    first_place: DVec3,
    first_facing: DQuat,
}

impl RootMotion {
    /// The axes of a figure that goes over level ground.
    pub const GROUND: [bool; 4] = [true, false, true, false];

    pub fn new(
        rig: &Rig,
        clip: &import::Clip,
        start: Time,
        node: usize,
        axes: [bool; 4],
    ) -> Result<Self, Error> {
        let mut first = Pose::new();
        rig.adopt(Sampler::new(rig, clip).at(start), &mut first);
        if !pose::model_affine(&first, &rig.parents, rig.parents[node]).inverse().is_finite() {
            refuse!(
                "a node above {:?} has a zero scale; take root motion from that one",
                rig.name(node)
            );
        }
        let (first_place, first_facing) = placing(rig, &first, node);
        Ok(Self {
            node,
            axes,
            is_discarded: false,
            steady: None,
            added: DVec3::ZERO,
            path: None,
            first_place,
            first_facing,
        })
    }

    pub fn ground_axes(&self) -> BVec3 {
        BVec3::new(self.axes[0], false, self.axes[2])
    }

    /// Whether the node, with the stored travel put back, goes another way than in the source.
    pub fn changes_the_path(&self) -> bool {
        self.is_discarded || self.added != DVec3::ZERO || self.path.is_some()
    }

    /// Moves the model-space `matrices` of the node, and of those below it, by `travel`.
    pub fn put_back(&self, rig: &Rig, travel: Value, matrices: &mut [Matrix]) {
        let travel = matrix(travel);
        // Nodes are in depth-first order, so a subtree ends at the first with an earlier parent.
        let inside = |&node: &usize| node == self.node || rig.parents[node] >= Some(self.node);
        for node in (self.node..matrices.len()).take_while(inside) {
            matrices[node] = pose::product(&travel, &matrices[node]);
        }
    }

    /// Removes the travel from `pose`, and returns it. The yaw is the one nearest to `last_yaw`.
    pub fn extract(&self, rig: &Rig, pose: &mut Pose, time: Time, last_yaw: f32) -> Value {
        if let Some(path) = &self.path {
            return path.extract(rig, pose, time);
        }
        let (place, facing) = placing(rig, pose, self.node);
        let yaw =
            if self.axes[3] { yaw(facing * self.first_facing.inverse(), last_yaw) } else { 0.0 };
        let turn = DQuat::from_rotation_y(yaw.into());
        let steady = self.steady.map(|velocity| velocity * time.as_secs());
        let moved = steady.unwrap_or(place - turn * self.first_place).to_array();
        let [x, y, z] =
            [0, 1, 2].map(|axis| if self.axes[axis] { moved[axis] as f32 } else { 0.0 });

        let travel = DAffine3::from_rotation_translation(turn, pose::vector([x, y, z, 0.0]));
        let parent = pose::model_affine(pose, &rig.parents, rig.parents[self.node]);
        let undo = parent.inverse() * travel.inverse() * parent;
        // While a parent is scaled to nothing, any local pose will do.
        if undo.is_finite() {
            let [translation, rotation, _] = pose::node(pose, self.node);
            let [x, y, z] = undo.transform_point3(pose::vector(translation)).to_array();
            pose[3 * self.node] = [x as f32, y as f32, z as f32, 0.0];
            if self.axes[3] {
                pose[3 * self.node + 1] =
                    import::unit(pose::turn(decompose(undo).rotation, rotation));
            }
        }
        let added = (self.added * time.as_secs()).as_vec3();
        [x + added.x, y, z + added.z, yaw]
    }
}

/// Where the node is, and how it is turned, in model space.
fn placing(rig: &Rig, pose: &Pose, node: usize) -> (DVec3, DQuat) {
    let [translation, rotation, _] = pose::node(pose, node);
    let unscaled = pose::affine([translation, rotation, [1.0; 4]]);
    let model = pose::model_affine(pose, &rig.parents, rig.parents[node]) * unscaled;
    (model.translation, pose::quaternion(decompose(model).rotation))
}

/// The part of `turn` that is about +Y.
fn yaw(turn: DQuat, last: f32) -> f32 {
    // Upside down, as in a roll, a heading means nothing, and the last one is kept.
    if turn.y * turn.y + turn.w * turn.w < 0.25 {
        return last;
    }
    let yaw = 2.0 * libm::atan2(turn.y, turn.w);
    (yaw + TAU * ((f64::from(last) - yaw) / TAU).round()) as f32
}

/// The travel of `first`, and from there that of `second`.
pub fn then(first: Value, second: Value) -> Value {
    pose::weighted_sum(first, 1.0, turned(second, first[3]), 1.0)
}

/// The travel that leads from the end of `earlier` to the end of `later`.
pub fn since(earlier: Value, later: Value) -> Value {
    turned(pose::weighted_sum(later, 1.0, earlier, -1.0), -earlier[3])
}

fn turned([x, y, z, yaw]: Value, by: f32) -> Value {
    let (sin, cos) = libm::sincosf(by);
    [x * cos + z * sin, y, z * cos - x * sin, yaw]
}

/// The matrix that puts `travel` back.
fn matrix([x, y, z, yaw]: Value) -> Matrix {
    let (sin, cos) = libm::sincosf(yaw / 2.0);
    pose::matrix(pose::values_of(Transform::new([x, y, z], [0.0, sin, 0.0, cos], [1.0; 3])))
}
