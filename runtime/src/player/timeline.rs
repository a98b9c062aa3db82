//! What motions show over a player's base layer, and how that fades back once they have ended.

use super::cover::whole_if_near;
use super::event::{ClipEvent, ClipEventKind};
use super::fade::area_under_fade_out;
use crate::asset::Clip;
use crate::time::Time;

/// How long the clips of a motion that has ended take to give way.
const FADE_BACK: Time = Time::hz(5);

/// One clip of a motion, as it stands now.
#[derive(Clone, Debug)]
pub(crate) struct TimelineClip {
    pub clip: Clip,
    /// The clip's own time.
    pub ticks: i64,
    pub weight: f32,
}

/// How a motion shows its clips on one player.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Showing {
    /// Motions with higher numbers show over those with lower ones.
    pub motion: u64,
    /// Their total weight on average over the coming step. It is `None` outside a step.
    pub mean_weight: Option<f32>,
    /// How far through that step the motion ends, if it does.
    pub ends_at: Option<f64>,
}

impl Showing {
    /// For a motion that stands still, outside a step.
    pub fn still(motion: u64) -> Self {
        Self { motion, mean_weight: None, ends_at: None }
    }
}

#[derive(Clone, Debug)]
struct Part {
    clip: TimelineClip,
    showing: Showing,
    /// How long ago its motion ended.
    since_end: Option<Time>,
}

/// It dereferences to the clips that count in the pose, with their weights there.
#[derive(Debug, Default)]
pub(super) struct Timeline {
    /// In order of their motions. Those that a step does not show anew fade back.
    parts: Vec<Part>,
    shown: Vec<TimelineClip>,
    /// The event that will close each open window.
    windows: Vec<ClipEvent>,
    /// How much of the base layer it hides, on average over the step.
    pub mean_weight: f32,
    /// The same for the coming step, as far as motions have said.
    coming_weight: f32,
}

impl Timeline {
    /// Whether it has nothing to show or to report.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.parts.is_empty()
            && self.windows.is_empty()
            && self.mean_weight + self.coming_weight == 0.0
    }

    /// How much of the base layer it hides now.
    pub fn weight(&self) -> f32 {
        whole_if_near(self.shown.iter().map(|clip| clip.weight).sum())
    }

    /// Puts `clips` in place of those that their motion showed before.
    pub fn show(&mut self, showing: Showing, clips: impl Iterator<Item = TimelineClip>) {
        self.parts.retain(|part| part.showing.motion != showing.motion);
        let first = self.parts.partition_point(|part| part.showing.motion < showing.motion);
        for (place, clip) in (first..).zip(clips) {
            self.parts.insert(place, Part { clip, showing, since_end: None });
        }
        self.coming_weight += showing.mean_weight.unwrap_or(0.0);
        self.weigh();
    }

    /// Lets `span` pass for the clips that fade back, and closes the windows that have been left.
    pub fn advance(&mut self, span: Time, emit: &mut dyn FnMut(ClipEvent)) {
        let span = span.max(Time::ZERO);
        let mut mean_weight = std::mem::take(&mut self.coming_weight);
        self.parts.retain_mut(|Part { clip, showing, since_end }| {
            let left = match (showing.mean_weight.take(), showing.ends_at.take()) {
                (None, _) => span,
                (Some(_), Some(share)) => {
                    Time::from_ticks((span.ticks() as f64 * (1.0 - share)).round() as i64)
                }
                (Some(_), None) => return true,
            };
            let before = since_end.unwrap_or(Time::ZERO);
            let after = *since_end.insert((before + left).min(FADE_BACK));
            let area = |since_end| area_under_fade_out(share_faded(since_end));
            let ticks = (area(after) - area(before)) * FADE_BACK.ticks() as f64;
            mean_weight += clip.weight * (ticks / span.ticks().max(1) as f64) as f32;
            after < FADE_BACK
        });
        self.weigh();
        self.mean_weight = whole_if_near(mean_weight);

        let is_left = |end: &mut ClipEvent| {
            let window = end.marker().and_then(|marker| Some(marker.time()..=marker.end()?));
            !self.parts.iter().any(|Part { clip, since_end, .. }| {
                let time = Time::from_ticks(clip.ticks);
                let is_inside = window.as_ref().is_some_and(|window| window.contains(&time));
                since_end.is_none() && clip.clip == end.clip && is_inside
            })
        };
        self.windows.extract_if(.., is_left).for_each(emit);
    }

    /// Tells whether to report `event`, so that each window that begins ends once.
    pub fn pair(&mut self, event: &ClipEvent) -> bool {
        let is_this = |end: &ClipEvent| end.clip == event.clip && end.marker == event.marker;
        match (event.kind, self.windows.iter().position(is_this)) {
            (ClipEventKind::Begin, None) => {
                self.windows.push(ClipEvent { kind: ClipEventKind::End, ..event.clone() })
            }
            (ClipEventKind::End, Some(open)) => _ = self.windows.remove(open),
            (kind, _) => return kind == ClipEventKind::Point,
        }
        true
    }

    /// Each motion's clips get what weight those of later motions leave.
    fn weigh(&mut self) {
        self.shown.clear();
        let mut room = 1.0;
        for parts in self.parts.chunk_by(|a, b| a.showing.motion == b.showing.motion).rev() {
            let total: f32 = parts.iter().map(Part::weight).sum();
            let scale = if total > room { room / total } else { 1.0 };
            let clips = parts.iter().rev().map(|part| (&part.clip, part.weight() * scale));
            let clips = clips.filter(|&(_, weight)| weight > 0.0);
            self.shown.extend(clips.map(|(clip, weight)| TimelineClip { weight, ..clip.clone() }));
            room = (room - total).max(0.0);
        }
        self.shown.reverse();
        self.mean_weight = self.weight();
    }

    /// Keeps its lists' room.
    pub fn copy_from(&mut self, other: &Self) {
        let Self { parts, shown, windows, mean_weight, coming_weight } = other;
        self.parts.clone_from(parts);
        self.shown.clone_from(shown);
        self.windows.clone_from(windows);
        self.mean_weight = *mean_weight;
        self.coming_weight = *coming_weight;
    }
}

impl std::ops::Deref for Timeline {
    type Target = [TimelineClip];

    #[inline(always)]
    fn deref(&self) -> &[TimelineClip] {
        &self.shown
    }
}

impl Part {
    fn weight(&self) -> f32 {
        let done = share_faded(self.since_end.unwrap_or(Time::ZERO)) as f32;
        self.clip.weight * (1.0 - done * done * (3.0 - 2.0 * done))
    }
}

fn share_faded(since_end: Time) -> f64 {
    since_end.ticks() as f64 / FADE_BACK.ticks() as f64
}
