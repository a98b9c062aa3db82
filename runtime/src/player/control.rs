//! The player that a game holds and controls.

use std::fmt;

use super::mixer::Mixer;
use super::playback::Subject;
use super::source::Source;
use super::sweep::{self, Voice};
use super::{ClipEvent, Fade, Layer, Playback, layer::Deck};
use crate::asset::Stride;
use crate::pose::{Op, Prop, unit};
use crate::time::{Clock, Length};
use crate::{Clip, Error, Rig, RootDelta, Time};

/// What an entity plays, and where in it it stands.
///
/// With a [`Pose`](crate::Pose) it animates a character. With only a
/// [`Transform`](crate::Transform) it animates a prop, which takes the local transform of the first
/// node that its clip moves.
///
/// A player of one clip is 32 bytes and has no heap. Its first fade, layer, parameter, blend space
/// or clip with windows allocates about a kilobyte, once.
///
/// Calls that name no layer act on the base layer, which is layer 0.
#[derive(Debug)]
pub struct Player(pub(super) State);

#[derive(Clone, Debug)]
pub(super) enum State {
    Alone(Clip, Clock),
    Mixed(Box<Mixer>),
}

const _: () = assert!(size_of::<Player>() <= 32);

/// One clip's part in what a player shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// The layer that it plays on.
    pub layer: usize,
    /// The clip.
    pub clip: Clip,
    /// The clip's own time.
    pub time: Time,
    /// Its weight in its layer, times the layer's.
    pub weight: f32,
}

impl Player {
    /// How many parameters a player has.
    pub const PARAMETERS: usize = 16;

    /// A player at the start of `playback`.
    pub fn new(playback: impl Into<Playback>) -> Self {
        let playback = playback.into();
        match &playback.subject {
            Subject::Clip(clip) if plays_alone(clip) => {
                Self(State::Alone(clip.clone(), playback.start(clip.length())))
            }
            _ => {
                let mut mixer = Mixer::new(playback.rig());
                // A cut on the base layer takes any playback.
                let _ = mixer.fade(0, Some(&playback), Time::ZERO.into());
                Self(State::Mixed(Box::new(mixer)))
            }
        }
    }

    /// The rig that it animates.
    pub fn rig(&self) -> Rig {
        self.own_rig().clone()
    }

    /// Cuts to `playback`, which must be of the same rig.
    pub fn play(&mut self, playback: impl Into<Playback>) -> Result<(), Error> {
        self.fade_to(playback, Time::ZERO)
    }

    /// Crossfades to `playback`, from whatever blend is showing.
    pub fn fade_to(
        &mut self,
        playback: impl Into<Playback>,
        fade: impl Into<Fade>,
    ) -> Result<(), Error> {
        self.fade_layer(0, playback, fade)
    }

    /// Stops its clocks and fades, on every layer.
    pub fn pause(&mut self) {
        *self.paused_mut() = true;
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&mut self) {
        *self.paused_mut() = false;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        match &self.0 {
            State::Alone(_, clock) => clock.paused,
            State::Mixed(mixer) => mixer.paused,
        }
    }

    /// Jumps to `position`, which may lie in a later pass. It fires no event and moves no root.
    #[inline]
    pub fn seek(&mut self, position: Time) {
        match &mut self.0 {
            State::Alone(clip, clock) => clock.seek(position, clip.length()),
            State::Mixed(mixer) => mixer.base.current.iter_mut().for_each(|s| s.seek(position)),
        }
    }

    /// How far it is from the start of the first pass. It never wraps.
    pub fn position(&self) -> Time {
        self.clock(0).map_or(Time::ZERO, |(clock, _)| clock.playhead.position)
    }

    /// The time within the clip, or within a blend space's cycle.
    pub fn time(&self) -> Time {
        self.clock(0).map_or(Time::ZERO, |(clock, length)| clock.time(length))
    }

    /// The length of one pass. That of a blend space follows its weights.
    pub fn duration(&self) -> Time {
        self.clock(0).map_or(Time::ZERO, |(_, length)| length.time)
    }

    /// Whether the last pass has ended, or nothing is playing.
    pub fn is_finished(&self) -> bool {
        self.clock(0).is_none_or(|(clock, length)| clock.is_finished(length))
    }

    /// The speed of the present playback.
    pub fn speed(&self) -> f32 {
        self.clock(0).map_or(0.0, |(clock, _)| clock.playhead.speed.get())
    }

    /// Sets the speed of the present playback, within ±2,982. NaN and infinity are ignored.
    pub fn set_speed(&mut self, speed: f32) {
        match &mut self.0 {
            State::Alone(_, clock) => clock.set_speed(speed),
            State::Mixed(mixer) => {
                mixer.base.current.iter_mut().for_each(|s| s.clock.set_speed(speed))
            }
        }
    }

    /// Adds a layer above the others, with nothing playing, and returns its number.
    pub fn add_layer(&mut self, layer: Layer) -> Result<usize, Error> {
        layer.mask.iter().try_for_each(|mask| self.own_rig().admit(mask.rig(), "the mask"))?;
        let upper = &mut self.mixer().upper;
        upper.push(Deck::new(layer));
        Ok(upper.len())
    }

    /// Crossfades a layer to `playback`. An additive layer takes additive clips, and no other does.
    pub fn fade_layer(
        &mut self,
        layer: usize,
        playback: impl Into<Playback>,
        fade: impl Into<Fade>,
    ) -> Result<(), Error> {
        let (playback, fade) = (playback.into(), fade.into());
        let name = playback.subject.clip().name();
        self.own_rig().admit(playback.rig(), format_args!("the clip {name:?}"))?;
        if let (State::Alone(clip, clock), Subject::Clip(next)) = (&mut self.0, &playback.subject)
            && layer == 0
            && fade.duration <= Time::ZERO
            && plays_alone(next)
        {
            *clock = Clock { paused: clock.paused, ..playback.start(next.length()) };
            clip.clone_from(next);
            return Ok(());
        }
        self.mixer().fade(layer, Some(&playback), fade)
    }

