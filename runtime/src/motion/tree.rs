//! A motion: an immutable tree of leaves, groups and warps.

use std::any::Any;
use std::fmt;
use std::num::NonZeroU64;
use std::sync::Arc;

use super::group::Group;
use super::memory::Saved;
use super::passes::Passes;
use super::sweep::{Crossing, Sweep, Target};
use super::warp::Warp;
use crate::{Error, Time};

/// Deeper trees would risk the stack.
const MOST_DEPTH: u32 = 100;
/// Larger ones would take too long to seek through.
const MOST_WEIGHT: u64 = 1 << 20;

/// Tweens and actions, arranged in time. It is cheap to clone, and never changes.
///
/// A motion that makes no sense is refused as it is built, and so is any motion made from it.
/// [`duration`](Self::duration) gives the reason, and so does an attempt to play it.
#[derive(Clone)]
#[must_use = "a motion does nothing until it is played"]
pub struct Motion(pub(crate) Result<Arc<Node>, &'static str>);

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
    Passes(Passes),
    Warp(Warp),
    Reverse(Arc<Node>),
    /// Drives the entity with these bits.
    On(NonZeroU64, Arc<Node>),
}

/// Something for the animator to do after the step, of a type that only it knows.
pub(crate) type Cue = Arc<dyn Any + Send + Sync>;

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
}

/// A node that writes to its target.
pub(crate) trait Leaf: Send + Sync + 'static {
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, duration: Time, crossing: Crossing);

    /// Notes what it would overwrite, in exactly one place.
    fn save(&self, _: &mut Target<'_>, saved: &mut Saved) {
        saved.skip();
    }

    /// Puts back what it noted at that place.
    fn load(&self, _: &mut Target<'_>, _: &Saved, _place: usize) {}

    /// Whether it needs an entity.
    fn is_bound(&self) -> bool {
        true
    }
}

impl Size {
    pub fn is_too_large(self) -> bool {
        self.weight > MOST_WEIGHT
    }
}

impl Motion {
    /// How long it takes, or `None` if it is endless.
    ///
    /// # Errors
    /// If the motion was refused as it was built.
    pub fn duration(&self) -> Result<Option<Time>, Error> {
        let node = self.0.as_ref().map_err(|problem| refusal(problem))?;
        Ok((!node.is_endless()).then_some(node.duration))
    }

    pub(crate) fn new(kind: Kind, duration: Time, size: Size) -> Self {
        if size.depth >= MOST_DEPTH {
            return Self::refused("a motion is nested more than 100 deep");
        }
        if size.is_too_large() {
            return Self::too_large();
        }
        let size = Size { depth: size.depth + 1, weight: size.weight.max(1), ..size };
        Self(Ok(Arc::new(Node { kind, duration, size })))
    }

    pub(super) fn leaf(duration: Time, leaf: impl Leaf) -> Self {
        let size = Size { slots: 1, needs_entity: leaf.is_bound(), ..Size::default() };
        Self::new(Kind::Leaf(Box::new(leaf)), duration, size)
    }

    pub(crate) fn refused(problem: &'static str) -> Self {
        Self(Err(problem))
    }

    pub(super) fn too_large() -> Self {
        Self::refused(
            "a motion has over a million parts, counting a few for each repeat and reversal; \
             play it as several",
        )
    }

    /// Builds on this motion, unless it was refused.
    pub(crate) fn and_then(self, build: impl FnOnce(Arc<Node>) -> Self) -> Self {
        self.0.map_or_else(Self::refused, build)
    }
}

#[cold]
pub(crate) fn refusal(problem: &str) -> Error {
    Error::Invalid(problem.to_owned())
}

impl Node {
    pub fn is_endless(&self) -> bool {
        self.duration == Time::MAX
    }

    /// Gives `visit` every node, with the entity that it drives.
    pub fn walk(
        &self,
        entity: Option<NonZeroU64>,
        visit: &mut impl FnMut(&Self, Option<NonZeroU64>),
    ) {
        visit(self, entity);
        match &self.kind {
            Kind::Leaf(_) | Kind::Marker(_) | Kind::Cue(_) => {}
            Kind::Group(group) => group.nodes().for_each(|node| node.walk(entity, visit)),
            Kind::Passes(Passes { inner, .. })
            | Kind::Warp(Warp { inner, .. })
            | Kind::Reverse(inner) => {
                inner.walk(entity, visit);
            }
            Kind::On(entity, inner) => inner.walk(Some(*entity), visit),
        }
    }
}

impl fmt::Debug for Motion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(node) if node.is_endless() => f.write_str("Motion(endless)"),
            Ok(node) => write!(f, "Motion({})", node.duration),
            Err(problem) => write!(f, "Motion(refused: {problem})"),
        }
    }
}
