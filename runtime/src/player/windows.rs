//! Keeps the open windows of a player, so that each one that begins ends once.

use std::ops::RangeInclusive;

use super::source::Source;
use super::{ClipEvent, ClipEventKind};
use crate::time::{Clock, Time};

/// They go by layer and then by age, as a save has them, so that a loaded player closes them in the same order.
#[derive(Debug, Default)]
pub(super) struct Windows(pub Vec<Window>);

/// A window that has begun and not yet ended.
#[derive(Clone, Debug)]
pub(super) struct Window {
    /// The event that will close it.
    pub end: ClipEvent,
    pub source: u32,
    /// The positions of its clip at which it stays open.
    pub span: RangeInclusive<Time>,
}

impl Window {
    /// The window that `end` will close, if its marker is one, on a source with this id and clock.
    pub fn new(end: ClipEvent, source: u32, clock: &Clock) -> Option<Self> {
        let (marker, length) = (end.marker()?, end.clip.length());
        let [a, b] =
            [marker.time(), marker.end()?].map(|at| clock.unfold(end.pass, at.ticks(), length));
        Some(Self { end, source, span: a.min(b)..=a.max(b) })
    }
}

impl Windows {
    /// Passes on an event of `source`, unless it is the end of a window that never began.
    pub fn pair(
        &mut self,
        event: ClipEvent,
        source: u32,
        clock: Clock,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        if event.marker().is_none_or(|marker| marker.end().is_none()) {
            return emit(event);
        }
        let is_this =
            |window: &Window| window.source == source && window.end.marker == event.marker;
        let open = self.0.iter().position(is_this).map(|index| self.0.remove(index));
        match open {
            Some(_) if event.kind == ClipEventKind::End => return emit(event),
            None if event.kind == ClipEventKind::End => return,
            Some(earlier) => emit(earlier.end),
            None => {}
        }
        let end = ClipEvent { kind: ClipEventKind::End, ..event.clone() };
        if let Some(window) = Window::new(end, source, &clock) {
            let place = self.0.partition_point(|other| other.end.layer <= event.layer);
            self.0.insert(place, window);
        }
        emit(event);
    }

    /// Closes those that play has left without crossing an end: by a seek or an interruption.
    #[inline(always)]
    pub fn close_left<'a>(
        &mut self,
        source_of_layer: impl Fn(usize) -> Option<&'a Source>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        if !self.0.is_empty() {
            self.check(&source_of_layer, emit);
        }
    }

    fn check<'a>(
        &mut self,
        source_of_layer: &dyn Fn(usize) -> Option<&'a Source>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        let is_left = |window: &mut Window| {
            let source = source_of_layer(window.end.layer);
            let heard = source.filter(|source| source.id == window.source).map(Source::heard_clip);
            !heard.is_some_and(|(clip, position)| {
                *clip == window.end.clip && window.span.contains(&position)
            })
        };
        self.0.extract_if(.., is_left).for_each(|window| emit(window.end));
    }
}
