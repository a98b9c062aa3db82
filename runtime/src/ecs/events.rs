//! What happened during a step, as data.

use std::sync::Arc;

use super::MotionEvent;

/// One thing that happened during a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Something happened to a motion.
    Motion(MotionEvent),
}

/// A step's events, in an order that does not depend on threads.
///
/// It borrows nothing, so the loop over it may use the animator and the world. Drop it before the
/// next step, or that step allocates a new list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events(pub(super) Arc<Vec<Event>>);

impl std::ops::Deref for Events {
    type Target = [Event];
    fn deref(&self) -> &[Event] {
        &self.0
    }
}
