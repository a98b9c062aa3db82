//! A machine's definition, with the user's types erased so that one step serves every machine.

use std::any::{Any, TypeId};
use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;

use super::{State, When};
use crate::asset::BlobId;
use crate::blob::graph as stored;
use crate::matching::{Matcher, MotionDatabase};
use crate::modify::Modifiers;
use crate::panics;
use crate::player::{Fade, Layer, ParameterNames, Playback, Subject};
use crate::time::Time;

/// What states are named by: any small value, usually a fieldless enum.
///
/// Its `Debug` text names the state in graphs and saves. A running machine refuses a key of
/// another type, so give an integer key its suffix.
pub trait StateKey: Copy + PartialEq + Debug + Send + Sync + 'static {}

impl<K: Copy + PartialEq + Debug + Send + Sync + 'static> StateKey for K {}

/// Stands for a machine's default state, wherever a running machine takes a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultState;

/// Takes the states' keys, the previous state, the next state and the user's data.
pub(super) type Rule = Arc<dyn Fn(&Keys, u32, u32, &dyn Any) -> bool + Send + Sync>;

pub(super) fn erase<K: StateKey, D: 'static>(
    rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
) -> Rule {
    Arc::new(move |keys, from, to, data| {
        let ask = || {
            // A rule that takes no data serves a machine that has any.
            let data = data.downcast_ref().or((&() as &dyn Any).downcast_ref())?;
            let (from, to) = (keys.get(from)?, keys.get(to)?);
            panics::guard(|| rule(from, to, data))
        };
        ask().unwrap_or(false)
    })
}

#[derive(Clone)]
pub(crate) struct Graph {
    pub(super) keys: Arc<Keys>,
    /// Those of all the entity's machines, but for the player's base layer.
    pub(super) layers: Vec<Layer>,
    /// Which of those is this machine's base layer, counting from 1. It is 0 for the first machine.
    pub(super) base_layer: usize,
    /// Only the first machine has them, and only if there are any.
    pub(super) names: Option<Arc<ParameterNames>>,
    /// A bit for each flag that is a trigger, for all the entity's machines. Only the first has them.
    pub(super) triggers: u64,
    pub(super) nodes: Vec<Node>,
    /// The transitions that leave every state but the one that they lead to.
    pub(super) from_any: Vec<Transition>,
    /// Only the first machine has these three, and the first two only if it is from a blob.
    pub(super) baked: Option<Arc<Baked>>,
    pub(crate) origin: Option<Origin>,
    pub(super) added_rules: Vec<AddedRule>,
    /// Greater for a graph that a later reload made, and 0 if none did.
    pub(crate) revision: u64,
}

/// What a stored graph has that the builder does not.
pub(super) struct Baked {
    pub stored: Arc<stored::Graph>,
    pub modifiers: Modifiers,
    /// The names of the spring chains that came with the character, which a graph's own take the place of.
    pub chains_of_character: Vec<String>,
    pub driven_weights: Vec<DrivenWeight>,
}

/// The blob that a graph's clips are in, and the one that they were in before any reload.
#[derive(Clone)]
pub(crate) struct Origin {
    pub blob: BlobId,
    pub first_blob: BlobId,
}

/// A weight that follows parameters or states.
pub(super) struct DrivenWeight {
    /// Among the machine's layers, from 1. With none, it is the weight of a modifier.
    pub layer: Option<usize>,
    pub name: String,
    pub value: f32,
    pub number: Option<usize>,
    pub flag: Option<usize>,
    /// For each machine, whether each of its states is listed. They are empty if none is.
    pub states: Vec<Vec<bool>>,
    pub except: Vec<Vec<bool>>,
    pub fade: Time,
}

impl DrivenWeight {
    /// What finds it in a save, or in another bake of its graph: its name, and whether it is a layer's.
    pub fn key(&self) -> (&str, bool) {
        (&self.name, self.layer.is_some())
    }
}

/// A rule that a built machine was given, which a reload gives to its successor.
#[derive(Clone)]
pub(super) struct AddedRule {
    pub state: String,
    /// The type of its machine's keys.
    pub keys: TypeId,
    pub is_for_entering: bool,
    pub rule: Rule,
}

#[derive(Clone)]
pub(super) struct Node {
    pub state: State,
    pub successor: Option<u32>,
    pub can_enter: Vec<Rule>,
    pub can_exit: Vec<Rule>,
    pub transitions: Vec<Transition>,
    /// The states that it has a fade of its own to.
    pub fades: Vec<(u32, Fade)>,
}

impl Node {
    pub fn new(state: State) -> Self {
        Self {
            state,
            successor: None,
            can_enter: Vec::new(),
            can_exit: Vec::new(),
            transitions: Vec::new(),
            fades: Vec::new(),
        }
    }

