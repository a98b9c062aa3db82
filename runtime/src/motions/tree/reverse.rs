//! A node played from its end to its start.

use std::sync::Arc;

use super::clips::{Clips, Cursor};
use super::node::{Branch, Built, Node, Totals};
use super::sweep::{Crossing, Flags, Part, Stops, Sweep, end};

pub(crate) struct Reverse(Arc<Node>);

impl Reverse {
    pub fn build(inner: Arc<Node>) -> Built {
        if inner.is_endless() {
            return Err("an endless motion has no end to be reversed from");
        }
        let duration = inner.duration;
        // Played backwards, a tween `from` a value starts at the value that it finds.
        let totals =
            Totals { weight: inner.totals.weight * 2, has_from_tweens: false, ..inner.totals };
        Node::branch(Self(inner), duration, totals)
    }
}

impl Branch for Reverse {
    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64 {
        let end = end(self.0.duration);
        end - self.0.stop(end - from, end - to, stops)
    }

    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, Crossing { from, to, flags }: Crossing) {
        let Self(inner) = self;
        let end = end(inner.duration);
        // Absolute tweens learn their starts by going forwards first.
        let priming = Flags { priming: true, ..flags.unseen() };
        if from == 0 && !flags.incremented {
            sweep.sweep(inner, slot, Crossing { from: 0, to: end, flags: priming });
        }
        sweep.sweep_keeping_start(inner, slot, Crossing { from: end - from, to: end - to, flags });
        if to == 0 && !flags.incremented && (!flags.keep_start || end == 1) {
            sweep.sweep(inner, slot, Crossing { from: end, to: 0, flags: priming });
        }
    }

    fn find_clips<'a>(&'a self, cursor: Cursor, clips: &mut Clips<'a>) {
        self.0.find_clips(cursor.at((end(self.0.duration) - cursor.position).max(1)), clips);
    }

    fn child(&self, _: usize) -> (&Node, usize) {
        (&self.0, 0)
    }
}
