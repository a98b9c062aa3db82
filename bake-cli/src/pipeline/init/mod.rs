//! Writes a first manifest from what a folder holds.

mod clips;
mod grouping;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::manifest::files_in;
use crate::Error;
use crate::bake::Settings;
use crate::import::has_source_extension;
use clips::Guesses;
use grouping::{Group, SourceFile};

const HEADING: &str = "\
# `animbake build` bakes these assets, and `animbake check` guards them in CI.
# Loops, root motion and feet are guesses: see each with `animbake preview`.
";

/// The draft, and what is in it.
#[derive(Serialize)]
pub(crate) struct FirstManifest {
    #[serde(skip)]
    pub text: String,
    pub assets: Vec<Drafted>,
    /// Why each file that is left out is.
    pub warnings: Vec<String>,
}

/// Its paths lead from the folder.
#[derive(Serialize)]
pub(crate) struct Drafted {
    pub source: String,
    pub output: String,
    pub clip_files: Vec<String>,
    pub retarget: bool,
    pub clips: Vec<String>,
    pub loops: Vec<String>,
}

impl FirstManifest {
    pub fn of(folder: &Path) -> Result<Self, Error> {
        let mut draft = Self { text: HEADING.into(), assets: Vec::new(), warnings: Vec::new() };
        let mut files = Vec::new();
        for path in files_in(folder, None)? {
            // Cargo's builds hold copies of a game's assets.
            if has_source_extension(&path) && !path.starts_with("target") {
                match SourceFile::read(folder, &path) {
                    Ok(file) => files.push(file),
                    Err(error) => draft.leave_out(&error),
                }
            }
        }
        let mut outputs = BTreeSet::new();
        for group in grouping::groups(&files) {
            // A clip file that will not bake must not cost the character its asset.
            let alone = Group { clip_files: Vec::new(), retarget: false, ..group };
            for group in [group, alone] {
                match draft.add(folder, &group, &mut outputs) {
                    Ok(()) => break,
                    Err(error) => draft.leave_out(&error),
                }
            }
        }
        if draft.assets.is_empty() {
            let reasons: String = draft.warnings.iter().map(|why| format!("\n  {why}")).collect();
            let cause = "it holds no glTF, FBX or BVH file that can be baked; name one that does";
            return Err(Error::input(folder, format_args!("{cause}{reasons}")));
        }
        Ok(draft)
    }

    fn leave_out(&mut self, error: &Error) {
        let warning = format!("left out: {}", error.to_string().lines().next().unwrap_or_default());
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
    }

    fn add(
        &mut self,
        folder: &Path,
        group: &Group,
        outputs: &mut BTreeSet<String>,
    ) -> Result<(), Error> {
        let clip_files: Vec<String> = group.clip_files.iter().map(|it| it.path.clone()).collect();
        let settings = Settings {
            clip_files: clip_files.iter().map(|path| folder.join(path)).collect(),
            buffer_roots: vec![folder.join(".")],
            retarget: group.retarget.then_some(true),
            ..Settings::default()
        };
        let (character, retarget) = (group.character, group.retarget);
        let guesses = Guesses::of(&folder.join(&character.path), settings, &character.body.feet)?;
        let (source, output) = (character.path.clone(), output_for(&character.path, outputs));

        let text = &mut self.text;
        let _ = write!(
            text,
            "\n[[asset]]\nsource = {}\noutput = {}\n",
            quoted(&source),
            quoted(&output)
        );
        if !clip_files.is_empty() {
            let lines: String =
                clip_files.iter().map(|it| format!("    {},\n", quoted(it))).collect();
            let _ = writeln!(text, "clip-files = [\n{lines}]");
        }
        text.push_str(if retarget { "retarget = true\n" } else { "" });
        text.push_str(&guesses.to_toml(retarget));
        let (clips, loops) = (guesses.names(), guesses.loops());
        self.assets.push(Drafted { source, output, clip_files, retarget, clips, loops });
        Ok(())
    }
}

/// A blob named after `source` that is none of `taken`, even where letter case is ignored.
fn output_for(source: &str, taken: &mut BTreeSet<String>) -> String {
    let path = PathBuf::from(source);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(['{', '}', '*'], "_");
    let (mut name, mut number) = (stem.clone(), 1);
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    format!("baked/{name}.animblob")
}

/// A TOML string on one line, which also serves as a key. JSON's escapes are TOML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
