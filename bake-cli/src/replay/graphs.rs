//! A character's parameters and machines: their graphs, their states, and their reasons.

use std::collections::HashMap;

use animbake::Refusal;
use animbake::replay::{Cause, MachineStep, Outline, Reads, Step, TransitionOutline, Value};
use serde::Serialize;

use super::series::{Named, Series, rounded};

#[derive(Default, Serialize)]
pub(super) struct Logic {
    parameters: Named<Parameter>,
    graphs: Vec<Graph>,
    machines: Vec<Machine>,
    notes: Vec<Note>,
    /// The place in `graphs` of each that the recording has numbered.
    #[serde(skip)]
    places: HashMap<usize, usize>,
}

#[derive(Serialize)]
struct Parameter {
    name: String,
    /// `number`, `flag` or `trigger`.
    kind: &'static str,
    value: Series<f32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Graph {
    layer: Option<String>,
    states: Vec<State>,
    start: u32,
    from_any: Vec<Transition>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct State {
    name: String,
    clips: Vec<String>,
    priority: u32,
    ends_in: Option<u32>,
    transitions: Vec<Transition>,
}

#[derive(Serialize)]
struct Transition {
    to: u32,
    order: u32,
    fade: Option<String>,
    conditions: Vec<Condition>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Condition {
    text: String,
    /// Its place among the parameters.
    parameter: Option<usize>,
    is_timed: bool,
}

/// That of one layer.
#[derive(Default, Serialize)]
struct Machine {
    /// Its graph, its state, and the state of any request that it has buffered.
    standing: Series<Option<(usize, usize, Option<usize>)>>,
    passes: Series<f32>,
    /// For the state's own transitions and then those from any: whether each condition held, and any refusal.
    verdicts: Series<Vec<(Vec<bool>, Option<String>)>>,
}

#[derive(PartialEq, Serialize)]
struct Note {
    /// A refusal that comes again in each step is one note.
    steps: [usize; 2],
    layer: usize,
    graph: usize,
    from: u32,
    to: u32,
    cause: &'static str,
    /// That of the transition that was taken.
    order: Option<u32>,
    /// Unless that has its own.
    fade: Option<String>,
    reason: Option<String>,
    /// A state that was asked for, and is not there.
    unknown: Option<String>,
}

impl Logic {
    pub fn push(&mut self, index: usize, step: &Step) {
        self.parameters.list.iter_mut().for_each(|own| own.value.set(index, 0.0));
        for &(name, value) in &step.parameters {
            let (place, value) = match value {
                Value::Number(slot, number) => (self.parameter(name, slot, "number"), number),
                Value::Flag(bit, on) => (self.parameter(name, bit, "flag"), on.into()),
            };
            self.parameters.list[place]
                .value
                .set(index, if value.is_finite() { value } else { 0.0 });
        }
        self.machines.resize_with(self.machines.len().max(step.machines.len()), Machine::default);
        for layer in 0..self.machines.len() {
            match step.machines.get(layer) {
                Some(machine) => self.push_machine(index, layer, machine, step),
                None => self.machines[layer].standing.set(index, None),
            }
        }
        for &(number, outline, note, name) in &step.notes {
            let refusal = |code| {
                Refusal::of_code(code).map_or("it was refused".into(), |own| own.to_string())
            };
            let (cause, order, reason) = match note.cause {
                Cause::Transition(order) => ("transition", Some(order), None),
                Cause::Request => ("request", None, None),
                Cause::Buffered => ("buffered", None, None),
                Cause::Ended => ("ended", None, None),
                Cause::Refused(code) => ("refused", None, Some(refusal(code))),
            };
            let layer = step.machines.iter().position(|own| own.graph == number).unwrap_or(0);
            let graph = self.graph(number, outline, step);
            let unknown = (!name.is_empty()).then(|| name.into());
            let (from, to) = (note.from, note.to);
            self.push_note(Note {
                steps: [index; 2],
                layer,
                graph,
                from,
                to,
                cause,
                order,
                fade: reason.is_none().then(|| outline.fade(from, to)).flatten().map(String::from),
                reason,
                unknown,
            });
        }
    }

    fn push_machine(&mut self, index: usize, layer: usize, machine: &MachineStep, step: &Step) {
        let graph = self.graph(machine.graph, machine.outline, step);
        let outline = machine.outline;
        let transitions = outline.states[machine.state].transitions.iter().chain(&outline.from_any);
        let verdicts = transitions.zip(&machine.verdicts).map(|(transition, verdict)| {
            let held = (0..transition.conditions.len()).map(|condition| verdict.holds(condition));
            (held.collect(), verdict.refusal().map(|refusal| refusal.to_string()))
        });
        let own = &mut self.machines[layer];
        own.standing.set(index, Some((graph, machine.state, machine.buffered)));
        own.passes.set(index, rounded(machine.passes));
        own.verdicts.set(index, verdicts.collect());
    }

    fn push_note(&mut self, note: Note) {
        let [index, _] = note.steps;
        let is_same = |own: &&mut Note| {
            let is_refusal = own.cause == "refused" && own.steps[1] + 1 >= index;
            is_refusal
                && (own.graph, own.from, own.to, &own.reason, &own.unknown)
                    == (note.graph, note.from, note.to, &note.reason, &note.unknown)
        };
        if let Some(earlier) = self.notes.iter_mut().rev().take(16).find(is_same) {
            return earlier.steps[1] = index;
        }
        // A trigger that is taken at once is off again by the end of its step.
        let Graph { states, from_any, .. } = &self.graphs[note.graph];
        let taken = states[note.from as usize].transitions.iter().chain(from_any);
        let conditions =
            taken.filter(|own| Some(own.order) == note.order).flat_map(|own| &own.conditions);
        for place in conditions.filter_map(|condition| condition.parameter) {
            let parameter = &mut self.parameters.list[place];
            if parameter.kind == "trigger" {
                parameter.value.set(index, 1.0);
            }
        }
        self.notes.push(note);
    }

    fn parameter(&mut self, name: Option<&str>, slot: usize, kind: &'static str) -> usize {
        let name = name.map_or_else(|| format!("parameter {slot}"), String::from);
        let key = format!("{kind} {name}");
        self.parameters.place(&key, || Parameter { name, kind, value: Series::default() })
    }

    /// Its place, after adding it if it is new. `step` has the names of what its conditions read.
    fn graph(&mut self, number: usize, outline: &Outline, step: &Step) -> usize {
        if let Some(&place) = self.places.get(&number) {
            return place;
        }
        let mut transitions = |list: &[TransitionOutline]| {
            Vec::from_iter(list.iter().map(|own| self.transition(own, step)))
        };
        let states = outline.states.iter().map(|state| State {
            name: state.name.clone(),
            clips: state.clips.clone(),
            priority: state.priority,
            ends_in: state.ends_in,
            transitions: transitions(&state.transitions),
        });
        let states = states.collect();
        let from_any = transitions(&outline.from_any);
        self.graphs.push(Graph {
            layer: outline.layer.clone(),
            states,
            start: outline.default,
            from_any,
        });
        self.places.insert(number, self.graphs.len() - 1);
        self.graphs.len() - 1
    }

    fn transition(&mut self, outline: &TransitionOutline, step: &Step) -> Transition {
        let conditions = outline.conditions.iter().map(|condition| Condition {
            text: condition.text.clone(),
            parameter: self.read_by(condition.reads, step),
            is_timed: condition.reads == Reads::Passes,
        });
        let conditions = conditions.collect();
        Transition { to: outline.to, order: outline.order, fade: outline.fade.clone(), conditions }
    }

    fn read_by(&mut self, reads: Reads, step: &Step) -> Option<usize> {
        let (slot, kind) = match reads {
            Reads::Number(slot) => (slot as usize, "number"),
            Reads::Flag(bit) | Reads::Trigger(bit) => (bit as usize, "flag"),
            Reads::Passes | Reads::Other => return None,
        };
        let named = step.parameters.iter().find(|(_, value)| match *value {
            Value::Number(own, _) => (own, "number") == (slot, kind),
            Value::Flag(own, _) => (own, "flag") == (slot, kind),
        });
        let place = self.parameter(named.and_then(|(name, _)| *name), slot, kind);
        if let Reads::Trigger(_) = reads {
            self.parameters.list[place].kind = "trigger";
        }
        Some(place)
    }
}
