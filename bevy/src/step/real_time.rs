//! The second clock: entities that go on while virtual time is paused or slowed.
//!
//! Their motions are a group of their own. Their players are stepped by a second animator, and are held
//! still during the main step.

use animbake::{Events, MotionGroup, MotionHandle, Snapshot};
use bevy::prelude::*;

use super::hooks::Hooks;
use super::players::Players;
use crate::convert::from_bevy;
use crate::{Host, Player, RootMotion, TimeScale};

/// Has an entity and all its descendants go by `Time<Real>`: their motions, clips and machines.
///
/// They play on while `Time<Virtual>` is paused or slowed, and a restore leaves them alone. They step once
/// a frame, also under [`AnimbakePlugin::fixed`](crate::AnimbakePlugin::fixed).
///
/// ```no_run
/// use bevy::prelude::*;
/// use bevy_animbake::motion::{SCALE, tween};
/// use bevy_animbake::prelude::*;
///
/// fn pause(mut commands: Commands, mut time: ResMut<Time<Virtual>>) {
///     time.pause();
///     commands.spawn((RealTime, Transform::IDENTITY)).play_motion(tween(SCALE).to([2.0; 3], secs(0.3)));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Default)]
#[type_path = "bevy_animbake"]
pub struct RealTime;

const GROUP: MotionGroup = MotionGroup(u8::MAX);

type Runtime = animbake::Animator<Host>;

pub(super) struct RealClock {
    roots: QueryState<Entity, With<RealTime>>,
    /// Those roots and their descendants.
    entities: Vec<Entity>,
    /// Those that it has put in its group, each with an entity that it drives.
    motions: Vec<(MotionHandle, Entity)>,
    /// The group is stepped only while it has something to move, report or free.
    steps_due: u8,
    pub animator: animbake::Animator<Players>,
    /// Each is recorded by the animator that steps it.
    recorded: Vec<Recorded>,
    players: Players,
    pub hooks: Hooks,
    /// What the main step would have overwritten.
    held: Vec<(Entity, TimeScale, Option<RootMotion>)>,
    before_restore: Snapshot,
}

struct Recorded {
    entity: Entity,
    name: String,
    span: animbake::Time,
    is_real: bool,
}

impl RealClock {
    pub fn new(world: &mut World) -> Self {
        Self {
            roots: world.query_filtered(),
            entities: Vec::new(),
            motions: Vec::new(),
            steps_due: 0,
            animator: animbake::Animator::for_host(),
            recorded: Vec::new(),
            players: Players::new(world),
            hooks: Hooks::default(),
            held: Vec::new(),
            before_restore: Snapshot::default(),
        }
    }

    /// Finds what goes by real time now. The calls below go by what it found.
    pub fn gather(&mut self, animator: &mut Runtime, world: &World) {
        self.entities.clear();
        self.entities.extend(self.roots.iter(world));
        let mut next = 0;
        while let Some(&entity) = self.entities.get(next) {
            let children = world.get::<Children>(entity).into_iter().flatten();
            self.entities.extend(children.filter(|&&own| world.get::<RealTime>(own).is_none()));
            next += 1;
        }
        let has_player = |&&entity: &&Entity| world.get::<Player>(entity).is_some();
        self.players.entities.clear();
        self.players.entities.extend(self.entities.iter().filter(has_player));
        self.hand_over_recordings(animator, world);

        // Those of a despawned entity stay, so that their end is reported while the game is paused.
        self.motions.retain(|&(motion, entity)| {
            let is_gone = world.get_entity(entity).is_err();
            if !is_gone {
                animator.motions(motion).set_group(MotionGroup(0));
            }
            is_gone && animator.status(motion).is_some()
        });
        for &entity in &self.entities {
            let mut motions = animator.motions(from_bevy(entity));
            if !motions.handles().is_empty() {
                self.motions
                    .extend(motions.set_group(GROUP).handles().iter().map(|&own| (own, entity)));
            }
        }
        if !self.motions.is_empty() {
            animator.set_group_separate(GROUP, true);
            animator.set_group_captured(GROUP, false);
            self.steps_due = 2;
        }
    }

    pub fn record(&mut self, main: &mut Runtime, entity: Entity, name: &str, span: animbake::Time) {
        let is_real = self.recorded.iter().any(|own| own.entity == entity && own.is_real);
        self.recorded.retain(|own| own.entity != entity);
        self.recorded.push(Recorded { entity, name: name.into(), span, is_real });
        match is_real {
            true => self.animator.record(from_bevy(entity), name, span),
            false => main.record(from_bevy(entity), name, span),
        }
    }

    pub fn stop_recording(&mut self, main: &mut Runtime, entity: Entity) {
        self.recorded.retain(|own| own.entity != entity);
        self.animator.stop_recording(from_bevy(entity));
        main.stop_recording(from_bevy(entity));
    }

    /// One that has changed clocks starts afresh on the other.
    fn hand_over_recordings(&mut self, main: &mut Runtime, world: &World) {
        self.recorded.retain(|own| world.entities().contains(own.entity));
        for Recorded { entity, name, span, is_real } in &mut self.recorded {
            let id = from_bevy(*entity);
            match (std::mem::replace(is_real, self.players.entities.contains(entity)), *is_real) {
                (false, true) => {
                    main.stop_recording(id);
                    self.animator.record(id, name, *span);
                }
                (true, false) => {
                    self.animator.stop_recording(id);
                    main.record(id, name, *span);
                }
                _ => {}
            }
        }
    }

    /// The events of players, and then those of motions, which win over clips.
    pub fn step(
        &mut self,
        animator: &mut Runtime,
        host: &mut Host,
        span: animbake::Time,
    ) -> [Option<Events>; 2] {
        let of_players = self.players.visit(host.world(), |own| self.animator.step(own, span));
        of_players.iter().for_each(|events| self.hooks.run(animator, host, events));
        let is_due = self.steps_due > 0;
        self.steps_due = self.steps_due.saturating_sub(1);
        [of_players, is_due.then(|| animator.step_group(host, GROUP, span))]
    }

    /// Stops its players' time until [`release`](Self::release).
    pub fn hold(&mut self, world: &mut World) {
        for &id in &self.players.entities {
            let mut entity = world.entity_mut(id);
            let root_motion = entity.get::<RootMotion>().cloned();
            let mut scale = entity.entry().or_insert_with(|| TimeScale::new(1.0));
            self.held.push((id, scale.get().clone(), root_motion));
            scale.get_mut().bypass_change_detection().set(0.0);
        }
    }

    pub fn release(&mut self, world: &mut World) {
        for (entity, scale, root_motion) in self.held.drain(..) {
            // A callback may have set another scale.
            if let Some(mut own) = world.get_mut::<TimeScale>(entity).filter(|own| own.get() == 0.0)
            {
                *own = scale;
            }
            if let Some((mut own, held)) = world.get_mut::<RootMotion>(entity).zip(root_motion) {
                *own = held;
            }
        }
    }

    /// Restores all but its own players.
    pub fn restore_others(&mut self, animator: &mut Runtime, host: &mut Host, snapshot: &Snapshot) {
        self.players
            .visit(host.world(), |own| self.animator.capture(own, &mut self.before_restore));
        animator.restore(host, snapshot);
        self.players.visit(host.world(), |own| self.animator.restore(own, &self.before_restore));
    }
}
