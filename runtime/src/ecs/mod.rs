//! Components and the step, on hecs and rayon.

mod animator;
mod events;
mod motions;
mod workers;

pub use animator::Animator;
pub use events::{Event, Events};
pub use motions::public::*;
