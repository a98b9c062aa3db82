//! Writes a bake's files.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind};

/// Refuses to write over one of `inputs`, or over what looks like an artist's file.
pub(crate) fn check_not_an_input(output: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    let is = |kind: &str| output.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real));
    if is_input || is("glb") || is("gltf") {
        let message = format_args!("{} is a source file; write to another path", output.display());
        return Err(Error::new(ErrorKind::Usage, message));
    }
    Ok(())
}

/// Replaces `path` with `bytes`, so that it is at every moment either the old file or the new one.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(|cause| Error::io("write", path, cause))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Renaming over a device such as /dev/null would destroy it.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    // A link stays a link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made as any file is, so that the umask decides who may read it.
    let create = |path: &Path| fs::File::create_new(path);
    let mut new =
        tempfile::Builder::new().prefix(".animbake-").suffix(".tmp").make_in(folder, create)?;
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

/// A Make rule that says `target` depends on `inputs`. Ninja reads it too.
pub(crate) fn depfile(target: &Path, inputs: &[PathBuf]) -> Result<String, Error> {
    let mut text = escape(target)? + ":";
    for input in inputs {
        text = text + " " + &escape(input)?;
    }
    Ok(text + "\n")
}

fn escape(path: &Path) -> Result<String, Error> {
    let unwritable = |c: char| c.is_control() || ";|=".contains(c) || c == '\\' && !cfg!(windows);
    let Some(name) = path.to_str().filter(|name| !name.contains(unwritable)) else {
        let message = format_args!("{path:?} cannot be written in a depfile; rename it");
        return Err(Error::new(ErrorKind::Input, message));
    };
    let mut escaped = String::new();
    for c in name.chars() {
        match c {
            '\\' => escaped.push('/'),
            '$' => escaped.push_str("$$"),
            ' ' | '#' => escaped.extend(['\\', c]),
            ':' if !cfg!(windows) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    Ok(escaped)
}
