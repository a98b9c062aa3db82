//! A rig in its reference pose: upright, and neutral.
//!
//! Rigs are compared in body space, where +Y is up, +X is the body's left and +Z is ahead of it.

use super::bind_pose;
use super::geometry::{DAffine3, DMat3, DQuat, DVec3};
use super::humanoid::{BodyPart, Humanoid, Limb, Side};
use super::label::Label;
use super::neutral::{Candidate, Hints, Lender, Neutral, Search};
use super::skeleton::{Local, Placed, Skeleton};
use super::stance::{self, Stance};

#[derive(Clone)]
pub struct Body {
    pub skeleton: Skeleton,
    /// It is empty for a rig that is not human.
    pub humanoid: Humanoid,
    /// From body space to model space.
    pub facing: DQuat,
    pub reference: Vec<Local>,
    /// The reference pose, in body space.
    pub placed: Vec<Placed>,
    /// How high the reference pose's bind space says that the ankles stand, if it differs from rest.
    pub bound_ankle_height: Option<f64>,
    pub neutral: Neutral,
}

impl Body {
    /// `None` if it is built, or moves, as an animal on four legs.
    ///
    /// `probes` are poses of its clips in model space, and `like` may lend it a neutral pose.
    pub fn human<'a>(
        skeleton: &Skeleton,
        humanoid: &Humanoid,
        probes: &'a [Vec<Placed>],
        hints: Hints<'a>,
        like: Option<&Self>,
    ) -> Option<Self> {
        let hips = humanoid.node(BodyPart::Hips)?;
        let top = top_of_body(skeleton, humanoid, hips);
        let stance_in = |pose: &[Placed]| Stance::of(humanoid, pose);
        let at_rest = stance_in(&skeleton.at_rest)?;
        let stances: Vec<Stance> = probes.iter().filter_map(|pose| stance_in(pose)).collect();
        let [thigh, knee, ankle] = Limb::LEG.map(|limb| humanoid.limb(Side::Left, limb));
        let leg = skeleton.distance(thigh?, knee?) + skeleton.distance(knee?, ankle.or(thigh)?);
        let up = model_up(&at_rest, &stances, leg);

        let search = Search { skeleton, humanoid, top, up };
        let candidate = search.best(probes, hints, like.map(Self::lender))?;
        let neutral = candidate.kind;
        let pose = search.pose(&candidate);
        let stance = stance_in(&pose)?;
        let axes = candidate.space.matrix3;
        let own_facing = stance::facing(stance::snap_up(stance.up, axes), stance.left, axes);
        let is_posed = humanoid.joints().any(|joint| {
            pose[joint.node].rotation.angle_between(skeleton.at_rest[joint.node].rotation) > 0.05
        });
        // A rest pose that is a frame of a clip faces only roughly as its file does.
        let left = match neutral {
            Neutral::Bind | Neutral::Rest if !is_posed => at_rest.left,
            Neutral::Zero => stance.left,
            _ if at_rest.squareness > 0.0 => stance::nearest_axis(at_rest.left, DMat3::IDENTITY),
            _ => DVec3::X,
        };
        let facing = stance::facing(up, left, DMat3::IDENTITY);

        let height = |foot: usize| {
            (pose[foot].position() - candidate.space.translation).dot(own_facing * DVec3::Y)
        };
        let bound_ankle_height = ankle.filter(|_| is_posed && neutral == Neutral::Bind).map(height);
        let turn = facing * own_facing.conjugate();
        let upright = if neutral.is_authored() {
            candidate.moved(turn, pose[hips].position(), pose[hips].position())
        } else {
            // It stands over the origin, unless its clips start far from there, as raw capture does.
            let start = stances.first().unwrap_or(&at_rest).hips;
            let aside = start.reject_from_normalized(up);
            let place = if aside.length() < 0.5 * leg { start - aside } else { start };
            candidate.moved(turn, stance.hips, place)
        };
        let reference = upright.locals(skeleton, humanoid, top);
        let body = Self::new(skeleton.clone(), humanoid.clone(), facing, reference);
        Some(Self { bound_ankle_height, neutral, ..body })
    }

    /// A rig of any other shape. Its up is +Y, and its left is where its nodes' names put it.
    pub fn creature(
        skeleton: &Skeleton,
        probes: &[Vec<Placed>],
        hints: Hints,
        like: Option<&Self>,
    ) -> Self {
        let rests_in_a_frame = probes.first().is_some_and(|first| {
            let mut nodes = first.iter().zip(&skeleton.at_rest);
            nodes.all(|(posed, rest)| posed.rotation.angle_between(rest.rotation) < 1e-3)
        });
        let borrowed = || borrowed_locals(skeleton, like.filter(|_| rests_in_a_frame)?);
        let given = hints.given.map(|pose| {
            let nodes = pose.iter().copied().map(Some).collect();
            let given = Candidate { nodes, space: DAffine3::IDENTITY, kind: Neutral::Given };
            (given.locals(skeleton, &Humanoid::default(), 0), given.kind)
        });
        let (mut reference, neutral) = given
            .or_else(|| bound_locals(skeleton).map(|locals| (locals, Neutral::Bind)))
            .or_else(|| borrowed().map(|locals| (locals, Neutral::Borrowed)))
            .unwrap_or_else(|| (skeleton.rest.clone(), Neutral::Rest));
        let pose = skeleton.place(&reference, DQuat::IDENTITY);

        // A BVH file's rest pose hangs from the origin, though its frames stand on the floor.
        let depth = -lowest(&pose);
        let raised = probes.iter().filter(|pose| lowest(pose) > -0.5 * depth).count();
        if depth > 0.1 * skeleton.size() && 2 * raised > probes.len() {
            for root in skeleton.nodes().filter(|&node| skeleton.parents[node].is_none()) {
                reference[root].translation.y += depth;
            }
        }

        let side_of = |node: usize| Label::of(&skeleton.names[node]).side;
        // Only where limbs start, since their ends may rest in mid-stride.
        let starts_limb = |&node: &usize| skeleton.parents[node].and_then(side_of).is_none();
        let middle = |side| {
            let nodes = skeleton.nodes().filter(starts_limb).filter(|&n| side_of(n) == Some(side));
            let positions: Vec<DVec3> = nodes.map(|node| pose[node].position()).collect();
            positions.iter().copied().sum::<DVec3>() / positions.len() as f64
        };
        let left = (middle(Side::Left) - middle(Side::Right)).normalize_or(DVec3::X);
        let facing = stance::facing(DVec3::Y, left, DMat3::IDENTITY);
        Self { neutral, ..Self::new(skeleton.clone(), Humanoid::default(), facing, reference) }
    }

    fn new(skeleton: Skeleton, humanoid: Humanoid, facing: DQuat, reference: Vec<Local>) -> Self {
        let placed = skeleton.place(&reference, facing.conjugate());
        let neutral = Neutral::Rest;
        Self { skeleton, humanoid, facing, reference, placed, bound_ankle_height: None, neutral }
    }

    fn lender(&self) -> Lender<'_> {
        Lender { skeleton: &self.skeleton, locals: &self.reference, placed: &self.placed }
    }

    /// In the reference pose, in body space.
    pub fn position(&self, node: usize) -> DVec3 {
        self.placed[node].position()
    }

    /// From one node to another, in the reference pose.
    pub fn vector(&self, from: usize, to: usize) -> DVec3 {
        self.position(to) - self.position(from)
    }

    /// From a node to its only child, which marks where the last bone of a chain ends.
    pub fn tip(&self, node: usize) -> Option<DVec3> {
        let [child] = self.skeleton.children[node][..] else { return None };
        Some(self.vector(node, child)).filter(|tip| tip.length() > 0.0)
    }

    /// From a wrist to its fingers, or to its tip.
    pub fn hand_line(&self, side: Side) -> Option<DVec3> {
        let hand = self.humanoid.limb(side, Limb::Hand)?;
        let finger =
            self.humanoid.limb(side, Limb::Middle).or(self.humanoid.limb(side, Limb::Index));
        finger.map(|finger| self.vector(hand, finger)).or(self.tip(hand))
    }

    /// The lower bone of an arm or a leg, as a vector. Some rigs have no node at its end.
    pub fn lower_bone(&self, side: Side, [upper, lower, end]: [Limb; 3]) -> Option<DVec3> {
        let (upper, lower) = (self.humanoid.limb(side, upper)?, self.humanoid.limb(side, lower)?);
        let end = self.humanoid.limb(side, end).map(|end| self.vector(lower, end));
        let bone = self.vector(upper, lower);
        // The bones of one limb run along the same axis of their nodes.
        let axis = self.placed[upper].rotation.conjugate() * bone;
        let is_on_axis = axis.to_array().iter().any(|part| part.abs() > 0.99 * axis.length());
        let guess =
            Some(self.placed[lower].rotation * axis).filter(|g| is_on_axis && g.dot(bone) > 0.0);
        end.or(self.tip(lower)).or(guess).or(Some(bone))
    }
}

