//! A player's two forms, and what the step, machines and reloads need of either.
//!
//! A player that shows one clip and nothing else is *solo*: that clip and its clock are in the player
//! itself, and a step reads no heap. It goes solo again whenever it can, and keeps its mixer meanwhile
//! for its parameters, its idle layers and its memory.

use std::sync::Arc;

use super::event_source::EventSource;
use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::packed_clock::can_play_solo;
use super::reloads::Reloads;
use super::source::Source;
use super::{
    ClipEvent, Fade, Layer, Playback, Player, RootMotionSum, RootWarp, Subject, ending, travel,
};
use crate::asset::{Clip, Rig};
use crate::simd::{prefetch, prefetch_lines};
use crate::time::{Clock, Length, Time};

const _: () = assert!(size_of::<Player>() <= 32);

impl Player {
    #[inline(always)]
    pub(crate) fn own_rig(&self) -> &Rig {
        match (&self.solo, &self.mixer) {
            (Some(clip), _) => clip.own_rig(),
            (None, Some(mixer)) => &mixer.rig,
            (None, None) => unreachable!("a player that is not solo has a mixer"),
        }
    }

    /// Its mixer, unless it is solo.
    #[inline(always)]
    pub(super) fn mixing(&self) -> Option<&Mixer> {
        self.mixer.as_deref().filter(|_| self.solo.is_none())
    }

    /// Its mixer, whose base layer is empty while it is solo.
    pub(super) fn settings(&mut self) -> &mut Mixer {
        let rig = self.solo.as_ref().map(Clip::own_rig);
        let new = || Box::new(Mixer::new(rig.expect("a player with no mixer is solo")));
        self.mixer.get_or_insert_with(new)
    }

    /// Its mixer, with all that plays in it.
    pub(super) fn mixer(&mut self) -> &mut Mixer {
        self.settings();
        let solo = self
            .solo
            .take()
            .map(|clip| Source::at(Subject::Clip(clip), self.clock.get(), [0.0; 2], 0))
            .map(|source| Source { is_as_baked: self.clock.is_as_baked(), ..source });
        let mixer = self.settings();
        if solo.is_some() {
            mixer.layers[0].current = solo;
        }
        mixer
    }

    /// Goes solo, if one clip is all that shows.
    #[inline(always)]
    pub(super) fn simplify(&mut self) {
        let Some(mixer) = &mut self.mixer else { return };
        let [base, above @ ..] = &mut mixer.layers[..] else { return };
        let Some(Source { subject: Subject::Clip(clip), clock, root_velocity: None, .. }) =
            &base.current
        else {
            return;
        };
        if base.fading || mixer.has_transitions || !above.iter().all(LayerState::is_idle) {
            return;
        }
        let has_more = !mixer.windows.0.is_empty()
            || !mixer.timeline.is_idle()
            || !mixer.cues.is_empty()
            || mixer.is_gradual;
        if base.layer.weight == 1.0 && !has_more && can_play_solo(clip, clock) {
            self.clock.set(*clock);
            if let Some(Source { subject: Subject::Clip(clip), is_as_baked, .. }) =
                base.current.take()
            {
                self.clock.set_as_baked(is_as_baked);
                self.solo = Some(clip);
            }
        }
    }

    /// The clock of what a layer is playing or fading to, and the length of its pass.
    #[inline(always)]
    pub(crate) fn clock(&self, layer: usize) -> Option<(Clock, Length)> {
        match &self.solo {
            Some(clip) => (layer == 0).then(|| (self.clock.get(), clip.length())),
            None => self.source(layer).map(|source| (source.clock, source.length)),
        }
    }

    #[inline(always)]
    pub(super) fn source(&self, layer: usize) -> Option<&Source> {
        self.mixing()?.layers.get(layer)?.current.as_ref()
    }

