//! The tree of a motion: leaves, groups and warps.

use std::any::Any;
use std::sync::Arc;

use super::driven::{Driven, Effects};
use super::group::Group;
use super::memory::{Memory, Saved};
use super::part::{Part, Stops, leaf_stop};
use super::passes::Passes;
use super::steady::AnyLine;
use super::sweep::{Crossing, Signal, Sweep, end};
use super::target::Target;
use super::warp::Warp;
use crate::entity::Entity;
use crate::panics;
use crate::player::Player;
use crate::time::{Ease, Time};

/// Larger trees would take too long to seek through.
pub(super) const MOST_WEIGHT: u64 = 1 << 20;

pub(crate) struct Node {
    pub kind: Kind,
    /// [`Time::MAX`] if it is endless.
    pub duration: Time,
    pub size: Size,
}

pub(crate) enum Kind {
    Leaf(Box<dyn Leaf>),
    Marker(Arc<str>),
    Cue(Cue),
    Group(Group),
    Passes(Passes<Arc<Node>>),
    Warp(Warp),
    Reverse(Arc<Node>),
    /// Drives this entity.
    On(Entity, Arc<Node>),
}

/// A callback for after the step. It takes the animator and the world, whose types only the step knows.
pub(crate) type Cue = Arc<dyn Fn(&mut dyn Any, &mut dyn Any, Option<Entity>) + Send + Sync>;

/// What a node adds up to, with all that is under it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// Slots of memory.
    pub slots: usize,
    pub depth: u32,
    /// The most leaves that one leap from end to end can cross, counting each rewind.
    pub weight: u64,
    /// Whether any part names an entity of its own.
    pub names_entities: bool,
    /// Whether any part writes to the entity that the whole is played on.
    pub needs_entity: bool,
    /// Whether a part that names no entity is on one that another names, so tracks cannot be trusted.
    pub is_aliased: bool,
    pub effects: Effects,
    /// Whether any part is a clip, and whether any is a tween `from` a value.
    pub has_clips: bool,
    pub has_from_tweens: bool,
}

impl Size {
    pub fn is_too_large(self) -> bool {
        self.weight > MOST_WEIGHT
    }

    /// With `other` as well, at this one's depth.
    pub fn beside(self, other: Self) -> Self {
        Self {
            slots: self.slots + other.slots,
            depth: self.depth,
            weight: self.weight + other.weight,
            names_entities: self.names_entities | other.names_entities,
            needs_entity: self.needs_entity | other.needs_entity,
            is_aliased: self.is_aliased | other.is_aliased,
            effects: self.effects.and(other.effects),
            has_clips: self.has_clips | other.has_clips,
            has_from_tweens: self.has_from_tweens | other.has_from_tweens,
        }
    }
}

