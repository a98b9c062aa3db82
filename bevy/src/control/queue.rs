//! The calls that wait in an [`Animated`](crate::Animated).

use std::collections::VecDeque;
use std::sync::Arc;

use animbake::{Error, Fade, Time};
use bevy::ecs::world::EntityWorldMut;

use super::clips::Clips;
use super::definitions::Definition;
use super::play::{LayerKey, Name, Play};

pub(crate) type Custom =
    Arc<dyn Fn(&mut EntityWorldMut, &Clips) -> Result<(), Error> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Call {
    Play(Play),
    KeepPlaying(Play),
    Stop(LayerKey, Fade),
    SetNumber(Name, f32),
    EaseNumber(Name, f32, Time),
    SetFlag(Name, bool),
    SetTrigger(Name, Time),
    Define(Definition),
    Custom(Custom),
}

impl Call {
    /// Whether making both before one step comes to the same as making this alone.
    fn replaces(&self, earlier: &Self) -> bool {
        use Call::*;
        match (self, earlier) {
            (Play(own), Play(earlier)) => own.is_like(earlier),
            (KeepPlaying(own), KeepPlaying(earlier)) => own.layer == earlier.layer,
            (Stop(own, _), Stop(earlier, _)) => own == earlier,
            (SetNumber(own, _), SetNumber(earlier, _))
            | (EaseNumber(own, ..), EaseNumber(earlier, ..))
            | (SetFlag(own, _), SetFlag(earlier, _))
            | (SetTrigger(own, _), SetTrigger(earlier, _)) => own == earlier,
            _ => false,
        }
    }
}

/// Adds `call` in place of one that it makes pointless, so that calls made in each frame do not pile up
/// while something loads.
pub(crate) fn push(calls: &mut VecDeque<Call>, call: Call) {
    // A closure may depend on all that comes before it.
    let mut since_closure = calls.iter().rev().take_while(|own| !matches!(own, Call::Custom(_)));
    if let Some(from_end) = since_closure.position(|earlier| call.replaces(earlier)) {
        calls.remove(calls.len() - 1 - from_end);
    }
    calls.push_back(call);
}
