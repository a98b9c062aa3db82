//! Reads one moment of a clip, straight from its packed rows.

use rkyv::rend::u32_le;

use crate::asset::{Block, BlockSet, Clip, LooseChannel, Moment, PACKED_WORDS, PackedPair};
use crate::math::{Quad, lerp};
use crate::simd::{Kernel, Lanes, prefetch_lines};

/// Each word of a row beside that of the next, so that one load gets both. With room for every
/// word that a pair can name, no index needs checking. Memory that is never touched costs nothing.
pub(super) type WordPairs = [u64; PACKED_WORDS];

/// The kernel that writes `blocks` of `out`. It may write other quads that the clip moves.
pub(super) struct Decode<'a> {
    pub clip: &'a Clip,
    pub at: Moment,
    pub blocks: BlockSet,
    pub words: &'a mut WordPairs,
    pub out: &'a mut [Block],
}

impl Kernel for Decode<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { clip, at, blocks, words, out } = self;
        let plan = clip.plan();
        let rows = &clip.rows()[at.frame as usize * plan.stride..];
        pair_words(rows, plan.stride, words);
        let still = &plan.still[..out.len()];
        for block in blocks.within(0..out.len()) {
            out[block] = still[block];
        }

        let out = Block::quads_mut(out);
        let share = lanes.splat(at.share);
        for pair in &plan.packed {
            if pair.blocks & blocks != BlockSet::NONE {
                let [first, second] = unpack(lanes, pair, words, share);
                out[pair.quads[0] as usize] = first;
                out[pair.quads[1] as usize] = second;
            }
        }

        let out = out.as_flattened_mut();
        for channel @ &LooseChannel { cell, word, .. } in &plan.loose {
            out[cell] = channel.between([rows[word], rows[plan.stride + word]], at.share);
        }
        for track in &plan.stepped {
            let values = track.at(at.ticks);
            out[track.cell..][..values.len()].copy_from_slice(values);
        }
    }
}

/// It goes four words at a time, for which rows end in padding.
#[inline(always)]
fn pair_words(rows: &[u32_le], stride: usize, pairs: &mut WordPairs) {
    let length = stride.next_multiple_of(4);
    let before = rows[..length].as_chunks::<4>().0;
    let after = rows[stride..][..length].as_chunks::<4>().0;
    for ((pairs, before), after) in pairs.as_chunks_mut::<4>().0.iter_mut().zip(before).zip(after) {
        let word = |word: u32_le| u64::from(word.to_native());
        *pairs = std::array::from_fn(|i| word(before[i]) | word(after[i]) << 32);
    }
}

#[inline(always)]
fn unpack<L: Lanes>(lanes: L, pair: &PackedPair, words: &WordPairs, share: L::Value) -> [Quad; 2] {
    let masks: &[L::Cell] = bytemuck::cast_slice(&pair.masks);
    let steps: &[L::Cell] = bytemuck::cast_slice(&pair.steps);
    let bases: &[L::Cell] = bytemuck::cast_slice(&pair.bases);
    let mut quads = [[0.0; 4]; 2];
    for (i, cell) in bytemuck::cast_slice_mut::<_, L::Cell>(&mut quads).iter_mut().enumerate() {
        let [before, after] = lanes.unzip(
            #[inline(always)]
            |lane| words[usize::from(pair.words[i * L::COUNT + lane])],
        );
        let mask = lanes.load(&masks[i]);
        let level = lerp(lanes.field(before, mask), lanes.field(after, mask), share);
        *cell = lanes.store(level * lanes.load(&steps[i]) + lanes.load(&bases[i]));
    }
    quads
}

/// Starts to fetch what decoding this moment will read.
#[inline(always)]
pub(crate) fn prefetch_clip(clip: &Clip, at: Moment) {
    let plan = clip.plan();
    let row = clip.rows().as_ptr().wrapping_add(at.frame as usize * plan.stride);
    prefetch_lines(row, 5);
    // The processor sees that these are read in order, and fetches the rest.
    prefetch_lines(plan.packed.as_ptr(), 3);
    prefetch_lines(plan.still.as_ptr(), 3);
}
