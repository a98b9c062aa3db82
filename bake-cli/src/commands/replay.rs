//! `animbake replay`.

use std::fmt;
use std::path::{Path, PathBuf};

use animbake::Library;
use animbake::replay::{Recording, Source};
use serde::Serialize;

use super::{Output, warn};
use crate::bake::{check_not_an_input, write_atomically};
use crate::replay::{Page, Summary};
use crate::table::count;
use crate::{Error, ErrorKind};

/// Makes a page that steps through a recording, and tells why each character did what it did
#[derive(clap::Args)]
pub struct Args {
    /// A file from `Animator::save_recording` or `animbake run --record`
    recording: PathBuf,
    /// The HTML file to write; beside the recording by default
    #[arg(short, long, value_name = "PAGE.html")]
    output: Option<PathBuf>,
    /// Leave out the steps before this time, in seconds
    #[arg(long, value_name = "S")]
    from: Option<f64>,
    /// Leave out the steps after this time
    #[arg(long, value_name = "S")]
    to: Option<f64>,
}

#[derive(Serialize)]
struct Report {
    output: String,
    characters: Vec<Summary>,
    warnings: Vec<String>,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let path = &args.recording;
    let output = args.output.unwrap_or_else(|| path.with_extension("html"));
    let times = args.from.unwrap_or(0.0)..=args.to.unwrap_or(f64::INFINITY);
    if times.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "--from must be a time no later than --to"));
    }
    let recording = read(path)?;
    let blobs = recording.sources.iter().map(|source| find(source, path));
    let blobs: Vec<Option<PathBuf>> = blobs.collect();
    let inputs = Vec::from_iter(blobs.iter().flatten().chain([path]).cloned());
    check_not_an_input(&output, &inputs)?;

    let changed = recording.sources.iter().zip(&blobs).filter_map(|(source, blob)| {
        let blob = blob.as_ref().filter(|blob| !Library::open(blob).is_ok_and(|now| source.is(&now)))?;
        Some(format!(
            "the blob {} has changed since this was recorded; the page shows the clips and graphs as they were",
            blob.display()
        ))
    });
    let warnings: Vec<String> = changed.collect();
    let title = path.file_name().unwrap_or_default().to_string_lossy();
    let page = Page::new(&title, &warnings, &recording, &times)
        .map_err(|error| error.within(path.display()))?;
    write_atomically(&output, page.html().as_bytes())?;
    warn(&warnings);
    out.print(&Report {
        output: output.display().to_string(),
        characters: page.summaries(),
        warnings,
    })
}

fn read(path: &Path) -> Result<Recording, Error> {
    // A pipe or a device might never end.
    let bytes = std::fs::metadata(path).and_then(|file| match file.is_file() {
        true => std::fs::read(path),
        false => Err(std::io::Error::other("it is not a regular file")),
    });
    let bytes = bytes.map_err(|cause| Error::io("read", path, cause))?;
    Recording::from_bytes(&bytes).map_err(|problem| Error::input(path, problem))
}

/// The game may have run in the recording's folder or in this one. A blob that is in neither is not needed.
fn find(source: &Source, recording: &Path) -> Option<PathBuf> {
    let places = [recording.parent()?.join(&source.path), PathBuf::from(&source.path)];
    places.into_iter().find(|place| place.is_file())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Summary { name, steps, from, to, glitches } in &self.characters {
            writeln!(f, "{name:?}: {} from {from:.3} s to {to:.3} s", count(*steps, "step"))?;
            for glitch in glitches.iter().take(10) {
                let (time, kind, node) = (glitch.time, glitch.kind, &glitch.node);
                writeln!(f, "  {time:8.3} s  {kind} of {:.3} at {node:?}", glitch.distance)?;
            }
            if glitches.len() > 10 {
                writeln!(f, "  and {} more", glitches.len() - 10)?;
            }
        }
        writeln!(f, "wrote {}", self.output)
    }
}
