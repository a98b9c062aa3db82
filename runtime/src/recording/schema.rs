//! The sections of a recording. rkyv cannot evolve a type, so add a section and never edit one.

use rkyv::{Archive, Deserialize, Serialize};

use super::container::Tag;

/// A blob with a rig and the clips that were played.
pub(super) const BLOB: Tag = *b"BLOB";
pub(super) const SOURCE: Tag = *b"SRCE";
pub(super) const CLIP: Tag = *b"CLIP";
/// A `Vec<[f32; 4]>`: a weight for each cell of a pose.
pub(super) const MASK: Tag = *b"MASK";
/// A `Vec<bool>`: whether each node is dropped.
pub(super) const DETAIL: Tag = *b"DETL";
/// A machine's `Outline`.
pub(super) const GRAPH: Tag = *b"GRPH";
/// The `fades` of the outline just before it, if that has any.
pub(super) const FADES: Tag = *b"FADE";
pub(super) const NAMES: Tag = *b"NAME";
pub(super) const CHUNK: Tag = *b"CHNK";
pub(super) const CHARACTER: Tag = *b"CHAR";

/// A file that played clips were read from.
#[derive(Archive, Serialize, Deserialize, PartialEq)]
pub(super) struct Source {
    pub path: String,
    pub checksum: u32,
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Clip {
    pub blob: u32,
    pub index: u32,
    /// For rows that play on another rig: that rig's blob, and each cell's new place, scale and offset.
    pub routes: Option<(u32, Vec<Option<Route>>)>,
}

pub(super) type Route = (u32, f32, f32);

/// Those of a player's parameters.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Names {
    pub numbers: Vec<(String, u32)>,
    pub flags: Vec<String>,
}

/// Some steps, which need no others to be read.
#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Chunk {
    /// The sections that its records name by their places here.
    pub definitions: Vec<u32>,
    pub steps: u32,
    pub records: Vec<u8>,
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct Character {
    pub name: String,
    /// The blob that has its rig.
    pub rig: u32,
    /// In ticks. Earlier steps are there only because later ones build on them.
    pub start: i64,
    pub chunks: Vec<u32>,
}
