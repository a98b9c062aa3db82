//! What motions animate: values, the properties that hold them, and where those are found.

pub(super) mod driven;
pub(super) mod offset;
#[allow(clippy::module_inception, reason = "a file is named after its main type")]
pub(super) mod property;
pub(super) mod rotation;
pub(super) mod standard;
pub(super) mod target;
pub(super) mod text;
pub(super) mod value;

pub(super) use driven::{Driven, Effects, PLACE_PATH, PropertyId, PropertyName, Writes};
pub(super) use property::{Extent, Place, Property};
pub(super) use rotation::{Rotation, nearest};
pub(super) use standard::Visible;
pub(super) use target::{Components, Source, Target};
pub(super) use value::{AsValue, Color, Value};
