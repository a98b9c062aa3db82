//! How far a player's base layer moves its character.
//!
//! It depends only on where the clocks and the fade stand before and after, so one long step gives
//! what many short ones do.

use arrayvec::ArrayVec;

use super::Warping;
use super::crossfade::CROWDED;
use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::transition::{Transition, slot_of};
use crate::asset::ExactRootDelta;
use crate::time::{Clock, Time};

/// The root motion of a step so far.
#[derive(Default)]
pub(crate) struct RootMotionSum<'a> {
    pub total: ExactRootDelta,
    pub warping: Option<Warping<'a>>,
}

/// A fade's weights are taken once in each such piece of it, however it is stepped.
const PIECE: Time = Time::hz(120);
/// A longer fade has longer pieces, which bounds the work of a step.
const MOST_PIECES: i64 = 512;
/// A step of very many passes is warped only in the first of them.
const MOST_WARPED_PIECES: usize = 4096;

impl RootMotionSum<'_> {
    pub(super) fn add(&mut self, next: ExactRootDelta) {
        self.total = self.total.then(next);
    }

    /// Adds what `mixer` will move over the coming `span`.
    pub(super) fn add_mixer(&mut self, mixer: &Mixer, span: Time) {
        let inertial = mixer.transition(slot_of(0)).filter(|_| span > Time::ZERO);
        self.add_layer(&mixer.layers[0], 1.0 - mixer.timeline_weight(), inertial, span);
    }

    /// The same for a `layer`, of which only a share `shows`.
    pub(super) fn add_layer(
        &mut self,
        layer: &LayerState,
        shows: f32,
        inertial: Option<&Transition>,
        span: Time,
    ) {
        let sources = || layer.outgoing().iter().chain(&layer.current);
        let mut clocks: ArrayVec<Clock, { CROWDED + 1 }> =
            sources().map(|source| source.clock).collect();
        let (mut done, mut pieces) = (Time::ZERO, 0);
        while done != span {
            let fade =
                layer.crossfade().filter(|fade| span > Time::ZERO && done < fade.time_left());
            let inertial =
                inertial.filter(|inertial| inertial.elapsed + done < inertial.fade.duration);
            let mut end = span;
            if let Some(fade) = fade {
                end = end
                    .min(end_of_piece(fade.fade.duration, fade.elapsed, done))
                    .min(fade.time_left());
            }
            if let Some(inertial) = inertial {
                end = end.min(end_of_piece(inertial.fade.duration, inertial.elapsed, done));
            }
            let warping = self.warping.filter(|_| span > Time::ZERO && pieces < MOST_WARPED_PIECES);
            let before = clocks.last().copied().unwrap_or(Clock::ONCE);
            let warped = warping
                .zip(layer.current.as_ref())
                .and_then(|(warping, source)| warping.next_piece(source, &before));
            if let Some((length, _)) = warped {
                end = end.min(done + length);
            }
            let middle = Time::from_ticks(done.ticks().midpoint(end.ticks()).max(1));
            let weights = fade.map(|fade| fade.after(middle));
            let progress = match &weights {
                Some(weights) => weights.progress,
                None if span > Time::ZERO => 1.0,
                // A fade does not run backwards.
                None => layer.progress,
            };

            let mut piece = ExactRootDelta::default();
            for (index, (source, clock)) in sources().zip(&mut clocks).enumerate() {
                let share = weights.as_ref().and_then(|all| all.shares.get(index).copied());
                let weight = match index < layer.outgoing().len() {
                    true => share.unwrap_or(source.share) * (1.0 - progress),
                    false => progress,
                };
                if let Some(moved) =
                    clock.advance(end - done, source.length).filter(|_| weight > 0.0)
                {
                    piece = piece.plus(
                        source.root_motion(moved),
                        (weight * layer.layer.weight * shows).into(),
                    );
                }
            }
            if let Some(inertial) = inertial {
                piece = piece.plus(inertial.root_motion(done, end), shows.into());
            }
            if let (Some((_, Some(window))), Some(after)) = (warped, clocks.last()) {
                piece = window.correct(
                    self.total,
                    piece,
                    (after.playhead.position - before.playhead.position).ticks(),
                );
            }
            self.add(piece);
            pieces += 1;
            done = end;
        }
    }
}

/// When the piece ends that is under way after `done`, in a fade that had run for `elapsed` by now.
fn end_of_piece(duration: Time, elapsed: Time, done: Time) -> Time {
    let length = PIECE.ticks().max(duration.ticks() / MOST_PIECES);
    done + Time::from_ticks(length - (elapsed + done).ticks().rem_euclid(length))
}
