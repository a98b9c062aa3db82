//! How much of its pose a character needs, by what is seen of it.

use bevy::prelude::*;

/// On a character that has had a scene.
#[derive(Component, Default)]
pub(super) struct Sight {
    /// The most that any of its scenes and attachments asks in this frame.
    pub need: Option<Need>,
    pub is_culled: bool,
    /// Its level of detail, where 0 is all of it. `None` if its pose may have come with another.
    pub level: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    NoPose,
    PoseToDraw,
    WholePose,
}
