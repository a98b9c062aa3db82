//! One character's local transforms, weights and matrices.

use std::fmt;
use std::ops::Range;

use super::scratch::Line;
use super::skin::Skinning;
use super::{Batcher, Detail, Job, Op, Simd};
use crate::asset::{Hierarchy, Locals, Quad};
use crate::{Clip, Error, Matrix, Rig, Time, Transform};

/// A character's local transforms, morph weights, named tracks and model-space matrices.
///
/// Nodes are those of its [`Rig`]. As with a slice, an index out of range panics.
#[derive(Clone)]
pub struct Pose {
    pub(crate) rig: Rig,
    /// The local quads, then three for each matrix.
    lines: Box<[Line]>,
    /// The recipe of the job that last wrote it, or 0 if it was changed since.
    written_for: u64,
    detail: Option<Detail>,
    /// The nodes whose matrices are behind their local transforms.
    stale: Range<u32>,
    interval: u16,
    culled: bool,
    /// Whether it was changed since the step last brought its skin up to date.
    pub(crate) edited: bool,
    /// Whether it was sampled since IK last bent it.
    pub(crate) unbent: bool,
}

/// A pose's numbers, apart from what describes them.
pub(super) struct Numbers<'a> {
    quads: &'a mut [Quad],
    written_for: &'a mut u64,
}

impl<'a> Numbers<'a> {
    #[inline(always)]
    pub fn is_written_for(&self, recipe: u64) -> bool {
        *self.written_for == recipe
    }

    /// The quads, for a kernel that will write all that is not as in `still`.
    #[inline(always)]
    pub fn open(self, recipe: u64, still: &Locals, hierarchy: &Hierarchy) -> &'a mut [Quad] {
        // What a recipe never changes is right already. A batch with another `still` may have
        // written it, but copying a value and blending it with itself give the same bits.
        if std::mem::replace(self.written_for, recipe) != recipe {
            start_from(still, hierarchy, self.quads);
        }
        self.quads
    }
}

#[inline(never)]
fn start_from(still: &Locals, hierarchy: &Hierarchy, quads: &mut [Quad]) {
    let (locals, matrices) = quads.split_at_mut(still.quads.len());
    locals.copy_from_slice(&still.quads);
    let (matrices, _) = matrices.as_chunks_mut();
    for node in hierarchy.visits.iter().map(|visit| visit.node as usize) {
        matrices[node] = still.models[node].rows;
    }
}

impl Pose {
    /// The rest pose of `rig`.
    pub fn new(rig: &Rig) -> Self {
        let quads = [&*rig.0.rest.quads, bytemuck::cast_slice(&rig.0.rest.models)].concat();
        Self {
            rig: rig.clone(),
            lines: bytemuck::pod_collect_to_vec(&quads).into(),
            written_for: 0,
            detail: None,
            stale: 0..0,
            interval: 1,
            culled: false,
            edited: false,
            unbent: false,
        }
    }

    /// Its rig.
    pub fn rig(&self) -> Rig {
        self.rig.clone()
    }

    /// Becomes `clip` at `time`, which is clamped to the clip. An additive clip goes on the rest pose.
    ///
    /// For many characters, a [`Sampler`](crate::Sampler) is several times faster.
    pub fn sample(&mut self, clip: &Clip, time: Time) -> Result<(), Error> {
        self.rig.admit(&clip.0.rig, format_args!("the clip {:?}", clip.name()))?;
        let ticks = time.clamp(Time::ZERO, clip.duration()).ticks();
        let ops = &[Op::alone(clip, ticks)];
        Batcher::with_local(|batcher| batcher.run(ops, &mut [Job::of(&ops[0], self)]));
        self.edited = true;
        Ok(())
    }

    /// A node's transform relative to its parent.
    pub fn local(&self, node: usize) -> Transform {
        self.rig.0.shape.transform(self.quads(), self.checked(node))
    }

    /// Changes a node's local transform until the pose is next sampled.
    ///
    /// The matrices follow at the end of the step, or at [`update_matrices`](Self::update_matrices).
    pub fn set_local(&mut self, node: usize, transform: Transform) {
        let subtree = node as u32..self.rig.0.subtree_ends[node];
        self.rig.0.shape.set_transform(bytemuck::cast_slice_mut(&mut self.lines), node, transform);
        (self.written_for, self.edited) = (0, true);
        self.stale = match self.stale.is_empty() {
            true => subtree,
            false => self.stale.start.min(subtree.start)..self.stale.end.max(subtree.end),
        };
    }

