//! The CPU's side of posing on the GPU: the marker, and programs and clips as plain words.
//!
//! A step only empties such a character's pose, and solves what its modifiers remember. Its program is written
//! afterwards, when a renderer asks for a [`Frame`].

mod chains;
mod encode;
mod frame;
mod group;
mod marker;
mod read;
mod recent;
mod shape;
mod tables;

pub(crate) use chains::{ChainJob, ChainMemory, Chains};
pub use frame::Frame;
pub use group::{Batch, Group};
pub use marker::OnGpu;
pub(crate) use marker::settle;
pub(crate) use read::Drawn;
pub use shape::{Settings, Shape};
