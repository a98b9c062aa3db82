//! The animator as a game holds it.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use super::recorder::Recorder;
use super::stages::{Edits, Stages};
use super::{Events, Host, attachments};
use crate::entity::{DefaultHost, Entity};
use crate::machine::StateEvent;
use crate::math::Matrix;
use crate::panics;
use crate::simd::Simd;
use crate::threads::{Pool, Threads};
use crate::time::Time;

/// Steps everything that is animated in a world. Use one animator for one world.
///
/// The world is a hecs `World`, or any other [`Host`].
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Animator, Player, Pose, hecs::World, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let mut world = World::new();
/// let mut animator = Animator::new();
/// let hero = world.spawn((Player::new(library.clip("walk")?), Pose::new(&library.rig())));
/// animator.step(&mut world, secs(0.25));
/// assert_eq!(world.get::<&Player>(hero).unwrap().time(), secs(0.25));
/// # }
/// # Ok::<(), animbake::Error>(())
/// ```
///
/// | An entity with | Gets |
/// | --- | --- |
/// | [`Player`](crate::Player) and [`Transform`](crate::Transform) | the transform of its clip: it is a prop |
/// | `Player` and [`Pose`](crate::Pose) | its pose, and its [`Skin`](crate::Skin) if it has one: it is a character |
/// | `Player` and [`Machine`](crate::Machine) | its playbacks chosen by the machine |
/// | `Player` and [`RootMotion`](crate::RootMotion) | its root motion, reported or applied |
/// | `Player`, `Pose` and [`Modifiers`](crate::Modifiers) | its pose changed after blending |
/// | [`TimeScale`](crate::TimeScale) | all of that, and its motions, at another rate |
/// | `Transform` and [`Attachment`](crate::Attachment) or [`BoundNode`](crate::BoundNode) | the transform of another entity's node |
///
/// If your own code panics inside a step, in an ease or a callback say, the step still does all its
/// other work. It then goes on with the panic, and the animator is as usable as before.
pub struct Animator<H = DefaultHost> {
    pub(super) stages: Stages,
    pub(super) hooks: Vec<Hook<H>>,
}

pub(super) type Hook<H> =
    Box<dyn FnMut(&mut Animator<H>, &mut H, Entity, &StateEvent) + Send + Sync>;

impl<H: Host> Animator<H> {
    /// An animator for a host of your own. With the `rayon` feature, it works in the rayon pool that it
    /// is called from.
    pub fn for_host() -> Self {
        Self { stages: Stages::default(), hooks: Vec::new() }
    }

    /// Works in `pool` from now on.
    #[cfg(feature = "rayon")]
    #[must_use]
    pub fn in_pool(self, pool: Arc<rayon::ThreadPool>) -> Self {
        self.on_threads(crate::threads::Rayon(Some(pool)))
    }

    /// Works on `threads` from now on.
    #[must_use]
    pub fn on_threads(mut self, threads: impl Threads) -> Self {
        self.stages.workers.pool = Pool(Some(Arc::new(threads)));
        self
    }

