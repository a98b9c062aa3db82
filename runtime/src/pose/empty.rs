//! A pose that holds no numbers, because its character is posed on the GPU.

use super::locals::Locals;
use super::matrices::Matrices;
use super::pose::{Pose, Stage};
use crate::math::Quad;

/// A pose that was needed in main memory stays for so many steps, so that one which is needed now and
/// then is not allocated each time.
const KEPT_FOR: u8 = 60;

impl Pose {
    /// Whether its numbers are [on the GPU](crate::OnGpu) alone. It then reads as the rest pose, so ask
    /// [`Animator::node_matrix`](crate::Animator::node_matrix) or
    /// [`Animator::read_pose`](crate::Animator::read_pose).
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.locals.blocks.is_empty()
    }

    /// Whether what its character shows must be worked out from its player.
    #[inline(always)]
    pub(crate) fn lacks_numbers(&self) -> bool {
        self.is_empty() || self.is_blank
    }

    #[inline(always)]
    pub(crate) fn quads(&self) -> &[Quad] {
        if self.is_empty() { self.rig.rest_pose().quads() } else { self.locals.quads() }
    }

    pub(crate) fn copy_locals_to(&self, copy: &mut Locals) {
        if self.is_empty() { copy.reset(&self.rig) } else { copy.copy_from(&self.locals) }
    }

    /// Has it hold its numbers, now and for the next steps.
    #[inline(always)]
    pub(crate) fn keep(&mut self) {
        self.kept_for = KEPT_FOR;
        if self.is_empty() {
            self.fill();
        }
    }

    /// Gives an empty pose its numbers. They are at rest until it is sampled, which will be soon.
    #[cold]
    pub(crate) fn fill(&mut self) {
        self.locals.reset(&self.rig);
        self.matrices = Matrices::at_rest(&self.rig);
        self.stage = Stage::Modified;
        self.is_overdue = true;
        self.is_blank = true;
    }

    pub(crate) fn release(&mut self) {
        self.locals = Locals::default();
        self.matrices = Matrices::default();
        self.is_just_sampled = false;
    }
}
