//! The pool of lone tweens of one kind and one property.

use std::any::{TypeId, type_name};

use hecs::{Component, Entity, World};

use super::clock::{Clock, Command, News, Report, Spans};
use super::handle::MotionHandle;
use super::lone::Lone;
use super::pool::{Frozen, Key, Pool, Reading, Stepping, concrete, reuse};
use super::reach::Columns;
use crate::Time;
use crate::motion::memory::Saved;
use crate::motion::property::Place;
use crate::motion::{Property, Value};

/// Tweens in one job for a thread.
const CHUNK: usize = 2048;
/// Tweens that stay in the first cache between a step's loops.
const BLOCK: usize = 64;

pub(super) struct Tweens<C: Component, V, L> {
    /// `None` for unbound tweens.
    property: Option<Property<C, V>>,
    columns: Columns<C>,
    running: Vec<Running<V, L>>,
}

#[derive(Clone)]
struct Running<V, L> {
    clock: Clock,
    tween: L,
    /// The last that it wrote.
    value: V,
    property_index: u32,
    entered: bool,
}

impl<C: Component, V: Value, L: Lone<V>> Tweens<C, V, L> {
    #[inline]
    pub fn key(property: Option<Property<C, V>>) -> Key {
        Key { property: property.map_or([0; 3], Property::addresses), pool: TypeId::of::<Self>() }
    }

    pub fn new(property: Option<Property<C, V>>) -> Self {
        Self { property, columns: Columns::new(), running: Vec::new() }
    }

    /// `value` is what an unbound tween starts with. `enrol` gets the index, and makes the clock.
    #[inline]
    pub fn push(
        &mut self,
        tween: L,
        value: V,
        property_index: u32,
        enrol: impl FnOnce(usize) -> (MotionHandle, Clock),
    ) -> MotionHandle {
        let (handle, clock) = enrol(self.running.len());
        self.running.push(Running { clock, tween, value, property_index, entered: false });
        handle
    }
}

/// A tween's component, and its pool's property. Unbound tweens have none.
type Bound<'a, C, V> = Option<(&'a mut C, Property<C, V>)>;

impl<V: Value, L: Lone<V>> Running<V, L> {
    #[inline]
    fn property<C>(&self, pool: Property<C, V>) -> Property<C, V> {
        Property { index: self.property_index, ..pool }
    }

    #[inline(never)]
    fn command<C>(&mut self, bound: Bound<'_, C, V>, command: Command, reports: &mut Vec<Report>) {
        if !std::mem::replace(&mut self.entered, true) {
            if let Some((component, property)) = &bound {
                self.value = self.property(*property).get(component);
            }
            self.tween.enter(self.value.clone());
        }
        let made = self.clock.begin(command, self.tween.duration(), reports);
        if made.from > 0 || made.to > 0 {
            self.write(bound, made.from);
        }
        self.clock.conclude(made, reports);
    }

    #[inline(always)]
    fn write<C>(&mut self, bound: Bound<'_, C, V>, from: i64) {
        let place = match bound {
            Some((component, property)) => Place::Bound(component, self.property(property)),
            None => Place::Unbound(&mut self.value),
        };
        if let Some(value) = self.tween.write(place, from, self.clock.position) {
            self.value = value;
        }
    }

    #[cold]
    fn lose<C>(&self, reports: &mut Vec<Report>) {
        reports.push(self.clock.report(News::Lost(type_name::<C>()), 0.0));
    }
}

/// Steps a chunk of a pool. `find` is asked only for the components of running, bound tweens.
#[inline(always)]
fn step_chunk<'a, C: 'a, V: Value, L: Lone<V>>(
    chunk: &mut [Running<V, L>],
    spans: &Spans,
    reports: &mut Vec<Report>,
    property: Option<Property<C, V>>,
    exists: impl Fn(&Clock) -> bool,
    find: impl Fn(&Clock) -> Option<&'a mut C>,
) {
    let bind = |clock: &Clock| match property {
        Some(property) => Some(Some((find(clock)?, property))),
        None => exists(clock).then_some(None),
    };
    // Straight tweens go through three short loops. One long loop is a chain of instructions that
    // each wait for the last, and the processor overlaps too few of its turns.
    let (mut amounts, mut components) = ([None; BLOCK], [const { None }; BLOCK]);
    for block in chunk.chunks_mut(BLOCK) {
        for (running, amount) in block.iter_mut().zip(&mut amounts) {
            let from = running.clock.position;
            if running.clock.glide(spans, running.tween.duration()) {
                if let Some(straight) = running.tween.straight() {
                    *amount = Some(straight.progress(running.clock.position));
                    continue;
                }
                match bind(&running.clock) {
                    Some(bound) => running.write(bound, from),
                    None => running.lose::<C>(reports),
                }
            } else if let Some(span) = running.clock.span_with_pool(spans) {
                match running.clock.is_running().then(|| bind(&running.clock)) {
                    Some(Some(bound)) => running.command(bound, Command::Step(span), reports),
                    None if exists(&running.clock) => {}
                    _ => running.lose::<C>(reports),
                }
            }
            *amount = None;
        }
        for ((running, amount), component) in block.iter().zip(&mut amounts).zip(&mut components) {
            if let (Some(straight), Some(amount)) = (running.tween.straight(), amount) {
                *amount = straight.ease(*amount);
                match bind(&running.clock) {
                    Some(bound) => *component = bound.map(|(component, _)| component),
                    None => running.lose::<C>(reports),
                }
            }
        }
        for ((running, amount), component) in block.iter_mut().zip(&amounts).zip(&mut components) {
            if let (Some(straight), Some(amount)) = (running.tween.straight(), *amount) {
                let value = straight.at(amount);
                running.value = value.clone();
                if let (Some(property), Some(component)) = (property, component.take()) {
                    running.property(property).set(component, value);
                }
            }
        }
    }
}

