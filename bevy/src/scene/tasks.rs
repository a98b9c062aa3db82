//! Shares batches of work with Bevy's compute pool.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::ComputeTaskPool;

/// One task for each thread takes batches until none is left, and so does the caller. Bevy's `par_iter`
/// would allocate a task for each batch, and leave one of two cores idle.
pub(super) fn for_each<T>(
    batches: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let pool = ComputeTaskPool::get();
    let tasks = pool.thread_num().min(batches.len().saturating_sub(1));
    let batches = Mutex::new(batches);
    let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let run = || std::iter::from_fn(&next).for_each(&work);
    if tasks == 0 {
        return run();
    }
    pool.scope(|scope| {
        (0..tasks).for_each(|_| scope.spawn(async { run() }));
        run();
    });
}
