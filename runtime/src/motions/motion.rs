//! A motion as a game holds it.

use std::fmt;
use std::sync::Arc;

use smallbox::{SmallBox, smallbox, space::S32};

use super::property::Value;
use super::running::motions::Motions;
use super::running::play::{Start, Started, refusal};
use super::tree::{Built, Leaf, Node};
use super::tween::{Shape, Timing, Tween};
use crate::entity::Entity;
use crate::error::Error;
use crate::time::Time;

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
pub struct Motion(Form);

#[allow(clippy::large_enum_variant, reason = "a single tween is in place so as not to allocate")]
enum Form {
    Refused(&'static str),
    Tree(Arc<Node>),
    Single(AnyTween, Timing),
    /// A tween that no tree can hold, and why not.
    Alone(AnyTween, &'static str),
}

const FOLLOWS: &str = "a spring that follows never ends, so it can only be played alone";
const AT_A_SPEED: &str = "a tween `to` a value at a speed has no duration until it starts, so it can only \
                          be played alone; use `from_to` or `by`, or give it a duration";

impl Motion {
    /// How long it takes, or `None` if it is endless.
    ///
    /// # Errors
    /// If the motion was refused as it was built, or is a tween at a speed that has yet to find its start.
    pub fn duration(&self) -> Result<Option<Time>, Error> {
        let duration = self.length().map_err(refusal)?;
        Ok((duration < Time::MAX).then_some(duration))
    }

    /// [`Time::MAX`] if it is endless.
    pub(super) fn length(&self) -> Result<Time, &'static str> {
        match &self.0 {
            Form::Alone(_, FOLLOWS) => Ok(Time::MAX),
            Form::Refused(problem) | Form::Alone(_, problem) => Err(problem),
            Form::Tree(node) => Ok(node.duration),
            Form::Single(_, timing) => Ok(timing.duration()),
        }
    }

    pub(super) fn new(built: Built) -> Self {
        Self(built.map_or_else(Form::Refused, Form::Tree))
    }

    pub(super) fn leaf(duration: Time, leaf: impl Leaf) -> Self {
        Self::new(Node::leaf(duration, Box::new(leaf)))
    }

    pub(super) fn refused(problem: &'static str) -> Self {
        Self(Form::Refused(problem))
    }

    pub(super) fn into_node(self) -> Built {
        match self.0 {
            Form::Refused(problem) | Form::Alone(_, problem) => Err(problem),
            Form::Tree(node) => Ok(node),
            Form::Single(tween, timing) => timing.around(tween.to_leaf()),
        }
    }

    /// Builds on this motion, unless it was refused.
    pub(super) fn and_then(self, build: impl FnOnce(Arc<Node>) -> Built) -> Self {
        Self::new(self.into_node().and_then(build))
    }

    /// Gives a single tween the timing that `change` makes, if any. Otherwise it builds on its tree.
    #[inline]
    pub(super) fn retimed(
        mut self,
        change: impl FnOnce(Timing) -> Option<Timing>,
        otherwise: impl FnOnce(Arc<Node>) -> Built,
    ) -> Self {
        if let Form::Single(_, timing) = &mut self.0
            && let Some(changed) = change(*timing)
        {
            *timing = changed;
            return self;
        }
        self.and_then(otherwise)
    }
}

impl Start for Motion {
    #[inline]
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        match self.0 {
            Form::Refused(problem) => Err(problem),
            Form::Single(tween, timing) => ErasedTween::start(&*tween, timing, motions, entity),
            Form::Alone(tween, _) => tween.start_alone(motions, entity),
            Form::Tree(node) => motions.start_tree(node, entity),
        }
    }
}

/// A tween of any types. It is in place unless its value is larger than four numbers or so.
type AnyTween = SmallBox<dyn ErasedTween, S32>;

trait ErasedTween: Send + Sync {
    fn duplicate(&self) -> AnyTween;
    fn to_leaf(&self) -> Box<dyn Leaf>;
    fn start(&self, timing: Timing, motions: &mut Motions, entity: Option<Entity>) -> Started;
    fn start_alone(&self, motions: &mut Motions, entity: Option<Entity>) -> Started;
}

impl<C: Send + Sync + 'static, V: Value> ErasedTween for Tween<C, V> {
    #[inline]
    fn duplicate(&self) -> AnyTween {
        smallbox!(self.clone())
    }

    fn to_leaf(&self) -> Box<dyn Leaf> {
        Box::new(self.clone())
    }

    fn start(&self, timing: Timing, motions: &mut Motions, entity: Option<Entity>) -> Started {
        motions.start_curved(self.clone(), timing, entity)
    }

    fn start_alone(&self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        Start::start(self.clone(), motions, entity)
    }
}

impl<C: Send + Sync + 'static, V: Value> From<Tween<C, V>> for Motion {
    #[inline]
    fn from(tween: Tween<C, V>) -> Self {
        match tween.duration {
            Ok(_) if matches!(tween.curve.shape, Shape::Spring { leader: Some(_), .. }) => {
                Self(Form::Alone(smallbox!(tween), FOLLOWS))
            }
            Ok(Some(duration)) => Self(Form::Single(smallbox!(tween), Timing::once(duration))),
            Ok(None) => Self(Form::Alone(smallbox!(tween), AT_A_SPEED)),
            Err(problem) => Self::refused(problem),
        }
    }
}

// A single tween's box would take this away, though nothing in it is ever pinned.
impl Unpin for Motion {}

impl Clone for Motion {
    fn clone(&self) -> Self {
        Self(match &self.0 {
            Form::Refused(problem) => Form::Refused(problem),
            Form::Tree(node) => Form::Tree(node.clone()),
            Form::Single(tween, timing) => Form::Single(tween.duplicate(), *timing),
            Form::Alone(tween, why) => Form::Alone(tween.duplicate(), why),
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
