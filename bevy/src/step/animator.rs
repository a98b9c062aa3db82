//! The resource that steps everything and plays motions.

use animbake::host::Threads;
use animbake::{Error, MotionHandle, MotionSelection, Playable, Snapshot};
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPool};

use super::events;
use super::real_time::RealClock;
use crate::convert::from_bevy;
use crate::host::{Host, Visit};
use crate::plugin::{AfterModifiers, BeforeModifiers};

/// Plays and controls motions, and takes snapshots. It derefs to the runtime's [`animbake::Animator`].
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_animbake::motion::{SCALE, tween};
/// use bevy_animbake::prelude::*;
///
/// fn grow(click: Entity, animator: &mut Animator) -> Result {
///     animator.motions_on(click).cancel();
///     animator.play(click, tween(SCALE).to([2.0; 3], secs(0.3)))?;
///     Ok(())
/// }
/// ```
#[derive(Resource, Reflect, Deref, DerefMut)]
#[reflect(from_reflect = false)]
pub struct Animator {
    #[deref]
    #[reflect(ignore)]
    animator: animbake::Animator<Host>,
    #[reflect(ignore)]
    pub(crate) host: Host,
    #[reflect(ignore)]
    pub(super) real: RealClock,
}

impl FromWorld for Animator {
    fn from_world(world: &mut World) -> Self {
        let animator = animbake::Animator::for_host().on_threads(Pool);
        Self { animator, host: Host::new(world), real: RealClock::new(world) }
    }
}

impl Animator {
    /// Starts `motion` on an entity, or on `None`. It first writes in the next step.
    pub fn play(
        &mut self,
        entity: impl Into<Option<Entity>>,
        motion: impl Playable,
    ) -> Result<MotionHandle, Error> {
        self.animator.play(entity.into().map(from_bevy), motion)
    }

    /// Selects the motions that are played on `entity`, to control them.
    pub fn motions_on(&mut self, entity: Entity) -> animbake::MotionControl<'_, Host> {
        self.animator.motions(MotionSelection::from(from_bevy(entity)))
    }

    /// Keeps the last `span` of an entity's steps, for `animbake replay` to show under `name`. It may still be loading.
    ///
    /// [`save_recording`](Self::save_recording) writes them to a file.
    pub fn record(&mut self, entity: Entity, name: &str, span: animbake::Time) {
        self.real.record(&mut self.animator, entity, name, span);
    }

    /// Stops recording an entity, and forgets its steps.
    pub fn stop_recording(&mut self, entity: Entity) {
        self.real.stop_recording(&mut self.animator, entity);
    }

    /// Writes what is [recorded](Self::record) to a file, with the clips that it needs. Recording goes on.
    pub fn save_recording(&self, path: impl AsRef<std::path::Path>) -> std::io::Result<()> {
        self.animator.save_recording_with(&self.real.animator, path.as_ref())
    }

    /// The bytes that [`save_recording`](Self::save_recording) would write, to send with a bug report.
    pub fn recording(&self) -> Vec<u8> {
        self.animator.recording_with(&self.real.animator)
    }

    /// Gives `work` the animator and the world together, for the runtime's calls that take both, such
    /// as seeking a motion. The resource is out of the world meanwhile.
    pub fn scope<R>(
        world: &mut World,
        work: impl FnOnce(&mut animbake::Animator<Host>, &mut Host) -> R,
    ) -> R {
        Self::visit(world, |animator, host, _| work(animator, host))
    }

    fn visit<R>(
        world: &mut World,
        work: impl FnOnce(&mut animbake::Animator<Host>, &mut Host, &mut RealClock) -> R,
    ) -> R {
        world.resource_scope(|world, this: Mut<Self>| {
            let Self { animator, host, real } = this.into_inner();
            let visit = Visit::new(host, world);
            work(animator, visit.host, real)
        })
    }

    /// The same, with each entity on its own clock.
    fn with_clocks<R>(
        world: &mut World,
        work: impl FnOnce(&mut animbake::Animator<Host>, &mut Host, &mut RealClock) -> R,
    ) -> R {
        Self::visit(world, |animator, host, real| {
            real.gather(animator, host.world());
            work(animator, host, real)
        })
    }

    /// Copies every player, machine, pose and running motion into `snapshot`, with each `Transform`
    /// that the step writes.
    pub fn capture(world: &mut World, snapshot: &mut Snapshot) {
        Self::with_clocks(world, |animator, host, _| animator.capture(host, snapshot));
    }

    /// Goes back to `snapshot`, but for what goes by [`RealTime`](crate::RealTime). Spawning and
    /// despawning entities is yours to rewind.
    pub fn restore(world: &mut World, snapshot: &Snapshot) {
        Self::with_clocks(world, |animator, host, real| {
            real.restore_others(animator, host, snapshot)
        });
    }
}

/// A long frame counts for no more than it does in virtual time.
pub(crate) fn step_by_real_time(world: &mut World) {
    let longest = world.resource::<Time<Virtual>>().max_delta();
    let span = animbake::secs(world.resource::<Time<Real>>().delta().min(longest).as_secs_f64());
    let events =
        Animator::with_clocks(world, |animator, host, real| real.step(animator, host, span));
    events.iter().flatten().for_each(|events| events::send(world, events));
}

pub(crate) fn step_by_virtual_time(world: &mut World) {
    let span = world.resource::<Time<Virtual>>().delta();
    step(world, animbake::secs(span.as_secs_f64()));
}

/// It reads the timestep and not the clock, so a rollback can run the schedule again at any time.
pub(crate) fn step_by_fixed_time(world: &mut World) {
    let span = world.resource::<Time<Fixed>>().timestep();
    step(world, animbake::secs(span.as_secs_f64()));
}

fn step(world: &mut World, span: animbake::Time) {
    // Each edit costs a pass over the poses, so only those that the game has are made.
    let schedules = world.resource::<Schedules>();
    let edits = (schedules.contains(BeforeModifiers), schedules.contains(AfterModifiers));
    let events = Animator::with_clocks(world, |animator, host, real| {
        real.hold(host.world());
        let events = match edits {
            (false, false) => animator.step(host, span),
            (true, false) => animator.step_with(host, span, run(BeforeModifiers)),
            (_, true) => {
                animator.step_around(host, span, run(BeforeModifiers), run(AfterModifiers))
            }
        };
        real.release(host.world());
        events
    });
    events::send(world, &events);
}

fn run(schedule: impl ScheduleLabel) -> impl FnOnce(&mut Host) {
    |host| _ = host.world().try_run_schedule(schedule)
}

/// Bevy's compute pool, with the calling thread.
struct Pool;

impl Threads for Pool {
    fn count(&self) -> usize {
        ComputeTaskPool::get_or_init(TaskPool::default).thread_num() + 1
    }

    fn run(&self, times: usize, work: &(dyn Fn() + Sync)) {
        ComputeTaskPool::get().scope(|scope| {
            for _ in 1..times {
                scope.spawn(async move { work() });
            }
            work();
        });
    }
}
