//! The pool of lone tweens of one property.

use std::any::{TypeId, type_name};

use hecs::{Component, Entity, World};

use super::clock::{Clock, Command, News, Report, Stage};
use super::handle::MotionHandle;
use super::pool::{Frozen, Key, Pool, Reading, Stepping, concrete, reuse};
use super::reach::Columns;
use crate::motion::curve::{Curve, Shape, State, line, progress};
use crate::motion::memory::Saved;
use crate::motion::property::Place;
use crate::motion::sweep::{Crossing, How};
use crate::motion::tween::Length;
use crate::motion::{Property, Value};
use crate::{Ease, Time};

/// Tweens in one job for a thread.
const CHUNK: usize = 2048;
/// About what one tween's step takes.
const NANOSECONDS: usize = 6;

pub(super) struct Tweens<C: Component, V> {
    /// `None` for unbound tweens.
    property: Option<Property<C, V>>,
    columns: Columns<C>,
    hot: Vec<Hot<V>>,
    cold: Vec<Cold<V>>,
}

/// All that most steps of most tweens touch. Stepping is bound by memory, so it is kept small.
#[derive(Clone)]
struct Hot<V> {
    clock: Clock,
    duration: Time,
    /// Set on entry if the tween goes straight from `from` to `to` with a named ease.
    straight: Option<fn(f32) -> f32>,
    from: V,
    to: V,
    value: V,
    property_index: u32,
}

#[derive(Clone)]
struct Cold<V> {
    curve: Curve<V>,
    length: Length,
    state: Option<State<V>>,
}

impl<C: Component, V: Value> Tweens<C, V> {
    #[inline]
    pub fn key(property: Option<Property<C, V>>) -> Key {
        Key { property: property.map_or([0; 3], Property::addresses), pool: TypeId::of::<Self>() }
    }

    pub fn new(property: Option<Property<C, V>>) -> Self {
        Self { property, columns: Columns::new(), hot: Vec::new(), cold: Vec::new() }
    }

    /// `value` is what an unbound tween starts with. `enrol` gets the index, and makes the clock.
    #[inline]
    pub fn push(
        &mut self,
        property_index: u32,
        value: V,
        curve: Curve<V>,
        length: Length,
        enrol: impl FnOnce(usize) -> (MotionHandle, Clock),
    ) -> MotionHandle {
        let duration = if let Length::Time(duration) = length { duration } else { Time::MAX };
        let (from, to) = (value.clone(), curve.to.clone());
        // After the user's `clone`, so that a panic there leaves the registry and the pool agreed.
        let (handle, clock) = enrol(self.hot.len());
        self.hot.push(Hot { clock, duration, straight: None, from, to, value, property_index });
        self.cold.push(Cold { curve, length, state: None });
        handle
    }
}

/// A tween's component, and its property in it. Unbound tweens have none.
type Bound<'a, C, V> = Option<(&'a mut C, Property<C, V>)>;

impl<V: Value> Hot<V> {
    #[inline]
    fn property<C>(&self, pool: Property<C, V>) -> Property<C, V> {
        Property { index: self.property_index, ..pool }
    }

    #[inline(always)]
    fn step<C>(
        &mut self,
        cold: &mut Cold<V>,
        bound: Bound<'_, C, V>,
        span: Time,
        reports: &mut Vec<Report>,
    ) {
        if let (Some(ease), Stage::Playing) = (self.straight, self.clock.stage) {
            let mut remainder = self.clock.remainder;
            let tick =
                (self.clock.position >> 1) + self.clock.speed.scale(span, &mut remainder).ticks();
            let progress = progress(tick, self.duration.ticks());
            if 0.0 < progress && progress < 1.0 {
                (self.clock.position, self.clock.remainder) = (tick * 2 + 1, remainder);
                let value = line(&self.from, &self.to, ease(progress));
                self.value = value.clone();
                if let Some((component, property)) = bound {
                    property.set(component, value);
                }
                return;
            }
        }
        self.command(cold, bound, Command::Step(span), reports);
    }

    /// Does what a tree of this one tween would.
    #[inline(never)]
    fn command<C>(
        &mut self,
        cold: &mut Cold<V>,
        bound: Bound<'_, C, V>,
        command: Command,
        reports: &mut Vec<Report>,
    ) {
        let Cold { curve, length, state } = cold;
        let place = match bound {
            Some((component, property)) => Place::Bound(component, property),
            None => Place::Unbound(&mut self.value),
        };
        if state.is_none() {
            let found = place.get();
            self.duration = length.over(|| found.distance(&curve.to));
            self.from = curve.from.as_ref().unwrap_or(&found).clone();
            let straight = matches!(curve.shape, Shape::Line) && curve.relative.is_none();
            self.straight = curve.ease.filter(|_| straight).and_then(Ease::named);
            *state = Some(State::new(found));
        }

        let made = self.clock.begin(command, self.duration, reports);
        if made.from != made.to || (made.from > 0 && self.duration > Time::ZERO) {
            let how = How { keep_start: made.to == 0, ..How::default() };
            let crossing = Crossing { from: made.from, to: made.to, how };
            curve.write(state, place, self.duration, Ease::Linear, crossing);
            if let Some(state) = state {
                self.value = state.written.clone();
            }
        }
        self.clock.conclude(made, reports);
    }

