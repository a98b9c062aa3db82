//! Finds a running motion from its handle or its entity, and decides where in a step it runs.
//!
//! A motion is stepped with its pool only if every other motion on its entity is stepped with an
//! earlier pool. So an entity's motions write in the order they were started, and no two motions
//! that a pool steps share an entity, which is what lets threads share a pool.

use std::sync::Arc;

use hecs::Entity;

use super::callbacks::OnEvent;
use super::handle::{MotionHandle, MotionTag};

const NONE: u32 = u32::MAX;
/// Entity ids past this share chains, which costs speed alone, so that a wild id costs little memory.
const MOST_CHAINS: u32 = 1 << 22;

#[derive(Default)]
pub(super) struct Registry {
    records: Vec<Record>,
    free: Vec<u32>,
    /// By entity id.
    chains: Vec<Chain>,
    started: u64,
}

#[derive(Clone)]
pub(super) struct Record {
    /// Zero in a free slot.
    serial: u64,
    pub pool: u32,
    pub index: u32,
    /// The entity whose chain it is in.
    chained: Option<Entity>,
    older: u32,
    newer: u32,
    in_turn: bool,
    /// It outlives its finish.
    pub kept: bool,
    /// This playing of it has been reported as finished.
    pub ended: bool,
    /// It has finished, and waits to be freed.
    pub retired: bool,
    pub tag: Option<MotionTag>,
    pub callbacks: Option<Arc<Vec<OnEvent>>>,
}

/// The motions on one entity.
#[derive(Clone, Copy)]
struct Chain {
    newest: u32,
    /// Motions that name their entities are counted, not chained.
    named: u32,
}

fn chain_of(entity: Entity) -> usize {
    (entity.id() % MOST_CHAINS) as usize
}

impl Registry {
    /// Adds a motion on `entity`, or on all of `cast` if that is not empty, and says whether it must
    /// be stepped in turn.
    #[inline]
    pub fn add(
        &mut self,
        entity: Option<Entity>,
        cast: &[Entity],
        pool: u32,
        index: u32,
    ) -> (MotionHandle, bool) {
        let slot = self.free.pop().unwrap_or(self.records.len() as u32);
        let chained = entity.filter(|_| cast.is_empty());
        let (mut older, mut in_turn) = (NONE, !cast.is_empty());
        cast.iter().for_each(|&entity| self.chain(entity).named += 1);
        if let Some(entity) = chained {
            let chain = self.chain(entity);
            (older, in_turn) = (std::mem::replace(&mut chain.newest, slot), chain.named > 0);
            // The newest speaks for the rest, since it passed this same test.
            if let Some(newest) = self.records.get_mut(older as usize) {
                newest.newer = slot;
                in_turn |= newest.in_turn || newest.pool >= pool;
            }
        }

        self.started += 1;
        let record = Record {
            serial: self.started,
            pool,
            index,
            chained,
            older,
            newer: NONE,
            in_turn,
            kept: false,
            ended: false,
            retired: false,
            tag: None,
            callbacks: None,
        };
        match self.records.get_mut(slot as usize) {
            Some(free) => *free = record,
            None => self.records.push(record),
        }
        (MotionHandle { serial: self.started, slot }, in_turn)
    }

    /// Takes a motion that will never write again off its entities.
    pub fn retire(&mut self, slot: u32, cast: &[Entity]) {
        if std::mem::replace(&mut self[slot].retired, true) {
            return;
        }
        cast.iter().for_each(|&entity| self.chain(entity).named -= 1);
        let Record { chained: Some(entity), older, newer, .. } = self[slot] else { return };
        if let Some(older) = self.records.get_mut(older as usize) {
            older.newer = newer;
        }
        match self.records.get_mut(newer as usize) {
            Some(newer) => newer.older = older,
            None => self.chain(entity).newest = older,
        }
    }

    /// Frees the slot of a retired motion.
    pub fn free(&mut self, slot: u32) {
        (self[slot].serial, self[slot].callbacks) = (0, None);
        self.free.push(slot);
    }

    #[inline]
    fn chain(&mut self, entity: Entity) -> &mut Chain {
        let index = chain_of(entity);
        if self.chains.len() <= index {
            self.chains.resize((index + 1).next_power_of_two(), Chain { newest: NONE, named: 0 });
        }
        &mut self.chains[index]
    }

    #[inline]
    pub fn get(&self, handle: MotionHandle) -> Option<&Record> {
        self.records.get(handle.slot as usize).filter(|record| record.serial == handle.serial)
    }

    pub fn handle(&self, slot: u32) -> MotionHandle {
        MotionHandle { serial: self[slot].serial, slot }
    }

    /// The motions that have not retired.
    pub fn live(&self) -> impl Iterator<Item = (u32, &Record)> {
        (0..).zip(&self.records).filter(|(_, record)| !record.retired)
    }

    /// The slots of the motions in `entity`'s chain.
    pub fn chained(&self, entity: Entity) -> impl Iterator<Item = u32> {
        let some = |slot| (slot != NONE).then_some(slot);
        let newest = self.chains.get(chain_of(entity)).and_then(|chain| some(chain.newest));
        std::iter::successors(newest, move |&slot| some(self[slot].older))
            .filter(move |&slot| self[slot].chained == Some(entity))
    }

    /// Whether a motion that names its entities may name this one.
    pub fn may_be_named(&self, entity: Entity) -> bool {
        self.chains.get(chain_of(entity)).is_some_and(|chain| chain.named > 0)
    }

    pub fn copy_from(&mut self, Self { records, free, chains, started }: &Self) {
        self.records.clone_from(records);
        // The free list is at its longest when the fewest motions run.
        self.free.clear();
        self.free.reserve(records.len());
        self.free.extend_from_slice(free);
        self.chains.clone_from(chains);
        self.started = *started;
    }
}

impl std::ops::Index<u32> for Registry {
    type Output = Record;
    fn index(&self, slot: u32) -> &Record {
        &self.records[slot as usize]
    }
}

impl std::ops::IndexMut<u32> for Registry {
    fn index_mut(&mut self, slot: u32) -> &mut Record {
        &mut self.records[slot as usize]
    }
}
