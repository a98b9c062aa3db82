//! The animator's calls for starting motions, asking after them and calling back.

use std::sync::Arc;

use super::motion_control::with_types;
use super::{Animator, Events, Host, MotionControl};
use crate::entity::Entity;
use crate::error::Error;
use crate::motions::running::{
    Cancellation, MotionGroup, MotionHandle, MotionSelection, MotionStatus, Playable,
};
use crate::motions::{ComponentType, Motion, Takes, Value};
use crate::panics;
use crate::time::{Ease, Time};

impl<H: Host> Animator<H> {
    /// Starts `motion` on an entity, or on `None`. It first writes in the next step.
    ///
    /// Of two motions that write one property, the one started later wins, and either wins over a
    /// clip. A motion whose entity is gone, or lacks a component that it drives, is cancelled.
    ///
    /// # Errors
    /// If the motion was refused as it was built, or needs an entity and has none.
    #[inline(always)]
    pub fn play(
        &mut self,
        entity: impl Into<Option<Entity>>,
        motion: impl Playable,
    ) -> Result<MotionHandle, Error> {
        self.stages.motions.play(entity.into(), motion)
    }

    /// Selects running motions by handle, entity, tag or group, to control them.
    ///
    /// A group, or all of them, takes a look at every motion. The others are found directly.
    pub fn motions(&mut self, selection: impl Into<MotionSelection>) -> MotionControl<'_, H> {
        self.stages.motions.select(selection.into());
        MotionControl::new(&mut self.stages)
    }

    /// Sets the ease of tweens that name none, in motions started from now on. It is linear at first.
    pub fn set_default_ease<T, E>(&mut self, ease: T)
    where
        Ease: Takes<T, E>,
    {
        self.stages.motions.set_default_ease(Ease::take(ease));
    }

    /// How far a motion has got. One that has finished answers until the next step of its group.
    pub fn status(&self, handle: MotionHandle) -> Option<MotionStatus> {
        self.stages.motions.status(handle)
    }

    /// Whether a motion that has not ended drives that component of `entity`.
    ///
    /// It is for a host that keeps something for as long as it is driven, such as a copy of a material.
    pub fn is_driving(&self, entity: Entity, kind: &ComponentType) -> bool {
        self.stages.motions.drives_component(entity, kind.id())
    }

    /// The value of a motion's unbound tweens of type `V`, or else the last `V` that it wrote.
    ///
    /// A motion that has finished gives its last value until the next step.
    #[inline]
    pub fn value<V: Value>(&self, handle: MotionHandle) -> Option<V> {
        self.stages.motions.value(handle)
    }

    /// Waits until a motion finishes or is cancelled, on any executor.
    ///
    /// The future borrows nothing, and dropping it does not affect the motion. It is woken by the
    /// call that ends the motion, so something else must go on stepping the animator.
    pub fn finished(
        &mut self,
        handle: MotionHandle,
    ) -> impl Future<Output = Result<(), Cancellation>> + Send + Sync + Unpin + use<H> {
        self.stages.motions.finished(handle)
    }

    /// Sets the time scale of a group, which multiplies its motions' own speeds.
    ///
    /// NaN and the infinities are ignored.
    pub fn set_group_speed(&mut self, group: MotionGroup, speed: f32) {
        self.stages.motions.set_group_speed(group, speed);
    }

    /// Says whether [`step`](Self::step) leaves a group alone, for
    /// [`step_group`](Self::step_group) to advance. At first it advances every group.
    pub fn set_group_separate(&mut self, group: MotionGroup, separate: bool) {
        self.stages.motions.set_group_separate(group, separate);
    }

    /// Says whether [`restore`](Self::restore) rewinds a group's motions. At first it rewinds every group.
    ///
    /// Leave out the menu's group, and its tweens play on through a rollback, with the same handles.
    pub fn set_group_captured(&mut self, group: MotionGroup, captured: bool) {
        self.stages.motions.set_group_captured(group, captured);
    }

    /// Advances one group's motions by `span`, and nothing else.
    pub fn step_group(&mut self, world: &mut H, group: MotionGroup, span: Time) -> Events {
        panics::hold(|| {
            let events = self.stages.step_group(world, group, span);
            self.run_callbacks(world, Some(group));
            self.stages.motions.watch_for_clearing(world);
            events
        })
    }

    /// Runs those that are due now, of `only` one group or else of a plain step. What they cause waits for the next step.
    #[inline]
    pub(super) fn run_callbacks(&mut self, world: &mut H, only: Option<MotionGroup>) {
        if self.stages.motions.has_due() {
            let mut due = self.stages.motions.take_due();
            due.retain(|(group, call)| {
                let is_stepped = self.stages.motions.is_stepped(*group, only);
                if is_stepped {
                    self.stages.motions.watch_for_clearing(world);
                    panics::guard(|| call.call(self, world));
                }
                !is_stepped
            });
            self.stages.motions.give_back(due);
        }
    }
}

/// [`motion::call`](crate::motion) for any host. It does nothing under a host of another type.
pub fn call<H: Host>(
    callback: impl Fn(&mut Animator<H>, &mut H, Option<Entity>) + Send + Sync + 'static,
) -> Motion {
    Motion::cue(Arc::new(move |animator, world, entity| {
        with_types(animator, world, |animator, world| callback(animator, world, entity));
    }))
}