    /// Works at `simd` from now on, and not at the default level. The results are the same.
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.stages.workers.simd = simd;
        self.stages.workers.each.clear();
        self
    }

    /// Does all the work that a cache or a quicker way would spare. It is for tests alone, and outside
    /// the compatibility promise.
    #[doc(hidden)]
    #[must_use]
    pub fn without_caches(mut self) -> Self {
        self.stages.workers.shortcuts_off = true;
        self.stages.motions.turn_caches_off();
        self
    }

    /// Advances everything by `span`, and returns what happened.
    ///
    /// In order, it runs motions, machines and clocks, sampling, modifiers, matrices, attachments and
    /// callbacks. Once warm it allocates nothing, and small worlds stay on the calling thread.
    pub fn step(&mut self, world: &mut H, span: Time) -> Events {
        self.run(world, span, Edits::default())
    }

    /// The same as [`step`](Self::step), and calls `edit` after sampling.
    ///
    /// What it changes with [`Pose::set_local`](crate::Pose::set_local), and the goals that it
    /// sets, reach this step's IK, matrices, skins and attachments. An edit that does not depend on the
    /// pose is quicker as a [`NodeEdit`](crate::NodeEdit).
    pub fn step_with(&mut self, world: &mut H, span: Time, edit: impl FnOnce(&mut H)) -> Events {
        self.run(
            world,
            span,
            Edits { before_modifiers: Some(&mut erased(edit)), after_modifiers: None },
        )
    }

    /// The same as [`step_with`](Self::step_with), and also calls `after` once IK and the other
    /// modifiers have run.
    ///
    /// `after` reads the final matrices, and what it changes reaches this step's skins and attachments.
    pub fn step_around(
        &mut self,
        world: &mut H,
        span: Time,
        before: impl FnOnce(&mut H),
        after: impl FnOnce(&mut H),
    ) -> Events {
        let (before, after) = (&mut erased(before), &mut erased(after));
        self.run(
            world,
            span,
            Edits { before_modifiers: Some(before), after_modifiers: Some(after) },
        )
    }

    /// Computes the poses that the last step left out as culled and that are culled no longer, with
    /// their modifiers, skins and attachments. No time passes.
    ///
    /// It is for an engine that learns what is in view only after the step.
    pub fn catch_up(&mut self, world: &mut H) {
        panics::hold(|| self.stages.catch_up(world));
    }

    /// The model-space matrix of a character's node. If its pose is culled or on the GPU, that node's chain
    /// is computed.
    pub fn node_matrix(&mut self, world: &mut H, character: Entity, node: usize) -> Option<Matrix> {
        let owner = attachments::owner(world, character);
        attachments::node_matrix(world, self.stages.workers.sampler(), owner, node)
    }

    /// Keeps the last `span` of an entity's steps from the next on, for `animbake replay` to show under `name`.
    ///
    /// Its memory is bounded, and is used again: about 20 kB for each second at 60 Hz. A second call
    /// changes the name and the span. What a [`restore`](Self::restore) undoes is forgotten.
    ///
    /// ```no_run
    /// # #[cfg(feature = "ecs")] {
    /// use animbake::{Animator, Player, Pose, Time, hecs::World, secs};
    /// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
    /// # let mut world = World::new();
    /// # let mut animator = Animator::new();
    ///
    /// let hero = world.spawn((Player::new(library.clip("walk")?), Pose::new(&library.rig())));
    /// animator.record(hero, "hero", secs(30));
    /// animator.step(&mut world, Time::hz(60));
    /// animator.save_recording("bug.animrec")?;
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record(&mut self, entity: Entity, name: &str, span: Time) {
        self.stages.recorder.record(entity, name, span);
    }

    /// Stops recording an entity, and forgets its steps.
    pub fn stop_recording(&mut self, entity: Entity) {
        self.stages.recorder.forget(entity);
    }

    /// Writes what is [recorded](Self::record) to a file, with the clips that it needs. Recording goes on.
    pub fn save_recording(&self, path: impl AsRef<Path>) -> std::io::Result<()> {
        Recorder::save(&[&self.stages.recorder], path.as_ref())
    }

    /// The bytes that [`save_recording`](Self::save_recording) would write, to send with a bug report.
    pub fn recording(&self) -> Vec<u8> {
        Recorder::to_bytes(&[&self.stages.recorder])
    }

    /// With what `other` records too. It is for `bevy_animbake` alone, and outside the compatibility promise.
    #[doc(hidden)]
    pub fn recording_with<O: Host>(&self, other: &Animator<O>) -> Vec<u8> {
        Recorder::to_bytes(&[&self.stages.recorder, &other.stages.recorder])
    }

    /// The same, to a file.
    #[doc(hidden)]
    pub fn save_recording_with<O: Host>(
        &self,
        other: &Animator<O>,
        path: &Path,
    ) -> std::io::Result<()> {
        Recorder::save(&[&self.stages.recorder, &other.stages.recorder], path)
    }

    /// Forgets every motion, with the events and callbacks that were still to come. Hooks, threads and
    /// the settings of groups stay.
    pub fn reset(&mut self) {
        self.stages.motions.clear();
        self.stages.turn = 0;
    }

    fn run(&mut self, world: &mut H, span: Time, edits: Edits<'_>) -> Events {
        panics::hold(|| {
            let events = self.stages.step(world, span, edits);
            self.run_hooks(world, &events);
            self.run_callbacks(world, None);
            self.stages.motions.watch_for_clearing(world);
            events
        })
    }
}

fn erased<H: 'static>(edit: impl FnOnce(&mut H)) -> impl FnMut(&mut dyn Any) {
    let mut edit = Some(edit);
    move |host| {
        if let (Some(edit), Some(host)) = (edit.take(), host.downcast_mut()) {
            edit(host);
        }
    }
}

impl<H> std::fmt::Debug for Animator<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Animator").field("simd", &self.stages.workers.simd).finish_non_exhaustive()
    }
}
