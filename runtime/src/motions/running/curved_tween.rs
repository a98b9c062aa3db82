//! Any single tween that is more than a line: relative, shaped, at a speed, delayed or repeated.

use std::any::type_name;

use super::clock::Move;
use super::pool::Context;
use super::reports::ReportKind;
use super::single_tween::{SingleTween, TweenKind};
use crate::entity::Entity;
use crate::motions::memory::Memory;
use crate::motions::property::{Place, Source, Target, Value};
use crate::motions::segment::Segment;
use crate::motions::tree::{
    Crossing, Flags, Listener, Purpose, RoundTrips, Signal, Sweep, SweepParams, end,
};
use crate::motions::tween::{Curve, Shape, State, Timing, Writer, time_at_speed};
use crate::panics;
use crate::time::{Ease, Time};

#[derive(Clone)]
pub(super) struct Curved<V> {
    curve: Curve<V>,
    /// Its length is [`Time::MAX`] until a speed has been turned into a time.
    timing: Timing,
    speed: Option<f32>,
    state: Option<State<V>>,
    /// The start that its curve had, once it has had a new target.
    first_from: Option<Option<V>>,
}

impl<V: Value> Curved<V> {
    #[inline]
    pub fn new(curve: Curve<V>, timing: Timing, speed: Option<f32>) -> Self {
        Self { curve, timing, speed, state: None, first_from: None }
    }

    /// Gives a tween at a speed the time that it takes from its start, if that is known.
    fn keep_speed(&mut self) {
        let start = self.curve.from.as_ref().or(self.state.as_ref().map(|state| &state.before));
        if let (Some(speed), Some(start)) = (self.speed, start) {
            // A pass of no length could not be repeated for ever.
            let least = Time::from_ticks((self.timing.passes > 1).into());
            self.timing.length = time_at_speed(self.curve.distance(start), speed).max(least);
        }
    }

    /// Sweeps it as its tree would be swept. It has no `place` if its entity lacks the component.
    fn sweep<C: 'static>(
        &mut self,
        entity: Option<Entity>,
        place: Option<Place<'_, C, V>>,
        mut params: SweepParams<'_>,
        crossing: Crossing,
        listener: Listener<'_>,
    ) -> Result<(), &'static str> {
        let Self { curve, timing, state, .. } = self;
        let mut writer =
            place.map(|place| Writer { curve, duration: timing.length, entity, place });
        let SweepParams { purpose, goal, .. } = params;
        if let Some(writer) =
            writer.as_mut().filter(|_| curve.is_from && crossing.from == 0 && goal > 0)
        {
            panics::guard(|| writer.prime(state, &mut params, true));
        }
        let mut write = |sweep: &mut Sweep<'_>, crossing| match &mut writer {
            Some(writer) => _ = panics::guard(|| writer.cross(state, &mut params, crossing)),
            None => sweep.missing = Some(type_name::<C>()),
        };
        let target = Target { source: Source::One(&mut ()), entity };
        let memory = &mut Memory::default();
        let mut sweep = Sweep::new(target, memory, SweepParams::new(purpose, goal), listener);
        match purpose {
            Purpose::Move => sweep.run(&timing.part(&mut write), crossing),
            _ if purpose.is_for_round_trips() && curve.is_from => {
                sweep.rewrite_ahead(&timing.part(&mut write))
            }
            _ => sweep.rewrite(&timing.part(&mut write), 0),
        }
        sweep.missing.map_or(Ok(()), Err)
    }

    /// Goes from one tick of the tween itself to another, with nothing else on the way.
    #[inline]
    fn cross<C: 'static>(
        &mut self,
        place: Place<'_, C, V>,
        mut params: SweepParams<'_>,
        ticks: [i64; 2],
    ) {
        let mut writer =
            Writer { curve: &self.curve, duration: self.timing.length, entity: None, place };
        let [from, to] = ticks.map(|tick| 2 * tick + 1);
        let crossing = Crossing { from, to, flags: Flags::default() };
        panics::guard(|| writer.cross(&mut self.state, &mut params, crossing));
    }

    /// Takes a move with no sweep, if it stays inside one pass, or goes from inside one pass of a straight tween
    /// to inside the next. That takes about half of the time. `segment` is the one that it ends in.
    #[inline]
    fn move_directly<C: 'static>(
        &mut self,
        tween: &SingleTween<V>,
        place: Place<'_, C, V>,
        moved: Move,
        segment: Segment,
        context: &mut Context,
    ) -> Option<()> {
        let to = segment.playing(moved.to >> 1)?;
        let from = segment.playing(moved.from >> 1).or_else(|| {
            let (pass, start) = self.timing.next_pass(moved.from >> 1);
            let comes_round = !moved.silent && self.timing.next_pass(moved.to >> 1).0 == pass + 1;
            tween.segment.playing(moved.from >> 1).filter(|_| comes_round && tween.is_line)?;
            let share = moved.share(2 * start);
            let looped = ReportKind::Signal(Signal::Looped(pass as u64), share);
            context.reports.push(&tween.clock, looped, share);
            Some(to)
        })?;
        let is_lifted = !context.is_in_pool;
        let params = SweepParams { is_lifted, ..SweepParams::new(Purpose::Move, moved.to) };
        self.cross(place, params, [from, to]);
        Some(())
    }
}

