//! Puts the parts of a stored graph into the words of a graph file.

use animbake::Time;
use animbake::stored_graph::{
    self as stored, Condition, Curve, Limit, ModifierKind, ParameterKind,
};

use super::scope::ANY;
use super::states::hyphenated;

pub fn parameter(kind: &ParameterKind) -> &'static str {
    match kind {
        ParameterKind::Number { .. } => "number",
        ParameterKind::Flag { .. } => "flag",
        ParameterKind::Trigger => "trigger",
    }
}

pub fn modifier(kind: &ModifierKind) -> &'static str {
    match kind {
        ModifierKind::OfGame => "the game's",
        ModifierKind::Edit(_) => "edit",
        ModifierKind::TwoBone(_) => "two-bone",
        ModifierKind::LookAt(_) => "look-at",
        ModifierKind::Chain(_) => "chain",
        ModifierKind::Feet(_) => "feet",
        ModifierKind::Pose(_) => "pose",
        ModifierKind::Spring(_) => "spring",
    }
}

pub fn mode(mode: &stored::Mode) -> &'static str {
    match mode {
        stored::Mode::Local => "local",
        stored::Mode::ModelSpace => "model-space",
        stored::Mode::Additive => "additive",
    }
}

pub fn sources(transition: &stored::Transition) -> Vec<String> {
    if transition.from.is_empty() { vec![ANY.into()] } else { transition.from.clone() }
}

pub fn when(transition: &stored::Transition) -> String {
    let all = |all: &Vec<Condition>| Vec::from_iter(all.iter().map(condition)).join(" and ");
    transition.when.iter().map(all).reduce(|a, b| format!("{a} or {b}")).unwrap_or("never".into())
}

fn condition(condition: &Condition) -> String {
    let sign = |limit: &Limit| if limit.is_included { "=" } else { "" };
    match condition {
        Condition::Number { name, low: Some(low), high: None } => {
            format!("{name} >{} {}", sign(low), low.value)
        }
        Condition::Number { name, low, high } => {
            let low = low.map(|low| format!("{} <{} ", low.value, sign(&low)));
            let high = high.map(|high| format!(" <{} {}", sign(&high), high.value));
            format!("{}{name}{}", low.unwrap_or_default(), high.unwrap_or_default())
        }
        Condition::Flag { name, on: false } => format!("not {name}"),
        Condition::Flag { name, .. } | Condition::Trigger(name) => name.clone(),
        Condition::ExitTime(passes) => format!("exit-time {passes}"),
        Condition::Phase(share) => format!("phase {share}"),
        Condition::Window(name) => format!("window {name}"),
    }
}

pub fn fade(fade: &stored::Fade) -> String {
    let curve = match &fade.curve {
        Curve::Inertial => ", inertial".into(),
        Curve::Named(name) if name == "Linear" => String::new(),
        Curve::Named(name) => format!(", {}", hyphenated(name)),
        Curve::Steps(steps) => format!(", {steps} steps"),
        Curve::Bezier(numbers) => format!(", {numbers:?}"),
    };
    let sync = if fade.synced { ", sync" } else { "" };
    format!("{} s{curve}{sync}", Time::from_ticks(fade.duration).as_secs() as f32)
}
