//! The step: its clock, its events, and what is drawn between two fixed steps.

pub(crate) mod animator;
pub(crate) mod events;
mod hooks;
pub(crate) mod interpolation;
mod moves;
mod players;
mod real_time;

pub(crate) mod public {
    pub use super::animator::Animator;
    pub use super::events::{ClipEvent, MotionEvent, StateEvent};
    pub use super::real_time::RealTime;
    pub use crate::plugin::{AfterModifiers, AnimbakePlugin, AnimbakeSystems, BeforeModifiers};
}

pub(crate) mod prelude {
    pub use animbake::{ClipEventKind, secs};

    pub use super::public::{Animator, AnimbakePlugin, AnimbakeSystems, RealTime};
    pub use super::public::{ClipEvent, MotionEvent, StateEvent};
}
