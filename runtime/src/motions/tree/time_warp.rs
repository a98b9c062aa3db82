//! A node played on a clock of its own: at another speed, or eased.

use std::sync::Arc;

use super::clips::{Clips, Cursor};
use super::node::{Branch, Built, Node, Totals};
use super::sweep::{Crossing, Flags, Part, Purpose, Stops, Sweep, end};
use crate::motions::segment::progress;
use crate::time::{Ease, Speed, Time};

/// How many samples of an ease are searched for the places where it doubles back.
const SAMPLES: i64 = 256;

pub(crate) struct TimeWarp {
    inner: Arc<Node>,
    duration: Time,
    map: Map,
}

enum Map {
    /// So many inner ticks to so many outer ones.
    Ratio(i64, i64),
    /// With the positions at which it changes direction, in order.
    Ease(Ease, Box<[i64]>),
}

/// The furthest that an eased node has got, so that going over old ground reports nothing.
#[derive(Clone, Copy)]
struct Reached {
    position: i64,
    forwards: bool,
}

impl TimeWarp {
    pub fn speed(inner: Arc<Node>, factor: f32) -> Built {
        let speed = Speed::new(factor).filter(|speed| speed.0 > 0);
        let speed = i64::from(
            speed.ok_or("a motion's speed must be above zero; `reverse` plays it backwards")?.0,
        );
        let unit = i64::from(Speed::NORMAL.0);
        let ticks = inner.duration.ticks();
        let (duration, map) = match ticks {
            0 => return Ok(inner),
            _ if inner.is_endless() => (Time::MAX, Map::Ratio(speed, unit)),
            _ => {
                let duration = Time::from_ticks(scale(ticks, unit, speed).0.max(1));
                (duration, Map::Ratio(ticks, duration.ticks()))
            }
        };
        let totals = inner.totals;
        Node::branch(Self { inner, duration, map }, duration, totals)
    }

    pub fn ease(inner: Arc<Node>, ease: Ease) -> Built {
        let duration = match inner.duration {
            Time::MAX => {
                return Err("an endless motion cannot be eased; ease it before repeating it");
            }
            Time::ZERO => return Ok(inner),
            duration => duration,
        };
        let totals = Totals { slots: inner.totals.slots + 1, ..inner.totals };
        let map = Map::Ease(ease, turns(ease, duration.ticks()));
        Node::branch(Self { inner, duration, map }, duration, totals)
    }

    /// The inner node's position.
    fn map(&self, position: i64) -> i64 {
        let outer_end = end(self.duration);
        let inner_end = end(self.inner.duration);
        if position <= 1 {
            return position;
        }
        if position >= outer_end - 1 {
            return inner_end - (outer_end - position);
        }
        let inside = match &self.map {
            Map::Ratio(inner, outer) => {
                let (tick, exact) = scale(position / 2, *inner, *outer);
                tick * 2 + if exact { position % 2 } else { 1 }
            }
            Map::Ease(ease, _) => {
                let ticks = self.duration.ticks();
                let eased = ease.apply(progress(position / 2, ticks)).clamp(0.0, 1.0);
                (f64::from(eased) * ticks as f64) as i64 * 2 + 1
            }
        };
        // What stands at the very end waits for the warp's own end.
        inside.min(inner_end - 1)
    }
}

impl Branch for TimeWarp {
    fn child(&self, _: usize) -> (&Node, usize) {
        (&self.inner, 0)
    }

