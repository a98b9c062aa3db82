//! Chooses the pose that a humanoid's turns are measured from.
//!
//! Limbs can be aimed from any pose, but a trunk and a head have the shape of their character. So
//! whatever pose is chosen here becomes, on another rig, that rig's own way of standing.

use super::bind_pose;
use super::ease;
use super::geometry::{DAffine3, DQuat, DVec3};
use super::humanoid::{BodyPart, Humanoid, Joint, Limb};
use super::skeleton::{Local, Placed, Skeleton};
use super::stance::{self, Stance};

/// Where a neutral pose came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neutral {
    /// The user named it.
    Given,
    Bind,
    Rest,
    /// The character's, whose bones have the same names and axes.
    Borrowed,
    /// No joint is turned.
    Zero,
    /// Its back and neck are straight, as their bones' axes tell.
    Straight,
    /// How it stands at ease in its clips.
    AtEase,
}

/// What is known of a rig's neutral pose, besides the rig itself. Poses are in model space.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    pub given: Option<&'a [Placed]>,
    /// Gives poses from all the clips that there are of this skeleton.
    pub kindred_poses: Option<&'a dyn Fn() -> &'a [Vec<Placed>]>,
}

/// A rig whose neutral pose is known, in its own local transforms and in body space.
#[derive(Clone, Copy)]
pub struct Lender<'a> {
    pub skeleton: &'a Skeleton,
    pub locals: &'a [Local],
    pub placed: &'a [Placed],
}

/// A pose to take the neutral one from. Nodes that it leaves open stay as they rest in their parents.
pub struct Candidate {
    pub nodes: Vec<Option<Placed>>,
    /// The axes that it probably stands along, and an origin that is probably on its floor.
    pub space: DAffine3,
    pub kind: Neutral,
}

/// Cosines. A neutral knee is within 25° of straight and an elbow within 55°. The trunk is within 15°
/// of the legs' line, and the way from the shoulders to the head within 40° of the trunk's.
const KNEE: f64 = 0.9;
const ELBOW: f64 = 0.57;
const TRUNK: f64 = 0.965;
const HEAD: f64 = 0.766;
/// How unlike its two sides may be, in thighs: in a pose that was built, and in one that was captured.
const BUILT: f64 = 0.02;
const CAPTURED: f64 = 0.4;

/// Radians. No joint of a back bends by the first for long, and the bones of a straight one lie within
/// the second of its line.
const BENT: f64 = 0.9;
const IN_LINE: f64 = 0.3;

impl Neutral {
    /// Whether the pose stands where the rig's maker put it.
    pub fn is_authored(self) -> bool {
        matches!(self, Self::Bind | Self::Rest)
    }

    /// Whether its limbs were worked out from the clips.
    pub fn is_estimated(self) -> bool {
        matches!(self, Self::Straight | Self::AtEase)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Given => "the reference pose that was given",
            Self::Bind => "its bind pose",
            Self::Rest => "its rest pose",
            Self::Borrowed => "the character's neutral pose, whose bone axes it shares",
            Self::Zero => "its pose with no joint turned",
            Self::Straight => "one with a straight back, as its bones' axes tell",
            Self::AtEase => "how it stands at ease in its clips",
        }
    }
}

/// A humanoid whose neutral pose is sought.
pub struct Search<'a> {
    pub skeleton: &'a Skeleton,
    pub humanoid: &'a Humanoid,
    /// The highest node that moves with the hips.
    pub top: usize,
    /// In model space.
    pub up: DVec3,
}

