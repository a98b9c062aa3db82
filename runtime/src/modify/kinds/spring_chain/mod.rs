//! Spring bones as a game or a blob sets them up.

mod chain;
mod collide;
mod solver;
mod state;

use std::sync::Arc;

use arrayvec::ArrayVec;

pub use state::SpringState;

use crate::asset::Rig;
use crate::blob::schema::{self, Springs};
use crate::error::Error;
use crate::math::{Transform, quat, vec3};
use crate::modify::kernel::{Each, LONGEST_WAIT, LaneModifier, path_to};
use crate::modify::lane_pose::LanePose;
use crate::modify::trail::{Carry, Trail};
use crate::simd::{Lanes, MOST_LANES};
use crate::time::Time;
use chain::{Bone, Chain, Collider};
use solver::{SUBSTEP, Swing};

const MOST_NODES: usize = Springs::MOST_BONES;
const MOST_COLLIDERS: usize = Springs::MOST_COLLIDERS;

/// A chain of nodes that lags and swings as its character moves: hair, a tail or a strip of a cape.
///
/// Each bone is drawn towards the way that the clips point it, and keeps its length. The chain follows
/// the entity's `Transform` through the world, but is not flung by a teleport. It runs after all other modifiers.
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
    trail: Box<Trail>,
    /// These two are here so that listing a crowd's modifiers reads no more memory.
    rig: Rig,
    top: u32,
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
        let bone = |at| Bone { at, stiffness: 1.0, drag: 1.0, gravity: [0.0; 3], radius: 0.0 };
        let bones = (top_at..path.len()).map(bone).collect();
        let colliders = Vec::new();
        Ok(Self::of(
            rig,
            Chain { path, bones, tip, colliders, centre: None, bends_with_parents: false },
        ))
    }

    fn of(rig: &Rig, chain: Chain) -> Self {
        let pairs = chain.colliders.len() + if chain.centre.is_some() { 2 } else { 0 };
        let state = SpringState {
            joints: vec![[[0.0; 4]; 3]; chain.bones.len() + 1],
            colliders: vec![[[0.0; 4]; 2]; pairs],
            ..SpringState::default()
        };
        Self {
            weight: 1.0,
            stiffness: 100.0,
            drag: 8.0,
            gravity: [0.0; 3],
            state,
            trail: Box::default(),
            rig: rig.clone(),
            top: chain.path[chain.bones[0].at],
            chain: rig.share(chain),
        }
    }

    /// The chains of a blob, each with its top node. A chain's stiffness and drag are its bones' means.
    pub(in crate::modify) fn baked(rig: &Rig, springs: &Springs) -> Vec<(usize, Self)> {
        let colliders = springs.colliders.iter().map(|&schema::Collider { node, ends, radius }| {
            Collider { path: path_to(rig, node as usize).into(), ends, radius }
        });
        let colliders: Vec<_> = colliders.collect();
        let chain = |stored: &schema::SpringChain| {
            let count = stored.bones.len();
            let mean = |number: fn(&schema::SpringBone) -> f32| {
                stored.bones.iter().map(|bone| number(bone) / count as f32).sum::<f32>()
            };
            let stiffness = mean(|bone| bone.stiffness);
            let drag = mean(|bone| bone.drag);
            let share = |own: f32, mean: f32| if mean > 0.0 { own / mean } else { 1.0 };
            let path = path_to(rig, stored.bones[count - 1].node as usize);
            let bones = stored.bones.iter().map(|bone| Bone {
                at: path.partition_point(|&node| node < bone.node),
                stiffness: share(bone.stiffness, stiffness),
                drag: share(bone.drag, drag),
                gravity: bone.gravity,
                radius: bone.radius,
            });
            let chain = Chain {
                bones: bones.collect(),
                path,
                tip: stored.tip,
                colliders: stored
                    .colliders
                    .iter()
                    .map(|&at| colliders[at as usize].clone())
                    .collect(),
                centre: stored.center.map(|node| path_to(rig, node as usize)),
                bends_with_parents: true,
            };
            (stored.bones[0].node as usize, Self { stiffness, drag, ..Self::of(rig, chain) })
        };
        springs.chains.iter().map(chain).collect()
    }

    /// Keeps its bones out of a sphere, given in the space of `node`.
    pub fn sphere(
        self,
        node: &str,
        centre: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<Self, Error> {
        self.capsule(node, [centre.into(); 2], radius)
    }

    /// The same for a capsule between two `ends`. A chain takes 64 colliders in all.
    pub fn capsule(mut self, node: &str, ends: [[f32; 3]; 2], radius: f32) -> Result<Self, Error> {
        let mut chain = Chain::clone(&self.chain);
        let (index, numbers) = (self.rig.node(node)?, ends.as_flattened().iter().chain([&radius]));
        if chain.colliders.len() == MOST_COLLIDERS
            || radius <= 0.0
            || !numbers.clone().all(|number| number.is_finite())
        {
            return Err(Error::Invalid(format!(
                "a spring chain takes {MOST_COLLIDERS} colliders, of finite size and with a radius above zero; check the one on {node:?}"
            )));
        }
        chain.colliders.push(Collider { path: path_to(&self.rig, index).into(), ends, radius });
        self.chain = self.rig.share(chain);
        self.state.colliders.push([[0.0; 4]; 2]);
        self.reset();
        Ok(self)
    }

    /// Each collider's node, ends and radius.
    pub(in crate::modify) fn capsules(&self) -> impl Iterator<Item = (usize, [[f32; 3]; 2], f32)> {
        let colliders = self.chain.colliders.iter();
        colliders.map(|own| (own.path[own.path.len() - 1] as usize, own.ends, own.radius))
    }

    /// Starts again from its pose, at rest.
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
        *self.trail = Trail::default();
    }
}

impl LaneModifier for SpringChain {
    const IS_SIMULATED: bool = true;

    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        (self.weight > 0.0 && self.rig == *rig).then_some(self.top as usize)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.chain, &other.chain) || self.chain == other.chain
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], places: &Each<Transform>, pose: &mut LanePose<L>) {
        if !pose.keeps(batch[0].top as usize) {
            return batch.iter_mut().for_each(|chain| chain.reset());
        }
        let mut swings = ArrayVec::<_, MOST_LANES>::new();
        for (own, place) in batch.iter_mut().zip(places) {
            let Self { state, trail, rig, .. } = &mut **own;
            if !state.is_swinging {
                state.origin = place.translation;
                **trail = Trail::default();
            }
            let seconds = state.waited.as_secs() as f32;
            if let Some(teleport) = trail.follow(state.origin, place, rig.size(), seconds) {
                state.carry(&teleport);
            }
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
        solver::apply(&mut swings, places, pose);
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

    fn carry(&mut self, carry: &Carry) {
        self.state.carry(carry);
        self.trail.carry(carry);
    }
}

impl Clone for SpringChain {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            trail: self.trail.clone(),
            rig: self.rig.clone(),
            chain: self.chain.clone(),
            ..*self
        }
    }

    /// Keeps its lists' room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let Self { weight, stiffness, drag, gravity, state, trail, rig, top, chain } = self;
        (*weight, *stiffness, *drag, *gravity) =
            (other.weight, other.stiffness, other.drag, other.gravity);
        *top = other.top;
        state.copy_from(&other.state);
        trail.clone_from(&other.trail);
        rig.clone_from(&other.rig);
        chain.clone_from(&other.chain);
    }
}
