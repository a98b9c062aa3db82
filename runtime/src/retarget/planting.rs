//! Bends the character's legs so that a foot is planted when the source's is, and on the floor.
//!
//! Legs of other proportions put a foot elsewhere at the same angles. The first pass measures how
//! far each foot must be moved, and the second moves it there.

use super::contacts::{Correction, Sample, Travel, Walk};
use super::geometry::{DQuat, DVec3, arc};
use super::legs::Legs;
use super::skeleton::Placed;
use super::smoothing::Window;
use super::transfer::{LinkPose, Transfer};
use crate::time::Time;

/// Legs whose measures differ by less than this share of their length are the same.
const SAME_LEGS: f64 = 0.002;
/// A knee snaps in the last of a leg's length. So a leg takes up only this share of its slack freely,
/// and never more than the second. The hips come down for the rest.
const FREE_REACH: f64 = 0.5;
const MOST_REACH: f64 = 0.75;
/// The hips take about twice so many seconds to come down.
const SETTLING: f64 = 0.12;
/// The most that they do, in leg lengths.
const MOST_DROP: f64 = 0.15;
/// A foot's path is rounded over so many seconds each way, where it lands, rolls or leaves.
const ROUNDING: f64 = 0.035;

pub struct Planting<'a> {
    transfer: &'a Transfer,
    legs: &'a Legs,
    /// For each side, the links of the thigh and the shin.
    bones: [[usize; 2]; 2],
    /// For each side and frame.
    corrections: [Vec<Correction>; 2],
    /// How far the hips come down at each frame.
    drops: Vec<f64>,
}

/// A hip, a knee and an ankle.
type Joints = [DVec3; 3];

impl<'a> Planting<'a> {
    /// `None` if there is nothing to plant. `source_at` gives a frame's pose in body space, or
    /// `None` for one in which the legs are scaled.
    pub fn new(
        transfer: &'a Transfer,
        times: &[Time],
        travel: &[Travel],
        mut source_at: impl FnMut(usize) -> Option<Vec<Placed>>,
    ) -> Option<Self> {
        // The same legs at the same angles have their feet in the same places.
        let [own, theirs] = transfer.legs.as_ref()?;
        let their_shape = theirs.proportions(&transfer.source);
        let mut shapes = own.proportions(&transfer.character).into_iter().zip(their_shape);
        if shapes.all(|(own, theirs)| (own - theirs).abs() < SAME_LEGS) {
            return None;
        }
        let link = |node: usize| transfer.links.iter().position(|link| link.node == node);
        let bones = own.sides.map(|leg| Some([link(leg.upper)?, link(leg.lower)?]));
        let mut planting = Self {
            transfer,
            legs: own,
            bones: [bones[0]?, bones[1]?],
            corrections: Default::default(),
            drops: Vec::new(),
        };

        let foot_links = own.sides.map(|leg| leg.foot.and_then(link));
        let mut feet: [Vec<Sample>; 2] = Default::default();
        let mut joints = Vec::new();
        for frame in 0..times.len() {
            let source = source_at(frame)?;
            let pose = transfer.pose(&source);
            joints.push(planting.joints(&pose));
            for side in 0..2 {
                let ankle = joints[frame][side][2] - DVec3::Y * own.ankle_height;
                let own_turn = foot_links[side].map(|foot| pose[foot].turn);
                let leg = &theirs.sides[side];
                let their_ankle =
                    leg.ankle(&transfer.source, &source) - DVec3::Y * theirs.ankle_height;
                let their_turn = leg.foot.map(|foot| transfer.turn_of(&source, foot));
                let their_sole = leg.sole(&transfer.source, their_ankle, their_turn);
                feet[side].push(Sample {
                    own: own.sides[side].sole(&transfer.character, ankle, own_turn),
                    source: their_sole.map(|point| point * transfer.scale),
                });
            }
        }
        // Legs that step from pose to pose do not slide, and must go on stepping.
        let jumps_after = |frame: usize| {
            let moves = |foot: &Vec<Sample>| {
                foot[frame].own[0].distance(foot[frame + 1].own[0]) > 1e-4 * own.length
            };
            (times[frame + 1] - times[frame]).ticks() <= 1 && feet.iter().any(moves)
        };
        if (0..times.len().checked_sub(1)?).any(jumps_after) {
            return None;
        }

        let seconds: Vec<f64> =
            times.windows(2).map(|pair| (pair[1] - pair[0]).as_secs()).collect();
        let walk = Walk { feet, seconds: &seconds, travel, leg: own.length };
        let window = |reach| Window::new(reach, &seconds, walk.is_cycle());
        planting.corrections = walk.corrections()?;
        for foot in &mut planting.corrections {
            let offsets: Vec<DVec3> = foot.iter().map(|correction| correction.offset).collect();
            let blurred = window(ROUNDING).blurred(&offsets);
            foot.iter_mut().zip(blurred).for_each(|(correction, it)| correction.offset = it);
        }
        let needed = joints.iter().enumerate().map(|(frame, joints)| {
            let of_side =
                |side: usize| needed_drop(joints[side], planting.corrections[side][frame]);
            of_side(0).max(of_side(1)).min(MOST_DROP * own.length)
        });
        planting.drops = window(SETTLING).envelope(&needed.collect::<Vec<_>>());
        Some(planting)
    }

