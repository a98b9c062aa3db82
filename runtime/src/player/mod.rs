//! What plays at which weight: playbacks, fades, layers, blend spaces, events and root motion.

mod control;
mod event;
mod layer;
mod mixer;
mod playback;
mod props;
mod sampler;
#[cfg(feature = "serde")]
mod saved;
mod source;
mod space;
mod state;
mod sweep;
mod sync;

pub use control::{Player, Playing};
pub use event::{ClipEvent, ClipEventKind};
pub use layer::{Fade, Layer};
pub use playback::Playback;
pub(crate) use playback::Subject;
#[cfg(feature = "ecs")]
pub(crate) use props::RUN;
pub use sampler::Sampler;
#[cfg(feature = "serde")]
pub use saved::SavedPlayer;
pub use space::BlendSpace;
