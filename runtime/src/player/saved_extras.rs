//! What versions 2 and 3 of a saved player added. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::source::Source;
use super::transition::{Transition, WHOLE_PLAYER, slot_of};
use super::{Fade, ParameterNames, Subject};
use crate::asset::{Block, BlockSet, ExactRootDelta};
use crate::eval::Evaluator;
use crate::math::Quad;
use crate::program::{Mode, PoseOffset};
use crate::time::{Ease, Time};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Extras {
    /// The layers that the game added. A machine takes the others for its own.
    pub game_layers: Vec<usize>,
    pub names: Option<ParameterNames>,
    pub flags: u64,
    /// A fade from a pose or, in version 2, the one transition that a player could have.
    pub inertial: Option<SavedInertial>,
    /// For each blend space that needs it, with its place among all that play.
    pub spaces: Vec<(usize, SavedSpace)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedSpace {
    /// Each one's speed, and whether it is in the cycle.
    pub members: Vec<(f32, bool)>,
    pub is_paced: bool,
    pub drift: Time,
}

impl SavedSpace {
    /// `None` if version 1 says all that there is to say of `source`.
    pub fn new(source: &Source) -> Option<Self> {
        let Subject::Space(space) = &source.subject else { return None };
        let members: Vec<_> =
            space.0.members.iter().map(|member| (member.speed, member.is_in_cycle)).collect();
        let is_plain = !space.0.is_paced && members.iter().all(|&member| member == (1.0, true));
        (!is_plain).then_some(Self { members, is_paced: space.0.is_paced, drift: source.drift })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedInertial {
    duration: Time,
    /// `None` if the fade is an inertial one. Only a fade from a pose that the game gave can be another.
    ease: Option<Ease>,
    is_from_pose: bool,
    elapsed: Time,
    /// Along x, y and z, and about y.
    root_velocity: [f64; 4],
    /// A node's name; 0, 1 or 2 for its rotation, translation or scale; and the difference and its rate.
    nodes: Vec<(String, u8, [Quad; 2])>,
    /// The same for morph weights and named tracks, which go by number, four at a time.
    floats: Vec<(usize, [Quad; 2])>,
}

impl SavedInertial {
    pub fn new(mixer: &mut Mixer, slot: usize) -> Option<Self> {
        let Transition { fade, elapsed, root_velocity, .. } = *mixer.transition(slot)?;
        let (rig, inertia) = (&mixer.rig, mixer.transitions.as_mut()?.inertia());
        Evaluator::with_local(|evaluator| evaluator.serve(rig, inertia));
        let offset = &inertia.offsets[slot];
        let entry = |quad: usize| {
            let block = quad / Block::QUADS;
            let both = offset.blocks.get(block).filter(|_| offset.moved.contains(block))?;
            Some(both.map(|block| block.0[quad % Block::QUADS]))
                .filter(|&both| both != [[0.0; 4]; 2])
        };
        let layout = rig.layout();
        let parts = (0..3).flat_map(|part| (0..layout.nodes).map(move |node| (node, part)));
        let nodes = parts.filter_map(|(node, part)| {
            Some((rig.name(node).into(), part as u8, entry(layout.of_node(node)[part])?))
        });
        let floats = (layout.float_cell(0) / 4..layout.quads()).enumerate();
        let [x, y, z] = root_velocity.offset;
        Some(Self {
            duration: fade.duration,
            ease: (!fade.is_inertial).then_some(fade.ease),
            is_from_pose: slot == WHOLE_PLAYER,
            elapsed,
            root_velocity: [x, y, z, root_velocity.yaw],
            nodes: nodes.collect(),
            floats: floats.filter_map(|(index, quad)| Some((index, entry(quad)?))).collect(),
        })
    }

    /// The slot for [`Extras::inertial`]. Version 2 did not say which layer had started a transition, but
    /// that is the highest one that hides the others at every node that has an offset.
    pub fn slot(&self, mixer: &Mixer) -> usize {
        let nodes = || self.nodes.iter().filter_map(|(name, ..)| mixer.rig.node(name).ok());
        let has_started = |LayerState { layer, .. }: &LayerState| match &layer.mask {
            Some(mask) => nodes().all(|node| mask.quad(node)[0] > 0.0),
            None => layer.weight == 1.0 && layer.mode != Mode::Additive,
        };
        let layer = mixer.layers.iter().rposition(|state| !state.is_idle() && has_started(state));
        if self.is_from_pose { WHOLE_PLAYER } else { slot_of(layer.unwrap_or(0)) }
    }

    /// It passes over what the rig no longer has, since the transition would soon have ended anyway.
    pub fn load(&self, mixer: &mut Mixer, slot: usize) {
        let is_under_way = (Time::ZERO..self.duration).contains(&self.elapsed);
        if !is_under_way || !self.root_velocity.iter().all(|part| part.abs() < 1e9) {
            return;
        }
        let (rig, layout) = (&mixer.rig, mixer.rig.layout());
        let transitions = mixer.transitions.get_or_insert_default();
        transitions.reserve(mixer.layers.len(), layout);
        let nodes = self.nodes.iter().filter_map(|(name, part, values)| {
            Some((*layout.of_node(rig.node(name).ok()?).get(usize::from(*part))?, *values))
        });
        let floats = self
            .floats
            .iter()
            .map(|&(index, values)| (index.saturating_add(layout.float_cell(0) / 4), values));
        let offset = &mut transitions.inertia().offsets[slot];
        *offset = PoseOffset::default();
        offset.reset(layout);
        for (quad, values) in nodes.chain(floats).filter(|&(quad, _)| quad < layout.quads()) {
            if values.as_flattened().iter().all(|number| number.abs() < PoseOffset::LARGEST) {
                offset.moved |= BlockSet::of_quads([quad]);
                let blocks = offset.blocks[quad / Block::QUADS].iter_mut().zip(values);
                blocks.for_each(|(block, values)| block.0[quad % Block::QUADS] = values);
            }
        }

        let fade =
            self.ease.map_or(Fade::inertial(self.duration), |ease| Fade::new(self.duration, ease));
        let [x, y, z, yaw] = self.root_velocity;
        let transition =
            Transition::new(fade, self.elapsed, ExactRootDelta { offset: [x, y, z], yaw });
        transitions.slots[slot] = Some(transition);
        mixer.has_transitions = true;
    }
}
