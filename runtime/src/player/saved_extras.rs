//! What later versions of a saved player added. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::easing::Easing;
use super::flags::Trigger;
use super::mixer::Mixer;
use super::parameter_names::{PARAMETERS, ParameterNames};
use super::playback::Subject;
use super::saved_clips::SavedClips;
use super::saved_inertial::{InertialDetails, SavedInertial};
use super::source::{InStep, Source};
use crate::time::Time;

/// What version 2 added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Extras {
    /// The layers that the game added. A machine takes the others for its own.
    pub game_layers: Vec<usize>,
    pub names: Option<ParameterNames>,
    pub flags: u64,
    /// A fade from a pose or, in version 2, the one transition that a player could have.
    pub inertial: Option<SavedInertial>,
    /// For each blend space that needs it, with its place among all that play.
    pub spaces: Vec<(usize, SavedSpace)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedSpace {
    /// Each one's speed, and whether it is in the cycle.
    pub members: Vec<(f32, bool)>,
    pub is_paced: bool,
    pub drift: Time,
}

impl SavedSpace {
    /// `None` if version 1 says all that there is to say of `source`.
    pub fn new(source: &Source) -> Option<Self> {
        let Subject::Space(space) = &source.subject else { return None };
        let members: Vec<_> =
            space.0.members.iter().map(|member| (member.speed, member.is_in_cycle)).collect();
        let is_plain = !space.0.is_paced && members.iter().all(|&member| member == (1.0, true));
        (!is_plain).then_some(Self { members, is_paced: space.0.is_paced, drift: source.drift })
    }
}

/// What version 4 added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Details {
    pub clips: SavedClips,
    /// One for each of all that play.
    pub sources: Vec<SourceDetails>,
    pub transitions: Vec<InertialDetails>,
    pub layer_names: Vec<Option<String>>,
    pub easings: Vec<Easing>,
    pub triggers: Vec<Trigger>,
}

impl Details {
    /// It passes over what makes no sense, since that would soon have ended anyway.
    pub fn load_parameters(&self, mixer: &mut Mixer) {
        let is_sound = |own: &&Easing| {
            let is_finite = [own.from, own.rate, own.to].iter().all(|number| number.is_finite());
            is_finite && own.index < PARAMETERS && (Time::ZERO..own.duration).contains(&own.elapsed)
        };
        mixer.parameters.easings.extend(self.easings.iter().filter(is_sound).copied());
        let triggers =
            self.triggers.iter().filter(|own| usize::from(own.bit) < ParameterNames::MOST_FLAGS);
        mixer.parameters.flags.triggers.extend(triggers.copied());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SourceDetails {
    /// Those of a space's parameters, where it goes by name.
    pub names: Vec<Option<String>>,
    pub placed_by_ground_speed: Vec<bool>,
    pub point: [f32; 2],
    pub shown: Option<[f32; 2]>,
    pub is_as_baked: bool,
    pub coasts: bool,
    pub in_step: Option<InStep>,
}

impl SourceDetails {
    pub fn new(source: &Source) -> Self {
        let Source { ref subject, point, shown, is_as_baked, coasts, in_step, .. } = *source;
        let names = subject.parameters().iter().map(|key| key.name().map(String::from)).collect();
        let placed_by_ground_speed = match subject {
            Subject::Space(space) => space.placed_by_ground_speed(),
            Subject::Clip(_) => Vec::new(),
        };
        Self { names, placed_by_ground_speed, point, shown, is_as_baked, coasts, in_step }
    }
}
