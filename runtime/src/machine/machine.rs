//! A running machine, and the ways that a game asks it to change.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use arrayvec::ArrayVec;

use super::StateKey;
use super::graph::{Data, Graph, Node, Rule, Transition};
use super::notes::{Cause, Note, Notes};
use super::state::split_mix;
use crate::blob::graph as stored;
use crate::matching::Matcher;
use crate::player::{Player, RootVelocity};
use crate::time::Time;

/// Chooses what an entity's [`Player`] plays. Make one with [`builder`](Self::builder).
///
/// A request changes the state at once. The player follows, and the events come, in the next step.
///
/// ```
/// use animbake::{Machine, State, Time, When, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let mut machine = Machine::builder("idle")
///     .state("idle", State::new(library.clip("idle")?).fade(secs(0.2)))
///     .state("attack", State::new(library.clip("attack")?).fade(secs(0.1)))
///     .transition("idle", "attack", When::trigger("strike"))
///     .build()?;
/// let mut player = machine.player();
///
/// player.set_flag("strike", true)?;
/// machine.step(&mut player, Time::hz(60), |event| println!("{event:?}"));
/// assert!(machine.is_in("attack"));
/// # Ok::<(), animbake::Error>(())
/// ```
pub struct Machine {
    pub(crate) graph: Arc<Graph>,
    pub(super) current: u32,
    /// The state that the player was last given. `None` before the first step.
    pub(super) shown: Option<u32>,
    /// The states entered since, in order. Past its room, the latest takes the last place.
    pub(super) entered: ArrayVec<u32, 7>,
    /// A refused request, and how much longer to keep trying it.
    pub(super) buffered: Option<(u32, Time)>,
    /// It goes up by one each time that a random state is entered, and decides what that plays.
    pub(super) dice: u32,
    /// For each weight that its graph drives, how far through its fade it has come on, once it has stepped.
    pub(super) weight_fades: Vec<Option<Time>>,
    /// The earlier bake of its graph that its player, or its modifiers, were last given.
    pub(super) player_bake: Option<Arc<stored::Graph>>,
    pub(super) modifiers_bake: Option<Arc<stored::Graph>>,
    /// Only the first machine has one, and only if it has a state that matches motion.
    pub(super) matcher: Option<Box<Matcher>>,
    /// The state that the base layer matches motion for. It goes on beneath a state of another layer.
    pub(super) matched: Option<u32>,
    pub(super) data: Box<dyn Data>,
    /// The machine of the next layer that has one.
    pub(super) next_layer: Option<Box<Machine>>,
    /// Only one that is recorded has them. They are no part of its state.
    pub(super) notes: Option<Box<Notes>>,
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

impl Refusal {
    /// A recording has each as its place here, counted from 1.
    const CODED: [Self; 5] =
        [Self::UnknownState, Self::Priority, Self::Itself, Self::ExitRule, Self::EnterRule];

    pub(super) fn code(self) -> u32 {
        Self::CODED.iter().position(|&own| own == self).map_or(0, |place| place as u32 + 1)
    }

    /// For `animbake-cli` alone, and outside the compatibility promise.
    #[doc(hidden)]
    pub fn of_code(code: u32) -> Option<Self> {
        Self::CODED.get(code.checked_sub(1)? as usize).copied()
    }
}

impl Machine {
    pub(super) fn new(graph: Graph, data: Box<dyn Data>) -> Self {
        let current = graph.keys.default;
        let graph = Arc::new(graph);
        let entered = [current].into_iter().collect();
        Self {
            graph,
            current,
            shown: None,
            entered,
            buffered: None,
            dice: 0,
            weight_fades: Vec::new(),
            player_bake: None,
            modifiers_bake: None,
            matcher: None,
            matched: None,
            data,
            next_layer: None,
            notes: None,
        }
    }

    /// A player for this machine to drive, with its layers, at the start of the default state.
    pub fn player(&self) -> Player {
        let default = self.graph.node(self.graph.keys.default).state.chosen(self.dice).cloned();
        let mut player = Player::new(default.expect("the builder refuses an empty default state"));
        player.add_machine_layers(&self.graph.layers);
        // Matching that is under way takes a clip with no root velocity for the game's own, and leaves it alone.
        if self.matched.is_some() && self.shown.is_some() {
            player.set_root_velocity(RootVelocity::default(), 1.0);
        }
        if let Some(names) = &self.graph.names {
            player.take_names(names);
            // The default state's blend space has named some already.
            names
                .first_values
                .iter()
                .for_each(|&(index, value)| player.set_parameter(index, value));
        }
        self.weigh_layers(&mut player);
        player.reserve(self.layers().flat_map(|machine| machine.graph.fades()));
        player
    }

