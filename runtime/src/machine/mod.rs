//! State machines that choose what a player plays.

pub(crate) mod baked;
mod builder;
mod dot;
mod event;
mod explain;
mod graph;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
mod machine;
mod matching;
mod notes;
pub(crate) mod outline;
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
pub use explain::Verdict;
pub(crate) use graph::Graph;
pub use graph::{DefaultState, StateKey};
pub use machine::{Machine, Refusal};
#[cfg(feature = "writer")]
pub use notes::Cause;
pub use notes::Note;
#[cfg(feature = "serde")]
pub use saved::SavedMachine;
pub use state::State;
pub use when::When;
