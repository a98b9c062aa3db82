//! Callbacks, which run on the caller's thread after the step, and awaiting a motion.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};

use hecs::{Entity, World};

use super::Motions;
use super::actions::Call;
use super::control::MotionControl;
use super::event::{Cancellation, MotionEvent, MotionEventKind};
use super::handle::MotionHandle;
use crate::motion::Value;
use crate::motion::tree::Cue;
use crate::{Animator, Event};

// Callbacks are `Fn` behind an `Arc`, so that a snapshot can share them.
pub(super) type OnEvent = Arc<dyn Fn(&mut Animator, &mut World, &MotionEvent) + Send + Sync>;
type OnMove = Arc<dyn Fn(&mut Animator, &mut World, MotionHandle) + Send + Sync>;

/// A call to be made at the end of a step.
#[derive(Clone)]
pub(super) enum Due {
    Moved(OnMove, MotionHandle),
    Event(OnEvent, MotionEvent),
    Cue(Cue, Option<Entity>),
}

#[derive(Clone)]
pub(super) struct Watcher {
    handle: MotionHandle,
    /// The position that it last heard of.
    position: i64,
    callback: OnMove,
}

impl MotionControl<'_> {
    /// Calls `callback` for each of their events from now on.
    ///
    /// Callbacks run at the end of a step, in the order of the events. They may start and cancel
    /// motions and change the world, and what they start begins in the next step.
    pub fn on_event(
        &mut self,
        callback: impl Fn(&mut Animator, &mut World, &MotionEvent) + Send + Sync + 'static,
    ) -> &mut Self {
        let callback: OnEvent = Arc::new(callback);
        self.each(|_, record, _| {
            Arc::make_mut(record.callbacks.get_or_insert_default()).push(callback.clone())
        })
    }

    /// Calls `callback` when one of them finishes, as [`on_event`](Self::on_event) would.
    pub fn on_finish(
        &mut self,
        callback: impl Fn(&mut Animator, &mut World, &MotionEvent) + Send + Sync + 'static,
    ) -> &mut Self {
        self.on_event(move |animator, world, event| {
            if event.kind == MotionEventKind::Finished {
                callback(animator, world, event);
            }
        })
    }

    /// Gives `callback` the [`value`](Animator::value) after each step in which one of them has
    /// moved, the last step included. It runs before that step's other callbacks.
    pub fn on_value<V: Value>(
        &mut self,
        callback: impl Fn(&mut Animator, &mut World, V) + Send + Sync + 'static,
    ) -> &mut Self {
        let callback: OnMove = Arc::new(move |animator, world, handle| {
            if let Some(value) = animator.value(handle) {
                callback(animator, world, value);
            }
        });
        let mut watchers = std::mem::take(&mut self.motions.ledger.watchers);
        self.each(|handle, _, clock| {
            watchers.push(Watcher { handle, position: clock.position, callback: callback.clone() });
        });
        self.motions.ledger.watchers = watchers;
        self
    }
}

impl Motions {
    /// Runs the callbacks that this step's events call for.
    pub fn call_back(animator: &mut Animator, world: &mut World, _: &[Event]) {
        if animator.motions.ledger.due.is_empty() {
            return;
        }
        let mut due = std::mem::take(&mut animator.motions.ledger.due);
        for call in due.drain(..) {
            match call {
                Due::Moved(callback, handle) => callback(animator, world, handle),
                Due::Event(callback, event) => callback(animator, world, &event),
                Due::Cue(cue, entity) => {
                    if let Some(Call(call)) = cue.downcast_ref() {
                        call(animator, world, entity);
                    }
                }
            }
        }
        // What the callbacks caused waits for the next step, in the list that has grown.
        due.append(&mut animator.motions.ledger.due);
        animator.motions.ledger.due = due;
    }

    pub(super) fn announce(&mut self, event: MotionEvent) {
        if let Some(callbacks) = &self.ledger.registry[event.handle.slot].callbacks {
            self.ledger
                .due
                .extend(callbacks.iter().map(|call| Due::Event(call.clone(), event.clone())));
        }
        self.ledger.events.push(event);
    }

    /// Puts calls for the motions that have moved ahead of those for events.
    pub(super) fn queue_watchers(&mut self) {
        let ledger = &mut self.ledger;
        let events = ledger.due.len();
        ledger.watchers.retain_mut(|watcher| {
            let Some(record) = ledger.registry.get(watcher.handle) else { return false };
            let position = self.pools[record.pool as usize].1.clock(record.index as usize).position;
            if std::mem::replace(&mut watcher.position, position) != position {
                ledger.due.push(Due::Moved(watcher.callback.clone(), watcher.handle));
            }
            true
        });
        ledger.due.rotate_left(events);
    }
}

type Outcome = Result<(), Cancellation>;

#[derive(Default)]
struct Waiting {
    outcome: Option<Outcome>,
    waker: Option<Waker>,
}

/// The futures that wait for each motion.
#[derive(Default)]
pub(super) struct Waiters(BTreeMap<MotionHandle, Vec<Arc<Mutex<Waiting>>>>);

impl Animator {
    /// Waits until a motion finishes or is cancelled, on any executor.
    ///
    /// The future borrows nothing, and dropping it does not affect the motion. It is woken by the
    /// call that ends the motion, so something else must go on stepping the animator.
    pub fn finished(
        &mut self,
        handle: MotionHandle,
    ) -> impl Future<Output = Result<(), Cancellation>> + Send + Sync + Unpin + use<> {
        let outcome = self.motions.outcome(handle);
        let waiting = Arc::new(Mutex::new(Waiting { outcome, waker: None }));
        if outcome.is_none() {
            let futures = self.motions.waiters.0.entry(handle).or_default();
            futures.retain(|waiting| Arc::strong_count(waiting) > 1);
            futures.push(waiting.clone());
        }
        std::future::poll_fn(move |context| {
            let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.waker = waiting.outcome.is_none().then(|| context.waker().clone());
            waiting.outcome.map_or(Poll::Pending, Poll::Ready)
        })
    }
}

impl Motions {
    /// `None` while the motion has yet to end.
    fn outcome(&self, handle: MotionHandle) -> Option<Outcome> {
        match self.ledger.registry.get(handle) {
            Some(record) => record.ended.then_some(Ok(())),
            None => Some(Err(Cancellation::Gone)),
        }
    }

    /// Ends the waits for motions that are no longer under way.
    pub(super) fn review_waiters(&mut self) {
        let mut waiters = std::mem::take(&mut self.waiters.0);
        waiters.retain(|&handle, futures| {
            self.outcome(handle).map(|outcome| wake(futures, outcome)).is_none()
        });
        self.waiters.0 = waiters;
    }
}

impl Waiters {
    pub fn resolve(&mut self, handle: MotionHandle, outcome: Outcome) {
        if let Some(futures) = self.0.remove(&handle) {
            wake(&futures, outcome);
        }
    }
}

impl Drop for Waiters {
    fn drop(&mut self) {
        self.0.values().for_each(|futures| wake(futures, Err(Cancellation::Gone)));
    }
}

fn wake(futures: &[Arc<Mutex<Waiting>>], outcome: Outcome) {
    for waiting in futures {
        let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.outcome = Some(outcome);
        let waker = waiting.waker.take();
        // An executor may poll from inside `wake`.
        drop(waiting);
        waker.into_iter().for_each(Waker::wake);
    }
}
