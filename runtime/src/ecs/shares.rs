//! Shares the rows of an archetype among threads.

use arrayvec::ArrayVec;

use super::workers::Workers;
use crate::pose::MOST_LANES;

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
/// helps the one that has the most left.
struct Shares<R> {
    /// On the stack, so that a step allocates nothing. Threads past these start on the same shares.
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

    /// Half of what is left of a share: large chunks fill the lanes when a crowd plays many clips,
    /// and the small last ones let the threads finish together.
    ///
    /// The chunks are the same whichever thread takes them, so warm scratch memory always fits.
    fn take(&mut self, thread: usize) -> Option<R> {
        let own = thread % self.shares.len();
        let rows = match self.shares[own].count() {
            0 => self.shares.iter_mut().max_by_key(|rows| rows.count())?,
            _ => &mut self.shares[own],
        };
        let size = whole_batches((rows.count() / 2).max(self.smallest)).min(LARGEST);
        (rows.count() > 0).then(|| rows.cut(size.min(rows.count())))
    }
}

fn whole_batches(rows: usize) -> usize {
    rows.next_multiple_of(MOST_LANES)
}
