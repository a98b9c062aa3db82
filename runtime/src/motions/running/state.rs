//! What belongs to no one pool: the registry, the groups' clocks, and the events and callbacks to come.
//!
//! A callback takes the animator and the world as `dyn Any`, since only the step knows their types. It
//! is an `Fn` behind an `Arc`, so that a snapshot can share it.

use std::any::Any;
use std::sync::Arc;

use super::clock::Clock;
use super::event::{Happening, MotionEvent};
use super::handle::{MotionGroup, MotionHandle};
use super::registry::{Entry, OnEvent, Registry};
use crate::entity::Entity;
use crate::motions::property::Effects;
use crate::motions::tree::Cue;
use crate::time::{Ease, Speed};

/// A snapshot copies it with the pools.
#[derive(Default)]
pub(super) struct SharedState {
    pub registry: Registry,
    pub default_ease: Ease,
    pub groups: Vec<GroupClock>,
    /// The motions that are not stepped with their pools, in the order they were started.
    pub in_turn: Vec<MotionHandle>,
    /// Finished motions, kept for their last value until the step after the one that reports them.
    pub retired: Vec<MotionHandle>,
    /// What has happened since the last step, for the next of its group to report.
    pub events: Vec<(MotionGroup, Happening)>,
    pub due: Vec<(MotionGroup, PendingCall)>,
    pub watchers: Vec<Watcher>,
    /// The entities that a group's clips have moved since the last plain step, each with whether a step of that
    /// group has reported it.
    pub moved_roots: Vec<(MotionGroup, Entity, bool)>,
}

#[derive(Clone, Copy)]
pub(super) struct GroupClock {
    pub speed: Speed,
    pub remainder: u32,
    /// A plain step leaves it alone.
    pub separate: bool,
}

impl Default for GroupClock {
    fn default() -> Self {
        Self { speed: Speed::NORMAL, remainder: 0, separate: false }
    }
}

/// Whether a step of `only` one group, or else a plain step, is one of `group`.
pub(super) fn is_stepped(
    groups: &[GroupClock],
    group: MotionGroup,
    only: Option<MotionGroup>,
) -> bool {
    let is_separate = || groups.get(usize::from(group.0)).is_some_and(|clock| clock.separate);
    only.map_or_else(|| !is_separate(), |only| only == group)
}

pub(super) type OnMove = Arc<dyn Fn(&mut dyn Any, &mut dyn Any, MotionHandle) + Send + Sync>;

/// A callback for each step in which a motion has moved.
#[derive(Clone)]
pub(super) struct Watcher {
    pub handle: MotionHandle,
    /// The position that it last heard of.
    pub position: i64,
    pub callback: OnMove,
}

/// A call to be made at the end of a step.
#[derive(Clone)]
pub(crate) enum PendingCall {
    Moved(OnMove, MotionHandle),
    Event(OnEvent, MotionEvent),
    Cue(Cue, Option<Entity>),
}

impl PendingCall {
    pub fn call(&self, animator: &mut dyn Any, world: &mut dyn Any) {
        match self {
            Self::Moved(callback, handle) => callback(animator, world, *handle),
            Self::Event(callback, event) => callback(animator, world, event),
            Self::Cue(callback, entity) => callback(animator, world, *entity),
        }
    }
}

impl SharedState {
    /// Enters a motion that is starting, and gives its handle and its clock.
    #[inline(always)]
    pub fn register(&mut self, entry: Entry<'_>) -> (MotionHandle, Clock) {
        let entity = entry.entity;
        let (handle, in_turn) = self.registry.add(entry);
        if in_turn {
            self.in_turn.push(handle);
        }
        (handle, Clock::new(entity, handle.slot, in_turn))
    }

    #[inline]
    pub fn group(&mut self, group: MotionGroup) -> &mut GroupClock {
        let number = usize::from(group.0);
        if self.groups.len() <= number {
            self.groups.resize(number + 1, GroupClock::default());
        }
        &mut self.groups[number]
    }

    /// The motions that are stepped in turn and have `effect`, in order. For [some effects](super::registry::ALWAYS_IN_TURN) that is all.
    pub fn with_effect(&self, effect: Effects) -> impl DoubleEndedIterator<Item = MotionHandle> {
        let has_it = move |&handle: &_| {
            self.registry.get(handle).is_some_and(|record| record.effects.has(effect))
        };
        self.in_turn.iter().copied().filter(has_it)
    }

    /// A derived `clone_from` would not reuse the lists.
    pub fn copy_from(&mut self, other: &Self) {
        let Self {
            registry,
            default_ease,
            groups,
            in_turn,
            retired,
            events,
            due,
            watchers,
            moved_roots,
        } = other;
        self.registry.copy_from(registry);
        self.default_ease = *default_ease;
        self.groups.clone_from(groups);
        self.in_turn.clone_from(in_turn);
        self.retired.clone_from(retired);
        self.events.clone_from(events);
        self.due.clone_from(due);
        self.watchers.clone_from(watchers);
        self.moved_roots.clone_from(moved_roots);
    }
}
