//! Runs one modifier of each of several characters, with a character in each lane.

use std::cell::Cell;

use arrayvec::ArrayVec;

use super::kernel::{Each, LaneModifier};
use super::lane_pose::LanePose;
use crate::asset::{Block, BlockSet, Rig};
use crate::math::Transform;
use crate::pose::{Detail, Edited, Locals};
use crate::simd::{Kernel, Lanes, MOST_LANES, Simd};

/// The characters of a batch, which are no more than the lanes.
pub(crate) struct Posed<'a> {
    pub rig: &'a Rig,
    pub detail: Option<&'a Detail>,
    pub characters: ArrayVec<(&'a mut Locals, &'a Transform), MOST_LANES>,
}

/// `modifiers` has one for each character, and they batch with each other. It gives the blocks that they wrote.
pub(super) fn apply<M: LaneModifier>(
    simd: Simd,
    modifiers: &mut [&mut M],
    posed: &mut Posed,
) -> BlockSet {
    // One character would only pay for filling the other lanes.
    let is_alone = modifiers.len() == 1;
    let mut written = BlockSet::NONE;
    let kernel = Apply { modifiers, posed, written: &mut written };
    if is_alone {
        simd.run_alone(kernel)
    } else {
        simd.run(kernel)
    }
    written
}

struct Apply<'a, 'b, 'c, M> {
    modifiers: &'a mut [&'b mut M],
    posed: &'a mut Posed<'c>,
    written: &'a mut BlockSet,
}

impl<M: LaneModifier> Kernel for Apply<'_, '_, '_, M> {
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        *self.written = self.posed.with_lanes(
            lanes,
            #[inline(always)]
            |places, pose| M::apply(self.modifiers, places, pose),
        );
    }
}

impl Posed<'_> {
    /// Lends `change` their places and poses, and gives the blocks that it wrote.
    #[inline(always)]
    pub(super) fn with_lanes<L: Lanes>(
        &mut self,
        lanes: L,
        change: impl FnOnce(&Each<Transform>, &mut LanePose<L>),
    ) -> BlockSet {
        let Self { rig, detail, characters } = self;
        let mut places = [characters[0].1; MOST_LANES];
        let mut quads: [&[_]; MOST_LANES] = [&[]; MOST_LANES];
        let mut changed = BlockSet::NONE;
        let count = characters.len();
        for (lane, (locals, place)) in characters.iter_mut().enumerate() {
            changed |= locals.changed;
            places[lane] = place;
            quads[lane] = Cell::from_mut(Block::quads_mut(&mut locals.blocks)).as_slice_of_cells();
        }
        for lane in 0..L::COUNT {
            // With one length for all, one bounds check serves every lane.
            quads[lane] = &quads[if lane < count { lane } else { 0 }][..quads[0].len()];
        }
        let mut pose =
            LanePose { lanes, rig, detail: *detail, quads, changed, written: Edited::NONE };
        change(&places, &mut pose);
        let written = pose.written;
        characters.iter_mut().for_each(|(locals, _)| locals.note_written(written));
        written.blocks
    }
}
