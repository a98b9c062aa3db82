//! Children at offsets: what sequences, delays, waits and the like all come down to.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::clips::{Clips, Cursor};
use super::node::{Branch, Built, ChildAt, Kind, Node, Totals};
use super::part::{Child, Delayed};
use super::schedule::Schedule;
use super::sweep::{Crossing, Part, Stops, Sweep};
use crate::time::Time;

/// None of its children is a group.
#[derive(Default)]
pub(crate) struct Group {
    /// In the order that they were added.
    children: Vec<Child>,
    /// A cache of how they are swept. The first use fills it, and adding a child empties it.
    schedule: OnceLock<Schedule>,
}

impl Group {
    pub fn wait(time: Time) -> Built {
        Node::branch(Self::default(), time, Totals::default())
    }

    pub fn build(parts: impl IntoIterator<Item = (Time, Built)>) -> Built {
        let mut children = Vec::new();
        let mut duration = Time::ZERO;
        let mut totals = Totals::default();
        for (offset, node) in parts {
            let mut node = node?;
            check_offset(offset)?;
            duration = duration.max(offset + node.duration);
            let slot = totals.slots;
            let inner = node.totals;
            totals = totals.beside(inner).check()?;
            // Taking over the first part's list makes a run of `insert` calls linear.
            let may_take = children.is_empty() && offset == Time::ZERO;
            if let Some(Node { kind: Kind::Branch(first), .. }) =
                Arc::get_mut(&mut node).filter(|_| may_take)
                && let Some(first) = (&mut **first as &mut dyn Any).downcast_mut::<Self>()
            {
                children = std::mem::take(&mut first.children);
            }
            let Some(nested) = Self::of(&node) else {
                totals.depth = totals.depth.max(inner.depth);
                children.push(Child::new(Delayed::new(offset, node), slot));
                continue;
            };
            totals.depth = totals.depth.max(inner.depth - 1);
            children.extend(nested.children.iter().map(|child| {
                let offset = offset + Time::from_ticks(child.part.start / 2);
                Child::new(Delayed::new(offset, child.part.inner.clone()), slot + child.slot)
            }));
        }
        Node::branch(Self { children, schedule: OnceLock::new() }, duration, totals)
    }

    fn of(node: &Node) -> Option<&Self> {
        let Kind::Branch(branch) = &node.kind else { return None };
        (&**branch as &dyn Any).downcast_ref()
    }

    #[inline]
    fn schedule(&self) -> &Schedule {
        self.schedule.get_or_init(|| Schedule::new(&self.children))
    }
}

impl Branch for Group {
    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        let schedule = self.schedule();
        match !schedule.is_large || stops == Stops::All {
            true => schedule.all.stop(from, to, stops),
            false => to,
        }
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing) {
        let schedule = self.schedule();
        match schedule.tracks.is_empty() || sweep.stops == Stops::All {
            true => schedule.all.cross(sweep, slot, crossing),
            false => schedule.cross_tracks(sweep, slot, crossing),
        }
    }

    fn find_clips<'a>(&'a self, cursor: Cursor, clips: &mut Clips<'a>) {
        self.schedule().find_clips(cursor, clips);
    }

    fn child_count(&self) -> usize {
        self.children.len()
    }

    fn child(&self, index: usize) -> (&Node, usize) {
        let child = &self.schedule().all.children[index];
        (&child.part.inner, child.slot)
    }

    fn only_child_at(&self, tick: i64) -> Option<ChildAt<'_>> {
        let schedule = Some(self.schedule()).filter(|schedule| schedule.tracks.is_empty())?;
        let mut running = schedule.all.children.touched(2 * tick, 2 * tick + 1, true);
        let Child { part, slot, .. } = running.next().filter(|_| running.next().is_none())?;
        Some(ChildAt {
            node: &part.inner,
            slot: *slot,
            tick: tick - part.start / 2,
            mirrored: false,
        })
    }
}

pub(crate) fn check_offset(offset: Time) -> Result<(), &'static str> {
    match offset {
        Time::MAX => {
            Err("nothing can follow an endless motion; play the two together, or count its passes")
        }
        _ if offset < Time::ZERO => Err("a delay, gap or time of insertion is negative"),
        _ => Ok(()),
    }
}
