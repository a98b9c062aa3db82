//! Changing a running motion's mind: a new target, a replacement, or taking it back.

use super::clock::{Command, Stage};
use super::event::Cancellation;
use super::handle::MotionHandle;
use super::motions::Motions;
use super::registry::Life;
use crate::entity::Entity;
use crate::error::Error;
use crate::motions::property::{Components, Driven, Effects, Value};
use crate::motions::tree::Purpose;
use crate::panics;
use crate::time::Time;

impl Motions {
    pub(crate) fn set_target<V: Value>(&mut self, target: &V) -> Result<(), Error> {
        if target.ne(target) || target.distance(target).is_some_and(f32::is_nan) {
            return Err(Error::Invalid("the new target is NaN or infinite".into()));
        }
        let mut is_taken = self.selected.is_empty();
        for handle in &self.selected {
            let record = &mut self.state.registry[handle.slot];
            let (pool, index) = self.pools.of(record);
            is_taken |= panics::guard(|| pool.set_target(index, target)) == Some(true);
            let has_time_left =
                Time::from_ticks(pool.clock(index).position / 2) < pool.duration(index);
            let clock = pool.clock_mut(index);
            if clock.stage == Stage::Finished && clock.speed.0 > 0 && has_time_left {
                clock.stage = Stage::Playing;
                record.life = Life::UnderWay;
            }
        }
        is_taken.then_some(()).ok_or_else(|| {
            let value = std::any::type_name::<V>();
            Error::Invalid(format!(
                "none of these motions can take a {value} as its target; it must be a spring or a tween \
                 `to` that type, played alone"
            ))
        })
    }

    /// Cancels the motions that are not selected and write what a selected one does.
    pub(crate) fn replace_others(&mut self, world: &mut dyn Components) {
        self.lift_selected_wobbles(world);
        let (mut written, mut rivals) = std::mem::take(&mut self.replacing);
        self.list_rivals(&mut written, &mut rivals);
        let registry = &self.state.registry;
        let makes_round_trip =
            self.selected.iter().any(|own| registry[own.slot].effects.has(Effects::ROUND_TRIP));
        for &rival in rivals.iter().rev() {
            self.touch(rival);
            // Left half way, a flash would have the new one end there.
            if makes_round_trip {
                self.rewrite(rival, Purpose::EndRoundTrips, world);
            }
        }
        rivals.drain(..).for_each(|rival| self.end(rival, Cancellation::Replaced));
        written.clear();
        self.replacing = (written, rivals);
        self.add_wobbles(world);
    }

    fn list_rivals(&self, written: &mut Vec<(Entity, Driven)>, rivals: &mut Vec<MotionHandle>) {
        let registry = &self.state.registry;
        for (pool, index) in self.selected.iter().filter_map(|&handle| self.find(handle)) {
            pool.visit_driven(index, &mut |entity, driven| {
                written.extend(entity.filter(|_| driven.is_bound).map(|entity| (entity, driven)))
            });
        }
        written.sort_unstable_by_key(|&(entity, _)| entity);
        rivals.extend(
            written.chunk_by(|a, b| a.0 == b.0).flat_map(|same| registry.on_entity(same[0].0)),
        );
        rivals.sort_unstable();
        rivals.dedup();
        rivals.retain(|&rival| {
            self.selected.binary_search(&rival).is_err()
                && registry[rival.slot].life == Life::UnderWay
        });
        rivals.retain(|&rival| {
            let Some((pool, index)) = self.find(rival) else { return false };
            let mut overlaps = false;
            pool.visit_driven(index, &mut |entity, driven| {
                let later = &written[written.partition_point(|&(own, _)| Some(own) < entity)..];
                let mut same = later.iter().take_while(|&&(own, _)| Some(own) == entity);
                overlaps = overlaps || same.any(|(_, own)| own.overlaps(driven));
            });
            overlaps
        });
    }

    pub(crate) fn revert_selected(&mut self, world: &mut dyn Components) {
        self.lift_selected_wobbles(world);
        // From the newest, so that each finds what it wrote.
        for place in (0..self.selected.len()).rev() {
            let handle = self.selected[place];
            // One that has finished gets no second ending.
            let life = self.state.registry[handle.slot].life;
            self.command_one(handle, Command::Restart, world);
            self.state.registry[handle.slot].life = life;
            self.withdraw_clips(handle, world);
        }
        // All that they can have reported is a missing component, which no longer matters.
        self.context.reports.clear();
        self.cancel_selected();
        self.add_wobbles(world);
    }

    pub(crate) fn cancel_selected(&mut self) {
        (0..self.selected.len())
            .for_each(|place| self.end(self.selected[place], Cancellation::Requested));
        self.selected.clear();
    }

    /// Cancels the motions of entities that have gone since the last call, though others may have their names.
    #[inline]
    pub(crate) fn watch_for_clearing(&mut self, world: &mut dyn Components) {
        if !self.is_idle() && world.was_cleared() {
            let registry = &self.state.registry;
            let old = self.pools.clocks().filter_map(|clock| {
                let handle = registry.handle(clock.slot);
                let is_old = handle.serial <= self.last_seen || clock.stage != Stage::Fresh;
                registry.entities(clock.slot).next().filter(|_| is_old).map(|_| handle)
            });
            let mut old: Vec<MotionHandle> = old.collect();
            old.sort_unstable();
            old.into_iter().for_each(|handle| self.end(handle, Cancellation::Despawned));
            self.selected.retain(|&handle| self.state.registry.is_live(handle));
        }
        self.last_seen = self.state.registry.started;
    }

    fn end(&mut self, handle: MotionHandle, cause: Cancellation) {
        let group = self.group_of(handle);
        let event = self.cancel(handle, cause);
        self.state.events.extend(event.map(|event| (group, event)));
    }
}
