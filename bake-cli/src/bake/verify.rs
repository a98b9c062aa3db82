//! Measures a baked clip, as the runtime plays it, against its source curves.

use animbake::{Library, Matrix, Player, Time, write};
use rayon::prelude::*;

use super::curves::Sampler;
use super::pose::{self, Pose, Value};
use super::poser::Poser;
use super::rig::Rig;
use super::take::Take;
use crate::Error;
use crate::import::{Curve, Interpolation, Target};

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
    pub float_time: Time,
    pub bytes: usize,
}

impl Measured {
    pub fn count_float(&mut self, error: f32, time: Time) {
        if error > self.float_error {
            self.float_error = error;
            self.float_time = time;
        }
    }
}

/// A float that moves less than this only holds an exporter's noise.
const LEAST_RANGE: f32 = 0.001;
/// Keys that are closer than this share of a frame are measured as one.
const KEYS_A_FRAME: i64 = 32;
/// The runtime is quickest with this many poses at once.
const BATCH: usize = 16;

/// Writes `clip` to a blob of its own, and measures that.
pub fn stored(rig: &Rig, take: &Take, clip: &write::Clip) -> Result<Measured, Error> {
    let library = Library::from_bytes(write::blob(&rig.stored, std::slice::from_ref(clip))?)?;
    Ok(library.clips().next().map(|clip| measure(rig, take, &clip)).unwrap_or_default())
}

/// `clip` has the nodes and floats of `rig`.
pub fn measure(rig: &Rig, take: &Take, clip: &animbake::Clip) -> Measured {
    let comparison = Comparison { rig, take, clip, floats: &moving_floats(rig, take) };
    let parts: Vec<Measured> =
        moments(take, clip).par_chunks(1024).map(|times| comparison.over(times)).collect();
    let mut all = Measured { bytes: clip.stored_bytes(), ..Measured::default() };
    for Measured { worst, float_error, float_time, .. } in parts {
        all.worst = if worst.distance > all.worst.distance { worst } else { all.worst };
        all.count_float(float_error, float_time);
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
    // The source has no curves for a frame that closes a loop.
    let end = if take.is_reshaped() { take.duration() } else { take.length };
    corners.retain(|corner| (Time::ZERO..=end).contains(corner));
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

/// A float that moves between frames. A stepped one is stored exactly.
pub struct Float<'a> {
    target: Target,
    /// Among the source's tracks.
    source: usize,
    /// Among the rig's.
    pub track: usize,
    pub range: f32,
    rig: &'a Rig,
}

pub fn moving_floats<'a>(rig: &'a Rig, take: &Take) -> Vec<Float<'a>> {
    let float = |curve: &Curve| {
        let (source, first) = (rig.source.track(curve.target), 3 * rig.kept.len());
        let track = first + rig.tracks[first..].binary_search(&source).ok()?;
        let values = (0..curve.times.len()).map(|key| curve.value(key)[0]);
        let range = values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min);
        let range = range.max(LEAST_RANGE);
        Some(Float { target: curve.target, source, track, range, rig })
    };
    let smooth = |curve: &&Curve| curve.moves && curve.interpolation != Interpolation::Step;
    take.clip.curves.iter().filter(smooth).filter_map(float).collect()
}

impl Float<'_> {
    fn read(&self, pose: &animbake::Pose) -> Option<f32> {
        let (values, index) = match self.target {
            Target::Weight { node, morph } => {
                (pose.weights(self.rig.kept.binary_search(&node).ok()?), morph)
            }
            Target::Named { track, component } => {
                (pose.track(&self.rig.stored.tracks[track].name).ok()?, component)
            }
            Target::Node { .. } => return None,
        };
        values.get(index).copied()
    }
}

struct Comparison<'a> {
    rig: &'a Rig,
    take: &'a Take,
    clip: &'a animbake::Clip,
    floats: &'a [Float<'a>],
}

impl Comparison<'_> {
    fn over(&self, times: &[Time]) -> Measured {
        let (rig, mut measured, mut worst_square) = (self.rig, Measured::default(), 0.0);
        let mut sampler = Sampler::new(rig, &self.take.clip);
        let mut reshaped = self.take.is_reshaped().then(|| Poser::new(rig, self.take));
        let (mut wanted, mut restored) = (Vec::new(), Vec::new());
        let mut runtime = animbake::Sampler::new();
        let mut players = vec![Player::new(self.clip.once()); BATCH.min(times.len())];
        let mut poses = vec![animbake::Pose::new(&self.clip.rig()); players.len()];
        for times in times.chunks(BATCH) {
            players.iter_mut().zip(times).for_each(|(player, &time)| player.seek(time));
            runtime.sample(players[..times.len()].iter().zip(&mut poses));
            for (&time, played) in times.iter().zip(&poses) {
                let is_source = reshaped.is_none();
                let source = match &mut reshaped {
                    Some(poser) => poser.placed(time, &mut wanted),
                    None => {
                        let source = sampler.at(self.take.start + time);
                        pose::to_model(source, &rig.source.parents, &mut wanted);
                        source
                    }
                };
                let matrices = self.restore(played, time, &mut restored);
                for (node, (&original, matrix)) in rig.kept.iter().zip(matrices).enumerate() {
                    let original = if is_source { original } else { node };
                    let square = rig.measure.squared_distance(node, matrix, &wanted[original]);
                    if square > worst_square {
                        (worst_square, measured.worst) =
                            (square, Worst { distance: square.sqrt(), node, time });
                    }
                }
                for float in self.floats {
                    let value =
                        self.on_reference(float.track, [float.read(played).unwrap_or(0.0); 4]);
                    let wanted = source[if is_source { float.source } else { float.track }];
                    measured.count_float((value[0] - wanted[0]).abs() / float.range, time);
                }
            }
        }
        measured
    }

    /// The runtime puts deltas on the rest pose. This moves one to the pose that it was taken from.
    fn on_reference(&self, track: usize, played: Value) -> Value {
        let Some(reference) = &self.take.reference else { return played };
        let part = pose::part_of(track, self.rig.kept.len());
        pose::with_delta(part, reference[track], pose::delta(part, self.rig.rest[track], played))
    }

    /// The played matrices, with the edits undone that the runtime leaves to the game.
    fn restore<'m>(
        &self,
        played: &'m animbake::Pose,
        time: Time,
        matrices: &'m mut Vec<Matrix>,
    ) -> &'m [Matrix] {
        let (rig, nodes) = (self.rig, self.rig.kept.len());
        match (&self.take.reference, self.take.stored_root_motion()) {
            (None, None) => return played.matrices(),
            (None, _) => played.matrices().clone_into(matrices),
            (Some(_), _) => {
                let locals = (0..nodes).flat_map(|node| pose::values_of(played.local(node)));
                let pose: Pose =
                    locals.enumerate().map(|(track, v)| self.on_reference(track, v)).collect();
                pose::to_model(&pose, &rig.parents, matrices);
            }
        }
        if let Some(motion) = self.take.stored_root_motion() {
            let moved = self.clip.root_motion(time);
            let [x, y, z] = moved.translation;
            motion.put_back(rig, [x, y, z, moved.yaw], matrices);
        }
        matrices
    }
}
