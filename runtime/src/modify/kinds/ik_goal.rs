//! Inverse kinematics as a game asks for it.

use std::sync::Arc;

use super::look_at::{Limit, LookAt, MOST_SHARING};
use super::turn_share::{Seams, Shares};
use super::two_bone::{Limb, LimbTarget, depth_above};
use crate::asset::Rig;
use crate::error::Error;
use crate::math::{Transform, affine, clamp_weight, quat, vec3};
use crate::modify::batch::{self, Posed};
use crate::modify::kernel::{Each, LaneModifier, Place, gather, gather_vector, in_lanes, path_to};
use crate::modify::lane_pose::LanePose;
use crate::pose::Pose;
use crate::simd::{Lanes, Simd};
use crate::time::Time;

/// Bends a pose towards a target.
///
/// A goal whose target is not finite, or that meets a pose of another rig, does nothing.
///
/// ```
/// use animbake::{IkGoal, Pose};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let mut step_up = IkGoal::two_bone(&rig, "thigh_l", "shin_l", "foot_l")?;
/// step_up.pole = Some([0.1, 0.5, 2.0]);
/// let mut pose = Pose::new(&rig);
/// step_up.towards([0.1, 0.4, 0.2], 1.0).solve(&mut pose);
/// assert!((pose.matrices()[rig.node("foot_l")?].translation()[1] - 0.4).abs() < 1e-4);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct IkGoal {
    /// The point to reach or look at.
    pub target: [f32; 3],
    /// From 0, which leaves the pose as it is and is where a goal starts, to 1.
    pub weight: f32,
    /// A point that the middle joint of two bones bends towards. With `None` it keeps its side.
    pub pole: Option<[f32; 3]>,
    /// The share of two bones' length, from 0 to 1, over which they straighten ever more slowly, so
    /// that a knee does not snap. The end then falls a little short of a far target. It starts at 0.
    pub softness: f32,
    /// The rotation to give the end of two bones, in the target's space and ignoring all scales.
    /// With `None` the end turns with the lower bone.
    pub rotation: Option<[f32; 4]>,
    rig: Rig,
    /// The last node of the chain.
    pub(in crate::modify) end: u32,
    chain: Arc<Chain>,
    pub(super) seams: Seams,
}

#[derive(Clone, Debug, PartialEq)]
struct Chain {
    solver: Solver,
    /// The nodes down to the one whose space the target is in, if it is in a node's.
    space: Option<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Solver {
    TwoBone(Limb),
    LookAt(LookAt),
}

impl Solver {
    /// How many shares of a turn it takes.
    fn seams(&self) -> usize {
        match self {
            Self::TwoBone(_) => 3,
            Self::LookAt(look) => look.seams(),
        }
    }
}

impl IkGoal {
    /// Turns `upper` and `middle` so that `end` comes to the target, or as near as it can.
    ///
    /// Each must descend from the one before. Nodes between them, such as twist bones, go along.
    pub fn two_bone(rig: &Rig, upper: &str, middle: &str, end: &str) -> Result<Self, Error> {
        Ok(Self::new(rig, Solver::TwoBone(Limb::new(rig, upper, middle, end)?)))
    }

    /// Turns `node` so that `forward`, a direction in its own space, points at the target.
    ///
    /// It turns about the vertical and then up or down, so it adds no roll.
    pub fn look_at(rig: &Rig, node: &str, forward: impl Into<[f32; 3]>) -> Result<Self, Error> {
        let forward = direction("forward", forward.into())?;
        Ok(Self::new(rig, Solver::LookAt(LookAt::new(rig, rig.node(node)?, forward))))
    }

    fn new(rig: &Rig, solver: Solver) -> Self {
        let end = match &solver {
            Solver::TwoBone(limb) => limb.joints()[2] as u32,
            Solver::LookAt(look) => look.path[look.path.len() - 1],
        };
        Self {
            target: [0.0; 3],
            weight: 0.0,
            pole: None,
            softness: 0.0,
            rotation: None,
            rig: rig.clone(),
            end,
            seams: Seams::new(solver.seams()),
            chain: rig.share(Chain { solver, space: None }),
        }
    }

