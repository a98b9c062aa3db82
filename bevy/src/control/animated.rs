//! The one component that a character needs, and the calls that wait in it.

use std::collections::VecDeque;
use std::sync::Arc;

use animbake::Error;
use bevy::prelude::*;

use super::clips::Clips;
use super::components::{Machine, Player};
use super::play::Play;
use crate::assets::blob::Blob;

/// Animates the glTF scene of its entity's `WorldAssetRoot` from a [`Blob`].
///
/// Once its blobs have loaded, the entity gains a [`Player`] and a [`Pose`](crate::Pose), with or without
/// a scene. Its calls may be made at any time. They take effect in order, just before the first step
/// at which all that they need has loaded. One that fails logs an error, once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn run(keys: Res<ButtonInput<KeyCode>>, mut fox: Single<&mut Animated>) {
///     let clip = if keys.pressed(KeyCode::ShiftLeft) { "Run" } else { "Walk" };
///     fox.keep_playing(Play::new(clip).looped().fade(secs(0.2)));
/// }
/// ```
#[derive(Component, Clone)]
#[require(Transform)]
pub struct Animated {
    /// The first has the rig, and the others lend clips.
    pub(crate) blobs: Vec<Handle<Blob>>,
    pub(crate) is_prop: bool,
    /// The calls that it was built with. They are made again if a reload changes the rig.
    pub(crate) setup: Vec<Call>,
    pub(crate) calls: VecDeque<Call>,
    /// The entity that it has been set up on. A clone of it on another has yet to be.
    pub(crate) started_on: Option<Entity>,
}

#[derive(Clone)]
pub(crate) enum Call {
    Play(Play),
    KeepPlaying(Play),
    Custom(Arc<dyn Fn(&mut EntityWorldMut, &Clips) -> Result<(), Error> + Send + Sync>),
}

impl Animated {
    /// Shows the rest pose of `blob` until it is told what to play.
    pub fn new(blob: Handle<Blob>) -> Self {
        let (setup, calls) = Default::default();
        Self { blobs: vec![blob], is_prop: false, setup, calls, started_on: None }
    }

    /// Gives the entity's own `Transform` that of the first node which its clip moves. It has no pose, and
    /// leaves any scene alone.
    pub fn prop(blob: Handle<Blob>) -> Self {
        Self { is_prop: true, ..Self::new(blob) }
    }

    /// Starts with `clip`.
    #[must_use]
    pub fn playing(mut self, clip: impl Into<Play>) -> Self {
        self.setup.push(Call::Play(clip.into()));
        self
    }

    /// Also finds clips in `blob`. If that has another rig, they are retargeted.
    #[must_use]
    pub fn with_clips(mut self, blob: Handle<Blob>) -> Self {
        self.blobs.push(blob);
        self
    }

    /// Starts with the [`Machine`] that `build` gives.
    #[must_use]
    pub fn with_machine(
        self,
        build: impl Fn(&Clips) -> Result<animbake::Machine, Error> + Send + Sync + 'static,
    ) -> Self {
        self.with(move |clips| build(clips).map(Machine::with_player))
    }

    /// Starts with the components that `build` gives: those that need clips or a rig, such as
    /// [`Modifiers`](crate::Modifiers).
    #[must_use]
    pub fn with<B: Bundle>(
        mut self,
        build: impl Fn(&Clips) -> Result<B, Error> + Send + Sync + 'static,
    ) -> Self {
        self.setup.push(Call::Custom(Arc::new(move |entity, clips| {
            entity.insert(build(clips)?);
            Ok(())
        })));
        self
    }

    /// Plays `clip` from its start.
    pub fn play(&mut self, clip: impl Into<Play>) -> &mut Self {
        self.calls.push_back(Call::Play(clip.into()));
        self
    }

    /// Plays `clip` unless it is playing already, so this may be called in every frame.
    pub fn keep_playing(&mut self, clip: impl Into<Play>) -> &mut Self {
        self.calls.push_back(Call::KeepPlaying(clip.into()));
        self
    }

    /// Makes any call of the entity's [`Player`], such as `|player| player.seek(secs(1.0))`.
    pub fn player(
        &mut self,
        call: impl Fn(&mut animbake::Player) + Send + Sync + 'static,
    ) -> &mut Self {
        self.then(move |entity, _| {
            entity.get_mut::<Player>().into_iter().for_each(|mut player| call(&mut player));
            Ok(())
        })
    }

    /// Does anything to the entity, with its clips at hand.
    pub fn then(
        &mut self,
        call: impl Fn(&mut EntityWorldMut, &Clips) -> Result<(), Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.calls.push_back(Call::Custom(Arc::new(call)));
        self
    }

    /// The blob that has its rig.
    pub fn blob(&self) -> &Handle<Blob> {
        &self.blobs[0]
    }

    /// Whether it has yet to get its [`Player`].
    pub fn is_loading(&self) -> bool {
        self.started_on.is_none()
    }

    pub(crate) fn start_again(&mut self) {
        self.started_on = None;
    }
}

impl std::fmt::Debug for Animated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Animated").field("blobs", &self.blobs).finish_non_exhaustive()
    }
}
