//! What every pool of running motions can do.

use std::any::{Any, TypeId};

use super::clock::{Clock, Command, Spans};
use super::handle::MotionGroup;
use super::reports::Reports;
use crate::entity::Entity;
use crate::motions::memory::Saved;
use crate::motions::property::{Components, Driven, Extent, Source};
use crate::motions::tree::{Covers, Purpose, RoundTrips};
use crate::time::Time;

/// Tells pools apart: by their type, and by the property that their tweens drive.
#[derive(Clone, Copy)]
pub(super) struct PoolKey {
    pub property: [usize; 3],
    pub pool: TypeId,
}

impl PartialEq for PoolKey {
    /// Word by word, since a key that has just been written is slow to read back as vectors.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let [a, b, c] = self.property;
        let [x, y, z] = other.property;
        c == z && b == y && a == x && self.pool == other.pool
    }
}

/// What a motion needs to move, besides its components.
#[derive(Default)]
pub(super) struct Context {
    pub reports: Reports,
    pub round_trips: RoundTrips,
    /// Whether the motion that is moving must heed those.
    pub meets_round_trips: bool,
    /// What later motions take from its clips.
    pub covers: Covers,
    /// Whether it is stepped with its pool, so that a punch or a shake of its own has not been lifted.
    pub is_in_pool: bool,
    /// Tests set it, to compare the second ways of stepping with the first.
    pub caches_off: bool,
}

/// Running motions of one kind, with no gaps between them.
pub(super) trait Pool: Any + Send + Sync {
    fn len(&self) -> usize;

    /// Steps those that are not stepped in turn.
    fn step(&mut self, spans: &Spans, world: &mut dyn Components, context: &mut Context);

    /// Carries out `command` on one.
    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut dyn Components,
        context: &mut Context,
    );

    /// Has one write again where it stands.
    fn rewrite(&mut self, index: usize, purpose: Purpose, source: Source<'_>, _: &mut RoundTrips);

    fn clock(&self, index: usize) -> &Clock;

    fn clock_mut(&mut self, index: usize) -> &mut Clock;

    /// [`Time::MAX`] if it is endless or not yet known.
    fn duration(&self, index: usize) -> Time;

    /// Whether it has no end, as against one that is not yet known.
    fn is_endless(&self, index: usize) -> bool;

    /// Puts a single tween's value in `slot`, if that is an `Option` of its type.
    fn read(&self, _index: usize, _slot: &mut dyn Any) {}

    /// Gives `visit` all that it writes, each with its entity.
    fn visit_driven(&self, index: usize, visit: &mut dyn FnMut(Option<Entity>, Driven));

    /// All of its entities, if it names any of its own.
    fn named_entities(&self, _index: usize) -> &[Entity] {
        &[]
    }

    /// The entity that it follows.
    fn leader(&self, _index: usize) -> Option<Entity> {
        None
    }

    /// Whether it has seen its leader, which it forgets unless it `goes_on`.
    fn keeps_sight(&mut self, _index: usize, _goes_on: bool) -> bool {
        true
    }

    /// Has it take in how far its leader has gone since it last looked.
    fn follow_leader(&mut self, _index: usize, _: &mut dyn Components) {}

    /// Gives it a new target, and tells whether it can take one of that type.
    fn set_target(&mut self, _index: usize, _target: &dyn Any) -> bool {
        false
    }

    /// Returns the slot of the motion that takes its place.
    fn swap_remove(&mut self, index: usize) -> Option<u32>;

    fn clear(&mut self);

    /// Copies itself into `copy`, and the values that it drives into `saved`.
    fn capture(
        &self,
        copy: &mut Option<Box<dyn PoolSnapshot>>,
        world: &mut dyn Components,
        saved: &mut Saved,
    );
}

/// A pool in a snapshot.
pub(super) trait PoolSnapshot: Any + Send + Sync {
    /// A pool for it to be restored into.
    fn empty_pool(&self) -> Box<dyn Pool>;

    /// Adds its motions to `pool`, which has its key.
    fn restore(&self, pool: &mut dyn Pool, saved: &Saved);

    /// Puts back the values that they drive, but for those in some groups.
    fn put_back_values(&self, world: &mut dyn Components, saved: &Saved, left_out: &[MotionGroup]);
}

/// How much of a transform goes back, if some groups are left out.
pub(super) fn extent(left_out: &[MotionGroup]) -> Extent {
    if left_out.is_empty() { Extent::Whole } else { Extent::Property }
}

/// The pool behind a key.
#[inline]
pub(super) fn concrete<P: Pool>(pool: &mut dyn Pool) -> &mut P {
    (pool as &mut dyn Any).downcast_mut().expect("a pool's key holds its type")
}

/// What `copy` holds, which is made anew unless it is an `S`.
pub(super) fn reuse<S: PoolSnapshot>(
    copy: &mut Option<Box<dyn PoolSnapshot>>,
    new: impl FnOnce() -> S,
) -> &mut S {
    copy.take_if(|copy| !(&**copy as &dyn Any).is::<S>());
    let copy = copy.get_or_insert_with(|| Box::new(new()));
    (&mut **copy as &mut dyn Any).downcast_mut().expect("it was just made an `S`")
}
