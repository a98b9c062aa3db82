//! How tracks and channels are numbered, and where each moving channel lies in a row.

use std::ops::Range;

use super::schema::Rig;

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

/// The place of each of `widths` (32 at most), and the words in a row.
///
/// No channel crosses a word, and only a raw one has the top bit. So a mask alone leaves a signed
/// number, which SIMD converts in one instruction. The widest go first, each into the fullest word
/// that has room, which wastes few bits.
pub fn pack(widths: &[u8]) -> (Vec<Place>, usize) {
    const BITS: usize = 31;
    let mut moving: Vec<usize> = (0..widths.len()).filter(|&i| widths[i] > 0).collect();
    moving.sort_by_key(|&i| std::cmp::Reverse(widths[i]));
    let mut with_room: [Vec<u32>; BITS] = std::array::from_fn(|_| Vec::new());
    let (mut places, mut words) = (vec![Place::default(); widths.len()], 0);
    for channel in moving {
        let width = usize::from(widths[channel]).min(BITS);
        let open = (width..BITS).find_map(|room| Some((with_room[room].pop()?, room)));
        let (word, room) = open.unwrap_or((words, BITS));
        words = words.max(word + 1);
        places[channel] = Place { word, shift: (BITS - room) as u32 };
        with_room[room - width].push(word);
    }
    (places, words as usize)
}
