//! Capturing and restoring every running motion, with the values that it drives.
//!
//! The motions of a group that is left out *survive* a restore: they stay in their pools, and are
//! entered again in the restored registry. The snapshot's own copies of them are dropped.

use super::clock::Clock;
use super::handle::MotionGroup;
use super::motions::{Motions, Survivor};
use super::pool::{PoolKey, PoolSnapshot};
use super::registry::{Entry, Life, Record};
use super::state::SharedState;
use crate::entity::Entity;
use crate::motions::memory::Saved;
use crate::motions::property::{Components, Effects};
use crate::motions::tree::Purpose;

#[derive(Default)]
pub(crate) struct MotionsSnapshot {
    state: SharedState,
    keys: Vec<PoolKey>,
    /// One for each key.
    pools: Vec<Option<Box<dyn PoolSnapshot>>>,
    saved: Saved,
}

impl MotionsSnapshot {
    /// Each entity of each motion.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.state.registry.all_entities()
    }
}

impl Motions {
    pub(crate) fn captures_every_group(&self) -> bool {
        self.left_out.is_empty()
    }

    pub(crate) fn set_group_captured(&mut self, group: MotionGroup, captured: bool) {
        self.left_out.retain(|&other| other != group);
        self.left_out.extend((!captured).then_some(group));
    }

    pub(crate) fn capture(&self, world: &mut dyn Components, snapshot: &mut MotionsSnapshot) {
        let MotionsSnapshot { state, keys, pools, saved } = snapshot;
        state.copy_from(&self.state);
        keys.clear();
        saved.clear();
        pools.resize_with(self.pools.0.len(), || None);
        for ((key, pool), copy) in self.pools.0.iter().zip(pools) {
            keys.push(*key);
            pool.capture(copy, world, saved);
        }
    }

    pub(crate) fn restore(&mut self, world: &mut dyn Components, snapshot: &MotionsSnapshot) {
        self.lift_rewound_wobbles(world);
        let mut present = std::mem::take(&mut self.before_restore);
        if self.left_out.is_empty() {
            self.pools.clear();
        } else {
            std::mem::swap(&mut present, &mut self.state);
            self.drop_all_but_survivors();
        }
        self.state.copy_from(&snapshot.state);
        self.just_moved.clear();
        let pools = &mut self.pools.0;
        for (number, (key, copy)) in
            snapshot.keys.iter().zip(snapshot.pools.iter().flatten()).enumerate()
        {
            // Another animator's pools may be in another order.
            if pools.get(number).is_none_or(|(known, _)| known != key) {
                pools.truncate(number);
                pools.push((*key, copy.empty_pool()));
            }
            copy.put_back_values(world, &snapshot.saved, &self.left_out);
        }
        self.list_survivors(&present);
        for ((_, pool), copy) in self.pools.0.iter_mut().zip(snapshot.pools.iter().flatten()) {
            let survivors = pool.len();
            copy.restore(&mut **pool, &snapshot.saved);
            for index in (survivors..pool.len()).filter(|_| survivors > 0) {
                self.state.registry[pool.clock(index).slot].index = index as u32;
            }
        }
        if !self.left_out.is_empty() {
            self.drop_copies_of_survivors();
            self.take_in_survivors(&present);
        }
        self.before_restore = present;
        // A game may rewind its entities by clearing its world and spawning them again.
        if !self.is_idle() {
            world.was_cleared();
        }
        self.last_seen = self.state.registry.started;
        self.waiters.review(&self.state.registry);
    }

    /// The snapshot holds no value for a punch that began after it, so that must take itself back.
    fn lift_rewound_wobbles(&mut self, world: &mut dyn Components) {
        let registry = &self.state.registry;
        let all = registry.handles().take_while(|_| registry.wobbling > 0);
        self.writers.extend(all.filter(|own| registry[own.slot].effects.has(Effects::WOBBLES)));
        self.writers.sort_unstable();
        while let Some(handle) = self.writers.pop() {
            if !self.left_out.contains(&self.group_of(handle)) {
                self.rewrite(handle, Purpose::RewindWobbles, world);
            }
        }
    }

    fn drop_all_but_survivors(&mut self) {
        for (_, pool) in &mut self.pools.0 {
            for index in (0..pool.len()).rev() {
                if !self.left_out.contains(&pool.clock(index).group) {
                    pool.swap_remove(index);
                }
            }
        }
    }

    /// All that are in the pools, in the order that they were started.
    fn list_survivors(&mut self, present: &SharedState) {
        for (number, (_, pool)) in self.pools.0.iter().enumerate() {
            let serial = |index| present.registry[pool.clock(index).slot].serial;
            self.survivors.extend((0..pool.len()).map(|index| Survivor {
                serial: serial(index),
                pool: number,
                index,
            }));
        }
        self.survivors.sort_unstable_by_key(|survivor| survivor.serial);
    }

    /// Drops those from the snapshot, with every handle of them, before the survivors come in under the same.
    fn drop_copies_of_survivors(&mut self) {
        for number in 0..self.pools.0.len() {
            let first = self.survivors.iter().filter(|survivor| survivor.pool == number).count();
            for index in (first..self.pools.0[number].1.len()).rev() {
                let Clock { group, slot, .. } = *self.pools.0[number].1.clock(index);
                if self.left_out.contains(&group)
                    || has_serial(&self.survivors, self.state.registry[slot].serial)
                {
                    self.free(slot);
                }
            }
        }
        let SharedState { registry, retired, in_turn, watchers, .. } = &mut self.state;
        registry.forget_the_freed();
        let is_there = |&handle: &_| registry.get(handle).is_some();
        retired.retain(is_there);
        in_turn.retain(is_there);
        watchers.retain(|watcher| is_there(&watcher.handle));
    }

    /// Takes them from `present`, with their groups' clocks and what those have yet to report and call.
    fn take_in_survivors(&mut self, present: &SharedState) {
        let Self { pools, state, left_out, survivors, .. } = self;
        for &group in left_out.iter() {
            *state.group(group) =
                present.groups.get(usize::from(group.0)).copied().unwrap_or_default();
        }
        take_groups(&mut state.events, &present.events, left_out);
        take_groups(&mut state.due, &present.due, left_out);
        let watchers =
            present.watchers.iter().filter(|watcher| has_serial(survivors, watcher.handle.serial));
        state.watchers.extend(watchers.cloned());

        for Survivor { pool: number, index, .. } in survivors.drain(..) {
            let pool = &mut pools.0[number].1;
            let Clock { entity, slot, .. } = *pool.clock(index);
            let Record { effects, life, .. } = present.registry[slot];
            let entry =
                Entry { entity, named: pool.named_entities(index), effects, pool: number, index };
            let (handle, in_turn) = state.registry.readmit(&present.registry, slot, entry);
            let clock = pool.clock_mut(index);
            *clock = Clock { slot: handle.slot, in_turn, ..*clock };
            state.in_turn.extend(in_turn.then_some(handle));
            state.retired.extend((life >= Life::Retired).then_some(handle));
        }
    }
}

fn has_serial(survivors: &[Survivor], serial: u64) -> bool {
    survivors.binary_search_by_key(&serial, |survivor| survivor.serial).is_ok()
}

fn take_groups<T: Clone>(
    list: &mut Vec<(MotionGroup, T)>,
    from: &[(MotionGroup, T)],
    groups: &[MotionGroup],
) {
    list.retain(|(group, _)| !groups.contains(group));
    list.extend(from.iter().filter(|(group, _)| groups.contains(group)).cloned());
}
