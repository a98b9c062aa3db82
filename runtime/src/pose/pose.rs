//! One character's local transforms, weights and matrices.

use std::fmt;

use super::detail::Detail;
use super::locals::{Edited, Locals};
use super::matrices::Matrices;
use crate::asset::{Hierarchy, Rig};
use crate::error::Error;
use crate::math::Transform;

/// A character's local transforms, morph weights, named tracks and model-space matrices.
///
/// Nodes are those of its [`Rig`]. As with a slice, an index out of range panics.
///
/// ```
/// use animbake::{Pose, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let rig = library.rig();
/// let mut pose = Pose::new(&rig);
/// pose.sample(&library.clip("wave")?, secs(0.5))?;
/// let hand = pose.matrices()[rig.node("hand_r")?].translation();
/// # Ok::<(), animbake::Error>(())
/// ```
pub struct Pose {
    pub(crate) rig: Rig,
    pub(crate) locals: Locals,
    pub(crate) detail: Option<Detail>,
    pub(crate) matrices: Matrices,
    pub(crate) stage: Stage,
    pub(crate) is_just_sampled: bool,
    /// It is new, was culled or has nodes back, so it does not wait for its turn. Sampling clears it.
    pub(crate) is_overdue: bool,
    /// A motion will write it once it has been sampled.
    pub(crate) is_tweened: bool,
    pub(crate) is_culled: bool,
    pub(crate) is_turned: bool,
    /// For so many more steps it stays in main memory, even with [`OnGpu`](crate::OnGpu).
    pub(crate) kept_for: u8,
    /// It was empty and has not been sampled since, so its numbers are not yet its character's.
    pub(crate) is_blank: bool,
    interval: u16,
}

/// How far a pose has got on its way from clips to a skin.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Stage {
    /// Its modifiers have yet to run.
    Sampled,
    /// Its skin has yet to follow.
    Modified,
    Finished,
}

impl Pose {
    /// The rest pose of `rig`.
    pub fn new(rig: &Rig) -> Self {
        let mut pose = Self::empty(rig);
        pose.locals.reset(rig);
        pose.locals.edited = Edited::ALL;
        pose.matrices = Matrices::at_rest(rig);
        pose
    }

