//! What a game tells its characters.

pub(crate) mod animated;
mod calls;
pub(crate) mod clips;
pub(crate) mod components;
pub(crate) mod play;

use bevy::prelude::*;

use crate::plugin::Systems;

pub(crate) mod public {
    pub use super::animated::Animated;
    pub use super::clips::Clips;
    pub use super::components::{
        Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale,
    };
    pub use super::play::Play;
}

pub(crate) mod prelude {
    pub use animbake::{BlendSpace, Fade, Layer, Mask, When};

    pub use super::public::*;
}

pub(crate) fn plugin(_: &mut App) {}

/// They run in `Prepare`, once reloads have been followed.
pub(crate) fn prepare() -> Systems {
    calls::make_calls.into_configs()
}
