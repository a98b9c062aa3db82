//! The step, and the order of its stages.

use std::sync::Arc;

use hecs::World;

use super::motions::Motions;
use super::workers::Workers;
use super::{Event, Events};
use crate::Time;

/// Steps everything that is animated in a world. Use one animator for one world.
#[derive(Default)]
pub struct Animator {
    pub(super) workers: Workers,
    pub(super) motions: Motions,
    events: Events,
}

impl Animator {
    /// An animator that works in the rayon pool that it is called from.
    pub fn new() -> Self {
        Self::default()
    }

    /// Works in `pool` from now on.
    #[cfg(feature = "parallel")]
    #[must_use]
    pub fn in_pool(mut self, pool: Arc<rayon::ThreadPool>) -> Self {
        self.workers.pool = Some(pool);
        self
    }

    /// Advances everything by `span`, and returns what happened.
    pub fn step(&mut self, world: &mut World, span: Time) -> Events {
        let events = self.record(|this, events| {
            this.motions.step(world, span, &this.workers, events);
        });
        Motions::call_back(self, world, &events);
        events
    }

    /// Collects what `stages` report, in the last step's list if the caller has let go of it.
    pub(super) fn record(&mut self, stages: impl FnOnce(&mut Self, &mut Vec<Event>)) -> Events {
        let mut list = Arc::get_mut(&mut self.events.0).map(std::mem::take).unwrap_or_default();
        list.clear();
        stages(self, &mut list);
        match Arc::get_mut(&mut self.events.0) {
            Some(kept) => *kept = list,
            None => self.events = Events(Arc::new(list)),
        }
        self.events.clone()
    }
}
