//! The part of placing feet that remembers nothing, as the GPU does it.

use super::FootPlacement;
use super::planting::Planting;
use crate::modify::batch::Posed;
use crate::modify::kinds::node_edit::NodeEdit;
use crate::program::{Code, Words};
use crate::simd::One;

impl FootPlacement {
    /// Has its next run only find the footholds, and leave the pose as it is.
    pub(in crate::modify) fn leave_pose_to_gpu(&mut self) {
        self.memory.left.is_wanted = true;
    }

    /// Does to one character what that run has left.
    pub(in crate::modify) fn finish_as_gpu(&self, posed: &mut Posed) {
        let Some(hips) = self.memory.left.hips else { return };
        posed.with_lanes(One, |_, pose| {
            pose.set_translation(self.hips, hips);
            for (leg, planting) in self.body.legs.iter().zip(&self.memory.left.legs) {
                planting.apply(&leg.limb, pose);
            }
        });
    }

    /// Appends the ops that do so.
    #[inline]
    pub(in crate::modify) fn write_ops(&self, words: &mut Words) {
        let Some(hips) = self.memory.left.hips else { return };
        NodeEdit::replace(self.hips).translation(hips).write_op(words);
        let each = self.body.legs.iter().zip(&self.memory.left.legs);
        for (leg, Planting { target, bend, turn }) in each.filter(|own| own.1.target[0].is_finite())
        {
            words.op(Code::Plant, (bend[3] > 0.0).into(), |words| {
                words.push(leg.limb.joints().map(|node| node as u32));
                words.numbers(target);
                words.numbers(bend);
                words.numbers(turn);
            });
        }
    }
}
