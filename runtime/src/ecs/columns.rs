//! Cuts an archetype's columns into chunks for threads.

use std::any::TypeId;

use arrayvec::ArrayVec;
use hecs::{Archetype, ArchetypeColumnMut, Component};

use super::workers::Workers;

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

/// Some rows of several columns.
pub(super) trait Rows: Send + Sized {
    fn count(&self) -> usize;
    /// Takes so many from the front.
    fn cut(&mut self, count: usize) -> Self;
}

/// The most rows that a thread takes at a time, which bounds its working memory.
const LARGEST: usize = 16_384;

impl Workers {
    /// Gives all of `rows`, each of which takes about `nanoseconds`, to `work` in chunks.
    pub fn share_rows<S: Send, R: Rows>(
        &self,
        states: &mut [S],
        mut rows: R,
        nanoseconds: usize,
        work: impl Fn(&mut S, R) + Sync,
    ) {
        if let [state] = states {
            while rows.count() > 0 {
                work(state, rows.cut(rows.count().min(LARGEST)));
            }
            return;
        }
        let mut shares = Shares::new(rows, states.len(), nanoseconds);
        self.share(states, std::iter::from_fn(|| shares.take(Self::thread())), work);
    }
}

/// Each thread has the same rows from step to step, since they are in its caches. One that runs out
/// helps another from the far end.
struct Shares<R> {
    shares: ArrayVec<R, 64>,
    smallest: usize,
}

impl<R: Rows> Shares<R> {
    fn new(mut rows: R, threads: usize, nanoseconds: usize) -> Self {
        let mut shares = ArrayVec::new();
        for left in (1..=threads.min(shares.capacity())).rev() {
            shares.push(rows.cut(whole_batches(rows.count() / left).min(rows.count())));
        }
        // A chunk of 3 µs is still worth the lock.
        Self { shares, smallest: 3_000usize.div_ceil(nanoseconds) }
    }

    /// Half of what is left: large chunks fill the lanes when a crowd plays many clips, and the
    /// small last ones let the threads finish together.
    fn take(&mut self, thread: usize) -> Option<R> {
        let size = |rows: &R| {
            whole_batches((rows.count() / 2).max(self.smallest)).min(LARGEST).min(rows.count())
        };
        let own = thread % self.shares.len();
        if let Some(own) = self.shares.get_mut(own).filter(|own| own.count() > 0) {
            return Some(own.cut(size(own)));
        }
        let other = self
            .shares
            .iter_mut()
            .filter(|rows| rows.count() > 0)
            .max_by_key(|rows| rows.count())?;
        let front = other.cut(other.count() - size(other));
        Some(std::mem::replace(other, front))
    }
}

fn whole_batches(rows: usize) -> usize {
    rows.next_multiple_of(16)
}
