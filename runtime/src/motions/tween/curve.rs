//! What a tween writes as the playhead crosses it.

use std::sync::Arc;

use super::spring::Spring;
use crate::entity::Entity;
use crate::motions::property::{Effects, Place, Value, nearest};
use crate::motions::segment::progress;
use crate::motions::tree::{Crossing, Flags, Purpose, SweepParams, end};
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
        space: Space,
    },
}

/// How a spring takes its target.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Space {
    Plain,
    /// As an angle, which it goes to the short way.
    Angle,
    /// As an offset that turns with its leader.
    Leader,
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
    /// What a relative curve's change is applied to: for a punch or a shake, the value beneath it.
    base: V,
    /// The tick at which `base` gave `written`, or -1.
    anchored: i64,
    /// Where the whole motion stood after the last move in which it wrote.
    pub written_at: i64,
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
        let start = self.from.as_ref().unwrap_or(found).clone();
        let to = self.to.clone();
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

    #[inline]
    pub fn is_wobble(&self) -> bool {
        matches!(self.shape, Shape::Wobble(..))
    }

    #[inline]
    pub fn effects(&self) -> Effects {
        Effects::WOBBLES.when(self.is_wobble()).and(Effects::ROUND_TRIP.when(self.is_from))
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
            Shape::Spring { .. } if amount == 0.0 => start.clone(),
            Shape::Spring { spring, space, .. } => {
                let start = nearest(start.clone(), &self.to, *space == Space::Angle);
                line(&start, &self.to, spring.amount(amount))
            }
        }
    }
}

/// A curve at work on one value.
pub(crate) struct Writer<'a, C, V> {
    pub curve: &'a Curve<V>,
    pub duration: Time,
    pub entity: Option<Entity>,
    pub place: Place<'a, C, V>,
}

impl<C: 'static, V: Value> Writer<'_, C, V> {
    /// For a curve that [`is_from`](Curve::is_from): notes the value that it is to end at, and if it
    /// `shows`, writes its start.
    pub fn prime(
        &mut self,
        state: &mut Option<State<V>>,
        params: &mut SweepParams<'_>,
        shows: bool,
    ) {
        // It leaves the note for its motion's other tweens `from` a value, which end there too.
        let trips = params.round_trips.as_mut();
        let start = trips.and_then(|trips| trips.start_beneath(self.entity, &self.place, shows));
        let state = self.enter(state, start, params.goal);
        if shows {
            state.written = self.curve.to.clone();
            self.place.set(self.curve.to.clone());
        }
    }

    /// Writes the value for the far side of `crossing`.
    #[inline]
    pub fn cross(
        &mut self,
        state: &mut Option<State<V>>,
        params: &mut SweepParams<'_>,
        crossing: Crossing,
    ) {
        let Crossing { from, to, flags } = crossing;
        let is_relative = self.curve.relative.is_some();
        // The last half tick changes nothing, and belongs to whatever comes next.
        let end = end(self.duration);
        let resting = end > 1 && from.max(to) == end && from.min(to) >= end - 1;
        if resting && !params.purpose.is_for_round_trips() || flags.priming && is_relative {
            return;
        }
        let ease = self.curve.ease.unwrap_or(params.ease);
        let returns = flags.returns || self.curve.is_from;
        let is_bound = matches!(self.place, Place::Bound(..));
        let lies_on_top = self.curve.is_wobble() && is_bound && params.is_lifted;
        match (params.purpose, state) {
            (Purpose::Move, state) => {
                let trips = params.round_trips.as_mut().filter(|_| !is_relative);
                let start =
                    trips.and_then(|trips| trips.start_beneath(self.entity, &self.place, true));
                let state = self.enter(state, start.filter(|_| returns), params.goal);
                match lies_on_top {
                    true => {
                        state.written = self.place.get();
                        state.anchored = -1;
                    }
                    false => self.write(state, ease, crossing),
                }
            }
            (Purpose::AddWobbles, Some(state)) if lies_on_top => {
                self.write(state, ease, Crossing { from: 0, to, flags: Flags::default() });
            }
            (Purpose::RewindWobbles, Some(state)) if self.place.get() != state.written => {}
            // From the tick at which it was added, this gives back the very value that was beneath.
            (Purpose::LiftWobbles | Purpose::RewindWobbles, Some(state)) if lies_on_top => {
                self.write(state, ease, Crossing { from: to, to: 0, flags: Flags::default() });
            }
            _ if lies_on_top => {}
            (Purpose::OverClips, Some(state)) if is_relative || state.written_at == params.goal => {
                self.write(&mut State { anchored: -1, ..state.clone() }, ease, crossing);
            }
            (Purpose::EndRoundTrips, Some(state)) if returns => match is_relative {
                true => self.write(state, ease, crossing),
                false => self.place.set(state.before.clone()),
            },
            (Purpose::NoteRoundTrips, Some(state)) if returns && !is_relative => {
                if let Some(round_trips) = &mut params.round_trips {
                    round_trips.note(self.entity, &self.place, &state.before);
                }
            }
            _ => {}
        }
    }

    /// The first time, it takes `start` or else the value that it finds.
    #[inline]
    fn enter<'s>(
        &self,
        state: &'s mut Option<State<V>>,
        start: Option<V>,
        goal: i64,
    ) -> &'s mut State<V> {
        let state = state.get_or_insert_with(|| {
            let found = start.unwrap_or_else(|| self.place.get());
            State {
                before: found.clone(),
                written: found.clone(),
                base: found,
                anchored: -1,
                written_at: 0,
            }
        });
        state.written_at = goal;
        state
    }

    #[inline(always)]
    pub fn write(&mut self, state: &mut State<V>, ease: Ease, crossing: Crossing) {
        let Crossing { from, to, flags } = crossing;
        let Self { curve, duration, place, .. } = self;
        let instant = *duration == Time::ZERO;
        let [from_tick, to_tick] = if instant { [from, to] } else { [from / 2, to / 2] };
        let start = curve.from.as_ref().unwrap_or(&state.before);
        let at = |tick| curve.at(start, ease.apply(progress(tick, duration.ticks().max(1))));

        let Some(shift) = curve.relative.or(flags.incremented.then_some(V::shifted)) else {
            let undone = to == 0 && (instant || !flags.keep_start) && !curve.is_from;
            state.written = if undone { state.before.clone() } else { at(to_tick) };
            state.anchored = -1;
            return place.set(state.written.clone());
        };
        let found = place.get();
        if flags.passes > 1 {
            state.anchored = -1;
            return place.set(shift_often(shift, found, at(from_tick), at(to_tick), flags.passes));
        }
        // Adding to a fixed base rounds once, not once a step. Another writer moves the base.
        if state.anchored != from_tick || found != state.written {
            state.base = if from_tick == 0 { found } else { shift(&found, &at(from_tick), &at(0)) };
        }
        let base = &state.base;
        place.set(if to_tick == 0 { base.clone() } else { shift(base, &at(0), &at(to_tick)) });
        // Read back, since a setter may round or clamp.
        state.written = place.get();
        state.anchored = to_tick;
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
