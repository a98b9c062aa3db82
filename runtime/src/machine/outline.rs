//! A machine's definition in words, as a recording stores it. Changing a type here changes that format.

use std::ops::Bound;

use rkyv::{Archive, Deserialize, Serialize};

use super::graph::{Graph, Transition};
use super::when::Condition;
use crate::player::Fade;

/// One layer's machine.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Outline {
    /// The name of its layer, if that has one.
    pub layer: Option<String>,
    /// Its states.
    pub states: Vec<StateOutline>,
    /// The one that it starts in.
    pub default: u32,
    /// The transitions that leave every state but the one that they lead to.
    pub from_any: Vec<TransitionOutline>,
    /// The fades between pairs of states. They have a section of their own.
    #[rkyv(with = rkyv::with::Skip)]
    pub fades: Vec<(u32, u32, String)>,
}

impl Outline {
    /// The fade from one state to another, unless a transition has its own.
    pub fn fade(&self, from: u32, to: u32) -> Option<&str> {
        let pair = self.fades.iter().rfind(|own| (own.0, own.1) == (from, to)).map(|own| &own.2);
        pair.or(self.states.get(to as usize).map(|state| &state.fade)).map(String::as_str)
    }
}

/// One state.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct StateOutline {
    /// Its key, with no quotes if that is text.
    pub name: String,
    /// The names of the clips that it plays.
    pub clips: Vec<String>,
    /// Its priority.
    pub priority: u32,
    /// How it fades in, unless told otherwise.
    pub fade: String,
    /// Where it leads when its clip ends.
    pub ends_in: Option<u32>,
    /// Its own transitions.
    pub transitions: Vec<TransitionOutline>,
}

/// One transition.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct TransitionOutline {
    /// The state that it leads to.
    pub to: u32,
    /// Its place among all of the machine's. Of those that are due, the first is taken.
    pub order: u32,
    /// All of these must hold.
    pub conditions: Vec<ConditionOutline>,
    /// Its own fade.
    pub fade: Option<String>,
}

/// One condition.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct ConditionOutline {
    /// Such as `speed < 2`.
    pub text: String,
    /// The value that decides it.
    pub reads: Reads,
}

/// What a condition reads.
#[derive(Archive, Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Reads {
    /// The number of this index.
    Number(u32),
    /// The flag of this bit.
    Flag(u32),
    /// The trigger of this bit.
    Trigger(u32),
    /// How far the state has played.
    Passes,
    /// Nothing that a recording has.
    Other,
}

impl Outline {
    /// Whether it names only states that it has.
    pub(crate) fn is_sound(&self) -> bool {
        let transitions =
            self.states.iter().flat_map(|state| &state.transitions).chain(&self.from_any);
        let ends = self.states.iter().filter_map(|state| state.ends_in);
        let mut named = transitions.map(|own| own.to).chain(ends).chain([self.default]);
        named.all(|state| (state as usize) < self.states.len())
    }
}

impl Graph {
    pub(crate) fn outline(&self) -> Outline {
        let states = (0..).zip(&self.nodes).map(|(index, node)| {
            let clips = node.state.playbacks().flat_map(|playback| playback.subject.clip_names());
            StateOutline {
                name: self.keys.plain_name(index).into(),
                clips: clips.map(String::from).collect(),
                priority: node.state.priority,
                fade: fade(node.state.fade),
                ends_in: self.ends_in(index),
                transitions: node.transitions.iter().map(transition).collect(),
            }
        });
        let layer = self.base_layer.checked_sub(1).and_then(|layer| self.layers.get(layer)?.name());
        let fades = (0..).zip(&self.nodes).flat_map(|(from, node)| {
            node.fades.iter().map(move |&(to, own)| (from, to, fade(own)))
        });
        Outline {
            fades: fades.collect(),
            layer: layer.map(String::from),
            states: states.collect(),
            default: self.keys.default,
            from_any: self.from_any.iter().map(transition).collect(),
        }
    }
}

fn transition(Transition { to, when, order, .. }: &Transition) -> TransitionOutline {
    let conditions = when.conditions.iter().map(condition).collect();
    TransitionOutline { to: *to, order: *order, conditions, fade: when.fade.map(fade) }
}

fn fade(fade: Fade) -> String {
    let seconds = (fade.duration().as_secs() * 1000.0).round() / 1000.0;
    match (seconds > 0.0, fade.is_inertial) {
        (false, _) => "a cut".into(),
        (true, false) => format!("a fade of {seconds} s"),
        (true, true) => format!("an inertial fade of {seconds} s"),
    }
}

pub(super) fn condition(condition: &Condition) -> ConditionOutline {
    let limit = |bound: &Bound<f32>, sign: char| match bound {
        Bound::Included(limit) => format!(" {sign}= {limit}"),
        Bound::Excluded(limit) => format!(" {sign} {limit}"),
        Bound::Unbounded => String::new(),
    };
    let (text, reads) = match condition {
        Condition::Number { name, index, range: (low, high) } => {
            let name = name.clone().unwrap_or_else(|| format!("parameter {index}"));
            (format!("{name}{}{}", limit(low, '>'), limit(high, '<')), Reads::Number(*index as u32))
        }
        Condition::Flag { name, bit, is_trigger: true, .. } => {
            (format!("trigger {name}"), Reads::Trigger(*bit as u32))
        }
        Condition::Flag { name, bit, on: true, .. } => (name.clone(), Reads::Flag(*bit as u32)),
        Condition::Flag { name, bit, .. } => (format!("not {name}"), Reads::Flag(*bit as u32)),
        Condition::ExitTime(passes) => (format!("exit time {passes}"), Reads::Passes),
        Condition::Phase(share) => (format!("phase {share}"), Reads::Passes),
        Condition::Window(name) => (format!("window {name}"), Reads::Passes),
    };
    ConditionOutline { text, reads }
}
