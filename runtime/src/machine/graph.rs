//! A machine's definition, with the user's types erased so that one step serves every machine.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::sync::Arc;

use super::{State, When};
use crate::player::{Layer, ParameterNames, Playback};

/// What states are named by: any small value, usually a fieldless enum.
///
/// Its `Debug` text names the state in graphs and saves. A running machine refuses a key of
/// another type, so give an integer key its suffix.
pub trait StateKey: Copy + PartialEq + Debug + Send + Sync + 'static {}

impl<K: Copy + PartialEq + Debug + Send + Sync + 'static> StateKey for K {}

/// Stands for a machine's default state, wherever a running machine takes a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultState;

/// Takes the previous state, the next state and the user's data.
pub(super) type Rule = Arc<dyn Fn(u32, u32, &dyn Any) -> bool + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Graph {
    pub(super) keys: Arc<Keys>,
    /// Those of all the entity's machines, but for the player's base layer.
    pub(super) layers: Vec<Layer>,
    /// Which of those is this machine's base layer, counting from 1. It is 0 for the first machine.
    pub(super) base_layer: usize,
    /// Only the first machine has them, and only if there are any.
    pub(super) names: Option<Arc<ParameterNames>>,
    pub(super) nodes: Vec<Node>,
    /// The transitions that leave every state but the one that they lead to.
    pub(super) from_any: Vec<Transition>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub state: State,
    pub successor: Option<u32>,
    pub can_enter: Vec<Rule>,
    pub can_exit: Vec<Rule>,
    pub transitions: Vec<Transition>,
}

impl Node {
    pub fn new(state: State) -> Self {
        Self {
            state,
            successor: None,
            can_enter: Vec::new(),
            can_exit: Vec::new(),
            transitions: Vec::new(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Transition {
    pub to: u32,
    pub when: When,
    /// Its place among all of the machine's, as they were given.
    pub order: usize,
}

/// The states' keys. It is apart from the graph so that an event keeps no clip alive.
pub(super) struct Keys {
    pub list: Box<dyn KeyList>,
    pub names: Vec<String>,
    pub default: u32,
}

/// A `Vec` of the user's type.
pub(super) trait KeyList: Any + Send + Sync {
    /// The place of a key that `other` has too.
    fn shared_with(&self, other: &dyn Any) -> Option<usize>;
}

impl<K: StateKey> KeyList for Vec<K> {
    fn shared_with(&self, other: &dyn Any) -> Option<usize> {
        let other: &Self = other.downcast_ref()?;
        self.iter().position(|key| other.contains(key))
    }
}

impl Keys {
    fn typed<K: StateKey>(&self) -> Option<&Vec<K>> {
        (&*self.list as &dyn Any).downcast_ref()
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

    /// The name of a state that `other` has too.
    pub fn shared_with(&self, other: &Self) -> Option<&str> {
        self.list.shared_with(&*other.list).map(|index| self.name(index as u32))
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

    pub(crate) fn playbacks(&mut self) -> impl Iterator<Item = &mut Playback> {
        self.nodes.iter_mut().filter_map(|node| node.state.playback.as_mut())
    }
}
