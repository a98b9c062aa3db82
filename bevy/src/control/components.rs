//! The runtime's components as Bevy's. Each derefs to the one that it wraps.

use bevy::prelude::*;
use bytemuck::TransparentWrapper;

macro_rules! components {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[doc = concat!("\n\nIts calls are those of [`animbake::", stringify!($name), "`].")]
        #[derive(Component, Clone, Debug, Deref, DerefMut, TransparentWrapper)]
        #[repr(transparent)]
        pub struct $name(pub animbake::$name);
    )*};
}

components! {
    /// What an entity plays. An [`Animated`](crate::Animated) entity has one once its blobs have loaded.
    Player,
    /// A character's transforms, weights and matrices. It arrives with the [`Player`].
    Pose,
    /// Chooses what the [`Player`] plays. See [`Animated::with_machine`](crate::Animated::with_machine).
    Machine,
    /// IK, feet on the ground, spring bones and other changes to the [`Pose`] after blending.
    Modifiers,
    /// Moves the entity's `Transform` by its clips, or reports how far they would.
    RootMotion,
    /// Bends root motion to end at a target.
    RootWarp,
    /// Makes time pass at another rate for one entity.
    TimeScale,
}

impl Machine {
    /// `machine`, with the player that has its layers and parameters.
    pub fn with_player(machine: animbake::Machine) -> (Self, Player) {
        let player = Player(machine.player());
        (Self(machine), player)
    }
}

impl RootMotion {
    /// Moves and turns the entity's `Transform`.
    pub fn applied() -> Self {
        Self(animbake::RootMotion::applied())
    }

    /// Leaves the entity where it is, for a character controller to read `delta`.
    pub fn reported() -> Self {
        Self(animbake::RootMotion::reported())
    }
}

impl TimeScale {
    /// A component at this scale.
    pub fn new(scale: f32) -> Self {
        Self(animbake::TimeScale::new(scale))
    }
}
