//! A clip as a part of a motion, as a game builds it.

use std::ops::Range;

use super::convert::Takes;
use crate::asset::Clip;
use crate::player::Fade;
use crate::time::Time;

/// Puts `clip` on a motion's timeline, so that seeking, reversing and speed apply to it too.
///
/// The entity needs a [`Player`](crate::Player) of the clip's rig. The clip shows over that player's base
/// layer, moves the entity if its [`RootMotion`](crate::RootMotion) is applied, and reports its events.
///
/// ```
/// use animbake::motion::{clip, sequence};
/// use animbake::secs;
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let walk = library.clip("walk")?;
/// let wave = library.clip("wave")?;
/// let greeting = sequence![clip(&walk).duration(secs(3)), clip(&wave).fade_in(secs(0.2)).fade_out(secs(0.3))];
/// # Ok::<(), animbake::Error>(())
/// ```
pub fn clip(clip: &Clip) -> ClipPart {
    let none = Time::ZERO.into();
    ClipPart {
        clip: clip.clone(),
        span: Time::ZERO..clip.duration(),
        speed: 1.0,
        duration: None,
        fade_in: none,
        fade_out: none,
    }
}

/// A clip on its way to being a [`Motion`](super::Motion). See [`clip`].
#[derive(Clone, Debug)]
#[must_use = "a clip part does nothing until it is played"]
pub struct ClipPart {
    pub(super) clip: Clip,
    pub(super) span: Range<Time>,
    pub(super) speed: f32,
    pub(super) duration: Option<Time>,
    pub(super) fade_in: Fade,
    pub(super) fade_out: Fade,
}

impl ClipPart {
    /// Plays only this part of the clip.
    pub fn span(self, span: Range<Time>) -> Self {
        Self { span, ..self }
    }

    /// Plays the clip at `speed`, or backwards if that is negative. Its duration and fades are not scaled.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Lasts so long, and not for one pass. A clip that was baked as a loop goes round meanwhile, and
    /// any other holds its last frame.
    pub fn duration<D, E>(self, duration: D) -> Self
    where
        Time: Takes<D, E>,
    {
        Self { duration: Some(Time::take(duration)), ..self }
    }

    /// Fades in from the clips before it on the timeline or, with none, from what the player plays.
    pub fn fade_in(self, fade: impl Into<Fade>) -> Self {
        Self { fade_in: fade.into(), ..self }
    }

    /// Fades out as it ends. Without this, it holds its last frame until another clip starts, or
    /// the motion ends and the pose fades back to the player's own.
    pub fn fade_out(self, fade: impl Into<Fade>) -> Self {
        Self { fade_out: fade.into(), ..self }
    }
}

pub(super) const WRONG_PLAYER: &str = "Player that can play the clip";
