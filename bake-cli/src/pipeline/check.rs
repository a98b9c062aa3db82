//! The regression gate: holds each committed blob to its sources and its budgets.

use std::fmt;
use std::path::{Path, PathBuf};

use animbake::Library;
use rayon::prelude::*;
use serde::Serialize;

use super::diff::{Diff, Difference, Kind, Subject, Tolerance};
use super::manifest::{Asset, DEFAULT_NAME, Manifest};
use super::{as_text, gravest};
use crate::bake::{Millimetres, Plan};
use crate::{Error, ErrorKind};
use crate::{run, table};

#[derive(Serialize)]
pub(crate) struct Check {
    passed: bool,
    pub assets: Vec<Checked>,
    #[serde(skip)]
    pub manifest: PathBuf,
}

#[derive(Serialize)]
pub(crate) struct Checked {
    #[serde(serialize_with = "as_text::path")]
    pub source: PathBuf,
    #[serde(serialize_with = "as_text::path")]
    pub output: PathBuf,
    pub passed: bool,
    /// The committed blob is the old side, and the source the new.
    #[serde(flatten)]
    pub diff: Diff,
    pub warnings: Vec<String>,
    /// Why it could not be checked.
    #[serde(serialize_with = "as_text::error", skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Check {
    /// With `keep_clips`, the clips that differ are kept for drawing. `done` is told of each output.
    pub fn run(
        manifest: &Manifest,
        keep_clips: bool,
        deny_warnings: bool,
        done: impl Fn(&Path) + Sync,
    ) -> Self {
        let check = |asset: &Asset| {
            let plan = manifest.plan(asset, &mut Vec::new());
            let mut warnings = plan.as_ref().map(|plan| plan.warnings.clone()).unwrap_or_default();
            let compared = plan.and_then(|plan| compare(manifest, asset, &plan, &mut warnings));
            let denied = if deny_warnings { warnings.len() } else { 0 };
            let (mut diff, error) = match compared {
                Ok(diff) => (diff, Error::deny_warnings(denied).err()),
                Err(error) => (Diff::default(), Some(error)),
            };
            let clips = std::mem::take(&mut diff.clips).into_iter();
            diff.clips = clips.filter(|pair| keep_clips && diff.touches(pair.new.name())).collect();
            done(&asset.output);
            let (source, output) = (asset.source.clone(), asset.output.clone());
            Checked {
                source,
                output,
                passed: error.is_none() && diff.passed(),
                diff,
                warnings,
                error,
            }
        };
        let assets: Vec<Checked> = manifest.assets.par_iter().map(check).collect();
        Self {
            passed: assets.iter().all(|asset| asset.passed),
            assets,
            manifest: manifest.path.clone(),
        }
    }

    /// The result of a check that never reached an asset.
    pub fn failed(manifest: &Path, error: Error) -> Self {
        let manifest = Manifest::locate(manifest);
        let (source, output) = (manifest.clone(), manifest.clone());
        let (diff, warnings) = Default::default();
        let asset = Checked { source, output, passed: false, diff, warnings, error: Some(error) };
        Self { passed: false, assets: vec![asset], manifest }
    }

    /// What to do about an asset that differs.
    pub fn advice(&self, asset: &Checked) -> Option<String> {
        self.advice_on(asset.diff.differences.iter())
    }

    fn advice_on<'a>(&self, differences: impl Iterator<Item = &'a Difference>) -> Option<String> {
        // No build mends a seam or a run.
        let differences = differences
            .filter(|found| ![Kind::OverSeamBudget, Kind::Misplayed].contains(&found.kind));
        let over_budget = differences.map(|found| found.kind == Kind::OverBudget).max()?;
        let path = self.manifest.to_string_lossy();
        let argument = match &*path {
            DEFAULT_NAME => String::new(),
            _ if path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) => {
                format!(" {path}")
            }
            _ if cfg!(windows) => format!(" \"{path}\""),
            _ => format!(" '{}'", path.replace('\'', r"'\''")),
        };
        let budget =
            "a clip that is still over its budget then needs a higher `fps` or `max-error`";
        let accept = format!(
            "to accept the change, or if an older animbake baked the blobs, build again: run \
             `animbake build{argument}` and commit the blobs"
        );
        Some(if over_budget { format!("{accept}; {budget}") } else { accept })
    }

    /// The line that sums it up, as an error if any asset failed.
    pub fn verdict(&self) -> Result<String, Error> {
        let failed = self.assets.iter().filter(|asset| !asset.passed);
        let kinds =
            failed.clone().map(|asset| asset.error.as_ref().map_or(ErrorKind::Failed, Error::kind));
        let all = table::count(self.assets.len(), "asset");
        let Some(kind) = gravest(kinds) else { return Ok(format!("{all} passed")) };
        let mut parts = vec![format!("{} of {all} failed the check", failed.clone().count())];
        parts.extend(self.advice_on(failed.flat_map(|asset| &asset.diff.differences)));
        Err(Error::new(kind, parts.join("; ")))
    }
}

