//! Access to components by entity, from many threads at once.
//!
//! hecs has no safe way for threads to write scattered entities of one archetype, and gathering
//! values for one thread to write costs as much as the rest of a tween.
#![allow(unsafe_code)]

use std::num::NonZeroU64;

use hecs::{Component, Entity, PreparedQuery, PreparedView, World};

/// The components of the entities that one motion drives.
pub(crate) struct Reach<'a>(&'a World);

impl<'a> Reach<'a> {
    pub(super) fn new(world: &'a mut World) -> Self {
        Self(world)
    }

    /// # Safety
    /// While it lives, nothing else may use the components of the entities that it is asked for.
    pub(super) unsafe fn shared(world: &'a World) -> Self {
        Self(world)
    }

    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.0.contains(entity)
    }

    #[inline]
    pub fn get<C: Component>(&mut self, entity: NonZeroU64) -> Option<&mut C> {
        // SAFETY: both constructors leave these components to this value, which the result borrows.
        unsafe { self.0.get_unchecked::<&mut C>(Entity::from_bits(entity.get())?).ok() }
    }
}

/// Where each archetype keeps a component, remembered from step to step.
pub(super) struct Columns<C: Component>(PreparedQuery<&'static mut C>);

// SAFETY: its pointers are only read through a view, which sets them afresh from a borrowed world.
unsafe impl<C: Component> Send for Columns<C> {}
// SAFETY: nothing can be done with a shared reference to it.
unsafe impl<C: Component> Sync for Columns<C> {}

impl<C: Component> Columns<C> {
    pub fn new() -> Self {
        Self(PreparedQuery::new())
    }

    pub fn view<'a>(&'a mut self, world: &'a mut World) -> PreparedView<'a, &'static mut C> {
        self.0.view_mut(world)
    }
}
