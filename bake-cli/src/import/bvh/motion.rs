//! Reads the `MOTION` section as a clip.

use std::sync::Arc;

use animbake::{Time, secs};
use glam::{DQuat, DVec3};

use super::hierarchy::Joint;
use super::words::Words;
use crate::Error;
use crate::error::refuse;
use crate::import::{Clip, Curve, Fps, Part, Target, limits};

/// A frame time this near to a whole rate's, as a share of it, is a rounding of that one.
const ROUNDING: f64 = 1.5e-4;

/// The keys of one joint so far, for each of its parts.
struct Keys<'a> {
    node: usize,
    joint: &'a Joint,
    has: [bool; 3],
    numbers: [Vec<f32>; 3],
}

/// `None` for a file that holds only a skeleton.
pub fn read(
    words: &mut Words,
    joints: &[Joint],
    notes: &mut Vec<String>,
) -> Result<Option<Clip>, Error> {
    if !words.take("MOTION") {
        notes.push("it has no `MOTION`, so it is a skeleton alone".into());
        return Ok(None);
    }
    words.expect("Frames")?;
    words.take(":");
    let frames = words.count()?;
    limits::check("frames", frames, limits::FRAMES, "split the clip")?;
    words.expect("Frame")?;
    words.expect("Time")?;
    words.take(":");
    let frame_time = words.number()?;

    let mut keys: Vec<Keys> = joints.iter().enumerate().map(Keys::new).collect();
    keys.retain(|keys| !keys.joint.channels.is_empty());
    keys.sort_by_key(|keys| keys.joint.channels_after);
    let columns: usize = joints.iter().map(|joint| joint.channels.len()).sum();
    if columns == 0 {
        return Ok(None);
    }
    let tracks = keys.iter().flat_map(|keys| keys.has).filter(|&has| has).count() as u64;
    // A number and a space take two bytes, so a cut file is not taken for one past the limit.
    let room = (words.bytes_left() / (2 * columns) + 1) as u64;
    check_size(frames.min(room), tracks, frame_time)?;
    if check_size(room, tracks, frame_time).is_err() {
        check_size(words.numbers_left() / columns as u64, tracks, frame_time)?;
    }

    let mut read = 0;
    while words.peek().is_some() {
        keys.iter_mut().try_for_each(|keys| keys.read_frame(words))?;
        if !words.is_at_line_end() {
            refuse!(
                "frame {read} does not have one number for each of the {columns} channels; \
                 mend it there, or export again"
            );
        }
        read += 1;
    }
    if read < frames {
        refuse!(
            "the file is truncated: it has {read} of {frames} frames; export or copy it again or, \
             if it is whole, write `Frames: {read}`"
        );
    }
    if read == 0 {
        return Ok(None);
    }
    if words.ends_within_a_number(columns) {
        refuse!("the file is truncated within its last number; export or copy it again");
    }
    if read > frames {
        notes.push(format!("it says that it has {frames} frames, and all of its {read} are used"));
    }

    let interval = interval(frame_time, read)?;
    let times = Arc::new(Vec::from_iter((0..read as i64).map(|frame| interval * frame)));
    let mut curves: Vec<Curve> = keys.into_iter().flat_map(|keys| keys.curves(&times)).collect();
    curves.sort_by_key(|curve| curve.target);
    let (duration, fps) = (interval * (read as i64 - 1), rate_of(interval.as_secs()));
    Ok(Some(Clip { curves, duration, fps, ..Clip::default() }))
}

fn check_size(frames: u64, tracks: u64, frame_time: f64) -> Result<(), Error> {
    interval(frame_time, frames)?;
    limits::check("frames", frames, limits::FRAMES, "split the clip")?;
    limits::check("keys", frames * tracks, limits::MADE_KEYS, "split the clip")
}

fn interval(seconds: f64, frames: u64) -> Result<Time, Error> {
    if frames <= 1 {
        return Ok(Time::ZERO);
    }
    if seconds < 1e-6 {
        refuse!("the frame time is {seconds}; give the seconds from one frame to the next");
    }
    if seconds * (frames - 1) as f64 > limits::SECONDS {
        let limit = limits::SECONDS;
        refuse!("its frames pass the limit of {limit} s; check that the frame time is in seconds");
    }
    Ok(rate_of(seconds).map_or(secs(seconds), Fps::interval))
}

fn rate_of(frame_time: f64) -> Option<Fps> {
    let (exact, whole) = (frame_time.recip(), frame_time.recip().round());
    Fps::new(if (frame_time * whole - 1.0).abs() < ROUNDING { whole } else { exact })
}

impl<'a> Keys<'a> {
    fn new((node, joint): (usize, &'a Joint)) -> Self {
        let has = Part::ALL.map(|part| joint.channels.iter().any(|channel| channel.part == part));
        Self { node, joint, has, numbers: Default::default() }
    }

    fn read_frame(&mut self, words: &mut Words) -> Result<(), Error> {
        let (mut position, mut rotation, mut scale) =
            (self.joint.offset, DQuat::IDENTITY, [1.0; 3]);
        for channel in &self.joint.channels {
            let (number, axis) = (words.number()?, channel.axis);
            match channel.part {
                Part::Translation => position[axis] = number as f32,
                // Each turn is about the axes that the earlier ones left.
                Part::Rotation => {
                    rotation *= DQuat::from_axis_angle(DVec3::AXES[axis], number.to_radians());
                }
                Part::Scale => scale[axis] = number as f32,
            }
        }
        let values: [&[f32]; 3] = [&position, &rotation.as_quat().to_array(), &scale];
        for part in (0..3).filter(|&part| self.has[part]) {
            self.numbers[part].extend_from_slice(values[part]);
        }
        Ok(())
    }

    fn curves(self, times: &Arc<Vec<Time>>) -> impl Iterator<Item = Curve> {
        let parts = Part::ALL.into_iter().zip(self.numbers);
        parts.filter(|(_, numbers)| !numbers.is_empty()).map(move |(part, numbers)| {
            Curve::linear(Target::Node { node: self.node, part }, times.clone(), numbers)
        })
    }
}
