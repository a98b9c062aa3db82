//! Selecting running motions, and changing those that are selected.

use std::sync::Arc;

use super::clock::{Clock, Command, Stage};
use super::handle::{MotionGroup, MotionHandle, MotionSelection, MotionTag};
use super::motions::Motions;
use super::registry::{Life, OnEvent, Record};
use super::state::{OnMove, SharedState, Watcher};
use crate::motions::property::{Components, Effects};
use crate::time::Speed;

impl Motions {
    /// Makes `selection` the motions that the calls below act on.
    pub(crate) fn select(&mut self, selection: MotionSelection) {
        let Self { pools, state: SharedState { registry, .. }, selected, .. } = self;
        let handle = |clock: &Clock| registry.handle(clock.slot);
        selected.clear();
        match selection {
            MotionSelection::Handle(handle) => selected.extend(registry.locate(handle)),
            MotionSelection::Entity(entity) => selected.extend(registry.on_entity(entity)),
            MotionSelection::Tag(tag) => {
                selected.extend(registry.lists.with_tag(tag).map(|slot| registry.handle(slot)))
            }
            MotionSelection::All => selected.extend(pools.clocks().map(handle)),
            MotionSelection::Group(group) => {
                selected.extend(pools.clocks().filter(|clock| clock.group == group).map(handle))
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
        self.each_selected(|_, clock| clock.paused = paused);
    }

    pub(crate) fn set_speed(&mut self, speed: f32) {
        let Some(speed) = Speed::new(speed) else { return };
        self.each_selected(|record, clock| {
            clock.speed = speed;
            let leads_away = if clock.position == 0 { speed.0 > 0 } else { speed.0 < 0 };
            if clock.stage == Stage::Finished && leads_away {
                clock.stage = Stage::Playing;
                record.life = Life::UnderWay;
            }
        });
    }

    pub(crate) fn keep(&mut self) {
        self.each_selected(|record, _| record.kept = true);
    }

    pub(crate) fn set_tag(&mut self, tag: MotionTag) {
        self.selected.iter().for_each(|handle| self.state.registry.set_tag(handle.slot, tag));
    }

    pub(crate) fn set_group(&mut self, group: MotionGroup) {
        self.state.group(group);
        self.each_selected(|_, clock| clock.group = group);
    }

    /// Has `callback` hear each of their events.
    pub(crate) fn on_event(&mut self, callback: OnEvent) {
        self.each_selected(|record, _| {
            Arc::make_mut(record.callbacks.get_or_insert_default()).push(callback.clone())
        });
    }

    /// Has `callback` hear of each step in which one of them has moved.
    pub(crate) fn on_move(&mut self, callback: OnMove) {
        for &handle in &self.selected {
            let position = self.pools.clock(&self.state.registry[handle.slot]).position;
            self.state.watchers.push(Watcher { handle, position, callback: callback.clone() });
        }
    }

    /// Those that it ends are no longer selected.
    pub(crate) fn command(&mut self, world: &mut dyn Components, command: Command) {
        let mut events = std::mem::take(&mut self.state.events);
        self.lift_selected_wobbles(world);
        for place in 0..self.selected.len() {
            self.command_one(self.selected[place], command, world);
        }
        self.settle(world, &|_| None, Self::group_of, |group, event| events.push((group, event)));
        self.add_wobbles(world);
        self.state.events = events;
        self.just_moved.clone_from(&self.selected);
        self.selected.retain(|&handle| self.state.registry.is_live(handle));
    }

    pub(super) fn command_one(
        &mut self,
        handle: MotionHandle,
        command: Command,
        world: &mut dyn Components,
    ) {
        self.touch(handle);
        self.meet_neighbours(handle, world);
        let record = &mut self.state.registry[handle.slot];
        let (pool, index) = self.pools.of(record);
        let has_no_end = pool.is_endless(index) && pool.clock(index).speed.0 >= 0;
        if !(matches!(command, Command::Complete) && (record.life == Life::Ended || has_no_end)) {
            pool.command(index, command, world, &mut self.context);
        }
        if pool.clock(index).stage != Stage::Finished {
            record.life = Life::UnderWay;
        }
        self.context.meets_round_trips = false;
    }

    /// Learns what the other motions on its entities mean for one that is moved alone.
    fn meet_neighbours(&mut self, handle: MotionHandle, world: &mut dyn Components) {
        let Self { state: SharedState { registry, .. }, pools, context, .. } = self;
        if registry[handle.slot].effects.has(Effects::CLIPS) {
            context.covers = pools.covers(registry, handle, None);
        }
        if pools.clock(&registry[handle.slot]).stage != Stage::Fresh {
            return;
        }
        for other in registry.other_round_trips(handle.slot) {
            if !std::mem::replace(&mut context.meets_round_trips, true) {
                context.round_trips.clear();
            }
            pools.note_round_trips(registry, other, world, context);
        }
        context.round_trips.writer = handle.slot;
    }

    fn each_selected(&mut self, mut change: impl FnMut(&mut Record, &mut Clock)) {
        for handle in &self.selected {
            let record = &mut self.state.registry[handle.slot];
            let clock = self.pools.clock(record);
            change(record, clock);
        }
    }
}