    /// Sets the target and the weight.
    #[must_use]
    pub fn towards(self, target: impl Into<[f32; 3]>, weight: f32) -> Self {
        Self { target: target.into(), weight, ..self }
    }

    /// Takes the target, the pole and the rotation in the space of another `node` of the same pose,
    /// as for the off hand on a weapon. That node is read as the goals before this one left it.
    pub fn in_space_of(self, node: &str) -> Result<Self, Error> {
        let path = path_to(&self.rig, self.rig.node(node)?);
        Ok(self.with_chain(|chain| chain.space = Some(path)))
    }

    /// Gives a look-at its vertical, as a direction in model space. It starts as +Y.
    pub fn up(self, up: impl Into<[f32; 3]>) -> Result<Self, Error> {
        let up = direction("up", up.into())?;
        self.with_look("up", |look| look.up = up)
    }

    /// Keeps a look-at within `radians` of where the clips look.
    ///
    /// As the target passes behind, from 135° on, the look eases back to theirs.
    pub fn limit(self, radians: f32) -> Result<Self, Error> {
        self.with_look("limit", |look| look.limit = Limit::new(radians))
    }

    /// Has up to seven `ancestors` of a look-at's node, named from the top down, each take a share of
    /// the turn. The node itself takes the rest, so the shares must add up to 1 at most.
    pub fn spread<'a>(
        self,
        ancestors: impl IntoIterator<Item = (&'a str, f32)>,
    ) -> Result<Self, Error> {
        let Solver::LookAt(look) = &self.chain.solver else { return Err(not_a_look("spread")) };
        let ancestors: Vec<_> = ancestors.into_iter().collect();
        let total: f32 = ancestors.iter().map(|(_, share)| share).sum();
        let are_shares = total <= 1.0001 && ancestors.iter().all(|(_, share)| *share >= 0.0);
        if ancestors.len() >= MOST_SHARING || !are_shares {
            let why = "a look is spread over seven ancestors at most, with shares from 0 that add up to 1 at most";
            return Err(Error::Invalid(why.into()));
        }
        let last = look.path.len() - 1;
        let mut turning = arrayvec::ArrayVec::new();
        let mut taken = 0.0;
        for (index, &(name, share)) in ancestors.iter().enumerate() {
            let next = ancestors.get(index + 1).map(|(name, _)| self.rig.node(name));
            let below = next.unwrap_or(Ok(look.path[last] as usize))?;
            let at = depth_above(&self.rig, self.rig.node(name)?, below)?;
            taken += share;
            turning.push((at, clamp_weight(taken)));
        }
        turning.push((last, 1.0));
        self.with_look("spread", |look| look.turning = turning)
    }

    /// Bends `pose`. The target and the pole are in model space.
    pub fn solve(&self, pose: &mut Pose) {
        if self.node(&pose.rig).is_some() {
            pose.keep();
            pose.note_edit();
            let characters = [(&mut pose.locals, &Transform::IDENTITY)].into_iter().collect();
            let posed = &mut Posed { rig: &pose.rig, detail: pose.detail.as_ref(), characters };
            batch::apply(Simd::default(), &mut [&mut self.with_seams(Seams::new(0))], posed);
        }
    }

    /// The middle joint if it has two bones, and the node whose space it is in.
    pub(in crate::modify) fn middle_and_space(&self) -> [Option<usize>; 2] {
        let middle = match &self.chain.solver {
            Solver::TwoBone(limb) => Some(limb.joints()[1]),
            Solver::LookAt(_) => None,
        };
        [middle, self.chain.space.iter().flatten().last().map(|&node| node as usize)]
    }

    #[inline]
    pub(super) fn solver(&self) -> &Solver {
        &self.chain.solver
    }

