//! What a game tells its characters.

pub(crate) mod animated;
mod calls;
pub(crate) mod clips;
pub(crate) mod components;
mod definitions;
mod facing;
mod modifiers;
mod places;
pub(crate) mod play;
mod queue;
mod reflection;
mod start;
mod steering;
mod subjects;

use bevy::prelude::*;

use crate::plugin::Systems;

pub(crate) mod public {
    pub use super::common::*;
    pub use super::modifiers::FootRay;
    pub use super::places::Target;
    pub use super::play::LayerKey;
}

pub(crate) mod prelude {
    pub use animbake::{BlendSpace, Fade, Layer, Mask, Steering, When};
    pub use animbake::{FootPlacement, IkChain, IkGoal, NodeEdit, PoseOverride, SpringChain};

    pub use super::common::*;
    pub use crate::plugin::BeforeModifiers;
}

mod common {
    pub use super::animated::Animated;
    pub use super::clips::Clips;
    pub use super::components::{
        Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale,
    };
    pub use super::facing::Facing;
    pub use super::modifiers::{Feet, Ground, IkTarget, IkTargets, ModifierSystems, Riding};
    pub use super::play::Play;
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(reflection::plugin);
    let turn = || facing::turn.run_if(any_with_component::<facing::Facing>);
    let by_game_time = || (modifiers::add_systems_when_needed, turn()).into_configs();
    steering::add(app, by_game_time, (turn(), modifiers::systems()).chain());
}

/// They run in `Prepare`, once reloads have been followed.
pub(crate) fn prepare() -> Systems {
    calls::make_calls.into_configs()
}
