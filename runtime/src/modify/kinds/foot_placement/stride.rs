//! What a character has done since its feet were last placed.

use crate::math::{Real, vec3};

/// Points and vectors are from the character's origin, in the world's axes.
pub(super) struct Stride<R> {
    /// Above zero in a lane that has a past. The others go straight to where they should be.
    pub is_live: R,
    pub seconds: R,
    /// How far its origin has moved, and how it has turned.
    pub shift: [R; 3],
    pub turn: [R; 4],
    /// Its own vertical, of unit length, and its scale along that.
    pub up: [R; 3],
    pub scale: R,
}

impl<R: Real> Stride<R> {
    /// The part of `vector` along the clips' floor.
    #[inline(always)]
    pub fn level(&self, vector: [R; 3]) -> [R; 3] {
        vec3::reject(vector, self.up)
    }

    /// How far it has risen.
    #[inline(always)]
    pub fn climb(&self) -> R {
        vec3::dot(self.shift, self.up)
    }
}

/// The nearest to `value` of the numbers from `a` to `b`, which may be in either order.
#[inline(always)]
pub(super) fn between<R: Real>(value: R, a: R, b: R) -> R {
    value.at_least(a.at_most(b)).at_most(a.at_least(b))
}