    /// Decides what its [random states](crate::State::random) draw from now on. Clones draw alike, so
    /// give each character a seed of its own.
    pub fn set_seed(&mut self, seed: u64) {
        self.for_each_layer(|machine| {
            machine.dice = split_mix(seed).wrapping_add((machine.graph.base_layer as u32) << 24);
        });
    }

    /// The current state, or `None` if this machine's states are not of type `K`.
    ///
    /// With [machines on layers](crate::MachineBuilder::layer_machine), it is that of the first whose are.
    pub fn state<K: StateKey>(&self) -> Option<K> {
        self.layers().find_map(|machine| machine.graph.keys.get(machine.current))
    }

    /// Whether `state` is the current one.
    pub fn is_in(&self, state: impl StateKey) -> bool {
        self.find(state).is_ok_and(|(machine, index)| index == machine.current)
    }

    /// Enters `state` if priorities and rules allow. If it is already there, nothing happens.
    pub fn try_set(&mut self, state: impl StateKey) -> Result<(), Refusal> {
        if self.is_in(state) { Ok(()) } else { self.try_reset(state) }
    }

    /// Enters `state` if priorities and rules allow, even if that starts the current state again.
    pub fn try_reset(&mut self, state: impl StateKey) -> Result<(), Refusal> {
        self.can_reset(state).inspect_err(|&refusal| self.note_refusal(state, refusal))?;
        self.force(state)
    }

    /// Enters `state`, or starts it again, whatever priorities and rules say.
    pub fn force(&mut self, state: impl StateKey) -> Result<(), Refusal> {
        let entered = self.find_mut(state).map(|(machine, next)| machine.enter(next));
        entered.inspect_err(|&refusal| self.note_refusal(state, refusal))
    }

    /// What [`try_set`](Self::try_set) would answer.
    pub fn can_set(&self, state: impl StateKey) -> Result<(), Refusal> {
        if self.is_in(state) { Ok(()) } else { self.can_reset(state) }
    }

    /// What [`try_reset`](Self::try_reset) would answer.
    pub fn can_reset(&self, state: impl StateKey) -> Result<(), Refusal> {
        self.find(state).and_then(|(machine, next)| machine.allows(next))
    }

    /// Does [`try_reset`](Self::try_reset) now and, if that is refused, for up to `patience` after.
    ///
    /// It is tried in every step, and at the very moment that a one-shot ends. A machine buffers
    /// one request, so this forgets any earlier one. It returns the first answer.
    pub fn buffer(&mut self, state: impl StateKey, patience: Time) -> Result<(), Refusal> {
        let answer = self.try_reset(state);
        let (machine, next) = self.find_mut(state)?;
        machine.buffered = answer.is_err().then_some((next, patience));
        answer
    }

    /// Forgets the buffered request, if there is one.
    pub fn clear_buffer(&mut self) {
        self.for_each_layer(|machine| machine.buffered = None);
    }

    /// The data that its rules see, or `None` if that is not of type `D`.
    pub fn data<D: 'static>(&self) -> Option<&D> {
        self.layers().find_map(|machine| (&*machine.data as &dyn Any).downcast_ref())
    }

