//! Writes a player's program.

use super::layer::Layer;
use super::layer_state::LayerState;
use super::mixer::Mixer;
use super::player::Player;
use super::transition::{Shift, WHOLE_PLAYER, slot_of};
use crate::asset::ClipData;
use crate::lazy::Lazy;
use crate::pose::MaskData;
use crate::program::{Holds, Inertia, Op, Programs};

impl Player {
    /// Appends the ops that give its pose, and gives the offsets that they may name.
    #[inline(always)]
    pub(crate) fn push_ops<'a, C: Holds<'a, ClipData>, M: Holds<'a, MaskData>>(
        &'a self,
        programs: &mut Programs<C, M>,
    ) -> Option<&'a Lazy<Inertia>> {
        if let Some((clip, ticks)) = self.only_moment() {
            programs.push_clip(clip, ticks);
            return None;
        }
        let mixer = self.mixer.as_ref()?;
        mixer.push_ops(programs, WHOLE_PLAYER, |_| None);
        Some(&mixer.transitions()?.inertia)
    }
}

impl Mixer {
    /// Appends the ops that end with the transition in `last_slot`, as they are now or after a `shift`.
    /// That gets the number of a layer, or `None` for the transitions.
    #[inline(always)]
    pub(super) fn push_ops<'a, C: Holds<'a, ClipData>, M: Holds<'a, MaskData>>(
        &'a self,
        programs: &mut Programs<C, M>,
        last_slot: usize,
        shift: impl Fn(Option<usize>) -> Option<Shift>,
    ) {
        let start = programs.ops.len();
        let push_inertia = |ops: &mut Vec<Op>, slot: usize| {
            if let Some(transition) = self.transition(slot) {
                ops.push(Op::Inertia {
                    slot: slot as u32,
                    shares: transition.shares_after(shift(None)),
                });
            }
        };
        for (number, layer) in self.layers.iter().enumerate() {
            let is_last = slot_of(number) == last_slot;
            let has_timeline = number == 0 && !self.timeline.is_empty() && !is_last;
            if !has_timeline || self.timeline.weight() < 1.0 {
                layer.push_ops(programs, programs.ops.len() == start, shift(Some(number)));
                push_inertia(&mut programs.ops, slot_of(number));
            }
            if has_timeline {
                let first = programs.begin_layer();
                self.timeline
                    .iter()
                    .for_each(|own| programs.push_sample(&own.clip, own.ticks, own.weight));
                programs.end_layer(first, None, |weight| {
                    (Layer::local().mode_at(weight, first == start), weight)
                });
            }
            if is_last {
                return;
            }
        }
        push_inertia(&mut programs.ops, WHOLE_PLAYER);
    }
}

impl LayerState {
    /// It is the `lowest` layer if none below it has any ops.
    #[inline(always)]
    fn push_ops<'a, C: Holds<'a, ClipData>, M: Holds<'a, MaskData>>(
        &'a self,
        programs: &mut Programs<C, M>,
        lowest: bool,
        shift: Option<Shift>,
    ) {
        if self.layer.weight == 0.0 {
            return;
        }
        let start = programs.begin_layer();
        self.clips(
            shift,
            #[inline(always)]
            |source, clip, ticks, weight| {
                programs.push_sample(clip, clip.timing().shown(ticks, source.clock.held), weight);
            },
        );
        programs.end_layer(start, self.layer.mask.as_ref(), |total| {
            let weight = self.layer.weight * total;
            (self.layer.mode_at(weight, lowest), weight)
        });
    }
}
