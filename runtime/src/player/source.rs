//! A playback under way in a layer.

use super::event_source::EventSource;
use super::member::{Member, Mix};
use super::playback::Subject;
use super::sync::{Knots, same_footing};
use super::{BlendSpace, ClipEvent, Playback, travel};
use crate::asset::{Clip, ExactRootDelta};
use crate::time::{Clock, Length, Move, Time};

const LOOPED: Clock = Clock { passes: Clock::ENDLESS, ..Clock::ONCE };

/// A clip or a blend space with its clock. A space's clock counts the time of the blended cycle.
///
/// What every step reads comes first, here and in what holds it, so as to touch few cache lines.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Source {
    pub subject: Subject,
    pub clock: Clock,
    /// While it fades out: its share of all that is fading out.
    pub share: f32,
    /// Tells it from whatever else has played on its player.
    pub id: u32,
    pub length: Length,
    /// The parameters that `mix` was made for.
    pub point: [f32; 2],
    pub mix: Mix,
    /// The member whose events are heard, and how far they have been. A change of weights can move
    /// a member by a tick, which must not bring an event back.
    pub heard: Option<(u8, Time)>,
    /// How far the position has been moved back to keep the phase. Members outside the cycle play on.
    pub drift: Time,
}

impl Source {
    pub fn new(playback: &Playback, parameters: &[f32], id: u32) -> Self {
        let point = match &playback.subject {
            Subject::Space(space) => space.point(parameters),
            Subject::Clip(_) => [0.0; 2],
        };
        let none = Length::new(Time::ZERO);
        let mut source = Self::at(playback.subject.clone(), playback.start(none), point, id);
        source.clock = playback.start(source.length);
        source
    }

    /// A source whose clock is already set.
    pub fn at(subject: Subject, clock: Clock, point: [f32; 2], id: u32) -> Self {
        let (mix, length) = match &subject {
            Subject::Clip(clip) => (Mix::default(), clip.length()),
            Subject::Space(space) => {
                let mix = space.mix(point);
                let cycle = knots(space, &clock).cycle(&mix);
                (mix, Length::new(Time::from_ticks(cycle)))
            }
        };
        Self { subject, clock, length, share: 0.0, id, point, mix, heard: None, drift: Time::ZERO }
    }

    /// Follows the parameters, keeping the phase.
    #[inline]
    pub fn steer(&mut self, parameters: &[f32]) {
        let Subject::Space(space) = &self.subject else { return };
        let point = space.point(parameters);
        if point != self.point {
            let (knots, mix) = (knots(space, &self.clock), space.mix(point));
            let length = Length::new(Time::from_ticks(knots.cycle(&mix)));
            let same_phase =
                |ticks| knots.ticks(&mix, knots.phase(&self.mix, self.length.time.ticks(), ticks));
            let before = self.clock.playhead.position;
            self.clock.carry_over(self.length, length, same_phase);
            self.drift += before - self.clock.playhead.position;
            (self.point, self.mix, self.length) = (point, mix, length);
        }
    }

    /// Calls `visit` with each of its clips, that clip's own ticks by `clock`, and its share of this source.
    #[inline(always)]
    pub fn clips<'a>(&'a self, clock: Clock, mut visit: impl FnMut(&'a Clip, i64, f32)) {
        let (_, ticks) = clock.fold(clock.playhead.position, self.length);
        match &self.subject {
            Subject::Clip(clip) => visit(clip, ticks, 1.0),
            Subject::Space(space) => self.members(space, clock.playhead.position, ticks, visit),
        }
    }

    #[inline(always)]
    fn members<'a>(
        &self,
        space: &'a BlendSpace,
        position: Time,
        ticks: i64,
        mut visit: impl FnMut(&'a Clip, i64, f32),
    ) {
        let knots = knots(space, &self.clock);
        let phase = knots.phase(&self.mix, self.length.time.ticks(), ticks);
        for &(index, weight) in &self.mix.weights {
            let member = space.member(index);
            let ticks = match member.is_in_cycle {
                true => Time::from_ticks(knots.member_ticks(index, phase)),
                false => self.own_pace(member, position),
            };
            let loops = self.clock.is_endless() || !member.is_in_cycle;
            visit(
                &member.clip,
                if loops { member.clip.length().split(ticks).1 } else { ticks.ticks() },
                weight,
            );
        }
    }

    /// Where a member that is outside the cycle stands when the space's clock is at `position`.
    #[inline]
    fn own_pace(&self, member: &Member, position: Time) -> Time {
        Time::from_ticks(((position + self.drift).ticks() as f64 * f64::from(member.speed)) as i64)
    }

    /// Moves to the foot that `other` is on or, failing that, as far through its cycle.
    pub fn fall_in_with(&mut self, other: &Self) {
        let (_, ticks) = other.clock.fold(other.clock.playhead.position, other.length);
        let share = ticks as f64 / other.length.time.ticks().max(1) as f64;
        let mut footing = None;
        other.clips(other.clock, |clip, ticks, weight| {
            if !clip.sync_markers().is_empty()
                && footing.is_none_or(|(_, _, heaviest)| weight > heaviest)
            {
                footing = Some((clip, ticks, weight));
            }
        });
        let ticks = footing.and_then(|(from, ticks, _)| match &self.subject {
            Subject::Clip(clip) => same_footing(from, ticks, clip),
            Subject::Space(space) => (0..=u8::MAX)
                .zip(&space.0.members)
                .filter(|(_, member)| member.is_in_cycle)
                .find_map(|(index, member)| {
                    let (knots, ticks) =
                        (knots(space, &self.clock), same_footing(from, ticks, &member.clip)?);
                    Some(knots.ticks(
                        &self.mix,
                        knots.member_phase(index, ticks, member.clip.duration().ticks())?,
                    ))
                }),
        });
        self.clock.seek(
            Time::from_ticks(ticks.unwrap_or((share * self.length.time.ticks() as f64) as i64)),
            self.length,
        );
    }