    /// The same, to change.
    pub fn data_mut<D: 'static>(&mut self) -> Option<&mut D> {
        let own = (&mut *self.data as &mut dyn Any).downcast_mut();
        own.or_else(|| self.next_layer.as_mut()?.data_mut())
    }

    /// Becomes as `copy` is, but keeps the clips and the graph that have been reloaded since that was made.
    pub(crate) fn go_back_to(&mut self, copy: &Self) {
        self.for_each_layer(|own| own.notes.iter_mut().for_each(|notes| notes.clear()));
        if self.is_later_bake_of(copy) { self.take_place_of(copy) } else { self.copy_from(copy) }
    }

    fn copy_from(&mut self, copy: &Self) {
        let Self {
            graph,
            current,
            shown,
            entered,
            buffered,
            dice,
            weight_fades,
            player_bake,
            modifiers_bake,
            matcher,
            matched,
            data,
            next_layer,
            notes: _,
        } = copy;
        // Only a reload makes another graph with the same keys. One that was spawned again may have missed it.
        if !Arc::ptr_eq(&self.graph.keys, &graph.keys) || graph.revision > self.graph.revision {
            self.graph = graph.clone();
        }
        self.current = *current;
        self.shown = *shown;
        self.buffered = *buffered;
        self.entered.clone_from(entered);
        self.dice = *dice;
        self.weight_fades.clone_from(weight_fades);
        self.player_bake.clone_from(player_bake);
        self.modifiers_bake.clone_from(modifiers_bake);
        self.matcher.clone_from(matcher);
        self.matched = *matched;
        (**data).copy_to(&mut self.data);
        match (&mut self.next_layer, next_layer) {
            (Some(own), Some(next)) => own.copy_from(next),
            (own, next) => own.clone_from(next),
        }
    }

    /// Itself, and then the machines of its other layers.
    #[inline(always)]
    pub(super) fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |machine| machine.next_layer.as_deref())
    }

    #[inline(always)]
    pub(crate) fn for_each_layer(&mut self, mut visit: impl FnMut(&mut Self)) {
        let mut next = Some(self);
        while let Some(machine) = next {
            visit(machine);
            next = machine.next_layer.as_deref_mut();
        }
    }

    #[inline(always)]
    pub(super) fn node(&self) -> &Node {
        self.graph.node(self.current)
    }

    /// The machine that has `state`, and its index there.
    fn find(&self, state: impl StateKey) -> Result<(&Self, u32), Refusal> {
        let found =
            self.layers().find_map(|machine| Some((machine, machine.graph.keys.index(state)?)));
        found.ok_or(Refusal::UnknownState)
    }

    pub(super) fn find_mut(&mut self, state: impl StateKey) -> Result<(&mut Self, u32), Refusal> {
        match self.graph.keys.index(state) {
            Some(index) => Ok((self, index)),
            None => self.next_layer.as_mut().ok_or(Refusal::UnknownState)?.find_mut(state),
        }
    }

    #[inline]
    pub(super) fn may_take(&self, transition: &Transition) -> Result<(), Refusal> {
        let next = transition.to;
        if transition.is_from_any { self.allows(next) } else { self.rules_allow(next) }
    }

    pub(super) fn allows(&self, next: u32) -> Result<(), Refusal> {
        let from = &self.node().state;
        let to = &self.graph.node(next).state;
        match next == self.current {
            true if !from.interrupts_itself => Err(Refusal::Itself),
            false if from.priority > 0 && to.priority <= from.priority => Err(Refusal::Priority),
            _ => self.rules_allow(next),
        }
    }

    fn rules_allow(&self, next: u32) -> Result<(), Refusal> {
        if !self.all_hold(&self.node().can_exit, next) {
            return Err(Refusal::ExitRule);
        }
        self.all_hold(&self.graph.node(next).can_enter, next)
            .then_some(())
            .ok_or(Refusal::EnterRule)
    }

    pub(super) fn all_hold(&self, rules: &[Rule], next: u32) -> bool {
        rules.iter().all(|rule| rule(&self.graph.keys, self.current, next, &*self.data))
    }

    /// Tells the recorder that it is about to go to `next`, or will not.
    #[inline(always)]
    pub(super) fn note(&mut self, next: u32, cause: Cause) {
        if let Some(notes) = &mut self.notes {
            let _ = notes.list.try_push(Note { from: self.current, to: next, cause });
        }
    }

    fn note_refusal<K: StateKey>(&mut self, state: K, refusal: Refusal) {
        let Some(notes) = &mut self.notes else { return };
        if refusal == Refusal::UnknownState {
            match (&state as &dyn Any).downcast_ref::<&str>() {
                Some(text) => notes.add_unknown(format_args!("{text}")),
                None => notes.add_unknown(format_args!("{state:?}")),
            }
        }
        let cause = Cause::Refused(refusal.code());
        match self.find_mut(state) {
            Ok((machine, next)) => machine.note(next, cause),
            Err(_) => self.note(self.current, cause),
        }
    }

    pub(super) fn enter(&mut self, next: u32) {
        self.note(next, Cause::Request);
        self.current = next;
        self.entered.truncate(self.entered.capacity() - 1);
        self.entered.push(next);
    }
}

impl Clone for Machine {
    fn clone(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            entered: self.entered.clone(),
            weight_fades: self.weight_fades.clone(),
            player_bake: self.player_bake.clone(),
            modifiers_bake: self.modifiers_bake.clone(),
            matcher: self.matcher.clone(),
            data: (*self.data).boxed(),
            next_layer: self.next_layer.clone(),
            notes: None,
            ..*self
        }
    }

    /// Keeps its data's box, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        self.copy_from(other);
        let mut graphs = other.layers().map(|machine| &machine.graph);
        self.for_each_layer(|own| {
            graphs.next().into_iter().for_each(|graph| own.graph.clone_from(graph))
        });
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Machine({})", self.graph.keys.name(self.current))
    }
}