/// A node that writes to its target.
pub(crate) trait Leaf: Send + Sync + 'static {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing);

    /// Writes over a clip what it has written already, and changes no memory.
    fn cross_again(&self, _: &mut Sweep<'_>, _slot: usize, _duration: Time, _: Crossing) {}

    /// The first stop of its own after `from` on the way to `to`, besides those at its ends; or else `to`.
    fn stop(&self, _from: i64, to: i64) -> i64 {
        to
    }

    fn is_from(&self) -> bool {
        false
    }

    /// For such a leaf, as its motion starts: notes the value that it is to end at, and if it `shows`, writes its start.
    fn prime(&self, _: &mut Sweep<'_>, _slot: usize, _shows: bool) {}

    fn is_clip(&self) -> bool {
        false
    }

    /// For such a leaf: adds its clip to those that `player` shows, if it has started.
    fn show(&self, _: &Memory, _slot: usize, _: &mut Player) {}

    /// Gives `visit` each thing that it writes.
    fn driven(&self, visit: &mut dyn FnMut(Driven));

    /// Notes what it would overwrite, in exactly one place.
    fn save(&self, _: &mut Target<'_>, saved: &mut Saved) {
        saved.skip();
    }

    /// Puts back what it noted at that place.
    fn load(&self, _: &mut Target<'_>, _: &Saved, _place: usize) {}

    /// What it writes between its ends, if it has been entered and that is a straight line.
    fn line(&self, _: &Memory, _slot: usize, _default: Ease) -> Option<AnyLine> {
        None
    }
}

/// A node, with where it stands in its tree.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub node: &'a Node,
    pub slot: usize,
    pub entity: Option<Entity>,
}

impl Node {
    pub fn is_endless(&self) -> bool {
        self.duration == Time::MAX
    }

    /// Gives `visit` every node, in order of starting, for a tree that is played on `entity`.
    pub fn walk(&self, entity: Option<Entity>, visit: &mut impl FnMut(Placed<'_>)) {
        self.walk_from(0, entity, visit);
    }

    fn walk_from(&self, slot: usize, entity: Option<Entity>, visit: &mut impl FnMut(Placed<'_>)) {
        visit(Placed { node: self, slot, entity });
        match &self.kind {
            Kind::Leaf(_) | Kind::Marker(_) | Kind::Cue(_) => {}
            Kind::Group(group) => {
                for child in &group.schedule().all.children {
                    child.part.inner.walk_from(slot + child.slot, entity, visit);
                }
            }
            Kind::Passes(Passes { inner, .. })
            | Kind::Warp(Warp { inner, .. })
            | Kind::Reverse(inner) => {
                inner.walk_from(slot, entity, visit);
            }
            Kind::On(entity, inner) => inner.walk_from(slot, Some(*entity), visit),
        }
    }

    /// Primes its tweens `from` a value. When they show their starts it goes from the last, so that the first wins.
    pub fn prime(&self, sweep: &mut Sweep<'_>, slot: usize, shows: bool) {
        match &self.kind {
            _ if !self.size.has_from_tweens => {}
            Kind::Leaf(leaf) => _ = panics::guard(|| leaf.prime(sweep, slot, shows)),
            Kind::Group(group) => {
                let children = group.schedule().all.children.iter().rev();
                children.for_each(|child| child.part.inner.prime(sweep, slot + child.slot, shows));
            }
            Kind::Passes(Passes { inner, .. }) | Kind::Warp(Warp { inner, .. }) => {
                inner.prime(sweep, slot, shows)
            }
            Kind::On(entity, inner) => {
                let outer = sweep.target.entity.replace(*entity);
                inner.prime(sweep, slot, shows);
                sweep.target.entity = outer;
            }
            // Played backwards, such a tween starts at the value that it finds.
            Kind::Reverse(_) | Kind::Marker(_) | Kind::Cue(_) => {}
        }
    }

    /// Gives `visit` each of its clips, in order of starting.
    pub fn visit_clips(
        &self,
        entity: Option<Entity>,
        visit: &mut dyn FnMut(&dyn Leaf, Placed<'_>),
    ) {
        self.walk(entity, &mut |placed| match &placed.node.kind {
            Kind::Leaf(leaf) if leaf.is_clip() => visit(&**leaf, placed),
            _ => {}
        });
    }

    /// Gives `visit` all that its leaves write, each with its entity.
    pub fn visit_driven(
        &self,
        entity: Option<Entity>,
        visit: &mut dyn FnMut(Option<Entity>, Driven),
    ) {
        self.walk(entity, &mut |Placed { node, entity, .. }| {
            if let Kind::Leaf(leaf) = &node.kind {
                leaf.driven(&mut |driven| visit(entity, driven));
            }
        });
    }

    /// The entities that its parts name, in order and each once.
    pub fn named_entities(&self) -> Vec<Entity> {
        let mut named = Vec::new();
        if self.size.names_entities {
            self.walk(None, &mut |placed| {
                if let Kind::On(entity, _) = placed.node.kind {
                    named.push(entity);
                }
            });
        }
        named.sort_unstable();
        named.dedup();
        named
    }
}

impl Part for Node {
    #[inline]
    fn duration(&self) -> Time {
        self.duration
    }

    #[inline]
    fn weight(&self) -> u64 {
        self.size.weight
    }

    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        let end = end(self.duration);
        match &self.kind {
            Kind::Leaf(leaf) if self.size.has_clips => {
                leaf.stop(from, leaf_stop(self.duration, from, to))
            }
            Kind::Leaf(_) | Kind::Marker(_) | Kind::Cue(_) => leaf_stop(self.duration, from, to),
            Kind::Group(group) => group.stop(from, to, stops),
            Kind::Passes(passes) => passes.stop(from, to, stops),
            Kind::Warp(warp) => warp.stop(from, to, stops),
            Kind::Reverse(inner) => end - inner.stop(end - from, end - to, stops),
            Kind::On(_, inner) => inner.stop(from, to, stops),
        }
        .clamp(from.min(to), from.max(to))
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        match &self.kind {
            Kind::Leaf(leaf) if sweep.is_over_clips() => {
                _ = panics::guard(|| leaf.cross_again(sweep, slot, self.duration, crossing))
            }
            Kind::Leaf(leaf) => {
                _ = panics::guard(|| leaf.cross(sweep, slot, self.duration, crossing))
            }
            Kind::Marker(name) => sweep.report(Signal::Marker(name.clone()), crossing.manner),
            Kind::Cue(cue) => sweep.report(Signal::Cue(cue.clone()), crossing.manner),
            Kind::Group(group) => group.cross(sweep, slot, crossing),
            Kind::Passes(passes) => passes.cross(sweep, slot, crossing),
            Kind::Warp(warp) => warp.cross(sweep, slot, crossing),
            Kind::Reverse(inner) => sweep.cross_reversed(inner, slot, crossing),
            Kind::On(entity, inner) => {
                let outer = sweep.target.entity.replace(*entity);
                sweep.cross(inner, slot, crossing);
                sweep.target.entity = outer;
            }
        }
    }
}
