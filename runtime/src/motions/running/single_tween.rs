//! A tween that plays alone, with no tree and so with no allocation. It writes exactly what its tree would.

use super::clock::{Clock, Command, Move, Spans, Stage};
use super::pool::Context;
use super::reports::{ReportKind, Reports};
use crate::entity::Entity;
use crate::motions::property::{Place, Property, Value};
use crate::motions::segment::{Segment, progress};
use crate::motions::tree::{Purpose, RoundTrips};
use crate::motions::tween::Line;
use crate::panics;
use crate::time::Time;

/// The part of a single tween that every step reads.
#[derive(Clone)]
pub(super) struct SingleTween<V> {
    pub clock: Clock,
    /// A cache: while the clock stays inside this, a step only writes `line` or its curve, or waits. Each move that
    /// leaves it has the tween's kind fill both again. Such a step takes seven tenths of a full one's time.
    pub segment: Segment,
    pub line: Line<V>,
    /// The last that it wrote, or what it found. For an unbound tween inside its segment, it may be stale.
    pub value: V,
    pub property_index: u32,
    pub has_value: bool,
    pub is_entered: bool,
    /// Whether `line` is what it plays in its segment.
    pub is_line: bool,
}

/// The rest of it. The defaults are for a kind whose segment is all that it has to play.
pub(super) trait TweenKind<V: Value>: Clone + Send + Sync + 'static {
    /// Whether its segment may be no line.
    const MAY_CURVE: bool = false;

    /// Whether it reads its value at its first move, and is cancelled as soon as it lacks its component.
    fn starts_at_once(&self) -> bool {
        true
    }

    /// [`Time::MAX`] if it is endless, or until a speed has been turned into a time.
    #[inline]
    fn duration(&self, tween: &SingleTween<V>) -> Time {
        Time::from_ticks(tween.segment.origin + tween.segment.length)
    }

    /// Whether it has no end, as against one that is not yet known.
    fn is_endless(&self) -> bool {
        false
    }

    /// The entity whose value is its target.
    fn leader(&self) -> Option<Entity> {
        None
    }

    /// Whether it has seen that, which it forgets unless it `goes_on`.
    fn keeps_sight(&mut self, _goes_on: bool) -> bool {
        true
    }

    /// Goes on as if the leader had come to where it is in the course of its last move. It tells whether its own value changed.
    fn follow<C: 'static>(
        &mut self,
        _: &mut SingleTween<V>,
        _: Property<C, V>,
        _leader: &C,
    ) -> bool {
        false
    }

    /// Goes from where it is to `target`, and tells whether it is of a kind that can.
    fn set_target(&mut self, tween: &mut SingleTween<V>, target: V) -> bool;

    /// Takes back the start that it had before it got any new target.
    fn rewind(&mut self, tween: &mut SingleTween<V>);

    #[inline(always)]
    fn value_in_segment(&self, tween: &SingleTween<V>, progress: f32) -> V {
        tween.line.at(progress)
    }

    /// Takes a step from the tick `from`, inside a segment that is no line.
    fn curve_in_segment<C: 'static>(
        &mut self,
        _: &mut SingleTween<V>,
        _: Place<'_, C, V>,
        _from: i64,
    ) {
    }

    /// Learns what it needs from the value that it has found, before it first writes.
    fn enter(&mut self, tween: &mut SingleTween<V>);

    /// Writes the value for a move of the clock to `place`, and concludes that move.
    #[inline]
    fn write<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        place: Option<Place<'_, C, V>>,
        moved: Move,
        context: &mut Context,
    ) {
        tween.write_segment(self, place, moved, context);
    }

    /// Writes again where it stands.
    fn rewrite<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        purpose: Purpose,
        mut place: Place<'_, C, V>,
        _: &mut RoundTrips,
    ) {
        if purpose == Purpose::OverClips {
            place.set(tween.value.clone());
        }
    }
}

