//! Refuses a bake that is too large before the work starts, and says how far rates may rise.

use super::changes::{Change, changes};
use super::pose::Value;
use super::resample::Frames;
use super::rig::Rig;
use super::take::{Take, of_clip};
use crate::Error;
use crate::import::{Curve, Fps, Interpolation, Target, limits, memory};

/// So many moving tracks times frames take a few hundred megabytes, which any machine has.
const AFFORDABLE: f64 = 2e7;
/// For each moving component of a frame: what is held until the blob is written, and the most that
/// is held while its clip is baked, when it is exact, quantised and packed at once.
const KEPT_BYTES: u64 = 6;
const WORKING_BYTES: u64 = 12;
/// For each frame, the moments that are measured and the copies that one track is reduced through.
const FRAME_BYTES: u64 = 160;
/// What a vast take tries before the usual rate.
pub const SPARSE_RATES: [Fps; 3] = [Fps::whole(1), Fps::whole(2), Fps::whole(5)];
const MEND: &str = "lower the rate, or bake fewer clips into one blob";

/// What one take comes to at one rate.
struct Size {
    frames: u64,
    track_frames: u64,
    moving_track_frames: u64,
}

impl Size {
    fn of(rig: &Rig, take: &Take, fps: Fps) -> Self {
        let frames = Frames::new(take.duration(), fps).count as u64;
        let switches = take.key_times(|curve| curve.interpolation == Interpolation::Step);
        let switches = switches.len().saturating_sub(2) as u64;
        let moving = changes(rig, take).into_iter().filter(|&change| change > Change::Constant);
        Self {
            frames,
            track_frames: (frames + switches).saturating_mul(rig.source.rest.len() as u64),
            moving_track_frames: frames.saturating_mul(moving.count() as u64),
        }
    }
}

/// Refuses takes whose frames, at the rates beside them, would take too long or too much memory.
///
/// It returns the highest rate that each may rise to. Those depend on the files alone, and together
/// they pass no limit.
pub fn check<'a>(rig: &Rig, takes: &[(&'a Take, Fps)]) -> Result<Vec<f64>, Error> {
    let sizes: Vec<Size> = takes.iter().map(|&(take, fps)| Size::of(rig, take, fps)).collect();
    for ((take, _), size) in takes.iter().zip(&sizes) {
        let mend = "lower the rate, split the clip, or check that its times are in seconds";
        limits::check("frames", size.frames, limits::FRAMES, mend)
            .map_err(|error| of_clip(error, &take.name))?;
    }
    let all: u64 = sizes.iter().map(|size| size.track_frames).sum();
    let moving: u64 = sizes.iter().map(|size| size.moving_track_frames).sum();
    limits::check("tracks times frames", all, limits::TRACK_FRAMES, MEND)?;
    limits::check("moving tracks times frames", moving, limits::MOVING_TRACK_FRAMES, MEND)?;

    let room = |limit: u64, count: u64| limit as f64 / count as f64;
    let shared = room(limits::TRACK_FRAMES, all).min(room(limits::MOVING_TRACK_FRAMES, moving));
    let highest = |(&(take, fps), size): (&(&Take, Fps), &Size)| {
        // A frame for each key takes about the memory that the source already does.
        let own = room(keys(take), size.moving_track_frames) * 1.1;
        let factor = own.max(AFFORDABLE / moving as f64);
        factor.min(shared).min(room(limits::FRAMES, size.frames)) / fps.seconds(1.0)
    };
    let highest: Vec<f64> = takes.iter().zip(&sizes).map(highest).collect();
    let first_tried = |(&(take, fps), &highest): (&(&'a Take, Fps), &f64)| {
        (take, if is_vast(take, highest) { SPARSE_RATES[0] } else { fps })
    };
    check_memory(rig, &Vec::from_iter(takes.iter().zip(&highest).map(first_tried)))?;
    Ok(highest)
}

/// Whether a take has a few keys hours apart, so that the usual rate would cost it gigabytes.
pub fn is_vast(take: &Take, highest: f64) -> bool {
    take.rate.is_none() && highest < 7.5
}

/// How many keys the source holds for the take. Curves that share theirs count once.
fn keys(take: &Take) -> u64 {
    let moving = take.clip.curves.iter().filter(|curve| curve.moves);
    let mut lists: Vec<_> =
        moving.map(|it| (it.numbers.as_ptr(), it.offset, it.times.len())).collect();
    lists.sort_unstable();
    lists.dedup();
    lists.iter().map(|list| list.2 as u64).sum()
}

/// Refuses takes if what they need at once cannot be had.
pub fn check_memory(rig: &Rig, takes: &[(&Take, Fps)]) -> Result<(), Error> {
    let mut kept = 0;
    let mut working = Vec::new();
    for (take, fps) in takes {
        let frames = Frames::new(take.duration(), *fps).count as u64;
        let tracks = changes(rig, take).into_iter().filter(|&change| change == Change::Smooth);
        let rows = frames * (tracks.count() * size_of::<Value>()) as u64;
        // A short clip is not worth a pass over its keys.
        let numbers = if rows < 1 << 20 { 0 } else { frames * moving_components(rig, take) };
        kept += numbers * KEPT_BYTES;
        let peak = rows.max(numbers * WORKING_BYTES) + frames * FRAME_BYTES;
        working.push(peak - numbers * KEPT_BYTES);
    }
    working.sort_unstable();
    let at_once: u64 = working.iter().rev().take(rayon::current_num_threads()).sum();
    let mend = "lower the rate, bake fewer clips into one blob, or set RAYON_NUM_THREADS=1";
    memory::check("the clips' frames", kept + at_once, mend)
}

/// How many components of the take's curves move too far to be stored as constants.
fn moving_components(rig: &Rig, take: &Take) -> u64 {
    let is_kept = |curve: &&Curve| match curve.target {
        Target::Node { node, .. } => rig.kept.binary_search(&node).is_ok(),
        _ => true,
    };
    let moving = |curve: &Curve| {
        let keys = (0..curve.times.len()).map(|key| curve.value(key));
        let moves = |&c: &usize| keys.clone().any(|key| (key[c] - curve.value(0)[c]).abs() > 0.001);
        (0..4).filter(moves).count() as u64
    };
    let smooth = take.clip.curves.iter().filter(|curve| curve.interpolation != Interpolation::Step);
    smooth.filter(is_kept).map(moving).sum()
}
