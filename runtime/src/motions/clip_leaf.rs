//! A clip as a leaf of a motion.
//!
//! A sweep moves the entity by the clip's root motion, reports its events, and notes where the clip
//! stands. What the player shows is worked out from those notes afterwards, so it needs no undoing.

use std::any::type_name;

use super::clip_part::{ClipPart, WRONG_PLAYER};
use super::memory::Memory;
use super::property::Driven;
use super::tree::{Crossing, Leaf, Signal, Sweep, end};
use crate::asset::{ExactRootDelta, RootDelta};
use crate::math::Transform;
use crate::player::{ClipEvent, Player, RootMotion, TimelineClip, root_motion_of_move};
use crate::time::{Clock, Length, Move, Time};

/// Root motion is weighted evenly over each of so many pieces of a fade.
const PIECES: i64 = 16;

pub(super) struct ClipLeaf {
    part: ClipPart,
    duration: i64,
    /// Over the span.
    clock: Clock,
    length: Length,
    /// The start of each piece, with the root motion up to there and the piece's weight.
    pieces: Vec<(i64, ExactRootDelta, f32)>,
}

#[derive(Clone, Default)]
struct ClipState {
    /// Where its playhead is, unless that is before its start.
    position: Option<i64>,
    /// The entity's place at its start, and the place that it last wrote, with the tick.
    base: Transform,
    written: Option<(Transform, i64)>,
}

impl ClipLeaf {
    pub fn new(part: ClipPart, duration: Time) -> Self {
        let (length, duration) = (Length::new(part.span.end - part.span.start), duration.ticks());
        let mut leaf = Self { part, duration, clock: Clock::ONCE, length, pieces: Vec::new() };
        if leaf.part.clip.is_looping() {
            // Less a little, since a pass may have been rounded up to a whole tick of the motion.
            let passes = (leaf.scaled(duration - 1) / length.time.ticks().max(1)).saturating_add(1);
            leaf.clock.passes = passes.clamp(1, (Clock::ENDLESS - 1).into()) as u32;
        }

        let [fade_in, fade_out] = [leaf.part.fade_in, leaf.part.fade_out]
            .map(|fade| fade.duration().ticks().clamp(0, duration));
        let mut edges: Vec<i64> = (0..=PIECES)
            .flat_map(|piece| [fade_in / PIECES * piece, duration - fade_out / PIECES * piece])
            .collect();
        edges.sort_unstable();
        edges.dedup();
        leaf.pieces.push((0, ExactRootDelta::default(), 0.0));
        for ends in edges.windows(2) {
            let (start, weight) =
                (leaf.root_path(ends[0]), leaf.weights(ends[0].midpoint(ends[1])).iter().product());
            leaf.pieces.retain(|piece| piece.0 < ends[0]);
            leaf.pieces.push((ends[0], start, weight));
        }
        leaf
    }

    fn scaled(&self, tick: i64) -> i64 {
        (tick as f64 * f64::from(self.part.speed.abs())) as i64
    }

    /// The position of its clock at a tick of the motion.
    fn position(&self, tick: i64) -> Time {
        Time::from_ticks(self.scaled(tick)).min(self.clock.end(self.length))
    }

    /// The clip's own ticks, so many into the span.
    fn in_clip(&self, ticks: i64) -> i64 {
        if self.part.speed < 0.0 {
            self.part.span.end.ticks() - ticks
        } else {
            self.part.span.start.ticks() + ticks
        }
    }

    /// How far it has faded in, and how far it has yet to fade out.
    fn weights(&self, tick: i64) -> [f32; 2] {
        let ClipPart { fade_in, fade_out, .. } = &self.part;
        let into_fade_out = Time::from_ticks(tick - self.duration) + fade_out.duration();
        [
            if Time::from_ticks(tick) < fade_in.duration() {
                fade_in.progress(Time::from_ticks(tick))
            } else {
                1.0
            },
            if into_fade_out > Time::ZERO { 1.0 - fade_out.progress(into_fade_out) } else { 1.0 },
        ]
    }

    fn moved(&self, from: i64, to: i64) -> Move {
        Move {
            from: self.position(from),
            to: self.position(to),
            forward: from <= to,
            fresh: false,
            finished: false,
        }
    }

    /// The weighted root motion from its start to `tick`.
    fn root_path(&self, tick: i64) -> ExactRootDelta {
        let (start, before, weight) =
            self.pieces[self.pieces.partition_point(|piece| piece.0 <= tick).max(1) - 1];
        let at = |ticks| self.part.clip.root_motion_at(self.in_clip(ticks));
        let piece =
            root_motion_of_move(&self.clock, self.length, self.moved(start, tick), |ticks| {
                at(0).inverse().then(at(ticks))
            });
        before.then(ExactRootDelta::default().plus(piece, weight.into()))
    }

