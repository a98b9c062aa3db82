//! Keeps the latest steps of chosen entities, for `animbake replay`.

use std::path::Path;

use super::events::Event;
use super::host::AnyHost;
use super::time_scale::TimeScale;
use crate::entity::Entity;
use crate::eval::Evaluator;
use crate::machine::Machine;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::motions::running::{MotionEvent, MotionEventKind};
use crate::player::{ClipEventKind, Player};
use crate::pose::Pose;
use crate::recording::{self, EventKind, Instant, Track};
use crate::time::Time;

#[derive(Default)]
pub(super) struct Recorder {
    pub now: Instant,
    /// In order of entity.
    entities: Vec<Recorded>,
    /// Their machines have yet to be told to stop keeping notes.
    forgotten: Vec<Entity>,
}

struct Recorded {
    entity: Entity,
    track: Track,
    /// Whether its machine has been told to keep notes.
    is_watched: bool,
    /// Whether its pose may be on the GPU alone. One that is recorded stays in main memory.
    may_be_empty: bool,
    /// Whether the step under way has found it.
    has_begun: bool,
    /// The node that it shows, if it is a prop.
    prop_node: Option<usize>,
}

impl Recorder {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        !self.entities.is_empty()
    }

    pub fn record(&mut self, entity: Entity, name: &str, keep: Time) {
        let keep = keep.max(Time::ZERO);
        match self.place_of(entity) {
            Ok(place) => {
                self.entities[place].track.name = name.into();
                self.entities[place].track.set_keep(keep);
            }
            Err(place) => {
                let track = Track::new(name, keep);
                let new = Recorded {
                    entity,
                    track,
                    is_watched: false,
                    may_be_empty: true,
                    has_begun: false,
                    prop_node: None,
                };
                self.entities.insert(place, new);
            }
        }
    }

    pub fn forget(&mut self, entity: Entity) {
        if let Ok(place) = self.place_of(entity) {
            self.entities.remove(place);
            self.forgotten.push(entity);
        }
    }

    /// One file of all that the `recorders` have.
    pub fn to_bytes(recorders: &[&Self]) -> Vec<u8> {
        let entities = recorders.iter().flat_map(|own| &own.entities);
        recording::to_bytes(entities.map(|own| &own.track))
    }

    pub fn save(recorders: &[&Self], path: &Path) -> std::io::Result<()> {
        let named = |cause: std::io::Error| {
            std::io::Error::new(
                cause.kind(),
                format!("could not write {}: {cause}", path.display()),
            )
        };
        std::fs::write(path, Self::to_bytes(recorders)).map_err(named)
    }

    fn place_of(&self, entity: Entity) -> Result<usize, usize> {
        self.entities.binary_search_by_key(&entity, |own| own.entity)
    }

    /// Comes before a step of `span`.
    #[inline]
    pub fn start_step(&mut self, host: &mut dyn AnyHost, span: Time) {
        self.now = Instant { steps: self.now.steps + 1, time: self.now.time + span.max(-span) };
        while let Some(entity) = self.forgotten.pop() {
            host.get::<Machine>(entity).into_iter().for_each(Machine::stop_notes);
        }
        for own in &mut self.entities {
            if !own.is_watched {
                own.is_watched =
                    host.get::<Machine>(own.entity).map(Machine::start_notes).is_some();
            }
            if std::mem::take(&mut own.may_be_empty) {
                host.get::<Pose>(own.entity).into_iter().for_each(Pose::keep);
            }
        }
    }

    /// Comes once the players have been sampled, and before the game's own code can change them.
    #[inline(never)]
    pub fn keep_decisions(&mut self, host: &mut dyn AnyHost, evaluator: &mut Evaluator) {
        let now = self.now;
        self.entities.retain_mut(|own| {
            own.has_begun = own.keep_decisions(host, evaluator, now);
            // One that has gone is kept while it has steps to show, and a rollback may bring it back.
            own.has_begun || host.contains(own.entity) || !own.track.has_lapsed(now.time)
        });
    }

    /// Comes at the end of the step.
    #[inline(never)]
    pub fn keep_results(&mut self, host: &mut dyn AnyHost, events: &[Event]) {
        for (entity, kind, name) in events.iter().filter_map(describe) {
            if let Some(own) = self.place_of(entity).ok().map(|place| &mut self.entities[place])
                && own.has_begun
            {
                own.track.event(kind, name);
            }
        }
        for own in self.entities.iter_mut().filter(|own| own.has_begun) {
            own.keep_results(host, self.now);
        }
    }

    /// The steps after `instant` never happened.
    pub fn go_back_to(&mut self, instant: Instant) {
        self.now = instant;
        self.entities.iter_mut().for_each(|own| own.track.go_back_to(instant));
    }

    /// Poses may have been sampled outside a step.
    pub fn doubt_poses(&mut self) {
        self.entities.iter_mut().for_each(|own| own.track.doubts_pose = true);
    }
}

