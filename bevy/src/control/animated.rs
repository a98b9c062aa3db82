//! The one component that a character needs: how it is built, and the calls that wait in it.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use animbake::{BlendSpace, Error, Fade, Layer, Modifier, Rig};
use bevy::prelude::*;

use super::clips::Clips;
use super::components::{Modifiers, Player};
use super::definitions::{Build, Definition};
use super::play::{LayerKey, Name, Play};
use super::queue::{self, Call, Custom};
use super::subjects::Subjects;
use crate::assets::blob::Blob;

/// Animates the glTF scene of its entity's `WorldAssetRoot` from a [`Blob`].
///
/// Once its blobs have loaded, the entity gains a [`Player`] and a [`Pose`](crate::Pose), with or without
/// a scene. Its calls may be made at any time. They take effect in order, just before the first step
/// at which all that they need has loaded. One that fails logs an error, once.
///
/// A scene file holds its blobs, its graph and what it was last told to play, but none of its closures.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn run(keys: Res<ButtonInput<KeyCode>>, mut fox: Single<&mut Animated>) {
///     let clip = if keys.pressed(KeyCode::ShiftLeft) { "Run" } else { "Walk" };
///     fox.keep_playing(Play::new(clip).looped().fade(secs(0.2)));
/// }
/// ```
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bevy_animbake"]
#[require(Transform)]
pub struct Animated {
    /// The first has the rig, and the others lend clips.
    pub(crate) blobs: Vec<Handle<Blob>>,
    #[reflect(default)]
    pub(crate) is_prop: bool,
    /// The graph of its blob that drives it.
    #[reflect(default)]
    pub(super) graph: Option<Cow<'static, str>>,
    /// What each layer was last told to play.
    #[reflect(default)]
    pub(super) playing: Vec<Play>,
    #[reflect(ignore)]
    pub(super) setup: Setup,
    #[reflect(ignore)]
    pub(super) calls: VecDeque<Call>,
    #[reflect(ignore)]
    pub(super) subjects: Subjects,
    /// The entity that it has been set up on. A clone of it on another has yet to be.
    #[reflect(ignore)]
    pub(crate) started_on: Option<Entity>,
}

/// What a character starts with, and starts with again if a reload changes its rig.
#[derive(Clone, Default)]
pub(super) struct Setup {
    pub machine: Option<Arc<dyn Fn(&Clips) -> Result<animbake::Machine, Error> + Send + Sync>>,
    pub bundles: Vec<Custom>,
    pub definitions: Vec<Definition>,
    pub has_modifiers: bool,
    /// `None` if it comes from a scene file, and so starts with what it was playing.
    pub plays: Option<Vec<Play>>,
    /// The numbers that calls have set, and the flags that they have touched.
    pub numbers: Vec<(Name, f32)>,
    pub flags: Vec<Name>,
}

/// Building one.
impl Animated {
    /// Shows the rest pose of `blob` until it is told what to play.
    pub fn new(blob: Handle<Blob>) -> Self {
        Self {
            blobs: vec![blob],
            is_prop: false,
            graph: None,
            playing: Vec::new(),
            setup: Setup { plays: Some(Vec::new()), ..default() },
            calls: VecDeque::new(),
            subjects: Subjects::default(),
            started_on: None,
        }
    }

    /// Gives the entity's own `Transform` that of the first node which its clip moves. It has no pose, and
    /// leaves any scene alone.
    pub fn prop(blob: Handle<Blob>) -> Self {
        Self { is_prop: true, ..Self::new(blob) }
    }

    /// Starts with `clip`.
    #[must_use]
    pub fn playing(mut self, clip: impl Into<Play>) -> Self {
        let play = clip.into();
        self.note_playing(&play);
        self.setup.plays.get_or_insert_default().push(play);
        self
    }

    /// Also finds clips in `blob`. If that has another rig, they are retargeted.
    #[must_use]
    pub fn with_clips(mut self, blob: Handle<Blob>) -> Self {
        self.blobs.push(blob);
        self
    }

    /// Is driven by a graph that was baked into its blob, with that graph's layers and modifiers.
    #[must_use]
    pub fn with_graph(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.set_graph(name);
        self
    }

