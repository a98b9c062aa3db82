//! Transforms and matrices, and the arithmetic on them.
//!
//! This is not glam because any crate in a user's build can switch glam's arithmetic through
//! features, and results here must be the same bits everywhere.

pub(crate) mod affine;
mod bounds;
mod matrix;
pub(crate) mod quat;
mod real;
mod transform;
pub(crate) mod vec3;

pub use bounds::Bounds;
pub use matrix::Matrix;
pub(crate) use real::{Real, clamp_weight, lerp};
pub use transform::Transform;

pub(crate) type Vec3 = [f32; 3];
pub(crate) type Quat = [f32; 4];
/// Four numbers, which SIMD moves whole.
pub(crate) type Quad = [f32; 4];