    /// Changes the clock of what a layer is playing or fading to, if anything.
    #[inline]
    pub(super) fn change_clock(&mut self, layer: usize, change: impl FnOnce(&mut Clock, Length)) {
        if let (Some(clip), 0) = (&self.solo, layer) {
            let mut clock = self.clock.get();
            change(&mut clock, clip.length());
            return self.clock.set(clock);
        }
        let Some((before, length)) = self.clock(layer) else { return };
        let mut clock = before;
        change(&mut clock, length);
        if clock != before {
            self.settings().amend(layer, |source| {
                source.heard.take_if(|_| {
                    clock.fresh || clock.playhead.position != before.playhead.position
                });
                source.clock = clock;
            });
        }
    }

    /// Whether a layer is playing or fading to the subject of `playback`, for as many passes.
    #[inline]
    pub(crate) fn is_playing(&self, layer: usize, playback: &Playback) -> bool {
        let is_same = match (&self.solo, &playback.subject) {
            (Some(own), Subject::Clip(clip)) => own == clip || own.name() == clip.name(),
            (Some(_), Subject::Space(_)) => false,
            (None, subject) => {
                self.source(layer).is_some_and(|source| source.subject.is_like(subject))
            }
        };
        is_same && self.clock(layer).is_some_and(|(clock, _)| playback.repeats_as(&clock))
    }

    /// The same, where clips of one name from two libraries count as different.
    pub(crate) fn is_playing_exactly(&self, layer: usize, playback: &Playback) -> bool {
        let is_same = match (&self.solo, &playback.subject) {
            (Some(own), Subject::Clip(clip)) => own == clip,
            (_, subject) => self.source(layer).is_some_and(|source| source.subject == *subject),
        };
        is_same && self.is_playing(layer, playback)
    }

    /// Tells `warp` what it is playing after a step.
    pub(crate) fn update_warp(&self, warp: &mut RootWarp) {
        warp.follow(self.mixing());
    }

    /// Drops the windows that a pass has opened on `layer`, with no event.
    pub(crate) fn forget_windows(&mut self, layer: usize, pass: i64) {
        let windows = self.mixer.iter_mut().map(|mixer| &mut mixer.windows.0);
        windows.for_each(|open| {
            open.retain(|window| (window.end.layer, window.end.pass) != (layer, pass))
        });
    }

    /// The number of a machine's `layer`, which is 0 for the base layer.
    #[inline]
    pub(crate) fn machine_layer(&self, layer: usize) -> Option<usize> {
        let Some(above) = layer.checked_sub(1) else { return Some(0) };
        let layers = self.mixer.as_ref()?.layers.iter().enumerate();
        layers.filter(|(_, state)| state.is_machines).map(|(number, _)| number).nth(above)
    }

    /// Adds those of a machine's `layers` that it lacks, above any of the game's own.
    pub(crate) fn add_machine_layers(&mut self, layers: &[Layer]) {
        let present =
            (1..=layers.len()).take_while(|&layer| self.machine_layer(layer).is_some()).count();
        for layer in &layers[present..] {
            if let Ok(number) = self.push_layer(layer.clone()) {
                self.settings().layers[number].is_machines = true;
            }
        }
    }

    /// Makes a machine's layers these, and tells whether any had another name. What plays on one goes with its name.
    pub(crate) fn arrange_machine_layers(&mut self, layers: &[Layer]) -> bool {
        let lacked = self.machine_layer(layers.len()).is_none();
        self.add_machine_layers(layers);
        let mut moves = Vec::new();
        for (index, number) in (1..).map_while(|layer| self.machine_layer(layer)).enumerate() {
            let states = &self.mixer.as_ref().expect("it has layers").layers;
            let name = layers.get(index).and_then(Layer::name);
            let is_named = |own: &LayerState| own.is_machines && own.layer.name() == name;
            let was = states.iter().position(is_named).filter(|_| name.is_some());
            if was.map_or(!is_named(&states[number]), |was| was != number) {
                let old = was.map(|was| &states[was]);
                let new = old.map(|own| &own.layer).or(layers.get(index));
                let playing = old.and_then(|own| own.current.clone());
                moves.push((number, new.cloned().unwrap_or_else(Layer::local), playing));
            }
        }
        let has_moved = lacked || !moves.is_empty();
        for (number, layer, playing) in moves {
            let _ = self.stop_layer(number, Time::ZERO);
            let state = &mut self.mixer().layers[number];
            (state.layer, state.current) = (layer, playing);
        }
        has_moved
    }

