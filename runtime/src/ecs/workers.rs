//! Runs a step's work on rayon's threads, or on the calling one where that is quicker.

/// The threads that a step may use.
#[derive(Clone, Debug, Default)]
pub(super) struct Workers {
    #[cfg(feature = "parallel")]
    pub pool: Option<std::sync::Arc<rayon::ThreadPool>>,
}

#[cfg(feature = "parallel")]
impl Workers {
    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or_else(rayon::current_num_threads, |p| p.current_num_threads())
    }

    /// The calling thread's number in its pool.
    pub fn thread() -> usize {
        rayon::current_thread_index().unwrap_or(0)
    }

    /// Gives each of `jobs` to `work`, with one of `states`, each of which is one thread's.
    ///
    /// Pass one state to stay on this thread. Which state meets which job is not fixed, so
    /// anything ordered must be sorted afterwards. It allocates nothing inside the pool.
    pub fn share<S: Send, J>(
        &self,
        states: &mut [S],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut S, J) + Sync,
    ) {
        fn fork<S: Send>(states: &mut [S], run: &(impl Fn(&mut S) + Sync)) {
            match states {
                [] => {}
                [state] => run(state),
                _ => {
                    let (left, right) = states.split_at_mut(states.len() / 2);
                    rayon::join(|| fork(left, run), || fork(right, run));
                }
            }
        }

        if let [state] = states {
            return jobs.for_each(|job| work(state, job));
        }
        let jobs = std::sync::Mutex::new(jobs);
        let next = || jobs.lock().ok()?.next();
        let run = |state: &mut S| std::iter::from_fn(next).for_each(|job| work(state, job));
        match &self.pool {
            Some(pool) => pool.install(|| fork(states, &run)),
            None => fork(states, &run),
        }
    }
}

#[cfg(not(feature = "parallel"))]
impl Workers {
    pub fn count(&self) -> usize {
        1
    }

    pub fn thread() -> usize {
        0
    }

    pub fn share<S: Send, J>(
        &self,
        states: &mut [S],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut S, J) + Sync,
    ) {
        jobs.for_each(|job| work(&mut states[0], job));
    }
}

impl Workers {
    /// How many threads are worth waking for work that would take one about `nanoseconds`.
    pub fn worth(&self, nanoseconds: usize) -> usize {
        // Waking a sleeping thread and hearing back from it takes about half of this.
        const LEAST_SHARE: usize = 40_000;
        match nanoseconds / LEAST_SHARE {
            0 | 1 => 1,
            shares => shares.min(self.count()),
        }
    }
}
