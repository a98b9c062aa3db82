//! Writes a bake's files.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::import::has_source_extension;
use crate::{Error, ErrorKind};

/// A file that is being written is `.animbake-`, so many random letters and digits, and `.tmp`.
const PREFIX: &str = ".animbake-";
const RANDOM: usize = 16;
const SUFFIX: &str = ".tmp";

/// Refuses to write over one of `inputs`, or over what looks like an artist's file.
pub(crate) fn check_not_an_input(output: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real));
    if is_input || has_source_extension(output) {
        let message = format_args!("{} is a source file; write to another path", output.display());
        return Err(Error::new(ErrorKind::Usage, message));
    }
    Ok(())
}

/// Replaces `path` with `bytes`, so that it is at every moment either the old file or the new one.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    remove_leftovers([path].into_iter());
    replace_file(path, bytes)
}

/// As [`write_atomically`], for a caller that writes many files and removes leftovers once.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(|cause| Error::io("write", path, cause))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Renaming over a device such as /dev/null would destroy it.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let (path, folder) = real_place(path);
    fs::create_dir_all(&folder)?;
    let (new, mut file) = create_locked(&folder)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    written.and_then(|()| fs::rename(&new, path)).inspect_err(|_| _ = fs::remove_file(&new))
}

/// The file that is written for `path`, and its folder. A link stays a link.
fn real_place(path: &Path) -> (PathBuf, PathBuf) {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("")).join(".");
    (path, folder.components().collect())
}

/// A new file in `folder`. The lock tells other processes that its writer is alive.
fn create_locked(folder: &Path) -> io::Result<(PathBuf, fs::File)> {
    loop {
        let random = RandomState::new().hash_one(std::process::id());
        let path = folder.join(format!("{PREFIX}{random:0RANDOM$x}{SUFFIX}"));
        // Made as any file is, so that the umask decides who may read it.
        let file = fs::File::create_new(&path)?;
        // Where a file system has no locks, nothing is taken for a leftover either.
        let _ = file.lock();
        // Another process may have removed it before it was locked.
        if path.try_exists()? {
            return Ok((path, file));
        }
    }
}

/// Removes what a killed process left half written beside any of `outputs`.
pub(crate) fn remove_leftovers<'a>(outputs: impl Iterator<Item = &'a Path>) {
    let is_ours = |name: &str| {
        let random = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX));
        random.is_some_and(|it| it.len() == RANDOM && it.bytes().all(|b| b.is_ascii_alphanumeric()))
    };
    let folders: BTreeSet<PathBuf> = outputs.map(|output| real_place(output).1).collect();
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_ours)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = fs::File::open(entry.path())
            && file.try_lock().is_ok()
        {
            // A leftover that cannot be removed harms no build.
            let _ = fs::remove_file(entry.path());
        }
    }
}
