//! Format 1 differs from today's only in where a channel lies in a row, so its rows are packed anew on opening.

use rkyv::rend::u32_le;

use super::layout::{self, Place, WORD_BITS};
use super::schema::{ArchivedClip, ROW_PADDING};

const OLD_PADDING: usize = 3;

/// `None` if the rows are of the wrong length.
pub(super) fn repack(clip: &ArchivedClip) -> Option<Vec<u32_le>> {
    let (old_places, old_stride) = pack(&clip.widths);
    let (places, stride) = layout::pack(&clip.widths);
    let frames = clip.frames.to_native() as usize;
    if frames.checked_mul(old_stride)? != clip.rows.len().checked_sub(OLD_PADDING)? {
        return None;
    }
    let mut rows = vec![u32_le::from_native(0); frames * stride + ROW_PADDING];
    for ((&bits, from), to) in clip.widths.iter().zip(old_places).zip(places) {
        let mask = u32::MAX.unbounded_shr(32 - u32::from(bits.min(32)));
        for frame in 0..if bits > 0 { frames } else { 0 } {
            let word = clip.rows[frame * old_stride + from.word as usize].to_native();
            rows[frame * stride + to.word as usize] |= (word >> from.shift & mask) << to.shift;
        }
    }
    Some(rows)
}

/// The widest channels went first, each into the fullest word that had room.
fn pack(widths: &[u8]) -> (Vec<Place>, usize) {
    let mut moving: Vec<usize> = (0..widths.len()).filter(|&i| widths[i] > 0).collect();
    moving.sort_by_key(|&i| std::cmp::Reverse(widths[i]));
    let mut with_room: [Vec<u32>; WORD_BITS] = std::array::from_fn(|_| Vec::new());
    let mut places = vec![Place::default(); widths.len()];
    let mut words = 0;
    for channel in moving {
        let width = usize::from(widths[channel]).min(WORD_BITS);
        let open = (width..WORD_BITS).find_map(|room| Some((with_room[room].pop()?, room)));
        let (word, room) = open.unwrap_or((words, WORD_BITS));
        words = words.max(word + 1);
        places[channel] = Place { word, shift: (WORD_BITS - room) as u32 };
        with_room[room - width].push(word);
    }
    (places, words as usize)
}
