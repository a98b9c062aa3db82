//! Makes machines of the graphs that are stored in a blob.

mod machines;
mod modifiers;
mod parts;

#[cfg(feature = "writer")]
pub use {modifiers::check_modifier, parts::check_layer, parts::check_state};
