//! Puts one rig's motion on another. The baker and `Retarget` both do it here.
//!
//! Each rig's body parts are found (`find`, `matching`), and it is stood in a neutral pose (`neutral`,
//! `ease`, `body`). The character's nodes are paired with the source's (`pairing`, `links`) and aimed
//! along them (`alignment`). Each frame's turns are then carried over (`transfer`, `planting`, `keys`).
//! `comparison` says when none of that is needed.

#![cfg_attr(not(feature = "writer"), allow(dead_code, unused_imports, reason = "the baker's"))]

mod alignment;
mod bind_pose;
mod body;
mod comparison;
mod contacts;
mod ease;
mod find;
mod geometry;
mod humanoid;
mod keys;
mod label;
mod legs;
mod links;
mod matching;
mod method;
mod neutral;
mod pairing;
mod planting;
mod skeleton;
mod smoothing;
mod stance;
mod track;
mod transfer;

pub use body::{Body, lowest};
pub use comparison::{Comparison, Usage};
pub use geometry::{DAffine3, DMat3, DQuat, DVec3, arc};
pub use humanoid::{BodyPart, Humanoid, Limb, Side};
pub use keys::{Feet, NodeTracks, tracks};
pub use label::{Label, Word, with_sides_exchanged};
pub use matching::{Match, probe_times};
pub use method::{Character, Source, Unmatched};
pub use neutral::{Hints, Neutral};
pub use skeleton::{Local, Placed, Skeleton};
pub use stance::nearest_axis;
pub use track::Track;
pub use transfer::Transfer;
