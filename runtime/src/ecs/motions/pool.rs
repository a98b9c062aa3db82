//! What every pool of running motions can do.

use std::any::{Any, TypeId};

use hecs::{Entity, World};

use super::super::workers::Workers;
use super::clock::{Clock, Command, Report, Spans};
use crate::Time;
use crate::motion::memory::Saved;
use crate::motion::timeline::Timeline;

/// Tells pools apart: by their type, and by the property that their tweens drive.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub property: [usize; 3],
    pub pool: TypeId,
}

/// One step, as the pools see it.
pub(super) struct Stepping<'a> {
    pub world: &'a mut World,
    pub spans: &'a Spans,
    pub workers: &'a Workers,
    /// One list for each thread.
    pub reports: &'a mut [Vec<Report>],
}

/// Where a running motion's value is to be had.
pub(super) enum Reading<'a> {
    Value(&'a dyn Any),
    Timeline(&'a Timeline),
    Nothing,
}

/// Running motions of one kind, with no gaps between them.
pub(super) trait Pool: Any + Send + Sync {
    /// Steps those that are not stepped in turn.
    fn step(&mut self, stepping: Stepping<'_>);

    /// Carries out `command` on one, on this thread.
    fn command(
        &mut self,
        index: usize,
        command: Command,
        world: &mut World,
        reports: &mut Vec<Report>,
    );

    fn clock(&self, index: usize) -> &Clock;

    fn clock_mut(&mut self, index: usize) -> &mut Clock;

    /// [`Time::MAX`] if it is endless or not yet known.
    fn duration(&self, index: usize) -> Time;

    /// Whether it would never finish, going the way that it is.
    fn is_endless(&self, _index: usize) -> bool {
        false
    }

    fn read(&self, index: usize) -> Reading<'_>;

    /// All of its entities, if it names any of its own.
    fn cast(&self, _index: usize) -> &[Entity] {
        &[]
    }

    /// Returns the slot of the motion that takes its place.
    fn swap_remove(&mut self, index: usize) -> Option<u32>;

    fn clear(&mut self);

    /// Copies itself into `frozen`, and the values that it drives into `saved`.
    fn capture(&self, frozen: &mut Option<Box<dyn Frozen>>, world: &mut World, saved: &mut Saved);
}

/// A pool in a snapshot.
pub(super) trait Frozen: Any + Send + Sync {
    /// A pool for it to be restored into.
    fn empty_pool(&self) -> Box<dyn Pool>;

    /// Fills `pool`, which is empty and has its key, and puts back the values that it drives.
    fn restore(&self, pool: &mut dyn Pool, world: &mut World, saved: &Saved);
}

/// The pool behind a key.
#[inline]
pub(super) fn concrete<P: Pool>(pool: &mut dyn Pool) -> &mut P {
    (pool as &mut dyn Any).downcast_mut().expect("a pool's key holds its type")
}

/// What `frozen` holds, which is made anew unless it is an `F`.
pub(super) fn reuse<F: Frozen + Default>(frozen: &mut Option<Box<dyn Frozen>>) -> &mut F {
    frozen.take_if(|frozen| !(&**frozen as &dyn Any).is::<F>());
    let frozen = frozen.get_or_insert_with(|| Box::new(F::default()));
    (&mut **frozen as &mut dyn Any).downcast_mut().expect("it was just made an `F`")
}
