//! Tweens and their composition: all of [`animbake::motion`], and properties of Bevy's own.
//!
//! | Property | Drives |
//! | --- | --- |
//! | [`TRANSLATION`], [`ROTATION`], [`SCALE`] and their parts | `Transform` |
//! | [`ALPHA`], [`EMISSIVE`], [`TINT`] | All that the entity and its descendants draw |
//! | [`COLOR`] | In sRGB, the entity's material, sprite, text, image, background or light. With none, it is [`TINT`] |
//! | [`INTENSITY`] | A light |
//! | [`show`], [`hide`] | `Visibility` |
//! | [`field!`] of a component or a material | That field. See [`AnimateMaterials`] for materials of your own |
//!
//! [`tweening`] has the same names, less those that Bevy's prelude has too.

#[cfg(any(feature = "sprite", feature = "ui"))]
mod atlas;
mod colors;
pub(crate) mod copies;
mod errors;
pub(crate) mod leader;
pub(crate) mod loan;
pub(crate) mod looks;
mod material_kinds;
pub(crate) mod materials;
mod play;
mod properties;
mod surface;
mod types;
#[cfg(feature = "ui")]
mod ui;

pub use animbake::motion::*;
#[cfg(any(feature = "sprite", feature = "ui"))]
pub use atlas::{ATLAS_INDEX, AtlasIndex, flipbook};
use bevy::app::App;
use bevy::ecs::{entity::Entity, world::World};
pub use material_kinds::AnimateMaterials;
pub use properties::{ALPHA, EMISSIVE, Glow, INTENSITY, Intensity, Opacity, TINT, Tint};
#[cfg(feature = "ui")]
pub use ui::*;

use crate::{Host, to_bevy};

pub(crate) mod public {
    pub use super::prelude::*;
    pub use super::tweening;
}

pub(crate) mod prelude {
    pub use super::AnimateMaterials;
    pub use super::play::PlayMotion;
}

pub mod tweening {
    //! What motions are built from. No name in it clashes with Bevy's prelude.

    pub use animbake::{Cancellation, MotionEventKind, MotionHandle, Repeat};
    pub use bevy_curve::{EaseFunction, JumpAt};

    #[cfg(feature = "ui")]
    pub use super::ui::*;
    pub use super::{ALPHA, COLOR, EMISSIVE, INTENSITY, TINT};
    #[cfg(any(feature = "sprite", feature = "ui"))]
    pub use super::{ATLAS_INDEX, flipbook};
    pub use super::{Motion, Property, Route, Spring, field, per_second, tween, tween_value};
    pub use super::{ROTATION, ROTATION_X, ROTATION_Y, ROTATION_Z};
    pub use super::{SCALE, SCALE_X, SCALE_Y, SCALE_Z};
    pub use super::{TRANSLATION, TRANSLATION_X, TRANSLATION_Y, TRANSLATION_Z};
    pub use super::{action, call, clip, face_along, hide, marker, play_clip, set, show};
    pub use super::{layer_weight, parameter, rotation_offset, scale_offset, translation_offset};
    pub use super::{sequence, stagger, together, wait};
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((errors::plugin, looks::plugin, material_kinds::plugin, play::plugin));
}

/// Calls `callback` at the end of each step that plays over it, with the entity that it is played on.
///
/// The [`Animator`](crate::Animator) resource is out of the world meanwhile, so control motions through
/// the first argument.
pub fn call(
    callback: impl Fn(&mut animbake::Animator<Host>, &mut World, Option<Entity>) + Send + Sync + 'static,
) -> Motion {
    animbake::host::call(move |animator, host: &mut Host, entity| {
        callback(animator, host.world(), entity.map(to_bevy));
    })
}