    /// A pose that [holds no numbers](Self::is_empty) yet, to spawn with [`OnGpu`](crate::OnGpu).
    pub fn empty(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            locals: Locals::default(),
            detail: None,
            matrices: Matrices::default(),
            stage: Stage::Finished,
            is_just_sampled: false,
            is_overdue: true,
            is_tweened: false,
            is_culled: false,
            is_turned: false,
            kept_for: 0,
            is_blank: false,
            interval: 1,
        }
    }

    /// Its rig.
    pub fn rig(&self) -> Rig {
        self.rig.clone()
    }

    /// A node's transform relative to its parent.
    #[inline]
    pub fn local(&self, node: usize) -> Transform {
        self.rig.layout().transform(self.quads(), self.checked(node))
    }

    /// Changes a node's local transform until the pose is next sampled. The matrices follow at once,
    /// and the skin by the end of the step.
    #[inline]
    pub fn set_local(&mut self, node: usize, transform: Transform) {
        self.keep();
        let layout = self.rig.layout();
        let quads = self.locals.quads_mut(layout.of_node(self.checked(node)));
        layout.set_transform(quads, node, transform);
        self.note_edit();
    }

    /// A node's morph weights. It is empty if the node has no morph targets.
    pub fn weights(&self, node: usize) -> &[f32] {
        &self.quads().as_flattened()[self.rig.weight_cells(self.checked(node))]
    }

    /// A node's morph weights, to change until the pose is next sampled.
    pub fn weights_mut(&mut self, node: usize) -> &mut [f32] {
        self.keep();
        let cells = self.rig.weight_cells(self.checked(node));
        let quads = self.locals.quads_mut(cells.start / 4..cells.end.div_ceil(4));
        &mut quads.as_flattened_mut()[cells]
    }

    /// The components of a named track, such as a material's colour.
    pub fn track(&self, name: &str) -> Result<&[f32], Error> {
        Ok(&self.quads().as_flattened()[self.rig.track_cells(name)?])
    }

    /// Computes only the nodes that `detail` keeps or, with `None`, all of them again.
    pub fn set_detail(&mut self, detail: Option<&Detail>) -> Result<(), Error> {
        detail.map_or(Ok(()), |detail| self.rig.admit(detail.rig(), "the detail"))?;
        self.is_overdue |= self.detail.is_some() && self.detail.as_ref() != detail;
        self.replace_detail(detail.cloned());
        Ok(())
    }

    /// Has the animator compute this pose only once in so many `steps`; 0 counts as 1.
    ///
    /// Entities take turns, so a crowd's cost is even. Clocks, events and root motion never skip.
    /// A pose that is new, whose culling has just ended or whose nodes have just come back does not wait
    /// for its turn.
    pub fn set_interval(&mut self, steps: u16) {
        self.interval = steps.max(1);
    }

    /// Has the animator leave this pose as it is. Its clock, events, root motion and attachments go on.
    pub fn set_culled(&mut self, culled: bool) {
        self.is_culled = culled;
    }

    /// What [`set_culled`](Self::set_culled) was last given.
    #[inline]
    pub fn is_culled(&self) -> bool {
        self.is_culled
    }

    /// Says that the model is drawn half a turn about Y from its entity, as by an engine whose front is -Z.
    ///
    /// Root motion, modifiers and attachments follow that. Its matrices stay in model space, and a reported
    /// delta is in the entity's.
    pub fn set_turned(&mut self, turned: bool) {
        self.is_turned = turned;
    }

    /// Whether the step under way has sampled this pose, for the closures of
    /// [`step_with`](crate::Animator::step_with) and [`step_around`](crate::Animator::step_around) to ask.
    ///
    /// A pose that is culled or waits for its turn still has the last step's edits, so an edit that
    /// builds on what it finds should pass over it.
    pub fn is_just_sampled(&self) -> bool {
        self.is_just_sampled
    }

    /// Whether a step is to sample it. `turn` is asked only of a pose that takes turns.
    #[inline(always)]
    pub(crate) fn is_due(&mut self, turn: impl FnOnce() -> u32) -> bool {
        self.is_overdue |= self.is_culled;
        let is_its_turn = || self.interval == 1 || turn().is_multiple_of(self.interval.into());
        !self.is_culled && (self.is_overdue || is_its_turn())
    }

    /// It is about to be sampled, and to get as far as `stage`.
    #[inline(always)]
    pub(crate) fn note_sampling(&mut self, stage: Stage) {
        self.is_just_sampled = true;
        self.locals.edited = Edited::NONE;
        self.is_overdue = false;
        self.is_blank = false;
        self.stage = stage;
    }

    /// Its local transforms have changed, and its matrices and skin must follow.
    #[inline(always)]
    pub(crate) fn note_edit(&mut self) {
        self.matrices.forget();
        if self.stage == Stage::Finished {
            self.stage = Stage::Modified;
        }
    }

    /// Gives it `detail`, which is of its rig.
    pub(crate) fn replace_detail(&mut self, detail: Option<Detail>) {
        if self.detail != detail {
            self.detail = detail;
            // Nodes that come back have not been kept up.
            self.note_edit();
        }
    }

    /// Moves it out, and leaves a pose of no numbers until it is put back.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::empty(&self.rig))
    }

    /// The nodes and joints that its detail keeps.
    #[inline(always)]
    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        self.detail.as_ref().map_or(self.rig.hierarchy(), Detail::hierarchy)
    }

    #[inline]
    fn checked(&self, node: usize) -> usize {
        let count = self.rig.node_count();
        assert!(node < count, "node {node} is out of range for a rig of {count} nodes");
        node
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self {
            rig: self.rig.clone(),
            locals: Locals { edited: Edited::ALL, ..self.locals.clone() },
            detail: self.detail.clone(),
            matrices: self.matrices.clone(),
            ..*self
        }
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = (0..self.rig.node_count()).map(|node| (self.rig.name(node), self.local(node)));
        f.debug_map().entries(nodes).finish()
    }
}