    /// Starts with the [`Machine`](crate::Machine) that `build` gives.
    #[must_use]
    pub fn with_machine(
        mut self,
        build: impl Fn(&Clips) -> Result<animbake::Machine, Error> + Send + Sync + 'static,
    ) -> Self {
        self.set_machine(build);
        self
    }

    /// Starts with the modifier that `build` gives, under `name` in the entity's [`Modifiers`]. They run in
    /// the order given.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_animbake::prelude::*;
    /// # let animated = Animated::new(Handle::default());
    /// let animated = animated.with_modifier("gaze", |rig| IkGoal::look_at(rig, "head", Vec3::Z)?.limit(1.2));
    /// ```
    #[must_use]
    pub fn with_modifier<M: Modifier>(
        mut self,
        name: impl Into<Cow<'static, str>>,
        build: impl Fn(&Rig) -> Result<M, Error> + Send + Sync + 'static,
    ) -> Self {
        self.add_modifier(name, build);
        self
    }

    /// Starts with the layer that `build` gives, for [`Play::on_layer`]. It lies above those of a machine,
    /// and those given before it.
    #[must_use]
    pub fn with_layer(
        mut self,
        name: impl Into<Cow<'static, str>>,
        build: impl Fn(&Rig) -> Result<Layer, Error> + Send + Sync + 'static,
    ) -> Self {
        self.add_layer(name, build);
        self
    }

    /// Has `name` play the blend space that `build` gives, as a clip's name plays the clip.
    #[must_use]
    pub fn with_blend_space(
        mut self,
        name: impl Into<Cow<'static, str>>,
        build: impl Fn(&Clips) -> Result<BlendSpace, Error> + Send + Sync + 'static,
    ) -> Self {
        self.add_blend_space(name, build);
        self
    }

    /// Starts with the components that `build` gives: any that need clips or a rig.
    #[must_use]
    pub fn with<B: Bundle>(
        mut self,
        build: impl Fn(&Clips) -> Result<B, Error> + Send + Sync + 'static,
    ) -> Self {
        self.setup.has_modifiers |= TypeId::of::<B>() == TypeId::of::<Modifiers>();
        self.setup.bundles.push(Arc::new(move |entity, clips| {
            entity.insert(build(clips)?);
            Ok(())
        }));
        self
    }
}

/// Calls.
impl Animated {
    /// Plays `clip` from its start.
    pub fn play(&mut self, clip: impl Into<Play>) -> &mut Self {
        let play = clip.into();
        self.note_playing(&play);
        self.call(Call::Play(play))
    }

    /// Plays `clip` unless it is playing already, so this may be called in every frame.
    pub fn keep_playing(&mut self, clip: impl Into<Play>) -> &mut Self {
        let play = clip.into();
        self.note_playing(&play);
        self.call(Call::KeepPlaying(play))
    }

    /// Fades a layer out, to those below it or to the rest pose.
    pub fn stop_layer(&mut self, layer: impl Into<LayerKey>, fade: impl Into<Fade>) -> &mut Self {
        let layer = layer.into();
        self.playing.retain(|own| own.layer != layer);
        self.call(Call::Stop(layer, fade.into()))
    }

    /// Sets a parameter of a blend space or a machine.
    pub fn set_number(&mut self, name: impl Into<Cow<'static, str>>, value: f32) -> &mut Self {
        self.call(Call::SetNumber(name.into(), value))
    }

    /// Moves a parameter smoothly to `value`. This may be called in every frame.
    pub fn ease_number(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        value: f32,
        duration: animbake::Time,
    ) -> &mut Self {
        self.call(Call::EaseNumber(name.into(), value, duration))
    }

    /// Turns a machine's flag or trigger on or off.
    pub fn set_flag(&mut self, name: impl Into<Cow<'static, str>>, on: bool) -> &mut Self {
        self.call(Call::SetFlag(name.into(), on))
    }

    /// Turns on a trigger, which lapses after just `patience`.
    pub fn set_trigger(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        patience: animbake::Time,
    ) -> &mut Self {
        self.call(Call::SetTrigger(name.into(), patience))
    }

    /// [`with_graph`](Self::with_graph), at any time. A character that has started starts again.
    pub fn set_graph(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        self.graph = Some(name.into());
        self.setup.machine = None;
        self.start_again();
        self
    }

