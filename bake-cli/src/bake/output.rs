//! Writes a bake's files.

use std::collections::BTreeSet;
use std::fs;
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
    let mut builder = tempfile::Builder::new();
    let mut new =
        builder.prefix(PREFIX).rand_bytes(RANDOM).suffix(SUFFIX).make_in(folder, create_locked)?;
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

/// The file that is written for `path`, and its folder. A link stays a link.
fn real_place(path: &Path) -> (PathBuf, PathBuf) {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("")).join(".");
    (path, folder.components().collect())
}

/// The lock tells other processes that the file's writer is alive.
fn create_locked(path: &Path) -> io::Result<fs::File> {
    // Made as any file is, so that the umask decides who may read it.
    let file = fs::File::create_new(path)?;
    // Where a file system has no locks, nothing is taken for a leftover either.
    let _ = file.lock();
    // If another process removed it before it was locked, this error has another name tried.
    if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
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
