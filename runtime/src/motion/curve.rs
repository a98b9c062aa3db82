//! What a tween writes as the playhead crosses it.

use std::sync::Arc;

use super::property::Place;
use super::sweep::{Crossing, end};
use super::wobble::{Change, Wobbles};
use super::{Spring, Value};
use crate::entity::Entity;
use crate::time::{Ease, NamedEase, Time};

/// Applies to its first argument the change from its second to its third.
pub(crate) type Shift<V> = fn(&V, &V, &V) -> V;

/// A tween's value as a function of progress.
#[derive(Clone)]
pub(crate) struct Curve<V> {
    /// Without it, the curve starts from the value that it finds.
    pub from: Option<V>,
    pub to: V,
    pub shape: Shape<V>,
    /// With it, the curve's change is applied to the value that it finds.
    pub relative: Option<Shift<V>>,
    /// Without it, the default ease.
    pub ease: Option<Ease>,
    /// It goes the other way: from `to`, which it shows until it starts, to the value that it finds.
    pub is_from: bool,
}

#[derive(Clone)]
pub(crate) enum Shape<V> {
    Line,
    /// Of the start, `to`, the settings and the progress.
    Formula(fn(&V, &V, Settings, f32) -> V, Settings),
    /// The same for a punch or a shake, which ends where it began.
    Wobble(fn(&V, &V, Settings, f32) -> V, Settings),
    Path(Arc<dyn PathShape<V>>),
    /// With a leader, `to` is added to the leader's value.
    Spring {
        spring: Spring,
        zero: fn() -> V,
        leader: Option<Entity>,
    },
}

/// A path, which may depend on where its tween starts.
pub(crate) trait PathShape<V>: Send + Sync {
    fn at(&self, start: &V, progress: f32) -> V;
    fn length(&self, start: &V) -> f32;
}

/// A formula's numbers, kept inline so that building its tween allocates nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    pub vector: [f32; 3],
    /// Hops or swings; or, for a shake, its seed.
    pub count: u32,
    /// An angle goes further or less far than the difference of its ends.
    pub is_angle: bool,
}

/// What a tween remembers from the first time that it is entered.
#[derive(Clone)]
pub(crate) struct State<V> {
    /// The value that it found.
    pub before: V,
    pub written: V,
    /// What a relative curve's change is applied to.
    base: V,
    /// The tick at which `base` gave `written`, or -1.
    anchored: i64,
    /// Where the whole motion stood after the last move in which it wrote.
    pub written_at: i64,
}

impl<V: Value> State<V> {
    pub fn new(found: V) -> Self {
        Self {
            before: found.clone(),
            written: found.clone(),
            base: found,
            anchored: -1,
            written_at: 0,
        }
    }
}

/// What a curve needs to know besides its own place.
pub(crate) struct Surroundings<'a> {
    /// For a curve that has none.
    pub ease: Ease,
    pub entity: Option<Entity>,
    pub wobbles: Option<&'a mut Wobbles>,
    /// Where the whole motion's move ends.
    pub goal: i64,
}

/// A curve that goes straight to its end with a named ease, as most do, and so needs no state.
#[derive(Clone)]
pub(crate) struct Line<V> {
    pub from: V,
    pub to: V,
    pub ease: NamedEase,
}

impl<V: Value> Line<V> {
    #[inline(always)]
    pub fn at(&self, progress: f32) -> V {
        let is_inside = 0.0 < progress && progress < 1.0;
        line(
            &self.from,
            &self.to,
            if is_inside { self.ease.between_ends(progress) } else { progress },
        )
    }
}

/// How far `tick` is through a tween of `length` ticks.
#[inline]
pub(crate) fn progress(tick: i64, length: i64) -> f32 {
    tick as f32 / length as f32
}

/// The straight line from `from` to `to`, which is exact at both.
#[inline(always)]
pub(crate) fn line<V: Value>(from: &V, to: &V, amount: f32) -> V {
    match amount {
        0.0 => from.clone(),
        1.0 => to.clone(),
        _ => from.towards(to, amount),
    }
}

impl<V: Value> Curve<V> {
    /// Itself as a line, if it is one. It starts at `found` unless it has a start of its own.
    #[inline]
    pub fn as_line(&self, found: &V, default_ease: Ease) -> Option<Line<V>> {
        let (Shape::Line, None) = (&self.shape, self.relative) else { return None };
        let ease = self.ease.unwrap_or(default_ease).named()?;
        let (start, to) = (self.from.as_ref().unwrap_or(found).clone(), self.to.clone());
        Some(if self.is_from {
            Line { from: to, to: start, ease }
        } else {
            Line { from: start, to, ease }
        })
    }

    /// How far it goes from `start`.
    pub fn distance(&self, start: &V) -> Option<f32> {
        match &self.shape {
            Shape::Path(path) => Some(path.length(start)),
            Shape::Formula(formula, settings) if settings.is_angle => {
                let at = |progress| formula(start, &self.to, *settings, progress);
                at(0.0).distance(&at(0.5)).map(|half| 2.0 * half)
            }
            _ => start.distance(&self.to),
        }
    }

