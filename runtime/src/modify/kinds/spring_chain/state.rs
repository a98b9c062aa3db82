//! What a spring chain keeps from step to step.

use crate::math::{Quad, Vec3};
use crate::modify::trail::Carry;
use crate::time::Time;

/// How a [`SpringChain`](crate::SpringChain) is swinging, to put in a save game. A snapshot has it already.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SpringState {
    /// Unless this is set, the chain starts from its pose.
    pub(super) is_swinging: bool,
    /// How long before its last run the last substep was, and how long ago that run is.
    pub(super) phase: Time,
    pub(super) waited: Time,
    /// Where the entity was at that run. The points below are from there, in the world's axes.
    pub(super) origin: Vec3,
    /// For each node and for the tip: where it was at the last substep, at the one before, and in the pose.
    pub(super) joints: Vec<[Quad; 3]>,
    /// Where the ends of each collider were. A chain with a centre has two pairs more: that node's
    /// origin, and its three axes.
    pub(super) colliders: Vec<[Quad; 2]>,
}

impl SpringState {
    pub(super) fn copy_from(
        &mut self,
        Self { is_swinging, phase, waited, origin, joints, colliders }: &Self,
    ) {
        (self.is_swinging, self.phase, self.waited, self.origin) =
            (*is_swinging, *phase, *waited, *origin);
        self.joints.clone_from(joints);
        self.colliders.clone_from(colliders);
    }

    pub(super) fn carry(&mut self, carry: &Carry) {
        self.origin = carry.point(self.origin);
        carry.turn(self.joints.as_flattened_mut());
        carry.turn(self.colliders.as_flattened_mut());
    }
}
