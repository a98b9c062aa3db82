//! Finds a running motion from its handle, its entity or its tag, and decides where in a step it runs.
//!
//! A motion is stepped with its pool only if every older motion on its entity is stepped with an
//! earlier pool. So an entity's motions write in the order they were started.

use std::sync::Arc;

use super::callbacks::OnEvent;
use super::chains::{Chains, NONE};
use super::handle::{MotionHandle, MotionTag};
use crate::entity::Entity;
use crate::motions::driven::Effects;

#[derive(Default)]
pub(super) struct Registry {
    records: Vec<Record>,
    free: Vec<u32>,
    pub chains: Chains,
    started: u64,
    /// How many motions drive a pose, and how many have clips.
    pub pose_drivers: usize,
    pub with_clips: usize,
    /// The motions that have survived a restore, in their new slots and in order.
    survivors: Vec<MotionHandle>,
}

#[derive(Clone)]
pub(super) struct Record {
    /// Zero in a free slot.
    pub serial: u64,
    pub callbacks: Option<Arc<Vec<OnEvent>>>,
    pub pool: u32,
    pub index: u32,
    /// Its first link on an entity, and its link on a tag.
    link: u32,
    tag_link: u32,
    /// The part of a tick that its entity's time scale has left over.
    pub scale_remainder: u32,
    pub flags: Flags,
}

/// Four, so that a record is 40 bytes.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub in_turn: bool,
    pub effects: Effects,
    /// It outlives its finish.
    pub kept: bool,
    pub life: Life,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Life {
    UnderWay,
    /// This playing of it has been reported as finished.
    Ended,
    /// It will never write again, and waits to be freed.
    Retired,
}

/// A motion that is starting.
pub(super) struct Entry<'a> {
    pub entity: Option<Entity>,
    /// All its entities, if it names any of its own.
    pub named: &'a [Entity],
    pub effects: Effects,
    /// Whether it reads another entity, and so comes after the pools.
    pub follows: bool,
    pub pool: usize,
    pub index: usize,
}

impl Registry {
    /// Adds a motion, and says whether it must be stepped in turn.
    #[inline(always)]
    pub fn add(&mut self, entry: Entry<'_>) -> (MotionHandle, bool) {
        self.started += 1;
        while !self.survivors.is_empty() && self.survivor(self.started).is_some() {
            self.started += 1;
        }
        self.enter(self.started, entry)
    }

    #[inline(always)]
    fn enter(&mut self, serial: u64, entry: Entry<'_>) -> (MotionHandle, bool) {
        let Entry { entity, named, effects, follows, pool, index } = entry;
        let slot = self.free.pop().unwrap_or(self.records.len() as u32);
        self.pose_drivers += usize::from(effects.has(Effects::POSE));
        self.with_clips += usize::from(effects.has(Effects::CLIPS));
        let mut link = NONE;
        for &entity in if named.is_empty() { entity.as_slice() } else { named } {
            link = self.chains.link_entity(entity, slot, link, effects.bears_on_sampling());
        }
        // The newest of the older motions speaks for the rest, since it passed this same test.
        let older = self.older_than(link).map(|slot| &self[slot]);
        let in_turn = follows
            || !named.is_empty()
            || older.is_some_and(|older| older.flags.in_turn || older.pool as usize >= pool);

        let record = Record {
            serial,
            callbacks: None,
            pool: pool as u32,
            index: index as u32,
            link,
            tag_link: NONE,
            scale_remainder: 0,
            flags: Flags { in_turn, effects, kept: false, life: Life::UnderWay },
        };
        match self.records.get_mut(slot as usize) {
            Some(free) => *free = record,
            None => self.records.push(record),
        }
        (MotionHandle { serial, slot }, in_turn)
    }

    /// Adds the motion that is in `slot` of `other`, under the same handle.
    pub fn readmit(
        &mut self,
        other: &Self,
        slot: u32,
        entity: Option<Entity>,
        named: &[Entity],
        index: usize,
    ) -> (MotionHandle, bool) {
        let Record { serial, callbacks, pool, tag_link, scale_remainder, flags, .. } =
            other[slot].clone();
        let Flags { in_turn: follows, effects, .. } = flags;
        let (handle, in_turn) = self
            .enter(serial, Entry { entity, named, effects, follows, pool: pool as usize, index });
        let record = &mut self[handle.slot];
        (record.callbacks, record.scale_remainder, record.flags) =
            (callbacks, scale_remainder, Flags { in_turn, ..flags });
        other.chains.tag_of(tag_link).into_iter().for_each(|tag| self.set_tag(handle.slot, tag));
        if flags.life == Life::Retired {
            self.retire(handle.slot);
        }
        self.survivors.insert(self.survivors.partition_point(|&earlier| earlier < handle), handle);
        (handle, in_turn)
    }

