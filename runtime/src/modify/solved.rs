//! What the CPU works out of the modifiers of a character that is posed on the GPU.

use crate::math::Quad;

/// The result of its first few modifiers: all up to the last that remembers anything.
#[derive(Debug, Default)]
pub(super) struct Solved {
    pub count: usize,
    /// The quads that they wrote, each with its number.
    pub quads: Vec<(u32, Quad)>,
}

impl Clone for Solved {
    fn clone(&self) -> Self {
        Self { count: self.count, quads: self.quads.clone() }
    }

    /// Keeps its list's room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        self.count = other.count;
        self.quads.clone_from(&other.quads);
    }
}
