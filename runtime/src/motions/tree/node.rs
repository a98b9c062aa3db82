//! The nodes of a motion's tree: leaves that write, and branches that arrange them in time.

use std::any::Any;
use std::sync::Arc;

use smallbox::{SmallBox, space::S16};

use super::clips::{ClipMoment, Clips, Cursor};
use super::sweep::{Crossing, Part, Purpose, Signal, Stops, Sweep, end, leaf_stop};
use crate::entity::Entity;
use crate::motions::memory::{Memory, Saved};
use crate::motions::property::{Components, Driven, Effects, Extent, Target, Writes};
use crate::panics;
use crate::time::{Ease, Time};

/// Deeper trees would risk the stack.
const MOST_DEPTH: u32 = 100;
/// Larger trees would take too long to seek through.
pub(crate) const MOST_WEIGHT: u64 = 1 << 20;

/// A node, or why it makes no sense.
pub(crate) type Built = Result<Arc<Node>, &'static str>;

pub(crate) struct Node {
    pub kind: Kind,
    /// [`Time::MAX`] if it is endless.
    pub duration: Time,
    pub totals: Totals,
}

pub(crate) enum Kind {
    Leaf(Box<dyn Leaf>),
    /// A marker or a callback.
    Signal(Signal),
    Branch(Box<dyn Branch>),
    /// Drives this entity.
    On(Entity, Arc<Node>),
}

/// What a node adds up to, with all that is under it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    /// Slots of memory.
    pub slots: usize,
    pub depth: u32,
    /// The most leaves that one leap from end to end can cross, counting each rewind.
    pub weight: u64,
    pub effects: Effects,
    /// Whether any part writes to the entity that the whole is played on.
    pub needs_entity: bool,
    /// Whether a part that names no entity is on one that another names, so tracks cannot be trusted.
    pub is_aliased: bool,
    /// Whether any part is a tween `from` a value that shows its start as the whole starts.
    pub has_from_tweens: bool,
    /// Whether any part adds to the value that it finds.
    pub is_relative: bool,
}

impl Totals {
    pub fn check(self) -> Result<Self, &'static str> {
        if self.weight > MOST_WEIGHT {
            return Err(
                "a motion has over a million parts, counting a few for each repeat and reversal; \
                        play it as several",
            );
        }
        Ok(self)
    }

    /// With `other` as well, at this one's depth.
    pub fn beside(self, other: Self) -> Self {
        Self {
            slots: self.slots + other.slots,
            depth: self.depth,
            weight: self.weight + other.weight,
            effects: self.effects.and(other.effects),
            needs_entity: self.needs_entity | other.needs_entity,
            is_aliased: self.is_aliased | other.is_aliased,
            has_from_tweens: self.has_from_tweens | other.has_from_tweens,
            is_relative: self.is_relative | other.is_relative,
        }
    }
}

/// A node that writes to its target.
pub(crate) trait Leaf: Send + Sync + 'static {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing);

    /// Whether it is crossed for a purpose other than a move.
    fn serves(&self, _: Purpose) -> bool {
        false
    }

    /// Gives `visit` each thing that it writes.
    fn driven(&self, visit: &mut dyn FnMut(Driven));

    /// Besides those that follow from what it writes.
    fn effects(&self) -> Effects {
        Effects::default()
    }

    /// For a round trip, as its motion starts: notes the value that it is to end at, and if it `shows`, writes its start.
    fn prime(&self, _: &mut Sweep<'_>, _slot: usize, _shows: bool) {}

    /// Its clip at `tick`, if it is one.
    fn clip_at(&self, _tick: i64) -> Option<ClipMoment<'_>> {
        None
    }

    /// Notes what it would overwrite, in exactly one place.
    fn save(&self, _: &mut Target<'_>, saved: &mut Saved) {
        saved.skip();
    }

    /// Puts back what it noted at that place.
    fn load(&self, _: &mut Target<'_>, _: &Saved, _place: usize, _: Extent) {}

    /// What it writes between its ends, if it has been entered and that is a straight line.
    fn line(&self, _: &Memory, _slot: usize, _default: Ease) -> Option<AnyLine> {
        None
    }
}

