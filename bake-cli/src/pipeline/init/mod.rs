//! Writes a first manifest, and first graphs, from what a folder holds.

mod clips;
mod graph;
mod grouping;
mod guess;
mod quoting;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::manifest::files_in;
use crate::Error;
use crate::bake::{Plan, Settings};
use crate::import::has_source_extension;
use clips::Guesses;
use grouping::{Group, SourceFile};
use quoting::quoted;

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
    pub graph: Option<String>,
    #[serde(skip)]
    pub graph_text: String,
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
        for mut group in grouping::groups(&files) {
            if draft.add(folder, &group, &mut outputs).is_err() {
                draft.keep_what_bakes(folder, &mut group);
                if let Err(error) = draft.add(folder, &group, &mut outputs) {
                    draft.leave_out(&error);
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

    /// A clip file that will not bake must not cost the character its other clips.
    fn keep_what_bakes(&mut self, folder: &Path, group: &mut Group) {
        let source = folder.join(&group.character.path);
        group.clip_files.retain(|&file| {
            let plan = Plan::read(&source, &settings(folder, &[file]), &mut Vec::new());
            plan.inspect_err(|error| self.leave_out(error)).is_ok()
        });
    }

    fn add(
        &mut self,
        folder: &Path,
        group: &Group,
        outputs: &mut BTreeSet<String>,
    ) -> Result<(), Error> {
        let character = group.character;
        let settings = settings(folder, &group.clip_files);
        let path = folder.join(&character.path);
        let guesses = Guesses::of(&path, &settings, character.take_count(), &character.body.feet)?;
        let source = character.path.clone();
        let output = output_for(&character.path, outputs);
        let clip_files: Vec<String> = group.clip_files.iter().map(|it| it.path.clone()).collect();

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
        let graph_text = guesses.graph();
        let graph = graph_text.as_ref().map(|_| graph_for(folder, &output, outputs));
        if let Some(graph) = &graph {
            let _ = writeln!(text, "graphs = [{}]", quoted(graph));
        }
        text.push_str(&guesses.to_toml());
        self.assets.push(Drafted {
            source,
            output,
            clip_files,
            retarget: group.retargets(),
            clips: guesses.names(),
            loops: guesses.loops(),
            graph,
            graph_text: graph_text.unwrap_or_default(),
        });
        Ok(())
    }
}

fn settings(folder: &Path, clip_files: &[&SourceFile]) -> Settings {
    Settings {
        clip_files: clip_files.iter().map(|file| folder.join(&file.path)).collect(),
        buffer_roots: vec![folder.join(".")],
        ..Settings::default()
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

/// A graph's file, named after `output`, that is none of `taken` and none of the user's.
fn graph_for(folder: &Path, output: &str, taken: &mut BTreeSet<String>) -> String {
    let stem =
        Path::new(output).file_stem().unwrap_or_default().to_string_lossy().replace('.', "-");
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut files = [stem.clone()].into_iter().chain(numbered).map(|name| name + ".graph.toml");
    let is_free = |file: &String| {
        folder.join(file).symlink_metadata().is_err() && taken.insert(file.to_lowercase())
    };
    files.find(is_free).unwrap_or_default()
}
