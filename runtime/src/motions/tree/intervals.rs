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

impl<T: Interval> Intervals<T> {
    pub fn new(items: Vec<T>) -> Self {
        let width = if items.len() > FEW { items.len().next_power_of_two() } else { 0 };
        let mut ends = vec![0; 2 * width];
        ends[width..].iter_mut().zip(&items).for_each(|(end, item)| *end = item.bounds().end);
        (1..width).rev().for_each(|node| ends[node] = ends[2 * node].max(ends[2 * node + 1]));
        Self { items: items.into(), ends: ends.into() }
    }

    /// How many start before `position`.
    #[inline(always)]
    pub fn begun(&self, position: i64) -> usize {
        let has_begun = |item: &T| item.bounds().start < position;
        match self.items.len() <= FEW {
            true => self.items.iter().take_while(|item| has_begun(item)).count(),
            false => self.items.partition_point(has_begun),
        }
    }

    /// Those that a move between two positions has anything to do with, from the first or else from the last.
    #[inline(always)]
    pub fn touched(&self, from: i64, to: i64, in_order: bool) -> impl Iterator<Item = &T> {
        let low = from.min(to);
        let mut range = 0..self.begun(from.max(to));
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                let index = if in_order { range.next() } else { range.next_back() }?;
                let item = &self.items[index];
                if item.bounds().end > low {
                    return Some(item);
                }
                if range.len() > FEW {
                    range = self.narrowed(range.clone(), low, in_order);
                }
            },
        )
    }

    /// What is left of `range` from its first item that ends after `low`, or else up to its last.
    #[inline(never)]
    fn narrowed(&self, range: Range<usize>, low: i64, in_order: bool) -> Range<usize> {
        let width = self.ends.len() / 2;
        let mut node = width + if in_order { range.start } else { range.end - 1 };
        let near_side = usize::from(!in_order);
        // Up and along to a node that has one beneath it, and then down to that.
        while self.ends[node] <= low {
            while node % 2 != near_side && node > 1 {
                node /= 2;
            }
            if node == 1 {
                return 0..0;
            }
            node ^= 1;
        }
        while node < width {
            node = 2 * node + near_side;
            node ^= usize::from(self.ends[node] <= low);
        }
        if in_order { node - width..range.end } else { range.start..node - width + 1 }
    }
}

impl<T> std::ops::Deref for Intervals<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}
