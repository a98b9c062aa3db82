//! Finds a running motion from its handle, its entity or its tag, and decides where in a step it runs.
//!
//! A motion is stepped with its pool only if every older motion on its entity is stepped with an
//! earlier pool. So an entity's motions write in the order they were started.

use std::any::Any;
use std::sync::Arc;

use super::event::MotionEvent;
use super::handle::{MotionHandle, MotionTag};
use super::lists::{Lists, NONE};
use crate::entity::Entity;
use crate::motions::property::Effects;

#[derive(Default)]
pub(super) struct Registry {
    records: Vec<Record>,
    free: Vec<u32>,
    pub lists: Lists,
    pub started: u64,
    /// How many motions have a punch or a shake.
    pub wobbling: usize,
    /// The motions that have survived a restore, in their new slots and in order.
    survivors: Vec<MotionHandle>,
}

pub(super) type OnEvent = Arc<dyn Fn(&mut dyn Any, &mut dyn Any, &MotionEvent) + Send + Sync>;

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
    pub in_turn: bool,
    pub effects: Effects,
    /// It outlives its finish.
    pub kept: bool,
    pub life: Life,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Life {
    UnderWay,
    /// It has finished, and is kept.
    Ended,
    /// It has finished, and will never move again.
    Retired,
    /// A step has reported that, and the next frees it.
    Reported,
}

/// Motions with any of these are always stepped in turn, and so are found in that short list.
pub(super) const ALWAYS_IN_TURN: Effects = Effects::NAMES_ENTITIES
    .and(Effects::FOLLOWS)
    .and(Effects::INNER_WOBBLES)
    .and(Effects::CLIPS)
    .and(Effects::POSE);

