//! Running motions, bound to entities.
//!
//! Each lives in a dense pool: lone tweens in one for each property, and trees in another. A step
//! runs the pools one after another, each on many threads. That is the order in which an entity's
//! motions were started unless the [`Registry`] says otherwise, and the motions for which it does
//! are stepped afterwards, in turn.

pub(crate) mod actions;
mod callbacks;
mod clock;
mod control;
mod event;
mod handle;
mod lone;
mod play;
mod pool;
mod reach;
mod registry;
mod snapshot;
mod step;
mod trees;
mod tweens;

use callbacks::{Due, Waiters, Watcher};
use clock::Report;
use pool::{Key, Pool};
use registry::Registry;
pub(super) use snapshot::MotionsSnapshot;
use step::GroupClock;

use crate::Ease;
use public::{MotionEvent, MotionHandle};

/// What the crate's root exports from here.
pub(super) mod public {
    pub use super::control::MotionControl;
    pub use super::event::{Cancellation, MotionEvent, MotionEventKind};
    pub use super::handle::{MotionGroup, MotionHandle, MotionSelection, MotionStatus, MotionTag};
    pub use super::play::Playable;
    pub(crate) use super::{actions, reach::Reach};
}

#[derive(Default)]
pub(super) struct Motions {
    pools: Vec<(Key, Box<dyn Pool>)>,
    ledger: Ledger,
    waiters: Waiters,
    /// Scratch: each thread's reports, and the motions that are selected.
    reports: Vec<Vec<Report>>,
    selected: Vec<MotionHandle>,
}

/// What a snapshot copies, besides the pools.
#[derive(Default)]
struct Ledger {
    registry: Registry,
    default_ease: Ease,
    groups: Vec<GroupClock>,
    /// The motions that are not stepped with their pools, in the order they were started.
    in_turn: Vec<MotionHandle>,
    /// Finished motions, kept for their last value until the step after the one that reports them.
    retired: Vec<MotionHandle>,
    /// How many of `retired` have been reported.
    reported: usize,
    /// For the end of this step, or of the next if there is none under way.
    events: Vec<MotionEvent>,
    due: Vec<Due>,
    watchers: Vec<Watcher>,
}
