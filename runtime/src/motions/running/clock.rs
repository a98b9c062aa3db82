//! A running motion's playhead.

use super::handle::{MotionGroup, MotionStatus};
use crate::entity::Entity;
use crate::motions::tree::{advanced, position_at};
use crate::time::{Speed, Time};

#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub entity: Option<Entity>,
    /// In a sweep's half ticks.
    pub position: i64,
    pub speed: Speed,
    pub remainder: u32,
    /// Its place in the registry.
    pub slot: u32,
    pub group: MotionGroup,
    pub stage: Stage,
    pub paused: bool,
    /// Its pool does not step it. See the registry.
    pub in_turn: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Playing = 0,
    Fresh,
    Finished,
}

/// For each group, the ticks that it moves in this step.
pub(super) struct Spans([i64; 256]);

impl Spans {
    const NOT_STEPPED: i64 = i64::MIN / 2 - Time::MAX.ticks();

    #[inline]
    pub fn of(&self, group: MotionGroup) -> Option<Time> {
        let ticks = self.0[usize::from(group.0)];
        (ticks != Self::NOT_STEPPED).then(|| Time::from_ticks(ticks))
    }

    /// From the spans of the first so many groups.
    pub fn new(spans: impl Iterator<Item = Option<Time>>) -> Self {
        let mut all = [Self::NOT_STEPPED; 256];
        for (ticks, span) in all.iter_mut().zip(spans) {
            *ticks = span.map_or(Self::NOT_STEPPED, Time::ticks);
        }
        Self(all)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Command {
    /// By a span of its group's time.
    Step(Time),
    Seek(Time),
    Restart,
    Complete,
}

/// A command, worked out for one clock.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: i64,
    pub to: i64,
    pub silent: bool,
    pub starts: bool,
    pub finishes: bool,
    /// The ticks asked for, which may go past an end.
    ticks: i64,
}

impl Clock {
    #[inline]
    pub fn new(entity: Option<Entity>, slot: u32, in_turn: bool) -> Self {
        Self {
            entity,
            position: 0,
            speed: Speed::NORMAL,
            remainder: 0,
            slot,
            group: MotionGroup(0),
            stage: Stage::Fresh,
            paused: false,
            in_turn,
        }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        !self.paused && self.stage != Stage::Finished
    }

    /// Whether `command` is a step, which passes it by.
    #[inline]
    pub fn ignores(&self, command: Command) -> bool {
        matches!(command, Command::Step(_)) && !self.is_running()
    }

    /// How far it moves in this step, if its pool is to step it.
    #[inline]
    pub fn span_with_pool(&self, spans: &Spans) -> Option<Time> {
        spans.of(self.group).filter(|_| !self.in_turn)
    }

    /// Takes the usual step, with its pool and with nothing to report, if `accept` gives something for
    /// the tick that it leads to. Otherwise it changes nothing.
    #[inline(always)]
    pub fn advance_within<T>(
        &mut self,
        spans: &Spans,
        accept: impl FnOnce(i64) -> Option<T>,
    ) -> Option<T> {
        // One test for all three.
        if self.stage as u8 | u8::from(self.paused) | u8::from(self.in_turn) != 0 {
            return None;
        }
        let mut ticks = spans.0[usize::from(self.group.0)];
        let mut remainder = self.remainder;
        if self.speed != Speed::NORMAL {
            ticks = self.speed.scale(spans.of(self.group)?, &mut remainder).ticks();
        }
        // A group that is not stepped comes out far below zero.
        let tick = (self.position >> 1) + ticks;
        let accepted = accept(tick)?;
        self.position = tick * 2 + 1;
        self.remainder = remainder;
        Some(accepted)
    }

    /// Moves the clock. The caller writes the values.
    #[inline]
    pub fn begin(&mut self, command: Command, duration: Time) -> Move {
        let from = self.position;
        let (span, backwards) = match command {
            Command::Step(span) => (
                self.speed.scale(span, &mut self.remainder),
                (span < Time::ZERO) != (self.speed.0 < 0),
            ),
            Command::Complete if self.speed.0 < 0 => (-Time::MAX, true),
            Command::Complete => (Time::MAX, false),
            Command::Seek(time) => {
                let stage = if self.stage == Stage::Fresh { Stage::Fresh } else { Stage::Playing };
                return self.jump(position_at(time, duration), stage);
            }
            Command::Restart => {
                self.paused = false;
                self.speed = Speed(self.speed.0.abs());
                return self.jump(0, Stage::Fresh);
            }
        };
        let starts = self.stage == Stage::Fresh;
        let (to, finishes) = advanced(from, span, backwards, duration);
        self.position = to;
        self.stage = if finishes { Stage::Finished } else { Stage::Playing };
        Move { from, to, silent: false, starts, finishes, ticks: span.ticks().abs() }
    }

    fn jump(&mut self, to: i64, stage: Stage) -> Move {
        let from = std::mem::replace(&mut self.position, to);
        self.stage = stage;
        self.remainder = 0;
        Move { from, to, silent: true, starts: false, finishes: false, ticks: 0 }
    }

    pub fn status(&self, duration: Time) -> MotionStatus {
        MotionStatus {
            position: Time::from_ticks(self.position / 2),
            duration: (duration < Time::MAX).then_some(duration),
            speed: self.speed.get(),
            paused: self.paused,
            finished: self.stage == Stage::Finished,
        }
    }
}

impl Move {
    /// How far through the step `position` was reached.
    pub fn share(&self, position: i64) -> f64 {
        (position / 2 - self.from / 2).abs() as f64 / self.ticks.max(1) as f64
    }
}