    pub fn is_wobble(&self) -> bool {
        matches!(self.shape, Shape::Wobble(..))
    }

    /// Has it go from the value that it last wrote to `target`, and tells whether it is a curve that can.
    pub fn set_target(&mut self, written: Option<&V>, target: V) -> bool {
        let can = self.relative.is_none() && !self.is_from && !matches!(self.shape, Shape::Path(_));
        if can {
            self.from = written.cloned().or(self.from.take());
            self.to = target;
        }
        can
    }

    /// For a curve that [`is_from`](Self::is_from): notes the value that it is to end at, and if it
    /// `shows`, writes its start.
    pub fn prime<C>(&self, state: &mut Option<State<V>>, mut place: Place<'_, C, V>, shows: bool) {
        let state = state.get_or_insert_with(|| State::new(place.get()));
        if shows {
            state.written = self.to.clone();
            place.set(self.to.clone());
        }
    }

    #[inline]
    fn at(&self, start: &V, amount: f32) -> V {
        match &self.shape {
            Shape::Line if self.is_from => line(&self.to, start, amount),
            Shape::Line => line(start, &self.to, amount),
            Shape::Formula(formula, settings) | Shape::Wobble(formula, settings) => {
                formula(start, &self.to, *settings, amount)
            }
            Shape::Path(path) => path.at(start, amount),
            Shape::Spring { spring, .. } => line(start, &self.to, spring.amount(amount)),
        }
    }

    /// Writes over a clip: its change if it is relative, and otherwise its value if it wrote in the last move.
    pub fn write_again<C: 'static>(
        &self,
        state: Option<&State<V>>,
        place: Place<'_, C, V>,
        duration: Time,
        surroundings: Surroundings<'_>,
        crossing: Crossing,
    ) {
        let shows =
            |state: &&State<V>| self.relative.is_some() || state.written_at == surroundings.goal;
        if let Some(state) = state.filter(shows) {
            let copy = State { anchored: -1, ..state.clone() };
            self.write(&mut Some(copy), place, duration, surroundings, crossing);
        }
    }

    /// Writes the value for the far side of `crossing`, and tells whether there was any to write.
    #[inline]
    pub fn write<C: 'static>(
        &self,
        state: &mut Option<State<V>>,
        mut place: Place<'_, C, V>,
        duration: Time,
        surroundings: Surroundings<'_>,
        Crossing { from, to, manner }: Crossing,
    ) -> bool {
        let instant = duration == Time::ZERO;
        // The last half tick changes nothing, and belongs to whatever comes next.
        let resting =
            !instant && from.max(to) == end(duration) && from.min(to) >= end(duration) - 1;
        if resting || (manner.priming && self.relative.is_some()) {
            return false;
        }
        let state = state.get_or_insert_with(|| State::new(place.get()));
        state.written_at = surroundings.goal;
        let (from_tick, to_tick) = if instant { (from, to) } else { (from / 2, to / 2) };
        let start = self.from.as_ref().unwrap_or(&state.before);
        let ease = self.ease.unwrap_or(surroundings.ease);
        let at = |tick| self.at(start, ease.apply(progress(tick, duration.ticks().max(1))));

        let Some(shift) = self.relative.or(manner.incremented.then_some(V::shifted)) else {
            let undone = to == 0 && (instant || !manner.keep_start) && !self.is_from;
            state.written = if undone { state.before.clone() } else { at(to_tick) };
            state.anchored = -1;
            place.set(state.written.clone());
            return true;
        };

        let is_wobble = self.is_wobble();
        if let Some(wobbles) = surroundings.wobbles
            && manner.passes <= 1
            && wobbles.concerns::<C, V>(is_wobble)
        {
            let is_inside = |tick| 0 < tick && tick < duration.ticks();
            let under_way = is_wobble.then(|| [from_tick, to_tick].map(is_inside));
            let change = Change { from: &at(from_tick), to: &at(to_tick), under_way };
            if wobbles.write(surroundings.entity, &mut place, change) {
                state.written = place.get();
                state.anchored = -1;
                return true;
            }
        }
        let (found, origin) = (place.get(), at(0));
        if manner.passes > 1 {
            state.anchored = -1;
            place.set(shift_often(shift, found, at(from_tick), at(to_tick), manner.passes));
            return true;
        }
        // Adding to a fixed base rounds once, not once a step. Another writer moves the base.
        if state.anchored != from_tick || found != state.written {
            state.base =
                if from_tick == 0 { found } else { shift(&found, &at(from_tick), &origin) };
        }
        let base = &state.base;
        place.set(if to_tick == 0 { base.clone() } else { shift(base, &origin, &at(to_tick)) });
        // Read back, since a setter may round or clamp.
        state.written = place.get();
        state.anchored = to_tick;
        true
    }
}

/// Applies the change from `from` to `to` so many times, by doubling it.
fn shift_often<V: Value>(shift: Shift<V>, mut value: V, from: V, mut to: V, mut times: u64) -> V {
    while times > 0 {
        if times % 2 == 1 {
            value = shift(&value, &from, &to);
        }
        to = shift(&to, &from, &to);
        times /= 2;
    }
    value
}
