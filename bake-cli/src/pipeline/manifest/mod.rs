//! `animbake.toml`: which files to bake, where to, and with what settings.

mod globs;
mod recipe;
#[cfg(feature = "cli")]
pub(super) mod schema;
mod tables;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use animbake::write::nearest;

use crate::bake::Plan;
use crate::bake::settings::Settings;
use crate::run::Script;
use crate::{Error, ErrorKind};
use globs::Match;
pub(crate) use globs::files_in;
pub(crate) use recipe::Recipe;
use tables::Entry;

pub(crate) const DEFAULT_NAME: &str = "animbake.toml";

/// A manifest with its globs expanded. Its paths lead from the working directory.
pub(crate) struct Manifest {
    pub path: PathBuf,
    /// What the manifest's outputs are relative to.
    pub output_folder: PathBuf,
    pub assets: Vec<Asset>,
    /// Whether `assets` are all that the file lists.
    pub is_whole: bool,
}

/// One source and the blob that it becomes.
pub(crate) struct Asset {
    pub source: PathBuf,
    pub output: PathBuf,
    pub settings: Settings,
    entry: Arc<Entry>,
    /// Whether a glob found the source.
    matched: bool,
    /// As [`Match::gives_way`].
    gives_way: bool,
    /// A glob that failed. It fails this asset alone.
    fault: Option<Error>,
}

