//! Fewer nodes for distant characters.

use std::sync::Arc;

use crate::asset::{BlockSet, CellSet, Hierarchy, Rig};
use crate::error::Error;
use crate::math::Matrix;

/// A rig without some of its subtrees, such as the fingers, for [`Pose::set_detail`].
///
/// A dropped node has its rest transform, and its entry in [`Pose::matrices`] is not kept up. Its
/// skinning matrix is: the mesh there follows the nearest kept ancestor rigidly, and so does an
/// attachment. A modifier that would turn a dropped node does nothing.
///
/// It is a shared handle. Make it once and clone it.
///
/// [`Pose::set_detail`]: crate::Pose::set_detail
/// [`Pose::matrices`]: crate::Pose::matrices
///
/// ```
/// use animbake::{Detail, Pose};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let far_away = Detail::ending_at(&library.rig(), ["forearm_l", "forearm_r", "neck"])?;
/// let mut pose = Pose::new(&library.rig());
/// pose.set_detail(Some(&far_away))?;
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct Detail(Arc<DetailData>);

struct DetailData {
    rig: Rig,
    /// The cells that are kept, and the blocks with any that is and with any that is not.
    kept_cells: CellSet,
    kept: BlockSet,
    dropped: BlockSet,
    /// For each dropped node: its nearest kept ancestor, and its rest transform from there.
    anchors: Vec<Option<(u32, Matrix)>>,
    hierarchy: Hierarchy,
}

impl Detail {
    /// Keeps each of the named `nodes`, and drops all that hangs from them.
    pub fn ending_at<'a>(
        rig: &Rig,
        nodes: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let mut ends = vec![false; rig.node_count()];
        for name in nodes {
            ends[rig.node(name)?] = true;
        }
        Ok(Self::dropping(rig, |node| rig.parent(node).is_some_and(|parent| ends[parent])))
    }

    /// Drops some nodes, with all that hangs from them. A root stays.
    pub(crate) fn dropping(rig: &Rig, is_dropped: impl Fn(usize) -> bool) -> Self {
        let layout = rig.layout();
        let mut anchors: Vec<Option<(u32, Matrix)>> = vec![None; layout.nodes];
        let mut kept_cells = vec![[true; 4]; layout.quads()];
        for node in 0..layout.nodes {
            let Some(parent) = rig.parent(node) else { continue };
            let above =
                anchors[parent].or(is_dropped(node).then_some((parent as u32, Matrix::IDENTITY)));
            anchors[node] = above.map(|(anchor, rest)| {
                (anchor, rest * layout.stored(rig.rest_pose().quads(), node).to_matrix())
            });
            layout
                .of_node(node)
                .into_iter()
                .for_each(|quad| kept_cells[quad] = [above.is_none(); 4]);
        }
        let joints = rig.hierarchy().joints.iter().map(|&(node, bind)| {
            anchors[node as usize].map_or((node, bind), |(anchor, rest)| (anchor, rest * bind))
        });
        let kept: Vec<bool> = anchors.iter().map(Option::is_none).collect();
        let hierarchy = Hierarchy::new(rig.stored(), &kept, joints.collect());
        let blocks_of = |is_kept: bool| {
            let nodes = (0..layout.nodes).filter(|&node| kept[node] == is_kept);
            BlockSet::of_quads(nodes.flat_map(|node| layout.of_node(node)))
        };
        let floats = BlockSet::of_quads(layout.float_cell(0) / 4..layout.quads());
        Self(Arc::new(DetailData {
            rig: rig.clone(),
            kept_cells: CellSet::new(&kept_cells),
            kept: blocks_of(true) | floats,
            dropped: blocks_of(false),
            anchors,
            hierarchy,
        }))
    }

    pub(crate) fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// It is the same for handles that are equal, and never 0.
    #[inline(always)]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// If `node` is dropped: its nearest kept ancestor, and its rest transform from there.
    pub(crate) fn anchor(&self, node: usize) -> Option<(usize, Matrix)> {
        self.0.anchors[node].map(|(kept, rest)| (kept as usize, rest))
    }

    pub(crate) fn kept_cells(&self) -> &CellSet {
        &self.0.kept_cells
    }

    pub(crate) fn kept_blocks(&self) -> BlockSet {
        self.0.kept
    }

    pub(crate) fn dropped_blocks(&self) -> BlockSet {
        self.0.dropped
    }

    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.0.hierarchy
    }
}

/// Two handles are equal when they are clones of one.
impl PartialEq for Detail {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Detail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kept = self.0.anchors.iter().filter(|anchor| anchor.is_none()).count();
        write!(f, "Detail({kept} of {} nodes)", self.0.rig.node_count())
    }
}
