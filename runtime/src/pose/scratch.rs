//! Working memory for the kernels, which grows to fit and is then reused.

use bytemuck::{Pod, Zeroable};

use super::lanes::Lanes;

/// Aligned, so that no vector crosses a cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; 16]);

/// Memory that holds quads of lanes, of any width. What it holds between uses means nothing.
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
        &mut bytemuck::cast_slice_mut(&mut self.0)[..count]
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        self.0.resize(lines, Line::zeroed());
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    /// The local pose that a batch comes to.
    pub result: Area,
    pub layer: Area,
    pub clip: Area,
    /// Two rows of a clip.
    pub words: Area,
    /// What a walk down the hierarchy keeps for children.
    pub parents: Area,
}

impl Scratch {
    /// Grows to be as large as `other`.
    #[cfg(feature = "ecs")]
    pub fn match_size(&mut self, other: &Self) {
        let own =
            [&mut self.result, &mut self.layer, &mut self.clip, &mut self.words, &mut self.parents];
        let others = [&other.result, &other.layer, &other.clip, &other.words, &other.parents];
        for (area, other) in own.into_iter().zip(others).filter(|(a, b)| a.0.len() < b.0.len()) {
            area.grow(other.0.len());
        }
    }
}
