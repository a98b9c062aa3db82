//! The properties of `Transform`, `Color` and `Visible`.

use super::property::Property;
use super::rotation::{Rotation, twist, with_twist};
use super::value::Color;
use crate::__field as field;
use crate::math::Transform;

/// Whether an entity is drawn: the component that [`show`](crate::motion::show) and
/// [`hide`](crate::motion::hide) set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Visible(pub bool);

/// A transform's translation.
pub const TRANSLATION: Property<Transform, [f32; 3]> = field!(Transform, translation);
/// A transform's translation along x.
pub const TRANSLATION_X: Property<Transform, f32> = field!(Transform, translation[0]);
/// A transform's translation along y.
pub const TRANSLATION_Y: Property<Transform, f32> = field!(Transform, translation[1]);
/// A transform's translation along z.
pub const TRANSLATION_Z: Property<Transform, f32> = field!(Transform, translation[2]);

/// A transform's rotation.
pub const ROTATION: Property<Transform, Rotation> = Property::<Transform, Rotation>::new(
    |t| Rotation(t.rotation),
    |t, rotation| t.rotation = rotation.0,
)
.at_path(".rotation");
/// Pitch: radians about the transform's own x axis. It reads from -π to π, and takes any angle.
pub const ROTATION_X: Property<Transform, f32> = angle::<0>();
/// Yaw: radians about the parent's y axis. It reads from -π to π, and takes any angle.
pub const ROTATION_Y: Property<Transform, f32> = angle::<1>();
/// Roll: radians about the transform's own z axis. It reads from -π to π, and takes any angle.
pub const ROTATION_Z: Property<Transform, f32> = angle::<2>();

/// A transform's scale.
pub const SCALE: Property<Transform, [f32; 3]> = field!(Transform, scale);
/// A transform's scale along x.
pub const SCALE_X: Property<Transform, f32> = field!(Transform, scale[0]);
/// A transform's scale along y.
pub const SCALE_Y: Property<Transform, f32> = field!(Transform, scale[1]);
/// A transform's scale along z.
pub const SCALE_Z: Property<Transform, f32> = field!(Transform, scale[2]);

/// The whole of a [`Color`] component.
pub const COLOR: Property<Color, Color> =
    Property::<Color, Color>::new(|color| *color, |color, new| *color = new).at_path("");
/// The alpha of a [`Color`] component.
pub const ALPHA: Property<Color, f32> = field!(Color, 0[3]);

const fn angle<const AXIS: usize>() -> Property<Transform, f32> {
    Property::<Transform, f32>::new(
        |t| twist(t.rotation, AXIS),
        |t, radians| t.rotation = with_twist(t.rotation, AXIS, radians),
    )
    .at_path([".rotation.x", ".rotation.y", ".rotation.z"][AXIS])
}
