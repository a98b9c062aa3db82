//! What a step sees, to be acted on afterwards in order of time.

use super::clock::{Clock, Command, Move};
use super::handle::MotionHandle;
use crate::entity::Entity;
use crate::motions::tree::{Listener, Signal};
use crate::time::Time;

#[derive(Default)]
pub(super) struct Reports {
    pub list: Vec<Report>,
    /// What does not fit in a report, which most have no need of.
    details: Vec<Option<ReportKind>>,
    /// One motion's signals, each with its position and its place here, until they are sorted.
    signals: Vec<((i64, usize), Signal, Option<Entity>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Report {
    /// How far through the step it happened, from 0 to 1.
    share: f32,
    pub slot: u32,
    /// Of its motion. It is filled in before sorting.
    serial: u64,
    pub entity: Option<Entity>,
    place: u32,
    /// One of the constants, or else an index of the details.
    kind: u32,
}

const STARTED: u32 = u32::MAX;
const FINISHED: u32 = u32::MAX - 1;
const PLAIN_START: u32 = u32::MAX - 2;

impl Report {
    #[inline(always)]
    fn order(&self) -> (u32, u64, u32) {
        (self.share.to_bits(), self.serial, self.place)
    }

    #[inline(always)]
    pub fn handle(&self) -> MotionHandle {
        MotionHandle { serial: self.serial, slot: self.slot }
    }

    /// Whether it is the start of a motion with no callbacks.
    #[inline(always)]
    pub fn is_plain_start(&self) -> bool {
        self.kind == PLAIN_START
    }
}

pub(super) enum ReportKind {
    Started,
    Finished,
    /// With how far through the step it came, to the tick.
    Signal(Signal, f64),
    /// An entity was despawned, or lacks a component of this type.
    Lost(&'static str),
}

impl Reports {
    #[inline]
    pub fn push(&mut self, clock: &Clock, kind: ReportKind, share: f64) {
        self.push_on(clock.entity, clock.slot, kind, share);
    }

    #[inline]
    fn push_on(&mut self, entity: Option<Entity>, slot: u32, kind: ReportKind, share: f64) {
        let kind = match kind {
            ReportKind::Started => STARTED,
            ReportKind::Finished => FINISHED,
            detailed => {
                self.details.push(Some(detailed));
                self.details.len() as u32 - 1
            }
        };
        self.list.push(Report {
            share: share as f32,
            slot,
            serial: 0,
            entity,
            place: self.list.len() as u32,
            kind,
        });
    }

    /// Moves a clock, and reports a start. The caller writes the values, and then calls `conclude`.
    #[inline]
    pub fn begin(&mut self, clock: &mut Clock, command: Command, duration: Time) -> Move {
        let moved = clock.begin(command, duration);
        if moved.starts {
            self.push(clock, ReportKind::Started, 0.0);
        }
        moved
    }

    #[inline]
    pub fn conclude(&mut self, clock: &Clock, moved: Move) {
        if moved.finishes {
            self.push(clock, ReportKind::Finished, moved.share(moved.to));
        }
    }

    /// Listens to the sweep that `run` makes for one move of a clock, and then concludes that move.
    #[inline]
    pub fn sweep(
        &mut self,
        clock: &Clock,
        moved: Move,
        run: impl FnOnce(Listener<'_>) -> Result<(), &'static str>,
    ) {
        let mut signals = std::mem::take(&mut self.signals);
        let outcome = run(&mut |signal, entity, position| {
            signals.push(((position, signals.len()), signal, entity))
        });
        let mut share = 0.0;
        signals.sort_unstable_by_key(|&((position, place), ..)| {
            (position.abs_diff(moved.from), place)
        });
        for ((position, _), signal, entity) in signals.drain(..) {
            share = moved.share(position);
            self.push_on(entity, clock.slot, ReportKind::Signal(signal, share), share);
        }
        self.signals = signals;
        match outcome {
            Ok(()) => self.conclude(clock, moved),
            Err(missing) => self.push(clock, ReportKind::Lost(missing), share),
        }
    }

    /// Puts the list in order of time, and then of starting. `look_up` gives the serial of the motion in
    /// a slot, and whether it has callbacks.
    #[inline]
    pub fn sort(&mut self, look_up: impl Fn(u32) -> (u64, bool)) {
        let mut is_sorted = true;
        let mut last = (0, 0, 0);
        for report in &mut self.list {
            let (serial, has_callbacks) = look_up(report.slot);
            report.serial = serial;
            if report.kind == STARTED && !has_callbacks {
                report.kind = PLAIN_START;
            }
            is_sorted &= std::mem::replace(&mut last, report.order()) <= report.order();
        }
        if !is_sorted {
            self.list.sort_unstable_by_key(Report::order);
        }
    }

    #[inline]
    pub fn take_kind(&mut self, report: &Report) -> Option<ReportKind> {
        match report.kind {
            STARTED | PLAIN_START => Some(ReportKind::Started),
            FINISHED => Some(ReportKind::Finished),
            index => self.details[index as usize].take(),
        }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.details.clear();
    }
}
