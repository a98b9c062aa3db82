//! A playback under way in a layer.

use super::ending::has_just_ended;
use super::member::{Member, Mix};
use super::parameters::Parameters;
use super::playback::Subject;
use super::root_velocity::RootVelocity;
use super::sync::{SyncTrack, footing, same_footing};
use super::transition::Look;
use super::{BlendSpace, Playback, travel};
use crate::asset::{Clip, ExactRootDelta};
use crate::program::Inertia;
use crate::time::{Clock, Length, Move, Speed, Time};

pub(super) const LOOPED: Clock = Clock { passes: Clock::ENDLESS, ..Clock::ONCE };

/// What the gaits of a synced fade keep in step by. Changing this changes the saved format.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum InStep {
    Markers,
    Cycle,
}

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
    /// Its root motion, while motion matching gives that.
    pub root_velocity: Option<RootVelocity>,
    /// The parameters that `mix` was made for.
    pub point: [f32; 2],
    /// Its point in the last step, if it has had one.
    pub shown: Option<[f32; 2]>,
    pub mix: Mix,
    /// The member whose events are heard, and how far they have been. A change of weights can move
    /// a member by a tick, which must not bring an event back.
    pub heard: Option<(u8, Time)>,
    /// How far the position has been moved back to keep the phase. Members outside the cycle play on.
    pub drift: Time,
    /// The indices of a space's parameters.
    pub axes: [Option<u8>; 2],
    /// Whether it loops or not because its clip was baked so.
    pub is_as_baked: bool,
    /// Whether it was still moving as it began to fade out.
    pub coasts: bool,
    pub in_step: Option<InStep>,
    /// The speed that the game gave it, while a synced fade has its clock go at another.
    pub own_speed: Option<Speed>,
}

impl Source {
    pub fn new(playback: &Playback, parameters: &Parameters, id: u32) -> Self {
        let axes = playback.subject.axes(parameters.names());
        let clock = playback.start(Length::new(Time::ZERO));
        let point = point_of(axes, &parameters.values);
        let source = Self::at(playback.subject.clone(), clock, point, id);
        let clock = playback.start(source.length);
        Self { clock, axes, is_as_baked: playback.is_as_baked, ..source }
    }

    /// A source whose clock is already set.
    pub fn at(subject: Subject, clock: Clock, point: [f32; 2], id: u32) -> Self {
        let (mix, length) = match &subject {
            Subject::Clip(clip) => (Mix::default(), clip.length()),
            Subject::Space(space) => {
                let mix = space.mix(point);
                let cycle = sync_track(space, &clock).cycle(&mix);
                (mix, Length::new(Time::from_ticks(cycle)))
            }
        };
        Self {
            subject,
            clock,
            share: 0.0,
            id,
            length,
            root_velocity: None,
            point,
            shown: None,
            mix,
            heard: None,
            drift: Time::ZERO,
            axes: [None; 2],
            is_as_baked: false,
            coasts: false,
            in_step: None,
            own_speed: None,
        }
    }

    /// Goes on at the same pass and phase of another bake of its clips.
    pub fn swap(&mut self, subject: Subject) {
        let Self { subject, mix, length, .. } = Self::at(subject, self.clock, self.point, self.id);
        self.clock.keep_phase(self.length, length);
        self.subject = subject;
        self.mix = mix;
        self.length = length;
        self.heard = None;
        self.loop_as_baked();
    }

    pub fn loop_as_baked(&mut self) {
        let loops = self.subject.clip().is_looping();
        if self.is_as_baked && loops != self.clock.is_endless() {
            self.clock.playhead.position = self.clock.time(self.length);
            self.clock.passes = if loops { Clock::ENDLESS } else { 1 };
        }
    }

    /// The weighted mean of a number for each of its clips.
    pub fn mean(&self, number: impl Fn(&Clip) -> f32) -> f32 {
        let Subject::Space(space) = &self.subject else { return number(self.subject.clip()) };
        self.mix.weights.iter().map(|&(member, weight)| weight * number(space.clip(member))).sum()
    }

    #[inline(always)]
    pub fn note_shown(&mut self) {
        if let Subject::Space(_) = self.subject {
            self.shown = Some(self.point);
        }
    }

    /// Gets ready to fade out, and says where to `look` for its speed.
    pub fn leave(&mut self, look: Look) -> Look {
        self.drop_tug();
        // The change of a parameter that ends a blend has not been shown, and is not meant for it.
        self.shown.into_iter().for_each(|point| self.move_to(point));
        let is_finished = self.clock.is_finished(self.length);
        self.coasts = !is_finished || has_just_ended(&self.clock, self.length);
        match (is_finished, self.coasts) {
            (true, true) => Look::Behind,
            (true, false) => Look::Ahead,
            (false, _) => look,
        }
    }

