//! A crossfade under way, and the weights of what is fading out.

use arrayvec::ArrayVec;

use super::fade::Fade;
use super::source::Source;
use crate::time::Time;

/// Four playbacks may fade out at once. With a fifth, the new fade waits while the lightest goes.
pub(super) const CROWDED: usize = 5;

/// A layer's fade under way. It has no heap of its own, so fading again allocates nothing.
#[derive(Clone, Debug)]
pub(super) struct Crossfade {
    pub fade: Fade,
    pub elapsed: Time,
    pub outgoing: ArrayVec<Source, CROWDED>,
}

/// How a crossfade stands at one moment.
pub(super) struct Weights {
    /// The weight of what is fading in.
    pub progress: f32,
    /// How the rest is divided among the outgoing playbacks. What they leave goes to the layer below.
    pub shares: [f32; CROWDED],
}

impl Default for Crossfade {
    fn default() -> Self {
        Self { fade: Time::ZERO.into(), elapsed: Time::ZERO, outgoing: ArrayVec::new() }
    }
}

impl Crossfade {
    /// How it will stand after `span`. A little below zero, it is how it stood.
    pub fn after(&self, span: Time) -> Weights {
        let mut shares = [0.0; CROWDED];
        shares.iter_mut().zip(&self.outgoing).for_each(|(share, source)| *share = source.share);
        if self.outgoing.is_full() && span > Time::ZERO {
            self.drain_lightest(span, &mut shares);
        }
        let waits = self.outgoing.is_full() && span < self.wait();
        let progress = if waits { 0.0 } else { self.fade.progress(self.elapsed_after(span)) };
        Weights { progress, shares }
    }

    /// How long it will have run after `span`. It stands still at its start while it waits.
    pub fn elapsed_after(&self, span: Time) -> Time {
        match self.outgoing.is_full() {
            true => self.elapsed + (span - self.wait()).max(Time::ZERO),
            false => self.elapsed + span,
        }
    }

    /// How long until it is over.
    pub fn time_left(&self) -> Time {
        (self.wait() + self.fade.duration - self.elapsed).max(Time::ZERO)
    }

    /// How long a crowded fade has yet to wait.
    pub fn wait(&self) -> Time {
        if !self.outgoing.is_full() {
            return Time::ZERO;
        }
        let share = self.outgoing[self.lightest()].share;
        Time::from_ticks((share * self.fade.duration.ticks() as f32) as i64)
    }

    fn lightest(&self) -> usize {
        let share = |index: &usize| self.outgoing[*index].share;
        (0..self.outgoing.len()).min_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(0)
    }

    /// Gives the lightest share to the others at the fade's pace.
    #[cold]
    fn drain_lightest(&self, span: Time, shares: &mut [f32; CROWDED]) {
        let (lightest, total) = (self.lightest(), shares.iter().sum::<f32>());
        let share = shares[lightest];
        let drained = span.ticks() as f32 / self.fade.duration.ticks() as f32;
        // A crowded fade must make no progress, so some is left for as long as it waits.
        let left = if span < self.wait() { (share - drained).max(f32::MIN_POSITIVE) } else { 0.0 };
        let gain = if total > share { (total - left) / (total - share) } else { 1.0 };
        shares.iter_mut().for_each(|share| *share *= gain);
        shares[lightest] = left;
    }
}
