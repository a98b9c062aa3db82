//! Building motions, and running them. The crate's `motion` module has the public names.

// Each imports only from the blocks above it.
mod convert;
mod memory;
mod segment;

mod property;

mod tree;

mod tween;

mod clip_leaf;
mod clip_part;
pub(crate) mod running;

#[allow(clippy::module_inception, reason = "a file is named after its main type")]
mod motion;

mod action;
mod clip_motion;
mod compose;
mod play_clip;
mod timeline;

pub use property::target::ComponentType;
pub(crate) use property::target::Components;
pub(crate) use public::{AsValue, Motion, Takes, Value};

pub(crate) mod public {
    #[doc(inline)]
    pub use crate::{__field as field, __sequence as sequence, __together as together};

    pub use super::action::{Action, action};
    pub use super::clip_part::{ClipPart, clip};
    pub use super::compose::{hide, marker, set, show, stagger, wait};
    pub use super::convert::Takes;
    pub use super::motion::Motion;
    pub use super::play_clip::{layer_weight, parameter, play_clip};
    pub use super::property::offset::{rotation_offset, scale_offset, translation_offset};
    pub use super::property::property::Property;
    pub use super::property::rotation::Rotation;
    pub use super::property::standard::*;
    pub use super::property::text::Text;
    pub use super::property::value::{AsValue, Color, Value};
    pub use super::timeline::Timeline;
    pub use super::tween::route::{Route, face_along};
    pub use super::tween::spring::{Spring, SpringValue};
    pub use super::tween::tween::{Pace, Tween, TweenBuilder, per_second, tween, tween_value};
}
