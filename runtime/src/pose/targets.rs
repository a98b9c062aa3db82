//! The lists of quads that a batch writes, one a lane.

use std::cell::Cell;

use super::lanes::{Lanes, MOST_LANES};
use super::prefetch::prefetch;
use super::scratch::Cells;
use crate::asset::Quad;

pub(super) struct Targets<'a> {
    /// They are cells so that a spare lane can write the same numbers to the same list as the
    /// first, and need no branch.
    lists: [&'a [Cell<Quad>]; MOST_LANES],
    /// Where the next batch will write, if that is to be fetched meanwhile.
    next: Option<[*const Quad; MOST_LANES]>,
}

impl<'a> Targets<'a> {
    /// All the lists are as long as the `first`.
    #[inline(always)]
    pub fn new<L: Lanes>(
        first: &'a mut [Quad],
        mut others: impl Iterator<Item = &'a mut [Quad]>,
        mut next: impl Iterator<Item = *const Quad>,
    ) -> Self {
        let length = first.len();
        let mut lists = [Cell::from_mut(first).as_slice_of_cells(); MOST_LANES];
        for list in &mut lists[1..L::COUNT] {
            if let Some(other) = others.next() {
                *list = Cell::from_mut(other).as_slice_of_cells();
            }
            // With one length for all, one bounds check serves every lane.
            *list = &list[..length];
        }
        let next = next.next().map(|first| {
            let mut starts = [first; MOST_LANES];
            starts[1..L::COUNT].iter_mut().zip(next).for_each(|(start, next)| *start = next);
            starts
        });
        Self { lists, next }
    }

    #[inline(always)]
    pub fn put<L: Lanes>(&self, lanes: L, quad: usize, values: [L::Value; 4]) {
        lanes.scatter(
            values,
            #[inline(always)]
            |lane, values| self.lists[lane][quad].set(values),
        );
    }

    /// Writes three quads from `quad` on, and fetches the same for the next batch.
    #[inline(always)]
    pub fn put_matrix<L: Lanes>(&self, lanes: L, quad: usize, rows: &[Cells<L>; 3]) {
        self.fetch::<L>(quad);
        let mut matrices = [[[0.0; 4]; 3]; MOST_LANES];
        for (i, row) in rows.iter().enumerate() {
            lanes.scatter(
                lanes.load_quad(row),
                #[inline(always)]
                |lane, row| matrices[lane][i] = row,
            );
        }
        for (list, rows) in self.lists.iter().zip(matrices).take(L::COUNT) {
            list[quad..quad + 3].iter().zip(rows).for_each(|(cell, row)| cell.set(row));
        }
    }

    /// Fetches `quad` for the next batch. Fetching its lists side by side, a line at a time, was
    /// measured to beat fetching one after another.
    #[inline(always)]
    pub fn fetch<L: Lanes>(&self, quad: usize) {
        if let Some(next) = &self.next {
            next[..L::COUNT].iter().for_each(|start| prefetch(start.wrapping_add(quad)));
        }
    }
}
