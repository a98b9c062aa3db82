//! Bakes a manifest's assets in parallel, skipping those whose inputs have not changed.

use std::fmt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::cache::{self, Cache, Hashes, Input, Record};
use super::manifest::{Asset, Manifest};
use super::stamp::{Stamp, Stamps};
use super::{as_text, gravest};
use crate::Error;
use crate::bake::{Baked, Report, check_not_an_input, remove_leftovers, replace_file};
use crate::table;

#[derive(Clone, Copy, Default)]
pub(crate) struct BuildOptions {
    /// Skips nothing.
    pub force: bool,
    /// Fails an asset that has a warning, and writes no blob for it.
    pub deny_warnings: bool,
}

/// What one build did.
#[derive(Serialize)]
pub(crate) struct Build {
    baked: usize,
    unchanged: usize,
    failed: usize,
    pub assets: Vec<Built>,
    /// Why the next build will not be able to skip anything.
    #[serde(skip)]
    cache_fault: Option<Error>,
}

/// What became of one asset.
#[derive(Serialize)]
pub(crate) struct Built {
    #[serde(serialize_with = "as_text::path")]
    source: PathBuf,
    #[serde(serialize_with = "as_text::path")]
    pub output: PathBuf,
    status: Status,
    /// Of this bake or, for an unchanged asset, of its last one.
    warnings: Vec<String>,
    /// Likewise.
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Report>,
    #[serde(serialize_with = "as_text::error", skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    /// Every input, as it stood before it was read.
    #[serde(skip)]
    pub inputs: Stamps,
    /// The inputs that the blob was made from.
    #[serde(skip)]
    pub used: Vec<PathBuf>,
    #[serde(skip)]
    record: Option<Record>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Baked,
    Unchanged,
    Failed,
}

impl Build {
    /// `done` is told of each output as its asset ends.
    pub fn run(manifest: &Manifest, options: BuildOptions, done: impl Fn(&Path) + Sync) -> Self {
        let outputs = manifest.assets.iter().map(|asset| &*asset.output);
        remove_leftovers(outputs.chain([&*Cache::path(manifest)]));
        let last = if options.force { Cache::default() } else { Cache::load(manifest) };
        let build = |asset: &Asset| {
            let built = Built::new(manifest, asset, last.get(manifest, asset), options);
            done(&asset.output);
            built
        };
        let mut assets: Vec<Built> = manifest.assets.par_iter().map(build).collect();

        // Under `make -j`, other builds of the same manifest may have saved theirs meanwhile.
        let mut cache = if manifest.is_whole { Cache::default() } else { Cache::load(manifest) };
        for (asset, built) in manifest.assets.iter().zip(&mut assets) {
            // A failed asset keeps its record, so that undoing a bad save costs no bake.
            if let Some(record) = built.record.take().or_else(|| last.get(manifest, asset).cloned())
            {
                cache.insert(manifest, asset, record);
            }
        }
        let count = |status| assets.iter().filter(|built| built.status == status).count();
        Self {
            baked: count(Status::Baked),
            unchanged: count(Status::Unchanged),
            failed: count(Status::Failed),
            cache_fault: if cache == last { None } else { cache.save(manifest).err() },
            assets,
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let cache = self.cache_fault.iter().map(|e| format!("{e}; the next build skips nothing"));
        self.assets.iter().flat_map(|built| built.warnings.clone()).chain(cache)
    }

    /// One error that lists every failure.
    pub fn verdict(&self) -> Result<(), Error> {
        let errors = self.assets.iter().filter_map(|built| built.error.as_ref());
        let Some(kind) = gravest(errors.clone().map(Error::kind)) else { return Ok(()) };
        let list: Vec<String> = errors.map(Error::to_string).collect();
        let (all, list) = (self.assets.len(), list.join("\n  "));
        Err(match self.failed {
            1 => Error::new(kind, list),
            failed => Error::new(kind, format_args!("{failed} of {all} assets failed:\n  {list}")),
        })
    }
}

impl Built {
    fn new(
        manifest: &Manifest,
        asset: &Asset,
        last: Option<&Record>,
        options: BuildOptions,
    ) -> Self {
        let mut built = Self {
            source: asset.source.clone(),
            output: asset.output.clone(),
            status: Status::Failed,
            warnings: Vec::new(),
            notes: Vec::new(),
            report: None,
            error: None,
            inputs: Stamps::new(),
            used: Vec::new(),
            record: None,
        };
        match built.update(manifest, asset, last, options) {
            Ok(status) => built.status = status,
            Err(error) => built.error = Some(error),
        }
        built
    }