pub(crate) type AnyLine = SmallBox<dyn ErasedLine, S16>;

/// A straight tween of any types, with its start.
pub(crate) trait ErasedLine: Send + Sync {
    /// Tells whether the entity has the component.
    fn write(&self, progress: f32, world: &mut dyn Components, entity: Entity) -> bool;

    /// Puts its value in `slot`, if that is an `Option` of its type.
    fn read(&self, progress: f32, slot: &mut dyn Any);

    /// Notes its value as the last that the tween in `slot` wrote.
    fn remember(&self, progress: f32, memory: &mut Memory, slot: usize, position: i64);
}

/// A node that plays others. Its `stop` and `cross` are those of a [`Part`].
pub(crate) trait Branch: Any + Send + Sync {
    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64;

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing);

    /// The cursor is inside it, or at its end.
    fn find_clips<'a>(&'a self, cursor: Cursor, clips: &mut Clips<'a>);

    fn child_count(&self) -> usize {
        1
    }

    /// In order of starting, with its first slot.
    fn child(&self, index: usize) -> (&Node, usize);

    /// The child that plays at `tick`, if it is the only one and nothing but its own time bears on it.
    fn only_child_at(&self, _tick: i64) -> Option<ChildAt<'_>> {
        None
    }
}

/// A child, at a tick of its own.
pub(crate) struct ChildAt<'a> {
    pub node: &'a Node,
    pub slot: usize,
    pub tick: i64,
    /// Whether it runs backwards.
    pub mirrored: bool,
}

impl Node {
    pub fn build(kind: Kind, duration: Time, totals: Totals) -> Built {
        if totals.depth >= MOST_DEPTH {
            return Err("a motion is nested more than 100 deep");
        }
        let totals =
            Totals { depth: totals.depth + 1, weight: totals.weight.max(1), ..totals.check()? };
        Ok(Arc::new(Self { kind, duration, totals }))
    }

    pub fn leaf(duration: Time, leaf: Box<dyn Leaf>) -> Built {
        let effects = leaf.effects();
        let has_from_tweens = effects.has(Effects::ROUND_TRIP);
        let mut totals = Totals { slots: 1, effects, has_from_tweens, ..Totals::default() };
        leaf.driven(&mut |driven| {
            totals.needs_entity |= driven.is_bound;
            totals.is_relative |= driven.writes == Writes::Relative;
            totals.effects = totals.effects.and(Effects::of_writing(driven.component));
        });
        Self::build(Kind::Leaf(leaf), duration, totals)
    }

    pub fn branch(branch: impl Branch, duration: Time, totals: Totals) -> Built {
        Self::build(Kind::Branch(Box::new(branch)), duration, totals)
    }

    pub fn is_endless(&self) -> bool {
        self.duration == Time::MAX
    }

    #[inline]
    pub fn has(&self, effects: Effects) -> bool {
        self.totals.effects.has(effects)
    }

    /// Gives `visit` every node, in order of starting, with the entity that it is on.
    fn walk(&self, entity: Option<Entity>, visit: &mut dyn FnMut(&Self, Option<Entity>)) {
        visit(self, entity);
        match &self.kind {
            Kind::Leaf(_) | Kind::Signal(_) => {}
            Kind::Branch(branch) => (0..branch.child_count())
                .for_each(|index| branch.child(index).0.walk(entity, visit)),
            Kind::On(entity, inner) => inner.walk(Some(*entity), visit),
        }
    }

    /// Primes its tweens `from` a value. When they show their starts it goes from the last, so that the first wins.
    pub fn prime(&self, sweep: &mut Sweep<'_>, slot: usize, shows: bool) {
        match &self.kind {
            _ if !self.totals.has_from_tweens => {}
            Kind::Leaf(leaf) => _ = panics::guard(|| leaf.prime(sweep, slot, shows)),
            Kind::Signal(_) => {}
            Kind::Branch(branch) => {
                for (child, first) in
                    (0..branch.child_count()).rev().map(|index| branch.child(index))
                {
                    child.prime(sweep, slot + first, shows);
                }
            }
            Kind::On(entity, inner) => {
                let outer = sweep.target.entity.replace(*entity);
                inner.prime(sweep, slot, shows);
                sweep.target.entity = outer;
            }
        }
    }

