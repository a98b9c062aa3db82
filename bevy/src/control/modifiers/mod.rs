//! Tells modifiers about Bevy's world: targets, the ground and platforms.

mod feet;
mod riding;
mod targets;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;

pub use self::feet::{Feet, FootRay, Ground};
pub use self::riding::Riding;
pub use self::targets::{IkTarget, IkTargets};
use crate::plugin::{BeforeModifiers, Systems};
use crate::scene::offloaded::copy_sources;

/// The sets of [`BeforeModifiers`], in the order that they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModifierSystems {
    /// Carries the characters that are [`Riding`].
    Ride,
    /// For your systems that put characters on the ground, or give [`Feet`] theirs.
    Ground,
    /// Follows [`IkTargets`].
    Targets,
}

/// For the characters that go by real time, whose step runs no schedule.
pub(super) fn systems() -> Systems {
    (riding::ride, targets::follow_targets).chain()
}

/// Adds our systems once a character needs them, since a step with that schedule takes one more pass.
pub(super) fn add_systems_when_needed(
    users: Query<(), Or<(With<IkTargets>, With<Riding>)>>,
    mut schedules: ResMut<Schedules>,
    mut is_done: Local<bool>,
) {
    use ModifierSystems::*;

    if *is_done || users.is_empty() {
        return;
    }
    *is_done = true;
    if !schedules.contains(BeforeModifiers) {
        // They run one after another, and the other executor allocates.
        schedules.entry(BeforeModifiers).set_executor(SingleThreadedExecutor::new());
    }
    schedules
        .entry(BeforeModifiers)
        .configure_sets((Ride, Ground, Targets).chain())
        .add_systems(copy_sources.after(Ride).before(Ground))
        .add_systems((riding::ride.in_set(Ride), targets::follow_targets.in_set(Targets)));
}
