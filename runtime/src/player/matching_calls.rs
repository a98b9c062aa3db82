//! What motion matching needs of a player's base layer.

use super::player::Player;
use super::root_velocity::RootVelocity;
use super::source::Source;
use super::transition::{Look, slot_of};
use crate::asset::{Clip, ExactRootDelta};
use crate::time::Time;

impl Player {
    /// The clip that has been given a root velocity, and its time, until anything else is played there.
    #[inline]
    pub(crate) fn matched_clip(&self) -> Option<(&Clip, Time)> {
        let source = self.source(0).filter(|source| source.root_velocity.is_some())?;
        Some((source.subject.clip(), source.clock.time(source.length)))
    }

    /// Has its clip play at `rate`, and move the character at the velocity of `root`.
    #[inline]
    pub(crate) fn set_root_velocity(&mut self, root: RootVelocity, rate: f32) {
        let mixer = self.mixer();
        let Some(source) = &mut mixer.layers[0].current else { return };
        let root = Some(root).filter(RootVelocity::is_sound).unwrap_or_default();
        source.root_velocity = Some(root);
        source.clock.set_speed(rate);
        // A transition leaves a root velocity alone, but may outlast it.
        if let Some(transition) = mixer.transition_mut(slot_of(0)) {
            let [x, z] = root.velocity.map(f64::from);
            transition.travel.delta = ExactRootDelta { offset: [x, 0.0, z], yaw: root.turn.into() };
        }
    }

    /// How its base layer is moving the character.
    pub(crate) fn root_velocity(&mut self, look: Look) -> RootVelocity {
        self.mixer().layers[0].current.iter_mut().for_each(Source::drop_tug);
        let ExactRootDelta { offset: [x, _, z], yaw } =
            self.mixer().travel_per_second(0, look).delta;
        self.simplify();
        RootVelocity { velocity: [x as f32, z as f32], turn: yaw as f32, ..RootVelocity::default() }
    }

    /// How much of the base layer's travel the timeline and the layers above let through.
    #[inline]
    pub(crate) fn base_share(&self) -> f32 {
        let hidden = self.mixing().map_or(0.0, |mixer| mixer.timeline.mean_weight);
        self.timeline_share_of_travel() * (1.0 - hidden)
    }
}
