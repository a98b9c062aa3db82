//! The manifest, incremental builds, check and diff.

/// What the crate root exports from here.
pub(crate) mod public {}
