//! A motion as a tree of groups, repeats and time warps, and the sweep that moves a playhead over it.

mod active_tween;
mod clips;
mod group;
mod intervals;
mod node;
mod overlap;
mod part;
mod playing;
mod repeat;
mod reverse;
mod round_trips;
mod schedule;
mod sweep;
mod time_warp;
mod track;

pub(super) use active_tween::ActiveTween;
pub(super) use clips::{ClipMoment, Clips};
pub(super) use group::{Group, check_offset};
pub(super) use node::{AnyLine, Built, ErasedLine, Kind, Leaf, Node, Totals};
pub(super) use part::Delayed;
pub(super) use playing::{Playing, advanced, position_at};
pub(super) use repeat::{LoopMode, Passes, count_passes};
pub(super) use reverse::Reverse;
pub(super) use round_trips::RoundTrips;
pub(super) use sweep::{
    Covers, Crossing, Cue, Flags, Listener, Part, Purpose, Signal, Stops, Sweep, SweepParams, end,
    leaf_stop,
};
pub(super) use time_warp::TimeWarp;
