//! Inverse kinematics for a chain of any length, as a game asks for it.

mod limit;
mod solver;
mod state;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use state::IkChainState;

use super::two_bone::depth_above;
use crate::asset::Rig;
use crate::error::Error;
use crate::math::{Quad, Transform, affine, quat, vec3};
use crate::modify::kernel::{
    Each, LONGEST_WAIT, LaneModifier, Place, gather_vector, in_lanes, of_each_lane, path_to,
};
use crate::modify::lane_pose::LanePose;
use crate::simd::Lanes;
use crate::time::Time;
use limit::Limit;
use solver::{Aim, Joint, Solver};

/// Bends a chain of any length so that its end comes to a target: a tail, a tentacle or a spine.
///
/// The bend is shared among the joints, within their limits, and stays as near to the clips as it can.
///
/// ```
/// use animbake::{IkChain, Modifiers};
/// # let rig = animbake::Library::open("../fixtures/baked/hero.animblob")?.rig();
///
/// let tail = IkChain::new(&rig, "tail_1", "tail_4")?.limit(0.8)?;
/// let component = Modifiers::new().with_named("tail", tail.towards([0.2, 1.5, -0.3], 1.0));
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct IkChain {
    /// The point to reach. With one that is not finite it does nothing.
    pub target: [f32; 3],
    /// From 0, which leaves the pose as it is and is where a chain starts, to 1.
    pub weight: f32,
    /// What it last aimed at and how long ago, unless it is to start from its pose.
    last: Option<(Aim, Time)>,
    joints: Vec<Joint>,
    rig: Rig,
    pub(in crate::modify) end: usize,
    chain: Arc<Chain>,
}

#[derive(Clone, Debug, PartialEq)]
struct Chain {
    /// The ancestors of the top joint, and the joints that turn.
    above: Vec<u32>,
    nodes: Vec<u32>,
    limits: Vec<Limit>,
}

impl IkChain {
    /// Turns `top` and each node below it, down to the parent of `end`.
    pub fn new(rig: &Rig, top: &str, end: &str) -> Result<Self, Error> {
        let end = rig.node(end)?;
        let mut above = path_to(rig, end);
        above.pop();
        let nodes = above.split_off(depth_above(rig, rig.node(top)?, end)?);
        Ok(Self {
            target: [0.0; 3],
            weight: 0.0,
            last: None,
            joints: vec![Joint::default(); nodes.len()],
            rig: rig.clone(),
            end,
            chain: Arc::new(Chain { limits: vec![Limit::NONE; nodes.len()], above, nodes }),
        })
    }

    /// Sets the target and the weight.
    pub fn towards(self, target: impl Into<[f32; 3]>, weight: f32) -> Self {
        Self { target: target.into(), weight, ..self }
    }

    /// Keeps every joint within `radians` of the rotation that the clips give it.
    pub fn limit(mut self, radians: f32) -> Result<Self, Error> {
        Arc::make_mut(&mut self.chain).limits.fill(cone(radians)?);
        Ok(self)
    }

    /// The same for one `joint`. With 0 it does not turn.
    pub fn limit_joint(self, joint: &str, radians: f32) -> Result<Self, Error> {
        self.with_limit(joint, cone(radians)?)
    }

    /// Lets `joint` turn only about `axis`, which is in its own space, and only to an angle from its rest
    /// pose that is among `radians`.
    pub fn hinge(
        self,
        joint: &str,
        axis: impl Into<[f32; 3]>,
        radians: RangeInclusive<f32>,
    ) -> Result<Self, Error> {
        let Some(axis) = vec3::direction(axis.into()).filter(|_| !radians.is_empty()) else {
            return Err(Error::Invalid(format!(
                "the hinge at {joint:?} needs an axis such as [1, 0, 0], and a range from its lower angle to its higher"
            )));
        };
        let rest = self.rig.rest(self.rig.node(joint)?).rotation;
        self.with_limit(joint, Limit::hinge(axis, rest, radians))
    }

    /// How it is bent. The target and the weight are not part of that.
    pub fn state(&self) -> IkChainState {
        IkChainState::new(self.last, &self.joints)
    }

