//! Moves a playhead over a motion, crossing everything on the way in order of time.
//!
//! Positions count half ticks: `2t` is just before whatever happens at tick `t`, and `2t + 1` just
//! after. So a node of duration `d` is untouched at 0 and done at `2d + 1`, even an instant has two
//! sides, and mirroring a position reverses a node exactly.
//!
//! A sweep stops on both sides of every start and end in the tree. Between two stops the order of
//! the leaves does not matter, which is why one large step equals many small ones.

use std::any::Any;
use std::num::NonZeroU64;
use std::sync::Arc;

use super::memory::Memory;
use super::tree::{Cue, Kind, Node};
use crate::{Ease, Time};

/// The stops that a sweep makes, beyond those that its node's size accounts for, before it leaps
/// the rest of the way. It bounds the work of a step over very many passes.
const SPARE_STOPS: u64 = 1 << 14;

/// The position at which a node of this duration is done.
#[inline]
pub(crate) fn end(duration: Time) -> i64 {
    duration.ticks() * 2 + 1
}

/// A move of the playhead, in one node's own positions.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub from: i64,
    pub to: i64,
    pub how: How,
}

/// What the nodes above ask of a crossing.
#[derive(Clone, Copy, Default)]
pub(crate) struct How {
    /// Values are written, but nothing is reported.
    pub silent: bool,
    /// A reversed node is being taken to its end, where relative tweens will find their own base.
    pub priming: bool,
    /// This is a later pass of an incremental repeat, in which every tween is relative.
    pub incremented: bool,
    /// Playing backwards ends here, so tweens stay at their start and are not undone.
    pub keep_start: bool,
    /// Some node above repeats, and reports the loops.
    pub repeated: bool,
    /// There is known to be no stop on the way.
    pub direct: bool,
    /// If above 1, the crossing stands for so many incremental passes.
    pub passes: u64,
}

impl How {
    /// For moves that the tree makes on its own, such as a rewind.
    pub fn unseen(self) -> Self {
        Self { silent: true, keep_start: false, direct: false, ..self }
    }
}

/// Something that a sweep passed.
pub(crate) enum Signal<'a> {
    /// The playhead went into this pass.
    Looped(u64),
    Marker(&'a Arc<str>),
    Cue(&'a Cue),
}

/// Where leaves find their components.
pub(crate) struct Target<'a> {
    pub source: Source<'a>,
    pub entity: Option<NonZeroU64>,
}

pub(crate) enum Source<'a> {
    Components(&'a mut dyn Any),
    #[cfg(feature = "ecs")]
    World(crate::ecs::Reach<'a>),
}

impl Target<'_> {
    #[inline]
    pub fn get<C: Send + Sync + 'static>(&mut self) -> Option<&mut C> {
        match &mut self.source {
            Source::Components(component) => component.downcast_mut(),
            #[cfg(feature = "ecs")]
            Source::World(world) => world.get(self.entity?),
        }
    }
}

/// Hears each signal, with the entity that it concerns and the position of the whole motion.
pub(crate) type Listener<'a> = &'a mut dyn FnMut(Signal<'_>, Option<NonZeroU64>, i64);

pub(crate) struct Sweep<'a> {
    pub target: Target<'a>,
    pub memory: &'a mut Memory,
    /// For tweens that have none.
    pub ease: Ease,
    pub listener: Listener<'a>,
    /// The first type of component that a leaf did not find.
    pub missing: Option<&'static str>,
    /// Where the whole motion is heading in this crossing.
    position: i64,
    /// Shared by nested sweeps, whose own allowances would otherwise multiply.
    stops_left: u64,
}

impl<'a> Sweep<'a> {
    #[inline]
    pub fn new(
        target: Target<'a>,
        memory: &'a mut Memory,
        ease: Ease,
        listener: Listener<'a>,
    ) -> Self {
        Self { target, memory, ease, listener, missing: None, position: 0, stops_left: 0 }
    }

    /// Sweeps a whole motion.
    #[inline]
    pub fn run(&mut self, root: &Node, crossing: Crossing) {
        self.stops_left = 64 * allowance(root);
        if crossing.how.keep_start && crossing.from > 1 {
            let how = How { keep_start: false, ..crossing.how };
            self.stop_by_stop(root, 0, Crossing { to: 1, how, ..crossing }, true);
            return self.stop_by_stop(root, 0, Crossing { from: 1, ..crossing }, true);
        }
        self.stop_by_stop(root, 0, crossing, true);
    }

