//! One playing of a tree: where it stands, and what its leaves remember.

use std::sync::Arc;

use super::Value;
use super::curve::State;
use super::memory::Memory;
use super::node::Node;
use super::part::{Part, Stops};
use super::sweep::{Crossing, Listener, Manner, Sweep, end};
use super::target::Target;
use super::tween_leaf::Unbound;
use super::wobble::Wobbles;
use crate::time::{Ease, Time};

#[derive(Clone)]
pub(super) struct Playing {
    pub node: Arc<Node>,
    pub memory: Memory,
    /// For tweens that have none.
    pub ease: Ease,
    pub stops: Stops,
    pub position: i64,
    /// A cache: the playhead meets no stop from `position` to here, if this is ahead of it. A step that
    /// gets here fills it, and going backwards empties it.
    clear_until: i64,
}

/// Where a playhead at `position` is after `span`, and whether that is an end for it.
#[inline]
pub(super) fn advanced(position: i64, span: Time, backwards: bool, duration: Time) -> (i64, bool) {
    let tick = (position / 2 + span.ticks()).clamp(0, duration.ticks());
    match backwards {
        true if tick == 0 => (0, true),
        true => (tick * 2 + 1, false),
        false => (tick * 2 + 1, tick == duration.ticks() && duration < Time::MAX),
    }
}

/// The position just after whatever happens at `time`.
pub(super) fn position_at(time: Time, duration: Time) -> i64 {
    end(time.clamp(Time::ZERO, duration))
}

impl Playing {
    /// It `is_aliased` if parts that seem to be on different entities may be on one.
    pub fn new(
        node: Arc<Node>,
        is_aliased: bool,
        memory: Memory,
        ease: Ease,
        position: i64,
    ) -> Self {
        let stops = if is_aliased || node.size.is_aliased { Stops::All } else { Stops::Outer };
        Self { node, memory, ease, stops, position, clear_until: 0 }
    }

    /// The value of the motion's unbound tweens of type `V`.
    pub fn unbound<V: Value>(&self) -> Option<V> {
        self.memory.latest::<Unbound<V>>().map(|value| value.0.clone())
    }

    /// That, or else the last `V` that it wrote.
    pub fn value<V: Value>(&self) -> Option<V> {
        self.unbound().or_else(|| Some(self.memory.latest::<State<V>>()?.written.clone()))
    }

    /// The next stop ahead. Most steps meet none, and remembering it saves the search.
    #[inline]
    pub fn next_stop(&mut self) -> i64 {
        let (position, end) = (self.position, end(self.node.duration));
        if self.clear_until <= position && 0 < position && position < end {
            self.clear_until = self.node.stop(position, end, self.stops);
        }
        self.clear_until
    }

    /// Writes over clips what its last move wrote.
    pub fn write_again(&mut self, target: Target<'_>, wobbles: &mut Wobbles) {
        let listener = &mut |_, _, _| {};
        Sweep::new(target, &mut self.memory, wobbles, self.ease, listener)
            .run_again(&*self.node, self.position);
    }

    /// Moves the playhead. The error names a component that was missing.
    #[inline]
    pub fn go(
        &mut self,
        to: i64,
        silent: bool,
        target: Target<'_>,
        wobbles: &mut Wobbles,
        listener: Listener<'_>,
    ) -> Result<(), &'static str> {
        let from = self.position;
        if from > to {
            self.clear_until = 0;
        }
        let direct = 0 < from && from <= to && to <= self.next_stop();
        let manner = Manner { silent, direct, keep_start: to == 0, ..Manner::default() };
        let mut sweep = Sweep::new(target, &mut self.memory, wobbles, self.ease, listener);
        sweep.stops = self.stops;
        if from == 0 && to > 0 {
            [false, true].into_iter().for_each(|shows| self.node.prime(&mut sweep, 0, shows));
        }
        sweep.run(&*self.node, Crossing { from, to, manner });
        self.position = to;
        sweep.missing.map_or(Ok(()), Err)
    }
}
