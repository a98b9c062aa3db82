//! Looks at how a clip's end meets its start, and closes a loop whose ends do not meet.

use animbake::{Matrix, Time};

use super::changes::{Change, changes};
use super::figure::CYCLE_TRAVEL;
use super::measure::{FLOAT_TOLERANCE, NOTICEABLE};
use super::pose::{self, Pose, Value};
use super::poser::Poser;
use super::rig::Rig;
use super::take::{Gap, Take};
use super::{ClipSettings, Millimetres};
use crate::import::Part;

/// So many poses tell how far a clip strays from its start.
const POSES: i64 = 12;
/// A seam over this share of the rig's size is no slip, and spreading it would spoil the clip.
const WIDEST: f32 = 0.25;
/// A quaternion or a scale that changes by more than this in one direction is meant to.
const WIDE_CHANGE: f32 = 0.15;

/// A take's two ends, with its root motion taken out.
pub struct Seam {
    pub gap: Gap,
    first: Pose,
    last: Pose,
    /// The moves of all the nodes: over the seam, up to it from a key before, and on to the next key.
    across: Vec<f32>,
    arriving: Vec<f32>,
    leaving: Vec<f32>,
}

/// The distance from a take's last pose to its first.
pub fn gap(rig: &Rig, take: &Take) -> Gap {
    let mut poser = Poser::new(rig, take);
    let [first, last] = [Time::ZERO, take.length].map(|time| model(rig, poser.whole_pose(time)));
    let (node, distance) = rig.measure.farthest(&first, &last);
    Gap { node, distance }
}

impl Seam {
    /// Whether its ends are near enough for it to be a cycle.
    pub fn closes(&self, rig: &Rig) -> bool {
        self.gap.distance < CYCLE_TRAVEL * rig.stored.size || self.lacks_a_key()
    }

    pub fn of(rig: &Rig, take: &Take) -> Self {
        let step = take.key_spacing().min(Time::from_ticks(take.length.ticks() / 2));
        let mut poser = Poser::new(rig, take);
        let times = [Time::ZERO, step, take.length - step, take.length];
        let poses = times.map(|time| poser.whole_pose(time).clone());
        let [start, after, before, end] = poses.each_ref().map(|pose| model(rig, pose));
        let (node, distance) = rig.measure.farthest(&start, &end);
        let [first, _, _, last] = poses;
        Self {
            gap: Gap { node, distance },
            first,
            last,
            across: moves(rig, &end, &start),
            arriving: moves(rig, &before, &end),
            leaving: moves(rig, &start, &after),
        }
    }

    pub fn shows(&self, rig: &Rig) -> bool {
        self.gap.distance > NOTICEABLE * rig.stored.size
    }

    /// Whether the seam is one more step of the motion, as when the last key would repeat the first
    /// and has been left out.
    pub fn lacks_a_key(&self) -> bool {
        let mean: Vec<f32> =
            self.arriving.iter().zip(&self.leaving).map(|(a, b)| (a + b) / 2.0).collect();
        [&mean, &self.arriving, &self.leaving]
            .into_iter()
            .any(|step| likeness(&self.across, step) > 0.8)
    }

    /// Whether the clip starts with the motion that it ends with, as only a cycle does.
    pub fn flows(&self) -> bool {
        likeness(&self.arriving, &self.leaving) > 0.4
    }

    fn floats_differ(&self, rig: &Rig) -> bool {
        let mut floats = self.first.iter().zip(&self.last).skip(3 * rig.kept.len());
        floats.any(|(a, b)| (a[0] - b[0]).abs() > FLOAT_TOLERANCE)
    }
}

/// 1 for equal moves, 0.8 if one is twice the other, and 0 or less if they go different ways.
fn likeness(a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a * b)).sum::<f64>();
    2.0 * dot(a, b) / (dot(a, a) + dot(b, b)).max(f64::MIN_POSITIVE)
}

fn model(rig: &Rig, pose: &Pose) -> Vec<Matrix> {
    let mut matrices = Vec::new();
    pose::to_model(pose, &rig.parents, &mut matrices);
    matrices
}

/// How each node's origin and shell move from one pose to another.
fn moves(rig: &Rig, from: &[Matrix], to: &[Matrix]) -> Vec<f32> {
    let mut moves = Vec::with_capacity(12 * from.len());
    for ((from, to), &[x, y, z]) in from.iter().zip(to).zip(&rig.measure.shells) {
        for (from, to) in from.rows.iter().zip(&to.rows) {
            moves.extend((0..4).map(|column| (to[column] - from[column]) * [x, y, z, 1.0][column]));
        }
    }
    moves
}

