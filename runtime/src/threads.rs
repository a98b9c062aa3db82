//! Shares a step's work among threads, or keeps it on the calling one where that is quicker.

use std::sync::{Arc, Mutex};

use arrayvec::ArrayVec;

use crate::panics;

/// A pool of threads for a step to work on, such as an engine's own.
///
/// Give it to [`Animator::on_threads`](crate::Animator::on_threads). Results do not depend on it.
pub trait Threads: Send + Sync + 'static {
    /// How many calls it can run at once.
    fn count(&self) -> usize;

    /// Calls `work` so many `times`, at once if it can, and returns when every call has.
    fn run(&self, times: usize, work: &(dyn Fn() + Sync));
}

/// A rayon pool, or else the one that it is called from. It allocates nothing inside the pool.
#[cfg(feature = "rayon")]
pub(crate) struct Rayon(pub Option<Arc<rayon::ThreadPool>>);

#[cfg(feature = "rayon")]
impl Threads for Rayon {
    fn count(&self) -> usize {
        self.0.as_ref().map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    fn run(&self, times: usize, work: &(dyn Fn() + Sync)) {
        fn fork(times: usize, work: &(dyn Fn() + Sync)) {
            match times {
                0 | 1 => work(),
                _ => _ = rayon::join(|| fork(times / 2, work), || fork(times - times / 2, work)),
            }
        }
        match &self.0 {
            Some(pool) => pool.install(|| fork(times, work)),
            None => fork(times, work),
        }
    }
}

/// The threads that a step may use, if any.
pub(crate) struct Pool(pub Option<Arc<dyn Threads>>);

#[allow(clippy::derivable_impls, reason = "it is only without rayon")]
impl Default for Pool {
    fn default() -> Self {
        #[cfg(feature = "rayon")]
        return Self(Some(Arc::new(Rayon(None))));
        #[cfg(not(feature = "rayon"))]
        Self(None)
    }
}

/// Some rows of one or several columns.
pub(crate) trait Rows: Send + Sized {
    fn count(&self) -> usize;
    /// Takes so many from the front.
    fn cut(&mut self, count: usize) -> Self;
}

/// The most rows that a thread takes at a time, which bounds its working memory.
pub(crate) const LARGEST_CHUNK: usize = 16_384;
/// Chunks are a multiple of the widest batch.
const CHUNK_STEP: usize = 16;

impl Pool {
    /// How many threads are worth waking for work that would take one about `nanoseconds`.
    #[inline]
    pub fn worth(&self, nanoseconds: usize) -> usize {
        // Waking a sleeping thread and hearing back from it takes about half of this.
        const LEAST_SHARE: usize = 40_000;
        match (&self.0, nanoseconds / LEAST_SHARE) {
            (Some(threads), shares @ 2..) => shares.min(threads.count()).max(1),
            _ => 1,
        }
    }

    /// Gives all of `rows`, each of which takes about `nanoseconds`, to `work` in chunks.
    ///
    /// It uses a thread for each of `states`. Which state meets which rows is not fixed, so anything
    /// ordered must be sorted afterwards.
    #[inline]
    pub fn share<S: Send, R: Rows>(
        &self,
        states: &mut [S],
        mut rows: R,
        nanoseconds: usize,
        work: impl Fn(&mut S, R) + Sync,
    ) {
        let (Some(threads), count @ 2..) = (&self.0, states.len()) else {
            while rows.count() > LARGEST_CHUNK {
                work(&mut states[0], rows.cut(LARGEST_CHUNK));
            }
            return work(&mut states[0], rows);
        };
        share_among(&**threads, count, states, rows, nanoseconds, &work);
    }
}

#[inline(never)]
fn share_among<S: Send, R: Rows>(
    threads: &dyn Threads,
    count: usize,
    states: &mut [S],
    rows: R,
    nanoseconds: usize,
    work: &(dyn Fn(&mut S, R) + Sync),
) {
    let shares = Mutex::new(Shares::new(rows, count, nanoseconds));
    let states = Mutex::new(states.iter_mut());
    let panic = Mutex::new(None);
    threads.run(count, &|| {
        let Some(state) = states.lock().ok().and_then(|mut states| states.next()) else { return };
        let next = || shares.lock().ok()?.take(thread_number());
        let outcome = panics::catch(|| std::iter::from_fn(next).for_each(|rows| work(state, rows)));
        if let (Err(caught), Ok(mut first)) = (outcome, panic.lock()) {
            first.get_or_insert(caught);
        }
    });
    if let Ok(Some(panic)) = panic.into_inner() {
        panics::pass_on(panic);
    }
}

/// Counts the threads that have asked, so those of one pool have numbers in a row.
fn thread_number() -> usize {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static NUMBER: usize = NEXT.fetch_add(1, Relaxed));
    NUMBER.with(|number| *number)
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
            let size = (rows.count() / left).next_multiple_of(CHUNK_STEP);
            shares.push(rows.cut(size.min(rows.count())));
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
        let size = (rows.count() / 2).max(self.smallest).next_multiple_of(CHUNK_STEP);
        (rows.count() > 0).then(|| rows.cut(size.min(LARGEST_CHUNK).min(rows.count())))
    }
}

impl<T: Send> Rows for &mut [T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn cut(&mut self, count: usize) -> Self {
        self.split_off_mut(..count).unwrap_or_default()
    }
}
