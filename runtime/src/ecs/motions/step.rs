//! Stepping the pools, group by group, and acting on what they report.

use std::cmp::Reverse;

use hecs::World;

use super::super::workers::Workers;
use super::Motions;
use super::callbacks::Due;
use super::clock::{Command, News, Report, Spans};
use super::event::{Cancellation, MotionEvent, MotionEventKind};
use super::handle::{MotionGroup, MotionHandle};
use super::pool::Stepping;
use crate::time::Speed;
use crate::{Animator, Event, Events, Time};

#[derive(Clone, Copy)]
pub(super) struct GroupClock {
    speed: Speed,
    remainder: u32,
    /// A plain step leaves it alone.
    separate: bool,
}

impl Animator {
    /// Sets the time scale of a group, which multiplies its motions' own speeds.
    ///
    /// NaN and the infinities are ignored.
    pub fn set_group_speed(&mut self, group: MotionGroup, speed: f32) {
        let clock = self.motions.group(group);
        clock.speed = Speed::new(speed).unwrap_or(clock.speed);
    }

    /// Says whether [`step`](Self::step) leaves a group alone, for
    /// [`step_group`](Self::step_group) to advance. At first it advances every group.
    pub fn set_group_separate(&mut self, group: MotionGroup, separate: bool) {
        self.motions.group(group).separate = separate;
    }

    /// Advances one group's motions by `span`, and nothing else.
    pub fn step_group(&mut self, world: &mut World, group: MotionGroup, span: Time) -> Events {
        let events = self.record(|this, events| {
            this.motions.step_groups(world, Some(group), span, &this.workers, events);
        });
        Motions::call_back(self, world, &events);
        events
    }
}

impl Motions {
    /// Whether no motion was ever played.
    pub fn is_unused(&self) -> bool {
        self.pools.is_empty()
    }

    /// Advances what a plain step advances, writes its targets and appends its events.
    pub fn step(
        &mut self,
        world: &mut World,
        span: Time,
        workers: &Workers,
        events: &mut Vec<Event>,
    ) {
        self.step_groups(world, None, span, workers, events);
    }

    fn step_groups(
        &mut self,
        world: &mut World,
        only: Option<MotionGroup>,
        span: Time,
        workers: &Workers,
        events: &mut Vec<Event>,
    ) {
        self.free_reported();
        self.group(MotionGroup(0));
        let spans = (0..=u8::MAX).zip(&mut self.ledger.groups).map(|(number, group)| {
            let stepped = only.map_or(!group.separate, |only| only.0 == number);
            stepped.then(|| group.speed.scale(span, &mut group.remainder))
        });
        if self.pools.is_empty() {
            // No motion was ever played, so there is nothing to report. The groups' clocks run even
            // so, or a replay could differ by a tick.
            return spans.for_each(drop);
        }
        let spans = Spans::new(spans);
        self.reports.resize_with(workers.count().max(self.reports.len()), Vec::new);
        self.step_pools(world, &spans, workers);
        self.settle(world);
        self.queue_watchers();
        self.ledger.reported = self.ledger.retired.len();
        events.extend(self.ledger.events.drain(..).map(Event::Motion));
    }

    fn step_pools(&mut self, world: &mut World, spans: &Spans, workers: &Workers) {
        let Self { pools, ledger, reports, .. } = self;
        for (_, pool) in pools.iter_mut() {
            pool.step(Stepping { world, spans, workers, reports });
        }
        ledger.in_turn.retain(|&handle| {
            let Some(record) = ledger.registry.get(handle) else { return false };
            let (pool, index) = (&mut pools[record.pool as usize].1, record.index as usize);
            if let Some(span) = spans.of(pool.clock(index).group) {
                pool.command(index, Command::Step(span), world, &mut reports[0]);
            }
            true
        });
    }

