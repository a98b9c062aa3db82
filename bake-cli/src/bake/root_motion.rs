//! Takes a node's travel and turn out of its pose, in model space.
//!
//! The travel is x, y, z and yaw, such that translate(x, y, z) · rotate_y(yaw) · the node's baked
//! matrix is its source matrix.

use std::f64::consts::TAU;

use animbake::{Matrix, Time, Transform};
use glam::{DAffine3, DQuat, DVec3};

use super::curves::Sampler;
use super::pose::{self, Pose, Value};
use super::rig::Rig;
use super::settings::{self, Axis};
use crate::Error;
use crate::error::refuse;
use crate::import::{self, decompose};

pub struct RootMotion {
    pub node: usize,
    /// Whether x, y, z and yaw are taken.
    pub axes: [bool; 4],
    first_place: DVec3,
    first_facing: DQuat,
}

impl RootMotion {
    pub fn new(
        rig: &Rig,
        clip: &import::Clip,
        start: Time,
        settings: &settings::RootMotion,
    ) -> Result<Self, Error> {
        let node = rig.node_names().find(&settings.node)?;
        let mut first = Pose::new();
        rig.adopt(Sampler::new(rig, clip).at(start), &mut first);
        if !pose::model_affine(&first, &rig.parents, rig.parents[node]).inverse().is_finite() {
            refuse!(
                "a node above {:?} has a zero scale; take root motion from that one",
                settings.node
            );
        }
        let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| settings.axes.contains(&axis));
        let (first_place, first_facing) = placing(rig, &first, node);
        Ok(Self { node, axes: [x, y, z, settings.yaw], first_place, first_facing })
    }

    /// Removes the travel from `pose`, and returns it. The yaw is the one nearest to `last_yaw`.
    pub fn extract(&self, rig: &Rig, pose: &mut Pose, last_yaw: f32) -> Value {
        let (place, facing) = placing(rig, pose, self.node);
        let yaw =
            if self.axes[3] { yaw(facing * self.first_facing.inverse(), last_yaw) } else { 0.0 };
        let turn = DQuat::from_rotation_y(yaw.into());
        let moved = (place - turn * self.first_place).to_array();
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
        [x, y, z, yaw]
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

/// The matrix that puts `travel` back.
pub fn matrix([x, y, z, yaw]: Value) -> Matrix {
    let (sin, cos) = libm::sincosf(yaw / 2.0);
    pose::matrix(pose::values_of(Transform::new([x, y, z], [0.0, sin, 0.0, cos], [1.0; 3])))
}
