//! Inverse kinematics: two-bone reaching, and looking at a point.

use super::lanes::One;
use super::{Pose, blend, unit};
use crate::math::{Quat, Vec3, quat, vec3};
use crate::{Error, Matrix, Rig, Transform};

/// Bends a pose towards a target.
///
/// A goal whose target is not finite, or that meets a pose of another rig, does nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct IkGoal {
    /// The point to reach or look at.
    pub target: [f32; 3],
    /// A point that the middle joint of two bones bends towards. With `None` it keeps its side.
    pub pole: Option<[f32; 3]>,
    /// From 0, which leaves the pose as it is and is where a goal starts, to 1.
    pub weight: f32,
    rig: Rig,
    chain: Chain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Chain {
    TwoBone { upper: usize, middle: usize, end: usize },
    LookAt { node: usize, forward: Vec3 },
}

impl IkGoal {
    /// Turns `upper` and `middle` so that `end` comes to the target, or as near as it can.
    ///
    /// Each must descend from the one before. Nodes between them, such as twist bones, go along.
    pub fn two_bone(rig: &Rig, upper: &str, middle: &str, end: &str) -> Result<Self, Error> {
        let (upper, middle, end) = (rig.node(upper)?, rig.node(middle)?, rig.node(end)?);
        for (above, below) in [(upper, middle), (middle, end)] {
            if rig.depths_below(above)[below].is_none_or(|depth| depth == 0) {
                let (above, below) = (rig.name(above), rig.name(below));
                let why = format!(
                    "{below:?} does not descend from {above:?}; name the nodes from the top down"
                );
                return Err(Error::Invalid(why));
            }
        }
        Ok(Self::new(rig, Chain::TwoBone { upper, middle, end }))
    }

    /// Turns `node` so that `forward`, a direction in its own space, points at the target.
    pub fn look_at(rig: &Rig, node: &str, forward: impl Into<[f32; 3]>) -> Result<Self, Error> {
        let no_direction =
            || Error::Invalid("`forward` has no direction; give an axis such as [0, 0, 1]".into());
        let forward = vec3::direction(forward.into()).ok_or_else(no_direction)?;
        Ok(Self::new(rig, Chain::LookAt { node: rig.node(node)?, forward }))
    }

    fn new(rig: &Rig, chain: Chain) -> Self {
        Self { target: [0.0; 3], pole: None, weight: 0.0, rig: rig.clone(), chain }
    }

    /// Sets the target and the weight.
    #[must_use]
    pub fn towards(self, target: impl Into<[f32; 3]>, weight: f32) -> Self {
        Self { target: target.into(), weight, ..self }
    }

    /// Bends `pose` and updates its matrices. The target and the pole are in model space.
    pub fn solve(&self, pose: &mut Pose) {
        self.solve_from(&Matrix::IDENTITY, pose);
    }

    /// The same for a pose that stands at `place`, with the target and the pole in that space.
    pub(crate) fn solve_from(&self, place: &Matrix, pose: &mut Pose) {
        let weight = unit(self.weight);
        let Some(target) = place.inverse_point(self.target) else { return };
        if weight == 0.0 || self.rig != pose.rig {
            return;
        }
        pose.update_matrices();
        match self.chain {
            Chain::TwoBone { upper, middle, end } => {
                let pole = self.pole.and_then(|pole| place.inverse_point(pole));
                let before = [upper, middle].map(|node| (node, pose.local(node).rotation));
                reach(pose, [upper, middle, end], target, pole);
                before
                    .into_iter()
                    .for_each(|(node, rotation)| ease_off(pose, node, rotation, weight));
            }
            Chain::LookAt { node, forward } => {
                let before = pose.local(node).rotation;
                aim(pose, node, pose.matrices()[node].transform_point(forward), target);
                ease_off(pose, node, before, weight);
            }
        }
        pose.update_matrices();
    }
}

fn reach(pose: &mut Pose, nodes: [usize; 3], target: Vec3, pole: Option<Vec3>) -> Option<()> {
    let at = |pose: &Pose, node: usize| pose.matrices()[node].translation();
    let [shoulder, elbow, hand] = nodes.map(|node| at(pose, node));
    let (upper, lower) = (vec3::sub(elbow, shoulder), vec3::sub(hand, elbow));
    let (a, b, to_target) = (vec3::length(upper), vec3::length(lower), vec3::sub(target, shoulder));
    let distance = vec3::length(to_target).min(a + b).max((a - b).abs());
    let line = vec3::direction(to_target)?;
    let across = |line: Vec3, v: Vec3| {
        let aside = vec3::sub(v, vec3::scale(line, vec3::dot(v, line)));
        vec3::direction(aside).filter(|_| vec3::length(aside) > 1e-4 * vec3::length(v))
    };
    // By the law of cosines, the elbow lies this far along the line and this far out from it.
    let along = (a * a - b * b + distance * distance) / (2.0 * distance);
    let out = (a * a - along * along).max(0.0).sqrt();

    // Swing the limb onto the line whole, then twist it about the line, so the elbow stays a hinge.
    aim(pose, nodes[0], hand, target);
    let bend = across(line, vec3::sub(at(pose, nodes[1]), shoulder));
    let wanted = pole.and_then(|pole| across(line, vec3::sub(pole, shoulder)));
    let side = wanted.or(bend).unwrap_or_else(|| vec3::perpendicular(line));
    if let (Some(bend), Some(wanted)) = (bend, wanted) {
        // Twice by half, since a half turn at once would have no axis.
        let between = vec3::direction(vec3::add(bend, wanted)).unwrap_or(vec3::cross(line, bend));
        for (from, to) in [(bend, between), (between, wanted)] {
            aim(pose, nodes[0], vec3::add(shoulder, from), vec3::add(shoulder, to));
        }
    }
    let new_elbow = vec3::add(vec3::scale(line, along), vec3::scale(side, out));
    aim(pose, nodes[0], at(pose, nodes[1]), vec3::add(shoulder, new_elbow));
    aim(pose, nodes[1], at(pose, nodes[2]), target);
    Some(())
}

/// Turns `node` about its origin, so that what lay towards `from` lies towards `to`.
///
/// It works in the parent's space, where the turn is right under any scale or mirror above.
fn aim(pose: &mut Pose, node: usize, from: Vec3, to: Vec3) -> Option<()> {
    let parent = pose.rig.parent(node).map_or(Matrix::IDENTITY, |parent| pose.matrices()[parent]);
    let local = pose.local(node);
    let way = |point| vec3::direction(vec3::sub(parent.inverse_point(point)?, local.translation));
    let rotation = quat::mul(quat::between(way(from)?, way(to)?), local.rotation);
    pose.set_local(node, Transform { rotation, ..local });
    pose.update_matrices();
    Some(())
}

/// Keeps only `weight` of a node's turn from `before`.
fn ease_off(pose: &mut Pose, node: usize, before: Quat, weight: f32) {
    let local = pose.local(node);
    let rotation = blend::turn(One, before, local.rotation, weight);
    pose.set_local(node, Transform { rotation, ..local });
}
