//! What the systems that move characters around a step share: its length, and a record of their moves.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::components::TimeScale;
use super::places::Places;
use crate::RealTime;
use crate::plugin::AnimbakeSystems::{Prepare, Step};
use crate::plugin::Systems;
use crate::step::animator::{Animator, step_by_fixed_time};

/// The step that is about to run, or is under way.
#[derive(Resource, Default)]
struct Span {
    seconds: f32,
    is_real: bool,
}

/// On fixed time, each `Transform` that was steered in this step, as it was before. They are drawn between
/// steps, as those that the step itself writes are.
#[derive(Resource, Default)]
struct Steered(Option<Vec<(Entity, Transform)>>);

/// Runs `systems` just before each step of the game's clock, and `real` before each of real time.
pub(super) fn add(app: &mut App, systems: impl Fn() -> Systems, real: Systems) {
    let is_fixed = |animator: Res<Animator>| animator.host.moved.is_some();
    let by_real_time = (begin_real_step, real).chain().run_if(any_with_component::<RealTime>);
    let by_frame = (begin_frame, systems()).chain().run_if(not(is_fixed));
    let by_step = (begin_fixed_step, systems()).chain().run_if(is_fixed);
    app.init_resource::<Span>()
        .init_resource::<Steered>()
        .add_systems(PostUpdate, (by_real_time, by_frame).chain().after(Prepare).before(Step))
        .add_systems(FixedPostUpdate, by_step.after(Prepare).before(Step))
        .add_systems(FixedPostUpdate, hand_over.in_set(Step).after(step_by_fixed_time));
}

fn begin_real_step(real: Res<Time<Real>>, game: Res<Time<Virtual>>, mut span: ResMut<Span>) {
    *span = Span { seconds: real.delta().min(game.max_delta()).as_secs_f32(), is_real: true };
}

fn begin_frame(time: Res<Time<Virtual>>, mut span: ResMut<Span>) {
    *span = Span { seconds: time.delta_secs(), is_real: false };
}

fn begin_fixed_step(time: Res<Time<Fixed>>, mut span: ResMut<Span>, mut steered: ResMut<Steered>) {
    *span = Span { seconds: time.timestep().as_secs_f32(), is_real: false };
    steered.0.get_or_insert_default();
}

fn hand_over(mut steered: ResMut<Steered>, mut animator: ResMut<Animator>) {
    if let (Some(steered), Some(moved)) = (&mut steered.0, &mut animator.host.moved) {
        moved.append(steered);
    }
}

#[derive(SystemParam)]
pub(super) struct StepSpan<'w, 's> {
    span: Res<'w, Span>,
    scales: Query<'w, 's, &'static TimeScale>,
    parents: Query<'w, 's, &'static ChildOf>,
    real: Query<'w, 's, (), With<RealTime>>,
}

impl StepSpan<'_, '_> {
    /// An entity's share of the step. `None` if it goes by the other clock.
    pub fn seconds(&self, entity: Entity) -> Option<f32> {
        let mut line = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let is_real = line.any(|own| self.real.contains(own));
        let scale = self.scales.get(entity).map_or(1.0, |scale| scale.get());
        (is_real == self.span.is_real).then_some(self.span.seconds * scale)
    }

    pub fn is_real(&self) -> bool {
        self.span.is_real
    }
}

#[derive(SystemParam)]
pub(super) struct Steering<'w, 's> {
    world: ParamSet<
        'w,
        's,
        (Places<'static, 'static>, Query<'static, 'static, &'static mut Transform>),
    >,
    steered: ResMut<'w, Steered>,
    span: Res<'w, Span>,
}

impl Steering<'_, '_> {
    pub fn places(&mut self) -> Places<'_, '_> {
        self.world.p0()
    }

    pub fn steer(&mut self, entity: Entity, change: impl FnOnce(&mut Transform)) {
        if let Ok(mut transform) = self.world.p1().get_mut(entity) {
            let mut new = *transform;
            if let (Some(steered), false) = (&mut self.steered.0, self.span.is_real) {
                steered.push((entity, new));
            }
            change(&mut new);
            transform.set_if_neq(new);
        }
    }
}
