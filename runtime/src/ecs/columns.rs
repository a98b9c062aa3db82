//! Borrows an archetype's columns, and cuts them into chunks.

use std::any::TypeId;

use hecs::{Archetype, ArchetypeColumnMut, Component};

/// Among a few components, this is several times quicker than hecs's search.
#[inline(always)]
pub(super) fn has<T: Component>(archetype: &Archetype) -> bool {
    archetype.component_types().any(|id| id == TypeId::of::<T>())
}

#[inline(always)]
pub(super) fn borrow<T: Component>(archetype: &Archetype) -> Option<ArchetypeColumnMut<'_, T>> {
    has::<T>(archetype).then(|| archetype.get::<&mut T>())?
}

/// A column that the archetype lacks is empty.
pub(super) fn column<'a, T: Component>(
    column: &'a mut Option<ArchetypeColumnMut<T>>,
) -> &'a mut [T] {
    column.as_deref_mut().unwrap_or_default()
}

/// Takes the next chunk from the front of `column`. An empty column gives empty chunks.
pub(super) fn cut<'a, T>(column: &mut &'a mut [T], size: usize) -> &'a mut [T] {
    column.split_off_mut(..size).unwrap_or_default()
}
