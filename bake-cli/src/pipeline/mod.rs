//! The manifest and its first draft, incremental builds, check and diff.

mod build;
mod cache;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod diff;
pub(crate) mod glitches;
#[cfg(feature = "cli")]
mod init;
#[cfg(feature = "cli")]
mod junit;
mod manifest;
mod script;
mod stamp;
#[cfg(feature = "cli")]
mod watch;

pub(crate) use build::{Build, BuildOptions};
#[cfg(feature = "cli")]
pub(crate) use check::Check;
#[cfg(feature = "cli")]
pub(crate) use diff::{ClipPair, Diff, Moment, Tolerance};
#[cfg(feature = "cli")]
pub(crate) use init::FirstManifest;
#[cfg(feature = "cli")]
pub(crate) use junit::junit;
#[cfg(feature = "cli")]
pub(crate) use manifest::schema::{manifest_schema, recipe_schema};
pub(crate) use manifest::{DEFAULT_NAME, Manifest, Recipe, same_path};
#[cfg(feature = "cli")]
pub(crate) use watch::Watch;

use animbake::{Clip, Pose, Time};

use crate::{Error, ErrorKind};

/// What the crate root exports from here.
pub(crate) mod public {
    pub use super::script::build;
}

/// Samples into a pose that was made for this clip's rig, which is all that could fail.
pub(crate) fn sample(pose: &mut Pose, clip: &Clip, time: Time) {
    pose.sample(clip, time).expect("the pose is of the clip's rig");
}

/// The kind with the highest exit code.
fn gravest(kinds: impl Iterator<Item = ErrorKind>) -> Option<ErrorKind> {
    kinds.max_by_key(|&kind| kind as u8)
}

/// Serialises what serde cannot, or not always: a path need not be UTF-8.
mod as_text {
    use serde::{Serialize, Serializer};

    pub fn path<S: Serializer>(path: &std::path::Path, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&path.display())
    }

    pub fn error<S: Serializer>(error: &Option<super::Error>, to: S) -> Result<S::Ok, S::Error> {
        error.as_ref().map(ToString::to_string).serialize(to)
    }
}
