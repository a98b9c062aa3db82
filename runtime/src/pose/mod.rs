//! Poses, and the kernels that compute them: pure functions over the caller's buffers.

mod alone;
mod batch;
mod blend;
mod buffer;
mod detail;
mod evaluate;
mod ik;
mod job;
mod lanes;
mod mask;
mod op;
mod prefetch;
mod prop;
mod sample;
mod scratch;
mod simd;
mod single;
mod skin;
mod targets;
mod together;
mod union;
mod vectors;
mod walk;

pub(crate) use batch::Batcher;
pub use buffer::Pose;
pub use detail::Detail;
pub use ik::IkGoal;
pub(crate) use job::{Decision, Job};
#[cfg(feature = "ecs")]
pub(crate) use lanes::MOST_LANES;
pub use mask::Mask;
pub(crate) use mask::unit;
pub(crate) use op::{Mode, Op, Role};
#[cfg(feature = "ecs")]
pub(crate) use prefetch::prefetch_lines;
pub use simd::Simd;
pub use skin::Skin;
