//! Finds a rig's parts and checks them, and says why if it is no humanoid.

use super::body::Body;
use super::find;
use super::geometry::DVec3;
use super::humanoid::{BodyPart, Humanoid, Joint, Limb, Side};
use super::legs::Legs;
use super::neutral::Hints;
use super::skeleton::{Placed, Skeleton};
use super::stance::{self, Stance};
use crate::time::Time;

/// It bounds the time and memory that probing a rig of very many nodes costs.
const MOST_PROBED_NODES: usize = 500_000;

pub struct Match {
    pub skeleton: Skeleton,
    /// As much as was found.
    pub humanoid: Humanoid,
    /// Whether the nodes named for the left lie on the body's right, and were taken as they lie.
    pub has_sides_exchanged: bool,
    /// Poses from all over its clips, in model space. They show how it stands if its rest pose does not.
    pub probes: Vec<Vec<Placed>>,
}

/// When to probe a clip of `duration`, to get about `poses` from `clips` clips of a rig of `nodes` nodes.
pub fn probe_times(
    poses: usize,
    clips: usize,
    nodes: usize,
    duration: Time,
) -> impl Iterator<Item = Time> {
    let poses = poses.min(MOST_PROBED_NODES / nodes.max(1));
    let of_each = (poses / clips.max(1)).max(1) as i64;
    (0..of_each).map(move |probe| Time::from_ticks(duration.ticks() / of_each) * probe)
}

impl Match {
    /// About how many poses to take from a rig's own clips, and from all that there are of its skeleton.
    pub const PROBES: usize = 240;
    pub const KINDRED_PROBES: usize = 960;

    /// How many clips of a rig of so many nodes to probe at most.
    pub fn probed_clips(nodes: usize) -> usize {
        Self::PROBES.min(MOST_PROBED_NODES / nodes.max(1))
    }

    /// `given` are the parts that are known already.
    pub fn new(skeleton: Skeleton, given: Humanoid, probes: Vec<Vec<Placed>>) -> Self {
        let is_by_names = given.0.keys().all(|part| !matches!(part, BodyPart::Limb(..)));
        let mut humanoid = find::humanoid(&skeleton, given);
        let has_sides_exchanged = is_by_names && faces_backward(&humanoid, &skeleton, &probes);
        if has_sides_exchanged {
            humanoid = humanoid.with_sides_exchanged();
        }
        Self { skeleton, humanoid, has_sides_exchanged, probes }
    }

    /// The error says why the rig is no humanoid. `like` may lend it a neutral pose.
    pub fn human<'a>(
        &'a self,
        hints: Hints<'a>,
        like: Option<&Body>,
    ) -> Result<(Body, Legs), String> {
        let missing: Vec<String> = self.humanoid.missing().into_iter().map(BodyPart::key).collect();
        if !missing.is_empty() {
            return Err(format!("no node was found for {}", missing.join(", ")));
        }
        if let Some(part) = self.misplaced_part() {
            return Err(format!(
                "its {} lies above, or across from, what it hangs from",
                part.key()
            ));
        }
        let body = Body::human(&self.skeleton, &self.humanoid, &self.probes, hints, like);
        let legs = body.as_ref().and_then(|body| Legs::of(body, &self.probes, hints));
        body.zip(legs)
            .ok_or_else(|| "its trunk does not stand upright on its legs, as a human's does".into())
    }

    /// Whether it is built to stand with its trunk level, on its arms as well as its legs.
    pub fn is_on_all_fours(&self) -> bool {
        let pose = &self.skeleton.at_rest;
        if self.humanoid.pair(Limb::UpperArm).is_some() {
            return stance::is_on_all_fours(&self.humanoid, pose, DVec3::Y)
                && self.human(Hints::default(), None).is_err();
        }
        // All four may be called legs. Then the spine lies across those that were found.
        let direction = |from: Option<usize>, to: Option<usize>| {
            (pose[to?].position() - pose[from?].position()).try_normalize()
        };
        let chest = self.humanoid.chain(BodyPart::Spine).last().copied();
        let trunk = direction(self.humanoid.node(BodyPart::Hips), chest);
        let [hip, knee, _] = Limb::LEG.map(|limb| self.humanoid.limb(Side::Left, limb));
        trunk.zip(direction(hip, knee)).is_some_and(|(trunk, thigh)| trunk.dot(thigh).abs() < 0.6)
    }

    /// A bone map may give a limb's bones out of order, or one of them on the wrong side.
    fn misplaced_part(&self) -> Option<BodyPart> {
        let is_misplaced = |joint: &Joint| {
            let BodyPart::Limb(side, limb) = joint.part else { return false };
            let upper = match limb {
                Limb::LowerArm => Limb::UpperArm,
                Limb::LowerLeg => Limb::UpperLeg,
                _ => return false,
            };
            let [own, other] = [side, side.other()].map(|side| self.humanoid.limb(side, upper));
            own.is_some_and(|own| self.skeleton.is_below(own, joint.node))
                || other.is_some_and(|other| self.skeleton.is_below(joint.node, other))
        };
        self.humanoid.joints().find(is_misplaced).map(|joint| joint.part)
    }
}

/// Whether toes and knees point the other way from what the names of left and right imply.
fn faces_backward(humanoid: &Humanoid, skeleton: &Skeleton, probes: &[Vec<Placed>]) -> bool {
    let evidence = |pose: &Vec<Placed>| {
        let stance = Stance::of(humanoid, pose).filter(Stance::is_standing)?;
        let pair = |limb| Some(humanoid.pair(limb)?.map(|node| pose[node].position()));
        let (hips, knees, ankles) =
            (pair(Limb::UpperLeg)?, pair(Limb::LowerLeg)?, pair(Limb::Foot)?);
        let ahead = |side: usize| {
            let (leg, thigh) = (ankles[side] - hips[side], knees[side] - hips[side]);
            let toes = pair(Limb::Toes).map(|toes| toes[side] - ankles[side]);
            toes.unwrap_or(thigh).reject_from_normalized(leg.normalize_or_zero()) / leg.length()
        };
        Some((ahead(0) + ahead(1)).dot(stance.left.cross(stance.up)) / 2.0)
    };
    let all: Vec<f64> = probes.iter().chain([&skeleton.at_rest]).filter_map(evidence).collect();
    all.iter().sum::<f64>() < -0.03 * all.len() as f64
}