impl<V: Value> SingleTween<V> {
    /// Takes the usual step, with its pool and with nothing to report, or else returns false.
    #[inline(always)]
    pub fn step_in_segment<C: 'static, K: TweenKind<V>>(
        &mut self,
        kind: &mut K,
        spans: &Spans,
        component: &mut C,
        property: Property<C, V>,
    ) -> bool {
        let segment = &self.segment;
        let from = self.clock.position >> 1;
        let Some(local) = self.clock.advance_within(spans, |tick| segment.local(tick)) else {
            return false;
        };
        if !segment.waits {
            let progress = progress(local, segment.length);
            let property = property.with_index(self.property_index);
            panics::guard(|| {
                if K::MAY_CURVE && !self.is_line {
                    return kind.curve_in_segment(self, Place::Bound(component, property), from);
                }
                self.value = kind.value_in_segment(self, progress);
                property.set(component, self.value.clone());
            });
        }
        true
    }

    /// The same for an unbound tween, whose value is worked out when it is read.
    #[inline(always)]
    pub fn step_unread(&mut self, spans: &Spans) -> bool {
        let segment = &self.segment;
        self.clock.advance_within(spans, |tick| segment.local(tick)).is_some()
    }

    /// Reports its start, if its first step will then be a usual one.
    #[inline(always)]
    pub fn start_in_segment(
        &mut self,
        kind: &mut impl TweenKind<V>,
        spans: &Spans,
        get: impl FnOnce(u32) -> V,
        reports: &mut Reports,
    ) {
        let mut started = Clock { stage: Stage::Playing, ..self.clock };
        if started.advance_within(spans, |tick| self.segment.local(tick)).is_some()
            && let Some(found) = panics::guard(|| get(self.property_index))
        {
            self.enter(kind, found);
            self.clock.stage = Stage::Playing;
            reports.push(&self.clock, ReportKind::Started, 0.0);
        }
    }

    #[inline(always)]
    fn enter(&mut self, kind: &mut impl TweenKind<V>, found: V) {
        self.value = found;
        self.has_value = true;
        self.is_entered = true;
        kind.enter(self);
    }

    #[inline(always)]
    pub fn current_value(&self, kind: &impl TweenKind<V>) -> V {
        match self.segment.progress(self.clock.position >> 1) {
            Some(progress) if !self.segment.waits && self.is_line => {
                kind.value_in_segment(self, progress)
            }
            _ => self.value.clone(),
        }
    }

    /// How far it is through its segment, which it has not left behind.
    pub fn progress(&self) -> f32 {
        progress(
            ((self.clock.position >> 1) - self.segment.origin).max(0),
            self.segment.length.max(1),
        )
    }

    #[inline]
    pub fn write_segment<C>(
        &mut self,
        kind: &impl TweenKind<V>,
        place: Option<Place<'_, C, V>>,
        moved: Move,
        context: &mut Context,
    ) {
        if let Some(mut place) = place.filter(|_| moved.from > 0 || moved.to > 0) {
            panics::guard(|| {
                self.value = kind.value_in_segment(self, self.progress());
                place.set(self.value.clone());
            });
        }
        context.reports.conclude(&self.clock, moved);
    }

    #[inline(never)]
    pub fn command_unbound<C: 'static>(
        &mut self,
        kind: &mut impl TweenKind<V>,
        command: Command,
        context: &mut Context,
    ) {
        panics::guard(|| self.value = self.current_value(kind));
        self.command::<C>(kind, Some(Place::Unbound(&mut self.value.clone())), command, context);
    }

    /// It has no `place` if its entity lacks the component.
    #[inline(never)]
    pub fn command<C: 'static>(
        &mut self,
        kind: &mut impl TweenKind<V>,
        place: Option<Place<'_, C, V>>,
        command: Command,
        context: &mut Context,
    ) {
        if self.clock.ignores(command) {
            return;
        }
        if !self.is_entered && kind.starts_at_once() {
            // A getter that panicked is asked again in the next step.
            let Some(found) = place.as_ref().and_then(|place| panics::guard(|| place.get())) else {
                return;
            };
            self.enter(kind, found);
        }
        if matches!(command, Command::Restart) {
            panics::guard(|| kind.rewind(self));
        }
        let duration = kind.duration(self);
        let moved = context.reports.begin(&mut self.clock, command, duration);
        kind.write(self, place, moved, context);
    }
}

/// Most tweens go straight to their end with a named ease, and are nothing but their line. Starting
/// one, with its first step, takes a fifth of the time that it would as a curved tween.
#[derive(Clone)]
pub(super) struct Straight<V> {
    pub finds_start: bool,
    /// Where it started, once it has had a new target.
    pub first_start: Option<V>,
}

impl<V: Value> TweenKind<V> for Straight<V> {
    fn set_target(&mut self, tween: &mut SingleTween<V>, target: V) -> bool {
        if tween.is_entered && target != tween.line.to {
            self.first_start
                .get_or_insert(std::mem::replace(&mut tween.line.from, tween.value.clone()));
            tween.segment.origin = tween.clock.position >> 1;
        }
        tween.line.to = target;
        true
    }

    fn rewind(&mut self, tween: &mut SingleTween<V>) {
        if let Some(start) = self.first_start.take() {
            tween.line.from = start;
            tween.segment.origin = 0;
        }
    }

    #[inline]
    fn enter(&mut self, tween: &mut SingleTween<V>) {
        if self.finds_start {
            tween.line.from = tween.value.clone();
        }
    }
}