    /// [`with_machine`](Self::with_machine), at any time. A character that has started starts again.
    pub fn set_machine(
        &mut self,
        build: impl Fn(&Clips) -> Result<animbake::Machine, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.setup.machine = Some(Arc::new(build));
        self.graph = None;
        self.start_again();
        self
    }

    /// [`with_modifier`](Self::with_modifier), at any time. It takes the place of one of the same name.
    pub fn add_modifier<M: Modifier>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        build: impl Fn(&Rig) -> Result<M, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.setup.has_modifiers = true;
        let insert = move |rig: &Rig, name: &str, modifiers: &mut animbake::Modifiers| {
            modifiers.insert(name, build(rig)?);
            Ok(())
        };
        self.define(name.into(), Build::Modifier(Arc::new(insert)))
    }

    /// [`with_layer`](Self::with_layer), at any time. One of the same name takes its mask, mode and
    /// weight, and plays on.
    pub fn add_layer(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        build: impl Fn(&Rig) -> Result<Layer, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.define(name.into(), Build::Layer(Arc::new(build)))
    }

    /// [`with_blend_space`](Self::with_blend_space), at any time. It takes the place of one of the same
    /// name, from the next call that plays that.
    pub fn add_blend_space(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        build: impl Fn(&Clips) -> Result<BlendSpace, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.subjects = Subjects::default();
        self.define(name.into(), Build::Space(Arc::new(build)))
    }

    /// Changes the modifier of that name, once. For a change in each frame, query [`Modifiers`].
    pub fn edit_modifier<M: Modifier>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        edit: impl Fn(&mut M) + Send + Sync + 'static,
    ) -> &mut Self {
        let name = name.into();
        self.then(move |entity, _| {
            let mut none = Modifiers::default();
            let modifiers = entity.get_mut::<Modifiers>().map_or(&mut none, Mut::into_inner);
            let handle = modifiers.handle::<M>(&name)?;
            modifiers.get_mut(handle).into_iter().for_each(&edit);
            Ok(())
        })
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
        self.call(Call::Custom(Arc::new(call)))
    }

    /// The blob that has its rig.
    pub fn blob(&self) -> &Handle<Blob> {
        // A scene file or an inspector may leave the list empty.
        static NONE: LazyLock<Handle<Blob>> = LazyLock::new(Handle::default);
        self.blobs.first().unwrap_or_else(|| &NONE)
    }

    /// Whether it has yet to get its [`Player`].
    pub fn is_loading(&self) -> bool {
        self.started_on.is_none()
    }

    /// Whether it has started on `entity`, and waits for no clip.
    pub(crate) fn is_ready_on(&self, entity: Entity) -> bool {
        self.started_on == Some(entity) && self.calls.is_empty()
    }

    /// `None` if it has neither a graph nor a closure for one.
    pub(super) fn machine(&self, clips: &Clips) -> Option<Result<animbake::Machine, Error>> {
        let built = self.setup.machine.as_ref().map(|build| build(clips));
        built.or_else(|| self.graph.as_ref().map(|name| clips.graph(name)))
    }

    pub(crate) fn start_again(&mut self) {
        self.started_on = None;
    }

    fn call(&mut self, call: Call) -> &mut Self {
        queue::push(&mut self.calls, call);
        self
    }

    fn define(&mut self, name: Name, build: Build) -> &mut Self {
        let new = Definition { name, build };
        if !self.is_loading() {
            self.call(Call::Define(new.clone()));
        }
        match self.setup.definitions.iter_mut().find(|own| own.is_for_same(&new)) {
            Some(old) => *old = new,
            None => self.setup.definitions.push(new),
        }
        self
    }

    fn note_playing(&mut self, play: &Play) {
        match self.playing.iter_mut().find(|own| own.layer == play.layer) {
            Some(own) if own.is_like(play) => {}
            Some(own) => *own = play.clone(),
            None => self.playing.push(play.clone()),
        }
    }
}

impl std::fmt::Debug for Animated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Animated")
            .field("blobs", &self.blobs)
            .field("playing", &self.playing)
            .field("waiting_calls", &self.calls.len())
            .finish_non_exhaustive()
    }
}
