//! Compares two blobs by what a game would see of them, whatever their bytes, rates and order.

mod clips;
mod databases;
mod difference;
mod graphs;
mod poses;
mod rigs;
mod springs;

use std::fmt;

use animbake::{Clip, Library, Time, secs};
use rayon::prelude::*;
use serde::Serialize;

use crate::bake::Length;
use difference::match_names;
pub(crate) use difference::{Difference, Kind, Subject};
pub(crate) use poses::Moment;
use rigs::RigPair;

/// Times closer than this, 0.1 ms, differ only as exporters round them.
const TIME_SLACK: Time = Time::hz(10_000);

/// How far apart two poses may be.
#[derive(Clone, Copy)]
pub(crate) enum Tolerance {
    /// Both blobs are quantised: the sum of the clips' own tolerances.
    Sum,
    /// The new blob is exact, and has the tolerance that the old should meet.
    OfNew,
    Given(Length),
}

#[derive(Default, Serialize)]
pub(crate) struct Diff {
    pub differences: Vec<Difference>,
    /// Changes that fail nothing.
    pub notes: Vec<String>,
    /// The clips that both blobs have, in the new one's order.
    #[serde(skip)]
    pub clips: Vec<ClipPair>,
    #[serde(skip)]
    pub rigs: Option<RigPair>,
}

/// Two versions of a clip.
pub(crate) struct ClipPair {
    pub old: Clip,
    pub new: Clip,
    pub tolerance: f32,
    /// The worst moment of each of at most [`Moment::KEPT`] spans, and the two ends.
    pub moments: Vec<Moment>,
}

impl Diff {
    pub fn of(old: &Library, new: &Library, tolerance: Tolerance) -> Self {
        let (mut diff, size) = (Self::default(), new.rig().size());
        let [old_clips, new_clips] = [old, new].map(|library| Vec::from_iter(library.clips()));
        let mut listed = Vec::new();
        let names = [&old_clips, &new_clips].map(|clips| clips.iter().map(Clip::name));
        let matched = match_names(Subject::Clip, names, &mut listed);
        let pair = |&[old, new]: &[usize; 2]| {
            let (old, new) = (old_clips[old].clone(), new_clips[new].clone());
            let tolerance = tolerance.metres(old.tolerance(), new.tolerance(), size);
            ClipPair { old, new, tolerance, moments: Vec::new() }
        };
        diff.clips = matched.iter().map(pair).collect();

        let usual = Length::DEFAULT_TOLERANCE.metres(size);
        let loosest = diff.clips.iter().map(|pair| pair.tolerance).reduce(f32::max);
        let loosest = loosest.unwrap_or(tolerance.metres(usual, usual, size));
        let rigs = RigPair::compare([old.rig(), new.rig()], loosest, &mut diff.differences);
        springs::compare([old, new], &mut diff.differences);
        graphs::compare([old, new], &mut diff.differences);
        databases::compare([old, new], &mut diff.differences);
        diff.differences.extend(listed);

        let quantised = if matches!(tolerance, Tolerance::OfNew) { 1.0 } else { 2.0 };
        let compare = |pair: &mut ClipPair| {
            let mut found = Vec::new();
            clips::compare(pair, &rigs, &mut found);
            pair.moments = poses::compare(pair, &rigs, quantised, &mut found);
            let name = pair.new.name().to_owned();
            found.into_iter().map(move |difference| difference.in_clip(&name))
        };
        diff.differences.par_extend(diff.clips.par_iter_mut().flat_map_iter(compare));

        for (what, pairs) in [("nodes", &rigs.nodes), ("clips", &matched)] {
            if !pairs.is_sorted() {
                diff.notes.push(format!("the {what} are in another order"));
            }
        }
        diff.notes.extend(diff.clips.iter().flat_map(|pair| clips::notes(pair, &rigs)));
        Self { rigs: Some(rigs), ..diff }
    }

    /// The moments of a clip that its differences name, which thinning may have dropped.
    pub fn named_moments(&self, pair: &ClipPair) -> Vec<Moment> {
        let Some(rigs) = &self.rigs else { return Vec::new() };
        let own =
            self.differences.iter().filter(|found| found.clip.as_deref() == Some(pair.new.name()));
        let moment = |time: Time| {
            let gap = rigs.gap(&poses::poses_at(pair, rigs, time));
            Moment { time, nodes: gap.nodes, distance: gap.distance }
        };
        own.filter_map(|found| found.time).take(Moment::KEPT).map(secs).map(moment).collect()
    }

    pub fn passed(&self) -> bool {
        self.differences.is_empty()
    }

    /// Whether anything differs in this clip, or about it.
    pub fn touches(&self, clip: &str) -> bool {
        self.differences.iter().any(|difference| difference.clip.as_deref() == Some(clip))
    }
}

impl Tolerance {
    fn metres(self, old: f32, new: f32, rig_size: f32) -> f32 {
        match self {
            Self::Sum => old + new,
            Self::OfNew => new,
            Self::Given(length) => length.metres(rig_size),
        }
    }
}

fn near(a: Time, b: Time) -> bool {
    (a - b).max(b - a) <= TIME_SLACK
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.differences.iter().try_for_each(|found| writeln!(f, "{}", found.message))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))
    }
}
