//! A node played several times: restarting, there and back, or each pass adding to the last.

use std::sync::Arc;

use super::clips::{Clips, Cursor};
use super::group::Group;
use super::node::{Branch, Built, ChildAt, Node, Totals};
use super::sweep::{Crossing, Flags, Part, Signal, Stops, Sweep, end};
use crate::motions::property::Effects;
use crate::time::{Repeat, Time};

/// A leap over more passes than this plays only those at its two ends.
const MOST_PLAYED: i64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LoopMode {
    Restart,
    Yoyo,
    Incremental,
}

pub(crate) struct Passes<P> {
    inner: P,
    last: i64,
    mode: LoopMode,
}

/// How many passes `repeat` asks for, of a part of this duration.
pub(crate) fn count_passes(duration: Time, repeat: Repeat) -> Result<i64, &'static str> {
    match repeat {
        _ if duration == Time::MAX => Err("an endless motion cannot be repeated"),
        Repeat::Times(count) => Ok(count.into()),
        Repeat::Forever if duration == Time::ZERO => {
            Err("a motion that takes no time cannot be repeated for ever; add a wait to it")
        }
        Repeat::Forever => Ok(i64::MAX),
    }
}

impl LoopMode {
    /// Whether so many passes end where they began.
    #[inline]
    pub fn returns_after(self, passes: i64) -> bool {
        self == Self::Yoyo && passes % 2 == 0
    }
}

impl Passes<Arc<Node>> {
    pub fn build(inner: Arc<Node>, repeat: Repeat, mode: LoopMode) -> Built {
        let count = count_passes(inner.duration, repeat)?;
        if count == 0 {
            return Group::wait(Time::ZERO);
        }
        let effects = inner.totals.effects.and(Effects::ROUND_TRIP.when(mode.returns_after(count)));
        let passes = Self::new(inner, count, mode);
        let duration = passes.duration();
        let is_relative = passes.inner.totals.is_relative || mode == LoopMode::Incremental;
        let totals =
            Totals { weight: passes.weight(), effects, is_relative, ..passes.inner.totals };
        Node::branch(passes, duration, totals)
    }
}

impl Branch for Passes<Arc<Node>> {
    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        Part::stop(self, from, to, stops)
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        Part::cross(self, sweep, slot, crossing);
    }

    fn find_clips<'a>(&'a self, cursor: Cursor, clips: &mut Clips<'a>) {
        let (pass, position) = self.locate(cursor.position);
        // A pass fades in from the clip that the one before it holds.
        if pass > 0 && self.mode != LoopMode::Yoyo {
            self.inner.find_clips(cursor.at(position + self.stride()), clips);
        }
        self.inner.find_clips(cursor.at(position), clips);
    }

    fn child(&self, _: usize) -> (&Node, usize) {
        (&self.inner, 0)
    }

    fn only_child_at(&self, tick: i64) -> Option<ChildAt<'_>> {
        let length = self.inner.duration.ticks();
        let pass = tick.checked_div(length)?;
        let inside = tick % length;
        let is_plain = inside > 0 && (pass == 0 || self.mode != LoopMode::Incremental);
        let mirrored = self.is_mirrored(pass);
        let tick = if mirrored { length - inside } else { inside };
        is_plain.then_some(ChildAt { node: &self.inner, slot: 0, tick, mirrored })
    }
}

impl<P: Part> Passes<P> {
    pub(crate) fn new(inner: P, count: i64, mode: LoopMode) -> Self {
        Self { inner, last: count - 1, mode }
    }

    /// The positions from the start of one pass to the start of the next.
    fn stride(&self) -> i64 {
        self.inner.duration().ticks() * 2
    }

    fn returns(&self) -> bool {
        self.mode.returns_after(self.last + 1)
    }

    fn is_mirrored(&self, pass: i64) -> bool {
        self.mode == LoopMode::Yoyo && pass % 2 == 1
    }

    /// The pass that is under way at `position`, which is past the start, and the position in that.
    fn locate(&self, position: i64) -> (i64, i64) {
        let stride = self.stride();
        let pass = (position - 1).checked_div(stride).unwrap_or(0).min(self.last);
        let inside = position - pass * stride;
        (pass, if self.is_mirrored(pass) { (stride + 1 - inside).max(1) } else { inside })
    }

    /// Has the effect of so many whole passes, which only incremental ones have.
    fn skip(&self, sweep: &mut Sweep<'_>, slot: usize, count: u64, forwards: bool, flags: Flags) {
        if self.mode == LoopMode::Incremental {
            let passes = count.saturating_mul(flags.passes.max(1));
            let flags = Flags { incremented: true, passes, ..flags.unseen() };
            let end = end(self.inner.duration());
            let (from, to) = if forwards { (0, end) } else { (end, 0) };
            sweep.sweep(&self.inner, slot, Crossing { from, to, flags });
        }
    }

