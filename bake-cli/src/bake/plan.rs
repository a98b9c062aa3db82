//! One asset, from its files to its blob.

use std::path::{Path, PathBuf};

use animbake::{Library, write};
use rayon::prelude::*;

use super::report::{ClipReport, Report, WideSeam};
use super::resample::{self, Frames, resample};
use super::rig::Rig;
use super::take::{self, Take, of_clip};
use super::{Millimetres, Rate, Settings, Survey, Worst};
use super::{advice, origin, rate, reduce, select, sources, survey, variants, verify};
use crate::Error;
use crate::error::refuse;
use crate::import::{Fps, Importer, Scene, limits};
use crate::retarget::Retargeter;

/// An asset that has been read, edited and given its rates.
pub(crate) struct Plan {
    source: PathBuf,
    rig: Rig,
    /// Each with its rate.
    takes: Vec<(Take, Fps)>,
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
        let (scene, retargeter) = sources::read(&mut importer, source, settings)?;
        let plan = Self::new(source, scene, settings, &retargeter);
        let mut plan = plan.map_err(|error| error.within(source.display()))?;
        plan.warnings.splice(..0, importer.warnings);
        plan.notes.splice(..0, importer.notes);
        Ok(plan)
    }

    pub fn new(
        source: &Path,
        mut scene: Scene,
        settings: &Settings,
        retargeter: &Retargeter,
    ) -> Result<Self, Error> {
        let rig = Rig::new(&scene, settings)?;
        let mut choices = select::choices(&scene.clips, settings)?;
        let tracks = (choices.len() * rig.source.rest.len()) as u64;
        limits::check("tracks times clips", tracks, limits::CLIP_TRACKS, "split the file")?;
        let mut warnings = variants::add(&mut scene, &mut choices, retargeter)?;
        let takes = take::takes(&rig, scene.clips, &choices)?;
        warnings.extend(takes.iter().filter_map(|take| root_warning(&rig, take)));
        warnings.extend(takes.iter().filter_map(|take| seam_warning(&rig, take)));
        warnings.iter_mut().for_each(|text| *text = format!("{}: {text}", source.display()));

        let least_fps =
            |take: &Take| if let Rate::Fixed(fps) = take.rate { fps } else { Fps::whole(24) };
        resample::check_limits(&rig, takes.iter().map(|take| (take, least_fps(take))))?;
        let rates = in_parallel(&takes, |take| match take.rate {
            Rate::Fixed(fps) => Ok(fps),
            Rate::Auto => rate::auto(&rig, take).map_err(|error| of_clip(error, &take.name)),
        })?;
        if takes.iter().any(|take| take.rate == Rate::Auto) {
            resample::check_limits(&rig, takes.iter().zip(rates.iter().copied()))?;
        }
        let takes: Vec<_> = takes.into_iter().zip(rates).collect();
        resample::check_memory(&rig, &takes)?;
        Ok(Self { source: source.to_owned(), rig, takes, warnings, notes: Vec::new() })
    }

    /// A clip over its budget is no failure here: see [`Report::check_budgets`].
    pub fn bake(&self) -> Result<Baked, Error> {
        let (clips, reports): (Vec<_>, Vec<_>) =
            self.each_take(|take, fps| self.bake_clip(take, fps))?.into_iter().unzip();
        let bytes = self.blob(&clips)?;
        let mut report = Report::new(&self.source, &self.rig.stored, bytes.len(), reports);
        report.wide_seams = self.wide_seams();
        report.warnings.clone_from(&self.warnings);
        report.notes.clone_from(&self.notes);
        report.advice = advice::advice(&self.rig, &self.takes, &report.clips);
        Ok(Baked { bytes, report })
    }

    /// The same clips with every frame stored exactly.
    pub fn unquantised(&self) -> Result<Library, Error> {
        let clips = self.each_take(|take, fps| resample(&self.rig, take, fps))?;
        Ok(Library::from_bytes(self.blob(&clips)?)?)
    }

    pub fn survey(&self) -> Vec<Survey> {
        self.takes.iter().map(|(take, _)| Survey::of(&self.rig, take)).collect()
    }

    /// The loops that jump farther than their budgets allow.
    pub fn wide_seams(&self) -> Vec<WideSeam> {
        self.takes.iter().filter_map(|(take, _)| WideSeam::of(&self.rig, take)).collect()
    }

    /// The most that clip `index` may be from its source.
    pub fn budget(&self, index: usize) -> Option<f32> {
        self.takes.get(index)?.0.budget
    }

    /// How far `clip` is from the source of clip `index`, unless their rigs have other nodes.
    pub fn error_of(&self, index: usize, clip: &animbake::Clip) -> Option<Worst> {
        let (rig, (take, _)) = (clip.rig(), self.takes.get(index)?);
        let same = rig.node_count() == self.rig.kept.len()
            && (0..rig.node_count()).all(|node| rig.name(node) == self.rig.name(node));
        same.then(|| verify::measure(&self.rig, take, clip).worst)
    }

    fn each_take<T: Send>(
        &self,
        work: impl Fn(&Take, Fps) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let one = |(take, fps): &(Take, Fps)| work(take, *fps).map_err(|e| of_clip(e, &take.name));
        in_parallel(&self.takes, one).map_err(|error| error.within(self.source.display()))
    }

    fn blob(&self, clips: &[write::Clip]) -> Result<Vec<u8>, Error> {
        write::blob(&self.rig.stored, clips).map_err(|cause| Error::input(&self.source, cause))
    }

    fn bake_clip(&self, take: &Take, fps: Fps) -> Result<(write::Clip, ClipReport), Error> {
        let (frames, mut clip) =
            (Frames::new(take.duration(), fps), resample(&self.rig, take, fps)?);
        clip.tracks = reduce::reduce(&self.rig, take, frames, &clip.tracks);
        let measured = verify::stored(&self.rig, take, &clip)?;
        if !measured.worst.distance.is_finite() {
            refuse!("{}", resample::OVERFLOW);
        }
        clip.report.error = measured.worst.distance;
        Ok((clip, ClipReport::new(&self.rig, take, fps, &measured)))
    }
}

/// Many rigs have a root that stays behind while the hips walk away.
fn root_warning(rig: &Rig, take: &Take) -> Option<String> {
    let motion = take.root_motion.as_ref().filter(|motion| motion.axes[0] || motion.axes[2])?;
    let (root, carrier) = (rig.kept[motion.node], origin::carrier(&rig.source, &take.clip)?);
    let [taken, travelled] = [root, carrier].map(|node| survey::travel(rig, take, node));
    (taken < rate::NOTICEABLE && travelled > 0.25).then(|| {
        format!(
            "clip {:?} takes root motion from {:?}, which stays in place; it is {:?} that travels",
            take.name, rig.source.names[root], rig.source.names[carrier]
        )
    })
}

/// A loop with a budget for its seam is held to that instead.
fn seam_warning(rig: &Rig, take: &Take) -> Option<String> {
    let seam = take.open_seam().filter(|_| take.seam_budget.is_none())?;
    (seam > rate::NOTICEABLE * rig.stored.size).then(|| {
        format!(
            "clip {:?} loops, but {:?} jumps {} at its seam; use `close-loop`, \
             or `root-motion` if it travels",
            take.name,
            rig.name(take.seam.0),
            Millimetres(seam)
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
