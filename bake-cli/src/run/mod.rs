//! Plays a graph with no program: `animbake run`, and the scripted runs of a manifest.

#[cfg(feature = "cli")]
mod expect;
#[cfg(feature = "cli")]
mod play;
mod script;

#[cfg(feature = "cli")]
pub(crate) use expect::faults;
#[cfg(feature = "cli")]
pub(crate) use play::{Played, Run};
pub(crate) use script::{Script, Set, Steer};
