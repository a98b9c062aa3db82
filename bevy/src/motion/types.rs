//! Lets motions take Bevy's vectors, colours, eases and entities, and `Duration`.

use std::time::Duration;

use animbake::motion::{AsValue, Color as Rgba, Rotation, Takes};
use animbake::{Ease, Time};
use bevy::color::prelude::*;
use bevy::ecs::entity::Entity;
use bevy::math::{Dir2, Dir3, IVec2, IVec3, Quat, UVec2, UVec3, Vec2, Vec3, Vec3A, Vec4};
use bevy::transform::components::Transform;
use bevy_curve::{Curve, EaseFunction, JumpAt};

use crate::convert::{bevy_transform, from_bevy, runtime_transform};

/// Names the engine in the runtime's conversions.
pub struct Bevy;

macro_rules! takes {
    ($($given:ty => $taken:ty: $convert:expr;)*) => {$(
        impl Takes<$given, Bevy> for $taken {
            #[inline]
            fn take(given: $given) -> Self {
                const CONVERT: fn($given) -> $taken = $convert;
                CONVERT(given)
            }
        }
    )*};
}

/// Types that a tween takes, and that a tweened field may have.
macro_rules! values {
    ($($own:ty => $value:ty: $to:expr, $back:expr;)*) => {$(
        takes!($own => $value: $to;);

        impl AsValue<Bevy> for $own {
            type Value = $value;

            #[inline]
            fn to_value(&self) -> $value {
                Takes::<Self, Bevy>::take(*self)
            }

            #[inline]
            fn set_value(&mut self, value: $value) {
                const BACK: fn($value) -> $own = $back;
                *self = BACK(value);
            }
        }
    )*};
}

/// A colour is tweened in sRGB, or in linear RGB where the value is a plain array.
macro_rules! colors {
    ($($color:ty),*) => {$(
        values! {
            $color => Rgba:
                |color| Rgba(Srgba::from(color).to_f32_array()),
                |value| Srgba::from_f32_array(value.0).into();
        }
        takes! {
            $color => [f32; 3]: |color| LinearRgba::from(color).to_f32_array_no_alpha();
            $color => [f32; 4]: |color| LinearRgba::from(color).to_f32_array();
        }
    )*};
}

values! {
    Vec2 => [f32; 2]: Into::into, Into::into;
    Vec3 => [f32; 3]: Into::into, Into::into;
    Vec3A => [f32; 3]: Into::into, Into::into;
    Vec4 => [f32; 4]: Into::into, Into::into;
    IVec2 => [i32; 2]: Into::into, Into::into;
    IVec3 => [i32; 3]: Into::into, Into::into;
    UVec2 => [u32; 2]: Into::into, Into::into;
    UVec3 => [u32; 3]: Into::into, Into::into;
    Quat => Rotation: |quat| Rotation(quat.to_array()), |value| Quat::from_array(value.0);
    Transform => animbake::Transform: |transform| runtime_transform(&transform), bevy_transform;
}

colors!(Color, Srgba, LinearRgba, Hsla, Hsva, Hwba, Laba, Lcha, Xyza);
colors!(Oklaba, Oklcha, Okhsla, Okhsva, Okhwba);

takes! {
    Dir2 => [f32; 2]: |direction| direction.to_array();
    Dir3 => [f32; 3]: |direction| direction.to_array();
    Duration => Time: Into::into;
    Entity => animbake::host::Entity: from_bevy;
    EaseFunction => Ease: ease;
}

/// Where the runtime has the same curve it uses that, which is quicker and has the same bits everywhere.
fn ease(function: EaseFunction) -> Ease {
    use EaseFunction::*;

    macro_rules! convert {
        ($($same:ident => $ours:ident),*; $($other:ident),*; $($jump:ident),*) => {
            match function {
                $($same => Ease::$ours,)*
                $($other => Ease::Custom(|t| $other.sample_unchecked(t)),)*
                $(Steps(count, JumpAt::$jump) => Ease::CustomWith(
                    |t, count| Steps(count as usize, JumpAt::$jump).sample_unchecked(t),
                    count as f32,
                ),)*
                Elastic(omega) => Ease::CustomWith(|t, omega| Elastic(omega).sample_unchecked(t), omega),
                unknown => {
                    bevy::log::error!("{unknown:?} is new to animbake, and is linear; use `Ease::Custom`");
                    Ease::Linear
                }
            }
        };
    }
    convert! {
        Linear => Linear,
        QuadraticIn => InQuad, QuadraticOut => OutQuad, QuadraticInOut => InOutQuad,
        CubicIn => InCubic, CubicOut => OutCubic, CubicInOut => InOutCubic,
        QuarticIn => InQuart, QuarticOut => OutQuart, QuarticInOut => InOutQuart,
        QuinticIn => InQuint, QuinticOut => OutQuint, QuinticInOut => InOutQuint,
        SineIn => InSine, SineOut => OutSine, SineInOut => InOutSine,
        CircularIn => InCirc, CircularOut => OutCirc, CircularInOut => InOutCirc,
        ElasticIn => InElastic, ElasticOut => OutElastic, ElasticInOut => InOutElastic,
        BackIn => InBack, BackOut => OutBack;
        SmoothStepIn, SmoothStepOut, SmoothStep, SmootherStepIn, SmootherStepOut, SmootherStep,
        ExponentialIn, ExponentialOut, ExponentialInOut, BackInOut, BounceIn, BounceOut, BounceInOut;
        Start, End, None, Both
    }
}
