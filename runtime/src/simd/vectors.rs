//! [`Lanes`] on each SIMD level's vectors.

use fearless_simd::{f32x4, i32x4, prelude::*, u32x4};

use super::distances::{self, Block};
use super::lanes::Lanes;
use crate::math::{self, Matrix, Quad};

macro_rules! real {
    ($($f32s:ident),*) => {$(
        impl<S: Simd> math::Real for fearless_simd::$f32s<S> {
            #[inline(always)]
            fn constant(self, value: f32) -> Self {
                Self::splat(self.simd, value)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                SimdFloat::sqrt(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                SimdBase::abs(self)
            }
            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                SimdFloat::copysign(self, sign)
            }
            #[inline(always)]
            fn select(self, yes: Self, no: Self) -> Self {
                self.simd_gt(0.0).select(yes, no)
            }
            #[inline(always)]
            fn any_positive(self) -> bool {
                self.simd_gt(0.0).any_true()
            }
            #[inline(always)]
            fn all_positive(self) -> bool {
                self.simd_gt(0.0).all_true()
            }
            // The library's own `max` and `min` leave NaN and the sign of zero to the processor.
            #[inline(always)]
            fn at_least(self, limit: Self) -> Self {
                self.simd_gt(limit).select(self, limit)
            }
            #[inline(always)]
            fn at_most(self, limit: Self) -> Self {
                self.simd_lt(limit).select(self, limit)
            }
        }
    )*};
}
real!(f32x4, f32x8);

/// Implements [`Lanes`] on vectors of `$count` numbers.
///
/// `$transpose` works within each four numbers of its vectors, so lane `i` gets its quad from
/// vector `i % 4`.
macro_rules! lanes {
    (
        [$($generics:tt)*] $name:ty, $simd:ty, $count:literal, $f32s:ident, $u32s:ident, $i32s:ident,
        $transpose:path, $pick:path, $product:path, $distances:ident
    ) => {
        impl<$($generics)*> Lanes for $name {
            const COUNT: usize = $count;
            type Value = $f32s<$simd>;
            type Cell = [f32; $count];

            #[inline(always)]
            fn splat(self, value: f32) -> Self::Value {
                $f32s::splat(self.0, value)
            }
            #[inline(always)]
            fn load(self, cell: &Self::Cell) -> Self::Value {
                $f32s::load_array_ref(self.0, cell)
            }
            #[inline(always)]
            fn store(self, value: Self::Value) -> Self::Cell {
                value.to_array()
            }
            #[inline(always)]
            fn field(self, word: Self::Value, mask: Self::Value) -> Self::Value {
                let level = word.bitcast::<$u32s<$simd>>() & mask.bitcast::<$u32s<$simd>>();
                // Signed, since x86 converts that in one instruction.
                $f32s::float_from(level.bitcast::<$i32s<$simd>>())
            }
            #[inline(always)]
            fn pick(self, words: &[u32; 8], places: &[u8]) -> Self::Value {
                $pick(self.0, words, places)
            }
            #[inline(always)]
            fn transpose(self, values: [Self::Value; 4]) -> [Self::Value; 4] {
                $transpose(self.0, values)
            }
            #[inline(always)]
            fn gather(self, quad: impl Fn(usize) -> Quad) -> [Self::Value; 4] {
                let mut vectors = [[0.0; $count]; 4];
                for lane in 0..$count {
                    vectors[lane % 4].as_chunks_mut().0[lane / 4] = quad(lane);
                }
                self.load_nodes(&vectors)
            }
            #[inline(always)]
            fn scatter(self, values: [Self::Value; 4], mut put: impl FnMut(usize, Quad)) {
                let vectors = self.store_nodes(values);
                for lane in 0..$count {
                    put(lane, vectors[lane % 4].as_chunks().0[lane / 4]);
                }
            }
            #[inline(always)]
            fn product(self, outer: &Matrix, inner: &Matrix, out: &mut Matrix) {
                $product(self.0, outer, inner, out)
            }
            #[inline(always)]
            fn distances(self, point: &[[i16; 2]], blocks: &[Block]) -> [u32; 8] {
                $distances::to_points(self.0, point, blocks)
            }
            #[inline(always)]
            fn box_distances(self, point: &[[i16; 2]], boxes: &[[Block; 2]]) -> [u32; 8] {
                $distances::to_boxes(self.0, point, boxes)
            }
        }
    };
}

#[inline(always)]
fn product<S: Simd>(simd: S, outer: &Matrix, inner: &Matrix, out: &mut Matrix) {
    let [a, b, c] = &inner.rows;
    let (a, b) = (f32x4::load_array_ref(simd, a), f32x4::load_array_ref(simd, b));
    let c = f32x4::load_array_ref(simd, c);
    // These keep the last number of a row and make the others -0, which adds nothing.
    let keep = u32x4::load_array(simd, [0, 0, 0, u32::MAX]);
    let zeros = u32x4::load_array(simd, [1 << 31, 1 << 31, 1 << 31, 0]);
    for (row, outer) in out.rows.iter_mut().zip(&outer.rows) {
        let bits: u32x4<S> = f32x4::load_array_ref(simd, outer).bitcast();
        let last: f32x4<S> = (bits & keep | zeros).bitcast();
        *row = ((a * outer[0] + b * outer[1]) + (c * outer[2] + last)).to_array();
    }
}