impl<C: Component, V: Value, L: Lone<V>> Pool for Tweens<C, V, L> {
    fn step(&mut self, Stepping { world, spans, workers, reports }: Stepping<'_>) {
        if self.running.is_empty() {
            return;
        }
        let reports = &mut reports[..workers.worth(self.running.len() * L::NANOSECONDS)];
        let jobs = self.running.chunks_mut(CHUNK);

        let Some(property) = self.property else {
            let exists = |clock: &Clock| clock.entity.is_none_or(|entity| world.contains(entity));
            return workers.share(reports, jobs, |reports, chunk| {
                step_chunk::<C, V, L>(chunk, spans, reports, None, exists, |_| None);
            });
        };

        let view = self.columns.view(world);
        let entity = |clock: &Clock| clock.entity.unwrap_or(Entity::DANGLING);
        workers.share(reports, jobs, |reports, chunk| {
            let exists = |clock: &Clock| view.contains(entity(clock));
            #[allow(unsafe_code)]
            // SAFETY: the view has the world to itself, this is called once for each running
            // motion that the pool steps, and the registry lets no two of those share an entity.
            let find = |clock: &Clock| unsafe { view.get_unchecked(entity(clock)) };
            step_chunk(chunk, spans, reports, Some(property), exists, find);
        });
    }

    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut World,
        reports: &mut Vec<Report>,
    ) {
        let running = &mut self.running[index];
        let bound = match (running.clock.entity, self.property) {
            (_, Some(property)) => match component(world, &running.clock) {
                Some(component) => Some((component, property)),
                None => return running.lose::<C>(reports),
            },
            (Some(entity), None) if !world.contains(entity) => return running.lose::<C>(reports),
            _ => None,
        };
        if running.clock.is_running() || !matches!(command, Command::Step(_)) {
            running.command(bound, command, reports);
        }
    }

    fn clock(&self, index: usize) -> &Clock {
        &self.running[index].clock
    }

    fn clock_mut(&mut self, index: usize) -> &mut Clock {
        &mut self.running[index].clock
    }

    fn duration(&self, index: usize) -> Time {
        self.running[index].tween.duration()
    }

    fn read(&self, index: usize) -> Reading<'_> {
        let Running { value, entered, .. } = &self.running[index];
        if *entered || self.property.is_none() { Reading::Value(value) } else { Reading::Nothing }
    }

    fn swap_remove(&mut self, index: usize) -> Option<u32> {
        self.running.swap_remove(index);
        self.running.get(index).map(|running| running.clock.slot)
    }

    fn clear(&mut self) {
        self.running.clear();
    }

    fn capture(&self, frozen: &mut Option<Box<dyn Frozen>>, world: &mut World, saved: &mut Saved) {
        let frozen = reuse::<FrozenTweens<C, V, L>>(frozen);
        (frozen.property, frozen.first_place) = (self.property, saved.next_place());
        frozen.running.clone_from(&self.running);
        if let Some(property) = self.property {
            for running in &self.running {
                running.property(property).save(component(world, &running.clock), saved);
            }
        }
    }
}

#[inline]
fn component<'a, C: Component>(world: &'a mut World, clock: &Clock) -> Option<&'a mut C> {
    world.query_one_mut::<&mut C>(clock.entity?).ok()
}

struct FrozenTweens<C, V, L> {
    property: Option<Property<C, V>>,
    running: Vec<Running<V, L>>,
    first_place: usize,
}

impl<C, V, L> Default for FrozenTweens<C, V, L> {
    fn default() -> Self {
        Self { property: None, running: Vec::new(), first_place: 0 }
    }
}

impl<C: Component, V: Value, L: Lone<V>> Frozen for FrozenTweens<C, V, L> {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Tweens::<C, V, L>::new(self.property))
    }

    fn restore(&self, pool: &mut dyn Pool, world: &mut World, saved: &Saved) {
        concrete::<Tweens<C, V, L>>(pool).running.extend_from_slice(&self.running);
        if let Some(property) = self.property {
            for (place, running) in (self.first_place..).zip(&self.running) {
                running.property(property).load(component(world, &running.clock), saved, place);
            }
        }
    }
}
