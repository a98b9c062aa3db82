//! Pausing, seeking, cancelling and labelling running motions.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::stages::Stages;
use super::{Animator, Host};
use crate::entity::DefaultHost;
use crate::error::Error;
use crate::motions::running::{
    Command, MotionEvent, MotionEventKind, MotionGroup, MotionHandle, MotionTag, Motions,
};
use crate::motions::{AsValue, Components, Takes, Value};
use crate::panics;
use crate::time::Time;

/// Controls the motions that [`Animator::motions`] selected. Its calls can be chained.
///
/// Values are written at once. Events, and the callbacks for them, come with the next step of their group.
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Animator, hecs::World, motion::tween_value, secs};
/// # let mut world = World::new();
/// # let mut animator = Animator::new();
///
/// let count = animator.play(None, tween_value(0.0_f32).to(8.0, secs(1.0)))?;
/// animator.motions(count).pause().seek(&mut world, secs(0.5));
/// assert_eq!(animator.value(count), Some(4.0_f32));
/// # }
/// # Ok::<(), animbake::Error>(())
/// ```
pub struct MotionControl<'a, H = DefaultHost> {
    stages: &'a mut Stages,
    host: PhantomData<fn(&mut H)>,
}

impl<'a, H: Host> MotionControl<'a, H> {
    pub(super) fn new(stages: &'a mut Stages) -> Self {
        Self { stages, host: PhantomData }
    }

    /// The selected motions, in the order they were started.
    pub fn handles(&self) -> &[MotionHandle] {
        self.stages.motions.selected()
    }

    /// Stops their clocks. A paused motion writes nothing.
    pub fn pause(&mut self) -> &mut Self {
        self.stages.motions.set_paused(true);
        self
    }

    /// Lets paused motions play on.
    pub fn resume(&mut self) -> &mut Self {
        self.stages.motions.set_paused(false);
        self
    }

    /// Sets their speed. Below zero they play backwards, and finish at their start.
    ///
    /// A kept motion that has finished plays again if the speed leads away from where it stopped.
    /// NaN and the infinities are ignored.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.stages.motions.set_speed(speed);
        self
    }

    /// Goes to `time`, writing every value on the way but reporting nothing.
    ///
    /// They play on from there unless they are paused, so pause them to scrub.
    pub fn seek<D, E>(&mut self, world: &mut H, time: D) -> &mut Self
    where
        Time: Takes<D, E>,
    {
        self.command(world, Command::Seek(Time::take(time)))
    }

    /// Goes back to the start and plays forwards from there, even if they were paused.
    pub fn restart(&mut self, world: &mut H) -> &mut Self {
        self.command(world, Command::Restart)
    }

    /// Plays to the end at once, with all the events on the way; or to the start, if they are
    /// playing backwards. An endless motion that is playing forwards is left alone.
    pub fn complete(&mut self, world: &mut H) -> &mut Self {
        self.command(world, Command::Complete)
    }

    /// Stops them where they are, and frees them.
    pub fn cancel(&mut self) {
        self.stages.motions.cancel_selected();
    }

    /// Takes them back to where they first started, and then cancels them. A shake, a punch or a relative tween takes
    /// back only its own offset.
    pub fn revert(&mut self, world: &mut H) {
        self.move_motions(world, Motions::revert_selected);
    }

    /// Cancels every other motion that drives a property that one of these does, on the same entity.
    ///
    /// Those report [`Replaced`](crate::Cancellation::Replaced), and a shake or a punch takes its offset
    /// back. A property overlaps its parts, as `TRANSLATION` does `TRANSLATION_X`. Properties of your
    /// own are recognised if they come from [`field!`](crate::motion::field), or are copies of one value.
    pub fn replace_others(&mut self, world: &mut H) -> &mut Self {
        self.move_motions(world, Motions::replace_others)
    }

    /// Sends them from where they are to `target`. A spring keeps its speed, as does a tween that was given one;
    /// any other takes its whole duration again. The target that one has already changes nothing, so this may be called in every frame.
    ///
    /// A spring that has settled is gone, unless it was [kept](Self::keep); then this starts it again.
    ///
    /// # Errors
    /// If some are selected, but none is a spring or a tween to such a value that is played alone.
    pub fn set_target<E>(&mut self, target: impl AsValue<E>) -> Result<(), Error> {
        panics::hold(|| self.stages.motions.set_target(&target.to_value()))
    }

    /// Keeps them after they finish, to be restarted, reversed or scrubbed, until they are
    /// cancelled or their entity is despawned.
    pub fn keep(&mut self) -> &mut Self {
        self.stages.motions.keep();
        self
    }

    /// Gives them a tag, in place of any other.
    pub fn set_tag(&mut self, tag: impl Into<MotionTag>) -> &mut Self {
        self.stages.motions.set_tag(tag.into());
        self
    }

    /// Moves them to `group`.
    pub fn set_group(&mut self, group: MotionGroup) -> &mut Self {
        self.stages.motions.set_group(group);
        self
    }

    /// Calls `callback` for each of their events from now on.
    ///
    /// Callbacks run at the end of a step, in the order of the events. They may start and cancel
    /// motions and change the world, and what they start begins in the next step.
    pub fn on_event(
        &mut self,
        callback: impl Fn(&mut Animator<H>, &mut H, &MotionEvent) + Send + Sync + 'static,
    ) -> &mut Self {
        self.stages.motions.on_event(Arc::new(move |animator, world, event| {
            with_types(animator, world, |animator, world| callback(animator, world, event));
        }));
        self
    }

    /// Calls `callback` when one of them finishes, as [`on_event`](Self::on_event) would.
    pub fn on_finish(
        &mut self,
        callback: impl Fn(&mut Animator<H>, &mut H, &MotionEvent) + Send + Sync + 'static,
    ) -> &mut Self {
        self.on_event(move |animator, world, event| {
            if event.kind == MotionEventKind::Finished {
                callback(animator, world, event);
            }
        })
    }

    /// Gives `callback` the [`value`](Animator::value) after each step in which one of them has
    /// moved, the last step included. It runs before that step's other callbacks.
    pub fn on_value<V: Value>(
        &mut self,
        callback: impl Fn(&mut Animator<H>, &mut H, V) + Send + Sync + 'static,
    ) -> &mut Self {
        self.stages.motions.on_move(Arc::new(move |animator, world, handle| {
            with_types(animator, world, |animator: &mut Animator<H>, world| {
                if let Some(value) = animator.value(handle) {
                    callback(animator, world, value);
                }
            });
        }));
        self
    }

    fn command(&mut self, world: &mut H, command: Command) -> &mut Self {
        self.move_motions(world, |motions, world| motions.command(world, command))
    }

    fn move_motions(
        &mut self,
        world: &mut H,
        work: impl FnOnce(&mut Motions, &mut dyn Components),
    ) -> &mut Self {
        panics::hold(|| {
            self.stages.move_motions(world, |stages, world| work(&mut stages.motions, world))
        });
        self
    }
}

impl<H> fmt::Debug for MotionControl<'_, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MotionControl").field(&self.stages.motions.selected()).finish()
    }
}

/// Gives a callback the animator and the world as what they are.
pub(super) fn with_types<H: Host>(
    animator: &mut dyn Any,
    world: &mut dyn Any,
    callback: impl FnOnce(&mut Animator<H>, &mut H),
) {
    if let (Some(animator), Some(world)) = (animator.downcast_mut(), world.downcast_mut()) {
        callback(animator, world);
    }
}
