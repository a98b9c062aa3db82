//! Spring bones as a game sets them up, and their state.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::spring_solver::{
    self, Chain, Collider, MOST_COLLIDERS, MOST_NODES, SUBSTEP, SpringState, Swing,
};
use crate::asset::Rig;
use crate::error::Error;
use crate::math::{Transform, quat, vec3};
use crate::modify::kernel::{Each, LaneModifier, path_to};
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, MOST_LANES};
use crate::time::Time;

/// After a longer wait the chain starts again from its pose, which bounds the work of a step.
const LONGEST_WAIT: Time = Time::hz(4);

/// A chain of nodes that lags and swings as its character moves: hair, a tail or a strip of a cape.
///
/// Each bone is drawn towards the way that the clips point it, and keeps its length. The chain follows
/// the entity's `Transform` through the world, and runs after all other modifiers and IK.
///
/// ```
/// use animbake::{Modifiers, SpringChain};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let mut sleeve = SpringChain::new(&rig, "forearm_l", "hand_l")?.sphere("hips", [0.0; 3], 0.2)?;
/// sleeve.gravity = [0.0, -9.8, 0.0];
/// let component = Modifiers::new().with(sleeve);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct SpringChain {
    /// From 0, which changes nothing, to 1, where it starts.
    pub weight: f32,
    /// A bone's acceleration back to its pose for each unit that it is away. It starts at 100, and a
    /// lone bone swings about `stiffness.sqrt() / 6.3` times a second.
    pub stiffness: f32,
    /// The share of its speed through the air that a bone loses in a second. It starts at 8.
    pub drag: f32,
    /// An acceleration in world space, such as gravity and wind. It starts at none.
    pub gravity: [f32; 3],
    state: SpringState,
    /// These two are here so that listing a crowd's modifiers reads no more memory.
    rig: Rig,
    top: usize,
    chain: Arc<Chain>,
}

impl SpringChain {
    /// The nodes from `top` down to `end`, 32 at most. The last bone is as long as the one before it.
    pub fn new(rig: &Rig, top: &str, end: &str) -> Result<Self, Error> {
        let (top_node, end_node) = (rig.node(top)?, rig.node(end)?);
        let path = path_to(rig, end_node);
        let top_at = path.iter().position(|&node| node as usize == top_node);
        let Some(top_at) = top_at.filter(|top_at| path.len() - top_at <= MOST_NODES) else {
            return Err(Error::Invalid(format!(
                "{end:?} must be {top:?} or lie at most {} nodes below it; name a spring chain from the top down",
                MOST_NODES - 1
            )));
        };
        let mut bone_ends = path[top_at + 1..].iter().map(|&node| node as usize).chain([end_node]);
        if let Some(node) =
            bone_ends.find(|&node| vec3::direction(rig.rest(node).translation).is_none())
        {
            let name = rig.name(node);
            return Err(Error::Invalid(format!(
                "{name:?} lies on its parent, so its bone has no length to swing; leave it out of the chain"
            )));
        }
        let rest = rig.rest(end_node);
        let along = quat::rotate(quat::inverse(rest.rotation), rest.translation);
        let tip = std::array::from_fn(|i| along[i] / rest.scale[i]);
        let state = SpringState {
            joints: vec![[[0.0; 4]; 3]; path.len() - top_at + 1],
            ..SpringState::default()
        };
        let chain = Arc::new(Chain { path, top_at, tip, colliders: Vec::new() });
        Ok(Self {
            weight: 1.0,
            stiffness: 100.0,
            drag: 8.0,
            gravity: [0.0; 3],
            state,
            rig: rig.clone(),
            top: top_node,
            chain,
        })
    }

    /// Keeps the ends of its bones out of a sphere, given in the space of `node`.
    pub fn sphere(
        self,
        node: &str,
        centre: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<Self, Error> {
        self.capsule(node, [centre.into(); 2], radius)
    }

    /// The same for a capsule between two `ends`. A chain takes 16 colliders in all.
    pub fn capsule(mut self, node: &str, ends: [[f32; 3]; 2], radius: f32) -> Result<Self, Error> {
        let chain = Arc::make_mut(&mut self.chain);
        let (index, numbers) = (self.rig.node(node)?, ends.as_flattened().iter().chain([&radius]));
        if chain.colliders.len() == MOST_COLLIDERS
            || radius <= 0.0
            || !numbers.clone().all(|number| number.is_finite())
        {
            return Err(Error::Invalid(format!(
                "a spring chain takes {MOST_COLLIDERS} colliders, of finite size and with a radius above zero; check the one on {node:?}"
            )));
        }
        chain.colliders.push(Collider { path: path_to(&self.rig, index), ends, radius });
        self.state.colliders.push([[0.0; 4]; 2]);
        self.reset();
        Ok(self)
    }

    /// Starts again from its pose, at rest. Call it when the entity is teleported.
    pub fn reset(&mut self) {
        self.state.is_swinging = false;
    }

    /// How it is swinging.
    pub fn state(&self) -> &SpringState {
        &self.state
    }

    /// Goes on from `state`. That of a chain with other numbers of nodes or colliders resets it.
    pub fn set_state(&mut self, state: &SpringState) {
        let counts = |state: &SpringState| (state.joints.len(), state.colliders.len());
        let are_times = (Time::ZERO..SUBSTEP).contains(&state.phase)
            && (Time::ZERO..=LONGEST_WAIT).contains(&state.waited);
        match are_times && counts(state) == counts(&self.state) {
            true => self.state.copy_from(state),
            false => self.reset(),
        }
    }
}

impl LaneModifier for SpringChain {
    const IS_SIMULATED: bool = true;

    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        (self.weight > 0.0 && self.rig == *rig).then_some(self.top)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.chain, &other.chain) || self.chain == other.chain
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>) {
        if !pose.keeps(batch[0].top) {
            return batch.iter_mut().for_each(|chain| chain.reset());
        }
        let mut swings = ArrayVec::<_, MOST_LANES>::new();
        for own in batch {
            let Self { weight, stiffness, drag, gravity, .. } = **own;
            swings.push(Swing {
                weight,
                stiffness,
                drag,
                gravity,
                state: &mut own.state,
                chain: &own.chain,
            });
        }
        spring_solver::apply(&mut swings, places, pose);
    }

    /// The chain makes up for it when its pose is next sampled.
    #[inline]
    fn wait(&mut self, span: Time) {
        let state = &mut self.state;
        state.waited += span.max(Time::ZERO);
        state.is_swinging &= state.waited <= LONGEST_WAIT && self.weight > 0.0;
        if !state.is_swinging {
            state.waited = Time::ZERO;
        }
    }
}

impl Clone for SpringChain {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            rig: self.rig.clone(),
            chain: self.chain.clone(),
            ..*self
        }
    }

    /// Keeps its lists' room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let mut state = std::mem::take(&mut self.state);
        state.copy_from(&other.state);
        *self = Self { state, rig: other.rig.clone(), chain: other.chain.clone(), ..*other };
    }
}
