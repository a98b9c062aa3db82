//! What happened in a step. Each event is triggered for observers and written as a message.

use animbake::{Event as StepEvent, MotionEventKind};
use bevy::prelude::*;

use crate::convert::to_bevy;

/// An entity's player crossed an event of a clip, or finished.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn footsteps(mut events: MessageReader<ClipEvent>) {
///     for event in events.read().filter(|event| event.name() == "footstep") {
///         println!("{} put down {}", event.entity, event.payload());
///     }
/// }
/// ```
#[derive(EntityEvent, Message, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct ClipEvent {
    /// The entity with the player.
    pub entity: Entity,
    /// What happened.
    #[deref]
    pub event: animbake::ClipEvent,
}

/// An entity's machine left or entered a state.
#[derive(EntityEvent, Message, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct StateEvent {
    /// The entity with the machine.
    pub entity: Entity,
    /// What happened.
    #[deref]
    pub event: animbake::StateEvent,
}

/// Something happened to a motion.
#[derive(EntityEvent, Message, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct MotionEvent {
    /// The entity that it is played on, or `Entity::PLACEHOLDER`.
    pub entity: Entity,
    /// What happened.
    #[deref]
    pub event: animbake::MotionEvent,
}

/// An entity that has been despawned, by an earlier event's observer say, gets no more. Only the end of
/// each of its motions is still written as a message, since a game may be waiting for that.
pub(crate) fn send(world: &mut World, events: &[StepEvent]) {
    world.flush();
    for event in events.iter().cloned() {
        match event {
            StepEvent::Clip(entity, event) if is_there(world, entity) => {
                send_one(world, ClipEvent { entity: to_bevy(entity), event });
            }
            StepEvent::State(entity, event) if is_there(world, entity) => {
                send_one(world, StateEvent { entity: to_bevy(entity), event });
            }
            StepEvent::Motion(event) => {
                let entity = event.entity.map_or(Entity::PLACEHOLDER, to_bevy);
                if event.entity.is_none_or(|entity| is_there(world, entity)) {
                    send_one(world, MotionEvent { entity, event });
                } else if let MotionEventKind::Finished | MotionEventKind::Cancelled(_) = event.kind
                {
                    world.write_message(MotionEvent { entity, event });
                }
            }
            _ => {}
        }
    }
}

fn is_there(world: &World, entity: animbake::host::Entity) -> bool {
    world.entities().contains_spawned(to_bevy(entity))
}

fn send_one<'a, E: Message + Clone + Event<Trigger<'a>: Default>>(world: &mut World, event: E) {
    world.write_message(event.clone());
    world.trigger(event);
    world.flush();
}
