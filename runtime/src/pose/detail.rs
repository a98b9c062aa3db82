//! Fewer nodes for distant characters.

use std::sync::Arc;

use crate::asset::{Hierarchy, unique_id};
use crate::{Error, Matrix, Rig};

/// A rig without some of its subtrees, such as the fingers, for [`Pose::set_detail`].
///
/// A dropped node has its rest transform, and its entry in [`Pose::matrices`] is not kept up. Its
/// skinning matrix is: the mesh there follows the nearest kept ancestor rigidly.
///
/// It is a shared handle. Make it once and clone it, since characters are batched by detail.
///
/// [`Pose::set_detail`]: crate::Pose::set_detail
/// [`Pose::matrices`]: crate::Pose::matrices
#[derive(Clone)]
pub struct Detail(Arc<DetailData>);

struct DetailData {
    id: u64,
    rig: Rig,
    quads: Vec<bool>,
    hierarchy: Hierarchy,
}

impl Detail {
    /// Keeps each of the named `nodes`, and drops all that hangs from them.
    pub fn ending_at<'a>(
        rig: &Rig,
        nodes: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let (shape, mut ends) = (rig.0.shape, vec![false; rig.node_count()]);
        for name in nodes {
            ends[rig.node(name)?] = true;
        }
        // For a dropped node: its nearest kept ancestor, and its rest transform from there.
        let mut anchors: Vec<Option<(u32, Matrix)>> = vec![None; shape.nodes];
        let mut quads = vec![true; shape.quads()];
        for node in 0..shape.nodes {
            let Some(parent) = rig.parent(node) else { continue };
            let above =
                anchors[parent].or(ends[parent].then_some((parent as u32, Matrix::IDENTITY)));
            anchors[node] = above.map(|(anchor, rest)| (anchor, rest * rig.0.rest.matrices[node]));
            shape.of_node(node).into_iter().for_each(|quad| quads[quad] = above.is_none());
        }
        let joints = rig.0.hierarchy.joints.iter().map(|&(node, bind)| {
            anchors[node as usize].map_or((node, bind), |(anchor, rest)| (anchor, rest * bind))
        });
        let hierarchy = Hierarchy::new(&rig.0.stored, &quads[..shape.nodes], joints.collect());
        Ok(Self(Arc::new(DetailData { id: unique_id(), rig: rig.clone(), quads, hierarchy })))
    }

    pub(super) fn rig(&self) -> &Rig {
        &self.0.rig
    }

    #[inline(always)]
    pub(super) fn id(&self) -> u64 {
        self.0.id
    }

    /// Whether each quad is kept.
    pub(super) fn quads(&self) -> &[bool] {
        &self.0.quads
    }

    pub(super) fn hierarchy(&self) -> &Hierarchy {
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
        write!(f, "Detail({} of {} nodes)", self.0.hierarchy.visits.len(), self.0.rig.node_count())
    }
}
