//! Makes motion databases of the takes that a graph's states match from.
//!
//! The takes are chosen and mirrored (`selection`), and each gets a `ground` path as its root motion and has
//! its `flaws` marked. The `features` of the frames that are left are then stored under a `tree`.

mod coverage;
mod database;
mod features;
mod flaws;
mod gaits;
mod ground;
mod selection;
mod settings;
mod smoothing;
mod tree;
mod walker;

pub(crate) use coverage::Coverage;
pub(super) use ground::follow_ground;
pub(super) use selection::Selection;
pub(crate) use settings::{Matching, TaggedSpan, Weights};
pub(super) use walker::Walker;
