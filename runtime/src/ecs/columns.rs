//! Cuts an archetype's columns into chunks for threads.

use hecs::{ArchetypeColumnMut, Component};

/// The chunks of a column that an archetype may lack. Then every chunk is empty.
pub(super) fn chunks<'a, T: Component>(
    column: &'a mut Option<ArchetypeColumnMut<T>>,
    size: usize,
) -> impl FnMut() -> &'a mut [T] + Send + use<'a, T> {
    let mut chunks = column.as_deref_mut().unwrap_or_default().chunks_mut(size);
    move || chunks.next().unwrap_or_default()
}

/// How many of `count` entities to give a thread at a time.
///
/// Large chunks fill the lanes when a crowd plays many clips; several a thread even out the load.
pub(super) fn chunk_size(count: usize, threads: usize) -> usize {
    let chunks = if threads == 1 { 1 } else { 4 * threads };
    count.div_ceil(chunks).clamp(1, 4096).next_multiple_of(16)
}
