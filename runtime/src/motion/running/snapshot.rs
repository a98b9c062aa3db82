//! Capturing and restoring every running motion, with the values that it drives.
//!
//! The motions of a group that is left out *survive* a restore: they stay in their pools, and are
//! entered again in the restored registry. The snapshot's own copies of them are dropped.

use super::clock::Clock;
use super::handle::MotionGroup;
use super::pool::{Frozen, PoolKey};
use super::registry::Life;
use super::{Motions, SharedState};
use crate::motions::memory::Saved;
use crate::motions::target::Components;

#[derive(Default)]
pub(crate) struct MotionsSnapshot {
    state: SharedState,
    keys: Vec<PoolKey>,
    /// One for each key.
    pools: Vec<Option<Box<dyn Frozen>>>,
    saved: Saved,
}

impl Motions {
    pub(crate) fn set_group_captured(&mut self, group: MotionGroup, captured: bool) {
        self.left_out.retain(|&other| other != group);
        self.left_out.extend((!captured).then_some(group));
    }

    pub(crate) fn capture(&self, world: &mut dyn Components, snapshot: &mut MotionsSnapshot) {
        let MotionsSnapshot { state, keys, pools, saved } = snapshot;
        state.copy_from(&self.state);
        keys.clear();
        saved.clear();
        pools.resize_with(self.pools.len(), || None);
        for ((key, pool), frozen) in self.pools.iter().zip(pools) {
            keys.push(*key);
            pool.capture(frozen, world, saved);
        }
    }

    pub(crate) fn restore(&mut self, world: &mut dyn Components, snapshot: &MotionsSnapshot) {
        let mut present = std::mem::take(&mut self.before_restore);
        if self.left_out.is_empty() {
            self.pools.iter_mut().for_each(|(_, pool)| pool.clear());
        } else {
            std::mem::swap(&mut present, &mut self.state);
            self.drop_all_but_survivors();
        }
        self.state.copy_from(&snapshot.state);
        for (number, (key, frozen)) in
            snapshot.keys.iter().zip(snapshot.pools.iter().flatten()).enumerate()
        {
            // Another animator's pools may be in another order.
            if self.pools.get(number).is_none_or(|(known, _)| known != key) {
                self.pools.truncate(number);
                self.pools.push((*key, frozen.empty_pool()));
            }
            frozen.put_back_values(world, &snapshot.saved, &|clock| {
                !self.left_out.contains(&clock.group)
            });
        }
        let survivors = self.list_survivors(&present);
        for ((_, pool), frozen) in self.pools.iter_mut().zip(snapshot.pools.iter().flatten()) {
            let survivors = pool.len();
            frozen.restore(&mut **pool, &snapshot.saved);
            for index in (survivors..pool.len()).filter(|_| survivors > 0) {
                self.state.registry[pool.clock(index).slot].index = index as u32;
            }
        }
        if !self.left_out.is_empty() {
            self.take_in_survivors(&present, survivors);
        }
        self.before_restore = present;
        self.review_waiters();
    }

    fn drop_all_but_survivors(&mut self) {
        for (_, pool) in &mut self.pools {
            for index in (0..pool.len()).rev() {
                if !self.left_out.contains(&pool.clock(index).group) {
                    pool.swap_remove(index);
                }
            }
        }
    }

    /// All that are in the pools, in the order that they were started.
    fn list_survivors(&mut self, present: &SharedState) -> Vec<Survivor> {
        let mut survivors = std::mem::take(&mut self.survivors);
        for (number, (_, pool)) in self.pools.iter().enumerate() {
            let serial = |index| present.registry[pool.clock(index).slot].serial;
            survivors.extend((0..pool.len()).map(|index| Survivor {
                serial: serial(index),
                pool: number,
                index,
            }));
        }
        survivors.sort_unstable_by_key(|survivor| survivor.serial);
        survivors
    }

