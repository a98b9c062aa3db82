//! Compares the graphs of two blobs, part by part.

use std::collections::{BTreeMap, BTreeSet};

use animbake::Library;
use animbake::stored_graph::{Graph, Machine, Modifier, ModifierKind, State, Subject as Plays};

use super::difference::{Difference, Subject, match_names};
use crate::graph::describe;

/// The bake works some numbers out from the clips and the rig, so another export may round them otherwise.
const ROUNDING: f32 = 1e-3;

pub fn compare(libraries: [&Library; 2], found: &mut Vec<Difference>) {
    for [old, new] in match_names(Subject::Graph, libraries.map(Library::graph_names), found) {
        let (old, new) = (&libraries[0].stored_graphs()[old], &libraries[1].stored_graphs()[new]);
        let changed = |what: String| Difference::changed(Subject::Graph, &new.name, what);
        found.extend(changes(old, new).into_iter().map(changed));
    }
}

/// Each ends a sentence about the graph.
fn changes(old: &Graph, new: &Graph) -> Vec<String> {
    let graphs = [old, new];
    let mut found = Vec::new();
    let parameters = graphs.map(|graph| graph.parameters.iter().map(|own| (&*own.name, own)));
    by_name("parameter", parameters, &mut found, |old, new| (old != new).then(String::new));
    let layers = graphs.map(|graph| graph.layers.iter().map(|own| (&*own.name, own)));
    by_name("layer", layers, &mut found, |old, new| (old != new).then(String::new));
    let states = graphs.map(|graph| graph.states().map(|own| (&*own.name, own)));
    by_name("state", states, &mut found, state_change);
    let modifiers = graphs.map(|graph| graph.modifiers.iter().map(|own| (&*own.name, own)));
    by_name("modifier", modifiers, &mut found, |old, new| {
        (!is_same_modifier(old, new)).then(String::new)
    });

    in_order(
        "layers",
        graphs.map(|graph| graph.layers.iter().map(|own| own.name.clone()).collect()),
        &mut found,
    );
    in_order(
        "modifiers",
        graphs.map(|graph| graph.modifiers.iter().map(|own| own.name.clone()).collect()),
        &mut found,
    );
    let starts =
        graphs.map(|graph| graph.machines.iter().map(|own| format!("{:?}", own.start)).collect());
    as_lists("start state", &starts, &mut found);
    for (kind, lines) in
        [("transition", transitions as fn(&Machine) -> Vec<String>), ("fade", fades)]
    {
        let lists = graphs.map(|graph| graph.machines.iter().flat_map(lines).collect());
        as_lists(kind, &lists, &mut found);
        in_order(&format!("{kind}s"), lists, &mut found);
    }
    found
}

/// `change` gives the end of a sentence about two that differ.
fn by_name<'a, T: 'a>(
    kind: &str,
    lists: [impl Iterator<Item = (&'a str, &'a T)>; 2],
    found: &mut Vec<String>,
    change: impl Fn(&T, &T) -> Option<String>,
) {
    let [old, new] = lists.map(BTreeMap::from_iter);
    as_lists(
        kind,
        &[&old, &new].map(|own| own.keys().map(|name| format!("{name:?}")).collect()),
        found,
    );
    for (name, own) in &new {
        let how = old.get(name).and_then(|earlier| change(earlier, own));
        found.extend(how.map(|how| format!("changed the {kind} {name:?}{how}")));
    }
}

fn as_lists(kind: &str, [old, new]: &[Vec<String>; 2], found: &mut Vec<String>) {
    for (verb, list, other) in [("lost", old, new), ("gained", new, old)] {
        let other = BTreeSet::from_iter(other);
        let lone = list.iter().filter(|own| !other.contains(own));
        found.extend(lone.map(|own| format!("{verb} the {kind} {own}")));
    }
}

fn in_order(what: &str, lists: [Vec<String>; 2], found: &mut Vec<String>) {
    let [old, new] = lists.each_ref().map(BTreeSet::from_iter);
    let [before, after] = lists
        .each_ref()
        .map(|list| list.iter().filter(|own| old.contains(own) && new.contains(own)));
    found.extend(before.ne(after).then(|| format!("has its {what} in another order")));
}

fn transitions(machine: &Machine) -> Vec<String> {
    let lines = machine.transitions.iter().map(|own| {
        let fade = own.fade.as_ref().map(|fade| format!(", fading {}", describe::fade(fade)));
        let (from, when) = (describe::sources(own), describe::when(own));
        format!("from {from:?} to {:?} when {when:?}{}", own.to, fade.unwrap_or_default())
    });
    lines.collect()
}

fn fades(machine: &Machine) -> Vec<String> {
    let lines = machine.fades.iter();
    lines
        .map(|own| format!("from {:?} to {:?} of {}", own.from, own.to, describe::fade(&own.fade)))
        .collect()
}

fn is_near(old: &[f32], new: &[f32]) -> bool {
    old.iter().zip(new).all(|(old, new)| (old - new).abs() <= ROUNDING * new.abs())
}

fn state_change(old: &State, new: &State) -> Option<String> {
    let mut old = old.clone();
    if let (Plays::Blend(old), Plays::Blend(new)) = (&mut old.play.subject, &new.play.subject) {
        for (old, new) in old.members.iter_mut().zip(&new.members) {
            old.place = if is_near(&old.place, &new.place) { new.place } else { old.place };
        }
    }
    let [before, after] = [&old, new].map(|own| own.play.subject.clips());
    Some(match () {
        () if old == *new => return None,
        () if before != after => format!(": it plays {after:?}, not {before:?}"),
        () if old.play != new.play => ": it plays its clips in another way".into(),
        () if old.fade != new.fade => {
            format!(
                ": its fade is {}, not {}",
                describe::fade(&new.fade),
                describe::fade(&old.fade)
            )
        }
        () => ": its layer, its priority or how it ends is another".into(),
    })
}

fn is_same_modifier(old: &Modifier, new: &Modifier) -> bool {
    let mut old = old.clone();
    if let (ModifierKind::LookAt(old), ModifierKind::LookAt(new)) = (&mut old.kind, &new.kind)
        && glam::Vec3::from(old.forward).abs_diff_eq(new.forward.into(), ROUNDING)
    {
        old.forward = new.forward;
    }
    old == *new
}