    pub fn add_rule(&mut self, is_for_entering: bool, rule: Rule) {
        if is_for_entering { &mut self.can_enter } else { &mut self.can_exit }.push(rule);
    }
}

#[derive(Clone)]
pub(super) struct Transition {
    pub to: u32,
    pub when: When,
    /// Its place among all of the machine's, as they were given.
    pub order: u32,
    /// If so it obeys priorities, and not only rules.
    pub is_from_any: bool,
}

/// The states' keys. It is apart from the graph so that an event keeps no clip alive.
pub(super) struct Keys {
    /// A `Vec` of the user's type.
    pub list: Box<dyn Any + Send + Sync>,
    pub names: Vec<String>,
    pub default: u32,
}

impl Keys {
    fn typed<K: StateKey>(&self) -> Option<&Vec<K>> {
        self.list.downcast_ref()
    }

    pub fn get<K: StateKey>(&self, index: u32) -> Option<K> {
        self.typed()?.get(index as usize).copied()
    }

    pub fn index<K: StateKey>(&self, key: K) -> Option<u32> {
        if TypeId::of::<K>() == TypeId::of::<DefaultState>() {
            return Some(self.default);
        }
        self.typed::<K>()?.iter().position(|known| *known == key).map(|index| index as u32)
    }

    pub fn name(&self, index: u32) -> &str {
        &self.names[index as usize]
    }

    /// The same, with no quotes or escapes if the key is text.
    pub fn plain_name(&self, index: u32) -> &str {
        self.get::<&'static str>(index).unwrap_or(self.name(index))
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.names.iter().position(|known| known == name).map(|index| index as u32)
    }

    /// The name of a state that `other` has too.
    pub fn shared_with(&self, other: &Self) -> Option<&str> {
        let is_alike = (*self.list).type_id() == (*other.list).type_id();
        let theirs: HashSet<_> = other.names.iter().filter(|_| is_alike).collect();
        self.names.iter().find(|name| theirs.contains(name)).map(String::as_str)
    }
}

/// The user's own data.
pub(super) trait Data: Any + Send + Sync {
    fn boxed(&self) -> Box<dyn Data>;
    fn copy_to(&self, other: &mut Box<dyn Data>);
}

impl<D: Clone + Send + Sync + 'static> Data for D {
    fn boxed(&self) -> Box<dyn Data> {
        Box::new(self.clone())
    }

    fn copy_to(&self, other: &mut Box<dyn Data>) {
        match (&mut **other as &mut dyn Any).downcast_mut::<D>() {
            Some(other) => other.clone_from(self),
            None => *other = self.boxed(),
        }
    }
}

impl Graph {
    #[inline(always)]
    pub(super) fn node(&self, state: u32) -> &Node {
        &self.nodes[state as usize]
    }

    /// The bit that stands for its machine among those that have taken a trigger.
    #[inline(always)]
    pub(super) fn bit(&self) -> u64 {
        1 << self.base_layer.min(63)
    }

    pub(super) fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.nodes.iter().flat_map(|node| &node.transitions).chain(&self.from_any)
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.nodes.iter().flat_map(|node| node.state.playbacks()).map(|own| &own.subject)
    }

    /// Where `state` leads when its clip ends, if it is a one-shot.
    pub(super) fn ends_in(&self, state: u32) -> Option<u32> {
        let (node, default) = (self.node(state), self.keys.default);
        let ends = !node.state.playback.as_ref()?.is_endless() && !node.state.holds;
        node.successor.or((state != default).then_some(default)).filter(|_| ends)
    }

    /// Every fade that it may start.
    pub(super) fn fades(&self) -> impl Iterator<Item = Fade> {
        let pairs = self.nodes.iter().flat_map(|node| &node.fades).map(|(_, fade)| *fade);
        let own = self.transitions().filter_map(|transition| transition.when.fade);
        let jumps = self.databases().next().map(|_| Matcher::fade());
        self.nodes.iter().map(|node| node.state.fade).chain(pairs).chain(own).chain(jumps)
    }

    #[inline(always)]
    pub(super) fn database(&self, state: u32) -> Option<&MotionDatabase> {
        self.node(state).state.database.as_ref()
    }

    pub(super) fn databases(&self) -> impl Iterator<Item = &MotionDatabase> {
        self.nodes.iter().filter_map(|node| node.state.database.as_ref())
    }

    pub(crate) fn databases_mut(&mut self) -> impl Iterator<Item = &mut MotionDatabase> {
        self.nodes.iter_mut().filter_map(|node| node.state.database.as_mut())
    }

    pub(crate) fn playbacks(&mut self) -> impl Iterator<Item = &mut Playback> {
        self.nodes.iter_mut().flat_map(|Node { state, .. }| {
            state.playback.iter_mut().chain(state.others.iter_mut().map(|(_, playback)| playback))
        })
    }
}
