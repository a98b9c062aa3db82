//! How tracks and channels are numbered, and where each moving channel lies in a row.

use std::cmp::Reverse;
use std::ops::Range;

use super::schema::{Rig, width};

/// A node's channels: three of translation, four of rotation, three of scale.
pub const NODE_CHANNELS: usize = 10;
pub const TRANSLATION: usize = 0;
pub const ROTATION: usize = 3;
pub const SCALE: usize = 7;

impl Rig {
    /// The rest values of the morph weights and the named tracks.
    pub(crate) fn floats(&self) -> impl Iterator<Item = f32> {
        let morphs = self.morphs.iter().flat_map(|morphs| &morphs.rest);
        morphs.chain(self.tracks.iter().flat_map(|track| &track.rest)).copied()
    }
}

/// The channels of a track. A rig has three tracks a node, then one for each float.
pub fn channels(track: usize, nodes: usize) -> Range<usize> {
    if let Some(float) = track.checked_sub(3 * nodes) {
        let channel = NODE_CHANNELS * nodes + float;
        return channel..channel + 1;
    }
    let bounds = [TRANSLATION, ROTATION, SCALE, NODE_CHANNELS];
    let first = NODE_CHANNELS * (track / 3);
    first + bounds[track % 3]..first + bounds[track % 3 + 1]
}

/// Where a channel's bits lie in a row.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub word: u32,
    pub shift: u32,
}

/// The bits of a word that packed channels use.
pub const WORD_BITS: usize = 31;
/// Any four packed channels in a row lie within so many words, which the decoder loads as one vector.
pub const WINDOW: usize = 8;

/// The place of each of `widths` (32 at most), and the words in a row.
///
/// No channel crosses a word, and only a raw one has the top bit. So a mask alone leaves a signed
/// number, which SIMD converts in one instruction. Raw channels have the first words. The others go in
/// their order, each into the fullest of the last few words that has room.
pub fn pack(widths: &[u8]) -> (Vec<Place>, usize) {
    // The three channels after one may each start a word.
    const OPEN_WORDS: usize = WINDOW - 3;
    let mut places = vec![Place::default(); widths.len()];
    let mut filled: Vec<usize> = Vec::new();
    let raw = (0..widths.len()).filter(|&channel| widths[channel] >= width::RAW);
    let packed = (0..widths.len()).filter(|&channel| (1..width::RAW).contains(&widths[channel]));
    let mut packed: Vec<usize> = packed.collect();
    // So few fit in the window in any order, and this one wastes the least.
    if packed.len() <= WINDOW {
        packed.sort_by_key(|&channel| Reverse(widths[channel]));
    }
    for channel in raw.chain(packed) {
        let bits = usize::from(widths[channel]);
        let open = filled.len().saturating_sub(OPEN_WORDS)..filled.len();
        let with_room = open.filter(|&word| filled[word] + bits <= WORD_BITS);
        let word = with_room.min_by_key(|&word| Reverse(filled[word])).unwrap_or(filled.len());
        filled.resize(filled.len().max(word + 1), 0);
        places[channel] = Place { word: word as u32, shift: filled[word] as u32 };
        filled[word] += bits;
    }
    (places, filled.len())
}
