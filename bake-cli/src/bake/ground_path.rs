//! Root motion that follows a smooth path under the body, and leaves the sway of each step in the pose.

use animbake::Time;
use animbake::write::Database;
use glam::{DAffine3, DQuat, DVec4};

use super::pose::{self, Pose, Value};
use super::rig::Rig;
use crate::import::{self, Target, decompose};

pub const INTERVAL: Time = Database::INTERVAL;
pub const RATE: f64 = (Time::TICKS_PER_SECOND / INTERVAL.ticks()) as f64;

/// Why motion matching cannot play a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    Calibration,
    Glitch,
}

pub struct GroundPath {
    /// For each frame: x, the floor's height, z and yaw, in the source's model space.
    frames: Vec<DVec4>,
    pub flaws: Vec<Option<Flaw>>,
    /// The hips' ancestors that move. They are put at rest, so that all takes hold a body alike.
    stilled: Vec<usize>,
    /// The hips, and the animated nodes that hang beside them, such as IK controls.
    pub carried: Vec<usize>,
}

impl GroundPath {
    pub fn new(
        rig: &Rig,
        clip: &import::Clip,
        hips: usize,
        frames: Vec<DVec4>,
        flaws: Vec<Option<Flaw>>,
    ) -> Self {
        let mut moves = vec![false; rig.source.parents.len()];
        for curve in clip.curves.iter().filter(|curve| curve.moves) {
            if let Target::Node { node, .. } = curve.target {
                moves[node] = true;
            }
        }
        let moves = |node| moves[rig.kept[node]] || rig.stripped_above(node).any(|own| moves[own]);
        let above: Vec<_> =
            std::iter::successors(rig.parents[hips], |&it| rig.parents[it]).collect();
        let is_beside = |node: usize| {
            !above.contains(&node) && rig.parents[node].is_none_or(|own| above.contains(&own))
        };
        let is_carried = |&node: &usize| node == hips || is_beside(node) && moves(node);
        let carried = (0..rig.kept.len()).filter(is_carried).collect();
        let stilled = above.iter().copied().filter(|&node| moves(node)).collect();
        Self { frames, flaws, stilled, carried }
    }

    fn at(&self, time: Time) -> (DAffine3, f64) {
        let frames = time.ticks() as f64 / INTERVAL.ticks() as f64;
        let before = (frames as usize).min(self.frames.len().saturating_sub(2));
        let next = self.frames.get(before + 1).unwrap_or(&self.frames[before]);
        let frame = self.frames[before].lerp(*next, frames - before as f64);
        let (sin, cos) = libm::sincos(frame.w / 2.0);
        let turn = DQuat::from_xyzw(0.0, sin, 0.0, cos);
        (DAffine3::from_rotation_translation(turn, frame.truncate()), frame.w)
    }

    /// Stands `pose` at the origin, facing as the rig does, and returns the travel since the start.
    pub fn extract(&self, rig: &Rig, pose: &mut Pose, time: Time) -> Value {
        let ((start, first_yaw), (now, yaw)) = (self.at(Time::ZERO), self.at(time));
        let parent =
            |pose: &Pose, node: usize| pose::model_affine(pose, &rig.parents, rig.parents[node]);
        let parents: Vec<_> = self.carried.iter().map(|&node| parent(pose, node)).collect();
        for &node in &self.stilled {
            pose[3 * node..][..2].copy_from_slice(&rig.rest[3 * node..][..2]);
        }
        for (&node, old_parent) in self.carried.iter().zip(parents) {
            let undo = parent(pose, node).inverse() * now.inverse() * old_parent;
            // While a parent is scaled to nothing, any local pose will do.
            if undo.is_finite() {
                let [translation, rotation, _] = pose::node(pose, node);
                let moved = undo.transform_point3(pose::vector(translation));
                pose[3 * node] = moved.as_vec3().extend(0.0).into();
                pose[3 * node + 1] = import::unit(pose::turn(decompose(undo).rotation, rotation));
            }
        }
        let moved = start.inverse().transform_point3(now.translation).as_vec3();
        [moved.x, 0.0, moved.z, (yaw - first_yaw) as f32]
    }
}