    pub(super) fn with_seams(&self, seams: Seams) -> Self {
        Self { rig: self.rig.clone(), chain: self.chain.clone(), seams, ..*self }
    }

    fn with_chain(mut self, change: impl FnOnce(&mut Chain)) -> Self {
        let mut chain = Chain::clone(&self.chain);
        change(&mut chain);
        self.chain = self.rig.share(chain);
        self.seams = Seams::new(self.chain.solver.seams());
        self
    }

    fn with_look(self, call: &str, change: impl FnOnce(&mut LookAt)) -> Result<Self, Error> {
        let Solver::LookAt(mut look) = self.chain.solver.clone() else {
            return Err(not_a_look(call));
        };
        change(&mut look);
        Ok(self.with_chain(|chain| chain.solver = Solver::LookAt(look)))
    }
}

fn not_a_look(call: &str) -> Error {
    Error::Invalid(format!(
        "`{call}` is for a goal made with `look_at`, and this one has two bones"
    ))
}

fn direction(name: &str, vector: [f32; 3]) -> Result<[f32; 3], Error> {
    let why = || format!("`{name}` has no direction; give an axis such as [0, 0, 1]");
    vec3::direction(vector).ok_or_else(|| Error::Invalid(why()))
}

impl LaneModifier for IkGoal {
    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        let [x, y, z] = self.target;
        let acts = self.weight > 0.0 && (x + y + z).is_finite() && self.rig == *rig;
        acts.then_some(self.end as usize)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        self.rotation.is_some() == other.rotation.is_some()
            && (Arc::ptr_eq(&self.chain, &other.chain) || self.chain == other.chain)
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>) {
        let goals = &in_lanes(batch);
        let (lanes, chain) = (pose.lanes, &*goals[0].chain);
        let place = Place::of(lanes, places);
        let (target, weight) =
            gather_vector(lanes, goals, |goal| (goal.target, goal.weight.min(1.0)));
        let (pole, softness) = gather_vector(lanes, goals, |goal| {
            (goal.pole.unwrap_or([f32::NAN; 3]), clamp_weight(goal.softness))
        });
        let (target, pole) = match &chain.space {
            None => (place.relative(target), place.relative(pole)),
            Some(path) => {
                let space = pose.descend(place.axes, path);
                (affine::point(&space, target), affine::point(&space, pole))
            }
        };
        let mut rotation = None;
        if goals[0].rotation.is_some() {
            let given = gather(lanes, goals, |goal| goal.rotation.unwrap_or(quat::IDENTITY));
            rotation = Some(match &chain.space {
                Some(path) => quat::mul(pose.descend_rotations(place.rotation, path), given),
                None => given,
            });
        }

        let mut shares = Shares::default();
        let mut chain = None;
        for goal in batch {
            shares.push(&mut goal.seams);
            chain = Some(&goal.chain);
        }
        match chain.map(|chain| &chain.solver) {
            Some(Solver::LookAt(look)) => {
                look.apply(pose, &place.axes, target, weight, &mut shares);
            }
            Some(Solver::TwoBone(limb)) => {
                let [.., end] = limb.joints();
                let goal = LimbTarget { target, pole, softness };
                limb.reach_partly(pose, &place, goal, weight, &mut shares);
                if let Some(rotation) = rotation {
                    let parent = pose.descend_rotations(place.rotation, limb.above_end());
                    let before = pose.rotation(end);
                    pose.set_rotation(end, quat::mul(quat::inverse(parent), rotation));
                    shares.weigh(2, pose, end, before, weight);
                }
            }
            None => {}
        }
        shares.finish();
    }

    #[inline]
    fn wait(&mut self, span: Time) {
        self.seams.wait(span);
    }
}

impl Clone for IkGoal {
    fn clone(&self) -> Self {
        self.with_seams(self.seams.clone())
    }

    /// Keeps its list's room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let mut seams = std::mem::take(&mut self.seams);
        seams.clone_from(&other.seams);
        *self = other.with_seams(seams);
    }
}
