//! What a move of a clock passes over: events and root motion.
//!
//! Both depend only on the two positions, so one long step gives what many short ones do.

use super::{ClipEvent, ClipEventKind};
use crate::Clip;
use crate::asset::{Side, Stride};
use crate::time::{Clock, Length, Move};

/// A playing clip, as its events describe it.
#[derive(Clone, Copy)]
pub(super) struct Voice<'a> {
    pub clip: &'a Clip,
    pub layer: usize,
    pub weight: f32,
}

impl Voice<'_> {
    pub fn event(self, kind: ClipEventKind, marker: Option<u32>, pass: i64) -> ClipEvent {
        let Self { clip, layer, weight } = self;
        ClipEvent { kind, clip: clip.clone(), layer, pass, weight, marker }
    }

    /// Reports every point and every end of a window that `moved` crossed, and then the finish.
    #[inline(always)]
    pub fn sweep(self, clock: Clock, moved: Move, emit: &mut dyn FnMut(ClipEvent)) {
        if moved.finished || !self.stays_between_edges(clock, moved) {
            self.sweep_legs(clock, moved, emit);
        }
    }

    /// Whether it touches no edge and no end of a pass, which is so of nearly every move.
    #[inline(always)]
    fn stays_between_edges(self, clock: Clock, moved: Move) -> bool {
        let (edges, length) = (&self.clip.0.markers.edges, self.clip.length());
        let ((first, from), (last, to)) =
            (clock.fold(moved.from, length), clock.fold(moved.to, length));
        let (low, high) = (from.min(to), from.max(to));
        let next = edges.get(edges.partition_point(|edge| edge.ticks < low));
        first == last && low > 0 && high < next.map_or(length.time.ticks(), |edge| edge.ticks)
    }

    fn sweep_legs(self, clock: Clock, moved: Move, emit: &mut dyn FnMut(ClipEvent)) {
        let (edges, length) = (&self.clip.0.markers.edges, self.clip.length());
        for leg in (!edges.is_empty()).then(|| clock.legs(moved, length)).into_iter().flatten() {
            let (low, high) = (leg.from.min(leg.to), leg.from.max(leg.to));
            let edges = &edges[..edges.partition_point(|edge| edge.ticks <= high)];
            let edges = &edges[edges.partition_point(|edge| edge.ticks < low)..];
            for i in 0..edges.len() {
                let edge = &edges[if leg.rising { i } else { edges.len() - 1 - i }];
                let kind = match (edge.side, leg.rising) {
                    (Side::Point, _) => ClipEventKind::Point,
                    (Side::Start, true) | (Side::End, false) => ClipEventKind::Begin,
                    (Side::Start, false) | (Side::End, true) => ClipEventKind::End,
                };
                // A point where play turns round was already met on the way there.
                let met = !leg.entered || leg.turned && kind == ClipEventKind::Point;
                if edge.ticks != leg.from || !met {
                    emit(self.event(kind, Some(edge.event), leg.pass));
                }
            }
        }
        if moved.finished {
            emit(self.event(ClipEventKind::Finished, None, clock.fold(moved.to, length).0));
        }
    }
}

/// The root motion of `moved`, where `since_start` gives that from the start of a pass.
pub(super) fn travel(
    clock: &Clock,
    length: Length,
    moved: Move,
    since_start: impl Fn(i64) -> Stride,
) -> Stride {
    let [(first, from), (last, to)] = [moved.from, moved.to].map(|at| clock.fold(at, length));
    let mut stride = since_start(from).inverse();
    // There and back comes to nothing.
    if first != last && !clock.ping_pong {
        stride = stride.then(since_start(length.time.ticks()).repeated(last - first));
    }
    stride.then(since_start(to))
}
