//! What a manifest says of the poses that retargeting starts from and adds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The file that holds the neutral pose of the clip files' skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReferencePose(PathBuf);

/// Turns that are added to every retargeted pose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PoseOffsets(BTreeMap<String, f32>);

impl ReferencePose {
    /// The files that it names.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.0)
    }

    /// The same, for a manifest to make them lead from its folder.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        std::iter::once(&mut self.0)
    }
}
