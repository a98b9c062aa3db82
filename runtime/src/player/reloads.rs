//! What a player remembers of reloads, so that a rollback does not undo them.

use crate::asset::{BlobId, Library};

/// The reloads that a player has been through. Players that went through the same ones share it.
#[derive(Debug, Default)]
pub(crate) struct Reloads {
    pub count: u32,
    /// Each blob that was replaced and may still be in a snapshot: by which reload, and its latest successor.
    pub replaced: Vec<(BlobId, u32, Library)>,
}
