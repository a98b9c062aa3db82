//! A character's data: its pose and skin, and the masks and details that choose parts of its rig.

mod detail;
mod empty;
mod locals;
mod mask;
mod matrices;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
mod pose;
mod skin;

pub use detail::Detail;
pub(crate) use locals::{Edited, Locals};
pub use mask::Mask;
pub(crate) use mask::MaskData;
pub use pose::Pose;
pub(crate) use pose::Stage;
pub use skin::Skin;
