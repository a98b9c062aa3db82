//! Samples a take at its frames, giving a clip of unquantised rows.

use animbake::Time;
use animbake::write::{self, Channel, Steps, Track};

use super::changes::{Change, changes};
use super::pose::{self, Value, dot};
use super::poser::Poser;
use super::rig::Rig;
use super::take::Take;
use crate::Error;
use crate::error::refuse;
use crate::import::{Fps, Interpolation, Part};

/// When a clip's frames stand.
#[derive(Clone, Copy)]
pub struct Frames {
    pub count: usize,
    pub interval: Time,
    pub duration: Time,
}

impl Frames {
    pub fn new(duration: Time, fps: Fps) -> Self {
        let interval = fps.interval();
        // A duration that is one rounding past a frame gets no frame of its own.
        let intervals = (duration.ticks() as f64 / interval.ticks() as f64 - 0.001).ceil();
        Self { count: intervals as usize + 1, interval, duration }
    }

    pub fn time(self, frame: usize) -> Time {
        if frame + 1 >= self.count { self.duration } else { self.interval * frame as i64 }
    }
}

pub fn resample(rig: &Rig, take: &Take, fps: Fps) -> Result<write::Clip, Error> {
    let (frames, changes) = (Frames::new(take.duration(), fps), changes(rig, take));
    let part = |track: usize| pose::part_of(track, rig.kept.len());
    let width = |track: usize| part(track).map_or(1, Part::components);
    let of_kind = |kind: Change| -> Vec<usize> {
        (0..changes.len()).filter(|&track| changes[track] == kind).collect()
    };

    let mut poser = Poser::new(rig, take);
    let first = poser.at(Time::ZERO).clone();
    let smooth = of_kind(Change::Smooth);
    let mut rows: Vec<Vec<Value>> =
        smooth.iter().map(|_| Vec::with_capacity(frames.count)).collect();
    let mut travel = write::Travel::default();
    for frame in 0..frames.count {
        let pose = poser.at(frames.time(frame));
        rows.iter_mut().zip(&smooth).for_each(|(rows, &track)| rows.push(pose[track]));
        travel.frames.extend(take.stored_root_motion().map(|_| poser.travel));
    }
    if let Some(root_motion) = take.stored_root_motion() {
        (travel.node, travel.axes) = (root_motion.node as u32, root_motion.axes);
    }

    let mut tracks = vec![Track::Absent; changes.len()];
    let constants = of_kind(Change::Constant).into_iter().map(|track| (track, vec![first[track]]));
    for (track, mut rows) in constants.chain(smooth.into_iter().zip(rows)) {
        if part(track) == Some(Part::Rotation) {
            keep_signs(neutral(rig, take.reference.is_some(), track), &mut rows);
        }
        finite(rows.as_flattened())?;
        tracks[track] = Track::Channels((0..width(track)).map(|c| channel(&rows, c)).collect());
    }
    let stepped = of_kind(Change::Stepped);
    for (steps, track) in steps(rig, take, &stepped, width).into_iter().zip(stepped) {
        finite(&steps.values)?;
        tracks[track] = Track::Stepped(steps);
    }
    finite(travel.frames.as_flattened())?;
    Ok(write::Clip {
        gait: take.gait.clone(),
        name: take.name.clone(),
        duration: frames.duration,
        interval: frames.interval,
        frames: frames.count as u32,
        looping: take.looping,
        additive: take.reference.is_some(),
        tracks,
        marks: take.marks.clone(),
        travel,
        report: write::Report { tolerance: take.tolerance, error: 0.0 },
    })
}

/// The value of a track that a clip leaves alone.
pub fn neutral(rig: &Rig, additive: bool, track: usize) -> Value {
    if additive { pose::no_change(pose::part_of(track, rig.kept.len())) } else { rig.rest[track] }
}

pub const OVERFLOW: &str = "its poses overflow 32-bit floats; check its scales and translations";

fn finite(numbers: &[f32]) -> Result<(), Error> {
    if !numbers.iter().fold(true, |all, number| all & number.is_finite()) {
        refuse!("{OVERFLOW}");
    }
    Ok(())
}

/// Negates rotations as needed for each to take the short way from the one before.
fn keep_signs(mut before: Value, rotations: &mut [Value]) {
    for rotation in rotations {
        if dot(before, *rotation) < 0.0 {
            *rotation = rotation.map(|c| -c);
        }
        before = *rotation;
    }
}

fn channel(rows: &[Value], component: usize) -> Channel {
    let first = rows[0][component];
    match rows.iter().all(|row| row[component] == first) {
        true => Channel::Constant(first),
        false => Channel::Raw(rows.iter().map(|row| row[component]).collect()),
    }
}

/// The values of each of `tracks`, at the exact times when they change.
fn steps(rig: &Rig, take: &Take, tracks: &[usize], width: impl Fn(usize) -> usize) -> Vec<Steps> {
    let mut all = vec![Steps::default(); tracks.len()];
    if tracks.is_empty() {
        return all;
    }
    let mut poser = Poser::new(rig, take);
    let switches = take.key_times(|curve| curve.interpolation == Interpolation::Step);
    for time in [Time::ZERO].into_iter().chain(switches).chain([take.duration()]) {
        let pose = poser.at(time);
        for (steps, &track) in all.iter_mut().zip(tracks) {
            let value = &pose[track][..width(track)];
            if !steps.values.ends_with(value) {
                steps.times.push(time.ticks());
                steps.values.extend(value);
            }
        }
    }
    all
}
