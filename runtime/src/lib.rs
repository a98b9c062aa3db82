//! Fast skeletal animation, tweens and state machines for games, played from baked glTF.

// A module imports only from those above it.
mod error;
mod math;

mod time;

mod blob;

mod asset;

mod pose;

mod player;

pub mod motion;

mod machine;

mod reload;

#[cfg(feature = "ecs")]
mod ecs;

pub use asset::{Clip, Library, Marker, Retarget, Rig, RootDelta};
#[cfg(feature = "writer")]
#[doc(hidden)]
pub use blob::write;
pub use error::{BlobProblem, Error};
pub use machine::{DefaultState, Machine, MachineBuilder, Refusal, State, StateKey, When};
pub use machine::{StateEvent, StateEventKind};
pub use math::{Matrix, Transform};
pub use player::{
    BlendSpace, ClipEvent, ClipEventKind, Fade, Layer, Playback, Player, Playing, Sampler,
};
pub use pose::{Detail, IkGoal, Mask, Pose, Simd, Skin};
pub use reload::{LibraryFile, Reload};
pub use time::{Ease, Repeat, Time, secs};
#[cfg(feature = "ecs")]
pub use {ecs::*, hecs};
#[cfg(feature = "serde")]
pub use {machine::SavedMachine, player::SavedPlayer};
