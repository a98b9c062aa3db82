//! Stepping the pools, group by group, and acting on what they report.

use super::callbacks::Due;
use super::chains::Involvement;
use super::clock::{Command, Spans};
use super::event::{Cancellation, Happening, MotionEvent, MotionEventKind};
use super::handle::{MotionGroup, MotionHandle};
use super::pool::Context;
use super::registry::Life;
use super::reports::{News, Report};
use super::{Motions, SharedState};
use crate::entity::Entity;
use crate::motions::sweep::Signal;
use crate::motions::target::Components;
use crate::time::{Speed, Time};

#[derive(Clone, Copy)]
pub(super) struct GroupClock {
    speed: Speed,
    remainder: u32,
    /// A plain step leaves it alone.
    separate: bool,
}

impl Default for GroupClock {
    fn default() -> Self {
        Self { speed: Speed::NORMAL, remainder: 0, separate: false }
    }
}

impl SharedState {
    #[inline]
    pub(super) fn group(&mut self, group: MotionGroup) -> &mut GroupClock {
        let number = usize::from(group.0);
        if self.groups.len() <= number {
            self.groups.resize(number + 1, GroupClock::default());
        }
        &mut self.groups[number]
    }
}

impl Motions {
    pub(crate) fn set_group_speed(&mut self, group: MotionGroup, speed: f32) {
        let clock = self.state.group(group);
        clock.speed = Speed::new(speed).unwrap_or(clock.speed);
    }

    pub(crate) fn set_group_separate(&mut self, group: MotionGroup, separate: bool) {
        self.state.group(group).separate = separate;
    }

