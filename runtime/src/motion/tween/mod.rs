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
