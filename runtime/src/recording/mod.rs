//! What the recorder keeps of each step, and the file that it writes. `docs/format.md` specifies that.
//!
//! A step is its program, with what the machines decided. What modifiers and the game then wrote over
//! the pose is kept as they left it, so a replay runs none of their code and outlasts any change to it.

#![cfg_attr(not(feature = "writer"), allow(dead_code, reason = "the command reads recordings"))]

mod container;
mod definition;
mod ops;
mod read;
mod records;
mod replay;
mod ring;
mod save;
mod schema;
mod step;
mod stream;
mod track;

pub(crate) use records::EventKind;
pub(crate) use ring::Instant;
pub(crate) use save::to_bytes;
pub(crate) use track::Track;

#[cfg(feature = "writer")]
pub(crate) mod public {
    pub use super::container::RecordingProblem;
    pub use super::read::{Character, Recording, Source};
    pub use super::records::EventKind;
    pub use super::step::{MachineStep, PlayedClip, Search, Step, Value, WeighedFrame};
    pub use crate::machine::outline::*;
    pub use crate::machine::{Cause, Note, Verdict};
    pub use crate::modify::{Target, TargetKind};
}
