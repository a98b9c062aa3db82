//! The clips that motions show on a player, over its base layer.

use super::Player;
use super::mixer::{Mixer, TimelineClip};

impl Player {
    #[inline(always)]
    pub(crate) fn shows_timeline(&self) -> bool {
        self.mixing().is_some_and(|mixer| !mixer.timeline.is_empty())
    }

    pub(crate) fn clear_timeline(&mut self) {
        self.mixer.iter_mut().for_each(|mixer| mixer.timeline.clear());
        self.simplify();
    }

    /// Clears it unless motions have shown it anew since the last call.
    #[inline(always)]
    pub(crate) fn expire_timeline(&mut self) {
        if self.shows_timeline() && !std::mem::take(&mut self.settings().is_timeline_new) {
            self.clear_timeline();
        }
    }

    /// Shows a clip of its rig over those that started before, which keep `room` of the weight at most.
    pub(crate) fn show_on_timeline(&mut self, clip: TimelineClip, room: f32) {
        let mixer = self.mixer();
        mixer.is_timeline_new = true;
        if clip.has_ended && mixer.timeline.iter().any(|earlier| !earlier.has_ended) {
            return;
        }
        let earlier = mixer.timeline_weight();
        if earlier > room {
            mixer.timeline.iter_mut().for_each(|clip| clip.weight *= room / earlier);
        }
        mixer.timeline.push(clip);
        mixer.timeline.retain(|clip| clip.weight > 0.0);
        self.simplify();
    }
}

impl Mixer {
    /// How much of the base layer the timeline hides.
    pub(super) fn timeline_weight(&self) -> f32 {
        let total: f32 = self.timeline.iter().map(|clip| clip.weight).sum();
        if total > 0.99999 { 1.0 } else { total }
    }
}
