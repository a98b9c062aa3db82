//! One step of a recording, as a replay gives it.

use super::records::EventKind;
use crate::machine::outline::Outline;
use crate::machine::{Note, Verdict};
use crate::math::Transform;
use crate::modify::Target;
use crate::pose::Pose;
use crate::time::Time;

/// How one entity stood at the end of a step, and what happened in that.
pub struct Step<'a> {
    /// The sum of the animator's steps so far.
    pub time: Time,
    /// Its pose, with every bit as the game had it.
    pub pose: Pose,
    /// Where its model stood.
    pub place: Transform,
    /// Its time scale, or 0 if its player was paused.
    pub time_scale: f32,
    /// The game computed no pose, so this is what the clips would have shown.
    pub is_culled: bool,
    /// Its pose was waiting for its turn.
    pub is_held: bool,
    /// A platform took it along.
    pub is_carried: bool,
    /// The step before is missing.
    pub is_after_gap: bool,
    /// If a restore came before it, how many steps that undid.
    pub undone: Option<u32>,
    /// What its program sampled, from the lowest layer up.
    pub clips: Vec<PlayedClip<'a>>,
    /// Its parameters. A number that has no name and is zero is left out.
    pub parameters: Vec<(Option<&'a str>, Value)>,
    /// The machine of each layer that has one.
    pub machines: Vec<MachineStep<'a>>,
    /// What they did, each with its graph's number and outline, and the name of any unknown state.
    pub notes: Vec<(usize, &'a Outline, Note, &'a str)>,
    /// What its modifiers reached for.
    pub targets: Vec<Target>,
    /// What its clips and motions reported, each with a name.
    pub events: Vec<(EventKind, &'a str)>,
    /// Where motion matching wanted it to go, as x, z and a yaw at each point.
    pub path: Vec<[f32; 3]>,
    /// Its latest search, while it matched motion.
    pub search: Option<Search<'a>>,
}

/// One search of motion matching.
#[derive(Clone, Default)]
pub struct Search<'a> {
    /// Whether it left the frame that was playing.
    pub has_jumped: bool,
    /// The frame that it chose, and then the runners-up.
    pub frames: Vec<WeighedFrame<'a>>,
}

/// A frame of a take, as a search weighed it.
#[derive(Clone, Copy)]
pub struct WeighedFrame<'a> {
    /// The take's name.
    pub take: &'a str,
    /// In seconds.
    pub time: f32,
    /// How far it was from what was wanted.
    pub cost: f32,
}

/// One clip's part in a step.
pub struct PlayedClip<'a> {
    /// The clip's name.
    pub name: &'a str,
    /// Its own time.
    pub time: Time,
    /// Its weight in its layer, times the layer's.
    pub weight: f32,
}

/// A parameter's value, after its index or its bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// A number.
    Number(usize, f32),
    /// A flag or a trigger.
    Flag(usize, bool),
}

/// Where one machine stood.
pub struct MachineStep<'a> {
    /// No other graph of the recording has this number.
    pub graph: usize,
    /// That graph.
    pub outline: &'a Outline,
    /// Its state.
    pub state: usize,
    /// How many passes of that it had played.
    pub passes: f32,
    /// The state of a request that it was still trying.
    pub buffered: Option<usize>,
    /// One for each of the state's own transitions and then each from any state, or none if the machine was new.
    pub verdicts: Vec<Verdict>,
}
