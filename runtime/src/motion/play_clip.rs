//! Motions that drive a player: starting a clip, and its layer weights and parameters.

use std::any::type_name;

use super::clip_part::WRONG_PLAYER;
use super::motion::Motion;
use super::property::driven::Driven;
use super::property::property::Property;
use super::tree::node::Leaf;
use super::tree::sweep::{Crossing, Sweep};
use crate::player::{Fade, Playback, Player};
use crate::time::Time;

/// The weight of one of a [`Player`]'s layers. A tween of it shows from the next step's pose on.
pub const fn layer_weight(layer: usize) -> Property<Player, f32> {
    Property::indexed(layer, Player::layer_weight, Player::set_layer_weight).at_path("layer_weight")
}

/// One of a [`Player`]'s parameters. A tween of it shows from the next step's pose on.
pub const fn parameter(index: usize) -> Property<Player, f32> {
    Property::indexed(index, Player::parameter, Player::set_parameter).at_path("parameter")
}

/// Fades the entity's [`Player`] to `playback`, whenever it is played over. It takes no time.
///
/// The clip starts with the next step, so that none of its events is missed. Seeking neither starts
/// nor stops it. If the player cannot play it, the motion is cancelled as for a missing component.
pub fn play_clip(playback: impl Into<Playback>, fade: impl Into<Fade>) -> Motion {
    Motion::leaf(Time::ZERO, PlayClip(playback.into(), fade.into()))
}

struct PlayClip(Playback, Fade);

impl Leaf for PlayClip {
    fn cross(&self, sweep: &mut Sweep<'_>, _: usize, _: Time, crossing: Crossing) {
        if crossing.manner.silent {
            return;
        }
        let missing = match sweep.target.get::<Player>() {
            Some(player) => player.start(0, Some(&self.0), self.1).err().map(|_| WRONG_PLAYER),
            None => Some(type_name::<Player>()),
        };
        sweep.missing = sweep.missing.or(missing);
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        visit(Driven::anywhere_in::<Player>());
    }
}
