//! One playing of a motion.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::curve::State;
use super::memory::Memory;
use super::sweep::{Crossing, How, Listener, Signal, Source, Sweep, Target, end};
use super::tree::{Node, refusal};
use super::tween::Unbound;
use super::{Motion, Value};
use crate::{Ease, Error, Time};

/// Plays one motion on a value of your own, without hecs.
///
/// All of the motion's bound tweens must be of that one value's type. For a motion of unbound
/// tweens, pass `&mut ()`.
pub struct Timeline {
    pub(crate) node: Arc<Node>,
    pub(crate) memory: Memory,
    /// For tweens that have none.
    pub(crate) ease: Ease,
    position: i64,
    /// The playhead meets no stop from `position` to here, if this is ahead of it.
    clear_until: i64,
}

/// Where a playhead at `position` is after `span`, and whether that is an end for it.
#[inline]
pub(crate) fn advanced(position: i64, span: Time, backwards: bool, duration: Time) -> (i64, bool) {
    let tick = (position / 2 + span.ticks()).clamp(0, duration.ticks());
    match backwards {
        true if tick == 0 => (0, true),
        true => (tick * 2 + 1, false),
        false => (tick * 2 + 1, tick == duration.ticks() && duration < Time::MAX),
    }
}

/// The position just after whatever happens at `time`.
pub(crate) fn position_at(time: Time, duration: Time) -> i64 {
    end(time.clamp(Time::ZERO, duration))
}

impl Timeline {
    /// At the start of `motion`, with nothing written yet.
    ///
    /// # Errors
    /// If the motion was refused as it was built.
    pub fn new(motion: impl Into<Motion>) -> Result<Self, Error> {
        let node = motion.into().0.map_err(refusal)?;
        Ok(Self::resume(node, Memory::default(), Ease::Linear, 0))
    }

    /// Moves on by `span`, or back if it is negative, and gives `on_marker` each marker passed.
    ///
    /// # Errors
    /// If a tween on the way is of another type than `target`.
    pub fn step(
        &mut self,
        span: Time,
        target: &mut impl Any,
        mut on_marker: impl FnMut(&str),
    ) -> Result<(), Error> {
        let (to, _) = advanced(self.position, span, span < Time::ZERO, self.node.duration);
        self.play_on(target, to, false, &mut |signal, _, _| {
            if let Signal::Marker(name) = signal {
                on_marker(name);
            }
        })
    }

    /// Goes to `time`, writing values but reporting nothing.
    ///
    /// # Errors
    /// If a tween on the way is of another type than `target`.
    pub fn seek(&mut self, time: Time, target: &mut impl Any) -> Result<(), Error> {
        self.play_on(target, position_at(time, self.node.duration), true, &mut |_, _, _| {})
    }

    /// How far in it is.
    pub fn position(&self) -> Time {
        Time::from_ticks(self.position / 2)
    }

    /// The value of the motion's unbound tweens of type `V`, or else the last `V` that it wrote.
    pub fn value<V: Value>(&self) -> Option<V> {
        let unbound = self.memory.latest::<Unbound<V>>().map(|value| &value.0);
        unbound.or_else(|| Some(&self.memory.latest::<State<V>>()?.written)).cloned()
    }

    pub(crate) fn resume(node: Arc<Node>, memory: Memory, ease: Ease, position: i64) -> Self {
        Self { node, memory, ease, position, clear_until: 0 }
    }

    fn play_on(
        &mut self,
        target: &mut dyn Any,
        to: i64,
        silent: bool,
        listener: Listener<'_>,
    ) -> Result<(), Error> {
        let target = Target { source: Source::Components(target), entity: None };
        self.go(to, silent, target, listener).map_err(|missing| {
            Error::Invalid(format!("the motion drives a {missing}, but was given another type"))
        })
    }

    /// Moves the playhead. The error names a component that was missing.
    #[inline]
    pub(crate) fn go(
        &mut self,
        to: i64,
        silent: bool,
        target: Target<'_>,
        listener: Listener<'_>,
    ) -> Result<(), &'static str> {
        let (from, end) = (self.position, end(self.node.duration));
        // Most steps meet no stop, and remembering where the next one is saves the search.
        if from > to {
            self.clear_until = 0;
        } else if self.clear_until <= from && 0 < from && from < end {
            self.clear_until = self.node.stop(from, end);
        }
        let direct = 0 < from && from <= to && to <= self.clear_until;
        let how = How { silent, direct, keep_start: to == 0, ..How::default() };
        let mut sweep = Sweep::new(target, &mut self.memory, self.ease, listener);
        sweep.run(&self.node, Crossing { from, to, how });
        self.position = to;
        sweep.missing.map_or(Ok(()), Err)
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline").field("position", &self.position()).finish_non_exhaustive()
    }
}
