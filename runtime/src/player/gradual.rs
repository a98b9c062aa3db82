//! Advances a player whose clocks change pace as they go: while a parameter eases, or a fade keeps gaits in step.
//!
//! The pace is held for each [`Piece`], so clocks come to the same ticks in steps of any size.

use super::event::ClipEvent;
use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::pieces::Piece;
use super::player::Player;
use super::root_motion_sum::RootMotionSum;
use super::source::Source;
use crate::time::{Time, secs};

impl Player {
    #[inline(always)]
    pub(crate) fn is_gradual(&self) -> bool {
        self.mixing().is_some_and(|mixer| mixer.is_gradual)
    }

    /// Sets the pace for the next piece of `span`, and gives that piece's length.
    pub(crate) fn begin_piece(&mut self, span: Time) -> Time {
        self.settings().begin_piece(span)
    }

    /// Shows the parameters as they now are, and not as they were held for the last piece.
    pub(crate) fn end_pieces(&mut self) {
        let mixer = self.settings();
        mixer.follow_parameters(&{ mixer.parameters.values });
        mixer.note_shown();
        mixer.is_gradual = mixer.has_gradual_change();
        self.simplify();
    }
}

impl Mixer {
    pub(super) fn has_gradual_change(&self) -> bool {
        !self.parameters.easings.is_empty() || self.layers.iter().any(LayerState::is_in_step)
    }

    #[inline(never)]
    pub(super) fn advance_in_pieces(
        &mut self,
        mut span: Time,
        mut root_motion: Option<&mut RootMotionSum>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        while span > Time::ZERO {
            let piece = self.begin_piece(span);
            root_motion.iter_mut().for_each(|sum| sum.add_mixer(self, piece));
            self.advance(Some(piece), emit);
            self.parameters.advance(piece);
            self.sources_mut().for_each(Source::resume_own_speed);
            span -= piece;
        }
    }

    fn begin_piece(&mut self, mut span: Time) -> Time {
        let mut values = self.parameters.values;
        for easing in &self.parameters.easings {
            let piece = Piece::at(easing.duration, easing.elapsed);
            values[easing.index] = easing.value_at(piece.middle);
            span = span.min(piece.left);
        }
        self.follow_parameters(&values);
        let fades = self.layers.iter_mut().filter(|layer| layer.is_in_step());
        fades.fold(span, |span, layer| span.min(layer.keep_in_step()))
    }
}

impl LayerState {
    fn is_in_step(&self) -> bool {
        self.outgoing().iter().chain(&self.current).filter(|own| own.in_step.is_some()).count() > 1
    }

    /// Has each gait take a stride in the weighted mean of their times, as those of a blend space do. It
    /// tells for how long that pace holds.
    fn keep_in_step(&mut self) -> Time {
        self.sources_mut().for_each(Source::resume_own_speed);
        let Some(crossfade) = self.crossfade() else { return Time::MAX };
        let piece = Piece::at(crossfade.fade.duration, crossfade.elapsed);
        let margin = Time::from_ticks(crossfade.fade.duration.ticks() / 100_000 + 1);
        let (mut total, mut seconds) = (0.0, 0.0);
        for (source, weight) in self.weighted(piece.middle - crossfade.elapsed) {
            if let Some([stride, _]) = source.stride_seconds() {
                total += f64::from(weight);
                seconds += f64::from(weight) * stride;
            }
        }
        let mut holds = piece.left;
        for source in self.sources_mut().filter(|_| seconds > 0.0) {
            if let Some([stride, left]) = source.stride_seconds() {
                let pace = stride * total / seconds;
                source.scale_speed(pace);
                // The next stride has another length. The margin takes it past the marker, and bounds the work.
                holds = holds.min(secs(left / pace) + margin);
            }
        }
        holds
    }
}
