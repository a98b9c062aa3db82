//! Children of a group that are swept together, since they may write the same values.

use std::ops::Range;

use super::intervals::{FEW, Interval, Intervals};
use super::node::{Kind, MOST_WEIGHT};
use super::overlap::Overlap;
use super::part::{Child, Delayed};
use super::sweep::{Crossing, Part, Purpose, Stops, Sweep};
use crate::entity::Entity;
use crate::motions::property::Writes;
use crate::time::Time;

/// A group with fewer leaves is quickest as one track.
pub(super) const LARGE: usize = 32;

pub(super) struct Track {
    pub children: Intervals<Child>,
    /// The entities that their clips name, each once.
    pub actors: Box<[Option<Entity>]>,
    end: i64,
    /// Both sides of each start and end, in order, unless the children are few.
    edges: Box<[i64]>,
    /// Whether they are many, and are all absolute tweens of one value. Each then hides those that wrote
    /// before it, so few need be crossed.
    are_rivals: bool,
}

impl Track {
    /// The children are in order of their start.
    pub fn new(mut children: Vec<Child>) -> Self {
        let mut reach = 0;
        let mut actors = Vec::new();
        let mut edges = Vec::new();
        for index in 0..children.len() {
            let Delayed { start, end, ref inner } = children[index].part;
            inner.visit_actors(&mut |actor| actors.push(actor));
            if children.len() > FEW {
                edges.extend([start, start + 1, end - 1, end]);
            }
            // One may start in the half tick in which another ends.
            let next = children.get(index + 1).map_or(i64::MAX, |next| next.part.start);
            children[index].overlaps = reach > start + 1 || end - 1 > next;
            reach = reach.max(end);
        }
        actors.sort_unstable();
        actors.dedup();
        edges.sort_unstable();
        Self {
            are_rivals: children.len() > LARGE && are_rivals(&children),
            children: Intervals::new(children),
            actors: actors.into(),
            end: reach,
            edges: edges.into(),
        }
    }

    /// Crosses only the rivals that start, which read the value, or else the one whose write would last.
    fn cross_rivals(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let Crossing { from, to, .. } = crossing;
        let low = from.min(to);
        // In its last half tick a tween writes nothing, unless it is an instant.
        let writes = |Child { part, .. }: &&Child| {
            low < part.end - 1 || from == to || part.end - part.start == 1
        };
        let cross = |child: &Child| child.cross(sweep, slot, crossing);
        if from > to {
            let first = self.children.touched(from, to, true).find(writes);
            return first.into_iter().for_each(cross);
        }
        let last = self.children.touched(from, from, false).find(writes);
        let starting = &self.children[self.children.begun(from)..self.children.begun(to)];
        last.into_iter().chain(starting).for_each(cross);
    }
}

fn are_rivals(children: &[Child]) -> bool {
    let mut first = None;
    children.iter().all(|child| {
        let mut is_rival = matches!(child.part.inner.kind, Kind::Leaf(_));
        child.part.inner.visit_driven(None, &mut |_, driven| {
            let value = (driven.component, driven.property);
            is_rival &= driven.writes == Writes::Absolute && *first.get_or_insert(value) == value;
        });
        is_rival
    })
}

impl Interval for Track {
    fn bounds(&self) -> Range<i64> {
        self.children.first().map_or(0, |child| child.part.start)..self.end
    }
}

impl Part for Track {
    fn duration(&self) -> Time {
        Time::MAX
    }

    fn weight(&self) -> u64 {
        MOST_WEIGHT
    }

    fn stop(&self, from: i64, mut to: i64, stops: Stops) -> i64 {
        let edges = &self.edges;
        let forwards = from < to;
        if !edges.is_empty() {
            to = match forwards {
                true => {
                    edges.get(edges.partition_point(|&at| at <= from)).map_or(to, |&at| at.min(to))
                }
                false => edges[..edges.partition_point(|&at| at < from)]
                    .last()
                    .map_or(to, |&at| at.max(to)),
            };
        }
        if self.are_rivals {
            return to;
        }
        for child in self.children.touched(from, to, forwards) {
            if forwards && child.part.start >= to {
                break;
            }
            to = child.part.stop(from, to, if child.overlaps { Stops::All } else { stops });
        }
        to
    }

    #[inline]
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let moves = sweep.params.purpose == Purpose::Move;
        // In an incremental pass every tween is relative, so none hides another.
        if self.are_rivals && !crossing.flags.incremented {
            return self.cross_rivals(sweep, slot, crossing);
        }
        let overlap = Overlap { children: &self.children, actors: &self.actors };
        if !self.actors.is_empty() && moves && !crossing.flags.priming && overlap.is_in(crossing) {
            return sweep.sweep_apart(&overlap, slot, crossing);
        }
        let in_order = sweep.goes_in_order(crossing);
        for child in self.children.touched(crossing.from, crossing.to, in_order) {
            child.cross(sweep, slot, crossing);
        }
    }
}
