//! What plays at which weight: playbacks, fades, layers, blend spaces, events and root motion.

mod advance;
mod blend_space;
mod cover;
mod crossfade;
mod easing;
mod ending;
mod event;
mod event_source;
mod fade;
mod flags;
mod gradual;
mod inertial;
mod key;
mod layer;
mod layer_state;
mod machine_calls;
mod matching_calls;
mod member;
mod mixer;
mod ops;
mod packed_clock;
mod parameter_calls;
mod parameter_names;
mod parameters;
mod pieces;
mod playback;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
mod player;
mod reloads;
mod root_motion;
mod root_motion_sum;
mod root_velocity;
mod root_warp;
#[cfg(feature = "serde")]
mod saved;
#[cfg(feature = "serde")]
mod saved_clips;
#[cfg(feature = "serde")]
mod saved_extras;
#[cfg(feature = "serde")]
mod saved_inertial;
mod solo;
mod source;
mod source_events;
mod sync;
mod timeline;
mod timeline_calls;
mod transition;
mod travel;
mod windows;

pub use blend_space::BlendSpace;
pub use event::{ClipEvent, ClipEventKind};
pub use fade::Fade;
pub(crate) use key::Key;
pub use key::NameOrIndex;
pub use layer::Layer;
pub(crate) use parameter_names::{ParameterNames, check_parameter};
pub use playback::Playback;
pub(crate) use playback::Subject;
pub use player::{Player, Playing};
pub(crate) use reloads::Reloads;
pub use root_motion::RootMotion;
pub(crate) use root_motion_sum::RootMotionSum;
pub(crate) use root_velocity::RootVelocity;
pub use root_warp::RootWarp;
pub(crate) use root_warp::Warping;
#[cfg(feature = "serde")]
pub use saved::SavedPlayer;
pub(crate) use timeline::{Showing, TimelineClip};
pub(crate) use transition::Look;
pub(crate) use travel::of_move as root_motion_of_move;
