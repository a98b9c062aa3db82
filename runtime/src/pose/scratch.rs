//! Working memory for the kernels, which grows to fit and is then reused.

use bytemuck::{Pod, Zeroable};

use super::lanes::Lanes;

/// Aligned, so that no vector crosses a cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([f32; 16]);

/// Memory that holds quads of lanes, of any width. It keeps its contents as it grows.
#[derive(Clone, Default)]
pub(super) struct Area(Vec<Line>);

/// Four cells.
pub(super) type Cells<L> = [<L as Lanes>::Cell; 4];

impl Area {
    #[inline(always)]
    pub fn quads<L: Lanes>(&mut self, count: usize) -> &mut [Cells<L>] {
        let lines = (count * size_of::<Cells<L>>()).div_ceil(size_of::<Line>());
        if self.0.len() < lines {
            self.grow(lines);
        }
        &mut bytemuck::cast_slice_mut(&mut self.0[..lines])[..count]
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        self.0.resize(lines, Line::zeroed());
    }
}

/// What evaluating ops needs besides the place for the result.
#[derive(Default)]
pub(super) struct Spare {
    pub layer: Area,
    pub clip: Area,
    /// Two rows of a clip, and then a factor for each rotation.
    pub words: Area,
    /// What a walk down the hierarchy keeps for children.
    pub parents: Area,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// The local pose that a batch comes to.
    pub result: Area,
    /// The recipe that every lane of a batch had, if that batch was its last use.
    used_for: Option<u64>,
    pub spare: Spare,
}

impl Scratch {
    /// Starts a use, and tells whether the last one was for the same `recipe`. Every use begins so.
    #[inline(always)]
    pub fn begin(&mut self, recipe: Option<u64>) -> bool {
        std::mem::replace(&mut self.used_for, recipe) == recipe && recipe.is_some()
    }
}

#[cfg(feature = "ecs")]
impl Scratch {
    /// Grows to be as large as `other`.
    pub fn match_size(&mut self, other: &mut Self) {
        for (own, other) in self.areas().into_iter().zip(other.areas()) {
            own.grow(own.0.len().max(other.0.len()));
        }
    }

    fn areas(&mut self) -> [&mut Area; 5] {
        let Spare { layer, clip, words, parents } = &mut self.spare;
        [&mut self.result, layer, clip, words, parents]
    }
}
