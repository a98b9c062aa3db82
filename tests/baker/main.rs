//! The baker, from glTF files to poses played by the runtime.

mod binding;
mod commands;
mod edits;
mod properties;
mod reading;
mod refusing;
mod sampling;
mod support;
