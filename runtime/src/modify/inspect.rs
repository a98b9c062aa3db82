//! Reads modifiers without changing them, for hosts and for debug drawing.

use std::fmt;

use super::batch::{self, Posed};
use super::kernel::LaneModifier;
use super::kinds::public::{FootPlacement, IkChain, IkGoal, SpringChain};
use super::modifiers::Modifiers;
use crate::math::Transform;
use crate::pose::{Pose, Stage};
use crate::simd::Simd;

impl IkGoal {
    /// The node that reaches or looks.
    pub fn end(&self) -> usize {
        self.end as usize
    }

    /// The knee or the elbow of two bones. A look-at has none.
    pub fn middle(&self) -> Option<usize> {
        self.middle_and_space()[0]
    }

    /// The node that was given to [`in_space_of`](Self::in_space_of).
    pub fn space(&self) -> Option<usize> {
        self.middle_and_space()[1]
    }
}

impl IkChain {
    /// The node that reaches.
    pub fn end(&self) -> usize {
        self.end
    }
}

/// One foot of a [`FootPlacement`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedFoot {
    /// Its ankle.
    pub node: usize,
    /// Whether its lock holds it or, with no locks, whether the clips have it on the floor.
    pub is_planted: bool,
}

impl FootPlacement {
    /// Its feet as it last left them, for an entity that stands at `place`.
    pub fn feet(&self, place: &Transform) -> impl Iterator<Item = PlacedFoot> + use<'_> {
        self.stances(*place).map(|(node, is_planted)| PlacedFoot { node, is_planted })
    }
}

/// A capsule that a [`SpringChain`] keeps out of. A sphere's ends are the same.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpringCollider {
    /// The node whose space it is in.
    pub node: usize,
    /// The ends of its axis.
    pub ends: [[f32; 3]; 2],
    /// Its radius.
    pub radius: f32,
}

impl SpringChain {
    /// Its spheres and capsules.
    pub fn colliders(&self) -> impl Iterator<Item = SpringCollider> {
        self.capsules().map(|(node, ends, radius)| SpringCollider { node, ends, radius })
    }
}

/// Shows the closure of [`step_with`](crate::Animator::step_with) what modifiers are about to make of a
/// pose, so that one character can reach for another's hand with no lag.
///
/// It works on copies, and allocates nothing while it is used for one character.
#[derive(Default)]
pub struct ModifierPreview {
    pose: Option<Pose>,
    modifiers: Modifiers,
}

impl ModifierPreview {
    /// `pose` after `modifiers`, for an entity at `place`. If they have run already, it is `pose` itself.
    pub fn of<'a>(
        &'a mut self,
        pose: &'a Pose,
        modifiers: &Modifiers,
        place: &Transform,
    ) -> &'a Pose {
        if pose.stage != Stage::Sampled {
            return pose;
        }
        self.pose.take_if(|own| own.rig != pose.rig);
        let copy = self.pose.get_or_insert_with(|| Pose::new(&pose.rig));
        pose.copy_locals_to(&mut copy.locals);
        copy.detail.clone_from(&pose.detail);
        copy.note_edit();
        self.modifiers.clone_from(modifiers);

        let place = &place.turned(pose.is_turned);
        let characters = [(&mut copy.locals, place)].into_iter().collect();
        let mut posed = Posed { rig: &pose.rig, detail: pose.detail.as_ref(), characters };
        self.modifiers.apply_unsimulated(Simd::default(), &mut posed);
        for index in 0.. {
            let Some(chain) = self.modifiers.get_mut::<SpringChain>(index) else { break };
            if chain.node(&pose.rig).is_some() {
                batch::apply(Simd::default(), &mut [chain], &mut posed);
            }
        }
        drop(posed);
        copy
    }
}

impl fmt::Debug for ModifierPreview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModifierPreview").finish_non_exhaustive()
    }
}
