//! Graph files: reads them, checks every name in them against a blob, and gives their stored form.

mod condition;
#[cfg(feature = "cli")]
pub(crate) mod describe;
mod file;
pub(crate) mod forms;
mod layers;
mod lint;
mod logic;
mod machines;
mod matching;
mod modifiers;
mod scope;
mod states;
pub(crate) mod written;

pub(crate) use condition::is_name;
pub(crate) use file::GraphFile;
pub(crate) use scope::{MOST_FLAGS, unknown};
