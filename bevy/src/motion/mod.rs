//! Tweens and their composition: all of [`animbake::motion`], and properties of Bevy's own.
//!
//! | Property | Drives |
//! | --- | --- |
//! | [`TRANSLATION`], [`ROTATION`], [`SCALE`] and their parts | `Transform` |
//! | [`COLOR`], [`ALPHA`] | In sRGB, the first that the entity has of a `StandardMaterial`'s base colour, `TextColor`, `ImageNode` and `BackgroundColor` |
//! | [`show`], [`hide`] | `Visibility` |
//! | [`EMISSIVE`], or [`field!`] of `StandardMaterial` | The entity's material |
//! | [`field!`] of any component | That field |
//!
//! A material that is shared is copied before a motion writes to it.

pub(crate) mod loan;
mod play;

pub use animbake::motion::*;
use bevy::color::{ColorToComponents, LinearRgba};
use bevy::ecs::{entity::Entity, world::World};
use bevy::pbr::StandardMaterial;
#[cfg(feature = "ui")]
pub use ui::*;

use crate::{Host, to_bevy};

pub(crate) mod public {
    pub use super::play::PlayMotion;
}

pub(crate) mod prelude {
    pub use super::public::*;
}

pub(crate) fn plugin(_: &mut bevy::app::App) {}

/// The light that a material gives off, in linear RGB.
pub const EMISSIVE: Property<StandardMaterial, [f32; 3]> = Property::<StandardMaterial, _>::new(
    |material| material.emissive.to_f32_array_no_alpha(),
    |material, [red, green, blue]| {
        material.emissive = LinearRgba { red, green, blue, ..material.emissive };
    },
);

/// Calls `callback` at the end of each step that plays over it, with the entity that it is played on.
///
/// The [`Animator`](crate::Animator) resource is out of the world meanwhile, so start motions through
/// the first argument.
pub fn call(
    callback: impl Fn(&mut animbake::Animator<Host>, &mut World, Option<Entity>) + Send + Sync + 'static,
) -> Motion {
    animbake::host::call(move |animator, host: &mut Host, entity| {
        callback(animator, host.world(), entity.map(to_bevy));
    })
}

#[cfg(feature = "ui")]
mod ui {
    use animbake::motion::{Property, field};
    use bevy::math::Rot2;
    use bevy::ui::{Node, UiTransform, Val};

    macro_rules! lengths {
        ($($name:ident: $component:ident . $($field:ident).+,)*) => {$(
            #[doc = concat!("`", stringify!($component), $(".", stringify!($field),)+ "`, in the unit that it has. `Auto` reads as 0 and becomes pixels.")]
            pub const $name: Property<$component, f32> = Property::<$component, f32>::new(
                |component| number(component.$($field).+),
                |component, value| set_number(&mut component.$($field).+, value),
            );
        )*};
    }

    lengths! {
        UI_LEFT: Node.left,
        UI_RIGHT: Node.right,
        UI_TOP: Node.top,
        UI_BOTTOM: Node.bottom,
        UI_WIDTH: Node.width,
        UI_HEIGHT: Node.height,
        UI_TRANSLATION_X: UiTransform.translation.x,
        UI_TRANSLATION_Y: UiTransform.translation.y,
    }

    /// `UiTransform.scale`.
    pub const UI_SCALE: Property<UiTransform, [f32; 2]> = field!(UiTransform, scale as [f32; 2]);

    /// `UiTransform.rotation`, in radians. It reads from -π to π, and takes any angle.
    pub const UI_ROTATION: Property<UiTransform, f32> = Property::<UiTransform, f32>::new(
        |transform| transform.rotation.as_radians(),
        |transform, radians| transform.rotation = Rot2::radians(radians),
    );

    fn number(length: Val) -> f32 {
        use Val::*;
        match length {
            Auto => 0.0,
            Px(number) | Percent(number) | Vw(number) | Vh(number) | VMin(number)
            | VMax(number) | Em(number) | Rem(number) => number,
        }
    }

    fn set_number(length: &mut Val, new: f32) {
        use Val::*;
        match length {
            Auto => *length = Px(new),
            Px(number) | Percent(number) | Vw(number) | Vh(number) | VMin(number)
            | VMax(number) | Em(number) | Rem(number) => *number = new,
        }
    }
}
