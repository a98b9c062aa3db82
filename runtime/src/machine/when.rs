//! The conditions of a transition.

use std::ops::{Bound, RangeBounds};

use crate::asset::Clip;
use crate::error::Error;
use crate::player::{self, Fade, ParameterNames, Player};
use crate::time::{Clock, Length, Speed, Time};

/// The conditions of a transition, all of which must hold.
///
/// ```
/// use animbake::When;
///
/// let start_running = When::number("speed", 3.0..).and(When::flag("grounded", true));
/// let next_swing = When::trigger("attack").and(When::window("combo"));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct When {
    pub(super) conditions: Vec<Condition>,
    pub(super) fade: Option<Fade>,
}

#[derive(Clone, Debug)]
pub(super) enum Condition {
    /// One that has a name gets its index when the machine is built, as a flag gets its bit.
    Number {
        name: Option<String>,
        index: usize,
        range: (Bound<f32>, Bound<f32>),
    },
    Flag {
        name: String,
        bit: usize,
        on: bool,
        is_trigger: bool,
    },
    ExitTime(f32),
    Phase(f32),
    Window(String),
}

/// Where the current state's playback stands.
#[derive(Clone, Copy)]
pub(super) struct Progress<'a> {
    pub clock: Clock,
    pub length: Length,
    /// The state's clip, if that is what is playing.
    pub clip: Option<&'a Clip>,
}

impl When {
    fn of(condition: Condition) -> Self {
        Self { conditions: vec![condition], fade: None }
    }

    /// While a parameter of the player is above `limit`.
    pub fn above(parameter: usize, limit: f32) -> Self {
        let range = (Bound::Excluded(limit), Bound::Unbounded);
        Self::of(Condition::Number { name: None, index: parameter, range })
    }

    /// While a parameter of the player is below `limit`.
    pub fn below(parameter: usize, limit: f32) -> Self {
        let range = (Bound::Unbounded, Bound::Excluded(limit));
        Self::of(Condition::Number { name: None, index: parameter, range })
    }

    /// While the [parameter](crate::MachineBuilder::number) of this name is in `range`, such as
    /// `0.1..` or `..0.1`.
    pub fn number(name: &str, range: impl RangeBounds<f32>) -> Self {
        let range = (range.start_bound().cloned(), range.end_bound().cloned());
        Self::of(Condition::Number { name: Some(name.into()), index: 0, range })
    }

    /// While the flag of this name is `on`, or off. Set it with [`Player::set_flag`].
    pub fn flag(name: &str, on: bool) -> Self {
        Self::of(Condition::Flag { name: name.into(), bit: 0, on, is_trigger: false })
    }

    /// Once for each time that the flag of this name is turned on. The machine of each layer may take it.
    ///
    /// It lapses after a fifth of a second, unless a transition that wants it is only waiting for its exit
    /// time, phase or window. [`Player::set_trigger`] gives it another time.
    pub fn trigger(name: &str) -> Self {
        Self::of(Condition::Flag { name: name.into(), bit: 0, on: true, is_trigger: true })
    }

    /// Once the state's playback stands so many passes from its start: 0.8 is four fifths of its clip.
    pub fn exit_time(passes: f32) -> Self {
        Self::of(Condition::ExitTime(passes))
    }

    /// At each moment that the state's playback comes to this share of a pass, in any pass.
    pub fn phase(share: f32) -> Self {
        Self::of(Condition::Phase(share))
    }

    /// While the state's clip is inside a window of this name, from the moment that it opens.
    pub fn window(name: &str) -> Self {
        Self::of(Condition::Window(name.into()))
    }

    /// When both hold.
    pub fn and(mut self, other: Self) -> Self {
        self.conditions.extend(other.conditions);
        self.fade = other.fade.or(self.fade);
        self
    }

