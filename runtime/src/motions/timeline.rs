//! Plays one motion with no animator.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::convert::Takes;
use super::motion::Motion;
use super::property::{Effects, Target, Value};
use super::running::play::refusal;
use super::tree::{Covers, Playing, Purpose, Signal, advanced, position_at};
use super::tween::value_of_tree;
use crate::error::Error;
use crate::panics;
use crate::player::{Player, Showing};
use crate::time::{Ease, Time};

/// Plays one motion on a value of your own, with no animator.
///
/// All of the motion's bound tweens must be of that one value's type. For a motion of unbound
/// tweens, pass `&mut ()`. A clone goes on from the same place, so it serves as a snapshot.
///
/// ```
/// use animbake::motion::{Timeline, tween_value};
/// use animbake::secs;
///
/// let mut score = Timeline::new(tween_value(0u32).to(500, secs(2)))?;
/// score.step(secs(1), &mut (), |_marker| {})?;
/// assert_eq!(score.value::<u32>(), Some(250));
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct Timeline {
    playing: Playing,
    /// A step's markers, each with how far in it came and its place here. It is kept for its room.
    markers: Vec<((u64, usize), Arc<str>)>,
}

impl Timeline {
    /// At the start of `motion`, with nothing written yet.
    ///
    /// # Errors
    /// If the motion was refused as it was built.
    pub fn new(motion: impl Into<Motion>) -> Result<Self, Error> {
        let node = motion.into().into_node().map_err(refusal)?;
        // Every part is on the one value, whichever entity it names.
        let is_aliased = node.has(Effects::NAMES_ENTITIES);
        let playing = Playing::new(node, is_aliased, Ease::Linear);
        Ok(Self { playing, markers: Vec::new() })
    }

    /// Moves on by `span`, or back if it is negative, and gives `on_marker` each marker passed.
    ///
    /// # Errors
    /// If a tween on the way is of another type than `target`.
    pub fn step(
        &mut self,
        span: Time,
        target: &mut impl Any,
        mut on_marker: impl FnMut(&str),
    ) -> Result<(), Error> {
        let Playing { position, node, .. } = &self.playing;
        let (to, _) = advanced(*position, span, span < Time::ZERO, node.duration);
        panics::hold(|| {
            let outcome = self.go(to, false, target);
            self.markers.sort_unstable_by_key(|(order, _)| *order);
            self.markers.drain(..).for_each(|(_, name)| _ = panics::guard(|| on_marker(&name)));
            outcome
        })
    }

    /// Goes to `time`, writing values but reporting nothing.
    ///
    /// # Errors
    /// If a tween on the way is of another type than `target`.
    pub fn seek<D, E>(&mut self, time: D, target: &mut impl Any) -> Result<(), Error>
    where
        Time: Takes<D, E>,
    {
        let time = Time::take(time);
        panics::hold(|| self.go(position_at(time, self.playing.node.duration), true, target))
    }

    /// How far in it is.
    pub fn position(&self) -> Time {
        Time::from_ticks(self.playing.position / 2)
    }

    /// The value of the motion's unbound tweens of type `V`, or else the last `V` that it wrote.
    pub fn value<V: Value>(&self) -> Option<V> {
        value_of_tree(&self.playing.memory, None)
    }

    fn go(&mut self, to: i64, silent: bool, target: &mut dyn Any) -> Result<(), Error> {
        let Self { playing, markers } = self;
        let from = playing.position;
        let listener = &mut |signal, _, position: i64| {
            if let Signal::Marker(name) = signal {
                markers.push(((position.abs_diff(from), markers.len()), name));
            }
        };
        playing.rewrite(Purpose::LiftWobbles, Target::one(target), None);
        let outcome =
            playing.go(to, silent, Target::one(target), None, &mut Covers::new(), listener);
        playing.rewrite(Purpose::AddWobbles, Target::one(target), None);
        if let Some(player) =
            target.downcast_mut::<Player>().filter(|_| playing.node.has(Effects::CLIPS))
        {
            let clips = playing.clips(playing.position.max(1), None, None);
            let showing = Showing { mean_weight: Some(clips.weight()), ..Showing::still(0) };
            player.show_on_timeline(showing, clips.shown());
        }
        outcome.map_err(|missing| {
            Error::Invalid(format!("the motion drives a {missing}, but was given another type"))
        })
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline").field("position", &self.position()).finish_non_exhaustive()
    }
}
