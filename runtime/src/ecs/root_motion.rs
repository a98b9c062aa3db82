//! The component that asks for root motion.

use crate::RootDelta;

/// Asks for the root motion of an entity's [`Player`](crate::Player): that of its base layer, blended.
///
/// Its clips must have been baked with root motion. The entity's `Transform` is then its place in
/// the world, and never a prop's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotion {
    /// The last step's root motion.
    pub delta: RootDelta,
    applied: bool,
}

impl RootMotion {
    /// Moves and turns the entity's `Transform`.
    pub fn applied() -> Self {
        Self { delta: RootDelta::default(), applied: true }
    }

    /// Leaves the entity where it is, for a character controller to read the delta.
    pub fn reported() -> Self {
        Self { applied: false, ..Self::applied() }
    }

    pub(super) fn is_applied(&self) -> bool {
        self.applied
    }
}
