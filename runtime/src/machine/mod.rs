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
pub use event::{StateEvent, StateEventKind};
pub(crate) use graph::Graph;
pub use graph::StateKey;
pub use requests::{DefaultState, Machine, Refusal};
#[cfg(feature = "serde")]
pub use saved::SavedMachine;
#[cfg(feature = "ecs")]
pub(crate) use step::Listener;