    pub fn forget_the_freed(&mut self) {
        self.survivors.retain(|handle| self.records[handle.slot as usize].serial == handle.serial);
    }

    fn survivor(&self, serial: u64) -> Option<MotionHandle> {
        Some(
            self.survivors
                [self.survivors.binary_search_by_key(&serial, |handle| handle.serial).ok()?],
        )
    }

    /// The same handle with the slot that its motion is in now, if that is there.
    #[inline]
    pub fn locate(&self, handle: MotionHandle) -> Option<MotionHandle> {
        let is_there = |handle: &MotionHandle| {
            self.records
                .get(handle.slot as usize)
                .is_some_and(|record| record.serial == handle.serial)
        };
        Some(handle).filter(is_there).or_else(|| self.survivor(handle.serial).filter(is_there))
    }

    #[inline]
    fn older_than(&self, link: u32) -> Option<u32> {
        let older = |link: u32| self.chains.get(link).map(|link| link.older);
        let links = std::iter::successors(older(link), |&link| older(link));
        let mut slots = links.map_while(|link| Some(self.chains.get(link)?.slot));
        slots.find(|&slot| self[slot].flags.life != Life::Retired)
    }

    /// Whether no motion on its entity is older.
    pub fn is_oldest(&self, slot: u32) -> bool {
        self.older_than(self[slot].link).is_none()
    }

    pub fn set_tag(&mut self, slot: u32, tag: MotionTag) {
        self.chains.unlink_tag(self[slot].tag_link);
        self[slot].tag_link = self.chains.link_tag(tag, slot);
    }

    /// Marks a motion that will never move again.
    pub fn retire(&mut self, slot: u32) {
        self[slot].flags.life = Life::Retired;
    }

    /// The entities of the motion in `slot`.
    pub fn entities(&self, slot: u32) -> impl Iterator<Item = Entity> {
        self.chains.entities(self[slot].link)
    }

    /// The slots that hold a motion.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        (0..self.records.len() as u32).filter(|&slot| self[slot].serial != 0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.records.len() - self.free.len()
    }

    pub fn free(&mut self, slot: u32) {
        let Record { link, tag_link, flags: Flags { effects, .. }, .. } = self[slot];
        self.chains.unlink_entities(link, effects.bears_on_sampling());
        self.chains.unlink_tag(tag_link);
        self.pose_drivers -= usize::from(effects.has(Effects::POSE));
        self.with_clips -= usize::from(effects.has(Effects::CLIPS));
        self[slot].serial = 0;
        self[slot].callbacks = None;
        self.free.push(slot);
    }

    /// Whether no motion is running or waiting to be freed.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.free.len() == self.records.len()
    }

    #[inline]
    pub fn get(&self, handle: MotionHandle) -> Option<&Record> {
        Some(&self[self.locate(handle)?.slot])
    }

    /// Whether the motion is there and has not retired.
    pub fn is_live(&self, handle: MotionHandle) -> bool {
        self.get(handle).is_some_and(|record| record.flags.life != Life::Retired)
    }

    #[inline]
    pub fn handle(&self, slot: u32) -> MotionHandle {
        MotionHandle { serial: self[slot].serial, slot }
    }

    /// Forgets every motion. No handle is ever given out again.
    pub fn clear(&mut self) {
        self.copy_from(&Self { started: self.started, ..Self::default() });
    }

    pub fn copy_from(
        &mut self,
        Self { records, free, chains, started, pose_drivers, with_clips, survivors }: &Self,
    ) {
        self.pose_drivers = *pose_drivers;
        self.with_clips = *with_clips;
        self.records.clone_from(records);
        // The free list is at its longest when the fewest motions run.
        self.free.clear();
        self.free.reserve(records.len());
        self.free.extend_from_slice(free);
        self.chains.copy_from(chains);
        self.started = *started;
        self.survivors.clone_from(survivors);
    }
}

impl std::ops::Index<u32> for Registry {
    type Output = Record;
    #[inline]
    fn index(&self, slot: u32) -> &Record {
        &self.records[slot as usize]
    }
}

impl std::ops::IndexMut<u32> for Registry {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Record {
        &mut self.records[slot as usize]
    }
}
