//! A motion as a game holds it.

use std::fmt;
use std::sync::Arc;

use super::driven::Effects;
use super::lone::{AnyTween, Timing};
use super::node::{Kind, Leaf, Node, Size};
use crate::error::Error;
use crate::time::Time;

/// Deeper trees would risk the stack.
const MOST_DEPTH: u32 = 100;

/// Tweens and actions, arranged in time. It is cheap to clone, and never changes.
///
/// A motion that makes no sense is refused as it is built, and so is any motion made from it.
/// [`duration`](Self::duration) gives the reason, and so does an attempt to play it.
///
/// ```
/// use animbake::motion::{SCALE, TRANSLATION_Y, marker, sequence, together, tween};
/// use animbake::secs;
///
/// let hop = tween(TRANSLATION_Y).by(2.0, secs(0.25)).yoyo();
/// let grow = tween(SCALE).to([2.0; 3], secs(0.5));
/// let entrance = sequence![together![hop, grow], marker("arrived")].delay(secs(1));
/// assert_eq!(entrance.duration()?, Some(secs(1.5)));
/// # Ok::<(), animbake::Error>(())
/// ```
#[must_use = "a motion does nothing until it is played"]
pub struct Motion(pub(super) Form);

#[allow(clippy::large_enum_variant, reason = "a lone tween is in place so as not to allocate")]
pub(super) enum Form {
    Refused(&'static str),
    Tree(Arc<Node>),
    Lone(AnyTween, Timing),
}

impl Motion {
    /// How long it takes, or `None` if it is endless.
    ///
    /// # Errors
    /// If the motion was refused as it was built.
    pub fn duration(&self) -> Result<Option<Time>, Error> {
        let duration = self.length().map_err(refusal)?;
        Ok((duration < Time::MAX).then_some(duration))
    }

    /// [`Time::MAX`] if it is endless.
    pub(super) fn length(&self) -> Result<Time, &'static str> {
        match &self.0 {
            Form::Refused(problem) => Err(problem),
            Form::Tree(node) => Ok(node.duration),
            Form::Lone(_, timing) => Ok(timing.duration()),
        }
    }

    pub(crate) fn new(kind: Kind, duration: Time, size: Size) -> Self {
        if size.depth >= MOST_DEPTH {
            return Self::refused("a motion is nested more than 100 deep");
        }
        if size.is_too_large() {
            return Self::too_large();
        }
        let size = Size { depth: size.depth + 1, weight: size.weight.max(1), ..size };
        Self(Form::Tree(Arc::new(Node { kind, duration, size })))
    }

    pub(super) fn leaf(duration: Time, leaf: impl Leaf) -> Self {
        Self::boxed_leaf(duration, Box::new(leaf))
    }

    pub(super) fn boxed_leaf(duration: Time, leaf: Box<dyn Leaf>) -> Self {
        let mut size = Size {
            slots: 1,
            effects: if leaf.is_clip() { Effects::CLIPS } else { Effects::default() },
            has_clips: leaf.is_clip(),
            has_from_tweens: leaf.is_from(),
            ..Size::default()
        };
        leaf.driven(&mut |driven| {
            size.needs_entity |= driven.is_bound;
            size.effects = size.effects.and(Effects::of_writing(driven.component));
        });
        Self::new(Kind::Leaf(leaf), duration, size)
    }

    pub(super) fn refused(problem: &'static str) -> Self {
        Self(Form::Refused(problem))
    }

    pub(super) fn too_large() -> Self {
        Self::refused(
            "a motion has over a million parts, counting a few for each repeat and reversal; \
             play it as several",
        )
    }

    pub(super) fn into_node(self) -> Result<Arc<Node>, &'static str> {
        match self.0 {
            Form::Refused(problem) => Err(problem),
            Form::Tree(node) => Ok(node),
            Form::Lone(tween, timing) => timing.around(tween.to_leaf()).into_node(),
        }
    }

    /// Builds on this motion, unless it was refused.
    pub(super) fn and_then(self, build: impl FnOnce(Arc<Node>) -> Self) -> Self {
        self.into_node().map_or_else(Self::refused, build)
    }

    /// Gives a lone tween the timing that `change` makes, if any. Otherwise it does `otherwise`.
    #[inline]
    pub(super) fn retimed(
        mut self,
        change: impl FnOnce(Timing) -> Option<Timing>,
        otherwise: impl FnOnce(Self) -> Self,
    ) -> Self {
        if let Form::Lone(_, timing) = &mut self.0
            && let Some(changed) = change(*timing)
        {
            *timing = changed;
            return self;
        }
        otherwise(self)
    }
}

#[cold]
pub(crate) fn refusal(problem: &str) -> Error {
    Error::Invalid(problem.to_owned())
}

// A lone tween's box would take this away, though nothing in it is ever pinned.
impl Unpin for Motion {}

impl Clone for Motion {
    fn clone(&self) -> Self {
        Self(match &self.0 {
            Form::Refused(problem) => Form::Refused(problem),
            Form::Tree(node) => Form::Tree(node.clone()),
            Form::Lone(tween, timing) => Form::Lone(tween.duplicate(), *timing),
        })
    }
}

impl fmt::Debug for Motion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.length() {
            Ok(Time::MAX) => f.write_str("Motion(endless)"),
            Ok(duration) => write!(f, "Motion({duration})"),
            Err(problem) => write!(f, "Motion(refused: {problem})"),
        }
    }
}
