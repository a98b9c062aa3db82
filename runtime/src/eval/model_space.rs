//! Turns the nodes of a pose so that they face in model space as those of a layer do.

use super::blend::{Weight, parts, parts_mut};
use crate::asset::{Block, BlockSet, Rig};
use crate::math::quat;
use crate::simd::{Kernel, Lanes};

pub(super) struct FaceAs<'a> {
    pub rig: &'a Rig,
    /// The blocks of `layer` that were sampled. With any node, they hold its ancestors.
    pub blocks: BlockSet,
    pub weight: Weight<'a>,
    /// How much of the layer's weight animates a node's rotation.
    pub animated: &'a dyn Fn(usize) -> f32,
    /// Its rotations are used up.
    pub layer: &'a mut [Block],
    /// Room for two poses' rotations.
    pub scratch: [&'a mut [Block]; 2],
    pub pose: &'a mut [Block],
}

impl Kernel for FaceAs<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { rig, blocks, weight, animated, layer, scratch: [locals, models], pose } = self;
        let count = rig.layout().node_blocks();
        for block in 0..count {
            locals[block] = normalized(lanes, &pose[block]);
            models[block] = locals[block];
            layer[block] = normalized(lanes, &layer[block]);
        }
        // Both in model space, and then how each node is to face.
        for turns in [Block::quads_mut(models), Block::quads_mut(layer)] {
            for &(node, parent) in &rig.hierarchy().children {
                turns[node as usize] = quat::mul(turns[parent as usize], turns[node as usize]);
            }
        }
        for block in 0..count {
            let pairs =
                parts_mut::<L>(&mut layer[block]).iter_mut().zip(parts::<L>(&models[block]));
            for (part, (wanted, below)) in pairs.enumerate() {
                let share = weight.of_nodes(lanes, block, part);
                let facing = quat::nlerp(lanes.load_nodes(below), lanes.load_nodes(wanted), share);
                *wanted = lanes.store_nodes(quat::unit(facing));
            }
        }

        let (locals, facing) = (Block::quads(locals), Block::quads(layer));
        let (models, pose) = (Block::quads_mut(models), Block::quads_mut(pose));
        for node in (0..rig.node_count()).filter(|node| blocks.contains(node / Block::QUADS)) {
            let parent = rig.parent(node).map_or(quat::IDENTITY, |parent| models[parent]);
            let is_covered =
                weight.mask.is_none_or(|mask| Block::quads(mask.weights())[node][0] > 0.0);
            let share = if is_covered { animated(node) } else { 0.0 };
            if share == 0.0 {
                models[node] = quat::mul(parent, locals[node]);
                continue;
            }
            pose[node] = quat::mul(quat::inverse(parent), facing[node]);
            models[node] = facing[node];
            if share < 1.0 {
                pose[node] = quat::unit(quat::nlerp(locals[node], pose[node], share));
                models[node] = quat::mul(parent, pose[node]);
            }
        }
    }
}

#[inline(always)]
fn normalized<L: Lanes>(lanes: L, rotations: &Block) -> Block {
    let mut block = *rotations;
    for part in parts_mut::<L>(&mut block) {
        *part = lanes.store_nodes(quat::unit(lanes.load_nodes(part)));
    }
    block
}
