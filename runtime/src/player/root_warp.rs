//! Bends root motion so that a window of a clip ends at a given place.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::mixer::Mixer;
use super::playback::Subject;
use super::source::Source;
use crate::asset::{Clip, ExactRootDelta};
use crate::math::{Transform, quat, vec3};
use crate::time::{Clock, Time};

/// Stretches and turns an entity's [`RootMotion`](crate::RootMotion) over a named window of its clip,
/// so that the window ends at a given place and heading: for a vault, or a finisher.
///
/// It acts on a clip that is playing forwards or fading in, on the highest layer that moves the entity. The
/// difference is made up where the clip travels. A target may be set again in every frame. It serves one window,
/// and lapses when that has ended or its clip is interrupted.
///
/// ```
/// let mut warp = animbake::RootWarp::default();
/// warp.set("vault", [0.0, 1.0, 3.0], Some(30f32.to_radians()));
/// ```
#[derive(Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RootWarp {
    #[cfg_attr(feature = "serde", serde(serialize_with = "write_unspent"))]
    targets: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Target {
    window: Arc<str>,
    place: [f32; 3],
    heading: Option<f32>,
    #[cfg_attr(feature = "serde", serde(skip))]
    stage: Stage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    /// No clip with its window has played since it was set.
    #[default]
    Waiting,
    Claimed,
    /// It is kept so that setting it again allocates nothing.
    Spent,
}

#[cfg(feature = "serde")]
fn write_unspent<S: serde::Serializer>(targets: &[Target], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(targets.iter().filter(|own| own.stage != Stage::Spent).collect::<Vec<_>>())
}

impl RootWarp {
    /// Has the next window of this name end at `place`, in the space of the entity's `Transform`.
    ///
    /// A `heading` is in radians about +Y, where 0 faces +Z. With none, the clip's own turn is kept.
    /// A target that is not finite does nothing.
    pub fn set(&mut self, window: &str, place: impl Into<[f32; 3]>, heading: Option<f32>) {
        let place = place.into();
        let stage = Stage::Waiting;
        match self.targets.iter_mut().find(|target| *target.window == *window) {
            Some(target) => {
                *target = Target { window: target.window.clone(), place, heading, stage }
            }
            None => self.targets.push(Target { window: window.into(), place, heading, stage }),
        }
    }

    /// Has windows of this name play as they were made.
    pub fn clear(&mut self, window: &str) {
        self.targets.retain(|target| *target.window != *window);
    }

    /// The target for a window of this name, and its place in the list.
    fn target(&self, window: &str) -> Option<(usize, &Target)> {
        let mut targets = self.targets.iter().enumerate();
        targets.find(|(_, own)| own.stage != Stage::Spent && *own.window == *window)
    }

    /// Spends each target whose window `mixer` was heading for, and no longer is.
    pub(super) fn follow(&mut self, mixer: Option<&Mixer>) {
        for target in self.targets.iter_mut().filter(|own| own.stage != Stage::Spent) {
            let is_ahead = |source: &Source| {
                let Subject::Clip(clip) = &source.subject else { return false };
                let now = source.clock.time(source.length);
                let mut windows = clip.events().iter().filter(|own| *own.name() == *target.window);
                windows.any(|own| own.end().is_some_and(|end| now < end))
            };
            let layers = mixer.into_iter().flat_map(|mixer| &mixer.layers);
            target.stage = match layers.flat_map(|layer| &layer.current).any(is_ahead) {
                true => Stage::Claimed,
                false if target.stage == Stage::Claimed => Stage::Spent,
                false => target.stage,
            };
        }
    }
}

impl Clone for RootWarp {
    fn clone(&self) -> Self {
        Self { targets: self.targets.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.targets.clone_from(&other.targets);
    }
}

/// A warp, with where its entity stands as the step starts.
pub(crate) struct Warping<'a> {
    pub warp: &'a mut RootWarp,
    pub place: Transform,
}

/// A window is warped in pieces of this length, or in so many if it is long.
const PIECE: Time = Time::hz(120);
const MOST_PIECES: i64 = 256;

/// The window that play is in.
pub(super) struct OpenWindow<'a> {
    clip: &'a Clip,
    clock: Clock,
    /// The place of its target in the warp's list.
    index: usize,
    /// The clip's own ticks: now, and where the window ends.
    from: i64,
    end: i64,
    /// From where the step started.
    target: ExactRootDelta,
    has_heading: bool,
}

