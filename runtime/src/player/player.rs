//! The player that a game holds and controls.

use std::fmt;

use super::key::NameOrIndex;
use super::layer_state::LayerState;
use super::mixer::{Cue, Mixer};
use super::packed_clock::{PackedClock, can_play_solo};
use super::transition::{WHOLE_PLAYER, slot_of};
use super::{ClipEvent, Fade, Layer, Look, Playback, RootMotionSum, Subject};
use crate::asset::{Clip, Rig, RootDelta};
use crate::error::Error;
use crate::math::clamp_weight;
use crate::panics;
use crate::program::Mode;
use crate::time::Time;

/// What an entity plays, and where in it it stands.
///
/// With a [`Pose`](crate::Pose) it animates a character. With only a
/// [`Transform`](crate::Transform) it animates a prop, which takes the local transform of the first
/// node that its clip moves.
///
/// A player of one clip is 32 bytes and has no heap. Its first fade, layer, parameter, blend space
/// or clip with windows allocates about a kilobyte, once. It is as fast as a new one again whenever
/// one clip is all that it shows.
///
/// Calls that name no layer act on the base layer, which is layer 0.
///
/// ```
/// use animbake::{Player, Time, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let mut player = Player::new(library.clip("idle")?);
/// player.fade_to(library.clip("walk")?, secs(0.2))?;
/// let moved = player.step(Time::hz(60), |event| println!("{}", event.name()));
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug)]
pub struct Player {
    /// The clip, while one is all that it shows. `solo.rs` has the rules.
    pub(super) solo: Option<Clip>,
    /// The clock of that clip. In either form it says whether the player is paused.
    pub(super) clock: PackedClock,
    pub(super) mixer: Option<Box<Mixer>>,
}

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
    /// A player at the start of `playback`.
    pub fn new(playback: impl Into<Playback>) -> Self {
        let playback = playback.into();
        let mut player = Self { solo: None, clock: PackedClock::STOPPED, mixer: None };
        if !player.cut_solo(&playback) {
            let mixer = player.mixer.insert(Box::new(Mixer::new(playback.rig())));
            // A new mixer of the playback's own rig refuses nothing.
            let _ = mixer.admit(0, Some(&playback), Time::ZERO.into());
            mixer.fade(0, Some(&playback), Time::ZERO.into());
        }
        player
    }

    /// A player of `rig` with nothing playing yet. It shows the rest pose.
    pub fn at_rest(rig: &Rig) -> Self {
        Self { solo: None, clock: PackedClock::STOPPED, mixer: Some(Box::new(Mixer::new(rig))) }
    }

    /// Makes `playback` its solo clip if it can be one, and tells whether it did.
    fn cut_solo(&mut self, playback: &Playback) -> bool {
        let Subject::Clip(clip) = &playback.subject else { return false };
        let clock = playback.start(clip.length());
        let fits = can_play_solo(clip, &clock);
        if fits {
            self.solo = Some(clip.clone());
            self.clock.set(clock);
            self.clock.set_as_baked(playback.is_as_baked);
        }
        fits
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

    /// Crossfades a layer to `playback`, unless it is playing or fading to that already.
    ///
    /// Unlike [`fade_to`](Self::fade_to) it never restarts a clip, so it can be called in every frame.
    /// A playback is the same if it has the same clips and passes, wherever it starts and at any speed.
    pub fn keep_playing<'a>(
        &mut self,
        layer: impl Into<NameOrIndex<'a>>,
        playback: impl Into<Playback>,
        fade: impl Into<Fade>,
    ) -> Result<(), Error> {
        let layer = self.find_layer(layer.into())?;
        let playback = playback.into();
        match self.is_playing_exactly(layer, &playback) {
            true => Ok(()),
            false => self.fade_layer(layer, playback, fade),
        }
    }

    /// Stops its clocks and fades, on every layer.
    pub fn pause(&mut self) {
        self.clock.set_paused(true);
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&mut self) {
        self.clock.set_paused(false);
    }

    /// Whether it is paused.
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.clock.is_paused()
    }

    /// Jumps to `position`, which may lie in a later pass. It fires no event and moves no root.
    #[inline]
    pub fn seek(&mut self, position: Time) {
        self.seek_layer(0, position);
    }

    /// How far it is from the start of the first pass. It never wraps.
    pub fn position(&self) -> Time {
        self.layer_position(0)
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
        self.layer_speed(0)
    }

    /// Sets the speed of the present playback, within ±2,982. NaN and infinity are ignored.
    pub fn set_speed(&mut self, speed: f32) {
        self.set_layer_speed(0, speed);
    }

    /// Adds a layer above the others, with nothing playing, and returns its number.
    pub fn add_layer(&mut self, layer: Layer) -> Result<usize, Error> {
        match layer.name().filter(|name| self.layer(name).is_ok()) {
            Some(name) => Err(Error::Invalid(format!("two layers are named {name:?}; rename one"))),
            None => self.push_layer(layer),
        }
    }

    /// Gives a layer above the base the mode, mask and weight of `new`. It keeps its name and its place, and
    /// plays on unless only one of the two is additive.
    pub fn set_layer<'a>(
        &mut self,
        layer: impl Into<NameOrIndex<'a>>,
        new: Layer,
    ) -> Result<(), Error> {
        let layer = self.find_layer(layer.into())?;
        new.mask.iter().try_for_each(|mask| self.own_rig().admit(mask.rig(), "the mask"))?;
        let Some(state) = self.settings().layers.get_mut(layer).filter(|_| layer > 0) else {
            return Err(Error::Invalid(format!(
                "layer {layer} was not added, so it cannot be changed"
            )));
        };
        let plays_on = (state.layer.mode == Mode::Additive) == (new.mode == Mode::Additive);
        let weight = new.weight;
        state.layer = Layer { name: state.layer.name.take(), weight: state.layer.weight, ..new };
        self.set_layer_weight(layer, weight);
        if plays_on { Ok(()) } else { self.stop_layer(layer, Time::ZERO) }
    }

    /// The number of the layer that was [named](Layer::named) so.
    pub fn layer(&self, name: &str) -> Result<usize, Error> {
        let names = self.mixer.iter().flat_map(|mixer| &mixer.layers).map(|own| own.layer.name());
        let number = names.clone().position(|known| known == Some(name));
        number.ok_or_else(|| Error::unknown("layer", name, names.flatten()))
    }

    #[inline]
    fn find_layer(&self, layer: NameOrIndex) -> Result<usize, Error> {
        match layer {
            NameOrIndex::Name(name) => self.layer(name),
            NameOrIndex::Index(number) => Ok(number),
        }
    }

    pub(super) fn push_layer(&mut self, layer: Layer) -> Result<usize, Error> {
        layer.mask.iter().try_for_each(|mask| self.own_rig().admit(mask.rig(), "the mask"))?;
        let layers = &mut self.settings().layers;
        layers.reserve_exact(1);
        layers.push(LayerState::new(layer));
        Ok(layers.len() - 1)
    }

    /// Crossfades a layer to `playback`. An additive layer takes additive clips, and no other does.
    pub fn fade_layer<'a>(
        &mut self,
        layer: impl Into<NameOrIndex<'a>>,
        playback: impl Into<Playback>,
        fade: impl Into<Fade>,
    ) -> Result<(), Error> {
        self.start(self.find_layer(layer.into())?, Some(&playback.into()), fade.into())
    }

    /// Fades a layer out, to those below it or to the rest pose.
    pub fn stop_layer<'a>(
        &mut self,
        layer: impl Into<NameOrIndex<'a>>,
        fade: impl Into<Fade>,
    ) -> Result<(), Error> {
        self.start(self.find_layer(layer.into())?, None, fade.into())
    }

    /// Fades `layer` to `playback`, or to nothing.
    #[inline]
    pub(crate) fn start(
        &mut self,
        layer: usize,
        playback: Option<&Playback>,
        fade: Fade,
    ) -> Result<(), Error> {
        self.start_looking(Look::Ahead, layer, playback, fade)
    }

    pub(crate) fn start_looking(
        &mut self,
        look: Look,
        layer: usize,
        playback: Option<&Playback>,
        fade: Fade,
    ) -> Result<(), Error> {
        if let Some(playback) = playback {
            playback.subject.clip().check_rig(self.own_rig())?;
            let is_cut = layer == 0 && fade.duration <= Time::ZERO && !fade.is_synced;
            if is_cut && self.solo.is_some() && self.cut_solo(playback) {
                return Ok(());
            }
        }
        let mixer = self.mixer();
        let outcome = mixer.admit(layer, playback, fade);
        if outcome.is_ok() {
            let look = mixer.layers[layer].current.as_mut().map_or(look, |old| old.leave(look));
            let is_inertial = fade.is_inertial && fade.duration > Time::ZERO;
            let cut = |mixer: &mut Mixer| {
                mixer.fade(layer, playback, Fade { duration: Time::ZERO, ..fade })
            };
            match mixer.unstarted_fade(WHOLE_PLAYER) {
                Some(from_pose) if layer == 0 || is_inertial => {
                    mixer.cut_inertially(WHOLE_PLAYER, from_pose, look, cut)
                }
                _ if is_inertial => mixer.cut_inertially(slot_of(layer), fade, look, cut),
                _ => mixer.fade(layer, playback, fade),
            }
        }
        self.simplify();
        outcome
    }

    /// Has the base layer fade to `playback` when so much of the coming step is `left`.
    pub(crate) fn schedule(
        &mut self,
        left: Time,
        playback: &Playback,
        fade: Fade,
    ) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.admit(0, Some(playback), fade)?;
        let place = mixer.cues.partition_point(|cue| cue.left < left);
        mixer.cues.insert(place, Cue { left, playback: playback.clone(), fade });
        Ok(())
    }

    /// Calls `advance` with each part of `span`, and starts the scheduled fades between the parts.
    #[inline(always)]
    pub(crate) fn advance_through_cues(
        &mut self,
        mut span: Time,
        mut advance: impl FnMut(&mut Self, Time),
    ) {
        loop {
            let cue = self
                .mixer
                .as_mut()
                .filter(|_| self.solo.is_none())
                .and_then(|mixer| mixer.cues.pop());
            let part = cue.as_ref().map_or(span, |cue| (span - cue.left).max(Time::ZERO));
            advance(self, part);
            let Some(cue) = cue else { return };
            span -= part;
            // It was admitted as it was scheduled.
            let _ = self.start(0, Some(&cue.playback), cue.fade);
        }
    }

    /// [`seek`](Self::seek) for any layer.
    #[inline]
    pub fn seek_layer(&mut self, layer: usize, position: Time) {
        self.change_clock(layer, |clock, length| clock.seek(position, length));
    }

    /// [`position`](Self::position) for any layer. It is zero if nothing plays there.
    pub fn layer_position(&self, layer: usize) -> Time {
        self.clock(layer).map_or(Time::ZERO, |(clock, _)| clock.playhead.position)
    }

    /// [`speed`](Self::speed) for any layer. It is zero if nothing plays there.
    pub fn layer_speed(&self, layer: usize) -> f32 {
        self.clock(layer).map_or(0.0, |(clock, _)| clock.playhead.speed.get())
    }

    /// [`set_speed`](Self::set_speed) for any layer.
    pub fn set_layer_speed(&mut self, layer: usize, speed: f32) {
        self.change_clock(layer, |clock, _| clock.set_speed(speed));
    }

    /// A layer's weight, or 0 if there is no such layer.
    pub fn layer_weight(&self, layer: usize) -> f32 {
        match &self.mixer {
            None => f32::from(layer == 0),
            Some(mixer) => mixer.layers.get(layer).map_or(0.0, |state| state.layer.weight),
        }
    }

    /// Sets a layer's weight, clamped to 0..=1. NaN, or a layer that is not there, does nothing.
    pub fn set_layer_weight(&mut self, layer: usize, weight: f32) {
        let before = self.layer_weight(layer);
        let is_there = layer < self.mixer.as_ref().map_or(1, |mixer| mixer.layers.len());
        if is_there && !weight.is_nan() && weight != before {
            let mixer = self.mixer();
            mixer.layers[layer].layer.weight = clamp_weight(weight);
            if let Some(transition) = mixer.transition_mut(slot_of(layer)) {
                transition.weaken(if weight < before { weight / before } else { 1.0 });
            }
            self.simplify();
        }
    }

    /// Whether a crossfade of the base layer, or any inertial transition, is under way.
    pub fn is_fading(&self) -> bool {
        self.mixing().is_some_and(|mixer| mixer.layers[0].fading || mixer.has_transitions)
    }

    /// Every clip that counts in the pose, from the lowest layer up. `Display` prints the same.
    pub fn playing(&self) -> Vec<Playing> {
        let solo =
            |clip: &Clip| Playing { layer: 0, clip: clip.clone(), time: self.time(), weight: 1.0 };
        let mut playing: Vec<_> = self.solo.iter().map(solo).collect();
        for (layer, state) in self.mixing().iter().flat_map(|mixer| &mixer.layers).enumerate() {
            state.clips(None, |_, clip, ticks, weight| {
                let (time, weight) = (Time::from_ticks(ticks), weight * state.layer.weight);
                playing.push(Playing { layer, clip: clip.clone(), time, weight });
            });
            if let Some(mixer) =
                self.mixing().filter(|mixer| layer == 0 && !mixer.timeline.is_empty())
            {
                playing.iter_mut().for_each(|own| own.weight *= 1.0 - mixer.timeline.weight());
                playing.retain(|own| own.weight > 0.0);
                playing.extend(mixer.timeline.iter().map(|own| Playing {
                    layer,
                    clip: own.clip.clone(),
                    time: Time::from_ticks(own.ticks),
                    weight: own.weight,
                }));
            }
        }
        playing
    }

    /// Advances by `span` with no ECS, reports its events, and returns its root motion.
    pub fn step(&mut self, span: Time, mut on_event: impl FnMut(ClipEvent)) -> RootDelta {
        let mut root_motion = RootMotionSum::default();
        let emit = &mut |event| _ = panics::guard(|| on_event(event));
        panics::hold(|| self.advance(span, Some(&mut root_motion), emit));
        root_motion.total.into()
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
