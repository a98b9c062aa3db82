//! What happens to motions.

use std::sync::Arc;

use super::handle::MotionHandle;
use crate::entity::Entity;
use crate::player::ClipEvent;

/// Something that happened to a motion.
///
/// A step's events are in order of time, and then in the order their motions were started.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionEvent {
    /// The motion.
    pub handle: MotionHandle,
    /// The entity that it is played on, or that the part with the marker or the loop is on.
    pub entity: Option<Entity>,
    /// What happened.
    pub kind: MotionEventKind,
}

/// What happened to a motion. Each playing ends with one `Finished` or one `Cancelled`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MotionEventKind {
    /// It took its first step, or its first since a restart.
    Started,
    /// A repeat that is inside no other went into this pass, counted from 0.
    Looped(u64),
    /// It passed the marker of this name.
    Marker(Arc<str>),
    /// It reached its end, or its start if it was playing backwards.
    Finished,
    /// It stopped where it was.
    Cancelled(Cancellation),
}

/// Why a motion did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cancellation {
    /// [`cancel`](crate::MotionControl::cancel) was called.
    #[error("the motion was cancelled")]
    Requested,
    /// One of its entities was despawned.
    #[error("the motion's entity was despawned")]
    Despawned,
    /// One of its entities has no component of the type named.
    #[error("the motion's entity has no {0}")]
    MissingComponent(&'static str),
    /// For awaits alone: the handle was stale, a restore undid the motion, or the animator was
    /// reset or dropped.
    #[error("the motion no longer exists")]
    Gone,
    /// Another motion [replaced](crate::MotionControl::replace_others) it.
    #[error("another motion replaced the motion")]
    Replaced,
}

/// What motions give a step to report.
#[derive(Clone)]
pub(crate) enum Happening {
    Motion(MotionEvent),
    /// A clip on a timeline passed an event.
    Clip(Entity, ClipEvent),
}
