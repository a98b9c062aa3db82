//! The order in which a group's children are swept.
//!
//! A sweep stops at every start and end, and crosses all that is running each time. For thousands of
//! children that is quadratic. So a large group is divided into tracks that write different values,
//! and each track makes only its own stops.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use super::node::{Kind, MOST_WEIGHT, Node};
use super::part::Delayed;
use super::sweep::{Crossing, Part, Stops, Sweep};
use crate::entity::Entity;
use crate::motions::property::{Driven, PropertyName, Writes};
use crate::time::Time;

/// A group with fewer leaves is quickest as one track.
const LARGE: usize = 32;

#[derive(Clone)]
pub(crate) struct Child {
    pub part: Delayed<Arc<Node>>,
    pub slot: usize,
    /// The latest end of this child and those before it on its track, so the finished can be skipped.
    reach: i64,
    /// Whether another on its track runs while it does.
    overlaps: bool,
}

impl Child {
    pub fn new(part: Delayed<Arc<Node>>, slot: usize) -> Self {
        Self { part, slot, reach: 0, overlaps: false }
    }
}

pub(crate) struct Schedule {
    pub all: Track,
    /// The same children, if the group is large. They are in order of their first starts, each with
    /// the latest end so far.
    pub tracks: Box<[(Track, i64)]>,
}

/// Children in order of their start.
pub(crate) struct Track {
    pub children: Box<[Child]>,
    /// Every stop, if the children are many and are all absolute tweens of one value. Each then hides
    /// those that wrote before it, so few need be crossed.
    rival_stops: Option<Box<[i64]>>,
}

impl Schedule {
    pub fn new(children: &[Child]) -> Self {
        let mut children = children.to_vec();
        children.sort_by_key(|child| child.part.start);
        let leaves: usize = children.iter().map(|child| child.part.inner.size.slots.max(1)).sum();
        let mut reach = 0;
        let tracks = if leaves > LARGE { divide(&children) } else { Vec::new() };
        let tracks = tracks.into_iter().map(Track::new).map(|track| {
            reach = reach.max(track.end());
            (track, reach)
        });
        Self { tracks: tracks.collect(), all: Track::new(children) }
    }

    pub fn cross_tracks(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let (low, high) = (crossing.from.min(crossing.to), crossing.from.max(crossing.to));
        let begun = self.tracks.partition_point(|(track, _)| track.start() < high);
        let tracks = &self.tracks[..begun];
        let tracks = &tracks[tracks.partition_point(|&(_, reach)| reach <= low)..];
        for index in 0..tracks.len() {
            let (track, _) = &tracks
                [if sweep.goes_in_order(crossing) { index } else { tracks.len() - 1 - index }];
            if track.end() > low {
                sweep.sweep_apart(track, slot, crossing);
            }
        }
    }
}

/// Puts children on one track if they may write the same value, unless all only add to it.
fn divide(children: &[Child]) -> Vec<Vec<Child>> {
    type Component = (Option<Entity>, TypeId);
    let mut writers: HashMap<Component, Vec<(usize, Driven)>> = HashMap::new();
    for (index, child) in children.iter().enumerate() {
        child.part.inner.visit_driven(None, &mut |entity, driven| {
            let entity = entity.filter(|_| driven.is_bound);
            writers.entry((entity, driven.component)).or_default().push((index, driven));
        });
    }

    // Each child leads to an earlier one of its track, and the first to itself.
    let mut leads: Vec<usize> = (0..children.len()).collect();
    let first_of = |leads: &mut [usize], mut child: usize| {
        while leads[child] != child {
            leads[child] = leads[leads[child]];
            child = leads[child];
        }
        child
    };
    for mut writers in writers.into_values() {
        // Only the elements of one numbered set are known to be apart.
        let set = |driven: &Driven| -> Option<PropertyName> {
            driven
                .property
                .filter(|property| property.index.is_some())
                .map(|property| property.name)
        };
        let is_one_set = writers.iter().all(|(_, driven)| set(driven) == set(&writers[0].1));
        let element = |driven: &Driven| {
            driven.property.and_then(|property| property.index).filter(|_| is_one_set)
        };
        writers.sort_by_key(|(_, driven)| element(driven));
        let values = writers.chunk_by(|a, b| element(&a.1) == element(&b.1));
        for value in
            values.filter(|value| value.iter().any(|(_, driven)| driven.writes != Writes::Relative))
        {
            for pair in value.windows(2) {
                let [a, b] = [pair[0].0, pair[1].0].map(|child| first_of(&mut leads, child));
                leads[a.max(b)] = a.min(b);
            }
        }
    }
    let mut tracks = vec![Vec::new(); children.len()];
    for (index, child) in children.iter().enumerate() {
        tracks[first_of(&mut leads, index)].push(child.clone());
    }
    tracks.retain(|track| !track.is_empty());
    tracks
}

