//! A player's two forms, and what the step, machines and reloads need of either.

use super::mixer::Mixer;
use super::source::Source;
use super::sweep::{self, Voice};
use super::{ClipEvent, Playback, Player, Subject};
use crate::asset::Stride;
#[cfg(feature = "ecs")]
use crate::pose::prefetch_lines;
use crate::pose::{Decision, Op};
use crate::time::{Clock, Length};
use crate::{Clip, Error, Rig, Time};

#[derive(Clone, Debug)]
pub(super) enum State {
    Alone(Clip, Clock),
    Mixed(Box<Mixer>),
}

const _: () = assert!(size_of::<Player>() <= 32);

pub(super) fn plays_alone(clip: &Clip) -> bool {
    !clip.0.additive && !clip.0.markers.has_windows
}

impl Player {
    pub(crate) fn check_parameter(index: usize) -> Result<(), Error> {
        let why =
            || format!("there is no parameter {index}; they go from 0 to {}", Self::PARAMETERS - 1);
        if index < Self::PARAMETERS { Ok(()) } else { Err(Error::Invalid(why())) }
    }

    #[inline(always)]
    pub(crate) fn own_rig(&self) -> &Rig {
        match &self.0 {
            State::Alone(clip, _) => &clip.0.rig,
            State::Mixed(mixer) => &mixer.rig,
        }
    }

    /// Its clip and its clock, if it plays one clip and nothing else.
    #[inline(always)]
    pub(super) fn alone(&self) -> Option<(&Clip, &Clock)> {
        let State::Alone(clip, clock) = &self.0 else { return None };
        Some((clip, clock))
    }

    /// The clock of what a layer is playing or fading to.
    #[inline(always)]
    pub(crate) fn clock(&self, layer: usize) -> Option<(&Clock, Length)> {
        match &self.0 {
            State::Alone(clip, clock) => (layer == 0).then_some((clock, clip.length())),
            State::Mixed(mixer) => {
                let source = mixer.deck(layer)?.current.as_ref()?;
                Some((&source.clock, source.length))
            }
        }
    }

    /// How many layers it has above the base.
    pub(crate) fn upper_layers(&mut self) -> usize {
        self.mixer().upper.len()
    }

    /// Makes room for open windows, so that the step in which the first opens allocates nothing.
    pub(crate) fn reserve_windows(&mut self) {
        self.mixer().windows.reserve(1);
    }

    /// Whether the base layer is playing or fading to `playback`, wherever in it.
    pub(crate) fn is_on(&mut self, playback: &Playback) -> bool {
        self.mixer().base.current.as_ref().is_some_and(|source| playback.is_played_by(source))
    }

    #[cfg(feature = "ecs")]
    pub(crate) fn has_heap(&self) -> bool {
        matches!(self.0, State::Mixed(_))
    }

    /// Moves over to each subject that `successor` gives, at the same pass and phase.
    pub(crate) fn swap_subjects(&mut self, mut successor: impl FnMut(&Subject) -> Option<Subject>) {
        if let State::Alone(clip, clock) = &mut self.0 {
            match successor(&Subject::Clip(clip.clone())) {
                Some(Subject::Clip(next)) if plays_alone(&next) => {
                    clock.keep_phase(clip.length(), next.length());
                    *clip = next;
                    return;
                }
                Some(_) => {}
                None => return,
            }
        }
        for source in self.mixer().sources_mut() {
            if let Some(subject) = successor(&source.subject) {
                let mut next = Source::at(subject, source.clock, source.point, source.id);
                next.clock.keep_phase(source.length, next.length);
                *source = Source { share: source.share, ..next };
            }
        }
    }

    pub(super) fn paused_mut(&mut self) -> &mut bool {
        match &mut self.0 {
            State::Alone(_, clock) => &mut clock.paused,
            State::Mixed(mixer) => &mut mixer.paused,
        }
    }

    pub(super) fn mixer(&mut self) -> &mut Mixer {
        if let State::Alone(clip, clock) = &self.0 {
            let mut mixer = Mixer { paused: clock.paused, ..Mixer::new(&clip.0.rig) };
            let clock = Clock { paused: false, ..*clock };
            mixer.base.current = Some(Source::at(Subject::Clip(clip.clone()), clock, [0.0; 2], 0));
            self.0 = State::Mixed(Box::new(mixer));
        }
        let State::Mixed(mixer) = &mut self.0 else { unreachable!("it was just made a mixer") };
        mixer
    }

    /// Fetches the part of its heap that every step reads, but for its upper layers.
    #[cfg(feature = "ecs")]
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        if let State::Mixed(mixer) = &self.0 {
            prefetch_lines(&raw const **mixer, 4);
        }
    }

    /// Fetches its first upper layer and its fade. This reads what `prefetch` fetches.
    #[cfg(feature = "ecs")]
    #[inline(always)]
    pub(crate) fn prefetch_further(&self) {
        let State::Mixed(mixer) = &self.0 else { return };
        if let Some(deck) = mixer.upper.first() {
            prefetch_lines(deck, 2);
        }
        if mixer.base.fading {
            prefetch_lines(&raw const mixer.base.fade, 4);
        }
    }

    /// Advances by `span` if it only loops with nothing to report, and tells whether it did.
    #[inline(always)]
    pub(crate) fn glide(&mut self, span: Time) -> bool {
        let (clip, clock) = match &mut self.0 {
            State::Mixed(mixer) => return mixer.glide(span),
            State::Alone(clip, clock) => (clip, clock),
        };
        let plain = clock.glides() & clip.events().is_empty();
        if plain {
            clock.glide(span);
        }
        plain
    }

    /// Works out root motion only if `travels`.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        span: Time,
        travels: bool,
        emit: &mut dyn FnMut(ClipEvent),
    ) -> Stride {
        let (clip, clock) = match &mut self.0 {
            State::Mixed(mixer) => return mixer.advance(span, travels, emit),
            State::Alone(clip, clock) => (&*clip, clock),
        };
        let Some(moved) = clock.advance(span, clip.length()) else { return Stride::default() };
        if moved.finished || !clip.0.markers.edges.is_empty() {
            Voice { clip, layer: 0, weight: 1.0 }.sweep(*clock, moved, emit);
        }
        match travels {
            true => sweep::travel(clock, clip.length(), moved, |ticks| clip.stride_at(ticks)),
            false => Stride::default(),
        }
    }

    /// Appends the ops that give its pose.
    #[inline(always)]
    pub(super) fn decide<'a>(&'a self, ops: &mut Decision<'_, 'a>) {
        match &self.0 {
            State::Mixed(mixer) => mixer.decide(ops),
            State::Alone(clip, clock) => ops.push(Op::whole(clip, clip.0.timing.shown_by(clock))),
        }
    }
}

impl Clone for Player {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (State::Mixed(own), State::Mixed(other)) => own.clone_from(other),
            (own, other) => *own = other.clone(),
        }
    }
}