    /// The clip whose events are heard, and its position.
    pub fn heard_clip(&self) -> (&Clip, Time) {
        let position = self.clock.playhead.position;
        match &self.subject {
            Subject::Clip(clip) => (clip, position),
            Subject::Space(space) => {
                let (member, _) = self.leader(space);
                (space.clip(member), self.heard_at(space, member, position))
            }
        }
    }

    #[inline(always)]
    pub fn has_events(&self) -> bool {
        match &self.subject {
            Subject::Clip(clip) => !clip.events().is_empty(),
            Subject::Space(space) => space.0.has_events,
        }
    }

    /// Reports the events that `moved` crossed, as those of `layer` at `weight`.
    pub fn sweep(
        &mut self,
        mut moved: Move,
        layer: usize,
        weight: f32,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        let mut clock = self.clock;
        let (clip, share) = match &self.subject {
            Subject::Clip(clip) => (clip, 1.0),
            Subject::Space(space) => {
                let (member, share) = self.leader(space);
                if space.clip(member).events().is_empty() && !moved.finished {
                    self.heard = None;
                    return;
                }
                moved.forward ^= space.member(member).is_backwards();
                if !space.member(member).is_in_cycle {
                    clock = LOOPED;
                }
                moved.from = self.heard_at(space, member, moved.from);
                let to = self.member_position(space, member, moved.to);
                moved.to = if moved.forward { to.max(moved.from) } else { to.min(moved.from) };
                self.heard = Some((member, moved.to));
                (space.clip(member), share)
            }
        };
        EventSource { clip, layer, weight: weight * share }.sweep(clock, moved, emit);
    }

    /// The root motion of `moved`. A space blends its members' paths, not their steps, so that the
    /// result does not depend on how time is cut up.
    pub fn root_motion(&self, moved: Move) -> ExactRootDelta {
        let of_cycle =
            travel::of_move(&self.clock, self.length, moved, |ticks| match &self.subject {
                Subject::Clip(clip) => clip.root_motion_at(ticks),
                Subject::Space(space) => {
                    let knots = knots(space, &self.clock);
                    let phase = knots.phase(&self.mix, self.length.time.ticks(), ticks);
                    let members = self
                        .mix
                        .weights
                        .iter()
                        .filter(|&&(member, _)| space.member(member).is_in_cycle);
                    members.fold(ExactRootDelta::default(), |sum, &(member, weight)| {
                        let ends = [knots.member_start(member), knots.member_ticks(member, phase)];
                        let ([from, to], clip) = (ends.map(Time::from_ticks), space.clip(member));
                        let path = travel::of_clip(clip, &LOOPED, Move { from, to, ..moved });
                        sum.plus(path, weight.into())
                    })
                }
            });
        let Subject::Space(space) = &self.subject else { return of_cycle };
        let members =
            self.mix.weights.iter().map(|&(member, weight)| (space.member(member), weight));
        members.filter(|(member, _)| !member.is_in_cycle).fold(of_cycle, |sum, (member, weight)| {
            let [from, to] = [moved.from, moved.to].map(|position| self.own_pace(member, position));
            sum.plus(
                travel::of_clip(&member.clip, &LOOPED, Move { from, to, ..moved }),
                weight.into(),
            )
        })
    }

    /// The heaviest member that has events, or else the heaviest; and the weight of all like it.
    fn leader(&self, space: &BlendSpace) -> (u8, f32) {
        let speaks = |member: u8| !space.clip(member).events().is_empty();
        let any_speaks = self.mix.weights.iter().any(|&(member, _)| speaks(member));
        let heard = || self.mix.weights.iter().filter(|&&(member, _)| speaks(member) == any_speaks);
        let leader =
            heard().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |heaviest| heaviest.0);
        (leader, heard().map(|(_, weight)| weight).sum())
    }

    fn heard_at(&self, space: &BlendSpace, member: u8, position: Time) -> Time {
        match self.heard {
            Some((heard, position)) if heard == member => position,
            _ => self.member_position(space, member, position),
        }
    }

    /// Where a member's own clock would stand when the space's stands at `position`.
    fn member_position(&self, space: &BlendSpace, member: u8, position: Time) -> Time {
        if !space.member(member).is_in_cycle {
            return self.own_pace(space.member(member), position);
        }
        let (knots, (pass, ticks)) =
            (knots(space, &self.clock), self.clock.fold(position, self.length));
        let ticks =
            knots.member_ticks(member, knots.phase(&self.mix, self.length.time.ticks(), ticks));
        let last = if self.clock.is_endless() { 0 } else { i64::from(self.clock.passes) - 1 };
        let pass = if space.member(member).is_backwards() { last - pass } else { pass };
        self.clock.unfold(pass, ticks, space.clip(member).length())
    }
}

fn knots<'a>(space: &'a BlendSpace, clock: &Clock) -> &'a Knots {
    if clock.is_endless() { &space.0.looped } else { &space.0.straight }
}
