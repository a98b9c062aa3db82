//! Awaiting a motion.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};

use super::event::Cancellation;
use super::handle::MotionHandle;
use super::registry::{Life, Registry};

type Outcome = Result<(), Cancellation>;

#[derive(Default)]
struct Waiting {
    outcome: Option<Outcome>,
    waker: Option<Waker>,
}

/// The futures that wait for each motion.
#[derive(Default)]
pub(super) struct Waiters(BTreeMap<MotionHandle, Vec<Arc<Mutex<Waiting>>>>);

impl Waiters {
    pub fn wait(
        &mut self,
        handle: MotionHandle,
        registry: &Registry,
    ) -> impl Future<Output = Outcome> + Send + Sync + Unpin + use<> {
        let outcome = outcome(handle, registry);
        let waiting = Arc::new(Mutex::new(Waiting { outcome, waker: None }));
        if outcome.is_none() {
            let futures = self.0.entry(handle).or_default();
            // Dropped futures are cleared out only when the list would grow, which keeps this quick.
            if futures.len() == futures.capacity() {
                futures.retain(|waiting| Arc::strong_count(waiting) > 1);
                futures.reserve(futures.len());
            }
            futures.push(waiting.clone());
        }
        std::future::poll_fn(move |context| {
            let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.waker = waiting.outcome.is_none().then(|| context.waker().clone());
            waiting.outcome.map_or(Poll::Pending, Poll::Ready)
        })
    }

    /// Ends the waits for motions that are no longer under way.
    pub fn review(&mut self, registry: &Registry) {
        self.0.retain(|&handle, futures| {
            outcome(handle, registry).map(|outcome| wake(futures, outcome)).is_none()
        });
    }

    pub fn resolve(&mut self, handle: MotionHandle, outcome: Outcome) {
        if let Some(futures) = self.0.remove(&handle) {
            wake(&futures, outcome);
        }
    }
}

impl Drop for Waiters {
    fn drop(&mut self) {
        self.0.values().for_each(|futures| wake(futures, Err(Cancellation::Gone)));
    }
}

/// `None` while the motion has yet to end.
fn outcome(handle: MotionHandle, registry: &Registry) -> Option<Outcome> {
    match registry.get(handle) {
        Some(record) => (record.life != Life::UnderWay).then_some(Ok(())),
        None => Some(Err(Cancellation::Gone)),
    }
}

fn wake(futures: &[Arc<Mutex<Waiting>>], outcome: Outcome) {
    for waiting in futures {
        let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.outcome = Some(outcome);
        let waker = waiting.waker.take();
        // An executor may poll from inside `wake`.
        drop(waiting);
        waker.into_iter().for_each(Waker::wake);
    }
}