    fn find_clips<'a>(&'a self, cursor: Cursor, clips: &mut Clips<'a>) {
        self.inner.find_clips(cursor.at(self.map(cursor.position)), clips);
    }

    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        let forwards = from < to;
        let end = end(self.duration);
        let turns = match &self.map {
            Map::Ratio(..) => &[][..],
            Map::Ease(_, turns) => turns,
        };
        let mut edges = [1].into_iter().chain(turns.iter().copied()).chain([end - 1]);
        let to = match forwards {
            true => edges.find(|&edge| edge > from).map_or(to, |edge| edge.min(to)),
            false => edges.rfind(|&edge| edge < from).map_or(to, |edge| edge.max(to)),
        };

        // From here to there the inner playhead goes one way.
        let (enters, leaves) = (self.map(from), self.map(to));
        let stop = if enters == leaves { leaves } else { self.inner.stop(enters, leaves, stops) };
        if stop == leaves {
            return to;
        }
        let passes = |position| (self.map(position) - stop).signum() == (leaves - stop).signum();
        let (mut short, mut past) = (from, to);
        let mut narrow = |position: i64| {
            if short.min(past) < position && position < short.max(past) {
                *if passes(position) { &mut past } else { &mut short } = position;
            }
            (short, past)
        };
        if let Map::Ratio(inner, outer) = self.map {
            let guess = scale(stop / 2, outer, inner).0 * 2;
            narrow(guess - 2);
            narrow(guess + 4);
        }
        let (mut short, mut past) = narrow(from);
        while short.abs_diff(past) > 1 {
            (short, past) = narrow(short.midpoint(past));
        }
        if short == from { past } else { short }
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, outer: Crossing) {
        let crossing = Crossing { from: self.map(outer.from), to: self.map(outer.to), ..outer };
        let moves = outer.from != outer.to && sweep.params.purpose == Purpose::Move;
        if matches!(self.map, Map::Ratio(..)) || !moves {
            return sweep.sweep(&self.inner, slot, crossing);
        }

        let forwards = outer.from < outer.to;
        let fresh = outer.from == 0 || outer.from == end(self.duration);
        let reached = sweep.memory.slot::<Reached>(slot + self.inner.totals.slots);
        let old = reached.filter(|old| !fresh && old.forwards == forwards);
        let old = old.map_or(crossing.from, |old| old.position);
        let position = if forwards { old.max(crossing.to) } else { old.min(crossing.to) };
        *reached = Some(Reached { position, forwards });

        let silent = Flags { silent: true, ..outer.flags };
        if position == old {
            return sweep.sweep(&self.inner, slot, Crossing { flags: silent, ..crossing });
        }
        if crossing.from != old {
            sweep.sweep(&self.inner, slot, Crossing { to: old, flags: silent, ..crossing });
        }
        sweep.sweep(&self.inner, slot, Crossing { from: old, ..crossing });
    }
}

/// `ticks * times / over`, rounded down and at most [`Time::MAX`], and whether that is exact.
fn scale(ticks: i64, times: i64, over: i64) -> (i64, bool) {
    let product = ticks as u128 * times as u128;
    let quotient = product / over as u128;
    (quotient.min(Time::MAX.ticks() as u128) as i64, quotient * over as u128 == product)
}

/// The positions at which `ease`, over so many ticks, changes direction.
fn turns(ease: Ease, ticks: i64) -> Box<[i64]> {
    let at = |tick| ease.apply(progress(tick, ticks));
    let sample = |index| scale(ticks, index, SAMPLES).0;
    let mut turns = Vec::new();
    // The direction of the last change, and the tick at which that change began.
    let mut last: Option<(f32, i64)> = None;
    for index in 0..SAMPLES {
        let (start, end) = (sample(index), sample(index + 1));
        if at(end) == at(start) {
            continue;
        }
        let sign = (at(end) - at(start)).signum();
        if let Some((old, mut low)) = last.filter(|(old, _)| *old != sign) {
            let mut high = end;
            while high - low > 2 {
                let (left, right) = (low + (high - low) / 3, high - (high - low) / 3);
                if at(left) * old < at(right) * old { low = left } else { high = right }
            }
            turns.push((low + 1).min(ticks - 1) * 2 + 1);
        }
        last = Some((sign, start));
    }
    turns.sort_unstable();
    turns.into()
}