    /// Fades a layer out, to those below it or to the rest pose.
    pub fn stop_layer(&mut self, layer: usize, fade: impl Into<Fade>) -> Result<(), Error> {
        self.mixer().fade(layer, None, fade.into())
    }

    /// A layer's weight, or 0 if there is no such layer.
    pub fn layer_weight(&self, layer: usize) -> f32 {
        match &self.0 {
            State::Alone(..) => f32::from(layer == 0),
            State::Mixed(mixer) => mixer.decks().nth(layer).map_or(0.0, |deck| deck.layer.weight),
        }
    }

    /// Sets a layer's weight, clamped to 0..=1. NaN, or a layer that is not there, does nothing.
    pub fn set_layer_weight(&mut self, layer: usize, weight: f32) {
        if let Some(deck) = self.mixer().decks_mut().nth(layer).filter(|_| !weight.is_nan()) {
            deck.layer.weight = unit(weight);
        }
    }

    /// A parameter's value. They all start at 0.
    #[inline]
    pub fn parameter(&self, index: usize) -> f32 {
        match &self.0 {
            State::Alone(..) => 0.0,
            State::Mixed(mixer) => mixer.parameters.get(index).copied().unwrap_or(0.0),
        }
    }

    /// Sets a number that blend spaces and a machine's transitions read.
    ///
    /// A value that is not finite, or an index from [`PARAMETERS`](Self::PARAMETERS) on, does nothing.
    pub fn set_parameter(&mut self, index: usize, value: f32) {
        if index < Self::PARAMETERS && value.is_finite() && value != self.parameter(index) {
            self.mixer().set_parameter(index, value);
        }
    }

    /// The blended value of a named track of `N` components, such as a material's colour.
    ///
    /// This samples the player. A character has the same value ready in [`Pose::track`](crate::Pose::track).
    pub fn track<const N: usize>(&self, name: &str) -> Result<[f32; N], Error> {
        let cells = self.own_rig().track_cells(name)?;
        if cells.len() != N {
            let count = cells.len();
            return Err(Error::Invalid(format!(
                "the track {name:?} has {count} components, not {N}"
            )));
        }
        Ok(super::Sampler::with_local(|sampler| {
            sampler.read(self, |quad| {
                std::array::from_fn(|i| quad((cells.start + i) / 4)[(cells.start + i) % 4])
            })
        }))
    }

    /// Every clip that counts in the pose, from the lowest layer up. `Display` prints the same.
    pub fn playing(&self) -> Vec<Playing> {
        let mixer = match &self.0 {
            State::Mixed(mixer) => mixer,
            State::Alone(clip, _) => {
                return vec![Playing {
                    layer: 0,
                    clip: clip.clone(),
                    time: self.time(),
                    weight: 1.0,
                }];
            }
        };
        let mut playing = Vec::new();
        for (layer, deck) in mixer.decks().enumerate() {
            deck.clips(|_, clip, ticks, weight| {
                let (time, weight) = (Time::from_ticks(ticks), weight * deck.layer.weight);
                playing.push(Playing { layer, clip: clip.clone(), time, weight });
            });
        }
        playing
    }

    /// Advances by `span` with no ECS, reports its events, and returns the base layer's root motion.
    pub fn step(&mut self, span: Time, mut on_event: impl FnMut(ClipEvent)) -> RootDelta {
        self.advance(span, true, &mut on_event).into()
    }
}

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

    /// The clock of what a layer is playing or fading to.
    #[inline]
    pub(crate) fn clock(&self, layer: usize) -> Option<(&Clock, Length)> {
        match &self.0 {
            State::Alone(clip, clock) => (layer == 0).then_some((clock, clip.length())),
            State::Mixed(mixer) => {
                let source = mixer.decks().nth(layer)?.current.as_ref()?;
                Some((&source.clock, source.length))
            }
        }
    }

    /// How many layers it has above the base.
    pub(crate) fn upper_layers(&mut self) -> usize {
        self.mixer().upper.len()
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

    fn paused_mut(&mut self) -> &mut bool {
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

    /// Advances by `span` if it is a plain loop with nothing to report, and tells whether it did.
    #[cfg(feature = "ecs")]
    #[inline(always)]
    pub(crate) fn glide(&mut self, span: Time) -> bool {
        let State::Alone(clip, clock) = &mut self.0 else { return false };
        let plain = clock.is_endless() & !clock.paused & !clock.fresh & clip.events().is_empty();
        if plain {
            clock.playhead.advance(span);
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
    pub(super) fn decide<'a>(&'a self, ops: &mut Vec<Op<'a>>) {
        match &self.0 {
            State::Mixed(mixer) => mixer.decide(ops),
            State::Alone(clip, clock) => ops.push(Op::alone(clip, clip.0.timing.shown_by(clock))),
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

impl Prop for Player {
    #[inline(always)]
    fn alone(&self) -> Option<(&Clip, &Clock)> {
        let State::Alone(clip, clock) = &self.0 else { return None };
        Some((clip, clock))
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let playing = self.playing();
        if playing.is_empty() {
            f.write_str("nothing")?;
        }
        for (index, Playing { layer, clip, time, weight }) in playing.iter().enumerate() {
            let gap = if index > 0 { "\n" } else { "" };
            write!(f, "{gap}layer {layer}: {} at {time:.3}, weight {weight:.2}", clip.name())?;
        }
        Ok(())
    }
}
