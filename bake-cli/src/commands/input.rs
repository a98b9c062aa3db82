//! Opens what a command is to look at: a blob, or a source that is baked in memory.

use std::io::Read;
use std::path::Path;

use animbake::{Clip, Library};

use super::warn;
use crate::bake::{ClipSettings, Plan, Rate, Settings, list_clips};
use crate::import::{Importer, Scene};
use crate::retarget::Retargeter;
use crate::{Error, ErrorKind};

/// A source is baked at its keys' own rates, so that what is shown is what the file holds.
pub fn open(path: &Path) -> Result<Library, Error> {
    match read_source(path)? {
        Some(scene) => bake(path, scene, Rate::Auto),
        None => Ok(Library::open(path)?),
    }
}

/// `None` for a file that is, or is meant to be, a blob.
pub fn read_source(path: &Path) -> Result<Option<Scene>, Error> {
    let mut magic = [0; 8];
    let mut read = || std::fs::File::open(path)?.read_exact(&mut magic);
    if !path.is_file() || read().is_ok() && magic == *b"ANIMBLOB" {
        return Ok(None);
    }
    let mut files = Vec::new();
    let mut importer = Importer::new(&[], &mut files);
    match importer.read(path) {
        Err(_) if path.extension().is_some_and(|extension| extension == "animblob") => Ok(None),
        scene => {
            warn(&importer.warnings);
            scene.map(Some)
        }
    }
}

pub fn bake(path: &Path, scene: Scene, rate: impl Into<Option<Rate>>) -> Result<Library, Error> {
    let all_clips = ClipSettings { fps: rate.into(), ..ClipSettings::default() };
    let settings = Settings { all_clips, ..Settings::default() };
    let plan = Plan::new(path, scene, &settings, &Retargeter::default(), &[]);
    Ok(Library::from_bytes(plan.map_err(|error| error.within(path.display()))?.bake()?.bytes)?)
}

/// The clip of that name or, without one, at `index`. `library` came from `path`.
pub fn choose(
    path: &Path,
    library: &Library,
    name: Option<&str>,
    index: usize,
) -> Result<Clip, Error> {
    let clips: Vec<Clip> = library.clips().collect();
    let unknown = |cause: &dyn std::fmt::Display| {
        let list = list_clips(&Vec::from_iter(clips.iter().map(Clip::name)));
        Error::new(ErrorKind::Usage, format_args!("{}: {cause}{list}", path.display()))
    };
    match (name, clips.len().checked_sub(1)) {
        (Some(name), _) => library.clip(name).map_err(|cause| unknown(&cause)),
        (None, None) => Err(Error::input(path, "it has no clips; bake some in")),
        (None, Some(last)) => (clips.get(index).cloned())
            .ok_or_else(|| unknown(&format_args!("there is no clip {index}; the last is {last}."))),
    }
}
