//! A motion as a tree of groups, repeats and time warps, and the sweep that moves a playhead over it.

pub(super) mod active_tween;
pub(super) mod group;
pub(super) mod node;
pub(super) mod part;
pub(super) mod playing;
pub(super) mod repeat;
pub(super) mod reverse;
pub(super) mod round_trips;
pub(super) mod sweep;
pub(super) mod time_warp;
mod track;
