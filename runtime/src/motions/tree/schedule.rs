//! The order in which a group's children are swept, and which of them show clips.
//!
//! A sweep stops at every start and end, and crosses all that is running each time. For thousands of
//! children that is quadratic. So a large group is divided into tracks that write different values,
//! and each track makes only its own stops. So is one with clips, whose tracks may make many more.

use std::any::TypeId;
use std::collections::HashMap;

use super::clips::{Clips, Cursor};
use super::intervals::Intervals;
use super::part::Child;
use super::sweep::{Crossing, Sweep};
use super::track::{LARGE, Track};
use crate::entity::Entity;
use crate::motions::property::{Driven, PropertyName, Writes};

pub(super) struct Schedule {
    pub all: Track,
    /// The same children, if the group is divided.
    pub tracks: Intervals<Track>,
    /// Whether its tracks keep their stops to themselves. Under an ease, the times of their events are then estimates.
    pub is_large: bool,
    /// In order.
    endings: Box<[Ending]>,
}

/// Where a child ends that has clips on an entity.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ending {
    actor: Option<Entity>,
    position: i64,
    track: usize,
    child: usize,
}

impl Schedule {
    pub fn new(children: &[Child]) -> Self {
        let mut children = children.to_vec();
        children.sort_by_key(|child| child.part.start);
        let leaves: usize = children.iter().map(|child| child.part.inner.totals.slots.max(1)).sum();
        let all = Track::new(children);
        let is_large = leaves > LARGE;
        let is_divided = is_large || !all.actors.is_empty();
        let tracks = if is_divided { divide(&all.children) } else { Vec::new() };
        let tracks = Intervals::new(tracks.into_iter().map(Track::new).collect());

        let mut endings = Vec::new();
        for (track, own) in tracks.iter().enumerate() {
            for (child, Child { part, .. }) in own.children.iter().enumerate() {
                let ending = |actor| Ending { actor, position: part.end, track, child };
                part.inner.visit_actors(&mut |actor| endings.push(ending(actor)));
            }
        }
        endings.sort_unstable();
        endings.dedup();
        Self { all, tracks, is_large, endings: endings.into() }
    }

    pub fn cross_tracks(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let in_order = sweep.goes_in_order(crossing);
        for track in self.tracks.touched(crossing.from, crossing.to, in_order) {
            sweep.sweep_apart(track, slot, crossing);
        }
    }

    pub fn find_clips<'a>(&'a self, cursor: Cursor, clips: &mut Clips<'a>) {
        let endings_of = |actor| {
            let endings = &self.endings[self.endings.partition_point(|own| own.actor < actor)..];
            &endings[..endings.partition_point(|own| own.actor == actor)]
        };
        let unnamed = if clips.wants(cursor.entity) { endings_of(None) } else { &[] };
        let named = clips.entity.map_or(&[][..], |entity| endings_of(Some(entity)));
        let is_for_all = clips.entity.is_none();
        let mut search = |Child { part, .. }: &'a Child| {
            part.inner.find_clips(cursor.at(cursor.position - part.start), clips)
        };
        if is_for_all {
            return self.all.children.iter().for_each(search);
        }
        for endings in [unnamed, named] {
            let ended = &endings[..endings.partition_point(|own| own.position <= cursor.position)];
            let last = ended.last().map(|own| &self.tracks[own.track].children[own.child]);
            last.into_iter().for_each(&mut search);
        }
        let track = match (unnamed, named) {
            ([], []) => return,
            ([own, ..], []) | ([], [own, ..]) => &self.tracks[own.track],
            _ => &self.all,
        };
        track.children.touched(cursor.position, cursor.position, true).for_each(search);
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
