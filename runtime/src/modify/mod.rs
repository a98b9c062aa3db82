//! What changes a pose after blending: edits, IK, foot placement and spring bones.
//!
//! A modifier works on local transforms, with one character in each lane. It asks for the
//! model-space transforms of its own chain alone, since the matrices are made only afterwards.

mod any;
mod batch;
mod damping;
mod inspect;
mod kernel;
mod key;
mod kinds;
mod lane_pose;
mod modifiers;
mod offload;
mod solved;
mod targets;
mod trail;

pub(crate) use batch::Posed;
pub(crate) use damping::settle;
pub(crate) use kinds::{AnyModifier, Treadmill};
pub(crate) use modifiers::Modifiers;
pub use targets::{Target, TargetKind};

pub(crate) mod public {
    pub use super::inspect::{ModifierPreview, PlacedFoot, SpringCollider};
    pub use super::key::{ModifierHandle, ModifierKey};
    pub use super::kinds::public::*;
    pub use super::kinds::{FootState, IkChainState, Modifier, SpringState};
    pub use super::modifiers::Modifiers;
}
