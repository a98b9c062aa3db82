//! Finds the source files that a manifest's path or glob names.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::import::{GLTF_EXTENSIONS, has_source_extension};
use crate::{Error, ErrorKind};

/// Case is ignored, so that every system finds the same files.
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

pub struct Match {
    pub path: PathBuf,
    /// For a glob, the part of the path after its fixed folders.
    pub below_base: Option<PathBuf>,
    /// Whether it is no glTF, and the glob does not name its format. It may be the file that a glTF
    /// was exported from, so it gives way to whatever else would take its place.
    pub gives_way: bool,
}

impl Match {
    pub fn literal(folder: &Path, written: &str) -> Self {
        Self { path: folder.join(written), below_base: None, gives_way: false }
    }

    /// Fills `{name}` and `{path}` in an output. What they bring in is not filled again.
    pub fn fill(&self, output: &str) -> String {
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let below = self.below_base.as_ref().map(|below| below.with_extension(""));
        let path = below.as_ref().map_or(name.clone(), |below| below.to_string_lossy());
        let pieces = output.split("{path}").map(|piece| piece.replace("{name}", &name));
        pieces.collect::<Vec<_>>().join(&path)
    }
}

/// The fixed folders and the rest of a glob. A file that exists is no glob, whatever its name.
fn split<'a>(folder: &Path, written: &'a str) -> Option<(PathBuf, &'a str)> {
    let wildcard = written.find(['*', '?', '['])?;
    let (base, rest) = written.split_at(written[..wildcard].rfind('/').map_or(0, |at| at + 1));
    (!folder.join(written).exists()).then(|| (folder.join(base), rest))
}

/// The folders that Cargo should watch for new matches of `written`.
///
/// Cargo watches all that lies under a folder. One that holds a crate or the build's own outputs
/// would never be up to date, so only the other folders in it are watched.
pub fn folders_to_watch(folder: &Path, written: &str, outputs: &Path) -> Vec<PathBuf> {
    let Some((base, rest)) = split(folder, written) else { return Vec::new() };
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let outputs = real(outputs);
    let is_built_in = |folder: &Path| {
        let marks = ["Cargo.toml", "CACHEDIR.TAG"];
        outputs.starts_with(real(folder)) || marks.iter().any(|mark| folder.join(mark).exists())
    };
    let base = base.join(".");
    if !is_built_in(&base) {
        return vec![base];
    }
    let entries = base.read_dir().into_iter().flatten().flatten().filter(|_| rest.contains('/'));
    let is_own = |name: &[u8]| name.starts_with(b".") || name == b"target";
    let paths = entries
        .filter(|entry| !is_own(entry.file_name().as_encoded_bytes()))
        .map(|entry| entry.path());
    paths.filter(|path| path.is_dir() && !is_built_in(path)).collect()
}

/// The files that `written` names, in order of path.
pub fn expand(folder: &Path, written: &str) -> Result<Vec<Match>, Error> {
    let Some((base, rest)) = split(folder, written) else {
        return Ok(vec![Match::literal(folder, written)]);
    };
    let refuse = |cause: &str| Error::new(ErrorKind::Input, format_args!("{written:?} {cause}"));
    let pattern = Pattern::new(rest).map_err(|e| refuse(&format!("is not a glob: {}", e.msg)))?;
    let depth = (!rest.contains("**")).then(|| rest.matches('/').count());
    let mut found = if base.join(".").is_dir() { files_in(&base, depth)? } else { Vec::new() };
    found.retain(|below| {
        has_source_extension(below) && pattern.matches_with(&below.to_string_lossy(), OPTIONS)
    });
    if found.is_empty() {
        return Err(refuse(
            "matches no glTF, FBX or BVH file; paths lead from the manifest's folder",
        ));
    }
    let matched = |below: PathBuf| {
        let extension = below.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named = rest.to_lowercase().ends_with(&format!(".{extension}"));
        let gives_way = !is_named && !GLTF_EXTENSIONS.contains(&&*extension);
        Match { path: base.join(&below), below_base: Some(below), gives_way }
    };
    Ok(found.into_iter().map(matched).collect())
}

/// The paths from `base` of the files down to `depth` more folders, or all the way, in order.
pub fn files_in(base: &Path, depth: Option<usize>) -> Result<Vec<PathBuf>, Error> {
    let folder = base.join(".");
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|cause| Error::io("list", &folder, cause))?;
    // Among hidden files are the `._name.glb` that macOS leaves on shared drives.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(DirEntry::file_name);

    let mut files = Vec::new();
    for entry in entries {
        let name = PathBuf::from(entry.file_name());
        let path = base.join(&name);
        // Links may lead anywhere, so they are followed only to a fixed depth. A broken one is
        // reported when it is read, if it matches at all.
        if !path.is_dir() || depth.is_none() && path.is_symlink() {
            files.push(name);
        } else if depth != Some(0) {
            let below = files_in(&path, depth.map(|depth| depth - 1))?;
            files.extend(below.iter().map(|below| name.join(below)));
        }
    }
    Ok(files)
}
