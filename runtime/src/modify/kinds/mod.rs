//! The list of modifiers. A new one needs its file, and its name here.

mod foot_placement;
mod ik_chain;
mod ik_goal;
mod look_at;
mod node_edit;
mod offload;
mod pose_override;
mod spring_chain;
mod turn_share;
mod two_bone;

pub use foot_placement::FootState;
pub(crate) use foot_placement::Treadmill;
pub use ik_chain::IkChainState;
pub(super) use offload::Needs;
pub use spring_chain::SpringState;

super::any::kinds! {
    node_edit::NodeEdit,
    ik_goal::IkGoal,
    ik_chain::IkChain,
    foot_placement::FootPlacement,
    pose_override::PoseOverride,
    spring_chain::SpringChain,
}
