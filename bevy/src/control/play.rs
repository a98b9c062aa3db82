//! A request to play a clip that may not have loaded yet.

use std::borrow::Cow;

use animbake::{Clip, Fade, Playback, Repeat, Time};
use bevy::asset::Handle;

use crate::assets::blob::BlobClip;

/// What [`Animated`](crate::Animated) is to play, and how.
///
/// A name or a handle converts to one that cuts to that clip, which loops if it was baked as a loop and
/// otherwise plays once.
///
/// ```
/// # use bevy_animbake::prelude::*;
/// let run = Play::new("Run").looped().speed(1.2).fade(secs(0.2));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Play {
    pub(crate) clip: ClipName,
    pub(crate) fade: Fade,
    pub(crate) layer: usize,
    repeat: Option<Repeat>,
    speed: f32,
    start: Option<Time>,
}

#[derive(Clone, Debug)]
pub(crate) enum ClipName {
    Name(Cow<'static, str>),
    Handle(Handle<BlobClip>),
}

impl Play {
    /// Plays the clip of a name or a handle.
    pub fn new(clip: impl Into<Self>) -> Self {
        clip.into()
    }

    fn of(clip: ClipName) -> Self {
        Self { clip, fade: Time::ZERO.into(), layer: 0, repeat: None, speed: 1.0, start: None }
    }

    /// Plays from its start again and again.
    pub fn looped(self) -> Self {
        self.repeat(Repeat::Forever)
    }

    /// Plays so many passes in all, and holds its last frame.
    pub fn repeat(self, repeat: impl Into<Repeat>) -> Self {
        Self { repeat: Some(repeat.into()), ..self }
    }

    /// Plays at `speed`. A negative one plays backwards, from the end.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts at `position`.
    pub fn starting_at(self, position: Time) -> Self {
        Self { start: Some(position), ..self }
    }

    /// Fades from what is showing, for a time or by a [`Fade`].
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// Plays on a layer that was [added](animbake::Player::add_layer), and not on the base layer.
    pub fn on_layer(self, layer: usize) -> Self {
        Self { layer, ..self }
    }

    pub(crate) fn playback(&self, clip: &Clip) -> Playback {
        let playback = self.repeat.map_or_else(|| clip.into(), |passes| clip.once().repeat(passes));
        match self.start {
            Some(start) => playback.speed(self.speed).starting_at(start),
            None => playback.speed(self.speed),
        }
    }
}

impl From<&'static str> for Play {
    fn from(name: &'static str) -> Self {
        Self::of(ClipName::Name(name.into()))
    }
}

impl From<String> for Play {
    fn from(name: String) -> Self {
        Self::of(ClipName::Name(name.into()))
    }
}

impl From<Handle<BlobClip>> for Play {
    fn from(clip: Handle<BlobClip>) -> Self {
        Self::of(ClipName::Handle(clip))
    }
}
