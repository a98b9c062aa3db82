//! Plays motions through commands.

use animbake::motion::Motion;
use bevy::prelude::*;

use super::errors::describe;
use super::materials;
use crate::report::Reporter;
use crate::{Animated, Animator, AnimbakeSystems};

/// Plays motions through commands.
pub trait PlayMotion {
    /// Starts `motion` on this entity. If it is [`Animated`], that waits until its blobs have loaded.
    ///
    /// A motion that is refused logs an error. For its handle, use [`Animator::play`].
    fn play_motion(&mut self, motion: impl Into<Motion>) -> &mut Self;
}

impl PlayMotion for EntityCommands<'_> {
    fn play_motion(&mut self, motion: impl Into<Motion>) -> &mut Self {
        let motion = motion.into();
        self.queue_silenced(move |mut entity: EntityWorldMut| {
            entity.play_motion(motion);
        })
    }
}

impl PlayMotion for EntityWorldMut<'_> {
    fn play_motion(&mut self, motion: impl Into<Motion>) -> &mut Self {
        let entity = self.id();
        let motion = motion.into();
        if let Some(mut animated) = self.get_mut::<Animated>().filter(|own| own.is_loading()) {
            animated.then(move |entity, _| {
                entity.play_motion(motion.clone());
                Ok(())
            });
            return self;
        }
        self.world_scope(|world| play(world, entity, motion));
        self
    }
}

/// What was played during a step, while the animator was out of the world.
#[derive(Resource, Default)]
struct Queue(Vec<(Entity, Motion)>);

pub(super) fn plugin(app: &mut App) {
    let systems =
        || play_queue.run_if(|queue: Res<Queue>| !queue.0.is_empty()).after(AnimbakeSystems::Step);
    app.init_resource::<Queue>()
        .add_systems(PostUpdate, systems().in_set(AnimbakeSystems::Apply))
        .add_systems(FixedPostUpdate, systems());
}

fn play(world: &mut World, entity: Entity, motion: Motion) {
    let Some(mut animator) = world.get_resource_mut::<Animator>() else {
        match world.get_resource_mut::<Queue>() {
            Some(mut queue) => queue.0.push((entity, motion)),
            None => {
                bevy::log::error_once!("a motion was not played: add `AnimbakePlugin` to the app")
            }
        }
        return;
    };
    match animator.play(entity, motion) {
        Ok(_) => materials::note_if_loading(world, entity),
        Err(why) => world.resource::<Reporter>().error(format_args!(
            "a motion on {} was not played: {why}",
            describe(world.get(entity)),
        )),
    }
}

fn play_queue(world: &mut World, mut taken: Local<Vec<(Entity, Motion)>>) {
    taken.append(&mut world.resource_mut::<Queue>().0);
    taken.drain(..).for_each(|(entity, motion)| play(world, entity, motion));
}
