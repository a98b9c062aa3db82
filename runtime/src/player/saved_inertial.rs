//! An inertial transition as plain data. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::fade::Fade;
use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::transition::{Look, Transition, Travel, WHOLE_PLAYER, slot_of};
use crate::asset::{Block, BlockSet, ExactRootDelta};
use crate::eval::Evaluator;
use crate::math::{Quad, clamp_weight, vec3};
use crate::program::{Mode, PoseOffset};
use crate::time::{Ease, Time};

/// What version 4 added to a transition.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct InertialDetails {
    pub slot: usize,
    pub cover: f32,
    pub weight: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedInertial {
    duration: Time,
    /// `None` if the fade is an inertial one. Only a fade from a pose that the game gave can be another.
    ease: Option<Ease>,
    is_from_pose: bool,
    elapsed: Time,
    /// The old clips', along x, y and z, and about y. Before version 4, it is how much faster they were than the new.
    root_velocity: [f64; 4],
    /// A node's name; 0, 1 or 2 for its rotation, translation or scale; and the offset's start and slope.
    /// Before version 4, those are the difference and its rate.
    nodes: Vec<(String, u8, [Quad; 2])>,
    /// The same for morph weights and named tracks, which go by number, four at a time.
    floats: Vec<(usize, [Quad; 2])>,
}

impl SavedInertial {
    pub fn new(mixer: &mut Mixer, slot: usize) -> Option<Self> {
        let Transition { fade, elapsed, travel, .. } = *mixer.transition(slot)?;
        let (rig, inertia) = (&mixer.rig, mixer.transitions.as_mut()?.inertia());
        Evaluator::default().serve(rig, inertia);
        let offset = &inertia.offsets[slot];
        let entry = |quad: usize| {
            let block = quad / Block::QUADS;
            let both = offset.blocks.get(block).filter(|_| offset.moved.contains(block))?;
            Some(both.map(|block| block.0[quad % Block::QUADS]))
        };
        let layout = rig.layout();
        let parts = (0..3).flat_map(|part| (0..layout.nodes).map(move |node| (node, part)));
        let nodes = parts.filter_map(|(node, part)| {
            let both = entry(layout.of_node(node)[part])?;
            (both.map(vec3::xyz) != [[0.0; 3]; 2])
                .then(|| (rig.name(node).into(), part as u8, both))
        });
        let floats = (layout.float_cell(0) / 4..layout.quads()).enumerate();
        let floats = floats.filter_map(|(index, quad)| Some((index, entry(quad)?)));
        let [x, y, z] = travel.delta.offset;
        Some(Self {
            duration: fade.duration,
            ease: (!fade.is_inertial).then_some(fade.ease),
            is_from_pose: slot == WHOLE_PLAYER,
            elapsed,
            root_velocity: [x, y, z, travel.delta.yaw],
            nodes: nodes.collect(),
            floats: floats.filter(|(_, both)| *both != [[0.0; 4]; 2]).collect(),
        })
    }

    /// The slot for `Extras::inertial`. Version 2 did not say which layer had started a transition, but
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
    pub fn load(&self, mixer: &mut Mixer, slot: usize, details: &[InertialDetails]) {
        let details = details.iter().find(|own| own.slot == slot);
        let is_under_way = (Time::ZERO..self.duration).contains(&self.elapsed);
        if !is_under_way || !self.root_velocity.iter().all(|part| part.abs() < 1e9) {
            return;
        }
        let fade =
            self.ease.map_or(Fade::inertial(self.duration), |ease| Fade::new(self.duration, ease));
        let [x, y, z, yaw] = self.root_velocity;
        let delta = ExactRootDelta { offset: [x, y, z], yaw };
        let travel = match (details, slot.checked_sub(slot_of(0))) {
            (Some(details), _) => Travel { delta, cover: clamp_weight(details.cover) },
            (None, None) => Travel::default(),
            (None, Some(layer)) => {
                let new = mixer.travel_per_second(layer, Look::Ahead);
                Travel { delta: new.delta.plus(delta, 1.0), ..new }
            }
        };
        let of_node = |both: [Quad; 2]| match (details, both.map(vec3::xyz)) {
            (None, [difference, rate]) => PoseOffset::of_node(difference, rate, fade.rate()),
            (Some(_), _) => both,
        };
        let of_floats = |[start, slope]: [Quad; 2]| {
            let of_rate = |cell| PoseOffset::slope_of_float(start[cell], slope[cell], fade.rate());
            [start, if details.is_some() { slope } else { std::array::from_fn(of_rate) }]
        };

        let (rig, layout) = (&mixer.rig, mixer.rig.layout());
        let transitions = mixer.transitions.get_or_insert_default();
        transitions.reserve(mixer.layers.len(), layout);
        let nodes = self.nodes.iter().filter_map(|(name, part, values)| {
            Some((*layout.of_node(rig.node(name).ok()?).get(usize::from(*part))?, of_node(*values)))
        });
        let floats = self.floats.iter().map(|&(index, values)| {
            (index.saturating_add(layout.float_cell(0) / 4), of_floats(values))
        });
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

        let mut transition = Transition::new(fade, self.elapsed, travel);
        transition.weaken(details.map_or(1.0, |own| own.weight));
        transitions.slots[slot] = Some(transition);
        mixer.has_transitions = true;
    }
}
