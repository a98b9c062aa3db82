//! What a playing clip reports.

use crate::asset::{Clip, Marker};

/// A clip crossed one of its events, or came to its end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEvent {
    /// What happened.
    pub kind: ClipEventKind,
    /// The clip. In a blend space, it is the heaviest of those that have events.
    pub clip: Clip,
    /// The layer that it plays on.
    pub layer: usize,
    /// Which loop it was in, from 0. Backwards from the start, it goes below 0.
    pub pass: i64,
    /// How much the clip counts in the pose, with its fade and its layer's weight.
    pub weight: f32,
    pub(super) marker: Option<u32>,
}

/// The kinds of [`ClipEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClipEventKind {
    /// Play crossed a point.
    Point,
    /// Play entered a window, from either side.
    Begin,
    /// A window that began has closed: play left it, or was interrupted.
    End,
    /// The last pass ended.
    Finished,
}

impl ClipEvent {
    /// For the clip's event number `marker`, met on a motion's timeline.
    pub(crate) fn on_timeline(
        kind: ClipEventKind,
        clip: &Clip,
        marker: u32,
        pass: i64,
        weight: f32,
    ) -> Self {
        Self { kind, clip: clip.clone(), layer: 0, pass, weight, marker: Some(marker) }
    }

    /// The point or window. `None` for [`Finished`](ClipEventKind::Finished).
    pub fn marker(&self) -> Option<&Marker> {
        self.clip.events().get(self.marker? as usize)
    }

    /// The name of the point or window, or `""`.
    pub fn name(&self) -> &str {
        self.marker().map_or("", Marker::name)
    }

    /// The payload of the point or window, or `""`.
    pub fn payload(&self) -> &str {
        self.marker().map_or("", Marker::payload)
    }
}