/// The highest node that moves with the hips. Some rigs hang the pelvis and the spine from one.
fn top_of_body(skeleton: &Skeleton, humanoid: &Humanoid, hips: usize) -> usize {
    let spine = humanoid.node(BodyPart::Spine);
    let fork = spine.and_then(|spine| skeleton.common_ancestor(hips, spine));
    let knee = humanoid.limb(Side::Left, Limb::LowerLeg).unwrap_or(hips);
    fork.filter(|&fork| skeleton.distance(fork, hips) < skeleton.distance(knee, hips))
        .unwrap_or(hips)
}

/// +Y, unless the body stands along another axis with its hips that way off the floor.
///
/// A body that only lies down has its hips on the floor.
fn model_up(at_rest: &Stance, probes: &[Stance], leg: f64) -> DVec3 {
    let stances = if probes.is_empty() { std::slice::from_ref(at_rest) } else { probes };
    let mean =
        |of: fn(&Stance) -> DVec3| stances.iter().map(of).sum::<DVec3>() / stances.len() as f64;
    let (up, hips) = (mean(|stance| stance.up), mean(|stance| stance.hips));
    let axis = stance::nearest_axis(up, DMat3::IDENTITY);
    let rests_along_y = at_rest.is_standing() && at_rest.up.y > 0.7;
    let stands_along_it = up.dot(axis) > 0.7 && hips.dot(axis) > 0.5 * leg;
    // A BVH file's rest pose may be along Y whatever its frames do, and then has no floor.
    let has_floor_in_y = rests_along_y && at_rest.hips.y > 0.5 * leg;
    if stands_along_it && !has_floor_in_y { axis } else { DVec3::Y }
}

