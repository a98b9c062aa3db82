//! Squared distances from a point to eight others, or to eight boxes, all in whole numbers.
//!
//! A block has two coordinates of each of the eight. The point's own are from 0 to 255 too.

pub(crate) type Block = [u8; 16];

/// `gap` gives how far a coordinate is from that at a place of an item.
#[inline(always)]
fn sum<T>(point: &[[i16; 2]], items: &[T], gap: impl Fn(&T, usize, u8) -> u8) -> [u32; 8] {
    let mut sums = [0; 16];
    for (item, pair) in items.iter().zip(point) {
        let own: Block = bytemuck::cast([pair.map(|level| level as u8); 8]);
        for (place, sum) in sums.iter_mut().enumerate() {
            let gap = u16::from(gap(item, place, own[place]));
            *sum += u32::from(gap * gap);
        }
    }
    std::array::from_fn(|lane| sums[2 * lane] + sums[2 * lane + 1])
}

#[inline(always)]
pub(super) fn to_points<S>(_: S, point: &[[i16; 2]], blocks: &[Block]) -> [u32; 8] {
    sum(point, blocks, |block, place, own| own.abs_diff(block[place]))
}

/// Each box is its least coordinates and its greatest.
#[inline(always)]
pub(super) fn to_boxes<S>(_: S, point: &[[i16; 2]], boxes: &[[Block; 2]]) -> [u32; 8] {
    sum(point, boxes, |[low, high], place, own| own.abs_diff(own.max(low[place]).min(high[place])))
}

/// AVX2 squares and adds a pair in one instruction, which the compiler does not find by itself.
#[cfg(target_arch = "x86_64")]
pub(super) mod wide {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::Block;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn to_points(avx2: Avx2, point: &[[i16; 2]], blocks: &[Block]) -> [u32; 8] {
            let mut sums = _mm256_setzero_si256();
            for (block, pair) in blocks.iter().zip(point) {
                let own = _mm256_set1_epi32(cast(*pair));
                let gaps = _mm256_sub_epi16(own, _mm256_cvtepu8_epi16(cast(*block)));
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(gaps, gaps));
            }
            cast(sums)
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn to_boxes(avx2: Avx2, point: &[[i16; 2]], boxes: &[[Block; 2]]) -> [u32; 8] {
            let mut sums = _mm256_setzero_si256();
            for ([low, high], pair) in boxes.iter().zip(point) {
                let own = _mm256_set1_epi32(cast(*pair));
                let nearest = _mm256_max_epi16(own, _mm256_cvtepu8_epi16(cast(*low)));
                let nearest = _mm256_min_epi16(nearest, _mm256_cvtepu8_epi16(cast(*high)));
                let gaps = _mm256_sub_epi16(own, nearest);
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(gaps, gaps));
            }
            cast(sums)
        }
    );
}
