//! What motion matching needs of a player's base layer.

use super::pace::Pace;
use super::player::Player;
use super::source::Source;
use super::transition::{Look, slot_of};
use crate::asset::{Clip, ExactRootDelta};
use crate::time::Time;

impl Player {
    /// The clip that has been given a pace, and its time, until anything else is played there.
    #[inline]
    pub(crate) fn paced(&self) -> Option<(&Clip, Time)> {
        let source = self.source(0).filter(|source| source.pace.is_some())?;
        Some((source.subject.clip(), source.clock.time(source.length)))
    }

    /// Whether there is such a clip.
    #[inline]
    pub(crate) fn is_paced(&self) -> bool {
        self.source(0).is_some_and(|source| source.pace.is_some())
    }

    /// Has its clip play at `rate`, and move the character at `pace`.
    #[inline]
    pub(crate) fn set_pace(&mut self, pace: Pace, rate: f32) {
        let mixer = self.mixer();
        let Some(source) = &mut mixer.layers[0].current else { return };
        let pace = Some(pace).filter(Pace::is_sound).unwrap_or_default();
        source.pace = Some(pace);
        source.clock.set_speed(rate);
        // A transition leaves a pace alone, but may outlast it.
        if let Some(transition) = mixer.transition_mut(slot_of(0)) {
            let [x, z] = pace.velocity.map(f64::from);
            transition.travel.delta = ExactRootDelta { offset: [x, 0.0, z], yaw: pace.turn.into() };
        }
    }

    /// How its base layer is moving the character.
    pub(crate) fn present_pace(&mut self, look: Look) -> Pace {
        self.mixer().layers[0].current.iter_mut().for_each(Source::drop_tug);
        let ExactRootDelta { offset: [x, _, z], yaw } =
            self.mixer().travel_per_second(0, look).delta;
        self.simplify();
        Pace { velocity: [x as f32, z as f32], turn: yaw as f32, ..Pace::default() }
    }

    /// How much of the base layer's travel the timeline and the layers above let through.
    #[inline]
    pub(crate) fn base_share(&self) -> f32 {
        let hidden = self.mixing().map_or(0.0, |mixer| mixer.timeline.mean_weight);
        self.timeline_share_of_travel() * (1.0 - hidden)
    }
}
