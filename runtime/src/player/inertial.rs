//! Starts inertial transitions: play cuts to the new clip, and what the cut changed dies away.

use std::ops::Range;

use super::fade::Fade;
use super::mixer::Mixer;
use super::player::Player;
use super::root_motion_sum::RootMotionSum;
use super::transition::{Look, Shift, Transition, WHOLE_PLAYER, slot_of};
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
            let inertia = mixer.room_for_request();
            inertia.requests.retain(|request| request.slot != WHOLE_PLAYER);
            inertia.given.copy_from(&pose.locals);
            mixer.begin_transition(WHOLE_PLAYER, fade, OldPose::Given, ExactRootDelta::default());
        }
        self.simplify();
        Ok(())
    }
}

impl Mixer {
    /// The fade of [`Player::fade_from`], if no time has passed since.
    pub(super) fn unstarted_fade_from_pose(&self) -> Option<Fade> {
        self.transition(WHOLE_PLAYER).filter(|own| own.elapsed == Time::ZERO).map(|own| own.fade)
    }

    /// Makes `cut`, and then hides it with a transition in `slot`.
    pub(super) fn cut_inertially(
        &mut self,
        slot: usize,
        fade: Fade,
        look: Look,
        cut: impl FnOnce(&mut Self),
    ) {
        self.room_for_request();
        let old = match look {
            Look::Ahead => OldPose::Ahead(self.keep_programs(slot, look)),
            Look::Behind => OldPose::Behind(self.keep_programs(slot, look)),
        };
        let old_velocity = (slot == slot_of(0)).then(|| self.root_velocity(look));
        // Until the new request is there, ending the last transition must not forget those programs.
        let inertia = std::mem::take(self.transitions.get_or_insert_default().inertia());
        cut(self);
        self.end_transition(slot);
        *self.transitions.get_or_insert_default().inertia() = inertia;
        let lost_velocity = old_velocity.map(|old| old.plus(self.root_velocity(Look::Ahead), -1.0));
        self.begin_transition(slot, fade, old, lost_velocity.unwrap_or_default());
    }

    fn room_for_request(&mut self) -> &mut Inertia {
        let slots = slot_of(self.layers.len());
        let transitions = self.transitions.get_or_insert_default();
        transitions.slots.resize(slots, None);
        transitions.inertia().make_room(slots);
        transitions.inertia()
    }

    fn begin_transition(
        &mut self,
        slot: usize,
        fade: Fade,
        old: OldPose,
        root_velocity: ExactRootDelta,
    ) {
        let new = self.keep_programs(slot, Look::Ahead);
        let transitions = self.transitions.get_or_insert_default();
        transitions.inertia().requests.push(Request { slot, old, new });
        transitions.slots[slot] = Some(Transition::new(fade, Time::ZERO, root_velocity));
        self.has_transitions = true;
    }

    /// Keeps the programs that end at `slot`, for now and for a moment away.
    fn keep_programs(&mut self, slot: usize, look: Look) -> [Range<usize>; 2] {
        let mut programs =
            std::mem::take(&mut self.transitions.get_or_insert_default().inertia().programs);
        let ranges = [Time::ZERO, moment(look)].map(|span| {
            let start = programs.ops.len();
            self.push_ops(&mut programs, slot, Some(Shift { look, span }));
            start..programs.ops.len()
        });
        self.transitions.get_or_insert_default().inertia().programs = programs;
        ranges
    }

    fn root_velocity(&self, look: Look) -> ExactRootDelta {
        let mut sum = RootMotionSum::default();
        sum.add_layer(&self.layers[0], 1.0, None, moment(look));
        let residual =
            self.transition(slot_of(0)).map(|own| own.root_motion(Time::ZERO, Inertia::MOMENT));
        let velocity = ExactRootDelta::default().plus(sum.total, 1.0 / moment(look).as_secs());
        velocity.plus(residual.unwrap_or_default(), 1.0 / Inertia::MOMENT.as_secs())
    }
}

fn moment(look: Look) -> Time {
    if look == Look::Ahead { Inertia::MOMENT } else { -Inertia::MOMENT }
}
