//! Bakes from files that the caller reads, for an engine's asset server.
//!
//! It is for bevy_animbake alone, and outside the compatibility promise.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::bake::{Plan, Settings};
use crate::import::Importer;
use crate::pipeline::Recipe;

/// How far a bake has got.
#[derive(Debug)]
pub enum Progress {
    /// It is done.
    Baked {
        /// The blob.
        blob: Vec<u8>,
        /// What was odd but not fatal.
        warnings: Vec<String>,
        /// What was mended or decided on the user's behalf.
        notes: Vec<String>,
    },
    /// Add this file, and ask again. The caller may then read files in its own way, even asynchronously.
    Needs(PathBuf),
}

/// Bakes `path`, which is a source or else a recipe that ends in `.animbake`. It opens no file.
pub fn bake(path: &Path, files: &BTreeMap<PathBuf, Vec<u8>>) -> Result<Progress, Error> {
    let Some(bytes) = files.get(path) else { return Ok(Progress::Needs(path.to_owned())) };
    if path.extension().is_none_or(|extension| extension != "animbake") {
        return bake_source(path, &Settings::default(), files);
    }
    let recipe = Recipe::parse(path, bytes)?;
    bake_source(&recipe.source, &recipe.settings, files).map_err(|error| recipe.place(error))
}

fn bake_source(
    source: &Path,
    settings: &Settings,
    files: &BTreeMap<PathBuf, Vec<u8>>,
) -> Result<Progress, Error> {
    let mut tried = Vec::new();
    let importer = Importer { given: Some(files), ..Importer::new(&[], &mut tried) };
    let plan = Plan::import(importer, source, settings);
    if let Some(missing) = tried.into_iter().find(|file| !files.contains_key(file)) {
        return Ok(Progress::Needs(missing));
    }
    let baked = plan?.bake()?;
    baked.report.check_budgets()?;
    let notes = baked.report.all_notes().map(str::to_owned).collect();
    Ok(Progress::Baked { blob: baked.bytes, warnings: baked.report.warnings, notes })
}
