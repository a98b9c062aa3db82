//! Fast skeletal animation, tweens and state machines for games, played from baked glTF.

mod blob;
mod error;
mod math;
mod time;

pub mod motion;

#[cfg(feature = "ecs")]
mod ecs;

#[cfg(feature = "ecs")]
pub use {ecs::*, hecs};

#[cfg(feature = "writer")]
#[doc(hidden)]
pub use blob::write;
pub use error::{BlobProblem, Error};
pub use math::{Matrix, Transform};
pub use time::{Ease, Repeat, Time, secs};
