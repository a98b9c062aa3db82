//! Finds one type of component for many entities in a row.

use std::marker::PhantomData;

use crate::entity::Entity;
use crate::motions::property::Components;

/// A cache of where each of hecs's archetypes keeps `C`. hecs fills it, and makes it again when the
/// world has gained an archetype or is another. It makes single tweens twice as fast.
pub(super) struct ViewCache<C: Send + Sync + 'static> {
    #[cfg(feature = "ecs")]
    query: hecs::PreparedQuery<&'static mut C>,
    component: PhantomData<C>,
}

#[cfg(feature = "ecs")]
#[allow(unsafe_code, reason = "an animator must be `Send`, and hecs's prepared query is not")]
// SAFETY: its pointers are only read through a view, which sets them afresh from a borrowed world.
unsafe impl<C: Send + Sync + 'static> Send for ViewCache<C> {}
#[cfg(feature = "ecs")]
#[allow(unsafe_code, reason = "an animator must be `Sync`, and hecs's prepared query is not")]
// SAFETY: nothing can be done with a shared reference to it.
unsafe impl<C: Send + Sync + 'static> Sync for ViewCache<C> {}

pub(super) enum View<'a, C: Send + Sync + 'static> {
    #[cfg(feature = "ecs")]
    Hecs(hecs::PreparedView<'a, &'static mut C>),
    Host(&'a mut dyn Components, PhantomData<C>),
}

impl<C: Send + Sync + 'static> ViewCache<C> {
    pub fn new() -> Self {
        Self {
            #[cfg(feature = "ecs")]
            query: hecs::PreparedQuery::new(),
            component: PhantomData,
        }
    }

    pub fn view<'a>(&'a mut self, world: &'a mut dyn Components) -> View<'a, C> {
        #[cfg(feature = "ecs")]
        if (&*world as &dyn std::any::Any).is::<hecs::World>() {
            let world =
                (world as &mut dyn std::any::Any).downcast_mut().expect("it was just asked");
            return View::Hecs(self.query.view_mut(world));
        }
        View::Host(world, PhantomData)
    }
}

impl<C: Send + Sync + 'static> View<'_, C> {
    #[inline(always)]
    pub fn get(&mut self, entity: Entity) -> Option<&mut C> {
        match self {
            #[cfg(feature = "ecs")]
            Self::Hecs(view) => view.get_mut(entity),
            Self::Host(world, _) => world.get(entity),
        }
    }
}
