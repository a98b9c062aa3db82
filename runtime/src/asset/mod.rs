//! Cheap shared handles into a blob: the library, its rig and its clips.

mod clip;
mod hierarchy;
mod library;
mod locals;
mod markers;
mod plan;
mod retarget;
mod rig;
mod travel;

pub use clip::Clip;
pub(crate) use clip::Cursor;
pub(crate) use hierarchy::Hierarchy;
pub use library::Library;
pub(crate) use locals::{Locals, Quad, QuadSet, Shape};
pub use markers::Marker;
pub(crate) use markers::Side;
pub use retarget::Retarget;
pub use rig::Rig;
pub use travel::RootDelta;
pub(crate) use travel::Stride;

/// A number that no other call returns, to tell shared things apart without comparing them.
pub(crate) fn unique_id() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}
