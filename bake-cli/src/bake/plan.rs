//! One asset, from its files to its blob.

use std::path::{Path, PathBuf};

use animbake::{Library, write};
use rayon::prelude::*;

use super::edits::Editor;
use super::matching::{Coverage, Matching, Selection};
use super::measure::NOTICEABLE;
use super::report::{ClipReport, Report, WideSeam};
use super::resample::resample;
use super::rig::Rig;
use super::take::{Take, of_clip};
use super::{Millimetres, Rate, Settings, Survey, Worst};
use super::{advice, rate, select, size, sources, variants, verify};
use crate::Error;
use crate::graph::GraphFile;
use crate::import::{Importer, Scene, limits};
use crate::retarget::Retargeter;

/// An asset that has been read and edited.
pub(crate) struct Plan {
    source: PathBuf,
    rig: Rig,
    springs: write::Springs,
    graphs: Vec<GraphFile>,
    databases: Vec<(write::Database, Coverage)>,
    takes: Vec<Take>,
    /// For each take, the rate that it may rise to.
    highest_rates: Vec<f64>,
    /// Each names its file.
    pub warnings: Vec<String>,
    /// What was mended or decided on the user's behalf. Each names its file.
    pub notes: Vec<String>,
}

pub(crate) struct Baked {
    pub bytes: Vec<u8>,
    pub report: Report,
}

