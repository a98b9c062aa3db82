//! Binds the clips of another file to a rig, by the names of nodes.

mod floats;

use std::collections::{BTreeMap, BTreeSet};

use animbake::write::without_namespace;
pub use floats::{Floats, Morphs};

use super::{Clip, Curve, Node, Scene, Target, armature};
use crate::Error;
use crate::error::refuse;

/// A clip file whose nodes have been matched with a rig's.
pub struct Binding {
    /// For each of the file's nodes, the rig's.
    pub nodes: Vec<Option<usize>>,
    /// The file, in the rig's units and axes.
    pub converted: Scene,
    /// Whether that could be done. It cannot for an armature that is mirrored or unevenly scaled.
    pub is_even: bool,
}

impl Binding {
    /// It is an error if an animated node could be any of several.
    pub fn new(
        rig: &Scene,
        other: &Scene,
        renamed_nodes: &BTreeMap<String, String>,
    ) -> Result<Self, Error> {
        let curves = other.clips.iter().flat_map(|clip| &clip.curves);
        let animated: BTreeSet<usize> = curves
            .filter_map(|curve| match curve.target {
                Target::Node { node, .. } | Target::Weight { node, .. } => Some(node),
                Target::Named { .. } => None,
            })
            .collect();
        let mut nodes = by_name(&rig.nodes, &other.nodes, renamed_nodes, &animated)?;
        bind_armatures(&rig.nodes, &other.nodes, &mut nodes);
        let mut converted = other.clone();
        let is_even = armature::match_rig(rig, &mut converted, &nodes);
        Ok(Self { nodes, converted, is_even })
    }

    /// The file's clips, driving the nodes of `rig`. The rig gains any named tracks it lacks.
    pub fn clips(&self, rig: &mut Scene, warnings: &mut Vec<String>) -> Result<Vec<Clip>, Error> {
        let other = &self.converted;
        let floats = Floats::new(rig, other, &self.nodes, Morphs::OfItsNode, warnings)?;
        let mut dropped = BTreeSet::new();
        let mut rebind = |curve: &Curve| {
            let Target::Node { node, part } = curve.target else { return None };
            let is_lost = self.nodes[node].is_none() && curve.moves;
            dropped.extend(is_lost.then_some(&*other.nodes[node].name));
            Some(Curve { target: Target::Node { node: self.nodes[node]?, part }, ..curve.clone() })
        };
        let of_clip = |clip: &Clip| {
            let curves = clip.curves.iter().filter_map(&mut rebind).chain(floats.curves(clip));
            Clip { curves: curves.collect(), ..clip.clone() }
        };
        let clips: Vec<Clip> = other.clips.iter().map(of_clip).collect();

        let is_empty = |clips: &[Clip]| clips.iter().all(|clip| clip.curves.is_empty());
        if is_empty(&clips) && !is_empty(&other.clips) {
            let some = |scene: &Scene| {
                Vec::from_iter(scene.nodes.iter().take(5).map(|it| it.name.clone()))
            };
            refuse!(
                "nothing that it animates matches the rig by name: it has {:?}, and the rig has \
                 {:?}; export both from one character, or leave retargeting on",
                some(other),
                some(rig)
            );
        }
        if !dropped.is_empty() {
            let dropped = Vec::from_iter(dropped);
            warnings.push(format!(
                "the rig lacks these nodes, so their motion is left out: {dropped:?}"
            ));
        }
        Ok(clips)
    }
}

/// For each of `nodes`, the rig's node of that name, old or new. Exact names are bound first.
fn by_name(
    rig: &[Node],
    nodes: &[Node],
    renamed: &BTreeMap<String, String>,
    animated: &BTreeSet<usize>,
) -> Result<Vec<Option<usize>>, Error> {
    let mut bound: Vec<Option<usize>> = vec![None; nodes.len()];
    let spellings: [fn(&str) -> &str; 2] = [|name| name, without_namespace];
    for (spelling, by_new_name) in spellings.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        // A node with no name goes by the one made from its index.
        let key = |node: &Node| match spelling(&node.written_name) {
            "" => node.name.clone(),
            name => name.to_owned(),
        };
        let taken: BTreeSet<usize> = bound.iter().flatten().copied().collect();
        let mut groups: BTreeMap<String, [Vec<usize>; 2]> = BTreeMap::new();
        for own in (0..rig.len()).filter(|own| !taken.contains(own)) {
            let name = match by_new_name {
                true => renamed.get(&rig[own].name).map(|name| spelling(name).to_owned()),
                false => Some(key(&rig[own])),
            };
            name.into_iter().for_each(|name| groups.entry(name).or_default()[0].push(own));
        }
        let open: Vec<usize> = (0..nodes.len()).filter(|&node| bound[node].is_none()).collect();
        for &node in &open {
            groups.entry(key(&nodes[node])).or_default()[1].push(node);
        }
        for node in open {
            let [candidates, rivals] = &groups[&key(&nodes[node])];
            let parent = nodes[node].parent;
            let rivals = || rivals.iter().filter(|&&rival| rival != node);
            let alone = rivals().all(|rival| !animated.contains(rival) && animated.contains(&node));
            bound[node] = match candidates[..] {
                [] => continue,
                [only] if alone => Some(only),
                // Namesakes are told apart by their parents.
                _ if rivals().any(|&rival| nodes[rival].parent == parent) => None,
                _ => {
                    let own_parent = parent.map(|parent| bound[parent]);
                    let fits = |own: &&usize| rig[**own].parent.map(Some) == own_parent;
                    let mut fitting = candidates.iter().filter(fits);
                    fitting.next().copied().filter(|_| fitting.next().is_none())
                }
            };
            if bound[node].is_none() && animated.contains(&node) {
                let names: Vec<&str> = candidates.iter().map(|&own| &*rig[own].name).collect();
                refuse!(
                    "node {:?} is ambiguous: it or its namesakes could be the rig's {names:?}; \
                     give these nodes distinct names",
                    nodes[node].name
                );
            }
        }
    }
    Ok(bound)
}

/// Binds the nodes above the topmost bound ones by their places, whatever they are called.
fn bind_armatures(rig: &[Node], nodes: &[Node], bound: &mut [Option<usize>]) {
    let mut taken: BTreeSet<usize> = bound.iter().flatten().copied().collect();
    for node in 0..nodes.len() {
        let Some(own) = bound[node] else { continue };
        if nodes[node].parent.is_none_or(|parent| bound[parent].is_some()) {
            continue;
        }
        let ancestors = |list: &[Node], node: usize| -> Vec<usize> {
            std::iter::successors(list[node].parent, |&above| list[above].parent).collect()
        };
        let (above, own_above) = (ancestors(nodes, node), ancestors(rig, own));
        if above.len() == own_above.len() && above.iter().all(|&node| bound[node].is_none()) {
            for (node, own) in above.into_iter().zip(own_above) {
                bound[node] = taken.insert(own).then_some(own);
            }
        }
    }
}
