//! The pool of single tweens of one kind and one property. A snapshot holds a copy of it.

use std::any::{Any, TypeId, type_name};

use super::clock::{Clock, Command, Spans, Stage};
use super::handle::MotionGroup;
use super::pool::{Context, Pool, PoolKey, PoolSnapshot, concrete, extent, reuse};
use super::reports::ReportKind;
use super::single_tween::{SingleTween, TweenKind};
use super::view::ViewCache;
use crate::entity::Entity;
use crate::motions::memory::Saved;
use crate::motions::property::{
    Components, Driven, Place, Property, Source, Target, Value, nearest,
};
use crate::motions::tree::{Purpose, RoundTrips};
use crate::panics;
use crate::time::Time;

pub(super) struct Tweens<C: Send + Sync + 'static, V, K> {
    /// `None` for unbound tweens.
    property: Option<Property<C, V>>,
    view: ViewCache<C>,
    running: Vec<SingleTween<V>>,
    /// One for each of `running`.
    kinds: Vec<K>,
    /// Scratch: those whose component a step did not find.
    unfound: Vec<usize>,
    /// In a snapshot: where the values that they drive are saved.
    first_place: usize,
}

impl<C: Send + Sync + 'static, V: Value, K: TweenKind<V>> Tweens<C, V, K> {
    #[inline]
    pub fn key(property: Option<Property<C, V>>) -> PoolKey {
        PoolKey {
            property: property.map_or([0; 3], Property::addresses),
            pool: TypeId::of::<Self>(),
        }
    }

    pub fn new(property: Option<Property<C, V>>) -> Self {
        let view = ViewCache::new();
        Self {
            property,
            view,
            running: Vec::new(),
            kinds: Vec::new(),
            unfound: Vec::new(),
            first_place: 0,
        }
    }

    #[inline(always)]
    pub fn value(&self, index: usize) -> Option<V> {
        let tween = &self.running[index];
        tween.has_value.then(|| tween.current_value(&self.kinds[index]))
    }

    #[inline]
    pub fn push(&mut self, tween: SingleTween<V>, kind: K) {
        self.running.push(tween);
        self.kinds.push(kind);
    }

    /// The entity and the property that one of them drives, if it is bound.
    #[inline]
    fn binding(&self, index: usize) -> Option<(Entity, Property<C, V>)> {
        let tween = &self.running[index];
        Some((tween.clock.entity?, self.property?.with_index(tween.property_index)))
    }
}

