//! A step is a run of records: a kind, a length and so many bytes. A zero ends it.

/// The kinds of record. A reader passes over those that it does not know, so a new one needs no new version.
pub(super) mod kind {
    /// Every stream is empty again.
    pub const RESET: u8 = 1;
    /// An [`EventKind`](super::EventKind), and a name.
    pub const EVENT: u8 = 2;
    /// A machine's `Note`.
    pub const NOTE: u8 = 3;
    /// A restore came before this step. It has the number of steps that were undone.
    pub const ROLLBACK: u8 = 4;
    /// A search of motion matching. It has a 1 if that jumped, and holds until the next or a reset.
    pub const SEARCH: u8 = 5;
    /// A frame that the last search weighed, from the chosen one on: its seconds, its cost, and its take's name.
    pub const CANDIDATE: u8 = 6;

    /// From here on each is a stream, and is left out while it stays the same.
    pub const FIRST_STREAM: u8 = 32;
    /// The time, the flags and the place.
    pub const FRAME: u8 = 32;
    pub const PROGRAM: u8 = 33;
    /// What the program's inertia adds.
    pub const OFFSETS: u8 = 34;
    /// Which quads of the pose were written after the program, and their values.
    pub const EDITED: u8 = 35;
    pub const EDITS: u8 = 36;
    pub const PARAMETERS: u8 = 37;
    /// Where each machine stands, and why it takes no transition.
    pub const MACHINES: u8 = 38;
    pub const VERDICTS: u8 = 39;
    pub const TARGETS: u8 = 40;
    /// The x, the z and the yaw of each point of the path that motion matching wants. It is empty with no matching.
    pub const PATH: u8 = 41;
    pub const STREAMS: usize = 10;
}

/// The bits of a frame's flags.
pub(super) mod flag {
    /// The game computed no pose, so the step has only what the clips would have shown.
    pub const CULLED: u32 = 1;
    /// The pose was waiting for its turn.
    pub const HELD: u32 = 2;
    pub const PAUSED: u32 = 4;
    /// A platform took it along.
    pub const CARRIED: u32 = 8;
    /// The step before is missing, or is not the one that this follows from.
    pub const AFTER_GAP: u32 = 16;
}

/// What an entity's clips and motions report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// A clip crossed a point.
    Point = 0,
    /// A window opened.
    Begin = 1,
    /// A window closed.
    End = 2,
    /// The clip of this name finished.
    Finished = 3,
    /// A motion passed a marker.
    Marker = 4,
}

impl EventKind {
    pub(super) const ALL: [Self; 5] =
        [Self::Point, Self::Begin, Self::End, Self::Finished, Self::Marker];
}

/// Stands in a length's byte if the length follows as a word.
const LONG: u8 = u8::MAX;

/// Records as they are written. All of `bytes` is initialised, so that a writer may spill past its end.
#[derive(Default)]
pub(super) struct Records {
    pub bytes: Vec<u8>,
    pub used: usize,
}

impl Records {
    /// Appends a record of `most` bytes at most. `fill` writes them, and tells how many there are.
    #[inline(always)]
    pub fn push_with(&mut self, kind: u8, most: usize, fill: impl FnOnce(&mut [u8]) -> usize) {
        let room = self.room(most + 6);
        let length = fill(&mut room[2..]);
        room[0] = kind;
        room[1] = length.min(LONG.into()) as u8;
        if room[1] == LONG {
            room.copy_within(2..2 + length, 6);
            room[2..6].copy_from_slice(&(length as u32).to_le_bytes());
            self.used += 4;
        }
        self.used += 2 + length;
    }

    pub fn push(&mut self, kind: u8, parts: &[&[u8]]) {
        self.push_with(kind, parts.iter().map(|part| part.len()).sum(), |room| {
            parts.iter().fold(0, |at, part| {
                room[at..][..part.len()].copy_from_slice(part);
                at + part.len()
            })
        });
    }

    #[inline]
    pub fn end_step(&mut self) {
        self.room(1)[0] = 0;
        self.used += 1;
    }

    #[inline(always)]
    fn room(&mut self, count: usize) -> &mut [u8] {
        if self.bytes.len() < self.used + count {
            self.bytes.resize(self.used + count, 0);
        }
        &mut self.bytes[self.used..]
    }
}

/// Takes the next record off `bytes`, with a kind of 0 at the end of a step. `None` if they stop short.
pub(super) fn next_record<'a>(bytes: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let kind = *bytes.split_off_first()?;
    let length = match kind {
        0 => 0,
        _ => match *bytes.split_off_first()? {
            LONG => u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize,
            short => short.into(),
        },
    };
    Some((kind, bytes.split_off(..length)?))
}
