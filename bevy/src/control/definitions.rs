//! Modifiers, layers and blend spaces that have a name, and are built once there is a rig.

use std::sync::Arc;

use animbake::{BlendSpace, Error, Layer, Rig};
use bevy::prelude::*;

use super::clips::Clips;
use super::components::{Modifiers, Player};
use super::play::Name;

#[derive(Clone)]
pub(crate) struct Definition {
    pub name: Name,
    pub build: Build,
}

#[derive(Clone)]
pub(crate) enum Build {
    /// It inserts the modifier under the name.
    Modifier(Arc<dyn Fn(&Rig, &str, &mut animbake::Modifiers) -> Result<(), Error> + Send + Sync>),
    Layer(Arc<dyn Fn(&Rig) -> Result<Layer, Error> + Send + Sync>),
    Space(Arc<dyn Fn(&Clips) -> Result<BlendSpace, Error> + Send + Sync>),
}

impl Definition {
    pub fn is_for_same(&self, other: &Self) -> bool {
        self.name == other.name && self.kind() == other.kind()
    }

    fn kind(&self) -> &'static str {
        match self.build {
            Build::Modifier(_) => "modifier",
            Build::Layer(_) => "layer",
            Build::Space(_) => "blend space",
        }
    }

    /// The blend space that it defines, if that is its kind.
    pub fn space(&self, clips: &Clips) -> Option<Result<BlendSpace, Error>> {
        let Build::Space(build) = &self.build else { return None };
        Some(build(clips).map_err(|error| self.blame(error)))
    }

    /// Gives it to a character. A blend space is only tried, for its errors.
    pub fn apply(&self, entity: &mut EntityWorldMut, clips: &Clips) -> Result<(), Error> {
        let rig = clips.rig();
        let outcome = match &self.build {
            Build::Modifier(build) => {
                if !entity.contains::<Modifiers>() {
                    entity.insert(Modifiers::default());
                }
                let modifiers = entity.get_mut::<Modifiers>();
                modifiers.map_or(Ok(()), |mut own| build(&rig, &self.name, &mut own))
            }
            Build::Layer(build) => build(&rig).and_then(|layer| {
                let Some(mut player) = entity.get_mut::<Player>() else { return Ok(()) };
                match player.layer(&self.name) {
                    Ok(number) => player.set_layer(number, layer),
                    Err(_) => player.add_layer(layer.named(&self.name)).map(drop),
                }
            }),
            Build::Space(build) => build(clips).map(drop),
        };
        outcome.map_err(|error| self.blame(error))
    }

    fn blame(&self, error: Error) -> Error {
        Error::Invalid(format!("the {} {:?}: {error}", self.kind(), self.name))
    }
}