/// The height of a pose's lowest node.
pub fn lowest(pose: &[Placed]) -> f64 {
    pose.iter().map(|node| node.position().y).fold(f64::INFINITY, f64::min)
}

/// A creature's bind pose, upright.
fn bound_locals(skeleton: &Skeleton) -> Option<Vec<Local>> {
    let top = skeleton.nodes().find(|&node| skeleton.skinned[node])?;
    let bound = bind_pose::recover(skeleton, top)?;
    // The joint that is pinned may itself rest askew.
    let axes = bound.space.matrix3;
    let own_facing = stance::facing(stance::nearest_axis(DVec3::Y, axes), DVec3::X, axes);
    let is_askew = own_facing.angle_between(DQuat::IDENTITY) > 1e-3
        && skeleton.at_rest.iter().zip(&bound.nodes).any(|(rest, bound)| {
            bound.is_some_and(|bound| bound.rotation.angle_between(rest.rotation) > 0.05)
        });
    let turn = if is_askew { own_facing.conjugate() } else { DQuat::IDENTITY };
    let pivot = skeleton.position(top);
    Some(Candidate::from(bound).moved(turn, pivot, pivot).locals(
        skeleton,
        &Humanoid::default(),
        top,
    ))
}

/// The rest pose with the rotations of `lender`, if their bones of one name lie along the same axes.
fn borrowed_locals(skeleton: &Skeleton, lender: &Body) -> Option<Vec<Local>> {
    let mut locals = skeleton.rest.clone();
    for (node, theirs) in skeleton.namesakes(&lender.skeleton) {
        let is_root = skeleton.parents[node].is_none();
        let lent = lender.reference[theirs];
        if !is_root && locals[node].translation.angle_between(lent.translation) > 0.35 {
            return None;
        }
        // A root may be an armature, whose turn belongs to its file.
        if !is_root {
            locals[node].rotation = lent.rotation;
        }
    }
    Some(locals)
}
