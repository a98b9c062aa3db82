//! A machine's definition, with the user's types erased so that one step serves every machine.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::sync::Arc;

use super::{State, When};
use crate::Layer;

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
pub(super) type Rule = Arc<dyn Fn(usize, usize, &dyn Any) -> bool + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Graph {
    pub(super) keys: Arc<Keys>,
    pub(super) layers: Vec<Layer>,
    pub(super) nodes: Vec<Node>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub state: State,
    pub successor: Option<usize>,
    pub can_enter: Vec<Rule>,
    pub can_exit: Vec<Rule>,
    /// Its own and those from any state, in the order that they were given.
    pub transitions: Vec<Transition>,
}

#[derive(Clone)]
pub(super) struct Transition {
    pub to: usize,
    pub when: When,
    pub from_any: bool,
}

/// The states' keys. It is apart from the graph so that an event keeps no clip alive.
pub(super) struct Keys {
    /// A `Vec` of the user's type.
    pub list: Box<dyn Any + Send + Sync>,
    pub names: Vec<String>,
    pub default: usize,
}

impl Keys {
    pub fn get<K: StateKey>(&self, index: usize) -> Option<K> {
        self.list.downcast_ref::<Vec<K>>()?.get(index).copied()
    }

    pub fn index<K: StateKey>(&self, key: K) -> Option<usize> {
        if TypeId::of::<K>() == TypeId::of::<DefaultState>() {
            return Some(self.default);
        }
        self.list.downcast_ref::<Vec<K>>()?.iter().position(|known| *known == key)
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
    pub(crate) fn playbacks(&mut self) -> impl Iterator<Item = &mut crate::Playback> {
        self.nodes.iter_mut().map(|node| &mut node.state.playback)
    }
}
