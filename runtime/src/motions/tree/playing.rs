//! One playing of a tree: where it stands, and what its leaves remember.

use std::sync::Arc;

use super::node::Node;
use super::round_trips::RoundTrips;
use super::sweep::{Crossing, Listener, Manner, Part, Purpose, Stops, Surroundings, Sweep, end};
use crate::motions::memory::Memory;
use crate::motions::property::Target;
use crate::time::{Ease, Time};

#[derive(Clone)]
pub(crate) struct Playing {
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

    /// The next stop ahead. Most steps meet none, and remembering it saves the search.
    #[inline]
    pub fn next_stop(&mut self) -> i64 {
        let position = self.position;
        let end = end(self.node.duration);
        if self.clear_until <= position && 0 < position && position < end {
            self.clear_until = self.node.stop(position, end, self.stops);
        }
        self.clear_until
    }

    /// Writes again where it stands.
    pub fn rewrite(&mut self, purpose: Purpose, target: Target<'_>) {
        if !purpose.concerns(self.node.size.effects) {
            return;
        }
        let surroundings =
            Surroundings { ease: self.ease, ..Surroundings::new(purpose, self.position) };
        Sweep::new(target, &mut self.memory, surroundings, &mut |_, _, _| {})
            .rewrite(&*self.node, self.position);
    }

    /// Moves the playhead. The error names a component that was missing.
    #[inline]
    pub fn go(
        &mut self,
        to: i64,
        silent: bool,
        target: Target<'_>,
        round_trips: Option<&mut RoundTrips>,
        listener: Listener<'_>,
    ) -> Result<(), &'static str> {
        let from = self.position;
        if from > to {
            self.clear_until = 0;
        }
        let direct = 0 < from && from <= to && to <= self.next_stop();
        let manner = Manner { silent, direct, keep_start: to == 0, ..Manner::default() };
        let surroundings =
            Surroundings { purpose: Purpose::Move, ease: self.ease, goal: to, round_trips };
        let mut sweep = Sweep::new(target, &mut self.memory, surroundings, listener);
        sweep.stops = self.stops;
        if from == 0 && to > 0 {
            [false, true].into_iter().for_each(|shows| self.node.prime(&mut sweep, 0, shows));
        }
        sweep.run(&*self.node, Crossing { from, to, manner });
        self.position = to;
        sweep.missing.map_or(Ok(()), Err)
    }
}
