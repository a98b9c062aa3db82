//! Plays motions through commands.

use animbake::motion::Motion;
use bevy::prelude::*;

use crate::control::animated::Animated;
use crate::report::Reporter;
use crate::step::animator::Animator;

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
        let (entity, motion) = (self.id(), motion.into());
        if let Some(mut animated) = self.get_mut::<Animated>().filter(|own| own.is_loading()) {
            animated.then(move |entity, _| {
                entity.play_motion(motion.clone());
                Ok(())
            });
            return self;
        }
        let outcome = match self.get_resource_mut::<Animator>() {
            Some(mut animator) => animator.play(entity, &motion).map_err(|error| error.to_string()),
            None => Err("the animator is in use; in a callback, play through its argument".into()),
        };
        if let Err(why) = outcome {
            self.resource::<Reporter>().error(format_args!("a motion was not played: {why}"));
        }
        self
    }
}
