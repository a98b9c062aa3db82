//! The pool of lone tweens of one kind and one property.

use std::any::{Any, TypeId, type_name};

use super::clock::{Clock, Command, Spans, Stage};
use super::lone_kinds::LoneKind;
use super::pool::{Context, Frozen, Pool, PoolKey, concrete, reuse};
use super::reports::News;
use super::trees::RunningTree;
use super::view::ViewCache;
use crate::entity::Entity;
use crate::motions::curve::{Line, progress};
use crate::motions::driven::{Driven, Writes};
use crate::motions::lone::Stretch;
use crate::motions::memory::Saved;
use crate::motions::property::Place;
use crate::motions::target::{Components, Source, Target};
use crate::motions::wobble::Wobbles;
use crate::motions::{Property, Value};
use crate::panics;
use crate::time::Time;

pub(super) struct Tweens<C: Send + Sync + 'static, V, K> {
    /// `None` for unbound tweens.
    property: Option<Property<C, V>>,
    view: ViewCache<C>,
    running: Vec<RunningTween<V>>,
    /// One for each of `running`.
    kinds: Vec<K>,
    /// Scratch: those whose component a step did not find.
    unfound: Vec<usize>,
}

/// The part of a lone tween that every step reads.
#[derive(Clone)]
pub(super) struct RunningTween<V> {
    pub clock: Clock,
    /// A cache: while the clock stays inside this, a step only writes `line`, or waits. Each move that
    /// leaves it has the tween's kind fill both again.
    pub stretch: Stretch,
    pub line: Line<V>,
    /// The last that it wrote, or what it found. For an unbound tween inside its stretch, it may be stale.
    pub value: V,
    pub property_index: u32,
    pub has_value: bool,
    pub is_entered: bool,
}

impl<C: Send + Sync + 'static, V: Value, K: LoneKind<V>> Tweens<C, V, K> {
    #[inline]
    pub fn key(property: Option<Property<C, V>>) -> PoolKey {
        PoolKey {
            property: property.map_or([0; 3], Property::addresses),
            pool: TypeId::of::<Self>(),
        }
    }

    pub fn new(property: Option<Property<C, V>>) -> Self {
        Self {
            property,
            view: ViewCache::new(),
            running: Vec::new(),
            kinds: Vec::new(),
            unfound: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn value(&self, index: usize) -> Option<V> {
        let running = &self.running[index];
        running.has_value.then(|| running.current_value(&self.kinds[index]))
    }

    #[inline]
    pub fn push(&mut self, running: RunningTween<V>, kind: K) {
        self.running.push(running);
        self.kinds.push(kind);
    }
}

/// What a tween writes to.
enum Binding<'a, C, V> {
    Bound(&'a mut C, Property<C, V>),
    Unbound,
    /// Its entity lacks the component.
    Missing,
}

impl<V: Value> RunningTween<V> {
    /// Takes the usual step, with its pool and with nothing to report, or else returns false.
    #[inline(always)]
    fn step_in_stretch(
        &mut self,
        kind: &impl LoneKind<V>,
        spans: &Spans,
        set: impl FnOnce(u32, V),
    ) -> bool {
        let stretch = &self.stretch;
        let Some(local) = self.clock.advance_within(spans, |tick| stretch.local(tick)) else {
            return false;
        };
        if !stretch.waits {
            let progress = progress(local, stretch.length);
            panics::guard(|| {
                self.value = kind.value_in_stretch(self, progress);
                set(self.property_index, self.value.clone());
            });
        }
        true
    }

    /// Reports its start, if its first step will then be a usual one.
    #[inline(always)]
    fn start_in_stretch<C>(
        &mut self,
        kind: &mut impl LoneKind<V>,
        spans: &Spans,
        property: Property<C, V>,
        component: &C,
        context: &mut Context<'_>,
    ) {
        let mut started = Clock { stage: Stage::Playing, ..self.clock };
        if started.advance_within(spans, |tick| self.stretch.local(tick)).is_some()
            && let Some(found) = panics::guard(|| property.get(component))
        {
            self.enter(kind, found);
            self.clock.stage = Stage::Playing;
            context.reports.push(&self.clock, News::Started, 0.0);
        }
    }

    #[inline(always)]
    fn enter(&mut self, kind: &mut impl LoneKind<V>, found: V) {
        self.value = found;
        self.has_value = true;
        self.is_entered = true;
        kind.enter(self);
    }

    /// The usual step of an unbound tween, which leaves its value to be worked out when that is read.
    #[inline(always)]
    fn step_unread(&mut self, spans: &Spans) -> bool {
        let stretch = &self.stretch;
        self.clock.advance_within(spans, |tick| stretch.local(tick)).is_some()
    }

    #[inline(always)]
    fn current_value(&self, kind: &impl LoneKind<V>) -> V {
        match self.stretch.local(self.clock.position >> 1) {
            Some(local) if !self.stretch.waits => {
                kind.value_in_stretch(self, progress(local, self.stretch.length))
            }
            _ => self.value.clone(),
        }
    }

    fn catch_up(&mut self, kind: &impl LoneKind<V>) {
        panics::guard(|| self.value = self.current_value(kind));
    }

    #[inline(never)]
    fn command<C: 'static, K: LoneKind<V>>(
        &mut self,
        kind: &mut K,
        binding: Binding<'_, C, V>,
        command: Command,
        context: &mut Context<'_>,
    ) {
        if matches!(command, Command::Step(_)) && !self.clock.is_running() {
            return;
        }
        if matches!(binding, Binding::Unbound) {
            self.catch_up(kind);
        }
        let mut unbound = self.value.clone();
        let place = match binding {
            Binding::Bound(component, property) => {
                Some(Place::Bound(component, property.with_index(self.property_index)))
            }
            Binding::Unbound => Some(Place::Unbound(&mut unbound)),
            Binding::Missing => None,
        };
        if K::STARTS_AT_ONCE && !self.is_entered {
            // A getter that panicked is asked again in the next step.
            let Some(found) = place.as_ref().and_then(|place| panics::guard(|| place.get())) else {
                return;
            };
            self.enter(kind, found);
        }
        let duration = kind.duration(self);
        let made = self.clock.begin(command, duration, context.reports);
        kind.write(self, place, made, context);
    }
}

