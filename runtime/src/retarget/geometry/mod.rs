//! Vectors, rotations and matrices in 64-bit floats, whose results are the same bits on every host.
//!
//! A pose passes through model space and back, and 32 bits would leave noise in tracks that are still.

mod affine;
mod quat;
mod vector;

pub use affine::{DAffine3, DMat3};
pub use quat::{DQuat, arc, twist};
pub use vector::DVec3;
