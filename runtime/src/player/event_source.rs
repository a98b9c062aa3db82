//! The events that a move of a clock passes over.
//!
//! They depend only on the two positions, so one long step gives what many short ones do.

use super::{ClipEvent, ClipEventKind};
use crate::asset::{Clip, Side};
use crate::time::{Clock, Move};

/// A playing clip, as its events describe it.
#[derive(Clone, Copy)]
pub(super) struct EventSource<'a> {
    pub clip: &'a Clip,
    pub layer: usize,
    pub weight: f32,
}

impl EventSource<'_> {
    pub fn event(self, kind: ClipEventKind, marker: Option<u32>, pass: i64) -> ClipEvent {
        let Self { clip, layer, weight } = self;
        ClipEvent { kind, clip: clip.clone(), layer, pass, weight, marker }
    }

    /// Reports every point and every end of a window that `moved` crossed, and then the finish.
    #[inline(always)]
    pub fn sweep(self, clock: Clock, moved: Move, emit: &mut dyn FnMut(ClipEvent)) {
        if moved.finished || !stays_between_edges(self.clip, clock, moved) {
            self.sweep_legs(clock, moved, emit);
        }
    }

    fn sweep_legs(self, clock: Clock, moved: Move, emit: &mut dyn FnMut(ClipEvent)) {
        let (edges, length) = (&self.clip.markers().edges, self.clip.length());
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

/// Whether it touches no edge and no end of a pass, which is so of nearly every move.
#[inline(always)]
pub(super) fn stays_between_edges(clip: &Clip, clock: Clock, moved: Move) -> bool {
    let (edges, length) = (&clip.markers().edges, clip.length());
    let ((first, from), (last, to)) =
        (clock.fold(moved.from, length), clock.fold(moved.to, length));
    let (low, high) = (from.min(to), from.max(to));
    let next = edges.get(edges.partition_point(|edge| edge.ticks < low));
    first == last && low > 0 && high < next.map_or(length.time.ticks(), |edge| edge.ticks)
}
