//! Finds which of many parts a move touches, however long some of them are.

use std::ops::Range;

/// So few are quicker to try than to search.
pub(super) const FEW: usize = 8;

pub(super) trait Interval {
    /// The positions at which it is untouched and done.
    fn bounds(&self) -> Range<i64>;
}

/// It dereferences to its items, which are in order of their start.
pub(super) struct Intervals<T> {
    items: Box<[T]>,
    /// A binary tree over the items, whose root is at 1. Each node has the latest end beneath it.
    ends: Box<[i64]>,
}

/// Those of a range of the items that end after `low`.
pub(super) struct Touched<'a, T> {
    all: &'a Intervals<T>,
    range: Range<usize>,
    low: i64,
}

impl<T: Interval> Intervals<T> {
    pub fn new(items: Vec<T>) -> Self {
        let width = if items.len() > FEW { items.len().next_power_of_two() } else { 0 };
        let mut ends = vec![0; 2 * width];
        ends[width..].iter_mut().zip(&items).for_each(|(end, item)| *end = item.bounds().end);
        (1..width).rev().for_each(|node| ends[node] = ends[2 * node].max(ends[2 * node + 1]));
        Self { items: items.into(), ends: ends.into() }
    }

    /// How many start before `position`.
    #[inline]
    pub fn begun(&self, position: i64) -> usize {
        self.items.partition_point(|item| item.bounds().start < position)
    }

    /// Those that a move between two positions has anything to do with.
    #[inline]
    pub fn touched(&self, from: i64, to: i64) -> Touched<'_, T> {
        Touched { all: self, range: 0..self.begun(from.max(to)), low: from.min(to) }
    }
}

impl<T> std::ops::Deref for Intervals<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<'a, T: Interval> Touched<'a, T> {
    /// The first or the last of them.
    #[inline]
    fn take_next(&mut self, in_order: bool) -> Option<&'a T> {
        loop {
            let index = if in_order { self.range.next() } else { self.range.next_back() }?;
            let item = &self.all.items[index];
            if item.bounds().end > self.low {
                return Some(item);
            }
            if self.range.len() > FEW {
                let found = self.search(1, 0..self.all.ends.len() / 2, in_order);
                let Range { start, end } = self.range;
                self.range =
                    found.map_or(0..0, |at| if in_order { at..end } else { start..at + 1 });
            }
        }
    }

    /// From the first, or else from the last.
    #[inline]
    pub fn ordered(mut self, in_order: bool) -> impl Iterator<Item = &'a T> {
        std::iter::from_fn(move || self.take_next(in_order))
    }

    fn search(&self, node: usize, beneath: Range<usize>, in_order: bool) -> Option<usize> {
        let is_apart = beneath.end <= self.range.start || self.range.end <= beneath.start;
        if is_apart || self.all.ends[node] <= self.low {
            return None;
        }
        if beneath.len() == 1 {
            return Some(beneath.start);
        }
        let middle = beneath.start.midpoint(beneath.end);
        let left = || self.search(2 * node, beneath.start..middle, in_order);
        let right = || self.search(2 * node + 1, middle..beneath.end, in_order);
        if in_order { left().or_else(right) } else { right().or_else(left) }
    }
}
