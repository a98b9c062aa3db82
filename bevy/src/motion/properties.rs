//! The properties of colour and light, and the stand-ins that they name. No entity has one of those as a
//! component: the host makes it from what the entity does have.

use animbake::motion::{Color, Property, field};

/// How opaque an entity is, with all its descendants: meshes, sprites, text, images, backgrounds and borders.
///
/// It starts at 1 and multiplies each of their own alphas. On an entity that draws only one thing, it is that
/// thing's own alpha. An opaque material is blended for as long as it is faded.
pub const ALPHA: Property<Opacity, f32> = field!(Opacity, 0);

/// The light that an entity gives off, with all its descendants, in linear RGB.
///
/// It starts at black and is added to each of their own, or to the colour of what is not lit. On a mesh with
/// no others under it, it is the material's own `emissive`.
pub const EMISSIVE: Property<Glow, [f32; 3]> = field!(Glow, 0);

/// Multiplies the colours of an entity and all its descendants. It starts at white.
pub const TINT: Property<Tint, Color> = field!(Tint, 0);

/// A light's intensity, illuminance or brightness, in the unit that Bevy gives it.
pub const INTENSITY: Property<Intensity, f32> = field!(Intensity, 0);

/// What [`ALPHA`] drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opacity(pub f32);

/// What [`EMISSIVE`] drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glow(pub [f32; 3]);

/// What [`TINT`] drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tint(pub Color);

/// What [`INTENSITY`] drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intensity(pub f32);