impl Track {
    fn new(mut children: Vec<Child>) -> Self {
        let mut reach = 0;
        for index in 0..children.len() {
            let Delayed { start, end, .. } = children[index].part;
            // One may start in the half tick in which another ends.
            let next = children.get(index + 1).map_or(i64::MAX, |next| next.part.start);
            children[index].overlaps = reach > start + 1 || end - 1 > next;
            reach = reach.max(end);
            children[index].reach = reach;
        }
        let rival_stops = (children.len() > LARGE && are_rivals(&children)).then(|| {
            let ends =
                |Child { part, .. }: &Child| [part.start, part.start + 1, part.end - 1, part.end];
            let mut stops: Box<[i64]> = children.iter().flat_map(ends).collect();
            stops.sort_unstable();
            stops
        });
        Self { children: children.into(), rival_stops }
    }

    fn start(&self) -> i64 {
        self.children.first().map_or(0, |child| child.part.start)
    }

    fn end(&self) -> i64 {
        self.children.last().map_or(0, |child| child.reach)
    }

    /// At least the children that a move between two positions touches.
    #[inline]
    pub fn near(&self, from: i64, to: i64) -> &[Child] {
        // A few are quicker to try than to search.
        if self.children.len() <= 8 {
            return &self.children;
        }
        let begun = self.children.partition_point(|child| child.part.start < from.max(to));
        let begun = &self.children[..begun];
        &begun[begun.partition_point(|child| child.reach <= from.min(to))..]
    }

    /// Crosses only the rivals that start, which read the value, or else the one whose write would last.
    fn cross_rivals(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let (low, high) = (crossing.from.min(crossing.to), crossing.from.max(crossing.to));
        let near = self.near(low, high);
        // In its last half tick a tween writes nothing, unless it is an instant.
        let writes = |Child { part, .. }: &&Child| {
            part.is_touched(low, high)
                && (low < part.end - 1 || low == high || part.end - part.start == 1)
        };
        let cross = |child: &Child| child.part.cross(sweep, slot + child.slot, crossing);
        if crossing.from > crossing.to {
            return near.iter().find(writes).into_iter().for_each(cross);
        }
        let (running, starting) =
            near.split_at(near.partition_point(|child| child.part.start < low));
        running.iter().rfind(writes).into_iter().chain(starting).for_each(cross);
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

impl Part for Track {
    fn duration(&self) -> Time {
        Time::MAX
    }

    fn weight(&self) -> u64 {
        MOST_WEIGHT
    }

    fn stop(&self, from: i64, mut to: i64, stops: Stops) -> i64 {
        let forwards = from < to;
        if let Some(all) = &self.rival_stops {
            return match forwards {
                true => all.get(all.partition_point(|&at| at <= from)).map_or(to, |&at| at.min(to)),
                false => {
                    all[..all.partition_point(|&at| at < from)].last().map_or(to, |&at| at.max(to))
                }
            };
        }
        let children = self.near(from, to);
        for index in 0..children.len() {
            let child = &children[if forwards { index } else { children.len() - 1 - index }];
            if (forwards && child.part.start >= to) || (!forwards && child.reach <= to) {
                break;
            }
            to = child.part.stop(from, to, if child.overlaps { Stops::All } else { stops });
        }
        to
    }

    #[inline]
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        // In an incremental pass every tween is relative, so none hides another.
        if self.rival_stops.is_some() && !crossing.manner.incremented {
            return self.cross_rivals(sweep, slot, crossing);
        }
        let near = self.near(crossing.from, crossing.to).iter();
        let in_order = sweep.goes_in_order(crossing);
        let cross = |child: &Child| child.part.cross(sweep, slot + child.slot, crossing);
        if in_order { near.for_each(cross) } else { near.rev().for_each(cross) }
    }
}
