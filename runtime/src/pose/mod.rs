//! Poses, and the kernels that compute them: pure functions over the caller's buffers.

mod alone;
mod batch;
mod blend;
mod buffer;
mod detail;
mod evaluate;
mod ik;
mod lanes;
mod mask;
mod model;
mod op;
mod prop;
mod sample;
mod scratch;
mod simd;
mod skin;
mod union;
mod vectors;

pub(crate) use batch::{Batcher, Job};
pub use buffer::Pose;
pub use detail::Detail;
pub use ik::IkGoal;
pub use mask::Mask;
pub(crate) use mask::unit;
pub(crate) use op::{Mode, Op, Role};
pub(crate) use prop::Prop;
pub use simd::Simd;
pub use skin::Skin;
