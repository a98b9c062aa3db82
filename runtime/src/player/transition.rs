//! The inertial transitions that a player has under way.

use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::fade::Fade;
use crate::asset::{ExactRootDelta, Layout};
use crate::program::Inertia;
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
    /// Whoever computes a player only borrows it, and serves its requests through this lock.
    pub inertia: Mutex<Inertia>,
}

/// A second one in the same slot simply starts from the sum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transition {
    pub fade: Fade,
    pub elapsed: Time,
    /// How much of its difference applies now, and how many seconds of its rate.
    shares: [f32; 2],
    /// How much faster, per second, the old clips moved the root than the new ones do.
    pub root_velocity: ExactRootDelta,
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
    pub fn new(fade: Fade, elapsed: Time, root_velocity: ExactRootDelta) -> Self {
        let transition = Self { fade, elapsed, shares: [0.0; 2], root_velocity };
        Self { shares: transition.shares_at(elapsed), ..transition }
    }

    #[inline(always)]
    pub fn shares_after(&self, shift: Option<Shift>) -> [f32; 2] {
        shift.map_or(self.shares, |shift| self.shares_at(self.elapsed + shift.span))
    }

    #[inline]
    fn shares_at(&self, elapsed: Time) -> [f32; 2] {
        if !self.fade.is_inertial {
            return [1.0 - self.fade.progress(elapsed), 0.0];
        }
        // The cubic that starts at the offset with its speed, and comes to rest at zero.
        let done = self.share_done(elapsed) as f32;
        let left = (1.0 - done) * (1.0 - done);
        [left * (1.0 + 2.0 * done), left * elapsed.as_secs() as f32]
    }

    #[inline]
    fn share_done(&self, elapsed: Time) -> f64 {
        (elapsed.ticks() as f64 / self.fade.duration.ticks() as f64).min(1.0)
    }

    /// The root motion that it adds between two times from now. The velocity dies away as the offset does.
    pub fn root_motion(&self, from: Time, to: Time) -> ExactRootDelta {
        let area = |time: Time| {
            let done = self.share_done(self.elapsed + time);
            done + done * done * done * (done / 2.0 - 1.0)
        };
        let seconds = (area(to) - area(from)) * self.fade.duration.as_secs();
        ExactRootDelta::default().plus(self.root_velocity, seconds)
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
        self.inertia.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes room for a transition on each of so many `layers`, so that starting them allocates nothing.
    pub fn reserve(&mut self, layers: usize, layout: Layout) {
        /// Four programs, of a layer that fades between two blend spaces.
        const OPS: usize = 4 * 8;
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
        self.inertia().copy_from(&other.inertia.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
