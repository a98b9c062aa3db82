//! Measures a baked clip, as the runtime plays it, against its source curves.

use animbake::{Library, Matrix, Time, write};
use rayon::prelude::*;

use super::curves::Sampler;
use super::pose::{self, Pose};
use super::rig::Rig;
use super::root_motion;
use super::take::Take;
use crate::Error;
use crate::import::Interpolation;

/// Where a clip is farthest from its source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Worst {
    pub distance: f32,
    pub node: usize,
    pub time: Time,
}

#[derive(Clone, Copy, Default)]
pub struct Measured {
    pub worst: Worst,
    /// The worst of the float tracks, as a share of that track's range.
    pub float_error: f32,
    pub bytes: usize,
}

/// Keys that are closer than this share of a frame are measured as one.
const KEYS_A_FRAME: i64 = 32;

/// Writes `clip` to a blob of its own, and measures that.
pub fn stored(rig: &Rig, take: &Take, clip: &write::Clip) -> Result<Measured, Error> {
    let library = Library::from_bytes(write::blob(&rig.stored, std::slice::from_ref(clip))?)?;
    Ok(library.clips().next().map(|clip| measure(rig, take, &clip)).unwrap_or_default())
}

/// `clip` has the nodes and floats of `rig`.
pub fn measure(rig: &Rig, take: &Take, clip: &animbake::Clip) -> Measured {
    let ranges = float_ranges(rig, take);
    let parts: Vec<Measured> = (moments(take, clip).par_chunks(1024))
        .map(|times| Comparison::new(rig, take, clip, &ranges).over(times))
        .collect();
    let mut all = Measured { bytes: clip.stored_bytes(), ..Measured::default() };
    for Measured { worst, float_error, .. } in parts {
        all.worst = if worst.distance > all.worst.distance { worst } else { all.worst };
        all.float_error = all.float_error.max(float_error);
    }
    all
}

/// Where the error can peak: at keys, at frames, and where a curve bends between those.
fn moments(take: &Take, clip: &animbake::Clip) -> Vec<Time> {
    let interval = (Time::TICKS_PER_SECOND as f64 / clip.fps()) as i64;
    let mut corners = take.key_times(|_| true);
    corners.dedup_by_key(|key| key.ticks() * KEYS_A_FRAME / interval.max(1));
    // Where a curve jumps, the moment before is a corner too.
    let jumps = take.key_times(|curve| curve.times.windows(2).any(|pair| pair[0] == pair[1]));
    corners.extend(jumps.into_iter().map(|key| key - Time::from_ticks(1)));
    corners.extend((0..clip.frame_count()).map(|frame| clip.frame_time(frame)));
    corners.push(take.length);
    corners.retain(|corner| (Time::ZERO..=take.length).contains(corner));
    corners.sort();
    corners.dedup();

    let cubic = take.clip.curves.iter().any(|c| c.moves && c.interpolation == Interpolation::Cubic);
    let mut moments = Vec::with_capacity(2 * corners.len());
    for pair in corners.windows(2) {
        let gap = (pair[1] - pair[0]).ticks();
        let parts = if cubic || 10 * gap > 9 * interval { 4 } else { 1 };
        moments.extend((0..parts).map(|part| pair[0] + Time::from_ticks(gap * part / parts)));
    }
    moments.extend(corners.last());
    moments
}

/// The range of each source track that is a moving float.
fn float_ranges(rig: &Rig, take: &Take) -> Vec<f32> {
    let mut ranges = vec![0.0; rig.source.rest.len()];
    for curve in take.clip.curves.iter().filter(|curve| curve.moves) {
        let track = rig.source.track(curve.target);
        if pose::part_of(track, rig.source.names.len()).is_none() {
            let values = (0..curve.times.len()).map(|key| curve.value(key)[0]);
            ranges[track] =
                values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min);
        }
    }
    ranges
}

struct Comparison<'a> {
    rig: &'a Rig,
    take: &'a Take,
    clip: &'a animbake::Clip,
    float_ranges: &'a [f32],
    played: animbake::Pose,
    /// The played pose, with the edits undone that the runtime leaves to the game.
    restored: Pose,
    matrices: Vec<Matrix>,
}

impl<'a> Comparison<'a> {
    fn new(
        rig: &'a Rig,
        take: &'a Take,
        clip: &'a animbake::Clip,
        float_ranges: &'a [f32],
    ) -> Self {
        let played = animbake::Pose::new(&clip.rig());
        Self { rig, take, clip, float_ranges, played, restored: Pose::new(), matrices: Vec::new() }
    }

    fn over(mut self, times: &[Time]) -> Measured {
        let (rig, mut measured) = (self.rig, Measured::default());
        let (mut sampler, mut source_matrices) = (Sampler::new(rig, &self.take.clip), Vec::new());
        for &time in times {
            let source = sampler.at(self.take.start + time);
            pose::to_model(source, &rig.source.parents, &mut source_matrices);
            self.play(time);
            for (node, (&original, played)) in rig.kept.iter().zip(&self.matrices).enumerate() {
                let distance = rig.measure.distance(node, played, &source_matrices[original]);
                if distance > measured.worst.distance {
                    measured.worst = Worst { distance, node, time };
                }
            }
            let floats = 3 * rig.kept.len()..rig.tracks.len();
            for (played, &track) in self.restored[floats.clone()].iter().zip(&rig.tracks[floats]) {
                let range = self.float_ranges[track];
                if range > 0.0 {
                    let error = (played[0] - source[track][0]).abs() / range;
                    measured.float_error = measured.float_error.max(error);
                }
            }
        }
        measured
    }

    /// Sets `matrices`, and the floats of `restored`.
    fn play(&mut self, time: Time) {
        let (rig, nodes) = (self.rig, self.rig.kept.len());
        // The pose was made from this clip's rig, so this cannot fail.
        let _ = self.played.sample(self.clip, time);
        self.restored.resize(3 * nodes, [0.0; 4]);
        let weights =
            rig.stored.morphs.iter().map(|morphs| self.played.weights(morphs.node as usize));
        let named =
            rig.stored.tracks.iter().filter_map(|track| self.played.track(&track.name).ok());
        self.restored.extend(weights.chain(named).flatten().map(|&float| [float, 0.0, 0.0, 0.0]));
        self.restored.resize(rig.tracks.len(), [0.0; 4]);

        if let Some(reference) = &self.take.reference {
            for (node, local) in self.restored.as_chunks_mut().0[..nodes].iter_mut().enumerate() {
                *local = pose::values_of(self.played.local(node));
            }
            for (track, value) in self.restored.iter_mut().enumerate() {
                let part = pose::part_of(track, nodes);
                // The runtime has put the deltas on the rest pose.
                let delta = pose::delta(part, rig.rest[track], *value);
                *value = pose::with_delta(part, reference[track], delta);
            }
            pose::to_model(&self.restored, &rig.parents, &mut self.matrices);
        } else {
            self.matrices.clear();
            self.matrices.extend(self.played.matrices());
        }
        if let Some(root) = self.take.root_motion.as_ref().map(|motion| motion.node) {
            let moved = self.clip.root_motion(time);
            let [x, y, z] = moved.translation;
            let travel = root_motion::matrix([x, y, z, moved.yaw]);
            // Nodes are in depth-first order, so the subtree ends at the first with an earlier parent.
            let inside = |&node: &usize| node == root || rig.parents[node] >= Some(root);
            for node in (root..nodes).take_while(inside) {
                self.matrices[node] = pose::product(&travel, &self.matrices[node]);
            }
        }
    }
}
