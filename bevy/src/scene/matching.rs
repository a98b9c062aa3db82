//! Finds each scene node in the rig, and tells a blob of another rig.
//!
//! The blob may be from another export of the same skeleton, and may have had nodes stripped or renamed.

use std::collections::HashSet;

use animbake::{Rig, RigBounds};

use super::nodes::SceneNode;
use crate::convert::bevy_transform;

/// The rig's node for each of `nodes`, or why the rig is not the scene's.
pub(super) fn match_nodes(
    nodes: &[SceneNode],
    rig: &Rig,
    reach: &RigBounds,
) -> Result<Vec<Option<usize>>, String> {
    let names: HashSet<&str> = nodes.iter().map(|node| &*node.name).collect();
    let by_index = |node: &SceneNode| {
        let found = rig.node_of_source(node.source)?;
        let name = rig.name(found);
        let is_renamed = || !names.contains(name) && is_renamed(node, rig, found);
        (name == node.name || is_renamed()).then_some(found)
    };
    let mut matches: Vec<Option<usize>> = nodes.iter().map(by_index).collect();
    let mut is_taken = vec![false; rig.node_count()];
    matches.iter().flatten().for_each(|&found| is_taken[found] = true);
    for (node, found) in nodes.iter().zip(&mut matches).filter(|(_, found)| found.is_none()) {
        *found = (0..rig.node_count()).find(|&own| !is_taken[own] && rig.name(own) == node.name);
        found.iter().for_each(|&found| is_taken[found] = true);
    }

    check_coverage(nodes, &matches, rig, reach, &is_taken)?;
    check_bones(nodes, &matches, rig, &is_taken)?;
    Ok(matches)
}

/// The baker names nodes that have no name or share one, and a manifest may rename any.
fn is_renamed(node: &SceneNode, rig: &Rig, found: usize) -> bool {
    let is_unnamed = node.name == format!("GltfNode{}", node.source);
    let rest = bevy_transform(rig.rest(found));
    is_unnamed && rig.name(found).starts_with("node")
        || rig.name(found).strip_prefix(&node.name).is_some_and(|end| end.starts_with('#'))
        || rest
            .to_matrix()
            .abs_diff_eq(node.rest.to_matrix(), 1e-4 * (1.0 + rest.translation.length()))
}

/// Either side may have more than the other, as a stripped blob or a file of several scenes does, but
/// not both.
fn check_coverage(
    nodes: &[SceneNode],
    matches: &[Option<usize>],
    rig: &Rig,
    reach: &RigBounds,
    is_taken: &[bool],
) -> Result<(), String> {
    let left_over = (0..rig.node_count()).find(|&node| reach.moves(node) && !is_taken[node]);
    let lacking = nodes.iter().zip(matches).find(|(node, found)| node.is_joint && found.is_none());
    if let Some((joint, _)) = lacking
        && (left_over.is_some() || rig.skin_count() == 0)
    {
        return Err(format!("it lacks the joint {:?}", joint.name));
    }
    let moves_anything = matches.iter().flatten().any(|&node| reach.moves(node));
    match left_over {
        Some(node) if !moves_anything => {
            Err(format!("the scene lacks the node {:?}", rig.name(node)))
        }
        _ => Ok(()),
    }
}

/// Two characters may have the same names, but not the same proportions.
fn check_bones(
    nodes: &[SceneNode],
    matches: &[Option<usize>],
    rig: &Rig,
    is_taken: &[bool],
) -> Result<(), String> {
    for (node, &found) in nodes.iter().zip(matches).filter(|(node, _)| node.is_joint) {
        let Some(found) = found else { continue };
        let mut above = std::iter::successors(node.parent, |&above| nodes[above].parent);
        let mut above_in_rig = std::iter::successors(rig.parent(found), |&above| rig.parent(above));
        if above.find_map(|above| matches[above]) != above_in_rig.find(|&above| is_taken[above]) {
            return Err(format!("the joint {:?} has another parent", node.name));
        }

        let has_same_parent = node.parent.and_then(|above| matches[above]) == rig.parent(found)
            && node.parent.is_none_or(|above| matches[above].is_some());
        let (own, other) = (node.rest.translation, bevy_transform(rig.rest(found)).translation);
        if has_same_parent && own.distance(other) > 1e-3 + 0.02 * own.length() {
            return Err(format!("the joint {:?} rests at {other}, not at {own}", node.name));
        }
    }
    Ok(())
}