impl<V: Value> TweenKind<V> for Curved<V> {
    const MAY_CURVE: bool = true;

    fn starts_at_once(&self) -> bool {
        self.timing.delay + self.timing.delay_in_pass == Time::ZERO
    }

    #[inline]
    fn duration(&self, _: &SingleTween<V>) -> Time {
        self.timing.duration()
    }

    fn is_endless(&self) -> bool {
        self.timing.duration() == Time::MAX && (self.speed.is_none() || self.timing.passes > 1)
    }

    fn enter(&mut self, tween: &mut SingleTween<V>) {
        if let (Some(speed), Time::MAX) = (self.speed, self.timing.length) {
            let distance = panics::guard(|| self.curve.distance(&tween.value)).flatten();
            self.timing.length = time_at_speed(distance, speed);
        }
    }

    #[inline]
    fn curve_in_segment<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        place: Place<'_, C, V>,
        from: i64,
    ) {
        let Self { curve, timing, state: Some(state), .. } = self else { return };
        let position = tween.clock.position;
        let [from, to] = [from, position >> 1].map(|tick| 2 * tween.segment.own(tick) + 1);
        let mut writer = Writer { curve, duration: timing.length, entity: None, place };
        let ease = curve.ease.unwrap_or(Ease::Linear);
        writer.write(state, ease, Crossing { from, to, flags: Flags::default() });
        state.written_at = position;
        tween.value.clone_from(&state.written);
    }

    fn set_target(&mut self, tween: &mut SingleTween<V>, target: V) -> bool {
        let Self { curve, timing, .. } = self;
        if curve.relative.is_some() || curve.is_from || matches!(curve.shape, Shape::Path(_)) {
            return false;
        }
        if target == curve.to {
            return true;
        }
        let start = 2 * (timing.delay + timing.delay_in_pass).ticks() + 1;
        if tween.clock.position >= start {
            self.first_from.get_or_insert(curve.from.replace(tween.value.clone()));
            tween.clock.position = start;
        }
        curve.to = target;
        tween.segment = Segment::NONE;
        self.keep_speed();
        true
    }

    fn rewind(&mut self, tween: &mut SingleTween<V>) {
        if let Some(from) = self.first_from.take() {
            self.curve.from = from;
            self.keep_speed();
            // It may have become shorter than what it has played.
            tween.clock.position = tween.clock.position.min(end(self.timing.duration()));
        }
    }

    fn write<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        mut place: Option<Place<'_, C, V>>,
        moved: Move,
        context: &mut Context,
    ) {
        let Move { from, to, silent, .. } = moved;
        let is_bound = matches!(place, Some(Place::Bound(..)));
        let segment = self.timing.segment(to >> 1);
        let direct = place
            .as_mut()
            .filter(|_| !context.caches_off && !context.meets_round_trips)
            .map(Place::reborrow);
        if direct
            .and_then(|place| self.move_directly(tween, place, moved, segment, context))
            .is_none()
        {
            let params = SweepParams {
                round_trips: context.meets_round_trips.then_some(&mut context.round_trips),
                is_lifted: !context.is_in_pool,
                ..SweepParams::new(Purpose::Move, to)
            };
            let flags = Flags { silent, ..Flags::default() };
            let crossing = Crossing { from, to, flags };
            context.reports.sweep(&tween.clock, moved, |listener| {
                self.sweep(tween.clock.entity, place, params, crossing, listener)
            });
        }

        if let Some(state) = self.state.as_ref().filter(|state| state.written_at == to) {
            tween.value.clone_from(&state.written);
            tween.has_value = true;
        }
        let line =
            self.state.as_ref().and_then(|state| self.curve.as_line(&state.before, Ease::Linear));
        // An unbound tween's value is worked out as it is read, which only a line's can be.
        let can_play = line.is_some() || is_bound && self.state.is_some();
        // From its very start, it may have yet to show the value that it comes `from`.
        tween.segment = if to > 0 && (segment.waits || can_play) { segment } else { Segment::NONE };
        tween.is_line = line.is_some();
        if let Some(line) = line {
            tween.line = line;
        }
    }

    fn rewrite<C: 'static>(
        &mut self,
        tween: &mut SingleTween<V>,
        purpose: Purpose,
        mut place: Place<'_, C, V>,
        round_trips: &mut RoundTrips,
    ) {
        let at = tween.clock.position;
        let params =
            SweepParams { round_trips: Some(round_trips), ..SweepParams::new(purpose, at) };
        match (purpose, self.timing.segment(at >> 1).playing(at >> 1)) {
            (Purpose::OverClips, _)
                if tween.is_line && tween.segment.playing(at >> 1).is_some() =>
            {
                place.set(tween.value.clone())
            }
            (Purpose::LiftWobbles | Purpose::AddWobbles, Some(tick)) => {
                self.cross(place, params, [tick; 2])
            }
            _ => {
                let crossing = Crossing { from: at, to: at, flags: Flags::default() };
                let listener = &mut |_, _, _| {};
                _ = self.sweep(tween.clock.entity, Some(place), params, crossing, listener);
            }
        }
        if let Some(state) = self.state.as_ref().filter(|_| purpose == Purpose::AddWobbles) {
            tween.value.clone_from(&state.written);
        }
    }
}
