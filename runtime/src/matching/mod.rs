//! Motion matching: a search that tells a player what to play.
//!
//! Thirty times a second the `matcher` has its `driver` move a `trajectory` towards the game's `steering`, and make
//! an `adjustment` of the take towards that. A few times a second it predicts the trajectory, and the `search` finds
//! the frame of the `database` that best goes on from the present pose along it.

mod adjustment;
mod database;
mod driver;
mod foot_lock;
mod gait;
mod ground;
mod matcher;
mod query;
mod report;
#[cfg(feature = "serde")]
mod saved;
mod search;
mod steering;
mod trajectory;

pub use database::MotionDatabase;
pub(crate) use matcher::Matcher;
pub(crate) use query::Query;
pub(crate) use report::Report;
pub use report::{Candidate, MotionMatch};
#[cfg(feature = "serde")]
pub(crate) use saved::SavedMatcher;
pub use steering::Steering;
