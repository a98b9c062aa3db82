//! Stepping the pools, group by group, and then the motions that go in turn.

use super::clock::{Clock, Command, Spans, Stage};
use super::event::Happening;
use super::handle::MotionGroup;
use super::motions::Motions;
use super::pool::Pool;
use super::registry::{ALWAYS_IN_TURN, Life};
use super::state::{PendingCall, SharedState, is_stepped};
use crate::entity::Entity;
use crate::motions::property::{Components, Effects};
use crate::time::{Speed, Time};

/// The entities whose time is scaled, in order.
type Scales<'a> = &'a [(Entity, Speed)];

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
        self.count() == 0
    }

    /// Advances `only` one group, or else those that are not separate. It writes their targets and
    /// reports their events.
    pub(crate) fn step(
        &mut self,
        world: &mut dyn Components,
        only: Option<MotionGroup>,
        span: Time,
        scales: Scales<'_>,
        emit: &mut impl FnMut(Happening),
    ) {
        self.free_reported(only);
        self.just_moved.clear();
        self.touched.clear();
        self.state.group(MotionGroup(0));
        let is_idle = self.is_idle();
        let SharedState { events, groups, moved_roots, .. } = &mut self.state;
        let events = events.extract_if(.., |(group, _)| is_stepped(groups, *group, only));
        events.for_each(|(_, event)| emit(event));
        if only.is_none() {
            moved_roots.clear();
        }
        let spans = (0..=u8::MAX).zip(groups).map(|(number, group)| {
            let stepped = only.map_or(!group.separate, |only| only.0 == number);
            stepped.then(|| group.speed.scale(span, &mut group.remainder))
        });
        if is_idle {
            // The groups' clocks run even so, or a replay could differ by a tick.
            spans.for_each(drop);
            self.state.in_turn.clear();
            return self.state.watchers.clear();
        }
        let spans = &Spans::new(spans);
        if let Some(group) = only {
            self.touch_group(group);
        }
        self.take_out_of_pools(scales);
        self.lift_all_wobbles(world);
        self.sight_leaders(world, spans, scales);
        self.context.is_in_pool = true;
        for (_, pool) in self.pools.0.iter_mut().filter(|(_, pool)| pool.len() > 0) {
            pool.step(spans, world, &mut self.context);
        }
        self.context.is_in_pool = false;
        self.step_in_turn(world, spans, scales, only.is_none());
        let advance_of = |entity| {
            let scale = scale_in(scales, entity).unwrap_or(Speed::NORMAL);
            (only.is_none() && span > Time::ZERO).then(|| scale.scale(span, &mut 0))
        };
        self.settle(world, &advance_of, |_, _| (), |(), event| emit(event));
        self.add_wobbles(world);
        self.just_moved.sort_unstable();
        self.queue_watchers(spans);
        let SharedState { registry, retired, .. } = &mut self.state;
        retired.retain(|&handle| registry.get(handle).is_some());
        for handle in retired {
            let record = &mut registry[handle.slot];
            if spans.of(self.pools.clock(record).group).is_some() {
                record.life = Life::Reported;
            }
        }
    }

    /// Has each follower take in what clips and root motion have done to its leader since it was stepped.
    pub(crate) fn follow_leaders(&mut self, world: &mut dyn Components, scales: Scales<'_>) {
        if self.state.with_effect(Effects::FOLLOWS).next().is_none() {
            return;
        }
        self.lift_all_wobbles(world);
        let Self { state, pools, .. } = self;
        for record in state.with_effect(Effects::FOLLOWS).map(|handle| &state.registry[handle.slot])
        {
            let (pool, index) = pools.of(record);
            let clock = pool.clock(index);
            let has_moved = clock.is_running() && is_stepped(&state.groups, clock.group, None);
            if has_moved && scale_of(pool, index, scales).0 != 0 {
                pool.follow_leader(index, world);
            }
        }
        self.add_wobbles(world);
    }

    /// Has each follower that is new, or has stood still, see where its leader is before that moves.
    fn sight_leaders(&mut self, world: &mut dyn Components, spans: &Spans, scales: Scales<'_>) {
        for handle in self.state.with_effect(Effects::FOLLOWS) {
            let (pool, index) = self.pools.of(&self.state.registry[handle.slot]);
            let clock = *pool.clock(index);
            let Some(span) = spans.of(clock.group) else { continue };
            let is_held =
                !clock.is_running() || clock.speed.0 == 0 || scale_of(pool, index, scales).0 == 0;
            let moves = !is_held && span > Time::ZERO;
            if !pool.keeps_sight(index, !is_held) && moves {
                pool.command(index, Command::Step(Time::ZERO), world, &mut self.context);
            }
        }
    }

    /// A pool moves its motions by their groups' spans, which does not suit one on a scaled entity. Nor does it note the
    /// round trips that a new one must know of, or lift the punches that a new one or a follower must see beneath.
    fn take_out_of_pools(&mut self, scales: Scales<'_>) {
        let SharedState { registry, in_turn, .. } = &mut self.state;
        let in_pools = |entity, effects: Option<Effects>| {
            let registry = &*registry;
            registry.on_entity(entity).filter(move |handle| {
                let record = &registry[handle.slot];
                !record.in_turn && effects.is_none_or(|effects| record.effects.has(effects))
            })
        };
        self.writers.extend(scales.iter().flat_map(|&(entity, _)| in_pools(entity, None)));
        for &handle in in_turn.iter() {
            let Some(record) = registry.get(handle) else { continue };
            let has_wobbles = registry.wobbling > 0;
            if !has_wobbles && !record.effects.has(Effects::ROUND_TRIP) {
                continue;
            }
            let (pool, index) = self.pools.of(record);
            let leader = pool.leader(index).into_iter();
            self.writers.extend(leader.flat_map(|own| in_pools(own, Some(Effects::WOBBLES))));
            self.writers.extend(registry.next_older(handle.slot).filter(|older| {
                !registry[older.slot].in_turn && registry[older.slot].effects.has(Effects::WOBBLES)
            }));
            if pool.clock(index).stage == Stage::Fresh {
                let meets = registry.other_round_trips(handle.slot).next().is_some();
                let effects = (!meets).then_some(Effects::WOBBLES);
                let entities = registry.entities(handle.slot);
                self.writers.extend(entities.flat_map(|entity| in_pools(entity, effects)));
            }
        }
        if self.writers.is_empty() {
            return;
        }
        for handle in &self.writers {
            registry[handle.slot].in_turn = true;
            self.pools.clock(&registry[handle.slot]).in_turn = true;
        }
        in_turn.append(&mut self.writers);
        in_turn.sort_unstable();
        in_turn.dedup();
    }

    fn step_in_turn(
        &mut self,
        world: &mut dyn Components,
        spans: &Spans,
        scales: Scales<'_>,
        is_plain: bool,
    ) {
        let Self { state, pools, context, .. } = self;
        context.round_trips.clear();
        for handle in state.with_effect(Effects::ROUND_TRIP) {
            if state.registry.other_round_trips(handle.slot).next().is_some() {
                pools.note_round_trips(&state.registry, handle.slot, world, context);
            }
        }
        let SharedState { registry, in_turn, .. } = state;
        in_turn.retain(|&handle| {
            let Some(record) = registry.get(handle) else { return false };
            if let Some(tree) = pools.tree(record) {
                tree.last_move.take_if(|_| is_plain);
                context.covers = pools.covers(registry, handle, Some(spans));
            }
            if !registry.is_live(handle) {
                return true;
            }
            let must_wait = registry.next_older(handle.slot).is_some();
            context.meets_round_trips = registry.other_round_trips(handle.slot).next().is_some();
            context.round_trips.writer = handle.slot;
            let record = &mut registry[handle.slot];
            let (pool, index) = pools.of(record);
            let scale = scale_of(pool, index, scales);
            if let Some(span) = spans.of(pool.clock(index).group).filter(|_| scale.0 != 0) {
                let span = scale.scale(span, &mut record.scale_remainder);
                pool.command(index, Command::Step(span), world, context);
            }
            // With nothing left to wait for, it goes back to its pool.
            record.in_turn = must_wait
                || scale != Speed::NORMAL
                || context.meets_round_trips
                || record.effects.has(ALWAYS_IN_TURN.and(Effects::WOBBLES));
            pool.clock_mut(index).in_turn = record.in_turn;
            if context.meets_round_trips {
                pools.note_round_trips(registry, handle.slot, world, context);
            }
            registry[handle.slot].in_turn
        });
        context.meets_round_trips = false;
    }

    /// Puts calls for the motions that have moved ahead of those for events.
    fn queue_watchers(&mut self, spans: &Spans) {
        let SharedState { registry, watchers, due, .. } = &mut self.state;
        let events = due.len();
        watchers.retain_mut(|watcher| {
            let Some(record) = registry.get(watcher.handle) else { return false };
            let Clock { position, group, .. } = *self.pools.clock(record);
            if spans.of(group).is_some()
                && std::mem::replace(&mut watcher.position, position) != position
            {
                due.push((group, PendingCall::Moved(watcher.callback.clone(), watcher.handle)));
            }
            true
        });
        due.rotate_left(events);
    }

    fn free_reported(&mut self, only: Option<MotionGroup>) {
        // From the back, where removing from a pool moves nothing.
        for place in (0..self.state.retired.len()).rev() {
            let handle = self.state.retired[place];
            let is_reported =
                self.state.registry.get(handle).is_some_and(|record| record.life == Life::Reported);
            if is_reported && self.is_stepped(self.group_of(handle), only) {
                self.free(handle.slot);
            }
        }
        let SharedState { registry, retired, .. } = &mut self.state;
        retired.retain(|&handle| registry.get(handle).is_some());
    }
}

/// That of the entity that a motion is played on. Failing that, its parts keep pace with the slowest that they name.
#[inline]
fn scale_of(pool: &dyn Pool, index: usize, scales: Scales<'_>) -> Speed {
    if scales.is_empty() {
        return Speed::NORMAL;
    }
    let of = |entity| scale_in(scales, entity);
    let named =
        pool.named_entities(index).iter().map(|&entity| of(entity).unwrap_or(Speed::NORMAL));
    pool.clock(index)
        .entity
        .and_then(of)
        .or_else(|| named.min_by_key(|scale| scale.0))
        .unwrap_or(Speed::NORMAL)
}

fn scale_in(scales: Scales<'_>, entity: Entity) -> Option<Speed> {
    Some(scales[scales.binary_search_by_key(&entity, |scale| scale.0).ok()?].1)
}
