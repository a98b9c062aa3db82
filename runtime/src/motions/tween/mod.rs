//! Building a tween, and what it writes as it plays.

pub(super) mod curve;
pub(super) mod leaf;
mod path;
pub(super) mod route;
mod shapes;
pub(super) mod spring;
pub(super) mod timing;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
pub(super) mod tween;

pub(super) use curve::{Curve, Line, Shape, Space, State, Writer};
pub(super) use leaf::value_of_tree;
pub(super) use spring::Spring;
pub(super) use timing::Timing;
pub(super) use tween::{Binding, Tween, time_at_speed, tween};
