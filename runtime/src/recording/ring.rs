//! One entity's latest steps, in chunks whose memory is used again.

use std::collections::VecDeque;

use super::definition::Definitions;
use super::records::Records;
use super::stream::MOST_BYTES;
use crate::asset::{Block, Rig};
use crate::time::Time;

/// A chunk is closed at so many steps, or once it has so many bytes.
pub(super) const CHUNK_STEPS: usize = 128;
const CHUNK_BYTES: usize = 26 << 10;
/// However short the steps, there are only enough chunks for so many in each second that is kept.
const STEPS_A_SECOND: f64 = 1024.0;
/// Chunks for 60 Hz are made at the first step, for ten minutes at most.
const SECONDS_A_CHUNK: f64 = 2.0;
const MOST_MADE_AHEAD: usize = 300;

/// How far an animator has come. A restore takes it back.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Instant {
    pub steps: u64,
    pub time: Time,
}

pub(super) struct Chunk {
    pub rig: Option<Rig>,
    pub definitions: Definitions,
    pub records: Records,
    /// The end of each step, in time and among the records.
    pub ends: Vec<(Instant, usize)>,
}

impl Chunk {
    /// It has room past its end for a long step of `rig`.
    fn new(rig: &Rig) -> Self {
        Self {
            rig: None,
            definitions: Definitions::with_capacity(32),
            records: Records { bytes: vec![0; CHUNK_BYTES + longest_step(rig)], used: 0 },
            ends: Vec::with_capacity(CHUNK_STEPS),
        }
    }

    #[inline]
    fn takes(&self, rig: &Rig) -> bool {
        self.ends.len() < CHUNK_STEPS
            && self.records.used < CHUNK_BYTES
            && self.rig.as_ref() == Some(rig)
    }
}

fn longest_step(rig: &Rig) -> usize {
    MOST_BYTES * (words_of_offsets(rig) + rig.layout().quads() + 128)
}

/// The longest that the stream of inertia's offsets gets, with two transitions at once.
pub(super) fn words_of_offsets(rig: &Rig) -> usize {
    2 * (2 * Block::QUADS + 1) * rig.layout().blocks()
}

pub(super) struct Ring {
    pub keep: Time,
    /// The oldest comes first.
    pub chunks: VecDeque<Chunk>,
    spare: Vec<Chunk>,
}

impl Ring {
    pub fn new(keep: Time) -> Self {
        Self { keep, chunks: VecDeque::new(), spare: Vec::new() }
    }

    /// The end of its latest step.
    #[inline]
    pub fn latest(&self) -> Option<Instant> {
        self.chunks.iter().rev().find_map(|chunk| Some(chunk.ends.last()?.0))
    }

    /// Sees that the last chunk can take a step of `rig`, and tells whether that one is new.
    #[inline]
    pub fn make_room(&mut self, rig: &Rig, now: Time) -> bool {
        let is_new = !self.chunks.back().is_some_and(|chunk| chunk.takes(rig));
        if is_new {
            self.open_chunk(rig, now);
        }
        is_new
    }

    #[cold]
    fn open_chunk(&mut self, rig: &Rig, now: Time) {
        if self.chunks.capacity() == 0 {
            let count = ((self.keep.as_secs() / SECONDS_A_CHUNK) as usize).min(MOST_MADE_AHEAD) + 2;
            self.spare = std::iter::repeat_with(|| Chunk::new(rig)).take(count).collect();
            self.chunks.reserve(count);
        }
        let fewest_steps = CHUNK_BYTES.div_ceil(longest_step(rig)).min(CHUNK_STEPS);
        let most = (self.keep.as_secs().max(1.0) * STEPS_A_SECOND) as usize / fewest_steps;
        while let Some(oldest) = self.chunks.front() {
            let is_old = oldest.ends.last().is_none_or(|(end, _)| end.time <= now - self.keep);
            if !is_old && self.chunks.len() < most {
                break;
            }
            let oldest = self.chunks.pop_front();
            self.put_by(oldest);
        }
        let chunk = self.spare.pop().unwrap_or_else(|| Chunk::new(rig));
        self.chunks.push_back(Chunk { rig: Some(rig.clone()), ..chunk });
    }

    /// Forgets the steps after `instant`, and tells how many those were.
    pub fn go_back_to(&mut self, instant: Instant) -> u32 {
        let mut undone = 0;
        while let Some(chunk) = self.chunks.back_mut() {
            let is_kept = |(end, _): &(Instant, usize)| {
                end.steps <= instant.steps && end.time <= instant.time
            };
            let kept = chunk.ends.partition_point(is_kept);
            undone += (chunk.ends.len() - kept) as u32;
            chunk.ends.truncate(kept);
            if let Some(&(_, used)) = chunk.ends.last() {
                chunk.records.used = used;
                break;
            }
            let emptied = self.chunks.pop_back();
            self.put_by(emptied);
        }
        undone
    }

    fn put_by(&mut self, chunk: Option<Chunk>) {
        let Some(mut chunk) = chunk else { return };
        chunk.rig = None;
        chunk.definitions.clear();
        chunk.records.used = 0;
        chunk.ends.clear();
        self.spare.push(chunk);
    }
}