    /// Brings the matrices into line with what [`set_local`](Self::set_local) changed.
    pub fn update_matrices(&mut self) {
        let shape = self.rig.0.shape;
        let (locals, matrices) =
            bytemuck::cast_slice_mut::<_, Quad>(&mut self.lines).split_at_mut(shape.quads());
        let matrices: &mut [Matrix] = bytemuck::cast_slice_mut(&mut matrices[..3 * shape.nodes]);
        for node in std::mem::take(&mut self.stale).map(|node| node as usize) {
            let local = shape.stored(locals, node).to_matrix();
            matrices[node] = self.rig.parent(node).map_or(local, |parent| matrices[parent] * local);
        }
    }

    /// Each node's transform in model space, which is that of the glTF's scene.
    #[inline]
    pub fn matrices(&self) -> &[Matrix] {
        let shape = self.rig.0.shape;
        bytemuck::cast_slice(&self.quads()[shape.quads()..][..3 * shape.nodes])
    }

    /// A node's morph weights. It is empty if the node has no morph targets.
    pub fn weights(&self, node: usize) -> &[f32] {
        &self.quads().as_flattened()[self.rig.weight_cells(self.checked(node))]
    }

    /// A node's morph weights, to change until the pose is next sampled.
    pub fn weights_mut(&mut self, node: usize) -> &mut [f32] {
        self.written_for = 0;
        let cells = self.rig.weight_cells(self.checked(node));
        &mut bytemuck::cast_slice_mut(&mut self.lines)[cells]
    }

    /// The components of a named track, such as a material's colour.
    pub fn track(&self, name: &str) -> Result<&[f32], Error> {
        Ok(&self.quads().as_flattened()[self.rig.track_cells(name)?])
    }

    /// Writes the skinning matrices that a [`Skin`](crate::Skin) would hold straight into `out`,
    /// such as a mapped GPU buffer. [`Rig::joint_count`] are written, or as many as fit.
    pub fn write_skin(&self, out: &mut [Matrix]) {
        let hierarchy = self.detail().map_or(&self.rig.0.hierarchy, Detail::hierarchy);
        Simd::default().run(Skinning { hierarchy, matrices: self.matrices(), out });
    }

    /// Computes only the nodes that `detail` keeps or, with `None`, all of them again.
    pub fn set_detail(&mut self, detail: Option<&Detail>) -> Result<(), Error> {
        detail.map_or(Ok(()), |detail| self.rig.admit(detail.rig(), "the detail"))?;
        if self.detail() != detail {
            self.detail = detail.cloned();
            // Nodes that come back have not been kept up.
            (self.stale, self.edited) = (0..self.rig.node_count() as u32, true);
            self.written_for = 0;
        }
        Ok(())
    }

    /// Has the animator compute this pose only once in so many `steps`; 0 counts as 1.
    ///
    /// Entities take turns, so a crowd's cost is even. Clocks, events and root motion never skip.
    pub fn set_interval(&mut self, steps: u16) {
        self.interval = steps.max(1);
    }

    /// Has the animator leave this pose as it is. Its clock, events and root motion go on.
    pub fn set_culled(&mut self, culled: bool) {
        self.culled = culled;
    }

    #[inline(always)]
    pub(crate) fn quads(&self) -> &[Quad] {
        bytemuck::cast_slice(&self.lines)
    }

    fn checked(&self, node: usize) -> usize {
        let count = self.rig.node_count();
        assert!(node < count, "node {node} is out of range for a rig of {count} nodes");
        node
    }

    #[inline(always)]
    pub(super) fn detail(&self) -> Option<&Detail> {
        self.detail.as_ref()
    }

    /// Takes it apart to be sampled.
    #[inline(always)]
    pub(super) fn split(&mut self) -> (&Rig, Option<&Detail>, Numbers<'_>) {
        (self.stale, self.edited, self.unbent) = (0..0, false, true);
        let Self { rig, detail, lines, written_for, .. } = self;
        (rig, detail.as_ref(), Numbers { quads: bytemuck::cast_slice_mut(lines), written_for })
    }
}

#[cfg(feature = "ecs")]
impl Pose {
    /// Whether it is to be computed at this `turn`.
    #[inline(always)]
    pub(crate) fn is_due(&self, turn: u32) -> bool {
        !self.culled && (self.interval == 1 || turn.is_multiple_of(self.interval.into()))
    }

    /// Whether it can outlast a step.
    pub(crate) fn skips_steps(&self) -> bool {
        self.culled || self.interval > 1
    }

    /// Takes back quads that a pose of the same size once held.
    pub(crate) fn restore(&mut self, quads: &[Quad]) {
        if quads.len() == self.quads().len() {
            bytemuck::cast_slice_mut(&mut self.lines).copy_from_slice(quads);
            self.written_for = 0;
        }
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = (0..self.rig.node_count()).map(|node| (self.rig.name(node), self.local(node)));
        f.debug_map().entries(nodes).finish()
    }
}
