//! What a kernel needs of SIMD, at every width. Each lane works on a different character.
//!
//! Kernels are written once over [`Lanes`], and [`One`] is their scalar twin. Everything that they
//! call must be inlined, closures too, or it is compiled without the level's instructions.

use fearless_simd::{f32x4, i32x4, prelude::*, u32x4};

use crate::asset::Quad;
use crate::math::Float;

pub(super) const MOST_LANES: usize = 16;

pub(super) trait Lanes: Copy {
    const COUNT: usize;
    /// A number in each lane.
    type Value: Float;
    /// The same in memory.
    type Cell: bytemuck::Pod;

    fn splat(self, value: f32) -> Self::Value;
    fn load(self, cell: &Self::Cell) -> Self::Value;
    fn store(self, value: Self::Value) -> Self::Cell;
    fn sqrt(self, value: Self::Value) -> Self::Value;
    fn copysign(self, value: Self::Value, sign: Self::Value) -> Self::Value;
    /// `yes` where `test` is above zero, and `no` elsewhere.
    fn select(self, test: Self::Value, yes: Self::Value, no: Self::Value) -> Self::Value;
    /// Takes `word` as bits, and gives `word >> shift & mask` as a number.
    fn field(self, word: Self::Value, shift: u32, mask: u32) -> Self::Value;
    /// From a quad for each lane to four values.
    fn gather(self, quad: impl Fn(usize) -> Quad) -> [Self::Value; 4];
    /// From four values to a quad for each lane.
    fn scatter(self, values: [Self::Value; 4], put: impl FnMut(usize, Quad));

    #[inline(always)]
    fn each(self, mut value: impl FnMut(usize) -> f32) -> Self::Value {
        let mut cell: Self::Cell = bytemuck::Zeroable::zeroed();
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut cell));
        for (lane, number) in numbers.iter_mut().enumerate() {
            *number = value(lane);
        }
        self.load(&cell)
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
}

/// One lane, in plain arithmetic.
#[derive(Clone, Copy)]
pub(super) struct One;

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
    fn sqrt(self, value: f32) -> f32 {
        value.sqrt()
    }
    #[inline(always)]
    fn copysign(self, value: f32, sign: f32) -> f32 {
        value.copysign(sign)
    }
    #[inline(always)]
    fn select(self, test: f32, yes: f32, no: f32) -> f32 {
        if test > 0.0 { yes } else { no }
    }
    #[inline(always)]
    fn field(self, word: f32, shift: u32, mask: u32) -> f32 {
        (word.to_bits() >> shift & mask) as i32 as f32
    }
    #[inline(always)]
    fn gather(self, quad: impl Fn(usize) -> Quad) -> Quad {
        quad(0)
    }
    #[inline(always)]
    fn scatter(self, values: Quad, mut put: impl FnMut(usize, Quad)) {
        put(0, values);
    }
}

/// Implements [`Lanes`] on vectors of `$count` numbers.
///
/// `$spread` transposes four values into vectors of whole quads and `$collect` undoes that.
/// `$place` gives the vector that holds a lane's quad, and which quad of that vector it is.
macro_rules! lanes {
    (
        [$($generics:tt)*] $name:ty, $simd:ty, $count:literal, $f32s:ident, $u32s:ident, $i32s:ident,
        $spread:path, $collect:path, $place:expr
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
            fn sqrt(self, value: Self::Value) -> Self::Value {
                value.sqrt()
            }
            #[inline(always)]
            fn copysign(self, value: Self::Value, sign: Self::Value) -> Self::Value {
                value.copysign(sign)
            }
            #[inline(always)]
            fn select(self, test: Self::Value, yes: Self::Value, no: Self::Value) -> Self::Value {
                test.simd_gt(0.0).select(yes, no)
            }
            #[inline(always)]
            fn field(self, word: Self::Value, shift: u32, mask: u32) -> Self::Value {
                let level = word.bitcast::<$u32s<$simd>>() >> shift & mask;
                // Signed, since x86 converts that in one instruction.
                $f32s::float_from(level.bitcast::<$i32s<$simd>>())
            }
            #[inline(always)]
            fn gather(self, quad: impl Fn(usize) -> Quad) -> [Self::Value; 4] {
                let mut vectors = [[0.0; $count]; 4];
                for lane in 0..$count {
                    let (vector, at): (usize, usize) = $place(lane);
                    vectors[vector].as_chunks_mut().0[at] = quad(lane);
                }
                $collect(self.0, self.load_quad(&vectors))
            }
            #[inline(always)]
            fn scatter(self, values: [Self::Value; 4], mut put: impl FnMut(usize, Quad)) {
                let vectors = self.store_quad($spread(self.0, values));
                for lane in 0..$count {
                    let (vector, at): (usize, usize) = $place(lane);
                    put(lane, vectors[vector].as_chunks().0[at]);
                }
            }
        }
    };
}

#[inline(always)]
fn interleave<S: Simd, V: SimdBase<S>>(_: S, [x, y, z, w]: [V; 4]) -> [V; 4] {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    [a, b, c, d]
}

/// Four lanes: SSE2, NEON or WebAssembly's SIMD.
#[derive(Clone, Copy)]
pub(super) struct Four<S>(pub S);

lanes!([S: Simd] Four<S>, S, 4, f32x4, u32x4, i32x4, interleave, interleave, |lane| (lane, 0));

#[cfg(target_arch = "x86_64")]
pub(super) use wide::{Eight, Sixteen};

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::{_mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    use fearless_simd::{Avx2, f32x8, f32x16, i32x8, i32x16, prelude::*, u32x8, u32x16};

    use super::{Lanes, Quad, interleave};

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

    lanes!([] Eight, Avx2, 8, f32x8, u32x8, i32x8, transpose, transpose, |lane| (lane % 4, lane / 4));

    /// Sixteen lanes: AVX-512. It is generic so that tests can run it on any processor.
    #[derive(Clone, Copy)]
    pub struct Sixteen<S>(pub S);

    #[inline(always)]
    fn deinterleave<S: Simd>(_: S, [a, b, c, d]: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
        let ((xz_low, yw_low), (xz_high, yw_high)) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
        [x, y, z, w]
    }

    lanes!(
        [S: Simd] Sixteen<S>, S, 16, f32x16, u32x16, i32x16,
        interleave, deinterleave, |lane| (lane / 4, lane % 4)
    );
}
