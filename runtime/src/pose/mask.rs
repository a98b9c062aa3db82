//! Which parts of a rig a layer moves.

use std::sync::Arc;

use crate::asset::{Block, BlockSet, Rig, unique_id};
use crate::error::Error;
use crate::math::{Quad, clamp_weight};

/// A weight from 0 to 1 for each node and named track. Morph weights go with their node.
///
/// It is a shared handle, cheap to clone.
///
/// ```
/// use animbake::Mask;
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let upper_body = Mask::subtree(&library.rig(), "spine", 2)?;
/// let but_for_the_head = upper_body.with_subtree("neck", 0.0)?;
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mask(Arc<MaskData>);

/// What the kernels read of a mask.
#[derive(Clone, Debug)]
pub(crate) struct MaskData {
    rig: Rig,
    weights: Box<[Block]>,
    covered: BlockSet,
    /// No mask with other weights has the same.
    pub id: u64,
}

impl Mask {
    /// A mask that has `weight` everywhere.
    pub fn new(rig: &Rig, weight: f32) -> Self {
        let block = Block([[clamp_weight(weight); 4]; Block::QUADS]);
        Self::from_weights(rig, vec![block; rig.layout().blocks()].into())
    }

    pub(crate) fn from_weights(rig: &Rig, weights: Box<[Block]>) -> Self {
        let quads = Block::quads(&weights);
        let covered = BlockSet::of_quads((0..quads.len()).filter(|&quad| quads[quad] != [0.0; 4]));
        Self(Arc::new(MaskData { rig: rig.clone(), weights, covered, id: unique_id() }))
    }

    /// A mask of the node `root` and its descendants alone, such as the upper body.
    ///
    /// The weight rises evenly over the first `falloff` generations: with 2 it goes ⅓, ⅔, 1.
    pub fn subtree(rig: &Rig, root: &str, falloff: u32) -> Result<Self, Error> {
        let rise = |depth: u32| (depth as f32 + 1.0) / (falloff as f32 + 1.0);
        Self::new(rig, 0.0).with_depths(root, rise)
    }

    /// Gives `weight` to the node `root` and its descendants.
    pub fn with_subtree(self, root: &str, weight: f32) -> Result<Self, Error> {
        self.with_depths(root, |_| weight)
    }

    /// Gives `weight` to one node.
    pub fn with_node(self, node: &str, weight: f32) -> Result<Self, Error> {
        let node = self.rig().node(node)?;
        Ok(self.with_nodes([(node, weight)]))
    }

    /// Gives `weight` to a named track.
    pub fn with_track(self, name: &str, weight: f32) -> Result<Self, Error> {
        self.with_tracks([(name, weight)])
    }

    pub(crate) fn with_tracks<'a>(
        self,
        tracks: impl IntoIterator<Item = (&'a str, f32)>,
    ) -> Result<Self, Error> {
        let MaskData { rig, mut weights, .. } = Arc::unwrap_or_clone(self.0);
        for (name, weight) in tracks {
            Block::quads_mut(&mut weights).as_flattened_mut()[rig.track_cells(name)?]
                .fill(clamp_weight(weight));
        }
        Ok(Self::from_weights(&rig, weights))
    }

    fn with_depths(self, root: &str, weight: impl Fn(u32) -> f32) -> Result<Self, Error> {
        let depths = self.rig().depths_below(self.rig().node(root)?).into_iter().enumerate();
        Ok(self.with_nodes(depths.filter_map(|(node, depth)| Some((node, weight(depth?))))))
    }

    pub(crate) fn with_nodes(self, nodes: impl IntoIterator<Item = (usize, f32)>) -> Self {
        let MaskData { rig, mut weights, .. } = Arc::unwrap_or_clone(self.0);
        for (node, weight) in nodes.into_iter().map(|(node, weight)| (node, clamp_weight(weight))) {
            let quads = Block::quads_mut(&mut weights);
            rig.layout().of_node(node).into_iter().for_each(|quad| quads[quad] = [weight; 4]);
            quads.as_flattened_mut()[rig.weight_cells(node)].fill(weight);
        }
        Self::from_weights(&rig, weights)
    }

    pub(crate) fn rig(&self) -> &Rig {
        &self.0.rig
    }

    #[inline(always)]
    pub(crate) fn quad(&self, quad: usize) -> Quad {
        Block::quads(&self.0.weights)[quad]
    }

    #[inline(always)]
    pub(crate) fn data(&self) -> &Arc<MaskData> {
        &self.0
    }
}

impl MaskData {
    /// The blocks with any weight.
    #[inline(always)]
    pub(crate) fn covered(&self) -> BlockSet {
        self.covered
    }

    /// A weight for each cell.
    #[inline(always)]
    pub(crate) fn weights(&self) -> &[Block] {
        &self.weights
    }
}

impl PartialEq for MaskData {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.rig == other.rig && self.weights == other.weights
    }
}

/// Two masks are equal when they have the same weights on the same rig.
impl PartialEq for Mask {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        *self.0 == *other.0
    }
}