/// Closes a loop as `settings` ask, or else as its seam calls for. It returns a note if it chose.
pub fn mend(rig: &Rig, take: &mut Take, settings: &ClipSettings) -> Option<String> {
    if !take.looping {
        take.seam = gap(rig, take);
        return None;
    }
    let seam = Seam::of(rig, take);
    take.seam = seam.gap;
    let mut note = None;
    if settings.spread_seam == Some(true) {
        take.spread = differences(rig, take, &seam);
    } else if settings.close_loop == Some(true) {
        if seam.gap.distance > take.tolerance || seam.floats_differ(rig) {
            take.closing = take.key_spacing();
        }
    } else if take.seam_budget.is_none() && (seam.shows(rig) || seam.floats_differ(rig)) {
        note = choose(rig, take, &seam, settings);
    }
    take.open_seam = (take.closing == Time::ZERO).then(|| gap(rig, take));
    note
}

fn choose(rig: &Rig, take: &mut Take, seam: &Seam, settings: &ClipSettings) -> Option<String> {
    let strays = Strays::of(rig, take, &seam.first);
    if seam.shows(rig) && seam.gap.distance > 0.9 * strays.distance {
        // It never turns back, so it is meant to start afresh, as a conveyor's load does.
        return None;
    }
    if seam.shows(rig) && seam.lacks_a_key() {
        settings.close_loop.is_none().then(|| {
            take.closing = take.key_spacing();
            "its last key is a frame short of its first pose, so that frame is added".into()
        })
    } else if settings.spread_seam.is_none() && seam.gap.distance < WIDEST * rig.stored.size {
        take.spread = differences(rig, take, seam);
        // A wheel that has gone a quarter round, or a texture that has scrolled, looks as it began.
        take.spread.retain(|&(track, _)| {
            let apart = apart(rig, track, seam.first[track], seam.last[track]);
            let is_wide = match pose::part_of(track, rig.kept.len()) {
                Some(Part::Translation) => false,
                Some(_) => apart > WIDE_CHANGE,
                None => true,
            };
            !is_wide || apart < 0.5 * strays.tracks[track].farthest || strays.tracks[track].swings()
        });
        let what = match seam.shows(rig) {
            true => format!(
                "{:?} ends {} from its start",
                rig.name(seam.gap.node),
                Millimetres(seam.gap.distance)
            ),
            false => "a weight or a track does not end as it starts".into(),
        };
        (!take.spread.is_empty()).then(|| format!("{what}, so that is spread over the loop"))
    } else {
        None
    }
}

/// What takes each smooth track from its last value to its first.
fn differences(rig: &Rig, take: &Take, seam: &Seam) -> Vec<(usize, Value)> {
    let changes = changes(rig, take);
    let differs =
        |&track: &usize| changes[track] == Change::Smooth && seam.first[track] != seam.last[track];
    let delta = |track| {
        pose::delta(pose::part_of(track, rig.kept.len()), seam.last[track], seam.first[track])
    };
    (0..changes.len()).filter(differs).map(|track| (track, delta(track))).collect()
}

/// How far a take gets from its first pose: any node, and each track.
struct Strays {
    distance: f32,
    tracks: Vec<Course>,
}

/// How one track goes from pose to pose.
#[derive(Clone, Copy)]
struct Course {
    farthest: f32,
    turns_back: bool,
    shortest_step: f32,
    longest_step: f32,
}

impl Course {
    const START: Self =
        Self { farthest: 0.0, turns_back: false, shortest_step: f32::INFINITY, longest_step: 0.0 };

    fn go_on(&mut self, step: f32, from_start: f32) {
        self.turns_back |= from_start < 0.98 * self.farthest;
        self.farthest = self.farthest.max(from_start);
        self.shortest_step = self.shortest_step.min(step);
        self.longest_step = self.longest_step.max(step);
    }

    /// A limb does. A wheel also comes back towards its start, but at an even pace.
    fn swings(&self) -> bool {
        self.turns_back && self.shortest_step < 0.7 * self.longest_step
    }
}

impl Strays {
    fn of(rig: &Rig, take: &Take, first: &Pose) -> Self {
        let start = model(rig, first);
        let mut strays = Self { distance: 0.0, tracks: vec![Course::START; first.len()] };
        let mut poser = Poser::new(rig, take);
        let mut before = first.clone();
        for step in 1..=POSES {
            let pose = poser.whole_pose(Time::from_ticks(take.length.ticks() * step / POSES));
            strays.distance =
                strays.distance.max(rig.measure.farthest(&start, &model(rig, pose)).1);
            for (track, course) in strays.tracks.iter_mut().enumerate() {
                let distance = |from: &Pose| apart(rig, track, from[track], pose[track]);
                course.go_on(distance(&before), distance(first));
            }
            before.clone_from(pose);
        }
        strays
    }
}

fn apart(rig: &Rig, track: usize, a: Value, b: Value) -> f32 {
    let is_rotation = pose::part_of(track, rig.kept.len()) == Some(Part::Rotation);
    let sign = if is_rotation && pose::dot(a, b) < 0.0 { 1.0 } else { -1.0 };
    let difference = pose::weighted_sum(a, 1.0, b, sign);
    pose::dot(difference, difference).sqrt()
}
