//! Crosses a clip together with other parts that bear on its entity.
//!
//! Root motion is made in the entity's own frame, which a tween or another clip may be turning. So they take
//! turns in short pieces, with each clip in the middle of its piece. That is the same forwards and backwards.

use super::clips::{Clips, Cursor};
use super::intervals::{Interval, Intervals};
use super::node::MOST_WEIGHT;
use super::part::Child;
use super::sweep::{Crossing, Part, Stops, Sweep};
use crate::entity::Entity;
use crate::motions::property::Effects;
use crate::time::Time;

/// In positions. The usual rates of steps are multiples of it.
const PIECE: i64 = 2 * Time::hz(240).ticks();

pub(super) struct Overlap<'a> {
    pub children: &'a Intervals<Child>,
    /// The entities that their clips are on.
    pub actors: &'a [Option<Entity>],
}

impl Overlap<'_> {
    /// Whether a clip and anything else both run during `crossing`.
    pub fn is_in(&self, Crossing { from, to, .. }: Crossing) -> bool {
        let touched = || self.children.touched(from, to, true);
        from.abs_diff(to) > 1 && touched().nth(1).is_some() && touched().any(has_clips)
    }

    /// Notes how much weight the clips that started after `child` take, halfway through `crossing`.
    fn cover(&self, child: &Child, sweep: &mut Sweep<'_>, middle: i64) {
        for actor in self.actors {
            let entity = actor.or(sweep.target.entity);
            // A part that names no entity is on the same one as those that name it.
            if actor.is_none() && self.actors.contains(&entity) && entity.is_some() {
                continue;
            }
            let mut clips = Clips::of(entity);
            let running = self.children.touched(middle, middle, true);
            for later in running.skip_while(|other| !std::ptr::eq(*other, child)).skip(1) {
                let cursor = Cursor::new(middle - later.bounds().start, sweep.target.entity);
                later.part.inner.find_clips(cursor, &mut clips);
            }
            let weight = clips.running_weight();
            sweep.covers.extend((weight > 0.0).then_some((entity, weight)));
        }
    }
}

fn has_clips(child: &Child) -> bool {
    child.part.inner.has(Effects::CLIPS)
}

impl Part for Overlap<'_> {
    fn duration(&self) -> Time {
        Time::MAX
    }

    fn weight(&self) -> u64 {
        MOST_WEIGHT
    }

    fn stop(&self, from: i64, to: i64, _: Stops) -> i64 {
        match from < to {
            true => to.min(((from - 1).div_euclid(PIECE) + 1) * PIECE + 1),
            false => to.max((from - 2).div_euclid(PIECE) * PIECE + 1),
        }
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let Crossing { from, to, .. } = crossing;
        let middle = from.midpoint(to);
        let touched = || self.children.touched(from, to, from < to);
        for child in touched().filter(|child| !has_clips(child)) {
            child.cross(sweep, slot, Crossing { to: middle, ..crossing });
        }
        for child in touched().filter(|child| has_clips(child)) {
            let outer = sweep.covers.len();
            self.cover(child, sweep, middle);
            child.cross(sweep, slot, crossing);
            sweep.covers.truncate(outer);
        }
        // Those with clips have tweens that must write again, if the one that started last is to win.
        for child in touched() {
            let from = if has_clips(child) { to } else { middle };
            child.cross(sweep, slot, Crossing { from, ..crossing });
        }
    }
}