    /// Makes room for `fades` and an open window, so that the step that first needs them allocates nothing.
    pub(crate) fn reserve(&mut self, fades: impl Iterator<Item = Fade>) {
        let mixer = self.settings();
        mixer.windows.0.reserve(1);
        for fade in fades.filter(|fade| fade.duration > Time::ZERO) {
            match fade.is_inertial {
                true => mixer
                    .transitions
                    .get_or_insert_default()
                    .reserve(mixer.layers.len(), mixer.rig.layout()),
                false => mixer
                    .layers
                    .iter_mut()
                    .for_each(|layer| _ = layer.crossfade.get_or_insert_default()),
            }
        }
    }

    pub(crate) fn has_heap(&self) -> bool {
        self.mixer.is_some()
    }

    #[inline]
    pub(crate) fn reloads(&self) -> Option<&Arc<Reloads>> {
        self.mixer.as_ref()?.reloads.as_ref()
    }

    pub(crate) fn set_reloads(&mut self, reloads: Arc<Reloads>) {
        self.settings().reloads = Some(reloads);
    }

    /// Moves over to each subject that `successor` gives, and tells whether there was any.
    pub(crate) fn swap_subjects(
        &mut self,
        mut successor: impl FnMut(&Subject) -> Option<Subject>,
    ) -> bool {
        if self.solo.as_ref().is_some_and(|clip| successor(&Subject::Clip(clip.clone())).is_none())
        {
            return false;
        }
        let mut has_swapped = false;
        for source in self.mixer().sources_mut() {
            // A take that is no longer matched has lost its path, and would stand elsewhere.
            let fits = |new: &Subject| {
                let [old, new] = [&source.subject, new].map(|own| own.clip().root_motion_source());
                source.root_velocity.is_none() || old == new
            };
            if let Some(subject) = successor(&source.subject).filter(fits) {
                source.swap(subject);
                has_swapped = true;
            }
        }
        self.simplify();
        has_swapped
    }

