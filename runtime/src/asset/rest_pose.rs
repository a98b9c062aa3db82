//! A rig's rest pose, with its matrices worked out once.

use super::blocks::{Block, BlockSet};
use super::hierarchy::Hierarchy;
use super::layout::Layout;
use super::still_node::StillNode;
use crate::math::{Matrix, Quad};

pub(crate) struct RestPose {
    pub blocks: Box<[Block]>,
    pub nodes: Box<[StillNode]>,
    /// Each node's matrix in model space.
    pub models: Box<[Matrix]>,
    /// The blocks with a scale other than 1.
    pub scaled: BlockSet,
}

impl RestPose {
    pub fn new(layout: Layout, hierarchy: &Hierarchy, mut quads: Vec<Quad>) -> Self {
        // With no -0 here, blending a value with itself keeps its bits.
        quads.as_flattened_mut().iter_mut().for_each(|value| *value += 0.0);
        let local = |node| layout.stored(&quads, node);
        let mut models: Box<[_]> = (0..layout.nodes).map(|node| local(node).to_matrix()).collect();
        for &(node, parent) in &hierarchy.children {
            models[node as usize] = models[parent as usize] * models[node as usize];
        }
        let scaled = (0..layout.nodes).filter(|&node| local(node).scale != [1.0; 3]);
        let scaled = BlockSet::of_quads(scaled.map(|node| layout.of_node(node)[2]));
        Self { blocks: Block::list(&quads), nodes: StillNode::list(layout, &quads), models, scaled }
    }

    #[inline(always)]
    pub fn quads(&self) -> &[Quad] {
        Block::quads(&self.blocks)
    }
}
