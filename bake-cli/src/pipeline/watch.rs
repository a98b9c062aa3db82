//! Waits for a build's files to change.
//!
//! It polls, because notifications miss changes on network drives and container mounts.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Build;
use super::manifest::Manifest;
use super::stamp::{Stamp, Stamps};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// Pauses this many times as long as a look takes keep a large project's watch to 5% of a core.
const PAUSE_PER_LOOK: u32 = 20;

/// The files of one manifest, as they stood before a build.
pub(crate) struct Watch {
    manifest: PathBuf,
    listed: Stamps,
    /// Buffers and outputs.
    others: Stamps,
}

impl Watch {
    /// Call this before the build reads the manifest.
    pub fn start(manifest: &Path) -> Self {
        let manifest = Manifest::locate(manifest);
        Self { listed: listed(&manifest), manifest, others: Stamps::new() }
    }

    pub fn add(&mut self, build: &Build) {
        for built in &build.assets {
            self.others.extend(built.inputs.clone());
            self.others.insert(built.output.clone(), Stamp::of(&built.output));
        }
    }

    /// Returns once something has changed and then held still, as an export takes a while.
    pub fn wait(self) {
        let start = (self.listed, self.others);
        let (mut before, mut pause) = (start.clone(), SHORTEST_PAUSE);
        loop {
            std::thread::sleep(pause);
            let began = Instant::now();
            let now = (listed(&self.manifest), stamps(start.1.keys()));
            pause =
                (began.elapsed() * PAUSE_PER_LOOK).clamp(SHORTEST_PAUSE, Duration::from_secs(2));
            if now != start && now == before {
                return;
            }
            before = now;
        }
    }
}

/// The manifest, and the files that it names or that its globs now match.
fn listed(path: &PathBuf) -> Stamps {
    let mut listed = stamps([path].into_iter());
    if let Ok(manifest) = Manifest::read(path) {
        listed.extend(stamps(manifest.assets.iter().flat_map(|asset| asset.listed_files())));
    }
    listed
}

fn stamps<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Stamps {
    files.map(|file| (file.clone(), Stamp::of(file))).collect()
}
