//! The state of a player that does more than play one clip.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::cover::{carrying_share, whole_if_near};
use super::key::Key;
use super::layer_state::{Above, LayerState};
use super::parameters::Parameters;
use super::reloads::Reloads;
use super::source::Source;
use super::timeline::Timeline;
use super::transition::{Transition, Transitions, WHOLE_PLAYER, slot_of};
use super::windows::Windows;
use super::{ClipEvent, Fade, Layer, ParameterNames, Playback, Subject};
use crate::asset::Rig;
use crate::error::Error;
use crate::program::Mode;
use crate::time::Time;

/// What every step reads comes first, so as to touch few cache lines.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Mixer {
    pub rig: Rig,
    pub windows: Windows,
    pub timeline: Timeline,
    /// The next comes last.
    pub cues: Vec<Cue>,
    /// It is kept after a transition, so that the next allocates nothing.
    pub transitions: Option<Box<Transitions>>,
    pub has_transitions: bool,
    /// Whether it may need to go in pieces, as `gradual.rs` tells.
    pub is_gradual: bool,
    /// The base layer comes first. The usual few are in place, so a step follows no further pointer.
    pub layers: SmallVec<[LayerState; 3]>,
    pub parameters: Parameters,
    pub reloads: Option<Arc<Reloads>>,
    pub next_id: u32,
}

/// A fade of the base layer that a motion starts when so much of the coming advance is `left`.
#[derive(Clone, Debug)]
pub(super) struct Cue {
    pub left: Time,
    pub playback: Playback,
    pub fade: Fade,
}

