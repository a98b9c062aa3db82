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
//! | Face, reach and stand | [`Facing`], [`IkTargets`], [`Feet`] |
//! | Hang things from bones, or wear them | [`Attachment`], [`Worn`], [`JointEntities`] |
//! | Spend less on a crowd | [`LevelOfDetail`], and `OnGpu` with the feature `gpu` |
//! | Tween anything | [`tweening`], [`Animator`] |
//! | Run a menu in a paused game | [`RealTime`] |
//! | Hear what happened | [`ClipEvent`], [`StateEvent`], [`MotionEvent`] |
//! | Order systems, or step by fixed time | [`AnimbakeSystems`], [`AnimbakePlugin`] |

mod assets;
mod control;
mod convert;
#[cfg(feature = "debug")]
mod debug;
mod hierarchy;
mod host;
pub mod motion;
mod plugin;
mod report;
mod scene;
mod step;
mod tracks;

pub use animbake;
pub use assets::public::*;
pub use control::public::*;
pub use convert::{from_bevy, to_bevy};
#[cfg(feature = "debug")]
pub use debug::public::*;
pub use host::Host;
pub use motion::public::*;
pub use scene::public::*;
pub use step::public::*;

/// What most programs use. No name in it clashes with Bevy's prelude.
pub mod prelude {
    pub use crate::animbake;
    pub use crate::assets::prelude::*;
    pub use crate::control::prelude::*;
    #[cfg(feature = "debug")]
    pub use crate::debug::public::*;
    pub use crate::motion::prelude::*;
    pub use crate::scene::prelude::*;
    pub use crate::step::prelude::*;
}

#[cfg(doctest)]
mod guide {
    #[doc = include_str!("../../docs/bevy.md")]
    mod characters {}
    #[doc = include_str!("../../docs/bevy-assets.md")]
    mod assets {}
    #[doc = include_str!("../../docs/bevy-modifiers.md")]
    mod modifiers {}
    #[doc = include_str!("../../docs/bevy-motions.md")]
    mod motions {}
    #[doc = include_str!("../../docs/bevy-time.md")]
    mod time {}
    #[cfg(feature = "gpu")]
    #[doc = include_str!("../../docs/gpu.md")]
    mod gpu {}
}
