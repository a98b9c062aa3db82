//! Runs programs on the CPU: decoding, blending, inertia, matrices and skins.
//!
//! A character is sampled with a node in each lane, so its speed does not depend on what any other
//! plays. The `batch_` files have a character in each lane, and are used only where that pays: for
//! the matrices of several that share a rig, and for the whole program of those that play the same clips.

mod batch_decode;
mod batch_matrices;
mod batch_sample;
mod blend;
mod evaluator;
mod inertia;
mod lane_blocks;
mod layers;
mod matrices;
mod model_space;
mod props;
mod requests;
mod scratch;

pub(crate) use batch_matrices::{BatchMatrices, InLanes};
pub(crate) use batch_sample::{BatchSample, are_alike};
pub(crate) use evaluator::{Evaluator, Part};
pub(crate) use props::{PropBatches, PropQueue};
