//! Clips that a motion starts part of the way through a step.

use super::fade::Fade;
use super::playback::Playback;
use crate::time::Time;

/// A fade of the base layer that is to start when so much of the coming advance is `left`.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub left: Time,
    pub playback: Playback,
    pub fade: Fade,
}
