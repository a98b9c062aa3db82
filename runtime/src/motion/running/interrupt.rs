//! Changing a running motion's mind: a new target, a replacement, or taking it back.

use super::MotionHandle;
use super::Motions;
use super::clock::{Command, Stage};
use super::event::{Cancellation, Happening};
use super::pool::Context;
use super::registry::Life;
use crate::error::Error;
use crate::motions::Value;
use crate::motions::target::Components;
use crate::panics;
use crate::time::Time;

impl Motions {
    pub(crate) fn set_target<V: Value>(&mut self, target: &V) -> Result<(), Error> {
        if target.ne(target) {
            return Err(Error::Invalid("the new target is NaN".into()));
        }
        let mut is_taken = self.selected.is_empty();
        for handle in &self.selected {
            let record = &mut self.state.registry[handle.slot];
            let (pool, index) = (&mut self.pools[record.pool as usize].1, record.index as usize);
            is_taken |= panics::guard(|| pool.set_target(index, target)) == Some(true);
            let has_time_left =
                Time::from_ticks(pool.clock(index).position / 2) < pool.duration(index);
            let clock = pool.clock_mut(index);
            if clock.stage == Stage::Finished && clock.speed.0 > 0 && has_time_left {
                clock.stage = Stage::Playing;
                record.flags.life = Life::UnderWay;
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
        let (mut written, mut rivals) = std::mem::take(&mut self.replacing);
        for (pool, index) in self.selected.iter().filter_map(|&handle| self.find(handle)) {
            pool.visit_driven(index, &mut |entity, driven| {
                written.extend(entity.filter(|_| driven.is_bound).map(|entity| (entity, driven)))
            });
        }
        written.sort_unstable_by_key(|&(entity, _)| entity);
        let registry = &self.state.registry;
        for on_one_entity in written.chunk_by(|a, b| a.0 == b.0) {
            rivals.extend(
                registry.chains.on_entity(on_one_entity[0].0).map(|slot| registry.handle(slot)),
            );
        }
        rivals.sort_unstable();
        rivals.dedup();
        rivals.retain(|&rival| {
            self.selected.binary_search(&rival).is_err()
                && self.state.registry[rival.slot].flags.life == Life::UnderWay
        });

        for rival in rivals.drain(..) {
            let Some((pool, index)) = self.find(rival) else { continue };
            let (mut overlaps, mut only_wobbles) = (false, true);
            pool.visit_driven(index, &mut |entity, driven| {
                let same = &written[written.partition_point(|&(own, _)| Some(own) < entity)..];
                overlaps = overlaps
                    || same
                        .iter()
                        .take_while(|&&(own, _)| Some(own) == entity)
                        .any(|(_, own)| own.overlaps(driven));
                only_wobbles &= driven.is_wobble;
            });
            if overlaps {
                // Left half way, a punch would move its value for good.
                self.end(rival, Some(&mut *world).filter(|_| only_wobbles), Cancellation::Replaced);
            }
        }
        written.clear();
        self.replacing = (written, rivals);
    }

    pub(crate) fn cancel_selected(&mut self, mut undo_in: Option<&mut dyn Components>) {
        // From the newest, so that each finds what it wrote.
        for place in (0..self.selected.len()).rev() {
            undo_in.iter_mut().for_each(|world| self.undo(self.selected[place], *world));
        }
        for place in 0..self.selected.len() {
            self.end(self.selected[place], None, Cancellation::Requested);
        }
        self.selected.clear();
    }

    fn end(
        &mut self,
        handle: MotionHandle,
        undo_in: Option<&mut dyn Components>,
        cause: Cancellation,
    ) {
        undo_in.into_iter().for_each(|world| self.undo(handle, world));
        let group = self.group_of(handle);
        let event = self.cancel(handle, cause);
        self.state.events.extend(event.map(|event| (group, Happening::Motion(event))));
    }

    /// Takes a motion that is about to be cancelled back to its start.
    fn undo(&mut self, handle: MotionHandle, world: &mut dyn Components) {
        self.touch(handle.slot);
        let Self { pools, state, reports, caches_off, .. } = self;
        let record = &state.registry[handle.slot];
        let context =
            &mut Context { reports, wobbles: &mut state.wobbles, caches_off: *caches_off };
        pools[record.pool as usize].1.command(
            record.index as usize,
            Command::Restart,
            world,
            context,
        );
        // All that it can have reported is a missing component, which no longer matters.
        reports.clear();
    }
}
