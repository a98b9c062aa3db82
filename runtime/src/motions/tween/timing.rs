//! A tween that is only delayed and repeated, which needs no tree and so no allocation.

use std::cell::RefCell;

use crate::motions::segment::Segment;
use crate::motions::tree::{
    Built, Crossing, Delayed, Group, Leaf, LoopMode, Node, Part, Passes, Stops, Sweep,
    check_offset, count_passes, leaf_stop,
};
use crate::time::{Repeat, Time};

/// A wait, and then passes that each have a wait and the tween.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub delay: Time,
    pub passes: i64,
    pub mode: LoopMode,
    pub delay_in_pass: Time,
    /// Of the tween itself.
    pub length: Time,
}

impl Timing {
    pub fn once(length: Time) -> Self {
        Self {
            delay: Time::ZERO,
            passes: 1,
            mode: LoopMode::Restart,
            delay_in_pass: Time::ZERO,
            length,
        }
    }

    fn pass(self) -> Time {
        self.delay_in_pass + self.length
    }

    pub fn duration(self) -> Time {
        self.delay + self.pass() * self.passes
    }

    /// `None` if only a tree can have that.
    pub fn delayed(self, delay: Time) -> Option<Self> {
        check_offset(delay).ok().map(|()| Self { delay: self.delay + delay, ..self })
    }

    /// `None` if only a tree can have that, or can say why not.
    pub fn repeated(self, repeat: Repeat, mode: LoopMode) -> Option<Self> {
        let is_simple = self.passes == 1 && self.duration() > Time::ZERO;
        let passes =
            count_passes(self.duration(), repeat).ok().filter(|&passes| is_simple && passes > 0)?;
        let delay_in_pass = self.delay + self.delay_in_pass;
        Some(Self { delay: Time::ZERO, passes, mode, delay_in_pass, ..self })
    }

    /// The same as a tree.
    pub fn around(self, leaf: Box<dyn Leaf>) -> Built {
        let delayed =
            |node, delay| if delay > Time::ZERO { Group::build([(delay, node)]) } else { node };
        let pass = delayed(Node::leaf(self.length, leaf), self.delay_in_pass);
        let repeat = u32::try_from(self.passes).map_or(Repeat::Forever, Repeat::Times);
        let all = if self.passes == 1 { pass } else { Passes::build(pass?, repeat, self.mode) };
        delayed(all, self.delay)
    }

    pub fn returns(self) -> bool {
        self.mode.returns_after(self.passes)
    }

    /// The same as a part on the stack, whose tween is `write`.
    pub fn part<'a>(self, write: Write<'a>) -> impl Part + 'a {
        let tween = StackLeaf { length: self.length, write: RefCell::new(write) };
        Delayed::new(
            self.delay,
            Passes::new(Delayed::new(self.delay_in_pass, tween), self.passes, self.mode),
        )
    }

    /// The number of the pass after the one that `tick` is in, and the tick at which that starts.
    pub fn next_pass(self, tick: i64) -> (i64, i64) {
        let pass = (tick - self.delay.ticks()) / self.pass().ticks().max(1) + 1;
        (pass, self.delay.ticks() + pass * self.pass().ticks())
    }

    /// The segment round `tick` in which nothing starts or ends.
    #[inline]
    pub fn segment(self, tick: i64) -> Segment {
        let Some(into_passes) = Some(tick - self.delay.ticks()).filter(|&ticks| ticks >= 0) else {
            return Segment { origin: 0, length: self.delay.ticks(), mirrored: false, waits: true };
        };
        let pass_ticks = self.pass().ticks().max(1);
        let wait = self.delay_in_pass.ticks();
        let pass = if into_passes < pass_ticks { 0 } else { into_passes / pass_ticks };
        let into_pass = into_passes - pass * pass_ticks;
        if pass >= self.passes || pass > 0 && self.mode == LoopMode::Incremental {
            return Segment::NONE;
        }
        let mirrored = self.mode == LoopMode::Yoyo && pass % 2 == 1;
        let waits = if mirrored { pass_ticks - into_pass } else { into_pass } < wait;
        let (skipped, length) = if waits { (0, wait) } else { (wait, self.length.ticks()) };
        let origin = tick - into_pass + if mirrored { pass_ticks - skipped } else { skipped };
        Segment { origin, length, mirrored, waits }
    }
}

type Write<'a> = &'a mut dyn FnMut(&mut Sweep<'_>, Crossing);

struct StackLeaf<'a> {
    length: Time,
    write: RefCell<Write<'a>>,
}

impl Part for StackLeaf<'_> {
    fn duration(&self) -> Time {
        self.length
    }

    fn weight(&self) -> u64 {
        1
    }

    fn stop(&self, from: i64, to: i64, _: Stops) -> i64 {
        leaf_stop(self.length, from, to)
    }

    fn cross(&self, sweep: &mut Sweep<'_>, _: usize, crossing: Crossing) {
        (self.write.borrow_mut())(sweep, crossing);
    }
}