    fn cross_pass(&self, sweep: &mut Sweep<'_>, slot: usize, pass: i64, crossing: Crossing) {
        let Crossing { from, to, flags: outer } = crossing;
        let flags = Flags { repeated: true, returns: outer.returns || self.returns(), ..outer };
        if pass == 0 {
            return sweep.sweep(&self.inner, slot, Crossing { from, to, flags });
        }
        let enters = from == 0 && to > 0;
        let leaves = to == 0 && from > 0;
        let end = end(self.inner.duration());
        let flags = Flags { keep_start: false, ..flags };

        if enters && !outer.repeated {
            sweep.report(Signal::Looped(pass as u64), flags);
        }
        match self.mode {
            LoopMode::Restart => {
                let mut play = |crossing| sweep.sweep(&self.inner, slot, crossing);
                if enters {
                    play(Crossing { from: end, to: 0, flags: flags.unseen() });
                }
                play(Crossing { from, to, flags });
                if leaves {
                    play(Crossing { from: 0, to: end, flags: flags.unseen() });
                }
            }
            LoopMode::Incremental => {
                let flags = Flags { incremented: true, ..flags };
                sweep.sweep(&self.inner, slot, Crossing { from, to, flags });
            }
            LoopMode::Yoyo => {
                let inner =
                    |position| if self.is_mirrored(pass) { end - position } else { position };
                let mut play = |from, to, flags| {
                    let crossing = Crossing { from: inner(from), to: inner(to), flags };
                    sweep.sweep_keeping_start(&self.inner, slot, crossing);
                };
                // What stands at the turn is reported by the pass before, and only by that.
                if enters {
                    play(0, 1, flags.unseen());
                }
                if from.max(to) > 1 || from == to {
                    play(from.max(1), to.max(1), flags);
                }
                if leaves {
                    play(1, 0, flags.unseen());
                }
            }
        }
        if leaves && !outer.repeated {
            sweep.report(Signal::Looped(pass as u64 - 1), flags);
        }
    }
}

impl<P: Part> Part for Passes<P> {
    fn duration(&self) -> Time {
        self.inner.duration() * (self.last + 1)
    }

    fn weight(&self) -> u64 {
        let count = self.last + 1;
        let played = if self.stride() == 0 { count } else { count.min(MOST_PLAYED) } as u64;
        self.inner.weight() * if self.mode == LoopMode::Restart { played * 2 - 1 } else { played }
    }

    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        let stride = self.stride();
        let direction = (to - from).signum();
        if stride == 0 {
            return to;
        }
        // The half tick in which one pass ends and the next begins is a crossing of its own.
        let low = from.min(from + direction);
        if low % stride == 0 {
            return from + direction;
        }
        let pass = low / stride;
        let start = low - low % stride;
        let (from, to) = (from - start, (to - start).clamp(1, stride));
        let end = stride + 1;
        start
            + match self.is_mirrored(pass) {
                true => end - self.inner.stop(end - from, end - to, stops),
                false => self.inner.stop(from, to, stops),
            }
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let Crossing { from, to, flags } = crossing;
        if self.returns() && !flags.returns && sweep.params.purpose.is_for_round_trips() {
            // If it is under way, every stage so far goes back, so the first has the last word.
            let flags = Flags { returns: true, ..flags };
            let back = (from == to).then(|| Crossing { from: self.locate(to).1, to: 0, flags });
            return back.into_iter().for_each(|back| sweep.cross(&self.inner, slot, back));
        }
        let stride = self.stride();
        let forwards = from <= to;
        let pass_at = |position: i64| ((position - 1).max(0) / stride).min(self.last);
        let (first, last) = match stride {
            0 if forwards => (0, self.last),
            0 => (self.last, 0),
            _ => (pass_at(from), pass_at(to)),
        };
        let direction = (last - first).signum();

        let mut pass = first;
        loop {
            let local = |position: i64| (position - pass * stride).clamp(0, stride + 1);
            let in_pass = Crossing { from: local(from), to: local(to), flags };
            self.cross_pass(sweep, slot, pass, in_pass);
            if pass == last {
                return;
            }
            // An even number, so that a yoyo comes out facing the same way.
            let skipped = ((last - pass).abs() - 2) & !1;
            if stride > 0 && (last - pass).abs() >= MOST_PLAYED {
                self.skip(sweep, slot, skipped as u64, forwards, flags);
                pass += skipped * direction;
            }
            pass += direction;
        }
    }
}
