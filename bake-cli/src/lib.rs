//! Bakes glTF, FBX and BVH animation into blobs for the `animbake` runtime.

#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "the command's"))]

mod bake;
mod builder;
#[cfg(feature = "cli")]
mod commands;
mod error;
mod graph;
mod import;
#[doc(hidden)]
pub mod in_memory;
#[cfg(feature = "cli")]
mod picture;
mod pipeline;
#[cfg(feature = "cli")]
mod replay;
mod retarget;
mod run;
mod table;
mod toml_text;

pub use builder::{Bake, Outcome};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use commands::{Allocator, run_command_line};
pub use error::{Error, ErrorKind};
#[doc(hidden)]
pub use import::GltfContents;
pub use pipeline::public::*;