impl Search<'_> {
    /// `None` if it is built, or moves, as an animal on four legs.
    pub fn best<'a>(
        &self,
        probes: &'a [Vec<Placed>],
        hints: Hints<'a>,
        lender: Option<Lender>,
    ) -> Option<Candidate> {
        let (skeleton, humanoid) = (self.skeleton, self.humanoid);
        let rest = &skeleton.at_rest;
        if let Some(given) = hints.given {
            let pose = ease::of_given(skeleton, humanoid, given)?;
            return Some(self.candidate(&pose, Neutral::Given));
        }
        let neutral = |pose: &[Placed], kind, unlikeness| {
            is_neutral(humanoid, pose, unlikeness).then(|| self.candidate(pose, kind))
        };
        let bound = || {
            let bound = bind_pose::recover(skeleton, humanoid.node(BodyPart::Hips)?);
            bound.map(Candidate::from).filter(|bound| self.stands(&self.pose(bound)))
        };
        let zero = self.with_rotations(|_| Some(DQuat::IDENTITY), None);
        let rests_at_zero = humanoid.joints().all(|joint| {
            let node = joint.node;
            node <= self.top || skeleton.rest[node].rotation.angle_between(DQuat::IDENTITY) < 1e-3
        });
        let estimated = || {
            let poses = hints.kindred_poses.map_or(probes, |poses| poses());
            // A rig with a skin has shown how it is built. One with none may only crouch in its clips.
            let may_crouch = !poses.is_empty() && skeleton.skins.is_empty();
            let poses = if poses.is_empty() { std::slice::from_ref(rest) } else { poses };
            let is_human = |pose: &&Vec<Placed>| match may_crouch {
                true => !stance::is_on_all_fours(humanoid, pose, self.up),
                false => self.stands(pose),
            };
            if 2 * poses.iter().filter(is_human).count() <= poses.len() {
                return None;
            }
            let (pose, kind) = match self.straightened(poses) {
                Some(pose) => (pose, Neutral::Straight),
                None => (ease::of_clips(skeleton, humanoid, poses, self.up)?, Neutral::AtEase),
            };
            Some(self.candidate(&pose, kind))
        };
        // A rest pose whose sides differ may be no more than the first frame of a clip.
        bound()
            .or_else(|| neutral(rest, Neutral::Rest, if rests_at_zero { CAPTURED } else { BUILT }))
            .or_else(|| neutral(&self.borrowed(lender?)?, Neutral::Borrowed, CAPTURED))
            .or_else(|| neutral(&zero, Neutral::Zero, CAPTURED))
            .or_else(|| neutral(rest, Neutral::Rest, CAPTURED))
            .or_else(estimated)
    }

    /// The candidate's pose, with the bones' own lengths.
    pub fn pose(&self, candidate: &Candidate) -> Vec<Placed> {
        let locals = candidate.locals(self.skeleton, self.humanoid, self.top);
        self.skeleton.place(&locals, DQuat::IDENTITY)
    }

    fn stands(&self, pose: &[Placed]) -> bool {
        Stance::of(self.humanoid, pose).is_some_and(|stance| stance.is_standing())
    }

    /// `pose`, for the parts and what holds them. Meshes and loose controls are no part of a body.
    fn candidate(&self, pose: &[Placed], kind: Neutral) -> Candidate {
        let mut nodes = vec![None; pose.len()];
        for joint in self.humanoid.joints() {
            for node in [joint.node].into_iter().chain(self.skeleton.ancestors(joint.node)) {
                nodes[node] = Some(pose[node]);
            }
        }
        Candidate { nodes, space: DAffine3::IDENTITY, kind }
    }

    /// The rest pose with other local rotations from the top down, and any other in model space for that.
    fn with_rotations(
        &self,
        rotation: impl Fn(usize) -> Option<DQuat>,
        of_top: Option<DQuat>,
    ) -> Vec<Placed> {
        let skeleton = self.skeleton;
        let mut locals = skeleton.rest.clone();
        let is_in_body = skeleton.subtrees(|node| node == self.top);
        for node in skeleton.nodes().filter(|&node| is_in_body[node]) {
            locals[node].rotation = rotation(node).unwrap_or(locals[node].rotation);
        }
        if let Some(rotation) = of_top {
            let parent = skeleton.parents[self.top].map(|parent| skeleton.at_rest[parent]);
            locals[self.top].turn_to(&parent.unwrap_or(Placed::turned(DQuat::IDENTITY)), rotation);
        }
        skeleton.place(&locals, DQuat::IDENTITY)
    }

    /// In most rigs that were built by hand, a back is straight when none of its joints is turned.
    /// The limbs are as they are on the whole in `poses`.
    fn straightened(&self, poses: &[Vec<Placed>]) -> Option<Vec<Placed>> {
        let Self { skeleton, humanoid, top, .. } = *self;
        let is_held =
            |joint: Joint| joint.hangs_from.is_none_or(|_| skeleton.is_below(joint.node, top));
        let head = humanoid.node(BodyPart::Head).filter(|_| humanoid.joints().all(is_held))?;
        let mean = |node: usize| {
            let parent = skeleton.parents[node]?;
            let flip = skeleton.rest[node].flip().conjugate();
            let local =
                |pose: &Vec<Placed>| pose[parent].rotation.conjugate() * pose[node].rotation * flip;
            Some(DQuat::mean(poses.iter().map(local), skeleton.rest[node].rotation))
        };
        let back = skeleton.path(top, head);
        let is_near =
            |&node: &usize| mean(node).is_some_and(|it| it.angle_between(DQuat::IDENTITY) < BENT);
        let rotation = |node| if back.contains(&node) { Some(DQuat::IDENTITY) } else { mean(node) };
        let pose = self.with_rotations(rotation, None);

        let line = pose[head].position() - pose[top].position();
        let is_in_line = |&node: &usize| {
            let parent = skeleton.parents[node].unwrap_or(top);
            let bone = pose[node].position() - pose[parent].position();
            bone.length() < 0.05 * line.length() || bone.angle_between(line) < IN_LINE
        };
        let stance = Stance::of(humanoid, &pose).filter(|stance| stance.squareness > 0.95)?;
        let is_straight = back.iter().all(is_near) && back.iter().all(is_in_line);
        let up = line.try_normalize().filter(|_| is_straight)?;
        Some(ease::with_limbs_spread(skeleton, humanoid, &pose, &stance, up))
    }

    /// The lender's pose, if it has every part by the same name and each bone along the same axis.
    fn borrowed(&self, lender: Lender) -> Option<Vec<Placed>> {
        let mut namesakes = vec![None; self.skeleton.nodes().len()];
        for (node, theirs) in self.skeleton.namesakes(lender.skeleton) {
            namesakes[node] = Some(theirs);
        }
        let is_alike = |node: usize| {
            let Some(theirs) = namesakes[node] else { return false };
            let bone = self.skeleton.rest[node].translation;
            // Where limbs start differs with a figure's build.
            let parent = self.skeleton.parents[node];
            let is_alone = parent.is_some_and(|it| self.skeleton.children[it].len() == 1);
            let most = if is_alone { 0.2 } else { 0.7 };
            node <= self.top || bone.angle_between(lender.locals[theirs].translation) < most
        };
        let joints = self.humanoid.joints();
        let mut limbs =
            joints.filter(|joint| !joint.part.is_chain() && joint.part != BodyPart::Root);
        let of_top = lender.placed[namesakes[self.top]?].rotation;
        let rotation = |node: usize| Some(lender.locals[namesakes[node]?].rotation);
        limbs.all(|joint| is_alike(joint.node)).then(|| self.with_rotations(rotation, Some(of_top)))
    }
}

