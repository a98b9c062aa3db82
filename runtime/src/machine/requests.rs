//! A running machine, and the ways that a game asks it to change.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use arrayvec::ArrayVec;

use super::StateKey;
use super::graph::{Data, Graph, Rule};
use crate::{Player, Time};

/// Chooses what an entity's [`Player`] plays. Make one with [`builder`](Self::builder).
///
/// A request changes the state at once. The player follows, and the events come, in the next step.
pub struct Machine {
    pub(crate) graph: Arc<Graph>,
    pub(super) current: usize,
    /// The state that the player was last given. `None` before the first step.
    pub(super) shown: Option<usize>,
    /// The states entered since, in order. Past its room, the latest takes the last place.
    pub(super) entered: ArrayVec<u32, 7>,
    /// A refused request, and how much longer to keep trying it.
    pub(super) buffered: Option<(usize, Time)>,
    data: Box<dyn Data>,
}

/// Why a machine did not change state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The machine has no such state.
    #[error("the machine has no such state")]
    UnknownState,
    /// The current state yields only to a higher priority.
    #[error("the current state yields only to a higher priority")]
    Priority,
    /// The state is the current one, and may not interrupt itself.
    #[error("the current state may not interrupt itself")]
    Itself,
    /// A can-exit rule of the current state said no.
    #[error("a can-exit rule of the current state refused")]
    ExitRule,
    /// A can-enter rule of the next state said no.
    #[error("a can-enter rule of the next state refused")]
    EnterRule,
}

impl Machine {
    pub(super) fn new(graph: Graph, data: Box<dyn Data>) -> Self {
        let (current, graph) = (graph.keys.default, Arc::new(graph));
        let entered = [current as u32].into_iter().collect();
        Self { graph, current, shown: None, entered, buffered: None, data }
    }

    /// A player for this machine to drive, with its layers, at the start of the default state.
    pub fn player(&self) -> Player {
        let mut player =
            Player::new(self.graph.nodes[self.graph.keys.default].state.playback.clone());
        self.add_layers(&mut player);
        player.reserve_windows();
        player
    }

    /// The current state, or `None` if this machine's states are not of type `K`.
    pub fn state<K: StateKey>(&self) -> Option<K> {
        self.graph.keys.get(self.current)
    }

    /// Whether `state` is the current one.
    pub fn is_in(&self, state: impl StateKey) -> bool {
        self.index(state) == Ok(self.current)
    }

    /// Enters `state` if priorities and rules allow. If it is already there, nothing happens.
    pub fn try_set(&mut self, state: impl StateKey) -> Result<(), Refusal> {
        if self.is_in(state) { Ok(()) } else { self.try_reset(state) }
    }

    /// Enters `state` if priorities and rules allow, even if that starts the current state again.
    pub fn try_reset(&mut self, state: impl StateKey) -> Result<(), Refusal> {
        self.can_reset(state)?;
        self.force(state)
    }

    /// Enters `state`, or starts it again, whatever priorities and rules say.
    pub fn force(&mut self, state: impl StateKey) -> Result<(), Refusal> {
        self.index(state).map(|next| self.enter(next))
    }

    /// What [`try_set`](Self::try_set) would answer.
    pub fn can_set(&self, state: impl StateKey) -> Result<(), Refusal> {
        if self.is_in(state) { Ok(()) } else { self.can_reset(state) }
    }

    /// What [`try_reset`](Self::try_reset) would answer.
    pub fn can_reset(&self, state: impl StateKey) -> Result<(), Refusal> {
        self.allows(self.index(state)?)
    }

    /// Does [`try_reset`](Self::try_reset) now and, if that is refused, for up to `patience` after.
    ///
    /// It is tried in every step, and at the very moment that a one-shot ends. A machine buffers
    /// one request, so this forgets any earlier one. It returns the first answer.
    pub fn buffer(&mut self, state: impl StateKey, patience: Time) -> Result<(), Refusal> {
        let (next, answer) = (self.index(state)?, self.try_reset(state));
        self.buffered = answer.is_err().then_some((next, patience));
        answer
    }

    /// Forgets the buffered request, if there is one.
    pub fn clear_buffer(&mut self) {
        self.buffered = None;
    }

    /// The data that its rules see, or `None` if that is not of type `D`.
    pub fn data<D: 'static>(&self) -> Option<&D> {
        (&*self.data as &dyn Any).downcast_ref()
    }

    /// The same, to change.
    pub fn data_mut<D: 'static>(&mut self) -> Option<&mut D> {
        (&mut *self.data as &mut dyn Any).downcast_mut()
    }

    fn index<K: StateKey>(&self, state: K) -> Result<usize, Refusal> {
        self.graph.keys.index(state).ok_or(Refusal::UnknownState)
    }

    pub(super) fn allows(&self, next: usize) -> Result<(), Refusal> {
        let (from, to) = (&self.graph.nodes[self.current].state, &self.graph.nodes[next].state);
        match next == self.current {
            true if !from.interrupts_itself => Err(Refusal::Itself),
            false if from.priority > 0 && to.priority <= from.priority => Err(Refusal::Priority),
            _ => self.rules_allow(next),
        }
    }

    pub(super) fn rules_allow(&self, next: usize) -> Result<(), Refusal> {
        if !self.all_hold(&self.graph.nodes[self.current].can_exit, next) {
            return Err(Refusal::ExitRule);
        }
        self.all_hold(&self.graph.nodes[next].can_enter, next)
            .then_some(())
            .ok_or(Refusal::EnterRule)
    }

    pub(super) fn all_hold(&self, rules: &[Rule], next: usize) -> bool {
        rules.iter().all(|rule| rule(self.current, next, &*self.data))
    }

    pub(super) fn enter(&mut self, next: usize) {
        self.current = next;
        self.entered.truncate(self.entered.capacity() - 1);
        self.entered.push(next as u32);
    }
}

impl Clone for Machine {
    fn clone(&self) -> Self {
        let (graph, entered, data) =
            (self.graph.clone(), self.entered.clone(), (*self.data).boxed());
        Self { graph, entered, data, ..*self }
    }

    /// Keeps its data's box, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let Self { graph, current, shown, entered, buffered, data } = other;
        (self.current, self.shown, self.buffered) = (*current, *shown, *buffered);
        self.graph.clone_from(graph);
        self.entered.clone_from(entered);
        (**data).copy_to(&mut self.data);
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Machine({})", self.graph.keys.names[self.current])
    }
}
