//! Where a pose keeps its model-space matrices.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::asset::{Block, Rig};
use crate::math::Matrix;

/// Model-space matrices, padded to whole blocks of nodes.
///
/// A step makes them as it finishes a pose. Before that they are made only if someone reads them,
/// so a closure that only edits local transforms does not pay for them twice. Most games read only
/// the skin of a pose that has one, so a step stores these beside a skin only if they were read.
#[derive(Default)]
pub(crate) struct Matrices {
    made: OnceLock<Box<[Matrix]>>,
    /// Their memory, while they are not made.
    spare: Mutex<Box<[Matrix]>>,
    were_read: AtomicBool,
}

impl Matrices {
    pub fn at_rest(rig: &Rig) -> Self {
        let mut matrices = vec![Matrix::IDENTITY; Block::QUADS * rig.layout().node_blocks()];
        matrices[..rig.node_count()].copy_from_slice(&rig.rest_pose().models);
        Self { made: matrices.into_boxed_slice().into(), ..Self::default() }
    }

    #[inline(always)]
    pub fn get_or_make(&self, make: impl FnOnce(&mut [Matrix])) -> &[Matrix] {
        // Loading first keeps the line shared between threads that read one pose.
        if !self.were_read.load(Ordering::Relaxed) {
            self.were_read.store(true, Ordering::Relaxed);
        }
        self.made.get_or_init(|| {
            let mut matrices = std::mem::take(&mut *self.lock_spare());
            make(&mut matrices);
            matrices
        })
    }

    /// Whether anyone has read them since this was last asked.
    #[inline(always)]
    pub fn were_read(&mut self) -> bool {
        std::mem::take(self.were_read.get_mut())
    }

    /// Counts them as made, for the caller to write.
    #[inline(always)]
    pub fn overwrite(&mut self) -> &mut [Matrix] {
        if self.made.get_mut().is_none() {
            self.made = std::mem::take(self.spare()).into();
        }
        self.made.get_mut().map_or(&mut [], |made| made)
    }

    #[inline(always)]
    pub fn forget(&mut self) {
        if let Some(made) = self.made.take() {
            *self.spare() = made;
        }
    }

    fn lock_spare(&self) -> MutexGuard<'_, Box<[Matrix]>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    fn spare(&mut self) -> &mut Box<[Matrix]> {
        self.spare.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Matrices {
    fn clone(&self) -> Self {
        let spare = self.lock_spare().clone();
        // With no spare memory they are made, or another thread is making them, or there are none.
        let made = spare.is_empty().then(|| self.made.get_or_init(Box::default).clone());
        let made = made.map_or_else(OnceLock::new, OnceLock::from);
        Self { made, spare: Mutex::new(spare), ..Self::default() }
    }
}
