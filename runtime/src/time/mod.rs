//! The one clock that clips, motions and states share.

mod ease;
mod playhead;
mod repeat;
mod ticks;

pub use ease::Ease;
pub(crate) use playhead::{Playhead, Speed};
pub use repeat::Repeat;
pub use ticks::{Time, secs};
