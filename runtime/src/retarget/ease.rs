//! Makes a neutral pose of poses that are not: how a body stands at ease, with its limbs in a T.
//!
//! The results are in body space, with the hip joints about the origin.

use super::geometry::{DMat3, DQuat, DVec3, arc, twist};
use super::humanoid::{BodyPart, Humanoid, Limb, Side};
use super::skeleton::{Placed, Skeleton};
use super::stance::{self, Stance};

/// Poses count if their [`strain`] is no more than this over the least.
const SLACK: f64 = 0.3;
/// A trunk at ease may lean by so many radians.
const LEAN: f64 = 0.07;
/// An elbow or a knee shows its hinge when it is bent by so many.
const HINGE: f64 = 0.25;

/// The mean of the least strained of `poses`. `None` if none is a human's.
pub fn of_clips(
    skeleton: &Skeleton,
    humanoid: &Humanoid,
    poses: &[Vec<Placed>],
    up: DVec3,
) -> Option<Vec<Placed>> {
    let standing = poses.iter().filter_map(|pose| {
        let stance = Stance::of(humanoid, pose).filter(|stance| stance.squareness > 0.0)?;
        Some((pose, stance, strain(humanoid, pose, &stance, up)))
    });
    let standing: Vec<_> = standing.filter(|pose| pose.2.is_finite()).collect();
    let least = standing.iter().map(|pose| pose.2).min_by(f64::total_cmp)?;
    let easy = standing.iter().filter(|pose| pose.2 <= least + SLACK);
    let easy: Vec<_> = easy.map(|(pose, stance, _)| in_body_space(pose, stance, up)).collect();

    let easy: Vec<&[Placed]> = easy.iter().map(Vec::as_slice).collect();
    let ahead = looking_ahead(humanoid, &easy);
    let gazing = [BodyPart::Neck, BodyPart::Head].map(|part| humanoid.chain(part)).concat();
    let of_node = |node| typical(if gazing.contains(&node) { &ahead } else { &easy }, node);
    let pose = skeleton.nodes().map(of_node).collect();
    let mut figure = Figure { skeleton, humanoid, pose };
    figure.stand_up();
    figure.spread_limbs_over_flat_feet();
    Some(figure.pose)
}

/// A pose that the user gave, whose trunk and head are taken as they are.
pub fn of_given(skeleton: &Skeleton, humanoid: &Humanoid, pose: &[Placed]) -> Option<Vec<Placed>> {
    let stance = Stance::of(humanoid, pose).filter(Stance::is_standing)?;
    let up = stance::snap_up(stance.up, DMat3::IDENTITY);
    let mut figure = Figure { skeleton, humanoid, pose: in_body_space(pose, &stance, up) };
    figure.spread_limbs_over_flat_feet();
    Some(figure.pose)
}

/// A pose whose trunk lies along `up`, and whose feet may be off the floor.
pub fn with_limbs_spread(
    skeleton: &Skeleton,
    humanoid: &Humanoid,
    pose: &[Placed],
    stance: &Stance,
    up: DVec3,
) -> Vec<Placed> {
    let mut figure = Figure { skeleton, humanoid, pose: in_body_space(pose, stance, up) };
    figure.spread_limbs();
    figure.pose
}

/// About how many radians a pose is from standing still.
fn strain(humanoid: &Humanoid, pose: &[Placed], stance: &Stance, up: DVec3) -> f64 {
    let pair = |limb| Some(humanoid.pair(limb)?.map(|node| pose[node].position()));
    let legs = match Limb::LEG.map(pair) {
        [Some(hips), Some(knees), Some(feet)] => {
            let bend = |i: usize| (knees[i] - hips[i]).angle_between(feet[i] - knees[i]);
            let stride = (feet[0] - feet[1]).reject_from_normalized(stance.left).length();
            0.5 * (bend(0) + bend(1)) + 0.5 * stride / hips[0].distance(knees[0])
        }
        _ => 0.0,
    };
    2.0 * stance.trunk.angle_between(up) + libm::acos(stance.squareness.min(1.0)) + legs
}

fn in_body_space(pose: &[Placed], stance: &Stance, up: DVec3) -> Vec<Placed> {
    let left = stance.left.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    let turn = DQuat::from_axes(left, up, left.cross(up)).conjugate();
    let place =
        |node: &Placed| Placed::new(turn * node.rotation, turn * (node.position() - stance.hips));
    pose.iter().map(place).collect()
}

