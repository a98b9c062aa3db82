//! Running motions, bound to entities.
//!
//! Each lives in a dense pool: single tweens in one for each property, and trees in another. A step
//! runs the pools one after another. That is the order in which an entity's motions were started
//! unless the registry says otherwise, and the motions for which it does are stepped afterwards, in
//! turn. All of it is on the calling thread, so no two threads ever reach for one component.

// Each imports only from the blocks above it.
mod clock;
mod event;
mod handle;
mod lists;
mod registry;
mod reports;
mod state;
mod waiters;

// The pools.
mod curved_tween;
mod pool;
mod single_tween;
mod spring;
mod trees;
mod tweens;
mod view;

pub(super) mod motions;

// What can be done with them.
mod clips;
mod control;
mod interrupt;
pub(super) mod play;
mod rewrite;
mod settle;
mod snapshot;
mod step;
mod touched;

pub(crate) use clock::Command;
pub(crate) use event::Happening;
pub use event::{Cancellation, MotionEvent, MotionEventKind};
pub use handle::{MotionGroup, MotionHandle, MotionSelection, MotionStatus, MotionTag};
pub(crate) use motions::{Motions, Touched};
pub use play::Playable;
pub(crate) use snapshot::MotionsSnapshot;