/// A motion that is starting.
pub(super) struct Entry<'a> {
    pub entity: Option<Entity>,
    /// All its entities, if it names any of its own.
    pub named: &'a [Entity],
    pub effects: Effects,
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
        let Entry { entity, named, effects, pool, index } = entry;
        let slot = self.free.pop().unwrap_or(self.records.len() as u32);
        self.wobbling += usize::from(effects.has(Effects::WOBBLES));
        let mut link = NONE;
        for &entity in if named.is_empty() { entity.as_slice() } else { named } {
            link = self.lists.link_entity(entity, slot, link);
        }
        // The newest of the older motions speaks for the rest, since it passed this same test.
        let in_turn = effects.has(ALWAYS_IN_TURN)
            || self.older_than(link).next().is_some_and(|older| {
                let has_wobbles = effects.and(older.effects).has(Effects::WOBBLES);
                older.in_turn || older.pool as usize >= pool || has_wobbles
            })
            || effects.has(Effects::ROUND_TRIP)
                && self.older_than(link).any(|older| older.effects.has(Effects::ROUND_TRIP));

        let record = Record {
            serial,
            callbacks: None,
            pool: pool as u32,
            index: index as u32,
            link,
            tag_link: NONE,
            scale_remainder: 0,
            in_turn,
            effects,
            kept: false,
            life: Life::UnderWay,
        };
        match self.records.get_mut(slot as usize) {
            Some(free) => *free = record,
            None => self.records.push(record),
        }
        (MotionHandle { serial, slot }, in_turn)
    }

    /// Adds the motion that is in `slot` of `other`, under the same handle.
    pub fn readmit(&mut self, other: &Self, slot: u32, entry: Entry<'_>) -> (MotionHandle, bool) {
        let (handle, in_turn) = self.enter(other[slot].serial, entry);
        let Record { index, link, .. } = self[handle.slot];
        self[handle.slot] = Record { index, link, tag_link: NONE, in_turn, ..other[slot].clone() };
        if let Some(tag) = other.lists.tag_of(other[slot].tag_link) {
            self.set_tag(handle.slot, tag);
        }
        self.survivors.insert(self.survivors.partition_point(|&earlier| earlier < handle), handle);
        (handle, in_turn)
    }

    pub fn forget_the_freed(&mut self) {
        self.survivors.retain(|handle| self.records[handle.slot as usize].serial == handle.serial);
    }

    fn survivor(&self, serial: u64) -> Option<MotionHandle> {
        let place = self.survivors.binary_search_by_key(&serial, |handle| handle.serial).ok()?;
        Some(self.survivors[place])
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

    /// The motions on one entity that are older than that of `link`, and can still move, from the newest.
    #[inline(always)]
    fn older_than(&self, link: u32) -> impl Iterator<Item = &Record> {
        self.lists
            .older_than(link)
            .map(|slot| &self[slot])
            .filter(|record| record.life < Life::Retired)
    }

    /// The motion that was started last before it on its entity, if any can still move.
    pub fn next_older(&self, slot: u32) -> Option<MotionHandle> {
        let mut older = self.lists.older_than(self[slot].link);
        older.find(|&slot| self[slot].life < Life::Retired).map(|slot| self.handle(slot))
    }

    /// Of every motion, in no order.
    pub fn handles(&self) -> impl Iterator<Item = MotionHandle> {
        let slots = 0..self.records.len() as u32;
        slots.map(|slot| self.handle(slot)).filter(|handle| handle.serial != 0)
    }

    /// Each entity of each motion.
    pub fn all_entities(&self) -> impl Iterator<Item = Entity> {
        self.handles().flat_map(|handle| self.entities(handle.slot))
    }

    /// The entities of the motion in `slot`.
    pub fn entities(&self, slot: u32) -> impl Iterator<Item = Entity> {
        self.lists.entities(self[slot].link)
    }

    /// The other motions on those, if both they and it make round trips.
    pub fn other_round_trips(&self, slot: u32) -> impl Iterator<Item = u32> {
        let makes_one = |slot: u32| self[slot].effects.has(Effects::ROUND_TRIP);
        let entities = self.entities(slot).take_while(move |_| makes_one(slot));
        let neighbours = entities.flat_map(|entity| self.lists.on_entity(entity));
        neighbours.filter(move |&other| other != slot && makes_one(other))
    }

    pub fn set_tag(&mut self, slot: u32, tag: MotionTag) {
        self.lists.unlink_tag(self[slot].tag_link);
        self[slot].tag_link = self.lists.link_tag(tag, slot);
    }

    pub fn free(&mut self, slot: u32) {
        let Record { link, tag_link, effects, .. } = self[slot];
        self.lists.unlink_entities(link);
        self.lists.unlink_tag(tag_link);
        self.wobbling -= usize::from(effects.has(Effects::WOBBLES));
        self[slot].serial = 0;
        self[slot].callbacks = None;
        self.free.push(slot);
    }

    /// How many motions are running or waiting to be freed.
    #[inline]
    pub fn len(&self) -> usize {
        self.records.len() - self.free.len()
    }

    #[inline]
    pub fn get(&self, handle: MotionHandle) -> Option<&Record> {
        Some(&self[self.locate(handle)?.slot])
    }

    /// Whether the motion is there and has not retired.
    pub fn is_live(&self, handle: MotionHandle) -> bool {
        self.get(handle).is_some_and(|record| record.life < Life::Retired)
    }

    #[inline]
    pub fn handle(&self, slot: u32) -> MotionHandle {
        MotionHandle { serial: self[slot].serial, slot }
    }

    /// The motions on `entity`, from the newest.
    pub fn on_entity(&self, entity: Entity) -> impl Iterator<Item = MotionHandle> {
        self.lists.on_entity(entity).map(|slot| self.handle(slot))
    }

    /// Forgets every motion. No handle is ever given out again.
    pub fn clear(&mut self) {
        self.copy_from(&Self { started: self.started, ..Self::default() });
    }

    pub fn copy_from(
        &mut self,
        Self { records, free, lists, started, wobbling, survivors }: &Self,
    ) {
        self.records.clone_from(records);
        // The free list is at its longest when the fewest motions run.
        self.free.clear();
        self.free.reserve(records.len());
        self.free.extend_from_slice(free);
        self.lists.copy_from(lists);
        self.started = *started;
        self.wobbling = *wobbling;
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