    fn take_in_survivors(&mut self, present: &SharedState, mut survivors: Vec<Survivor>) {
        // First the snapshot's copies, while every clock past the survivors has its slot in the registry.
        let is_survivor =
            |serial| survivors.binary_search_by_key(&serial, |own: &Survivor| own.serial).is_ok();
        for number in 0..self.pools.len() {
            let first = survivors.iter().filter(|survivor| survivor.pool == number).count();
            for index in (first..self.pools[number].1.len()).rev() {
                let Clock { group, slot, .. } = *self.pools[number].1.clock(index);
                if self.left_out.contains(&group) || is_survivor(self.state.registry[slot].serial) {
                    self.pools[number].1.visit_driven(index, &mut |entity, driven| {
                        self.state.wobbles.forget(entity, driven)
                    });
                    self.free(slot);
                }
            }
        }
        let Self { pools, state, left_out, .. } = self;
        state.forget_the_freed();
        state.take_groups(present, left_out);

        for Survivor { pool: number, index, .. } in survivors.drain(..) {
            let pool = &mut pools[number].1;
            let Clock { entity, slot, .. } = *pool.clock(index);
            let (handle, in_turn) = state.registry.readmit(
                &present.registry,
                slot,
                entity,
                pool.named_entities(index),
                index,
            );
            let clock = pool.clock_mut(index);
            (clock.slot, clock.in_turn) = (handle.slot, in_turn);
            state.in_turn.extend(in_turn.then_some(handle));
            if state.registry[handle.slot].flags.life == Life::Retired {
                let is_reported = present.retired[..present.reported].contains(&handle);
                state.retired.insert(if is_reported { 0 } else { state.retired.len() }, handle);
                state.reported += usize::from(is_reported);
            }
            state.watchers.extend(
                present.watchers.iter().filter(|watcher| watcher.handle == handle).cloned(),
            );
            pool.visit_driven(index, &mut |entity, driven| {
                state.wobbles.take_from(&present.wobbles, entity, driven)
            });
        }
        self.survivors = survivors;
    }
}

pub(super) struct Survivor {
    serial: u64,
    pool: usize,
    index: usize,
}

impl SharedState {
    /// A derived `clone_from` would not reuse the lists.
    fn copy_from(&mut self, other: &Self) {
        let Self {
            registry,
            default_ease,
            groups,
            wobbles,
            in_turn,
            retired,
            reported,
            events,
            due,
            watchers,
        } = other;
        self.registry.copy_from(registry);
        self.default_ease = *default_ease;
        self.reported = *reported;
        self.groups.clone_from(groups);
        self.wobbles.copy_from(wobbles);
        self.in_turn.clone_from(in_turn);
        self.retired.clone_from(retired);
        self.events.clone_from(events);
        self.due.clone_from(due);
        self.watchers.clone_from(watchers);
    }

    /// Drops every handle of a motion that is no longer there, before a survivor comes in under the same.
    fn forget_the_freed(&mut self) {
        let registry = &mut self.registry;
        registry.forget_the_freed();
        let is_there = |&handle: &_| registry.get(handle).is_some();
        self.reported =
            self.retired[..self.reported].iter().filter(|handle| is_there(handle)).count();
        self.retired.retain(is_there);
        self.in_turn.retain(is_there);
        self.watchers.retain(|watcher| is_there(&watcher.handle));
    }

    /// Takes the clocks of some `groups` from `present`, and what they have yet to report and call.
    fn take_groups(&mut self, present: &Self, groups: &[MotionGroup]) {
        for &group in groups {
            *self.group(group) =
                present.groups.get(usize::from(group.0)).copied().unwrap_or_default();
        }
        self.events.retain(|(group, _)| !groups.contains(group));
        self.events
            .extend(present.events.iter().filter(|(group, _)| groups.contains(group)).cloned());
        self.due.retain(|(group, _)| !groups.contains(group));
        self.due.extend(present.due.iter().filter(|(group, _)| groups.contains(group)).cloned());
    }
}
