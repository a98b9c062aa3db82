//! The threads of a step, with each one's working memory.

use super::events::Event;
use super::table::Table;
use crate::entity::Entity;
use crate::machine::MachineEvent;
use crate::offload::ChainMemory;
use crate::pose::Pose;
use crate::sampler::Sampler;
use crate::simd::Simd;
use crate::threads::{LARGEST_CHUNK, Pool, Rows};

#[derive(Default)]
pub(super) struct Workers {
    pub pool: Pool,
    pub simd: Simd,
    /// Tests set it, to compare each second way of doing a thing with the plain one.
    pub shortcuts_off: bool,
    pub each: Vec<Worker>,
    /// Scratch: the events of every thread.
    log: Vec<LoggedEvent>,
}

/// Aligned, so that no two threads write to one cache line.
#[repr(align(128))]
pub(super) struct Worker {
    pub sampler: Sampler,
    pub chains: ChainMemory,
    pub log: Vec<LoggedEvent>,
    pub has_shortcuts: bool,
}

/// An event with its place in its thread's log, which orders it among its entity's.
pub(super) struct LoggedEvent {
    pub entity: Entity,
    pub place: usize,
    pub event: MachineEvent,
}

impl Workers {
    /// Gives `table` to `work` in chunks, on as many threads as are worth waking for so many `busy` rows.
    #[inline]
    pub fn share(
        &mut self,
        busy: usize,
        table: Table<'_>,
        work: impl Fn(&mut Worker, Table<'_>) + Sync,
    ) {
        let nanoseconds = nanoseconds_a_row(&table);
        let count = self.pool.worth(busy * nanoseconds);
        self.hire(count);
        self.pool.share(&mut self.each[..count], table, nanoseconds, work);
    }

    /// Whether so many `busy` rows of `table` are best left to the calling thread.
    #[inline]
    pub fn is_small(&self, busy: usize, table: &Table<'_>) -> bool {
        table.count() <= LARGEST_CHUNK && self.pool.worth(busy * nanoseconds_a_row(table)) == 1
    }

    /// For work on the calling thread.
    #[inline]
    pub fn first(&mut self) -> &mut Worker {
        self.hire(1);
        &mut self.each[0]
    }

    pub fn sampler(&mut self) -> &mut Sampler {
        &mut self.first().sampler
    }

    #[inline]
    fn hire(&mut self, count: usize) {
        while self.each.len() < count {
            let sampler = Sampler::new().with_simd(self.simd);
            self.each.push(Worker {
                sampler,
                chains: ChainMemory::default(),
                log: Vec::new(),
                has_shortcuts: !self.shortcuts_off,
            });
        }
    }

    /// Puts the events of players and machines before the `others`.
    pub fn report(&mut self, others: &mut Vec<Event>) {
        self.each.iter_mut().for_each(|worker| self.log.append(&mut worker.log));
        // By entity and not by row, since rows move as other entities come and go.
        self.log.sort_unstable_by_key(|logged| (logged.entity.id(), logged.place));
        let count = self.log.len();
        others.extend(self.log.drain(..).map(|LoggedEvent { entity, event, .. }| match event {
            MachineEvent::Clip(event) => Event::Clip(entity, event),
            MachineEvent::State(event) => Event::State(entity, event),
        }));
        others.rotate_right(count);
    }

    /// Gives each thread the room that any has needed, since any may get that work next time.
    pub fn even_out(&mut self) {
        let [first, others @ ..] = &mut self.each[..] else { return };
        others.iter().for_each(|other| first.sampler.match_size(&other.sampler));
        others.iter_mut().for_each(|other| other.sampler.match_size(&first.sampler));
        others.iter().for_each(|other| first.chains.match_size(&other.chains));
        others.iter_mut().for_each(|other| other.chains.match_size(&first.chains));
        self.each.iter_mut().for_each(|worker| worker.log.reserve_exact(self.log.capacity()));
    }
}

#[inline]
fn nanoseconds_a_row(table: &Table<'_>) -> usize {
    let nodes = if table.on_gpu.is_empty() { mean_node_count(table.poses) } else { 4 };
    8 + nodes * if table.modifiers.is_empty() { 5 } else { 10 }
}

/// From a few of `poses`. They are spaced by the golden ratio, so that no order of spawning hides a rig.
fn mean_node_count(poses: &[Pose]) -> usize {
    let count = poses.len().min(16);
    let share = |index: usize| u64::from((index as u32).wrapping_mul(0x9e37_79b9));
    let some = (0..count).map(|index| &poses[((share(index) * poses.len() as u64) >> 32) as usize]);
    some.map(|pose| pose.rig.node_count()).sum::<usize>() / count.max(1)
}