    /// Gives `visit` each of its leaves, in order of starting, for a tree that is played on `entity`.
    pub fn visit_leaves(
        &self,
        entity: Option<Entity>,
        visit: &mut dyn FnMut(&dyn Leaf, Option<Entity>),
    ) {
        self.walk(entity, &mut |node, entity| {
            if let Kind::Leaf(leaf) = &node.kind {
                visit(&**leaf, entity);
            }
        });
    }

    /// Gives `visit` the entity that each of its clips names, if any.
    pub fn visit_actors(&self, visit: &mut dyn FnMut(Option<Entity>)) {
        if self.has(Effects::CLIPS) {
            self.visit_leaves(None, &mut |leaf, entity| {
                leaf.effects().has(Effects::CLIPS).then(|| visit(entity));
            });
        }
    }

    /// Adds those that show at `cursor` to `clips`.
    pub fn find_clips<'a>(&'a self, mut cursor: Cursor, clips: &mut Clips<'a>) {
        let past_end = cursor.position - end(self.duration);
        if past_end >= 0 {
            cursor.since_end = Some(cursor.since_end.unwrap_or(0).saturating_add(past_end));
            cursor.position -= past_end;
        }
        match &self.kind {
            _ if cursor.position <= 0 || !self.has(Effects::CLIPS) => {}
            Kind::Leaf(leaf) if clips.wants(cursor.entity) => {
                let clip = leaf.clip_at(cursor.position / 2);
                clip.into_iter().for_each(|clip| clips.add(clip, cursor.since_end));
            }
            Kind::Leaf(_) | Kind::Signal(_) => {}
            Kind::Branch(branch) => branch.find_clips(cursor, clips),
            Kind::On(entity, inner) => {
                inner.find_clips(Cursor { entity: Some(*entity), ..cursor }, clips)
            }
        }
    }

    /// Gives `visit` all that its leaves write, each with its entity.
    pub fn visit_driven(
        &self,
        entity: Option<Entity>,
        visit: &mut dyn FnMut(Option<Entity>, Driven),
    ) {
        self.visit_leaves(entity, &mut |leaf, entity| {
            leaf.driven(&mut |driven| visit(entity, driven))
        });
    }

    /// The entities that its parts name, in order and each once.
    pub fn named_entities(&self) -> Vec<Entity> {
        let mut named = Vec::new();
        if self.has(Effects::NAMES_ENTITIES) {
            self.walk(None, &mut |_, entity| named.extend(entity));
        }
        named.sort_unstable();
        named.dedup();
        named
    }
}

impl Part for Arc<Node> {
    #[inline]
    fn duration(&self) -> Time {
        self.duration
    }

    #[inline]
    fn weight(&self) -> u64 {
        self.totals.weight
    }

    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        match &self.kind {
            Kind::Leaf(_) | Kind::Signal(_) => leaf_stop(self.duration, from, to),
            Kind::Branch(branch) => branch.stop(from, to, stops),
            Kind::On(_, inner) => inner.stop(from, to, stops),
        }
        .clamp(from.min(to), from.max(to))
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let purpose = sweep.params.purpose;
        match &self.kind {
            Kind::Leaf(leaf) if purpose != Purpose::Move && !leaf.serves(purpose) => {}
            Kind::Leaf(leaf) => {
                _ = panics::guard(|| leaf.cross(sweep, slot, self.duration, crossing))
            }
            Kind::Signal(signal) => sweep.report(signal.clone(), crossing.flags),
            Kind::Branch(branch) => branch.cross(sweep, slot, crossing),
            Kind::On(entity, inner) => {
                let outer = sweep.target.entity.replace(*entity);
                sweep.cross(inner, slot, crossing);
                sweep.target.entity = outer;
            }
        }
    }
}
