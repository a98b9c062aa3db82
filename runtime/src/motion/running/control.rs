//! Selecting running motions, and changing those that are selected.

use super::Motions;
use super::clock::{Clock, Command, Stage};
use super::handle::{MotionGroup, MotionHandle, MotionSelection, MotionTag};
use super::pool::Context;
use super::registry::{Life, Record};
use crate::motions::target::Components;
use crate::time::Speed;

impl Motions {
    /// Makes `selection` the motions that the calls below act on.
    pub(crate) fn select(&mut self, selection: MotionSelection) {
        let Self { pools, state, selected, .. } = self;
        let (registry, chains) = (&state.registry, &state.registry.chains);
        let clocks =
            pools.iter().flat_map(|(_, pool)| (0..pool.len()).map(|index| pool.clock(index)));
        let handle = |slot| registry.handle(slot);
        selected.clear();
        match selection {
            MotionSelection::Handle(handle) => selected.extend(registry.locate(handle)),
            MotionSelection::Entity(entity) => {
                selected.extend(chains.on_entity(entity).map(handle))
            }
            MotionSelection::Tag(tag) => selected.extend(chains.with_tag(tag).map(handle)),
            MotionSelection::All => selected.extend(clocks.map(|clock| handle(clock.slot))),
            MotionSelection::Group(group) => {
                selected.extend(
                    clocks.filter(|clock| clock.group == group).map(|clock| handle(clock.slot)),
                );
            }
        }
        selected.retain(|&handle| registry.is_live(handle));
        selected.sort_unstable();
    }

    /// In the order they were started.
    pub(crate) fn selected(&self) -> &[MotionHandle] {
        &self.selected
    }

    pub(crate) fn set_paused(&mut self, paused: bool) {
        self.each_selected(|_, _, clock| clock.paused = paused);
    }

    pub(crate) fn set_speed(&mut self, speed: f32) {
        let Some(speed) = Speed::new(speed) else { return };
        self.each_selected(|_, record, clock| {
            clock.speed = speed;
            let leads_away = if clock.position == 0 { speed.0 > 0 } else { speed.0 < 0 };
            if clock.stage == Stage::Finished && leads_away {
                clock.stage = Stage::Playing;
                record.flags.life = Life::UnderWay;
            }
        });
    }

    pub(crate) fn keep(&mut self) {
        self.each_selected(|_, record, _| record.flags.kept = true);
    }

    pub(crate) fn set_tag(&mut self, tag: MotionTag) {
        self.selected.iter().for_each(|handle| self.state.registry.set_tag(handle.slot, tag));
    }

    pub(crate) fn set_group(&mut self, group: MotionGroup) {
        self.state.group(group);
        self.each_selected(|_, _, clock| clock.group = group);
    }

    /// Those that it ends are no longer selected.
    pub(crate) fn command(&mut self, world: &mut dyn Components, command: Command) {
        (0..self.selected.len()).for_each(|place| self.touch(self.selected[place].slot));
        let Self { pools, state, selected, reports, caches_off, .. } = self;
        let context =
            &mut Context { reports, wobbles: &mut state.wobbles, caches_off: *caches_off };
        for handle in selected.iter() {
            let record = &mut state.registry[handle.slot];
            let (pool, index) = (&mut pools[record.pool as usize].1, record.index as usize);
            let has_no_end = pool.is_endless(index) && pool.clock(index).speed.0 >= 0;
            if matches!(command, Command::Complete)
                && (record.flags.life == Life::Ended || has_no_end)
            {
                continue;
            }
            pool.command(index, command, world, context);
            if pool.clock(index).stage != Stage::Finished {
                record.flags.life = Life::UnderWay;
            }
        }
        let mut events = std::mem::take(&mut self.state.events);
        self.settle(world, &mut |this, handle, event| events.push((this.group_of(handle), event)));
        self.state.events = events;
        self.just_moved.clone_from(&self.selected);
        self.selected.retain(|&handle| self.state.registry.is_live(handle));
    }

    pub(super) fn each_selected(
        &mut self,
        mut change: impl FnMut(MotionHandle, &mut Record, &mut Clock),
    ) {
        for &handle in &self.selected {
            let record = &mut self.state.registry[handle.slot];
            let clock = self.pools[record.pool as usize].1.clock_mut(record.index as usize);
            change(handle, record, clock);
        }
    }
}
