//! Puts one rig's clips on another, and mirrors clips.
//!
//! Each rig's body parts are found (`find`, `bone_map`), and it is stood in a reference pose
//! (`body`). The character's nodes are paired with the source's (`pairing`, `links`) and aimed along
//! them (`alignment`). Each frame's turns are then carried over (`transfer`, `planting`, `keys`).

mod alignment;
mod bind_pose;
mod body;
mod bone_map;
mod find;
mod humanoid;
mod keys;
mod label;
mod legs;
mod links;
mod matching;
mod mirror;
mod mismatch;
mod morphs;
mod options;
mod pairing;
mod planting;
mod retargeter;
mod sampling;
mod skeleton;
mod stance;
mod summary;
mod transfer;
mod twins;

pub(crate) use bone_map::BoneMap;
pub(crate) use mirror::Mirror;
pub(crate) use mismatch::warning as mismatch_warning;
pub(crate) use options::{PoseOffsets, ReferencePose};
pub(crate) use retargeter::Retargeter;
pub(crate) use summary::Summary;
