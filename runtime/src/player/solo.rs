//! A player's two forms, and the calls that hide which one it has.
//!
//! A player that shows one clip and nothing else is *solo*: that clip and its clock are in the player
//! itself, and a step reads no heap. It goes solo again whenever it can, and keeps its mixer meanwhile
//! for its parameters, its idle layers and its memory.

use std::sync::Arc;

use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::packed_clock::can_play_solo;
use super::reloads::Reloads;
use super::source::Source;
use super::{Playback, Player, RootWarp, Subject};
use crate::asset::{Clip, Rig};
use crate::time::{Clock, Length};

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
