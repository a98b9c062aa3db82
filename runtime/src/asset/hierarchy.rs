//! The order in which matrices are made, from the roots down.

use super::blocks::BlockSet;
use crate::blob::schema::{NO_PARENT, Node, Rig};
use crate::math::Matrix;

/// The nodes to visit, and the skinning matrices that follow from them.
pub(crate) struct Hierarchy {
    /// The blocks of the nodes' rotations.
    pub blocks: BlockSet,
    /// Each node that has a parent, with it. They go by depth, so that one need not wait for the last.
    pub children: Box<[(u32, u32)]>,
    /// The same nodes and the roots, for a walk with a character in each lane.
    pub visits: Box<[Visit]>,
    /// How many matrices that walk must keep at once.
    pub slots: usize,
    /// For every joint of every skin: a node, and the matrix to multiply its own by.
    pub joints: Box<[(u32, Matrix)]>,
    /// The same in the order of the visits, each with its own index in place of its node.
    pub visited_joints: Box<[(u32, Matrix)]>,
}

/// A node's matrix is kept in a slot until its last child has read it. Reusing the slots keeps a
/// whole batch's matrices in the nearest cache.
pub(crate) struct Visit {
    pub node: u32,
    /// [`NO_PARENT`] for a root.
    pub parent_slot: u32,
    pub slot: u32,
    /// How many of [`Hierarchy::visited_joints`] are its own.
    pub joints: u32,
    /// Whether it or any node below it is a joint.
    pub moves_skin: bool,
}

impl Hierarchy {
    /// `kept` holds the parent of each node that it holds.
    pub fn new(rig: &Rig, kept: &[bool], joints: Box<[(u32, Matrix)]>) -> Self {
        let mut depths = vec![0; rig.nodes.len()];
        let mut children = Vec::new();
        for (index, node) in rig.nodes.iter().enumerate() {
            if kept[index] && node.parent != NO_PARENT {
                depths[index] = depths[node.parent as usize] + 1;
                children.push((index as u32, node.parent));
            }
        }
        children.sort_by_key(|&(node, _)| depths[node as usize]);
        let blocks = BlockSet::of_quads((0..kept.len()).filter(|&node| kept[node]));
        let (visits, slots) = visits(rig, kept, &joints);
        let mut visited_joints: Box<[_]> =
            (0..).zip(&joints).map(|(index, &(_, matrix))| (index, matrix)).collect();
        visited_joints.sort_by_key(|&(index, _)| joints[index as usize].0);
        Self { blocks, children: children.into(), visits, slots, joints, visited_joints }
    }
}

/// With the number of slots that they use.
fn visits(rig: &Rig, kept: &[bool], joints: &[(u32, Matrix)]) -> (Box<[Visit]>, usize) {
    let nodes = || (0..).zip(&rig.nodes).filter(|(index, _)| kept[*index as usize]);
    let mut last_child = vec![None; rig.nodes.len()];
    for (index, node) in nodes().filter(|(_, node)| node.parent != NO_PARENT) {
        last_child[node.parent as usize] = Some(index);
    }
    let mut joint_counts = vec![0; rig.nodes.len()];
    joints.iter().for_each(|&(node, _)| joint_counts[node as usize] += 1);
    let mut moves_skin: Vec<bool> = joint_counts.iter().map(|&count| count > 0).collect();
    for (index, node) in rig.nodes.iter().enumerate().rev() {
        if moves_skin[index] && node.parent != NO_PARENT {
            moves_skin[node.parent as usize] = true;
        }
    }
    let (mut slot_of, mut free, mut slots) = (vec![0; rig.nodes.len()], Vec::new(), 0);
    let visit = |(index, node): (u32, &Node)| {
        let parent_slot = slot_of.get(node.parent as usize).copied().unwrap_or(NO_PARENT);
        if last_child.get(node.parent as usize) == Some(&Some(index)) {
            free.push(parent_slot);
        }
        let slot = free.pop().unwrap_or(slots);
        slots = slots.max(slot + 1);
        free.extend(last_child[index as usize].is_none().then_some(slot));
        slot_of[index as usize] = slot;
        let joints = joint_counts[index as usize];
        Visit { node: index, parent_slot, slot, joints, moves_skin: moves_skin[index as usize] }
    };
    let visits = nodes().map(visit).collect();
    (visits, slots as usize)
}
