//! Fast skeletal animation, tweens and state machines for games, played from baked clips.
//!
//! ```no_run
//! # #[cfg(feature = "ecs")] {
//! use animbake::{Animator, Library, Player, Pose, Time, hecs::World};
//!
//! let fox = Library::open("fox.animblob")?; // from `animbake bake fox.glb`
//! let mut world = World::new();
//! let mut animator = Animator::new();
//! let entity = world.spawn((Player::new(fox.clip("Walk")?.looped()), Pose::new(&fox.rig())));
//!
//! animator.step(&mut world, Time::hz(60));
//! println!("{:?}", world.get::<&Pose>(entity)?.matrices());
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Open a blob | [`Library`], [`Rig`], [`Clip`] |
//! | Play and blend clips | [`Player`], [`Playback`], [`Layer`], [`BlendSpace`] |
//! | Step a hecs world, or components of your own | [`Animator`], [`host`] |
//! | Add IK, feet on the ground or spring bones | [`Modifiers`], [`IkGoal`], [`FootPlacement`], [`SpringChain`] |
//! | Read the result | [`Pose`], [`Skin`], [`Transform`], [`Events`] |
//! | Pose a crowd in compute shaders | [`OnGpu`] |
//! | Tween anything | [`motion`] |
//! | Choose clips by state | [`Library::graph`], [`Machine`] |
//! | Steer a character made of raw capture | [`State::matching`], [`Steering`] |
//! | Roll back, or reload | [`Snapshot`], [`LibraryFile`] |
//! | See why a character did something | [`Animator::record`] |

// A module imports only from those above it.
mod entity;
mod lazy;
mod math;
mod names;
mod panics;
#[cfg(feature = "serde")]
mod versioned;

mod error;

#[cfg(feature = "glam034")]
mod glam;

mod threads;

mod simd;

mod time;

mod blob;

#[doc(hidden)]
mod retarget;

mod asset;

mod pose;

mod program;

mod eval;

mod modify;

mod player;

mod sampler;

mod offload;

mod bounds;
mod mesh_skin;

mod matching;

mod machine;

mod motions;

mod reload;

mod recording;

mod step;

#[cfg(feature = "ecs")]
mod ecs;

pub use asset::{Clip, Library, Marker, Retarget, Rig, RootDelta};
#[cfg(feature = "writer")]
#[doc(hidden)]
pub use blob::write;
pub use bounds::RigBounds;
pub use error::{BlobProblem, Error};
#[cfg(feature = "ecs")]
pub use hecs;
pub use machine::{DefaultState, Machine, MachineBuilder, Refusal, State, StateKey, When};
pub use machine::{MachineEvent, StateEvent, StateEventKind};
pub use matching::{Candidate, MotionDatabase, MotionMatch, Steering};
pub use math::{Bounds, Matrix, Transform};
pub use mesh_skin::MeshSkin;
pub use modify::public::*;
pub use motions::running::{Cancellation, MotionEvent, MotionEventKind, MotionGroup, MotionHandle};
pub use motions::running::{MotionSelection, MotionStatus, MotionTag, Playable};
pub use offload::OnGpu;
pub use player::{BlendSpace, ClipEvent, ClipEventKind, Fade, Layer, Playback, Player, Playing};
pub use player::{NameOrIndex, RootMotion, RootWarp};
pub use pose::{Detail, Mask, Pose, Skin};
pub use reload::{LibraryFile, Reload};
pub use sampler::Sampler;
pub use simd::Simd;
pub use step::{Animator, Attachment, BoundNode, Event, Events, MotionControl, SharedPose};
pub use step::{Snapshot, TimeScale};
pub use time::{Ease, Repeat, Time, secs};
#[cfg(feature = "serde")]
pub use {machine::SavedMachine, player::SavedPlayer};

/// For `animbake-cli` alone, and outside the compatibility promise.
#[cfg(feature = "writer")]
#[doc(hidden)]
pub mod retargeting {
    pub use crate::retarget::*;
}

/// For `animbake-cli` alone, and outside the compatibility promise.
#[cfg(feature = "writer")]
#[doc(hidden)]
pub mod stored_graph {
    pub use crate::blob::graph::*;
    pub use crate::machine::baked::{check_layer, check_modifier, check_state};
}

/// For `animbake-gpu` alone, and outside the compatibility promise.
#[doc(hidden)]
pub mod gpu {
    pub use crate::offload::{Batch, Frame, Group, Settings, Shape};
    pub use crate::step::collect;
}

/// For `animbake-cli` alone, and outside the compatibility promise.
#[cfg(feature = "writer")]
#[doc(hidden)]
pub mod replay {
    pub use crate::recording::public::*;
}

pub mod host {
    //! For running the [`Animator`](crate::Animator) over components that are not in a hecs world.
    //!
    //! Start at [`Host`].

    pub use crate::entity::{Entity, entity};
    pub use crate::motions::ComponentType;
    pub use crate::step::{Host, TABLES_AT_ONCE, Table, Tables, call};
    pub use crate::threads::Threads;
}

pub mod motion {
    //! Tweens and their composition.
    //!
    //! A [`Tween`] moves one [`Property`]. A [`Motion`] is a tree of tweens and other actions: it is
    //! built once, never changes, and can be played on any number of entities. The
    //! [`Animator`](crate::Animator) plays both, and a [`Timeline`] plays one motion on its own.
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

    #[cfg(feature = "ecs")]
    pub use crate::ecs::call;
    pub use crate::motions::public::*;
}
