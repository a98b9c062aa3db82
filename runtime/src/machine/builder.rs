//! Defines a machine.

use std::any::Any;
use std::sync::Arc;

use super::graph::{Graph, Keys, Node, Rule, Transition};
use super::{Machine, StateKey};
use crate::{Error, Fade, Layer, Playback, Player, Time};

/// What a state plays, and how readily it gives way.
#[derive(Clone, Debug)]
#[must_use]
pub struct State {
    pub(super) playback: Playback,
    pub(super) fade: Fade,
    pub(super) layer: usize,
    pub(super) priority: u32,
    pub(super) interrupts_itself: bool,
}

impl State {
    /// A state that cuts to `playback` on the base layer, at the lowest priority.
    ///
    /// If the playback ends, the machine goes on to the state's successor or to the default state.
    pub fn new(playback: impl Into<Playback>) -> Self {
        let (playback, fade) = (playback.into(), Time::ZERO.into());
        Self { playback, fade, layer: 0, priority: 0, interrupts_itself: false }
    }

    /// Fades in so.
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// Plays on a layer that [`MachineBuilder::layer`] added, counting from 1.
    ///
    /// The base layer plays on beneath it, and the layer fades out when a state of another follows.
    pub fn on_layer(self, layer: usize) -> Self {
        Self { layer, ..self }
    }

    /// A state of priority 0 yields to every other. Any other yields only to a higher one.
    pub fn priority(self, priority: u32) -> Self {
        Self { priority, ..self }
    }

    /// Lets [`Machine::try_reset`] start it again while it is the current state.
    pub fn interrupts_itself(self) -> Self {
        Self { interrupts_itself: true, ..self }
    }
}

/// The conditions of a transition, all of which must hold.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct When {
    /// A parameter, whether it must be above the limit or below, and the limit.
    pub(super) limits: Vec<(usize, bool, f32)>,
    pub(super) exit_time: Option<f32>,
}

impl When {
    /// While a parameter of the player is above `limit`.
    pub fn above(parameter: usize, limit: f32) -> Self {
        Self { limits: vec![(parameter, true, limit)], exit_time: None }
    }

    /// While a parameter of the player is below `limit`.
    pub fn below(parameter: usize, limit: f32) -> Self {
        Self { limits: vec![(parameter, false, limit)], exit_time: None }
    }

    /// Once the state's playback stands so many passes from its start: 0.8 is four fifths of its clip.
    pub fn exit_time(passes: f32) -> Self {
        Self { limits: Vec::new(), exit_time: Some(passes) }
    }

    /// When both hold.
    pub fn and(mut self, other: Self) -> Self {
        self.limits.extend(other.limits);
        self.exit_time = self.exit_time.into_iter().chain(other.exit_time).reduce(f32::max);
        self
    }

    fn check(&self) -> Result<(), Error> {
        self.limits.iter().try_for_each(|&(parameter, ..)| Player::check_parameter(parameter))?;
        let mut numbers = self.limits.iter().map(|&(.., limit)| limit).chain(self.exit_time);
        let why = "a transition's limit or exit time is not finite";
        if numbers.all(f32::is_finite) { Ok(()) } else { Err(Error::Invalid(why.into())) }
    }
}

type TypedRule<K, D> = Box<dyn Fn(K, K, &D) -> bool + Send + Sync>;

/// Defines a [`Machine`] whose states are named by `K`, and whose rules see data of type `D`.
#[must_use]
pub struct MachineBuilder<K, D = ()> {
    default: K,
    data: D,
    layers: Vec<Layer>,
    states: Vec<(K, State)>,
    successors: Vec<(K, K)>,
    /// Each is for entering its state if marked, and otherwise for leaving it.
    rules: Vec<(K, bool, TypedRule<K, D>)>,
    transitions: Vec<(Option<K>, K, When)>,
}

impl Machine {
    /// Begins a machine that starts in `default`, and returns to it when a one-shot ends.
    pub fn builder<K: StateKey>(default: K) -> MachineBuilder<K> {
        Self::builder_with(default, ())
    }

    /// The same, with `data` for its rules to see. Each clone of the machine has its own copy.
    pub fn builder_with<K: StateKey, D>(default: K, data: D) -> MachineBuilder<K, D> {
        let (layers, states, successors, rules, transitions) = Default::default();
        MachineBuilder { default, data, layers, states, successors, rules, transitions }
    }
}

