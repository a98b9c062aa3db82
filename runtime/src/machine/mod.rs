//! State machines that choose what a player plays.

pub(crate) mod baked;
mod builder;
mod dot;
mod event;
mod graph;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
mod machine;
mod rebake;
mod rules;
#[cfg(feature = "serde")]
mod saved;
mod state;
mod step;
mod weights;
mod when;

pub use builder::MachineBuilder;
pub use event::{MachineEvent, StateEvent, StateEventKind};
pub(crate) use graph::Graph;
pub use graph::{DefaultState, StateKey};
pub use machine::{Machine, Refusal};
#[cfg(feature = "serde")]
pub use saved::SavedMachine;
pub use state::State;
pub use when::When;