    /// Has its transition fade so, in place of the next state's own fade.
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: Some(fade.into()), ..self }
    }

    /// Checks its numbers, and gives each name its index. `names` gains the flags that it lacks.
    pub(super) fn resolve(&mut self, names: &mut ParameterNames) -> Result<(), Error> {
        let refuse = |why: &str| Err(Error::Invalid(why.into()));
        let is_finite = |bound: Bound<f32>| match bound {
            Bound::Included(limit) | Bound::Excluded(limit) => limit.is_finite(),
            Bound::Unbounded => true,
        };
        for condition in &mut self.conditions {
            match condition {
                Condition::Number { range: (low, high), .. }
                    if !is_finite(*low) || !is_finite(*high) =>
                {
                    return refuse("a transition's limit is not finite");
                }
                Condition::Number { name: Some(name), index, .. } => *index = names.number(name)?,
                Condition::Number { index, .. } => player::check_parameter(*index)?,
                Condition::Flag { name, bit, .. } => *bit = names.add_flag(name)?,
                Condition::ExitTime(passes) if !passes.is_finite() => {
                    return refuse("a transition's exit time is not finite");
                }
                Condition::Phase(share) if !(0.0..=1.0).contains(share) => {
                    return refuse("a transition's phase must be from 0 to 1");
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the conditions on parameters hold, for the machine with this bit.
    #[inline]
    pub(super) fn parameters_allow(&self, player: &Player, machine: u64) -> bool {
        self.conditions.iter().all(|condition| condition.parameter_allows(player, machine))
    }

    /// Whether the conditions on time hold. With nothing playing, there is nothing to wait for.
    #[inline]
    pub(super) fn time_allows(&self, progress: Option<&Progress>) -> bool {
        self.conditions.iter().all(|condition| condition.time_allows(progress))
    }

    /// Gives `visit` each position ahead at which a condition on time comes to hold.
    #[inline]
    pub(super) fn moments(
        &self,
        player: &Player,
        machine: u64,
        progress: &Progress,
        mut visit: impl FnMut(Time),
    ) {
        let Progress { clock, length, .. } = progress;
        for condition in &self.conditions {
            match condition {
                Condition::ExitTime(passes) => visit(clock.after(*passes, *length)),
                // These come round in every pass, so they are passed over unless they matter.
                Condition::Phase(share) if self.parameters_allow(player, machine) => {
                    let last = progress.last_phase(*share);
                    visit(if clock.is_backwards() {
                        last - length.time
                    } else {
                        last + length.time
                    });
                }
                Condition::Window(name) if self.parameters_allow(player, machine) => {
                    let (pass, _) = clock.fold(clock.playhead.position, *length);
                    for (start, end) in progress.windows(name) {
                        for pass in pass - 1..=pass + 1 {
                            let [a, b] =
                                [start, end].map(|ticks| clock.unfold(pass, ticks, *length));
                            visit(if clock.is_backwards() { a.max(b) } else { a.min(b) });
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// How soon within `span` a parameter that is easing comes into its range.
    pub(super) fn next_entry(&self, player: &Player, span: Time) -> Option<Time> {
        let entries = self.conditions.iter().filter_map(|condition| {
            let Condition::Number { index, range, .. } = condition else { return None };
            let value = |ticks| player.parameter_after(*index, Time::from_ticks(ticks));
            // A narrow range may be passed through, so it looks for the limit on the near side.
            let (from, to) = (value(0), value(span.ticks()));
            let near =
                if from < to { (range.0, Bound::Unbounded) } else { (Bound::Unbounded, range.1) };
            let (mut before, mut after) = (0, span.ticks());
            if near.contains(&from) || !near.contains(&to) {
                return None;
            }
            while after - before > 1 {
                let middle = before.midpoint(after);
                *(if near.contains(&value(middle)) { &mut after } else { &mut before }) = middle;
            }
            Some(Time::from_ticks(after))
        });
        entries.min()
    }

    /// A bit for each flag that it wants on: as a trigger, or else as a plain flag.
    pub(super) fn flags(&self, as_triggers: bool) -> u64 {
        self.conditions.iter().fold(0, |bits, condition| match *condition {
            Condition::Flag { bit, on: true, is_trigger, .. } if is_trigger == as_triggers => {
                bits | 1 << bit
            }
            _ => bits,
        })
    }

    /// The parameters that it reads by index.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        self.conditions.iter().filter_map(|condition| match condition {
            Condition::Number { name: None, index, .. } => Some(*index),
            _ => None,
        })
    }

    pub(super) fn take_triggers(&self, player: &mut Player, machine: u64) {
        for condition in &self.conditions {
            if let Condition::Flag { bit, is_trigger: true, .. } = condition {
                player.flags_mut().take(*bit, machine);
            }
        }
    }

    /// The names of the windows that it waits for.
    pub(super) fn windows(&self) -> impl Iterator<Item = &str> {
        self.conditions.iter().filter_map(|condition| match condition {
            Condition::Window(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl Condition {
    #[inline(always)]
    pub(super) fn parameter_allows(&self, player: &Player, machine: u64) -> bool {
        match self {
            Self::Number { index, range, .. } => range.contains(&player.parameter(*index)),
            Self::Flag { bit, on, .. } => {
                player.flags().is_some_and(|flags| flags.is_on_for(*bit, machine)) == *on
            }
            _ => true,
        }
    }

    #[inline(always)]
    pub(super) fn time_allows(&self, progress: Option<&Progress>) -> bool {
        match (self, progress) {
            (Self::ExitTime(passes), Some(Progress { clock, length, .. })) => {
                clock.has_reached(clock.after(*passes, *length))
            }
            (Self::Phase(share), Some(progress)) => progress.is_at_phase(*share),
            (Self::Window(name), _) => progress.is_some_and(|progress| progress.is_in_window(name)),
            _ => true,
        }
    }
}

impl Progress<'_> {
    /// How far past a position the clock may be at the first moment that it has reached it.
    pub fn slack(&self) -> i64 {
        i64::from(self.clock.playhead.speed.0).abs() / Speed::UNIT + 1
    }

    /// The latest position at this share of a pass that play has reached.
    fn last_phase(&self, share: f32) -> Time {
        let offset = Time::from_ticks((self.length.time.ticks() as f64 * f64::from(share)) as i64);
        let position = self.clock.playhead.position;
        match self.clock.is_backwards() {
            false => position - Time::from_ticks(self.length.split(position - offset).1),
            true => position + Time::from_ticks(self.length.split(-position - offset).1),
        }
    }

    fn is_at_phase(&self, share: f32) -> bool {
        let past = self.clock.playhead.position - self.last_phase(share);
        !self.clock.fresh && past.ticks().abs() < self.slack()
    }

    fn is_in_window(&self, name: &str) -> bool {
        let ticks = self.clock.time(self.length).ticks();
        // The slack lets a fast clip catch a window that is shorter than it moves in a tick.
        self.windows(name)
            .any(|(start, end)| start - self.slack() < ticks && ticks < end + self.slack())
    }

    /// The start and end of each window of this name, in the clip's own ticks.
    fn windows(&self, name: &str) -> impl Iterator<Item = (i64, i64)> {
        let named = self
            .clip
            .into_iter()
            .flat_map(Clip::events)
            .filter(move |marker| marker.name() == name);
        named.filter_map(|marker| Some((marker.time().ticks(), marker.end()?.ticks())))
    }
}