impl Plan {
    /// `files` gains every file that is read or tried, even if this fails.
    pub fn read(
        source: &Path,
        settings: &Settings,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self, Error> {
        Self::import(Importer::new(&settings.buffer_roots, files), source, settings)
    }

    pub fn import(
        mut importer: Importer,
        source: &Path,
        settings: &Settings,
    ) -> Result<Self, Error> {
        importer.note(source);
        settings
            .clip_files
            .iter()
            .chain(settings.side_files())
            .for_each(|file| importer.note(file));
        // First, so that a slip in a graph is told at once.
        let graphs = GraphFile::read_all(&importer, &settings.graphs)?;
        let matching = graphs.iter().map(GraphFile::matching).collect::<Result<Vec<_>, _>>()?;
        let (scene, retargeter) = sources::read(&mut importer, source, settings)?;
        let plan = Self::new(source, scene, settings, &retargeter, &matching.concat());
        let mut plan = plan.map_err(|error| error.within(source.display()))?;
        plan.graphs = graphs;
        plan.warnings.splice(..0, importer.warnings);
        plan.notes.splice(..0, importer.notes);
        Ok(plan)
    }

    pub fn new(
        source: &Path,
        mut scene: Scene,
        settings: &Settings,
        retargeter: &Retargeter,
        matching: &[Matching],
    ) -> Result<Self, Error> {
        let rig = Rig::new(&scene, settings)?;
        let mut choices = select::choices(&scene.clips, settings)?;
        let mut notes = Vec::new();
        let matched = Selection::new(matching, &rig, &scene, retargeter, &mut choices, &mut notes)?;
        let tracks = (choices.len() * rig.source.rest.len()) as u64;
        limits::check("tracks times clips", tracks, limits::CLIP_TRACKS, "split the file")?;
        let mut warnings = variants::add(&mut scene, &mut choices, retargeter)?;
        let springs = super::springs::fit(&rig, &scene.springs, &mut warnings);
        let editor = Editor::new(&rig, scene.clips, &choices);
        let baked: Vec<_> = choices.iter().filter(|choice| choice.baked).collect();
        let cuts = in_parallel(&baked, |choice| editor.cut(choice))?;
        // Some edits follow a whole clip, so what is too large is refused before them.
        check_size(&rig, &cuts)?;
        let edited = in_parallel(&Vec::from_iter(cuts.iter().zip(baked)), |&(cut, choice)| {
            let mut take = cut.clone();
            let walker = matched.as_ref().and_then(|own| own.walker_of(&choice.name));
            let notes = editor.finish(&mut take, &choice.settings, walker);
            Ok((take, notes.map_err(|error| of_clip(error, &choice.name))?))
        })?;

        let mut takes = Vec::new();
        for (take, own) in edited {
            notes.extend(own.iter().map(|note| format!("clip {:?}: {note}", take.name)));
            warnings.extend(seam_warning(&rig, &take));
            takes.push(take);
        }
        for text in warnings.iter_mut().chain(&mut notes) {
            *text = format!("{}: {text}", source.display());
        }
        let highest_rates = check_size(&rig, &takes)?;
        let databases = matched.map_or(Ok(Vec::new()), |own| own.bake(&rig, &takes))?;
        Ok(Self {
            source: source.to_owned(),
            rig,
            springs,
            graphs: Vec::new(),
            databases,
            takes,
            highest_rates,
            warnings,
            notes,
        })
    }

    /// A clip over its budget is no failure here: see [`Report::check_budgets`].
    pub fn bake(&self) -> Result<Baked, Error> {
        let bake = |take: &Take, highest| {
            let stored = rate::bake(&self.rig, take, highest)?;
            Ok((stored.clip, ClipReport::new(&self.rig, take, stored.fps, &stored.measured)))
        };
        let (clips, reports): (Vec<_>, Vec<_>) = self.each_take(bake)?.into_iter().unzip();
        let mut warnings = self.warnings.clone();
        let bytes = self.blob(&clips, &mut warnings)?;
        let mut report = Report::new(&self.source, &self.rig.stored, bytes.len(), reports);
        report.matching = self.databases.iter().map(|(_, coverage)| coverage.clone()).collect();
        report.wide_seams = self.wide_seams();
        report.warnings = warnings;
        report.notes.clone_from(&self.notes);
        report.advice = advice::advice(&self.rig, &self.takes, &report.clips);
        Ok(Baked { bytes, report })
    }

    /// The same clips with every frame stored exactly. `warnings` gains those of the graphs.
    pub fn unquantised(&self, warnings: &mut Vec<String>) -> Result<Library, Error> {
        let clips = self.each_take(|take, highest| {
            let measured = || rate::bake(&self.rig, take, highest).map(|stored| stored.fps);
            resample(&self.rig, take, rate::settled(take).map_or_else(measured, Ok)?)
        })?;
        Ok(Library::from_bytes(self.blob(&clips, warnings)?)?)
    }

    pub fn survey(&self, feet: &[String]) -> Vec<Survey> {
        self.takes.iter().map(|take| Survey::of(&self.rig, take, feet)).collect()
    }

    /// The loops that jump farther than their budgets allow.
    pub fn wide_seams(&self) -> Vec<WideSeam> {
        self.takes.iter().filter_map(|take| WideSeam::of(&self.rig, take)).collect()
    }

    /// The most that clip `index` may be from its source.
    pub fn budget(&self, index: usize) -> Option<f32> {
        self.takes.get(index)?.budget
    }

    /// How far `clip` is from the source of clip `index`, unless their rigs have other nodes.
    pub fn error_of(&self, index: usize, clip: &animbake::Clip) -> Option<Worst> {
        let rig = clip.rig();
        let take = self.takes.get(index)?;
        let same = rig.node_count() == self.rig.kept.len()
            && (0..rig.node_count()).all(|node| rig.name(node) == self.rig.name(node));
        same.then(|| verify::measure(&self.rig, take, clip).worst)
    }

    fn each_take<T: Send>(
        &self,
        work: impl Fn(&Take, f64) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let takes: Vec<_> = self.takes.iter().zip(&self.highest_rates).collect();
        let one = |&(take, &highest): &(&Take, &f64)| {
            work(take, highest).map_err(|e| of_clip(e, &take.name))
        };
        in_parallel(&takes, one).map_err(|error| error.within(self.source.display()))
    }

    fn blob(&self, clips: &[write::Clip], warnings: &mut Vec<String>) -> Result<Vec<u8>, Error> {
        let write = |extras: &write::Extras| {
            write::blob_with(&self.rig.stored, clips, extras)
                .map_err(|cause| Error::input(&self.source, cause))
        };
        let databases = self.databases.iter().map(|(database, _)| database.clone()).collect();
        let mut extras =
            write::Extras { springs: self.springs.clone(), databases, ..Default::default() };
        let plain = write(&extras)?;
        if self.graphs.is_empty() {
            return Ok(plain);
        }
        // A graph is checked against the clips as a game will see them, and then built as a game will.
        let library = Library::from_bytes(plain)?;
        let graphs = self.graphs.iter().map(|file| file.compile(&library, warnings));
        extras.graphs = graphs.collect::<Result<_, _>>()?;
        let library = Library::from_bytes(write(&extras)?)?;
        for file in &self.graphs {
            library.graph(&file.name).map_err(|cause| file.fault(cause))?;
        }
        Ok(library.as_bytes().to_vec())
    }
}

/// Holds each take to the limits at the rate that it gets if nothing higher can be afforded.
fn check_size(rig: &Rig, takes: &[Take]) -> Result<Vec<f64>, Error> {
    let least = |take: &Take| match take.rate {
        None => rate::PLAIN,
        Some(Rate::Fixed(fps)) => fps,
        Some(Rate::Auto) => rate::of_keys(take).unwrap_or(rate::PLAIN),
    };
    size::check(rig, &Vec::from_iter(takes.iter().map(|take| (take, least(take)))))
}

/// A seam that is left may be meant, as a conveyor's is. A loop with a budget is held to that instead.
fn seam_warning(rig: &Rig, take: &Take) -> Option<String> {
    let seam = take.open_seam.filter(|_| take.seam_budget.is_none())?;
    (seam.distance > NOTICEABLE * rig.stored.size).then(|| {
        format!(
            "clip {:?} loops, and {:?} jumps {} at its seam; if it is meant to, allow that with \
             `max-seam`, and if not, use `root-motion`, `spread-seam` or `close-loop`",
            take.name,
            rig.name(seam.node),
            Millimetres(seam.distance)
        )
    })
}

/// The error is that of the first item to fail, whichever thread met one first.
fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T, Error> + Sync + Send,
) -> Result<Vec<T>, Error> {
    items.par_iter().with_max_len(1).map(work).collect::<Vec<_>>().into_iter().collect()
}