impl Mixer {
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            windows: Windows::default(),
            timeline: Timeline::default(),
            cues: Vec::new(),
            transitions: None,
            has_transitions: false,
            is_gradual: false,
            layers: smallvec![LayerState::new(Layer::local())],
            parameters: Parameters::default(),
            reloads: None,
            next_id: 1,
        }
    }

    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        self.layers.iter_mut().flat_map(LayerState::sources_mut)
    }

    /// `None` unless an inertial transition is under way.
    #[inline(always)]
    pub fn transitions(&self) -> Option<&Transitions> {
        self.transitions.as_deref().filter(|_| self.has_transitions)
    }

    #[inline(always)]
    pub fn transition(&self, slot: usize) -> Option<&Transition> {
        self.transitions()?.slots.get(slot)?.as_ref()
    }

    #[inline]
    pub fn transition_mut(&mut self, slot: usize) -> Option<&mut Transition> {
        self.transitions.as_mut().filter(|_| self.has_transitions)?.slots.get_mut(slot)?.as_mut()
    }

    pub fn end_transition(&mut self, slot: usize) {
        if let Some(transitions) = self.transitions.as_mut().filter(|_| self.has_transitions) {
            transitions.slots.get_mut(slot).map(Option::take);
            self.has_transitions = transitions.settle();
        }
    }

    /// The layers that have a say in root motion, with their numbers.
    #[inline(always)]
    pub fn root_motion_layers(&self) -> impl DoubleEndedIterator<Item = (usize, &LayerState)> {
        self.layers.iter().enumerate().filter(|&(number, state)| {
            let is_busy = || !state.is_idle() || self.transition(slot_of(number)).is_some();
            number == 0 || state.layer.body > 0.0 && is_busy()
        })
    }

    /// How much of the travel of those below it a layer will hide after `span`.
    #[inline(always)]
    pub fn cover(&self, layer: usize, span: Time) -> f32 {
        let (base, state) = (&self.layers[0], &self.layers[layer]);
        if layer == 0 || state.layer.body == 0.0 {
            return 0.0;
        }
        let lower = base.current.as_ref().or(base.outgoing().last()).map(|own| own.subject.clip());
        let shares = state.weighted(span).map(|(own, weight)| weight * carrying_share(own, lower));
        whole_if_near(state.layer.weight * state.layer.body * shares.sum::<f32>())
    }

    /// Refuses what [`fade`](Self::fade) cannot do, and adds the parameters that `playback` names.
    pub fn admit(
        &mut self,
        layer: usize,
        playback: Option<&Playback>,
        fade: Fade,
    ) -> Result<(), Error> {
        let missing =
            || Error::Invalid(format!("there is no layer {layer}; add it with `add_layer`"));
        let state = self.layers.get(layer).ok_or_else(missing)?;
        let Some(Playback { subject, .. }) = playback else { return Ok(()) };
        let clip = subject.clip();
        clip.check_rig(&self.rig)?;
        // The base layer has no kind of its own, so that an additive clip can be looked at alone.
        let cuts_base = layer == 0 && (fade.duration <= Time::ZERO || fade.is_inertial);
        if !cuts_base {
            state.layer.admit(clip)?;
        }
        let mut names = subject.parameters().iter().filter_map(Key::name);
        names.try_for_each(|name| self.add_parameter(name, Some(subject)).map(drop))
    }

    /// The index for `name`, which is none that has a value, or that what plays or is `coming` reads by index.
    pub fn add_parameter(&mut self, name: &str, coming: Option<&Subject>) -> Result<usize, Error> {
        if let Some(index) = self.parameters.names().find_number(name) {
            return Ok(index);
        }
        let playing = self.layers.iter().flat_map(|layer| &layer.current).map(|own| &own.subject);
        let read = playing.chain(coming).flat_map(Subject::parameters);
        let Parameters { values, names, .. } = &mut self.parameters;
        Arc::make_mut(names.get_or_insert_default()).add_number(name, |index| {
            values[index] != 0.0 || read.clone().any(|key| key.index() == Some(index))
        })
    }

    #[cold]
    pub fn adopt_names(&mut self, names: &Arc<ParameterNames>) {
        self.parameters.adopt(names);
        for source in self.layers.iter_mut().flat_map(|layer| &mut layer.current) {
            source.axes = source.subject.axes(self.parameters.names());
            source.follow_parameters(&self.parameters.values);
        }
    }

    /// Crossfades `layer` to `playback`, or to nothing.
    pub fn fade(&mut self, layer: usize, playback: Option<&Playback>, fade: Fade) {
        // A cut is to show the new clip and no more.
        if fade.duration <= Time::ZERO {
            self.end_transition(slot_of(layer));
            if layer == 0 {
                self.end_transition(WHOLE_PLAYER);
            }
        }
        let state = &mut self.layers[layer];
        if let Some(playback) = playback.filter(|_| layer == 0) {
            let is_additive = playback.subject.clip().is_additive();
            state.layer.mode = if is_additive { Mode::Additive } else { Mode::Local };
        }
        let mut next =
            playback.map(|playback| Source::new(playback, &self.parameters, self.next_id));
        let is_synced = fade.is_synced && playback.is_some_and(|playback| playback.start.is_none());
        if let (true, Some(next), Some(current)) = (is_synced, &mut next, &mut state.current) {
            next.sync_to(current);
            self.is_gradual |= next.in_step.is_some() && fade.duration > Time::ZERO;
        }
        self.next_id = self.next_id.wrapping_add(1);
        state.fade_to(next, fade);
    }

    /// What is fading out stays as it was left.
    pub fn follow_parameters(&mut self, values: &[f32]) {
        let sources = self.layers.iter_mut().flat_map(|layer| &mut layer.current);
        sources.for_each(|source| source.follow_parameters(values));
    }

    pub fn note_shown(&mut self) {
        self.layers.iter_mut().flat_map(|layer| &mut layer.current).for_each(Source::note_shown);
    }

    /// With no span it is paused, and only closes the windows that were interrupted.
    #[inline(always)]
    pub fn advance(&mut self, span: Option<Time>, emit: &mut dyn FnMut(ClipEvent)) {
        let layers = &mut self.layers[..];
        self.windows.close_left(|layer| layers[layer].current.as_ref(), emit);
        if let Some(span) = span {
            let mut left = &mut *layers;
            let mut number = 0;
            while let [layer, rest @ ..] = left {
                let timeline = (number == 0).then_some(&self.timeline);
                let above = Above { layers: rest, timeline };
                layer.advance(number, span, above, &mut self.windows, emit);
                left = rest;
                number += 1;
            }
            self.windows.close_left(|layer| layers[layer].current.as_ref(), emit);
            if let Some(transitions) = self.transitions.as_mut().filter(|_| self.has_transitions) {
                self.has_transitions = transitions.advance(span.max(Time::ZERO));
            }
        } else {
            self.note_shown();
        }
    }
}

impl Clone for Mixer {
    fn clone(&self) -> Self {
        let mut clone = Self::new(&self.rig);
        clone.clone_from(self);
        clone
    }

    /// Keeps its lists' room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let Self {
            rig,
            windows,
            timeline,
            cues,
            transitions,
            has_transitions,
            is_gradual,
            layers,
            parameters,
            reloads,
            next_id,
        } = other;
        self.rig.clone_from(rig);
        self.windows.0.clone_from(&windows.0);
        self.windows.0.reserve_exact(windows.0.capacity() - windows.0.len());
        self.timeline.copy_from(timeline);
        self.cues.clone_from(cues);
        match (&mut self.transitions, transitions) {
            (Some(own), Some(other)) if *has_transitions => own.clone_from(other),
            (Some(own), _) => own.clear(),
            (own, other) => own.clone_from(other),
        }
        self.has_transitions = *has_transitions;
        self.layers.clone_from(layers);
        self.is_gradual = *is_gradual;
        self.parameters.copy_from(parameters);
        self.reloads.clone_from(reloads);
        self.next_id = *next_id;
    }
}
