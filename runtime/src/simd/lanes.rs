//! What a kernel needs of SIMD, at every width. A lane holds a node, or a character.
//!
//! Kernels are written once over [`Lanes`], and [`One`] is their scalar twin. Everything that they
//! call must be inlined, closures too, or it is compiled without the level's instructions.

use super::distances::{self, Block};
use crate::math::{Matrix, Quad, Real, Vec3};

pub(crate) const MOST_LANES: usize = 8;

pub(crate) trait Lanes: Copy {
    const COUNT: usize;
    /// A number in each lane.
    type Value: Real;
    /// The same in memory.
    type Cell: bytemuck::Pod;

    fn splat(self, value: f32) -> Self::Value;
    fn load(self, cell: &Self::Cell) -> Self::Value;
    fn store(self, value: Self::Value) -> Self::Cell;
    /// Takes both as bits, and gives `word & mask` as a number. The mask lacks the top bit.
    fn field(self, word: Self::Value, mask: Self::Value) -> Self::Value;
    /// The bits of one of `words` in each lane. `places` has a number under 8 for each.
    fn pick(self, words: &[u32; 8], places: &[u8]) -> Self::Value;
    /// From whole quads to their components, and back. The lanes take them in the level's own order.
    fn transpose(self, values: [Self::Value; 4]) -> [Self::Value; 4];
    /// From a quad for each lane to four values.
    fn gather(self, quad: impl Fn(usize) -> Quad) -> [Self::Value; 4];
    /// From four values to a quad for each lane.
    fn scatter(self, values: [Self::Value; 4], put: impl FnMut(usize, Quad));
    /// Writes the bits of `outer * inner`, for one character.
    fn product(self, outer: &Matrix, inner: &Matrix, out: &mut Matrix);

    /// The squared distances from `point` to the eight points of `blocks`.
    fn distances(self, point: &[[i16; 2]], blocks: &[Block]) -> [u32; 8];
    /// The same to eight boxes.
    fn box_distances(self, point: &[[i16; 2]], boxes: &[[Block; 2]]) -> [u32; 8];

    #[inline(always)]
    fn numbers(cell: &mut Self::Cell) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(cell))
    }

    #[inline(always)]
    fn each(self, mut value: impl FnMut(usize) -> f32) -> Self::Value {
        let mut cell: Self::Cell = bytemuck::Zeroable::zeroed();
        for (lane, number) in Self::numbers(&mut cell).iter_mut().enumerate() {
            *number = value(lane);
        }
        self.load(&cell)
    }

    #[inline(always)]
    fn splat_vector(self, [x, y, z]: Vec3) -> [Self::Value; 3] {
        [self.splat(x), self.splat(y), self.splat(z)]
    }

    #[inline(always)]
    fn splat_quad(self, [x, y, z, w]: Quad) -> [Self::Value; 4] {
        [self.splat(x), self.splat(y), self.splat(z), self.splat(w)]
    }

    #[inline(always)]
    fn load_quad(self, [x, y, z, w]: &[Self::Cell; 4]) -> [Self::Value; 4] {
        [self.load(x), self.load(y), self.load(z), self.load(w)]
    }

    #[inline(always)]
    fn store_quad(self, [x, y, z, w]: [Self::Value; 4]) -> [Self::Cell; 4] {
        [self.store(x), self.store(y), self.store(z), self.store(w)]
    }

    /// The components of quads that lie side by side, with one quad in each lane.
    #[inline(always)]
    fn load_nodes(self, quads: &[Self::Cell; 4]) -> [Self::Value; 4] {
        self.transpose(self.load_quad(quads))
    }

    /// Undoes [`load_nodes`](Self::load_nodes).
    #[inline(always)]
    fn store_nodes(self, values: [Self::Value; 4]) -> [Self::Cell; 4] {
        self.store_quad(self.transpose(values))
    }
}

/// Four cells, which take as much room as a quad for each lane.
pub(crate) type Cells<L> = [<L as Lanes>::Cell; 4];
/// Four numbers in each lane.
pub(crate) type Values<L> = [<L as Lanes>::Value; 4];

/// One lane, in plain arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct One;

impl Lanes for One {
    const COUNT: usize = 1;
    type Value = f32;
    type Cell = f32;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn load(self, cell: &f32) -> f32 {
        *cell
    }
    #[inline(always)]
    fn store(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn field(self, word: f32, mask: f32) -> f32 {
        (word.to_bits() & mask.to_bits()) as i32 as f32
    }
    #[inline(always)]
    fn pick(self, words: &[u32; 8], places: &[u8]) -> f32 {
        f32::from_bits(words[usize::from(places[0] % 8)])
    }
    #[inline(always)]
    fn transpose(self, values: Quad) -> Quad {
        values
    }
    #[inline(always)]
    fn gather(self, quad: impl Fn(usize) -> Quad) -> Quad {
        quad(0)
    }
    #[inline(always)]
    fn scatter(self, values: Quad, mut put: impl FnMut(usize, Quad)) {
        put(0, values);
    }
    #[inline(always)]
    fn product(self, outer: &Matrix, inner: &Matrix, out: &mut Matrix) {
        *out = *outer * *inner;
    }
    #[inline(always)]
    fn distances(self, point: &[[i16; 2]], blocks: &[Block]) -> [u32; 8] {
        distances::to_points(self, point, blocks)
    }
    #[inline(always)]
    fn box_distances(self, point: &[[i16; 2]], boxes: &[[Block; 2]]) -> [u32; 8] {
        distances::to_boxes(self, point, boxes)
    }
}
