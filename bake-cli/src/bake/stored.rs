//! Bakes one take at one rate.

use animbake::write;

use super::resample::{Frames, OVERFLOW, resample};
use super::rig::Rig;
use super::take::Take;
use super::verify::Measured;
use super::{reduce, verify};
use crate::Error;
use crate::error::refuse;
use crate::import::Fps;

/// A clip as the blob will hold it.
pub struct Stored {
    pub fps: Fps,
    pub clip: write::Clip,
    pub measured: Measured,
}

impl Stored {
    pub fn new(rig: &Rig, take: &Take, fps: Fps) -> Result<Self, Error> {
        let mut clip = resample(rig, take, fps)?;
        clip.tracks = reduce::reduce(rig, take, Frames::new(take.duration(), fps), &clip.tracks);
        let measured = verify::stored(rig, take, &clip)?;
        if !measured.worst.distance.is_finite() {
            refuse!("{OVERFLOW}");
        }
        clip.report.error = measured.worst.distance;
        Ok(Self { fps, clip, measured })
    }
}
