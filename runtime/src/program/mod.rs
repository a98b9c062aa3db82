//! All that deciding hands to computing, as plain data.
//!
//! A player writes a short list of ops and reads no pose. Whatever runs them reads no player.

mod inertia;
mod op;
mod programs;
mod words;

pub(crate) use inertia::{Inertia, OldPose, PoseOffset, Request};
pub(crate) use op::{Mode, Op, Shares};
pub(crate) use programs::{Holds, Program, Programs, recycle};
pub(crate) use words::{Code, Words};