    pub fn drop_tug(&mut self) {
        self.root_velocity.iter_mut().for_each(|velocity| velocity.tug = [0.0; 2]);
    }

    /// Goes to the point that it last showed or, called again, back.
    pub fn swap_with_shown(&mut self) {
        if let Some(shown) = self.shown.as_mut().map(|shown| std::mem::replace(shown, self.point)) {
            self.move_to(shown);
        }
    }

    /// Follows the parameters.
    #[inline]
    pub fn follow_parameters(&mut self, values: &[f32]) {
        self.move_to(point_of(self.axes, values));
    }

    /// It keeps its phase.
    #[inline]
    fn move_to(&mut self, point: [f32; 2]) {
        let Subject::Space(space) = &self.subject else { return };
        if point != self.point {
            let (track, mix) = (sync_track(space, &self.clock), space.mix(point));
            let length = Length::new(Time::from_ticks(track.cycle(&mix)));
            let same_phase =
                |ticks| track.ticks(&mix, track.phase(&self.mix, self.length.time.ticks(), ticks));
            let before = self.clock.playhead.position;
            self.clock.carry_over(self.length, length, same_phase);
            self.drift += before - self.clock.playhead.position;
            (self.point, self.mix, self.length) = (point, mix, length);
        }
    }

    /// Calls `visit` with each of its clips, that clip's own ticks by `clock`, and its share of this source.
    #[inline(always)]
    pub fn clips<'a>(&'a self, clock: Clock, mut visit: impl FnMut(&'a Clip, i64, f32)) {
        let position = clock.playhead.position;
        let (_, ticks) = clock.fold(position, self.length);
        let space = match &self.subject {
            Subject::Clip(clip) => return visit(clip, ticks, 1.0),
            Subject::Space(space) => space,
        };
        let track = sync_track(space, &self.clock);
        let phase = track.phase(&self.mix, self.length.time.ticks(), ticks);
        for &(index, weight) in &self.mix.weights {
            let member = space.member(index);
            let ticks = match member.is_in_cycle {
                true => Time::from_ticks(track.member_ticks(index, phase)),
                false => self.free_position(member, position),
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
    pub fn free_position(&self, member: &Member, position: Time) -> Time {
        Time::from_ticks(((position + self.drift).ticks() as f64 * f64::from(member.speed)) as i64)
    }

    /// Moves to the foot that `other` is on or, failing that, as far through its cycle. If both are gaits,
    /// they then keep in step.
    pub fn sync_to(&mut self, other: &mut Self) {
        let (_, ticks) = other.clock.fold(other.clock.playhead.position, other.length);
        let share = ticks as f64 / other.length.time.ticks().max(1) as f64;
        let mut foot = None;
        other.clips(other.clock, |clip, ticks, weight| {
            if !clip.sync_markers().is_empty()
                && foot.is_none_or(|(_, _, heaviest)| weight > heaviest)
            {
                foot = Some((clip, ticks, weight));
            }
        });
        let ticks = foot.and_then(|(from, ticks, _)| match &self.subject {
            Subject::Clip(clip) => same_footing(from, ticks, clip),
            Subject::Space(space) => (0..=u8::MAX)
                .zip(&space.0.members)
                .filter(|(_, member)| member.is_in_cycle)
                .find_map(|(index, member)| {
                    let (track, ticks) =
                        (sync_track(space, &self.clock), same_footing(from, ticks, &member.clip)?);
                    Some(track.ticks(
                        &self.mix,
                        track.member_phase(index, ticks, member.clip.duration().ticks())?,
                    ))
                }),
        });
        self.clock.seek(
            Time::from_ticks(ticks.unwrap_or((share * self.length.time.ticks() as f64) as i64)),
            self.length,
        );
        // An idle has no feet to keep in step with, and its long cycle would hold a walk back.
        let travels = |own: &Self| own.mean(Clip::ground_speed) > 0.0;
        let are_alike =
            self.clock.is_endless() && other.clock.is_endless() && travels(self) == travels(other);
        self.in_step = ticks.map(|_| InStep::Markers).or(are_alike.then_some(InStep::Cycle));
        other.in_step = self.in_step.or(other.in_step);
    }

    /// How long its present stride takes, if it is keeping in step, and how much of that is left.
    pub fn stride_seconds(&self) -> Option<[f64; 2]> {
        let (mut strides, mut left, mut cycles) = (0.0, 0.0, 0.0);
        if let InStep::Markers = self.in_step? {
            self.clips(self.clock, |clip, ticks, weight| {
                if let Some((_, past, length)) = footing(clip, ticks) {
                    let ahead = if self.clock.is_backwards() { past + 1 } else { length - past };
                    strides += f64::from(weight) * length as f64;
                    left += f64::from(weight) * ahead as f64;
                    cycles += f64::from(weight) * clip.duration().ticks() as f64;
                }
            });
        }
        let shares = if cycles > 0.0 { [strides / cycles, left / cycles] } else { [1.0; 2] };
        let cycle = self.length.time.as_secs() / f64::from(self.clock.playhead.speed.get().abs());
        cycle.is_normal().then(|| shares.map(|share| share * cycle))
    }

    /// Plays so many times as fast, until [`resume_own_speed`](Self::resume_own_speed).
    pub fn scale_speed(&mut self, times: f64) {
        let speed = *self.own_speed.insert(self.clock.playhead.speed);
        self.clock.set_speed((f64::from(speed.get()) * times) as f32);
    }

    pub fn resume_own_speed(&mut self) {
        self.clock.playhead.speed = self.own_speed.take().unwrap_or(self.clock.playhead.speed);
    }

    /// The root motion of `moved`. A space blends its members' paths, not their steps, so that the
    /// result does not depend on how time is cut up.
    fn root_motion(&self, moved: Move) -> ExactRootDelta {
        let space = match &self.subject {
            Subject::Clip(clip) => return travel::of_clip(clip, &self.clock, moved),
            Subject::Space(space) => space,
        };
        let members = |in_cycle: bool| {
            self.mix.weights.iter().filter(move |own| space.member(own.0).is_in_cycle == in_cycle)
        };
        let path = |member: u8, [from, to]: [Time; 2]| {
            travel::of_clip(space.clip(member), &LOOPED, Move { from, to, ..moved })
        };
        let track = sync_track(space, &self.clock);
        let of_cycle = travel::of_move(&self.clock, self.length, moved, |ticks| {
            let phase = track.phase(&self.mix, self.length.time.ticks(), ticks);
            members(true).fold(ExactRootDelta::default(), |sum, &(member, weight)| {
                let ends = [track.member_start(member), track.member_ticks(member, phase)];
                sum.plus(path(member, ends.map(Time::from_ticks)), weight.into())
            })
        });
        members(false).fold(of_cycle, |sum, &(member, weight)| {
            let ends =
                [moved.from, moved.to].map(|at| self.free_position(space.member(member), at));
            sum.plus(path(member, ends), weight.into())
        })
    }

    /// Its root motion between two times from now.
    pub fn travel(&self, [from, to]: [Time; 2]) -> ExactRootDelta {
        if let Some(velocity) = self.root_velocity {
            return velocity.travel((to - from).as_secs());
        }
        let mut clock = self.clock;
        clock.advance(from, self.length);
        let moved = clock.advance(to - from, self.length);
        moved.map_or_else(ExactRootDelta::default, |moved| self.root_motion(moved))
    }

    /// How far it goes on between two times from now, once it has ended: at its last speed, but no faster
    /// than what follows, which travels by `next`. So a dodge leads into a run, and stops where it should for an idle.
    pub fn coast(&self, [from, to]: [Time; 2], next: ExactRootDelta) -> ExactRootDelta {
        let finish = self.clock.finish(self.length).filter(|_| self.coasts);
        let end = finish.and_then(|finish| self.clock.playhead.span_to(finish));
        let Some(end) = end.filter(|&end| end < to) else { return ExactRootDelta::default() };
        let last =
            self.travel([end, end - Inertia::MOMENT]).times(-1.0 / Inertia::MOMENT.as_secs());
        let length = |delta: ExactRootDelta| delta.offset.iter().map(|c| c * c).sum::<f64>().sqrt();
        let share = (length(next) / (length(last) * (to - from).as_secs())).min(1.0);
        ExactRootDelta { yaw: 0.0, ..last }.times(share * (to - end.max(from)).as_secs())
    }
}

#[inline]
pub(super) fn point_of(axes: [Option<u8>; 2], values: &[f32]) -> [f32; 2] {
    axes.map(|axis| axis.map_or(0.0, |index| values[usize::from(index)]))
}

pub(super) fn sync_track<'a>(space: &'a BlendSpace, clock: &Clock) -> &'a SyncTrack {
    if clock.is_endless() { &space.0.looped } else { &space.0.straight }
}
