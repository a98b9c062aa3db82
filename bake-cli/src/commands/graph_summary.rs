//! What `animbake inspect` says of a graph.

use std::fmt;

use animbake::stored_graph::{self as stored, ParameterKind};
use serde::Serialize;

use crate::graph::describe;
use crate::table::{printable, section};

#[derive(Serialize)]
pub struct GraphSummary {
    name: String,
    parameters: Vec<Parameter>,
    states: Vec<State>,
    transitions: Vec<Transition>,
    layers: Vec<Part>,
    modifiers: Vec<Part>,
}

#[derive(Serialize)]
struct Parameter {
    name: String,
    kind: &'static str,
    /// What it starts as.
    value: serde_json::Value,
}

#[derive(Serialize)]
struct State {
    name: String,
    layer: Option<String>,
    start: bool,
    clips: Vec<String>,
    fade: String,
}

#[derive(Serialize)]
struct Transition {
    from: Vec<String>,
    to: String,
    when: String,
    fade: Option<String>,
}

#[derive(Serialize)]
struct Part {
    name: String,
    kind: &'static str,
}

impl GraphSummary {
    pub fn of(graph: &stored::Graph) -> Self {
        let parameters = graph.parameters.iter().map(|own| Parameter {
            name: own.name.clone(),
            kind: describe::parameter(&own.kind),
            value: match own.kind {
                ParameterKind::Number { value, .. } => {
                    value.to_string().parse().unwrap_or_default()
                }
                ParameterKind::Flag { on } => on.into(),
                ParameterKind::Trigger => false.into(),
            },
        });
        let states = graph.machines.iter().flat_map(|machine| {
            machine.states.iter().map(|own| State {
                name: own.name.clone(),
                layer: own.layer.clone().or(machine.layer.clone()),
                start: own.name == machine.start,
                clips: own.play.subject.clips().into_iter().map(String::from).collect(),
                fade: describe::fade(&own.fade),
            })
        });
        let transitions = graph.machines.iter().flat_map(|machine| &machine.transitions);
        let transitions = transitions.map(|own| Transition {
            from: describe::sources(own),
            to: own.to.clone(),
            when: describe::when(own),
            fade: own.fade.as_ref().map(describe::fade),
        });
        let part = |name: &String, kind| Part { name: name.clone(), kind };
        Self {
            name: graph.name.clone(),
            parameters: parameters.collect(),
            states: states.collect(),
            transitions: transitions.collect(),
            layers: graph
                .layers
                .iter()
                .map(|own| part(&own.name, describe::mode(&own.mode)))
                .collect(),
            modifiers: graph
                .modifiers
                .iter()
                .map(|own| part(&own.name, describe::modifier(&own.kind)))
                .collect(),
        }
    }
}

impl fmt::Display for GraphSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\ngraph {:?}", self.name)?;
        let parameter =
            |own: &Parameter| [printable(&own.name), own.kind.into(), own.value.to_string()];
        section(f, ["parameter", "kind", "starts as"], self.parameters.iter().map(parameter))?;
        let state = |own: &State| {
            let start = if own.start { "start" } else { "" };
            let layer = own.layer.as_deref().unwrap_or_default();
            [&own.name, start, layer, &own.clips.join(", "), &own.fade].map(printable)
        };
        section(f, ["state", "", "layer", "clips", "fade"], self.states.iter().map(state))?;
        let transition = |own: &Transition| {
            [&own.from.join(", "), &own.to, &own.when, own.fade.as_deref().unwrap_or_default()]
                .map(printable)
        };
        section(f, ["from", "to", "when", "fade"], self.transitions.iter().map(transition))?;
        let part = |own: &Part| [&own.name, own.kind].map(printable);
        section(f, ["layer", "mode"], self.layers.iter().map(part))?;
        section(f, ["modifier", "kind"], self.modifiers.iter().map(part))
    }
}
