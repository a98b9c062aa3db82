//! Binds the clips of another file to a rig, by the names of nodes.

use std::collections::{BTreeMap, BTreeSet};

use animbake::write::without_namespace;

use super::{Clip, Node, Scene, Target};
use crate::Error;
use crate::error::refuse;

/// The clips of `other`, driving the nodes of `rig`. The rig gains any named tracks it lacks.
pub fn clips(
    rig: &mut Scene,
    other: Scene,
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip>, Error> {
    let Scene { nodes, tracks, mut clips, .. } = other;
    if clips.is_empty() {
        warnings.push("it has no clips".into());
    }
    let curves = clips.iter().flat_map(|clip| &clip.curves);
    let animated: BTreeSet<usize> = curves
        .filter_map(|curve| match curve.target {
            Target::Node { node, .. } | Target::Weight { node, .. } => Some(node),
            Target::Named { .. } => None,
        })
        .collect();
    let mut bound = by_name(&rig.nodes, &nodes, &animated)?;
    bind_armatures(&rig.nodes, &nodes, &mut bound);

    let names = |keep: &dyn Fn(usize) -> bool| -> Vec<&str> {
        animated.iter().filter(|&&node| keep(node)).map(|&node| &*nodes[node].name).collect()
    };
    let unmatched = names(&|node| bound[node].is_none());
    if !unmatched.is_empty() && unmatched.len() == animated.len() {
        let known: Vec<&str> = rig.nodes.iter().take(5).map(|node| &*node.name).collect();
        refuse!(
            "no animated node matches a node of the rig: it has {:?}, and the rig has {known:?}; \
             export both from one skeleton",
            &unmatched[..unmatched.len().min(5)]
        );
    }
    let parent_differs = |node: usize| {
        let parents = bound[node].zip(nodes[node].parent.and_then(|parent| bound[parent]));
        parents.is_some_and(|(own, parent)| rig.nodes[own].parent != Some(parent))
    };
    for (list, what) in [
        (unmatched, "match no node of the rig, so their tracks are dropped"),
        (names(&parent_differs), "have another parent in the rig, so they will move differently"),
    ] {
        if !list.is_empty() {
            warnings.push(format!("these nodes {what}: {list:?}"));
        }
    }

    let mut track_places = Vec::new();
    for mut track in tracks {
        track.name = rebind_pointer(&track.name, &rig.nodes, &nodes, &bound);
        let place = rig.tracks.iter().position(|known| known.name == track.name);
        if place.is_some_and(|place| rig.tracks[place].rest.len() != track.rest.len()) {
            refuse!("{:?} has another type in the rig's file; export both again", track.name);
        }
        track_places.push(place.unwrap_or(rig.tracks.len()));
        rig.tracks.extend(place.is_none().then_some(track));
    }
    let mut lost_morphs = BTreeSet::new();
    let mut rebind = |target| match target {
        Target::Node { node, part } => Some(Target::Node { node: bound[node]?, part }),
        Target::Named { track, component } => {
            Some(Target::Named { track: track_places[track], component })
        }
        Target::Weight { node, morph } => {
            let place = morph_place(&rig.nodes[bound[node]?], &nodes[node], morph);
            lost_morphs.extend(place.is_none().then_some(&nodes[node].morph_names[morph]));
            Some(Target::Weight { node: bound[node]?, morph: place? })
        }
    };
    for clip in &mut clips {
        clip.curves
            .retain_mut(|curve| rebind(curve.target).map(|new| curve.target = new).is_some());
    }
    if !lost_morphs.is_empty() {
        warnings.push(format!("these morph targets match none of the rig's: {lost_morphs:?}"));
    }
    Ok(clips)
}

/// For each of `nodes`, the rig's node of that name. Exact names are bound first.
fn by_name(
    rig: &[Node],
    nodes: &[Node],
    animated: &BTreeSet<usize>,
) -> Result<Vec<Option<usize>>, Error> {
    let mut bound: Vec<Option<usize>> = vec![None; nodes.len()];
    let spellings: [fn(&str) -> &str; 2] = [|name| name, without_namespace];
    for spelling in spellings {
        // A node with no name goes by the one made from its index.
        let key = |node: &Node| match spelling(&node.written_name) {
            "" => node.name.clone(),
            name => name.to_owned(),
        };
        let taken: BTreeSet<usize> = bound.iter().flatten().copied().collect();
        let mut groups: BTreeMap<String, [Vec<usize>; 2]> = BTreeMap::new();
        for own in (0..rig.len()).filter(|own| !taken.contains(own)) {
            groups.entry(key(&rig[own])).or_default()[0].push(own);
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

/// By name or, where either file has none, by index.
fn morph_place(own: &Node, other: &Node, morph: usize) -> Option<usize> {
    let named = own.morph_names.iter().position(|name| *name == other.morph_names[morph]);
    let nameless = format!("morph{morph}");
    let by_index =
        other.morph_names[morph] == nameless || own.morph_names.get(morph) == Some(&nameless);
    named.or((by_index && morph < own.morph_names.len()).then_some(morph))
}

/// A pointer to a node, such as its visibility, must use the rig's index for that node.
fn rebind_pointer(pointer: &str, rig: &[Node], nodes: &[Node], bound: &[Option<usize>]) -> String {
    let rebound = || {
        let (index, property) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
        let index: usize = index.parse().ok()?;
        let node = nodes.iter().position(|node| node.source == index)?;
        // Left as it is, the pointer would drive whichever node of the rig has that index.
        let own = bound[node].map_or(nodes[node].name.clone(), |own| rig[own].source.to_string());
        Some(format!("/nodes/{own}/{property}"))
    };
    rebound().unwrap_or_else(|| pointer.to_owned())
}
