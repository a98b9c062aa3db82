//! Computes a few nodes of a player alone, with no `Pose` to put them in.

use std::cell::RefCell;

use crate::asset::{BlockSet, ClipData, Rig};
use crate::eval::{Evaluator, Part};
use crate::math::Matrix;
use crate::player::Player;
use crate::pose::{Detail, Locals, MaskData};
use crate::program::Programs;

thread_local! {
    /// For calls that take no sampler. They may be made in every frame, so their working memory is kept.
    pub(crate) static SCRATCH: RefCell<(Evaluator, ChainSampler)> = RefCell::default();
}

/// What it computes has the bits that the whole pose would.
#[derive(Default)]
pub(crate) struct ChainSampler {
    pub locals: Locals,
    /// The fingerprint of the rig that those are of.
    rig: Option<u64>,
    /// These two are empty between calls; only their room is kept.
    programs: Programs<&'static ClipData, &'static MaskData>,
    path: Vec<usize>,
}

impl ChainSampler {
    /// Makes `blocks` of its local pose show `player`.
    pub fn sample(
        &mut self,
        evaluator: &mut Evaluator,
        player: &Player,
        detail: Option<&Detail>,
        blocks: BlockSet,
    ) {
        let rig = player.own_rig();
        let mut programs = std::mem::take(&mut self.programs).recycle();
        let inertia = player.push_ops(&mut programs);
        if self.rig != Some(rig.fingerprint()) {
            self.rig = Some(rig.fingerprint());
            self.locals.reset(rig);
        }
        let program = programs.program(0..programs.ops.len());
        evaluator.run(program, inertia, Part { rig, detail, blocks }, &mut self.locals);
        self.programs = programs.recycle();
    }

    /// The model-space matrix of a node in that pose.
    pub fn model_matrix(
        &mut self,
        rig: &Rig,
        detail: Option<&Detail>,
        node: usize,
    ) -> Option<Matrix> {
        let anchor = detail.and_then(|detail| detail.anchor(node));
        self.path.extend(rig.ancestry(anchor.map_or(node, |(kept, _)| kept)));
        let local = |node| rig.layout().stored(self.locals.quads(), node).to_matrix();
        self.path
            .drain(..)
            .rev()
            .map(local)
            .chain(anchor.map(|(_, rest)| rest))
            .reduce(|above, own| above * own)
    }

    /// Grows to be as large as `other`.
    pub fn match_size(&mut self, other: &Self) {
        self.locals.match_size(&other.locals);
        self.programs.reserve(other.programs.ops.capacity());
    }
}
