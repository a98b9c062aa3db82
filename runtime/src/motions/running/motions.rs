//! All the running motions of one animator.

use super::clock::Clock;
use super::event::Cancellation;
use super::handle::{MotionGroup, MotionHandle};
use super::pool::{Context, Pool, PoolKey, concrete};
use super::registry::Record;
use super::state::SharedState;
use super::waiters::Waiters;
use crate::entity::Entity;
use crate::motions::property::Driven;

/// It is `pub` only so that the sealed half of [`Playable`](super::Playable) can name it.
#[derive(Default)]
pub struct Motions {
    pub(super) pools: Pools,
    pub(super) state: SharedState,
    pub(super) waiters: Waiters,
    pub(super) context: Context,
    /// The motions up to this serial were there when the host was last seen to be the same.
    pub(super) last_seen: u64,
    /// The groups that a restore leaves alone.
    pub(super) left_out: Vec<MotionGroup>,
    /// What the calls that move motions outside a step may have written.
    pub(super) touched: Vec<Touched>,
    /// The motions that the last step finished, or that the last command moved, in order.
    pub(super) just_moved: Vec<MotionHandle>,
    /// Those that control acts on, in order.
    pub(super) selected: Vec<MotionHandle>,
    /// Scratch. While punches and shakes are lifted, it holds their motions.
    pub(super) writers: Vec<MotionHandle>,
    /// Scratch, for a replacement and a restore.
    pub(super) replacing: (Vec<(Entity, Driven)>, Vec<MotionHandle>),
    pub(super) before_restore: SharedState,
    pub(super) survivors: Vec<Survivor>,
}

/// An entity that motions may have written to.
#[derive(Clone, Copy)]
pub(crate) struct Touched {
    pub entity: Entity,
    /// Whether that may have been to its player, its pose or its modifiers.
    pub bears_on_pose: bool,
}

/// A motion that a restore leaves alone.
pub(super) struct Survivor {
    pub serial: u64,
    pub pool: usize,
    pub index: usize,
}

#[derive(Default)]
pub(super) struct Pools(pub Vec<(PoolKey, Box<dyn Pool>)>);

impl Pools {
    /// The pool that a motion is in, and its index there.
    #[inline]
    pub fn of(&mut self, record: &Record) -> (&mut dyn Pool, usize) {
        (&mut *self.0[record.pool as usize].1, record.index as usize)
    }

    #[inline]
    pub fn clock(&mut self, record: &Record) -> &mut Clock {
        let (pool, index) = self.of(record);
        pool.clock_mut(index)
    }

    pub fn clocks(&self) -> impl Iterator<Item = &Clock> {
        self.0.iter().flat_map(|(_, pool)| (0..pool.len()).map(|index| pool.clock(index)))
    }

    /// The pool with this key, which is made if there is none, and its number.
    #[inline(always)]
    pub fn with_key<P: Pool>(&mut self, key: PoolKey, new: impl FnOnce() -> P) -> (&mut P, usize) {
        let number = self.0.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.0.push((key, Box::new(new())));
            self.0.len() - 1
        });
        (concrete(&mut *self.0[number].1), number)
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|(_, pool)| pool.clear());
    }
}

impl Motions {
    #[inline]
    pub(super) fn find(&self, handle: MotionHandle) -> Option<(&dyn Pool, usize)> {
        let record = self.state.registry.get(handle)?;
        Some((&*self.pools.0[record.pool as usize].1, record.index as usize))
    }

    pub(super) fn free(&mut self, slot: u32) {
        let registry = &mut self.state.registry;
        let (pool, index) = self.pools.of(&registry[slot]);
        if let Some(moved) = pool.swap_remove(index) {
            registry[moved].index = index as u32;
        }
        registry.free(slot);
    }

    /// Does all the work that a quicker way of stepping would spare, for tests to compare.
    pub(crate) fn turn_caches_off(&mut self) {
        self.context.caches_off = true;
    }

    pub(crate) fn finished(
        &mut self,
        handle: MotionHandle,
    ) -> impl Future<Output = Result<(), Cancellation>> + Send + Sync + Unpin + use<> {
        self.waiters.wait(handle, &self.state.registry)
    }

    /// Drops every motion, with all that was still to be reported or called. Settings stay.
    pub(crate) fn clear(&mut self) {
        self.pools.clear();
        let SharedState { mut registry, default_ease, groups, .. } =
            std::mem::take(&mut self.state);
        registry.clear();
        self.state = SharedState { registry, default_ease, groups, ..SharedState::default() };
        self.waiters.review(&self.state.registry);
    }
}
