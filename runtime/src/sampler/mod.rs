//! From players to poses, skins and props, with no ECS.

mod batch;
mod chain;
mod job;
mod one_pose;
mod order;
mod props;
mod queue;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
mod sampler;

pub(crate) use chain::{ChainSampler, SCRATCH};
pub(crate) use job::Character;
pub(crate) use queue::Queue;
pub use sampler::Sampler;
