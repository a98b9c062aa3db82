//! One thread's means of running programs.

use std::borrow::Borrow;

use super::blend::ShowThrough;
use super::lane_blocks::LaneMemory;
use super::layers::Layers;
use super::matrices::{ToModelSpace, ToSkin};
use super::requests::{self, Measured};
use super::scratch::sized;
use crate::asset::{Block, BlockSet, ClipData, Rig};
use crate::lazy::Lazy;
use crate::pose::{Detail, Locals, MaskData, Pose, Skin};
use crate::program::{Inertia, Op, PoseOffset, Program};
use crate::simd::{Fetcher, Simd};

/// Its working memory. It grows to fit, and nothing in it outlasts a batch.
#[derive(Default)]
pub(crate) struct Evaluator {
    pub simd: Simd,
    /// For kernels with a node in each lane.
    layers: Vec<Block>,
    /// For kernels with a character in each lane.
    pub batch: LaneMemory,
    /// For the memory of the next batch.
    pub fetcher: Fetcher,
    /// The poses that an inertial transition starts from.
    measured: Measured,
}

/// What is wanted of a pose.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub rig: &'a Rig,
    /// The nodes that it drops come out at rest.
    pub detail: Option<&'a Detail>,
    /// Other blocks may come out as anything. With any node that matters, these hold its ancestors.
    pub blocks: BlockSet,
}

impl<'a> Part<'a> {
    #[inline(always)]
    pub fn whole(rig: &'a Rig, detail: Option<&'a Detail>) -> Self {
        Self { rig, detail, blocks: detail.map_or(BlockSet::ALL, Detail::kept_blocks) }
    }
}

impl Evaluator {
    /// Makes `pose` the result of the ops before the first modifier. `inertia` is their player's.
    #[inline]
    pub fn run<C: Borrow<ClipData>, M: Borrow<MaskData>>(
        &mut self,
        program: Program<C, M>,
        inertia: Option<&Lazy<Inertia>>,
        part: Part,
        pose: &mut Locals,
    ) {
        let Part { rig, blocks: wanted, .. } = part;
        let offsets = inertia.map_or(&[][..], |inertia| self.offsets(rig, inertia));
        Layers { simd: self.simd, program, offsets, rig, wanted }.run(&mut self.layers, pose);
        if let Some(detail) = part.detail {
            self.simd.run(ShowThrough {
                blocks: detail.dropped_blocks() & pose.changed,
                first_block: 0,
                own: detail.kept_cells(),
                below: &part.rig.rest_pose().blocks,
                pose: &mut pose.blocks,
            });
        }
    }

    /// Runs the `ops` of inertia that end a program, on a whole pose that its layers have made.
    pub fn add_inertia(
        &mut self,
        ops: &[Op],
        inertia: &Lazy<Inertia>,
        rig: &Rig,
        pose: &mut Locals,
    ) {
        let program = Program::<&ClipData, &MaskData> { ops, clips: &[], masks: &[] };
        let offsets = self.offsets(rig, inertia);
        let layers = Layers { simd: self.simd, program, offsets, rig, wanted: BlockSet::ALL };
        layers.run_on(&mut self.layers, pose);
    }

    /// A player's offsets, which are measured first if they have to be.
    #[inline(always)]
    pub fn offsets<'a>(&mut self, rig: &Rig, inertia: &'a Lazy<Inertia>) -> &'a [PoseOffset] {
        &inertia.get_or_finish(|inertia| self.serve(rig, inertia)).offsets
    }

    /// Makes a pose's matrices, which it `stores` or not, and has `skin`, which is of the same rig, follow them.
    #[inline(always)]
    pub fn finish(&mut self, pose: &mut Pose, skin: Option<&mut Skin>, stores: bool) {
        let Pose { rig, detail, locals, matrices, .. } = pose;
        let hierarchy = detail.as_ref().map_or(rig.hierarchy(), Detail::hierarchy);
        let scratch = sized(&mut self.layers, 3 * rig.layout().node_blocks());
        let matrices =
            if stores { matrices.overwrite() } else { bytemuck::cast_slice_mut(scratch) };
        let out = skin.map_or(&mut [][..], Skin::matrices_mut);
        self.fetcher.fetch_for_a_pose();
        self.simd.run(ToModelSpace { rig, hierarchy, locals, matrices });
        self.fetcher.fetch_for_a_pose();
        self.simd.run(ToSkin { hierarchy, matrices, out });
    }

    /// Measures the offset of each inertial transition that has started since the last call.
    pub fn serve(&mut self, rig: &Rig, inertia: &mut Inertia) {
        requests::serve(self.simd, rig, inertia, &mut self.measured, &mut self.layers);
    }

    /// Grows to be as large as `other`, so that neither allocates when they swap work.
    pub fn match_size(&mut self, other: &Self) {
        sized(&mut self.layers, other.layers.len());
        sized(&mut self.batch.0, other.batch.0.len());
        self.measured.match_size(&other.measured);
    }
}
