//! Running motions, bound to entities.
//!
//! Each lives in a dense pool: lone tweens in one for each property, and trees in another. A step
//! runs the pools one after another. That is the order in which an entity's motions were started
//! unless the [`Registry`] says otherwise, and the motions for which it does are stepped afterwards,
//! in turn. All of it is on the calling thread, so no two threads ever reach for one component.

mod callbacks;
mod chains;
mod clips;
mod clock;
mod control;
mod event;
mod handle;
mod interrupt;
mod lone_kinds;
mod over_clips;
mod play;
mod pool;
mod registry;
mod reports;
mod snapshot;
mod sprung;
mod step;
mod touched;
mod trees;
mod tweens;
mod view;
mod waiters;

use callbacks::{Due, Watcher};
pub(crate) use chains::Involvement;
pub(crate) use clock::Command;
pub(crate) use event::Happening;
pub use event::{Cancellation, MotionEvent, MotionEventKind};
pub use handle::{MotionGroup, MotionHandle, MotionSelection, MotionStatus, MotionTag};
pub use play::Playable;
use pool::{Pool, PoolKey};
use registry::Registry;
use reports::Reports;
pub(crate) use snapshot::MotionsSnapshot;
use step::GroupClock;
pub(crate) use touched::Touched;
use waiters::Waiters;

use super::driven::Driven;
use super::wobble::Wobbles;
use crate::entity::Entity;
use crate::time::Ease;

/// It is `pub` only so that the sealed half of [`Playable`] can name it.
#[derive(Default)]
pub struct Motions {
    pools: Vec<(PoolKey, Box<dyn Pool>)>,
    state: SharedState,
    waiters: Waiters,
    /// Tests set it, to compare the second ways of stepping with the first.
    pub(crate) caches_off: bool,
    /// The groups that a restore leaves alone.
    left_out: Vec<MotionGroup>,
    /// What the last call that moved motions outside a step may have written.
    touched: Vec<Touched>,
    /// The motions that the last step finished, or that the last command moved.
    just_moved: Vec<MotionHandle>,
    over_clips: Vec<MotionHandle>,
    /// Scratch, for a step, a selection, a replacement, clips and a restore.
    reports: Reports,
    selected: Vec<MotionHandle>,
    replacing: (Vec<(Entity, Driven)>, Vec<MotionHandle>),
    with_clips: Vec<MotionHandle>,
    before_restore: SharedState,
    survivors: Vec<snapshot::Survivor>,
}

/// What belongs to no one pool. A snapshot copies it with them.
#[derive(Default)]
struct SharedState {
    registry: Registry,
    default_ease: Ease,
    groups: Vec<GroupClock>,
    wobbles: Wobbles,
    /// The motions that are not stepped with their pools, in the order they were started.
    in_turn: Vec<MotionHandle>,
    /// Finished motions, kept for their last value until the step after the one that reports them.
    retired: Vec<MotionHandle>,
    /// How many of `retired` have been reported.
    reported: usize,
    /// What has happened since the last step, for the next to report.
    events: Vec<(MotionGroup, Happening)>,
    due: Vec<(MotionGroup, Due)>,
    watchers: Vec<Watcher>,
}