    pub(super) fn group(&mut self, group: MotionGroup) -> &mut GroupClock {
        let (groups, number) = (&mut self.ledger.groups, usize::from(group.0));
        if groups.len() <= number {
            groups.resize(
                number + 1,
                GroupClock { speed: Speed::NORMAL, remainder: 0, separate: false },
            );
        }
        &mut groups[number]
    }

    /// Acts on the reports, in an order that does not depend on which thread made them.
    pub(super) fn settle(&mut self, world: &World) {
        let total: usize = self.reports.iter().map(Vec::len).sum();
        let order = |report: &Report| (report.share.to_bits(), report.rank);
        for list in &mut self.reports {
            // Any thread may be the one to make them all next time.
            list.reserve(total - list.len());
            for (place, report) in (0..).zip(list.iter_mut()) {
                report.rank = (self.ledger.registry.handle(report.slot).serial, place);
            }
            list.sort_unstable_by_key(|report| Reverse(order(report)));
        }
        for _ in 0..total {
            let lists = self.reports.iter_mut().filter(|list| !list.is_empty());
            if let Some(report) = lists.min_by_key(|list| list.last().map(order)).and_then(Vec::pop)
            {
                self.act_on(report, world);
            }
        }
    }

    #[inline]
    fn act_on(&mut self, Report { slot, entity, news, rank, .. }: Report, world: &World) {
        let handle = MotionHandle { serial: rank.0, slot };
        match news {
            News::Event(kind) => {
                let finished = matches!(kind, MotionEventKind::Finished);
                self.announce(MotionEvent { handle, entity, kind });
                if finished {
                    self.finish(handle);
                }
            }
            News::Cue(cue) => self.ledger.due.push(Due::Cue(cue, entity)),
            News::Lost(component) => {
                let Some((pool, index)) = self.find(handle) else { return };
                let mut entities = pool.cast(index).iter().chain(&entity);
                let cause = match entities.all(|&entity| world.contains(entity)) {
                    true => Cancellation::MissingComponent(component),
                    false => Cancellation::Despawned,
                };
                self.cancel(handle, cause);
            }
        }
    }

    fn finish(&mut self, handle: MotionHandle) {
        self.waiters.resolve(handle, Ok(()));
        let record = &mut self.ledger.registry[handle.slot];
        record.ended = true;
        if !record.kept {
            self.retire(handle.slot);
            self.ledger.retired.push(handle);
        }
    }

    /// Frees a motion, which is live. One that has already finished gets no second ending.
    pub(super) fn cancel(&mut self, handle: MotionHandle, cause: Cancellation) {
        let record = &self.ledger.registry[handle.slot];
        if !record.ended {
            let entity = self.pools[record.pool as usize].1.clock(record.index as usize).entity;
            self.announce(MotionEvent { handle, entity, kind: MotionEventKind::Cancelled(cause) });
            self.waiters.resolve(handle, Err(cause));
        }
        self.retire(handle.slot);
        self.free(handle.slot);
    }

    fn retire(&mut self, slot: u32) {
        let record = &self.ledger.registry[slot];
        let cast = self.pools[record.pool as usize].1.cast(record.index as usize);
        self.ledger.registry.retire(slot, cast);
    }

    fn free(&mut self, slot: u32) {
        let registry = &mut self.ledger.registry;
        let (pool, index) = (registry[slot].pool, registry[slot].index);
        if let Some(moved) = self.pools[pool as usize].1.swap_remove(index as usize) {
            registry[moved].index = index;
        }
        registry.free(slot);
    }

    fn free_reported(&mut self) {
        if self.ledger.reported == 0 {
            return;
        }
        // From the back, where removing from a pool moves nothing.
        for place in (0..self.ledger.reported).rev() {
            let handle = self.ledger.retired[place];
            if self.ledger.registry.get(handle).is_some() {
                self.free(handle.slot);
            }
        }
        self.ledger.retired.drain(..self.ledger.reported);
    }
}
