//! The plugin, and the order of its systems.

use bevy::app::AnimationSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{ScheduleConfigs, ScheduleLabel};
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use crate::report::Reporter;
use crate::step::animator::{self, Animator};
use crate::step::events::{ClipEvent, MotionEvent, StateEvent};
use crate::step::interpolation;
use crate::{assets, control, motion, scene, tracks};

pub(crate) type Systems = ScheduleConfigs<ScheduleSystem>;

/// Steps and draws everything that is animated. Add it after `DefaultPlugins`.
///
/// By default it steps once a frame, by virtual time. With no renderer it needs only `MinimalPlugins`
/// and `AssetPlugin`.
#[derive(Clone, Debug, Default)]
pub struct AnimbakePlugin {
    is_fixed: bool,
}

impl AnimbakePlugin {
    /// Steps in `FixedPostUpdate`, by the fixed timestep.
    ///
    /// Poses, morph weights and each `Transform` that the step writes are drawn between the last two steps.
    /// Outside `PostUpdate`, your systems see them as the last step left them.
    pub fn fixed() -> Self {
        Self { is_fixed: true }
    }
}

/// The plugin's systems, in the order that they run.
///
/// The first three run in `PostUpdate`, before transforms propagate and before UI layout. With
/// [`AnimbakePlugin::fixed`] they run in `FixedPostUpdate`, and again in `PostUpdate`, where `Step` advances
/// only what goes by [`RealTime`](crate::RealTime).
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnimbakeSystems {
    /// Follows hot reloads, makes the calls of [`Animated`](crate::Animated), and binds new scenes.
    Prepare,
    /// Advances everything, and sends the events.
    Step,
    /// Writes poses to joint entities, rigid parts, attachments, morph weights and visibility.
    Apply,
    /// In `PostUpdate`, once Bevy knows what is in view: culls characters, and poses those that have
    /// just come into view.
    Cull,
}

/// A schedule that runs inside the step, after clips and motions and before modifiers.
///
/// What its systems do to a [`Pose`](crate::Pose) or to [`Modifiers`](crate::Modifiers) reaches this
/// step's IK. The [`Animator`] resource is out of the world meanwhile.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BeforeModifiers;

/// The same as [`BeforeModifiers`], once the modifiers have run. Its systems have the last word on a pose.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AfterModifiers;

impl Plugin for AnimbakePlugin {
    fn build(&self, app: &mut App) {
        use AnimbakeSystems::*;

        app.init_resource::<Animator>()
            .init_resource::<Reporter>()
            .add_message::<ClipEvent>()
            .add_message::<StateEvent>()
            .add_message::<MotionEvent>()
            .add_plugins((
                assets::plugin,
                control::plugin,
                scene::plugin,
                motion::plugin,
                tracks::plugin,
            ));

        let before_drawing = (Prepare, Step, Apply).chain().in_set(AnimationSystems);
        app.configure_sets(PostUpdate, before_drawing.before(TransformSystems::Propagate))
            .configure_sets(PostUpdate, Apply.before(VisibilitySystems::VisibilityPropagate))
            .configure_sets(
                PostUpdate,
                Cull.after(TransformSystems::Propagate)
                    .after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
            )
            .add_systems(PostUpdate, prepare().in_set(Prepare))
            .add_systems(PostUpdate, scene::apply::<true>().in_set(Apply))
            .add_systems(PostUpdate, scene::cull().in_set(Cull));

        if self.is_fixed {
            app.configure_sets(FixedPostUpdate, (Prepare, Step, Apply).chain())
                .add_systems(FixedPostUpdate, prepare().in_set(Prepare))
                .add_systems(FixedPostUpdate, animator::step_by_fixed_time.in_set(Step))
                .add_systems(FixedPostUpdate, scene::apply::<false>().in_set(Apply))
                .add_systems(PostUpdate, animator::step_by_real_time.in_set(Step))
                .add_plugins(interpolation::plugin);
        } else {
            let steps = (animator::step_by_real_time, animator::step_by_virtual_time);
            app.add_systems(PostUpdate, steps.chain().in_set(Step));
        }
    }

    fn finish(&self, app: &mut App) {
        scene::finish(app);
    }
}

fn prepare() -> Systems {
    (assets::prepare(), control::prepare(), scene::prepare()).chain()
}
