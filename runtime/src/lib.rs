//! Fast skeletal animation, tweens and state machines for games, played from baked glTF.

mod error;
mod math;
mod time;

pub mod motion;

#[cfg(feature = "ecs")]
mod ecs;

#[cfg(feature = "ecs")]
pub use {ecs::*, hecs};

pub use error::Error;
pub use math::{Matrix, Transform};
pub use time::{Ease, Repeat, Time, secs};
