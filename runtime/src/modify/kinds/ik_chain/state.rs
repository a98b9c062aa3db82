//! What a chain keeps from step to step, as plain data.

use super::super::turn_share::{Seam, is_unit};
use super::solver::{Aim, Joint};
use crate::math::Quat;
use crate::modify::kernel::LONGEST_WAIT;
use crate::time::Time;

const VERSION: u32 = 1;

/// How an [`IkChain`](crate::IkChain) is bent, to put in a save game. A snapshot has it already.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct IkChainState {
    version: u32,
    /// What it last aimed at and how long ago, unless it is to start from its pose.
    last: Option<(Aim, Time)>,
    /// Each joint's turn, and the share of it that shows.
    joints: Vec<(Quat, Seam)>,
}

impl IkChainState {
    pub(super) fn new(last: Option<(Aim, Time)>, joints: &[Joint]) -> Self {
        // The turns of a run that went wrong may be NaN, which JSON cannot hold.
        let joints = joints.iter().filter(|_| last.is_some());
        Self { version: VERSION, last, joints: joints.map(|own| (own.turn, own.shown)).collect() }
    }

    /// Copies it into `joints` if it fits, and gives what it last aimed at.
    pub(super) fn load(&self, joints: &mut [Joint]) -> Option<(Aim, Time)> {
        let is_sound = self.joints.iter().all(|(turn, shown)| is_unit(*turn) && shown.is_sound());
        if self.version != VERSION || self.joints.len() != joints.len() || !is_sound {
            return None;
        }
        for (joint, &(turn, shown)) in joints.iter_mut().zip(&self.joints) {
            joint.turn = turn;
            joint.shown = shown;
        }
        self.last.filter(|(_, waited)| (Time::ZERO..=LONGEST_WAIT).contains(waited))
    }
}
