//! The ways to say which of an entity's modifiers is meant.

use std::marker::PhantomData;

/// Stands for one modifier of type `M`, in the [`Modifiers`](crate::Modifiers) that gave it out and in
/// every clone of that. Unlike a name, it takes no search.
pub struct ModifierHandle<M> {
    /// Among the names, whose order a reload leaves as it is.
    name: usize,
    kind: PhantomData<fn() -> M>,
}

impl<M> ModifierHandle<M> {
    pub(super) fn new(name: usize) -> Self {
        Self { name, kind: PhantomData }
    }
}

impl<M> Clone for ModifierHandle<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for ModifierHandle<M> {}

impl<M> std::fmt::Debug for ModifierHandle<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ModifierHandle({})", self.name)
    }
}

/// A modifier's name, its [`ModifierHandle`], or its index among those of type `M`, counted from 0 in
/// their order.
pub trait ModifierKey<M> {
    #[doc(hidden)]
    fn key(&self) -> Key<'_>;
}

/// It cannot be named outside the crate.
pub enum Key<'a> {
    Name(&'a str),
    Handle(usize),
    /// Among those of one type.
    Index(usize),
}

impl<M> ModifierKey<M> for &str {
    fn key(&self) -> Key<'_> {
        Key::Name(self)
    }
}

impl<M> ModifierKey<M> for &String {
    fn key(&self) -> Key<'_> {
        Key::Name(self)
    }
}

impl<M> ModifierKey<M> for ModifierHandle<M> {
    fn key(&self) -> Key<'_> {
        Key::Handle(self.name)
    }
}

impl<M> ModifierKey<M> for usize {
    fn key(&self) -> Key<'_> {
        Key::Index(*self)
    }
}
