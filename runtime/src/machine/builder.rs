//! Defines a machine.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::graph::{self, Graph, Keys, Node, Rule, Transition};
use super::{Machine, State, StateKey, When};
use crate::asset::{Marker, Rig};
use crate::error::{self, Error};
use crate::matching::Matcher;
use crate::player::{self, Fade, Key, Layer, ParameterNames, Subject};

const UNPLACED: usize = usize::MAX;

/// Defines a [`Machine`] whose states are named by `K`, and whose rules see data of type `D`.
#[must_use]
pub struct MachineBuilder<K, D = ()> {
    default: K,
    data: D,
    layers: Vec<Layer>,
    states: Vec<(K, State)>,
    successors: Vec<(K, K)>,
    /// Each is for entering its state if marked, and otherwise for leaving it.
    rules: Vec<(K, bool, Rule)>,
    transitions: Vec<(Option<K>, K, When)>,
    fades: Vec<(K, K, Fade)>,
    /// One with no index yet has `UNPLACED`.
    parameters: Vec<(String, usize)>,
    /// The machines of other layers, which still have their own layers and names.
    others: Vec<(Seat, Result<Machine, Error>)>,
}

/// The base layer of another machine.
enum Seat {
    New(Layer),
    /// One that `layer` added, counting from 1.
    Added(usize),
}

impl Machine {
    /// Begins a machine that starts in `default`, and returns to it when a one-shot ends.
    pub fn builder<K: StateKey>(default: K) -> MachineBuilder<K> {
        Self::builder_with(default, ())
    }

    /// The same, with `data` for its rules to see. Each clone of the machine has its own copy.
    pub fn builder_with<K: StateKey, D>(default: K, data: D) -> MachineBuilder<K, D> {
        MachineBuilder {
            default,
            data,
            layers: Vec::new(),
            states: Vec::new(),
            successors: Vec::new(),
            rules: Vec::new(),
            transitions: Vec::new(),
            fades: Vec::new(),
            parameters: Vec::new(),
            others: Vec::new(),
        }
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

    /// Adds a layer with a machine of its own, such as one for the arms, whose base layer it is.
    ///
    /// Each machine changes state on its own, and they share the player's parameters. The built machine
    /// passes a request to whichever has that state, so no two may have the same. These layers come
    /// after those of [`layer`](Self::layer).
    pub fn layer_machine<L: StateKey, E: Clone + Send + Sync + 'static>(
        mut self,
        layer: Layer,
        machine: MachineBuilder<L, E>,
    ) -> Self {
        let machine = machine.build_on(&layer);
        self.others.push((Seat::New(layer), machine));
        self
    }

    /// The same on a layer that was added, so that layers with and without machines can alternate.
    pub(super) fn machine_on_layer(mut self, layer: usize, machine: MachineBuilder<K>) -> Self {
        let machine = machine.build_on(&self.layers[layer - 1]);
        self.others.push((Seat::Added(layer), machine));
        self
    }

    /// Adds a parameter, for [`When::number`] and [`Player::set_number`](crate::Player::set_number).
    /// Those that its states' blend spaces name are there already.
    pub fn number(self, name: &str) -> Self {
        self.parameter(UNPLACED, name)
    }

    /// The same, as a name for the player's parameter `index`.
    pub fn parameter(mut self, index: usize, name: &str) -> Self {
        self.parameters.push((name.into(), index));
        self
    }

    /// When `state` ends, goes on to `next` if its can-enter rules allow, and not to the default.
    pub fn successor(mut self, state: K, next: K) -> Self {
        self.successors.push((state, next));
        self
    }

    /// Fades so from one state to another, whatever makes the change, in place of the next state's own fade.
    pub fn fade(mut self, from: K, to: K, fade: impl Into<Fade>) -> Self {
        self.fades.push((from, to, fade.into()));
        self
    }

    /// Refuses to enter `state` unless `rule(previous, next, data)` holds. It may run on any thread.
    pub fn can_enter(
        mut self,
        state: K,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push((state, true, graph::erase(rule)));
        self
    }

