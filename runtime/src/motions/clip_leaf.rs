//! A clip as a leaf of a motion.
//!
//! A sweep moves the entity by the clip's root motion, and reports its events. What the player shows is
//! worked out from the motion's position afterwards, so it needs no undoing.

use std::any::type_name;

use super::clip_part::{ClipPart, WRONG_PLAYER};
use super::property::{Driven, Effects};
use super::tree::{ClipMoment, Crossing, Leaf, Signal, Sweep, end};
use crate::asset::{ExactRootDelta, RootDelta, Side};
use crate::math::Transform;
use crate::player::{ClipEvent, ClipEventKind, Player, RootMotion, root_motion_of_move};
use crate::pose::Pose;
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
    /// The entity's place at its start, and the place that it last wrote, with the tick.
    base: Transform,
    written: Option<(Transform, i64)>,
}

impl ClipLeaf {
    pub fn new(part: ClipPart, duration: Time) -> Self {
        let length = Length::new(part.span.end - part.span.start);
        let duration = duration.ticks();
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
            let start = leaf.root_path(ends[0]);
            let weight = leaf.weight(ends[0].midpoint(ends[1]));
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

    fn weight(&self, tick: i64) -> f32 {
        self.weights(tick).iter().product()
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
        let room = sweep.room();
        let left =
            sweep.target.get().map_or(1.0, |own: &mut Player| own.timeline_share_of_travel());
        let Some(root) = sweep.target.get::<RootMotion>().filter(|_| from != to) else { return };
        let shows =
            left * if room < 1.0 { (room / self.weight(from.midpoint(to))).min(1.0) } else { 1.0 };
        let change = self.root_path(from).inverse().then(self.root_path(to));
        let change = ExactRootDelta::default()
            .plus(change, shows.into())
            .repeated(passes.clamp(1, i64::MAX as u64) as i64);
        root.add(change);
        let is_applied = root.is_applied();
        let is_turned = sweep.target.get::<Pose>().is_some_and(|pose| pose.is_turned);
        let Some(own) = sweep.target.get::<Transform>().filter(|_| is_applied) else { return };
        let mut place = own.turned(is_turned);
        let state = sweep.memory.slot::<ClipState>(slot).get_or_insert_default();
        if passes > 1 || shows < 1.0 {
            state.written = None;
            RootDelta::from(change).apply(&mut place);
        } else {
            // Going from a fixed base rounds once, and so gives the same bits in any order. Another writer moves the base.
            if state.written != Some((place, from)) {
                state.base = place;
                RootDelta::from(self.root_path(from).inverse()).apply(&mut state.base);
            }
            place = state.base;
            RootDelta::from(self.root_path(to)).apply(&mut place);
            state.written = Some((place, to));
        }
        *own = place.unturned(is_turned);
    }

    fn report_events(&self, sweep: &mut Sweep<'_>, Crossing { from, to, flags }: Crossing) {
        let clip = &self.part.clip;
        let ends = [0, end(Time::from_ticks(self.duration))];
        let moved = Move {
            fresh: ends.contains(&from),
            forward: from < to,
            ..self.moved(from / 2, to / 2)
        };
        let mut legs = self.clock.legs(moved, self.length).peekable();
        while let Some(leg) = legs.next() {
            let [start, stop] = [leg.from, leg.to].map(|ticks| self.in_clip(ticks));
            let mut report = |kind, marker, ticks: i64| {
                let played = leg.pass * self.length.time.ticks() + (ticks - self.in_clip(0)).abs();
                let tick = (played as f64 / f64::from(self.part.speed.abs())).round() as i64;
                let tick = tick.clamp(from.min(to) / 2, from.max(to) / 2);
                let weight = self.weight(tick).min(sweep.room());
                let event = ClipEvent::on_timeline(kind, clip, marker, leg.pass, weight);
                let share = (2 * tick + 1 - from) as f64 / (to - from) as f64;
                sweep.report_at(Signal::Clip(event), flags, share.clamp(0.0, 1.0));
            };
            let rises = leg.rising == (self.part.speed > 0.0);
            let edges = &clip.markers().edges;
            for index in 0..edges.len() {
                let edge = &edges[if rises { index } else { edges.len() - 1 - index }];
                let kind = match edge.side {
                    Side::Point => ClipEventKind::Point,
                    side if (side == Side::Start) == rises => ClipEventKind::Begin,
                    _ => ClipEventKind::End,
                };
                let is_on_leg = (start.min(stop)..=start.max(stop)).contains(&edge.ticks);
                if is_on_leg && (edge.ticks != start || leg.entered) {
                    report(kind, edge.event, edge.ticks);
                }
            }
            // A span or a duration may cut a window short. The player drops the ends of those that are not open.
            if legs.peek().is_some() || ends.contains(&to) {
                let windows = edges.iter().filter(|edge| edge.side == Side::End);
                windows.for_each(|edge| report(ClipEventKind::End, edge.event, stop));
            }
        }
    }
}

impl Leaf for ClipLeaf {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, _: Time, crossing: Crossing) {
        let Crossing { from, to, flags } = crossing;
        let Some(player) = sweep.target.get::<Player>() else {
            return sweep.note_missing(type_name::<Player>());
        };
        if player.own_rig() != self.part.clip.own_rig() {
            return sweep.note_missing(WRONG_PLAYER);
        }
        if !flags.priming {
            self.move_root(sweep, slot, [from / 2, to / 2], flags.passes);
        }
        if !flags.silent && from != to && !self.part.clip.events().is_empty() {
            self.report_events(sweep, crossing);
        }
    }

    fn driven(&self, visit: &mut dyn FnMut(Driven)) {
        visit(Driven::anywhere_in::<Player>());
        visit(Driven::anywhere_in::<Transform>());
    }

    fn effects(&self) -> Effects {
        Effects::CLIPS
    }

    fn clip_at(&self, tick: i64) -> Option<ClipMoment<'_>> {
        let ticks = self.in_clip(self.clock.fold(self.position(tick), self.length).1);
        let [faded_in, not_faded_out] = self.weights(tick);
        Some(ClipMoment {
            clip: &self.part.clip,
            ticks,
            faded_in,
            weight: faded_in * not_faded_out,
        })
    }
}