impl Manifest {
    /// Reads the manifest at `path`, or in it if that is a folder.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let path = Self::locate(path);
        Self::read_into(&path, folder_of(&path))
    }

    pub fn locate(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(DEFAULT_NAME) } else { path.to_owned() }
    }

    /// Reads a manifest whose outputs go under `output_folder`.
    pub fn read_into(path: &Path, output_folder: &Path) -> Result<Self, Error> {
        let entries = tables::parse(&text::read(path)?)?;
        let output_folder = output_folder.to_owned();
        let mut manifest =
            Self { path: path.to_owned(), output_folder, assets: Vec::new(), is_whole: true };
        for entry in entries {
            manifest.expand(Arc::new(entry));
        }
        manifest.settle_outputs()?;
        Ok(manifest)
    }

    /// Keeps only the asset of `output`, which leads from the working directory or the manifest.
    pub fn keep_only(&mut self, output: &Path) -> Result<(), Error> {
        let spellings = [output.to_owned(), self.output_folder.join(output)];
        let find =
            |wanted: &PathBuf| self.assets.iter().position(|it| same_path(&it.output, wanted));
        let Some(index) = spellings.iter().find_map(find) else {
            // A glob that failed may be why there is no such output.
            if let Some(fault) = self.assets.iter().find_map(|asset| asset.fault.clone()) {
                return Err(fault);
            }
            let outputs: Vec<_> =
                self.assets.iter().map(|it| it.output.to_string_lossy()).collect();
            let near = nearest(&output.to_string_lossy(), outputs.iter().map(|it| &**it));
            let message = format_args!(
                "{}: no asset is baked to {output:?}; did you mean {:?}?",
                self.path.display(),
                near.unwrap_or_default()
            );
            return Err(Error::new(ErrorKind::Usage, message));
        };
        (self.assets, self.is_whole) = (vec![self.assets.swap_remove(index)], false);
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// Imports and edits one asset. `files` gets every file that was tried, also on failure.
    pub fn plan(&self, asset: &Asset, files: &mut Vec<PathBuf>) -> Result<Plan, Error> {
        if let Some(fault) = &asset.fault {
            return Err(fault.clone());
        }
        Plan::read(&asset.source, &asset.settings, files).map_err(|error| self.place(asset, error))
    }

    /// Adds the manifest's line to an error that is about one of its names.
    pub fn place(&self, asset: &Asset, error: Error) -> Error {
        let Some(name) = error.name() else { return error };
        let kind = if error.kind() == ErrorKind::Usage { ErrorKind::Input } else { error.kind() };
        Error::new(kind, self.at(asset.entry.line_of(name), error))
    }

    /// The folders in which a new file would change the list of inputs.
    pub fn searched_folders(&self) -> BTreeSet<PathBuf> {
        let entries = self.assets.iter().map(|asset| &asset.entry);
        let written = entries.flat_map(|entry| entry.clip_files.iter().chain([&entry.source]));
        let written: BTreeSet<&String> = written.collect();
        let folders =
            |written| globs::folders_to_watch(self.folder(), written, &self.output_folder);
        written.into_iter().flat_map(|written| folders(written)).collect()
    }

    /// The folders in which a new file would add clips to `asset`, but for any that a build writes in.
    pub fn clip_folders(&self, asset: &Asset) -> BTreeSet<PathBuf> {
        let watched =
            |written: &String| globs::folders_to_watch(self.folder(), written, &asset.output);
        let tops: Vec<PathBuf> = asset.entry.clip_files.iter().flat_map(watched).collect();
        let above_files =
            asset.settings.clip_files.iter().flat_map(|file| file.ancestors().skip(1));
        let within = above_files.filter(|folder| tops.iter().any(|top| folder.starts_with(top)));
        within.chain(tops.iter().map(|top| &**top)).map(|it| it.components().collect()).collect()
    }

    pub fn at(&self, line: usize, cause: impl std::fmt::Display) -> String {
        format!("{}:{line}: {cause}", self.path.display())
    }

    fn expand(&mut self, entry: Arc<Entry>) {
        let folder = self.folder().to_owned();
        let mut fault = None;
        let mut find = |written: &String| {
            globs::expand(&folder, written).unwrap_or_else(|error| {
                fault = Some(Error::new(error.kind(), self.at(entry.line_of(written), error)));
                vec![Match::literal(&folder, written)]
            })
        };
        let sources = find(&entry.source);
        let mut clip_files: Vec<Match> = entry.clip_files.iter().flat_map(find).collect();
        let stem = |file: &Match| tidy(&file.path.with_extension(""));
        let firm = sources.iter().chain(&clip_files).filter(|file| !file.gives_way);
        let firm: BTreeSet<PathBuf> = firm.map(stem).collect();
        clip_files.retain(|file| !file.gives_way || !firm.contains(&stem(file)));
        for source in sources {
            let mut settings = entry.settings.clone();
            let mut listed = BTreeSet::from([tidy(&source.path)]);
            let others = clip_files.iter().filter(|file| listed.insert(tidy(&file.path)));
            settings.clip_files = others.map(|file| file.path.clone()).collect();
            settings.side_files_mut().for_each(|file| *file = folder.join(&file));
            let roots = entry.settings.buffer_roots.iter().map(|root| folder.join(root));
            settings.buffer_roots = roots.chain([folder.join(".")]).collect();
            self.assets.push(Asset {
                output: self.output_folder.join(source.fill(&entry.output)),
                matched: source.below_base.is_some(),
                gives_way: source.gives_way,
                source: source.path,
                settings,
                entry: entry.clone(),
                fault: fault.clone(),
            });
        }
    }

    /// Lets a file's own table beat a glob's, and refuses any other sharing of an output.
    fn settle_outputs(&mut self) -> Result<(), Error> {
        let job = |asset: &Asset| (tidy(&asset.source), tidy(&asset.output));
        let named: BTreeSet<_> = self.assets.iter().filter(|a| !a.matched).map(job).collect();
        self.assets.retain(|asset| !asset.matched || !named.contains(&job(asset)));

        // Windows and macOS take names that differ only by case for one file.
        let key = |asset: &Asset| tidy(&asset.output).to_string_lossy().to_lowercase();
        let firm: BTreeSet<_> = self.assets.iter().filter(|it| !it.gives_way).map(key).collect();
        self.assets.retain(|asset| !asset.gives_way || !firm.contains(&key(asset)));

        let mut writers = BTreeMap::new();
        for asset in self.assets.iter().filter(|asset| asset.is_whole()) {
            if let Some(first) = writers.insert(key(asset), asset) {
                let cause = format!(
                    "{} and {} (line {}) would both be baked to {}; give each its own output, \
                     or put {{name}} or {{path}} in it",
                    asset.source.display(),
                    first.source.display(),
                    first.entry.line,
                    asset.output.display()
                );
                return Err(Error::new(ErrorKind::Input, self.at(asset.entry.line, cause)));
            }
        }
        Ok(())
    }
}

impl Asset {
    /// Its scripted runs, each with its line.
    pub fn runs(&self) -> &[(usize, Script)] {
        &self.entry.runs
    }

    /// Whether all its globs found files.
    pub fn is_whole(&self) -> bool {
        self.fault.is_none()
    }

    /// The inputs that the manifest itself names. Their buffers are known only once they are read.
    pub fn listed_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.source]
            .into_iter()
            .chain(&self.settings.clip_files)
            .chain(self.settings.side_files())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

pub(crate) fn same_path(a: &Path, b: &Path) -> bool {
    let [a, b] = [a, b].map(|path| tidy(&std::path::absolute(path).unwrap_or(path.to_owned())));
    a == b
}

/// One spelling of a path, for comparing only: it ignores links.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(component),
        }
    }
    tidy
}
