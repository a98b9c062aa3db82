//! Tweens and their composition.
//!
//! A [`Tween`] moves one [`Property`]. A [`Motion`] is a tree of tweens and other actions: it is
//! built once, never changes, and can be played on any number of entities. The `Animator` plays
//! both, and a [`Timeline`] plays one motion without hecs.
//!
//! ```
//! use animbake::motion::*;
//! use animbake::{Ease, Transform, secs};
//!
//! let hop = tween(TRANSLATION_Y).to(2.0, secs(0.5)).ease(Ease::OutQuad);
//! let mut timeline = Timeline::new(sequence![hop.yoyo(), marker("landed")].repeat(3))?;
//!
//! let mut cube = Transform::IDENTITY;
//! timeline.seek(secs(1.5), &mut cube)?;
//! assert_eq!(cube.translation, [0.0, 2.0, 0.0]);
//! # Ok::<(), animbake::Error>(())
//! ```

// The animator is the only user of some of what is here.
#![cfg_attr(not(feature = "ecs"), allow(dead_code))]

mod action;
mod clip;
mod compose;
pub(crate) mod curve;
mod group;
pub(crate) mod memory;
mod passes;
mod path;
pub(crate) mod property;
mod rotation;
mod shapes;
mod standard;
pub(crate) mod sweep;
mod text;
pub(crate) mod timeline;
pub(crate) mod tree;
pub(crate) mod tween;
mod value;
mod warp;

#[doc(inline)]
pub use crate::{__field as field, __sequence as sequence, __together as together};
pub use action::{Action, action};
pub use clip::{layer_weight, parameter, play_clip};
pub use compose::{hide, marker, set, show, stagger, wait};
pub use property::Property;
pub use rotation::Rotation;
pub use standard::*;
pub use text::Text;
pub use timeline::Timeline;
pub use tree::Motion;
pub use tween::{Pace, Tween, TweenBuilder, per_second, tween, tween_value};
pub use value::{Color, Value};

#[cfg(feature = "ecs")]
pub use crate::ecs::actions::*;
