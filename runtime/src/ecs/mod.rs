//! Components and the step, on hecs and rayon.

mod animator;
mod attachments;
mod chunk;
mod columns;
mod events;
mod hooks;
mod motions;
mod players;
mod poses;
mod reload;
mod root_motion;
mod shares;
mod snapshot;
mod workers;

pub use animator::Animator;
pub use attachments::{Attachment, BoundNode, SharedPose};
pub use events::{Event, Events};
pub use motions::public::*;
pub use poses::Ik;
pub use root_motion::RootMotion;
pub use snapshot::Snapshot;
