//! What the CPU works out of the modifiers of a character that is posed on the GPU.

use smallvec::SmallVec;

use super::kinds::Plantings;
use crate::math::Quad;

/// The result of its first few modifiers: all up to the last that remembers anything.
#[derive(Debug, Default)]
pub(super) struct Solved {
    pub count: usize,
    /// The quads that they wrote, each with its number.
    pub quads: SmallVec<[(u32, Quad); 2]>,
    /// What is left to do to the legs, if the last of them places feet.
    pub plantings: Option<Box<Plantings>>,
}

impl Solved {
    /// Keeps its room.
    #[inline]
    pub fn start(&mut self, count: usize) {
        self.count = count;
        self.quads.clear();
        self.plantings.iter_mut().for_each(|plantings| plantings.clear());
    }
}

impl Clone for Solved {
    fn clone(&self) -> Self {
        Self { count: self.count, quads: self.quads.clone(), plantings: self.plantings.clone() }
    }

    /// Keeps its lists' room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        self.count = other.count;
        self.quads.clone_from(&other.quads);
        self.plantings.clone_from(&other.plantings);
    }
}
