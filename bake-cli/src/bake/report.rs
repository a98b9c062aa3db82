//! What a bake cost: each clip's frames, bytes and measured error.

use std::fmt;
use std::path::Path;

use animbake::{Time, write};
use serde::Serialize;

use super::Millimetres;
use super::matching::Coverage;
use super::resample::Frames;
use super::rig::Rig;
use super::take::{Gap, Take};
use super::verify::Measured;
use crate::import::Fps;
use crate::table::{self, printable};
use crate::{Error, ErrorKind};

/// Distances are in the rig's units, and times in seconds.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Report {
    source: String,
    nodes: usize,
    size: f32,
    bytes: usize,
    pub clips: Vec<ClipReport>,
    /// One for each motion database.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matching: Vec<Coverage>,
    /// Says which clips were given another rate than 30, and which a rate costs something that shows.
    pub advice: Option<String>,
    /// Each names its file.
    pub warnings: Vec<String>,
    /// What was mended or decided on the user's behalf. Each names its file.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub wide_seams: Vec<WideSeam>,
}

/// A loop that jumps farther than its `max-seam`.
#[derive(Clone, Debug)]
pub(crate) struct WideSeam {
    pub clip: String,
    pub node: String,
    pub distance: f32,
    pub budget: f32,
}

impl WideSeam {
    pub(super) fn of(rig: &Rig, take: &Take) -> Option<Self> {
        let Gap { node, distance } = take.open_seam?;
        let budget = take.seam_budget?;
        let clip = take.name.clone();
        let node = rig.name(node).to_owned();
        (distance > budget).then_some(Self { clip, node, distance, budget })
    }

    /// The end of a sentence that begins with the node.
    pub fn complaint(&self) -> String {
        format!(
            "jumps {} at the loop's seam, over the budget of {}; mend the last key, \
             or use `spread-seam`, `close-loop` or a larger `max-seam`",
            Millimetres(self.distance),
            Millimetres(self.budget)
        )
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ClipReport {
    pub name: String,
    duration: f64,
    pub fps: Fps,
    frames: usize,
    bytes: usize,
    tolerance: f32,
    max_error: Option<f32>,
    pub error: f32,
    worst_node: Option<String>,
    worst_time: f64,
    #[serde(skip)]
    pub worst_moment: Time,
    /// Of morph weights and named tracks, as a share of a track's range.
    float_error: f32,
    /// From the source's last pose to its first.
    seam: f32,
}

impl ClipReport {
    pub(super) fn new(rig: &Rig, take: &Take, fps: Fps, measured: &Measured) -> Self {
        let worst = measured.worst;
        Self {
            name: take.name.clone(),
            duration: take.duration().as_secs(),
            fps,
            frames: Frames::new(take.duration(), fps).count,
            bytes: measured.bytes,
            tolerance: take.tolerance,
            max_error: take.budget,
            error: worst.distance,
            worst_node: (worst.distance > 0.0).then(|| rig.name(worst.node).to_owned()),
            worst_time: worst.time.as_secs(),
            worst_moment: worst.time,
            float_error: measured.float_error,
            seam: take.seam.distance,
        }
    }
}

impl Report {
    pub(super) fn new(
        source: &Path,
        rig: &write::Rig,
        bytes: usize,
        clips: Vec<ClipReport>,
    ) -> Self {
        Self {
            source: source.display().to_string(),
            nodes: rig.nodes.len(),
            size: rig.size,
            bytes,
            clips,
            matching: Vec::new(),
            advice: None,
            warnings: Vec::new(),
            notes: Vec::new(),
            wide_seams: Vec::new(),
        }
    }

    /// The notes, and then each line of the advice.
    pub fn all_notes(&self) -> impl Iterator<Item = &str> {
        let advice = self.advice.iter().flat_map(|advice| advice.lines());
        self.notes.iter().map(String::as_str).chain(advice)
    }

    /// Fails with a line for each clip that is over its budget.
    pub fn check_budgets(&self) -> Result<(), Error> {
        let over = |clip: &ClipReport| {
            let budget = clip.max_error.filter(|&budget| clip.error > budget)?;
            Some(format!(
                "{}: clip {:?} is {} from its source at node {:?}, {:.3} s, over the budget of {}; \
                 set a higher rate or none, or a larger budget",
                self.source,
                clip.name,
                Millimetres(clip.error),
                clip.worst_node.as_deref().unwrap_or_default(),
                clip.worst_time,
                Millimetres(budget)
            ))
        };
        let wide = |seam: &WideSeam| {
            format!("{}: clip {:?}: {:?} {}", self.source, seam.clip, seam.node, seam.complaint())
        };
        let lines = self.clips.iter().filter_map(over).chain(self.wide_seams.iter().map(wide));
        match lines.collect::<Vec<_>>().join("\n") {
            lines if lines.is_empty() => Ok(()),
            lines => Err(Error::new(ErrorKind::Failed, lines)),
        }
    }
}

#[cfg(feature = "cli")]
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |clip: &ClipReport| {
            let worst = |node| format!("{} at {:.3} s", printable(node), clip.worst_time);
            let floats = (clip.float_error > 0.0).then_some(100.0 * clip.float_error);
            [
                printable(&clip.name),
                format!("{:.3}", clip.duration),
                clip.fps.to_string(),
                clip.frames.to_string(),
                clip.bytes.to_string(),
                Millimetres(clip.seam).to_string(),
                floats.map(|share| format!("{share:.2}%")).unwrap_or_default(),
                Millimetres(clip.error).to_string(),
                clip.worst_node.as_deref().map(worst).unwrap_or_default(),
            ]
        };
        let heads = [
            "clip", ">seconds", ">fps", ">frames", ">bytes", ">seam", ">floats", ">error", "worst",
        ];
        table::write(f, heads, self.clips.iter().map(row))?;
        let Self { source, nodes, size, bytes, clips, .. } = self;
        let (nodes, clips) = (table::count(*nodes, "node"), table::count(clips.len(), "clip"));
        writeln!(f, "{source}: {nodes}, {size:.3} m across, {clips}, {bytes} bytes")?;
        self.matching.iter().try_for_each(|coverage| coverage.fmt(f))?;
        folded(self.all_notes()).iter().try_for_each(|note| writeln!(f, "note: {note}"))
    }
}

/// A folder of takes has the same note for each file, which would push the others off the screen.
#[cfg(feature = "cli")]
fn folded<'a>(notes: impl Iterator<Item = &'a str>) -> Vec<String> {
    const MOST_ALIKE: usize = 3;
    let notes: Vec<_> =
        notes.map(|note| (note, note.split_once(": ").map_or(note, |it| it.1))).collect();
    let mut counts = std::collections::HashMap::<&str, usize>::new();
    notes.iter().for_each(|(_, remark)| *counts.entry(remark).or_default() += 1);
    let line = |(note, remark): (&str, &'a str)| match *counts.get(remark)? {
        ..=MOST_ALIKE => Some(note.to_owned()),
        _ => Some(format!("{note} (and so for {} more files)", counts.remove(remark)? - 1)),
    };
    notes.into_iter().filter_map(line).collect()
}
