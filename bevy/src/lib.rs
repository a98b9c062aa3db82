//! Fast skeletal animation, tweens and state machines for Bevy, with no entity for each joint.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_animbake::prelude::*;
//!
//! fn spawn_fox(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn((
//!         WorldAssetRoot(assets.load("fox.glb#Scene0")),
//!         Animated::new(assets.load("fox.glb")).playing(Play::new("Walk").looped()),
//!     ));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, AnimbakePlugin::default())).add_systems(Startup, spawn_fox).run();
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Play clips by name | [`Animated`], [`Play`], [`Blob`] |
//! | Control a character that has loaded | [`Player`], [`Machine`], [`Modifiers`], [`RootMotion`] |
//! | Hang things from bones | [`Attachment`], [`JointEntities`] |
//! | Tween anything | [`motion`], [`Animator`] |
//! | Hear what happened | [`ClipEvent`], [`StateEvent`], [`MotionEvent`] |
//! | Order systems, or step by fixed time | [`AnimbakeSystems`], [`AnimbakePlugin`] |

mod animated;
mod animator;
#[cfg(feature = "bake")]
mod bake;
mod blob;
mod bound_node;
mod calls;
mod clips;
mod components;
mod convert;
mod culling;
mod events;
mod follow;
mod host;
mod interpolation;
mod libraries;
mod loan;
pub mod motion;
mod play;
mod plugin;
mod reach;
mod report;
mod scene;
mod skinning;

pub use animated::Animated;
pub use animator::{Animator, PlayMotion};
pub use animbake;
pub use blob::{Blob, BlobClip};
pub use bound_node::BoundNode;
pub use clips::Clips;
pub use components::{Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale};
pub use convert::{from_bevy, to_bevy};
pub use culling::AlwaysPosed;
pub use events::{ClipEvent, MotionEvent, StateEvent};
pub use follow::Attachment;
pub use host::Host;
pub use play::Play;
pub use plugin::{AfterModifiers, AnimbakePlugin, AnimbakeSystems, BeforeModifiers};
pub use scene::JointEntities;

/// What most programs use. No name in it clashes with Bevy's prelude.
pub mod prelude {
    pub use animbake::{BlendSpace, ClipEventKind, Fade, Layer, Mask, When, secs};

    pub use crate::{AlwaysPosed, Animated, Attachment, Blob, Clips, JointEntities, Play};
    pub use crate::{Animator, AnimbakePlugin, AnimbakeSystems, PlayMotion, animbake};
    pub use crate::{ClipEvent, MotionEvent, StateEvent};
    pub use crate::{Machine, Modifiers, Player, Pose, RootMotion, RootWarp, TimeScale};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
mod guide {}
