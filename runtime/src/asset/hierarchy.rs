//! The order in which matrices are made, from the roots down.

use crate::Matrix;
use crate::blob::schema::{NO_PARENT, Rig};

/// The nodes to visit, and the skinning matrices that follow from them.
pub(crate) struct Hierarchy {
    pub visits: Box<[Visit]>,
    /// How many matrices the visits must keep at once.
    pub slots: usize,
    /// For every joint of every skin: a node, and the matrix to multiply its own by.
    pub joints: Box<[(u32, Matrix)]>,
}

/// A node's matrix is kept in a slot until its last child has read it. Reusing the slots keeps a
/// whole batch's matrices in the nearest cache.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub node: u32,
    /// [`NO_PARENT`] for a root.
    pub parent_slot: u32,
    pub slot: u32,
}

impl Hierarchy {
    /// `kept` holds the parent of each node that it holds.
    pub fn new(rig: &Rig, kept: &[bool], joints: Box<[(u32, Matrix)]>) -> Self {
        let nodes = || (0..).zip(&rig.nodes).filter(|(index, _)| kept[*index as usize]);
        let mut last_child = vec![None; rig.nodes.len()];
        for (index, node) in nodes().filter(|(_, node)| node.parent != NO_PARENT) {
            last_child[node.parent as usize] = Some(index);
        }
        let (mut slot_of, mut free, mut slots) = (vec![0; rig.nodes.len()], Vec::new(), 0);
        let visit = |(index, node): (u32, &crate::blob::schema::Node)| {
            let parent_slot = slot_of.get(node.parent as usize).copied().unwrap_or(NO_PARENT);
            if last_child.get(node.parent as usize) == Some(&Some(index)) {
                free.push(parent_slot);
            }
            let slot = free.pop().unwrap_or(slots);
            slots = slots.max(slot + 1);
            slot_of[index as usize] = slot;
            if last_child[index as usize].is_none() {
                free.push(slot);
            }
            Visit { node: index, parent_slot, slot }
        };
        let visits = nodes().map(visit).collect();
        Self { visits, slots: slots as usize, joints }
    }
}
