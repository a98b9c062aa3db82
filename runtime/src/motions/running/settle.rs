//! Acts on what moving motions has reported: events, callbacks, finishing and cancelling.

use super::event::{Cancellation, Happening, MotionEvent, MotionEventKind};
use super::handle::{MotionGroup, MotionHandle};
use super::motions::Motions;
use super::registry::Life;
use super::reports::ReportKind;
use super::state::{PendingCall, is_stepped};
use crate::entity::Entity;
use crate::motions::clip_part::WRONG_PLAYER;
use crate::motions::property::Components;
use crate::motions::tree::Signal;
use crate::player::Player;
use crate::time::Time;

/// How far an entity's player is about to advance, over the time that motions have just played.
type AdvanceOf<'a> = &'a dyn Fn(Entity) -> Option<Time>;

impl Motions {
    /// Acts on the reports, in order of time and then of starting. `emit` also gets what `note` has made of the
    /// motion beforehand, since acting may free that.
    #[inline]
    pub(super) fn settle<T>(
        &mut self,
        world: &mut dyn Components,
        advance_of: AdvanceOf<'_>,
        note: impl Fn(&Self, MotionHandle) -> T,
        mut emit: impl FnMut(T, Happening),
    ) {
        let registry = &self.state.registry;
        self.context
            .reports
            .sort(|slot| (registry[slot].serial, registry[slot].callbacks.is_some()));
        for place in 0..self.context.reports.list.len() {
            let report = self.context.reports.list[place];
            let handle = report.handle();
            let noted = note(self, handle);
            // Most reports are of a start, which nothing more comes of.
            if report.is_plain_start() {
                let event =
                    MotionEvent { handle, entity: report.entity, kind: MotionEventKind::Started };
                emit(noted, Happening::Motion(event));
            } else if let Some(kind) = self.context.reports.take_kind(&report)
                && let Some(happening) = self.act_on(handle, report.entity, kind, world, advance_of)
            {
                emit(noted, happening);
            }
        }
        self.context.reports.clear();
    }

    #[inline(never)]
    fn act_on(
        &mut self,
        handle: MotionHandle,
        entity: Option<Entity>,
        kind: ReportKind,
        world: &mut dyn Components,
        advance_of: AdvanceOf<'_>,
    ) -> Option<Happening> {
        // An earlier report may have cancelled it.
        self.state.registry.get(handle)?;
        let kind = match kind {
            ReportKind::Started => MotionEventKind::Started,
            ReportKind::Finished => {
                self.finish(handle);
                MotionEventKind::Finished
            }
            ReportKind::Signal(Signal::Looped(pass), _) => MotionEventKind::Looped(pass),
            ReportKind::Signal(Signal::Marker(name), _) => MotionEventKind::Marker(name),
            ReportKind::Signal(Signal::Clip(mut event), _) => {
                let is_heard = world.get::<Player>(entity?)?.hear_timeline(&mut event);
                return is_heard.then_some(Happening::Clip(entity?, event));
            }
            ReportKind::Signal(Signal::Cue(cue), _) => {
                let group = self.group_of(handle);
                self.state.due.push((group, PendingCall::Cue(cue, entity)));
                return None;
            }
            ReportKind::Signal(Signal::PlayClip(cue), share) => {
                let (playback, fade) = &*cue;
                let player = world.get::<Player>(entity?)?;
                let outcome = match advance_of(entity?) {
                    Some(span) => {
                        let left =
                            Time::from_ticks((span.ticks() as f64 * (1.0 - share)).round() as i64);
                        player.schedule(left, playback, *fade)
                    }
                    None => player.start(0, Some(playback), *fade),
                };
                outcome.err()?;
                return self.cancel(handle, Cancellation::MissingComponent(WRONG_PLAYER));
            }
            ReportKind::Lost(component) => {
                let (pool, index) = self.find(handle)?;
                let leader = pool.leader(index);
                let mut entities = pool.named_entities(index).iter().chain(&entity).chain(&leader);
                let cause = match entities.all(|&entity| world.contains(entity)) {
                    true => Cancellation::MissingComponent(component),
                    false => Cancellation::Despawned,
                };
                return self.cancel(handle, cause);
            }
        };
        Some(self.announce(MotionEvent { handle, entity, kind }))
    }

    /// Makes the callbacks for `event` due.
    fn announce(&mut self, event: MotionEvent) -> Happening {
        if let Some(callbacks) = &self.state.registry[event.handle.slot].callbacks {
            let group = self.group_of(event.handle);
            self.state.due.extend(
                callbacks
                    .iter()
                    .map(|call| (group, PendingCall::Event(call.clone(), event.clone()))),
            );
        }
        Happening::Motion(event)
    }

    fn finish(&mut self, handle: MotionHandle) {
        self.waiters.resolve(handle, Ok(()));
        self.just_moved.push(handle);
        let record = &mut self.state.registry[handle.slot];
        record.life = if record.kept { Life::Ended } else { Life::Retired };
        if !record.kept {
            self.state.retired.push(handle);
        }
    }

    /// Frees a motion that is there, and gives its last event. One that has finished gets no second ending.
    pub(super) fn cancel(
        &mut self,
        handle: MotionHandle,
        cause: Cancellation,
    ) -> Option<Happening> {
        let record = &self.state.registry[handle.slot];
        let entity = self.pools.clock(record).entity;
        let event = (record.life == Life::UnderWay).then(|| {
            self.waiters.resolve(handle, Err(cause));
            self.announce(MotionEvent { handle, entity, kind: MotionEventKind::Cancelled(cause) })
        });
        self.free(handle.slot);
        event
    }

    pub(super) fn group_of(&self, handle: MotionHandle) -> MotionGroup {
        self.find(handle).map_or(MotionGroup(0), |(pool, index)| pool.clock(index).group)
    }

    #[inline]
    pub(crate) fn has_due(&self) -> bool {
        !self.state.due.is_empty()
    }

    pub(crate) fn take_due(&mut self) -> Vec<(MotionGroup, PendingCall)> {
        std::mem::take(&mut self.state.due)
    }

    /// Whether a step of `only` one group, or else a plain step, is one of `group`.
    pub(crate) fn is_stepped(&self, group: MotionGroup, only: Option<MotionGroup>) -> bool {
        is_stepped(&self.state.groups, group, only)
    }

    /// Takes back what is left of the list. What has come due meanwhile follows that.
    pub(crate) fn give_back(&mut self, mut due: Vec<(MotionGroup, PendingCall)>) {
        due.append(&mut self.state.due);
        self.state.due = due;
    }
}
