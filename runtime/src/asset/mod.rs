//! Cheap shared handles into a blob: the library, its rig and its clips.

mod blocks;
mod cell_set;
mod clip;
mod columns;
mod decode;
mod hierarchy;
mod layout;
mod library;
mod markers;
mod plan;
mod probes;
mod resample;
mod rest_pose;
mod retarget;
mod rig;
mod rig_pair;
mod root_delta;
mod routes;
mod still_node;
mod timing;

pub(crate) use blocks::{Block, BlockSet, QuadSet};
pub(crate) use cell_set::CellSet;
pub use clip::Clip;
pub(crate) use clip::ClipData;
pub(crate) use columns::Column;
pub(crate) use decode::{Decode, prefetch_clip};
pub(crate) use hierarchy::Hierarchy;
pub(crate) use layout::Layout;
pub(crate) use library::BlobId;
pub use library::Library;
pub use markers::Marker;
pub(crate) use markers::Side;
pub(crate) use plan::PackedPair;
pub use retarget::Retarget;
pub use rig::Rig;
pub(crate) use root_delta::ExactRootDelta;
pub use root_delta::RootDelta;
pub(crate) use routes::Route;
pub(crate) use timing::Moment;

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
