//! Finds each node's twin on the other side of the body. A node in the middle is its own.

use std::collections::BTreeMap;

use animbake::retargeting::{Body, BodyPart, Label, with_sides_exchanged};

/// Nodes this near, as a share of the rig's size, are in one place.
const NEAR: f64 = 0.02;
/// Twins are sought by their places only among so many siblings.
const MOST_SIBLINGS: usize = 200;

/// The x of the plane between left and right, in body space. It is 0 unless the rig stands aside.
pub fn middle(body: &Body) -> f64 {
    let skeleton = &body.skeleton;
    let first_joint = || skeleton.nodes().find(|&node| skeleton.skinned[node]);
    let trunk = body.humanoid.node(BodyPart::Hips).or_else(first_joint);
    let x = trunk.map_or(0.0, |node| body.position(node).x);
    if x.abs() > 0.05 * skeleton.size() { x } else { 0.0 }
}

/// The twins' parents are twins too. A node that is off the middle and alone has none.
pub fn find(body: &Body, middle: f64) -> Vec<Option<usize>> {
    let skeleton = &body.skeleton;
    let near = NEAR * skeleton.size();
    let mut by_part = vec![None; skeleton.nodes().len()];
    for joint in body.humanoid.joints() {
        by_part[joint.node] = body.humanoid.chain(joint.part.mirrored()).get(joint.index).copied();
    }
    let has_side = Vec::from_iter(skeleton.names.iter().map(|name| Label::of(name).side.is_some()));
    let mut holds_sides = vec![false; has_side.len()];
    for node in skeleton.nodes().rev() {
        if let Some(parent) = skeleton.parents[node] {
            holds_sides[parent] |= holds_sides[node] || has_side[node] || by_part[node].is_some();
        }
    }
    let key = |node: usize| (skeleton.parents[node], skeleton.names[node].as_str());
    let by_name: BTreeMap<_, usize> = skeleton.nodes().map(|node| (key(node), node)).collect();
    let roots: Vec<usize> = skeleton.nodes().filter(|&n| skeleton.parents[n].is_none()).collect();

    let mut twins: Vec<Option<usize>> = vec![None; has_side.len()];
    for node in skeleton.nodes() {
        let parent = skeleton.parents[node];
        let other_parent = parent.and_then(|parent| twins[parent]);
        if twins[node].is_some() || parent.is_some() && other_parent.is_none() {
            continue;
        }
        let siblings = other_parent.map_or(&roots, |parent| &skeleton.children[parent]);
        let is_open =
            |other: &usize| twins[*other].is_none() && skeleton.parents[*other] == other_parent;
        let name = with_sides_exchanged(&skeleton.names[node]);
        let named = by_name.get(&(other_parent, name.as_str())).copied().filter(|&n| n != node);

        let reflected = body.position(node).with_x(2.0 * middle - body.position(node).x);
        let miss = |other: usize| body.position(other).distance(reflected);
        let is_central = other_parent == parent && !has_side[node];
        // What lies off the middle under a bone, such as a holster, must stay on its side.
        let is_worn =
            parent.is_some_and(|parent| skeleton.skinned[parent] || by_part[parent].is_some());
        let is_own_twin = is_central && (miss(node) < 2.0 * near || !is_worn);
        let alike = || {
            // Some converters number every node, so that twins' names differ in their ends.
            let stem =
                |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
            let others = siblings.iter().copied().take(MOST_SIBLINGS).filter(is_open);
            let others = others.filter(|&other| other != node && by_part[other].is_none());
            let is_namesake =
                |other: usize| has_side[node] && stem(&skeleton.names[other]) == stem(&name);
            let is_opposite =
                |other: usize| miss(other) < near && (!is_central || miss(node) > 2.0 * near);
            let candidates = others.filter(|&other| is_namesake(other) || is_opposite(other));
            candidates.min_by(|&a, &b| {
                is_namesake(b).cmp(&is_namesake(a)).then(miss(a).total_cmp(&miss(b)))
            })
        };
        let itself = (is_own_twin || is_central && holds_sides[node]).then_some(node);
        let twin =
            by_part[node].filter(is_open).or(named.filter(is_open)).or_else(alike).or(itself);
        if let Some(twin) = twin {
            (twins[node], twins[twin]) = (Some(twin), Some(node));
        }
    }
    twins
}
