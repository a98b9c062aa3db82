//! The kinds of tween that play with no tree. Each writes exactly what its tree would.

use std::any::type_name;

use super::clock::Move;
use super::pool::Context;
use super::reports::News;
use super::tweens::RunningTween;
use crate::entity::Entity;
use crate::motions::Value;
use crate::motions::curve::{Curve, State, Surroundings, progress};
use crate::motions::lone::{Stretch, Timing};
use crate::motions::memory::Memory;
use crate::motions::property::Place;
use crate::motions::sweep::{Crossing, Manner, Signal, Sweep};
use crate::motions::target::{Source, Target};
use crate::motions::tween::Length;
use crate::panics;
use crate::time::{Ease, Time};

/// The part of a lone tween that its usual step does not read.
pub(super) trait LoneKind<V: Value>: Clone + Send + Sync + 'static {
    /// Whether it reads its value at its first move, and is cancelled as soon as it lacks its component.
    const STARTS_AT_ONCE: bool = true;

    /// [`Time::MAX`] if it is endless, or until a speed has been turned into a time.
    fn duration(&self, running: &RunningTween<V>) -> Time;

    /// Whether it has no end, as against one that is not yet known.
    fn is_endless(&self) -> bool {
        false
    }

    fn is_wobble(&self) -> bool {
        false
    }

    /// The entity whose value is its target.
    fn leader(&self) -> Option<Entity> {
        None
    }

    /// Goes from where it is to `target`, and tells whether it is of a kind that can.
    fn set_target(&mut self, running: &mut RunningTween<V>, target: V) -> bool;

    /// What its usual step writes.
    #[inline(always)]
    fn value_in_stretch(&self, running: &RunningTween<V>, progress: f32) -> V {
        running.line.at(progress)
    }

    /// Learns what it needs from the value that it has found, before it first writes.
    fn enter(&mut self, _running: &mut RunningTween<V>) {}

    /// Writes the value for a move of the clock to `place`, and concludes that move.
    fn write<C: 'static>(
        &mut self,
        running: &mut RunningTween<V>,
        place: Option<Place<'_, C, V>>,
        made: Move,
        context: &mut Context<'_>,
    );

    /// Writes over a clip what its last move wrote.
    fn write_again<C: 'static>(&self, running: &RunningTween<V>, mut place: Place<'_, C, V>) {
        place.set(running.value.clone());
    }
}

/// Most tweens go straight to their end with a named ease, and are nothing but their line.
#[derive(Clone)]
pub(super) struct Straight {
    pub finds_start: bool,
}

impl<V: Value> LoneKind<V> for Straight {
    #[inline]
    fn duration(&self, running: &RunningTween<V>) -> Time {
        Time::from_ticks(running.stretch.origin + running.stretch.length)
    }

    fn set_target(&mut self, running: &mut RunningTween<V>, target: V) -> bool {
        if running.is_entered && target != running.line.to {
            running.line.from = running.value.clone();
            running.stretch.origin = running.clock.position >> 1;
        }
        running.line.to = target;
        true
    }

    #[inline]
    fn enter(&mut self, running: &mut RunningTween<V>) {
        if self.finds_start {
            running.line.from = running.value.clone();
        }
    }

    #[inline]
    fn write<C>(
        &mut self,
        running: &mut RunningTween<V>,
        place: Option<Place<'_, C, V>>,
        made: Move,
        context: &mut Context<'_>,
    ) {
        if let Some(mut place) = place.filter(|_| made.from > 0 || made.to > 0) {
            panics::guard(|| {
                running.value = running.line.at(progress(
                    ((made.to >> 1) - running.stretch.origin).max(0),
                    running.stretch.length,
                ));
                place.set(running.value.clone());
            });
        }
        running.clock.conclude(made, context.reports);
    }
}

/// Any other tween that is neither delayed nor repeated.
#[derive(Clone)]
pub(super) struct Curved<V> {
    pub curve: Curve<V>,
    pub length: Length,
    pub state: Option<State<V>>,
}

