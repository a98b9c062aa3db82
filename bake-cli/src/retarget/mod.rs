//! Puts the clips of other files on a character, and mirrors clips.
//!
//! `clip_files` binds the files of the character's own skeleton, and `retargeter` takes the others by
//! their `routes`. The method itself is the runtime's, which `rigs`, `sampling` and `curves` feed.

mod bone_map;
mod clip_files;
mod curves;
mod fit;
mod kinds;
mod mirror;
mod options;
mod reference;
mod retargeter;
mod rigs;
mod routes;
mod sampling;
mod summary;
mod twins;
mod unmatched;

pub(crate) use bone_map::BoneMap;
pub(crate) use clip_files::ClipFiles;
pub(crate) use fit::{Fit, fit};
pub(crate) use mirror::Mirror;
pub(crate) use options::{PoseOffsets, ReferencePose};
pub(crate) use retargeter::Retargeter;
pub(crate) use summary::Summary;
