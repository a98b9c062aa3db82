//! Poses animbake's characters in compute shaders, on wgpu.
//!
//! Give a character [`animbake::OnGpu`], step as ever, and have a [`Crowd`] record its work into your encoder.
//! That leaves skinning matrices and morph weights in storage buffers, and reads nothing back.
//!
//! ```no_run
//! use animbake::{Animator, Time, hecs::World};
//! use animbake_gpu::{Crowd, wgpu};
//!
//! fn frame(world: &mut World, animator: &mut Animator, crowd: &mut Crowd, encoder: &mut wgpu::CommandEncoder) {
//!     animator.step(world, Time::hz(60));
//!     crowd.pose(world, encoder);
//!     for batch in crowd.batches() {
//!         // Bind `batch.buffer()`, and draw an instance for each of `batch.entities()`.
//!     }
//! }
//! ```

mod batch;
mod buffers;
mod crowd;
mod device;
mod pipelines;

pub use batch::{Batch, Location};
pub use crowd::{Crowd, Output};
pub use wgpu;
