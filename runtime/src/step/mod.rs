//! The order of a step, its threads, attachments and snapshots, over any host.

mod animator;
mod attachments;
mod carriers;
mod events;
mod followers;
mod gpu;
mod hooks;
mod host;
mod motion_control;
mod motions;
mod pass;
mod pose_copies;
mod recorder;
mod snapshot;
mod stages;
mod table;
mod time_scale;
mod touched;
mod workers;

pub use animator::Animator;
pub use events::{Event, Events};
pub use followers::{Attachment, BoundNode, SharedPose};
pub use gpu::collect;
pub use host::Host;
pub use motion_control::MotionControl;
pub use motions::call;
pub use snapshot::Snapshot;
pub use table::{TABLES_AT_ONCE, Table, Tables};
pub use time_scale::TimeScale;
