//! The inertial transitions that a player has under way.

use smallvec::SmallVec;

use super::fade::{Fade, area_under_fade_out};
use crate::asset::{ExactRootDelta, Layout};
use crate::lazy::Lazy;
use crate::math::clamp_weight;
use crate::program::{Inertia, Shares};
use crate::time::{Clock, Length, Time};

/// The slot of a fade from a pose that the game gave, which covers every layer.
pub(super) const WHOLE_PLAYER: usize = 0;

/// The slot of a layer's own transition.
#[inline(always)]
pub(super) const fn slot_of(layer: usize) -> usize {
    layer + 1
}

#[derive(Debug, Default)]
pub(super) struct Transitions {
    pub slots: SmallVec<[Option<Transition>; 3]>,
    /// Whoever computes a player only borrows it, and finishes this by serving its requests.
    pub inertia: Lazy<Inertia>,
}

/// A second one in the same slot simply starts from the sum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transition {
    pub fade: Fade,
    pub elapsed: Time,
    shares: Shares,
    /// How the old clips were moving the root, in a second.
    pub travel: Travel,
    /// How much of it shows. It falls with the weight of its layer.
    pub weight: f32,
}

/// A layer's part in root motion.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Travel {
    pub delta: ExactRootDelta,
    /// How much of the travel of the layers below it hides.
    pub cover: f32,
}

/// Which side of the present moment tells how the old clips were moving.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    Ahead,
    /// For a clip that has only just ended, and would otherwise seem to stand still.
    Behind,
}

/// A look at what a player would show after a short `span`, but for any jump.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub look: Look,
    pub span: Time,
}

impl Shift {
    /// The clock stays in its pass. Looking behind, a loop that has just come round is at its end.
    pub fn clock(self, mut clock: Clock, length: Length) -> Clock {
        if self.look == Look::Behind {
            clock.advance(-Time::from_ticks(1), length);
        }
        clock.advance_within_pass(self.span, length);
        clock
    }
}

impl Transition {
    pub fn new(fade: Fade, elapsed: Time, travel: Travel) -> Self {
        let transition = Self { fade, elapsed, shares: Shares::default(), travel, weight: 1.0 };
        Self { shares: transition.shares_at(elapsed), ..transition }
    }

    /// Shows only `share` of what it did.
    pub fn weaken(&mut self, share: f32) {
        self.weight *= clamp_weight(share);
        self.shares = self.shares_at(self.elapsed);
    }

    #[inline(always)]
    pub fn shares_after(&self, shift: Option<Shift>) -> Shares {
        shift.map_or(self.shares, |shift| self.shares_at(self.elapsed + shift.span))
    }

    #[inline]
    fn shares_at(&self, elapsed: Time) -> Shares {
        if !self.fade.is_inertial {
            let left = 1.0 - self.fade.progress(elapsed);
            return Shares { seconds: 0.0, nodes: left, floats: left };
        }
        let left = 1.0 - self.share_done(elapsed) as f32;
        let floats = self.weight * left * left;
        Shares { seconds: elapsed.as_secs() as f32, nodes: self.weight, floats }
    }

    #[inline]
    fn share_done(&self, elapsed: Time) -> f64 {
        (elapsed.ticks() as f64 / self.fade.duration.ticks() as f64).min(1.0)
    }

    /// Its layer's travel between two times from now, where the clips travel by `new`.
    ///
    /// The old velocity gives way to the new one, whatever that comes to be, so it never leads backwards.
    pub fn blend(&self, new: Travel, [from, to]: [Time; 2]) -> Travel {
        let area = |time: Time| area_under_fade_out(self.share_done(self.elapsed + time));
        let seconds = (to - from).as_secs();
        let old = match to > from {
            true => (area(to) - area(from)) * self.fade.duration.as_secs() / seconds,
            // It does not run backwards.
            false => {
                let done = self.share_done(self.elapsed);
                1.0 + done * done * (2.0 * done - 3.0)
            }
        };
        let kept = old * f64::from(self.weight);
        Travel {
            delta: new.delta.times(1.0 - old).plus(self.travel.delta, kept * seconds),
            cover: new.cover * (1.0 - old) as f32 + self.travel.cover * kept as f32,
        }
    }
}

impl Transitions {
    /// Tells whether any is still under way.
    #[inline]
    pub fn advance(&mut self, span: Time) -> bool {
        for slot in &mut self.slots {
            if let Some(transition) = slot {
                transition.elapsed += span;
                transition.shares = transition.shares_at(transition.elapsed);
            }
            slot.take_if(|transition| transition.elapsed >= transition.fade.duration);
        }
        self.settle()
    }

    /// Tells whether any is under way. If none is, nothing need be measured.
    pub fn settle(&mut self) -> bool {
        let has_any = self.slots.iter().any(Option::is_some);
        if !has_any {
            self.inertia().forget_requests();
        }
        has_any
    }

    pub fn clear(&mut self) {
        self.slots.fill(None);
        self.inertia().forget_requests();
    }

    pub fn inertia(&mut self) -> &mut Inertia {
        self.inertia.unfinished_mut()
    }

    /// Makes room for a transition on each of so many `layers`, so that starting them allocates nothing.
    pub fn reserve(&mut self, layers: usize, layout: Layout) {
        /// Five programs, of a layer that fades between two blend spaces.
        const OPS: usize = 5 * 8;
        self.slots.resize(self.slots.len().max(slot_of(layers)), None);
        let inertia = self.inertia();
        inertia.make_room(slot_of(layers));
        inertia.requests.reserve(layers);
        inertia.programs.reserve(OPS * layers);
        for offset in
            inertia.offsets[slot_of(0)..].iter_mut().filter(|offset| offset.blocks.is_empty())
        {
            offset.reset(layout);
        }
    }
}

impl Clone for Transitions {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, other: &Self) {
        self.slots.clone_from(&other.slots);
        other.inertia.peek(|other| self.inertia().copy_from(other));
    }
}
