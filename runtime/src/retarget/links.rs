//! The character as retargeting poses it: a tree of links, which may differ from its hierarchy.
//!
//! A foot hangs from its shin here even if its parent is the root, and a control that a limb hangs
//! from is carried by the trunk.

use super::body::Body;
use super::humanoid::{BodyPart, Limb, Side};
use super::pairing::{Blend, Pairing};

pub struct Link {
    pub node: usize,
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    /// `None` for one that is carried by its parent.
    pub follows: Option<Blend>,
    pub part: Option<BodyPart>,
    /// Whether its node's own parent fails to hold it in place, so that it needs translation keys.
    pub is_loose: bool,
}

/// The links, each after its parent.
pub fn links(character: &Body, pairing: &Pairing) -> Vec<Link> {
    let skeleton = &character.skeleton;
    // For each node that is a link, the node of its parent link.
    let mut parents: Vec<Option<Option<usize>>> = vec![None; skeleton.nodes().len()];
    let mut nearest_follower: Vec<Option<usize>> = Vec::new();
    for node in skeleton.nodes() {
        let above = skeleton.parents[node].and_then(|parent| nearest_follower[parent]);
        parents[node] = pairing.follows[node].map(|_| above);
        nearest_follower.push(pairing.follows[node].map(|_| node).or(above));
    }
    let mut hangs_from = vec![None; parents.len()];
    for joint in character.humanoid.joints() {
        // A part that the source lacks is passed over.
        let above = joint.hangs_from.and_then(|above| {
            if pairing.follows[above].is_some() { Some(above) } else { hangs_from[above] }
        });
        hangs_from[joint.node] = above;
        if pairing.parts[joint.node].is_some() {
            let part_above = skeleton.ancestors(joint.node).find(|&n| pairing.parts[n].is_some());
            if part_above != above || above.is_none() {
                parents[joint.node] = Some(above);
            }
        }
    }
    carry_controls(character, pairing, &mut parents);

    let depth = |node: usize| {
        std::iter::successors(Some(node), |&node| parents[node]?).take(parents.len()).count()
    };
    let mut nodes: Vec<usize> = skeleton.nodes().filter(|&node| parents[node].is_some()).collect();
    nodes.sort_by_cached_key(|&node| depth(node));
    let mut places = vec![None; parents.len()];
    let mut links = Vec::new();
    for node in nodes {
        let parent = parents[node].flatten();
        let holder = skeleton.ancestors(node).find(|&above| parents[above].is_some());
        links.push(Link {
            node,
            parent: parent.and_then(|parent| places[parent]),
            follows: pairing.follows[node],
            part: pairing.parts[node],
            is_loose: parent.is_none() || parent != holder,
        });
        places[node] = Some(links.len() - 1);
    }
    links
}

/// Makes links of the nodes that hold parts without being held by the parts that those hang from.
///
/// They then move with the body, and so does any other bone that they hold.
fn carry_controls(character: &Body, pairing: &Pairing, parents: &mut [Option<Option<usize>>]) {
    let (skeleton, humanoid) = (&character.skeleton, &character.humanoid);
    let Some(hips) = humanoid.node(BodyPart::Hips) else { return };
    let lineage = |node: usize| -> Vec<usize> {
        std::iter::successors(Some(node), |&node| parents[node]?).take(parents.len()).collect()
    };
    let mut carriers: Vec<Option<usize>> = vec![None; parents.len()];
    for part in skeleton.nodes().filter(|&node| pairing.parts[node].is_some()) {
        let Some(Some(wanted)) = parents[part] else { continue };
        let wanted = lineage(wanted);
        for control in skeleton.ancestors(part).take_while(|&above| parents[above].is_none()) {
            let so_far = lineage(carriers[control].unwrap_or(wanted[0]));
            carriers[control] = so_far.into_iter().find(|node| wanted.contains(node));
        }
    }
    // Above the hips, only what lies at the hips moves with them. The rest is the character's base.
    let knee = humanoid.limb(Side::Left, Limb::LowerLeg).unwrap_or(hips);
    let mut is_base = false;
    for above in skeleton.ancestors(hips) {
        is_base |= character.vector(above, hips).length() > character.vector(knee, hips).length();
        carriers[above] = carriers[above].filter(|_| !is_base);
    }
    let mut holders: Vec<Option<usize>> = Vec::new();
    for node in skeleton.nodes() {
        let above = skeleton.parents[node].and_then(|parent| holders[parent]);
        if carriers[node].is_some() && carriers[node] != above {
            parents[node] = Some(carriers[node]);
        }
        holders.push(pairing.follows[node].map(|_| node).or(carriers[node]).or(above));
    }
}