impl<V: Value> LoneKind<V> for Curved<V> {
    #[inline]
    fn duration(&self, _: &RunningTween<V>) -> Time {
        if let Length::Time(duration) = self.length { duration } else { Time::MAX }
    }

    fn is_wobble(&self) -> bool {
        self.curve.is_wobble()
    }

    fn set_target(&mut self, running: &mut RunningTween<V>, target: V) -> bool {
        let written =
            Some(&running.value).filter(|_| running.is_entered && target != self.curve.to);
        let can = self.curve.set_target(written, target);
        if can && written.is_some() {
            running.clock.position = 1;
        }
        can
    }

    fn enter(&mut self, running: &mut RunningTween<V>) {
        let distance = || panics::guard(|| self.curve.distance(&running.value))?;
        self.length = Length::Time(self.length.over(distance));
        self.state = Some(State::new(running.value.clone()));
    }

    #[inline]
    fn write<C: 'static>(
        &mut self,
        running: &mut RunningTween<V>,
        place: Option<Place<'_, C, V>>,
        made: Move,
        context: &mut Context<'_>,
    ) {
        let (Move { from, to, .. }, duration) = (made, self.duration(running));
        let moves = (from > 0 || to > 0) && (from != to || duration > Time::ZERO);
        if let Some(place) = place.filter(|_| moves) {
            let crossing =
                Crossing { from, to, manner: Manner { keep_start: to == 0, ..Manner::default() } };
            let surroundings = Surroundings {
                ease: Ease::Linear,
                entity: running.clock.entity,
                wobbles: Some(context.wobbles),
                goal: to,
            };
            panics::guard(|| {
                self.curve.write(&mut self.state, place, duration, surroundings, crossing)
            });
            self.state.iter().for_each(|state| running.value.clone_from(&state.written));
        }
        running.clock.conclude(made, context.reports);
    }

    fn write_again<C: 'static>(&self, running: &RunningTween<V>, place: Place<'_, C, V>) {
        let goal = running.clock.position;
        let surroundings = Surroundings { ease: Ease::Linear, entity: None, wobbles: None, goal };
        let crossing = Crossing { from: 0, to: goal, manner: Manner::default() };
        self.curve.write_again(
            self.state.as_ref(),
            place,
            self.duration(running),
            surroundings,
            crossing,
        );
    }
}

/// A tween that was made a motion, by being delayed or repeated.
#[derive(Clone)]
pub(super) struct Timed<V> {
    pub curve: Curve<V>,
    pub timing: Timing,
    pub state: Option<State<V>>,
}

impl<V: Value> Timed<V> {
    /// Takes a step from inside one pass of a straight tween to inside the next, if `made` is one. That
    /// is the usual way to come round, and a sweep over it would cost as much as fifty other steps.
    #[inline]
    fn write_next_pass<C>(
        &mut self,
        running: &mut RunningTween<V>,
        place: Option<&mut Place<'_, C, V>>,
        made: Move,
        context: &mut Context<'_>,
    ) -> Option<()> {
        let (place, state) =
            (place.filter(|_| !made.silent && !running.stretch.waits)?, self.state.as_mut()?);
        running.stretch.local(made.from >> 1)?;
        let (pass, start) = self.timing.next_pass(made.from >> 1);
        let stretch = self.timing.stretch(made.to >> 1);
        let local = stretch
            .local(made.to >> 1)
            .filter(|_| !stretch.waits && self.timing.next_pass(made.to >> 1).0 == pass + 1)?;
        panics::guard(|| {
            running.value = running.line.at(progress(local, stretch.length));
            place.set(running.value.clone());
        });
        state.written.clone_from(&running.value);
        running.stretch = stretch;
        context.reports.push(
            &running.clock,
            News::Signal(Signal::Looped(pass as u64)),
            made.share(2 * start),
        );
        Some(())
    }
}

