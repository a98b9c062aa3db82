//! A machine's states that match motion.

use std::sync::LazyLock;

use super::Machine;
use crate::asset::ExactRootDelta;
use crate::matching::{MotionMatch, Report, Steering};
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::player::{Fade, Look, Player};
use crate::simd::Simd;
use crate::time::{Clock, Length, Time};

static SECOND: LazyLock<Length> = LazyLock::new(|| Length::new(Time::hz(1)));

impl Machine {
    /// Says where its [matching states](crate::State::matching) are to go, until the next call.
    ///
    /// A machine that has none ignores it.
    pub fn steer(&mut self, steering: impl Into<Steering>) {
        if let Some(matcher) = &mut self.matcher {
            matcher.steer(steering.into());
        }
    }

    /// What it was last told by [`steer`](Self::steer).
    pub fn steering(&self) -> Steering {
        self.matcher.as_ref().map(|matcher| matcher.steering()).unwrap_or_default()
    }

    /// Its last search, while it matches motion. This scans the whole database, for the runners-up.
    pub fn last_match(&self) -> Option<MotionMatch> {
        self.match_report()?.to_owned()
    }

    #[inline]
    pub(crate) fn match_report(&self) -> Option<Report<'_>> {
        self.matcher.as_ref()?.report(self.graph.database(self.matched?)?)
    }

    /// Gives it the entity's place, if root motion changes that, and the level to search at.
    #[inline(always)]
    pub(crate) fn locate(&mut self, place: Option<&Transform>, simd: Simd) {
        if let Some(matcher) = &mut self.matcher {
            matcher.locate(place, simd);
        }
    }

    /// What locks a matched character's feet, while that has any weight.
    /// It is for `bevy_animbake` alone, and outside the compatibility promise.
    #[doc(hidden)]
    #[inline(always)]
    pub fn feet(&self) -> Option<&Modifiers> {
        self.matcher.as_ref()?.feet()
    }

    #[inline(always)]
    pub(crate) fn feet_mut(&mut self) -> Option<&mut Modifiers> {
        self.matcher.as_mut()?.feet_mut()
    }

    /// Has the base layer match motion for `state`. With no `fade`, what plays there finishes first.
    pub(super) fn start_matching(
        &mut self,
        state: u32,
        player: &mut Player,
        fade: Option<Fade>,
        look: Look,
    ) {
        let Some(database) = self.graph.database(state) else { return };
        self.matched = Some(state);
        if let Some(matcher) = &mut self.matcher {
            matcher.enter(database, player, fade, look);
        }
    }

    /// A matching state has no clip to count passes of, so its passes are seconds.
    #[inline]
    pub(super) fn matched_clock(&self) -> Option<(Clock, Length)> {
        let matcher = self.matcher.as_ref().filter(|_| self.matched == Some(self.current))?;
        let mut clock = Clock { passes: Clock::ENDLESS, ..Clock::ONCE };
        clock.playhead.position = matcher.elapsed();
        clock.fresh = matcher.elapsed() == Time::ZERO;
        Some((clock, *SECOND))
    }

    /// Lets the matcher act if that is due, and tells how long the player may then be left to itself.
    #[inline(always)]
    pub(super) fn match_motion(&mut self, player: &mut Player) -> Option<Time> {
        let database = self.graph.database(self.matched?)?;
        Some(self.matcher.as_mut()?.update(database, player))
    }

    /// Tells the matcher that `span` has taken a step's root motion from `before` to `after`.
    #[inline]
    pub(super) fn follow_motion(
        &mut self,
        player: &Player,
        span: Time,
        [before, after]: [ExactRootDelta; 2],
    ) {
        if let Some(matcher) = &mut self.matcher {
            let is_matched = self.matched.is_some() && player.matched_clip().is_some();
            matcher.advance(span, before.inverse().then(after), is_matched);
        }
    }
}
