//! A state machine that chooses what a player plays.

mod builder;
mod dot;
mod event;
mod graph;
mod requests;
#[cfg(feature = "serde")]
mod saved;
mod step;

pub use builder::{MachineBuilder, State, When};
pub use event::{MachineEvent, StateEvent, StateEventKind};
pub(crate) use graph::Graph;
pub use graph::{DefaultState, StateKey};
pub use requests::{Machine, Refusal};
#[cfg(feature = "serde")]
pub use saved::SavedMachine;
