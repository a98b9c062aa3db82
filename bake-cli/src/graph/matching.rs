//! What a graph's states ask of motion matching. The bake needs that before it edits any clip.

use animbake::stored_graph::ParameterKind;

use super::forms::{Form, Word, Words};
use super::scope::Scope;
use super::written::{self, AnySpan};
use crate::Error;
use crate::bake::matching::{Matching, TaggedSpan, Weights};
use crate::toml_text::Text;

pub fn database_name(graph: &str, state: &str) -> String {
    format!("{graph}/{state}")
}

/// One for each state of `graph` that has `match`.
pub fn asked(name: &str, text: &Text, graph: &written::Graph) -> Result<Vec<Matching>, Error> {
    let refuse = |state: &Word, why: &str| {
        Err(text.error(state.span.clone(), format_args!("the state {:?} {why}", state.value)))
    };
    let off_base = "has `match`, so it must play on the base layer";
    let mut on_layers = graph.layers.0.iter().flat_map(|(_, layer)| &layer.states.0);
    if let Some((state, _)) = on_layers.find(|(_, own)| own.matches.is_some()) {
        return refuse(state, off_base);
    }
    let mut all = Vec::new();
    for (state, own) in &graph.states.0 {
        let Some(Words(patterns)) = &own.matches else {
            if own.matching.is_some() {
                return refuse(state, "has `matching` but no `match`; name its takes");
            }
            continue;
        };
        let is_timed = own.looping == Some(false) || own.repeat.is_some() || own.start_at.is_some();
        match patterns.first() {
            None => return refuse(state, "matches no takes; list their names or patterns"),
            _ if own.layer.is_some() => return refuse(state, off_base),
            _ if is_timed || own.ping_pong || own.stop_motion || own.speed.is_some() => {
                let why = "has `match`, which sets its own timing; remove its other keys for that";
                return refuse(state, why);
            }
            Some(first) => all.push(Matching {
                name: database_name(name, state),
                place: text.at(first.span.clone(), format_args!("in the state {:?}", state.value)),
                patterns: names(patterns),
                ..own.matching.as_ref().map(options).unwrap_or_default()
            }),
        }
    }
    Ok(all)
}

/// Refuses a tag that has the name of a parameter of another kind.
pub fn check_tags(scope: &Scope, state: &written::State) -> Result<(), Error> {
    for (tag, _) in state.matching.iter().flat_map(|own| &own.tags.0) {
        if !matches!(scope.parameter(tag), Ok(ParameterKind::Flag { .. })) {
            let name = &tag.value;
            let cause =
                format!("the tag {name:?} needs a flag; add `{name} = false` to `parameters`");
            return Err(scope.error(tag, cause));
        }
    }
    Ok(())
}

fn names(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.value.clone()).collect()
}

fn options(written: &written::Matching) -> Matching {
    let written::FeatureWeights { path, facing, feet, hips, nodes } = written.weights;
    let [path, facing, feet, hips, nodes] =
        [path, facing, feet, hips, nodes].map(|weight| weight.map_or(1.0, |own| own.0));
    let span = |span: &AnySpan| match span {
        Form::Short(pattern) => TaggedSpan { pattern: pattern.clone(), start: 0.0, end: None },
        Form::Long(own) => TaggedSpan {
            pattern: own.clip.clone(),
            start: own.start.0,
            end: own.end.map(|end| end.0),
        },
    };
    let tag = |(name, spans): &(Word, Vec<AnySpan>)| {
        (name.value.clone(), spans.iter().map(span).collect())
    };
    Matching {
        mirror: written.mirror,
        nodes: names(&written.nodes.0),
        weights: Weights { path, facing, feet, hips, nodes },
        tags: written.tags.0.iter().map(tag).collect(),
        ..Matching::default()
    }
}