    #[cold]
    fn lose<C>(&self, reports: &mut Vec<Report>) {
        reports.push(self.clock.report(News::Lost(type_name::<C>()), 0.0));
    }
}

impl<C: Component, V: Value> Pool for Tweens<C, V> {
    fn step(&mut self, Stepping { world, spans, workers, reports }: Stepping<'_>) {
        if self.hot.is_empty() {
            return;
        }
        let reports = &mut reports[..workers.worth(self.hot.len() * NANOSECONDS)];
        let jobs = self.hot.chunks_mut(CHUNK).zip(self.cold.chunks_mut(CHUNK));
        let span = |clock: &Clock| spans[usize::from(clock.group.0)].filter(|_| !clock.in_turn);

        let Some(property) = self.property else {
            return workers.share(reports, jobs, |reports, (hot, cold)| {
                for (hot, cold) in hot.iter_mut().zip(cold) {
                    let Some(span) = span(&hot.clock) else { continue };
                    if hot.clock.entity.is_some_and(|entity| !world.contains(entity)) {
                        hot.lose::<C>(reports);
                    } else if hot.clock.is_running() {
                        hot.step::<C>(cold, None, span, reports);
                    }
                }
            });
        };

        let view = self.columns.view(world);
        workers.share(reports, jobs, |reports, (hot, cold)| {
            for (hot, cold) in hot.iter_mut().zip(cold) {
                let Some(span) = span(&hot.clock) else { continue };
                let entity = hot.clock.entity.unwrap_or(Entity::DANGLING);
                if !hot.clock.is_running() {
                    if !view.contains(entity) {
                        hot.lose::<C>(reports);
                    }
                    continue;
                }
                #[allow(unsafe_code)]
                // SAFETY: the view has the world to itself, and the registry sees to it that no two
                // running motions that one pool steps share an entity.
                match unsafe { view.get_unchecked(entity) } {
                    Some(component) => {
                        hot.step(cold, Some((component, hot.property(property))), span, reports)
                    }
                    None => hot.lose::<C>(reports),
                }
            }
        });
    }

    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut World,
        reports: &mut Vec<Report>,
    ) {
        let (hot, cold) = (&mut self.hot[index], &mut self.cold[index]);
        let bound = match (hot.clock.entity, self.property) {
            (Some(entity), Some(property)) => match world.query_one_mut::<&mut C>(entity) {
                Ok(component) => Some((component, hot.property(property))),
                Err(_) => return hot.lose::<C>(reports),
            },
            (Some(entity), None) if !world.contains(entity) => return hot.lose::<C>(reports),
            _ => None,
        };
        match command {
            Command::Step(_) if !hot.clock.is_running() => {}
            Command::Step(span) => hot.step(cold, bound, span, reports),
            _ => hot.command(cold, bound, command, reports),
        }
    }

    fn clock(&self, index: usize) -> &Clock {
        &self.hot[index].clock
    }

    fn clock_mut(&mut self, index: usize) -> &mut Clock {
        &mut self.hot[index].clock
    }

    fn duration(&self, index: usize) -> Time {
        self.hot[index].duration
    }

    fn read(&self, index: usize) -> Reading<'_> {
        match self.property.is_none() || self.cold[index].state.is_some() {
            true => Reading::Value(&self.hot[index].value),
            false => Reading::Nothing,
        }
    }

    fn swap_remove(&mut self, index: usize) -> Option<u32> {
        self.hot.swap_remove(index);
        self.cold.swap_remove(index);
        self.hot.get(index).map(|hot| hot.clock.slot)
    }

    fn clear(&mut self) {
        self.hot.clear();
        self.cold.clear();
    }

    fn capture(&self, frozen: &mut Option<Box<dyn Frozen>>, world: &mut World, saved: &mut Saved) {
        let frozen = reuse::<FrozenTweens<C, V>>(frozen);
        (frozen.property, frozen.first_place) = (self.property, saved.next_place());
        frozen.hot.clone_from(&self.hot);
        frozen.cold.clone_from(&self.cold);
        if let Some(property) = self.property {
            for hot in &self.hot {
                hot.property(property).save(component(world, &hot.clock), saved);
            }
        }
    }
}

fn component<'a, C: Component>(world: &'a mut World, clock: &Clock) -> Option<&'a mut C> {
    world.query_one_mut::<&mut C>(clock.entity?).ok()
}

struct FrozenTweens<C, V> {
    property: Option<Property<C, V>>,
    hot: Vec<Hot<V>>,
    cold: Vec<Cold<V>>,
    first_place: usize,
}

impl<C, V> Default for FrozenTweens<C, V> {
    fn default() -> Self {
        Self { property: None, hot: Vec::new(), cold: Vec::new(), first_place: 0 }
    }
}

impl<C: Component, V: Value> Frozen for FrozenTweens<C, V> {
    fn empty_pool(&self) -> Box<dyn Pool> {
        Box::new(Tweens::new(self.property))
    }

    fn restore(&self, pool: &mut dyn Pool, world: &mut World, saved: &Saved) {
        let pool = concrete::<Tweens<C, V>>(pool);
        pool.hot.extend_from_slice(&self.hot);
        pool.cold.extend_from_slice(&self.cold);
        if let Some(property) = self.property {
            for (place, hot) in (self.first_place..).zip(&self.hot) {
                hot.property(property).load(component(world, &hot.clock), saved, place);
            }
        }
    }
}
