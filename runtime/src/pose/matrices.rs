//! Where a pose keeps its model-space matrices.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::asset::{Block, Rig};
use crate::lazy::Lazy;
use crate::math::Matrix;

/// Model-space matrices, padded to whole blocks of nodes.
///
/// A step makes them as it finishes a pose. Before that they are made only if someone reads them,
/// so a closure that only edits local transforms does not pay for them twice. Most games read only
/// the skin of a pose that has one, so a step stores these beside a skin only if they were read.
#[derive(Default)]
pub(crate) struct Matrices {
    matrices: Lazy<Box<[Matrix]>>,
    were_read: AtomicBool,
}

impl Matrices {
    pub fn at_rest(rig: &Rig) -> Self {
        let mut matrices = vec![Matrix::IDENTITY; Block::QUADS * rig.layout().node_blocks()];
        matrices[..rig.node_count()].copy_from_slice(&rig.rest_pose().models);
        Self { matrices: Lazy::new(matrices.into()), were_read: false.into() }
    }

    #[inline(always)]
    pub fn get_or_make(&self, make: impl FnOnce(&mut [Matrix])) -> &[Matrix] {
        // Loading first keeps the line shared between threads that read one pose.
        if !self.were_read.load(Ordering::Relaxed) {
            self.were_read.store(true, Ordering::Relaxed);
        }
        self.matrices.get_or_finish(|matrices| make(matrices))
    }

    /// Those that are made, without counting them as read.
    #[inline(always)]
    pub fn last_made(&self) -> Option<&[Matrix]> {
        self.matrices.get().map(|matrices| &**matrices)
    }

    /// Whether anyone has read them since this was last asked.
    #[inline(always)]
    pub fn were_read(&mut self) -> bool {
        std::mem::take(self.were_read.get_mut())
    }

    /// Counts them as made, for the caller to write.
    #[inline(always)]
    pub fn overwrite(&mut self) -> &mut [Matrix] {
        self.matrices.finished_mut()
    }

    #[inline(always)]
    pub fn forget(&mut self) {
        self.matrices.unfinished_mut();
    }
}

impl Clone for Matrices {
    fn clone(&self) -> Self {
        Self { matrices: self.matrices.clone(), were_read: false.into() }
    }
}
