//! Serves the requests that starting an inertial transition leaves, by reading the poses on either side.

use std::ops::Range;

use super::inertia::{Measure, carry_on};
use super::layers::Layers;
use crate::asset::{Block, BlockSet, Rig};
use crate::pose::Locals;
use crate::program::{Inertia, OldPose, Request};
use crate::simd::Simd;

/// Room for the old pose now and a moment later, and then the same for the new.
#[derive(Default)]
pub(super) struct Measured {
    poses: [Locals; 4],
    /// The fingerprint of the rig that they are of.
    rig: Option<u64>,
}

impl Measured {
    fn of(&mut self, rig: &Rig) -> &mut [Locals; 4] {
        if self.rig != Some(rig.fingerprint()) {
            self.rig = Some(rig.fingerprint());
            self.poses.iter_mut().for_each(|pose| pose.reset(rig));
        }
        &mut self.poses
    }

    /// Grows to be as large as `other`.
    pub fn match_size(&mut self, other: &Self) {
        self.poses.iter_mut().zip(&other.poses).for_each(|(own, other)| own.match_size(other));
    }
}

/// Measures the offset of each transition that has started since the last call.
#[inline(never)]
pub(super) fn serve(
    simd: Simd,
    rig: &Rig,
    inertia: &mut Inertia,
    measured: &mut Measured,
    scratch: &mut Vec<Block>,
) {
    let Inertia { offsets, requests, programs, given } = &mut *inertia;
    for Request { slot, old, new, pace } in requests.iter() {
        let poses = measured.of(rig);
        let mut read = |ops: [&Range<usize>; 2], [now, then]: [&mut Locals; 2]| {
            for (ops, pose) in ops.into_iter().zip([&mut *now, then]) {
                let program = programs.program(ops.clone());
                Layers { simd, program, offsets, rig, wanted: BlockSet::ALL }.run(scratch, pose);
            }
            // A track that steps has no speed.
            let clips = programs.program(ops[1].clone()).samples();
            for track in clips.flat_map(|(clip, ..)| &clip.plan().stepped) {
                let quad = track.cell / 4;
                then.quads_mut([quad])[quad] = now.quads()[quad];
            }
        };
        let [old_now, old_then, new_now, new_then] = &mut *poses;
        match old {
            OldPose::Ahead(ops) => read(ops.each_ref(), [old_now, old_then]),
            OldPose::Behind([now, before, later]) => {
                read([now, before], [old_now, new_then]);
                read([now, later], [old_now, old_then]);
                carry_on(rig.layout(), [new_then, old_now], old_then);
            }
            OldPose::Given => {
                [&mut *old_now, old_then].into_iter().for_each(|pose| pose.copy_from(given))
            }
        }
        read(new.each_ref(), [new_now, new_then]);
        simd.run(Measure { rig, poses, pace: *pace, offset: &mut offsets[*slot] });
    }
    inertia.forget_requests();
}
