//! How much room a character takes on the GPU, and how many fit in a batch.

use crate::asset::Rig;
use crate::math::Matrix;

/// What a renderer wants, and what its device allows.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Whether each character gets its skinning matrices.
    pub has_skins: bool,
    /// Whether it gets its nodes' matrices.
    pub has_nodes: bool,
    /// The most bytes in one buffer.
    pub buffer_bytes: usize,
    /// The most characters in one dispatch. It is 0 with no compute shaders.
    pub dispatch: usize,
    /// A character that needs more quads to work in has them in a buffer.
    pub workgroup_quads: usize,
}

/// The numbers of one rig's characters.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Each gets so many skinning matrices.
    pub joints: usize,
    /// Then so many matrices of nodes.
    pub nodes: usize,
    /// Then so many morph weights.
    pub weights: usize,
    /// The room that they take, in matrices.
    pub stride: usize,
    /// The local pose, and three rotations for each node, for layers in model space.
    pub working_quads: usize,
    /// The most characters in a batch, if the GPU poses them.
    pub(super) capacity: usize,
}

/// The buffer that large rigs work in is of no use afterwards, so it is kept small.
const MOST_WORKING_BYTES: usize = 64 << 20;

impl Shape {
    pub(super) fn new(rig: &Rig, settings: &Settings) -> Self {
        let joints = if settings.has_skins { rig.joint_count() } else { 0 };
        let nodes = if settings.has_nodes { rig.node_count() } else { 0 };
        let weights: usize = (0..rig.node_count()).map(|node| rig.weight_cells(node).len()).sum();
        let stride = (joints + nodes + weights.div_ceil(12)).max(1);
        let working_quads = rig.layout().quads() + 3 * rig.node_count();
        let mut capacity =
            settings.dispatch.min(settings.buffer_bytes / (stride * size_of::<Matrix>()));
        if working_quads > settings.workgroup_quads {
            let room = settings.buffer_bytes.min(MOST_WORKING_BYTES.max(16 * working_quads));
            capacity = capacity.min(room / (16 * working_quads));
        }
        Self { joints, nodes, weights, stride, working_quads, capacity }
    }

    /// The room that a character takes.
    pub fn bytes(&self) -> usize {
        self.stride * size_of::<Matrix>()
    }
}