/// Those in which the head is carried high, but not highest. People look down far more than up.
fn looking_ahead<'a>(humanoid: &Humanoid, poses: &[&'a [Placed]]) -> Vec<&'a [Placed]> {
    let mut poses = poses.to_vec();
    let Some(head) = humanoid.node(BodyPart::Head) else { return poses };
    let gaze = typical(&poses, head).rotation.conjugate() * DVec3::Z;
    let height = |pose: &[Placed]| (pose[head].rotation * gaze).y;
    poses.sort_by(|a, b| height(b).total_cmp(&height(a)));
    poses[poses.len() / 10..=poses.len() / 3].to_vec()
}

/// The mean over the half of the poses that agree best, so that a look round does not count.
fn typical(poses: &[&[Placed]], node: usize) -> Placed {
    let mut all: Vec<&Placed> = poses.iter().map(|pose| &pose[node]).collect();
    let rough = DQuat::mean(all.iter().map(|each| each.rotation), all[0].rotation);
    all.sort_by(|a, b| b.rotation.dot(rough).abs().total_cmp(&a.rotation.dot(rough).abs()));
    all.truncate(all.len().div_ceil(2));
    let position = all.iter().map(|each| each.position()).sum::<DVec3>() / all.len() as f64;
    Placed::new(DQuat::mean(all.iter().map(|each| each.rotation), rough), position)
}

struct Figure<'a> {
    skeleton: &'a Skeleton,
    humanoid: &'a Humanoid,
    pose: Vec<Placed>,
}

impl Figure<'_> {
    /// Takes out the lean of a body that only ever runs or crouches.
    fn stand_up(&mut self) {
        let Some(Stance { trunk, .. }) = Stance::of(self.humanoid, &self.pose) else { return };
        let lean = trunk.angle_between(DVec3::Y);
        if lean > LEAN {
            let upright = arc(trunk, DVec3::Y).share(1.0 - LEAN / lean);
            self.pose.iter_mut().for_each(|node| *node = node.turned_about(DVec3::ZERO, upright));
            // A head follows about half of a lean, since it goes on looking ahead.
            self.turn(BodyPart::Neck, upright.conjugate().share(0.5));
        }
    }

    /// Each limb is straightened about its own hinge, so that its bones' twists come out right.
    fn spread_limbs(&mut self) {
        for side in Side::BOTH {
            self.aim_limb(side, Limb::ARM, DVec3::X * side.sign(), DVec3::Z);
            self.aim_limb(side, Limb::LEG, -DVec3::Y, -DVec3::Z);
        }
    }

    fn spread_limbs_over_flat_feet(&mut self) {
        let before = self.pose.clone();
        self.spread_limbs();
        for side in Side::BOTH {
            if let Some(foot) = self.humanoid.limb(side, Limb::Foot) {
                let back = before[foot].rotation * self.pose[foot].rotation.conjugate();
                self.turn(BodyPart::Limb(side, Limb::Foot), back);
            }
        }
    }

    /// Points a limb along `along`, such that it would bend towards `bends_to`.
    fn aim_limb(&mut self, side: Side, limb: [Limb; 3], along: DVec3, bends_to: DVec3) {
        let nodes = limb.map(|part| self.humanoid.limb(side, part));
        let [Some(upper), Some(lower), end] = nodes.map(|n| Some(self.pose[n?].position())) else {
            return;
        };
        let upper_bone = lower - upper;
        let lower_bone = end.map_or(upper_bone, |end| end - lower);
        let mut aim = arc(upper_bone, along);
        if upper_bone.angle_between(lower_bone) > HINGE {
            aim = twist(along, aim * lower_bone, bends_to) * aim;
        }
        self.turn(BodyPart::Limb(side, limb[1]), arc(lower_bone, upper_bone));
        self.turn(BodyPart::Limb(side, limb[0]), aim);
    }

    /// Turns a part about its first joint, with all that hangs from it in the body.
    fn turn(&mut self, part: BodyPart, turn: DQuat) {
        let mut is_within = vec![None; self.pose.len()];
        for joint in self.humanoid.joints() {
            is_within[joint.node] = Some(joint.part.is_within(part));
        }
        let first = self.humanoid.joints().find(|joint| joint.part.is_within(part));
        let Some(pivot) = first.map(|joint| self.pose[joint.node].position()) else { return };
        for node in self.skeleton.nodes() {
            let inherited = self.skeleton.parents[node].and_then(|parent| is_within[parent]);
            is_within[node] = is_within[node].or(inherited);
            if is_within[node] == Some(true) {
                self.pose[node] = self.pose[node].turned_about(pivot, turn);
            }
        }
    }
}