impl<C: Send + Sync + 'static, V: Value, K: TweenKind<V>> Pool for Tweens<C, V, K> {
    fn len(&self) -> usize {
        self.running.len()
    }

    fn step(&mut self, spans: &Spans, world: &mut dyn Components, context: &mut Context) {
        let Self { property, view, running, kinds, unfound, .. } = self;
        let caching = !context.caches_off;
        if let Some(property) = *property {
            let mut view = view.view(world);
            for (index, (tween, kind)) in running.iter_mut().zip(kinds).enumerate() {
                let Some(component) = tween.clock.entity.and_then(|entity| view.get(entity)) else {
                    unfound.push(index);
                    continue;
                };
                if caching && tween.clock.stage == Stage::Fresh && !tween.is_entered {
                    let get = |index| property.with_index(index).get(component);
                    tween.start_in_segment(kind, spans, get, &mut context.reports);
                }
                if !(caching && tween.step_in_segment(kind, spans, component, property))
                    && let Some(span) = tween.clock.span_with_pool(spans)
                {
                    let place = Place::Bound(component, property.with_index(tween.property_index));
                    tween.command(kind, Some(place), Command::Step(span), context);
                }
            }
        } else {
            for (index, (tween, kind)) in running.iter_mut().zip(kinds).enumerate() {
                if tween.clock.entity.is_some_and(|entity| !world.contains(entity)) {
                    unfound.push(index);
                } else if !(caching && tween.step_unread(spans))
                    && let Some(span) = tween.clock.span_with_pool(spans)
                {
                    tween.command_unbound::<C>(kind, Command::Step(span), context);
                }
            }
        }
        while let Some(index) = self.unfound.pop() {
            if let Some(span) = self.running[index].clock.span_with_pool(spans) {
                self.command(index, Command::Step(span), world, context);
            }
        }
    }

    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut dyn Components,
        context: &mut Context,
    ) {
        let binding = self.binding(index);
        let tween = &mut self.running[index];
        let kind = &mut self.kinds[index];
        let is_there = tween.clock.entity.is_none_or(|entity| world.contains(entity))
            && kind.leader().is_none_or(|leader| world.get::<C>(leader).is_some());
        let moves = !tween.clock.ignores(command);
        match binding.map(|(entity, property)| Some(Place::Bound(world.get(entity)?, property))) {
            None if is_there => tween.command_unbound::<C>(kind, command, context),
            Some(place) if is_there && (place.is_some() || !kind.starts_at_once()) => {
                tween.command(kind, place, command, context)
            }
            _ => {
                return context.reports.push(&tween.clock, ReportKind::Lost(type_name::<C>()), 0.0);
            }
        }
        if moves {
            self.follow_leader(index, world);
        }
    }

    #[inline]
    fn follow_leader(&mut self, index: usize, world: &mut dyn Components) {
        let Some(leader) = self.kinds[index].leader() else { return };
        let Some((entity, property)) = self.binding(index) else { return };
        let tween = &mut self.running[index];
        panics::guard(|| {
            let written = tween.value.clone();
            let has_changed =
                self.kinds[index].follow(tween, property, world.get_leader(leader, entity)?);
            let component = world.get(entity)?;
            // A later motion may have written since, and wins.
            let found = nearest(property.get(component), &written, property.is_angle());
            let is_last_writer = found.distance(&written).is_none_or(|gap| gap < 1e-5);
            (has_changed && is_last_writer).then(|| property.set(component, tween.value.clone()))
        });
    }

    fn rewrite(
        &mut self,
        index: usize,
        purpose: Purpose,
        source: Source<'_>,
        trips: &mut RoundTrips,
    ) {
        let Some((entity, property)) = self.binding(index) else { return };
        let tween = &mut self.running[index];
        let mut target = Target { source, entity: Some(entity) };
        if let Some(component) = target.get().filter(|_| tween.clock.position > 0) {
            panics::guard(|| {
                self.kinds[index].rewrite(tween, purpose, Place::Bound(component, property), trips)
            });
        }
    }

    fn clock(&self, index: usize) -> &Clock {
        &self.running[index].clock
    }

    fn clock_mut(&mut self, index: usize) -> &mut Clock {
        &mut self.running[index].clock
    }

    fn duration(&self, index: usize) -> Time {
        self.kinds[index].duration(&self.running[index])
    }

    fn is_endless(&self, index: usize) -> bool {
        self.kinds[index].is_endless()
    }

    fn leader(&self, index: usize) -> Option<Entity> {
        self.kinds[index].leader()
    }

    fn keeps_sight(&mut self, index: usize, goes_on: bool) -> bool {
        self.kinds[index].keeps_sight(goes_on)
    }

    fn set_target(&mut self, index: usize, target: &dyn Any) -> bool {
        let tween = &mut self.running[index];
        let kind = &mut self.kinds[index];
        tween.value = tween.current_value(kind);
        target.downcast_ref::<V>().is_some_and(|target| kind.set_target(tween, target.clone()))
    }

    fn read(&self, index: usize, slot: &mut dyn Any) {
        if let Some(slot) = slot.downcast_mut() {
            *slot = self.value(index);
        }
    }

    fn visit_driven(&self, index: usize, visit: &mut dyn FnMut(Option<Entity>, Driven)) {
        if let Some((entity, property)) = self.binding(index) {
            visit(
                Some(entity),
                Driven { property: Some(property.id()), ..Driven::anywhere_in::<C>() },
            );
        }
    }

    fn swap_remove(&mut self, index: usize) -> Option<u32> {
        self.running.swap_remove(index);
        self.kinds.swap_remove(index);
        self.running.get(index).map(|tween| tween.clock.slot)
    }

    fn clear(&mut self) {
        self.running.clear();
        self.kinds.clear();
    }

    fn capture(
        &self,
        copy: &mut Option<Box<dyn PoolSnapshot>>,
        world: &mut dyn Components,
        saved: &mut Saved,
    ) {
        let copy = reuse(copy, || Self::new(None));
        copy.property = self.property;
        copy.first_place = saved.next_place();
        copy.running.clone_from(&self.running);
        copy.kinds.clone_from(&self.kinds);
        for (entity, property) in (0..self.len()).map_while(|index| self.binding(index)) {
            property.save(world.get(entity), saved);
        }
    }
}

impl<C: Send + Sync + 'static, V: Value, K: TweenKind<V>> PoolSnapshot for Tweens<C, V, K> {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Self::new(self.property))
    }

    fn restore(&self, pool: &mut dyn Pool, _: &Saved) {
        let pool = concrete::<Self>(pool);
        pool.running.extend_from_slice(&self.running);
        pool.kinds.extend_from_slice(&self.kinds);
    }

    fn put_back_values(&self, world: &mut dyn Components, saved: &Saved, left_out: &[MotionGroup]) {
        for index in (0..self.len()).filter(|&index| !left_out.contains(&self.clock(index).group)) {
            let Some((entity, property)) = self.binding(index) else { return };
            property.load(world.get(entity), saved, self.first_place + index, extent(left_out));
        }
    }
}