impl Checked {
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let differences = self.diff.differences.iter().map(|found| found.message.clone());
        self.error.iter().map(Error::to_string).chain(differences)
    }
}

fn compare(
    manifest: &Manifest,
    asset: &Asset,
    plan: &Plan,
    warnings: &mut Vec<String>,
) -> Result<Diff, Error> {
    let unreadable = |why: &dyn fmt::Display| {
        let difference = Difference::unreadable(&asset.output.to_string_lossy(), why);
        Ok(Diff { differences: vec![difference], ..Diff::default() })
    };
    let fresh = plan.unquantised(warnings).map_err(|error| manifest.place(asset, error))?;
    let committed = match Library::open(&asset.output) {
        Ok(library) => library,
        Err(animbake::Error::Blob { problem, .. }) => return unreadable(&problem),
        Err(_) if matches!(asset.output.try_exists(), Ok(false)) => {
            return unreadable(&"the blob is missing");
        }
        Err(error) => return Err(error.into()),
    };
    let mut diff = Diff::of(&committed, &fresh, Tolerance::OfNew);
    let over_budget = over_budget(plan, &diff)?;
    diff.differences.extend(over_budget);
    for seam in plan.wide_seams() {
        let wide =
            Difference::new(Kind::OverSeamBudget, Subject::Node, &seam.node, seam.complaint());
        diff.differences.push(wide.measured(None, seam.distance, seam.budget).in_clip(&seam.clip));
    }
    for (line, script) in asset.runs() {
        let faults = run::faults(&fresh, script);
        let faults =
            faults.map_err(|error| Error::new(ErrorKind::Input, manifest.at(*line, error)))?;
        let misplayed = |what| Difference::new(Kind::Misplayed, Subject::Run, &script.name, what);
        diff.differences.extend(faults.iter().map(misplayed));
    }
    Ok(diff)
}

/// A clip that differs is left out: its blob is stale, so its error says nothing of the budget.
fn over_budget(plan: &Plan, diff: &Diff) -> Result<Vec<Difference>, Error> {
    let (mut found, mut rebaked) = (Vec::new(), None);
    for pair in diff.clips.iter().filter(|pair| !diff.touches(pair.new.name())) {
        let (index, name) = (pair.new.index(), pair.new.name());
        let Some(budget) = plan.budget(index) else { continue };
        let mut worst = plan.error_of(index, &pair.old);
        if worst.is_none() {
            // The blob's nodes are not the source's, in that order, so a fresh bake stands in for it.
            let library: &Library = match &rebaked {
                Some(library) => library,
                None => rebaked.insert(Library::from_bytes(plan.bake()?.bytes)?),
            };
            worst = plan.error_of(index, &library.clip(name)?);
        }
        if let Some(worst) = worst.filter(|worst| worst.distance > budget) {
            let (distance, limit, time) =
                (Millimetres(worst.distance), Millimetres(budget), worst.time);
            let what = format!("is {distance} from its source at {time:.3} (budget {limit})");
            let over = Difference::new(
                Kind::OverBudget,
                Subject::Node,
                pair.new.rig().name(worst.node),
                what,
            );
            found.push(over.measured(Some(time), worst.distance, budget).in_clip(name));
        }
    }
    Ok(found)
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for asset in &self.assets {
            let notes = asset.diff.notes.iter().map(|note| format!("note: {note}"));
            for line in asset.faults().chain(notes) {
                writeln!(f, "{}: {line}", asset.output.display())?;
            }
        }
        self.verdict().map_or(Ok(()), |passed| writeln!(f, "{passed}"))
    }
}
