//! Starts inertial transitions: play cuts to the new clip, and what the cut changed dies away.

use std::ops::Range;

use super::fade::Fade;
use super::mixer::Mixer;
use super::player::Player;
use super::source::Source;
use super::transition::{Look, Shift, Transition, Travel, WHOLE_PLAYER, slot_of};
use crate::asset::ExactRootDelta;
use crate::error::Error;
use crate::pose::Pose;
use crate::program::{Inertia, OldPose, Request};
use crate::time::Time;

impl Player {
    /// Shows `pose` at once, and fades from it to whatever this player plays: for getting up from a ragdoll.
    ///
    /// If the base layer changes clip before time next passes, as it does when a machine changes state,
    /// this fade leads to the new clip in place of that change's own. The pose must be of the same rig, and its
    /// local transforms are taken as they are, so move the entity to where the ragdoll lies before you make them.
    pub fn fade_from(&mut self, pose: &Pose, fade: impl Into<Fade>) -> Result<(), Error> {
        self.own_rig().admit(&pose.rig, "the pose")?;
        let fade = fade.into();
        let mixer = self.mixer();
        mixer.end_transition(WHOLE_PLAYER);
        if fade.duration > Time::ZERO {
            mixer.note_shown();
            let inertia = mixer.room_for_request();
            inertia.requests.retain(|request| request.slot != WHOLE_PLAYER);
            pose.copy_locals_to(&mut inertia.given);
            mixer.begin_transition(WHOLE_PLAYER, fade, OldPose::Given, Travel::default());
        }
        self.simplify();
        Ok(())
    }
}

impl Mixer {
    /// The fade of the transition in `slot`, if no time has passed in it.
    #[inline]
    pub(super) fn unstarted_fade(&self, slot: usize) -> Option<Fade> {
        self.transition(slot).filter(|own| own.elapsed == Time::ZERO).map(|own| own.fade)
    }

    /// Changes what `layer` is playing. A transition that no time has passed in still sets off from where it did.
    #[inline]
    pub(super) fn amend(&mut self, layer: usize, change: impl FnOnce(&mut Source)) {
        let slots = [WHOLE_PLAYER, slot_of(layer)];
        let unstarted = slots.into_iter().find_map(|slot| Some((slot, self.unstarted_fade(slot)?)));
        let change = |mixer: &mut Self| {
            if let Some(source) = &mut mixer.layers[layer].current {
                change(source);
                unstarted.iter().for_each(|_| source.note_shown());
            }
        };
        match unstarted {
            Some((slot, fade)) => self.cut_inertially(slot, fade, Look::Ahead, change),
            None => change(self),
        }
    }

    /// Makes `cut`, and then hides it with a transition in `slot`.
    pub(super) fn cut_inertially(
        &mut self,
        slot: usize,
        fade: Fade,
        look: Look,
        cut: impl FnOnce(&mut Self),
    ) {
        let layer = slot.checked_sub(slot_of(0));
        // A change of a parameter may yet end a blend below, which would then go on as it last showed.
        let swap_below = |mixer: &mut Self| {
            let below = mixer.layers[..layer.unwrap_or(0)].iter_mut();
            below.flat_map(|own| &mut own.current).for_each(Source::swap_with_shown);
        };
        swap_below(self);
        self.room_for_request();
        let old = match look {
            Look::Ahead => OldPose::Ahead(self.keep_ahead(slot)),
            Look::Behind => OldPose::Behind(self.keep_behind(slot)),
        };
        let travel = layer.map(|layer| self.travel_per_second(layer, look));
        // Until the new request is there, ending the last transition must not forget those programs.
        let inertia = std::mem::take(self.inertia());
        cut(self);
        self.end_transition(slot);
        *self.inertia() = inertia;
        self.begin_transition(slot, fade, old, travel.unwrap_or_default());
        swap_below(self);
    }

    fn inertia(&mut self) -> &mut Inertia {
        self.transitions.get_or_insert_default().inertia()
    }

    fn room_for_request(&mut self) -> &mut Inertia {
        let slots = slot_of(self.layers.len());
        let transitions = self.transitions.get_or_insert_default();
        transitions.slots.resize(slots, None);
        transitions.inertia().make_room(slots);
        transitions.inertia()
    }

    fn begin_transition(&mut self, slot: usize, fade: Fade, old: OldPose, travel: Travel) {
        let new = self.keep_ahead(slot);
        let transitions = self.transitions.get_or_insert_default();
        transitions.inertia().requests.push(Request { slot, old, new, pace: fade.rate() });
        transitions.slots[slot] = Some(Transition::new(fade, Time::ZERO, travel));
        self.has_transitions = true;
    }

    /// Keeps the programs that end at `slot`, for now and for a moment later.
    fn keep_ahead(&mut self, slot: usize) -> [Range<usize>; 2] {
        [Time::ZERO, Inertia::MOMENT]
            .map(|span| self.keep_program(slot, Shift { look: Look::Ahead, span }, span))
    }

    /// Keeps those of [`OldPose::Behind`].
    fn keep_behind(&mut self, slot: usize) -> [Range<usize>; 3] {
        [[Time::ZERO; 2], [-Inertia::MOMENT, Time::ZERO], [Time::ZERO, Inertia::MOMENT]]
            .map(|[span, rest]| self.keep_program(slot, Shift { look: Look::Behind, span }, rest))
    }

    /// Keeps the program that ends at `slot`, with that one's layer after its `own` shift, and all the `rest`
    /// so far ahead.
    fn keep_program(&mut self, slot: usize, own: Shift, rest: Time) -> Range<usize> {
        let mut programs = std::mem::take(&mut self.inertia().programs);
        let start = programs.ops.len();
        let own_layer = Some(slot.saturating_sub(slot_of(0)));
        let rest = Shift { look: Look::Ahead, span: rest };
        self.push_ops(&mut programs, slot, |layer| {
            Some(if layer == own_layer { own } else { rest })
        });
        let end = programs.ops.len();
        self.inertia().programs = programs;
        start..end
    }

    pub(super) fn travel_per_second(&self, layer: usize, look: Look) -> Travel {
        let moment = if look == Look::Ahead { Inertia::MOMENT } else { -Inertia::MOMENT };
        let travel = self.travel(layer, [Time::ZERO, moment], ExactRootDelta::default());
        Travel { delta: travel.delta.times(1.0 / moment.as_secs()), ..travel }
    }
}
