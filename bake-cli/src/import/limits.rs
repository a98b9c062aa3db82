//! How large an input may be. `docs/import.md` states these.

use crate::Error;
use crate::error::refuse;

/// The most that a GLB's header can say.
pub const FILE_BYTES: u64 = u32::MAX as u64;
/// Buffers read, and keys and matrices decoded, for one asset.
pub const DECODED_BYTES: u64 = 8 << 30;
/// The numbers of one accessor that has no buffer view, and so costs its file nothing.
pub const VIEWLESS_NUMBERS: u64 = 1 << 26;
pub const NODES: u64 = 200_000;
pub const DEPTH: u64 = 10_000;
/// Morph weights and components of named tracks in one rig.
pub const FLOATS: u64 = 1_000_000;
pub const CLIPS: u64 = 100_000;
/// A hundred hours.
pub const SECONDS: f64 = 360_000.0;
/// In one clip.
pub const FRAMES: u64 = 4_000_000;
/// The keys that are worked out from one FBX or BVH file, or by retargeting one file.
pub const MADE_KEYS: u64 = 100_000_000;
/// The memory that reading an FBX file may take: so much, and so much more for each of its bytes.
#[cfg(feature = "fbx")]
pub const FBX_MEMORY: u64 = 512 << 20;
#[cfg(feature = "fbx")]
pub const FBX_MEMORY_A_BYTE: u64 = 64;
/// The vertices, triangles, influences and morph offsets that a preview draws.
pub const MESH_ELEMENTS: u64 = 20_000_000;
/// The rig's tracks times the number of clips.
pub const CLIP_TRACKS: u64 = 30_000_000;
/// The rig's tracks times the frames of all clips, which bounds the time that a bake takes.
pub const TRACK_FRAMES: u64 = 2_000_000_000;
/// The same for moving tracks alone, which bounds its memory.
pub const MOVING_TRACK_FRAMES: u64 = 250_000_000;

/// Refuses a `count` of `what` that is past `limit`.
pub fn check(what: &str, count: u64, limit: u64, mend: &str) -> Result<(), Error> {
    if count > limit {
        refuse!("{count} {what} pass the limit of {limit}; {mend}");
    }
    Ok(())
}

/// Refuses a file whose clips have too many `tracks` in all.
pub fn check_clip_tracks(tracks: u64) -> Result<(), Error> {
    check("tracks in all clips", tracks, CLIP_TRACKS, "split the file")
}