    /// Refuses to leave `state` unless `rule(previous, next, data)` holds. It may run on any thread.
    pub fn can_exit(
        mut self,
        state: K,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push((state, false, graph::erase(rule)));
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
        let mut machine = self.build_on(&Layer::local())?;
        let Some(playback) = &machine.node().state.playback else {
            let why = "the default state is empty, which only that of a `layer_machine` may be";
            return Err(Error::Invalid(why.into()));
        };
        let rig = playback.rig().clone();
        let layers = machine.graph.layers.clone();
        let mut masks = layers.iter().filter_map(|layer| layer.mask.as_ref());
        masks.try_for_each(|mask| rig.admit(mask.rig(), "a layer's mask"))?;
        let mut seen = HashSet::new();
        if let Some(name) = layers.iter().filter_map(Layer::name).find(|name| !seen.insert(*name)) {
            return Err(Error::Invalid(format!("two layers are named {name:?}; rename one")));
        }

        let mut names = name_parameters(&machine)?;
        let mut outcome = Ok(());
        machine.for_each_layer(|each| {
            if outcome.is_ok() {
                let graph = Arc::make_mut(&mut each.graph);
                graph.layers.clone_from(&layers);
                outcome = complete(graph, &rig, &mut names);
            }
        });
        let names = (names != ParameterNames::default()).then(|| Arc::new(names));
        outcome?;
        let flags = |as_triggers| {
            let transitions = machine.layers().flat_map(|each| each.graph.transitions());
            transitions.fold(0, |bits, own| bits | own.when.flags(as_triggers))
        };
        // A flag that some transition needs to stay on must not lapse.
        let triggers = flags(true) & !flags(false);
        let graph = Arc::make_mut(&mut machine.graph);
        graph.names = names;
        graph.triggers = triggers;
        let matcher = graph.databases().next().map(Matcher::new);
        machine.matcher = matcher.transpose()?.map(Box::new);
        machine.set_seed(0);
        Ok(machine)
    }

    /// The machine with those of its layers, each with only its own names and with none resolved.
    fn build_on(mut self, base: &Layer) -> Result<Machine, Error> {
        for (_, state) in &mut self.states {
            if let Some(name) = state.layer_name.take() {
                let names = [base].into_iter().chain(&self.layers).map(Layer::name);
                let unknown = || Error::unknown("layer", &name, names.clone().flatten());
                state.layer =
                    names.clone().position(|own| own == Some(&name)).ok_or_else(unknown)?;
            }
        }
        let keys: Vec<K> = self.states.iter().map(|(key, _)| *key).collect();
        let names: Vec<String> = keys.iter().map(|key| format!("{key:?}")).collect();
        // A key need not be `Hash`, but its name finds it as quickly.
        let mut indices = HashMap::new();
        for (index, name) in (0..).zip(&names) {
            if indices.insert(name, index).is_some() {
                return Err(Error::Invalid(format!("the state {name} is defined twice")));
            }
        }
        let index = |key: K| {
            let why = || format!("the state {key:?} is used but not defined; add it with `state`");
            indices.get(&format!("{key:?}")).copied().ok_or_else(|| Error::Invalid(why()))
        };
        let default = index(self.default)?;
        self.check_states(default as usize, base)?;
        let mut nodes: Vec<Node> =
            self.states.into_iter().map(|(_, state)| Node::new(state)).collect();
        for (state, next) in self.successors {
            nodes[index(state)? as usize].successor = Some(index(next)?);
        }
        for (from, to, fade) in self.fades {
            nodes[index(from)? as usize].fades.push((index(to)?, fade));
        }
        for (state, entering, rule) in self.rules {
            nodes[index(state)? as usize].add_rule(entering, rule);
        }
        let mut from_any = Vec::new();
        for (order, (from, to, when)) in (0..).zip(self.transitions) {
            let list = match from {
                Some(from) => &mut nodes[index(from)? as usize].transitions,
                None => &mut from_any,
            };
            list.push(Transition { to: index(to)?, when, order, is_from_any: from.is_none() });
        }
        let keys = Arc::new(Keys { list: Box::new(keys), names, default });
        let names =
            Some(Arc::new(ParameterNames { numbers: self.parameters, ..Default::default() }));
        let graph = Graph {
            keys,
            layers: self.layers,
            base_layer: 0,
            names,
            triggers: 0,
            nodes,
            from_any,
            baked: None,
            origin: None,
            revision: 0,
            added_rules: Vec::new(),
        };
        let mut machine = Machine::new(graph, Box::new(self.data));
        for (seat, other) in self.others {
            add_layer_machine(&mut machine, seat, other?)?;
        }
        Ok(machine)
    }

