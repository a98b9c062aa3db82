//! Makes a motion of a clip.

use std::ops::Range;

use super::clip_leaf::ClipLeaf;
use super::clip_part::ClipPart;
use super::convert::Takes;
use super::motion::Motion;
use super::running::motions::Motions;
use super::running::play::{Start, Started};
use crate::entity::Entity;
use crate::time::Time;

impl ClipPart {
    /// See [`Motion::on`].
    pub fn on<T, E>(self, entity: T) -> Motion
    where
        Entity: Takes<T, E>,
    {
        Motion::from(self).on(entity)
    }

    /// See [`Motion::delay`].
    pub fn delay<D, E>(self, time: D) -> Motion
    where
        Time: Takes<D, E>,
    {
        Motion::from(self).delay(time)
    }
}

impl From<ClipPart> for Motion {
    fn from(part: ClipPart) -> Self {
        let Range { start, end } = part.span;
        let one_pass = Time::from_ticks(
            ((end - start).ticks() as f64 / f64::from(part.speed.abs())).ceil() as i64,
        );
        let duration = part.duration.unwrap_or(one_pass);
        let problem = if part.clip.is_additive() {
            "an additive clip cannot go on a timeline; play it on a layer, and tween that layer's weight"
        } else if start < Time::ZERO || end < start || end > part.clip.duration() {
            "a clip's span must run forwards, and lie within the clip"
        } else if !(0.001..=1000.0).contains(&part.speed.abs()) {
            "a clip's speed on a timeline must be from 0.001 to 1,000, either way"
        } else if duration < Time::ZERO || duration == Time::MAX {
            "a clip's duration on a timeline is negative or endless"
        } else if !part.fade_in.is_plain() || !part.fade_out.is_plain() {
            "a clip on a timeline takes a plain fade, since an inertial or synced one could not be scrubbed"
        } else {
            return Self::leaf(duration, ClipLeaf::new(part, duration));
        };
        Self::refused(problem)
    }
}

impl Start for ClipPart {
    fn start(self, motions: &mut Motions, entity: Option<Entity>) -> Started {
        Motion::from(self).start(motions, entity)
    }
}