impl<V: Value> LoneKind<V> for Timed<V> {
    const STARTS_AT_ONCE: bool = false;

    fn duration(&self, _: &RunningTween<V>) -> Time {
        self.timing.duration()
    }

    fn is_endless(&self) -> bool {
        self.timing.duration() == Time::MAX
    }

    fn is_wobble(&self) -> bool {
        self.curve.is_wobble()
    }

    fn set_target(&mut self, running: &mut RunningTween<V>, target: V) -> bool {
        let start = 2 * (self.timing.delay + self.timing.delay_in_pass).ticks() + 1;
        let is_under_way = running.clock.position >= start && target != self.curve.to;
        let can = self.curve.set_target(Some(&running.value).filter(|_| is_under_way), target);
        if can && is_under_way {
            running.clock.position = start;
        }
        running.stretch = Stretch::NONE;
        can
    }

    fn write<C: 'static>(
        &mut self,
        running: &mut RunningTween<V>,
        mut place: Option<Place<'_, C, V>>,
        made: Move,
        context: &mut Context<'_>,
    ) {
        if !context.caches_off
            && self.write_next_pass(running, place.as_mut(), made, context).is_some()
        {
            return;
        }
        let Self { curve, timing, state } = self;
        let (Move { from, to, silent, .. }, entity) = (made, running.clock.entity);
        let mut has_written = curve.is_from && from == 0 && to > 0;
        if let Some(place) = place.as_mut().filter(|_| has_written) {
            panics::guard(|| curve.prime(state, place.reborrow(), true));
        }
        let mut write = |sweep: &mut Sweep<'_>, crossing| {
            let Some(place) = place.as_mut().map(Place::reborrow) else {
                return sweep.missing = Some(type_name::<C>());
            };
            let surroundings =
                Surroundings { ease: Ease::Linear, entity, wobbles: Some(sweep.wobbles), goal: to };
            has_written |=
                panics::guard(|| curve.write(state, place, timing.length, surroundings, crossing))
                    == Some(true);
        };
        let stretch = timing.stretch(to >> 1);
        let direct = [from, to]
            .iter()
            .all(|position| position % 2 == 1 && stretch.local(position >> 1).is_some());
        context.reports.sweep(&running.clock, made, |listener| {
            let (target, memory) =
                (Target { source: Source::One(&mut ()), entity }, &mut Memory::default());
            let mut sweep = Sweep::new(target, memory, context.wobbles, Ease::Linear, listener);
            let manner = Manner { silent, direct, keep_start: to == 0, ..Manner::default() };
            sweep.run(&timing.part(&mut write), Crossing { from, to, manner });
            sweep.missing.map_or(Ok(()), Err)
        });

        if let Some(state) = state.as_ref().filter(|_| has_written) {
            running.value.clone_from(&state.written);
            running.has_value = true;
        }
        let line = state.as_ref().and_then(|state| curve.as_line(&state.before, Ease::Linear));
        running.stretch = if stretch.waits || line.is_some() { stretch } else { Stretch::NONE };
        if let Some(line) = line {
            running.line = line;
        }
    }

    fn write_again<C: 'static>(&self, running: &RunningTween<V>, mut place: Place<'_, C, V>) {
        let goal = running.clock.position;
        if !running.stretch.waits && running.stretch.local(goal >> 1).is_some() {
            return place.set(running.value.clone());
        }
        let mut write = |_: &mut Sweep<'_>, crossing| {
            let surroundings =
                Surroundings { ease: Ease::Linear, entity: None, wobbles: None, goal };
            self.curve.write_again(
                self.state.as_ref(),
                place.reborrow(),
                self.timing.length,
                surroundings,
                crossing,
            );
        };
        let target = Target { source: Source::One(&mut ()), entity: None };
        Sweep::new(
            target,
            &mut Memory::default(),
            &mut Default::default(),
            Ease::Linear,
            &mut |_, _, _| {},
        )
        .run_again(&self.timing.part(&mut write), goal);
    }
}
