//! Advances a player in either of its forms, and fetches what that will read.

use super::event_source::EventSource;
use super::{ClipEvent, Player, RootMotionSum, ending, travel};
use crate::asset::Clip;
use crate::simd::{prefetch, prefetch_lines};
use crate::time::Time;

impl Player {
    /// Fetches its one clip, or else its base layer.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        if let Some(clip) = &self.solo {
            prefetch_lines(&**clip.data(), 5);
        } else if let Some(mixer) = &self.mixer {
            prefetch_lines(&**mixer, 6);
            // A small vector keeps its length after its items.
            prefetch((&raw const mixer.layers).wrapping_add(1).wrapping_byte_sub(1));
        }
    }

    /// Fetches its fade and its other layers. This reads what `prefetch` fetches.
    #[inline(always)]
    pub(crate) fn prefetch_further(&self) {
        let Some(mixer) = self.mixing() else { return };
        let [base, above @ ..] = &mixer.layers[..] else { return };
        mixer.transitions().into_iter().for_each(|transitions| prefetch_lines(transitions, 6));
        if let Some(crossfade) = base.crossfade() {
            prefetch_lines(crossfade, 3);
        }
        above.iter().take(2).for_each(|layer| prefetch_lines(layer, 3));
    }

    /// Advances it if it only loops one clip with nothing to report, and gives that clip's own ticks.
    ///
    /// It is the second way to step a player, since it makes props nearly twice as fast. The tests
    /// that turn the caches off compare it with [`advance`](Self::advance).
    #[inline(always)]
    pub(crate) fn advance_plain_loop(&mut self, span: Time) -> Option<i64> {
        let clip = self.solo.as_ref().filter(|clip| clip.events().is_empty())?;
        Some(clip.length().split(self.clock.advance_plain_loop(span)?).1)
    }

    /// [`advance_plain_loop`](Self::advance_plain_loop) for the first `players` that loop `clip`, which has
    /// been looked at. It writes their ticks, and counts them.
    #[inline(never)]
    pub(crate) fn advance_plain_loops(
        players: &mut [Self],
        clip: &Clip,
        span: Time,
        times: &mut [i64],
    ) -> usize {
        let length = clip.length();
        // Ruling out a length of zero here takes that test out of the loop.
        if length.time == Time::ZERO {
            return 0;
        }
        let pairs = players.iter_mut().zip(times);
        let advanced = pairs.map_while(|(player, ticks)| {
            player.solo.as_ref().filter(|&own| own == clip)?;
            *ticks = length.split(player.clock.advance_plain_loop(span)?).1;
            Some(())
        });
        advanced.count()
    }

    /// Advances by `span`. It works out root motion only if it is given a sum to add that to.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        span: Time,
        root_motion: Option<&mut RootMotionSum>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        self.advance_part(span, root_motion, emit);
        if self.is_gradual() {
            self.end_pieces();
        }
    }

    /// The same for a part of a step. The last part is to be followed by [`end_pieces`](Self::end_pieces).
    #[inline(always)]
    pub(crate) fn advance_part(
        &mut self,
        span: Time,
        root_motion: Option<&mut RootMotionSum>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        let span = (!self.is_paused()).then_some(span);
        let Some(clip) = &self.solo else {
            let Some(mixer) = &mut self.mixer else { return };
            if let Some(span) = span.filter(|&span| mixer.is_gradual && span > Time::ZERO) {
                return mixer.advance_in_pieces(span, root_motion, emit);
            }
            if let (Some(sum), Some(span)) = (root_motion, span) {
                sum.add_mixer(mixer, span);
            }
            mixer.advance(span, emit);
            return self.simplify();
        };
        let mut clock = self.clock.get();
        let Some(moved) = span.and_then(|span| ending::advance(&mut clock, span, clip.length()))
        else {
            return;
        };
        self.clock.set(clock);
        if moved.finished || !clip.events().is_empty() {
            EventSource { clip, layer: 0, weight: 1.0 }.sweep(clock, moved, emit);
        }
        if let Some(sum) = root_motion {
            sum.add(travel::of_clip(clip, &clock, moved));
        }
    }
}
