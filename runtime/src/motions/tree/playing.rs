//! One playing of a tree: where it stands, and what its leaves remember.

use std::sync::Arc;

use super::clips::{Clips, Cursor};
use super::node::Node;
use super::round_trips::RoundTrips;
use super::sweep::{
    Covers, Crossing, Flags, Listener, Part, Purpose, Stops, Sweep, SweepParams, end,
};
use crate::entity::Entity;
use crate::motions::memory::Memory;
use crate::motions::property::Target;
use crate::time::{Ease, Time};

#[derive(Clone)]
pub(crate) struct Playing {
    pub node: Arc<Node>,
    pub memory: Memory,
    /// For tweens that have none.
    pub ease: Ease,
    stops: Stops,
    pub position: i64,
    pub has_moved: bool,
    /// Where it stood before it last moved, or anywhere earlier.
    previous: i64,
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
    /// At its start. It `is_aliased` if parts that seem to be on different entities may be on one.
    pub fn new(node: Arc<Node>, is_aliased: bool, ease: Ease) -> Self {
        let stops = if is_aliased || node.totals.is_aliased { Stops::All } else { Stops::Outer };
        let memory = Memory::default();
        Self {
            node,
            memory,
            ease,
            stops,
            position: 0,
            has_moved: false,
            previous: 0,
            clear_until: 0,
        }
    }

    /// A copy that stands at `position`, with an empty memory, and so allocates nothing.
    pub fn without_memory(&self, position: i64) -> Self {
        let node = self.node.clone();
        Self { node, memory: Memory::default(), position, previous: 0, clear_until: 0, ..*self }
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

    /// The clips that it shows on `actor` at `position`, if it is played on `entity`.
    pub fn clips(&self, position: i64, entity: Option<Entity>, actor: Option<Entity>) -> Clips<'_> {
        let mut clips = Clips::of(actor);
        self.node.find_clips(Cursor::new(position, entity), &mut clips);
        clips
    }

    /// Writes again where it stands.
    pub fn rewrite(
        &mut self,
        purpose: Purpose,
        target: Target<'_>,
        round_trips: Option<&mut RoundTrips>,
    ) {
        let Self { node, memory, ease, position, previous, .. } = self;
        if !purpose.concerns(node.totals.effects) {
            return;
        }
        let params =
            SweepParams { ease: *ease, round_trips, ..SweepParams::new(purpose, *position) };
        let listener = &mut |_, _, _| {};
        let mut sweep = Sweep::new(target, memory, params, listener);
        if purpose.is_for_round_trips() && node.totals.has_from_tweens {
            sweep.rewrite_ahead(node);
        }
        // Over a clip, relative tweens make their whole change again.
        sweep.rewrite(node, if node.totals.is_relative { 0 } else { *previous.min(position) });
    }

    /// Moves the playhead. The error names a component that was missing.
    ///
    /// It has `round_trips` only if it and another motion on its entities both make them.
    #[inline]
    pub fn go(
        &mut self,
        to: i64,
        silent: bool,
        target: Target<'_>,
        round_trips: Option<&mut RoundTrips>,
        covers: &mut Covers,
        listener: Listener<'_>,
    ) -> Result<(), &'static str> {
        let from = self.position;
        if from > to {
            self.clear_until = 0;
        }
        let direct = 0 < from && from <= to && to <= self.next_stop();
        let flags = Flags { silent, direct, ..Flags::default() };
        let params =
            SweepParams { ease: self.ease, round_trips, ..SweepParams::new(Purpose::Move, to) };
        let mut sweep = Sweep::new(target, &mut self.memory, params, listener);
        sweep.stops = self.stops;
        if !covers.is_empty() {
            sweep.covers = std::mem::take(covers);
        }
        if from == 0 && to > 0 {
            [false, true].into_iter().for_each(|shows| self.node.prime(&mut sweep, 0, shows));
        }
        sweep.run(&self.node, Crossing { from, to, flags });
        self.position = to;
        self.has_moved = true;
        if from != to {
            self.previous = from;
        }
        sweep.missing.map_or(Ok(()), Err)
    }
}
