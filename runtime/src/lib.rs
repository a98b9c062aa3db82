//! Fast skeletal animation, tweens and state machines for games, played from baked glTF.
//!
//! ```no_run
//! use animbake::{Animator, Library, Player, Pose, Time, hecs::World};
//!
//! let fox = Library::open("fox.animblob")?; // from `animbake bake fox.glb`
//! let (mut world, mut animator) = (World::new(), Animator::new());
//! let entity = world.spawn((Player::new(fox.clip("Walk")?.looped()), Pose::new(&fox.rig())));
//!
//! animator.step(&mut world, Time::hz(60));
//! println!("{:?}", world.get::<&Pose>(entity)?.matrices());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Open a blob | [`Library`], [`Rig`], [`Clip`] |
//! | Play and blend clips | [`Player`], [`Playback`], [`Layer`], [`BlendSpace`] |
//! | Step a world, or step with no ECS | [`Animator`], [`Sampler`] |
//! | Read the result | [`Pose`], [`Skin`], [`Transform`], [`Events`] |
//! | Tween anything | [`motion`] |
//! | Choose clips by state | [`Machine`] |
//! | Roll back, or reload | [`Snapshot`], [`LibraryFile`] |

// A module imports only from those above it, but for two names that `motion` takes from `ecs`.
mod math;
mod names;

mod error;

#[cfg(feature = "glam034")]
mod glam;

mod time;

mod blob;

mod asset;

mod pose;

mod player;

pub mod motion;

mod machine;

mod reload;

#[cfg(feature = "ecs")]
mod ecs;

pub use asset::{Clip, Library, Marker, Retarget, Rig, RootDelta};
#[cfg(feature = "writer")]
#[doc(hidden)]
pub use blob::write;
pub use error::{BlobProblem, Error};
pub use machine::{DefaultState, Machine, MachineBuilder, Refusal, State, StateKey, When};
pub use machine::{MachineEvent, StateEvent, StateEventKind};
pub use math::{Matrix, Transform};
pub use player::{
    BlendSpace, ClipEvent, ClipEventKind, Fade, Layer, Playback, Player, Playing, Sampler,
};
pub use pose::{Detail, IkGoal, Mask, Pose, Simd, Skin};
pub use reload::{LibraryFile, Reload};
pub use time::{Ease, Repeat, Time, secs};
#[cfg(feature = "ecs")]
pub use {ecs::*, hecs};
#[cfg(feature = "serde")]
pub use {machine::SavedMachine, player::SavedPlayer};
