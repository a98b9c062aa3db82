//! What a file system says of a file, which changes whenever the file is saved.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Longer than a tick of the coarsest file system's clock.
const SETTLING: Duration = Duration::from_millis(2100);

/// It is empty for a file that is missing. Times are since 1970.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    length: Option<u64>,
    modified: Option<Duration>,
    /// The inode and its change time, which a copy cannot carry over as it can `modified`.
    changed: Option<(u64, Duration)>,
}

pub(crate) type Stamps = BTreeMap<PathBuf, Stamp>;

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let Ok(file) = path.metadata() else { return Self::default() };
        let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { length: Some(file.len()), modified, changed: changed(&file) }
    }

    /// Whether any save from now on is sure to give another stamp.
    pub fn is_settled(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.changed.is_some_and(|(_, changed)| now.saturating_sub(changed) > SETTLING)
    }
}

#[cfg(unix)]
fn changed(file: &Metadata) -> Option<(u64, Duration)> {
    use std::os::unix::fs::MetadataExt;
    let seconds = u64::try_from(file.ctime()).ok().filter(|&seconds| seconds > 0)?;
    Some((file.ino(), Duration::new(seconds, file.ctime_nsec().try_into().ok()?)))
}

#[cfg(not(unix))]
fn changed(_: &Metadata) -> Option<(u64, Duration)> {
    None
}
