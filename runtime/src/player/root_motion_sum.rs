//! How far a player moves its character.
//!
//! It depends only on where the clocks and the fades stand before and after, so one long step gives
//! what many short ones do.

use super::mixer::Mixer;
use super::pieces::Piece;
use super::root_warp::Warping;
use super::transition::{Travel, slot_of};
use crate::asset::ExactRootDelta;
use crate::time::Time;

/// The root motion of a step so far.
#[derive(Default)]
pub(crate) struct RootMotionSum<'a> {
    pub total: ExactRootDelta,
    pub warping: Option<Warping<'a>>,
}

/// A step of very many passes is warped only in the first of them.
const MOST_WARPED_PIECES: usize = 4096;

impl RootMotionSum<'_> {
    pub(super) fn add(&mut self, next: ExactRootDelta) {
        self.total = self.total.then(next);
    }

    /// Adds what `mixer` will move over the coming `span`. Weights are taken once in each piece of a fade.
    pub(super) fn add_mixer(&mut self, mixer: &Mixer, span: Time) {
        let (mut done, mut pieces) = (Time::ZERO, 0);
        while done != span {
            let mut end = span;
            let mut warped = None;
            if span > Time::ZERO {
                end = mixer
                    .carriers()
                    .fold(end, |end, (number, _)| end.min(done + mixer.steady_for(number, done)));
                let warping = self.warping.as_ref().filter(|_| pieces < MOST_WARPED_PIECES);
                if let Some((length, window)) = warping.and_then(|own| own.next_piece(mixer, done))
                {
                    end = end.min(done + length);
                    warped = window;
                }
            }

            let mut piece = ExactRootDelta::default();
            for (number, _) in mixer.carriers() {
                let travel = mixer.travel(number, [done, end], piece);
                piece = travel.delta.plus(piece, (1.0 - travel.cover).into());
                if number == 0 && mixer.timeline.mean_weight > 0.0 {
                    piece = piece.times((1.0 - mixer.timeline.mean_weight).into());
                }
            }
            if let (Some(window), Some(warping)) = (warped, &mut self.warping) {
                piece = warping.correct(&window, self.total, piece, end - done);
            }
            self.add(piece);
            pieces += 1;
            done = end;
        }
    }
}

impl Mixer {
    /// How long after `done` from now a layer's weights may be taken as they are.
    fn steady_for(&self, layer: usize, done: Time) -> Time {
        let fade =
            self.layers[layer].crossfade().filter(|fade| done < fade.time_left()).map(|fade| {
                let piece = Piece::at(fade.fade.duration, fade.elapsed_after(done));
                piece.left.min(fade.time_left() - done)
            });
        let inertial = self.transition(slot_of(layer));
        let inertial = inertial.filter(|own| own.elapsed + done < own.fade.duration);
        let inertial = inertial.map(|own| Piece::at(own.fade.duration, own.elapsed + done).left);
        fade.into_iter().chain(inertial).min().unwrap_or(Time::MAX)
    }

    /// A layer's travel between two times from now, over layers that travel by `below`.
    pub(super) fn travel(&self, layer: usize, times: [Time; 2], below: ExactRootDelta) -> Travel {
        let state = &self.layers[layer];
        // A fade does not run backwards.
        let middle = Time::from_ticks(times[0].ticks().midpoint(times[1].ticks()).max(0));
        let next = state.current.as_ref().map(|source| source.travel(times));
        let mut travel = Travel { cover: self.cover(layer, middle), ..Travel::default() };
        for (source, weight) in state.weighted(middle).filter(|(_, weight)| *weight > 0.0) {
            let is_next = state.current.as_ref().is_some_and(|own| std::ptr::eq(own, source));
            let delta = match next {
                Some(next) if is_next => next,
                _ => source.travel(times).plus(source.coast(times, next.unwrap_or(below)), 1.0),
            };
            let weight =
                weight * state.layer.weight * if layer == 0 { 1.0 } else { state.layer.body };
            travel.delta = travel.delta.plus(delta, weight.into());
        }
        self.transition(slot_of(layer)).map_or(travel, |own| own.blend(travel, times))
    }
}
