//! How far a player moves its character.
//!
//! It depends only on where the clocks and the fades stand before and after, so one long step gives
//! what many short ones do.

use super::crossfade::Weights;
use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::pieces::Piece;
use super::root_warp::Warping;
use super::transition::{Transition, Travel, slot_of};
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
                for (number, state) in mixer.root_motion_layers() {
                    end = end.min(done + mixer.steady_for(number, state, done));
                }
                let warping = self.warping.as_ref().filter(|_| pieces < MOST_WARPED_PIECES);
                if let Some((length, window)) = warping.and_then(|own| own.next_piece(mixer, done))
                {
                    end = end.min(done + length);
                    warped = window;
                }
            }

            let mut piece = ExactRootDelta::default();
            for (number, _) in mixer.root_motion_layers() {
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
    #[inline]
    fn steady_for(&self, layer: usize, state: &LayerState, done: Time) -> Time {
        let mut steady = Time::MAX;
        if let Some(own) = state.crossfade().filter(|own| done < own.time_left()) {
            steady = Piece::at(own.fade.duration, own.elapsed_after(done)).left;
            steady = steady.min(own.time_left() - done);
        }
        match self.blending(layer) {
            Some(own) if own.elapsed + done < own.fade.duration => {
                steady.min(Piece::at(own.fade.duration, own.elapsed + done).left)
            }
            _ => steady,
        }
    }

    /// A layer's travel between two times from now, over layers that travel by `below`.
    #[inline]
    pub(super) fn travel(&self, layer: usize, times: [Time; 2], below: ExactRootDelta) -> Travel {
        let state = &self.layers[layer];
        // A fade does not run backwards.
        let middle = Time::from_ticks(times[0].ticks().midpoint(times[1].ticks()).max(0));
        let next = state.current.as_ref().map(|source| source.travel(times));
        let mut delta = next.unwrap_or_default();
        if let Some(crossfade) = state.crossfade() {
            let Weights { progress, shares } = crossfade.after(middle);
            delta = delta.times(progress.into());
            for (source, share) in crossfade.outgoing.iter().zip(shares).filter(|_| progress < 1.0)
            {
                let own =
                    source.travel(times).plus(source.coast(times, next.unwrap_or(below)), 1.0);
                delta = delta.plus(own, (share * (1.0 - progress)).into());
            }
        }
        let weight = state.layer.weight * if layer == 0 { 1.0 } else { state.layer.body };
        let travel = Travel { delta: delta.times(weight.into()), cover: self.cover(layer, middle) };
        self.blending(layer).map_or(travel, |own| own.blend(travel, times))
    }

    /// The transition that blends a layer's travel. A matched clip's is smooth already.
    #[inline(always)]
    fn blending(&self, layer: usize) -> Option<&Transition> {
        let is_matched =
            || self.layers[layer].current.as_ref().is_some_and(|own| own.root_velocity.is_some());
        self.transition(slot_of(layer)).filter(|_| !is_matched())
    }
}