#[inline(always)]
fn transpose<S: Simd>(_: S, [x, y, z, w]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    [a, b, c, d]
}

#[inline(always)]
fn pick<S: Simd>(simd: S, words: &[u32; 8], places: &[u8]) -> f32x4<S> {
    let word = |lane: usize| words[usize::from(places[lane] % 8)];
    u32x4::load_array(simd, [word(0), word(1), word(2), word(3)]).bitcast()
}

/// Four lanes: SSE2, NEON or WebAssembly's SIMD.
#[derive(Clone, Copy)]
pub(super) struct Four<S>(pub S);

lanes!([S: Simd] Four<S>, S, 4, f32x4, u32x4, i32x4, transpose, pick, product, distances);

#[cfg(target_arch = "x86_64")]
pub(super) use wide::Eight;

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, f32x8, i32x8, prelude::*, u32x8};

    use super::distances::wide as distances;
    use super::{Block, Lanes, Matrix, Quad};

    /// Eight lanes: AVX2.
    #[derive(Clone, Copy)]
    pub struct Eight(pub Avx2);

    // Within each half of the vectors, because AVX2 is slow to move numbers between halves.
    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose(avx2: Avx2, values: [f32x8<Avx2>; 4]) -> [f32x8<Avx2>; 4] {
            let [x, y, z, w] = values;
            let (x, y, z, w) = (x.into(), y.into(), z.into(), w.into());
            let (xy_low, xy_high) = (_mm256_unpacklo_ps(x, y), _mm256_unpackhi_ps(x, y));
            let (zw_low, zw_high) = (_mm256_unpacklo_ps(z, w), _mm256_unpackhi_ps(z, w));
            [
                _mm256_shuffle_ps::<0x44>(xy_low, zw_low).simd_into(avx2),
                _mm256_shuffle_ps::<0xEE>(xy_low, zw_low).simd_into(avx2),
                _mm256_shuffle_ps::<0x44>(xy_high, zw_high).simd_into(avx2),
                _mm256_shuffle_ps::<0xEE>(xy_high, zw_high).simd_into(avx2),
            ]
        }
    );

    // The first two rows go in one vector.
    fearless_simd::kernel!(
        #[inline(always)]
        fn wide_product(avx2: Avx2, outer: &Matrix, inner: &Matrix, out: &mut Matrix) {
            let [a, b, c]: [__m128; 3] = bytemuck::cast(*inner);
            let (a2, b2, c2) =
                (_mm256_set_m128(a, a), _mm256_set_m128(b, b), _mm256_set_m128(c, c));
            let two: __m256 = bytemuck::cast([outer.rows[0], outer.rows[1]]);
            let x = _mm256_mul_ps(_mm256_permute_ps::<0x00>(two), a2);
            let y = _mm256_mul_ps(_mm256_permute_ps::<0x55>(two), b2);
            let z = _mm256_mul_ps(_mm256_permute_ps::<0xAA>(two), c2);
            let last = _mm256_blend_ps::<0x88>(_mm256_set1_ps(-0.0), two);
            let two = _mm256_add_ps(_mm256_add_ps(x, y), _mm256_add_ps(z, last));
            let [x, y, z, _] = outer.rows[2];
            let (x, y) = (_mm_mul_ps(_mm_set1_ps(x), a), _mm_mul_ps(_mm_set1_ps(y), b));
            let last = _mm_blend_ps::<0x8>(_mm_set1_ps(-0.0), bytemuck::cast(outer.rows[2]));
            let third =
                _mm_add_ps(_mm_add_ps(x, y), _mm_add_ps(_mm_mul_ps(_mm_set1_ps(z), c), last));
            // In one store, since a child loads them in one and would otherwise wait for the cache.
            let (first, rest) = out.rows.as_flattened_mut().split_at_mut(8);
            SimdInto::<f32x8<Avx2>, _>::simd_into(two, avx2).store_slice(first);
            rest.copy_from_slice(&bytemuck::cast::<_, [f32; 4]>(third));
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn pick(avx2: Avx2, words: &[u32; 8], places: &[u8]) -> f32x8<Avx2> {
            let places =
                _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(bytemuck::pod_read_unaligned(places)));
            _mm256_permutevar8x32_ps(bytemuck::cast(*words), places).simd_into(avx2)
        }
    );

    lanes!([] Eight, Avx2, 8, f32x8, u32x8, i32x8, transpose, pick, wide_product, distances);
}