    fn update(
        &mut self,
        manifest: &Manifest,
        asset: &Asset,
        last: Option<&Record>,
        options: BuildOptions,
    ) -> Result<Status, Error> {
        let mut hashes = Hashes::new();
        let hash = |file: &Path, stamp| Input::of(manifest, file, stamp, last);
        let remembered = last.iter().flat_map(|record| record.inputs(manifest));
        self.take_in(asset.listed_files().cloned().chain(remembered), &mut hashes, hash);
        let existing = cache::hash_file(&asset.output);
        let deny = |warnings: &[String]| {
            let denied = if options.deny_warnings { warnings.len() } else { 0 };
            Error::deny_warnings(denied).map_err(|error| error.within(asset.output.display()))
        };
        let now = existing.clone().and_then(|blob| Record::new(manifest, asset, &hashes, blob));
        if let Some((now, last)) = now.zip(last).filter(|_| asset.is_whole())
            && now.agrees_with(last)
        {
            self.warnings.clone_from(&last.warnings);
            self.notes.clone_from(&last.notes);
            self.remember(Some(now));
            self.used = hashes.into_keys().collect();
            return deny(&self.warnings).map(|()| Status::Unchanged);
        }

        // Every input is hashed before it is read, or a save in between would be taken for baked.
        // Buffers are found only by reading, so the first sight of one costs a second read.
        let mut files = Vec::new();
        let mut plan = manifest.plan(asset, &mut files);
        if self.take_in(files.iter().cloned(), &mut hashes, hash) {
            files.clear();
            plan = manifest.plan(asset, &mut files);
        }
        let Baked { bytes, report } = plan?.bake().map_err(|error| manifest.place(asset, error))?;
        self.warnings.clone_from(&report.warnings);
        self.notes.clone_from(&report.notes);
        self.report.insert(report).check_budgets()?;
        deny(&self.warnings)?;

        // An equal blob keeps its time, so that nothing downstream reloads or rebuilds.
        let blob = cache::hash(&bytes);
        if existing.as_ref() != Some(&blob) {
            check_not_an_input(&asset.output, &files)?;
            replace_file(&asset.output, &bytes)?;
        }
        let steady = |file: &PathBuf| self.inputs.get(file) == Some(&Stamp::of(file));
        if files.iter().all(steady) {
            hashes.retain(|file, _| files.contains(file));
            self.remember(Record::new(manifest, asset, &hashes, blob));
        }
        self.used = files;
        Ok(Status::Baked)
    }

    /// Keeps the record, with what a build that skips the bake has to repeat.
    fn remember(&mut self, record: Option<Record>) {
        self.record = record;
        if let Some(record) = &mut self.record {
            record.warnings.clone_from(&self.warnings);
            record.notes.clone_from(&self.notes);
        }
    }

    /// Stamps and hashes the files not yet seen, and says whether there were any.
    fn take_in(
        &mut self,
        files: impl Iterator<Item = PathBuf>,
        hashes: &mut Hashes,
        hash: impl Fn(&Path, Stamp) -> Option<Input>,
    ) -> bool {
        let known = hashes.len();
        for file in files {
            hashes.entry(file).or_insert_with_key(|file| {
                let stamp = Stamp::of(file);
                self.inputs.insert(file.clone(), stamp);
                hash(file, stamp)
            });
        }
        hashes.len() > known
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for built in self.assets.iter().filter(|built| built.status == Status::Baked) {
            let clips = built.report.as_ref().map_or(0, |report| report.clips.len());
            writeln!(f, "baked {} ({})", built.output.display(), table::count(clips, "clip"))?;
            let advice = built.report.iter().filter_map(|report| report.advice.as_deref());
            let mut notes =
                built.notes.iter().map(String::as_str).chain(advice.flat_map(str::lines));
            notes.try_for_each(|note| writeln!(f, "  note: {note}"))?;
        }
        writeln!(f, "{} baked, {} unchanged, {} failed", self.baked, self.unchanged, self.failed)
    }
}