impl Recorded {
    /// Tells whether the entity has a pose or a player.
    #[inline]
    fn keep_decisions(
        &mut self,
        host: &mut dyn AnyHost,
        evaluator: &mut Evaluator,
        now: Instant,
    ) -> bool {
        let Self { entity, ref mut track, .. } = *self;
        let needs_program = host.get::<Pose>(entity).map(|pose| {
            // To fill it now would show it at rest.
            self.may_be_empty = pose.is_empty();
            if !self.may_be_empty {
                pose.keep();
            }
            track.begin(&pose.rig, now);
            track.sampling(pose)
        });
        let is_prop = needs_program.is_none()
            && host.is_prop(entity)
            && host.get::<Transform>(entity).is_some();
        self.prop_node = None;
        let is_sampled = match (host.get::<Player>(entity), needs_program) {
            (Some(player), Some(needs_program)) => track.player(player, needs_program, evaluator),
            (Some(player), None) => {
                track.begin(player.own_rig(), now);
                track.player(player, true, evaluator);
                self.prop_node = player.prop_node().filter(|_| is_prop);
                false
            }
            (None, Some(_)) => false,
            (None, None) => return false,
        };
        if !is_sampled {
            track.lacks_partner(host.get::<Pose>(entity), is_prop);
        }
        let machine = host.get::<Machine>(entity);
        // One that is added later is found here, a step late, so that no step looks twice.
        self.is_watched = true;
        track.machine(machine);
        true
    }

    #[inline]
    fn keep_results(&mut self, host: &mut dyn AnyHost, now: Instant) {
        let Self { entity, ref mut track, .. } = *self;
        let mut place = host.get::<Transform>(entity).map_or(Transform::IDENTITY, |place| *place);
        match host.get::<Pose>(entity) {
            Some(pose) => {
                track.edits(pose);
                place = place.turned(pose.is_turned);
            }
            None => track
                .edits_without_pose(self.prop_node.map(|node| (node, std::mem::take(&mut place)))),
        }
        track.modifiers(host.get::<Modifiers>(entity));
        let scale = host.get::<TimeScale>(entity).map_or(1.0, |scale| scale.get());
        track.end(now, &place, scale);
    }
}

/// A change of state is left to the machine's notes, which tell why.
fn describe(event: &Event) -> Option<(Entity, EventKind, &str)> {
    match event {
        Event::Clip(entity, event) => Some(match event.kind {
            ClipEventKind::Point => (*entity, EventKind::Point, event.name()),
            ClipEventKind::Begin => (*entity, EventKind::Begin, event.name()),
            ClipEventKind::End => (*entity, EventKind::End, event.name()),
            ClipEventKind::Finished => (*entity, EventKind::Finished, event.clip.name()),
        }),
        Event::Motion(MotionEvent { entity, kind: MotionEventKind::Marker(name), .. }) => {
            Some(((*entity)?, EventKind::Marker, name))
        }
        _ => None,
    }
}