impl<K: StateKey, D: Clone + Send + Sync + 'static> MachineBuilder<K, D> {
    /// Adds a state.
    pub fn state(mut self, key: K, state: State) -> Self {
        self.states.push((key, state));
        self
    }

    /// Adds a layer for states to play on. The first is layer 1.
    pub fn layer(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    /// When `state` ends, goes on to `next` if its can-enter rules allow, and not to the default.
    pub fn successor(mut self, state: K, next: K) -> Self {
        self.successors.push((state, next));
        self
    }

    /// Refuses to enter `state` unless `rule(previous, next, data)` holds. It may run on any thread.
    pub fn can_enter(
        mut self,
        state: K,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push((state, true, Box::new(rule)));
        self
    }

    /// Refuses to leave `state` unless `rule(previous, next, data)` holds. It may run on any thread.
    pub fn can_exit(
        mut self,
        state: K,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push((state, false, Box::new(rule)));
        self
    }

    /// Has the step go from one state to another. It obeys rules, but not priorities.
    ///
    /// Of several transitions that could be taken, the first that was given is.
    pub fn transition(mut self, from: K, to: K, when: When) -> Self {
        self.transitions.push((Some(from), to, when));
        self
    }

    /// Has the step [`try_set`](Machine::try_set) a state, whichever state it is in.
    pub fn transition_from_any(mut self, to: K, when: When) -> Self {
        self.transitions.push((None, to, when));
        self
    }

    /// The machine, in its default state. Clone it for each entity; clones share the definition.
    pub fn build(self) -> Result<Machine, Error> {
        let keys: Vec<K> = self.states.iter().map(|(key, _)| *key).collect();
        let index = |key: K| {
            let missing = || {
                Error::Invalid(format!(
                    "the state {key:?} is used but not defined; add it with `state`"
                ))
            };
            keys.iter().position(|known| *known == key).ok_or_else(missing)
        };
        let default = index(self.default)?;
        self.check_states(default)?;
        let node = |(_, state)| {
            let (successor, can_enter, can_exit, transitions) = Default::default();
            Node { state, successor, can_enter, can_exit, transitions }
        };
        let mut nodes: Vec<Node> = self.states.into_iter().map(node).collect();
        for (state, next) in self.successors {
            nodes[index(state)?].successor = Some(index(next)?);
        }
        for (state, entering, rule) in self.rules {
            let (node, keys) = (&mut nodes[index(state)?], keys.clone());
            let rule: Rule = Arc::new(move |from, to, data: &dyn Any| {
                data.downcast_ref().is_some_and(|data| rule(keys[from], keys[to], data))
            });
            if entering { &mut node.can_enter } else { &mut node.can_exit }.push(rule);
        }
        for (from, to, when) in self.transitions {
            when.check()?;
            let (from, to) = (from.map(index).transpose()?, index(to)?);
            let transition = Transition { to, when, from_any: from.is_none() };
            for state in
                (0..nodes.len()).filter(|&state| from.map_or(state != to, |from| from == state))
            {
                nodes[state].transitions.push(transition.clone());
            }
        }
        let names = keys.iter().map(|key| format!("{key:?}")).collect();
        let keys = Arc::new(Keys { list: Box::new(keys), names, default });
        Ok(Machine::new(Graph { keys, layers: self.layers, nodes }, Box::new(self.data)))
    }

    fn check_states(&self, default: usize) -> Result<(), Error> {
        let rig = self.states[default].1.playback.rig();
        let mut masks = self.layers.iter().filter_map(|layer| layer.mask.as_ref());
        masks.try_for_each(|mask| rig.admit(mask.rig(), "a layer's mask"))?;
        for (index, (key, state)) in self.states.iter().enumerate() {
            let refuse = |why: &str| Err(Error::Invalid(format!("the state {key:?} {why}")));
            if self.states[..index]
                .iter()
                .any(|(earlier, _)| earlier == key || format!("{earlier:?}") == format!("{key:?}"))
            {
                return refuse("is defined twice");
            }
            if index == default && state.layer != 0 {
                return refuse("is the default, so it must play on the base layer");
            }
            let base = Layer::local();
            let Some(layer) = [&base].into_iter().chain(&self.layers).nth(state.layer) else {
                return refuse("plays on a layer that is not there; add it with `layer`");
            };
            rig.admit(state.playback.rig(), format_args!("the state {key:?}"))?;
            layer.admit(state.playback.subject.clip())?;
        }
        Ok(())
    }
}