    pub(super) fn sweep(&mut self, node: &Node, slot: usize, crossing: Crossing) {
        self.stop_by_stop(node, slot, crossing, false);
    }

    /// Sweeps a node that is played backwards, so that reaching its start is a way of ending.
    pub(super) fn sweep_keeping_start(&mut self, node: &Node, slot: usize, crossing: Crossing) {
        let Crossing { from, to, how } = crossing;
        let plain = How { keep_start: false, ..how };
        if to > 0 || from == 0 {
            return self.sweep(node, slot, Crossing { from, to, how: plain });
        }
        if from > 1 {
            self.sweep(node, slot, Crossing { from, to: 1, how: plain });
        }
        self.sweep(node, slot, Crossing { from: 1, to: 0, how: How { keep_start: true, ..how } });
    }

    #[inline]
    fn stop_by_stop(&mut self, node: &Node, slot: usize, crossing: Crossing, is_root: bool) {
        let Crossing { mut from, to, how } = crossing;
        let mut allowed = if how.direct { 0 } else { allowance(node) };
        loop {
            let mut stop = to;
            if allowed > 0 && self.stops_left > 0 && from.abs_diff(to) > 1 {
                (allowed, self.stops_left) = (allowed - 1, self.stops_left - 1);
                stop = node.stop(from, to);
            }
            if is_root {
                self.position = stop;
            }
            self.cross(node, slot, Crossing { from, to: stop, how });
            if stop == to || self.missing.is_some() {
                return;
            }
            from = stop;
        }
    }

    /// Goes straight to the far side. An empty crossing makes running tweens write again.
    pub(super) fn cross(&mut self, node: &Node, slot: usize, crossing: Crossing) {
        let Crossing { from, to, how } = crossing;
        if from == to && (to == 0 || to == end(node.duration)) {
            return;
        }
        match &node.kind {
            Kind::Leaf(leaf) => leaf.cross(self, slot, node.duration, crossing),
            Kind::Marker(name) => self.report(Signal::Marker(name), how),
            Kind::Cue(cue) => self.report(Signal::Cue(cue), how),
            Kind::Group(group) => group.cross(self, slot, crossing),
            Kind::Passes(passes) => passes.cross(self, slot, crossing),
            Kind::Warp(warp) => warp.cross(self, slot, crossing),
            Kind::Reverse(inner) => self.cross_reversed(inner, slot, crossing),
            Kind::On(entity, inner) => {
                let outer = self.target.entity.replace(*entity);
                self.cross(inner, slot, crossing);
                self.target.entity = outer;
            }
        }
    }

    fn cross_reversed(&mut self, inner: &Node, slot: usize, Crossing { from, to, how }: Crossing) {
        let end = end(inner.duration);
        // Absolute tweens learn their starts by going forwards first.
        let priming = How { priming: true, ..how.unseen() };
        if from == 0 && !how.incremented {
            self.sweep(inner, slot, Crossing { from: 0, to: end, how: priming });
        }
        self.sweep_keeping_start(inner, slot, Crossing { from: end - from, to: end - to, how });
        if to == 0 && !how.incremented && (!how.keep_start || end == 1) {
            self.sweep(inner, slot, Crossing { from: end, to: 0, how: priming });
        }
    }

    pub(super) fn report(&mut self, signal: Signal<'_>, how: How) {
        if !how.silent {
            (self.listener)(signal, self.target.entity, self.position);
        }
    }
}

fn allowance(node: &Node) -> u64 {
    SPARE_STOPS + 8 * node.size.weight
}

impl Node {
    /// The first stop after `from` on the way to `to`, which is another position; or else `to`.
    pub fn stop(&self, from: i64, to: i64) -> i64 {
        let end = end(self.duration);
        match &self.kind {
            Kind::Leaf(_) | Kind::Marker(_) | Kind::Cue(_) => match from < to {
                true => to.min([1, end - 1].into_iter().find(|&at| at > from).unwrap_or(end)),
                false => to.max([end - 1, 1].into_iter().find(|&at| at < from).unwrap_or(0)),
            },
            Kind::Group(group) => group.stop(from, to),
            Kind::Passes(passes) => passes.stop(from, to),
            Kind::Warp(warp) => warp.stop(from, to),
            Kind::Reverse(inner) => end - inner.stop(end - from, end - to),
            Kind::On(_, inner) => inner.stop(from, to),
        }
        .clamp(from.min(to), from.max(to))
    }
}
