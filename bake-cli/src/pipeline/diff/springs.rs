//! Compares the spring chains of two blobs, which go by the names of their top nodes.

use animbake::Library;
use animbake::write::SpringChain;

use super::difference::{Difference, Subject, match_names};
use super::rigs::Floats;

pub fn compare(libraries: [&Library; 2], found: &mut Vec<Difference>) {
    let [old, new] = libraries.map(|library| -> Vec<_> {
        library.springs().chains.iter().map(|chain| Described::of(library, chain)).collect()
    });
    let names = [&old, &new].map(|chains| chains.iter().map(|chain| &*chain.nodes[0]));
    for [from, to] in match_names(Subject::SpringChain, names, found) {
        let (from, to) = (&old[from], &new[to]);
        let mut numbers = from.numbers.iter().zip(&to.numbers);
        let what = if from.nodes != to.nodes || from.numbers.len() != to.numbers.len() {
            "changed its bones, its colliders or its centre"
        } else if numbers.any(|(from, to)| (from - to).abs() > 10.0 * Floats::rounding(to.abs())) {
            "changed its settings"
        } else {
            continue;
        };
        found.push(Difference::changed(Subject::SpringChain, &to.nodes[0], what));
    }
}

/// A chain with names in place of indices.
struct Described {
    nodes: Vec<String>,
    numbers: Vec<f32>,
}

impl Described {
    fn of(library: &Library, chain: &SpringChain) -> Self {
        let mut nodes = Vec::new();
        let mut numbers = chain.tip.to_vec();
        for bone in &chain.bones {
            nodes.push(bone.node);
            numbers.extend([bone.stiffness, bone.drag, bone.radius].iter().chain(&bone.gravity));
        }
        for collider in chain.colliders.iter().map(|&at| &library.springs().colliders[at as usize])
        {
            nodes.push(collider.node);
            numbers.extend(collider.ends.as_flattened().iter().chain([&collider.radius]));
        }
        nodes.extend(chain.center);
        let rig = library.rig();
        Self { nodes: nodes.iter().map(|&node| rig.name(node as usize).into()).collect(), numbers }
    }
}