impl Warping<'_> {
    /// How long `mixer` may play on in one piece after `done`, and the window that it is in meanwhile.
    pub(super) fn next_piece<'s>(
        &self,
        mixer: &'s Mixer,
        done: Time,
    ) -> Option<(Time, Option<OpenWindow<'s>>)> {
        let mut shown = 1.0;
        for (number, state) in mixer.root_motion_layers().rev() {
            let hidden = if number == 0 { mixer.timeline.weight() } else { 0.0 };
            let is_shown = shown * state.layer.weight * (1.0 - hidden) > 0.0;
            let source = state.current.as_ref().filter(|_| is_shown);
            if let Some(piece) = source.and_then(|source| self.next_piece_of(source, done)) {
                return Some(piece);
            }
            shown *= 1.0 - mixer.cover(number, done);
        }
        None
    }

    /// Adds to a `piece` of `span` its share of what `window` would miss by. `so_far` is the step's root
    /// motion before the piece.
    pub(super) fn correct(
        &mut self,
        window: &OpenWindow,
        so_far: ExactRootDelta,
        piece: ExactRootDelta,
        span: Time,
    ) -> ExactRootDelta {
        let mut clock = window.clock;
        let moved = clock.advance(span, window.clip.length());
        let to = window.from + moved.map_or(0, |moved| (moved.to - moved.from).ticks());
        let stage = if to < window.end { Stage::Claimed } else { Stage::Spent };
        self.warp.targets[window.index].stage = stage;
        window.correct(so_far, piece, to.min(window.end))
    }

    fn next_piece_of<'s>(
        &self,
        source: &'s Source,
        done: Time,
    ) -> Option<(Time, Option<OpenWindow<'s>>)> {
        let Subject::Clip(clip) = &source.subject else { return None };
        let mut clock = source.clock;
        clock.advance(done, source.length);
        let position = clock.playhead.position;
        let (pass, now) = clock.fold(position, clip.length());
        if clock.is_backwards()
            || clock.is_finished(clip.length())
            || clock.ping_pong && pass % 2 != 0
        {
            return None;
        }
        let (mut until, mut open, mut has_targets) = (clip.duration().ticks(), None, false);
        for marker in clip.events() {
            let target = self.warp.target(marker.name());
            let (Some(end), Some((index, target))) = (marker.end().map(Time::ticks), target) else {
                continue;
            };
            let start = marker.time().ticks();
            has_targets = true;
            if now < start {
                until = until.min(start);
            } else if now < end {
                let piece = PIECE.ticks().max((end - start) / MOST_PIECES);
                until = until.min(end).min(now + piece - (now - start) % piece);
                let has_heading = target.heading.is_some();
                open = self.seen_from_place(target).map(|target| OpenWindow {
                    clip,
                    clock,
                    index,
                    from: now,
                    end,
                    target,
                    has_heading,
                });
            }
        }
        let span = clock.playhead.span_to(position + Time::from_ticks(until - now));
        span.filter(|&span| has_targets && span > Time::ZERO).map(|span| (span, open))
    }

    fn seen_from_place(&self, target: &Target) -> Option<ExactRootDelta> {
        let Transform { translation, rotation, scale } = self.place;
        let unturn = quat::inverse(quat::normalize(rotation));
        let offset = quat::rotate(unturn, vec3::sub(target.place, translation));
        let offset = std::array::from_fn(|i| f64::from(offset[i] / scale[i]));
        let (sin, cos) = libm::sincosf(target.heading.unwrap_or(0.0));
        let [x, _, z] = quat::rotate(unturn, [sin, 0.0, cos]);
        // A mirrored character turns the other way.
        let yaw = f64::from(libm::atan2f(x, z) * (scale[0] * scale[2]).signum());
        (offset.iter().sum::<f64>() + yaw).is_finite().then_some(ExactRootDelta { offset, yaw })
    }
}

impl OpenWindow<'_> {
    /// The piece takes the clip as far as `to`.
    fn correct(
        &self,
        so_far: ExactRootDelta,
        mut piece: ExactRootDelta,
        to: i64,
    ) -> ExactRootDelta {
        let Self { clip, from, end, .. } = *self;
        let (wanted, rest) = (
            so_far.inverse().then(self.target),
            clip.root_motion_at(to).inverse().then(clip.root_motion_at(end)),
        );
        if self.has_heading {
            let missed = wanted.yaw - piece.yaw - rest.yaw;
            piece.yaw +=
                (missed - TAU * (missed / TAU).round()) * (to - from) as f64 / (end - from) as f64;
        }
        let (covered, left) = (self.progress(from, to), self.progress(to, end));
        let share = if to < end { covered / (covered + left) } else { 1.0 };
        let missed = wanted.plus(piece.then(rest), -1.0);
        piece.plus(ExactRootDelta { yaw: 0.0, ..missed }, share)
    }

    /// How far the clip travels between two times. Time counts a little too, for a clip that stands still.
    fn progress(&self, from: i64, to: i64) -> f64 {
        let chords = ((to - from) / Time::hz(30).ticks()).clamp(1, 32);
        let point =
            |chord: i64| self.clip.root_motion_at(from + (to - from) * chord / chords).offset;
        let length = |[a, b]: [[f64; 3]; 2]| {
            (0..3).map(|i| (a[i] - b[i]) * (a[i] - b[i])).sum::<f64>().sqrt()
        };
        let travel: f64 = (0..chords).map(|chord| length([point(chord), point(chord + 1)])).sum();
        travel
            + Time::from_ticks(to - from).as_secs() * 0.01 * f64::from(self.clip.own_rig().size())
    }
}
