//! The parts of a motion that need a world: callbacks, and naming an entity.

use std::sync::Arc;

use hecs::{Component, Entity, World};

use crate::motion::tree::{Kind, Size};
use crate::motion::{Motion, Tween, Value};
use crate::{Animator, Time};

type Callback = dyn Fn(&mut Animator, &mut World, Option<Entity>) + Send + Sync;

/// What a cue holds.
pub(super) struct Call(pub Box<Callback>);

/// Calls `callback` at the end of each step that plays over it, in either direction.
///
/// It gets the entity that this part is played on, and may start and cancel motions and change the
/// world. Seeking does not call it, and neither does a [`Timeline`](crate::motion::Timeline).
pub fn call(
    callback: impl Fn(&mut Animator, &mut World, Option<Entity>) + Send + Sync + 'static,
) -> Motion {
    Motion::new(Kind::Cue(Arc::new(Call(Box::new(callback)))), Time::ZERO, Size::default())
}

impl Motion {
    /// Drives `entity`, whichever the whole is played on. Despawning it cancels the whole.
    pub fn on(self, entity: Entity) -> Self {
        self.and_then(|inner| {
            let (duration, size) = (inner.duration, inner.size);
            let size = Size { names_entities: true, needs_entity: false, ..size };
            Self::new(Kind::On(entity.to_bits(), inner), duration, size)
        })
    }
}

impl<C: Component, V: Value> Tween<C, V> {
    /// See [`Motion::on`].
    pub fn on(self, entity: Entity) -> Motion {
        Motion::from(self).on(entity)
    }
}
