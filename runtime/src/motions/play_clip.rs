//! Motions that drive a player: starting a clip, and its layer weights and parameters.

use std::any::type_name;
use std::sync::Arc;

use super::clip_part::WRONG_PLAYER;
use super::motion::Motion;
use super::property::{Driven, Property, Source};
use super::tree::{Crossing, Leaf, Signal, Sweep};
use crate::player::{Fade, Playback, Player};
use crate::time::Time;

/// The weight of one of a [`Player`]'s layers.
pub const fn layer_weight(layer: usize) -> Property<Player, f32> {
    Property::indexed(layer, Player::layer_weight, Player::set_layer_weight).at_path("layer_weight")
}

/// One of a [`Player`]'s parameters.
pub const fn parameter(index: usize) -> Property<Player, f32> {
    Property::indexed(index, Player::parameter, Player::set_parameter).at_path("parameter")
}

/// Fades the entity's [`Player`] to `playback`, whenever it is played over. It takes no time.
///
/// The clip starts at that very moment, however large the step. Seeking neither starts nor stops it.
/// If the player cannot play it, the motion is cancelled as for a missing component.
pub fn play_clip(playback: impl Into<Playback>, fade: impl Into<Fade>) -> Motion {
    Motion::leaf(Time::ZERO, PlayClip(Arc::new((playback.into(), fade.into()))))
}

struct PlayClip(Arc<(Playback, Fade)>);

impl Leaf for PlayClip {
    fn cross(&self, sweep: &mut Sweep<'_>, _: usize, _: Time, crossing: Crossing) {
        if crossing.flags.silent {
            return;
        }
        let (playback, fade) = &*self.0;
        let is_on_timeline = matches!(sweep.target.source, Source::One(_));
        let Some(player) = sweep.target.get::<Player>() else {
            return sweep.note_missing(type_name::<Player>());
        };
        if !is_on_timeline {
            // Only the step knows how much of its time is left.
            sweep.report(Signal::PlayClip(self.0.clone()), crossing.flags);
        } else if player.start(0, Some(playback), *fade).is_err() {
            sweep.note_missing(WRONG_PLAYER);
        }
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        visit(Driven::anywhere_in::<Player>());
    }
}
