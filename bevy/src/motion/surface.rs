//! The part of a material that motions colour, and what an ancestor's fade, flash or tint makes of it.

use animbake::motion::Color as Rgba;
use bevy::prelude::*;

/// Colours that are this near are the same but for rounding, as on the way through another space.
const ROUNDING: f32 = 1e-5;

fn is_near<const N: usize>(one: [f32; N], other: [f32; N]) -> bool {
    let is_near = |(one, other): (f32, f32)| (one - other).abs() <= ROUNDING * one.abs().max(1.0);
    one.into_iter().zip(other).all(is_near)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Surface {
    pub color: Color,
    /// `None` if it is not lit.
    pub emissive: Option<LinearRgba>,
    /// Whether a texture keeps that light to a part of it, such as its eyes.
    pub has_emissive_texture: bool,
    pub mode: AlphaMode,
}

impl Surface {
    /// Its mode, or one that shows a fade if that does not.
    pub fn fading_mode(self) -> AlphaMode {
        match self.mode {
            AlphaMode::Opaque | AlphaMode::Mask(_) | AlphaMode::AlphaToCoverage => AlphaMode::Blend,
            blends => blends,
        }
    }

    pub fn has_colors_of(self, other: Self) -> bool {
        let color = |own: Self| own.color.to_linear().to_f32_array();
        let emissive = |own: Self| own.emissive.unwrap_or_default().to_f32_array_no_alpha();
        is_near(color(self), color(other)) && is_near(emissive(self), emissive(other))
    }
}

/// What is laid over the colours of an entity and its descendants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Look {
    /// In sRGB.
    pub tint: Rgba,
    /// In linear RGB.
    pub glow: [f32; 3],
    pub opacity: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self { tint: Rgba::WHITE, glow: [0.0; 3], opacity: 1.0 }
    }
}

impl Look {
    pub fn is_neutral(self) -> bool {
        is_near(self.tint.0, [1.0; 4])
            && is_near(self.glow, [0.0; 3])
            && is_near([self.opacity], [1.0])
    }

    /// Both this and an ancestor's.
    pub fn under(self, above: Self) -> Self {
        Self {
            tint: Rgba((Vec4::from(self.tint.0) * Vec4::from(above.tint.0)).into()),
            glow: (Vec3::from(self.glow) + Vec3::from(above.glow)).into(),
            opacity: self.opacity.max(0.0) * above.opacity,
        }
    }

    /// The share of its alpha that a colour keeps. An ease may overshoot, but nothing gets more than its own.
    pub fn share(self) -> f32 {
        (self.opacity * self.tint.0[3]).clamp(0.0, 1.0)
    }

    /// For what is not lit. What it does not change keeps its bits and its colour space.
    pub fn color(self, own: Color) -> Color {
        let alpha = own.alpha() * self.share();
        if self.tint.0[..3] == [1.0; 3] && self.glow == [0.0; 3] {
            return own.with_alpha(alpha);
        }
        let tint = LinearRgba::from(Srgba::from_f32_array(self.tint.0)).to_vec3();
        let color = own.to_linear().to_vec3() * tint + Vec3::from(self.glow);
        LinearRgba::from_vec3(color.max(Vec3::ZERO)).with_alpha(alpha).into()
    }

    pub fn surface(self, mut own: Surface) -> Surface {
        if self.share() < 1.0 {
            match own.mode {
                // Its alpha did not show before, and must not now.
                AlphaMode::Opaque => own.color.set_alpha(1.0),
                AlphaMode::Premultiplied => {
                    let color = own.color.to_linear();
                    own.color = (color * self.share()).with_alpha(color.alpha).into();
                }
                _ => {}
            }
            own.mode = own.fading_mode();
        }
        let Some(emissive) = own.emissive else {
            return Surface { color: self.color(own.color), ..own };
        };
        let light = (emissive.to_vec3() + Vec3::from(self.glow)).max(Vec3::ZERO);
        let glow = if own.has_emissive_texture { self.glow } else { [0.0; 3] };
        Surface {
            color: Self { glow, ..self }.color(own.color),
            emissive: Some(LinearRgba::from_vec3(light).with_alpha(emissive.alpha)),
            ..own
        }
    }
}
