//! Functions that run when a machine enters or leaves a state.

use super::{Animator, Event, Host};
use crate::entity::Entity;
use crate::machine::{StateEventKind, StateKey};
use crate::panics;

impl<H: Host> Animator<H> {
    /// Calls `hook` at the end of the step for each entity whose machine entered `state`.
    ///
    /// Hooks run in the order of the events, and may change anything. So an earlier one may have
    /// despawned the entity.
    pub fn on_enter(
        &mut self,
        state: impl StateKey,
        hook: impl FnMut(&mut Self, &mut H, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook(StateEventKind::Enter, state, hook);
    }

    /// The same as [`on_enter`](Self::on_enter), for leaving `state`.
    pub fn on_exit(
        &mut self,
        state: impl StateKey,
        hook: impl FnMut(&mut Self, &mut H, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook(StateEventKind::Exit, state, hook);
    }

    fn add_hook(
        &mut self,
        kind: StateEventKind,
        state: impl StateKey,
        mut hook: impl FnMut(&mut Self, &mut H, Entity) + Send + Sync + 'static,
    ) {
        self.hooks.push(Box::new(move |animator, world, entity, event| {
            if event.kind == kind && event.is(state) {
                animator.stages.motions.watch_for_clearing(world);
                hook(animator, world, entity);
            }
        }));
    }

    pub(super) fn run_hooks(&mut self, world: &mut H, events: &[Event]) {
        if self.hooks.is_empty() {
            return;
        }
        let mut hooks = std::mem::take(&mut self.hooks);
        for event in events.iter().take_while(|event| !matches!(event, Event::Motion(_))) {
            if let Event::State(entity, event) = event {
                hooks
                    .iter_mut()
                    .for_each(|hook| _ = panics::guard(|| hook(self, world, *entity, event)));
            }
        }
        hooks.append(&mut self.hooks);
        self.hooks = hooks;
    }
}
