//! A ground that only root motion moves, for the feet of a matched character.
//!
//! A platform, a teleport or a wall then does not drag them.

use crate::math::{Quad, Transform};

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Treadmill {
    /// How far the character has gone along x and z since its feet were last placed.
    pub shift: [f32; 2],
    /// Its model's +z there, of unit length.
    pub front: [f32; 2],
    /// The rows of a matrix, which gives how far to move a foot from its x and z in model space. It
    /// changes the length and the way of a stride.
    pub warp: Quad,
    /// How far the hips may sink to keep a foot locked, as a share of the usual.
    pub stoop: f32,
}

impl Treadmill {
    pub const START: Self = Self { shift: [0.0; 2], front: [0.0, 1.0], warp: [0.0; 4], stoop: 1.0 };

    #[inline(always)]
    pub(super) fn place(&self) -> Transform {
        let ([x, z], [sin, cos]) = (self.shift, self.front);
        // Each form of the half angle is precise where the other is not.
        let [y, w] = if cos > 0.0 { [sin, 1.0 + cos] } else { [1.0 - cos, sin] };
        let factor = (y * y + w * w).sqrt().recip();
        Transform::new([x, 0.0, z], [0.0, y * factor, 0.0, w * factor], [1.0; 3])
    }
}
