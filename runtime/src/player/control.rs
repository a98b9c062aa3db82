//! The player that a game holds and controls.

use std::fmt;

use super::mixer::Mixer;
use super::state::{State, plays_alone};
use super::{ClipEvent, Fade, Layer, Playback, Subject, layer::Deck};
use crate::pose::unit;
use crate::time::Clock;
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
        // A deck is large, and room for spare ones would spread a crowd over many more pages.
        upper.reserve_exact(1);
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
            State::Mixed(mixer) => mixer.deck(layer).map_or(0.0, |deck| deck.layer.weight),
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
