//! What each name in a graph file stands for: clips, nodes, parameters, states and groups.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use animbake::stored_graph::{self as stored, ParameterKind};
use animbake::write::nearest;
use animbake::{Clip, Library, Player, Rig};

use super::forms::{At, Form, Named, Word, Words};
use super::{condition, written};
use crate::Error;
use crate::toml_text::Text;

/// As a transition's `from`, it stands for every state.
pub const ANY: &str = "any";
const MOST_LETTERS: usize = 256;
pub const MOST_FLAGS: usize = 64;

pub struct Scope<'a> {
    /// That of the graph.
    pub name: &'a str,
    pub text: &'a Text,
    pub library: &'a Library,
    pub rig: Rig,
    pub parameters: Vec<stored::Parameter>,
    clips: HashMap<&'a str, &'a Words>,
    nodes: HashMap<&'a str, &'a Words>,
    /// Each state's layer, if it is of that layer's own machine.
    states: HashMap<&'a str, Option<&'a str>>,
    groups: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Scope<'a> {
    pub fn new(
        name: &'a str,
        text: &'a Text,
        graph: &'a written::Graph,
        library: &'a Library,
    ) -> Result<Self, Error> {
        let aliases = |named: &'a Named<Words>| {
            named.0.iter().map(|(name, words)| (name.as_str(), words)).collect()
        };
        let mut scope = Self {
            name,
            text,
            library,
            rig: library.rig(),
            parameters: Vec::new(),
            clips: aliases(&graph.clips),
            nodes: aliases(&graph.nodes),
            states: HashMap::new(),
            groups: HashMap::new(),
        };
        graph.parameters.0.iter().try_for_each(|(name, own)| scope.add_parameter(name, own))?;
        let layers = graph.layers.0.iter().map(|(name, own)| (Some(name.as_str()), &own.states));
        for (layer, states) in [(None, &graph.states)].into_iter().chain(layers) {
            for (name, _) in &states.0 {
                scope.check_new(name)?;
                scope.states.insert(name, layer);
                scope.limit(name, "states", scope.states.len(), stored::Graph::MOST_STATES)?;
            }
        }
        let mut members = 0;
        for (name, words) in &graph.groups.0 {
            scope.check_new(name)?;
            let states = scope.states(words)?;
            members += states.len();
            scope.limit(name, "members of groups", members, stored::Graph::MOST_LINKS)?;
            scope.groups.insert(name, states);
        }
        Ok(scope)
    }

    pub fn error<T>(&self, at: &At<T>, cause: impl Display) -> Error {
        self.text.error(at.span.clone(), cause)
    }

    pub fn limit<T>(&self, at: &At<T>, what: &str, count: usize, most: usize) -> Result<(), Error> {
        let cause = || self.error(at, format_args!("a graph may have {most} {what}; split it"));
        if count <= most { Ok(()) } else { Err(cause()) }
    }

    fn check_new(&self, name: &Word) -> Result<(), Error> {
        let why = match name.as_str() {
            own if own.is_empty() || own.len() > MOST_LETTERS => {
                return Err(
                    self.error(name, format_args!("a name needs 1 to {MOST_LETTERS} letters"))
                );
            }
            ANY => "stands for every state",
            own if self.states.contains_key(own) => {
                "is a state already, and all layers share their names"
            }
            _ => return Ok(()),
        };
        Err(self.error(name, format_args!("{:?} {why}; choose another name", name.value)))
    }

    fn add_parameter(&mut self, name: &Word, written: &written::Parameter) -> Result<(), Error> {
        if !condition::is_name(name) || name.len() > MOST_LETTERS {
            let cause =
                "cannot be used in a condition; name it by one word, such as \"move_speed\"";
            return Err(self.error(name, format_args!("the parameter {:?} {cause}", name.value)));
        }
        let kind = match written {
            Form::Long(own) => {
                ParameterKind::Number { value: own.value.get(), ease: own.ease.ticks() }
            }
            Form::Short(Form::Long(written::Trigger::Trigger)) => ParameterKind::Trigger,
            Form::Short(Form::Short(Form::Long(on))) => ParameterKind::Flag { on: *on },
            Form::Short(Form::Short(Form::Short(value))) => {
                ParameterKind::Number { value: value.get(), ease: 0 }
            }
        };
        self.parameters.push(stored::Parameter { name: name.value.clone(), kind });
        let is_number = |own: &&stored::Parameter| matches!(own.kind, ParameterKind::Number { .. });
        let numbers = self.parameters.iter().filter(is_number).count();
        self.limit(name, "numbers", numbers, Player::PARAMETERS)?;
        self.limit(name, "flags and triggers", self.parameters.len() - numbers, MOST_FLAGS)
    }

    pub fn parameter(&self, name: &str) -> Result<ParameterKind, String> {
        let found = self.parameters.iter().find(|own| own.name == name);
        let names = self.parameters.iter().map(|own| own.name.as_str());
        found.map(|own| own.kind.clone()).ok_or_else(|| unknown("parameter", name, names))
    }

    pub fn clip(&self, word: &Word) -> Result<Clip, Error> {
        let clips: Vec<Clip>;
        let Some(clip) = aliased(&self.clips, word).find_map(|name| self.library.find_clip(name))
        else {
            clips = self.library.clips().collect();
            return Err(self.missing("clip", word, &self.clips, clips.iter().map(Clip::name)));
        };
        Ok(clip)
    }

    /// The rig's own name for it. The error is [about](Error::about) the word.
    pub fn node(&self, word: &Word) -> Result<String, Error> {
        let names = || (0..self.rig.node_count()).map(|node| self.rig.name(node));
        let found = aliased(&self.nodes, word).find(|name| names().any(|own| own == *name));
        let missing = || self.missing("node", word, &self.nodes, names()).about(word);
        found.map(String::from).ok_or_else(missing)
    }

    fn missing<'n>(
        &'n self,
        kind: &str,
        word: &Word,
        aliases: &'n HashMap<&str, &Words>,
        names: impl Iterator<Item = &'n str>,
    ) -> Error {
        let Some(Words(listed)) = aliases.get(word.as_str()) else {
            return self.error(word, unknown(kind, word, names.chain(sorted(aliases.keys()))));
        };
        // The others are meant for other characters.
        let names: Vec<&str> = names.collect();
        let slips = |own: &&Word| {
            let own: String = own.to_lowercase().chars().take(MOST_LETTERS).collect();
            nearest(&own, names.iter().copied())
                .map(|near| strsim::osa_distance(&own, &near.to_lowercase()))
        };
        let first = listed.iter().take(16).min_by_key(slips).unwrap_or(word);
        let cause = format!("this character has none of the names for {:?}", word.value);
        self.error(first, format_args!("{cause}: {}", unknown(kind, first, names.into_iter())))
    }

    /// The states that some states and groups stand for, each once.
    pub fn states(&self, words: &Words) -> Result<Vec<&'a str>, Error> {
        let mut seen = HashSet::new();
        let mut states = Vec::new();
        for word in words.0.iter().filter(|word| seen.insert(word.as_str())) {
            match (self.states.get_key_value(word.as_str()), self.groups.get(word.as_str())) {
                (Some((state, _)), _) => states.push(*state),
                (_, Some(group)) => states.extend(group),
                _ => {
                    let names = sorted(self.states.keys().chain(self.groups.keys()));
                    return Err(self.error(
                        word,
                        unknown(
                            "state or group",
                            word,
                            names.chain([ANY]).filter(|own| *own != word.value),
                        ),
                    ));
                }
            }
            self.limit(word, "states in one list", states.len(), stored::Graph::MOST_LINKS)?;
        }
        seen.clear();
        states.retain(|state| seen.insert(state));
        Ok(states)
    }

    /// The same, where all must be of the machine of `layer`.
    pub fn states_of(&self, layer: Option<&str>, words: &Words) -> Result<Vec<&'a str>, Error> {
        let states = self.states(words)?;
        match states.iter().find(|state| self.states[**state] != layer) {
            Some(state) => Err(self.of_other_layer(&words.0[0], state)),
            None => Ok(states),
        }
    }

    /// One state of the machine of `layer`.
    pub fn state(&self, layer: Option<&str>, word: &Word) -> Result<String, Error> {
        match self.states.get(word.as_str()) {
            Some(own) if *own == layer => Ok(word.value.clone()),
            Some(_) => Err(self.of_other_layer(word, word)),
            None if self.groups.contains_key(word.as_str()) => {
                Err(self
                    .error(word, format_args!("{:?} is a group; name one state here", word.value)))
            }
            None => {
                let own =
                    self.states.iter().filter(|(_, own)| **own == layer).map(|(name, _)| name);
                Err(self.error(word, unknown("state", word, sorted(own))))
            }
        }
    }

    fn of_other_layer(&self, at: &Word, state: &str) -> Error {
        let layer =
            self.states[state].map_or("the base layer".into(), |own| format!("the layer {own:?}"));
        self.error(at, format_args!("the state {state:?} belongs to {layer}, and each layer changes state on its own; let a parameter tell both"))
    }
}

/// The names to try for `word`, in order.
fn aliased<'w>(
    aliases: &'w HashMap<&str, &Words>,
    word: &'w Word,
) -> impl Iterator<Item = &'w str> {
    let listed = aliases.get(word.as_str()).into_iter().flat_map(|words| &words.0);
    listed.chain([word]).map(|own| own.as_str())
}

/// So that of two names that are as near, the same is always offered.
fn sorted<'r, 'n: 'r>(names: impl Iterator<Item = &'r &'n str>) -> impl Iterator<Item = &'n str> {
    let mut names: Vec<&str> = names.copied().collect();
    names.sort_unstable();
    names.into_iter()
}

pub fn unknown<'n>(kind: &str, word: &str, names: impl Iterator<Item = &'n str>) -> String {
    let word: String = word.chars().take(MOST_LETTERS).collect();
    match nearest(&word, names.filter(|name| name.len() <= 4 * MOST_LETTERS)) {
        Some(nearest) => format!("no {kind} is named {word:?}; did you mean {nearest:?}?"),
        None => format!("no {kind} is named {word:?}; there are none, so add it"),
    }
}
