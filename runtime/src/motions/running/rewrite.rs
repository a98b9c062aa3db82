//! Has motions write again where they stand: over clips, and with punches and shakes on top.

use super::handle::MotionHandle;
use super::motions::{Motions, Pools};
use super::pool::Context;
use super::registry::Registry;
use super::state::SharedState;
use crate::entity::Entity;
use crate::motions::property::{Components, Effects, Source};
use crate::motions::tree::Purpose;

impl Pools {
    /// Has the motion in `slot` tell the others where its round trips began.
    pub(super) fn note_round_trips(
        &mut self,
        registry: &Registry,
        slot: u32,
        world: &mut dyn Components,
        Context { round_trips, .. }: &mut Context,
    ) {
        let (pool, index) = self.of(&registry[slot]);
        round_trips.writer = slot;
        pool.rewrite(index, Purpose::NoteRoundTrips, Source::World(world), round_trips);
    }
}

impl Motions {
    /// Writes again what motions last wrote to `entities`, whose clips have just overwritten it: to the
    /// pose of one that has a pose, and otherwise to its transform. The entities are in order.
    ///
    /// A relative tween adds its whole change so far. Nothing is reported, and no clock moves.
    pub(crate) fn write_over_clips(&mut self, world: &mut dyn Components, entities: &[Entity]) {
        let Self {
            pools, state: SharedState { registry, .. }, just_moved, writers, context, ..
        } = self;
        let trips = &mut context.round_trips;
        writers.extend(entities.iter().flat_map(|&entity| registry.on_entity(entity)));
        writers.sort_unstable();
        writers.dedup();
        for handle in writers.iter() {
            let (pool, index) = pools.of(&registry[handle.slot]);
            if pool.clock(index).is_running() || just_moved.binary_search(handle).is_ok() {
                pool.rewrite(index, Purpose::OverClips, Source::OverClips(world, entities), trips);
            }
        }
        for record in writers.drain(..).map(|handle| &registry[handle.slot]) {
            if record.effects.has(Effects::WOBBLES) {
                let (pool, index) = pools.of(record);
                pool.rewrite(index, Purpose::AddWobbles, Source::OverClips(world, entities), trips);
            }
        }
    }

    /// Lifts every punch and shake off its value until `add_wobbles`, but for those that are alone in their pools.
    #[inline]
    pub(super) fn lift_all_wobbles(&mut self, world: &mut dyn Components) {
        if self.state.registry.wobbling > 0 {
            self.writers.extend(self.state.with_effect(Effects::WOBBLES));
            self.lift_writers(world);
        }
    }

    /// The same, for those on the entities of the selected motions.
    pub(super) fn lift_selected_wobbles(&mut self, world: &mut dyn Components) {
        let registry = &self.state.registry;
        if registry.wobbling > 0 {
            let entities = self.selected.iter().flat_map(|handle| registry.entities(handle.slot));
            let neighbours = entities.flat_map(|entity| registry.on_entity(entity));
            self.writers.extend(
                neighbours.filter(|handle| registry[handle.slot].effects.has(Effects::WOBBLES)),
            );
            self.writers.sort_unstable();
            self.writers.dedup();
            self.lift_writers(world);
        }
    }

    fn lift_writers(&mut self, world: &mut dyn Components) {
        for place in (0..self.writers.len()).rev() {
            self.rewrite(self.writers[place], Purpose::LiftWobbles, world);
        }
    }

    /// Adds those that were lifted to their values again.
    #[inline]
    pub(super) fn add_wobbles(&mut self, world: &mut dyn Components) {
        for place in 0..self.writers.len() {
            self.rewrite(self.writers[place], Purpose::AddWobbles, world);
        }
        self.writers.clear();
    }

    pub(super) fn rewrite(
        &mut self,
        handle: MotionHandle,
        purpose: Purpose,
        world: &mut dyn Components,
    ) {
        if let Some(record) =
            self.state.registry.get(handle).filter(|record| purpose.concerns(record.effects))
        {
            let (pool, index) = self.pools.of(record);
            pool.rewrite(index, purpose, Source::World(world), &mut self.context.round_trips);
        }
    }
}