    fn joints(&self, pose: &[LinkPose]) -> [Joints; 2] {
        [0, 1].map(|side| {
            let [upper, lower] = self.bones[side].map(|link| pose[link]);
            [
                upper.position,
                lower.position,
                lower.position + lower.turn * self.legs.sides[side].shin,
            ]
        })
    }

    pub fn apply(&self, frame: usize, pose: &mut [LinkPose], source: &[Placed]) {
        let drop = self.drops[frame];
        let mut bends = vec![None; pose.len()];
        for (side, joints) in self.joints(pose).into_iter().enumerate() {
            let [thigh, shin] = self.bones[side];
            let Correction { offset, grip } = self.corrections[side][frame];
            let goal = joints[2] + offset + DVec3::Y * (grip * drop);
            [bends[thigh], bends[shin]] = bend(joints, goal, pose[thigh].turn * DVec3::Z).map(Some);
        }
        // Twist bones and controls bend with their bone. The foot keeps its angle to the floor.
        for (index, link) in self.transfer.links.iter().enumerate() {
            let inherited = link.parent.filter(|_| link.part.is_none()).and_then(|it| bends[it]);
            bends[index] = bends[index].or(inherited);
            if let Some(bend) = bends[index] {
                pose[index].turn = bend * pose[index].turn;
            }
        }
        self.transfer.place(pose, source, drop);
    }
}

/// From the hip to the ankle, and how much more that would be with a straight knee.
fn length_and_slack([hip, knee, ankle]: Joints) -> (f64, f64) {
    let length = hip.distance(ankle);
    (length, (hip.distance(knee) + knee.distance(ankle) - length).max(0.0))
}

/// How far the hip must come down for the leg to reach its foot's place freely.
fn needed_drop(joints: Joints, Correction { offset, grip }: Correction) -> f64 {
    let (length, slack) = length_and_slack(joints);
    let reach = length + FREE_REACH * slack;
    let to_hip = joints[0] - (joints[2] + offset);
    let aside = to_hip.with_y(0.0);
    // Coming down is no help to a leg that lies along the floor.
    let is_under = (2.0 * to_hip.y / reach - 0.5).clamp(0.0, 1.0);
    let highest = (reach * reach - aside.dot(aside)).max(0.0).sqrt();
    grip * is_under * (to_hip.y - highest).max(0.0)
}

/// The length that a leg takes when it is asked for `wanted`.
fn reached(joints: Joints, wanted: f64) -> f64 {
    let (length, slack) = length_and_slack(joints);
    let free = length + FREE_REACH * slack;
    let give = (MOST_REACH - FREE_REACH) * slack;
    let beyond = wanted - free;
    if beyond > 0.0 { free + give * beyond / (give + beyond) } else { wanted }
}

/// The turns of the thigh and the shin that put the ankle on `goal`, or as near as it goes.
fn bend(joints: Joints, goal: DVec3, forward: DVec3) -> [DQuat; 2] {
    let [hip, knee, ankle] = joints;
    let thigh = hip.distance(knee);
    let shin = knee.distance(ankle);
    let axis = (ankle - hip).normalize_or_zero();
    let new_axis = (goal - hip).normalize_or_zero();
    let length = reached(joints, hip.distance(goal)).max((thigh - shin).abs()).max(1e-6 * thigh);
    let along = (thigh * thigh - shin * shin + length * length) / (2.0 * length);
    let out = (thigh * thigh - along * along).max(0.0).sqrt();

    // The knee stays in its plane. A nearly straight leg has none, and what it gains goes forward.
    let outward = (knee - hip).reject_from_normalized(axis);
    let gained = (out.min(0.1 * thigh) - outward.length()).max(0.0);
    let outward = outward + forward.reject_from_normalized(axis) * (2.0 * gained);
    let new_thigh = new_axis * along + arc(axis, new_axis) * outward.normalize_or_zero() * out;
    let of_thigh = arc(knee - hip, new_thigh);
    [of_thigh, arc(of_thigh * (ankle - knee), new_axis * length - new_thigh) * of_thigh]
}
