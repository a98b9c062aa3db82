//! The plainest parts that a sweep moves over: a delayed one, and a group's child.

use std::ops::Range;
use std::sync::Arc;

use super::intervals::Interval;
use super::node::Node;
use super::sweep::{Crossing, Part, Stops, Sweep, end};
use crate::time::Time;

/// A part that starts some time in.
#[derive(Clone)]
pub(crate) struct Delayed<P> {
    pub inner: P,
    /// The positions at which the part is untouched and done.
    pub start: i64,
    pub end: i64,
}

impl<P: Part> Delayed<P> {
    #[inline]
    pub fn new(delay: Time, inner: P) -> Self {
        Self { start: delay.ticks() * 2, end: end(delay + inner.duration()), inner }
    }

    #[inline]
    fn local(&self, position: i64) -> i64 {
        position.max(self.start).min(self.end) - self.start
    }
}

impl<P: Part> Part for Delayed<P> {
    fn duration(&self) -> Time {
        Time::from_ticks(self.end / 2)
    }

    fn weight(&self) -> u64 {
        self.inner.weight()
    }

    #[inline]
    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        let (enters, leaves) = (self.local(from), self.local(to));
        match (enters == leaves, self.start + enters == from) {
            (true, _) => to,
            (false, true) => self.start + self.inner.stop(enters, leaves, stops),
            (false, false) => self.start + enters,
        }
    }

    #[inline]
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, Crossing { from, to, flags }: Crossing) {
        if self.start < from.max(to) && self.end > from.min(to) {
            let local = Crossing { from: self.local(from), to: self.local(to), flags };
            sweep.cross(&self.inner, slot, local);
        }
    }
}

#[derive(Clone)]
pub(super) struct Child {
    pub part: Delayed<Arc<Node>>,
    /// Its first in its group.
    pub slot: usize,
    /// Whether another on its track runs while it does.
    pub overlaps: bool,
}

impl Child {
    pub fn new(part: Delayed<Arc<Node>>, slot: usize) -> Self {
        Self { part, slot, overlaps: false }
    }

    /// `slot` and `crossing` are its group's.
    #[inline]
    pub fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        self.part.cross(sweep, slot + self.slot, crossing);
    }
}

impl Interval for Child {
    #[inline]
    fn bounds(&self) -> Range<i64> {
        self.part.start..self.part.end
    }
}
