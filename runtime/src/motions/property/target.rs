//! Where a motion finds the components that it drives.

use std::any::{Any, TypeId, type_name};

use crate::entity::Entity;
use crate::math::Transform;
use crate::pose::Pose;

/// A type of component that a motion asks its [`Host`](crate::host::Host) for.
#[derive(Clone, Copy, Debug)]
pub struct ComponentType {
    id: TypeId,
    name: fn() -> &'static str,
    erase: fn(*mut u8) -> *mut dyn Any,
    /// hecs finds a component by its static type alone, which is known only here.
    #[cfg(feature = "ecs")]
    pub(crate) in_hecs: fn(&mut hecs::World, Entity) -> Option<&mut dyn Any>,
}

impl ComponentType {
    /// That of `C`.
    pub const fn of<C: Send + Sync + 'static>() -> Self {
        Self {
            id: TypeId::of::<C>(),
            name: type_name::<C>,
            erase: |pointer| pointer.cast::<C>(),
            #[cfg(feature = "ecs")]
            in_hecs: |world, entity| Some(world.query_one_mut::<&mut C>(entity).ok()?),
        }
    }

    /// Whether it is `C`.
    #[inline]
    pub fn is<C: 'static>(&self) -> bool {
        self.id == TypeId::of::<C>()
    }

    /// The component in `row` of `column`, if they are of this type.
    #[inline]
    pub fn pick<'a, C: 'static>(&self, column: &'a mut [C], row: usize) -> Option<&'a mut dyn Any> {
        Some(column.get_mut(row).filter(|_| self.is::<C>())?)
    }

    /// Its id.
    #[inline]
    pub fn id(&self) -> TypeId {
        self.id
    }

    /// Its name, for messages.
    pub fn name(&self) -> &'static str {
        (self.name)()
    }

    /// A pointer to such a component as one to `dyn Any`, for a host that stores components untyped.
    #[inline]
    pub fn as_any(&self, pointer: *mut u8) -> *mut dyn Any {
        (self.erase)(pointer)
    }
}

/// What motions need of a host.
pub(crate) trait Components: Any {
    fn contains(&self, entity: Entity) -> bool;
    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any>;
    fn leader(
        &mut self,
        leader: Entity,
        follower: Entity,
        kind: &ComponentType,
    ) -> Option<&dyn Any>;
    fn was_cleared(&mut self) -> bool;
}

impl dyn Components {
    #[inline]
    pub fn get<C: Send + Sync + 'static>(&mut self, entity: Entity) -> Option<&mut C> {
        self.component(entity, const { &ComponentType::of::<C>() })?.downcast_mut()
    }

    #[inline]
    pub fn get_leader<C: Send + Sync + 'static>(
        &mut self,
        leader: Entity,
        follower: Entity,
    ) -> Option<&C> {
        self.leader(leader, follower, const { &ComponentType::of::<C>() })?.downcast_ref()
    }
}

/// Where the leaves of one motion find their components.
pub(crate) struct Target<'a> {
    pub source: Source<'a>,
    pub entity: Option<Entity>,
}

pub(crate) enum Source<'a> {
    One(&'a mut dyn Any),
    World(&'a mut dyn Components),
    /// Only what clips have just written for these entities, which are in order: a character's pose, or
    /// a prop's transform.
    OverClips(&'a mut dyn Components, &'a [Entity]),
}

impl<'a> Target<'a> {
    /// One value, whichever entity a part names.
    pub fn one(value: &'a mut dyn Any) -> Self {
        Self { source: Source::One(value), entity: None }
    }

    #[inline]
    pub fn get<C: Send + Sync + 'static>(&mut self) -> Option<&mut C> {
        match &mut self.source {
            Source::One(component) => component.downcast_mut(),
            Source::World(world) => world.get(self.entity?),
            Source::OverClips(world, entities) => {
                let entity = self.entity.filter(|entity| entities.binary_search(entity).is_ok())?;
                let written = match world.get::<Pose>(entity) {
                    Some(_) => TypeId::of::<Pose>(),
                    None => TypeId::of::<Transform>(),
                };
                world.get(entity).filter(|_| written == TypeId::of::<C>())
            }
        }
    }
}