    /// Fetches its one clip, or else its base layer.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        if let Some(clip) = &self.solo {
            prefetch_lines(&**clip.data(), 5);
        } else if let Some(mixer) = &self.mixer {
            prefetch_lines(&**mixer, 6);
            // A small vector keeps its length after its items.
            prefetch((&raw const mixer.layers).wrapping_add(1).wrapping_byte_sub(1));
        }
    }

    /// Fetches its fade and its other layers. This reads what `prefetch` fetches.
    #[inline(always)]
    pub(crate) fn prefetch_further(&self) {
        let Some(mixer) = self.mixing() else { return };
        let [base, above @ ..] = &mixer.layers[..] else { return };
        mixer.transitions().into_iter().for_each(|transitions| prefetch_lines(transitions, 6));
        if let Some(crossfade) = base.crossfade() {
            prefetch_lines(crossfade, 3);
        }
        above.iter().take(2).for_each(|layer| prefetch_lines(layer, 3));
    }

    /// Advances it if it only loops one clip with nothing to report, and gives that clip's own ticks.
    ///
    /// It is the second way to step a player, since it makes props nearly twice as fast. The tests
    /// that turn the caches off compare it with [`advance`](Self::advance).
    #[inline(always)]
    pub(crate) fn advance_plain_loop(&mut self, span: Time) -> Option<i64> {
        let clip = self.solo.as_ref().filter(|clip| clip.events().is_empty())?;
        Some(clip.length().split(self.clock.advance_plain_loop(span)?).1)
    }

    /// Advances by `span`. It works out root motion only if it is given a sum to add that to.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        span: Time,
        root_motion: Option<&mut RootMotionSum>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        self.advance_part(span, root_motion, emit);
        if self.is_gradual() {
            self.end_pieces();
        }
    }

    /// The same for a part of a step. The last part is to be followed by [`end_pieces`](Self::end_pieces).
    #[inline(always)]
    pub(crate) fn advance_part(
        &mut self,
        span: Time,
        root_motion: Option<&mut RootMotionSum>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        let span = (!self.is_paused()).then_some(span);
        let Some(clip) = &self.solo else {
            let Some(mixer) = &mut self.mixer else { return };
            if let Some(span) = span.filter(|&span| mixer.is_gradual && span > Time::ZERO) {
                return mixer.advance_in_pieces(span, root_motion, emit);
            }
            if let (Some(sum), Some(span)) = (root_motion, span) {
                sum.add_mixer(mixer, span);
            }
            mixer.advance(span, emit);
            return self.simplify();
        };
        let mut clock = self.clock.get();
        let Some(moved) = span.and_then(|span| ending::advance(&mut clock, span, clip.length()))
        else {
            return;
        };
        self.clock.set(clock);
        if moved.finished || !clip.events().is_empty() {
            EventSource { clip, layer: 0, weight: 1.0 }.sweep(clock, moved, emit);
        }
        if let Some(sum) = root_motion {
            sum.add(travel::of_clip(clip, &clock, moved));
        }
    }

    /// Its clip, while one is all that it shows.
    #[inline(always)]
    pub(crate) fn only_clip(&self) -> Option<&Clip> {
        self.solo.as_ref()
    }

    /// That clip, with its own ticks.
    #[inline(always)]
    pub(crate) fn only_moment(&self) -> Option<(&Clip, i64)> {
        let clip = self.only_clip()?;
        Some((clip, clip.timing().shown_by(&self.clock.get())))
    }

    /// [`advance_plain_loop`](Self::advance_plain_loop) for the first `players` that loop `clip`, which has
    /// been looked at. It writes their ticks, and counts them.
    #[inline(never)]
    pub(crate) fn advance_plain_loops(
        players: &mut [Self],
        clip: &Clip,
        span: Time,
        times: &mut [i64],
    ) -> usize {
        let length = clip.length();
        // Ruling out a length of zero here takes that test out of the loop.
        if length.time == Time::ZERO {
            return 0;
        }
        let pairs = players.iter_mut().zip(times);
        let advanced = pairs.map_while(|(player, ticks)| {
            player.solo.as_ref().filter(|&own| own == clip)?;
            *ticks = length.split(player.clock.advance_plain_loop(span)?).1;
            Some(())
        });
        advanced.count()
    }

    /// The node that a prop shows, unless nothing plays.
    #[inline(never)]
    pub(crate) fn prop_node(&self) -> Option<usize> {
        let mixed = || {
            if let Some(shown) = self.mixing()?.timeline.last() {
                return Some(&shown.clip);
            }
            let mut layers = self.mixing()?.layers.iter();
            let newest =
                layers.find_map(|layer| layer.current.as_ref().or(layer.outgoing().last()));
            Some(newest?.subject.clip())
        };
        let node = self.solo.as_ref().or_else(mixed)?.prop_node();
        (node < self.own_rig().node_count()).then_some(node)
    }
}

impl Clone for Player {
    fn clone(&self) -> Self {
        Self { solo: self.solo.clone(), clock: self.clock, mixer: self.mixer.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        // Comparing first spares two atomic counts, on a line that every thread shares.
        if self.solo != other.solo {
            self.solo.clone_from(&other.solo);
        }
        self.clock = other.clock;
        self.mixer.clone_from(&other.mixer);
    }
}
