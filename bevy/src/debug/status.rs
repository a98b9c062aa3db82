//! Copies what a player and a machine are doing into plain fields, which any inspector can show.

use bevy::prelude::*;

use crate::control::components::{Machine, Player, TimeScale};

/// What an entity plays, for inspectors. [`AnimbakeDebugPlugin`](crate::AnimbakeDebugPlugin) writes it in each
/// frame, and nothing reads it.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_animbake"]
#[non_exhaustive]
pub struct AnimationStatus {
    /// Every clip that counts in the pose, from the lowest layer up.
    pub clips: Vec<ClipStatus>,
    /// The state of its machine, if it has one.
    pub state: Option<String>,
    /// That of its [`TimeScale`], or else 1.
    pub time_scale: f32,
    /// Whether its player is paused.
    pub is_paused: bool,
}

/// One clip of an [`AnimationStatus`].
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ClipStatus {
    /// The clip's name.
    pub name: String,
    /// The layer that it plays on.
    pub layer: usize,
    /// The clip's own time.
    pub seconds: f32,
    /// Its weight in its layer, times the layer's.
    pub weight: f32,
}

pub(super) fn update(
    mut commands: Commands,
    mut players: Query<(
        Entity,
        &Player,
        Option<&Machine>,
        Option<&TimeScale>,
        Option<&mut AnimationStatus>,
    )>,
) {
    for (entity, player, machine, scale, status) in &mut players {
        let clips = player.playing().into_iter().map(|own| ClipStatus {
            name: own.clip.name().to_owned(),
            layer: own.layer,
            seconds: own.time.as_secs() as f32,
            weight: own.weight,
        });
        let new = AnimationStatus {
            clips: clips.collect(),
            state: machine.map(state_of),
            time_scale: scale.map_or(1.0, |scale| scale.get()),
            is_paused: player.is_paused(),
        };
        match status {
            Some(mut status) => _ = status.set_if_neq(new),
            None => _ = commands.entity(entity).try_insert(new),
        }
    }
}

/// States are of the game's own type, so only the machine's `Debug` has their names.
fn state_of(machine: &Machine) -> String {
    let text = format!("{:?}", machine.0);
    let state = text.strip_prefix("Machine(").and_then(|own| own.strip_suffix(')'));
    state.unwrap_or(&text).trim_matches('"').to_owned()
}