    /// Goes on from `state`. After that of another number of joints it starts from its pose.
    pub fn set_state(&mut self, state: &IkChainState) {
        self.last = state.load(&mut self.joints);
    }

    fn with_limit(mut self, joint: &str, limit: Limit) -> Result<Self, Error> {
        let node = self.rig.node(joint)? as u32;
        let Ok(at) = self.chain.nodes.binary_search(&node) else {
            return Err(Error::Invalid(format!(
                "the chain does not turn {joint:?}; name its top, or a node between that and its end"
            )));
        };
        Arc::make_mut(&mut self.chain).limits[at] = limit;
        Ok(self)
    }

    /// Chains need different numbers of iterations, so each is solved alone.
    #[inline(never)]
    fn solve(&mut self, target: Quad, tip: Quad) {
        let last = self.last.map(|(aim, waited)| (aim, waited.as_secs() as f32));
        let mut solver =
            Solver { joints: &mut self.joints, limits: &self.chain.limits, tip: vec3::xyz(tip) };
        let aim = solver.solve(vec3::xyz(target), self.weight.min(1.0), last);
        self.last = aim.map(|aim| (aim, Time::ZERO));
    }
}

fn cone(radians: f32) -> Result<Limit, Error> {
    match radians >= 0.0 {
        true => Ok(Limit::cone(radians)),
        false => Err(Error::Invalid(format!("a joint's limit is an angle from 0, not {radians}"))),
    }
}

impl LaneModifier for IkChain {
    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        let [x, y, z] = self.target;
        (self.weight > 0.0 && (x + y + z).is_finite() && self.rig == *rig).then_some(self.end)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        self.end == other.end && self.joints.len() == other.joints.len()
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>) {
        // A detail that drops a joint would leave it behind the others.
        let count = batch[0].joints.len();
        if !pose.keeps(batch[0].chain.nodes[count - 1] as usize) {
            return;
        }
        let lanes = pose.lanes;
        let place = Place::of(lanes, places);
        let (target, _) = gather_vector(lanes, &in_lanes(batch), |own| (own.target, 0.0));
        let parent = pose.descend(place.axes, &batch[0].chain.above);
        let target = affine::point(&affine::inverse(&parent), place.relative(target));
        for index in 0..count {
            let node = batch[0].chain.nodes[index] as usize;
            let translations = of_each_lane(lanes, vec3::padded(pose.translation(node)));
            let rotations = of_each_lane(lanes, quat::unit(pose.rotation(node)));
            let scales = of_each_lane(lanes, vec3::padded(pose.scale(node)));
            for (lane, own) in batch.iter_mut().enumerate() {
                own.joints[index].posed = Transform {
                    translation: vec3::xyz(translations[lane]),
                    rotation: rotations[lane],
                    scale: vec3::xyz(scales[lane]),
                };
            }
        }
        let targets = of_each_lane(lanes, vec3::padded(target));
        let tips = of_each_lane(lanes, vec3::padded(pose.translation(batch[0].end)));
        for (lane, own) in batch.iter_mut().enumerate() {
            own.solve(targets[lane], tips[lane]);
        }

        let each = &in_lanes(batch);
        for (index, &node) in each[0].chain.nodes.iter().enumerate() {
            let turn = lanes.gather(
                #[inline(always)]
                |lane| {
                    each[lane]
                        .last
                        .map_or([f32::NAN; 4], |_| each[lane].joints[index].shown.shown())
                },
            );
            pose.set_rotation(node as usize, quat::mul(pose.rotation(node as usize), turn));
        }
    }

    #[inline]
    fn wait(&mut self, span: Time) {
        let last = self.last.map(|(aim, waited)| (aim, waited + span.max(Time::ZERO)));
        self.last = last.filter(|&(_, waited)| waited <= LONGEST_WAIT);
    }
}

impl Clone for IkChain {
    fn clone(&self) -> Self {
        let joints = self.joints.clone();
        Self { joints, rig: self.rig.clone(), chain: self.chain.clone(), ..*self }
    }

    /// Keeps its list's room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let mut joints = std::mem::take(&mut self.joints);
        joints.clone_from(&other.joints);
        *self = Self { joints, rig: other.rig.clone(), chain: other.chain.clone(), ..*other };
    }
}
