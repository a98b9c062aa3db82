//! Pausing, seeking, cancelling and labelling running motions.

use std::fmt;

use hecs::World;

use super::Motions;
use super::clock::{Clock, Command, Stage};
use super::event::Cancellation;
use super::handle::{MotionGroup, MotionHandle, MotionSelection, MotionTag};
use super::registry::Record;
use crate::time::Speed;
use crate::{Animator, Time};

/// Controls the motions that [`Animator::motions`] selected. Its calls can be chained.
///
/// Values are written at once. Events, and the callbacks for them, come with the next step.
pub struct MotionControl<'a> {
    pub(super) motions: &'a mut Motions,
}

impl Animator {
    /// Selects running motions by handle, entity, tag or group, to control them.
    ///
    /// A handle or an entity is looked up directly. The others look through every motion.
    pub fn motions(&mut self, selection: impl Into<MotionSelection>) -> MotionControl<'_> {
        self.motions.select(selection.into());
        MotionControl { motions: &mut self.motions }
    }
}

impl Motions {
    /// Fills `selected`, in the order of starting.
    fn select(&mut self, selection: MotionSelection) {
        let Self { pools, ledger, selected, .. } = self;
        let registry = &ledger.registry;
        let pool = |record: &Record| &pools[record.pool as usize].1;
        let is_live =
            |handle: &MotionHandle| registry.get(*handle).is_some_and(|record| !record.retired);
        let those = |test: &dyn Fn(&Record) -> bool, selected: &mut Vec<MotionHandle>| {
            let chosen = registry.live().filter(|(_, record)| test(record));
            selected.extend(chosen.map(|(slot, _)| registry.handle(slot)));
        };

        selected.clear();
        match selection {
            MotionSelection::Handle(handle) => selected.extend(Some(handle).filter(is_live)),
            MotionSelection::All => those(&|_| true, selected),
            MotionSelection::Tag(tag) => those(&|record| record.tag == Some(tag), selected),
            MotionSelection::Group(group) => {
                those(&|record| pool(record).clock(record.index as usize).group == group, selected);
            }
            MotionSelection::Entity(entity) => {
                selected.extend(registry.chained(entity).map(|slot| registry.handle(slot)));
                if registry.may_be_named(entity) {
                    selected.extend(ledger.in_turn.iter().copied().filter(is_live).filter(
                        |handle| {
                            let record = &registry[handle.slot];
                            pool(record).cast(record.index as usize).binary_search(&entity).is_ok()
                        },
                    ));
                }
            }
        }
        selected.sort_unstable();
    }
}

impl MotionControl<'_> {
    /// The selected motions, in the order they were started.
    pub fn handles(&self) -> &[MotionHandle] {
        &self.motions.selected
    }

    /// Stops their clocks. A paused motion writes nothing.
    pub fn pause(&mut self) -> &mut Self {
        self.each(|_, _, clock| clock.paused = true)
    }

    /// Lets paused motions play on.
    pub fn resume(&mut self) -> &mut Self {
        self.each(|_, _, clock| clock.paused = false)
    }

    /// Sets their speed. Below zero they play backwards, and finish at their start.
    ///
    /// A kept motion that has finished plays again if the speed leads away from where it stopped.
    /// NaN and the infinities are ignored.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        let Some(speed) = Speed::new(speed) else { return self };
        self.each(|_, record, clock| {
            clock.speed = speed;
            let away = if clock.position == 0 { speed.0 > 0 } else { speed.0 < 0 };
            if clock.stage == Stage::Finished && away {
                (clock.stage, record.ended) = (Stage::Playing, false);
            }
        })
    }

    /// Goes to `time`, writing every value on the way but reporting nothing.
    ///
    /// They play on from there unless they are paused, so pause them to scrub.
    pub fn seek(&mut self, world: &mut World, time: Time) -> &mut Self {
        self.command(world, Command::Seek(time))
    }

    /// Goes back to the start and plays forwards from there, even if they were paused.
    pub fn restart(&mut self, world: &mut World) -> &mut Self {
        self.command(world, Command::Restart)
    }

    /// Plays to the end at once, with all the events on the way; or to the start, if they are
    /// playing backwards. An endless motion that is playing forwards is left alone.
    pub fn complete(&mut self, world: &mut World) -> &mut Self {
        self.command(world, Command::Complete)
    }

    /// Stops them where they are, and frees them.
    pub fn cancel(&mut self) {
        for place in 0..self.motions.selected.len() {
            self.motions.cancel(self.motions.selected[place], Cancellation::Requested);
        }
        self.motions.selected.clear();
    }

    /// Keeps them after they finish, to be restarted, reversed or scrubbed, until they are
    /// cancelled or their entity is despawned.
    pub fn keep(&mut self) -> &mut Self {
        self.each(|_, record, _| record.kept = true)
    }

    /// Gives them a tag, in place of any other.
    pub fn set_tag(&mut self, tag: impl Into<MotionTag>) -> &mut Self {
        let tag = Some(tag.into());
        self.each(|_, record, _| record.tag = tag)
    }

    /// Moves them to `group`.
    pub fn set_group(&mut self, group: MotionGroup) -> &mut Self {
        self.motions.group(group);
        self.each(|_, _, clock| clock.group = group)
    }

    pub(super) fn each(
        &mut self,
        mut change: impl FnMut(MotionHandle, &mut Record, &mut Clock),
    ) -> &mut Self {
        let Motions { pools, ledger, selected, .. } = self.motions;
        for &handle in selected.iter() {
            let record = &mut ledger.registry[handle.slot];
            let clock = pools[record.pool as usize].1.clock_mut(record.index as usize);
            change(handle, record, clock);
        }
        self
    }

    fn command(&mut self, world: &mut World, command: Command) -> &mut Self {
        let Motions { pools, ledger, selected, reports, .. } = self.motions;
        reports.resize_with(reports.len().max(1), Vec::new);
        for handle in selected.iter() {
            let record = &mut ledger.registry[handle.slot];
            let (pool, index) = (&mut pools[record.pool as usize].1, record.index as usize);
            if matches!(command, Command::Complete) && (record.ended || pool.is_endless(index)) {
                continue;
            }
            pool.command(index, command, world, &mut reports[0]);
            record.ended &= pool.clock(index).stage == Stage::Finished;
        }
        self.motions.settle(world);

        let Motions { ledger, selected, .. } = self.motions;
        selected
            .retain(|&handle| ledger.registry.get(handle).is_some_and(|record| !record.retired));
        self
    }
}

impl fmt::Debug for MotionControl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MotionControl").field(&self.handles()).finish()
    }
}
