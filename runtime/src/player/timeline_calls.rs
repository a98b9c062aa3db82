//! The calls with which motions show clips on a player, over its base layer.

use super::event::ClipEvent;
use super::layer_state::Above;
use super::mixer::Mixer;
use super::player::Player;
use super::timeline::{Showing, TimelineClip};
use super::transition::WHOLE_PLAYER;
use crate::time::Time;

impl Player {
    #[inline(always)]
    pub(crate) fn shows_timeline(&self) -> bool {
        self.mixing().is_some_and(|mixer| !mixer.timeline.is_empty())
    }

    /// Whether it has clips on its timeline, even if they count for nothing.
    #[inline(always)]
    pub(crate) fn has_timeline(&self) -> bool {
        self.mixing().is_some_and(|mixer| !mixer.timeline.is_idle())
    }

    /// Shows those of a motion's `clips` that are of its rig.
    pub(crate) fn show_on_timeline(
        &mut self,
        showing: Showing,
        clips: impl Iterator<Item = TimelineClip>,
    ) {
        let mixer = self.mixer();
        let was_hidden = mixer.timeline.weight() == 1.0;
        mixer.timeline.show(showing, clips.filter(|own| *own.clip.own_rig() == mixer.rig));
        // A fade from a pose lies over every layer, and was measured against clips that are now hidden.
        if !was_hidden && mixer.timeline.weight() == 1.0 {
            mixer.end_transition(WHOLE_PLAYER);
        }
        self.simplify();
    }

    /// It comes before the player's own advance by `span`.
    #[inline(always)]
    pub(crate) fn advance_timeline(&mut self, span: Time, emit: &mut dyn FnMut(ClipEvent)) {
        if self.has_timeline() {
            self.settings().timeline.advance(span, emit);
        }
    }

    /// Takes in an event of a clip on its timeline, and tells whether to report it.
    pub(crate) fn hear_timeline(&mut self, event: &mut ClipEvent) -> bool {
        let Mixer { layers, timeline, .. } = self.mixer();
        let above = Above { layers: &layers[1..], timeline: None };
        event.weight *= above.lets_through(&event.clip, &layers[0].layer, &|| Time::ZERO);
        timeline.pair(event)
    }

    /// How much of the timeline's root motion its upper layers leave.
    pub(crate) fn timeline_share_of_travel(&self) -> f32 {
        let Some(mixer) = self.mixing() else { return 1.0 };
        let above = mixer.root_motion_layers().filter(|&(number, _)| number > 0);
        above.map(|(number, _)| 1.0 - mixer.cover(number, Time::ZERO)).product()
    }
}