impl<C: Send + Sync + 'static, V: Value, K: LoneKind<V>> Pool for Tweens<C, V, K> {
    fn len(&self) -> usize {
        self.running.len()
    }

    fn step(&mut self, spans: &Spans, world: &mut dyn Components, context: &mut Context<'_>) {
        let Self { property, view, running, kinds, unfound } = self;
        let caching = !context.caches_off;
        if let Some(property) = *property {
            let mut view = view.view(world);
            for (index, (running, kind)) in running.iter_mut().zip(kinds).enumerate() {
                let Some(component) = running.clock.entity.and_then(|entity| view.get(entity))
                else {
                    unfound.push(index);
                    continue;
                };
                if caching
                    && K::STARTS_AT_ONCE
                    && running.clock.stage == Stage::Fresh
                    && !running.is_entered
                {
                    running.start_in_stretch(
                        kind,
                        spans,
                        property.with_index(running.property_index),
                        component,
                        context,
                    );
                }
                let set = |index, value| property.with_index(index).set(component, value);
                if !(caching && running.step_in_stretch(kind, spans, set))
                    && let Some(span) = running.clock.span_with_pool(spans)
                {
                    running.command(
                        kind,
                        Binding::Bound(component, property),
                        Command::Step(span),
                        context,
                    );
                }
            }
        } else {
            for (index, (running, kind)) in running.iter_mut().zip(kinds).enumerate() {
                if running.clock.entity.is_some_and(|entity| !world.contains(entity)) {
                    unfound.push(index);
                } else if !(caching && running.step_unread(spans))
                    && let Some(span) = running.clock.span_with_pool(spans)
                {
                    running.command::<C, K>(kind, Binding::Unbound, Command::Step(span), context);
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
        context: &mut Context<'_>,
    ) {
        let running = &mut self.running[index];
        if let (Some(leader), Some(property)) = (self.kinds[index].leader(), self.property) {
            let Some(component) = world.get::<C>(leader) else {
                return context.reports.push(&running.clock, News::Lost(type_name::<C>()), 0.0);
            };
            panics::guard(|| {
                let target = Some(property.with_index(running.property_index).get(component));
                target
                    .filter(|target| target.eq(target))
                    .map(|target| self.kinds[index].set_target(running, target))
            });
        }
        let exists = running.clock.entity.is_none_or(|entity| world.contains(entity));
        let binding = match self.property {
            None => Binding::Unbound,
            Some(property) => component(world, &running.clock)
                .map_or(Binding::Missing, |own| Binding::Bound(own, property)),
        };
        match !exists || K::STARTS_AT_ONCE && matches!(binding, Binding::Missing) {
            true => context.reports.push(&running.clock, News::Lost(type_name::<C>()), 0.0),
            false => running.command(&mut self.kinds[index], binding, command, context),
        }
    }

    fn write_again(&mut self, index: usize, source: Source<'_>, _: &mut Wobbles) {
        let running = &self.running[index];
        let mut target = Target { source, entity: running.clock.entity };
        if let (Some(property), Some(component), 1..) =
            (self.property, target.get(), running.clock.position)
        {
            let place = Place::Bound(component, property.with_index(running.property_index));
            panics::guard(|| self.kinds[index].write_again(running, place));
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

    fn set_target(&mut self, index: usize, target: &dyn Any) -> bool {
        let (kind, running) = (&mut self.kinds[index], &mut self.running[index]);
        running.catch_up(kind);
        target.downcast_ref::<V>().is_some_and(|target| {
            kind.leader().is_none() && kind.set_target(running, target.clone())
        })
    }

    fn read(&self, index: usize, slot: &mut dyn Any) -> Option<&RunningTree> {
        *slot.downcast_mut()? = self.value(index);
        None
    }

    fn visit_driven(&self, index: usize, visit: &mut dyn FnMut(Option<Entity>, Driven)) {
        let running = &self.running[index];
        if let Some(property) = self.property {
            let property = Some(property.with_index(running.property_index).id());
            let driven = Driven {
                component: TypeId::of::<C>(),
                is_bound: true,
                property,
                writes: Writes::Anything,
                is_wobble: self.kinds[index].is_wobble(),
            };
            visit(running.clock.entity, driven);
        }
    }

    fn swap_remove(&mut self, index: usize) -> Option<u32> {
        self.running.swap_remove(index);
        self.kinds.swap_remove(index);
        self.running.get(index).map(|running| running.clock.slot)
    }

    fn clear(&mut self) {
        self.running.clear();
        self.kinds.clear();
    }

    fn capture(
        &self,
        frozen: &mut Option<Box<dyn Frozen>>,
        world: &mut dyn Components,
        saved: &mut Saved,
    ) {
        let frozen = reuse::<FrozenTweens<C, V, K>>(frozen);
        frozen.property = self.property;
        frozen.first_place = saved.next_place();
        frozen.running.clone_from(&self.running);
        frozen.kinds.clone_from(&self.kinds);
        let Some(property) = self.property else { return };
        for running in &self.running {
            property
                .with_index(running.property_index)
                .save(component(world, &running.clock), saved);
        }
    }
}

#[inline]
fn component<'a, C: Send + Sync + 'static>(
    world: &'a mut dyn Components,
    clock: &Clock,
) -> Option<&'a mut C> {
    world.get(clock.entity?)
}

struct FrozenTweens<C, V, K> {
    property: Option<Property<C, V>>,
    running: Vec<RunningTween<V>>,
    kinds: Vec<K>,
    first_place: usize,
}

impl<C, V, K> Default for FrozenTweens<C, V, K> {
    fn default() -> Self {
        Self { property: None, running: Vec::new(), kinds: Vec::new(), first_place: 0 }
    }
}

impl<C: Send + Sync + 'static, V: Value, K: LoneKind<V>> Frozen for FrozenTweens<C, V, K> {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Tweens::<C, V, K>::new(self.property))
    }

    fn restore(&self, pool: &mut dyn Pool, _: &Saved) {
        let pool = concrete::<Tweens<C, V, K>>(pool);
        pool.running.extend_from_slice(&self.running);
        pool.kinds.extend_from_slice(&self.kinds);
    }

    fn put_back_values(
        &self,
        world: &mut dyn Components,
        saved: &Saved,
        rewound: &dyn Fn(&Clock) -> bool,
    ) {
        let Some(property) = self.property else { return };
        for (place, running) in
            (self.first_place..).zip(&self.running).filter(|(_, running)| rewound(&running.clock))
        {
            property.with_index(running.property_index).load(
                component(world, &running.clock),
                saved,
                place,
            );
        }
    }
}