    fn move_root(&self, sweep: &mut Sweep<'_>, slot: usize, [from, to]: [i64; 2], passes: u64) {
        let Some(root) = sweep.target.get::<RootMotion>().filter(|_| from != to) else { return };
        let change = self
            .root_path(from)
            .inverse()
            .then(self.root_path(to))
            .repeated(passes.clamp(1, i64::MAX as u64) as i64);
        root.add(change);
        let is_applied = root.is_applied();
        let Some(place) = sweep.target.get::<Transform>().filter(|_| is_applied) else { return };
        let state = sweep.memory.slot::<ClipState>(slot).get_or_insert_default();
        if passes > 1 {
            state.written = None;
            return RootDelta::from(change).apply(place);
        }
        // Going from a fixed base rounds once, and so gives the same bits in any order. Another writer moves the base.
        if state.written != Some((*place, from)) {
            state.base = *place;
            RootDelta::from(self.root_path(from).inverse()).apply(&mut state.base);
        }
        *place = state.base;
        RootDelta::from(self.root_path(to)).apply(place);
        state.written = Some((*place, to));
    }

    fn report_events(&self, sweep: &mut Sweep<'_>, crossing: Crossing) {
        let (clip, Crossing { from, to, manner }) = (&self.part.clip, crossing);
        let fresh = from != to && (from == 0 || from == end(Time::from_ticks(self.duration)));
        let moved = Move { fresh, forward: from <= to, ..self.moved(from / 2, to / 2) };
        for leg in self.clock.legs(moved, self.length) {
            let (start, stop) = (self.in_clip(leg.from), self.in_clip(leg.to));
            for index in 0..clip.events().len() {
                let index = if start <= stop { index } else { clip.events().len() - 1 - index };
                let (marker, ticks) = (&clip.events()[index], clip.events()[index].time().ticks());
                let is_met = (start.min(stop)..=start.max(stop)).contains(&ticks)
                    && (ticks != start || leg.entered);
                if is_met && marker.end().is_none() {
                    let weight = self.weights(to / 2).iter().product();
                    sweep.report(
                        Signal::Clip(ClipEvent::point(clip, index, leg.pass, weight)),
                        manner,
                    );
                }
            }
        }
    }
}

impl Leaf for ClipLeaf {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, _: Time, crossing: Crossing) {
        let Crossing { from, to, manner } = crossing;
        let fits =
            sweep.target.get::<Player>().map(|player| player.own_rig() == self.part.clip.own_rig());
        if fits != Some(true) {
            return sweep.missing =
                sweep.missing.or(Some(fits.map_or(type_name::<Player>(), |_| WRONG_PLAYER)));
        }
        sweep.memory.slot::<ClipState>(slot).get_or_insert_default().position =
            (to > 0 || manner.keep_start).then_some(to);
        if !manner.priming {
            self.move_root(sweep, slot, [from / 2, to / 2], manner.passes);
        }
        if !manner.silent && !self.part.clip.events().is_empty() {
            self.report_events(sweep, crossing);
        }
    }

    /// Two clips that overlap each move the root in the other's frame, so they take turns piece by piece.
    fn stop(&self, from: i64, to: i64) -> i64 {
        let edges = self
            .pieces
            .iter()
            .map(|piece| 2 * piece.0 + 1)
            .filter(|&edge| from.min(to) < edge && edge < from.max(to));
        if from < to { edges.min() } else { edges.max() }.unwrap_or(to)
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        visit(Driven::anywhere_in::<Player>());
        visit(Driven::anywhere_in::<Transform>());
    }

    fn is_clip(&self) -> bool {
        true
    }

    fn show(&self, memory: &Memory, slot: usize, player: &mut Player) {
        let position = memory.get::<ClipState>(slot).and_then(|state| state.position);
        let Some(position) = position.filter(|_| player.own_rig() == self.part.clip.own_rig())
        else {
            return;
        };
        let ticks = self.in_clip(self.clock.fold(self.position(position / 2), self.length).1);
        let [faded_in, not_faded_out] = self.weights(position / 2);
        let has_ended = position / 2 == self.duration;
        player.show_on_timeline(
            TimelineClip {
                clip: self.part.clip.clone(),
                ticks,
                weight: faded_in * not_faded_out,
                has_ended,
            },
            1.0 - faded_in,
        );
    }
}
