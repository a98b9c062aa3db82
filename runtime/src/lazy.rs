//! A value that its first reader finishes.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Unlike the standard library's, it can become unfinished again and keep its memory. Reading a
/// finished one takes no lock, which was measured to stall a step behind all its earlier writes.
#[derive(Debug)]
pub(crate) struct Lazy<T> {
    /// One of these two holds it.
    finished: OnceLock<T>,
    unfinished: Mutex<Option<T>>,
}

impl<T: Default> Lazy<T> {
    pub fn new(finished: T) -> Self {
        Self { finished: finished.into(), unfinished: Mutex::new(None) }
    }

    #[inline(always)]
    pub fn get_or_finish(&self, finish: impl FnOnce(&mut T)) -> &T {
        self.finished.get_or_init(|| {
            let mut unfinished = self.lock();
            finish(unfinished.get_or_insert_default());
            unfinished.take().unwrap_or_default()
        })
    }

    /// `None` unless it is finished.
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.finished.get()
    }

    /// Shows `read` the value as it stands.
    pub fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        let unfinished = self.lock();
        read(unfinished.as_ref().unwrap_or_else(|| self.finished.wait()))
    }

    /// Counts it as finished, for the caller to write.
    #[inline(always)]
    pub fn finished_mut(&mut self) -> &mut T {
        if self.finished.get_mut().is_none() {
            self.finished = self.unfinished().take().unwrap_or_default().into();
        }
        self.finished.get_mut().expect("it was just set")
    }

    /// Leaves it to its next reader to finish.
    #[inline(always)]
    pub fn unfinished_mut(&mut self) -> &mut T {
        if let Some(finished) = self.finished.take() {
            *self.unfinished() = Some(finished);
        }
        self.unfinished().get_or_insert_default()
    }

    fn lock(&self) -> MutexGuard<'_, Option<T>> {
        self.unfinished.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    fn unfinished(&mut self) -> &mut Option<T> {
        self.unfinished.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Clone + Default> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        let unfinished =
            || Self { finished: OnceLock::new(), unfinished: Some(self.peek(T::clone)).into() };
        self.get().map_or_else(unfinished, |finished| Self::new(finished.clone()))
    }
}