/// Whether it stands straight, with its two sides no more than `unlikeness` thighs from mirror images.
fn is_neutral(humanoid: &Humanoid, pose: &[Placed], unlikeness: f64) -> bool {
    let Some(stance) = Stance::of(humanoid, pose).filter(Stance::is_standing) else { return false };
    let pair = |limb| Some(humanoid.pair(limb)?.map(|node| pose[node].position()));
    let middle = |limb| pair(limb).map(|[left, right]| left.midpoint(right));
    let cosine = |a: DVec3, b: DVec3| a.normalize_or_zero().dot(b.normalize_or_zero());
    let is_straight = |limb: [Limb; 3], least: f64| {
        let [Some(upper), Some(lower), Some(end)] = limb.map(pair) else { return true };
        (0..2).all(|side| cosine(lower[side] - upper[side], end[side] - lower[side]) > least)
    };
    let knees = pair(Limb::LowerLeg).zip(pair(Limb::UpperLeg));
    let thigh = knees.map_or(0.0, |(knees, hips)| knees[0].distance(hips[0]));
    let are_alike = |[left, right]: [DVec3; 2]| {
        let off_middle = (left.midpoint(right) - stance.hips).dot(stance.left).abs();
        let askew = (left - right).reject_from_normalized(stance.left).length();
        off_middle.max(askew) < unlikeness * thigh
    };
    let feet = middle(Limb::Foot).or(middle(Limb::LowerLeg));
    let head = humanoid.node(BodyPart::Head).map(|head| pose[head].position());
    let neck = head.zip(middle(Limb::UpperArm)).map(|(head, shoulders)| head - shoulders);
    is_straight(Limb::LEG, KNEE)
        && is_straight(Limb::ARM, ELBOW)
        && feet.is_some_and(|feet| cosine(stance.hips - feet, stance.trunk) > TRUNK)
        && neck.is_none_or(|neck| neck.length() < 0.2 * thigh || cosine(neck, stance.trunk) > HEAD)
        && [Limb::ARM, Limb::LEG].concat().into_iter().filter_map(pair).all(are_alike)
}

impl From<bind_pose::BindPose> for Candidate {
    fn from(pose: bind_pose::BindPose) -> Self {
        Self { nodes: pose.nodes, space: pose.space, kind: Neutral::Bind }
    }
}

impl Candidate {
    /// Turned about `pivot`, and with that point then moved to `place`.
    pub fn moved(mut self, turn: DQuat, pivot: DVec3, place: DVec3) -> Self {
        for node in self.nodes.iter_mut().flatten() {
            *node = Placed::new(turn * node.rotation, place + turn * (node.position() - pivot));
        }
        self
    }

    /// The nodes above `top` stay at rest. A bone keeps the length that it rests with.
    pub fn locals(&self, skeleton: &Skeleton, humanoid: &Humanoid, top: usize) -> Vec<Local> {
        let mut wanted = self.nodes.clone();
        skeleton.ancestors(top).for_each(|node| wanted[node] = None);
        let mut is_loose = Vec::from_iter(
            skeleton.parents.iter().map(|parent| parent.is_none_or(|p| wanted[p].is_none())),
        );
        for joint in humanoid.joints() {
            is_loose[joint.node] |=
                joint.hangs_from.is_some_and(|above| !skeleton.is_below(joint.node, above));
        }
        let mut locals = skeleton.rest.clone();
        let mut placed = Vec::new();
        for (node, local) in locals.iter_mut().enumerate() {
            let origin = Placed::turned(DQuat::IDENTITY);
            let parent = skeleton.parents[node].map_or(origin, |parent| placed[parent]);
            if let Some(wanted) = wanted[node] {
                local.turn_to(&parent, wanted.rotation);
                if is_loose[node] {
                    local.move_to(&parent, wanted.position());
                }
            }
            placed.push(parent.child(local));
        }
        locals
    }
}
