//! Cheap shared handles into a blob: the library, its rig and its clips.

mod clip;
mod hierarchy;
mod library;
mod live;
mod locals;
mod markers;
mod plan;
mod retarget;
mod rig;
mod timing;
mod travel;

pub use clip::Clip;
pub(crate) use hierarchy::{Hierarchy, Visit};
pub(crate) use library::BlobId;
pub use library::Library;
pub(crate) use live::{LiveSet, Work};
pub(crate) use locals::{Locals, Quad, Shape};
pub use markers::Marker;
pub(crate) use markers::Side;
pub(crate) use plan::Channel;
pub use retarget::Retarget;
pub use rig::Rig;
pub use travel::RootDelta;
pub(crate) use travel::Stride;

/// For hashes that stand for their contents. Its key is random, so no file can force a collision.
pub(crate) fn hasher() -> impl std::hash::Hasher {
    static KEY: std::sync::LazyLock<std::hash::RandomState> =
        std::sync::LazyLock::new(Default::default);
    std::hash::BuildHasher::build_hasher(&*KEY)
}

/// A number that no other call returns, to tell shared things apart without comparing them.
pub(crate) fn unique_id() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}
