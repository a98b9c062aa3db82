//! Hooks on states, for the machines of both clocks.

use std::sync::{Arc, Mutex, PoisonError};

use animbake::host::Entity;
use animbake::{Event, StateEvent, StateEventKind, StateKey};

use super::animator::Animator;
use crate::Host;

type Runtime = animbake::Animator<Host>;

/// The runtime calls hooks only in its own step, which real time's machines take no part in.
#[derive(Default)]
pub(super) struct Hooks(
    Vec<Box<dyn Fn(&mut Runtime, &mut Host, Entity, &StateEvent) + Send + Sync>>,
);

impl Hooks {
    pub fn run(&self, animator: &mut Runtime, host: &mut Host, events: &[Event]) {
        for event in events {
            if let Event::State(entity, event) = event {
                self.0.iter().for_each(|hook| hook(animator, host, *entity, event));
            }
        }
    }

    /// Gives the same hook back, for the runtime.
    fn share(
        &mut self,
        kind: StateEventKind,
        state: impl StateKey,
        hook: impl FnMut(&mut Runtime, &mut Host, Entity) + Send + Sync + 'static,
    ) -> impl Fn(&mut Runtime, &mut Host, Entity) + Send + Sync + 'static {
        let hook = Arc::new(Mutex::new(hook));
        let shared = move |animator: &mut Runtime, host: &mut Host, entity| {
            hook.lock().unwrap_or_else(PoisonError::into_inner)(animator, host, entity);
        };
        let own = shared.clone();
        self.0.push(Box::new(move |animator, host, entity, event| {
            if event.kind == kind && event.is(state) {
                own(animator, host, entity);
            }
        }));
        shared
    }
}

impl Animator {
    /// Calls `hook` at the end of the step for each entity whose machine entered `state`.
    pub fn on_enter(
        &mut self,
        state: impl StateKey,
        hook: impl FnMut(&mut Runtime, &mut Host, Entity) + Send + Sync + 'static,
    ) {
        let hook = self.real.hooks.share(StateEventKind::Enter, state, hook);
        Runtime::on_enter(self, state, hook);
    }

    /// The same as [`on_enter`](Self::on_enter), for leaving `state`.
    pub fn on_exit(
        &mut self,
        state: impl StateKey,
        hook: impl FnMut(&mut Runtime, &mut Host, Entity) + Send + Sync + 'static,
    ) {
        let hook = self.real.hooks.share(StateEventKind::Exit, state, hook);
        Runtime::on_exit(self, state, hook);
    }
}
