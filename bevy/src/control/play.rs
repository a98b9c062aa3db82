//! A request to play a clip that may not have loaded yet.

use std::borrow::Cow;

use animbake::{BlendSpace, Clip, Fade, NameOrIndex, Playback, Repeat, Time, secs};
use bevy::asset::Handle;
use bevy::reflect::Reflect;

use crate::assets::blob::BlobClip;

pub(crate) type Name = Cow<'static, str>;

/// What [`Animated`](crate::Animated) is to play, and how.
///
/// A name or a handle converts to one that cuts to that clip, which loops if it was baked as a loop and
/// otherwise plays once. The name may be a [blend space](crate::Animated::with_blend_space)'s, which loops.
///
/// ```
/// # use bevy_animbake::prelude::*;
/// let run = Play::new("Run").looped().speed(1.2).fade(secs(0.2));
/// ```
#[derive(Clone, Debug, Reflect)]
#[reflect(Clone, Debug)]
#[must_use]
pub struct Play {
    pub(crate) clip: ClipName,
    /// A character that comes from a scene file has nothing to fade from.
    #[reflect(ignore, default = "cut")]
    pub(crate) fade: Fade,
    #[reflect(default)]
    pub(crate) layer: LayerKey,
    #[reflect(default)]
    passes: Passes,
    #[reflect(default = "normal_speed")]
    speed: f32,
    /// In seconds.
    #[reflect(default)]
    start: Option<f64>,
}

pub(crate) fn cut() -> Fade {
    Time::ZERO.into()
}

fn normal_speed() -> f32 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Reflect)]
pub(crate) enum ClipName {
    Name(Name),
    Handle(Handle<BlobClip>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
enum Passes {
    #[default]
    AsBaked,
    Times(u32),
    Forever,
}

/// A layer of a player. Calls take its name or its number in place of this.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
pub enum LayerKey {
    /// The base layer is 0.
    Number(usize),
    /// As it was [given](crate::Animated::with_layer), or [named](animbake::Layer::named).
    Name(Cow<'static, str>),
}

/// What a [`Play`]'s name stands for.
#[derive(Clone)]
pub(crate) enum Subject {
    Clip(Clip),
    Space(BlendSpace),
}

impl Play {
    /// Plays the clip of a name or a handle.
    pub fn new(clip: impl Into<Self>) -> Self {
        clip.into()
    }

    fn of(clip: ClipName) -> Self {
        let layer = LayerKey::BASE;
        Self { clip, fade: cut(), layer, passes: Passes::AsBaked, speed: 1.0, start: None }
    }

    /// Plays from its start again and again.
    pub fn looped(self) -> Self {
        self.repeat(Repeat::Forever)
    }

    /// Plays so many passes in all, and holds its last frame.
    pub fn repeat(self, repeat: impl Into<Repeat>) -> Self {
        let passes = match repeat.into() {
            Repeat::Times(times) => Passes::Times(times),
            _ => Passes::Forever,
        };
        Self { passes, ..self }
    }

    /// Plays at `speed`. A negative one plays backwards, from the end.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts at `position`.
    pub fn starting_at(self, position: Time) -> Self {
        Self { start: Some(position.as_secs()), ..self }
    }

    /// Fades from what is showing, for a time or by a [`Fade`].
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// Plays on the [layer](crate::Animated::with_layer) of that name or number, and not on the base layer.
    pub fn on_layer(self, layer: impl Into<LayerKey>) -> Self {
        Self { layer: layer.into(), ..self }
    }

    pub(crate) fn playback(&self, subject: &Subject) -> Playback {
        let playback = match subject {
            Subject::Clip(clip) => Playback::from(clip),
            Subject::Space(space) => Playback::from(space),
        };
        let playback = match self.passes {
            Passes::AsBaked => playback,
            Passes::Times(times) => playback.repeat(Repeat::Times(times)),
            Passes::Forever => playback.repeat(Repeat::Forever),
        };
        match self.start {
            Some(start) => playback.speed(self.speed).starting_at(secs(start)),
            None => playback.speed(self.speed),
        }
    }

    /// Whether they differ only in their fades, if at all.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (&self.clip, &self.layer, self.passes) == (&other.clip, &other.layer, other.passes)
            && (self.speed.to_bits(), self.start) == (other.speed.to_bits(), other.start)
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

impl LayerKey {
    pub(crate) const BASE: Self = Self::Number(0);
}

impl Default for LayerKey {
    fn default() -> Self {
        Self::BASE
    }
}

impl From<usize> for LayerKey {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

impl From<&'static str> for LayerKey {
    fn from(name: &'static str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for LayerKey {
    fn from(name: String) -> Self {
        Self::Name(name.into())
    }
}

impl<'a> From<&'a LayerKey> for NameOrIndex<'a> {
    fn from(layer: &'a LayerKey) -> Self {
        match layer {
            LayerKey::Number(number) => Self::Index(*number),
            LayerKey::Name(name) => Self::Name(name),
        }
    }
}
