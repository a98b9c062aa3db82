//! Finds the frame whose features are nearest to a query, exactly.
//!
//! Features are bytes and costs whole numbers, so every SIMD level agrees. Alike frames lie together, in
//! blocks of eight under a tree of boxes, and a box that is further than the best so far is passed over.

use arrayvec::ArrayVec;

use super::database::MotionDatabase;
use crate::blob::matching::{ArchivedDatabase, Database, Pairs};
use crate::simd::{Kernel, Lanes, Simd};

/// The level of each feature. Those past a database's own are zero.
pub(super) type Levels = [u8; Database::MOST_FEATURES];

/// Seven boxes can wait on each tier of the tallest tree.
const MOST_WAITING: usize = 8 * (Database::MOST_FRAMES.ilog2() as usize / 3);

/// A cost and then a row, so that of two that cost the same the first wins.
type Rank = u64;

#[inline(always)]
fn rank(cost: u32, row: usize) -> Rank {
    u64::from(cost) << 32 | row as u64
}

impl ArchivedDatabase {
    fn pair_count(&self) -> usize {
        self.scales.len() / 2
    }

    #[inline(always)]
    fn block(&self, block: usize) -> &[Pairs] {
        &self.blocks[block * self.pair_count()..][..self.pair_count()]
    }

    pub(super) fn levels(&self, frame: u32) -> Levels {
        let row = self.rows[frame as usize].to_native() as usize;
        let mut levels = [0; _];
        for (own, pairs) in levels.as_chunks_mut::<2>().0.iter_mut().zip(self.block(row / 8)) {
            *own = pairs.as_chunks().0[row % 8];
        }
        levels
    }

    /// A bit for each tag of a frame.
    pub(super) fn tags_of(&self, frame: u32) -> u8 {
        let row = self.rows[frame as usize].to_native() as usize;
        let pairs = &self.block(row / 8)[Database::TAGS / 2..][..self.tags.len()];
        pairs.iter().rfold(0, |bits, pairs| bits << 1 | u8::from(pairs[2 * (row % 8)] > 0))
    }

    /// The nearest to the `wanted` tags with which the takes can `go`, or can stand. It would sooner lack
    /// a tag than have one too many, and sooner lack a later one.
    pub(super) fn nearest_tags(&self, wanted: u8, go: bool) -> u8 {
        if self.tags.is_empty() {
            return 0;
        }
        let miss = |own: &u8| {
            let (extra, lacking) = (own & !wanted, wanted & !own);
            (extra.count_ones(), lacking.count_ones(), lacking.reverse_bits())
        };
        let nearest = |go| self.gaits_that(go).map(|frame| self.tags_of(frame)).min_by_key(miss);
        nearest(go).or_else(|| nearest(!go)).unwrap_or(wanted)
    }

    /// The nearest frame and its cost, if that is under `limit`.
    pub(super) fn nearest(&self, simd: Simd, query: &Levels, limit: u32) -> Option<(u32, u32)> {
        let mut best = rank(limit, 0);
        simd.run(Search { database: self, query, best: &mut best });
        let cost = (best >> 32) as u32;
        (cost < limit).then(|| (self.frames[best as u32 as usize].to_native(), cost))
    }

    /// Gives `visit` each frame that a search may find, with its cost.
    pub(super) fn scan(&self, query: &Levels, visit: impl FnMut(u32, u32)) {
        Simd::default().run(Scan { database: self, query, visit });
    }
}

pub(super) fn cost(a: &Levels, b: &Levels) -> u32 {
    a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
}

#[inline(always)]
fn widened(query: &Levels) -> [[i16; 2]; Database::MOST_FEATURES / 2] {
    bytemuck::cast(query.map(i16::from))
}

struct Search<'a> {
    database: &'a ArchivedDatabase,
    query: &'a Levels,
    best: &'a mut Rank,
}

impl Kernel for Search<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { database, query, best } = self;
        let (query, pairs) = (widened(query), database.pair_count());
        let leaves = database.leaves.to_native() as usize;
        // Each has the least rank that it may hold, and how many tiers lie under it.
        let mut waiting = ArrayVec::<(Rank, u32), MOST_WAITING>::new();
        waiting.push((0, database.tiers.len() as u32));
        while let Some((least, height)) = waiting.pop() {
            if least >= *best {
                continue;
            }
            let first = least as u32 as usize;
            let block = first >> (3 * height + 3);
            let Some(below) = height.checked_sub(1) else {
                let costs = lanes.distances(&query, database.block(block));
                let nearest = costs.into_iter().fold(u32::MAX, u32::min);
                if rank(nearest, first) < *best {
                    let place = costs.iter().position(|&own| own == nearest).unwrap_or(0);
                    *best = rank(nearest, first + place).min(*best);
                }
                continue;
            };
            let boxes = &database.tiers[below as usize][block * pairs..][..pairs];
            let start = waiting.len();
            for (place, cost) in lanes.box_distances(&query, boxes).into_iter().enumerate() {
                let row = first + (place << (3 * height));
                if rank(cost, row) < *best && row < 8 * leaves {
                    waiting.push((rank(cost, row), below));
                    // The nearest goes last, to be looked at first.
                    if let [.., earlier, new] = &mut waiting[start..]
                        && earlier.0 < new.0
                    {
                        std::mem::swap(earlier, new);
                    }
                }
            }
        }
    }
}

struct Scan<'a, F> {
    database: &'a ArchivedDatabase,
    query: &'a Levels,
    visit: F,
}

impl<F: FnMut(u32, u32)> Kernel for Scan<'_, F> {
    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        let (database, query) = (self.database, widened(self.query));
        for block in 0..database.leaves.to_native() as usize {
            let costs = lanes.distances(&query, database.block(block));
            for (frame, cost) in database.frames[8 * block..].iter().zip(costs) {
                (self.visit)(frame.to_native(), cost);
            }
        }
    }
}

impl MotionDatabase {
    /// The frame whose levels are nearest to `query`, and its cost. It is for the benchmarks and tests,
    /// and outside the compatibility promise.
    #[doc(hidden)]
    pub fn nearest(&self, simd: Simd, query: &[u8]) -> Option<(u32, u32)> {
        let mut levels: Levels = [0; _];
        levels.iter_mut().zip(query).for_each(|(own, level)| *own = *level);
        self.stored().nearest(simd, &levels, u32::MAX)
    }
}
