//! The places and sizes of UI nodes.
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
        Px(number) | Percent(number) | Vw(number) | Vh(number) | VMin(number) | VMax(number)
        | Em(number) | Rem(number) => number,
    }
}

fn set_number(length: &mut Val, new: f32) {
    use Val::*;
    match length {
        Auto => *length = Px(new),
        Px(number) | Percent(number) | Vw(number) | Vh(number) | VMin(number) | VMax(number)
        | Em(number) | Rem(number) => *number = new,
    }
}
