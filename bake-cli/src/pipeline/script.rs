//! A manifest's build, for a `build.rs`.

use std::path::Path;

use super::{Build, BuildOptions, Manifest};
use crate::{Error, Outcome};

/// Bakes every asset of a manifest as `animbake build` does, but with its outputs under
/// `output_folder`. Nothing is written beside the manifest.
///
/// The outcome's inputs include the manifest and the folders that its globs search, but never a
/// crate's own folder, which changes with every build.
///
/// ```no_run
/// let outcome = animbake_cli::build("animbake.toml", std::env::var("OUT_DIR")?)?;
/// for input in outcome.inputs() {
///     println!("cargo::rerun-if-changed={}", input.display());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn build(
    manifest: impl AsRef<Path>,
    output_folder: impl AsRef<Path>,
) -> Result<Outcome, Error> {
    let manifest =
        Manifest::read_into(&Manifest::locate(manifest.as_ref()), output_folder.as_ref())?;
    let build = Build::run(&manifest, BuildOptions::default(), |_| {});
    build.verdict()?;
    let mut inputs = manifest.searched_folders();
    inputs.insert(manifest.path);
    inputs.extend(build.assets.iter().flat_map(|built| built.inputs.keys().cloned()));
    let notes = build.assets.iter().flat_map(|built| built.notes.clone()).collect();
    Ok(Outcome {
        inputs: inputs.into_iter().collect(),
        warnings: build.warnings().collect(),
        notes,
    })
}
