//! The state of a player that does more than play one clip.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::cues::Cue;
use super::layer_state::LayerState;
use super::parameters::PARAMETERS;
use super::source::Source;
use super::transition::{Transition, Transitions, WHOLE_PLAYER, slot_of};
use super::windows::Windows;
use super::{ClipEvent, Fade, Layer, ParameterNames, Playback};
use crate::asset::{Clip, Rig};
use crate::error::Error;
use crate::program::Mode;
use crate::time::Time;

/// What every step reads comes first, so as to touch few cache lines.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Mixer {
    pub rig: Rig,
    pub windows: Windows,
    /// What motions show over the base layer. It lapses unless they show it anew in each step.
    pub timeline: Vec<TimelineClip>,
    /// The next comes last.
    pub cues: Vec<Cue>,
    /// It is kept after a transition, so that the next allocates nothing.
    pub transitions: Option<Box<Transitions>>,
    pub has_transitions: bool,
    pub is_timeline_new: bool,
    /// The base layer comes first. The usual few are in place, so a step follows no further pointer.
    pub layers: SmallVec<[LayerState; 3]>,
    pub parameters: [f32; PARAMETERS],
    /// A bit for each flag.
    pub flags: u64,
    pub names: Option<Arc<ParameterNames>>,
    pub next_id: u32,
}

/// One clip of a motion, as it stands in this step.
#[derive(Clone, Debug)]
pub(crate) struct TimelineClip {
    pub clip: Clip,
    /// The clip's own time.
    pub ticks: i64,
    pub weight: f32,
    /// It holds its last frame, unless another is still playing.
    pub has_ended: bool,
}

impl Mixer {
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            windows: Windows::default(),
            timeline: Vec::new(),
            cues: Vec::new(),
            transitions: None,
            has_transitions: false,
            is_timeline_new: false,
            layers: smallvec![LayerState::new(Layer::local())],
            parameters: [0.0; PARAMETERS],
            flags: 0,
            names: None,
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

    pub fn end_transition(&mut self, slot: usize) {
        if let Some(transitions) = self.transitions.as_mut().filter(|_| self.has_transitions) {
            transitions.slots.get_mut(slot).map(Option::take);
            self.has_transitions = transitions.settle();
        }
    }

    /// Refuses what [`fade`](Self::fade) cannot do.
    pub fn admit(
        &self,
        layer: usize,
        playback: Option<&Playback>,
        fade: Fade,
    ) -> Result<(), Error> {
        let missing =
            || Error::Invalid(format!("there is no layer {layer}; add it with `add_layer`"));
        let state = self.layers.get(layer).ok_or_else(missing)?;
        let Some(clip) = playback.map(|playback| playback.subject.clip()) else { return Ok(()) };
        clip.check_rig(&self.rig)?;
        // The base layer has no kind of its own, so that an additive clip can be looked at alone.
        let cuts_base = layer == 0 && (fade.duration <= Time::ZERO || fade.is_inertial);
        if cuts_base { Ok(()) } else { state.layer.admit(clip) }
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
        if let (true, Some(next), Some(current)) = (is_synced, &mut next, &state.current) {
            next.fall_in_with(current);
        }
        self.next_id = self.next_id.wrapping_add(1);
        state.fade_to(next, fade);
    }

    pub fn set_parameter(&mut self, index: usize, value: f32) {
        self.parameters[index] = value;
        let parameters = self.parameters;
        self.sources_mut().for_each(|source| source.steer(&parameters));
    }

    /// With no span it is paused, and only closes the windows that were interrupted.
    #[inline(always)]
    pub fn advance(&mut self, span: Option<Time>, emit: &mut dyn FnMut(ClipEvent)) {
        let layers = &mut self.layers[..];
        self.windows.close_left(|layer| layers[layer].current.as_ref(), emit);
        if let Some(span) = span {
            for (number, layer) in layers.iter_mut().enumerate() {
                layer.advance(number, span, &mut self.windows, emit);
            }
            self.windows.close_left(|layer| layers[layer].current.as_ref(), emit);
            if let Some(transitions) = self.transitions.as_mut().filter(|_| self.has_transitions) {
                self.has_transitions = transitions.advance(span.max(Time::ZERO));
            }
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
            is_timeline_new,
            layers,
            parameters,
            flags,
            names,
            next_id,
        } = other;
        self.rig.clone_from(rig);
        self.windows.0.clone_from(&windows.0);
        self.windows.0.reserve_exact(windows.0.capacity() - windows.0.len());
        self.timeline.clone_from(timeline);
        self.cues.clone_from(cues);
        match (&mut self.transitions, transitions) {
            (Some(own), Some(other)) if *has_transitions => own.clone_from(other),
            (Some(own), _) => own.clear(),
            (own, other) => own.clone_from(other),
        }
        self.has_transitions = *has_transitions;
        self.is_timeline_new = *is_timeline_new;
        self.layers.clone_from(layers);
        self.parameters = *parameters;
        self.flags = *flags;
        self.names.clone_from(names);
        self.next_id = *next_id;
    }
}
