//! The runtime's components as Bevy's. Each derefs to the one that it wraps.

use bevy::prelude::*;
use bytemuck::TransparentWrapper;

macro_rules! components {
    ($($(#[$meta:meta])* $name:ident($(#[$field:meta])?),)*) => {$(
        #[derive(Component, Clone, Deref, DerefMut, Reflect, TransparentWrapper)]
        $(#[$meta])*
        #[doc = concat!("\n\nIts calls are those of [`animbake::", stringify!($name), "`].")]
        #[type_path = "bevy_animbake"]
        #[repr(transparent)]
        pub struct $name($(#[$field])? pub animbake::$name);
    )*};
}

// `reflection.rs` has the rest of how they are reflected.
components! {
    /// What an entity plays. An [`Animated`](crate::Animated) entity has one once its blobs have loaded.
    #[derive(Debug)]
    #[reflect(Clone, Debug, from_reflect = false)]
    Player(#[reflect(ignore)]),
    /// A character's transforms, weights and matrices. It arrives with the [`Player`].
    #[derive(Debug)]
    #[reflect(Clone, Debug, from_reflect = false)]
    Pose(#[reflect(ignore)]),
    /// Chooses what the [`Player`] plays. See [`Animated::with_machine`](crate::Animated::with_machine).
    #[derive(Debug)]
    #[reflect(Clone, Debug, from_reflect = false)]
    Machine(#[reflect(ignore)]),
    /// IK, feet on the ground, spring bones and other changes to the [`Pose`] after blending. See
    /// [`Animated::with_modifier`](crate::Animated::with_modifier).
    #[derive(Debug, Default)]
    #[reflect(Clone, Debug, from_reflect = false)]
    Modifiers(#[reflect(ignore)]),
    /// Moves the entity's `Transform` by its clips, or reports how far they would.
    #[derive(Debug)]
    #[reflect(opaque)]
    #[reflect(Component, Clone, Debug, Serialize, Deserialize)]
    RootMotion(),
    /// Bends root motion to end at a target.
    #[derive(Debug, Default)]
    #[reflect(Component, Clone, Debug, Default)]
    RootWarp(#[reflect(ignore)]),
    /// Makes time pass at another rate for one entity.
    #[derive(Default)]
    #[reflect(opaque)]
    #[reflect(Component, Clone, Debug, Default, Serialize, Deserialize)]
    TimeScale(),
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

    /// [`animbake::TimeScale::set`], which `Reflect::set` would hide.
    pub fn set(&mut self, scale: f32) {
        self.0.set(scale);
    }
}

impl std::fmt::Debug for TimeScale {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TimeScale({})", self.get())
    }
}

impl RootWarp {
    /// [`animbake::RootWarp::set`], which `Reflect::set` would hide.
    pub fn set(&mut self, window: &str, place: impl Into<[f32; 3]>, heading: Option<f32>) {
        self.0.set(window, place, heading);
    }
}
