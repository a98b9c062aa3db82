//! Capturing and restoring every running motion, with the values that it drives.

use hecs::World;

use super::pool::{Frozen, Key};
use super::{Ledger, Motions};
use crate::motion::memory::Saved;

#[derive(Default)]
pub(in crate::ecs) struct MotionsSnapshot {
    ledger: Ledger,
    keys: Vec<Key>,
    /// One for each key.
    pools: Vec<Option<Box<dyn Frozen>>>,
    saved: Saved,
}

impl Motions {
    pub fn capture(&self, world: &mut World, snapshot: &mut MotionsSnapshot) {
        let MotionsSnapshot { ledger, keys, pools, saved } = snapshot;
        ledger.copy_from(&self.ledger);
        keys.clear();
        saved.clear();
        pools.resize_with(self.pools.len(), || None);
        for ((key, pool), frozen) in self.pools.iter().zip(pools) {
            keys.push(*key);
            pool.capture(frozen, world, saved);
        }
    }

    pub fn restore(&mut self, world: &mut World, snapshot: &MotionsSnapshot) {
        self.ledger.copy_from(&snapshot.ledger);
        self.pools.iter_mut().for_each(|(_, pool)| pool.clear());
        for (number, (key, frozen)) in
            snapshot.keys.iter().zip(snapshot.pools.iter().flatten()).enumerate()
        {
            // Another animator's pools may be in another order.
            if self.pools.get(number).is_none_or(|(known, _)| known != key) {
                self.pools.truncate(number);
                self.pools.push((*key, frozen.empty_pool()));
            }
            frozen.restore(&mut *self.pools[number].1, world, &snapshot.saved);
        }
        self.review_waiters();
    }
}

impl Ledger {
    /// A derived `clone_from` would not reuse the lists.
    fn copy_from(&mut self, other: &Self) {
        let Self {
            registry,
            default_ease,
            groups,
            in_turn,
            retired,
            reported,
            events,
            due,
            watchers,
        } = other;
        self.registry.copy_from(registry);
        (self.default_ease, self.reported) = (*default_ease, *reported);
        self.groups.clone_from(groups);
        self.in_turn.clone_from(in_turn);
        self.retired.clone_from(retired);
        self.events.clone_from(events);
        self.due.clone_from(due);
        self.watchers.clone_from(watchers);
    }
}
