//! A node played several times: restarting, there and back, or each pass adding to the last.

use std::sync::Arc;

use super::Motion;
use super::sweep::{Crossing, How, Signal, Sweep, end};
use super::tree::{Kind, Node, Size};
use crate::{Repeat, Time};

/// A leap over more passes than this plays only those at its two ends.
const MOST_PLAYED: i64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Restart,
    Yoyo,
    Incremental,
}

pub(crate) struct Passes {
    pub inner: Arc<Node>,
    last: i64,
    mode: Mode,
}

impl Passes {
    pub(super) fn build(inner: Arc<Node>, repeat: Repeat, mode: Mode) -> Motion {
        let instant = inner.duration == Time::ZERO;
        let count = match repeat {
            _ if inner.is_endless() => {
                return Motion::refused("an endless motion cannot be repeated");
            }
            Repeat::Times(0) => return super::wait(Time::ZERO),
            Repeat::Times(count) => i64::from(count),
            Repeat::Forever if instant => {
                return Motion::refused(
                    "a motion that takes no time cannot be repeated for ever; add a wait to it",
                );
            }
            Repeat::Forever => i64::MAX,
        };
        let played = if instant { count } else { count.min(MOST_PLAYED) } as u64;
        let sweeps = if mode == Mode::Restart { played * 2 - 1 } else { played };
        let size = Size { weight: inner.size.weight * sweeps, ..inner.size };
        let duration = inner.duration * count;
        Motion::new(Kind::Passes(Self { inner, last: count - 1, mode }), duration, size)
    }

    /// The positions from the start of one pass to the start of the next.
    fn stride(&self) -> i64 {
        self.inner.duration.ticks() * 2
    }

    fn is_mirrored(&self, pass: i64) -> bool {
        self.mode == Mode::Yoyo && pass % 2 == 1
    }

    pub(super) fn stop(&self, from: i64, to: i64) -> i64 {
        let (stride, direction) = (self.stride(), (to - from).signum());
        if stride == 0 {
            return to;
        }
        // The half tick in which one pass ends and the next begins is a crossing of its own.
        let low = from.min(from + direction);
        if low % stride == 0 {
            return from + direction;
        }
        let (pass, start) = (low / stride, low - low % stride);
        let (from, to) = (from - start, (to - start).clamp(1, stride));
        let end = stride + 1;
        start
            + match self.is_mirrored(pass) {
                true => end - self.inner.stop(end - from, end - to),
                false => self.inner.stop(from, to),
            }
    }

    pub(super) fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let Crossing { from, to, how } = crossing;
        let (stride, forwards) = (self.stride(), from <= to);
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
            self.cross_pass(sweep, slot, pass, Crossing { from: local(from), to: local(to), how });
            if pass == last {
                return;
            }
            // An even number, so that a yoyo comes out facing the same way.
            let skipped = ((last - pass).abs() - 2) & !1;
            if stride > 0 && (last - pass).abs() >= MOST_PLAYED {
                self.skip(sweep, slot, skipped as u64, forwards, how);
                pass += skipped * direction;
            }
            pass += direction;
        }
    }

    /// Has the effect of so many whole passes, which only incremental ones have.
    fn skip(&self, sweep: &mut Sweep<'_>, slot: usize, count: u64, forwards: bool, how: How) {
        if self.mode == Mode::Incremental {
            let passes = count.saturating_mul(how.passes.max(1));
            let how = How { incremented: true, passes, ..how.unseen() };
            let end = end(self.inner.duration);
            let (from, to) = if forwards { (0, end) } else { (end, 0) };
            sweep.sweep(&self.inner, slot, Crossing { from, to, how });
        }
    }

    fn cross_pass(&self, sweep: &mut Sweep<'_>, slot: usize, pass: i64, crossing: Crossing) {
        let Crossing { from, to, how: outer } = crossing;
        let how = How { repeated: true, ..outer };
        if pass == 0 {
            return sweep.sweep(&self.inner, slot, Crossing { from, to, how });
        }
        let (enters, leaves) = (from == 0 && to > 0, to == 0 && from > 0);
        let end = end(self.inner.duration);
        let how = How { keep_start: false, ..how };

        if enters && !outer.repeated {
            sweep.report(Signal::Looped(pass as u64), how);
        }
        match self.mode {
            Mode::Restart => {
                if enters {
                    sweep.sweep(
                        &self.inner,
                        slot,
                        Crossing { from: end, to: 0, how: how.unseen() },
                    );
                }
                sweep.sweep(&self.inner, slot, Crossing { from, to, how });
                if leaves {
                    sweep.sweep(
                        &self.inner,
                        slot,
                        Crossing { from: 0, to: end, how: how.unseen() },
                    );
                }
            }
            Mode::Incremental => {
                let how = How { incremented: true, ..how };
                sweep.sweep(&self.inner, slot, Crossing { from, to, how });
            }
            Mode::Yoyo => {
                let inner =
                    |position| if self.is_mirrored(pass) { end - position } else { position };
                let mut play = |from, to, how| {
                    let crossing = Crossing { from: inner(from), to: inner(to), how };
                    sweep.sweep_keeping_start(&self.inner, slot, crossing);
                };
                // What stands at the turn is reported by the pass before, and only by that.
                if enters {
                    play(0, 1, how.unseen());
                }
                if from.max(to) > 1 || from == to {
                    play(from.max(1), to.max(1), how);
                }
                if leaves {
                    play(1, 0, how.unseen());
                }
            }
        }
        if leaves && !outer.repeated {
            sweep.report(Signal::Looped(pass as u64 - 1), how);
        }
    }
}
