//! What happened during a step, as data.

use std::sync::Arc;

use crate::entity::Entity;
use crate::machine::StateEvent;
use crate::motions::running::{Happening, MotionEvent};
use crate::player::ClipEvent;

/// One thing that happened during a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// An entity's player crossed an event of a clip, or finished; or a clip on a motion's timeline passed an event.
    Clip(Entity, ClipEvent),
    /// An entity's machine left or entered a state.
    State(Entity, StateEvent),
    /// Something happened to a motion.
    Motion(MotionEvent),
}

impl Event {
    #[inline]
    pub(super) fn of_motions(happening: Happening) -> Self {
        match happening {
            Happening::Motion(event) => Self::Motion(event),
            Happening::Clip(entity, event) => Self::Clip(entity, event),
        }
    }
}

/// A step's events, in an order that does not depend on threads: those of players and machines,
/// entity by entity, and then those of motions.
///
/// It borrows nothing, so the loop over it may use the animator and the world. Drop it before the
/// next step, or that step allocates a new list.
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Animator, Event, Time, hecs::World};
/// # let mut world = World::new();
/// # let mut animator = Animator::new();
///
/// for event in &animator.step(&mut world, Time::hz(60)) {
///     if let Event::Clip(entity, event) = event {
///         println!("{entity:?} has come to {}", event.name());
///     }
/// }
/// # }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events(pub(super) Arc<Vec<Event>>);

impl std::ops::Deref for Events {
    type Target = [Event];
    fn deref(&self) -> &[Event] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Events {
    type Item = &'a Event;
    type IntoIter = std::slice::Iter<'a, Event>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