    fn check_states(&self, default: usize, base: &Layer) -> Result<(), Error> {
        for (index, (key, state)) in self.states.iter().enumerate() {
            let refuse = |why: &str| Err(Error::Invalid(format!("the state {key:?} {why}")));
            if index == default && state.layer != 0 {
                return refuse("is the default, so it must play on the base layer");
            }
            let Some(layer) = [base].into_iter().chain(&self.layers).nth(state.layer) else {
                return refuse("plays on a layer that is not there; add it with `layer`");
            };
            state.playbacks().try_for_each(|playback| layer.admit(playback.subject.clip()))?;
        }
        Ok(())
    }
}

/// Puts `other` last among the machines of `machine`, and its layers above theirs.
fn add_layer_machine(machine: &mut Machine, seat: Seat, mut other: Machine) -> Result<(), Error> {
    for (own, theirs) in
        machine.layers().flat_map(|own| other.layers().map(move |theirs| (own, theirs)))
    {
        if let Some(name) = own.graph.keys.shared_with(&theirs.graph.keys) {
            let why =
                format!("the state {name} is in two machines; give each layer states of its own");
            return Err(Error::Invalid(why));
        }
    }
    let layers = &mut Arc::make_mut(&mut machine.graph).layers;
    let base_layer = match seat {
        Seat::New(layer) => {
            layers.push(layer);
            layers.len()
        }
        Seat::Added(number) => number,
    };
    layers.extend_from_slice(&other.graph.layers);
    other.for_each_layer(|each| Arc::make_mut(&mut each.graph).base_layer += base_layer);
    let mut last = &mut machine.next_layer;
    while let Some(machine) = last {
        last = &mut machine.next_layer;
    }
    *last = Some(Box::new(other));
    Ok(())
}

/// The names that all the machines give to numbers.
fn name_parameters(machine: &Machine) -> Result<ParameterNames, Error> {
    let mut names = ParameterNames::default();
    let own = machine.layers().filter_map(|each| each.graph.names.as_ref());
    let own = own.flat_map(|names| &names.numbers);
    let (unplaced, placed): (Vec<_>, Vec<_>) = own.partition(|(_, index)| *index == UNPLACED);
    for (name, index) in placed {
        player::check_parameter(*index)?;
        if names.find_number(name).is_some_and(|known| known != *index) {
            return Err(Error::Invalid(format!("two parameters are named {name:?}; rename one")));
        }
        names.numbers.push((name.clone(), *index));
    }

    let graphs = || machine.layers().map(|each| &each.graph);
    let axes = || graphs().flat_map(|graph| graph.subjects()).flat_map(Subject::parameters);
    let conditions =
        graphs().flat_map(|graph| graph.transitions()).flat_map(|own| own.when.indices());
    let by_index: HashSet<usize> = axes().filter_map(Key::index).chain(conditions).collect();
    for name in unplaced.iter().map(|(name, _)| &**name).chain(axes().filter_map(Key::name)) {
        names.add_number(name, |index| by_index.contains(&index))?;
    }
    Ok(names)
}

/// Checks one machine's states against the rig, and resolves the names in its transitions.
fn complete(graph: &mut Graph, rig: &Rig, names: &mut ParameterNames) -> Result<(), Error> {
    graph.names = None;
    for (node, key) in graph.nodes.iter_mut().zip(&graph.keys.names) {
        node.transitions.iter_mut().try_for_each(|transition| transition.when.resolve(names))?;
        let about_state =
            |error| Error::Invalid(format!("in the clip of the state {key}, {error}"));
        let wanted = || node.transitions.iter().flat_map(|transition| transition.when.windows());
        if let Some(database) = &node.state.database {
            if graph.base_layer + node.state.layer != 0 {
                let why =
                    format!("the state {key} matches motion, so it must play on the base layer");
                return Err(Error::Invalid(why));
            }
            database.tags().try_for_each(|tag| names.add_flag(tag).map(drop))?;
        }
        if node.state.playback.is_none() || node.state.database.is_some() {
            find_windows(wanted(), &[]).map_err(about_state)?;
        }
        for playback in node.state.playbacks() {
            rig.admit(playback.rig(), format_args!("the state {key}"))?;
            let events = match &playback.subject {
                Subject::Clip(clip) => clip.events(),
                _ => &[],
            };
            find_windows(wanted(), events).map_err(about_state)?;
        }
    }
    graph.from_any.iter_mut().try_for_each(|transition| transition.when.resolve(names))
}

fn find_windows<'a>(
    mut names: impl Iterator<Item = &'a str>,
    events: &[Marker],
) -> Result<(), Error> {
    let windows = events.iter().filter(|marker| marker.end().is_some()).map(Marker::name);
    names.try_for_each(|name| error::find("window", name, windows.clone()).map(drop))
}