    /// Whether none is running.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.state.registry.is_empty()
    }

    #[inline]
    pub(crate) fn involvement(&self, entity: Entity) -> Involvement {
        self.state.registry.chains.involvement(entity)
    }

    /// Whether any drives a player or a pose.
    pub(crate) fn any_bears_on_sampling(&self) -> bool {
        self.state.registry.chains.any_bears_on_sampling()
    }

    /// Advances `only` one group, or else those that are not separate. It writes their targets and
    /// reports their events. `scales` are those of the entities that have one, in order of entity.
    pub(crate) fn step(
        &mut self,
        world: &mut dyn Components,
        only: Option<MotionGroup>,
        span: Time,
        scales: &[(Entity, Speed)],
        emit: &mut impl FnMut(Happening),
    ) {
        self.free_reported();
        self.just_moved.clear();
        self.touched.clear();
        if let Some(group) = only {
            self.touch_group(group);
        }
        self.state.group(MotionGroup(0));
        let is_idle = self.is_idle();
        self.state.events.drain(..).for_each(|(_, event)| emit(event));
        let spans = (0..=u8::MAX).zip(&mut self.state.groups).map(|(number, group)| {
            let stepped = only.map_or(!group.separate, |only| only.0 == number);
            stepped.then(|| group.speed.scale(span, &mut group.remainder))
        });
        if is_idle {
            // The groups' clocks run even so, or a replay could differ by a tick.
            spans.for_each(drop);
            return self.state.watchers.clear();
        }
        let spans = &Spans::new(spans);
        self.take_scaled_out_of_pools(scales);
        let context = &mut Context {
            reports: &mut self.reports,
            wobbles: &mut self.state.wobbles,
            caches_off: self.caches_off,
        };
        for (_, pool) in self.pools.iter_mut().filter(|(_, pool)| pool.len() > 0) {
            pool.step(spans, world, context);
        }
        self.step_in_turn(world, spans, scales);
        self.settle(world, &mut |_, _, event| emit(event));
        self.just_moved.sort_unstable();
        self.queue_watchers();
        self.state.reported = self.state.retired.len();
    }

    fn touch_group(&mut self, group: MotionGroup) {
        for pool in 0..self.pools.len() {
            for index in 0..self.pools[pool].1.len() {
                let clock = self.pools[pool].1.clock(index);
                if clock.group == group && clock.is_running() {
                    self.touch(clock.slot);
                }
            }
        }
    }

    /// A pool moves its motions by their groups' spans, which does not suit one on a scaled entity.
    fn take_scaled_out_of_pools(&mut self, scales: &[(Entity, Speed)]) {
        let SharedState { registry, in_turn, .. } = &mut self.state;
        let before = in_turn.len();
        for slot in scales.iter().flat_map(|&(entity, _)| registry.chains.on_entity(entity)) {
            in_turn.extend(Some(registry.handle(slot)).filter(|_| !registry[slot].flags.in_turn));
        }
        for handle in &in_turn[before..] {
            let record = &mut registry[handle.slot];
            record.flags.in_turn = true;
            self.pools[record.pool as usize].1.clock_mut(record.index as usize).in_turn = true;
        }
        if in_turn.len() > before {
            in_turn.sort_unstable();
        }
    }

    fn step_in_turn(
        &mut self,
        world: &mut dyn Components,
        spans: &Spans,
        scales: &[(Entity, Speed)],
    ) {
        let SharedState { registry, in_turn, wobbles, .. } = &mut self.state;
        let context =
            &mut Context { reports: &mut self.reports, wobbles, caches_off: self.caches_off };
        in_turn.retain(|&handle| {
            if !registry.is_live(handle) {
                return false;
            }
            let is_oldest = registry.is_oldest(handle.slot);
            let record = &mut registry[handle.slot];
            let (pool, index) = (&mut self.pools[record.pool as usize].1, record.index as usize);
            let clock = *pool.clock(index);
            let scale = scales.binary_search_by_key(&clock.entity, |&(entity, _)| Some(entity));
            let scale = scale.map_or(Speed::NORMAL, |place| scales[place].1);
            if let Some(span) = spans.of(clock.group).filter(|_| scale.0 != 0) {
                let span = scale.scale(span, &mut record.scale_remainder);
                pool.command(index, Command::Step(span), world, context);
            }
            // With nothing left to wait for, it goes back to its pool.
            let stays = !is_oldest
                || scale != Speed::NORMAL
                || !pool.named_entities(index).is_empty()
                || pool.leader(index).is_some();
            record.flags.in_turn = stays;
            pool.clock_mut(index).in_turn = stays;
            stays
        });
    }

    pub(super) fn group_of(&self, handle: MotionHandle) -> MotionGroup {
        self.find(handle).map_or(MotionGroup(0), |(pool, index)| pool.clock(index).group)
    }

    /// Acts on the reports, in order of time and then of starting.
    #[inline]
    pub(super) fn settle(
        &mut self,
        world: &dyn Components,
        emit: &mut impl FnMut(&Self, MotionHandle, Happening),
    ) {
        let registry = &self.state.registry;
        self.reports.sort(|slot| (registry[slot].serial, registry[slot].callbacks.is_some()));
        for place in 0..self.reports.list.len() {
            let report = self.reports.list[place];
            // Most reports are of a start, which nothing more comes of.
            if report.is_plain_start() {
                let (handle, entity) =
                    (MotionHandle { serial: report.serial, slot: report.slot }, report.entity);
                emit(
                    self,
                    handle,
                    Happening::Motion(MotionEvent {
                        handle,
                        entity,
                        kind: MotionEventKind::Started,
                    }),
                );
            } else if let Some(news) = self.reports.take_news(&report) {
                self.act_on(report, news, world, emit);
            }
        }
        self.reports.clear();
    }

    #[inline(never)]
    fn act_on(
        &mut self,
        report: Report,
        news: News,
        world: &dyn Components,
        emit: &mut impl FnMut(&Self, MotionHandle, Happening),
    ) {
        let (handle, entity) =
            (MotionHandle { serial: report.serial, slot: report.slot }, report.entity);
        let kind = match news {
            News::Started => MotionEventKind::Started,
            News::Finished => MotionEventKind::Finished,
            News::Signal(Signal::Looped(pass)) => MotionEventKind::Looped(pass),
            News::Signal(Signal::Marker(name)) => MotionEventKind::Marker(name),
            News::Signal(Signal::Clip(event)) => {
                return entity.into_iter().zip([event]).for_each(|(entity, event)| {
                    emit(self, handle, Happening::Clip(entity, event))
                });
            }
            News::Signal(Signal::Cue(cue)) => {
                let group = self.group_of(handle);
                return self.state.due.push((group, Due::Cue(cue, entity)));
            }
            News::Lost(component) => {
                let Some((pool, index)) = self.find(handle) else { return };
                let leader = pool.leader(index);
                let mut entities = pool.named_entities(index).iter().chain(&entity).chain(&leader);
                let cause = match entities.all(|&entity| world.contains(entity)) {
                    true => Cancellation::MissingComponent(component),
                    false => Cancellation::Despawned,
                };
                let event = self.cancel(handle, cause);
                return event
                    .into_iter()
                    .for_each(|event| emit(self, handle, Happening::Motion(event)));
            }
        };
        let has_finished = matches!(kind, MotionEventKind::Finished);
        let event = MotionEvent { handle, entity, kind };
        self.queue_callbacks(&event);
        emit(self, handle, Happening::Motion(event));
        if has_finished {
            self.finish(handle);
        }
    }

    fn finish(&mut self, handle: MotionHandle) {
        self.waiters.resolve(handle, Ok(()));
        self.just_moved.push(handle);
        let flags = &mut self.state.registry[handle.slot].flags;
        flags.life = Life::Ended;
        if !flags.kept {
            self.state.registry.retire(handle.slot);
            self.state.retired.push(handle);
        }
    }

    /// Frees a motion that is there, and gives its last event. One that has finished gets no second ending.
    pub(super) fn cancel(
        &mut self,
        handle: MotionHandle,
        cause: Cancellation,
    ) -> Option<MotionEvent> {
        let record = &self.state.registry[handle.slot];
        let (pool, index) = (&self.pools[record.pool as usize].1, record.index as usize);
        let clock = pool.clock(index);
        let is_under_way = record.flags.life == Life::UnderWay;
        let event = is_under_way.then_some(MotionEvent {
            handle,
            entity: clock.entity,
            kind: MotionEventKind::Cancelled(cause),
        });
        if is_under_way && clock.position > 0 && !self.state.wobbles.is_empty() {
            pool.visit_driven(index, &mut |entity, driven| {
                self.state.wobbles.forget(entity, driven)
            });
        }
        if let Some(event) = &event {
            self.queue_callbacks(event);
            self.waiters.resolve(handle, Err(cause));
        }
        self.free(handle.slot);
        event
    }

    pub(super) fn free(&mut self, slot: u32) {
        let registry = &mut self.state.registry;
        let (pool, index) = (registry[slot].pool, registry[slot].index);
        if let Some(moved) = self.pools[pool as usize].1.swap_remove(index as usize) {
            registry[moved].index = index;
        }
        registry.free(slot);
    }

    fn free_reported(&mut self) {
        let reported = std::mem::take(&mut self.state.reported);
        if reported == 0 {
            return;
        }
        // From the back, where removing from a pool moves nothing.
        for place in (0..reported).rev() {
            let handle = self.state.retired[place];
            if self.state.registry.get(handle).is_some() {
                self.free(handle.slot);
            }
        }
        self.state.retired.drain(..reported);
    }

    /// Drops every motion, with all that was still to be reported or called. Settings stay.
    pub(crate) fn clear(&mut self) {
        self.pools.iter_mut().for_each(|(_, pool)| pool.clear());
        let SharedState { mut registry, default_ease, groups, .. } =
            std::mem::take(&mut self.state);
        registry.clear();
        self.state = SharedState { registry, default_ease, groups, ..SharedState::default() };
        self.review_waiters();
    }
}
